use mqi::pcf::{Operator, Parameter, Pcf, Value};
use mqi::{Ccsid, Encoding, Reason};

use crate::raw::{ENCODINGS, Raw};

fn error(raw: Raw, encoding: Encoding) -> String {
    Pcf::parse(&raw.bytes, encoding).unwrap_err().to_string()
}

fn one_of_each() -> Pcf {
    Pcf::response(13)
        .with(Parameter::int(1, -7))
        .with(Parameter::int64(2, 1 << 40))
        .with(Parameter::ints(3, [8, 9]))
        .with(Parameter::int64s(4, [-1 << 33]))
        .with(Parameter::text(5, "Q1"))
        .with(Parameter::texts(6, ["A", "BCD"]))
        .with(Parameter::bytes(7, [0, 1, 32]))
        .with(Parameter::int_filter(8, Operator::GREATER, 10))
        .with(Parameter::text_filter(9, Operator::LIKE, "test*"))
        .with(Parameter::bytes_filter(10, Operator::EQUAL, [255]))
        .with(Parameter::group(11, [Parameter::group(12, [Parameter::int(13, 1)])]))
        .with(Parameter::group(11, []))
}

#[test]
fn every_parameter_type_has_ibms_layout() {
    for encoding in ENCODINGS {
        let mut raw = Raw::reply(encoding, 12).ints(&[3, 16, 1, -7]);
        raw = raw.ints(&[23, 24, 2, 0]).int64(1 << 40);
        raw = raw.ints(&[5, 24, 3, 2, 8, 9]);
        raw = raw.ints(&[25, 24, 4, 1]).int64(-1 << 33);
        raw = raw.ints(&[4, 24, 5, 0, 2]).put("Q1\0\0");
        raw = raw.ints(&[6, 32, 6, 0, 2, 3]).put("A  BCD\0\0");
        raw = raw.ints(&[9, 20, 7, 3]).put([0, 1, 32, 0]);
        raw = raw.ints(&[13, 20, 8, 4, 10]);
        raw = raw.ints(&[14, 32, 9, 18, 0, 5]).put("test*\0\0\0");
        raw = raw.ints(&[15, 24, 10, 2, 1]).put([255, 0, 0, 0]);
        raw = raw.ints(&[20, 16, 11, 1, 20, 16, 12, 1, 3, 16, 13, 1]).ints(&[20, 16, 11, 0]);
        assert_eq!(one_of_each().encode(encoding).unwrap(), raw.bytes);
        assert_eq!(Pcf::parse(&raw.bytes, encoding).unwrap(), one_of_each());
    }
}

#[test]
fn look_ups_are_typed_and_stay_out_of_groups() {
    let message = one_of_each();
    assert_eq!((message.int(1), message.int64(1), message.ints(1)), (Some(-7), Some(-7), Some(&[-7][..])));
    assert_eq!((message.int(2), message.int64(2)), (None, Some(1 << 40)));
    assert_eq!((message.ints(3), message.int64s(4)), (Some(&[8, 9][..]), Some(&[-1 << 33][..])));
    assert_eq!((message.text(5), message.text(1), message.text(99)), (Some("Q1"), None, None));
    assert_eq!(message.texts(6).unwrap(), ["A", "BCD"]);
    assert_eq!(message.bytes(7), Some(&[0, 1, 32][..]));
    assert_eq!((message.int(13), message.groups(11).count()), (None, 2));
    assert_eq!(message.groups(11).flat_map(|group| group.groups(12)).next().unwrap().int(13), Some(1));
}

#[test]
fn a_failed_reply_is_a_value_and_not_an_error() {
    let raw = Raw::new(Encoding::BIG_ENDIAN).ints(&[2, 36, 1, 13, 2, 0, 2, 2101, 0]);
    let reply = Pcf::parse(&raw.bytes, Encoding::BIG_ENDIAN).unwrap();
    assert_eq!((reply.kind(), reply.code(), reply.sequence()), (2, 13, 2));
    assert_eq!((reply.is_last(), reply.completion(), reply.reason()), (false, 2, Reason(2101)));
}

#[test]
fn unknown_types_and_spare_bytes_are_skipped_by_length() {
    for encoding in ENCODINGS {
        let raw = Raw::reply(encoding, 4).ints(&[99, 20, 3, 16, 1]).ints(&[98, 8]);
        let raw = raw.ints(&[3, 20, 1, 5, -1]).ints(&[3, 16, 2, 6]).put([0; 6]);
        let expected = Pcf::response(13).with(Parameter::int(1, 5)).with(Parameter::int(2, 6));
        assert_eq!(Pcf::parse(&raw.bytes, encoding).unwrap(), expected);
    }
}

