//! What only a service has: order by key, state, a cluster's members, and its shutdown.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::time::Duration;

use mqi::*;
use mqi_stub::{Cluster, Fault, QueueDefinition, Verb};

use crate::rig::*;
use crate::support::*;

fn service(cluster: &Cluster) -> Service {
    Service::new(cluster.connect_options().connect().unwrap(), Q1).unwrap()
}

fn feed(options: &ConnectOptions, queue: impl Into<Address>, messages: impl IntoIterator<Item = Message>) {
    let mut conn = options.connect().unwrap();
    let (queue, mut tx) = (conn.open_output(queue).unwrap(), conn.begin());
    tx.put_all(&queue, messages).unwrap();
    tx.commit().unwrap();
}

/// The first byte is the key, and the second counts within it.
fn keyed(keys: u8, each: u8) -> impl Iterator<Item = Message> {
    (0..each).flat_map(move |number| (0..keys).map(move |key| Message::from(vec![key, number]).persistent()))
}

#[test]
fn keys_keep_their_order_and_a_failing_message_holds_back_only_its_own() {
    side_by_side([false, true], |is_async| {
        let cluster = single();
        feed(&cluster.connect_options(), Q1, keyed(8, 50));
        let handled = Arc::new(Mutex::new(HashMap::<u8, Vec<u8>>::new()));
        let (shared, flaky_tries) = (Arc::clone(&handled), AtomicUsize::new(0));
        let handler = move |message: &Message| -> Result<(), BoxError> {
            let (handled, [key, number]) = (&mut *shared.lock().unwrap(), message.body().try_into()?);
            let others_are_done =
                (2..8).all(|key| handled.get(&key).is_some_and(|numbers| numbers.len() == 50));
            match (key, number) {
                (0, 3) if !others_are_done => return Err(Failure::try_later("locked").into()),
                (1, 10) if flaky_tries.fetch_add(1, SeqCst) < 2 => return Err("flaky".into()),
                _ => handled.entry(key).or_default().push(number),
            }
            Ok(())
        };
        let service = service(&cluster).in_flight(32).order_by(|message| message.body()[0]);
        let running = service.spawn(move |service| match is_async {
            true => runtime().block_on(aio::Service::from(service).serve(async move |message| {
                tokio::time::sleep(Duration::from_micros(u64::from(message.id().0[23] % 3) * 1000)).await;
                handler(message)
            })),
            false => service.serve(handler),
        });
        eventually(|| handled.lock().unwrap().values().map(Vec::len).sum::<usize>() >= 400);
        running.unwrap().stop().unwrap();
        assert_eq!(*handled.lock().unwrap(), (0..8).map(|key| (key, (0..50).collect())).collect());
    });
    let refused =
        service(&single()).workers(2).order_by(Message::correlation_id).serve(|_| Ok(())).unwrap_err();
    assert!(refused.to_string().contains("in_flight"), "{refused}");
}

#[test]
fn a_key_keeps_its_order_wherever_the_link_is_cut() {
    let faults = [Fault::CutBefore, Fault::CutAfter, Fault::CutDuring(Duration::from_millis(200))];
    side_by_side(
        faults.into_iter().flat_map(|fault| (0..4).map(move |first| (fault, first))),
        |(fault, first)| {
            for target in (first..60).step_by(4) {
                let cluster = single();
                let keys = [0, 0, 0, 0, 1, 0, 0, 1, 0];
                feed(
                    &cluster.connect_options(),
                    Q1,
                    (0..).zip(keys).map(|(number, key)| vec![key, number].into()),
                );
                let service =
                    Service::new(cluster.connect_options().retry(brisk()).connect().unwrap(), Q1).unwrap();
                let (calls, tries) = (AtomicUsize::new(0), AtomicUsize::new(0));
                cluster.intercept(move |call| {
                    let counts = matches!(call.verb, Verb::Get | Verb::Put1 | Verb::Commit | Verb::Back);
                    if counts && calls.fetch_add(1, SeqCst) == target { fault } else { Fault::Pass }
                });
                let handler = move |message: &Message, tx: &mut Transaction<'_>| {
                    if message.body() == [1, 4] && tries.fetch_add(1, SeqCst) < 2 {
                        return Err(Failure::try_later("locked").into());
                    }
                    Ok(tx.put_one(Q2, message.body()).map(drop)?)
                };
                let running =
                    service.in_flight(8).order_by(|m| m.body()[0]).spawn(|service| service.serve_in(handler));
                eventually(|| cluster.depth("QM1", Q2) >= keys.len());
                running.unwrap().stop().unwrap();
                let mut output =
                    Vec::from_iter(cluster.messages("QM1", Q2).into_iter().map(|message| message.body));
                output.sort_by_key(|body| body[0]);
                assert!(
                    output.is_sorted() && output.len() == keys.len(),
                    "{fault:?} at {target}: {output:?}"
                );
            }
        },
    );
}

