//! The header and PCF codecs: against structures written out field by field, and under random input.

mod bridges;
mod headers;
mod invariants;
mod pcf;
mod properties;
mod raw;
#[cfg(unix)]
mod text;
