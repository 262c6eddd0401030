//! Bindings to IBM MQ's client library: everything in `cmqc.h` and `cmqxc.h` under IBM's names, the
//! [`pcf`] constants, and the table of [`Verbs`] that [`load`] fills at run time.
//!
//! Building needs no MQ installation, headers or libclang.
//!
//! | In C | Here |
//! |---|---|
//! | `MQMD md = {MQMD_DEFAULT};` | `let md = MQMD::DEFAULT;` |
//! | integer constants | [`MQLONG`], or [`MQHMSG`] for `MQHM_*` |
//! | character constants, `MQCHAR` | `u8` |
//! | string constants | `[u8; N]` with no terminator, so `md.Format = MQFMT_STRING` |
//!
//! ```no_run
//! use mqi_sys::*;
//!
//! let verbs = load(Flavor::Client)?;
//! let mut name = [b' '; 48];
//! let (mut hconn, mut completion, mut reason) = (MQHC_UNUSABLE_HCONN, MQCC_OK, MQRC_NONE);
//! // SAFETY: the name has the 48 bytes that MQCONN reads, and the rest point to live integers.
//! unsafe { (verbs.MQCONN)(name.as_mut_ptr(), &mut hconn, &mut completion, &mut reason) };
//! println!("{:?}", reason_name(reason));
//! # Ok::<(), LoadError>(())
//! ```
//!
//! # Features
//!
//! Both look for the client under `MQ_INSTALLATION_PATH`, or else in the platform's default folder.
//!
//! - `bindgen` generates the bindings from its headers. It needs libclang, and 32-bit targets need it.
//! - `link` links to its library at build time, and exports the verbs as plain functions too. The library
//!   is `libmqic_r`, or `libmqm_r` when built with `MQI_LINK_FLAVOR=server`.

#[cfg(not(any(target_pointer_width = "64", feature = "bindgen")))]
compile_error!("the pregenerated bindings are for 64-bit targets: enable the `bindgen` feature of mqi-sys");

#[cfg(unix)]
pub mod iconv;
mod loader;
mod platform;
mod verbs;

pub use bindings::*;
pub use loader::{Flavor, LoadError, load, load_from, path_of};
pub use platform::*;
pub use verbs::*;

#[allow(missing_docs, non_camel_case_types, non_snake_case, clippy::upper_case_acronyms)]
mod bindings {
    use core::ptr::null_mut;

    use crate::platform::*;

    include!(concat!(env!("MQI_SYS_BINDINGS"), "/constants.rs"));
    include!(concat!(env!("MQI_SYS_BINDINGS"), "/types.rs"));
    include!(concat!(env!("MQI_SYS_BINDINGS"), "/defaults.rs"));

    /// `text` followed by zeros, as C initialises an array.
    const fn padded<const N: usize>(text: &[u8]) -> [u8; N] {
        let mut field = [0; N];
        field.split_at_mut(text.len()).0.copy_from_slice(text);
        field
    }
}

/// The constants of programmable command formats, and the others that `cmqc.h` and `cmqxc.h` lack.
#[allow(missing_docs, non_upper_case_globals)]
pub mod pcf {
    use crate::MQLONG;

    include!("generated/pcf.rs");
}

/// The `MQRC_*` or `MQRCCF_*` name of a reason code.
///
/// ```
/// assert_eq!(mqi_sys::reason_name(2085), Some("MQRC_UNKNOWN_OBJECT_NAME"));
/// assert_eq!(mqi_sys::reason_name(3008), Some("MQRCCF_COMMAND_FAILED"));
/// assert_eq!(mqi_sys::reason_name(-1), None);
/// ```
pub fn reason_name(reason: MQLONG) -> Option<&'static str> {
    reasons::name(reason)
}

mod reasons {
    use crate::MQLONG;

    include!("generated/reasons.rs");

    pub(crate) fn name(reason: MQLONG) -> Option<&'static str> {
        NAMES.binary_search_by_key(&reason, |&(code, _)| code).ok().map(|index| NAMES[index].1)
    }
}
