//! The guarantees about failing messages, through every front end. `MQI_TEST_OUTAGE` sets the seconds of an outage,
//! up to 50.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use mqi::*;
use mqi_stub::{Cluster, Fault, QueueDefinition, Verb};

use crate::front_ends::*;
use crate::rig::*;
use crate::support::*;

type Case = fn(FrontEnd, &Cluster);

macro_rules! cases {
    ($($test:ident: $($case:ident),+;)*) => {$(
        #[test]
        fn $test() {
            side_by_side([$((stringify!($case), $case as Case)),+], |(name, case)| through_every_front_end(name, case));
        }
    )*};
}

// The cases of a test run side by side, since they spend their time waiting.
cases! {
    an_outage_is_not_poison: outage, relapse, partial_outage, blip, try_later, full_output_queue;
    poison_does_not_block: lone_poison, rivals, much_poison, no_browse, same_identifiers;
    a_message_that_cannot_be_moved_delays_no_other: immovable, too_large_for_the_channel, failed_commit;
    a_rejected_message_is_moved_at_once_and_whole: reject;
    a_message_that_crashes_the_program_is_moved_alone: crash, handed_over_at_a_trap;
}

fn numbered(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{prefix} {number:04}")).collect()
}

fn feed(cluster: &Cluster, texts: &[impl AsRef<str>]) {
    let mut conn = cluster.connect_options().connect().unwrap();
    let queue = conn.open_output(Q1).unwrap();
    conn.transaction(|tx| tx.put_all(&queue, texts.iter().map(|text| persistent(text.as_ref())))).unwrap();
}

fn forward(message: &Message, tx: &mut Transaction<'_>) -> Result<(), BoxError> {
    Ok(tx.put_one(Q2, persistent(&message.text()?)).map(drop)?)
}

/// Forwards each message, and then fails if it is poison.
fn fussy(
    tries: &Arc<AtomicUsize>,
) -> impl Fn(&Message, &mut Transaction<'_>) -> Result<(), BoxError> + use<> {
    let tries = Arc::clone(tries);
    move |message, tx| {
        forward(message, tx)?;
        if message.body().starts_with(b"poison") {
            tries.fetch_add(1, SeqCst);
            return Err("poison".into());
        }
        Ok(())
    }
}

fn moved(cluster: &Cluster) -> Vec<String> {
    let mut moved = Vec::from_iter(
        cluster
            .messages("QM1", DEAD_LETTERS)
            .iter()
            .map(|m| String::from_utf8_lossy(&m.body[172..]).into_owned()),
    );
    moved.sort();
    moved
}

/// What was forwarded, sorted, once that is `count` messages.
#[track_caller]
fn forwarded(cluster: &Cluster, count: usize) -> Vec<String> {
    eventually(|| cluster.depth("QM1", Q2) >= count);
    let mut texts = texts(cluster, Q2);
    texts.sort();
    texts
}

/// How many messages have been forwarded or moved.
fn settled(cluster: &Cluster) -> usize {
    cluster.depth("QM1", Q2) + cluster.depth("QM1", DEAD_LETTERS)
}

/// Starts a program whose handler fails with `error` until `length` after its first call.
fn with_outage(front_end: FrontEnd, cluster: &Cluster, length: Duration, error: fn() -> BoxError) -> Program {
    let began = std::sync::OnceLock::new();
    front_end.start(cluster.connect_options(), move |message, tx| {
        if began.get_or_init(Instant::now).elapsed() < length { Err(error()) } else { forward(message, tx) }
    })
}

fn long_outage() -> Duration {
    Duration::from_secs(std::env::var("MQI_TEST_OUTAGE").map_or(3, |seconds| seconds.parse().unwrap()))
}

fn outage(front_end: FrontEnd, cluster: &Cluster) {
    let good = numbered("good", 200);
    feed(cluster, &good);
    let (began, was_noticed) = (Instant::now(), Cancel::new());
    let noticed = was_noticed.clone();
    let program = front_end.start(cluster.connect_options(), move |message, tx| {
        let is_over = noticed.is_cancelled() && began.elapsed() > long_outage();
        if is_over { forward(message, tx) } else { Err("the database is down".into()) }
    });
    eventually(|| program.health.snapshot().paused_since.is_some());
    was_noticed.cancel();
    assert!(program.health.snapshot().last_error.unwrap().contains("the database is down"));
    eventually(|| settled(cluster) == 200);
    assert_eq!((forwarded(cluster, 0), moved(cluster)), (good, vec![]));
    eventually(|| {
        let health = program.health.snapshot();
        (health.paused_since, health.set_aside, health.in_flight, health.moved) == (None, 0, 0, 0)
    });
}

