//! The costs that can be counted exactly: allocations, copies, MQI calls and round trips.

use std::alloc::{GlobalAlloc, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures_util::future::join_all;
use mqi::headers::{DeadLetterHeader, Headers, Rfh2};
use mqi::pcf::{Parameter, Pcf};
use mqi::sys::*;
use mqi::{
    ConnectOptions, Connection, Encoding, Format, GetOptions, Layout, Library, Message, MessageType,
    OpenOptions, Producer, PutOptions, Queue, Reason, ReplyQueue, RequestOptions, Requester, Responder, Step,
    aio,
};
use mqi_stub::{Cluster, Fault, Verb};

const QUEUE: &str = "DEV.QUEUE.1";
const REPLY_QUEUE: &str = "DEV.QUEUE.2";
const PATIENCE: Duration = Duration::from_secs(60);
const SIZES: [usize; 3] = [256, 70_000, 1 << 20];

fn open(options: &ConnectOptions) -> (Connection, Queue) {
    let connection = options.connect().unwrap();
    let queue = connection.open(QUEUE, &OpenOptions::new().input_shared().output()).unwrap();
    (connection, queue)
}

fn on_stub() -> (Cluster, Connection, Queue) {
    let cluster = Cluster::single().unwrap();
    let (connection, queue) = open(&cluster.connect_options());
    (cluster, connection, queue)
}

fn get_into(queue: &Queue, message: &mut Message) {
    assert!(queue.get_into(message, &GetOptions::no_wait()).unwrap());
}

fn round_trips(cluster: &Cluster, work: impl FnOnce()) -> u64 {
    let before = cluster.round_trips();
    work();
    cluster.round_trips() - before
}

fn calls<const N: usize>(cluster: &Cluster, verbs: [Verb; N], work: impl FnOnce()) -> [u64; N] {
    let before = verbs.map(|verb| cluster.calls(verb));
    work();
    std::array::from_fn(|index| cluster.calls(verbs[index]) - before[index])
}

/// Counts by thread, since tests run side by side.
mod heap {
    use std::alloc::Layout;

    use super::*;

    #[derive(Clone, Copy, Default)]
    pub(super) struct Usage {
        pub(super) allocations: usize,
        pub(super) peak_bytes: isize,
        live_bytes: isize,
    }

    thread_local!(static USAGE: Cell<Usage> = Cell::default());

    struct Counting;

    #[global_allocator]
    static ALLOCATOR: Counting = Counting;

    fn record(allocations: usize, bytes: isize) {
        USAGE.with(|usage| {
            let old = usage.get();
            let live_bytes = old.live_bytes + bytes;
            let peak_bytes = old.peak_bytes.max(live_bytes);
            usage.set(Usage { allocations: old.allocations + allocations, peak_bytes, live_bytes });
        });
    }

    // SAFETY: the system's allocator does the work. The provided `realloc` and `alloc_zeroed` call these two.
    unsafe impl GlobalAlloc for Counting {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            record(1, layout.size() as isize);
            // SAFETY: the contract is the caller's.
            unsafe { System.alloc(layout) }
        }

        unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
            record(0, -(layout.size() as isize));
            // SAFETY: the contract is the caller's.
            unsafe { System.dealloc(block, layout) }
        }
    }

    pub(super) fn used_by(work: impl FnOnce()) -> Usage {
        USAGE.take();
        work();
        USAGE.get()
    }
}

/// The stub's verbs allocate, so those that carry messages are replaced by some that only note their buffers.
mod do_nothing {
    use super::*;

    thread_local! {
        pub(super) static PUT_FROM: Cell<*const u8> = Cell::default();
        pub(super) static GOT_INTO: Cell<*const u8> = Cell::default();
        static LAST_PUT: Cell<(MQLONG, MQCHAR8)> = Cell::default();
    }

    static VERBS: LazyLock<Verbs> = LazyLock::new(|| Verbs {
        MQPUT: put,
        MQGET: get,
        MQINQMP: no_property,
        MQCMIT: commit,
        ..*mqi_stub::verbs()
    });

    pub(super) fn open() -> (Cluster, Connection, Queue) {
        let cluster = Cluster::single().unwrap();
        // SAFETY: the replacements use no handle, and use their pointers as IBM documents.
        let library = unsafe { Library::from_verbs(&VERBS) };
        let (connection, queue) = super::open(&cluster.connect_options().library(library));
        (cluster, connection, queue)
    }

