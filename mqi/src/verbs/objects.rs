use mqi_sys::*;

use super::{Link, call, length, variable, void};
use crate::types::{Address, Reason, Result};

/// What an MQOD names.
#[derive(Clone)]
pub(crate) struct ObjectName {
    pub(crate) kind: MQLONG,
    pub(crate) name: MQCHAR48,
    pub(crate) queue_manager: MQCHAR48,
    pub(crate) dynamic_name: MQCHAR48,
    pub(crate) alternate_user: MQCHAR12,
    pub(crate) topic: String,
    pub(crate) selector: String,
}

impl ObjectName {
    pub(crate) const fn new(kind: MQLONG, name: MQCHAR48) -> Self {
        Self {
            kind,
            name,
            queue_manager: MQOD::DEFAULT.ObjectQMgrName,
            dynamic_name: MQOD::DEFAULT.DynamicQName,
            alternate_user: MQOD::DEFAULT.AlternateUserId,
            topic: String::new(),
            selector: String::new(),
        }
    }

    pub(crate) const QUEUE_MANAGER: Self = Self::new(MQOT_Q_MGR, MQOD::DEFAULT.ObjectName);

    pub(crate) fn of_queue(address: &Address) -> Result<Self> {
        let (name, queue_manager) = address.to_fields()?;
        Ok(Self { queue_manager, ..Self::new(MQOT_Q, name) })
    }

    /// The result points into `self`.
    pub(super) fn descriptor(&self) -> Result<MQOD> {
        let has_strings = self.kind == MQOT_TOPIC || !self.selector.is_empty();
        Ok(MQOD {
            Version: if has_strings { MQOD_VERSION_4 } else { MQOD_VERSION_1 },
            ObjectType: self.kind,
            ObjectName: self.name,
            ObjectQMgrName: self.queue_manager,
            DynamicQName: self.dynamic_name,
            AlternateUserId: self.alternate_user,
            ObjectString: variable(&self.topic)?,
            SelectionString: variable(&self.selector)?,
            ..MQOD::DEFAULT
        })
    }
}

/// What an MQSD asks for.
#[derive(Clone)]
pub(crate) struct SubscribeRequest {
    pub(crate) options: MQLONG,
    pub(crate) topic: ObjectName,
    pub(crate) name: String,
    pub(crate) user_data: String,
    pub(crate) expiry: MQLONG,
    pub(crate) correlation_id: MQBYTE24,
    pub(crate) priority: MQLONG,
    pub(crate) level: MQLONG,
}

impl Link {
    /// Gives the handle and the object's name, which MQ makes up when a model queue is opened.
    pub(crate) fn open(self, object: &ObjectName, options: MQLONG) -> Result<(MQHOBJ, MQCHAR48)> {
        let mut descriptor = object.descriptor()?;
        let mut handle = MQHO_UNUSABLE_HOBJ;
        // SAFETY: the descriptor's strings are input only, and borrowed from `object`.
        unsafe { call!(self.verbs, MQOPEN(self.handle, void(&mut descriptor), options, &mut handle)) }?;
        Ok((handle, descriptor.ObjectName))
    }

    pub(crate) fn close(self, mut object: MQHOBJ, options: MQLONG) -> Result<Reason> {
        // SAFETY: `object` is a live local.
        unsafe { call!(self.verbs, MQCLOSE(self.handle, &mut object, options)) }
    }

    /// Opens an object for the length of `job`.
    pub(crate) fn with_open<T>(
        self,
        object: &ObjectName,
        options: MQLONG,
        job: impl FnOnce(MQHOBJ) -> Result<T>,
    ) -> Result<T> {
        let (handle, _) = self.open(object, options | MQOO_FAIL_IF_QUIESCING)?;
        let outcome = job(handle);
        let closed = self.close(handle, MQCO_NONE);
        outcome.and_then(|value| closed.map(|_| value))
    }

    /// Gives the destination's handle, which MQ makes for a managed subscription, and the subscription's.
    pub(crate) fn subscribe(self, request: &SubscribeRequest, mut queue: MQHOBJ) -> Result<(MQHOBJ, MQHOBJ)> {
        let mut descriptor = MQSD {
            Options: request.options,
            ObjectName: request.topic.name,
            ObjectString: variable(&request.topic.topic)?,
            SelectionString: variable(&request.topic.selector)?,
            SubName: variable(&request.name)?,
            SubUserData: variable(&request.user_data)?,
            SubExpiry: request.expiry,
            SubCorrelId: request.correlation_id,
            PubPriority: request.priority,
            SubLevel: request.level,
            AlternateUserId: request.topic.alternate_user,
            ..MQSD::DEFAULT
        };
        // On a resume MQ writes these two back, taking the input length as the room if none is stated.
        let mut writable =
            [request.topic.selector.clone().into_bytes(), request.user_data.clone().into_bytes()];
        for (string, bytes) in
            [&mut descriptor.SelectionString, &mut descriptor.SubUserData].into_iter().zip(&mut writable)
        {
            if !bytes.is_empty() {
                string.VSPtr = bytes.as_mut_ptr().cast();
            }
        }
        let mut subscription = MQHO_UNUSABLE_HOBJ;
        // SAFETY: the descriptor's input strings are borrowed from `request`, and the others from `writable`.
        unsafe {
            call!(self.verbs, MQSUB(self.handle, void(&mut descriptor), &mut queue, &mut subscription))
        }?;
        Ok((queue, subscription))
    }

    /// Gives the number of retained publications that were sent.
    pub(crate) fn request_publications(self, subscription: MQHOBJ) -> Result<MQLONG> {
        let mut options = MQSRO { Options: MQSRO_FAIL_IF_QUIESCING, ..MQSRO::DEFAULT };
        // SAFETY: `options` is a whole MQSRO.
        unsafe {
            call!(self.verbs, MQSUBRQ(self.handle, subscription, MQSR_ACTION_PUBLICATION, void(&mut options)))
        }?;
        Ok(options.NumPubs)
    }

    pub(crate) fn inquire(
        self,
        object: MQHOBJ,
        mut selector: MQLONG,
        numbers: &mut [MQLONG],
        text: &mut [u8],
    ) -> Result<Reason> {
        let (count, room) = (length(numbers.len())?, length(text.len())?);
        let (numbers, text) = (numbers.as_mut_ptr(), text.as_mut_ptr());
        // SAFETY: there is one selector, and each array is as long as its count says.
        unsafe { call!(self.verbs, MQINQ(self.handle, object, 1, &mut selector, count, numbers, room, text)) }
    }

    pub(crate) fn set(
        self,
        object: MQHOBJ,
        mut selector: MQLONG,
        numbers: &mut [MQLONG],
        text: &mut [u8],
    ) -> Result<Reason> {
        let (count, room) = (length(numbers.len())?, length(text.len())?);
        let (numbers, text) = (numbers.as_mut_ptr(), text.as_mut_ptr());
        // SAFETY: there is one selector, and each array is as long as its count says.
        unsafe { call!(self.verbs, MQSET(self.handle, object, 1, &mut selector, count, numbers, room, text)) }
    }
}
