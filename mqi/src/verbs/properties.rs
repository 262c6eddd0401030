use mqi_sys::*;

use super::{Link, call, length, variable, void};
use crate::types::{Ccsid, Error, Reason, Result, Verb};

impl Link {
    pub(crate) fn create_message_handle(self, checks_names: bool) -> Result<MQHMSG> {
        let (mut options, mut message) = (MQCMHO::DEFAULT, MQHM_UNUSABLE_HMSG);
        if !checks_names {
            options.Options = MQCMHO_NO_VALIDATION;
        }
        // SAFETY: both pointers lead to live locals of the right type.
        unsafe { call!(self.verbs, MQCRTMH(self.handle, void(&mut options), &mut message)) }?;
        Ok(message)
    }

    pub(crate) fn delete_message_handle(self, mut message: MQHMSG) -> Result<Reason> {
        let mut options = MQDMHO::DEFAULT;
        // SAFETY: both pointers lead to live locals of the right type.
        unsafe { call!(self.verbs, MQDLTMH(self.handle, &mut message, void(&mut options))) }
    }

    /// `value` is a number, which is thus aligned as the library expects, or bytes.
    pub(crate) fn set_property<T: ?Sized>(
        self,
        message: MQHMSG,
        place: MQLONG,
        name: &str,
        kind: MQLONG,
        value: &T,
    ) -> Result<Reason> {
        let mut options = MQSMPO { Options: place, ValueCCSID: Ccsid::UTF_8.0, ..MQSMPO::DEFAULT };
        let (mut name, mut descriptor) = (variable(name)?, MQPD::DEFAULT);
        let size = length(size_of_val(value))?;
        let value =
            if size == 0 { std::ptr::null_mut() } else { std::ptr::from_ref(value).cast_mut().cast() };
        let (options, name, descriptor) = (void(&mut options), void(&mut name), void(&mut descriptor));
        // SAFETY: the structures are live locals. The name and the `size` bytes at `value` are only read.
        unsafe {
            call!(self.verbs, MQSETMP(self.handle, message, options, name, descriptor, kind, size, value))
        }
    }

    /// Calls `each` with every property's name, type, character set and value.
    ///
    /// `value` grows as needed; `name` must fit any name.
    pub(crate) fn read_properties(
        self,
        message: MQHMSG,
        name: &mut [u8],
        value: &mut Vec<u8>,
        mut each: impl FnMut(&[u8], MQLONG, Ccsid, &[u8]),
    ) -> Result<()> {
        let mut options = MQIMPO { RequestedCCSID: Ccsid::UTF_8.0, ..MQIMPO::DEFAULT };
        let (mut pattern, mut descriptor, name_room) = (variable("%")?, MQPD::DEFAULT, length(name.len())?);
        let mut position = MQIMPO_INQ_FIRST;
        loop {
            options.Options = position | MQIMPO_CONVERT_VALUE;
            options.ReturnedName =
                MQCHARV { VSPtr: name.as_mut_ptr().cast(), VSBufSize: name_room, ..variable("")? };
            let room = length(value.len())?;
            let (mut kind, mut size, mut code, mut reason) =
                (MQTYPE_AS_SET, 0, MQCC_FAILED, MQRC_UNEXPECTED_ERROR);
            // SAFETY: the structures are live locals, and each buffer is as long as its stated size.
            unsafe {
                (self.verbs.MQINQMP)(
                    self.handle,
                    message,
                    void(&mut options),
                    void(&mut pattern),
                    void(&mut descriptor),
                    &mut kind,
                    room,
                    value.as_mut_ptr().cast(),
                    &mut size,
                    &mut code,
                    &mut reason,
                );
            }
            position = MQIMPO_INQ_NEXT;
            let ccsid = match reason {
                _ if code == MQCC_OK => Ccsid::UTF_8,
                MQRC_PROPERTY_NOT_AVAILABLE => return Ok(()),
                MQRC_PROPERTY_VALUE_TOO_BIG | MQRC_PROP_VALUE_NOT_CONVERTED if size > room => {
                    value.resize(size as usize, 0);
                    position = MQIMPO_INQ_PROP_UNDER_CURSOR;
                    continue;
                }
                _ if code == MQCC_FAILED => return Err(Error::call(Verb::MQINQMP, Reason(reason))),
                MQRC_PROP_VALUE_NOT_CONVERTED => Ccsid(options.ReturnedCCSID),
                _ => Ccsid::UTF_8,
            };
            let name_length = (options.ReturnedName.VSLength.max(0) as usize).min(name.len());
            each(&name[..name_length], kind, ccsid, &value[..(size.max(0) as usize).min(value.len())]);
        }
    }
}
