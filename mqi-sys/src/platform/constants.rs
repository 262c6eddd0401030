// Included rather than a module, so that the ABI tests can evaluate it for other platforms too.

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
