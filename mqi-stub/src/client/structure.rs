//! Reading and writing the caller's structures, never beyond the version that they state.

use std::mem::offset_of;
use std::ptr;

use mqi::Ccsid;
use mqi_sys::*;

use crate::reason::{Reason, Result, require};

/// An MQI structure that starts with an eye-catcher and a version.
///
/// # Safety
/// Every bit pattern must be a valid value, and `ENDS` must lie within the type.
pub(super) unsafe trait Structure: Copy + Default {
    const ERROR: Reason;
    const STRUC_ID: Option<[u8; 4]>;
    const VERSION_OFFSET: usize = 4;
    /// Where each version ends, from version 1.
    const ENDS: &[usize];
}

/// Lists, for each structure, the first field of each version after the first.
macro_rules! structures {
    ($($name:ident $id:ident $error:ident [$($first:ident)*];)*) => {$(
        // SAFETY: these structures hold only integers, byte arrays and raw pointers.
        unsafe impl Structure for $name {
            const ERROR: Reason = $error;
            const STRUC_ID: Option<[u8; 4]> = Some($id);
            const ENDS: &[usize] = &[$(offset_of!($name, $first),)* size_of::<$name>()];
        }
    )*};
}

structures! {
    MQBMHO MQBMHO_STRUC_ID MQRC_BMHO_ERROR [];
    MQBNO MQBNO_STRUC_ID MQRC_BNO_ERROR [];
    MQCBD MQCBD_STRUC_ID MQRC_CBD_ERROR [];
    MQCMHO MQCMHO_STRUC_ID MQRC_CMHO_ERROR [];
    MQCNO MQCNO_STRUC_ID MQRC_CNO_ERROR
        [ClientConnOffset ConnTag SSLConfigPtr ConnectionId CCDTUrlPtr ApplName BalanceParmsPtr];
    MQCSP MQCSP_STRUC_ID MQRC_CSP_ERROR [Reserved3 Reserved4];
    MQCTLO MQCTLO_STRUC_ID MQRC_CTLO_ERROR [];
    MQDMHO MQDMHO_STRUC_ID MQRC_DMHO_ERROR [];
    MQDMPO MQDMPO_STRUC_ID MQRC_DMPO_ERROR [];
    MQGMO MQGMO_STRUC_ID MQRC_GMO_ERROR [MatchOptions MsgToken Reserved2];
    MQIMPO MQIMPO_STRUC_ID MQRC_IMPO_ERROR [];
    MQMD MQMD_STRUC_ID MQRC_MD_ERROR [GroupId];
    MQMHBO MQMHBO_STRUC_ID MQRC_MHBO_ERROR [];
    MQOD MQOD_STRUC_ID MQRC_OD_ERROR [RecsPresent AlternateSecurityId ObjectString];
    MQPD MQPD_STRUC_ID MQRC_PD_ERROR [];
    MQPMO MQPMO_STRUC_ID MQRC_PMO_ERROR [RecsPresent OriginalMsgHandle];
    MQSCO MQSCO_STRUC_ID MQRC_SCO_ERROR
        [KeyResetCount EncryptionPolicySuiteB CertificateValPolicy CertificateLabel KeyRepoPasswordPtr HTTPSCertValidation];
    MQSD MQSD_STRUC_ID MQRC_SD_ERROR [];
    MQSMPO MQSMPO_STRUC_ID MQRC_SMPO_ERROR [];
    MQSRO MQSRO_STRUC_ID MQRC_SRO_ERROR [];
    MQSTS MQSTS_STRUC_ID MQRC_STS_ERROR [ObjectString];
}

