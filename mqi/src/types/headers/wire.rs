//! Bounds-checked reading and writing of MQ's structures, in either byte order.

use std::ops::RangeInclusive;

use super::error::Problem;
use crate::types::{ByteOrder, Ccsid, Encoding, Result};

/// A cursor that never reads past the end of its bytes.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    rest: &'a [u8],
    order: ByteOrder,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8], encoding: Encoding) -> Result<Self, Problem> {
        Ok(Self { rest: bytes, order: encoding.byte_order().ok_or(Problem::NoByteOrder(encoding))? })
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub(crate) fn order(&self) -> ByteOrder {
        self.order
    }

    pub(crate) fn bytes(&mut self, needed: usize) -> Result<&'a [u8], Problem> {
        let left = self.rest.len();
        self.rest.split_off(..needed).ok_or(Problem::Truncated { needed, left })
    }

    /// A reader for the next `length` bytes, which this one then leaves behind.
    pub(crate) fn section(&mut self, length: usize) -> Result<Self, Problem> {
        Ok(Self { rest: self.bytes(length)?, order: self.order })
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N], Problem> {
        let left = self.rest.len();
        let (array, rest) = self.rest.split_first_chunk().ok_or(Problem::Truncated { needed: N, left })?;
        self.rest = rest;
        Ok(*array)
    }

    pub(crate) fn int(&mut self) -> Result<i32, Problem> {
        self.array().map(|bytes| i32::from_be_bytes(reorder(bytes, self.order)))
    }

    pub(crate) fn int64(&mut self) -> Result<i64, Problem> {
        self.array().map(|bytes| i64::from_be_bytes(reorder(bytes, self.order)))
    }

    /// An integer with few possible values, which is where a wrong encoding shows first.
    pub(crate) fn int_in(&mut self, field: &'static str, valid: RangeInclusive<i32>) -> Result<i32, Problem> {
        match self.int()? {
            value if valid.contains(&value) => Ok(value),
            value if valid.contains(&value.swap_bytes()) => Err(Problem::Swapped { field, value }),
            value => Err(Problem::Invalid { field, value }),
        }
    }

    /// A length or a count that is at least `least`.
    pub(crate) fn size(&mut self, field: &'static str, least: usize) -> Result<usize, Problem> {
        let value = self.int()?;
        usize::try_from(value).ok().filter(|&size| size >= least).ok_or(Problem::Invalid { field, value })
    }
}

/// Builds structures whose lengths are filled in once they are known.
pub(crate) struct Writer {
    bytes: Vec<u8>,
    order: ByteOrder,
    ccsid: Ccsid,
}

/// Where a length is still to be written.
pub(crate) struct LengthField(usize);

impl Writer {
    pub(crate) fn new(encoding: Encoding) -> Result<Self, Problem> {
        Self::in_code_page(Ccsid::UTF_8, encoding)
    }

    pub(crate) fn in_code_page(ccsid: Ccsid, encoding: Encoding) -> Result<Self, Problem> {
        Ok(Self {
            bytes: Vec::new(),
            order: encoding.byte_order().ok_or(Problem::NoByteOrder(encoding))?,
            ccsid,
        })
    }

    pub(crate) fn position(&self) -> usize {
        self.bytes.len()
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    pub(crate) fn code_unit(&mut self, value: u16) {
        self.bytes(&reorder(value.to_be_bytes(), self.order));
    }

    pub(crate) fn int(&mut self, value: i32) {
        self.bytes(&reorder(value.to_be_bytes(), self.order));
    }

    pub(crate) fn int64(&mut self, value: i64) {
        self.bytes(&reorder(value.to_be_bytes(), self.order));
    }

    pub(crate) fn size(&mut self, size: usize) -> Result<(), Problem> {
        self.int(as_int(size)?);
        Ok(())
    }

    /// Writes `text` as a field of `width` bytes, padded with blanks.
    pub(crate) fn text(&mut self, field: &'static str, text: &str, width: usize) -> Result<(), Problem> {
        if text.contains('\0') {
            return Err(Problem::Nul(field));
        }
        let (bytes, end) = (self.encode(field, text)?, self.position() + width);
        // MQ's structures cannot be in UTF-16.
        let [blank] = self.encode(field, " ")?[..] else {
            return Err(Problem::Invalid { field: "CodedCharSetId", value: self.ccsid.0 });
        };
        if bytes.len() > width {
            return Err(Problem::TooLong { field, length: bytes.len(), limit: width });
        }
        self.bytes(&bytes);
        self.bytes.resize(end, blank);
        Ok(())
    }

    /// Writes a field that is held as bytes in ASCII, such as a StrucId or a format.
    pub(crate) fn characters(&mut self, field: &'static str, ascii: &[u8]) -> Result<(), Problem> {
        if self.encode(field, "A")? == b"A" {
            self.bytes(ascii);
            return Ok(());
        }
        self.text(field, &String::from_utf8_lossy(ascii), ascii.len())
    }

    fn encode(&self, field: &'static str, text: &str) -> Result<Vec<u8>, Problem> {
        self.ccsid.encode(text).map_err(|error| Problem::Unwritable { field, why: error.to_string() })
    }

    /// Pads to a multiple of four bytes, as every structure must be.
    pub(crate) fn align(&mut self, padding: u8) {
        self.bytes.resize(self.position().next_multiple_of(4), padding);
    }

    pub(crate) fn length_field(&mut self) -> LengthField {
        let field = LengthField(self.position());
        self.int(0);
        field
    }

    /// Fills `field` with the number of bytes written since the position `start`.
    pub(crate) fn fill(&mut self, field: LengthField, start: usize) -> Result<(), Problem> {
        let length = as_int(self.position() - start)?;
        self.bytes[field.0..][..4].copy_from_slice(&reorder(length.to_be_bytes(), self.order));
        Ok(())
    }

    pub(crate) fn finish(self) -> Vec<u8> {
        self.bytes
    }
}

fn as_int(length: usize) -> Result<i32, Problem> {
    i32::try_from(length).map_err(|_| Problem::TooLong {
        field: "the data",
        length,
        limit: i32::MAX as usize,
    })
}

/// Turns big-endian bytes into `order`, or back.
pub(crate) fn reorder<const N: usize>(mut bytes: [u8; N], order: ByteOrder) -> [u8; N] {
    if order == ByteOrder::LittleEndian {
        bytes.reverse();
    }
    bytes
}
