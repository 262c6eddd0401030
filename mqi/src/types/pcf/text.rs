//! The strings of PCF, each of which has its own character set.

use std::borrow::Cow;
use std::fmt;

use crate::types::Ccsid;

/// A string as it travels. Two are equal if they read the same, whatever their padding.
#[derive(Clone)]
pub struct Text {
    bytes: Box<[u8]>,
    ccsid: Ccsid,
    /// Only where the bytes are not already the UTF-8 of the text.
    transcoded: Option<Box<str>>,
}

impl Text {
    pub(super) fn new(bytes: &[u8], ccsid: Ccsid) -> Self {
        let transcoded = match ccsid.read_field(bytes) {
            Some(Cow::Owned(text)) => Some(text.into()),
            _ => None,
        };
        Self { bytes: bytes.into(), ccsid, transcoded }
    }

    /// The text up to any NUL, without trailing blanks. It is `None` if its character set cannot be read.
    pub fn as_str(&self) -> Option<&str> {
        self.transcoded.as_deref().or_else(|| match self.ccsid.read_field(&self.bytes)? {
            Cow::Borrowed(text) => Some(text),
            Cow::Owned(_) => None,
        })
    }

    /// The bytes as they travel, with their padding.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The character set of those bytes.
    pub fn ccsid(&self) -> Ccsid {
        self.ccsid
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self { bytes: text.into_bytes().into(), ccsid: Ccsid::UTF_8, transcoded: None }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        match (self.as_str(), other.as_str()) {
            (None, None) => self.ccsid == other.ccsid && self.bytes == other.bytes,
            (ours, theirs) => ours == theirs,
        }
    }
}

impl Eq for Text {}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_str() {
            Some(text) => text.fmt(f),
            None => write!(f, "b\"{}\" in {}", self.bytes.escape_ascii(), self.ccsid),
        }
    }
}

/// Strings in one character set, padded to one width.
// They share a buffer, so that a list of very many short strings costs no more than it did to send.
#[derive(Clone)]
pub struct TextList {
    pub(super) bytes: Vec<u8>,
    pub(super) count: usize,
    pub(super) width: usize,
    pub(super) ccsid: Ccsid,
}

impl TextList {
    /// The strings.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Text> {
        (0..self.count).map(|index| Text::new(&self.bytes[index * self.width..][..self.width], self.ccsid))
    }
}

impl<S: AsRef<str>> FromIterator<S> for TextList {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let strings: Vec<S> = strings.into_iter().collect();
        let width = strings.iter().map(|string| string.as_ref().len()).fold(1, usize::max);
        let mut bytes = vec![b' '; width * strings.len()];
        for (field, string) in bytes.chunks_exact_mut(width).zip(&strings) {
            field[..string.as_ref().len()].copy_from_slice(string.as_ref().as_bytes());
        }
        Self { bytes, count: strings.len(), width, ccsid: Ccsid::UTF_8 }
    }
}

impl PartialEq for TextList {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for TextList {}

impl fmt::Debug for TextList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
