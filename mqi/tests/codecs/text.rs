use mqi::headers::{DeadLetterHeader, Rfh2};
use mqi::{Ccsid, Encoding, ErrorKind, Format, Layout, Message, Reason};

fn labelled(bytes: &[u8], format: Format, ccsid: i32) -> Message {
    Message::from(bytes).with_layout(Layout { format, ccsid: Ccsid(ccsid), encoding: Encoding::BIG_ENDIAN })
}

/// Each sample has a character that sets its code page apart from its neighbours.
const SAMPLES: &[(i32, &str, &[u8])] = &[
    (37, "A[¢", b"\xC1\xBA\x4A"),
    (273, "Äß", b"\x4A\xA1"),
    (277, "ÆØ", b"\x7B\x7C"),
    (278, "ÄÖ", b"\x7B\x7C"),
    (280, "£§", b"\x7B\x7C"),
    (284, "Ññ", b"\x7B\x6A"),
    (285, "£$", b"\x5B\x4A"),
    (297, "àé", b"\x7C\xC0"),
    (500, "[!", b"\x4A\x4F"),
    (1047, "[^", b"\xAD\x5F"),
    (1140, "€[", b"\x9F\xBA"),
    (1141, "€Ä", b"\x9F\x4A"),
    (1142, "€Ø", b"\x5A\x7C"),
    (1143, "€Ö", b"\x5A\x7C"),
    (1144, "€§", b"\x9F\x7C"),
    (1145, "€Ñ", b"\x9F\x7B"),
    (1146, "€£", b"\x9F\x5B"),
    (1147, "€à", b"\x9F\x7C"),
    (1148, "€[", b"\x9F\x4A"),
    (1149, "€Þ", b"\x9F\x4A"),
    (930, "a一", b"\x62\x0E\x45\x41\x0F"),
    (939, "a一", b"\x81\x0E\x45\x41\x0F"),
    (943, "ｱ円", b"\xB1\x89\x7E"),
    (437, "¢ü", b"\x9B\x81"),
    (850, "øü", b"\x9B\x81"),
    (1252, "€ü", b"\x80\xFC"),
    (819, "¤ü", b"\xA4\xFC"),
    (1200, "€𝄞", b"\x20\xAC\xD8\x34\xDD\x1E"),
];

#[test]
fn each_code_page_is_read_and_written() {
    for &(ccsid, text, bytes) in SAMPLES {
        let message = labelled(bytes, Format::STRING, ccsid);
        assert_eq!(message.text().unwrap(), text, "{ccsid}");
        assert_eq!(message.layout().encode(text).unwrap(), bytes, "{ccsid}");
        let long = text.repeat(50_000);
        assert_eq!(Message::from_text_in(Ccsid(ccsid), &long).unwrap().text().unwrap(), long, "{ccsid}");
    }
}

#[test]
fn a_character_that_does_not_fit_is_named_and_never_replaced() {
    for (ccsid, text, named) in [
        (37, "5 €", "U+20AC"),
        (819, "a€", "U+20AC"),
        (939, "円😀", "U+1F600"),
        (500, "a\u{E0041}", "U+E0041"),
    ] {
        let error = Message::from_text_in(Ccsid(ccsid), text).unwrap_err();
        assert!(error.kind() == ErrorKind::InvalidInput && error.to_string().contains(named), "{error}");
    }
    for ccsid in SAMPLES.iter().map(|sample| Ccsid(sample.0)) {
        for text in ('\0'..'\u{2300}').map(String::from) {
            assert!(
                ccsid.encode(&text).ok().is_none_or(|bytes| ccsid.decode(&bytes).unwrap() == text),
                "{text:?} in {ccsid}"
            );
        }
    }
}

#[test]
fn text_is_read_wherever_its_meaning_is_plain_and_nowhere_else() {
    let custom: Format = "PAYMENT".parse().unwrap();
    for (bytes, format, ccsid, expected) in [
        (&b""[..], Format::STRING, 500, Some("")),
        (b"", Format::NONE, 4242, Some("")),
        (b"abc", Format::NONE, 437, Some("abc")),
        (b"abc", custom, 1252, Some("abc")),
        (b"\xC3\xA9", Format::NONE, 819, Some("é")),
        (b"\xFF\xFEa\0", Format::STRING, 1200, Some("a")),
        (b"\xC3\xA9", Format::NONE, 1252, None),
        (b"\xC1\xC2", Format::NONE, 500, None),
        (b"abc", Format::STRING, 4242, None),
        (b"\xFF", Format::STRING, 1208, None),
        (b"\x89", Format::STRING, 943, None),
        (b"\xD8\x34", Format::STRING, 1200, None),
    ] {
        let message = labelled(bytes, format, ccsid);
        assert_eq!(message.text().ok().as_deref(), expected, "{bytes:?} as {format} in {ccsid}");
    }
}

#[test]
fn text_and_data_are_found_behind_any_headers() {
    let unset = Layout::native(Format::NONE);
    let message = Message::from_text_in(Ccsid(273), "Grüße").unwrap().with_header(Rfh2::new(unset)).unwrap();
    let mut dead = message.with_header(DeadLetterHeader::new(Reason(2053), "Q", "QM", unset)).unwrap();
    assert_eq!((dead.headers().count(), &*dead.text().unwrap(), dead.data().unwrap().len()), (2, "Grüße", 5));
    dead.body_mut().truncate(180);
    assert!(dead.text().unwrap_err().to_string().contains("MQRFH2"));
}

/// The bytes are those of ICU's tables, which are IBM's.
#[test]
fn ibms_tables_outrank_the_systems() {
    let pages: [(i32, &str, &[u8]); 5] = [
        (278, "É\\", &[0xE0, 0x71]),
        (285, "¯", &[0xA1]),
        (871, "þÞ", &[0xC0, 0x4A]),
        (930, "\\〜~", &[0xB2, 0x0E, 0x43, 0xA1, 0x0F, 0xA0]),
        (939, "\\~", &[0xE0, 0xA1]),
    ];
    for (ccsid, text, bytes) in pages {
        assert_eq!(Ccsid(ccsid).encode(text).unwrap(), bytes, "{ccsid}");
        assert_eq!(Ccsid(ccsid).decode(bytes).unwrap(), text, "{ccsid}");
    }
}
