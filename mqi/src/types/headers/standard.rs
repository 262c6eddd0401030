//! IBM's standard headers, and how to find the end of each.

use std::mem::offset_of;
use std::ops::RangeInclusive;

use mqi_sys as sys;

use super::error::Problem;
use super::fields::Fields;
use super::{CicsHeader, DeadLetterHeader, Header, ImsHeader, Rfh2};
use crate::types::{Format, Layout, Result};

pub(super) struct Standard {
    pub(super) name: &'static str,
    id: [u8; 4],
    versions: RangeInclusive<i32>,
    /// The length of the shortest header of this kind.
    length: usize,
    shape: Shape,
}

enum Shape {
    DeadLetter,
    Rfh2,
    /// Ends in a message descriptor, which describes the data.
    Transmission,
    /// Has StrucLength, Encoding, CodedCharSetId and Format after its Version.
    Chained,
    Cics,
    Ims,
}

impl Standard {
    /// The header that `format` announces, if it announces one.
    #[rustfmt::skip]
    pub(super) fn of(format: Format) -> Option<Self> {
        use {Shape::*, sys::*};
        let (name, id, versions, length, shape) = match format.to_bytes() {
            MQFMT_DEAD_LETTER_HEADER => ("MQDLH",  MQDLH_STRUC_ID, 1..=1, MQDLH_LENGTH_1,      DeadLetter),
            MQFMT_RF_HEADER_2        => ("MQRFH2", MQRFH_STRUC_ID, 2..=2, MQRFH2_LENGTH_2,     Rfh2),
            MQFMT_XMIT_Q_HEADER      => ("MQXQH",  MQXQH_STRUC_ID, 1..=1, MQXQH_LENGTH_1,      Transmission),
            MQFMT_RF_HEADER          => ("MQRFH",  MQRFH_STRUC_ID, 1..=1, MQRFH_LENGTH_1,      Chained),
            MQFMT_MD_EXTENSION       => ("MQMDE",  MQMDE_STRUC_ID, 2..=2, MQMDE_LENGTH_2,      Chained),
            MQFMT_WORK_INFO_HEADER   => ("MQWIH",  MQWIH_STRUC_ID, 1..=1, MQWIH_LENGTH_1,      Chained),
            MQFMT_DIST_HEADER        => ("MQDH",   MQDH_STRUC_ID,  1..=1, MQDH_LENGTH_1,       Chained),
            MQFMT_REF_MSG_HEADER     => ("MQRMH",  MQRMH_STRUC_ID, 1..=1, MQRMH_LENGTH_1,      Chained),
            MQFMT_EMBEDDED_PCF       => ("MQEPH",  *b"EPH ",       1..=1, pcf::MQEPH_LENGTH_1, Chained),
            MQFMT_CICS               => ("MQCIH",  MQCIH_STRUC_ID, 1..=2, MQCIH_LENGTH_1,      Cics),
            MQFMT_IMS                => ("MQIIH",  MQIIH_STRUC_ID, 1..=1, MQIIH_LENGTH_1,      Ims),
            _ => return None,
        };
        Some(Self { name, id, versions, length: length as usize, shape })
    }

    /// The header at the start of `bytes`, then the layout and the bytes of what follows it.
    pub(super) fn read(self, own: Layout, bytes: &[u8]) -> Result<(Header, Layout, &[u8]), Problem> {
        let mut fields = Fields::open(own, bytes, self.id)?;
        fields.reader.int_in("Version", self.versions)?;
        let length = match self.shape {
            Shape::DeadLetter | Shape::Transmission => self.length,
            _ => fields.reader.size("StrucLength", self.length)?,
        };
        let consumed = bytes.len() - fields.reader.rest().len();
        let body = fields.reader.section(length - consumed)?;
        let rest = std::mem::replace(&mut fields.reader, body).rest();

        let other = Header::Other { format: own.format, length };
        let (next, header) = match self.shape {
            Shape::DeadLetter => {
                DeadLetterHeader::read(&mut fields).map(|h| (h.data, Header::DeadLetter(h)))?
            }
            Shape::Rfh2 => Rfh2::read(&mut fields).map(|h| (h.data, Header::Rfh2(h)))?,
            Shape::Chained => (fields.next_layout()?, other),
            // A bridge's data has the character set and encoding of its header.
            Shape::Cics => {
                CicsHeader::read(&mut fields).map(|h| (Layout { format: h.format, ..own }, h.into()))?
            }
            Shape::Ims => {
                ImsHeader::read(&mut fields).map(|h| (Layout { format: h.format, ..own }, h.into()))?
            }
            Shape::Transmission => {
                fields.reader.bytes(offset_of!(sys::MQXQH, MsgDesc.Encoding) - consumed)?;
                (fields.next_layout()?, other)
            }
        };
        Ok((header, next, rest))
    }
}
