//! Text in the MQI's fixed-width fields.

use crate::types::{Error, Result};

/// Pads `value` with blanks. `what` names it in the error.
pub(crate) fn text<const N: usize>(what: &str, value: &str) -> Result<[u8; N]> {
    let mut field = [b' '; N];
    field[..length(what, value, N)? as usize].copy_from_slice(value.as_bytes());
    Ok(field)
}

/// The length of a value that MQ takes by pointer. The error never shows the value, which may be secret.
pub(crate) fn length(what: &str, value: &str, limit: usize) -> Result<i32> {
    if value.contains('\0') {
        return Err(Error::invalid(format_args!("the {what} holds a NUL character, where MQ would cut it")));
    }
    match i32::try_from(value.len()) {
        Ok(length) if value.len() <= limit => Ok(length),
        _ => Err(Error::invalid(format_args!("the {what} is {} bytes long; MQ allows {limit}", value.len()))),
    }
}

/// An object name, which may be blank. Blanks around it are padding, as they are to MQ.
pub(crate) fn optional_name<const N: usize>(what: &str, value: &str) -> Result<[u8; N]> {
    let value = value.trim();
    let field = text(what, value)?;
    match value.chars().find(|&c| !c.is_ascii_alphanumeric() && !"._/%*".contains(c)) {
        Some(bad) => Err(Error::invalid(format_args!(
            "the {what} {value:?} holds {bad:?}; MQ names use letters, digits and . _ / %"
        ))),
        None => Ok(field),
    }
}

pub(crate) fn name<const N: usize>(what: &str, value: &str) -> Result<[u8; N]> {
    if value.trim().is_empty() {
        return Err(Error::invalid(format_args!("the {what} is empty")));
    }
    optional_name(what, value)
}

/// The field up to its first NUL, without trailing blanks.
pub(crate) fn read(field: &[u8]) -> std::borrow::Cow<'_, str> {
    let end = field.iter().position(|&byte| byte == 0).unwrap_or(field.len());
    String::from_utf8_lossy(field[..end].trim_ascii_end())
}

pub(crate) fn read_optional(field: &[u8]) -> Option<String> {
    Some(read(field)).filter(|text| !text.is_empty()).map(Into::into)
}
