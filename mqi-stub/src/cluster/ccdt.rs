//! Writes the JSON channel table through which clients find a cluster.

use std::io::{self, Write};
use std::path::Path;

use serde_json::json;

use crate::Status;
use crate::server::Settings;

pub(super) const FILE_NAME: &str = "CCDT.JSON";
pub(super) const GROUP: &str = "ANY_QM";

/// One entry for each member under its own name, and one under the group's.
pub(super) fn write(directory: &Path, status: &Status, settings: &Settings) -> io::Result<()> {
    let (channel, reconnect) =
        if settings.uniform { ("SVRCONN.CHANNEL", "yes") } else { ("DEV.APP.SVRCONN", "no") };
    let entry = |queue_manager: &str, port: u16, weight: u32| {
        json!({
            "name": channel,
            "type": "clientConnection",
            // The queue manager's end of the channel sets the limit.
            "general": { "maximumMessageLength": 100 << 20 },
            "clientConnection": {
                "connection": [{ "host": "127.0.0.1", "port": port }],
                "queueManager": queue_manager,
            },
            "connectionManagement": { "clientWeight": weight, "affinity": "none", "defaultReconnect": reconnect },
        })
    };
    let channels: Vec<_> = (status.members.iter())
        .flat_map(|member| {
            let port = member.address.port();
            [entry(GROUP, port, settings.uniform.into()), entry(&member.name, port, 0)]
        })
        .collect();

    // Clients read the table at any moment, so it is replaced whole.
    let mut file = tempfile::NamedTempFile::new_in(directory)?;
    file.write_all(&serde_json::to_vec_pretty(&json!({ "channel": channels }))?)?;
    file.persist(directory.join(FILE_NAME))?;
    Ok(())
}
