//! The fields that all headers have in common.

use super::error::Problem;
use super::wire::{Reader, Writer};
use crate::types::code_page::before_nul;
use crate::types::{Ccsid, Encoding, Format, Layout, Result};

const ASCII: Ccsid = Ccsid(367);
const EBCDIC: Ccsid = Ccsid(500);

/// A header that is being read.
pub(super) struct Fields<'a> {
    pub(super) reader: Reader<'a>,
    stated: Ccsid,
    /// The stated character set, unless the header's identifier belies that.
    actual: Ccsid,
}

impl<'a> Fields<'a> {
    /// Starts on a header by checking that its StrucId is `id`.
    pub(super) fn open(layout: Layout, bytes: &'a [u8], id: [u8; 4]) -> Result<Self, Problem> {
        let mut reader = Reader::new(bytes, layout.encoding)?;
        let found = reader.array()?;
        // The identifier tells ASCII from EBCDIC even when the CCSID is unknown, unstated or wrong.
        let actual = [layout.ccsid, ASCII, EBCDIC]
            .into_iter()
            .find(|ccsid| ccsid.read_field(&found).is_some_and(|text| text.as_bytes() == id.trim_ascii_end()))
            .ok_or(Problem::WrongId(found))?;
        Ok(Self { reader, stated: layout.ccsid, actual })
    }

    /// EBCDIC code pages differ in their small letters and signs, so those are not read from an unknown one.
    fn is_certain(&self, character: char) -> bool {
        self.actual == self.stated
            || self.actual == ASCII
            || matches!(character, 'A'..='Z' | '0'..='9' | ' ' | '.' | '_' | '/' | '%')
    }

    /// A name that programs act on, so that it must be read exactly or not at all.
    pub(super) fn name(&mut self, field: &'static str, width: usize) -> Result<String, Problem> {
        let name = self.actual.read_field(self.reader.bytes(width)?);
        let name = name.filter(|name| name.chars().all(|character| self.is_certain(character)));
        name.map(String::from).ok_or(Problem::Unreadable { field, ccsid: self.stated })
    }

    /// Text for people, where one odd character becomes U+FFFD, and does not make the whole message unreadable.
    pub(super) fn remark(&mut self, width: usize) -> Result<String, Problem> {
        let bytes = before_nul(self.reader.bytes(width)?);
        let one_by_one =
            || bytes.chunks(1).map(|byte| self.actual.decode(byte).unwrap_or("\u{FFFD}".into())).collect();
        let text: String = self.actual.decode(bytes).map_or_else(|_| one_by_one(), String::from);
        Ok(text.trim_end_matches(' ').replace(|character| !self.is_certain(character), "\u{FFFD}"))
    }

    pub(super) fn format(&mut self, field: &'static str) -> Result<Format, Problem> {
        if self.actual.read_field(b"A").as_deref() == Some("A") {
            return Ok(Format::from_bytes(self.reader.array()?));
        }
        self.name(field, size_of::<Format>())?
            .parse()
            .map_err(|_| Problem::Unreadable { field, ccsid: self.stated })
    }

    /// The Encoding, CodedCharSetId and Format fields, which describe what follows the header.
    pub(super) fn next_layout(&mut self) -> Result<Layout, Problem> {
        let encoding = Encoding(self.reader.int()?);
        let ccsid = match Ccsid(self.reader.int()?) {
            Ccsid::INHERIT => self.stated,
            stated => stated,
        };
        Ok(Layout { format: self.format("Format")?, ccsid, encoding })
    }
}

/// The counterpart of [`Fields::next_layout`].
pub(super) fn write_layout(writer: &mut Writer, layout: Layout) -> Result<(), Problem> {
    writer.int(layout.encoding.0);
    writer.int(layout.ccsid.0);
    writer.characters("Format", &layout.format.to_bytes())
}
