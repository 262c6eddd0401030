//! Runs the payments example as processes, and kills them, their queue manager and their database.
//!
//! It uses SQLite, or the empty PostgreSQL database that `MQI_TEST_DATABASE` names. `MQI_TEST_DATABASE_RESTART` is a
//! command that restarts that.
#![cfg(unix)]

#[allow(dead_code, reason = "the programs' tests use the rest")]
#[path = "../programs/harness.rs"]
mod harness;
#[allow(dead_code, reason = "its main is not called")]
#[path = "../../examples/payments/main.rs"]
mod payments;
mod rig;

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use clap::Parser;
use mqi::Message;

use crate::payments::PAYMENTS;
use crate::rig::{Database, Rig};

/// The example, for the tests below to start.
#[test]
#[ignore = "the other tests run it as a child process"]
fn service() {
    let arguments = std::env::var("PAYMENTS_ARGUMENTS").expect("only the other tests run this");
    payments::serve(payments::Flags::parse_from(arguments.split(' '))).unwrap();
}

/// A relay as one would write it with no checkpoint.
#[test]
#[ignore = "the control runs it as a child process"]
fn naive_relay() {
    let database = Database::open(std::env::var("PAYMENTS_ARGUMENTS").expect("only the control runs this"));
    let mut connection = mqi::ConnectOptions::new("QM1").connect().unwrap();
    loop {
        let rows: Vec<(i64, String)> = database.rows("SELECT id, body FROM outbox ORDER BY id LIMIT 500");
        let messages = || rows.iter().map(|row| Message::from(row.1.as_str()).persistent());
        connection
            .transaction(|tx| messages().try_for_each(|message| tx.put_one(PAYMENTS, message).map(drop)))
            .unwrap();
        println!("sent {}", rows.len());
        rows.iter().for_each(|(id, _)| database.run(&format!("DELETE FROM outbox WHERE id = {id}")));
    }
}

#[test]
fn every_order_is_booked_once_whatever_is_killed() {
    const ORDERS: usize = 5000;
    const KILLS: usize = 200;
    let rig = Rig::new(std::env::var("MQI_TEST_DATABASE").ok());
    let mut copies = [0, 1].map(|place| rig.start(place, ""));
    let (next, kills) = (AtomicUsize::new(0), AtomicUsize::new(0));
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for order in
                    std::iter::repeat_with(|| next.fetch_add(1, SeqCst)).take_while(|order| *order < ORDERS)
                {
                    // The orders are spread over all the kills.
                    rig.wait_until(|| kills.load(SeqCst) >= order * KILLS / ORDERS);
                    rig.post(order);
                }
            });
        }
        for kill in 1..=KILLS {
            rig.wait_until(|| next.load(SeqCst) >= (kill - 1) * ORDERS / KILLS);
            // The moment is the point here, so it is drawn and not waited for.
            thread::sleep(Duration::from_millis(fastrand::u64(..80)));
            let place = fastrand::usize(..2);
            copies[place].signal(rustix::process::Signal::KILL);
            copies[place] = rig.start(place, "");
            match kill % 20 {
                5 => rig.restart_queue_manager(),
                15 => rig.interrupt_database(),
                _ => {}
            }
            kills.store(kill, SeqCst);
        }
    });
    assert_eq!(rig.bookings_at_rest(), (ORDERS, ORDERS), "bookings, and orders booked");
    assert_eq!(rig.stub.cluster.depth("QM1", "DEV.DEAD.LETTER.QUEUE"), 0);
    rig.wait_until(|| rig.stub.cluster.depth("QM1", payments::CHECKPOINTS) == 2);
    copies.into_iter().for_each(|copy| _ = copy.stops_on(rustix::process::Signal::TERM));
}

#[test]
fn without_the_checkpoint_a_kill_doubles_orders() {
    const ORDERS: usize = 200;
    let rig = Rig::new(None);
    let _service = rig.start(0, " --no-relay");
    (0..ORDERS).for_each(|order| rig.post(order));
    // With its deletes held up, the relay is certain to die between the two commits.
    let lock = rig.database.lock();
    let mut doomed = rig.child("naive_relay", &rig.database.url);
    doomed.expect("sent 200");
    drop((doomed, lock));
    let _successor = rig.child("naive_relay", &rig.database.url);
    assert_eq!(rig.bookings_at_rest(), (2 * ORDERS, ORDERS));
}

#[test]
fn a_request_that_comes_again_gets_the_same_answer() {
    let rig = Rig::new(None);
    let (_service, peer) = (rig.start(0, ""), rig.stub.peer());
    let request = Message::from(r#"{"id": "1", "account": "A", "cents": 5}"#).persistent();
    let id = peer.ask(request.clone());
    let first = peer.reply();
    rig.database.run("UPDATE handled SET reply = reply || ', as kept'");
    peer.ask(request.with_id(id));
    assert_eq!(peer.reply().text().unwrap(), format!("{}, as kept", first.text().unwrap()));
    assert_eq!(rig.bookings_at_rest(), (1, 1));
}
