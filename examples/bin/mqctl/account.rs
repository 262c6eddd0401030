//! How far `mqctl put` has got. A signal's thread reads this too, if the program is stuck in a call.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Clone, Default)]
pub(crate) struct SharedAccount(Arc<Mutex<Account>>);

#[derive(Default)]
pub(crate) struct Account {
    pub(crate) committed: u64,
    /// The first and last line of a commit whose outcome is not known.
    pub(crate) in_doubt: Option<(u64, u64)>,
    /// What was read from a pipe and is not committed. It may be nowhere else, as after `mqctl get`.
    pub(crate) unput: VecDeque<u8>,
}

impl SharedAccount {
    pub(crate) fn lock(&self) -> MutexGuard<'_, Account> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Account {
    /// `length` is that of the input that the messages came from.
    pub(crate) fn note_commit(&mut self, messages: usize, length: usize) {
        self.committed += messages as u64;
        self.unput.drain(..length.min(self.unput.len()));
    }

    /// Saves what is not put, and gives the words for an early end.
    pub(crate) fn close(&mut self) -> String {
        let doubt = self
            .in_doubt
            .map(|(first, last)| format!("Lines {first} to {last} may or may not have been put"));
        let count = format!("Committed before that: {}", crate::messages(self.committed));
        let rest = (!self.unput.is_empty()).then(|| match self.save() {
            Ok(path) => format!("The rest of what was read is in {path}"),
            Err(error) => format!("The rest of what was read could not be saved: {error}"),
        });
        Vec::from_iter([doubt, Some(count), rest].into_iter().flatten()).join(". ")
    }

    fn save(&mut self) -> io::Result<String> {
        let (mut file, path) = tempfile::Builder::new().prefix("mqctl-unput-").tempfile()?.keep()?;
        io::copy(&mut self.unput, &mut file)?;
        file.sync_all()?;
        Ok(path.display().to_string())
    }
}
