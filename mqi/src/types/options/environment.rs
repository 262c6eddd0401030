//! Connection options from environment variables.

use std::collections::BTreeMap;

use super::{ConnectOptions, HostList, Tls};
use crate::types::{Error, Result};

const TLS_PREFIX: &str = "MQ_TLS";

impl ConnectOptions {
    /// Reads the options from the environment. A variable that is empty counts as not set.
    ///
    /// They are `MQ_QUEUE_MANAGER`, `MQ_HOSTS`, `MQ_CHANNEL`, `MQ_CCDT_URL` and `MQ_APPLICATION_NAME`; `MQ_USER` with
    /// `MQ_PASSWORD_FILE` or `MQ_PASSWORD`; `MQ_TOKEN_FILE` or `MQ_TOKEN`; and `MQ_TLS=true` with the other `MQ_TLS`
    /// variables in `docs/connecting.md`.
    ///
    /// IBM's own variables, such as `MQSERVER`, apply where these leave the channel open.
    ///
    /// ```no_run
    /// let conn = mqi::ConnectOptions::from_env()?.connect()?;
    /// # Ok::<(), mqi::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) for credentials that are incomplete or contradict each other,
    /// and for an unknown variable that starts with `MQ_TLS`.
    pub fn from_env() -> Result<Self> {
        let mut variables = Vec::new();
        for (name, value) in std::env::vars_os() {
            let Some(name) = name.to_str().filter(|name| name.starts_with("MQ_") || looks_like_tls(name))
            else {
                continue;
            };
            let value =
                value.into_string().map_err(|_| Error::invalid(format_args!("{name} is not UTF-8")))?;
            variables.push((name.to_owned(), value));
        }
        Self::from_variables(variables)
    }

    /// Like [`from_env`](Self::from_env), with these names and values. A later value replaces an earlier one.
    ///
    /// # Errors
    /// As for [`from_env`](Self::from_env).
    pub fn from_variables(
        variables: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Result<Self> {
        let mut variables: BTreeMap<String, String> =
            variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        // A file of variables from Windows, or a secret that was made with `echo`, leaves a line's end.
        variables.values_mut().for_each(|value| value.truncate(value.trim_end_matches(['\r', '\n']).len()));
        variables.retain(|_, value| !value.is_empty());
        let tls = tls_from(&mut variables)?;
        let mut take = |name| variables.remove(name);
        let options = Self {
            queue_manager: take("MQ_QUEUE_MANAGER").unwrap_or_default(),
            hosts: take("MQ_HOSTS").map(HostList),
            channel: take("MQ_CHANNEL"),
            ccdt_url: take("MQ_CCDT_URL").map(Into::into),
            application_name: take("MQ_APPLICATION_NAME"),
            tls,
            ..Self::default()
        };
        match ["MQ_USER", "MQ_PASSWORD", "MQ_PASSWORD_FILE", "MQ_TOKEN", "MQ_TOKEN_FILE"].map(take) {
            [None, None, None, None, None] => Ok(options),
            [Some(user), Some(password), None, None, None] => Ok(options.user(user, password)),
            [Some(user), None, Some(path), None, None] => Ok(options.password_file(user, path)),
            [None, None, None, Some(token), None] => Ok(options.token(token)),
            [None, None, None, None, Some(path)] => Ok(options.token_file(path)),
            [Some(user), None, None, None, None] => Err(Error::invalid(format_args!(
                "the user {user} has no password: set MQ_PASSWORD_FILE or MQ_PASSWORD"
            ))),
            _ => Err(Error::invalid(
                "set MQ_USER with one of MQ_PASSWORD and MQ_PASSWORD_FILE, or else one of MQ_TOKEN and MQ_TOKEN_FILE",
            )),
        }
    }
}

fn looks_like_tls(name: &str) -> bool {
    name.trim_start_matches(['\u{feff}', ' ', '\t']).to_ascii_uppercase().starts_with(TLS_PREFIX)
}

/// A misspelt variable is refused, since the connection would otherwise be in clear.
fn tls_from(variables: &mut BTreeMap<String, String>) -> Result<Option<Tls>> {
    let switch = variables.remove(TLS_PREFIX).map(|value| value.trim().to_lowercase());
    let mut tls = None;
    for (name, value) in variables.iter().filter(|(name, _)| looks_like_tls(name)) {
        let so_far: Tls = tls.take().unwrap_or_default();
        tls = Some(match name.as_str() {
            "MQ_TLS_CIPHER" => so_far.cipher(value),
            "MQ_TLS_PEER_NAME" => so_far.peer_name(value),
            "MQ_TLS_CERTIFICATE_LABEL" => so_far.certificate_label(value),
            "MQ_TLS_KEY_REPOSITORY" => so_far.key_repository(value),
            "MQ_TLS_KEY_REPOSITORY_PASSWORD" => so_far.key_repository_password(value),
            "MQ_TLS_KEY_REPOSITORY_PASSWORD_FILE" => so_far.key_repository_password_file(value),
            _ => {
                return Err(Error::invalid(format_args!(
                    "{name:?} is not a TLS setting that this library knows; names are in upper case"
                )));
            }
        });
    }
    match switch.as_deref() {
        None => Ok(tls),
        Some("true" | "yes" | "on" | "1") => Ok(Some(tls.unwrap_or_default())),
        Some("false" | "no" | "off" | "0") if tls.is_none() => Ok(None),
        Some(_) => Err(Error::invalid("MQ_TLS must be true, or false with no other MQ_TLS variable set")),
    }
}
