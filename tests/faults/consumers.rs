use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;

use mqi::sys::*;
use mqi::*;
use mqi_stub::{Cluster, Fault, QueueDefinition, Verb};

use crate::rig::*;
use crate::support::*;

/// Moves each message of Q1 to Q2.
fn mover(options: ConnectOptions) -> Consumers {
    let conn = options.connect().unwrap();
    let (input, output) = (conn.open_input(Q1).unwrap(), conn.open_output(Q2).unwrap());
    let mut consumers = Consumers::new(conn);
    consumers.add(input, move |message, tx| Ok(tx.put(&output, message).map(drop)?)).unwrap();
    consumers.start().unwrap();
    consumers
}

fn feed(cluster: &Cluster, texts: &[&str]) {
    let conn = cluster.connect_options().connect().unwrap();
    texts.iter().for_each(|text| _ = conn.put_one(Q1, persistent(text)).unwrap());
}

#[test]
fn consumers_deliver_each_message_once_across_restarts() {
    in_every_world(|cluster, options| {
        let consumers = mover(options);
        let events = consumers.connection().events();
        for (count, text) in ["a", "b", "c"].into_iter().enumerate() {
            cluster.kill("QM1");
            cluster.start("QM1");
            await_reconnected(&events);
            feed(cluster, &[text]);
            cluster.wait_until(|status| {
                cluster.depth("QM1", Q2) > count && status.connections().any(|connection| connection.waiting)
            });
        }
        assert_eq!(texts(cluster, Q2), ["a", "b", "c"]);
    });
}

#[test]
fn a_backout_is_acknowledged_so_that_delivery_goes_on() {
    let cluster = single();
    feed(&cluster, &["a"]);
    let owed = AtomicBool::new(true);
    cluster.intercept(move |call| match call.verb {
        Verb::Get if owed.load(Ordering::SeqCst) => Fault::Fail(MQRC_BACKED_OUT),
        verb => {
            owed.fetch_and(verb != Verb::Back, Ordering::SeqCst);
            Fault::Pass
        }
    });
    let _consumers = mover(cluster.connect_options());
    cluster.wait_until(|_| texts(&cluster, Q2) == ["a"]);
}

#[test]
fn a_suspend_that_fails_loses_no_message() {
    static REFUSED: AtomicBool = AtomicBool::new(false);
    unsafe extern "C" fn control(
        handle: MQHCONN,
        operation: MQLONG,
        options: PMQVOID,
        code: PMQLONG,
        reason: PMQLONG,
    ) {
        // SAFETY: the arguments are MQCTL's own.
        unsafe {
            match operation == MQOP_SUSPEND && !REFUSED.swap(true, Ordering::SeqCst) {
                true => (*code, *reason) = (MQCC_FAILED, MQRC_RESOURCE_PROBLEM),
                false => (mqi_stub::verbs().MQCTL)(handle, operation, options, code, reason),
            }
        }
    }
    static VERBS: std::sync::LazyLock<Verbs> =
        std::sync::LazyLock::new(|| Verbs { MQCTL: control, ..*mqi_stub::verbs() });
    let cluster = single();
    // SAFETY: these are the stub's verbs, one of which can also fail.
    let consumers = mover(cluster.connect_options().library(unsafe { Library::from_verbs(&VERBS) }));
    consumers.connection().put_one(Q1, persistent("a")).unwrap();
    feed(&cluster, &["b"]);
    cluster.wait_until(|_| texts(&cluster, Q2) == ["a", "b"]);
    assert_eq!(consumers.connection().health().reconnects, 1);
}

#[test]
fn a_full_output_queue_is_not_the_messages_fault() {
    let cluster = single();
    cluster.define_queue(QueueDefinition::local(Q1).backout(1, Q3));
    cluster.define_queue(QueueDefinition::local(Q2).max_depth(0));
    feed(&cluster, &["a", "b"]);
    let _consumers = mover(cluster.connect_options());
    eventually(|| cluster.calls(Verb::Put) > 3);
    cluster.define_queue(QueueDefinition::local(Q2));
    cluster.wait_until(|_| texts(&cluster, Q2) == ["a", "b"]);
}

#[test]
fn whoever_waits_for_consumers_hears_when_they_stop_for_good() {
    let ending = |fail: fn(&Cluster)| {
        let cluster = single();
        let consumers =
            mover(cluster.connect_options().obey_every_stop().retry(brisk().reconnect(Limit::Retries(1))));
        fail(&cluster);
        consumers.wait().unwrap_err().kind()
    };
    assert_eq!(ending(|cluster| cluster.stop("QM1")), ErrorKind::Stopped);
    assert_eq!(ending(|cluster| cluster.kill("QM1")), ErrorKind::Unreachable);
    assert_eq!(ending(|cluster| cluster.delete_queue("QM1", Q1)), ErrorKind::Fatal);
}

#[test]
fn a_callback_may_drop_its_own_consumers_while_another_thread_waits_to_call() {
    let cluster = single();
    feed(&cluster, &["a", "b"]);
    let conn = cluster.connect_options().connect().unwrap();
    let (queue, beside) = (conn.open_input(Q1).unwrap(), conn.open_output(Q2).unwrap());
    let ((hand_over, itself), (entered, is_running)) = (mpsc::channel::<Consumers>(), mpsc::channel());
    let mut consumers = Consumers::new(conn);
    consumers.add(queue, move |_, _| Ok(entered.send(()).map(|()| drop(itself.recv()))?)).unwrap();
    consumers.start().unwrap();
    is_running.recv().unwrap();
    let controls = cluster.calls(Verb::Control);
    let outside = std::thread::spawn(move || beside.put("x").map(drop));
    eventually(|| cluster.calls(Verb::Control) > controls);
    hand_over.send(consumers).unwrap();
    outside.join().unwrap().unwrap();
    eventually(|| cluster.live_connections() == 0);
    assert_eq!(texts(&cluster, Q1), ["b"]);
}

#[test]
fn a_callback_is_refused_a_connection_whose_consumers_could_be_waiting_for_it() {
    let cluster = single();
    let other = mover(cluster.connect_options());
    let through_other = other.connection().open_output(Q1).unwrap();
    let conn = cluster.connect_options().connect().unwrap();
    conn.put_one(Q3, "x").unwrap();
    let (queue, (sender, outcomes)) = (conn.open_input(Q3).unwrap(), mpsc::channel());
    let mut consumers = Consumers::new(conn);
    consumers.add(queue, move |message, _| Ok(sender.send(through_other.put(message))?)).unwrap();
    consumers.start().unwrap();
    assert_eq!(outcomes.recv_timeout(PATIENCE).unwrap().unwrap_err().kind(), ErrorKind::InvalidInput);
}
