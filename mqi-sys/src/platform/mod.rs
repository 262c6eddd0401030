//! What IBM's headers define differently from one platform to the next.

use crate::bindings::*;

/// A character. C's `char` is signed on some platforms and unsigned on others; MQ treats it as a byte.
pub type MQCHAR = u8;
/// A byte that is never converted between character sets.
pub type MQBYTE = u8;
/// A 32-bit integer, also where C's `long` has 64 bits.
pub type MQLONG = i32;
/// An unsigned 32-bit integer.
pub type MQULONG = u32;
/// A 64-bit integer, also where C's `long` has 32 bits.
pub type MQINT64 = i64;
/// An unsigned 64-bit integer.
pub type MQUINT64 = u64;

const WINDOWS: bool = cfg!(windows);
const BIG_ENDIAN: bool = cfg!(target_endian = "big");

include!("constants.rs");