#[test]
fn keys_keep_their_order_among_random_postponements() {
    side_by_side(0..4, |seed| {
        let cluster = Cluster::builder().latency(Duration::from_millis(2)).build().unwrap();
        feed(&cluster.connect_options(), Q1, keyed(3, 40));
        let random = Mutex::new(fastrand::Rng::with_seed(seed));
        let handler = move |message: &Message, tx: &mut Transaction<'_>| match random.lock().unwrap().u8(..15)
        {
            0 => Err(Failure::try_later("locked").into()),
            _ => Ok(tx.put_one(Q2, message.body()).map(drop)?),
        };
        let _running = service(&cluster)
            .in_flight(16)
            .order_by(|m| m.body()[0])
            .spawn(|service| service.serve_in(handler));
        eventually(|| cluster.depth("QM1", Q2) == 120);
        let mut output = Vec::from_iter(cluster.messages("QM1", Q2).into_iter().map(|message| message.body));
        output.sort_by_key(|body| body[0]);
        assert!(output.is_sorted(), "{output:?}");
    });
}

#[test]
fn a_held_key_is_passed_once_and_a_second_service_stands_by() {
    let cluster = single();
    feed(&cluster.connect_options(), Q1, keyed(1, 200));
    let start = |name: &'static str| {
        let service = service(&cluster).in_flight(8).order_by(|message| message.body()[0]);
        let handler = move |message: &Message, tx: &mut Transaction<'_>| match (name, message.body()[0]) {
            ("first", 0) => Err(Failure::try_later("locked").into()),
            _ => Ok(tx.put_one(Q2, name).map(drop)?),
        };
        (service.health(), service.spawn(move |service| service.serve_in(handler)).unwrap())
    };
    let (_, first) = start("first");
    for served in 1..=10 {
        feed(&cluster.connect_options(), Q1, [vec![1].into()]);
        eventually(|| cluster.depth("QM1", Q2) == served);
    }
    assert!(cluster.calls(Verb::Get) < 600, "{} gets", cluster.calls(Verb::Get));
    let (health, _second) = start("second");
    eventually(|| {
        health.snapshot().last_error.is_some_and(|error| error.contains("waits for the other reader"))
    });
    assert!(health.is_ready() && cluster.depth("QM1", Q2) == 10);
    first.stop().unwrap();
    eventually(|| cluster.depth("QM1", Q2) == 210);
}

#[test]
fn what_is_finished_halfway_through_the_grace_is_committed() {
    let cluster = single();
    feed(&cluster.connect_options(), Q1, keyed(1, 8));
    let service = service(&cluster).in_flight(8).order_by(|_| ()).grace(Duration::from_secs(3));
    let (stop, runs) = (service.canceller(), AtomicUsize::new(0));
    let slow = |_: &Message| {
        stop.cancel();
        runs.fetch_add(1, SeqCst);
        Ok(_ = Cancel::new().wait(Duration::from_millis(500)))
    };
    service.serve(slow).unwrap();
    assert!(runs.load(SeqCst) < 8 && cluster.depth("QM1", Q1) == 8 - runs.load(SeqCst), "{runs:?}");
}

#[test]
fn messages_in_flight_run_at_once_each_with_its_own_state() {
    let cluster = single();
    feed(&cluster.connect_options(), Q1, keyed(4, 1));
    let (states, all_busy, service) = (AtomicUsize::new(0), Barrier::new(4), service(&cluster).in_flight(4));
    let (stop, health) = (service.canceller(), service.health());
    assert!(!health.is_ready());
    let handler = |state: &mut usize, _: &Message, tx: &mut Transaction<'_>| {
        let seen = health.snapshot();
        all_busy.wait();
        stop.cancel();
        tx.put_one(Q2, format!("{state} {} {} {:?}", seen.is_ready, seen.in_flight, seen.workers[0].state))?;
        Ok(())
    };
    service.serve_with(|| Ok(states.fetch_add(1, SeqCst)), handler).unwrap();
    let mut seen = texts(&cluster, Q2);
    seen.sort();
    assert_eq!(seen, Vec::from_iter((0..4).map(|state| format!("{state} true 4 Handling"))));
    assert_eq!((health.is_ready(), health.snapshot().workers[0].state), (false, WorkerState::Stopped));
}

