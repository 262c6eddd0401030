//! Reason codes, as the stub passes them around.

use std::fmt::Display;
use std::io::Write;

use mqi_sys::{MQLONG, MQRC_FUNCTION_NOT_SUPPORTED};

pub(crate) type Reason = MQLONG;
pub(crate) type Result<T, E = Reason> = std::result::Result<T, E>;

/// How a verb ends: `Ok(MQRC_NONE)`, `Ok` with a warning, or `Err` with a failure.
pub(crate) type Completion = Result<Reason>;

pub(crate) fn require(condition: bool, otherwise: Reason) -> Result<()> {
    if condition { Ok(()) } else { Err(otherwise) }
}

/// Gives the cause on stderr, which stands in for MQ's error log.
pub(crate) fn explain(reason: Reason, cause: impl Display) -> Reason {
    let name = mqi_sys::reason_name(reason).unwrap_or("reason");
    // A closed stderr must not turn a reason code into a panic.
    let _ = writeln!(std::io::stderr(), "mqi-stub: {name} ({reason}): {cause}");
    reason
}

/// Refuses something that real MQ would do.
pub(crate) fn not_modelled(what: impl Display) -> Reason {
    explain(MQRC_FUNCTION_NOT_SUPPORTED, format_args!("the stub does not model {what}"))
}

/// Tests on a word of option bits.
pub(crate) trait Options {
    /// Whether any of `bits` is set.
    fn has(self, bits: MQLONG) -> bool;
    fn at_most_one_of(self, bits: MQLONG) -> bool;
    fn only(self, bits: MQLONG) -> bool;
}

impl Options for MQLONG {
    fn has(self, bits: MQLONG) -> bool {
        self & bits != 0
    }

    fn at_most_one_of(self, bits: MQLONG) -> bool {
        (self & bits).count_ones() <= 1
    }

    fn only(self, bits: MQLONG) -> bool {
        self & !bits == 0
    }
}
