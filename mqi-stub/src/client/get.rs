//! MQGET.

use std::time::Duration;

use mqi_sys::*;

use super::connection::{self, Connection};
use super::state::ReadAhead;
use super::structure::{self, Borrowed, Output};
use crate::reason::{Completion, Options, Result, not_modelled, require};
use crate::wire::{Get, Got, Reconnect, Reply, Request};
use crate::{Verb, field};

const IN_UNIT: MQLONG = MQGMO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT;
const BROWSE: MQLONG = MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT | MQGMO_BROWSE_MSG_UNDER_CURSOR;
const PROPERTIES: MQLONG = MQGMO_PROPERTIES_FORCE_MQRFH2
    | MQGMO_NO_PROPERTIES
    | MQGMO_PROPERTIES_IN_HANDLE
    | MQGMO_PROPERTIES_COMPATIBILITY;
const GROUPS: MQLONG =
    MQGMO_LOGICAL_ORDER | MQGMO_COMPLETE_MSG | MQGMO_ALL_MSGS_AVAILABLE | MQGMO_ALL_SEGMENTS_AVAILABLE;
const MARKS: MQLONG = MQGMO_MARK_BROWSE_HANDLE
    | MQGMO_MARK_BROWSE_CO_OP
    | MQGMO_UNMARK_BROWSE_CO_OP
    | MQGMO_UNMARK_BROWSE_HANDLE
    | MQGMO_UNMARKED_BROWSE_MSG;
const UNMODELLED: MQLONG =
    MARKS & !MQGMO_BROWSE_HANDLE | MQGMO_LOCK | MQGMO_UNLOCK | MQGMO_SET_SIGNAL | MQGMO_MARK_SKIP_BACKOUT;
const OTHER: MQLONG = MQGMO_WAIT | MQGMO_FAIL_IF_QUIESCING | MQGMO_ACCEPT_TRUNCATED_MSG | MQGMO_CONVERT;
const MATCHES: MQLONG = MQMO_MATCH_MSG_ID
    | MQMO_MATCH_CORREL_ID
    | MQMO_MATCH_GROUP_ID
    | MQMO_MATCH_MSG_SEQ_NUMBER
    | MQMO_MATCH_OFFSET
    | MQMO_MATCH_MSG_TOKEN;

impl ReadAhead {
    fn admit(&mut self, get: &Get) -> Result<()> {
        let fixed = [
            get.options & (MQGMO_CONVERT | MQGMO_ACCEPT_TRUNCATED_MSG | PROPERTIES),
            get.md.CodedCharSetId,
            get.md.Encoding,
        ];
        let incompatible = get
            .options
            .has(MQGMO_SYNCPOINT | MQGMO_MSG_UNDER_CURSOR | MQGMO_BROWSE_MSG_UNDER_CURSOR | GROUPS);
        match self {
            Self::Off => {}
            Self::Requested => *self = if incompatible { Self::Off } else { Self::On(fixed) },
            Self::On(first) => {
                require(!incompatible, MQRC_OPTIONS_ERROR)?;
                require(*first == fixed, MQRC_OPTIONS_CHANGED)?;
            }
        }
        Ok(())
    }
}

pub(super) unsafe fn mqget(
    hconn: MQHCONN,
    hobj: MQHOBJ,
    md: PMQVOID,
    gmo: PMQVOID,
    length: MQLONG,
    buffer: PMQVOID,
    data_length: PMQLONG,
) -> Completion {
    let connection = connection::enter(hconn, Verb::Get)?;
    let length = structure::buffer_length(buffer, length)?;
    // SAFETY: the MQI's contract.
    let (mut md, mut gmo, data_length) = unsafe {
        (
            Borrowed::<MQMD>::new(md)?,
            Borrowed::<MQGMO>::new(gmo)?,
            Output::new(data_length, MQRC_DATA_LENGTH_ERROR)?,
        )
    };
    let limit = connection.state.lock().max_message_length;
    require(
        length <= limit || !connection.plan.profile.quirks.oversized_get_buffer_fails,
        MQRC_DATA_LENGTH_ERROR,
    )?;
    let mut get = connection.describe_get(hobj, &md, &gmo, length.min(limit))?;
    connection.state.lock().object(hobj)?.read_ahead.admit(&get)?;
    if length > limit {
        // It is the channel that a longer message does not fit, so the caller has not agreed to lose its end.
        get.options &= !MQGMO_ACCEPT_TRUNCATED_MSG;
    }
    let Reply::Got(mut got) = connection.call_on(hobj, &Request::Get(Box::new(get)), gmo.Options, length)?
    else {
        return Err(MQRC_UNEXPECTED_ERROR);
    };
    require(length <= limit || got.full_length <= limit, MQRC_DATA_LENGTH_ERROR)?;
    connection.accept(&mut got, &mut md, &mut gmo)?;
    // SAFETY: the caller's buffer holds `length` bytes.
    unsafe { structure::copy_out(buffer, length, &got.content.body) };
    data_length.set(got.full_length as MQLONG);
    md.write_back();
    gmo.write_back();
    Ok(got.warning)
}

