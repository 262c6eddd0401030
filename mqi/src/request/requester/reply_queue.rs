//! Gets replies without losing a persistent one, and without waiting for the connection's unit of work.

use std::time::Duration;

use crate::client::attributes::{self, DEFINITION_TYPE, DefinitionType, Subject};
use crate::client::{Connection, Queue, UnitOfWork, Wait};
use crate::request::model::open_model;
use crate::request::{ReplyQueue, RequestOptions};
use crate::types::{Browse, Error, ErrorKind, GetOptions, Message, MessageId, OpenOptions, Result};

/// A handle on the reply queue.
pub(super) struct Replies {
    pub(super) queue: Queue,
    selector: String,
    /// `None` until it matters, since the administrator may have made the model a permanent one.
    is_temporary: Option<bool>,
    /// A second handle, opened when it is first needed.
    browser: Option<Result<Queue>>,
}

/// Gets that share one commit.
pub(super) struct Haul {
    /// How every reply is got.
    options: GetOptions,
    is_single: bool,
    work: Option<UnitOfWork>,
}

impl Haul {
    pub(super) fn new(request: &RequestOptions) -> Self {
        let options = GetOptions::no_wait().polling();
        let options = if request.is_unconverted { options.unconverted() } else { options };
        Self { options, is_single: request.syncpoint, work: None }
    }

    /// Whether another get would save a commit.
    pub(super) fn has_room(&self, queue: &Queue) -> bool {
        self.work.is_some() && !self.is_single && !queue.core.is_work_wanted()
    }

    /// Returns whether the replies have certainly left their queue.
    pub(super) fn commit(&mut self) -> bool {
        self.work.take().is_none_or(|work| work.commit(&Wait::new()).is_ok())
    }
}

impl Replies {
    pub(super) fn open(connection: &Connection, options: &RequestOptions) -> Result<Self> {
        let queue = match &options.replies {
            ReplyQueue::Permanent(name) => connection.open(name, &OpenOptions::new().input_exclusive())?,
            ReplyQueue::Shared(name) => connection.open(name, &OpenOptions::new().input_shared())?,
            ReplyQueue::Temporary(model) => {
                let options = OpenOptions::new().input_shared();
                open_model(connection, model, &options, "RequestOptions::replies(ReplyQueue::Temporary(..))")?
            }
        };
        let is_from_model = matches!(options.replies, ReplyQueue::Temporary(_));
        if !queue.purge_if_dynamic()? && is_from_model {
            // Treating it as private would discard other programs' replies.
            let problem = "is not a model queue; use it as a permanent or shared reply queue";
            return Err(Error::invalid(format_args!("{} {problem}", queue.name())));
        }
        let is_temporary = (!is_from_model).then_some(false);
        Ok(Self { queue, selector: String::new(), is_temporary, browser: None })
    }

    /// Another handle, which sees only what `selector` selects.
    pub(super) fn selecting(&self, selector: String) -> Result<Self> {
        let options = OpenOptions::new().input_shared().selector(&selector);
        let queue = self.queue.open_beside(&self.queue.name(), &options)?;
        Ok(Self { queue, selector, is_temporary: self.is_temporary, browser: None })
    }

    /// Whether the queue is known to hold nothing persistent, and to be emptied by a reconnect.
    pub(super) fn is_temporary(&mut self) -> bool {
        if self.is_temporary.is_none() {
            let name = self.queue.name();
            self.is_temporary =
                match attributes::inquire_about(&self.queue.core, Subject::Queue(&name), DEFINITION_TYPE) {
                    Ok(definition) => Some(definition == DefinitionType::TemporaryDynamic),
                    Err(error) => (error.kind() == ErrorKind::Fatal).then_some(false),
                };
        }
        self.is_temporary == Some(true)
    }

    /// Gets the reply with this correlation identifier, or any.
    pub(super) fn get(
        &mut self,
        haul: &mut Haul,
        key: Option<MessageId>,
        wait: Duration,
    ) -> Result<Option<Message>> {
        let options = key.into_iter().fold(haul.options.clone().with_wait(wait), GetOptions::correlation_id);
        let in_work = if haul.is_single { options.clone().syncpoint() } else { options.clone() };
        match self.queue.get_if_work_is_free(&in_work, &mut haul.work) {
            Err(error)
                if is_obstacle(&error) && haul.work.is_none() && self.queue.core.health().is_ready() =>
            {
                self.get_beside_work(&options)
            }
            outcome => outcome,
        }
    }

    /// Reads the reply first and removes it afterwards, so that a break between the two loses nothing.
    fn get_beside_work(&mut self, options: &GetOptions) -> Result<Option<Message>> {
        if self.is_temporary() {
            return self.queue.get(options.clone().no_syncpoint());
        }
        let access = OpenOptions::new().browse().selector(&self.selector);
        let open = || self.queue.open_beside(&self.queue.name(), &access);
        self.browser.take_if(|browser| match browser {
            Ok(browser) => browser.name() != self.queue.name(),
            Err(error) => error.kind() != ErrorKind::Fatal,
        });
        let Ok(browser) = self.browser.get_or_insert_with(open) else {
            // Without the authority to browse, only the unit of work is safe.
            return self.queue.get(options);
        };
        let Some(mut reply) = browser.get(options.clone().browse(Browse::First))? else { return Ok(None) };
        let removal =
            GetOptions::no_wait().polling().same_as(reply.id(), reply.correlation_id()).no_syncpoint();
        reply.may_come_again = self.queue.get(removal.descriptor_only()).is_err();
        Ok(Some(reply))
    }
}

/// Whether MQ was not asked, as in an outage.
pub(super) fn is_obstacle(error: &Error) -> bool {
    error.kind() == ErrorKind::Transient && error.verb().is_none()
}
