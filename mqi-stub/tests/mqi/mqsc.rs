//! Scripts as administrators write them.

use mqi::admin::Admin;
use mqi::pcf::{Parameter, Pcf};
use mqi::{Message, Persistence};
use mqi_stub::Cluster;
use mqi_sys::pcf::*;
use mqi_sys::*;

fn inquire(cluster: &Cluster, command: MQLONG, name: Option<(MQLONG, &str)>) -> Pcf {
    let command =
        name.into_iter().map(|(id, name)| Parameter::text(id, name)).fold(Pcf::command(command), Pcf::with);
    let admin = Admin::new(&cluster.connect_options().connect().unwrap()).unwrap();
    admin.run(&command).unwrap().remove(0).unwrap()
}

#[test]
fn a_script_is_read_as_runmqsc_reads_it() {
    let cluster = Cluster::single().unwrap();
    let script = "\u{feff}* it's a comment +\r\n\r\ndef ql(orders) +\r\n* inside\r\n   descr('it''s; -\r\n two') noshare,\
                  defpsist(yes) ; DEF QL ('copy') LIKE(ORDERS) maxdepth( 7 )\r\n\
                  DEFINE QLOCAL(DEV.QUEUE.1) TRIGGER\nSTART LISTENER(L)\nalt ql(orders) bothresh(3);* it's done\nend\nnonsense";
    let skipped = cluster.mqsc(script).unwrap();
    assert_eq!(Vec::from_iter(skipped.iter().map(|skipped| skipped.line)), [7, 8], "{skipped:?}");

    let copy = inquire(&cluster, MQCMD_INQUIRE_Q, Some((MQCA_Q_NAME, "copy")));
    assert_eq!(copy.text(MQCA_Q_DESC), Some("it's;  two"));
    let numbers = [MQIA_SHAREABILITY, MQIA_DEF_PERSISTENCE, MQIA_MAX_Q_DEPTH, MQIA_BACKOUT_THRESHOLD];
    assert_eq!(numbers.map(|id| copy.int(id).unwrap()), [0, 1, 7, 0]);
    assert_eq!(copy.text(MQCA_ALTERATION_DATE).map(str::len), Some(10));
    cluster.add("QM2").unwrap();
    assert!(cluster.queues("QM2").contains(&"ORDERS".to_owned()));
}

#[test]
fn a_fault_names_its_line_and_changes_nothing() {
    let cluster = Cluster::single().unwrap();
    cluster.connect_options().connect().unwrap().put_one("DEV.QUEUE.1", "kept").unwrap();
    for (command, problem) in [
        ("DEFINE QLOCAL(NEW)", "REPLACE"),
        ("DEFINE QALIAS(NEW) REPLACE", "another type"),
        ("DEFINE QLOCAL(B) MAXDEPTH(-1)", "0 to 999999999"),
        ("DEFINE QLOCAL(B) MAXDEPHT(1)", "no attribute MAXDEPHT"),
        ("DEFINE QLOCAL(B) SHARE NOSHARE", "twice"),
        ("DEFINE QLOCAL(B) CLUSTER('+AUTOCL+')", "CLUSTER takes a name"),
        ("DEFINE QLOCAL(B) DESCR('open", "closing quote"),
        ("DEFINE AUTHINFO(B) LDAPPWD('S3CRET(x)", "closing quote near LDAPPWD"),
        ("DEFINE QLOCAL(NEW) REPLACE(NO)", "takes no value"),
        ("DEFINE QLOCAL(B) LIKE(C)", "LIKE"),
        ("DEFINE CHANNEL(C)", "CHLTYPE"),
        ("DEFINE SUB(S) TOPICSTR('a') DEST(C)", "DEST"),
        ("ALTER QLOCAL(C) MAXDEPTH(1)", "no such object"),
        ("DELETE QLOCAL(DEV.QUEUE.1)", "PURGE"),
        ("SET AUTHREC OBJTYPE(QMGR) GROUP(G) AUTHADD(FLY)", "FLY"),
        ("ALTER TOPIC(DEV.BASE.TOPIC) TOPICSTR('a')", "cannot be changed"),
        ("DEF TOPIC(T) TOPICSTR('t') MDURMDL(C); DEF SUB(S) TOPICOBJ(T) DESTCLAS(MANAGED)", "MDURMDL"),
        ("MAXDEPTH(1)", "not a command"),
    ] {
        let error =
            cluster.mqsc(&format!("DEFINE QLOCAL(NEW)\nALTER QMGR MAXUMSGS(1)\n{command}")).unwrap_err();
        assert!(error.line == 3 && error.problem.contains(problem), "{command}: {error}");
        assert!(!error.problem.contains("S3CRET"), "{error}");
    }
    assert!(!cluster.queues("QM1").contains(&"NEW".to_owned()));
    assert_eq!(inquire(&cluster, MQCMD_INQUIRE_Q_MGR, None).int(MQIA_MAX_UNCOMMITTED_MSGS), Some(10_000));
    assert_eq!(cluster.depth("QM1", "DEV.QUEUE.1"), 1);
}

#[test]
fn topics_subscriptions_and_remote_queues_route_messages() {
    let cluster = Cluster::single().unwrap();
    let script = "DEFINE TOPIC(PRICES) TOPICSTR('prices') DEFPSIST(YES)
                  DEFINE TOPIC(SHUT) TOPICSTR('prices/old') PUB(DISABLED)
                  DEFINE QALIAS(FEED) TARGET(PRICES) TARGTYPE(TOPIC)
                  DEFINE SUB('all') TOPICOBJ(PRICES) TOPICSTR('#') DEST(DEV.QUEUE.1)
                  DEFINE QLOCAL(HOST) USAGE(XMITQ)
                  DEFINE QREMOTE(AWAY) RNAME(IN) RQMNAME(HOST)";
    assert_eq!(cluster.mqsc(script).unwrap(), []);
    let connection = cluster.connect_options().connect().unwrap();
    connection.put_one("FEED", Message::from("1").with_persistence(Persistence::QueueDefault)).unwrap();
    let refused = connection.open_topic("prices/old/EUR").unwrap().publish("2").unwrap_err();
    assert_eq!(refused.reason(), Some(mqi::Reason::PUT_INHIBITED));
    assert_eq!(Vec::from_iter(cluster.messages("QM1", "DEV.QUEUE.1").iter().map(|m| m.md.Persistence)), [1]);

    connection.put_one("AWAY", "far").unwrap();
    let sent = &cluster.messages("QM1", "HOST")[0];
    assert_eq!((sent.md.Format, &sent.body[size_of::<MQXQH>()..]), (MQFMT_XMIT_Q_HEADER, &b"far"[..]));
}

#[test]
fn the_queue_manager_names_its_authentication_object() {
    let cluster = Cluster::single().unwrap();
    let name = inquire(&cluster, MQCMD_INQUIRE_Q_MGR, None).text(MQCA_CONN_AUTH).unwrap().to_owned();
    let object = inquire(&cluster, MQCMD_INQUIRE_AUTH_INFO, Some((MQCA_AUTH_INFO_NAME, &name)));
    assert_eq!(object.int(MQIA_CHECK_CLIENT_BINDING), Some(MQCHK_REQUIRED_ADMIN));
}