#[test]
fn a_state_is_made_again_after_a_failure_and_failing_to_make_one_costs_no_try() {
    let cluster = single();
    cluster.define_queue(QueueDefinition::local(Q1).backout(2, Q3));
    feed(&cluster.connect_options(), Q1, keyed(2, 1));
    let (states, service) = (AtomicUsize::new(0), service(&cluster).batch(10));
    let (stop, batches) = (service.canceller(), Mutex::new(Vec::new()));
    let connect = || match states.fetch_add(1, SeqCst) {
        0..3 => Err("no database".into()),
        state => Ok(state),
    };
    let handler = |state: &mut usize, batch: &[Message], _: &mut Transaction<'_>| {
        batches.lock().unwrap().push((*state, batch[0].body()[0]));
        if batches.lock().unwrap().len() == 3 {
            stop.cancel();
        }
        if *state == 3 { Err("a stale connection".into()) } else { Ok(()) }
    };
    service.serve_batches_with(connect, handler).unwrap();
    assert_eq!((batches.into_inner().unwrap(), cluster.depth("QM1", Q3)), (vec![(3, 0), (4, 1), (4, 0)], 0));
}

#[test]
fn a_selector_and_get_options_apply_and_the_handler_is_timed() {
    let cluster = single();
    let ebcdic =
        Message::from(vec![0xC1]).with_layout(Layout { ccsid: Ccsid(500), ..Layout::native(Format::STRING) });
    feed(
        &cluster.connect_options(),
        Q1,
        ["US", "EU"].map(|region| ebcdic.clone().with_property("region", region)),
    );
    let (sender, steps) = mpsc::channel();
    let service =
        service(&cluster).selector("region = 'EU'").get_options(GetOptions::forever().unconverted());
    let service = service.on_step(move |step| {
        if let Step::Handled { request, duration } = step {
            sender
                .send((request.body().to_vec(), request.properties().get("region").cloned(), duration))
                .unwrap();
        }
    });
    let _serving = Serving::start(service, |_| Ok(_ = Cancel::new().wait(Duration::from_millis(5))));
    let (body, region, duration) = steps.recv_timeout(PATIENCE).unwrap();
    assert_eq!((body, region, duration >= Duration::from_millis(5)), (vec![0xC1], Some("EU".into()), true));
}

#[test]
fn every_member_is_served_while_some_are_down_and_when_one_is_added() {
    let cluster = Cluster::uniform(3).unwrap();
    let members = ["QMGR1", "QMGR2", "QMGR3", "QMGR4"];
    let fill =
        |member| feed(&cluster.connect_options_for(member), Address::remote("REQQ", member), keyed(5, 1));
    let drained = |member| _ = cluster.wait_until(|_| cluster.depth(member, "REQQ") == 0);
    members[..3].iter().for_each(|member| fill(member));
    cluster.kill("QMGR1");
    let service = Service::on_every_member(&cluster.connect_options(), "REQQ").unwrap().workers(2);
    let (health, serving) = (service.health(), Serving::start(service, |_| Ok(())));
    members[1..3].iter().for_each(|member| drained(member));
    assert!(health.is_ready() && health.snapshot().workers[0].state == WorkerState::Connecting);
    cluster.start("QMGR1");
    cluster.add("QMGR4").unwrap();
    fill("QMGR4");
    members.iter().for_each(|member| drained(member));
    serving.stop().unwrap();

    let listed = members.map(|member| cluster.connect_options_for(member));
    let misspelt = Service::on_members(listed, "RQEQ").unwrap().serve(|_| Ok(())).unwrap_err();
    assert_eq!(misspelt.reason(), Some(Reason::UNKNOWN_OBJECT_NAME));
    let no_group = Service::on_every_member(&cluster.connect_options_for("QMGR1"), "REQQ").unwrap_err();
    assert!(no_group.to_string().contains("no group"), "{no_group}");
}

