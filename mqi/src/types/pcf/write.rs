//! From PCF to bytes.

use mqi_sys::{MQCCSI_DEFAULT, pcf};

use super::{MAX_DEPTH, Parameter, Parameters, Pcf, Text, Value, structure_name};
use crate::types::headers::error::{CodecError, Problem};
use crate::types::headers::wire::Writer;
use crate::types::{Ccsid, Encoding, Result};

pub(super) fn message(message: &Pcf, encoding: Encoding) -> Result<Vec<u8>, CodecError> {
    let mut writer = header(message, encoding).map_err(|problem| problem.of("MQCFH"))?;
    parameters(&mut writer, &message.parameters, 0)?;
    Ok(writer.finish())
}

fn header(message: &Pcf, encoding: Encoding) -> Result<Writer, Problem> {
    let mut writer = Writer::new(encoding)?;
    writer.int(message.kind);
    writer.int(pcf::MQCFH_STRUC_LENGTH);
    writer.int(message.version);
    writer.int(message.code);
    writer.int(message.sequence);
    writer.int(if message.last { pcf::MQCFC_LAST } else { pcf::MQCFC_NOT_LAST });
    writer.int(message.completion);
    writer.int(message.reason.0);
    writer.size(message.iter().len())?;
    Ok(writer)
}

fn parameters(writer: &mut Writer, list: &Parameters, depth: usize) -> Result<(), CodecError> {
    for item in list {
        let here = |problem: Problem| problem.of(structure_name(kind(&item.value)));
        parameter(writer, item).map_err(here)?;
        match &item.value {
            Value::Group(members) if depth < MAX_DEPTH => parameters(writer, members, depth + 1)?,
            Value::Group(_) => return Err(here(Problem::TooDeep(MAX_DEPTH))),
            _ => {}
        }
    }
    Ok(())
}

fn kind(value: &Value) -> i32 {
    match value {
        Value::Int(_) => pcf::MQCFT_INTEGER,
        Value::Int64(_) => pcf::MQCFT_INTEGER64,
        Value::Ints(_) => pcf::MQCFT_INTEGER_LIST,
        Value::Int64s(_) => pcf::MQCFT_INTEGER64_LIST,
        Value::Text(_) => pcf::MQCFT_STRING,
        Value::Texts(_) => pcf::MQCFT_STRING_LIST,
        Value::Bytes(_) => pcf::MQCFT_BYTE_STRING,
        Value::IntFilter(..) => pcf::MQCFT_INTEGER_FILTER,
        Value::TextFilter(..) => pcf::MQCFT_STRING_FILTER,
        Value::BytesFilter(..) => pcf::MQCFT_BYTE_STRING_FILTER,
        Value::Group(_) => pcf::MQCFT_GROUP,
    }
}

fn parameter(writer: &mut Writer, parameter: &Parameter) -> Result<(), Problem> {
    let start = writer.position();
    writer.int(kind(&parameter.value));
    let length = writer.length_field();
    writer.int(parameter.id);
    match &parameter.value {
        Value::Int(value) => writer.int(*value),
        Value::Int64(value) => {
            writer.int(0); // Reserved
            writer.int64(*value);
        }
        Value::Ints(values) => {
            writer.size(values.len())?;
            values.iter().for_each(|&value| writer.int(value));
        }
        Value::Int64s(values) => {
            writer.size(values.len())?;
            values.iter().for_each(|&value| writer.int64(value));
        }
        Value::Text(value) => text(writer, value)?,
        Value::Texts(list) => {
            ccsid(writer, list.ccsid);
            writer.size(list.count)?;
            writer.size(list.width)?;
            writer.bytes(&list.bytes);
        }
        Value::Bytes(value) => string(writer, value)?,
        Value::IntFilter(operator, value) => {
            writer.int(operator.0);
            writer.int(*value);
        }
        Value::TextFilter(operator, value) => {
            writer.int(operator.0);
            text(writer, value)?;
        }
        Value::BytesFilter(operator, value) => {
            writer.int(operator.0);
            string(writer, value)?;
        }
        Value::Group(members) => writer.size(members.iter().len())?,
    }
    writer.align(0);
    writer.fill(length, start)
}

fn string(writer: &mut Writer, bytes: &[u8]) -> Result<(), Problem> {
    writer.size(bytes.len())?;
    writer.bytes(bytes);
    Ok(())
}

fn text(writer: &mut Writer, text: &Text) -> Result<(), Problem> {
    ccsid(writer, text.ccsid());
    string(writer, text.as_bytes())
}

/// UTF-8 is left to the message descriptor, as IBM's own clients leave the character set of their strings.
fn ccsid(writer: &mut Writer, ccsid: Ccsid) {
    writer.int(if ccsid == Ccsid::UTF_8 { MQCCSI_DEFAULT } else { ccsid.0 });
}
