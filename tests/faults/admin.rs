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

/// The responses are made by hand, in the order that IBM documents for a command to a queue-sharing group.
#[test]
fn the_extended_responses_of_z_os_are_read_to_the_end_of_every_set() {
    use mqi::pcf::{Parameter, Pcf};
    use mqi::sys::pcf::*;
    use mqi::sys::*;

    let cluster = single();
    cluster.define_queue(mqi_stub::QueueDefinition::alias("SYSTEM.ADMIN.COMMAND.QUEUE", Q1));
    let response = |kind, set: &str, is_last| {
        let from =
            [Parameter::bytes(MQBACF_RESPONSE_ID, set), Parameter::text(MQCACF_RESPONSE_Q_MGR_NAME, "CSQ1")];
        from.into_iter().fold(Pcf::new(kind, MQCMD_INQUIRE_Q).with_sequence(1, is_last), Pcf::with)
    };
    let announcing = |response: Pcf, set: &str| response.with(Parameter::bytes(MQBACF_RESPONSE_SET, set));
    let depths = [MQIA_CURRENT_Q_DEPTH, MQIA_MAX_Q_DEPTH].map(|id| Parameter::int(id, 4));
    let failed = |response: Pcf, reason| response.with_outcome(MQCC_FAILED, Reason(reason));
    let responses = [
        ["one", "two", "three", "end"].into_iter().fold(response(MQCFT_XR_MSG, "start", true), announcing),
        depths
            .into_iter()
            .fold(response(MQCFT_XR_ITEM, "one", false).with(Parameter::text(MQCA_Q_NAME, "A")), Pcf::with),
        response(MQCFT_XR_SUMMARY, "one", true),
        failed(
            response(MQCFT_XR_ITEM, "two", false).with(Parameter::text(MQCA_Q_NAME, "B")),
            MQRC_NOT_AUTHORIZED,
        ),
        failed(response(MQCFT_XR_SUMMARY, "two", true), MQRCCF_COMMAND_FAILED),
        failed(response(MQCFT_XR_SUMMARY, "three", true), MQRCCF_COMMAND_INHIBITED),
        failed(response(MQCFT_XR_SUMMARY, "end", true), MQRCCF_COMMAND_FAILED),
    ];
    let mut host = cluster.connect_options().connect().unwrap();
    let admin = mqi::admin::Admin::new(&cluster.connect_options().connect().unwrap()).unwrap();
    let asking = std::thread::spawn(move || admin.queue_depths("*").unwrap());
    let command = host.open_input(Q1).unwrap().get(crate::support::PATIENCE).unwrap().unwrap();
    assert_eq!(Pcf::parse(command.body(), Encoding::NATIVE).unwrap().kind(), MQCFT_COMMAND_XR);
    for response in responses {
        let body = Message::from(response.encode(Encoding::NATIVE).unwrap())
            .with_layout(Layout::native(Format::ADMIN));
        host.transaction(|tx| tx.reply(&command, body.clone())).unwrap();
    }
    let items = asking
        .join()
        .unwrap()
        .into_iter()
        .map(|item| item.map(|queue| queue.name).map_err(|error| error.object().map(String::from)));
    assert_eq!(Vec::from_iter(items), [Ok("A".into()), Err(Some("B".into())), Err(Some("CSQ1".into()))]);
}
