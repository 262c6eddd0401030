use mqi::headers::{DeadLetterHeader, Header, Headers, Rfh2};
use mqi::{Ccsid, Encoding, Format, Layout, Reason};

use crate::raw::{ENCODINGS, Raw};

const TEXT: Layout =
    Layout { format: Format::STRING, ccsid: Ccsid::UTF_8, encoding: Encoding::LITTLE_ENDIAN };

fn layout(format: &str, ccsid: i32, encoding: Encoding) -> Layout {
    Layout { format: format.parse().unwrap(), ccsid: Ccsid(ccsid), encoding }
}

fn read(layout: Layout, bytes: &[u8]) -> (Vec<Header>, (Layout, &[u8])) {
    let mut headers = Headers::new(layout, bytes);
    (headers.by_ref().collect::<Result<_, _>>().unwrap(), headers.remaining())
}

fn error(layout: Layout, bytes: &[u8]) -> String {
    let mut headers = Headers::new(layout, bytes);
    let error = headers.next().unwrap().unwrap_err();
    assert_eq!(headers.next(), None);
    assert_eq!(headers.remaining(), (layout, bytes));
    error.to_string()
}

/// The fixed part of an MQRFH2 that is followed by text.
fn rfh2(encoding: Encoding, length: i32, folder_ccsid: i32) -> Raw {
    Raw::new(encoding).put("RFH ").ints(&[2, length, 546, 1208]).put("MQSTR   ").ints(&[0, folder_ccsid])
}

#[test]
fn a_dead_letter_header_has_ibms_layout() {
    let header = DeadLetterHeader {
        put_application_type: 6,
        put_application_name: "payments".into(),
        put_date: "20260131".into(),
        put_time: "23595999".into(),
        ..DeadLetterHeader::new(Reason(2053), "ORDERS", "QM1", TEXT)
    };
    for encoding in ENCODINGS {
        let raw = Raw::new(encoding).put("DLH ").ints(&[1, 2053]).padded("ORDERS", 48, b' ');
        let raw = raw.padded("QM1", 48, b' ').ints(&[546, 1208]).put("MQSTR   ").ints(&[6]);
        let raw = raw.padded("payments", 28, b' ').put("2026013123595999");
        assert_eq!(raw.bytes.len(), size_of::<mqi_sys::MQDLH>());
        assert_eq!(header.encode(encoding).unwrap(), raw.bytes);
        assert_eq!(
            read(layout("MQDEAD", 1208, encoding), &raw.put("hi").bytes),
            (vec![Header::DeadLetter(header.clone())], (TEXT, &b"hi"[..]))
        );
    }
}

#[test]
fn text_that_does_not_fit_is_refused() {
    let encode = |queue: &str| DeadLetterHeader::new(Reason(0), queue, "", TEXT).encode(Encoding::NATIVE);
    assert!(encode(&"Q".repeat(48)).is_ok());
    let error = encode(&"Q".repeat(49)).unwrap_err();
    assert_eq!(error.to_string(), "MQDLH: DestQName has 49 bytes, and at most 48 fit");
    assert!(encode("A\0B").is_err());
    assert!(Rfh2::new(TEXT).with_folder("<a>\0</a>").encode(Encoding::NATIVE).is_err());
    assert!(Rfh2 { folder_ccsid: Ccsid::LATIN_1, ..Rfh2::new(TEXT) }.encode(Encoding::NATIVE).is_err());
}

#[test]
fn an_rfh2_has_ibms_layout_with_or_without_a_body() {
    let header = Rfh2::new(TEXT).with_folder("<usr><k>v</k></usr>");
    for encoding in ENCODINGS {
        let raw = rfh2(encoding, 60, 1208).ints(&[20]).put("<usr><k>v</k></usr> ");
        assert_eq!(header.encode(encoding).unwrap(), raw.bytes);
        for body in [&b""[..], b"hi"] {
            assert_eq!(
                read(layout("MQHRF2", 819, encoding), &raw.clone().put(body).bytes),
                (vec![Header::Rfh2(header.clone())], (TEXT, body))
            );
        }
    }
}

#[test]
fn utf16_folders_follow_the_byte_order_of_the_header() {
    let header = Rfh2 { folder_ccsid: Ccsid::UTF_16, ..Rfh2::new(TEXT).with_folder("<€>") };
    for (encoding, folder) in ENCODINGS.into_iter().zip([b"\0<\x20\xAC\0>\0 ", b"<\0\xAC\x20>\0 \0"]) {
        let raw = rfh2(encoding, 48, 1200).ints(&[8]).put(folder);
        assert_eq!(header.encode(encoding).unwrap(), raw.bytes);
        assert_eq!(read(layout("MQHRF2", 1208, encoding), &raw.bytes).0, [Header::Rfh2(header.clone())]);
    }
}

#[test]
fn a_folder_is_found_by_its_whole_name() {
    let header = Rfh2::new(TEXT).with_folder("<usr2/>").with_folder("<usr content='properties'></usr>");
    assert_eq!(header.folder("usr"), Some("<usr content='properties'></usr>"));
    assert_eq!(header.folder("usr2"), Some("<usr2/>"));
    assert_eq!(header.folder("us"), None);
}

