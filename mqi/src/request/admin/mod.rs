//! Runs PCF commands on a queue manager's command server.
//!
//! ```no_run
//! # let conn = mqi::ConnectOptions::new("QM1").connect()?;
//! let admin = mqi::admin::Admin::new(&conn)?;
//! for queue in admin.queue_depths("DEV.*")? {
//!     let queue = queue?;
//!     println!("{} holds {}", queue.name, queue.depth);
//! }
//! # Ok::<(), mqi::Error>(())
//! ```

mod responses;
mod status;

use std::time::Duration;

use responses::Responses;
pub use status::{ApplicationStatus, ConnectionStatus, Immovable, InstanceStatus, MemberStatus, QueueDepth};

use crate::client::{Connection, PutOptions, Queue, Wait};
use crate::request::model::{DEFAULT_MODEL, open_model};
use crate::types::pcf::Pcf;
use crate::types::{
    Encoding, Error, ErrorKind, Expiry, Format, GetOptions, Layout, Message, MessageType, OpenOptions,
    Payload, Persistence, Result, SLICE,
};

const COMMAND_QUEUE: &str = "SYSTEM.ADMIN.COMMAND.QUEUE";

/// A line to the command server of the queue manager connected to. It may be on z/OS.
///
/// ```
/// # let stub = mqi_stub::Cluster::single()?;
/// # let options = stub.connect_options();
/// let admin = mqi::admin::Admin::new(&options.connect()?)?;
/// for queue in admin.queue_depths("DEV.*")? {
///     let queue = queue?;
///     println!("{} holds {} messages", queue.name, queue.depth);
/// }
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[derive(Debug)]
pub struct Admin {
    commands: Queue,
    replies: Queue,
    timeout: Duration,
}

impl Admin {
    /// Opens the command queue, and a reply queue from `SYSTEM.DEFAULT.MODEL.QUEUE`.
    ///
    /// # Errors
    /// [`Fatal`](crate::ErrorKind::Fatal) if the user may not open the command queue or the model queue.
    pub fn new(connection: &Connection) -> Result<Self> {
        Self::with_model(connection, DEFAULT_MODEL)
    }

    /// Like [`new`](Self::new), with another model for the reply queue.
    ///
    /// # Errors
    /// [`Fatal`](crate::ErrorKind::Fatal) if the user may not open the command queue or the model queue.
    pub fn with_model(connection: &Connection, model: &str) -> Result<Self> {
        let commands = connection.open_output(COMMAND_QUEUE)?;
        Ok(Self {
            commands,
            replies: open_model(connection, model, &OpenOptions::new().input(), "Admin::with_model")?,
            timeout: Duration::from_secs(30),
        })
    }

    /// Sets how long to wait for each response. The default is 30 s.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Runs a command, and collects all its responses. An item that fails does not hide the others.
    ///
    /// z/OS also sends messages and summaries. Those are left out, unless they tell of a failure.
    ///
    /// # Errors
    /// [`TimedOut`](crate::ErrorKind::TimedOut) if the command server does not answer. A command that it refuses gives
    /// an `Err` inside the list.
    pub fn run(&self, command: &Pcf) -> Result<Vec<Result<Pcf>>> {
        let request = Message::from(command.clone().extended().encode(Encoding::NATIVE)?)
            .with_layout(Layout::native(Format::ADMIN))
            .with_message_type(MessageType::REQUEST)
            .with_persistence(Persistence::NotPersistent)
            .with_expiry(Expiry::after(self.timeout).unwrap_or(Expiry::NEVER));
        let options = PutOptions::new().reply_to(&self.replies);
        let id = self.commands.put_within(&request.parts(), &options, &Wait::new().at_most(self.timeout))?;
        let breaks = self.replies.core.breaks();
        let own = GetOptions::wait(self.timeout.min(SLICE)).correlation_id(id).without_properties();
        let mut responses = Responses::default();
        while !responses.are_complete() {
            let message = self.next_response(&own, breaks)?;
            responses.add(Pcf::parse_with_ccsid(
                message.body(),
                message.layout().encoding,
                message.layout().ccsid,
            )?);
        }
        Ok(responses.items)
    }

    fn next_response(&self, own: &GetOptions, breaks: u64) -> Result<Message> {
        let start = std::time::Instant::now();
        loop {
            match self.replies.get(own)? {
                Some(message) => return Ok(message),
                None if self.replies.core.breaks() != breaks => {
                    return Err(Error::new(
                        ErrorKind::ReplyLost,
                        "a reconnect lost the responses; the command may have run",
                    ));
                }
                None if start.elapsed() >= self.timeout => {
                    return Err(Error::new(
                        ErrorKind::TimedOut,
                        format_args!("no response in {:?}; is the command server running?", self.timeout),
                    ));
                }
                None => {}
            }
        }
    }
}
