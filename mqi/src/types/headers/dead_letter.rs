//! MQDLH.

use mqi_sys as sys;

use super::error::{CodecError, Problem};
use super::fields::{Fields, write_layout};
use super::wire::Writer;
use crate::types::{Encoding, Layout, Reason, Result};

const QUEUE_WIDTH: usize = sys::MQ_Q_NAME_LENGTH as usize;
const QUEUE_MANAGER_WIDTH: usize = sys::MQ_Q_MGR_NAME_LENGTH as usize;
const APPLICATION_WIDTH: usize = sys::MQ_PUT_APPL_NAME_LENGTH as usize;
const DATE_WIDTH: usize = sys::MQ_PUT_DATE_LENGTH as usize;
const TIME_WIDTH: usize = sys::MQ_PUT_TIME_LENGTH as usize;

/// Why a message is on a dead-letter queue, and where it was going: an MQDLH.
#[doc(alias = "MQDLH")]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeadLetterHeader {
    /// Why it could not be delivered: a reason code, or an `MQFB_*` feedback code.
    pub reason: Reason,
    /// The queue that it was meant for.
    pub destination_queue: String,
    /// The queue manager that it was meant for.
    pub destination_queue_manager: String,
    /// The layout of the original message data, which follows this header.
    pub data: Layout,
    /// The `MQAT_*` type of the program that gave up on it.
    pub put_application_type: i32,
    /// The name of that program. A character that cannot be read becomes U+FFFD.
    pub put_application_name: String,
    /// The day on which it gave up, as `YYYYMMDD` in UTC.
    pub put_date: String,
    /// The time at which it gave up, as `HHMMSSTH` in UTC, ending in hundredths of a second.
    pub put_time: String,
}

impl DeadLetterHeader {
    /// A header from a program on this platform, with its name, the date and the time left blank.
    pub fn new(
        reason: Reason,
        queue: impl Into<String>,
        queue_manager: impl Into<String>,
        data: Layout,
    ) -> Self {
        Self {
            reason,
            destination_queue: queue.into(),
            destination_queue_manager: queue_manager.into(),
            data,
            put_application_type: sys::MQAT_DEFAULT,
            put_application_name: String::new(),
            put_date: String::new(),
            put_time: String::new(),
        }
    }

    /// The header's bytes, with numbers in `encoding` and text in UTF-8. Text that does not fit is an error.
    ///
    /// # Errors
    /// If a name is too long for its field.
    pub fn encode(&self, encoding: Encoding) -> Result<Vec<u8>, CodecError> {
        Writer::new(encoding).and_then(|writer| self.write(writer)).map_err(|problem| problem.of("MQDLH"))
    }

    pub(super) fn write(&self, mut writer: Writer) -> Result<Vec<u8>, Problem> {
        writer.characters("StrucId", &sys::MQDLH_STRUC_ID)?;
        writer.int(sys::MQDLH_VERSION_1);
        writer.int(self.reason.0);
        writer.text("DestQName", &self.destination_queue, QUEUE_WIDTH)?;
        writer.text("DestQMgrName", &self.destination_queue_manager, QUEUE_MANAGER_WIDTH)?;
        write_layout(&mut writer, self.data)?;
        writer.int(self.put_application_type);
        writer.text("PutApplName", &self.put_application_name, APPLICATION_WIDTH)?;
        writer.text("PutDate", &self.put_date, DATE_WIDTH)?;
        writer.text("PutTime", &self.put_time, TIME_WIDTH)?;
        Ok(writer.finish())
    }

    /// Reads the fields after Version.
    pub(super) fn read(fields: &mut Fields) -> Result<Self, Problem> {
        Ok(Self {
            reason: Reason(fields.reader.int()?),
            destination_queue: fields.name("DestQName", QUEUE_WIDTH)?,
            destination_queue_manager: fields.name("DestQMgrName", QUEUE_MANAGER_WIDTH)?,
            data: fields.next_layout()?,
            put_application_type: fields.reader.int()?,
            put_application_name: fields.remark(APPLICATION_WIDTH)?,
            put_date: fields.remark(DATE_WIDTH)?,
            put_time: fields.remark(TIME_WIDTH)?,
        })
    }
}
