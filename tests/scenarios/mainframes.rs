use mqi::headers::{CicsHeader, ImsHeader};
use mqi::*;

use crate::lane::Lane;
use crate::support::*;

#[test]
fn a_get_asks_for_a_code_page_and_text_reads_one_that_was_not_converted() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    let get = |options: GetOptions| {
        queue.put(Message::from_text_in(Ccsid(1141), "Grüße €").unwrap()).unwrap();
        let got = queue.get(options).unwrap().unwrap();
        assert_eq!(got.text().unwrap(), "Grüße €");
        (got.layout().ccsid.0, got.body().len())
    };
    assert_eq!(get(GetOptions::no_wait()), (1208, 11));
    assert_eq!(get(GetOptions::no_wait().unconverted()), (1141, 7));
    assert_eq!(get(GetOptions::no_wait().convert_to(Ccsid(1252))), (1252, 7));
    assert_eq!(get(GetOptions::no_wait().convert_to(Ccsid::UTF_16)), (1200, 14));

    queue.put(Message::from_text_in(Ccsid(500), "").unwrap()).unwrap();
    assert_eq!(next_text(&queue), "");
}

#[test]
fn mq_converts_the_bridges_headers_and_the_text_behind_them() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    let host = Layout { encoding: Encoding::BIG_ENDIAN, ..Layout::text(Ccsid(37)) };
    let pass = |message: Message| queue.put(message).and_then(|_| queue.get(NO_WAIT)).unwrap().unwrap();

    let cics =
        CicsHeader { format: Format::STRING, transaction: "PAY1".into(), reason: 7, ..Default::default() };
    let got = pass(
        Message::from(host.encode("PAYPROG ¢").unwrap()).with_layout(host).with_header(cics.clone()).unwrap(),
    );
    assert_eq!((got.layout(), got.cics_header().unwrap()), (Layout::native(Format::CICS), cics));
    assert_eq!(got.data().unwrap(), "PAYPROG ¢".as_bytes());

    let segments =
        ImsHeader::join_segments(["TRAN ¢", "2"].map(|text| host.encode(text).unwrap()), host.encoding)
            .unwrap();
    let request = Message::from(segments).with_layout(Layout { format: Format::IMS_SEGMENTS, ..host });
    let got = pass(request.with_header(ImsHeader::default()).unwrap());
    assert_eq!(
        ImsHeader::split_segments(got.data().unwrap(), Encoding::NATIVE).unwrap(),
        ["TRAN ¢".as_bytes(), b"2"]
    );
}
