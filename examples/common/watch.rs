//! A table that is kept up to date.

use std::io::{self, Write};
use std::time::Duration;

use mqi::{BoxError, Cancel, ErrorKind};

use crate::Screen;

/// Redraws the table on a terminal, and elsewhere prints it whenever it changes, until `stop` is cancelled.
pub fn watch(
    stop: &Cancel,
    interval: Duration,
    table: impl Fn() -> mqi::Result<String>,
) -> Result<(), BoxError> {
    let (mut screen, mut shown) = (Screen::open(), String::new());
    loop {
        let now = || jiff::Zoned::now().strftime("%H:%M:%S").to_string();
        match (table(), &mut screen) {
            (Ok(table), Some(screen)) => screen.draw(&format!("{}\n{table}", now()))?,
            (Ok(table), None) if table == shown => {}
            (Ok(table), None) => {
                writeln!(io::stdout(), "{}\n{table}", now())?;
                shown = table;
            }
            (Err(error), _) if may_pass(&error) => log::warn!("{error}"),
            (Err(error), _) => return Err(error.into()),
        }
        if stop.wait(interval) {
            return Ok(());
        }
    }
}

/// An inquiry changes nothing, so one that an outage caught is simply made again.
fn may_pass(error: &mqi::Error) -> bool {
    error.is_retryable()
        || matches!(error.kind(), ErrorKind::OutcomeUnknown | ErrorKind::ReplyLost | ErrorKind::TimedOut)
}
