//! Seeded kills, stops and rebalances under many threads. `MQI_CHAOS_FAULTS` and `MQI_CHAOS_SEED` scale it up.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use futures_util::StreamExt;
use mqi::*;
use mqi_stub::{Cluster, QueueDefinition};

use crate::rig::*;
use crate::support::*;

const MEMBERS: [&str; 3] = ["QMGR1", "QMGR2", "QMGR3"];
const DONE: &str = "DONE";
const BACKLOG: u64 = 200;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name)
        .map_or(default, |value| value.trim().parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

/// Moves messages from Q1 to Q2 with the async API, and drops its futures at random moments.
async fn shift_with_dropped_futures(options: ConnectOptions, seed: u64, stop: &Cancel, moved: &AtomicU64) {
    let conn = aio::Connection::connect(&options).await.unwrap();
    let (input, output) = (conn.open_input(Q1).await.unwrap(), conn.open_output(Q2).await.unwrap());
    let (mut random, mut deliveries) = (fastrand::Rng::with_seed(seed), input.messages());
    while !stop.is_cancelled() {
        let (way, patience) = (random.u8(..3), Duration::from_micros(random.u64(..4_000)));
        let shift = async {
            if way == 0 {
                let (input, output) = (input.clone(), output.clone());
                let work = move |tx: &mut Transaction<'_>| {
                    let message = tx.get(input.blocking(), Duration::from_millis(20))?;
                    Ok(message.map(|message| tx.put(output.blocking(), message)).transpose()?.is_some())
                };
                return conn.transaction(work).await;
            }
            let delivery = if way == 1 {
                input.receive(PATIENCE).await?
            } else {
                deliveries.next().await.transpose()?
            };
            let Some(mut delivery) = delivery else { return Ok(false) };
            let message = Message::clone(&delivery);
            delivery.transaction().put(&output, message).await?;
            delivery.acknowledge().await.map(|_| true)
        };
        match tokio::time::timeout(patience, shift).await {
            Ok(Ok(was_moved)) => _ = moved.fetch_add(was_moved.into(), Ordering::SeqCst),
            Ok(Err(error)) => {
                assert!(error.is_retryable() || error.kind() == ErrorKind::OutcomeUnknown, "{error}")
            }
            // Its commit may go on. The count only holds the producers back.
            Err(_) => _ = moved.fetch_add(u64::from(random.u8(..16) == 0), Ordering::SeqCst),
        }
    }
}