/// The handler fails 20 times, succeeds a few times, and then fails for longer than a message's tries last.
fn relapse(front_end: FrontEnd, cluster: &Cluster) {
    cluster.define_queue(QueueDefinition::local(Q1).backout(3, ""));
    let good = numbered("good", 100);
    feed(cluster, &good);
    let (calls, relapsed) = (AtomicUsize::new(0), std::sync::OnceLock::new());
    let _program =
        front_end.start(cluster.connect_options(), move |message, tx| match calls.fetch_add(1, SeqCst) {
            0..20 => Err("down".into()),
            40.. if relapsed.get_or_init(Instant::now).elapsed() < Duration::from_secs(2) => {
                Err("down again".into())
            }
            _ => forward(message, tx),
        });
    eventually(|| settled(cluster) == 100);
    assert_eq!((forwarded(cluster, 0), moved(cluster)), (good, vec![]));
}

/// One message in twenty does not need what is down.
fn partial_outage(front_end: FrontEnd, cluster: &Cluster) {
    let good = numbered("good", 200);
    feed(cluster, &good);
    let (began, length) = (std::sync::OnceLock::new(), Duration::from_secs(3));
    let _program = front_end.start(cluster.connect_options(), move |message, tx| {
        let needs_it = message.text()?[5..].parse::<u32>()? % 20 != 19;
        if needs_it && began.get_or_init(Instant::now).elapsed() < length {
            Err("down".into())
        } else {
            forward(message, tx)
        }
    });
    eventually(|| settled(cluster) == 200);
    assert_eq!(moved(cluster), [""; 0]);
}

fn blip(front_end: FrontEnd, cluster: &Cluster) {
    let good = numbered("good", 20);
    feed(cluster, &good);
    let _program = with_outage(front_end, cluster, Duration::from_millis(300), || "a blip".into());
    assert_eq!(forwarded(cluster, 20), good);
}

#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct OwnError(#[from] Failure);

fn try_later(front_end: FrontEnd, cluster: &Cluster) {
    cluster.define_queue(QueueDefinition::local(Q1).backout(1, ""));
    let good = numbered("good", 20);
    feed(cluster, &good);
    let _program =
        with_outage(front_end, cluster, long_outage(), || OwnError(Failure::try_later("down")).into());
    assert_eq!(forwarded(cluster, 20), good);
    assert!(!front_end.is_serial() || texts(cluster, Q2) == good);
}

fn full_output_queue(front_end: FrontEnd, cluster: &Cluster) {
    cluster.define_queue(QueueDefinition::local(Q1).backout(1, ""));
    cluster.define_queue(QueueDefinition::local(Q2).max_depth(0));
    let good = numbered("good", 10);
    feed(cluster, &good);
    // An error type of the program's own must not hide that the queue was only full.
    let start = || {
        front_end
            .start(cluster.connect_options(), |m, tx| Ok(forward(m, tx).map_err(|error| error.to_string())?))
    };
    let most_backouts = || cluster.messages("QM1", Q1).iter().map(|message| message.md.BackoutCount).max();
    // The message cannot be seen while it is in hand, so each count is remembered.
    let mut seen = Some(0);
    for _restart in 0..12 {
        let (before, _program) = (seen.max(most_backouts()), start());
        eventually(|| {
            seen = seen.max(most_backouts());
            seen > before
        });
    }
    cluster.define_queue(QueueDefinition::local(Q2));
    let _program = start();
    assert_eq!((forwarded(cluster, 10), moved(cluster)), (good, vec![]));
}

fn lone_poison(front_end: FrontEnd, cluster: &Cluster) {
    let tries = Arc::default();
    let _program = front_end.start(cluster.connect_options(), fussy(&tries));
    feed(cluster, &["poison"]);
    eventually(|| moved(cluster) == ["poison"]);
    assert_eq!((tries.load(SeqCst), cluster.depth("QM1", Q2)), (5, 0));
}

