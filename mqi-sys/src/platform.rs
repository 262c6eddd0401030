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

/// The application type of programs on this platform.
pub const MQAT_DEFAULT: MQLONG = if WINDOWS { MQAT_WINDOWS_NT } else { MQAT_UNIX };
/// This platform.
pub const MQPL_NATIVE: MQLONG = if WINDOWS { MQPL_WINDOWS_NT } else { MQPL_UNIX };
/// The longest user identifier of a message channel agent.
pub const MQ_MCA_USER_ID_LENGTH: MQLONG = if WINDOWS { 64 } else { 12 };
/// How this machine represents numbers.
pub const MQENC_NATIVE: MQLONG = if BIG_ENDIAN { MQENC_NORMAL } else { MQENC_REVERSED };
/// The text to convert is in this machine's byte order.
pub const MQDCC_SOURCE_ENC_NATIVE: MQLONG =
    if BIG_ENDIAN { MQDCC_SOURCE_ENC_NORMAL } else { MQDCC_SOURCE_ENC_REVERSED };
/// The converted text is to be in this machine's byte order.
pub const MQDCC_TARGET_ENC_NATIVE: MQLONG =
    if BIG_ENDIAN { MQDCC_TARGET_ENC_NORMAL } else { MQDCC_TARGET_ENC_REVERSED };
