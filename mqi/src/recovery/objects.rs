//! What the application has open, kept so that it can be opened again on a new link.

use std::sync::{Arc, Mutex};

use mqi_sys::*;

use crate::attributes::{self, DEFINITION_TYPE, DefinitionType};
use crate::consumer::Trouble;
use crate::message::PropertyHandles;
use crate::queue::BufferSize;
use crate::sync::lock;
use crate::verbs::{Link, ObjectName, Registration, SubscribeRequest};
use crate::{Error, ErrorKind, Event, GetOptions, Reason, Result, field};

/// After this many attempts, one object that is in use no longer holds up the whole connection.
const MOST_REFUSALS: u32 = 10;

/// An object's place in its connection, which outlasts its handles.
#[derive(Clone, Copy)]
pub(crate) struct Slot(usize);

#[derive(Clone)]
pub(crate) enum Source {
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

pub(crate) struct Object {
    source: Source,
    pub(crate) handle: MQHOBJ,
    pub(crate) subscription: MQHOBJ,
    /// Shared with the application's queue, which reads it without waiting for the session.
    pub(crate) name: Arc<Mutex<String>>,
    /// The name that MQ made up, if a model queue was opened.
    pub(crate) dynamic_name: Option<MQCHAR48>,
    pub(crate) close_options: MQLONG,
    pub(crate) buffer: BufferSize,
    /// The count of breaks when a browse cursor was set, or a group was entered.
    pub(crate) position: Option<u64>,
    pub(crate) consumer: Option<Consumer>,
    refusals: u32,
}

pub(crate) struct Consumer {
    pub(crate) registration: Registration,
    pub(crate) options: GetOptions,
    pub(crate) suspended: bool,
    pub(crate) trouble: Arc<Trouble>,
}

#[derive(Default)]
pub(crate) struct Objects {
    slots: Vec<Option<Object>>,
    free: Vec<usize>,
}

impl Objects {
    pub(crate) fn insert(&mut self, object: Object) -> Slot {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        self.slots[index] = Some(object);
        Slot(index)
    }

    pub(crate) fn remove(&mut self, slot: Slot) -> Option<Object> {
        self.slots[slot.0].take().inspect(|_| self.free.push(slot.0))
    }

    #[inline(always)]
    pub(crate) fn get(&mut self, slot: Slot) -> &mut Object {
        self.slots[slot.0].as_mut().expect("a slot is filled for as long as its queue lives")
    }

    /// The object with a live handle. One that a recovery could not restore is tried again here.
    #[inline(always)]
    pub(crate) fn usable(&mut self, slot: Slot, link: Link) -> Result<&mut Object> {
        let object = self.get(slot);
        if object.handle == MQHO_UNUSABLE_HOBJ {
            object.open(link)?;
        }
        Ok(object)
    }

    pub(super) fn consumers(&self) -> impl Iterator<Item = &Consumer> {
        self.slots.iter().flatten().filter_map(|object| object.consumer.as_ref())
    }

    pub(super) fn take_consumers(&mut self) -> Vec<Consumer> {
        self.slots.iter_mut().flatten().filter_map(|object| object.consumer.take()).collect()
    }

    pub(super) fn forget_handles(&mut self) {
        for object in self.slots.iter_mut().flatten() {
            (object.handle, object.subscription) = (MQHO_UNUSABLE_HOBJ, MQHO_UNUSABLE_HOBJ);
        }
    }

    /// Opens everything again, and returns what did not come back as it was.
    pub(super) fn restore(&mut self, link: Link, handles: &mut PropertyHandles) -> Result<Vec<Event>> {
        let mut losses = Vec::new();
        for object in self.slots.iter_mut().flatten() {
            let old = object.label();
            let outcome = object.open(link).and_then(|()| object.register_consumer(link, handles));
            match (outcome, &object.source) {
                (Err(error), _) if error.reason().is_some_and(Reason::is_interruption) => return Err(error),
                // The old connection can hold an exclusive queue until the queue manager notices the break.
                (Err(error), _)
                    if error.kind() == ErrorKind::Transient && object.refusals < MOST_REFUSALS =>
                {
                    object.refusals += 1;
                    return Err(error);
                }
                (Err(error), _) => {
                    object.consumer.iter().for_each(|consumer| consumer.trouble.raise(error.clone()));
                    losses.push(Event::NotRestored { object: old, error });
                }
                (Ok(()), Source::Subscribe { request, .. }) if request.options & MQSO_DURABLE == 0 => {
                    losses.push(Event::Resubscribed { topic: old });
                }
                (Ok(()), _) if object.label() != old => {
                    losses.push(Event::DynamicQueueReplaced { old, new: object.label() })
                }
                (Ok(()), _) => {}
            }
        }
        Ok(losses)
    }
}

impl Object {
    pub(crate) fn new(link: Link, source: Source, name: &str) -> Result<Self> {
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

    /// Fails, once, if a break has come since the handle took its place in the queue or in a group.
    pub(crate) fn check_position(&mut self, breaks: u64) -> Result<()> {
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

    #[cold]
    fn open(&mut self, link: Link) -> Result<()> {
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

    pub(crate) fn register_consumer(&self, link: Link, handles: &mut PropertyHandles) -> Result<()> {
        self.manage_consumer(link, handles, MQOP_REGISTER)?;
        match &self.consumer {
            Some(consumer) if consumer.suspended => self.manage_consumer(link, handles, MQOP_SUSPEND),
            _ => Ok(()),
        }
    }

    pub(crate) fn manage_consumer(
        &self,
        link: Link,
        handles: &mut PropertyHandles,
        operation: MQLONG,
    ) -> Result<()> {
        let Some(consumer) = &self.consumer else { return Ok(()) };
        let (descriptor, options) = consumer.options.for_consumer(link, handles)?;
        link.manage_consumer(operation, &consumer.registration, self.handle, descriptor, options).map(drop)
    }

    /// `options` apply to the subscription if there is one, else to the queue.
    pub(crate) fn close(&mut self, link: Link, mut options: MQLONG) -> Result<()> {
        for handle in [&mut self.subscription, &mut self.handle] {
            if *handle != MQHO_UNUSABLE_HOBJ {
                link.close(*handle, std::mem::replace(&mut options, MQCO_NONE))?;
                *handle = MQHO_UNUSABLE_HOBJ;
            }
        }
        Ok(())
    }

    pub(super) fn close_for_good(mut self, link: Link) -> Result<()> {
        if self.handle == MQHO_UNUSABLE_HOBJ && self.close_options != MQCO_NONE {
            log::warn!("{} was closed during an outage; if it is permanent, it is left behind", self.label());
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
