//! Writes structures field by field, without the codecs under test.

use mqi::Encoding;

pub(crate) const ENCODINGS: [Encoding; 2] = [Encoding::BIG_ENDIAN, Encoding::LITTLE_ENDIAN];

#[derive(Clone)]
pub(crate) struct Raw {
    pub(crate) bytes: Vec<u8>,
    big_endian: bool,
}

impl Raw {
    pub(crate) fn new(encoding: Encoding) -> Self {
        Self { bytes: Vec::new(), big_endian: encoding == Encoding::BIG_ENDIAN }
    }

    /// An MQCFH for a reply to command 13, with `count` parameters to come.
    pub(crate) fn reply(encoding: Encoding, count: i32) -> Self {
        Self::new(encoding).ints(&[2, 36, 3, 13, 1, 1, 0, 0, count])
    }

    pub(crate) fn ints(mut self, values: &[i32]) -> Self {
        for value in values {
            self.bytes.extend(if self.big_endian { value.to_be_bytes() } else { value.to_le_bytes() });
        }
        self
    }

    pub(crate) fn int64(self, value: i64) -> Self {
        let bytes = if self.big_endian { value.to_be_bytes() } else { value.to_le_bytes() };
        self.put(bytes)
    }

    pub(crate) fn put(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.bytes.extend(bytes.as_ref());
        self
    }

    pub(crate) fn padded(self, text: impl AsRef<[u8]>, width: usize, padding: u8) -> Self {
        self.put(&text).put(vec![padding; width - text.as_ref().len()])
    }
}
