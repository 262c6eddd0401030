//! The JSON client channel definition table.

use std::path::Path;

use mqi_sys::*;

use super::{Channel, Host};
use crate::reason::{Result, explain};

pub(super) struct Entry {
    pub channel: Channel,
    queue_manager: String,
    weight: u32,
    preferred: bool,
}

impl TryFrom<mqi::ccdt::Channel> for Entry {
    type Error = String;

    fn try_from(entry: mqi::ccdt::Channel) -> Result<Self, String> {
        let invalid = |key: &str| format!("channel {} has an invalid {key}", entry.name);
        if entry.weight > 99 {
            return Err(invalid("clientWeight"));
        }
        let preferred = match entry.affinity.as_str() {
            "preferred" => true,
            "none" => false,
            _ => return Err(invalid("affinity")),
        };
        let default_reconnect =
            super::reconnect_value(&entry.default_reconnect).ok_or_else(|| invalid("defaultReconnect"))?;
        let hosts = entry.hosts.into_iter().map(|(name, port)| Host { name, port }).collect();
        let defaults = Channel::new(&entry.name, hosts);
        let channel = Channel {
            max_message_length: entry.max_message_length.map_or(defaults.max_message_length, |n| n as usize),
            shares_conversations: entry.sharing_conversations != Some(0),
            default_reconnect,
            cipher: entry.cipher,
            peer_name: entry.peer_name,
            ..defaults
        };
        Ok(Self { channel, queue_manager: entry.queue_manager, weight: entry.weight, preferred })
    }
}

pub(super) fn read(path: &Path) -> Result<Vec<Entry>> {
    let text = super::read_text(path).map_err(|error| {
        explain(MQRC_Q_MGR_NAME_ERROR, format_args!("cannot read {}: {error}", path.display()))
    })?;
    parse(&text).map_err(|problem| {
        explain(
            MQRC_CCDT_URL_ERROR,
            format_args!("{} is not a JSON channel table: {problem}", path.display()),
        )
    })
}

fn parse(text: &str) -> Result<Vec<Entry>, String> {
    mqi::ccdt::parse(text).map_err(|error| error.to_string())?.into_iter().map(Entry::try_from).collect()
}

/// Weight 0 first, by channel name; then the rest, drawn in proportion to their weights.
pub(super) fn select(entries: Vec<Entry>, name: &str) -> Vec<Channel> {
    let name = name.strip_prefix('*').unwrap_or(name);
    let matching = entries.into_iter().filter(|entry| entry.queue_manager == name);
    let (mut order, mut weighted): (Vec<_>, Vec<_>) = matching.partition(|entry| entry.weight == 0);
    order.sort_by(|a, b| a.channel.name.cmp(&b.channel.name));

    // With affinity, every process on a host draws the same order.
    let preferred = weighted.iter().any(|entry| entry.preferred);
    let mut random = if preferred { fastrand::Rng::with_seed(0) } else { fastrand::Rng::new() };
    while !weighted.is_empty() {
        let mut draw = random.u32(..weighted.iter().map(|entry| entry.weight).sum::<u32>());
        let drawn = weighted
            .iter()
            .position(|entry| draw.checked_sub(entry.weight).map(|rest| draw = rest).is_none());
        order.push(weighted.remove(drawn.unwrap_or(0)));
    }
    order.into_iter().map(|entry| entry.channel).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// The ports to try for `name`, in a table of (channel, queue manager, management) with ports from 1.
    fn ports(entries: &[(&str, &str, &str)], name: &str) -> Vec<u16> {
        let entry = |((channel, queue_manager, management), port): (&(&str, &str, &str), u16)| {
            format!(
                r#"{{"name": "{channel}", "type": "clientConnection", "connectionManagement": {{{management}}},
                    "clientConnection": {{"connection": [{{"host": "localhost", "port": {port}}}],
                                          "queueManager": "{queue_manager}"}}}}"#
            )
        };
        let entries: Vec<_> = entries.iter().zip(1..).map(entry).collect();
        let table = parse(&format!(r#"{{"channel": [{}]}}"#, entries.join(","))).unwrap();
        select(table, name).iter().map(|channel| channel.hosts[0].port).collect()
    }

    #[test]
    fn unweighted_entries_go_first_by_name_then_file_order() {
        let table = [
            ("A", "G", r#""clientWeight": 9"#),
            ("C", "G", ""),
            ("B", "G", ""),
            ("B", "G", ""),
            ("A", "X", ""),
        ];
        assert_eq!(ports(&table, "*G"), [3, 4, 2, 1]);
        assert_eq!(ports(&table, "X"), [5]);
        assert_eq!(ports(&table, ""), [0; 0]);
    }

    #[test]
    fn affinity_decides_whether_the_draw_varies() {
        let first_choices = |management| -> HashSet<_> {
            (0..200).map(|_| ports(&[("A", "G", management), ("A", "G", management)], "*G")[0]).collect()
        };
        assert_eq!(first_choices(r#""clientWeight": 1"#).len(), 1);
        assert_eq!(first_choices(r#""clientWeight": 1, "affinity": "none""#).len(), 2);
    }

    #[test]
    fn a_fault_is_named() {
        assert_eq!(parse(r#"{"channel": [{"name": "A", "type": "clientConnection"}]}"#).unwrap().len(), 1);
        let problem = parse(r#"{"channel": [{"type": "clientConnection"}]}"#).err().unwrap();
        assert!(problem.contains("name") && problem.contains("entry 1"), "{problem}");
    }
}
