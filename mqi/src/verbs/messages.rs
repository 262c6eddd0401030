use mqi_sys::*;

use super::{Link, ObjectName, call, input, length, void};
use crate::types::{Error, Reason, Result, Verb};

/// What an MQPMO asks for.
#[derive(Clone, Copy)]
pub(crate) struct PutRequest {
    pub(crate) options: MQLONG,
    pub(crate) context: MQHOBJ,
    pub(crate) properties: MQHMSG,
}

/// What MQ says of a put.
pub(crate) struct Accepted {
    pub(crate) warning: Reason,
    pub(crate) queue: MQCHAR48,
    pub(crate) queue_manager: MQCHAR48,
}

impl Accepted {
    fn new(warning: Reason, options: &MQPMO) -> Self {
        Self { warning, queue: options.ResolvedQName, queue_manager: options.ResolvedQMgrName }
    }
}

impl PutRequest {
    fn to_mqpmo(self) -> MQPMO {
        MQPMO {
            Version: if self.properties == MQHM_NONE { MQPMO_VERSION_1 } else { MQPMO_VERSION_3 },
            Options: self.options,
            Context: self.context,
            OriginalMsgHandle: self.properties,
            ..MQPMO::DEFAULT
        }
    }
}

impl Link {
    pub(crate) fn put(
        self,
        object: MQHOBJ,
        descriptor: &mut MQMD,
        request: PutRequest,
        body: &[u8],
    ) -> Result<Accepted> {
        let options = &mut request.to_mqpmo();
        let size = length(body.len())?;
        // SAFETY: both structures are whole and hold no pointers but nulls. The library only reads the body.
        unsafe {
            call!(self.verbs, MQPUT(self.handle, object, void(descriptor), void(options), size, input(body)))
        }
        .map(|warning| Accepted::new(warning, options))
    }

    pub(crate) fn put_one(
        self,
        object: &ObjectName,
        descriptor: &mut MQMD,
        request: PutRequest,
        body: &[u8],
    ) -> Result<Accepted> {
        let (mut object, options) = (object.descriptor()?, &mut request.to_mqpmo());
        let size = length(body.len())?;
        // SAFETY: as for `put`; the object descriptor's strings are borrowed for the call.
        unsafe {
            call!(
                self.verbs,
                MQPUT1(self.handle, void(&mut object), void(descriptor), void(options), size, input(body))
            )
        }
        .map(|warning| Accepted::new(warning, options))
    }

    /// Replaces `body` with up to `room` bytes of a message. Gives the warning and the message's whole length.
    ///
    /// An empty queue is given as a warning, since it is no error and must not cost an allocation.
    pub(crate) fn get(
        self,
        object: MQHOBJ,
        descriptor: &mut MQMD,
        options: &mut MQGMO,
        body: &mut Vec<u8>,
        room: usize,
    ) -> Result<(Reason, usize)> {
        body.clear();
        let room = room.min(body.capacity()).min(MQLONG::MAX as usize) as MQLONG;
        let (mut whole, mut code, mut reason) = (0, MQCC_FAILED, MQRC_UNEXPECTED_ERROR);
        let buffer = body.as_mut_ptr().cast();
        // SAFETY: both structures are whole and hold no pointers, and `body` has capacity for `room` bytes.
        unsafe {
            (self.verbs.MQGET)(
                self.handle,
                object,
                void(descriptor),
                void(options),
                room,
                buffer,
                &mut whole,
                &mut code,
                &mut reason,
            );
        }
        let whole = whole.max(0);
        let mut filled = whole.min(room);
        if code != MQCC_OK {
            match reason {
                MQRC_NO_MSG_AVAILABLE | MQRC_TRUNCATED_MSG_FAILED => {
                    return Ok((Reason(reason), whole as usize));
                }
                _ if code != MQCC_WARNING => return Err(Error::call(Verb::MQGET, Reason(reason))),
                // Conversion can leave a truncated message shorter than its buffer.
                _ if options.ReturnedLength >= 0 => filled = filled.min(options.ReturnedLength),
                _ => {}
            }
        }
        // SAFETY: `filled` is within the capacity whatever the library claims, and the library wrote that much.
        unsafe { body.set_len(filled as usize) };
        Ok((if code == MQCC_OK { Reason::NONE } else { Reason(reason) }, whole as usize))
    }
}
