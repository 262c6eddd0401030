//! The system's `iconv`, which has the code pages that MQ's messages come in.

use std::ffi::CString;
use std::{io, ptr};

/// Converts text from one character set to another.
#[derive(Debug)]
pub struct Converter(libc::iconv_t);

impl Converter {
    /// Gives `None` if the system does not know one of the names.
    pub fn new(from: &str, to: &str) -> Option<Self> {
        let (from, to) = (CString::new(from).ok()?, CString::new(to).ok()?);
        // SAFETY: both names end in a NUL.
        let descriptor = unsafe { libc::iconv_open(to.as_ptr(), from.as_ptr()) };
        (descriptor as isize != -1).then(|| Self(descriptor))
    }

    /// The error is the offset of the first byte that cannot be converted.
    pub fn convert(&mut self, input: &[u8]) -> Result<Vec<u8>, usize> {
        // SAFETY: with null buffers the call only resets the shift state.
        unsafe { libc::iconv(self.0, ptr::null_mut(), ptr::null_mut(), ptr::null_mut(), ptr::null_mut()) };
        let (mut next, mut left) = (input.as_ptr().cast_mut().cast(), input.len());
        let mut output = Vec::<u8>::new();
        loop {
            output.reserve(left + 16);
            let spare = output.spare_capacity_mut();
            let (mut end, mut room) = (spare.as_mut_ptr().cast(), spare.len());
            // A last call with no input returns a stateful code page to its first state.
            let is_last = left == 0;
            let source = if is_last { ptr::null_mut() } else { &raw mut next };
            // SAFETY: `left` bytes at `next` are only read, and the call writes all but `room` of the spare capacity.
            let (outcome, error) = unsafe {
                let outcome = libc::iconv(self.0, source, &mut left, &mut end, &mut room);
                let error = io::Error::last_os_error();
                output.set_len(output.capacity() - room);
                (outcome as isize, error)
            };
            match outcome {
                -1 if error.raw_os_error() != Some(libc::E2BIG) => return Err(input.len() - left),
                0.. if is_last => return Ok(output),
                _ => {}
            }
        }
    }
}

impl Drop for Converter {
    fn drop(&mut self) {
        // SAFETY: the descriptor is open, and nothing else has it.
        unsafe { libc::iconv_close(self.0) };
    }
}
