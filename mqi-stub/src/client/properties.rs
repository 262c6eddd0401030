//! Message handles and their properties. None of these verbs goes to the queue manager.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI64, Ordering};

use mqi_sys::*;
use parking_lot::Mutex;

use super::connection::{self, Connection};
use super::message_handle::{MessageHandle, MessageHandles};
use super::structure::{self, Borrowed, Output};
use crate::field::UTF_8;
use crate::property::{self, Property};
use crate::reason::{Completion, Options, Result, not_modelled, require};
use crate::{PropertyValue, Verb};

/// The handles made with MQHC_UNASSOCIATED_HCONN.
static UNASSOCIATED: Mutex<MessageHandles> = Mutex::new(BTreeMap::new());
/// Starts beyond 32 bits, so that a binding which narrows a handle is found out.
static NEXT_HANDLE: AtomicI64 = AtomicI64::new(1 << 40);

const RESERVED_FOLDERS: [&str; 6] = ["body", "jms", "mcd", "properties", "psc", "pscr"];

impl Connection {
    /// For a put or a get, which take unassociated handles too.
    pub(super) fn with_message_handle<T>(
        &self,
        handle: MQHMSG,
        action: impl FnOnce(&mut MessageHandle) -> T,
    ) -> Result<T> {
        match self.message_handles.lock().get_mut(&handle) {
            Some(handle) => Ok(action(handle)),
            None => UNASSOCIATED.lock().get_mut(&handle).map(action).ok_or(MQRC_HMSG_ERROR),
        }
    }
}

fn with_handles<T>(
    hconn: MQHCONN,
    verb: Verb,
    action: impl FnOnce(&mut MessageHandles) -> Result<T>,
) -> Result<T> {
    if hconn == MQHC_UNASSOCIATED_HCONN {
        return action(&mut UNASSOCIATED.lock());
    }
    action(&mut connection::enter(hconn, verb)?.message_handles.lock())
}

pub(super) fn with_handle(
    hconn: MQHCONN,
    handle: MQHMSG,
    verb: Verb,
    action: impl FnOnce(&mut MessageHandle) -> Completion,
) -> Completion {
    with_handles(hconn, verb, |handles| action(handles.get_mut(&handle).ok_or(MQRC_HMSG_ERROR)?))
}

pub(super) unsafe fn mqcrtmh(hconn: MQHCONN, cmho: PMQVOID, hmsg: PMQHMSG) -> Completion {
    with_handles(hconn, Verb::CreateMessageHandle, |handles| {
        // SAFETY: the MQI's contract.
        let (cmho, hmsg) = unsafe { (Borrowed::<MQCMHO>::new(cmho)?, Output::new(hmsg, MQRC_HMSG_ERROR)?) };
        require((MQCMHO_DEFAULT_VALIDATION..=MQCMHO_VALIDATE).contains(&cmho.Options), MQRC_OPTIONS_ERROR)?;
        let handle = NEXT_HANDLE.fetch_add(1, Ordering::Relaxed);
        let validates = cmho.Options != MQCMHO_NO_VALIDATION;
        handles.insert(handle, MessageHandle { properties: Vec::new(), validates, cursor: None });
        hmsg.set(handle);
        Ok(MQRC_NONE)
    })
}

pub(super) unsafe fn mqdltmh(hconn: MQHCONN, hmsg: PMQHMSG, dmho: PMQVOID) -> Completion {
    with_handles(hconn, Verb::DeleteMessageHandle, |handles| {
        // SAFETY: the MQI's contract.
        let (dmho, (hmsg, handle)) =
            unsafe { (Borrowed::<MQDMHO>::new(dmho)?, Output::with_input(hmsg, MQRC_HMSG_ERROR)?) };
        require(dmho.Options == MQDMHO_NONE, MQRC_OPTIONS_ERROR)?;
        handles.remove(&handle).ok_or(MQRC_HMSG_ERROR)?;
        hmsg.set(MQHM_UNUSABLE_HMSG);
        Ok(MQRC_NONE)
    })
}

pub(super) unsafe fn read_name(name: PMQVOID) -> Result<String> {
    require(!name.is_null(), MQRC_PROPERTY_NAME_ERROR)?;
    // SAFETY: a property name is an MQCHARV.
    let name = unsafe {
        let mut field = name.cast::<MQCHARV>().read_unaligned();
        // IBM's Node client leaves the offset uninitialised beside a pointer, so MQ evidently ignores it.
        field.VSOffset = if field.VSPtr.is_null() { field.VSOffset } else { 0 };
        structure::read_string(name.cast(), &field, MQRC_PROPERTY_NAME_ERROR)
    }?;
    require((1..=MQ_MAX_PROPERTY_NAME_LENGTH as usize).contains(&name.len()), MQRC_PROPERTY_NAME_LENGTH_ERR)?;
    if name.starts_with("Root.") {
        return Err(not_modelled("descriptor fields as properties"));
    }
    Ok(name)
}

