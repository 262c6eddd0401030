//! Gets replies without losing a persistent one, and without waiting for the connection's unit of work.

use crate::client::attributes::{self, DEFINITION_TYPE, DefinitionType, Subject};
use crate::client::{Connection, Queue, Wait};
use crate::request::{ReplyQueue, RequestOptions};
use crate::types::{Browse, Error, ErrorKind, GetOptions, Message, OpenOptions, Result};

pub(super) struct Replies {
    pub(super) queue: Queue,
    syncpoint: bool,
    /// `None` until it matters, since the administrator may have made the model a permanent one.
    is_temporary: Option<bool>,
    /// A second handle, opened when it is first needed.
    browser: Option<Result<Queue>>,
}

impl Replies {
    pub(super) fn open(connection: &Connection, options: &RequestOptions) -> Result<Self> {
        let queue = match &options.replies {
            ReplyQueue::Permanent(name) => connection.open(name, &OpenOptions::new().input_exclusive())?,
            ReplyQueue::Temporary(name) | ReplyQueue::Shared(name) => {
                connection.open(name, &OpenOptions::new().input_shared())?
            }
        };
        let is_from_model = matches!(options.replies, ReplyQueue::Temporary(_));
        if !queue.purge_if_dynamic()? && is_from_model {
            // Treating it as private would discard other programs' replies.
            let problem = "is not a model queue; use it as a permanent or shared reply queue";
            return Err(Error::invalid(format_args!("{} {problem}", queue.name())));
        }
        Ok(Self {
            queue,
            syncpoint: options.syncpoint,
            is_temporary: (!is_from_model).then_some(false),
            browser: None,
        })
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

    /// Gives `None` too while MQ cannot be asked, so that deadlines run on.
    pub(super) fn get(&mut self, options: GetOptions) -> Result<Option<Message>> {
        let is_obstacle = |error: &Error| error.kind() == ErrorKind::Transient && error.verb().is_none();
        let (options, wait) = (options.polling(), Wait::new());
        let in_work = if self.syncpoint { options.clone().syncpoint() } else { options.clone() };
        let outcome = match self.queue.get_if_work_is_free(&in_work) {
            Err(error) if is_obstacle(&error) && self.queue.core.health().is_ready() => {
                self.get_beside_work(&options)
            }
            outcome => outcome,
        };
        match outcome {
            Err(error) if is_obstacle(&error) => self.queue.core.pause(&wait, options.wait).map(|()| None),
            Err(error) if error.kind() == ErrorKind::OutcomeUnknown => Ok(None),
            outcome => outcome,
        }
    }

    /// Reads the reply first and removes it afterwards, so that a break between the two loses nothing.
    fn get_beside_work(&mut self, options: &GetOptions) -> Result<Option<Message>> {
        if self.is_temporary() {
            return self.queue.get(options.clone().no_syncpoint());
        }
        let open = || self.queue.open_beside(&self.queue.name(), &OpenOptions::new().browse());
        self.browser.take_if(|browser| match browser {
            Ok(browser) => browser.name() != self.queue.name(),
            Err(error) => error.kind() != ErrorKind::Fatal,
        });
        let Ok(browser) = self.browser.get_or_insert_with(open) else {
            // Without the authority to browse, only the unit of work is safe.
            return self.queue.get(options);
        };
        let Some(mut reply) = browser.get(options.clone().browse(Browse::First))? else { return Ok(None) };
        let removal = GetOptions::no_wait()
            .polling()
            .same_as(reply.id(), reply.correlation_id())
            .no_syncpoint()
            .truncate_to(0);
        reply.may_come_again = self.queue.get(removal.unconverted().without_properties()).is_err();
        Ok(Some(reply))
    }
}
