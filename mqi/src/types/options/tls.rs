use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;
use std::time::Instant;

use super::credentials::SecretFile;
use crate::types::{Check, Error, ErrorKind, Reason, Result, Secret, Signal, Verb, lock, wait_for};

/// TLS settings.
///
/// With [`hosts`](crate::ConnectOptions::hosts), these turn TLS on. With a CCDT, the table's entry does,
/// and holds the cipher and peer name. A connect is refused if that entry has no cipher, or if `MQSERVER`
/// gives the channel. A binary or remote table cannot be checked.
///
/// ```
/// let tls = mqi::Tls::new().key_repository("/etc/mq/client.p12").key_repository_password_file("/run/secrets/key");
/// let options = mqi::ConnectOptions::new("QM1").hosts("mq:1414").channel("APP.SVRCONN").tls(tls);
/// assert!(options.explain()?.tls.starts_with("on"));
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[doc(alias("MQSCO", "SSL"))]
#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[must_use]
pub struct Tls {
    pub(crate) cipher: Option<String>,
    pub(crate) key_repository: Option<String>,
    #[cfg_attr(feature = "serde", serde(skip_serializing))]
    pub(crate) key_repository_password: Option<Secret>,
    pub(crate) key_repository_password_file: Option<SecretFile>,
    pub(crate) certificate_label: Option<String>,
    pub(crate) peer_name: Option<String>,
    pub(crate) fips_required: bool,
    pub(crate) key_reset_bytes: u32,
    pub(crate) https_key_store: Option<String>,
}

impl Tls {
    /// TLS 1.2 or higher, with the key repository that `MQSSLKEYR` or `mqclient.ini` names.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the CipherSpec, in place of `ANY_TLS12_OR_HIGHER`.
    #[doc(alias("SSLCipherSpec", "SSLCIPH"))]
    pub fn cipher(self, cipher: impl Into<String>) -> Self {
        Self { cipher: Some(cipher.into()), ..self }
    }

    /// Sets the key repository. `/x/key` means `key.kdb` with its stash file `key.sth`.
    ///
    /// IBM's client uses one repository for the whole process. A connect that would silently get another
    /// connection's repository fails, and names both.
    #[doc(alias = "KeyRepository")]
    pub fn key_repository(self, path: impl Into<String>) -> Self {
        Self { key_repository: Some(path.into()), ..self }
    }

    /// Sets the key repository's password, in place of a stash file. Needs MQ 9.3.0.
    #[doc(alias = "KeyRepoPasswordPtr")]
    pub fn key_repository_password(self, password: impl Into<Secret>) -> Self {
        Self { key_repository_password: Some(password.into()), ..self }
    }

    /// Reads the key repository's password from this file before each attempt. A newline at its end is ignored.
    pub fn key_repository_password_file(self, path: impl Into<PathBuf>) -> Self {
        Self { key_repository_password_file: Some(SecretFile(path.into())), ..self }
    }

    /// The same settings, with the password that the file holds now.
    pub(crate) fn with_current_password(self) -> Result<Self> {
        let Some(SecretFile(path)) = &self.key_repository_password_file else { return Ok(self) };
        Ok(Self { key_repository_password: Some(Secret::read(path)?), ..self })
    }

    /// Chooses the client's certificate.
    #[doc(alias("CertificateLabel", "CERTLABL"))]
    pub fn certificate_label(self, label: impl Into<String>) -> Self {
        Self { certificate_label: Some(label.into()), ..self }
    }

    /// Accepts only a queue manager whose certificate matches this distinguished name pattern.
    #[doc(alias("SSLPeerNamePtr", "SSLPEER"))]
    pub fn peer_name(self, pattern: impl Into<String>) -> Self {
        Self { peer_name: Some(pattern.into()), ..self }
    }

    /// Allows only FIPS-certified cryptography.
    #[doc(alias = "FipsRequired")]
    pub fn fips_required(self) -> Self {
        Self { fips_required: true, ..self }
    }

    /// Agrees a new secret key after this many bytes. The default is never.
    #[doc(alias = "KeyResetCount")]
    pub fn key_reset_bytes(self, key_reset_bytes: u32) -> Self {
        Self { key_reset_bytes, ..self }
    }

    /// Sets the key store with which a CCDT or a token is fetched over HTTPS. Needs MQ 9.4.1.
    #[doc(alias = "HTTPSKeyStorePtr")]
    pub fn https_key_store(self, path: impl Into<String>) -> Self {
        Self { https_key_store: Some(path.into()), ..self }
    }

    /// Checks that the process-wide settings that a new connection got are the ones it asked for.
    pub(crate) fn confirm(&self, warning: Reason, label_is_per_channel: bool) -> Result<()> {
        static IN_FORCE: Mutex<Option<String>> = Mutex::new(None);
        static CHANGED: Signal = Signal::new();
        // The connect that set TLS up may be on another thread, and about to record it.
        const GRACE: Duration = Duration::from_millis(500);

        let mut wanted = format!("key repository {}", self.key_repository.as_deref().unwrap_or("(default)"));
        if let (Some(label), false) = (&self.certificate_label, label_is_per_channel) {
            wanted += &format!(" with label {label}");
        }
        if self.fips_required {
            wanted += " in FIPS mode";
        }
        if warning.0 != mqi_sys::MQRC_SSL_ALREADY_INITIALIZED {
            *lock(&IN_FORCE) = Some(wanted);
            CHANGED.raise();
            return Ok(());
        }
        let deadline = Some(Instant::now() + GRACE);
        wait_for([&CHANGED], |_| Check::until(lock(&IN_FORCE).as_ref() == Some(&wanted), deadline));
        match lock(&IN_FORCE).as_deref() {
            Some(used) if used == wanted => Ok(()),
            used => Err(Error::call(Verb::MQCONNX, warning).meaning(
                ErrorKind::Fatal,
                format_args!(
                    "{wanted} cannot be used while this process has a connection with {}",
                    used.unwrap_or("other TLS settings")
                ),
            )),
        }
    }
}
