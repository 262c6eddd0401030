//! The command server.

use mqi::Encoding;
use mqi::pcf::{Operator, Parameter, Pcf};
use mqi_stub::Cluster;
use mqi_sys::pcf::*;
use mqi_sys::*;

use crate::raw::*;

fn execute(client: &Client, code: MQLONG, parameters: impl IntoIterator<Item = Parameter>) -> Vec<Pcf> {
    let mut od = MQOD { ObjectName: padded("SYSTEM.DEFAULT.MODEL.QUEUE"), ..MQOD::DEFAULT };
    let replies = client.open_with(&mut od, MQOO_INPUT_EXCLUSIVE).unwrap();
    let command =
        parameters.into_iter().fold(Pcf::command(code), Pcf::with).encode(Encoding::NATIVE).unwrap();
    let md = MQMD { MsgType: MQMT_REQUEST, Format: MQFMT_ADMIN, ReplyToQ: od.ObjectName, ..MQMD::DEFAULT };
    client.put(client.open("SYSTEM.ADMIN.COMMAND.QUEUE", MQOO_OUTPUT).unwrap(), md, 0, command).unwrap();
    std::iter::from_fn(|| {
        let (body, result) = client.get_with(replies, &mut { MQMD::DEFAULT }, &mut { MQGMO::DEFAULT }, 9999);
        result.ok().map(|()| Pcf::parse(&body, Encoding::NATIVE).unwrap())
    })
    .collect()
}

#[test]
fn an_inquiry_is_filtered_and_a_failure_takes_two_responses() {
    let cluster = Cluster::single().unwrap();
    let client = Client::new(&cluster, 0);
    client.put(client.open_both_ways("DEV.QUEUE.2"), MQMD::DEFAULT, 0, "").unwrap();
    let not_empty = Parameter::int_filter(MQIA_CURRENT_Q_DEPTH, Operator::GREATER, 0);
    let found = execute(&client, MQCMD_INQUIRE_Q_STATUS, [Parameter::text(MQCA_Q_NAME, "DEV.*"), not_empty]);
    assert_eq!(found.iter().map(|queue| queue.text(MQCA_Q_NAME)).collect::<Vec<_>>(), [Some("DEV.QUEUE.2")]);

    let refusal = execute(&client, MQCMD_CLEAR_Q, [Parameter::text(MQCA_Q_NAME, "DEV.QUEUE.2")]);
    let outcomes: Vec<_> = refusal.iter().map(|response| (response.reason().0, response.is_last())).collect();
    assert_eq!(outcomes, [(MQRCCF_OBJECT_OPEN, false), (MQRCCF_COMMAND_FAILED, true)]);
}

#[test]
fn application_status_covers_the_cluster() {
    let cluster = Cluster::uniform(2).unwrap();
    let client = Client::connect(&cluster, "QMGR1", options(MQCNO_RECONNECT_DISABLED)).unwrap();
    let _movable = Client::connect(&cluster, "QMGR2", options(0)).unwrap();
    let inquire = |info_type, id| {
        let parameters =
            [Parameter::text(MQCACF_APPL_NAME, "t*"), Parameter::int(MQIACF_APPL_INFO_TYPE, info_type)];
        execute(&client, MQCMD_INQUIRE_APPL_STATUS, parameters)
            .iter()
            .map(|r| r.int(id).unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(inquire(MQIACF_APPL_INFO_APPL, MQIACF_APPL_COUNT), [2]);
    assert_eq!(inquire(MQIACF_APPL_INFO_APPL, MQIACF_BALANCED), [MQBALANCED_YES]);
    assert_eq!(inquire(MQIACF_APPL_INFO_QMGR, MQIACF_MOVABLE_APPL_COUNT), [0, 1]);
    assert_eq!(
        inquire(MQIACF_APPL_INFO_LOCAL, MQIACF_APPL_IMMOVABLE_REASON),
        [MQIMMREASON_NOT_RECONNECTABLE]
    );

    let connections =
        execute(&client, MQCMD_INQUIRE_CONNECTION, [Parameter::bytes(MQBACF_GENERIC_CONNECTION_ID, [])]);
    assert_eq!(connections.iter().map(|c| c.text(MQCACF_APPL_TAG)).collect::<Vec<_>>(), [Some("test")]);
}
