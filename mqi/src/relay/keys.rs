//! A relay's checkpoint: the text of each row's key, and a NUL.

use std::str::FromStr;

use crate::types::{Error, Result};

pub(super) fn encode<Id: FromStr + ToString>(key: &str) -> Result<Vec<u8>> {
    if key.len() < 1024 && !key.contains('\0') && key.parse().is_ok_and(|id: Id| id.to_string() == key) {
        return Ok([key.as_bytes(), &[0]].concat());
    }
    Err(Error::invalid("a row's key must parse back from its text, which has under 1,024 bytes and no NUL"))
}

pub(super) fn decode<Id: FromStr>(value: &[u8]) -> Option<Vec<Id>> {
    std::str::from_utf8(value).ok()?.strip_suffix('\0')?.split('\0').map(|key| key.parse().ok()).collect()
}
