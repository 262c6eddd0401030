//! What the programs share.

mod flags;
mod printable;
mod process;
mod screen;
mod transcript;
mod watch;

pub use flags::{BalanceFlags, Login, Pattern, seconds};
pub use printable::{printable, printable_body};
pub use process::{run, stop_on_signal, stop_on_signal_saying};
pub use screen::Screen;
pub use transcript::Transcript;
pub use watch::watch;

/// Compiles the manual's snippets.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/async.md")]
#[doc = include_str!("../../docs/balancing.md")]
#[doc = include_str!("../../docs/connecting.md")]
#[doc = include_str!("../../docs/consuming.md")]
#[doc = include_str!("../../docs/databases.md")]
#[doc = include_str!("../../docs/jms.md")]
#[doc = include_str!("../../docs/mainframes.md")]
#[doc = include_str!("../../docs/messages.md")]
#[doc = include_str!("../../docs/operating.md")]
#[doc = include_str!("../../docs/reconnection.md")]
#[doc = include_str!("../../docs/request-reply.md")]
#[doc = include_str!("../../docs/sending.md")]
mod manual {}
