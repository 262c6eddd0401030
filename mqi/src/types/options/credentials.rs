use std::fmt;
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
    Callback(Arc<dyn Fn() -> Result<Credentials, BoxError> + Send + Sync>),
}

impl CredentialSource {
    pub(crate) fn fetch(&self) -> Result<Credentials> {
        match self {
            Self::Fixed(credentials) => Ok(credentials.clone()),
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
            Self::Callback(_) => f.write_str("<callback>"),
        }
    }
}