/// Producers put to Q1 exactly once. Transactions, consumers and async tasks bring the messages to Q2, and
/// responders answer them on DONE.
#[test]
fn no_persistent_message_is_lost_or_doubled() {
    let (faults, seed) = (setting("MQI_CHAOS_FAULTS", 60), setting("MQI_CHAOS_SEED", 1));
    let cluster = Cluster::builder().members(3).balancer_pace(Duration::from_millis(10)).build().unwrap();
    [Q1, Q2, DONE].into_iter().for_each(|name| {
        cluster.define_queue(QueueDefinition::local(name).max_depth(10_000_000).backout(1_000_000, ""))
    });
    let forced = Balancing::simple().timeout(BalanceTimeout::Immediate);
    let policy = brisk().connect(Limit::Forever).wait_for_restart();
    // Even numbers are reconnected and moved by MQ, odd ones by this crate alone.
    let options = |name: &str, index: u64| match index % 2 {
        0 => cluster.connect_options().balancing(forced).retry(policy).application_name(name),
        _ => by_hosts(&cluster, &MEMBERS).retry(policy).application_name(format!("{name}-hosts")),
    };
    let (stop_producing, stop_moving, produced, moved) =
        (Cancel::new(), Cancel::new(), AtomicU64::new(0), Arc::new(AtomicU64::new(0)));

    // Two threads share each of these, and two more have a connection each.
    let grouped = [0, 1].map(|index| Producer::connect(&options("grouped", index).exactly_once(Q3)).unwrap());
    let produce = |index: u64| {
        let mut conn = options("producer", index).exactly_once(Q3).connect().unwrap();
        let queue = conn.open_output(Q1).unwrap();
        let mut send = |message: &Message| match grouped.get(index as usize / 2) {
            Some(producer) => producer.send(Q1, message.clone()),
            None => conn.transaction(|tx| tx.put(&queue, message)),
        };
        while !stop_producing.wait(Duration::from_millis(
            u64::from(produced.load(Ordering::SeqCst) > moved.load(Ordering::SeqCst) + BACKLOG) * 5,
        )) {
            let message =
                persistent(&produced.fetch_add(1, Ordering::SeqCst).to_string()).with_reply_to(DONE).unwrap();
            while let Err(error) = send(&message) {
                assert_eq!(error.kind(), ErrorKind::BackedOut, "{error}");
            }
        }
    };
    let shift = |options: ConnectOptions| {
        let mut conn = options.connect().unwrap();
        let (input, output) = (conn.open_input(Q1).unwrap(), conn.open_output(Q2).unwrap());
        while !stop_moving.is_cancelled() {
            match conn.transaction(|tx| {
                tx.get(&input, Duration::from_millis(20))?.map(|message| tx.put(&output, message)).transpose()
            }) {
                Ok(id) => _ = moved.fetch_add(id.is_some().into(), Ordering::SeqCst),
                Err(error) => assert!(
                    matches!(error.kind(), ErrorKind::BackedOut | ErrorKind::OutcomeUnknown),
                    "{error}"
                ),
            }
        }
    };
    let consume = |options: ConnectOptions| {
        let conn = options.connect().unwrap();
        let (input, output, moved) =
            (conn.open_input(Q1).unwrap(), conn.open_output(Q2).unwrap(), Arc::clone(&moved));
        let mut consumers = Consumers::new(conn);
        let shift = move |message: &Message, tx: &mut ConsumerTransaction| {
            tx.put(&output, message)?;
            moved.fetch_add(1, Ordering::SeqCst);
            Ok(())
        };
        consumers.add(input, shift).unwrap();
        consumers.start().unwrap();
        consumers
    };
    let respond = |options: ConnectOptions, batch| {
        let responder = Responder::new(options.connect().unwrap(), Q2).unwrap().batch(batch);
        let responder = if batch > 8 { responder.in_flight(4) } else { responder };
        Serving::start(responder, |request| match fastrand::u8(..200) {
            0 => Err(Failure::try_later("busy").into()),
            1 => Err("a passing failure".into()),
            _ => Ok(request.body().to_vec()),
        })
    };

    thread::scope(|scope| {
        let _stop_all = [StopOnDrop(&stop_producing), StopOnDrop(&stop_moving)];
        let producers: Vec<_> = (0..6).map(|index| scope.spawn(move || produce(index))).collect();
        (0..4).for_each(|index| _ = scope.spawn(move || shift(options("mover", index))));
        let consumers: Vec<_> = (0..2).map(|index| consume(options("consumer", index))).collect();
        for index in 0..2 {
            let shift =
                shift_with_dropped_futures(options("task", index), seed + index, &stop_moving, &moved);
            scope.spawn(|| runtime().block_on(shift));
        }
        let mut responders: Vec<_> =
            (0..6).map(|index| respond(options("responder", index), 1 + index as usize / 2 * 4)).collect();

        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..faults {
            let (member, before) = (MEMBERS[random.usize(..3)], produced.load(Ordering::SeqCst));
            [
                Cluster::kill,
                Cluster::stop,
                Cluster::stop_immediately,
                Cluster::stop_reconnect,
                Cluster::cut_connections,
            ][random.usize(..5)](&cluster, member);
            // The length of the outage is part of the random input.
            thread::sleep(Duration::from_micros(random.u64(..15_000)));
            // So is a pause of some consumers in the middle of it.
            if random.u8(..4) == 0 {
                let consumers = &consumers[random.usize(..2)];
                consumers.suspend().and_then(|()| consumers.resume()).unwrap();
            }
            cluster.start(member);
            eventually(|| produced.load(Ordering::SeqCst) > before + 2);
        }
        stop_producing.cancel();
        producers.into_iter().for_each(|producer| producer.join().unwrap());
        // Q1 and Q2 are local to each member, so each needs someone to finish its work.
        for member in MEMBERS {
            let pinned = cluster.connect_options_for(member).reconnect(Reconnect::SameQueueManager);
            responders.push(respond(pinned.clone(), 16));
            scope.spawn(move || shift(pinned));
        }
        let total = |queue| MEMBERS.iter().map(|member| cluster.depth(member, queue) as u64).sum::<u64>();
        cluster.wait_until(|status| {
            total(Q1) + total(Q2) == 0
                && total(DONE) >= produced.load(Ordering::SeqCst)
                && status.connections().all(|conn| !conn.in_transaction)
        });
        responders.into_iter().for_each(|responder| responder.stop().unwrap());
    });

    let mut copies = BTreeMap::from_iter((0..produced.into_inner()).map(|number| (number.to_string(), 0)));
    texts(&cluster, DONE).iter().for_each(|text| *copies.get_mut(text).unwrap() += 1);
    println!("seed {seed}: {faults} faults, {} moves, {} messages", cluster.moves(), copies.len());
    copies.retain(|_, count| *count != 1);
    assert_eq!(copies, BTreeMap::new(), "seed {seed}");
    assert!(
        cluster.moves() > 0 && texts(&cluster, Q3).len() <= 4 * MEMBERS.len(),
        "markers must not pile up"
    );
}

struct StopOnDrop<'a>(&'a Cancel);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