// SAFETY: it holds only integers, byte arrays and raw pointers.
unsafe impl Structure for MQCD {
    const ERROR: Reason = MQRC_CD_ERROR;
    const STRUC_ID: Option<[u8; 4]> = None;
    const VERSION_OFFSET: usize = offset_of!(MQCD, Version);
    const ENDS: &[usize] = &[
        offset_of!(MQCD, UserIdentifier),
        offset_of!(MQCD, MsgRetryExit),
        offset_of!(MQCD, HeartbeatInterval),
        offset_of!(MQCD, ClusterPtr),
        offset_of!(MQCD, LongMCAUserIdLength),
        offset_of!(MQCD, SSLCipherSpec),
        offset_of!(MQCD, HdrCompList),
        offset_of!(MQCD, SharingConversations),
        offset_of!(MQCD, BatchDataLimit),
        offset_of!(MQCD, CertificateLabel),
        offset_of!(MQCD, SPLProtection),
        offset_of!(MQCD, QuantumSafeAlgorithm),
        size_of::<MQCD>(),
    ];
}

/// A copy of the caller's structure, with defaults beyond its version.
pub(super) struct Borrowed<T> {
    value: T,
    origin: *mut u8,
    length: usize,
}

impl<T: Structure> Borrowed<T> {
    /// # Safety
    /// A non-null `origin` must point to a structure as long as its version says, for as long as the result lives.
    pub(super) unsafe fn new(origin: PMQVOID) -> Result<Self> {
        let origin = origin.cast::<u8>();
        require(!origin.is_null(), T::ERROR)?;
        // SAFETY: even version 1 holds these two fields.
        let (id, version) = unsafe {
            (origin.cast::<[u8; 4]>().read(), origin.add(T::VERSION_OFFSET).cast::<MQLONG>().read_unaligned())
        };
        require(T::STRUC_ID.is_none_or(|expected| id == expected), T::ERROR)?;
        let index = usize::try_from(version).ok().and_then(|version| version.checked_sub(1));
        let length = *index.and_then(|index| T::ENDS.get(index)).ok_or(T::ERROR)?;
        let mut value = T::default();
        // SAFETY: both sides hold `length` bytes, and any bytes make a valid `T`.
        unsafe { ptr::copy_nonoverlapping(origin, (&raw mut value).cast(), length) };
        Ok(Self { value, origin, length })
    }

    /// Copies the output fields back to the caller.
    pub(super) fn write_back(&self) {
        // SAFETY: the caller's structure holds `length` bytes, and the MQI makes this one an output.
        unsafe { ptr::copy_nonoverlapping((&raw const self.value).cast(), self.origin, self.length) }
    }

    /// Resolves one of the structure's pointer and offset pairs, of which only one may be set.
    pub(super) fn locate<P>(&self, pointer: *mut P, offset: MQLONG, both: Reason) -> Result<Option<PMQVOID>> {
        locate(self.origin, pointer, offset, both)
    }

    /// Reads the text that a pointer, an offset and a length of this structure describe.
    pub(super) unsafe fn text<P>(
        &self,
        pointer: *mut P,
        offset: MQLONG,
        length: MQLONG,
        error: Reason,
    ) -> Result<Option<String>> {
        let start = self.locate(pointer, offset, error)?.unwrap_or(ptr::null_mut());
        let length = usize::try_from(length).map_err(|_| error)?;
        // SAFETY: the structure says that `length` bytes are there.
        let bytes = unsafe { bytes(start, length) }.map_err(|_| error)?;
        Ok((length > 0).then(|| String::from_utf8_lossy(bytes).into_owned()))
    }

    /// Reads one of the structure's variable-length strings.
    pub(super) unsafe fn string(&self, field: &MQCHARV, error: Reason) -> Result<String> {
        // SAFETY: passed on from the caller.
        unsafe { read_string(self.origin, field, error) }
    }

    /// Fills one of the structure's variable-length strings. Returns whether all of `text` fitted.
    pub(super) unsafe fn fill(
        &mut self,
        field: fn(&mut T) -> &mut MQCHARV,
        text: &str,
        error: Reason,
    ) -> Result<bool> {
        let field = field(&mut self.value);
        let Some(start) = locate(self.origin, field.VSPtr, field.VSOffset, error)? else {
            field.VSLength = text.len() as MQLONG;
            return Ok(true);
        };
        let room = if field.VSBufSize == 0 { field.VSLength } else { field.VSBufSize };
        let room = usize::try_from(room).map_err(|_| error)?;
        // SAFETY: the field says that there is this much room.
        unsafe { copy_out(start, room, text.as_bytes()) };
        field.VSLength = text.len() as MQLONG;
        Ok(text.len() <= room)
    }
}

