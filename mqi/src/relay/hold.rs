//! Which rows wait after a refusal.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use mqi_sys::*;

use crate::types::{Destination, Error, Reason};

const DESTINATION_PAUSE: Duration = Duration::from_secs(1);
const ROW_PAUSE: Duration = Duration::from_secs(60);

/// Until when each waits.
#[derive(Default)]
pub(super) struct Holds {
    rows: HashMap<String, Instant>,
    destinations: HashMap<Destination, Instant>,
}

impl Holds {
    /// A fault of the row holds only that row. Any other holds its whole destination, which keeps the order there.
    pub(super) fn add(&mut self, id: &str, destination: &Destination, error: &Error) {
        if is_about_row(error) {
            self.rows.insert(id.to_owned(), Instant::now() + ROW_PAUSE);
        } else {
            self.destinations.insert(destination.clone(), Instant::now() + DESTINATION_PAUSE);
        }
    }

    /// Called between batches only, so that a row never passes an earlier one that was held.
    pub(super) fn release_due(&mut self) {
        let now = Instant::now();
        self.rows.retain(|_, until| *until > now);
        self.destinations.retain(|_, until| *until > now);
    }

    pub(super) fn has_destination(&self) -> bool {
        !self.destinations.is_empty()
    }

    pub(super) fn holds(&self, id: &str, destination: &Destination) -> bool {
        self.rows.contains_key(id) || self.destinations.contains_key(destination)
    }
}

/// Whether a put failed for what its message holds.
fn is_about_row(error: &Error) -> bool {
    let (Some("MQPUT" | "MQPUT1"), Some(Reason(reason))) = (error.verb(), error.reason()) else {
        return error.verb() != Some("MQOPEN");
    };
    // The names of the errors in headers and properties.
    let is_malformed = Reason(reason).name().is_some_and(|name| {
        ["MQRC_RFH_", "MQRC_PROP", "MQRC_MIXED_CONTENT"].iter().any(|start| name.starts_with(start))
    });
    is_malformed
        || matches!(
            reason,
            MQRC_MSG_TOO_BIG_FOR_Q
                | MQRC_MSG_TOO_BIG_FOR_Q_MGR
                | MQRC_MSG_TOO_BIG_FOR_CHANNEL
                | MQRC_DATA_LENGTH_ERROR
                | MQRC_BUFFER_LENGTH_ERROR
                | MQRC_MD_ERROR
                | MQRC_EXPIRY_ERROR
                | MQRC_FEEDBACK_ERROR
                | MQRC_MSG_TYPE_ERROR
                | MQRC_MISSING_REPLY_TO_Q
                | MQRC_PERSISTENCE_ERROR
                | MQRC_PERSISTENT_NOT_ALLOWED
                | MQRC_PRIORITY_ERROR
                | MQRC_REPORT_OPTIONS_ERROR
                | MQRC_COD_NOT_VALID_FOR_XCF_Q
                | MQRC_MSG_TOKEN_ERROR
                | MQRC_MISSING_WIH
                | MQRC_WIH_ERROR
                | MQRC_HEADER_ERROR
                | MQRC_DH_ERROR
                | MQRC_DLH_ERROR
                | MQRC_IIH_ERROR
                | MQRC_RMH_ERROR
                | MQRC_XQH_ERROR
                | MQRC_EPH_ERROR
                | MQRC_TM_ERROR
                | MQRC_TMC_ERROR
                | MQRC_PCF_ERROR
                | MQRC_CFH_ERROR..=MQRC_CFST_ERROR
                | MQRC_CFBS_ERROR
                | MQRC_CFIF_ERROR..=MQRC_CFGR_ERROR
                | MQRC_CFBF_ERROR
                | MQRC_MDE_ERROR..=MQRC_SEGMENT_LENGTH_ZERO
                | MQRC_GROUP_ID_ERROR
                | MQRC_SEGMENTS_NOT_SUPPORTED
                | MQRC_SEGMENTATION_NOT_ALLOWED
                | MQRC_SOURCE_CCSID_ERROR
                | MQRC_CONTENT_ERROR
        )
}
