//! Finding a queue manager that answers.

use std::io::{self, BufReader};
use std::sync::Arc;
use std::time::Duration;

use mqi_sys::*;

use super::config::{Channel, Host, Source};
use super::profile::Profile;
use super::socket::Socket;
use crate::Balancing;
use crate::reason::{Reason, Result, require};
use crate::wire::{self, Credentials, Hello, Reconnect, Refusal, Request, Welcome};

/// Something that is not a stub queue manager may accept a connection and never answer.
const ANSWER_LIMIT: Duration = Duration::from_secs(30);

/// All that a connect was told, kept for reconnecting.
pub(super) struct Plan {
    pub profile: Arc<Profile>,
    pub queue_manager: String,
    pub source: Source,
    pub credentials: Credentials,
    pub application: String,
    pub instance: u64,
    pub balancing: Balancing,
    pub reconnect_option: MQLONG,
    pub default_reconnect: Option<MQLONG>,
    pub delays: Vec<(u32, u32)>,
    pub timeout: Duration,
    pub ccsid: MQLONG,
}

pub(super) struct Established {
    pub reader: BufReader<Socket>,

    pub welcome: Welcome,
    pub channel: Channel,
    pub reconnect: Reconnect,
}

/// What a reconnection carries over.
pub(super) struct Resumption<'a> {
    pub reconnect: Reconnect,
    pub channel: &'a Channel,
    pub identifier: &'a str,
    pub restore: &'a [Request],
}

impl Plan {
    /// Walks the channels once.
    pub(super) fn connect(&self) -> Result<Established> {
        let channels = self.source.channels(&self.queue_manager)?;
        require(!channels.is_empty(), MQRC_Q_MGR_NAME_ERROR)?;
        let from_table = matches!(self.source, Source::Table(_));
        self.walk(&self.queue_manager, &channels, None).map_err(|refusal| match refusal.reason() {
            MQRC_Q_MGR_NAME_ERROR if from_table => MQRC_Q_MGR_NOT_AVAILABLE,
            MQRC_HOST_NOT_AVAILABLE if from_table && required_name(&self.queue_manager).is_none() => {
                MQRC_Q_MGR_NOT_AVAILABLE
            }
            reason => reason,
        })
    }

    /// One attempt: at the queue manager that the client was sent to, then wherever it first looked.
    pub(super) fn reconnect(
        &self,
        target: Option<&str>,
        resumption: &Resumption<'_>,
    ) -> Result<Established, Refusal> {
        if resumption.reconnect == Reconnect::SameQueueManager {
            return self.walk("", std::slice::from_ref(resumption.channel), Some(resumption));
        }
        let attempt = |name| {
            let channels = self.source.channels(name).map_err(Refusal::Connection)?;
            self.walk(name, &channels, Some(resumption))
        };
        match target.map(attempt) {
            None | Some(Err(Refusal::Connection(_))) => attempt(&self.queue_manager),
            Some(result) => result,
        }
    }

    fn walk(
        &self,
        name: &str,
        channels: &[Channel],
        resumption: Option<&Resumption<'_>>,
    ) -> Result<Established, Refusal> {
        let mut failure = MQRC_HOST_NOT_AVAILABLE;
        for channel in channels {
            let hello = self.hello(name, channel, resumption).map_err(Refusal::Connection)?;
            for host in &channel.hosts {
                match self.dial(host, channel, &hello) {
                    Err(Refusal::Connection(MQRC_HOST_NOT_AVAILABLE)) => {}
                    Err(Refusal::Connection(reason)) if reason != MQRC_NOT_AUTHORIZED => failure = reason,
                    result => return result,
                }
            }
        }
        Err(Refusal::Connection(failure))
    }

    fn hello(&self, name: &str, channel: &Channel, resumption: Option<&Resumption<'_>>) -> Result<Hello> {
        check_tls(channel)?;
        let reconnect =
            resumption.map_or_else(|| self.reconnect_mode(channel), |earlier| Ok(earlier.reconnect))?;
        let pinned = resumption.filter(|_| reconnect == Reconnect::SameQueueManager);
        Ok(Hello {
            channel: channel.name.clone(),
            required_name: required_name(name),
            required_identifier: pinned.map(|earlier| earlier.identifier.to_owned()),
            credentials: self.credentials.clone(),
            application: self.application.clone(),
            instance: self.instance,
            process: std::process::id(),
            reconnect,
            redirectable: matches!(self.source, Source::Table(_)),
            balancing: self.balancing,
            restore: resumption.map(|earlier| earlier.restore.to_vec()).unwrap_or_default(),
        })
    }

    /// IBM's table of the program's option against the administrator's setting.
    fn reconnect_mode(&self, channel: &Channel) -> Result<Reconnect> {
        let possible = channel.shares_conversations && !matches!(self.credentials, Credentials::Token(_));
        Ok(match (self.reconnect_option, self.default_reconnect.unwrap_or(channel.default_reconnect)) {
            (MQCNO_RECONNECT_DISABLED, _) | (_, MQRCN_DISABLED) | (MQCNO_RECONNECT_AS_DEF, MQRCN_NO) => {
                Reconnect::Off
            }
            (MQCNO_RECONNECT_AS_DEF, _) if !possible => Reconnect::Off,
            _ if !possible => return Err(MQRC_ENVIRONMENT_ERROR),
            (MQCNO_RECONNECT_Q_MGR, _) | (MQCNO_RECONNECT_AS_DEF, MQRCN_Q_MGR) => Reconnect::SameQueueManager,
            _ => Reconnect::AnyQueueManager,
        })
    }

    fn dial(&self, host: &Host, channel: &Channel, hello: &Hello) -> Result<Established, Refusal> {
        let address = host.address().map_err(Refusal::Connection)?;
        let handshake = || -> io::Result<_> {
            let socket = Socket::connect(address, ANSWER_LIMIT)?;
            socket.limit_reads(Some(ANSWER_LIMIT))?;
            socket.send(hello);
            let mut reader = BufReader::new(socket);
            let verdict: Result<Welcome, Refusal> = wire::receive(&mut reader)?;
            reader.get_ref().limit_reads(None)?;
            Ok((reader, verdict))
        };
        let (reader, verdict) = handshake().map_err(|_| Refusal::Connection(MQRC_HOST_NOT_AVAILABLE))?;
        self.profile.count_round_trip();
        let welcome = verdict?;
        std::thread::sleep(welcome.latency);
        Ok(Established { reader, welcome, channel: channel.clone(), reconnect: hello.reconnect })
    }
}

impl Refusal {
    pub(super) fn reason(&self) -> Reason {
        let (Self::Connection(reason) | Self::Restore { reason, .. }) = self;
        *reason
    }
}

/// A blank name, or one that starts with an asterisk, takes whichever queue manager answers.
fn required_name(name: &str) -> Option<String> {
    (!name.is_empty() && !name.starts_with('*')).then(|| name.to_owned())
}

/// There is no handshake, so only the form of the settings is checked.
fn check_tls(channel: &Channel) -> Result<()> {
    let plausible = ["ANY", "TLS_", "ECDHE_"].iter().any(|prefix| channel.cipher.starts_with(prefix));
    require(channel.cipher.is_empty() || plausible, MQRC_SSL_INITIALIZATION_ERROR)?;
    require(channel.peer_name.is_empty() || channel.peer_name.contains('='), MQRC_SSL_PEER_NAME_ERROR)
}
