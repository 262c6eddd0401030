//! What must hold for any bytes at all. The fuzz targets check the same.

use mqi::headers::{Header, Headers};
use mqi::pcf::Pcf;
use mqi::{Ccsid, CodecError, Encoding, Format, Layout};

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

fn bridge(header: &Header, format: Format, encoding: Encoding) -> Result<Vec<u8>, CodecError> {
    let data = Layout { encoding, ..Layout::native(format) };
    header.clone().encode_before(data, data.ccsid, encoding).map(|(_, bytes)| bytes)
}

fn rewrite(header: &Header, encoding: Encoding) {
    let (format, bytes) = match header {
        Header::Rfh2(rfh2) => (Format::RFH2, rfh2.encode(encoding)),
        Header::DeadLetter(dead) => (Format::DEAD_LETTER, dead.encode(encoding)),
        Header::Cics(cics) => (Format::CICS, bridge(header, cics.format, encoding)),
        Header::Ims(ims) => (Format::IMS, bridge(header, ims.format, encoding)),
        _ => return,
    };
    let bytes = match bytes {
        Ok(bytes) => bytes,
        // Text that filled its field in another character set can outgrow it in UTF-8.
        Err(error) => {
            return assert!(format != Format::RFH2 && error.to_string().contains(" bytes"), "{error}");
        }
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
