//! Connection options in a configuration file.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::de::{self, Deserializer, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use super::duration::{self, Written};
use super::{CredentialSource, Credentials, Secret};
use crate::types::{
    BalanceTimeout, Balancing, Binding, Compression, ConnectOptions, Limit, Reconnect, Result, RetryPolicy,
    Tls,
};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    queue_manager: String,
    hosts: Option<Hosts>,
    channel: Option<String>,
    #[serde(serialize_with = "harmless_url", skip_serializing_if = "may_hold_secret")]
    ccdt_url: Option<Secret>,
    application_name: Option<String>,
    user: Option<String>,
    #[serde(skip_serializing)]
    password: Option<Secret>,
    #[serde(skip_serializing)]
    token: Option<Secret>,
    password_file: Option<PathBuf>,
    token_file: Option<PathBuf>,
    binding: Binding,
    heartbeat: Option<Written>,
    local_address: Option<String>,
    #[serde(skip_serializing)]
    initial_key: Option<Secret>,
    max_message_length: Option<usize>,
    compression: Vec<Compression>,
    reconnect: Reconnect,
    exactly_once: Option<String>,
    raw_options: i32,
    obey_every_stop: bool,
    silence_limit: Option<Written>,
    tls: Option<Tls>,
    balancing: Option<Balancing>,
    retry: Option<RetryPolicy>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "hosts as one text with commas, or as a list of texts")]
enum Hosts {
    Text(String),
    List(Vec<String>),
}

fn may_hold_secret(url: &Option<Secret>) -> bool {
    url.as_ref().is_none_or(|url| url.expose().contains(['@', '?']))
}

fn harmless_url<S: Serializer>(url: &Option<Secret>, serializer: S) -> Result<S::Ok, S::Error> {
    url.as_ref().map(Secret::expose).serialize(serializer)
}

/// Leaves out passwords, tokens, a CCDT URL that could hold one, and whatever is code.
impl Serialize for ConnectOptions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let options = self.clone();
        let (user, password_file, token_file) = match options.credentials {
            Some(CredentialSource::Fixed(Credentials::User { name, .. })) => (Some(name), None, None),
            Some(CredentialSource::PasswordFile(name, path)) => (Some(name), Some(path), None),
            Some(CredentialSource::TokenFile(path)) => (None, None, Some(path)),
            _ => (None, None, None),
        };
        let config = Config {
            queue_manager: options.queue_manager,
            hosts: options.hosts.map(|list| Hosts::Text(list.0)),
            channel: options.channel,
            ccdt_url: options.ccdt_url,
            application_name: options.application_name,
            user,
            password: None,
            token: None,
            password_file,
            token_file,
            binding: options.binding,
            heartbeat: options.heartbeat.map(Written),
            local_address: options.local_address,
            initial_key: None,
            max_message_length: options.max_message_length,
            compression: options.compression,
            reconnect: options.reconnect,
            exactly_once: options.marker_queue,
            raw_options: options.raw_options,
            obey_every_stop: options.obey_every_stop,
            silence_limit: options.silence_limit.map(Written),
            tls: options.tls,
            balancing: options.balancing,
            retry: options.retry,
        };
        config.serialize(serializer)
    }
}

