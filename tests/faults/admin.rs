use mqi::admin::{Admin, Immovable};
use mqi::pcf::{Parameter, Pcf};
use mqi::sys::pcf::*;
use mqi::sys::*;
use mqi::*;
use mqi_stub::{Cluster, QueueDefinition};

use crate::rig::*;
use crate::support::*;

#[test]
fn one_damaged_queue_hides_none_of_the_others() {
    let cluster = single();
    cluster.define_queue(QueueDefinition::alias("SYSTEM.ADMIN.COMMAND.QUEUE", Q1));
    let (conn, server) =
        (cluster.connect_options().connect().unwrap(), cluster.connect_options().connect().unwrap());
    let admin = Admin::new(&conn).unwrap();
    let named = |name: &str| Pcf::response(MQCMD_INQUIRE_Q).with(Parameter::text(MQCA_Q_NAME, name));
    let healthy = |name| {
        named(name).with(Parameter::int(MQIA_CURRENT_Q_DEPTH, 1)).with(Parameter::int(MQIA_MAX_Q_DEPTH, 9))
    };
    let items = std::thread::scope(|scope| {
        let inquiry = scope.spawn(|| admin.queue_depths("*").unwrap());
        let command = server.open_input(Q1).unwrap().get(PATIENCE).unwrap().unwrap();
        for (index, response) in
            (1..).zip([healthy("A"), named("B").with_outcome(MQCC_FAILED, Reason(2101)), healthy("C")])
        {
            let bytes = response.with_sequence(index, index == 3).encode(Encoding::BIG_ENDIAN).unwrap();
            let layout = Layout { encoding: Encoding::BIG_ENDIAN, ..Layout::native(Format::ADMIN) };
            server
                .put_one(command.reply_to().unwrap(), command.reply(Message::from(bytes).with_layout(layout)))
                .unwrap();
        }
        inquiry.join().unwrap()
    });
    let items: Vec<_> = items
        .into_iter()
        .map(|item| item.map_or_else(|error| error.to_string(), |depth| depth.name))
        .collect();
    assert_eq!(items, ["A", "PCF command on B: MQRC_OBJECT_DAMAGED (2101)", "C"]);
    assert!(cluster.queues("QM1").iter().all(|queue| cluster.depth("QM1", queue) == 0));
}

#[test]
fn application_status_says_where_instances_are_and_why_they_stay() {
    let cluster = Cluster::uniform(2).unwrap();
    let mut conns: Vec<_> =
        (0..4).map(|_| cluster.connect_options().application_name("app").connect().unwrap()).collect();
    cluster.wait_until(|status| {
        status.spread("app") == [2, 2] && conns.iter().all(|conn| conn.health().is_ready())
    });
    let here = conns[0].health().queue_manager.unwrap();
    let mut tx = conns[0].begin();
    tx.put_one(Q1, "x").unwrap();

    let admin =
        Admin::new(&cluster.connect_options_for(&here).reconnect(Reconnect::Disabled).connect().unwrap())
            .unwrap();
    let whole = admin.applications("app").unwrap().remove(0).unwrap();
    assert_eq!((whole.balanced, whole.instances), (Some(true), 4));
    let members: Vec<_> = admin
        .applications_by_member("ap*")
        .unwrap()
        .into_iter()
        .flatten()
        .map(|member| (member.queue_manager, member.instances))
        .collect();
    assert_eq!(members, [("QMGR1".to_owned(), 2), ("QMGR2".to_owned(), 2)]);
    eventually(|| {
        admin
            .instances("app")
            .unwrap()
            .into_iter()
            .flatten()
            .any(|instance| instance.immovable == Some(Immovable::InTransaction))
    });
}
