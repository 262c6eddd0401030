//! MQBUFMH and MQMHBUF: properties between a message handle and an MQRFH2.

use mqi_sys::*;

use super::properties::{read_name, with_handle};
use super::structure::{self, Borrowed, Output};
use crate::chain::{self, Chain};
use crate::reason::{Completion, Options, require};
use crate::{Verb, property};

pub(super) unsafe fn mqbufmh(
    hconn: MQHCONN,
    hmsg: MQHMSG,
    bmho: PMQVOID,
    md: PMQVOID,
    length: MQLONG,
    buffer: PMQVOID,
    data_length: PMQLONG,
) -> Completion {
    with_handle(hconn, hmsg, Verb::BufferToHandle, |handle| {
        let length = structure::buffer_length(buffer, length)?;
        // SAFETY: the MQI's contract.
        let (bmho, mut md, data, data_length) = unsafe {
            (
                Borrowed::<MQBMHO>::new(bmho)?,
                Borrowed::<MQMD>::new(md)?,
                structure::bytes(buffer, length)?,
                Output::new(data_length, MQRC_DATA_LENGTH_ERROR)?,
            )
        };
        require(bmho.Options.only(MQBMHO_DELETE_PROPERTIES), MQRC_OPTIONS_ERROR)?;
        let mut chain = Chain::parse(&md, data)?;
        data_length.set(length as MQLONG);
        let Some(properties) = chain.take_properties()? else { return Ok(MQRC_NONE) };
        handle.properties.retain(|old| properties.iter().all(|new| new.name != old.name));
        handle.properties.extend(properties);
        if bmho.Options.has(MQBMHO_DELETE_PROPERTIES) {
            let encoding = md.Encoding;
            let rest = chain.assemble(&mut md, mqi::Ccsid::UTF_8, encoding)?;
            // SAFETY: the caller's buffer holds `length` bytes.
            unsafe { structure::copy_out(buffer, length, &rest) };
            data_length.set(rest.len() as MQLONG);
            md.write_back();
        }
        Ok(MQRC_NONE)
    })
}

#[allow(clippy::too_many_arguments, reason = "IBM's signature")]
pub(super) unsafe fn mqmhbuf(
    hconn: MQHCONN,
    hmsg: MQHMSG,
    mhbo: PMQVOID,
    name: PMQVOID,
    md: PMQVOID,
    length: MQLONG,
    buffer: PMQVOID,
    data_length: PMQLONG,
) -> Completion {
    with_handle(hconn, hmsg, Verb::HandleToBuffer, |handle| {
        let room = structure::buffer_length(buffer, length)?;
        // SAFETY: the MQI's contract.
        let (mhbo, pattern, mut md, data_length) = unsafe {
            (
                Borrowed::<MQMHBO>::new(mhbo)?,
                read_name(name)?,
                Borrowed::<MQMD>::new(md)?,
                Output::new(data_length, MQRC_DATA_LENGTH_ERROR)?,
            )
        };
        require(mhbo.Options & !MQMHBO_DELETE_PROPERTIES == MQMHBO_PROPERTIES_IN_MQRFH2, MQRC_OPTIONS_ERROR)?;
        let (chosen, others): (Vec<_>, Vec<_>) = handle
            .properties
            .iter()
            .cloned()
            .partition(|property| property::name_matches(&pattern, property));
        require(!chosen.is_empty(), MQRC_PROPERTY_NOT_AVAILABLE)?;
        let mut chain = Chain { headers: Vec::new(), layout: chain::layout_of(&md), payload: Vec::new() };
        chain.add_properties(&chosen);
        let header = chain.assemble(&mut md, mqi::Ccsid::UTF_8, MQENC_NATIVE)?;
        data_length.set(header.len() as MQLONG);
        require(header.len() <= room, MQRC_PROPERTY_VALUE_TOO_BIG)?;
        // SAFETY: the caller's buffer has this much room.
        unsafe { structure::copy_out(buffer, room, &header) };
        md.write_back();
        if mhbo.Options.has(MQMHBO_DELETE_PROPERTIES) {
            handle.replace(others);
        }
        Ok(MQRC_NONE)
    })
}
