//! The first byte chooses what the message descriptor says, and the rest is the message.

#![no_main]

use mqi::{Ccsid, Encoding};

#[allow(dead_code)]
#[path = "../../tests/codecs/invariants.rs"]
mod invariants;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, bytes)) = input.split_first() else { return };
    let choice = usize::from(choice);
    let encoding = [Encoding::BIG_ENDIAN, Encoding::LITTLE_ENDIAN][choice % 2];
    invariants::pcf(bytes, encoding, Ccsid([1208, 819, 850, 500, 930, 1200][choice / 2 % 6]));
});
