//! The first byte chooses a map or a stream, and the rest is its XML. What is read survives being written.

#![no_main]

use mqi::{Format, Layout, Message};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, xml)) = input.split_first() else { return };
    let kind = ["jms_map", "jms_stream"][usize::from(choice) % 2];
    let message =
        Message::from(xml).with_layout(Layout::native(Format::STRING)).with_property("mcd.Msd", kind);
    if let Ok(body) = message.jms().body() {
        // Bytes are compared, since NaN equals nothing.
        let written = Message::from(body);
        assert_eq!(Message::from(written.jms().body().unwrap()).body(), written.body());
    }
});