    unsafe extern "C" fn put(
        _: MQHCONN,
        _: MQHOBJ,
        descriptor: PMQVOID,
        _: PMQVOID,
        length: MQLONG,
        data: PMQVOID,
        completion: PMQLONG,
        reason: PMQLONG,
    ) {
        PUT_FROM.set(data.cast());
        // SAFETY: MQPUT's contract.
        unsafe {
            LAST_PUT.set((length, (*descriptor.cast::<MQMD>()).Format));
            (*completion, *reason) = (MQCC_OK, MQRC_NONE);
        }
    }

    unsafe extern "C" fn get(
        _: MQHCONN,
        _: MQHOBJ,
        descriptor: PMQVOID,
        _: PMQVOID,
        room: MQLONG,
        data: PMQVOID,
        length: PMQLONG,
        completion: PMQLONG,
        reason: PMQLONG,
    ) {
        GOT_INTO.set(data.cast());
        // SAFETY: MQGET's contract.
        unsafe {
            (*length, (*descriptor.cast::<MQMD>()).Format) = LAST_PUT.get();
            data.cast::<u8>().write_bytes(b'm', room.min(*length) as usize);
            (*completion, *reason) =
                if room < *length { (MQCC_WARNING, MQRC_TRUNCATED_MSG_FAILED) } else { (MQCC_OK, MQRC_NONE) };
        }
    }

    unsafe extern "C" fn no_property(
        _: MQHCONN,
        _: MQHMSG,
        _: PMQVOID,
        _: PMQVOID,
        _: PMQVOID,
        _: PMQLONG,
        _: MQLONG,
        _: PMQVOID,
        _: PMQLONG,
        completion: PMQLONG,
        reason: PMQLONG,
    ) {
        // SAFETY: MQINQMP's contract.
        unsafe { (*completion, *reason) = (MQCC_FAILED, MQRC_PROPERTY_NOT_AVAILABLE) };
    }

    unsafe extern "C" fn commit(_: MQHCONN, completion: PMQLONG, reason: PMQLONG) {
        // SAFETY: MQCMIT's contract.
        unsafe { (*completion, *reason) = (MQCC_OK, MQRC_NONE) };
    }
}

fn allocations_once_warm(mut step: impl FnMut()) -> usize {
    step();
    heap::used_by(|| (0..100).for_each(|_| step())).allocations
}

#[test]
fn a_put_and_a_get_into_allocate_nothing() {
    for options in [GetOptions::no_wait(), GetOptions::wait(Duration::from_secs(5)).without_properties()] {
        for size in SIZES {
            let (_cluster, _, queue) = do_nothing::open();
            let (body, mut message) = ("m".repeat(size), Message::default());
            let allocations = allocations_once_warm(|| {
                queue.put(body.as_str()).unwrap();
                assert!(queue.get_into(&mut message, &options).unwrap());
                assert!(message.text().unwrap() == body);
            });
            assert_eq!(allocations, 0, "{size} bytes with {options:?}");
        }
    }
}

#[test]
fn a_transaction_allocates_nothing() {
    let (_cluster, mut connection, queue) = do_nothing::open();
    let mut message = Message::default();
    let allocations = allocations_once_warm(|| {
        let mut tx = connection.begin();
        tx.put(&queue, b"payment").unwrap();
        assert!(tx.get_into(&queue, &mut message, &GetOptions::no_wait()).unwrap());
        tx.commit().unwrap();
    });
    assert_eq!(allocations, 0);
}

#[test]
fn a_get_allocates_only_its_body() {
    let (_cluster, _, queue) = do_nothing::open();
    queue.put(b"payment").unwrap();
    let allocations = allocations_once_warm(|| assert!(queue.get(GetOptions::no_wait()).unwrap().is_some()));
    assert!((100..=200).contains(&allocations), "{allocations}: one each, and at most one to trim it");
}

#[test]
fn event_receivers_that_were_dropped_keep_no_memory() {
    let (_cluster, connection, _) = on_stub();
    let peak = heap::used_by(|| (0..5000).for_each(|_| drop(connection.events()))).peak_bytes;
    assert!(peak < 1 << 20, "{peak} bytes");
}

