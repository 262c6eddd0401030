//! Reads a JSON client channel definition table (CCDT).
//!
//! ```
//! let table = r#"{"channel": [{"name": "APP.SVRCONN", "type": "clientConnection",
//!     "clientConnection": {"queueManager": "QM1", "connection": [{"host": "mq1"}]},}]}"#;
//! let channels = mqi::ccdt::parse(table)?;
//! assert_eq!(channels[0].hosts, [("mq1".to_owned(), 1414)]);
//! # Ok::<(), mqi::Error>(())
//! ```

use serde_json_lenient::Value;

use crate::types::{Error, Result};

pub(crate) const DEFAULT_PORT: u16 = 1414;

/// One entry of a table: a client-connection channel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Channel {
    /// The channel's name.
    pub name: String,
    /// The queue manager or group that selects this entry. It can be empty.
    pub queue_manager: String,
    /// Each host, with its port.
    pub hosts: Vec<(String, u16)>,
    /// The CipherSpec. TLS is off if it is empty.
    pub cipher: String,
    /// The pattern that the queue manager's certificate must match. It can be empty.
    pub peer_name: String,
    /// `defaultReconnect`, in lower case: `no` unless the table says otherwise.
    pub default_reconnect: String,
    /// `affinity`, in lower case: `preferred` unless the table says otherwise.
    pub affinity: String,
    /// `clientWeight`.
    pub weight: u32,
    /// `sharingConversations`, if the table has it.
    pub sharing_conversations: Option<u32>,
    /// `maximumMessageLength`, if the table has it.
    pub max_message_length: Option<u32>,
}

impl Channel {
    /// Whether MQ tries this entry for a connect to `name`: a queue manager, `*GROUP`, or nothing.
    pub fn serves(&self, name: &str) -> bool {
        let name = name.trim();
        self.queue_manager == name.strip_prefix('*').unwrap_or(name)
    }
}

/// The entries of a table, in the file's order. An error names the entry and the key that is wrong.
///
/// # Errors
/// [`InvalidInput`](crate::ErrorKind::InvalidInput) if the text is not a JSON CCDT.
pub fn parse(text: &str) -> Result<Vec<Channel>> {
    let table: Value =
        serde_json_lenient::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            Error::invalid(format_args!("the CCDT is not JSON in UTF-8: {error}")).caused_by(error)
        })?;
    let entries =
        table["channel"].as_array().ok_or_else(|| Error::invalid("the CCDT has no `channel` list"))?;
    let read = |(entry, number)| {
        channel(entry).map_err(|key| {
            Error::invalid(format_args!(
                "entry {number} of the CCDT needs a valid {}",
                key[1..].replace('/', ".")
            ))
        })
    };
    entries.iter().zip(1..).map(read).collect()
}

/// A JSON pointer. As an error, it says which value is wrong.
type Key = &'static str;

fn channel(entry: &Value) -> Result<Channel, Key> {
    const HOSTS: Key = "/clientConnection/connection";
    let word = |key, default| Ok(text(entry, key)?.unwrap_or(default).to_lowercase());
    let optional = |key| Ok(text(entry, key)?.unwrap_or_default().to_owned());
    let host = |address| {
        let name = text(address, "/host")?.unwrap_or_default();
        Ok((name.to_owned(), number(address, "/port")?.unwrap_or(DEFAULT_PORT)))
    };
    if word("/type", "")? != "clientconnection" {
        return Err("/type");
    }
    // Only the name and the type are required.
    let addresses =
        entry.pointer(HOSTS).map_or(Ok(&[][..]), |list| list.as_array().map(Vec::as_slice).ok_or(HOSTS))?;
    Ok(Channel {
        name: text(entry, "/name")?.ok_or("/name")?.to_owned(),
        queue_manager: optional("/clientConnection/queueManager")?,
        hosts: addresses.iter().map(host).collect::<Result<_, Key>>()?,
        cipher: optional("/transmissionSecurity/cipherSpecification")?,
        peer_name: optional("/transmissionSecurity/certificatePeerName")?,
        default_reconnect: word("/connectionManagement/defaultReconnect", "no")?,
        affinity: word("/connectionManagement/affinity", "preferred")?,
        weight: number(entry, "/connectionManagement/clientWeight")?.unwrap_or(0),
        sharing_conversations: number(entry, "/connectionManagement/sharingConversations")?,
        max_message_length: number(entry, "/general/maximumMessageLength")?,
    })
}

fn text(object: &Value, key: Key) -> Result<Option<&str>, Key> {
    object.pointer(key).map(|value| value.as_str().map(str::trim).ok_or(key)).transpose()
}

fn number<T: TryFrom<u64>>(object: &Value, key: Key) -> Result<Option<T>, Key> {
    object.pointer(key).map(|value| value.as_u64().and_then(|n| n.try_into().ok()).ok_or(key)).transpose()
}