impl<T> std::ops::Deref for Borrowed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> std::ops::DerefMut for Borrowed<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

fn locate<P>(base: *mut u8, pointer: *mut P, offset: MQLONG, both: Reason) -> Result<Option<PMQVOID>> {
    match (pointer.is_null(), offset) {
        (true, 0) => Ok(None),
        (true, _) => Ok(Some(base.wrapping_offset(offset as isize).cast())),
        (false, 0) => Ok(Some(pointer.cast())),
        (false, _) => Err(both),
    }
}

/// Reads an MQCHARV whose offset counts from `base`.
pub(super) unsafe fn read_string(base: *mut u8, field: &MQCHARV, error: Reason) -> Result<String> {
    let start = locate(base, field.VSPtr, field.VSOffset, error)?;
    let bytes = match (start, field.VSLength) {
        (_, 0) | (None, MQVS_NULL_TERMINATED) => return Ok(String::new()),
        // SAFETY: the field says that a NUL ends the string.
        (Some(start), MQVS_NULL_TERMINATED) => unsafe { std::ffi::CStr::from_ptr(start.cast()) }.to_bytes(),
        // SAFETY: the field says that this many bytes are there.
        (Some(start), length @ 1..) => unsafe { bytes(start, length as usize) }?,
        _ => return Err(error),
    };
    decode(bytes, field.VSCCSID).ok_or(error)
}

/// Decodes a name or a property value. MQCCSI_APPL is taken as UTF-8, or as Latin-1 where it cannot be.
pub(super) fn decode(bytes: &[u8], ccsid: MQLONG) -> Option<String> {
    let decoded = match ccsid {
        MQCCSI_APPL | MQCCSI_Q_MGR => Ccsid::UTF_8.decode(bytes).or_else(|_| Ccsid::LATIN_1.decode(bytes)),
        _ => Ccsid(ccsid).decode(bytes),
    };
    decoded.ok().map(String::from)
}

/// The length of a buffer, checked against its pointer.
pub(super) fn buffer_length(buffer: PMQVOID, length: MQLONG) -> Result<usize> {
    let length = usize::try_from(length).map_err(|_| MQRC_BUFFER_LENGTH_ERROR)?;
    require(length == 0 || !buffer.is_null(), MQRC_BUFFER_ERROR)?;
    Ok(length)
}

pub(super) unsafe fn bytes<'a>(start: PMQVOID, length: usize) -> Result<&'a [u8]> {
    if length == 0 {
        return Ok(&[]);
    }
    require(!start.is_null(), MQRC_BUFFER_ERROR)?;
    // SAFETY: the caller's buffer holds `length` bytes.
    Ok(unsafe { std::slice::from_raw_parts(start.cast(), length) })
}

/// Copies as much of `data` as there is room for.
pub(super) unsafe fn copy_out(buffer: PMQVOID, room: usize, data: &[u8]) {
    let length = data.len().min(room);
    if length > 0 {
        // SAFETY: the caller's buffer holds `room` bytes.
        unsafe { ptr::copy(data.as_ptr(), buffer.cast(), length) };
    }
}

/// An output parameter.
pub(super) struct Output<T>(ptr::NonNull<T>);

impl<T: Copy> Output<T> {
    /// # Safety
    /// A non-null `pointer` must be writable for as long as the result lives.
    pub(super) unsafe fn new(pointer: *mut T, if_null: Reason) -> Result<Self> {
        ptr::NonNull::new(pointer).map(Self).ok_or(if_null)
    }

    pub(super) fn set(&self, value: T) {
        // SAFETY: promised to `new`.
        unsafe { self.0.write_unaligned(value) }
    }

    /// Also returns the value that the caller passed in.
    ///
    /// # Safety
    /// As for `new`, and the value must be initialised.
    pub(super) unsafe fn with_input(pointer: *mut T, if_null: Reason) -> Result<(Self, T)> {
        // SAFETY: passed on from the caller.
        unsafe { Ok((Self::new(pointer, if_null)?, pointer.read_unaligned())) }
    }
}
