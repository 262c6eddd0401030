//! Tells people where a connect goes, and why.

use std::fmt;
use std::path::Path;

use super::channels::{Setting, Source, client_ini};
use super::{ConnectOptions, CredentialSource, Credentials, parse_hosts};
use crate::types::Result;

/// What a connect with some options would use. [`ConnectOptions::explain`] gives it, for people to read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Route {
    /// Each setting that could give the channel. The first is used, and hides the others.
    pub sources: Vec<String>,
    /// The hosts and ports that it leads to. There are none for a table that cannot be read here.
    pub hosts: Vec<(String, u16)>,
    /// Whether TLS is on.
    pub tls: String,
    /// Who logs in, and how.
    pub login: String,
    /// Names a CCDT or a key repository that is not there.
    pub missing: Option<String>,
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hosts(_) => f.write_str("the hosts in the options"),
            Self::Server(name, _) => f.write_str(name),
            Self::Table(name, Some(path)) => write!(f, "the CCDT {} (from {name})", shown(path)),
            Self::Table(name, None) => write!(f, "a remote CCDT (from {name})"),
        }
    }
}

/// A URL that was taken for a path may start with a user and a password, and end with a signature.
fn shown(path: &Path) -> String {
    let path = path.display().to_string();
    let path = match path.rsplit_once('@') {
        Some((start, rest)) if start.rfind(':').is_some_and(|colon| colon > 1) => format!("...@{rest}"),
        _ => path,
    };
    path.split_once('?').map_or(path.clone(), |(start, _)| format!("{start}?..."))
}

impl ConnectOptions {
    /// Where the channel comes from, for an error.
    pub(crate) fn channel_source(&self) -> String {
        let first = self.settings(&client_ini()).into_iter().next();
        first.map_or("no channel (neither hosts, MQSERVER nor a CCDT is set)".to_owned(), |setting| {
            setting.to_string()
        })
    }

    /// MQ's reason code would not say so.
    pub(crate) fn missing_table(&self) -> Option<String> {
        match self.settings(&client_ini()).first() {
            Some(Setting::Table(_, Some(path))) if !path.exists() => {
                Some(format!("the CCDT {} is not there", shown(path)))
            }
            _ => None,
        }
    }

    /// Why the local table that gives the channel cannot be read.
    pub(crate) fn table_fault(&self) -> Option<String> {
        self.missing_table().or_else(|| Some(self.source(&client_ini()).err()?.to_string()))
    }

    pub(crate) fn missing_key_repository(&self) -> Option<String> {
        let path = self.tls.as_ref()?.key_repository.as_deref()?.trim();
        // On Windows, `*SYSTEM` and `*USER` name certificate stores. MQ adds the extension to a name without one.
        let is_there =
            path.starts_with('*') || Path::new(path).exists() || Path::new(&format!("{path}.kdb")).exists();
        (!is_there).then(|| format!("the key repository {path} is not there"))
    }

    fn login(&self) -> String {
        let Some(source) = &self.credentials else { return "none".to_owned() };
        let login = match source {
            CredentialSource::Fixed(Credentials::User { name, .. }) => format!("{name}, with a password"),
            CredentialSource::Fixed(Credentials::Token(_)) => "a token".to_owned(),
            CredentialSource::Callback(_) => return "as a callback says".to_owned(),
            file => format!("{file:?}"),
        };
        let is_stray = |character: char| character.is_whitespace() || "\"'".contains(character);
        match source.fetch() {
            Ok(Credentials::User { password: secret, .. } | Credentials::Token(secret))
                if secret.expose().trim_matches(is_stray) != secret.expose() =>
            {
                format!("{login}; it starts or ends with a space or a quote, which counts as part of it")
            }
            _ => login,
        }
    }

    /// Says where a connect would go and how, without making one.
    ///
    /// # Errors
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) if the hosts or a local JSON CCDT cannot be read.
    pub fn explain(&self) -> Result<Route> {
        let ini = client_ini();
        let settings = self.settings(&ini);
        let listed = |list: &str| -> Result<Vec<(String, u16)>> {
            let split = |host: String| {
                let (name, port) = host.strip_suffix(')')?.rsplit_once('(')?;
                Some((name.to_owned(), port.parse().ok()?))
            };
            Ok(parse_hosts(list, self.tls.is_some())?.into_iter().filter_map(split).collect())
        };
        let (hosts, tls) = match (settings.first(), &self.tls) {
            (Some(Setting::Hosts(list)), None) => (listed(list)?, "off".to_owned()),
            (Some(Setting::Hosts(list)), Some(tls)) => (
                listed(list)?,
                format!("on, with {}", tls.cipher.as_deref().unwrap_or("ANY_TLS12_OR_HIGHER")),
            ),
            (Some(Setting::Server(name, channel)), _) => (
                listed(channel.splitn(3, '/').last().unwrap_or_default())?,
                format!("off, since {name} cannot hold a cipher"),
            ),
            _ => match self.source(&ini)? {
                Source::Table(table) => {
                    let entries = || table.iter().filter(|entry| entry.serves(&self.queue_manager));
                    let tls = match entries().find(|entry| entry.cipher.is_empty()) {
                        Some(entry) => format!("off, since the CCDT's channel {} has no cipher", entry.name),
                        None if entries().next().is_none() => {
                            format!("unknown, since the CCDT has no entry for {:?}", self.queue_manager)
                        }
                        None => "on, as the CCDT says".to_owned(),
                    };
                    (entries().flat_map(|entry| entry.hosts.clone()).collect(), tls)
                }
                _ => (Vec::new(), "unknown, since the channel's definition cannot be read here".to_owned()),
            },
        };
        let (sources, missing) = (settings.iter().map(Setting::to_string).collect(), self.missing_table());
        Ok(Route {
            sources,
            hosts,
            tls,
            login: self.login(),
            missing: missing.or_else(|| self.missing_key_repository()),
        })
    }
}
