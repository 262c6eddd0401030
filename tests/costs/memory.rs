//! Allocations and copies.

use std::time::Duration;

use mqi::headers::{DeadLetterHeader, Headers, Rfh2};
use mqi::pcf::{Parameter, Pcf};
use mqi::{Encoding, Format, GetOptions, Layout, Message, Reason};

use crate::{QUEUE, do_nothing, get_into, heap, on_stub};

const SIZES: [usize; 3] = [256, 70_000, 1 << 20];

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
