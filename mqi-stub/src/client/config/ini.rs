//! `mqclient.ini`.

use std::path::PathBuf;
use std::time::Duration;

use mqi_sys::*;

use super::{path_of, read_text, variable};
use crate::reason::{Reason, Result, explain};

pub(super) const DATA_DIRECTORY: &str = if cfg!(windows) { r"C:\ProgramData\IBM\MQ" } else { "/var/mqm" };

#[derive(Default)]
pub(in crate::client) struct Ini {
    stanzas: Vec<Stanza>,
}

struct Stanza {
    name: String,
    settings: Vec<(String, String)>,
}

impl Stanza {
    fn get(&self, key: &str) -> Option<&str> {
        self.settings
            .iter()
            .rev()
            .find(|(name, _)| name.eq_ignore_ascii_case(key))
            .map(|(_, value)| value.as_str())
    }

    fn balancing(&self) -> Result<MQBNO> {
        let invalid =
            |key| explain(MQRC_BNO_ERROR, format_args!("mqclient.ini: {} needs a valid {key}", self.name));
        let value = |key| self.get(key).map(str::to_lowercase);
        let application_type = match value("Type").as_deref() {
            Some("simple") => MQBNO_BALTYPE_SIMPLE,
            Some("reqrep") => MQBNO_BALTYPE_REQREP,
            _ => return Err(invalid("Type")),
        };
        let timeout = match value("BalanceTimeout").as_deref() {
            Some("never") => Some(MQBNO_TIMEOUT_NEVER),
            Some("immediate") => Some(MQBNO_TIMEOUT_IMMEDIATE),
            Some("default") => Some(MQBNO_TIMEOUT_AS_DEFAULT),
            seconds => seconds.and_then(|text| text.parse().ok()).filter(|n| (0..=999_999_999).contains(n)),
        };
        let options = match value("BalanceOptions").as_deref() {
            None | Some("none") => MQBNO_OPTIONS_NONE,
            Some("igntrans") => MQBNO_OPTIONS_IGNORE_TRANS,
            Some(_) => return Err(invalid("BalanceOptions")),
        };
        let timeout = timeout.ok_or_else(|| invalid("BalanceTimeout"))?;
        Ok(MQBNO { ApplType: application_type, Timeout: timeout, Options: options, ..MQBNO::DEFAULT })
    }
}

fn invalid(key: &str, value: &str) -> Reason {
    explain(MQRC_CHANNEL_CONFIG_ERROR, format_args!("mqclient.ini: {value:?} is not a valid {key}"))
}

impl Ini {
    /// Reads the first file in IBM's search order.
    pub(in crate::client) fn find() -> Result<Self> {
        let directories = [Some(PathBuf::new()), Some(DATA_DIRECTORY.into()), std::env::home_dir()];
        let usual = directories.into_iter().flatten().map(|directory| directory.join("mqclient.ini"));
        let named = variable("MQCLNTCF").map(|location| path_of(&location)).transpose()?;
        let Some(path) = named.or_else(|| usual.into_iter().find(|path| path.is_file())) else {
            return Ok(Self::default());
        };
        let origin = path.display().to_string();
        let unreadable =
            |error| explain(MQRC_CHANNEL_CONFIG_ERROR, format_args!("cannot read {origin}: {error}"));
        Self::parse(&read_text(&path).map_err(unreadable)?, &origin)
    }

    pub(in crate::client) fn parse(text: &str, origin: &str) -> Result<Self> {
        let mut stanzas = Vec::<Stanza>::new();
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        for (line, number) in text.split(['\n', '\r']).zip(1..) {
            let line = without_comment(line).trim();
            if line.is_empty() {
                continue;
            }
            match (line.split_once('='), line.strip_suffix(':'), stanzas.last_mut()) {
                (Some((key, value)), _, Some(stanza)) => {
                    stanza.settings.push((key.trim().into(), value.trim().into()))
                }
                (None, Some(name), _) => {
                    stanzas.push(Stanza { name: name.trim().into(), settings: Vec::new() })
                }
                _ => {
                    let cause =
                        format!("{origin}, line {number}: expected `Stanza:`, or `Key=Value` inside one");
                    return Err(explain(MQRC_CHANNEL_CONFIG_ERROR, cause));
                }
            }
        }
        Ok(Self { stanzas })
    }

