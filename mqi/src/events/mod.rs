//! What a connection tells the application about itself.

mod event;
mod listeners;
mod monitor;

pub use event::{Event, Health, State};
pub(crate) use listeners::EventHandler;
#[cfg(feature = "tokio")]
pub(crate) use listeners::{BACKLOG, Delivery};
pub(crate) use monitor::{Alert, Monitor};
