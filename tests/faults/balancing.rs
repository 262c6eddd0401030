use std::time::Duration;

use futures_util::future;
use mqi::*;
use mqi_stub::{Cluster, Immovable};

use crate::rig::*;
use crate::support::*;

const NEVER: BalanceTimeout = BalanceTimeout::Never;

fn app(cluster: &Cluster, name: &str, balancing: Balancing) -> ConnectOptions {
    cluster
        .connect_options()
        .application_name(name)
        .reconnect(Reconnect::AnyQueueManager)
        .balancing(balancing)
}

/// Adds QMGR2, and waits until the balancer has had time to act on every application.
fn grow(cluster: &Cluster) {
    let _free = [(); 2].map(|()| app(cluster, "witness", Balancing::simple()).connect().unwrap());
    cluster.add("QMGR2").unwrap();
    cluster.wait_until(|status| status.spread("witness") == [1, 1]);
}

#[test]
fn connections_even_out_after_a_member_joins() {
    let cluster = Cluster::uniform(3).unwrap();
    let slow_policy = RetryPolicy::new().backoff(Backoff::Fixed(PATIENCE)).reconnect(Limit::None);
    let conns: Vec<_> = (0..12)
        .map(|_| app(&cluster, "app", Balancing::simple()).retry(slow_policy).connect().unwrap())
        .collect();
    cluster.wait_until(|status| {
        status.spread("app") == [4, 4, 4] && conns.iter().all(|conn| conn.health().is_ready())
    });
    let events: Vec<_> = conns.iter().map(Connection::events).collect();
    cluster.add("QMGR4").unwrap();
    cluster.wait_until(|status| status.spread("app") == [3, 3, 3, 3]);

    let arrived = |conn: &Connection| conn.health().queue_manager.unwrap() == "QMGR4";
    eventually(|| conns.iter().filter(|conn| arrived(conn)).count() == 3);
    for (conn, events) in conns.iter().zip(events).filter(|(conn, _)| arrived(conn)) {
        let first = events.recv().unwrap();
        let Event::Reconnecting { cause, target, rebalance: true, delay, .. } = first else {
            panic!("{first}")
        };
        assert_eq!((cause, target.unwrap(), delay < PATIENCE), (Reason(2601), "QMGR4".to_owned(), true));
        assert!(conn.health().rebalances > 0 && conn.health().reconnects == 0);
    }
}

#[test]
fn a_requester_is_not_moved_while_a_reply_is_due_unless_it_is_marked_simple() {
    for (balancing, spread, lost) in
        [(Balancing::request_reply(), [2, 0], 0), (Balancing::simple(), [1, 1], 1)]
    {
        let cluster = Cluster::uniform(1).unwrap();
        let connect = || app(&cluster, "app", balancing.timeout(NEVER)).connect().unwrap();
        let mut requesters = [(); 2].map(|()| {
            Requester::with_options(&connect(), Q1, RequestOptions::new().timeout(PATIENCE)).unwrap()
        });
        let requests = requesters.each_mut().map(|requester| requester.send("ping").unwrap());
        grow(&cluster);
        cluster.wait_until(|status| status.spread("app") == spread);

        let responder =
            cluster.connect_options_for("QMGR1").reconnect(Reconnect::Disabled).connect().unwrap();
        let _serving = Serving::upper_case(Responder::new(responder, Q1).unwrap());
        let failures: Vec<_> = requesters
            .iter_mut()
            .zip(requests)
            .filter_map(|(requester, id)| requester.wait_for(id).err())
            .collect();
        assert_eq!(failures.iter().map(Error::kind).collect::<Vec<_>>(), vec![ErrorKind::ReplyLost; lost]);
        cluster.wait_until(|status| status.spread("app") == [1, 1]);
    }
}