#[test]
fn the_library_is_given_the_callers_own_memory() {
    let (_cluster, _, queue) = do_nothing::open();
    for size in SIZES {
        let (text, mut message) = ("m".repeat(size), Message::default());
        queue.put(text.as_bytes()).unwrap();
        assert_eq!(do_nothing::PUT_FROM.take(), text.as_ptr());
        queue.put(text.as_str()).unwrap();
        assert_eq!(do_nothing::PUT_FROM.take(), text.as_ptr());

        get_into(&queue, &mut message);
        assert_eq!(do_nothing::GOT_INTO.take(), message.text().unwrap().as_ptr());
        queue.put(&message).unwrap();
        assert_eq!(do_nothing::PUT_FROM.take(), message.body().as_ptr());
    }
}

#[test]
fn a_put_and_a_get_take_one_round_trip_each() {
    let (cluster, _, queue) = on_stub();
    assert_eq!(round_trips(&cluster, || _ = queue.put("payment").unwrap()), 1);
    assert_eq!(round_trips(&cluster, || get_into(&queue, &mut Message::default())), 1);
}

#[test]
fn asynchronous_puts_take_no_round_trip_until_they_are_counted() {
    let (cluster, connection, queue) = on_stub();
    let put = |_| _ = queue.put_with("payment", &PutOptions::new().asynchronous()).unwrap();
    assert_eq!(round_trips(&cluster, || (0..50).for_each(put)), 0);
    assert_eq!(round_trips(&cluster, || assert_eq!(connection.async_puts().unwrap().succeeded, 50)), 1);
}

#[test]
fn a_batch_of_any_size_takes_one_round_trip_if_it_is_known_to_be_persistent() {
    for (message, expected) in [(Message::from("payment").persistent(), 1), (Message::from("payment"), 2)] {
        for size in [2, 500] {
            let (cluster, mut connection, queue) = on_stub();
            let put_all = || connection.transaction(|tx| tx.put_all(&queue, vec![&message; size])).unwrap();
            assert_eq!((round_trips(&cluster, put_all), cluster.depth("QM1", QUEUE)), (expected, size));

            queue.put_with("alone", &PutOptions::new().asynchronous()).unwrap();
            assert_eq!(connection.async_puts().unwrap().succeeded, 1, "the batch is not counted again");
        }
    }
}

#[test]
fn exactly_once_adds_one_round_trip_to_a_commit() {
    let cluster = Cluster::single().unwrap();
    let (mut connection, queue) = open(&cluster.connect_options().exactly_once(REPLY_QUEUE));
    let message = Message::from("payment").persistent();
    let mut put =
        || round_trips(&cluster, || _ = connection.transaction(|tx| tx.put(&queue, &message)).unwrap());
    assert_eq!([put(), put()][1], 3);
    assert_eq!(
        round_trips(&cluster, || connection.transaction(|tx| tx.put_all(&queue, [&message; 50])).unwrap()),
        2
    );
}

#[test]
fn a_producer_takes_one_round_trip_for_a_lone_message_and_for_all_that_gather_meanwhile() {
    for (marker_queue, each_commit) in [(None, 1), (Some(REPLY_QUEUE), 2)] {
        let cluster = Cluster::single().unwrap();
        let options = marker_queue.into_iter().fold(cluster.connect_options(), ConnectOptions::exactly_once);
        let producer = Producer::connect(&options.silence_limit(PATIENCE)).unwrap();
        let send = || _ = producer.send(QUEUE, "payment").unwrap();
        send();
        assert_eq!(round_trips(&cluster, send), each_commit);

        let submit = |_| drop(producer.submit(QUEUE, "payment").unwrap());
        let behind_a_commit = || {
            cluster.silence("QM1");
            (0..64).for_each(submit);
            cluster.end_silence("QM1");
            producer.flush().unwrap();
        };
        assert!(round_trips(&cluster, behind_a_commit) <= 2 * each_commit);
        assert_eq!(cluster.depth("QM1", QUEUE), 66);
    }
}

#[test]
fn a_requester_with_many_in_flight_takes_little_more_than_the_get_of_each_reply() {
    for (request, expected) in
        [(Message::from("ping"), 2 + 64), (Message::from("ping").persistent(), 1 + 64 + 2)]
    {
        let (cluster, mut connection, queue) = on_stub();
        let replies = RequestOptions::new().replies(ReplyQueue::Permanent(REPLY_QUEUE.into()));
        let mut requester = Requester::connect_with(&cluster.connect_options(), QUEUE, replies).unwrap();
        let mut cost = || {
            let sending = round_trips(&cluster, || drop(requester.send_all([&request; 64])));
            let answer = |tx: &mut mqi::Transaction<'_>| {
                tx.get(&queue, PATIENCE).and_then(|got| tx.reply(&got.unwrap(), "pong"))
            };
            (0..64).for_each(|_| _ = connection.transaction(answer).unwrap());
            sending
                + round_trips(&cluster, || {
                    (0..64).for_each(|_| _ = requester.next_reply().unwrap().unwrap().outcome.unwrap())
                })
        };
        // Replies are also committed every 100 ms, which on a busy machine adds round trips.
        assert_eq!((0..5).map(|_| cost()).min(), Some(expected));
    }
}