    /// The last one comes first, as it wins.
    fn stanzas<'a>(&'a self, name: &'static str) -> impl Iterator<Item = &'a Stanza> {
        self.stanzas.iter().rev().filter(move |stanza| stanza.name.eq_ignore_ascii_case(name))
    }

    pub(in crate::client) fn get(&self, stanza: &'static str, key: &str) -> Option<&str> {
        self.stanzas(stanza).find_map(|stanza| stanza.get(key))
    }

    fn channels_setting<T>(&self, key: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        self.get("CHANNELS", key).map(|value| parse(value).ok_or_else(|| invalid(key, value))).transpose()
    }

    pub(in crate::client) fn default_reconnect(&self) -> Result<Option<MQLONG>> {
        self.channels_setting("DefRecon", super::reconnect_value)
    }

    pub(in crate::client) fn reconnect_timeout(&self) -> Result<Option<Duration>> {
        self.channels_setting("MQReconnectTimeout", |text| {
            Some(Duration::from_secs(text.parse::<u32>().ok()?.into()))
        })
    }

    /// Pairs of a delay and its jitter, in milliseconds.
    pub(in crate::client) fn reconnect_delays(&self) -> Result<Option<Vec<(u32, u32)>>> {
        self.channels_setting("ReconDelay", |text| {
            let pair = |pair: &str| {
                let pair = pair.trim().strip_prefix('(')?;
                let (delay, jitter) = pair.split_once(',').unwrap_or((pair, "0"));
                Some((delay.trim().parse().ok()?, jitter.trim().parse().ok()?))
            };
            text.strip_suffix(')')?.split(')').map(pair).collect()
        })
    }

    /// The application's own balancing stanza, then the default one, as far as they exist.
    pub(in crate::client) fn balancing(&self, application: &str) -> Result<Vec<MQBNO>> {
        let own = self.stanzas("Application").find(|stanza| stanza.get("Name") == Some(application));
        own.into_iter().chain(self.stanzas("ApplicationDefaults").next()).map(Stanza::balancing).collect()
    }
}

/// A comment starts with `#` or `;`, at the start of a line or after a blank.
fn without_comment(line: &str) -> &str {
    let starts_comment =
        |&(at, _): &(usize, &str)| line[..at].chars().next_back().is_none_or(char::is_whitespace);
    line.match_indices(['#', ';']).find(starts_comment).map_or(line, |(at, _)| &line[..at])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Ini> {
        Ini::parse(text, "test")
    }

    #[test]
    fn reads_a_file_as_notepad_saves_it() {
        let text =
            "\u{feff}# note\r\n\r\nchannels :\r\n\tdefrecon = Yes ; on\r\n ReconDelay=(10, 5) (20)\r\n";
        let ini = parse(text).unwrap();
        assert_eq!(ini.default_reconnect(), Ok(Some(MQRCN_YES)));
        assert_eq!(ini.reconnect_delays(), Ok(Some(vec![(10, 5), (20, 0)])));
    }

    #[test]
    fn refuses_what_it_cannot_read() {
        assert!(parse("DefRecon=YES").is_err());
        assert!(parse("CHANNELS:\nDefRecon YES").is_err());
        assert!(parse("CHANNELS:\nDefRecon=maybe").unwrap().default_reconnect().is_err());
        assert!(parse("CHANNELS:\nReconDelay=1000").unwrap().reconnect_delays().is_err());
    }

    #[test]
    fn a_balancing_stanza_needs_a_type_and_a_timeout() {
        let ini =
            parse("Application:\nName=a\nType=ReqRep\nApplication:\nName=b\nType=Simple\nBalanceTimeout=7")
                .unwrap();
        assert_eq!(ini.balancing("a").err(), Some(MQRC_BNO_ERROR));
        assert_eq!(ini.balancing("b").unwrap()[0].Timeout, 7);
        assert!(ini.balancing("B").unwrap().is_empty());
    }
}