#[test]
fn a_transaction_holds_a_move_back_until_its_commit_or_the_timeout() {
    let simple = Balancing::simple();
    for (balancing, is_held) in [
        (simple.timeout(NEVER), true),
        (simple.timeout(Duration::from_secs(1)), false),
        (simple.timeout(NEVER).ignore_transactions(), false),
    ] {
        let cluster = Cluster::uniform(1).unwrap();
        let mut conns = [(); 2].map(|()| app(&cluster, "app", balancing).connect().unwrap());
        let mut transactions = conns.each_mut().map(Connection::begin);
        transactions.iter_mut().for_each(|tx| _ = tx.put_one(Q1, "x").unwrap());
        grow(&cluster);
        if is_held {
            let status = cluster.status();
            assert_eq!(status.spread("app"), [2, 0]);
            assert!(
                status
                    .connections()
                    .filter(|conn| conn.application == "app")
                    .all(|conn| conn.immovable == Some(Immovable::InTransaction))
            );
        } else {
            cluster.wait_until(|status| status.spread("app") == [1, 1]);
        }
        let backed_out = transactions
            .into_iter()
            .filter_map(|tx| tx.commit().err())
            .filter(|error| error.kind() == ErrorKind::BackedOut)
            .count();
        assert_eq!((backed_out, texts(&cluster, Q1).len()), if is_held { (0, 2) } else { (1, 1) });
        cluster.wait_until(|status| status.spread("app") == [1, 1]);
    }
}

#[test]
fn code_outranks_the_application_stanza_which_outranks_the_defaults() {
    let ini = "ApplicationDefaults:\n Type=Simple\n BalanceTimeout=20\n BalanceOptions=IgnTrans\n\
               Application:\n Name=named\n Type=ReqRep\n BalanceTimeout=40\n";
    let in_force = |ini: &str, name: &str, balancing: Option<Balancing>| {
        let cluster = Cluster::builder().members(1).client_ini(ini).build().unwrap();
        let options = cluster.connect_options().application_name(name);
        let _conn = balancing.into_iter().fold(options, ConnectOptions::balancing).connect().unwrap();
        let settings = cluster.status().connections().next().unwrap().balancing;
        (
            settings.request_reply,
            settings.timeout.map(|timeout| timeout.as_secs()),
            settings.ignore_transactions,
        )
    };
    assert_eq!(in_force("", "other", None), (false, Some(10), false));
    assert_eq!(in_force(ini, "other", None), (false, Some(20), true));
    assert_eq!(in_force(ini, "named", None), (true, Some(40), false));
    assert_eq!(in_force(ini, "named", Some(Balancing::simple().timeout(NEVER))), (false, None, false));
    assert_eq!(
        in_force(ini, "named", Some(Balancing::simple())),
        (false, Some(40), false),
        "only a default timeout is inherited"
    );
    assert_eq!(in_force(ini, "other", Some(Balancing::request_reply())), (true, None, false));
    let inheriting = Balancing::request_reply().timeout(BalanceTimeout::Default);
    assert_eq!(in_force(ini, "other", Some(inheriting)), (true, Some(20), false));
}

#[tokio::test]
async fn ten_thousand_concurrent_requests_complete_through_a_rebalance() {
    let cluster = Cluster::uniform(1).unwrap();
    let responder = cluster.connect_options_for("QMGR1").reconnect(Reconnect::Disabled).connect().unwrap();
    let _serving = Serving::upper_case(Responder::new(responder, Q1).unwrap().batch(32));
    let (mut conns, mut requesters) = (Vec::new(), Vec::new());
    for _ in 0..2 {
        // With no timeout and no resending, only draining lets these move without loss.
        let conn = aio::Connection::connect(&app(&cluster, "app", Balancing::request_reply().timeout(NEVER)))
            .await
            .unwrap();
        let options =
            RequestOptions::new().max_in_flight(64).drain_every(Duration::from_millis(50)).timeout(PATIENCE);
        requesters
            .push(aio::Requester::with_options(&conn, Address::remote(Q1, "QMGR1"), options).await.unwrap());
        conns.push(conn);
    }
    let (cluster, requesters, conns) = (&cluster, &requesters, &conns);
    let requests = (0..10_000).map(|index| async move {
        let reply = requesters[index % 2].request(format!("r{index}")).await.unwrap();
        assert_eq!(reply.text().unwrap(), format!("R{index}"));
        assert!(cluster.depth("QMGR1", Q1) <= 2 * 64, "the requests in flight are bounded");
        if index == 100 {
            cluster.add("QMGR2").unwrap();
        }
        conns.iter().any(|conn| conn.health().rebalances > 0)
    });
    let after_the_move = future::join_all(requests).await.into_iter().filter(|moved| *moved).count();
    assert!((100..9_950).contains(&after_the_move), "{after_the_move} replies came after the move");
}