#[tokio::test]
async fn an_async_requester_gathers_the_requests_of_its_callers() {
    let cluster = Cluster::builder().latency(Duration::from_millis(1)).build().unwrap();
    let options = cluster.connect_options();
    let responder = aio::Responder::connect(&options, QUEUE).await.unwrap().workers(4).batch(16);
    let requester = aio::Requester::connect(&options.application_name("asking"), QUEUE).await.unwrap();
    let round_trips = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&round_trips);
    cluster.intercept(move |call| {
        let is_waited_for = call.verb != Verb::Put || call.options & MQPMO_ASYNC_RESPONSE == 0;
        counted.fetch_add(usize::from(call.application == "asking" && is_waited_for), Ordering::Relaxed);
        Fault::Pass
    });
    let caller = async |_| {
        for _ in 0..10 {
            requester.request("ping").await.unwrap();
        }
    };
    let fewest = async {
        let mut fewest = usize::MAX;
        // A responder that is kept waiting for the processor leaves gets empty.
        for _ in 0..20 {
            if fewest > 704 {
                join_all((0..64).map(caller)).await;
                fewest = fewest.min(round_trips.swap(0, Ordering::Relaxed));
            }
        }
        fewest
    };
    tokio::select! {
        ended = responder.serve(async |_: &Message| Ok("pong")) => panic!("{ended:?}"),
        fewest = fewest => assert!(fewest <= 704, "{fewest} round trips for 640 requests"),
    }
}

/// The round trips from the commit of the first `batch` requests to that of `count` more.
fn responder_round_trips(batch: usize, count: usize) -> usize {
    let (cluster, mut connection, queue) = on_stub();
    let request = Message::from("payment").persistent().with_message_type(MessageType::REQUEST);
    let requests = vec![request.with_reply_to(REPLY_QUEUE).unwrap(); batch + count];
    connection.transaction(|tx| tx.put_all(&queue, &requests)).unwrap();

    let cluster = Arc::new(cluster);
    let responder = Responder::new(connection, QUEUE).unwrap().batch(batch);
    let (stop, watched, answered) = (responder.canceller(), Arc::clone(&cluster), AtomicUsize::new(0));
    let (marks, marked) = std::sync::mpsc::channel();
    let responder = responder.on_step(move |step| match step {
        Step::Waiting | Step::Handled { .. } => {}
        Step::Answered { .. } => {
            marks.send(watched.round_trips()).unwrap();
            if answered.fetch_add(1, Ordering::Relaxed) + 1 == batch + count {
                stop.cancel();
            }
        }
        _ => stop.cancel(),
    });
    responder.serve(|_| Ok("done")).unwrap();
    assert_eq!(cluster.depth("QM1", REPLY_QUEUE), batch + count);
    let marks: Vec<_> = marked.try_iter().collect();
    (marks[batch + count - 1] - marks[batch - 1]) as usize
}

#[test]
fn a_responder_takes_two_round_trips_for_a_request() {
    assert_eq!(responder_round_trips(1, 10), 2 * 10);
}

#[test]
fn a_batched_responder_takes_one_round_trip_for_a_request_and_one_for_the_batch() {
    // A batch also ends after 100 ms, which a busy machine can cause, but only ever to add round trips.
    let fewest = (0..5).map(|_| responder_round_trips(8, 8)).min();
    assert_eq!(fewest, Some(8 + 1));
}

#[test]
fn large_messages_take_one_get_each_once_the_buffer_has_grown() {
    let (cluster, _, queue) = on_stub();
    let mut message = Message::default();
    let mut gets = |size| {
        queue.put(vec![0; size]).unwrap();
        let [gets] = calls(&cluster, [Verb::Get], || get_into(&queue, &mut message));
        assert_eq!(message.body().len(), size);
        gets
    };
    assert_eq!(gets(1_000_000), 2);
    assert_eq!([1_000_000, 300, 1_100_000, 600_000, 1_000_000].map(gets), [1; 5]);
}