/// Refuses unknown keys. Durations are written as `30s` or `5m`.
impl<'de> Deserialize<'de> for ConnectOptions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let config = Config::deserialize(deserializer)?;
        let credentials =
            match (config.user, config.password, config.password_file, config.token, config.token_file) {
                (None, None, None, None, None) => None,
                // The program may yet give a password. If it does not, the connect fails.
                (Some(name), password, None, None, None) => Some(CredentialSource::Fixed(Credentials::user(
                    name,
                    password.unwrap_or_else(|| "".into()),
                ))),
                (Some(name), None, Some(path), None, None) => {
                    Some(CredentialSource::PasswordFile(name, path))
                }
                (None, None, None, Some(token), None) => {
                    Some(CredentialSource::Fixed(Credentials::Token(token)))
                }
                (None, None, None, None, Some(path)) => Some(CredentialSource::TokenFile(path)),
                (None, _, _, None, None) => return Err(de::Error::custom("a password needs a user")),
                _ => {
                    return Err(de::Error::custom(
                        "give a user and one password, or one token, but not both",
                    ));
                }
            };
        let hosts = config.hosts.map(|hosts| match hosts {
            Hosts::Text(text) => text,
            Hosts::List(list) => list.join(","),
        });
        Ok(Self {
            queue_manager: config.queue_manager,
            hosts: hosts.map(super::HostList),
            channel: config.channel,
            ccdt_url: config.ccdt_url,
            application_name: config.application_name,
            credentials,
            binding: config.binding,
            heartbeat: config.heartbeat.map(|heartbeat| heartbeat.0),
            local_address: config.local_address,
            initial_key: config.initial_key,
            max_message_length: config.max_message_length,
            compression: config.compression,
            reconnect: config.reconnect,
            marker_queue: config.exactly_once,
            raw_options: config.raw_options,
            obey_every_stop: config.obey_every_stop,
            silence_limit: config.silence_limit.map(|limit| limit.0),
            tls: config.tls,
            balancing: config.balancing,
            retry: config.retry,
            ..Self::default()
        })
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // The format's own error would quote the value, as when a password of digits lacks its quotes.
        String::deserialize(deserializer)
            .map(Self::from)
            .map_err(|_| de::Error::custom("a secret must be text; put it in quotes"))
    }
}

/// A word, a count, or a duration.
enum Setting {
    Word(String),
    Count(u64),
    Time(Duration),
}

impl<'de> Deserialize<'de> for Setting {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Any;
        impl Visitor<'_> for Any {
            type Value = Setting;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a word, a count, or a duration such as \"30s\"")
            }

            fn visit_u64<E>(self, count: u64) -> Result<Setting, E> {
                Ok(Setting::Count(count))
            }

            fn visit_i64<E: de::Error>(self, count: i64) -> Result<Setting, E> {
                u64::try_from(count)
                    .map(Setting::Count)
                    .map_err(|_| E::invalid_value(de::Unexpected::Signed(count), &self))
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Setting, E> {
                let text = text.trim();
                match text.parse() {
                    Ok(count) => Ok(Setting::Count(count)),
                    Err(_) if text.starts_with(|c: char| c.is_ascii_digit()) => {
                        duration::parse(text).map(Setting::Time)
                    }
                    Err(_) => Ok(Setting::Word(text.to_ascii_lowercase())),
                }
            }
        }
        deserializer.deserialize_any(Any)
    }
}

impl Serialize for Limit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::None => serializer.serialize_str("none"),
            Self::Forever => serializer.serialize_str("forever"),
            Self::Retries(retries) => serializer.serialize_u32(retries),
            Self::Deadline(deadline) => duration::serialize(&deadline, serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Limit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Setting::deserialize(deserializer)? {
            Setting::Word(word) if word == "none" => Ok(Self::None),
            Setting::Word(word) if word == "forever" => Ok(Self::Forever),
            Setting::Count(count) => count.try_into().map(Self::Retries).map_err(de::Error::custom),
            Setting::Time(deadline) => Ok(Self::Deadline(deadline)),
            Setting::Word(word) => Err(de::Error::custom(format_args!(
                "{word:?} is not \"none\", \"forever\", a number of retries or a duration such as \"5m\""
            ))),
        }
    }
}

impl Serialize for BalanceTimeout {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Default => serializer.serialize_str("default"),
            Self::Immediate => serializer.serialize_str("immediate"),
            Self::Never => serializer.serialize_str("never"),
            Self::After(timeout) => duration::serialize(&timeout, serializer),
        }
    }
}

impl<'de> Deserialize<'de> for BalanceTimeout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Setting::deserialize(deserializer)? {
            Setting::Word(word) if word == "default" => Ok(Self::Default),
            Setting::Word(word) if word == "immediate" => Ok(Self::Immediate),
            Setting::Word(word) if word == "never" => Ok(Self::Never),
            Setting::Time(timeout) => Ok(Self::After(timeout)),
            _ => Err(de::Error::custom(
                "expected \"default\", \"immediate\", \"never\" or a duration with its unit, such as \"40s\"",
            )),
        }
    }
}
