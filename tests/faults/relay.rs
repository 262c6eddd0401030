//! Checkpoints, and the relay on an outbox in memory.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex};
use std::time::Duration;

use mqi::*;
use mqi_stub::{Cluster, Fault, Verb};

use crate::rig::*;
use crate::support::*;

#[derive(Clone, Default)]
pub(crate) struct Table {
    unsent: Arc<Mutex<BTreeMap<u32, (&'static str, String)>>>,
    refused: Arc<Mutex<Vec<u32>>>,
    cannot_mark: Arc<AtomicBool>,
    /// A fetch waits while this is held.
    gate: Arc<Mutex<()>>,
}

impl Table {
    pub(crate) fn add(&self, id: u32, queue: &'static str, text: impl ToString) {
        self.unsent.lock().unwrap().insert(id, (queue, text.to_string()));
    }

    pub(crate) fn len(&self) -> usize {
        self.unsent.lock().unwrap().len()
    }
}

impl Outbox for Table {
    type Id = u32;

    fn fetch_unsent(&mut self, limit: usize) -> Result<Vec<OutboxRow<u32>>, BoxError> {
        drop(self.gate.lock());
        let unsent = self.unsent.lock().unwrap();
        Ok(unsent
            .iter()
            .take(limit)
            .map(|(id, (queue, text))| OutboxRow::new(*id, *queue, text.as_str()))
            .collect())
    }

    fn mark_sent(&mut self, ids: &[u32]) -> Result<(), BoxError> {
        if self.cannot_mark.load(SeqCst) {
            return Err("the database is down".into());
        }
        self.unsent.lock().unwrap().retain(|id, _| !ids.contains(id));
        Ok(())
    }

