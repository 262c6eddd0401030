//! The table of verbs, and the two ways to fill it.

#![allow(non_snake_case)]

use std::ffi::c_void;
use std::mem::transmute;
use std::ptr::NonNull;

use crate::bindings::*;
use crate::platform::*;

macro_rules! functions {
    (
        verbs { $(pub fn $verb:ident($($name:ident: $ty:ty),* $(,)?);)* }
        for_exits { $($for_exits:tt)* }
    ) => {
        /// The entry points of one MQI implementation. IBM's reference describes each call's contract.
        #[derive(Clone, Copy, Debug)]
        pub struct Verbs {
            $(
                #[doc = concat!("The `", stringify!($verb), "` call.")]
                pub $verb: unsafe extern "C" fn($($name: $ty),*),
            )*
        }

        impl Verbs {
            /// Fills the table from `symbol`, or names the first verb that it lacks.
            ///
            /// # Safety
            ///
            /// Each address must be that of the named MQI function, and stay so for good.
            pub(crate) unsafe fn resolve(
                symbol: impl Fn(&str) -> Option<NonNull<c_void>>,
            ) -> Result<Self, &'static str> {
                let address = |verb| symbol(verb).or_else(|| substitute(verb)).ok_or(verb);
                Ok(Self {
                    $($verb: {
                        let address = address(stringify!($verb))?;
                        // SAFETY: the caller vouches for the address, and the signature is from IBM's header.
                        unsafe { transmute::<NonNull<c_void>, unsafe extern "C" fn($($ty),*)>(address) }
                    },)*
                })
            }
        }

        #[cfg(feature = "link")]
        pub(crate) static LINKED: Verbs = Verbs { $($verb),* };

        #[cfg(feature = "link")]
        #[allow(missing_docs)]
        unsafe extern "C" {
            $(pub fn $verb($($name: $ty),*);)*
            $($for_exits)*
        }
    };
}

include!(concat!(env!("MQI_SYS_BINDINGS"), "/functions.rs"));

/// A client cannot coordinate a global unit of work, so its library need not export MQBEGIN.
fn substitute(verb: &str) -> Option<NonNull<c_void>> {
    unsafe extern "C" fn refuse_begin(_: MQHCONN, _: PMQVOID, completion: PMQLONG, reason: PMQLONG) {
        // SAFETY: MQBEGIN's contract has the caller pass both for writing.
        unsafe { (*completion, *reason) = (MQCC_FAILED, MQRC_ENVIRONMENT_ERROR) };
    }
    NonNull::new(refuse_begin as *mut c_void).filter(|_| verb == "MQBEGIN")
}