impl Connection {
    /// Checks the options of a get.
    pub(super) fn describe_get(
        &self,
        handle: MQHOBJ,
        md: &MQMD,
        gmo: &MQGMO,
        buffer_length: usize,
    ) -> Result<Get> {
        let options = gmo.Options;
        let (syncpoint, position) = (IN_UNIT | MQGMO_NO_SYNCPOINT, BROWSE | MQGMO_MSG_UNDER_CURSOR);
        let valid = options.only(syncpoint | position | PROPERTIES | GROUPS | MARKS | UNMODELLED | OTHER)
            && (!options.has(MARKS) || options.has(BROWSE) && !options.has(GROUPS))
            && [syncpoint, position, PROPERTIES].into_iter().all(|group| options.at_most_one_of(group))
            && !(options.has(BROWSE) && options.has(IN_UNIT))
            && !(options.has(MQGMO_COMPLETE_MSG) && options.has(MQGMO_SYNCPOINT_IF_PERSISTENT));
        require(valid, MQRC_OPTIONS_ERROR)?;
        if options.has(UNMODELLED) {
            return Err(not_modelled("shared browse marks, unmarking, locks, signals or skipping backout"));
        }
        require(gmo.MatchOptions.only(MATCHES), MQRC_MATCH_OPTIONS_ERROR)?;
        require(
            !options.has(MQGMO_LOGICAL_ORDER) || self.reconnect == Reconnect::Off,
            MQRC_RECONNECT_INCOMPATIBLE,
        )?;
        if options.has(MQGMO_LOGICAL_ORDER) {
            require(gmo.Version >= MQGMO_VERSION_2, MQRC_WRONG_GMO_VERSION)?;
            require(md.Version >= MQMD_VERSION_2, MQRC_WRONG_MD_VERSION)?;
        }
        let by_token = gmo.MatchOptions.has(MQMO_MATCH_MSG_TOKEN);
        require(!by_token || self.reconnect != Reconnect::AnyQueueManager, MQRC_RECONNECT_Q_MGR_REQD)?;

        let has_message_handle = gmo.MsgHandle != MQHM_NONE;
        if has_message_handle || options.has(MQGMO_PROPERTIES_IN_HANDLE) {
            self.with_message_handle(gmo.MsgHandle, |_| ())?;
        }
        let wait = match gmo.WaitInterval {
            _ if !options.has(MQGMO_WAIT) => Some(Duration::ZERO),
            MQWI_UNLIMITED => None,
            interval => {
                Some(Duration::from_millis(interval.try_into().map_err(|_| MQRC_WAIT_INTERVAL_ERROR)?))
            }
        };
        let ccsid = if md.CodedCharSetId == MQCCSI_Q_MGR { self.plan.ccsid } else { md.CodedCharSetId };
        let (md, match_options, token) =
            (MQMD { CodedCharSetId: ccsid, ..*md }, gmo.MatchOptions, gmo.MsgToken);
        Ok(Get { handle, options, wait, match_options, md, token, buffer_length, has_message_handle })
    }

    /// Sets the output fields of a get, and moves the properties into its message handle.
    pub(super) fn accept(&self, got: &mut Got, md: &mut MQMD, gmo: &mut MQGMO) -> Result<()> {
        *md = MQMD { Version: md.Version, ..got.content.md };
        let status = |member, last, [plain, in_it, at_end]: [u8; 3]| match md.MsgFlags {
            flags if flags.has(last) => at_end,
            flags if flags.has(member) => in_it,
            _ => plain,
        };
        let (group, segment) = (
            [MQGS_NOT_IN_GROUP, MQGS_MSG_IN_GROUP, MQGS_LAST_MSG_IN_GROUP],
            [MQSS_NOT_A_SEGMENT, MQSS_SEGMENT, MQSS_LAST_SEGMENT],
        );
        gmo.GroupStatus = status(MQMF_MSG_IN_GROUP, MQMF_LAST_MSG_IN_GROUP, group);
        gmo.SegmentStatus = status(MQMF_SEGMENT, MQMF_LAST_SEGMENT, segment);
        gmo.Segmentation =
            if md.MsgFlags.has(MQMF_SEGMENTATION_ALLOWED) { MQSEG_ALLOWED } else { MQSEG_INHIBITED };
        gmo.ResolvedQName = field::padded(&got.queue);
        gmo.MsgToken = got.token;
        gmo.ReturnedLength = got.content.body.len() as MQLONG;
        if gmo.MsgHandle != MQHM_NONE {
            let properties = std::mem::take(&mut got.content.properties);
            self.with_message_handle(gmo.MsgHandle, |handle| handle.replace(properties))?;
        }
        Ok(())
    }
}
