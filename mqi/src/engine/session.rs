//! The current link and what hangs on it.

use std::any::Any;

use super::unconfirmed::Unconfirmed;
use crate::engine::Flow;
use crate::types::{Event, Library, Reason, Result, metrics};
use crate::verbs::{Link, PropertyHandles, Registration};

/// Something that the application has open, which must be opened again on each new link.
pub(crate) trait Restorable: Any + Send {
    /// Gives the event to raise if it did not come back as it was. An error fails the whole attempt.
    fn restore(
        &mut self,
        link: Link,
        handles: &mut PropertyHandles,
        connection: u64,
    ) -> Result<Option<Event>>;

    /// Forgets the handles, so that none can act on a later link that reuses its number.
    fn forget_handles(&mut self);

    fn has_consumer(&self) -> bool;
}

/// An object's place in its connection, which outlasts its handles.
#[derive(Clone, Copy)]
pub(crate) struct Slot(usize);

#[derive(Default)]
pub(crate) struct Objects(Vec<Option<Box<dyn Restorable>>>);

impl Objects {
    pub(crate) fn insert(&mut self, object: impl Restorable) -> Slot {
        let index = self.0.iter().position(Option::is_none).unwrap_or_else(|| {
            self.0.push(None);
            self.0.len() - 1
        });
        self.0[index] = Some(Box::new(object));
        Slot(index)
    }

    pub(crate) fn get<T: Restorable>(&mut self, slot: Slot) -> &mut T {
        let object = self.0[slot.0].as_deref_mut().and_then(|object| (object as &mut dyn Any).downcast_mut());
        object.expect("a slot holds its object for as long as its queue lives")
    }

    pub(crate) fn remove(&mut self, slot: Slot) {
        self.0[slot.0] = None;
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Box<dyn Restorable>> {
        self.0.iter_mut().flatten()
    }
}

pub(crate) struct Session {
    pub(crate) link: Link,
    pub(crate) objects: Objects,
    pub(crate) handles: PropertyHandles,
    pub(crate) unconfirmed: Unconfirmed,
    pub(super) link_number: u64,
    pub(super) event_handler: Option<Registration>,
    pub(super) flow: Flow,
}

impl Session {
    pub(super) fn new(library: Library) -> Self {
        Self {
            link: Link::unconnected(library),
            objects: Objects::default(),
            handles: PropertyHandles::default(),
            unconfirmed: Unconfirmed::None,
            link_number: 0,
            event_handler: None,
            flow: Flow::Stopped,
        }
    }

    pub(super) fn back_out(&mut self) -> Result<()> {
        metrics::backed_out();
        if self.link.is_connected() {
            match self.link.back_out() {
                // MQ reconnected meanwhile, which backs out too.
                Err(error) if error.is(Reason::CALL_INTERRUPTED) || error.is(Reason::BACKED_OUT) => {}
                outcome => outcome?,
            }
        }
        // Failures of these puts must not count against the next transaction.
        self.unconfirmed.confirm_work(self.link).map(drop)
    }

    pub(super) fn stop_consumers(&mut self) -> Result<()> {
        match std::mem::replace(&mut self.flow, Flow::Stopped) {
            Flow::Stopped => Ok(()),
            _ => self.link.control(mqi_sys::MQOP_STOP).map(drop),
        }
    }

    pub(super) fn disconnect(&mut self) -> Result<()> {
        // Until consumers are stopped, MQ can refuse every other call with 2500.
        _ = self.stop_consumers();
        self.objects.iter_mut().for_each(|object| object.forget_handles());
        self.handles.release(self.link);
        let outcome = self.link.disconnect();
        self.event_handler = None;
        outcome
    }
}
