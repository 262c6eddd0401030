//! Where a client finds its channel: `MQSERVER`, a channel table, `mqclient.ini`.

mod ccdt;
mod ini;

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use mqi_sys::*;

pub(super) use self::ini::Ini;
use crate::attributes::DEFAULT_MAX_MESSAGE_LENGTH;
use crate::reason::{Result, explain, not_modelled};

const DEFAULT_PORT: u16 = 1414;

/// A client-connection channel.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Channel {
    pub name: String,
    pub hosts: Vec<Host>,
    pub max_message_length: usize,
    pub shares_conversations: bool,
    /// One of the MQRCN_* values.
    pub default_reconnect: MQLONG,
    pub cipher: String,
    pub peer_name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Host {
    pub name: String,
    pub port: u16,
}

impl Host {
    /// Reads a CONNAME. An item that makes no sense stays as a host that cannot be reached.
    pub(super) fn list(connection_name: &str) -> Vec<Self> {
        let host = |item: &str| {
            let split = item.strip_suffix(')').and_then(|item| item.split_once('('));
            let with_port = split.and_then(|(name, port)| Some((name.trim(), port.trim().parse().ok()?)));
            let (name, port) = with_port.unwrap_or((item, DEFAULT_PORT));
            Self { name: name.to_owned(), port }
        };
        connection_name.split(',').map(str::trim).filter(|item| !item.is_empty()).map(host).collect()
    }

    /// The stub looks no name up and never leaves this machine.
    pub(super) fn address(&self) -> Result<SocketAddr> {
        let address = match self.name.parse::<IpAddr>() {
            Ok(address) if address.is_loopback() => address,
            Err(_) if self.name.eq_ignore_ascii_case("localhost") => Ipv4Addr::LOCALHOST.into(),
            _ => {
                return Err(explain(
                    MQRC_HOST_NOT_AVAILABLE,
                    format_args!("{} is not a loopback host", self.name),
                ));
            }
        };
        Ok(SocketAddr::new(address, self.port))
    }
}

impl Channel {
    pub(super) fn new(name: &str, hosts: Vec<Host>) -> Self {
        Self {
            name: name.to_owned(),
            hosts,
            max_message_length: DEFAULT_MAX_MESSAGE_LENGTH,
            shares_conversations: true,
            default_reconnect: MQRCN_NO,
            cipher: String::new(),
            peer_name: String::new(),
        }
    }

    /// Reads the form of `MQSERVER`.
    fn of_server(text: &str) -> Result<Self> {
        match text.splitn(3, '/').map(str::trim).collect::<Vec<_>>()[..] {
            [name, transport, hosts] if transport.eq_ignore_ascii_case("TCP") && !hosts.is_empty() => {
                // With no definition to limit it, the server's end decides.
                Ok(Self { max_message_length: 100 << 20, ..Self::new(name, Host::list(hosts)) })
            }
            _ => Err(explain(MQRC_Q_MGR_NAME_ERROR, format_args!("{text:?} is not CHANNEL/TCP/host(port)"))),
        }
    }
}

#[derive(Clone)]
pub(super) enum Source {
    Channel(Channel),
    /// Read again at each attempt, so that edits are picked up.
    Table(PathBuf),
}

impl Source {
    pub(super) fn of_url(url: &str) -> Result<Self> {
        path_of(url).map(Self::Table)
    }

    /// What applies when the MQCNO names neither a channel nor a table, in IBM's order.
    pub(super) fn of_environment() -> Result<Self> {
        let ini = Ini::find()?;
        let setting = |key| ini.get("CHANNELS", key).map(str::to_owned);
        if let Some(server) = variable("MQSERVER").or_else(|| setting("ServerConnectionParms")) {
            return Channel::of_server(&server).map(Self::Channel);
        }
        if let Some(url) = variable("MQCCDTURL") {
            return Self::of_url(&url);
        }
        let directory = variable("MQCHLLIB").or_else(|| setting("ChannelDefinitionDirectory"));
        let file = variable("MQCHLTAB").or_else(|| setting("ChannelDefinitionFile"));
        if directory.is_none() && file.is_none() {
            let cause = "no channel is given: set MQSERVER or a CCDT, as `mqi-stub run` does";
            return Err(explain(MQRC_Q_MGR_NAME_ERROR, cause));
        }
        let directory = path_of(directory.as_deref().unwrap_or(ini::DATA_DIRECTORY))?;
        Ok(Self::Table(directory.join(file.as_deref().unwrap_or("AMQCLCHL.TAB"))))
    }

    pub(super) fn ports(&self) -> Result<Vec<u16>> {
        let channels = match self {
            Self::Channel(channel) => vec![channel.clone()],
            Self::Table(path) => ccdt::read(path)?.into_iter().map(|entry| entry.channel).collect(),
        };
        Ok(channels.iter().flat_map(|channel| &channel.hosts).map(|host| host.port).collect())
    }

    /// The channels to try for a queue manager or group, in order.
    pub(super) fn channels(&self, name: &str) -> Result<Vec<Channel>> {
        match self {
            Self::Channel(channel) => Ok(vec![channel.clone()]),
            Self::Table(path) => Ok(ccdt::select(ccdt::read(path)?, name)),
        }
    }
}

pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Accepts a path or a `file:` URL.
fn path_of(location: &str) -> Result<PathBuf> {
    if location.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:")) {
        let path = &location[5..];
        let path = path.strip_prefix("//localhost").or_else(|| path.strip_prefix("//")).unwrap_or(path);
        if path.split('/').next().is_some_and(|authority| authority.contains('@')) {
            return Err(not_modelled(format_args!("a file URL with credentials")));
        }
        let path = if cfg!(windows) { path.trim_start_matches('/') } else { path };
        Ok(percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned().into())
    } else if let Some((scheme, _)) = location.split_once("://") {
        // The rest of the URL may hold a password.
        Err(not_modelled(format_args!("fetching configuration over {scheme}")))
    } else {
        Ok(location.into())
    }
}

/// Reads a text file as UTF-8, or as its byte-order mark says.
fn read_text(path: &Path) -> std::io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&std::fs::read(path)?).0.into_owned())
}

/// Reads the values that `DefRecon` and `defaultReconnect` share.
fn reconnect_value(text: &str) -> Option<MQLONG> {
    match text.to_lowercase().as_str() {
        "no" => Some(MQRCN_NO),
        "yes" => Some(MQRCN_YES),
        "qmgr" | "queuemanager" => Some(MQRCN_Q_MGR),
        "disabled" => Some(MQRCN_DISABLED),
        _ => None,
    }
}
