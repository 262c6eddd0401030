//! A block of lines that is redrawn in place.

use std::io;

use console::Term;

/// The foot of the terminal. What was printed before stays above it, and the last frame stays behind.
#[derive(Debug)]
pub struct Screen {
    terminal: Term,
    drawn: usize,
}

impl Screen {
    /// Gives `None` if standard output is not a terminal that can move its cursor.
    pub fn open() -> Option<Self> {
        let terminal = Term::buffered_stdout();
        let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        (terminal.is_term() && !is_dumb).then_some(Self { terminal, drawn: 0 })
    }

    /// Replaces the last frame. What would wrap or scroll is cut, since it could not be erased again.
    pub fn draw(&mut self, frame: &str) -> io::Result<()> {
        let (rows, columns) = self.terminal.size();
        self.terminal.clear_line()?;
        self.terminal.clear_last_lines(std::mem::take(&mut self.drawn))?;
        for line in frame.lines().take(usize::from(rows).saturating_sub(1)) {
            self.terminal.write_line(&console::truncate_str(
                line,
                usize::from(columns).saturating_sub(1),
                "",
            ))?;
            self.drawn += 1;
        }
        self.terminal.flush()
    }
}
