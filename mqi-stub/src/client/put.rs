//! MQPUT and MQPUT1.

use mqi_sys::*;

use super::connection::{self, InCall};
use super::objects::read_open;
use super::structure::{self, Borrowed};
use crate::property::Property;
use crate::reason::{Completion, Options, Result, not_modelled, require};
use crate::wire::{Content, Put, PutTarget, Reconnect, Reply, Request};
use crate::{Verb, field};

const SYNCPOINT: MQLONG = MQPMO_SYNCPOINT | MQPMO_NO_SYNCPOINT;
const RESPONSE: MQLONG = MQPMO_SYNC_RESPONSE | MQPMO_ASYNC_RESPONSE;
const CONTEXT: MQLONG = MQPMO_NO_CONTEXT
    | MQPMO_DEFAULT_CONTEXT
    | MQPMO_PASS_IDENTITY_CONTEXT
    | MQPMO_PASS_ALL_CONTEXT
    | MQPMO_SET_IDENTITY_CONTEXT
    | MQPMO_SET_ALL_CONTEXT;
const OTHER: MQLONG = MQPMO_NEW_MSG_ID
    | MQPMO_NEW_CORREL_ID
    | MQPMO_FAIL_IF_QUIESCING
    | MQPMO_RESOLVE_LOCAL_Q
    | MQPMO_WARN_IF_NO_SUBS_MATCHED
    | MQPMO_RETAIN
    | MQPMO_MD_FOR_OUTPUT_ONLY
    | MQPMO_SCOPE_QMGR
    | MQPMO_SUPPRESS_REPLYTO
    | MQPMO_NOT_OWN_SUBS;
const NEEDS_REPLY_QUEUE: MQLONG =
    MQRO_EXCEPTION | MQRO_EXPIRATION | MQRO_COA | MQRO_COD | MQRO_PAN | MQRO_NAN;

pub(super) unsafe fn mqput(
    hconn: MQHCONN,
    hobj: MQHOBJ,
    md: PMQVOID,
    pmo: PMQVOID,
    length: MQLONG,
    buffer: PMQVOID,
) -> Completion {
    let connection = connection::enter(hconn, Verb::Put)?;
    // SAFETY: the MQI's contract.
    unsafe { put(&connection, PutTarget::Handle(hobj), md, pmo, length, buffer) }
}

pub(super) unsafe fn mqput1(
    hconn: MQHCONN,
    od: PMQVOID,
    md: PMQVOID,
    pmo: PMQVOID,
    length: MQLONG,
    buffer: PMQVOID,
) -> Completion {
    let connection = connection::enter(hconn, Verb::Put1)?;
    // SAFETY: the MQI's contract.
    unsafe {
        let open = read_open(&Borrowed::new(od)?, MQOO_OUTPUT | MQOO_BIND_NOT_FIXED)?;
        put(&connection, PutTarget::Once(open), md, pmo, length, buffer)
    }
}

unsafe fn put(
    connection: &InCall,
    target: PutTarget,
    md: PMQVOID,
    pmo: PMQVOID,
    length: MQLONG,
    buffer: PMQVOID,
) -> Completion {
    let length = structure::buffer_length(buffer, length)?;
    // SAFETY: the MQI's contract.
    let (mut md, mut pmo, body) = unsafe {
        (Borrowed::<MQMD>::new(md)?, Borrowed::<MQPMO>::new(pmo)?, structure::bytes(buffer, length)?)
    };
    let options = pmo.Options;
    check_options(connection, &pmo, &target)?;
    check_descriptor(&md)?;
    let properties = properties(connection, &pmo)?;

    let mut state = connection.state.lock();
    let (object, asynchronous_by_default) = match &target {
        PutTarget::Handle(handle) => {
            state.object(*handle).map(|o| (o.name.clone(), o.opened.asynchronous_by_default))?
        }
        PutTarget::Once(open) => (open.label().to_owned(), false),
    };
    require(length <= state.max_message_length, MQRC_DATA_LENGTH_ERROR)?;
    if options.has(MQPMO_NEW_MSG_ID) || md.MsgId == [0; 24] {
        md.MsgId = state.new_identifier();
    }
    if options.has(MQPMO_NEW_CORREL_ID) {
        md.CorrelId = state.new_identifier();
    }
    let ccsid = if md.CodedCharSetId == MQCCSI_Q_MGR { connection.plan.ccsid } else { md.CodedCharSetId };
    let content = Content { md: MQMD { CodedCharSetId: ccsid, ..*md }, body: body.to_vec(), properties };
    let mut put = Put { target, options, context: pmo.Context, asynchronous: false, content };
    let wanted =
        options.has(MQPMO_ASYNC_RESPONSE) || (asynchronous_by_default && !options.has(MQPMO_SYNC_RESPONSE));
    put.asynchronous =
        wanted && (options.has(MQPMO_SYNCPOINT) || !state.may_persist(&put)) && md.MsgFlags == MQMF_NONE;
    drop(state);

    let mut warning = MQRC_NONE;
    if let Reply::Put(accepted) = connection.call(&Request::Put(Box::new(put)), &object, options, length)? {
        *md = MQMD { CodedCharSetId: md.CodedCharSetId, ..accepted.md };
        pmo.ResolvedQName = field::padded(&accepted.resolved_name);
        pmo.ResolvedQMgrName = field::padded(&accepted.resolved_queue_manager);
        pmo.write_back();
        warning = accepted.warning;
    }
    md.write_back();
    Ok(warning)
}