/// The JMS synonyms that IBM lets the MQI set.
const SETTABLE_SYNONYMS: [&str; 5] =
    ["JMSCorrelationID", "JMSReplyTo", "JMSType", "JMSXGroupID", "JMSXGroupSeq"];

/// IBM's restrictions on property names. The JMS folders take only the names that JMS defines.
fn is_valid_name(name: &str) -> bool {
    let identifier = |part: &str| {
        let is_part = |c: char| c.is_alphanumeric() || "_$".contains(c);
        part.chars().all(is_part) && part.starts_with(|c: char| !c.is_numeric())
    };
    let stored = property::canonical_name(name);
    let folder = stored.split_once('.').map_or(String::new(), |(folder, _)| folder.to_lowercase());
    let defined =
        property::returned_name(stored) != stored || ["mcd.Msd", "mcd.Set", "mcd.Fmt"].contains(&stored);
    name.split('.').all(identifier)
        && !property::is_keyword(name)
        && (!name.starts_with("JMS") || SETTABLE_SYNONYMS.contains(&name))
        && (defined || !RESERVED_FOLDERS.contains(&folder.as_str()))
}

#[allow(clippy::too_many_arguments, reason = "IBM's signature")]
pub(super) unsafe fn mqsetmp(
    hconn: MQHCONN,
    hmsg: MQHMSG,
    smpo: PMQVOID,
    name: PMQVOID,
    pd: PMQVOID,
    type_code: MQLONG,
    length: MQLONG,
    value: PMQVOID,
) -> Completion {
    with_handle(hconn, hmsg, Verb::SetProperty, |handle| {
        // SAFETY: the MQI's contract.
        let (smpo, name, pd, bytes) = unsafe {
            let bytes = if length == MQVL_NULL_TERMINATED && type_code == MQTYPE_STRING && !value.is_null() {
                std::ffi::CStr::from_ptr(value.cast()).to_bytes()
            } else {
                structure::bytes(value, structure::buffer_length(value, length)?)?
            };
            (Borrowed::<MQSMPO>::new(smpo)?, read_name(name)?, Borrowed::<MQPD>::new(pd)?, bytes)
        };
        require(
            !name.contains('%') && (!handle.validates || is_valid_name(&name)),
            MQRC_PROPERTY_NAME_ERROR,
        )?;
        require([MQPD_NO_CONTEXT, MQPD_USER_CONTEXT].contains(&pd.Context), MQRC_PD_ERROR)?;
        let value = if type_code == MQTYPE_STRING {
            PropertyValue::String(structure::decode(bytes, smpo.ValueCCSID).ok_or(MQRC_SOURCE_CCSID_ERROR)?)
        } else {
            PropertyValue::from_bytes(type_code, bytes)?
        };
        let (support, context, copy_options) = (pd.Support, pd.Context, pd.CopyOptions);
        let property = Property { support, context, copy_options, ..Property::new(&name, value) };

        let (at, replaces) = match smpo.Options {
            MQSMPO_SET_FIRST => {
                handle.find(&name, 0).map_or((handle.properties.len(), false), |at| (at, true))
            }
            MQSMPO_APPEND_PROPERTY => (handle.properties.len(), false),
            MQSMPO_SET_PROP_UNDER_CURSOR => (handle.under_cursor()?, true),
            MQSMPO_SET_PROP_BEFORE_CURSOR => (handle.under_cursor()?, false),
            MQSMPO_SET_PROP_AFTER_CURSOR => (handle.under_cursor()? + 1, false),
            _ => return Err(MQRC_OPTIONS_ERROR),
        };
        handle.properties.splice(at..at + usize::from(replaces), [property]);
        Ok(MQRC_NONE)
    })
}