    fn refused(&mut self, id: &u32, _: &Error) -> Result<(), BoxError> {
        self.refused.lock().unwrap().push(*id);
        Ok(())
    }
}

fn numbers(range: std::ops::RangeInclusive<u32>) -> Vec<String> {
    range.map(|id| id.to_string()).collect()
}

fn start(cluster: &Cluster, table: &Table) -> (HealthHandle, Running) {
    let relay = Relay::new(&cluster.connect_options(), Q3, "test");
    (relay.health(), relay.spawn(table.clone()).unwrap())
}

fn open(options: &ConnectOptions) -> (Connection, Checkpoint) {
    let conn = options.connect().unwrap();
    let checkpoint = Checkpoint::open(&conn, Q3, "test").unwrap();
    (conn, checkpoint)
}

#[test]
fn holders_that_start_together_never_commit_from_one_value() {
    let cluster = Cluster::builder().latency(Duration::from_millis(1)).build().unwrap();
    let start = Barrier::new(4);
    side_by_side(0..4, |_| {
        start.wait();
        let (mut conn, mut checkpoint) = open(&cluster.connect_options());
        while let count @ ..20 = checkpoint.read().unwrap().len() {
            let mut tx = conn.begin();
            tx.put_one(Q1, persistent(&count.to_string())).unwrap();
            if let Err(error) = checkpoint.commit(tx, vec![0; count + 1]) {
                assert_eq!(error.kind(), ErrorKind::BackedOut, "{error}");
            }
        }
    });
    assert_eq!(texts(&cluster, Q1), Vec::from_iter((0..20).map(|count| count.to_string())));
    assert_eq!(cluster.depth("QM1", Q3), 2);
}

#[test]
fn a_successor_waits_for_a_commit_that_is_still_in_progress() {
    let cluster = single();
    let (mut conn, mut checkpoint) = open(&cluster.connect_options().reconnect(Reconnect::Disabled));
    once(&cluster, Verb::Commit, Fault::CutDuring(Duration::from_millis(500)));
    assert_eq!(checkpoint.commit(conn.begin(), "late").unwrap_err().kind(), ErrorKind::OutcomeUnknown);
    assert_eq!(open(&cluster.connect_options()).1.value(), b"late");
}

#[test]
fn another_queue_manager_does_not_start_from_nothing() {
    let cluster = Cluster::builder().independent(["QM1", "QM2"]).build().unwrap();
    drop(open(&cluster.connect_options_for("QM1")));
    let (mut conn, mut checkpoint) = open(&by_hosts(&cluster, &["QM1", "QM2"]).retry(brisk()));
    let events = conn.events();
    cluster.kill("QM1");
    checkpoint.read().unwrap_err();
    assert_eq!(await_reconnected(&events), "QM2");
    let moved = checkpoint.commit(conn.begin(), "x").unwrap_err().to_string();
    assert!(moved.contains("belongs to QM1"), "{moved}");
    let fresh = Checkpoint::open(&conn, Q3, "test").unwrap_err().to_string();
    assert!(fresh.contains("no checkpoint test on QM2"), "{fresh}");
    assert_eq!(cluster.depth("QM2", Q3), 0);
}

#[test]
fn format_1_is_read_and_a_later_one_is_refused() {
    for (heading, is_known) in [("mqi checkpoint, format 1\n", true), ("mqi checkpoint, format 2\n", false)] {
        let cluster = single();
        let conn = cluster.connect_options().connect().unwrap();
        for (key, value) in [("MQIAtest", ""), ("MQIVtest", "7\08\0")] {
            let stored = Message::from([heading, value].concat().into_bytes()).persistent();
            conn.put_one(Q3, stored.with_correlation_id(MessageId::padded_with(key, 0).unwrap())).unwrap();
        }
        let table = Table::default();
        (7..=9).for_each(|id| table.add(id, Q1, id));
        let running = Relay::new(&cluster.connect_options(), Q3, "test").spawn(table.clone()).unwrap();
        if is_known {
            eventually(|| table.len() == 0);
            assert_eq!(texts(&cluster, Q1), ["9"]);
        } else {
            assert_eq!(running.wait().unwrap_err().kind(), ErrorKind::InvalidData);
        }
    }
}

#[test]
fn an_async_checkpoint_commits_and_is_read_back() {
    let cluster = single();
    runtime().block_on(async {
        let conn = aio::Connection::connect(&cluster.connect_options()).await.unwrap();
        let mut checkpoint = aio::Checkpoint::open(&conn, Q3, "test").await.unwrap();
        let mut tx = conn.begin().await;
        tx.put_one(Q1, persistent("a")).await.unwrap();
        once(&cluster, Verb::Commit, Fault::CutAfter);
        checkpoint.commit(tx, "1").await.unwrap();
        assert_eq!(checkpoint.read().await.unwrap(), b"1");
    });
    assert_eq!(texts(&cluster, Q1), ["a"]);
}

#[test]
fn a_row_that_commits_late_is_sent_and_one_that_could_not_be_marked_is_not_sent_again() {
    let (cluster, table) = (single(), Table::default());
    table.add(2, Q1, "second");
    table.cannot_mark.store(true, SeqCst);
    let relay = Relay::new(&cluster.connect_options(), Q3, "test").grace(Duration::from_millis(100));
    let (health, first) = (relay.health(), relay.spawn(table.clone()).unwrap());
    eventually(|| health.snapshot().paused_since.is_some());
    assert_eq!(first.stop().unwrap_err().kind(), ErrorKind::TimedOut);

    cluster.kill("QM1");
    let waiting = cluster.connect_options().retry(brisk().connect(Limit::Forever));
    let second = Relay::new(&waiting, Q3, "test").spawn(table.clone()).unwrap();
    assert!(second.stop().unwrap_err().to_string().contains("before it could read its checkpoint"));
    cluster.start("QM1");

    table.add(1, Q1, "first");
    table.cannot_mark.store(false, SeqCst);
    let _successor = Relay::new(&cluster.connect_options(), Q3, "test").spawn(table.clone()).unwrap();
    eventually(|| table.len() == 0);
    assert_eq!(texts(&cluster, Q1), ["second", "first"]);
}

#[test]
fn refused_rows_are_reported_and_block_no_others() {
    let (cluster, table) = (Cluster::builder().max_uncommitted(8).build().unwrap(), Table::default());
    cluster.mqsc("ALTER QL(DEV.QUEUE.1) MAXMSGL(5); ALTER QL(DEV.QUEUE.2) PUT(DISABLED)").unwrap();
    table.add(0, Q1, "too long");
    (1..=30).for_each(|id| table.add(id, Q2, id));
    (31..=60).for_each(|id| table.add(id, Q1, id));
    let relay = Relay::new(&cluster.connect_options(), Q3, "test").batch(10);
    let (health, _running) = (relay.health(), relay.spawn(table.clone()).unwrap());

    eventually(|| table.len() == 31 && health.snapshot().set_aside == 31);
    assert_eq!((texts(&cluster, Q1), &table.refused.lock().unwrap()[..2]), (numbers(31..=60), &[0, 1][..]));
    eventually(|| health.snapshot().paused_since.is_some());
    cluster.mqsc("ALTER QL(DEV.QUEUE.2) PUT(ENABLED)").unwrap();
    eventually(|| table.len() == 1 && health.snapshot().paused_since.is_none());
    assert_eq!(texts(&cluster, Q2), numbers(1..=30));
}

#[test]
fn a_relay_outlives_a_plain_stop_of_its_queue_manager() {
    let (cluster, table) = (single(), Table::default());
    let (health, _running) = start(&cluster, &table);
    eventually(|| health.is_ready() && cluster.depth("QM1", Q3) == 2);
    cluster.stop("QM1");
    table.add(1, Q1, 1);
    cluster.start("QM1");
    eventually(|| table.len() == 0);
}

#[test]
fn a_relay_that_cannot_work_says_why_and_carries_on_when_it_can() {
    let cases = [
        ("GET(DISABLED)", "GET(ENABLED)", "GET_INHIBITED"),
        ("PUT(DISABLED)", "PUT(ENABLED)", "PUT_INHIBITED"),
        ("MAXDEPTH(1)", "MAXDEPTH(9)", "Q_FULL"),
    ];
    side_by_side(cases, |(fault, cure, cause)| {
        let (cluster, table) = (single(), Table::default());
        cluster.mqsc(&format!("ALTER QL({Q3}) {fault}")).unwrap();
        table.add(1, Q1, 1);
        let (health, _running) = start(&cluster, &table);
        eventually(|| health.snapshot().paused_since.is_some());
        assert!(health.snapshot().last_error.unwrap().contains(cause), "{health:?}");
        cluster.mqsc(&format!("ALTER QL({Q3}) {cure}")).unwrap();
        eventually(|| table.len() == 0 && health.snapshot().paused_since.is_none());
    });
}

#[test]
fn endless_backouts_and_a_call_that_hangs_show_in_the_health() {
    let (cluster, table) = (single(), Table::default());
    let (health, _running) = start(&cluster, &table);
    let shows = |cause| {
        let now = health.snapshot();
        now.paused_since.is_some() && now.last_error.is_some_and(|error| error.contains(cause))
    };
    eventually(|| cluster.depth("QM1", Q3) == 2);
    cluster.fail_next(usize::MAX, Fault::Fail(2003), Some(Verb::Commit), None);
    table.add(1, Q1, 1);
    eventually(|| shows("2003"));
    let _closed = table.gate.lock().unwrap();
    eventually(|| shows("fetch_unsent"));
}

#[test]
fn a_row_that_another_relay_has_sent_is_never_called_refused() {
    let (cluster, table) = (single(), Table::default());
    cluster.mqsc("ALTER QL(DEV.QUEUE.1) MAXDEPTH(1)").unwrap();
    let (mut conn, mut checkpoint) = open(&cluster.connect_options());
    conn.put_one(Q1, "filler").unwrap();
    table.add(1, Q1, 1);
    let _relay = start(&cluster, &table);
    eventually(|| !table.refused.lock().unwrap().is_empty());

    // Another relay sends the row, which fills the queue again, and dies before it marks it.
    let input = conn.open_input(Q1).unwrap();
    loop {
        checkpoint.read().unwrap();
        let mut tx = conn.begin();
        tx.get(&input, NO_WAIT).unwrap().unwrap();
        tx.put_one(Q1, persistent("1")).unwrap();
        if checkpoint.commit(tx, "1\0").is_ok() {
            break;
        }
    }
    table.refused.lock().unwrap().clear();
    eventually(|| table.len() == 0);
    assert_eq!((texts(&cluster, Q1), table.refused.lock().unwrap().len()), (numbers(1..=1), 0));
}

#[test]
fn a_fault_of_the_queue_keeps_the_order_of_its_rows() {
    side_by_side([2101, 2195, 2345], |reason| {
        let (cluster, table) = (single(), Table::default());
        (1..=3).for_each(|id| table.add(id, Q1, id));
        cluster.fail_next(4, Fault::Fail(reason), Some(Verb::Put), Some(Q1));
        let _relay = start(&cluster, &table);
        eventually(|| table.len() == 0);
        assert_eq!(texts(&cluster, Q1), numbers(1..=3));
    });
}

#[test]
fn a_cancelled_relay_marks_what_it_has_sent() {
    let (cluster, table) = (single(), Table::default());
    table.add(1, Q1, 1);
    table.cannot_mark.store(true, SeqCst);
    let relay = Relay::new(&cluster.connect_options(), Q3, "test");
    let (health, cancel, running) = (relay.health(), relay.canceller(), relay.spawn(table.clone()).unwrap());
    eventually(|| health.snapshot().paused_since.is_some());
    cancel.cancel();
    table.cannot_mark.store(false, SeqCst);
    running.wait().unwrap();
    assert_eq!(table.len(), 0);
}

#[test]
fn a_relay_that_is_cancelled_at_any_moment_beside_a_rival_ends_well() {
    struct Async(Table);
    impl aio::Outbox for Async {
        type Id = u32;

        async fn fetch_unsent(&mut self, limit: usize) -> Result<Vec<OutboxRow<u32>>, BoxError> {
            Outbox::fetch_unsent(&mut self.0, limit)
        }

        async fn mark_sent(&mut self, ids: &[u32]) -> Result<(), BoxError> {
            Outbox::mark_sent(&mut self.0, ids)
        }
    }
    let (cluster, table) =
        (Cluster::builder().latency(Duration::from_millis(1)).build().unwrap(), Table::default());
    (1..=2000).for_each(|id| table.add(id, Q1, id));
    let options = cluster.connect_options();
    let _rival = Relay::new(&options, Q3, "test").batch(1).spawn(table.clone()).unwrap();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    for round_trips in (0..120).step_by(4) {
        let relay = aio::Relay::new(&options, Q3, "test").batch(1).poll_interval(Duration::ZERO);
        let (cancel, due) = (relay.canceller(), cluster.round_trips() + round_trips);
        let running = runtime.spawn(relay.run(Async(table.clone())));
        eventually(|| cluster.round_trips() >= due);
        cancel.cancel();
        runtime.block_on(running).unwrap().unwrap();
    }
}

#[test]
fn a_batch_shrinks_to_fit_the_checkpoints_queue() {
    let (cluster, table) = (single(), Table::default());
    cluster.mqsc("ALTER QL(DEV.QUEUE.3) MAXMSGL(60)").unwrap();
    (1..=100).for_each(|id| table.add(id, Q1, id));
    let _relay = start(&cluster, &table);
    eventually(|| table.len() == 0);
    assert_eq!(texts(&cluster, Q1), numbers(1..=100));
}

#[test]
fn a_row_with_an_unfit_key_is_refused_alone() {
    struct Keys(Arc<Mutex<Vec<String>>>);
    impl Outbox for Keys {
        type Id = String;

        fn fetch_unsent(&mut self, _: usize) -> Result<Vec<OutboxRow<String>>, BoxError> {
            Ok(self.0.lock().unwrap().iter().map(|key| OutboxRow::new(key.clone(), Q1, &key[..1])).collect())
        }

        fn mark_sent(&mut self, ids: &[String]) -> Result<(), BoxError> {
            self.0.lock().unwrap().retain(|key| !ids.contains(key));
            Ok(())
        }
    }
    let (cluster, keys) = (single(), Arc::new(Mutex::new(vec!["1".into(), "x".repeat(1024), "2".into()])));
    let _running = Relay::new(&cluster.connect_options(), Q3, "test").spawn(Keys(keys.clone())).unwrap();
    eventually(|| keys.lock().unwrap().len() == 1);
    assert_eq!(texts(&cluster, Q1), numbers(1..=2));
}

#[test]
fn a_full_reply_queue_of_a_batch_handler_holds_up_no_other_requester() {
    side_by_side([true, false], |is_together| {
        let cluster = single();
        cluster.mqsc("ALTER QL(DEV.QUEUE.3) MAXDEPTH(0)").unwrap();
        let conn = cluster.connect_options().connect().unwrap();
        for number in 1..=20 {
            let request = persistent(&number.to_string()).with_reply_to(if number == 7 { Q3 } else { Q2 });
            conn.put_one(Q1, request.unwrap()).unwrap();
        }
        let service = Service::new(conn, Q1).unwrap().batch(20);
        let (stop, health) = (service.canceller(), service.health());
        std::thread::scope(|scope| {
            scope.spawn(|| {
                service.serve_batches(|batch, tx| match is_together {
                    true => Ok(tx.reply_all(batch.iter().map(|request| (request, "done")))?),
                    false => Ok(batch.iter().try_for_each(|request| tx.reply(request, "done").map(drop))?),
                })
            });
            eventually(|| cluster.depth("QM1", Q2) == 19 && health.snapshot().paused_since.is_some());
            cluster.mqsc("ALTER QL(DEV.QUEUE.3) MAXDEPTH(1)").unwrap();
            eventually(|| cluster.depth("QM1", Q3) == 1 && health.snapshot().paused_since.is_none());
            stop.cancel();
        });
    });
}
