//! What the programs share.

mod flags;
mod printable;
mod process;
mod screen;
mod transcript;

pub use flags::{BalanceFlags, Login, Pattern, seconds};
pub use printable::{printable, printable_body};
pub use process::{run, stop_on_signal};
pub use screen::Screen;
pub use transcript::Transcript;