#[allow(clippy::too_many_arguments, reason = "IBM's signature")]
pub(super) unsafe fn mqinqmp(
    hconn: MQHCONN,
    hmsg: MQHMSG,
    impo: PMQVOID,
    name: PMQVOID,
    pd: PMQVOID,
    type_code: PMQLONG,
    length: MQLONG,
    buffer: PMQVOID,
    data_length: PMQLONG,
) -> Completion {
    with_handle(hconn, hmsg, Verb::InquireProperty, |handle| {
        // SAFETY: the MQI's contract.
        let (mut impo, pattern, pd, (type_code, wanted_type), data_length) = unsafe {
            (
                Borrowed::<MQIMPO>::new(impo)?,
                read_name(name)?,
                Output::new(pd.cast::<MQPD>(), MQRC_PD_ERROR)?,
                Output::with_input(type_code, MQRC_PROPERTY_TYPE_ERROR)?,
                Output::new(data_length, MQRC_DATA_LENGTH_ERROR)?,
            )
        };
        let (room, options) = (structure::buffer_length(buffer, length)?, impo.Options);
        let position = MQIMPO_INQ_NEXT | MQIMPO_INQ_PROP_UNDER_CURSOR;
        let known = position | MQIMPO_CONVERT_TYPE | MQIMPO_CONVERT_VALUE | MQIMPO_QUERY_LENGTH;
        require(options.only(known) && options.at_most_one_of(position), MQRC_OPTIONS_ERROR)?;
        let at = match &handle.cursor {
            _ if options.has(MQIMPO_INQ_PROP_UNDER_CURSOR) => handle.under_cursor()?,
            Some((earlier, at)) if options.has(MQIMPO_INQ_NEXT) && *earlier == pattern => {
                handle.find(&pattern, at + 1)?
            }
            _ => handle.find(&pattern, 0)?,
        };
        // The cursor moves even if the value does not fit, so a retry must ask for the property under it.
        handle.cursor = Some((pattern, at));
        let property = &handle.properties[at];

        let converts = options.has(MQIMPO_CONVERT_TYPE) && wanted_type != MQTYPE_AS_SET;
        let value = if converts { property.value.converted(wanted_type)? } else { property.value.clone() };
        let (bytes, warning) = lay_out(&value, &mut impo);
        let (support, context, copy_options) = (property.support, property.context, property.copy_options);
        pd.set(MQPD { Support: support, Context: context, CopyOptions: copy_options, ..MQPD::DEFAULT });
        type_code.set(value.type_code());
        data_length.set(bytes.len() as MQLONG);
        let name = property::returned_name(&property.name);
        // SAFETY: the MQI's contract.
        let name_fits = unsafe { impo.fill(|impo| &mut impo.ReturnedName, name, MQRC_IMPO_ERROR) }?;
        impo.write_back();
        require(name_fits, MQRC_PROPERTY_NAME_TOO_BIG)?;
        if !options.has(MQIMPO_QUERY_LENGTH) {
            // SAFETY: the caller's buffer has this much room.
            unsafe { structure::copy_out(buffer, room, &bytes) };
            require(bytes.len() <= room, MQRC_PROPERTY_VALUE_TOO_BIG)?;
        }
        Ok(warning)
    })
}

/// The value's bytes, in the character set asked for if it can be had.
fn lay_out(value: &PropertyValue, impo: &mut MQIMPO) -> (Vec<u8>, MQLONG) {
    (impo.ReturnedCCSID, impo.ReturnedEncoding) = (UTF_8, MQENC_NATIVE);
    if let PropertyValue::String(text) = value
        && impo.Options.has(MQIMPO_CONVERT_VALUE)
        && impo.RequestedCCSID != MQCCSI_APPL
    {
        let Ok(bytes) = mqi::Ccsid(impo.RequestedCCSID).encode(text) else {
            return (value.to_bytes(), MQRC_PROP_VALUE_NOT_CONVERTED);
        };
        impo.ReturnedCCSID = impo.RequestedCCSID;
        return (bytes, MQRC_NONE);
    }
    (value.to_bytes(), MQRC_NONE)
}

pub(super) unsafe fn mqdltmp(hconn: MQHCONN, hmsg: MQHMSG, dmpo: PMQVOID, name: PMQVOID) -> Completion {
    with_handle(hconn, hmsg, Verb::DeleteProperty, |handle| {
        // SAFETY: the MQI's contract.
        let (dmpo, name) = unsafe { (Borrowed::<MQDMPO>::new(dmpo)?, read_name(name)?) };
        require(!name.contains('%'), MQRC_PROPERTY_NAME_ERROR)?;
        let found = match dmpo.Options {
            MQDMPO_DEL_FIRST => handle.find(&name, 0),
            MQDMPO_DEL_PROP_UNDER_CURSOR => handle.under_cursor(),
            _ => return Err(MQRC_OPTIONS_ERROR),
        };
        let Ok(at) = found else { return Ok(MQRC_PROPERTY_NOT_AVAILABLE) };
        handle.properties.remove(at);
        // The next inquiry goes on with the property that followed.
        handle.cursor = handle.cursor.take().and_then(|(name, cursor)| {
            Some((name, if cursor >= at { cursor.checked_sub(1)? } else { cursor }))
        });
        Ok(MQRC_NONE)
    })
}
