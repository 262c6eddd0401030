//! MQOPEN, MQCLOSE, MQINQ and MQSET.

use mqi_sys::*;

use super::connection::{self, InCall};
use super::structure::{self, Borrowed, Output};
use crate::attributes::text_width;
use crate::reason::{Completion, Options, Result, not_modelled, require};
use crate::wire::{Attribute, INPUT, Open, Reply, Request};
use crate::{Verb, field};

const ACCESS: MQLONG = INPUT | MQOO_BROWSE | MQOO_OUTPUT | MQOO_INQUIRE | MQOO_SET;
const BIND: MQLONG = MQOO_BIND_ON_OPEN | MQOO_BIND_NOT_FIXED | MQOO_BIND_ON_GROUP;
const READ_AHEAD: MQLONG = MQOO_READ_AHEAD | MQOO_NO_READ_AHEAD;
const PUT_CONTEXT: MQLONG =
    MQOO_PASS_IDENTITY_CONTEXT | MQOO_PASS_ALL_CONTEXT | MQOO_SET_IDENTITY_CONTEXT | MQOO_SET_ALL_CONTEXT;
const OTHER: MQLONG = MQOO_SAVE_ALL_CONTEXT
    | MQOO_ALTERNATE_USER_AUTHORITY
    | MQOO_FAIL_IF_QUIESCING
    | MQOO_CO_OP
    | MQOO_RESOLVE_LOCAL_Q
    | MQOO_NO_MULTICAST;

impl InCall {
    /// Sends a call that acts on an open object.
    pub(super) fn call_on(
        &self,
        handle: MQHOBJ,
        request: &Request,
        options: MQLONG,
        length: usize,
    ) -> Result<Reply> {
        let name = self.state.lock().object(handle)?.name.clone();
        self.call(request, &name, options, length)
    }
}

pub(super) unsafe fn read_open(od: &Borrowed<MQOD>, options: MQLONG) -> Result<Open> {
    if od.RecsPresent != 0 {
        return Err(not_modelled("distribution lists"));
    }
    Ok(Open {
        object_type: od.ObjectType,
        name: field::text(&od.ObjectName),
        queue_manager: field::text(&od.ObjectQMgrName),
        dynamic_name: field::text(&od.DynamicQName),
        // SAFETY: the MQI's contract.
        topic_string: unsafe { od.string(&od.ObjectString, MQRC_OBJECT_STRING_ERROR) }?,
        // SAFETY: the MQI's contract.
        selector: unsafe { od.string(&od.SelectionString, MQRC_SELECTION_STRING_ERROR) }?,
        alternate_user: field::text(&od.AlternateUserId),
        options,
    })
}

fn check_open_options(options: MQLONG) -> Result<()> {
    let needs = |these, those| !options.has(these) || options.has(those);
    let valid = options.only(ACCESS | BIND | READ_AHEAD | PUT_CONTEXT | OTHER)
        && options.has(ACCESS)
        && [INPUT, BIND, READ_AHEAD].into_iter().all(|group| options.at_most_one_of(group))
        && needs(MQOO_SAVE_ALL_CONTEXT, INPUT)
        && needs(PUT_CONTEXT, MQOO_OUTPUT)
        && needs(MQOO_CO_OP, MQOO_BROWSE);
    require(valid, MQRC_OPTIONS_ERROR)
}

pub(super) unsafe fn mqopen(hconn: MQHCONN, od: PMQVOID, options: MQLONG, hobj: PMQHOBJ) -> Completion {
    let connection = connection::enter(hconn, Verb::Open)?;
    // SAFETY: the MQI's contract.
    let (mut od, hobj) = unsafe { (Borrowed::<MQOD>::new(od)?, Output::new(hobj, MQRC_HOBJ_ERROR)?) };
    hobj.set(MQHO_UNUSABLE_HOBJ);
    check_open_options(options)?;
    // SAFETY: the MQI's contract.
    let open = unsafe { read_open(&od, options) }?;
    let handle = connection.state.lock().free_object_handle(MQHO_NONE)?;
    let label = open.label().to_owned();
    let Reply::Opened(opened) = connection.call(&Request::Open(handle, open), &label, options, 0)? else {
        return Err(MQRC_UNEXPECTED_ERROR);
    };
    hobj.set(handle);

    if let Some(name) = &opened.created {
        od.ObjectName = field::padded(name);
    }
    let is_topic = opened.resolved_type == MQOT_TOPIC;
    od.ResolvedType = opened.resolved_type;
    od.ResolvedQName = field::padded(if is_topic { "" } else { &opened.resolved_name });
    od.ResolvedQMgrName = field::padded(&opened.resolved_queue_manager);
    if is_topic {
        // SAFETY: the MQI's contract.
        let _ = unsafe {
            od.fill(|od| &mut od.ResObjectString, &opened.resolved_name, MQRC_RES_OBJECT_STRING_ERROR)
        };
    }
    od.write_back();
    Ok(MQRC_NONE)
}

pub(super) unsafe fn mqclose(hconn: MQHCONN, hobj: PMQHOBJ, options: MQLONG) -> Completion {
    let connection = connection::enter(hconn, Verb::Close)?;
    // SAFETY: the MQI's contract.
    let (hobj, handle) = unsafe { Output::with_input(hobj, MQRC_HOBJ_ERROR) }?;
    let disposal = MQCO_DELETE | MQCO_DELETE_PURGE | MQCO_KEEP_SUB | MQCO_REMOVE_SUB;
    require(options.only(disposal | MQCO_QUIESCE) && options.at_most_one_of(disposal), MQRC_OPTIONS_ERROR)?;
    let result = connection.call_on(handle, &Request::Close(handle, options), options, 0);
    let _ = connection.deregister_consumer(handle, MQHO_UNUSABLE_HOBJ);
    let warning = if let Reply::Warning(reason) = result? { reason } else { MQRC_NONE };
    hobj.set(MQHO_UNUSABLE_HOBJ);
    Ok(warning)
}