#[test]
fn the_buffer_shrinks_after_a_rare_giant() {
    let (_cluster, _, queue) = do_nothing::open();
    let mut message = Message::default();
    let mut capacity_after = |size, count| {
        queue.put(vec![0; size]).unwrap();
        (0..count).for_each(|_| get_into(&queue, &mut message));
        message.body_mut().capacity()
    };
    let usual = capacity_after(256, 1);
    assert!(capacity_after(20 << 20, 1) >= 20 << 20);
    assert_eq!(capacity_after(256, 100), usual);
}

const PROPERTY_VERBS: [Verb; 4] =
    [Verb::CreateMessageHandle, Verb::SetProperty, Verb::DeleteProperty, Verb::InquireProperty];

#[test]
fn a_message_without_properties_costs_only_the_call_that_finds_that_out() {
    let (cluster, _, queue) = on_stub();
    let mut message = Message::default();
    assert_eq!(calls(&cluster, PROPERTY_VERBS, || (0..3).for_each(|_| _ = queue.put("a").unwrap())), [0; 4]);

    let bare_get = || assert!(queue.get(GetOptions::no_wait().without_properties()).unwrap().is_some());
    assert_eq!(calls(&cluster, PROPERTY_VERBS, bare_get), [0; 4]);
    assert_eq!(calls(&cluster, PROPERTY_VERBS, || get_into(&queue, &mut message)), [1, 0, 0, 1]);
    assert_eq!(calls(&cluster, PROPERTY_VERBS, || get_into(&queue, &mut message)), [0, 0, 0, 1]);
}

#[test]
fn only_the_properties_that_changed_are_set_again() {
    let (cluster, _, queue) = on_stub();
    let put = |sequence: i32| {
        let message =
            Message::from("a").with_property("tenant", "retail").with_property("sequence", sequence);
        calls(&cluster, PROPERTY_VERBS, || _ = queue.put(message).unwrap())
    };
    assert_eq!([1, 1, 2].map(put), [[1, 2, 0, 0], [0; 4], [0, 1, 0, 0]]);
    let stored = cluster.messages("QM1", QUEUE);
    assert!(stored.iter().all(|message| message.properties.len() == 2), "{stored:?}");
}

/// Overwrites each word, and each pair of words, with large numbers. `parse` says whether it took the data.
fn assert_memory_follows_the_data_not_its_lengths(valid: &[u8], parse: impl Fn(&[u8]) -> bool) {
    assert!(parse(valid));
    let (words, mut refused) = (valid.len() / 4, 0);
    for (first, second) in (0..words).flat_map(|first| (first..words).map(move |second| (first, second))) {
        for length in [1 << 20, 1 << 28, i32::MAX - 3, -4] {
            let mut hostile = valid.to_vec();
            for word in [first, second] {
                hostile[4 * word..][..4].copy_from_slice(&length.to_ne_bytes());
            }
            let peak = heap::used_by(|| refused += usize::from(!parse(&hostile))).peak_bytes;
            assert!(peak <= 32 << 10, "{peak} bytes for {length} in words {first} and {second}");
        }
    }
    assert!(refused > 0);
}

#[test]
fn hostile_pcf_lengths_cause_no_large_allocation() {
    let lists = [Parameter::ints(1, [1, 2]), Parameter::int64s(2, [3]), Parameter::texts(2001, ["ab", "cd"])];
    let message = Pcf::command(1)
        .with(Parameter::text(2002, "name"))
        .with(Parameter::bytes(7001, *b"data"))
        .with(Parameter::group(8001, lists));
    let valid = message.encode(Encoding::NATIVE).unwrap();
    assert_memory_follows_the_data_not_its_lengths(&valid, |data| {
        Pcf::parse(data, Encoding::NATIVE)
            .map(|parsed| parsed.groups(8001).map(|group| group.texts(2001)).last())
            .is_ok()
    });
}

#[test]
fn hostile_header_lengths_cause_no_large_allocation() {
    let dead_letter = DeadLetterHeader::new(Reason(2053), QUEUE, "QM1", Layout::native(Format::RFH2));
    let rfh2 = Rfh2::new(Layout::native(Format::STRING)).with_folder("<usr/>").with_folder("<jms/>");
    let valid =
        [dead_letter.encode(Encoding::NATIVE).unwrap(), rfh2.encode(Encoding::NATIVE).unwrap()].concat();
    assert_memory_follows_the_data_not_its_lengths(&valid, |data| {
        Headers::new(Layout::native(Format::DEAD_LETTER), data).all(|header| header.is_ok())
    });
}
