//! MQRFH2.

use mqi_sys as sys;

use super::error::{CodecError, Problem};
use super::fields::{Fields, write_layout};
use super::wire::{Reader, Writer, reorder};
use crate::types::{Ccsid, Encoding, Layout, Result};

/// Folders of names and values, as JMS and message properties use: an MQRFH2.
///
/// ```
/// use mqi::headers::Rfh2;
/// use mqi::{Format, Layout};
///
/// let header = Rfh2::new(Layout::native(Format::STRING)).with_folder("<usr><k>v</k></usr>");
/// assert_eq!(header.folder("usr"), Some("<usr><k>v</k></usr>"));
/// ```
#[doc(alias("MQRFH2", "MQBUFMH"))]
#[derive(Clone, PartialEq, Eq)]
pub struct Rfh2 {
    /// The XML of each folder, without padding. It is carried as it is, not checked.
    pub folders: Vec<String>,
    /// How the folders are written (NameValueCCSID): UTF-8, or UTF-16 as 1200, 13488 or 17584.
    pub folder_ccsid: Ccsid,
    /// `MQRFH_*` flags.
    pub flags: i32,
    /// The layout of the data that follows this header.
    pub data: Layout,
}

// The folders hold the properties' values, which do not belong in a log.
impl std::fmt::Debug for Rfh2 {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rfh2")
            .field("folders", &self.folders.len())
            .field("data", &self.data)
            .finish_non_exhaustive()
    }
}

impl Rfh2 {
    /// A header with no folders yet.
    pub fn new(data: Layout) -> Self {
        Self { folders: Vec::new(), folder_ccsid: Ccsid::UTF_8, flags: sys::MQRFH_NONE, data }
    }

    /// Adds a folder.
    #[must_use]
    pub fn with_folder(mut self, xml: impl Into<String>) -> Self {
        self.folders.push(xml.into());
        self
    }

    /// The first folder whose outermost element is `name`.
    pub fn folder(&self, name: &str) -> Option<&str> {
        self.folders.iter().map(String::as_str).find(|xml| root_element(xml) == Some(name))
    }

    /// The header's bytes, with numbers and any UTF-16 in the byte order of `encoding`.
    ///
    /// # Errors
    /// If a folder cannot be written in the character set of the folders.
    pub fn encode(&self, encoding: Encoding) -> Result<Vec<u8>, CodecError> {
        Writer::new(encoding).and_then(|writer| self.write(writer)).map_err(|problem| problem.of("MQRFH2"))
    }

    pub(super) fn write(&self, mut writer: Writer) -> Result<Vec<u8>, Problem> {
        let utf16 = is_utf16(self.folder_ccsid);
        if !utf16 && self.folder_ccsid != Ccsid::UTF_8 {
            return Err(Problem::Invalid { field: "NameValueCCSID", value: self.folder_ccsid.0 });
        }
        writer.characters("StrucId", &sys::MQRFH_STRUC_ID)?;
        writer.int(sys::MQRFH_VERSION_2);
        let length = writer.length_field();
        write_layout(&mut writer, self.data)?;
        writer.int(self.flags);
        writer.int(self.folder_ccsid.0);
        for folder in &self.folders {
            write_folder(&mut writer, folder, utf16)?;
        }
        writer.fill(length, 0)?;
        Ok(writer.finish())
    }

    /// Reads the fields after StrucLength, up to the end of `fields`.
    pub(super) fn read(fields: &mut Fields) -> Result<Self, Problem> {
        let data = fields.next_layout()?;
        let reader = &mut fields.reader;
        let flags = reader.int()?;
        let ccsid = Ccsid(reader.int()?);
        let mut folders = Vec::new();
        while !reader.rest().is_empty() {
            let length = reader.size("NameValueLength", 0)?;
            let folder = read_folder(reader.section(length)?, ccsid);
            folders.push(folder.ok_or(Problem::Unreadable { field: "NameValueData", ccsid })?);
        }
        // Some senders state a CCSID that MQ does not allow here. We read those, but never write them.
        let folder_ccsid = if is_utf16(ccsid) { ccsid } else { Ccsid::UTF_8 };
        Ok(Self { folders, folder_ccsid, flags, data })
    }
}

fn is_utf16(ccsid: Ccsid) -> bool {
    matches!(ccsid.0, 1200 | 13488 | 17584)
}

fn root_element(xml: &str) -> Option<&str> {
    xml.trim_start().strip_prefix('<')?.split(['>', '/', ' ', '\t', '\r', '\n']).next()
}

fn write_folder(writer: &mut Writer, xml: &str, utf16: bool) -> Result<(), Problem> {
    if xml.contains('\0') {
        return Err(Problem::Nul("NameValueData"));
    }
    let length = writer.length_field();
    let start = writer.position();
    if utf16 {
        xml.encode_utf16().for_each(|unit| writer.code_unit(unit));
        if !writer.position().is_multiple_of(4) {
            writer.code_unit(b' '.into());
        }
    } else {
        writer.bytes(xml.as_bytes());
        writer.align(b' ');
    }
    writer.fill(length, start)
}

fn read_folder(folder: Reader, ccsid: Ccsid) -> Option<String> {
    if !is_utf16(ccsid) {
        return ccsid.read_field(folder.rest()).map(String::from);
    }
    let (pairs, []) = folder.rest().as_chunks() else { return None };
    let units = pairs.iter().map(|&pair| u16::from_be_bytes(reorder(pair, folder.order())));
    let mut xml: String =
        char::decode_utf16(units.take_while(|&unit| unit != 0)).collect::<Result<_, _>>().ok()?;
    xml.truncate(xml.trim_end_matches(' ').len());
    Some(xml)
}
