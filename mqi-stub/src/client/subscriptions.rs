//! MQSUB and MQSUBRQ.

use std::time::Duration;

use mqi_sys::*;

use super::connection;
use super::structure::{Borrowed, Output};
use crate::reason::{Completion, Options, Result, not_modelled, require};
use crate::wire::{Reconnect, Reply, Request, Subscribe};
use crate::{Verb, field};

const ACCESS: MQLONG = MQSO_CREATE | MQSO_RESUME | MQSO_ALTER;
const EXCLUSIVE_OPTIONS: [MQLONG; 3] = [
    MQSO_WILDCARD_CHAR | MQSO_WILDCARD_TOPIC,
    MQSO_FIXED_USERID | MQSO_ANY_USERID,
    MQSO_READ_AHEAD | MQSO_NO_READ_AHEAD,
];
const UNMODELLED: MQLONG = MQSO_GROUP_SUB | MQSO_SET_IDENTITY_CONTEXT;
const OTHER: MQLONG = MQSO_DURABLE
    | MQSO_MANAGED
    | MQSO_NO_MULTICAST
    | MQSO_PUBLICATIONS_ON_REQUEST
    | MQSO_NEW_PUBLICATIONS_ONLY
    | MQSO_FAIL_IF_QUIESCING
    | MQSO_ALTERNATE_USER_AUTHORITY
    | MQSO_SET_CORREL_ID
    | MQSO_SCOPE_QMGR;

fn check(sd: &MQSD) -> Result<()> {
    let options = sd.Options;
    let known = EXCLUSIVE_OPTIONS.into_iter().fold(ACCESS | UNMODELLED | OTHER, |known, group| known | group);
    let consistent = EXCLUSIVE_OPTIONS.into_iter().all(|group| options.at_most_one_of(group));
    require(options.only(known) && options.has(ACCESS) && consistent, MQRC_OPTIONS_ERROR)?;
    require(options.at_most_one_of(MQSO_MANAGED | MQSO_SET_CORREL_ID), MQRC_OPTIONS_ERROR)?;
    require(sd.SubExpiry == MQEI_UNLIMITED || sd.SubExpiry > 0, MQRC_EXPIRY_ERROR)?;
    if options.has(UNMODELLED) || sd.SubLevel != 1 {
        return Err(not_modelled("grouped subscriptions, their levels, or their identity context"));
    }
    Ok(())
}

pub(super) unsafe fn mqsub(hconn: MQHCONN, sd: PMQVOID, hobj: PMQHOBJ, hsub: PMQHOBJ) -> Completion {
    let connection = connection::enter(hconn, Verb::Subscribe)?;
    // SAFETY: the MQI's contract.
    let (mut sd, (hobj, provided), hsub) = unsafe {
        (
            Borrowed::<MQSD>::new(sd)?,
            Output::with_input(hobj, MQRC_HOBJ_ERROR)?,
            Output::new(hsub, MQRC_HOBJ_ERROR)?,
        )
    };
    check(&sd)?;
    let options = sd.Options;
    // SAFETY: an MQSD points to the strings that its fields name.
    let mut request = unsafe {
        Subscribe {
            options,
            name: sd.string(&sd.SubName, MQRC_SUB_NAME_ERROR)?,
            topic_object: field::text(&sd.ObjectName),
            topic_string: sd.string(&sd.ObjectString, MQRC_OBJECT_STRING_ERROR)?,
            selector: sd.string(&sd.SelectionString, MQRC_SELECTION_STRING_ERROR)?,
            user_data: sd.string(&sd.SubUserData, MQRC_SUB_USER_DATA_ERROR)?,
            correlation_id: sd.SubCorrelId,
            priority: sd.PubPriority,
            lifetime: u64::try_from(sd.SubExpiry).ok().map(|tenths| Duration::from_millis(tenths * 100)),
            ..Subscribe::default()
        }
    };
    let outlives_handle = options.has(MQSO_DURABLE | MQSO_RESUME | MQSO_ALTER);
    require(!outlives_handle || !request.name.is_empty(), MQRC_SUB_NAME_ERROR)?;
    let durable = options.has(MQSO_DURABLE) || !options.has(MQSO_CREATE);
    require(!durable || connection.reconnect != Reconnect::AnyQueueManager, MQRC_RECONNECT_Q_MGR_REQD)?;

    let mut state = connection.state.lock();
    request.handle = state.free_object_handle(MQHO_NONE)?;
    if provided == MQHO_NONE || options.has(MQSO_MANAGED) {
        request.managed_handle = Some(state.free_object_handle(request.handle)?);
    } else {
        let queue = state.object(provided)?;
        require(queue.opened.resolved_type == MQOT_Q, MQRC_HOBJ_ERROR)?;
        request.destination = Some(queue.name.clone());
    }
    drop(state);

    let (handle, managed_handle, label) =
        (request.handle, request.managed_handle, request.label().to_owned());
    let Reply::Subscribed(subscribed) =
        connection.call(&Request::Subscribe(Box::new(request)), &label, options, 0)?
    else {
        return Err(MQRC_UNEXPECTED_ERROR);
    };
    hsub.set(handle);
    if let Some(queue) = managed_handle.filter(|_| subscribed.queue.is_some()) {
        hobj.set(queue);
    }
    sd.Options |= subscribed.options;
    sd.SubCorrelId = subscribed.correlation_id;
    // SAFETY: the MQI's contract. A string that does not fit is cut, and the call still succeeds.
    unsafe {
        let _ = sd.fill(|sd| &mut sd.ResObjectString, &subscribed.topic, MQRC_RES_OBJECT_STRING_ERROR);
        if options.has(MQSO_RESUME) && sd.SubUserData.VSBufSize > 0 {
            let _ = sd.fill(|sd| &mut sd.SubUserData, &subscribed.user_data, MQRC_SUB_USER_DATA_ERROR);
        }
    }
    sd.write_back();
    Ok(MQRC_NONE)
}

pub(super) unsafe fn mqsubrq(hconn: MQHCONN, hsub: MQHOBJ, action: MQLONG, sro: PMQVOID) -> Completion {
    let connection = connection::enter(hconn, Verb::SubscriptionRequest)?;
    // SAFETY: the MQI's contract, under which the options may be left out.
    let sro = (!sro.is_null()).then(|| unsafe { Borrowed::<MQSRO>::new(sro) }).transpose()?;
    let options = sro.as_ref().map_or(MQSRO_NONE, |sro| sro.Options);
    require(action == MQSR_ACTION_PUBLICATION, MQRC_ACTION_ERROR)?;
    require(options.only(MQSRO_FAIL_IF_QUIESCING), MQRC_OPTIONS_ERROR)?;
    let reply = connection.call_on(hsub, &Request::Publications(hsub, options), options, 0)?;
    if let (Reply::Count(count), Some(mut sro)) = (reply, sro) {
        sro.NumPubs = count;
        sro.write_back();
    }
    Ok(MQRC_NONE)
}
