use std::mem::offset_of;

use mqi::headers::{CicsError, CicsHeader, Header, ImsError, ImsHeader};
use mqi::sys::*;
use mqi::{Ccsid, Encoding, Feedback, Format, Layout, Message, Reason};

fn bytes_of<T>(structure: &T) -> &[u8] {
    // SAFETY: both structures are integers and characters, with no padding.
    unsafe { std::slice::from_raw_parts(std::ptr::from_ref(structure).cast(), size_of::<T>()) }
}

#[test]
fn the_defaults_are_ibms() {
    assert_eq!(
        Message::default().with_header(CicsHeader::default()).unwrap().body(),
        bytes_of(&MQCIH::DEFAULT)
    );
    assert_eq!(
        Message::default().with_header(ImsHeader::default()).unwrap().body(),
        bytes_of(&MQIIH::DEFAULT)
    );
}

#[test]
fn a_header_is_written_in_the_character_set_and_byte_order_of_its_data() {
    let (format, authenticator) = (Format::STRING, "Pass#1".into());
    let cics = CicsHeader {
        format,
        transaction: "AB@1".into(),
        output_data_length: 258,
        authenticator,
        ..Default::default()
    };
    let ims = ImsHeader { format, commit_mode: '1', transaction_instance: [7; 16], ..Default::default() };
    for (ccsid, encoding, transaction, length) in [
        (273, Encoding::BIG_ENDIAN, *b"\xC1\xC2\xB5\xF1", [0, 0, 1, 2]),
        (37, Encoding::LITTLE_ENDIAN, *b"\xC1\xC2\x7C\xF1", [2, 1, 0, 0]),
        (819, Encoding::BIG_ENDIAN, *b"AB@1", [0, 0, 1, 2]),
    ] {
        let layout = Layout { format, ccsid: Ccsid(ccsid), encoding };
        let data = Message::from(layout.encode("DATA").unwrap()).with_layout(layout);
        let request = data.clone().with_header(cics.clone()).unwrap();
        assert_eq!(request.body()[offset_of!(MQCIH, TransactionId)..][..4], transaction);
        assert_eq!(request.body()[offset_of!(MQCIH, OutputDataLength)..][..4], length);
        assert_eq!(
            (request.layout(), request.cics_header().unwrap()),
            (Layout { format: Format::CICS, ..layout }, cics.clone())
        );
        assert_eq!(
            (request.text().unwrap(), data.with_header(ims.clone()).unwrap().ims_header().unwrap()),
            ("DATA".into(), ims.clone())
        );
    }
    assert!(!format!("{:?}", Header::from(cics)).contains("Pass"));
}

#[test]
fn the_first_version_of_the_cics_header_is_read() {
    let old = MQCIH {
        Version: MQCIH_VERSION_1,
        StrucLength: MQCIH_LENGTH_1,
        Format: MQFMT_STRING,
        ..MQCIH::DEFAULT
    };
    let body = [&bytes_of(&old)[..MQCIH_LENGTH_1 as usize], b"data"].concat();
    let message = Message::from(body).with_layout(Layout::native(Format::CICS));
    assert_eq!((message.cics_header().unwrap().cursor_position, &*message.text().unwrap()), (0, "data"));
}

#[test]
fn what_does_not_fit_a_header_is_refused_without_showing_a_password() {
    let refusal = |header: CicsHeader| {
        Message::from_text_in(Ccsid(37), "").unwrap().with_header(header).unwrap_err().to_string()
    };
    assert!(
        refusal(CicsHeader { transaction: "TOOLONG".into(), ..Default::default() }).contains("TransactionId")
    );
    let error = refusal(CicsHeader { authenticator: "a€".into(), ..Default::default() });
    assert!(error.contains("Authenticator") && !error.contains('€'), "{error}");
}

#[test]
fn the_bridges_errors_are_typed() {
    let reply = CicsHeader {
        function: "GET".into(),
        abend_code: "ASRA".into(),
        completion: 2,
        reason: 2033,
        ..Default::default()
    };
    let error = |return_code| CicsHeader { return_code, ..reply.clone() }.error();
    assert_eq!(error(MQCRC_OK), None);
    assert_eq!(error(MQCRC_APPLICATION_ABEND), Some(CicsError::ProgramAbend("ASRA".into())));
    assert_eq!(error(MQCRC_MQ_API_ERROR), Some(CicsError::Mq { call: "GET".into(), reason: Reason(2033) }));
    let of = |code| ImsError::of(Feedback(code));
    assert_eq!(
        [of(296), of(326), of(629), of(258)],
        [Some(ImsError::Header), Some(ImsError::Sense(0x1A)), Some(ImsError::Refused(0x1D)), None]
    );
}

#[test]
fn ims_segments_are_joined_and_split() {
    let data = ImsHeader::join_segments(["TRAN 1", ""], Encoding::BIG_ENDIAN).unwrap();
    assert_eq!(data, b"\0\x0A\0\0TRAN 1\0\x04\0\0");
    assert_eq!(ImsHeader::split_segments(&data, Encoding::BIG_ENDIAN).unwrap(), [&b"TRAN 1"[..], b""]);
    for broken in [&b"\0\x03\0\0"[..], b"\0\x09\0\0ab", b"\0"] {
        assert!(ImsHeader::split_segments(broken, Encoding::BIG_ENDIAN).is_err());
    }
    assert!(ImsHeader::join_segments([[0; 40_000]], Encoding::BIG_ENDIAN).is_err());
}
