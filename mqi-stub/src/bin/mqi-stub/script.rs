//! An MQSC script from a file.

use std::fs::File;
use std::io::{self, Read};

use mqi_stub::Cluster;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Script {
    origin: String,
    text: String,
}

impl Script {
    pub(crate) const LONGEST: u64 = 16 << 20;

    /// Reads UTF-8, or what a byte-order mark says.
    pub(crate) fn read(path: &str) -> io::Result<Self> {
        let origin = if path == "-" { "standard input" } else { path }.to_owned();
        let unreadable = |error| io::Error::other(format!("cannot read {origin}: {error}"));
        let source: Box<dyn Read> =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path).map_err(unreadable)?) };
        let mut bytes = Vec::new();
        if source.take(Self::LONGEST + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > Self::LONGEST
        {
            return Err(io::Error::other(format!(
                "{origin} is longer than the 16 MiB that a script may have"
            )));
        }
        Ok(Self { origin, text: encoding_rs::UTF_8.decode(&bytes).0.into_owned() })
    }

    /// Returns a line for each thing that was skipped.
    pub(crate) fn apply(&self, cluster: &Cluster, only: Option<&str>) -> Result<String, String> {
        let Self { origin, text } = self;
        let skipped = only.map_or_else(|| cluster.mqsc(text), |name| cluster.mqsc_on(name, text));
        let skipped =
            skipped.map_err(|error| format!("{origin}, {error}. None of the script was applied."))?;
        Ok(skipped.iter().map(|skipped| format!("{origin}, {skipped}\n")).collect())
    }
}