/// Says when a handler has been dropped.
struct Dropped(mpsc::Sender<&'static str>);

impl Drop for Dropped {
    fn drop(&mut self) {
        _ = self.0.send("dropped");
    }
}

#[test]
fn a_handler_that_outlasts_the_grace_has_its_work_backed_out() {
    let grace = Duration::from_millis(100);
    side_by_side(0..5, |ending| {
        let cluster = single();
        feed(&cluster.connect_options(), Q1, [persistent("kept")]);
        let ((sender, news), release) = (mpsc::channel(), Cancel::new());
        let (blocking_sender, held) = (sender.clone(), release.clone());
        let blocks = move |_: &Message, tx: &mut Transaction<'_>| {
            tx.put_one(Q2, "never committed")?;
            blocking_sender.send("entered")?;
            Ok(_ = held.wait(PATIENCE * 2))
        };
        let sleeps = async move |_: &Message| {
            let _dropped = Dropped(sender.clone());
            sender.send("entered")?;
            tokio::time::sleep(PATIENCE * 2).await;
            Ok(())
        };
        let next = || news.recv_timeout(PATIENCE).unwrap();
        match ending {
            0 => {
                let running =
                    service(&cluster).grace(grace).spawn(|service| service.serve_in(blocks)).unwrap();
                next();
                within(PATIENCE, || running.stop()).unwrap();
            }
            1 => {
                let mut consumers = Consumers::new(cluster.connect_options().connect().unwrap());
                consumers
                    .add(consumers.connection().open_input(Q1).unwrap(), move |m, tx| blocks(m, tx))
                    .unwrap();
                consumers.start().unwrap();
                next();
                within(PATIENCE, move || consumers.shutdown(grace)).unwrap();
                // MQ lets nobody else use the connection until the callback returns.
                release.cancel();
            }
            _ => {
                let (runtime, service) = (runtime(), aio::Service::from(service(&cluster)).grace(grace));
                let (stop, serving) = (service.canceller(), runtime.spawn(service.serve(sleeps)));
                next();
                match ending {
                    2 => stop.cancel(),
                    3 => serving.abort(),
                    _ => {}
                }
                let _kept = (ending != 4).then_some(runtime);
                assert_eq!(next(), "dropped");
                eventually(|| serving.is_finished());
            }
        }
        cluster.wait_until(|_| texts(&cluster, Q1) == ["kept"] && cluster.depth("QM1", Q2) == 0);
        release.cancel();
        eventually(|| cluster.live_connections() == 0);
        assert_eq!((cluster.depth("QM1", Q1), cluster.depth("QM1", Q2)), (1, 0));
    });
}

#[tokio::test]
async fn a_cancelled_async_service_returns_on_a_silent_link() {
    let cluster = single();
    let options = cluster.connect_options().silence_limit(Duration::from_millis(300));
    let service = aio::Service::connect(&options, Q1).await.unwrap().grace(PATIENCE * 2);
    let (stop, health) = (service.canceller(), service.health());
    let silence = async {
        while !health.is_ready() {
            tokio::task::yield_now().await;
        }
        cluster.silence("QM1");
        eventually(|| !health.is_ready());
        stop.cancel();
    };
    let serving = tokio::time::timeout(PATIENCE, service.serve(async |_| Ok(())));
    tokio::join!(serving, silence).0.unwrap().unwrap();
}

#[test]
fn a_handler_is_not_run_again_to_learn_why_its_reply_failed() {
    let (cluster, runs) = (single(), Arc::new(AtomicUsize::new(0)));
    let conn = cluster.connect_options().connect().unwrap();
    conn.put_one(Q1, persistent("pay").with_reply_to("NO.SUCH.QUEUE").unwrap()).unwrap();
    let (responder, counted) = (Responder::new(conn, Q1).unwrap(), Arc::clone(&runs));
    let stop = responder.canceller();
    let serving = std::thread::spawn(move || {
        responder.serve_in(move |_, tx| {
            counted.fetch_add(1, SeqCst);
            tx.put_one(Q2, persistent("audit"))?;
            Ok("paid")
        })
    });
    eventually(|| !texts(&cluster, DEAD_LETTERS).is_empty());
    stop.cancel();
    serving.join().unwrap().unwrap();
    let moved = cluster.connect_options().connect().unwrap().open_input(DEAD_LETTERS).unwrap();
    let reason = moved.get(NO_WAIT).unwrap().unwrap().into_moved().unwrap().header.reason;
    assert_eq!((runs.load(SeqCst), reason, cluster.depth("QM1", Q2)), (1, Reason::UNKNOWN_OBJECT_NAME, 0));
}

#[test]
fn a_body_that_does_not_parse_is_rejected_at_once_unless_it_is_another_messages() {
    for (body, runs_until_moved) in [("not JSON", 1..=1), ("1", 2..=99)] {
        let (cluster, runs) = (single(), Arc::new(AtomicUsize::new(0)));
        let (conn, counted) = (cluster.connect_options().connect().unwrap(), Arc::clone(&runs));
        conn.put_one(Q1, persistent(body)).unwrap();
        let _serving = Serving::start(Service::new(conn, Q1).unwrap(), move |message| {
            counted.fetch_add(1, SeqCst);
            message.json::<u32>()?;
            Ok(Message::from("a reply that it waited for").json::<()>()?)
        });
        eventually(|| !texts(&cluster, DEAD_LETTERS).is_empty());
        assert!(runs_until_moved.contains(&runs.load(SeqCst)), "{runs:?} runs for {body}");
    }
}