/// The selectors of an MQINQ or MQSET, and the room given for their values.
unsafe fn read_selectors(
    count: MQLONG,
    selectors: PMQLONG,
    integers: (MQLONG, PMQLONG),
    text: (MQLONG, PMQCHAR),
) -> Result<(Vec<MQLONG>, usize, usize)> {
    require(count >= 0, MQRC_SELECTOR_COUNT_ERROR)?;
    require(count <= 256, MQRC_SELECTOR_LIMIT_EXCEEDED)?;
    require(count == 0 || !selectors.is_null(), MQRC_SELECTOR_ERROR)?;
    require(integers.0 >= 0, MQRC_INT_ATTR_COUNT_ERROR)?;
    require(integers.0 == 0 || !integers.1.is_null(), MQRC_INT_ATTRS_ARRAY_ERROR)?;
    require(text.0 >= 0, MQRC_CHAR_ATTR_LENGTH_ERROR)?;
    require(text.0 == 0 || !text.1.is_null(), MQRC_CHAR_ATTRS_ERROR)?;
    // SAFETY: the caller's array holds `count` selectors.
    let selectors: Vec<_> =
        (0..count as usize).map(|at| unsafe { selectors.add(at).read_unaligned() }).collect();
    require(
        selectors.iter().all(|selector| (MQIA_FIRST..=MQCA_LAST).contains(selector)),
        MQRC_SELECTOR_ERROR,
    )?;
    Ok((selectors, integers.0 as usize * size_of::<MQLONG>(), text.0 as usize))
}

#[allow(clippy::too_many_arguments, reason = "IBM's signature")]
pub(super) unsafe fn mqinq(
    hconn: MQHCONN,
    hobj: MQHOBJ,
    count: MQLONG,
    selectors: PMQLONG,
    integer_count: MQLONG,
    integers: PMQLONG,
    text_length: MQLONG,
    text: PMQCHAR,
) -> Completion {
    let connection = connection::enter(hconn, Verb::Inquire)?;
    // SAFETY: the MQI's contract.
    let (selectors, integer_room, text_room) =
        unsafe { read_selectors(count, selectors, (integer_count, integers), (text_length, text)) }?;
    let Reply::Attributes(values) =
        connection.call_on(hobj, &Request::Inquire(hobj, selectors.clone()), 0, 0)?
    else {
        return Err(MQRC_UNEXPECTED_ERROR);
    };
    let (mut integer_bytes, mut text_bytes) = (Vec::new(), Vec::new());
    for (&selector, value) in selectors.iter().zip(&values) {
        match (text_width(selector), value) {
            (Some(width), Some(Attribute::Text(value))) => {
                text_bytes.extend(value.bytes().chain(std::iter::repeat(b' ')).take(width))
            }
            (Some(width), _) => text_bytes.extend(std::iter::repeat_n(b'*', width)),
            (None, Some(Attribute::Integer(value))) => integer_bytes.extend(value.to_ne_bytes()),
            (None, _) => integer_bytes.extend(MQIAV_NOT_APPLICABLE.to_ne_bytes()),
        }
    }
    // SAFETY: the caller's arrays have this much room.
    unsafe {
        structure::copy_out(integers.cast(), integer_room, &integer_bytes);
        structure::copy_out(text.cast(), text_room, &text_bytes);
    }
    Ok(if values.contains(&None) {
        MQRC_SELECTOR_NOT_FOR_TYPE
    } else if integer_bytes.len() > integer_room {
        MQRC_INT_ATTR_COUNT_TOO_SMALL
    } else if text_bytes.len() > text_room {
        MQRC_CHAR_ATTRS_TOO_SHORT
    } else {
        MQRC_NONE
    })
}

#[allow(clippy::too_many_arguments, reason = "IBM's signature")]
pub(super) unsafe fn mqset(
    hconn: MQHCONN,
    hobj: MQHOBJ,
    count: MQLONG,
    selectors: PMQLONG,
    integer_count: MQLONG,
    integers: PMQLONG,
    text_length: MQLONG,
    text: PMQCHAR,
) -> Completion {
    let connection = connection::enter(hconn, Verb::Set)?;
    // SAFETY: the MQI's contract.
    let (selectors, mut integers, mut text) = unsafe {
        let (selectors, integer_room, text_room) =
            read_selectors(count, selectors, (integer_count, integers), (text_length, text))?;
        (
            selectors,
            structure::bytes(integers.cast(), integer_room)?,
            structure::bytes(text.cast(), text_room)?,
        )
    };
    let mut values = Vec::new();
    for selector in selectors {
        let value = if selector <= MQIA_LAST {
            let value;
            (value, integers) = integers.split_first_chunk().ok_or(MQRC_INT_ATTR_COUNT_ERROR)?;
            Attribute::Integer(MQLONG::from_ne_bytes(*value))
        } else {
            let width = text_width(selector).ok_or(MQRC_SELECTOR_ERROR)?;
            Attribute::Text(field::text(text.split_off(..width).ok_or(MQRC_CHAR_ATTR_LENGTH_ERROR)?))
        };
        values.push((selector, value));
    }
    connection.call_on(hobj, &Request::Set(hobj, values), 0, 0)?;
    Ok(MQRC_NONE)
}
