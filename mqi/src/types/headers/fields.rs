//! The fields that all headers have in common.

use super::charset::Charset;
use super::error::Problem;
use super::wire::{Reader, Writer};
use crate::types::{Ccsid, Encoding, Format, Layout, Result};

/// A header that is being read.
pub(super) struct Fields<'a> {
    pub(super) reader: Reader<'a>,
    ccsid: Ccsid,
    charset: Charset,
}

impl<'a> Fields<'a> {
    /// Starts on a header by checking that its StrucId is `id`.
    pub(super) fn open(layout: Layout, bytes: &'a [u8], id: [u8; 4]) -> Result<Self, Problem> {
        let mut reader = Reader::new(bytes, layout.encoding)?;
        let found = reader.array()?;
        // The identifier tells ASCII from EBCDIC even when the CCSID is unknown, unstated or wrong.
        let charset = [Charset::of(layout.ccsid), Some(Charset::Ascii), Some(Charset::EbcdicCapitals)]
            .into_iter()
            .flatten()
            .find(|charset| charset.decode(&found).is_some_and(|text| text.as_bytes() == id.trim_ascii_end()))
            .ok_or(Problem::WrongId(found))?;
        Ok(Self { reader, ccsid: layout.ccsid, charset })
    }

    /// A name that programs act on, so that it must be read exactly or not at all.
    pub(super) fn name(&mut self, field: &'static str, width: usize) -> Result<String, Problem> {
        let name = self.charset.decode(self.reader.bytes(width)?);
        name.map(String::from).ok_or(Problem::Unreadable { field, ccsid: self.ccsid })
    }

    /// Text for people, where one odd character must not make the whole message unreadable.
    pub(super) fn remark(&mut self, width: usize) -> Result<String, Problem> {
        Ok(self.charset.decode_marking_gaps(self.reader.bytes(width)?))
    }

    /// The Encoding, CodedCharSetId and Format fields, which describe what follows the header.
    pub(super) fn next_layout(&mut self) -> Result<Layout, Problem> {
        let encoding = Encoding(self.reader.int()?);
        let ccsid = match Ccsid(self.reader.int()?) {
            Ccsid::INHERIT => self.ccsid,
            stated => stated,
        };
        let format = if self.charset.is_ebcdic() {
            let unreadable = Problem::Unreadable { field: "Format", ccsid: self.ccsid };
            self.name("Format", size_of::<Format>())?.parse().map_err(|_| unreadable)?
        } else {
            Format::from_bytes(self.reader.array()?)
        };
        Ok(Layout { format, ccsid, encoding })
    }
}

/// The counterpart of [`Fields::next_layout`].
pub(super) fn write_layout(writer: &mut Writer, layout: Layout) {
    writer.int(layout.encoding.0);
    writer.int(layout.ccsid.0);
    writer.bytes(&layout.format.to_bytes());
}
