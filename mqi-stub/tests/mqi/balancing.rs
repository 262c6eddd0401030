//! The balancer.

use std::time::Duration;

use mqi_stub::{Balancing, Cluster, Immovable};
use mqi_sys::*;

use crate::raw::*;

fn balanced(cluster: &Cluster, application_type: MQLONG, timeout: MQLONG) -> Client {
    let mut bno = MQBNO { ApplType: application_type, Timeout: timeout, ..MQBNO::DEFAULT };
    Client::connect(cluster, "*ANY_QM", MQCNO { BalanceParmsPtr: &mut bno, ..options(0) }).unwrap()
}

#[test]
fn connections_even_out_after_a_member_joins() {
    let cluster = Cluster::uniform(3).unwrap();
    let _clients: Vec<_> = (0..120).map(|_| Client::new(&cluster, 0)).collect();
    cluster.wait_until(|status| status.spread("test") == [40; 3]);
    let moves = cluster.moves();
    cluster.add("QMGR4").unwrap();
    cluster.wait_until(|status| status.spread("test") == [30; 4]);
    assert_eq!(cluster.moves() - moves, 30);
}

#[test]
fn a_requester_moves_when_its_reply_has_come() {
    let cluster = Cluster::uniform(1).unwrap();
    let clients = [(); 2].map(|()| balanced(&cluster, MQBNO_BALTYPE_REQREP, MQBNO_TIMEOUT_NEVER));
    let queues = clients.each_ref().map(|client| client.open_both_ways("REQQ"));
    for (client, queue) in clients.iter().zip(queues) {
        client.put(queue, MQMD::DEFAULT, 0, "").unwrap();
    }
    cluster.add("QMGR2").unwrap();
    assert!(
        cluster.status().connections().all(|connection| connection.immovable == Some(Immovable::AwaitsReply))
    );
    clients[1].get(queues[1], 0).unwrap();
    clients[1].await_event(MQRC_RECONNECTED);
    assert_eq!(text(&clients[1].status(MQSTAT_TYPE_RECONNECTION).ObjectName), "QMGR2");
}

#[test]
fn a_transaction_holds_a_move_back_only_until_the_timeout() {
    let cluster = Cluster::uniform(1).unwrap();
    let clients = [(); 2].map(|()| balanced(&cluster, MQBNO_BALTYPE_SIMPLE, 1));
    for client in &clients {
        client.put(client.open_both_ways("REQQ"), MQMD::DEFAULT, MQPMO_SYNCPOINT, "").unwrap();
    }
    let start = std::time::Instant::now();
    cluster.add("QMGR2").unwrap();
    cluster.wait_until(|status| status.spread("test") == [1, 1]);
    assert!(start.elapsed() >= Duration::from_secs(1));
    assert_eq!(clients.iter().filter(|client| client.commit() == Err(MQRC_BACKED_OUT)).count(), 1);
}

#[test]
fn the_program_outranks_the_stanzas_but_for_a_default_timeout() {
    let ini = "ApplicationDefaults:\n Type=Simple\n BalanceTimeout=7\n\
               Application:\n Name=test\n Type=ReqRep\n BalanceTimeout=Default\n BalanceOptions=IgnTrans";
    let cluster = Cluster::builder().members(1).client_ini(ini).build().unwrap();
    let _clients =
        [Client::new(&cluster, 0), balanced(&cluster, MQBNO_BALTYPE_SIMPLE, MQBNO_TIMEOUT_AS_DEFAULT)];
    let in_force: Vec<_> = cluster.status().connections().map(|connection| connection.balancing).collect();
    let timeout = Some(Duration::from_secs(7));
    assert_eq!(
        in_force,
        [true, false].map(|on| Balancing { request_reply: on, timeout, ignore_transactions: on })
    );
}