#[test]
fn strings_are_read_in_their_own_character_set_or_not_at_all() {
    let encoding = Encoding::BIG_ENDIAN;
    let parse = |stated, default, bytes: &[u8; 4]| {
        let raw = Raw::reply(encoding, 1).ints(&[4, 24, 1, stated, 4]).put(bytes);
        Pcf::parse_with_ccsid(&raw.bytes, encoding, Ccsid(default)).unwrap()
    };
    assert_eq!(parse(0, 1208, b"\xC3\xA9 \0").text(1), Some("é"));
    assert_eq!(parse(819, 1208, b"\xE9   ").text(1), Some("é"));
    assert_eq!(parse(0, 500, b"\xD8\xF1\x40\x40").text(1), Some("Q1"));
    assert_eq!(parse(850, 500, b"Q1\0x").text(1), Some("Q1"));
    assert_eq!(parse(1200, 1208, b"\0Q\0A").text(1), None);

    assert_eq!(parse(850, 1208, b"\x82   ").text(1), Some("é"));
    let unreadable = parse(4242, 1208, b"\x82   ");
    let Some(Value::Text(text)) = unreadable.get(1) else { panic!("{unreadable:?}") };
    assert_eq!((text.as_str(), text.as_bytes(), text.ccsid()), (None, &b"\x82   "[..], Ccsid(4242)));
}

#[test]
fn bad_lengths_and_counts_are_errors_that_name_the_fault() {
    let cases: [(i32, &[i32], &str); 13] = [
        (-1, &[], "MQCFH: ParameterCount cannot be -1"),
        (i32::MAX, &[3, 16, 1, 1], "PCF parameter: the data ends too soon"),
        (0, &[3, 16, 1, 1], "MQCFH: 16 bytes follow the last parameter"),
        (1, &[3, 0, 1, 1], "MQCFIN: StrucLength cannot be 0"),
        (1, &[99, 0], "PCF parameter: StrucLength cannot be 0"),
        (1, &[3, -16, 1, 1], "MQCFIN: StrucLength cannot be -16"),
        (1, &[3, 17, 1, 1], "MQCFIN: the data ends too soon"),
        (1, &[3, 12, 1, 1], "MQCFIN: the data ends too soon"),
        (2, &[4, 20, 1, 0, 4, 3, 16, 1, 1], "MQCFST: the data ends too soon"),
        (1, &[25, 16, 1, i32::MAX], "MQCFIL64: the data ends too soon"),
        (1, &[6, 24, 1, 0, i32::MAX, i32::MAX], "MQCFSL: the data ends too soon"),
        (1, &[6, 24, 1, 0, i32::MAX, 0], "MQCFSL: StringLength cannot be 0"),
        (1, &[20, 16, 1, -1], "MQCFGR: ParameterCount cannot be -1"),
    ];
    for (count, fields, expected) in cases {
        for encoding in ENCODINGS {
            let error = error(Raw::reply(encoding, count).ints(fields), encoding);
            assert!(error.starts_with(expected), "{fields:?} gave {error}");
        }
    }
    assert!(error(Raw::reply(Encoding::BIG_ENDIAN, 0), Encoding::LITTLE_ENDIAN).contains("other byte order"));
}

#[test]
fn nesting_has_the_same_limit_in_both_directions() {
    let encoding = Encoding::BIG_ENDIAN;
    let raw = |depth| Raw::reply(encoding, 1).ints(&[20, 16, 1, 1].repeat(depth)).ints(&[3, 16, 1, 1]);
    let built = |depth| {
        Pcf::response(13).with((0..depth).fold(Parameter::int(1, 1), |inner, _| Parameter::group(1, [inner])))
    };
    assert_eq!(Pcf::parse(&raw(32).bytes, encoding).unwrap(), built(32));
    assert_eq!(built(32).encode(encoding).unwrap(), raw(32).bytes);

    let too_deep = "MQCFGR: groups are nested more than 32 deep";
    assert_eq!(built(33).encode(encoding).unwrap_err().to_string(), too_deep);
    assert_eq!(error(raw(33), encoding), too_deep);
    assert_eq!(error(raw(100_000), encoding), too_deep);
}

#[test]
fn debug_hides_passwords() {
    let secret = Parameter::text(mqi_sys::pcf::MQCACH_PASSWORD, "hunter2");
    let shown = format!("{:?}", one_of_each().with(Parameter::group(1, [secret])));
    assert!(shown.contains("Q1") && !shown.contains("hunter2"), "{shown}");
}