fn rivals(front_end: FrontEnd, cluster: &Cluster) {
    cluster.define_queue(QueueDefinition::local(Q1).backout(2, ""));
    let tries = Arc::default();
    let _programs = [(); 3].map(|()| front_end.start(cluster.connect_options(), fussy(&tries)));
    feed(cluster, &["poison"]);
    eventually(|| moved(cluster) == ["poison"]);
    assert!((2..=6).contains(&tries.load(SeqCst)), "{tries:?}");
}

fn poison_ahead_of_good(front_end: FrontEnd, cluster: &Cluster, count: usize) {
    let _program = front_end.start(cluster.connect_options(), fussy(&Arc::default()));
    eventually(|| settled(cluster) == 2 * count);
    assert_eq!((forwarded(cluster, 0), moved(cluster)), (numbered("good", count), numbered("poison", count)));
}

fn much_poison(front_end: FrontEnd, cluster: &Cluster) {
    feed(cluster, &[numbered("poison", 20), numbered("good", 20)].concat());
    poison_ahead_of_good(front_end, cluster, 20);
}

fn no_browse(front_end: FrontEnd, cluster: &Cluster) {
    feed(cluster, &[numbered("poison", 10), numbered("good", 10)].concat());
    cluster.intercept(|call| match call.verb {
        Verb::Open if call.options & sys::MQOO_BROWSE != 0 => Fault::Fail(sys::MQRC_NOT_AUTHORIZED),
        _ => Fault::Pass,
    });
    poison_ahead_of_good(front_end, cluster, 10);
}

fn same_identifiers(front_end: FrontEnd, cluster: &Cluster) {
    let conn = cluster.connect_options().connect().unwrap();
    for text in [numbered("poison", 10), numbered("good", 10)].concat() {
        conn.put_one(Q1, persistent(&text).with_id(MessageId([7; 24]))).unwrap();
    }
    poison_ahead_of_good(front_end, cluster, 10);
}

fn immovable(front_end: FrontEnd, cluster: &Cluster) {
    cluster.define_queue(QueueDefinition::local(Q1).backout(2, ""));
    cluster.define_queue(QueueDefinition::local(DEAD_LETTERS).max_depth(0));
    feed(cluster, &[numbered("poison", 20), numbered("good", 5)].concat());
    let is_mended = Arc::new(AtomicBool::new(false));
    let (mended, fussy) = (Arc::clone(&is_mended), fussy(&Arc::default()));
    let program = front_end.start(cluster.connect_options(), move |message, tx| match mended.load(SeqCst) {
        true => forward(message, tx),
        false => fussy(message, tx),
    });
    assert_eq!(forwarded(cluster, 5), numbered("good", 5));
    eventually(|| {
        let health = program.health.snapshot();
        health.set_aside == 20 && health.last_error.is_some_and(|error| error.contains("MQRC_Q_FULL"))
    });
    feed(cluster, &["later"]);
    forwarded(cluster, 6);
    is_mended.store(true, SeqCst);
    assert_eq!(forwarded(cluster, 26).len(), 26);
}

fn too_large_for_the_channel(front_end: FrontEnd, cluster: &Cluster) {
    feed(cluster, &["first", &"x".repeat(5000), "second"]);
    let program = front_end.start(by_hosts(cluster, &["QM1"]).max_message_length(1000), forward);
    assert_eq!(forwarded(cluster, 2), ["first", "second"]);
    eventually(|| program.health.snapshot().set_aside == 1);
    feed(cluster, &["third"]);
    forwarded(cluster, 3);
    assert!(program.health.snapshot().last_error.unwrap().contains("MAXMSGL"));
}

fn failed_commit(front_end: FrontEnd, cluster: &Cluster) {
    cluster.define_queue(QueueDefinition::local(Q1).backout(2, ""));
    cluster.define_queue(QueueDefinition::local(Q2).max_length(5));
    feed(cluster, &["a", "too long", "b"]);
    let _program = front_end.start(cluster.connect_options(), |message, tx| {
        Ok(tx.put_one_with(Q2, persistent(&message.text()?), &PutOptions::new().asynchronous()).map(drop)?)
    });
    eventually(|| settled(cluster) == 3);
    assert_eq!(
        (forwarded(cluster, 0), moved(cluster)),
        (vec!["a".into(), "b".into()], vec!["too long".into()])
    );
}

