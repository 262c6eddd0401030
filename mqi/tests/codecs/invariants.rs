//! What must hold for any bytes at all. The fuzz targets check the same.

use mqi::headers::{Header, Headers};
use mqi::pcf::Pcf;
use mqi::{Ccsid, Encoding, Format, Layout};

const ENCODINGS: [Encoding; 2] = [Encoding::BIG_ENDIAN, Encoding::LITTLE_ENDIAN];

/// Each step consumes bytes or ends the walk, and what was read survives being written and read again.
/// Returns whether the body was reached.
pub(crate) fn headers(layout: Layout, bytes: &[u8]) -> bool {
    let mut headers = Headers::new(layout, bytes);
    loop {
        let before = headers.remaining();
        match headers.next() {
            None => return true,
            Some(Ok(header)) => {
                assert!(headers.remaining().1.len() < before.1.len());
                ENCODINGS.into_iter().for_each(|encoding| rewrite(&header, encoding));
            }
            Some(Err(_)) => {
                assert_eq!((headers.remaining(), headers.next()), (before, None));
                return false;
            }
        }
    }
}

fn rewrite(header: &Header, encoding: Encoding) {
    let (format, bytes) = match header {
        Header::Rfh2(rfh2) => (Format::RFH2, rfh2.encode(encoding).unwrap()),
        Header::DeadLetter(dead) => match dead.encode(encoding) {
            Ok(bytes) => (Format::DEAD_LETTER, bytes),
            // Text that filled its field in another character set can outgrow it in UTF-8.
            Err(error) => return assert!(!format!("{dead:?}").is_ascii(), "{error}"),
        },
        _ => return,
    };
    let mut again = Headers::new(Layout { format, ccsid: Ccsid::UTF_8, encoding }, &bytes);
    assert_eq!(again.next().unwrap().as_ref(), Ok(header));
    assert!(again.remaining().1.is_empty());
}

/// What was read survives being written and read again. Returns whether `bytes` could be read.
pub(crate) fn pcf(bytes: &[u8], encoding: Encoding, ccsid: Ccsid) -> bool {
    let Ok(message) = Pcf::parse_with_ccsid(bytes, encoding, ccsid) else { return false };
    for encoding in ENCODINGS {
        assert_eq!(Pcf::parse(&message.encode(encoding).unwrap(), encoding).as_ref(), Ok(&message));
    }
    true
}
