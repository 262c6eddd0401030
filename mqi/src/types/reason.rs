//! Reason codes.

use std::fmt;

/// Why a call or command ended as it did: an `MQRC_*` or `MQRCCF_*` code.
///
/// ```
/// assert_eq!(mqi::Reason(2085).to_string(), "MQRC_UNKNOWN_OBJECT_NAME (2085)");
/// ```
#[doc(alias = "MQRC")]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reason(pub i32);

impl Reason {
    /// IBM's name for the code, if it has one.
    pub fn name(self) -> Option<&'static str> {
        mqi_sys::reason_name(self.0)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name().unwrap_or("unknown reason"), self.0)
    }
}

impl fmt::Debug for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