#[test]
fn a_service_that_starts_before_mq_has_health_and_can_be_stopped() {
    let cluster = single();
    cluster.kill("QM1");
    let options = cluster.connect_options().retry(brisk().connect(Limit::Forever));
    let start = || {
        let service = Service::with_options(&options, Q1).workers(2);
        (service.health(), service.spawn(|service| service.serve(|_| Ok(()))).unwrap())
    };
    let ((health, _running), (_, stopped_early)) = (start(), start());
    eventually(|| health.snapshot().workers.len() == 2);
    eventually(|| health.snapshot().last_error.is_some_and(|error| error.contains("2538")));
    assert!(!health.is_ready());
    stopped_early.stop().unwrap();
    cluster.start("QM1");
    eventually(|| health.is_ready());
}

#[test]
fn an_inhibited_queue_shows_as_a_pause_and_an_outage_as_the_last_error() {
    let cluster = single();
    let service = Service::with_options(&cluster.connect_options(), Q1);
    let (health, _running) = (service.health(), service.spawn(|service| service.serve(|_| Ok(()))).unwrap());
    for (setting, is_paused) in [("DISABLED", true), ("ENABLED", false)] {
        cluster.mqsc(&format!("ALTER QL({Q1}) GET({setting})")).unwrap();
        eventually(|| health.snapshot().paused_since.is_some() == is_paused);
    }
    cluster.kill("QM1");
    eventually(|| health.snapshot().last_error.unwrap().contains("2538"));
}

/// Each third request has a full reply queue of its own. Gives the texts of the others.
fn feed_with_full_reply_queues(cluster: &Cluster, count: usize) -> Vec<String> {
    let request = |number: usize| {
        let mut reply_queue = Q2.to_owned();
        if number.is_multiple_of(3) {
            reply_queue = format!("FULL.{number}");
            cluster.mqsc(&format!("DEF QL({reply_queue}) MAXDEPTH(0)")).unwrap();
        }
        persistent(&number.to_string()).with_reply_to(reply_queue).unwrap()
    };
    feed(&cluster.connect_options(), Q1, (0..count).map(request));
    cluster.set_latency(Duration::from_millis(1));
    (0..count).filter(|number| !number.is_multiple_of(3)).map(|number| number.to_string()).collect()
}

#[test]
fn many_full_reply_queues_take_a_small_share_of_the_work() {
    side_by_side([(1, 8), (20, 20)], |(batch, round_trips_each)| {
        let cluster = single();
        let (good, before) = (feed_with_full_reply_queues(&cluster, 180), cluster.round_trips());
        let echo = |batch: &[Message], tx: &mut Transaction<'_>| {
            Ok(tx.reply_all(batch.iter().map(|request| (request, request.body())))?)
        };
        let _running =
            service(&cluster).batch(batch).spawn(move |service| service.serve_batches(echo)).unwrap();
        eventually(|| cluster.depth("QM1", Q2) == good.len());
        let round_trips = cluster.round_trips() - before;
        assert!(round_trips < 180 * round_trips_each, "{round_trips}");
        assert_eq!(texts(&cluster, Q2), good);
    });
}

#[test]
fn the_backlog_of_a_slow_requester_is_not_browsed_again_for_each_reply() {
    let cluster = single();
    cluster.define_queue(QueueDefinition::local(Q2).max_depth(1));
    let requests = (0..300).map(|number| persistent(&number.to_string()).with_reply_to(Q2).unwrap());
    feed(&cluster.connect_options(), Q1, requests.chain([persistent("other").with_reply_to(Q3).unwrap()]));
    let _running =
        service(&cluster).spawn(|service| service.serve(|request| Ok(request.body().to_vec()))).unwrap();
    let (conn, mut gets) = (cluster.connect_options().connect().unwrap(), 0);
    let (slow, other) = (conn.open_input(Q2).unwrap(), conn.open_input(Q3).unwrap());
    for number in 0..8 {
        other.get(PATIENCE).unwrap().unwrap();
        gets = if number == 0 { cluster.calls(Verb::Get) } else { gets };
        assert_eq!(slow.get(PATIENCE).unwrap().unwrap().text().unwrap(), number.to_string());
        eventually(|| cluster.depth("QM1", Q2) == 1);
        conn.put_one(Q1, persistent("other").with_reply_to(Q3).unwrap()).unwrap();
    }
    assert!(cluster.calls(Verb::Get) - gets < 600, "{}", cluster.calls(Verb::Get) - gets);
}
