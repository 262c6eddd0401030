use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use zeroize::Zeroizing;

use crate::types::{BoxError, Error, ErrorKind, Result, contain};

/// Text that `Debug` does not show, and that is wiped when dropped.
#[derive(Clone)]
pub struct Secret(Zeroizing<String>);

impl Secret {
    pub(crate) fn expose(&self) -> &str {
        &self.0
    }

    /// The failure is transient, since a file can be missing while it is being replaced.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let unreadable = |problem: &dyn fmt::Display| {
            Error::new(
                ErrorKind::Transient,
                format_args!("cannot read a secret from {}: {problem}", shown(path)),
            )
        };
        let text = Zeroizing::new(std::fs::read_to_string(path).map_err(|error| unreadable(&error))?);
        match text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']) {
            "" => Err(unreadable(&"the file is empty")),
            secret => Ok(secret.into()),
        }
    }
}

/// The secret itself may have been given in place of its file, and one in Base64 can start with a slash.
fn shown(path: &Path) -> String {
    let has_known_start = path.ancestors().any(|part| part.file_name().is_some() && part.exists());
    if has_known_start { path.display().to_string() } else { "a path that is not there".to_owned() }
}

/// The path of a file that holds a secret.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub(crate) struct SecretFile(pub(crate) PathBuf);

impl fmt::Debug for SecretFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&shown(&self.0))
    }
}

impl From<String> for Secret {
    fn from(text: String) -> Self {
        Self(Zeroizing::new(text))
    }
}

impl From<&str> for Secret {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for Secret {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<hidden>")
    }
}

/// How a connection proves who it is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Credentials {
    /// A user id and its password.
    User {
        /// The user id.
        name: String,
        /// The password.
        password: Secret,
    },
    /// An authentication token, such as a JWT. Needs MQ 9.3.4.
    Token(Secret),
}

impl Credentials {
    /// A user id and its password.
    pub fn user(name: impl Into<String>, password: impl Into<Secret>) -> Self {
        Self::User { name: name.into(), password: password.into() }
    }

    /// An authentication token.
    pub fn token(token: impl Into<Secret>) -> Self {
        Self::Token(token.into())
    }
}

#[derive(Clone)]
pub(crate) enum CredentialSource {
    Fixed(Credentials),
    PasswordFile(String, PathBuf),
    TokenFile(PathBuf),
    Callback(Arc<dyn Fn() -> Result<Credentials, BoxError> + Send + Sync>),
}

impl CredentialSource {
    pub(crate) fn fetch(&self) -> Result<Credentials> {
        match self {
            Self::Fixed(Credentials::User { name, password }) if password.expose().is_empty() => {
                Err(Error::invalid(format_args!("the user {name} has no password")))
            }
            Self::Fixed(credentials) => Ok(credentials.clone()),
            Self::PasswordFile(user, path) => Ok(Credentials::user(user, Secret::read(path)?)),
            Self::TokenFile(path) => Secret::read(path).map(Credentials::Token),
            // A token service can share the outage, so its failure is worth another attempt.
            Self::Callback(callback) => contain(|| callback()).map_err(|error| {
                Error::new(ErrorKind::Transient, format_args!("the credentials callback failed: {error}"))
                    .caused_by(error)
            }),
        }
    }
}

impl fmt::Debug for CredentialSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(credentials) => credentials.fmt(f),
            Self::PasswordFile(user, path) => write!(f, "{user}, with the password in {}", shown(path)),
            Self::TokenFile(path) => write!(f, "the token in {}", shown(path)),
            Self::Callback(_) => f.write_str("<callback>"),
        }
    }
}
