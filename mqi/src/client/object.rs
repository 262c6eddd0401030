//! What the application has open, kept so that it can be opened again on a new link.

use std::sync::{Arc, Mutex};

use mqi_sys::*;

use super::attributes::{self, DEFINITION_TYPE, DefinitionType};
use super::buffer::BufferSize;
use super::callbacks::Consumer;
use crate::engine::Restorable;
use crate::types::{Error, ErrorKind, Event, OpenOptions, Reason, Result, field, lock};
use crate::verbs::{Link, ObjectName, PropertyHandles, SubscribeRequest};

/// After this many attempts, one object that is in use no longer holds up the whole connection.
const MOST_REFUSALS: u32 = 10;

#[derive(Clone)]
pub(super) enum Source {
    Open {
        object: ObjectName,
        options: MQLONG,
    },
    /// With no destination, MQ manages one.
    Subscribe {
        request: SubscribeRequest,
        destination: Option<Box<ObjectName>>,
    },
}

pub(super) struct Object {
    source: Source,
    pub(super) handle: MQHOBJ,
    pub(super) subscription: MQHOBJ,
    /// Shared with the application's queue, which reads it without waiting for the session.
    pub(super) name: Arc<Mutex<String>>,
    /// The name that MQ made up, if a model queue was opened.
    pub(super) dynamic_name: Option<MQCHAR48>,
    pub(super) close_options: MQLONG,
    pub(super) buffer: BufferSize,
    /// The count of breaks when a browse cursor was set, or a group was entered.
    pub(super) position: Option<u64>,
    pub(super) consumer: Option<Consumer>,
    refusals: u32,
}

impl Source {
    pub(super) fn open(mut object: ObjectName, options: &OpenOptions) -> Result<Self> {
        field::length("selector", &options.selector, MQ_SELECTOR_LENGTH as usize)?;
        object.selector.clone_from(&options.selector);
        object.alternate_user = field::text("alternate user", options.alternate_user.trim())?;
        if let Some(name) = &options.dynamic_name {
            object.dynamic_name = field::name("dynamic queue name", name)?;
        }
        Ok(Self::Open { object, options: options.to_flags()? })
    }
}

impl Restorable for Object {
    fn restore(
        &mut self,
        link: Link,
        handles: &mut PropertyHandles,
        connection: u64,
    ) -> Result<Option<Event>> {
        let old = self.label();
        let outcome = self.open(link).and_then(|()| {
            self.consumer.as_ref().map_or(Ok(()), |consumer| consumer.register(link, self.handle, handles))
        });
        match (outcome, &self.source) {
            (Err(error), _) if error.is_interruption() => Err(error),
            // The old connection can hold an exclusive queue until the queue manager notices the break.
            (Err(error), _) if error.kind() == ErrorKind::Transient && self.refusals < MOST_REFUSALS => {
                self.refusals += 1;
                Err(error)
            }
            (Err(error), _) => Ok(Some(Event::NotRestored { connection, object: old, error })),
            (Ok(()), Source::Subscribe { request, .. }) if request.options & MQSO_DURABLE == 0 => {
                Ok(Some(Event::Resubscribed { connection, topic: old }))
            }
            (Ok(()), _) => {
                let new = self.label();
                Ok((new != old).then_some(Event::DynamicQueueReplaced { connection, old, new }))
            }
        }
    }

    fn forget_handles(&mut self) {
        (self.handle, self.subscription) = (MQHO_UNUSABLE_HOBJ, MQHO_UNUSABLE_HOBJ);
    }

    fn has_consumer(&self) -> bool {
        self.consumer.is_some()
    }
}

impl Object {
    pub(super) fn new(link: Link, source: Source, name: &str) -> Result<Self> {
        let mut object = Self {
            source,
            handle: MQHO_UNUSABLE_HOBJ,
            subscription: MQHO_UNUSABLE_HOBJ,
            name: Arc::new(Mutex::new(name.to_owned())),
            dynamic_name: None,
            close_options: MQCO_NONE,
            buffer: BufferSize::default(),
            position: None,
            consumer: None,
            refusals: 0,
        };
        object.open(link)?;
        Ok(object)
    }

    pub(super) fn can_reopen(&self) -> bool {
        matches!(self.source, Source::Open { .. }) && self.dynamic_name.is_none() && self.consumer.is_none()
    }

