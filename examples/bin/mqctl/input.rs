//! What `mqctl put` reads from.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use mqi::{BoxError, Cancel};

use crate::streams;

/// A file or standard input. A signal ends a read that is waiting.
pub(crate) struct Input {
    file: File,
    stop: Cancel,
}

impl Input {
    pub(crate) fn open(path: Option<&Path>, stop: &Cancel) -> Result<Self, BoxError> {
        let file = match path {
            Some(path) if path.as_os_str() != "-" => {
                File::open(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?
            }
            _ => streams::as_file(io::stdin())?,
        };
        Ok(Self { file, stop: stop.clone() })
    }

    /// What was read from a pipe is nowhere else, as after `mqctl get`. So it is saved, and the answer says where.
    pub(crate) fn rescue(&self, unput: &[u8]) -> io::Result<Option<String>> {
        if unput.is_empty() || self.file.metadata()?.is_file() {
            return Ok(None);
        }
        let (mut file, path) = tempfile::Builder::new().prefix("mqctl-unput-").tempfile()?.keep()?;
        file.write_all(unput)?;
        file.sync_all()?;
        Ok(Some(path.display().to_string()))
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        streams::wait_for_input(&self.file, &self.stop)?;
        self.file.read(buffer)
    }
}
