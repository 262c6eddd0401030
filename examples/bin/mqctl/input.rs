//! What `mqctl put` reads from.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use mqi::{BoxError, Cancel};

use crate::account::SharedAccount;
use crate::streams;

/// Ctrl-C ends a pipe's writer too. The end of its unfinished input can be seen before the signal has been heard.
const SIGNAL_LAG: Duration = Duration::from_millis(100);

/// A file or standard input. A signal ends a read that is waiting.
pub(crate) struct Input {
    file: File,
    stop: Cancel,
    /// Where to keep a copy, unless the input can be read again.
    account: Option<SharedAccount>,
}

impl Input {
    pub(crate) fn open(
        path: Option<&Path>,
        stop: &Cancel,
        account: &SharedAccount,
    ) -> Result<Self, BoxError> {
        let file = match path {
            Some(path) if path.as_os_str() != "-" => {
                File::open(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?
            }
            _ => streams::as_file(io::stdin())?,
        };
        let account = (!file.metadata()?.is_file()).then(|| account.clone());
        Ok(Self { file, stop: stop.clone(), account })
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        streams::wait_for_input(&self.file, &self.stop)?;
        let length = self.file.read(buffer)?;
        if length == 0 && self.account.is_some() && self.stop.wait(SIGNAL_LAG) {
            return Err(io::Error::other(crate::INTERRUPTED));
        }
        self.account.iter().for_each(|account| account.lock().unput.extend(&buffer[..length]));
        Ok(length)
    }
}
