//! Durations in a configuration file, such as `30s`.

use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::types::Result;

pub(super) fn parse<E: Error>(text: &str) -> Result<Duration, E> {
    // It would be read as months.
    if text.contains('M') {
        return Err(E::custom(format_args!("{text:?} is ambiguous; write minutes as m")));
    }
    humantime::parse_duration(text.trim())
        .map_err(|error| E::custom(format_args!("{text:?} is not a duration such as \"30s\": {error}")))
}

pub(crate) fn serialize<S: Serializer>(duration: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&humantime::format_duration(*duration))
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    let text = String::deserialize(deserializer).map_err(|error| {
        D::Error::custom(format_args!("a duration needs its unit, as in \"30s\": {error}"))
    })?;
    parse(&text)
}

#[derive(Serialize, Deserialize)]
pub(super) struct Written(#[serde(with = "self")] pub(super) Duration);
