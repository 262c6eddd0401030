use std::fmt;

use crate::types::{Result, field};

/// A queue's name, and the queue manager that holds it if that is not the one connected to.
#[doc(alias = "MQOD")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    queue: String,
    queue_manager: String,
}

impl Address {
    /// A queue on a named queue manager.
    pub fn remote(queue: impl Into<String>, queue_manager: impl Into<String>) -> Self {
        Self { queue: queue.into(), queue_manager: queue_manager.into() }
    }

    /// The queue's name.
    pub fn queue(&self) -> &str {
        self.queue.trim()
    }

    /// The queue manager's name, or an empty string.
    pub fn queue_manager(&self) -> &str {
        self.queue_manager.trim()
    }

    /// The two names as MQ takes them.
    pub(crate) fn to_fields(&self) -> Result<([u8; 48], [u8; 48])> {
        Ok((
            field::name("queue name", &self.queue)?,
            field::optional_name("queue manager name", &self.queue_manager)?,
        ))
    }
}

impl<T: AsRef<str>> From<T> for Address {
    fn from(queue: T) -> Self {
        Self::remote(queue.as_ref(), "")
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.queue_manager() {
            "" => f.write_str(self.queue()),
            queue_manager => write!(f, "{} at {queue_manager}", self.queue()),
        }
    }
}