fn check_options(connection: &InCall, pmo: &MQPMO, target: &PutTarget) -> Result<()> {
    let options = pmo.Options;
    let of_verb =
        if let PutTarget::Once(_) = target { MQPMO_ALTERNATE_USER_AUTHORITY } else { MQPMO_LOGICAL_ORDER };
    let consistent = [SYNCPOINT, RESPONSE, CONTEXT].into_iter().all(|group| options.at_most_one_of(group));
    require(
        consistent && options.only(SYNCPOINT | RESPONSE | CONTEXT | OTHER | of_verb),
        MQRC_OPTIONS_ERROR,
    )?;
    require(
        !options.has(MQPMO_LOGICAL_ORDER) || connection.reconnect == Reconnect::Off,
        MQRC_RECONNECT_INCOMPATIBLE,
    )?;
    require((MQACTP_NEW..=MQACTP_REPORT).contains(&pmo.Action), MQRC_ACTION_ERROR)?;
    if pmo.RecsPresent != 0 {
        return Err(not_modelled("distribution lists"));
    }
    if options.has(MQPMO_MD_FOR_OUTPUT_ONLY) || pmo.Action != MQACTP_NEW {
        return Err(not_modelled("composing a descriptor from message handles"));
    }
    Ok(())
}

fn check_descriptor(md: &MQMD) -> Result<()> {
    require((MQMT_SYSTEM_FIRST..=MQMT_APPL_LAST).contains(&md.MsgType), MQRC_MSG_TYPE_ERROR)?;
    require(md.Expiry == MQEI_UNLIMITED || (1..=999_999_999).contains(&md.Expiry), MQRC_EXPIRY_ERROR)?;
    require((MQFB_NONE..=MQFB_APPL_LAST).contains(&md.Feedback), MQRC_FEEDBACK_ERROR)?;
    require(md.Priority >= MQPRI_PRIORITY_AS_Q_DEF, MQRC_PRIORITY_ERROR)?;
    require(
        (MQPER_NOT_PERSISTENT..=MQPER_PERSISTENCE_AS_Q_DEF).contains(&md.Persistence),
        MQRC_PERSISTENCE_ERROR,
    )?;
    require(!md.Report.has(MQRO_REJECT_UNSUP_MASK), MQRC_REPORT_OPTIONS_ERROR)?;
    let needs_reply_queue = md.MsgType == MQMT_REQUEST || md.Report.has(NEEDS_REPLY_QUEUE);
    require(!needs_reply_queue || !field::text(&md.ReplyToQ).is_empty(), MQRC_MISSING_REPLY_TO_Q)
}

/// The original handle's properties, overridden by the new handle's.
fn properties(connection: &InCall, pmo: &MQPMO) -> Result<Vec<Property>> {
    let of = |handle| match handle {
        MQHM_NONE => Ok(Vec::new()),
        _ => connection.with_message_handle(handle, |handle| handle.properties.clone()),
    };
    let (mut properties, new) = (of(pmo.OriginalMsgHandle)?, of(pmo.NewMsgHandle)?);
    properties.retain(|property| new.iter().all(|other| other.name != property.name));
    properties.extend(new);
    Ok(properties)
}
