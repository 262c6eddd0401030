//! Looks up the channel that IBM's client will use, where the options leave that to the administrator.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::{ConnectOptions, Reconnect};
use crate::types::ccdt::{self, Channel};
use crate::types::{Error, Result};

const DATA_DIRECTORY: &str = if cfg!(windows) { r"C:\ProgramData\IBM\MQ" } else { "/var/mqm" };
const BINARY_TABLE: &[u8] = b"AMQR";

/// A setting that gives the channel.
pub(super) enum Setting {
    Hosts(String),
    /// The name of the setting, and a channel in the form of `MQSERVER`.
    Server(&'static str, String),
    /// The name of the setting, and the table's file. A remote table has none.
    Table(&'static str, Option<PathBuf>),
}

pub(super) enum Source {
    /// A channel in the form of `MQSERVER`, and the setting that holds it.
    Server(&'static str),
    Table(Vec<Channel>),
    /// A binary or remote table, or one that is not there.
    Unreadable,
}

impl ConnectOptions {
    /// Refuses TLS settings that the channel would ignore.
    pub(crate) fn check_tls_is_on(&self) -> Result<()> {
        self.why_tls_is_off()?.map_or(Ok(()), |problem| {
            Err(Error::invalid(format_args!(
                "TLS is asked for, but the connection would be in clear: {problem}"
            )))
        })
    }

    /// Gives `None` if TLS is on, or is not asked for. Only a cipher in the channel's definition turns it on.
    pub(crate) fn why_tls_is_off(&self) -> Result<Option<String>> {
        if self.tls.is_none() || self.hosts.is_some() {
            return Ok(None);
        }
        let ini = client_ini();
        Ok(match self.source(&ini)? {
            Source::Server(setting) => {
                Some(format!("{setting} gives the channel, and cannot hold a cipher; use hosts, or a CCDT"))
            }
            Source::Table(table) => {
                self.reachable(&table, &ini).find(|entry| entry.cipher.is_empty()).map(|entry| {
                    format!(
                        "the CCDT's channel {} for {:?} has no transmissionSecurity.cipherSpecification",
                        entry.name, entry.queue_manager
                    )
                })
            }
            Source::Unreadable => None,
        })
    }

    /// What `mqclient.ini` or a readable table says of MQ's own reconnection: `no`, `yes`, `qmgr` or `disabled`.
    pub(crate) fn administrators_reconnection(&self) -> Option<String> {
        let ini = client_ini();
        channels_setting(&ini, "DefRecon").map(|setting| setting.to_lowercase()).or_else(|| {
            let Ok(Source::Table(table)) = self.source(&ini) else { return None };
            let entries =
                table.into_iter().filter(|entry| self.hosts.is_none() && entry.serves(&self.queue_manager));
            // The strictest comes first.
            entries
                .map(|entry| entry.default_reconnect)
                .min_by_key(|rule| (rule != "disabled", rule != "qmgr"))
        })
    }

    /// The options for each queue manager that the group asked for leads to.
    pub(crate) fn members(&self) -> Result<Vec<Self>> {
        let (None, Source::Table(table)) = (&self.hosts, self.source(&client_ini())?) else {
            return Err(Error::invalid(
                "the members can only be read from a JSON CCDT in a local file; list them instead",
            ));
        };
        let (group, others): (Vec<_>, Vec<_>) =
            table.iter().partition(|entry| entry.serves(&self.queue_manager));
        if self.names_one_queue_manager() || group.is_empty() {
            return Err(Error::invalid(format_args!(
                "{:?} names no group of the CCDT; a group is asked for as *NAME",
                self.queue_manager
            )));
        }
        // A name whose entries lead to different hosts is another group.
        let is_member = |entry: &&&Channel| {
            let mut namesakes = others.iter().filter(|other| other.queue_manager == entry.queue_manager);
            !entry.queue_manager.is_empty() && namesakes.all(|other| other.hosts == entry.hosts)
        };
        let mut names = BTreeSet::new();
        for (host, port) in group.iter().flat_map(|entry| &entry.hosts) {
            let is_here = |entry: &&&Channel| {
                entry.hosts.iter().any(|(other, at)| at == port && other.eq_ignore_ascii_case(host))
            };
            let member =
                others.iter().filter(is_member).filter(is_here).min_by_key(|entry| entry.hosts.len());
            names.insert(
                &member
                    .ok_or_else(|| {
                        Error::invalid(format_args!(
                            "the CCDT has no entry that names the queue manager at {host}({port})"
                        ))
                    })?
                    .queue_manager,
            );
        }
        Ok(names.into_iter().map(|name| Self { queue_manager: name.clone(), ..self.clone() }).collect())
    }

    pub(crate) fn asks_for(&self, queue_manager: &str) -> bool {
        self.queue_manager.trim() == queue_manager
    }

    /// Whether the name asked for can lead to one queue manager only.
    pub(crate) fn names_one_queue_manager(&self) -> bool {
        !matches!(self.queue_manager.trim().chars().next(), None | Some('*'))
    }

    /// The entries for the name asked for, and those through which a cluster can move the connection.
    fn reachable<'a>(&self, table: &'a [Channel], ini: &str) -> impl Iterator<Item = &'a Channel> {
        let first: Vec<_> = table.iter().filter(|entry| entry.serves(&self.queue_manager)).collect();
        let can_move = match (self.reconnect, channels_setting(ini, "DefRecon")) {
            (Reconnect::AsConfigured, Some(setting)) => setting.eq_ignore_ascii_case("yes"),
            (Reconnect::AsConfigured, None) => first.iter().any(|entry| entry.default_reconnect == "yes"),
            (asked, _) => asked == Reconnect::AnyQueueManager,
        };
        let hosts: Vec<_> = first.iter().flat_map(|entry| &entry.hosts).collect();
        let is_member =
            move |entry: &&Channel| can_move && entry.hosts.iter().any(|host| hosts.contains(&host));
        first.into_iter().chain(table.iter().filter(is_member))
    }

    /// Those that are present, in IBM's order.
    pub(super) fn settings(&self, ini: &str) -> Vec<Setting> {
        let table = |name, location: &str| Setting::Table(name, local_path(location));
        let in_directory = |name, directory: Option<String>, file: Option<String>| {
            let path = local_path(directory.as_deref().unwrap_or(DATA_DIRECTORY));
            Setting::Table(name, path.map(|path| path.join(file.as_deref().unwrap_or("AMQCLCHL.TAB"))))
        };
        let setting = |name, key| variable(name).or_else(|| channels_setting(ini, key));
        let directory = match (
            setting("MQCHLLIB", "ChannelDefinitionDirectory"),
            setting("MQCHLTAB", "ChannelDefinitionFile"),
        ) {
            (None, None) => Path::new(DATA_DIRECTORY)
                .join("AMQCLCHL.TAB")
                .exists()
                .then(|| in_directory("the default", None, None)),
            (directory, file) => {
                Some(in_directory("MQCHLLIB and MQCHLTAB, or mqclient.ini", directory, file))
            }
        };
        let all = [
            self.hosts.clone().map(|list| Setting::Hosts(list.0)),
            self.ccdt_url.as_ref().map(|url| table("the options", url.expose())),
            variable("MQSERVER").map(|channel| Setting::Server("MQSERVER", channel)),
            channels_setting(ini, "ServerConnectionParms")
                .map(|channel| Setting::Server("ServerConnectionParms in mqclient.ini", channel)),
            variable("MQCCDTURL").map(|url| table("MQCCDTURL", &url)),
            directory,
        ];
        all.into_iter().flatten().collect()
    }

    /// The administrator's definition of the channel, where the options have no hosts.
    pub(super) fn source(&self, ini: &str) -> Result<Source> {
        let path = match self.settings(ini).into_iter().next() {
            Some(Setting::Server(name, _)) => return Ok(Source::Server(name)),
            Some(Setting::Table(_, path)) => path,
            Some(Setting::Hosts(_)) | None => None,
        };
        match path.map(std::fs::read) {
            Some(Ok(bytes)) if !bytes.starts_with(BINARY_TABLE) => {
                ccdt::parse(&String::from_utf8_lossy(&bytes)).map(Source::Table)
            }
            _ => Ok(Source::Unreadable),
        }
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The file that a path or a `file:` URL names.
fn local_path(location: &str) -> Option<PathBuf> {
    let location = location.trim();
    match location.split_once(':') {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("file") => {
            let path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
            let path = if cfg!(windows) { path.trim_start_matches('/') } else { path };
            Some(percent_decode_str(path).decode_utf8_lossy().as_ref().into())
        }
        Some((_, rest)) if rest.starts_with("//") => None,
        _ => Some(location.into()),
    }
}

/// The text of the first `mqclient.ini` in IBM's order, or nothing.
pub(super) fn client_ini() -> String {
    let named = variable("MQCLNTCF").and_then(|location| local_path(&location));
    let directories = [Some(PathBuf::new()), Some(DATA_DIRECTORY.into()), std::env::home_dir()];
    let usual = directories.into_iter().flatten().map(|directory| directory.join("mqclient.ini"));
    let bytes = named.into_iter().chain(usual).find_map(|path| std::fs::read(path).ok());
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
}

/// A value from the CHANNELS stanza.
fn channels_setting(ini: &str, key: &str) -> Option<String> {
    let (mut stanza, mut found) = ("", None);
    for line in ini.trim_start_matches('\u{feff}').split(['\r', '\n']) {
        let line = line.split(['#', ';']).next().unwrap_or_default().trim();
        if let Some((name, value)) = line.split_once('=') {
            if stanza.eq_ignore_ascii_case("CHANNELS") && name.trim().eq_ignore_ascii_case(key) {
                found = Some(value.trim().to_owned());
            }
        } else if let Some(name) = line.strip_suffix(':') {
            stanza = name.trim();
        }
    }
    found.filter(|value| !value.is_empty())
}
