//! From bytes to PCF. A count or a length is never trusted further than the bytes that back it.

use mqi_sys::{MQCCSI_DEFAULT, pcf};

use super::{MAX_DEPTH, Operator, Parameter, Parameters, Pcf, Text, TextList, Value, structure_name};
use crate::types::headers::error::{CodecError, Problem};
use crate::types::headers::wire::Reader;
use crate::types::{Ccsid, Encoding, Reason, Result};

/// Type and StrucLength, with which every structure starts.
const PREFIX: usize = 8;

/// Room for parameters is made in advance only up to here, since their count may be a lie.
const MAX_RESERVED: usize = 128;

/// Empty strings take no bytes, so nothing else limits how many a list can claim.
const MAX_EMPTY_STRINGS: usize = 256;

pub(super) fn message(bytes: &[u8], encoding: Encoding, ccsid: Ccsid) -> Result<Pcf, CodecError> {
    let in_header = |problem: Problem| problem.of("MQCFH");
    let mut reader = Reader::new(bytes, encoding).map_err(in_header)?;
    let (mut message, count) = header(&mut reader).map_err(in_header)?;
    message.parameters = parameters(&mut reader, count, ccsid, 0)?;
    // Zeros are the slack of a sender's buffer. Anything else is a parameter that we would lose.
    if reader.rest().iter().any(|&byte| byte != 0) {
        return Err(in_header(Problem::Trailing(reader.rest().len())));
    }
    Ok(message)
}

fn header(reader: &mut Reader) -> Result<(Pcf, usize), Problem> {
    let kind = reader.int()?;
    reader.int_in("StrucLength", pcf::MQCFH_STRUC_LENGTH..=pcf::MQCFH_STRUC_LENGTH)?;
    let message = Pcf {
        kind,
        version: reader.int_in("Version", pcf::MQCFH_VERSION_1..=pcf::MQCFH_CURRENT_VERSION)?,
        code: reader.int()?,
        sequence: reader.int()?,
        last: reader.int_in("Control", pcf::MQCFC_NOT_LAST..=pcf::MQCFC_LAST)? == pcf::MQCFC_LAST,
        completion: reader.int()?,
        reason: Reason(reader.int()?),
        parameters: Parameters::default(),
    };
    Ok((message, reader.size("ParameterCount", 0)?))
}

fn parameters(
    reader: &mut Reader,
    count: usize,
    ccsid: Ccsid,
    depth: usize,
) -> Result<Parameters, CodecError> {
    let mut list = Vec::with_capacity(count.min(MAX_RESERVED));
    for _ in 0..count {
        let kind = reader.int().map_err(|problem| problem.of(structure_name(pcf::MQCFT_NONE)))?;
        let here = |problem: Problem| problem.of(structure_name(kind));
        let length = reader.size("StrucLength", PREFIX).map_err(here)?;
        let mut body = reader.section(length - PREFIX).map_err(here)?;
        if kind != pcf::MQCFT_GROUP {
            list.extend(parameter(kind, body, ccsid).map_err(here)?);
        } else if depth < MAX_DEPTH {
            // A group's length does not cover its members, which follow it.
            let id = body.int().map_err(here)?;
            let count = body.size("ParameterCount", 0).map_err(here)?;
            list.push(Parameter { id, value: Value::Group(parameters(reader, count, ccsid, depth + 1)?) });
        } else {
            return Err(here(Problem::TooDeep(MAX_DEPTH)));
        }
    }
    // Parameters that were skipped leave room which many small groups would multiply.
    list.shrink_to_fit();
    Ok(Parameters(list))
}

/// Gives `None` for an unknown type, which need not even have an identifier.
fn parameter(kind: i32, mut body: Reader, ccsid: Ccsid) -> Result<Option<Parameter>, Problem> {
    let id = body.int();
    let body = &mut body;
    let value = match kind {
        pcf::MQCFT_INTEGER => Value::Int(body.int()?),
        pcf::MQCFT_INTEGER64 => {
            let _reserved = body.int()?;
            Value::Int64(body.int64()?)
        }
        pcf::MQCFT_INTEGER_LIST => Value::Ints(numbers(body, Reader::int)?),
        pcf::MQCFT_INTEGER64_LIST => Value::Int64s(numbers(body, Reader::int64)?),
        pcf::MQCFT_STRING => Value::Text(text(body, ccsid)?),
        pcf::MQCFT_STRING_LIST => Value::Texts(texts(body, ccsid)?),
        pcf::MQCFT_BYTE_STRING => Value::Bytes(string(body)?.into()),
        pcf::MQCFT_INTEGER_FILTER => Value::IntFilter(Operator(body.int()?), body.int()?),
        pcf::MQCFT_STRING_FILTER => Value::TextFilter(Operator(body.int()?), text(body, ccsid)?),
        pcf::MQCFT_BYTE_STRING_FILTER => Value::BytesFilter(Operator(body.int()?), string(body)?.into()),
        _ => return Ok(None),
    };
    Ok(Some(Parameter { id: id?, value }))
}

fn numbers<'a, T>(
    body: &mut Reader<'a>,
    next: impl Fn(&mut Reader<'a>) -> Result<T, Problem>,
) -> Result<Vec<T>, Problem> {
    let count = body.size("Count", 0)?;
    let mut items = body.section(count.saturating_mul(size_of::<T>()))?;
    let mut numbers = Vec::with_capacity(count);
    for _ in 0..count {
        numbers.push(next(&mut items)?);
    }
    Ok(numbers)
}

fn string<'a>(body: &mut Reader<'a>) -> Result<&'a [u8], Problem> {
    let length = body.size("the length of the value", 0)?;
    body.bytes(length)
}

fn text(body: &mut Reader, default: Ccsid) -> Result<Text, Problem> {
    let ccsid = ccsid(body, default)?;
    Ok(Text::new(string(body)?, ccsid))
}

fn texts(body: &mut Reader, default: Ccsid) -> Result<TextList, Problem> {
    let ccsid = ccsid(body, default)?;
    let count = body.size("Count", 0)?;
    let width = body.size("StringLength", usize::from(count > MAX_EMPTY_STRINGS))?;
    Ok(TextList { bytes: body.bytes(count.saturating_mul(width))?.into(), count, width, ccsid })
}

fn ccsid(body: &mut Reader, default: Ccsid) -> Result<Ccsid, Problem> {
    body.int().map(|stated| if stated == MQCCSI_DEFAULT { default } else { Ccsid(stated) })
}