#[test]
fn bad_headers_are_errors_that_name_the_fault() {
    for encoding in ENCODINGS {
        let error = |raw: Raw| error(layout("MQHRF2", 1208, encoding), &raw.bytes);
        for length in [i32::MIN, -1, 0, 35] {
            assert_eq!(
                error(rfh2(encoding, length, 1208)),
                format!("MQRFH2: StrucLength cannot be {length}")
            );
        }
        assert!(error(rfh2(encoding, i32::MAX, 1208)).contains("ends too soon"));
        assert!(error(rfh2(encoding, 40, 1208).ints(&[-4])).contains("NameValueLength cannot be -4"));
        assert!(error(rfh2(encoding, 40, 1208).ints(&[4]).put("body")).contains("ends too soon"));
        assert!(error(rfh2(encoding, 44, 1208).ints(&[4]).put(b"<\xFF> ")).contains("CCSID 1208"));
        assert!(error(rfh2(encoding, 44, 1200).ints(&[4]).put([0xD8; 4])).contains("CCSID 1200"));
        assert!(error(Raw::new(encoding).put("hello")).contains("starts with \"hell\""));
    }
    let big_endian = rfh2(Encoding::BIG_ENDIAN, 36, 1208).bytes;
    assert!(error(layout("MQHRF2", 1208, Encoding::LITTLE_ENDIAN), &big_endian).contains("other byte order"));
    assert!(error(layout("MQHRF2", 1208, Encoding(0)), &big_endian).contains("encoding 0x0"));
}

#[test]
fn a_chain_can_change_byte_order_and_inherit_its_character_set() {
    let [big, little] = ENCODINGS;
    let transmission = Raw::new(big).put("XQH ").ints(&[1]).padded("Q", 96, 0).put("MD  ");
    let transmission = transmission.ints(&[1, 0, 8, -1, 0, 546, 850]).padded("MQHMDE  ", 292, 0);
    let extension = Raw::new(little).put("MDE ").ints(&[2, 72, 273, -2]).padded("MQDEAD  ", 52, 0);
    let dead = DeadLetterHeader::new(Reason(2085), "Q", "QM", layout("MQSTR", -2, little));
    let bytes = transmission.put(extension.bytes).put(dead.encode(big).unwrap()).put("body").bytes;

    let (headers, body) = read(layout("MQXMIT", 819, big), &bytes);
    let expected = layout("MQSTR", 850, little);
    assert_eq!(
        headers,
        [
            Header::Other { format: "MQXMIT".parse().unwrap(), length: 428 },
            Header::Other { format: "MQHMDE".parse().unwrap(), length: 72 },
            Header::DeadLetter(DeadLetterHeader { data: expected, ..dead }),
        ]
    );
    assert_eq!(body, (expected, &b"body"[..]));
}

#[test]
fn other_standard_headers_are_stepped_over() {
    let kinds = [
        ("MQHRF", "RFH ", 1, 48),
        ("MQHWIH", "WIH ", 1, 120),
        ("MQHDIST", "DH  ", 1, 144),
        ("MQHREF", "RMH ", 1, 108),
        ("MQHEPCF", "EPH ", 1, 68),
        ("MQCICS", "CIH ", 1, 164),
        ("MQCICS", "CIH ", 2, 180),
        ("MQIMS", "IIH ", 1, 84),
    ];
    for (format, id, version, length) in kinds {
        for encoding in ENCODINGS {
            let raw = Raw::new(encoding).put(id).ints(&[version, length, 546, 1208]);
            let bytes = raw.padded("MQSTR   ", length as usize - 20, 0).put("body").bytes;
            let is_bridge = ["MQCICS", "MQIMS"].contains(&format);
            let expected = if is_bridge { layout("MQSTR", 819, encoding) } else { TEXT };
            assert_eq!(read(layout(format, 819, encoding), &bytes).1, (expected, &b"body"[..]), "{format}");
        }
    }
}

#[test]
fn data_with_no_header_is_all_body() {
    assert_eq!(read(TEXT, b"RFH "), (vec![], (TEXT, &b"RFH "[..])));
}

#[test]
fn ebcdic_is_read_exactly_or_refused() {
    // The bytes are those of `iconv -t IBM500`.
    let dead_letter = |queue: &[u8]| {
        let raw = Raw::new(Encoding::BIG_ENDIAN).put(b"\xC4\xD3\xC8\x40").ints(&[1, 2053]);
        let raw = raw.padded(queue, 48, 0x40).padded(b"\xC3\xE2\xD8\xF1", 48, 0x40).ints(&[785, -2]);
        let raw = raw.padded(b"\xD4\xD8\xE2\xE3\xD9", 8, 0x40).ints(&[2]);
        raw.padded(b"\xC1\x7B", 44, 0x40).bytes
    };
    let from_host = |ccsid| layout("MQDEAD", ccsid, Encoding(785));
    let bytes = dead_letter(b"\xD7\x81\xA8\x4B\xC9\x95\x6D\x61\x6C\xF9");
    let expected = DeadLetterHeader {
        put_application_type: 2,
        put_application_name: "A#".into(),
        ..DeadLetterHeader::new(Reason(2053), "Pay.In_/%9", "CSQ1", layout("MQSTR", 500, Encoding(785)))
    };
    assert_eq!(read(from_host(500), &bytes).0, [Header::DeadLetter(expected)]);

    // Some code pages have Katakana where this one has its small letters.
    assert_eq!(error(from_host(4242), &bytes), "MQDLH: DestQName cannot be read as text in CCSID 4242");
}