fn reject(front_end: FrontEnd, cluster: &Cluster) {
    let conn = cluster.connect_options().application_name("mainframe").connect().unwrap();
    let record = [0xD9, 0xC5, 0xC3, 0xF1, 0x00, 0x25, 0x14, 0x91, 0x9F];
    let layout = Layout { format: Format::STRING, encoding: Encoding(785), ccsid: Ccsid(500) };
    let mut header = headers::Rfh2::new(layout);
    header.folders =
        vec!["<jms><Dst>queue:///PAY</Dst><Tms>17</Tms></jms>".into(), "<usr><k>v</k></usr>".into()];
    let sent = Message::from([&header.encode(Encoding::NATIVE).unwrap()[..], &record].concat());
    conn.put_one(Q1, sent.with_layout(Layout::native(Format::RFH2)).persistent()).unwrap();
    let stored = cluster.messages("QM1", Q1).remove(0);
    assert_eq!((&stored.body[..], stored.properties.len()), (&record[..], 3));

    let tries = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&tries);
    let program = front_end.start(cluster.connect_options(), move |message, tx| {
        counted.fetch_add(1, SeqCst);
        forward(message, tx)?;
        Ok(Err("no such\naccount").or_reject()?)
    });
    let dead_letters = conn.open_input(DEAD_LETTERS).unwrap();
    let moved =
        dead_letters.get(GetOptions::wait(PATIENCE).unconverted()).unwrap().unwrap().into_moved().unwrap();
    drop(program);
    assert_eq!((tries.load(SeqCst), cluster.depth("QM1", Q2)), (1, 0));
    assert_eq!((moved.failure.as_deref(), &*moved.header.destination_queue), (Some("no such account"), Q1));
    assert_eq!((moved.original.layout(), &*moved.original.context().application_name), (layout, "mainframe"));

    conn.put_one(Q3, &moved.original).unwrap();
    let back = cluster.messages("QM1", Q3).remove(0);
    assert_eq!(
        (back.body, back.properties, back.md.MsgId),
        (stored.body, stored.properties, stored.md.MsgId)
    );
}

fn crash(front_end: FrontEnd, cluster: &Cluster) {
    cluster.define_queue(QueueDefinition::local(Q1).backout(1, ""));
    let good = numbered("good", 9);
    feed(cluster, &[&good[..4], &["crash".to_owned()], &good[4..]].concat());
    let mut lives = 0;
    while settled(cluster) < 10 {
        lives += 1;
        assert!(lives <= 12);
        let (has_crashed, (restart, restarted)) = (Arc::new(AtomicBool::new(false)), mpsc::channel::<()>());
        let (crashed, restarted) = (Arc::clone(&has_crashed), std::sync::Mutex::new(restarted));
        let _program =
            front_end.start(cluster.connect_options().reconnect(Reconnect::Disabled), move |message, tx| {
                crashed.fetch_or(message.body() == b"crash", SeqCst);
                if crashed.load(SeqCst) {
                    _ = restarted.lock().unwrap().recv();
                    return Err(Failure::try_later("the program is dead").into());
                }
                forward(message, tx)
            });
        eventually(|| has_crashed.load(SeqCst) || settled(cluster) == 10);
        cluster.cut_connections("QM1");
        drop((restart, _program));
    }
    assert_eq!((forwarded(cluster, 0), moved(cluster)), (good, vec!["crash".to_owned()]));
}

/// Another program that steps over a trap shows the message, for a moment, with the count that a crash would leave.
fn handed_over_at_a_trap(front_end: FrontEnd, cluster: &Cluster) {
    feed(cluster, &["good"]);
    let mut rival = cluster.connect_options().connect().unwrap();
    let queue = rival.open_input(Q1).unwrap();
    (0..14).for_each(|_| drop(rival.begin().get(&queue, NO_WAIT).unwrap().unwrap()));
    let mut held = rival.begin();
    held.get(&queue, NO_WAIT).unwrap().unwrap();
    let _program = front_end.start(cluster.connect_options(), forward);
    let readers = if let FrontEnd::Workers(workers) | FrontEnd::AsyncWorkers(workers) = front_end {
        workers
    } else {
        1
    };
    eventually(|| cluster.status().connections().filter(|connection| connection.waiting).count() == readers);
    held.back_out();
    eventually(|| settled(cluster) == 1);
    assert_eq!(texts(cluster, Q2), ["good"]);
}