    pub(super) fn source_with(&self, access: &OpenOptions) -> Result<Option<Source>> {
        let (object, options) = match &self.source {
            Source::Open { object, options } => (object, options & MQOO_ALTERNATE_USER_AUTHORITY),
            Source::Subscribe { destination: Some(object), .. } => (&**object, 0),
            Source::Subscribe { .. } => return Ok(None),
        };
        let object = ObjectName { name: self.dynamic_name.unwrap_or(object.name), ..object.clone() };
        Ok(Some(Source::Open { object, options: options | access.to_flags()? }))
    }

    /// Fails, once, if a break has come since the handle took its place in the queue or in a group.
    pub(super) fn check_position(&mut self, breaks: u64) -> Result<()> {
        match self.position.take_if(|then| *then != breaks) {
            Some(_) => Err(Error::new(
                ErrorKind::PositionLost,
                format_args!("a reconnect reset the browse cursor or the open group of {}", self.label()),
            )),
            None => Ok(()),
        }
    }

    fn label(&self) -> String {
        lock(&self.name).clone()
    }

    pub(super) fn open(&mut self, link: Link) -> Result<()> {
        let label = self.label();
        self.open_source(link).inspect(|()| self.refusals = 0).map_err(|error| error.on(label))
    }

    fn open_source(&mut self, link: Link) -> Result<()> {
        match &mut self.source {
            Source::Open { object, options } => {
                if let Some(name) = self.dynamic_name {
                    let survivor = ObjectName { name, ..object.clone() };
                    if is_permanent(link, name)? {
                        self.handle = link.open(&survivor, *options)?.0;
                        return Ok(());
                    }
                }
                let name;
                (self.handle, name) = link.open(object, *options)?;
                if object.kind == MQOT_Q && field::read(&name) != field::read(&object.name) {
                    *lock(&self.name) = field::read(&name).into_owned();
                    self.dynamic_name = Some(name);
                }
            }
            Source::Subscribe { request, destination } => {
                let options = MQOO_INPUT_AS_Q_DEF | MQOO_FAIL_IF_QUIESCING | MQOO_NO_READ_AHEAD;
                let provided = destination
                    .as_ref()
                    .map(|queue| link.open(queue, options))
                    .transpose()?
                    .map(|(handle, _)| handle);
                (self.handle, self.subscription) = link
                    .subscribe(request, provided.unwrap_or(MQHO_NONE))
                    .inspect_err(|_| drop(provided.map(|handle| link.close(handle, MQCO_NONE))))?;
                if request.options & MQSO_DURABLE != 0 {
                    // Making it anew, as on another queue manager, would hide that its publications are elsewhere.
                    request.options = request.options & !(MQSO_CREATE | MQSO_ALTER) | MQSO_RESUME;
                }
            }
        }
        Ok(())
    }

    /// `options` apply to the subscription if there is one, else to the queue.
    pub(super) fn close(&mut self, link: Link, mut options: MQLONG) -> Result<()> {
        for handle in [&mut self.subscription, &mut self.handle] {
            if *handle != MQHO_UNUSABLE_HOBJ {
                link.close(*handle, std::mem::replace(&mut options, MQCO_NONE))?;
                *handle = MQHO_UNUSABLE_HOBJ;
            }
        }
        Ok(())
    }

    pub(super) fn close_for_good(&mut self, link: Link) -> Result<()> {
        if !link.is_connected() && self.close_options != MQCO_NONE {
            let problem = format!(
                "{} was closed during an outage; if it is permanent, it is left behind",
                self.label()
            );
            return Err(Error::new(ErrorKind::Transient, problem));
        }
        self.close(link, self.close_options).map_err(|error| error.on(self.label()))
    }
}

/// A temporary queue can outlive its connection for a moment, so being there is not enough.
fn is_permanent(link: Link, queue: MQCHAR48) -> Result<bool> {
    match attributes::inquire_once(link, &ObjectName::new(MQOT_Q, queue), DEFINITION_TYPE) {
        Ok(definition) => Ok(definition != DefinitionType::TemporaryDynamic),
        Err(error) if error.is(Reason::UNKNOWN_OBJECT_NAME) || error.is(Reason(MQRC_Q_DELETED)) => Ok(false),
        Err(error) => Err(error),
    }
}
