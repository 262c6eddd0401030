//! The first byte chooses what the message descriptor says, and the rest is the message.

#![no_main]

use mqi::{Ccsid, Encoding, Layout};

#[allow(dead_code)]
#[path = "../../tests/codecs/invariants.rs"]
mod invariants;

const FORMATS: [&str; 11] = [
    "MQDEAD", "MQHRF2", "MQXMIT", "MQHRF", "MQHMDE", "MQHWIH", "MQHDIST", "MQHREF", "MQHEPCF", "MQCICS",
    "MQIMS",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, bytes)) = input.split_first() else { return };
    let choice = usize::from(choice);
    let layout = Layout {
        encoding: [Encoding::BIG_ENDIAN, Encoding::LITTLE_ENDIAN][choice % 2],
        ccsid: Ccsid([1208, 819, 850, 500, 930, 1200][choice / 2 % 6]),
        format: FORMATS[choice / 12 % FORMATS.len()].parse().unwrap(),
    };
    invariants::headers(layout, bytes);
});
