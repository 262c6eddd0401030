use std::thread::{self, ThreadId};

use mqi_sys::{MQGMO, MQMD, MQOP_STOP};

use super::objects::Objects;
use crate::events::Monitor;
use crate::message::PropertyHandles;
use crate::queue::Unconfirmed;
use crate::verbs::{Link, Registration, ReusedPutOptions};
use crate::{Error, Library, Reason, Result};

/// The current link and what hangs on it. Whoever holds it may call MQ.
pub(crate) struct Session {
    pub(crate) link: Link,
    /// Tells this link's events from those of earlier ones.
    pub(crate) link_number: u64,
    pub(super) event_handler: Option<Registration>,
    pub(crate) objects: Objects,
    pub(crate) handles: PropertyHandles,
    pub(crate) put_descriptor: MQMD,
    pub(crate) put_options: ReusedPutOptions,
    pub(crate) get_options: MQGMO,
    pub(crate) work: Work,
    pub(crate) unconfirmed: Unconfirmed,
    pub(crate) wanted_flow: Flow,
    pub(super) flow: Flow,
}

/// The connection's one unit of work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Work {
    Idle,
    /// `breaks` is the connection's count of breaks when the work began.
    Pending {
        breaks: u64,
        thread: ThreadId,
    },
    /// Backed out under its transaction, which must not go on to commit its second half.
    Doomed {
        thread: ThreadId,
    },
}

/// Whether MQ delivers to consumers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    Stopped,
    Suspended,
    Running,
}

impl Work {
    pub(crate) fn extend(&mut self, breaks: u64) {
        if *self == Self::Idle {
            *self = Self::Pending { breaks, thread: thread::current().id() };
        }
    }

    pub(crate) fn doom(&mut self) {
        if let Self::Pending { thread, .. } = *self {
            *self = Self::Doomed { thread };
        }
    }

    /// Fails as MQ would if the work has not survived, so that this does not rest on MQ noticing.
    pub(crate) fn check(self, verb: &'static str, breaks_now: u64) -> Result<()> {
        match self {
            Self::Idle => Ok(()),
            Self::Pending { breaks, .. } if breaks == breaks_now => Ok(()),
            _ => Err(Error::call(verb, Reason::BACKED_OUT)),
        }
    }

    pub(crate) fn owner(self) -> Option<ThreadId> {
        match self {
            Self::Idle => None,
            Self::Pending { thread, .. } | Self::Doomed { thread } => Some(thread),
        }
    }
}

impl Session {
    pub(super) fn new(library: Library) -> Self {
        Self {
            link: Link::unconnected(library),
            link_number: 0,
            event_handler: None,
            objects: Objects::default(),
            handles: PropertyHandles::default(),
            put_descriptor: MQMD::DEFAULT,
            put_options: ReusedPutOptions::new(),
            get_options: MQGMO::DEFAULT,
            work: Work::Idle,
            unconfirmed: Unconfirmed::None,
            wanted_flow: Flow::Stopped,
            flow: Flow::Stopped,
        }
    }

    /// Runs a call under syncpoint. `operation` also says whether it added to the unit of work.
    #[inline(always)]
    pub(crate) fn in_work<T>(
        &mut self,
        monitor: &Monitor,
        verb: &'static str,
        operation: impl FnOnce(&mut Self) -> Result<(T, bool)>,
    ) -> Result<T> {
        self.work.check(verb, monitor.breaks())?;
        let outcome = operation(self);
        // A refused call should have added nothing, but a needless MQBACK is the smaller risk.
        if outcome
            .as_ref()
            .map_or_else(|error| !error.reason().is_some_and(Reason::is_interruption), |(_, added)| *added)
        {
            self.work.extend(monitor.breaks());
        }
        outcome.map(|(value, _)| value)
    }

    /// Forgets every handle, so that none can act on a later link that reuses its number.
    pub(super) fn disconnect(&mut self) -> Result<()> {
        self.work.doom();
        self.objects.forget_handles();
        self.handles.release(self.link);
        // Until consumers are stopped, MQ can refuse the backout with 2500.
        if std::mem::replace(&mut self.flow, Flow::Stopped) != Flow::Stopped {
            drop(self.link.control(MQOP_STOP));
        }
        let outcome = self.link.disconnect();
        self.event_handler = None;
        outcome
    }
}
