//! Checks connection options and lays them out as MQI structures, each at the lowest version that will do.

use mqi_sys::*;

use crate::types::{
    Binding, Compression, ConnectOptions, CredentialSource, Credentials, Error, LARGEST_MESSAGE, Reconnect,
    Result, Tls, field, parse_hosts, whole_seconds,
};

const DEFAULT_CIPHER: &str = "ANY_TLS12_OR_HIGHER";
const LONGEST_HEARTBEAT_SECONDS: u64 = 999_999;
const MANAGED_OPTIONS: MQLONG = MQCNO_HANDLE_SHARE_NONE
    | MQCNO_HANDLE_SHARE_BLOCK
    | MQCNO_HANDLE_SHARE_NO_BLOCK
    | MQCNO_RECONNECT
    | MQCNO_RECONNECT_DISABLED
    | MQCNO_RECONNECT_Q_MGR;

/// The arguments of one MQCONNX. Pointers and lengths are left for the verb layer to fill from the strings.
pub(crate) struct ConnectParameters<'a> {
    pub(super) queue_manager: MQCHAR48,
    pub(super) options: MQCNO,
    pub(super) channel: Option<MQCD>,
    pub(super) tls: Option<MQSCO>,
    pub(super) security: Option<MQCSP>,
    pub(super) balancing: Option<MQBNO>,
    pub(super) ccdt_url: &'a str,
    pub(super) peer_name: &'a str,
    pub(super) key_repository_password: &'a str,
    pub(super) user: &'a str,
    pub(super) password: &'a str,
    pub(super) token: &'a str,
    pub(super) initial_key: &'a str,
    pub(super) https_key_store: &'a str,
}

impl ConnectOptions {
    /// Checks every option, and returns the connection name for each kind of attempt, in order.
    /// `None` leaves the channel to the CCDT or the environment.
    pub(crate) fn targets(&self) -> Result<Vec<Option<String>>> {
        let fixed = match &self.credentials {
            Some(CredentialSource::Fixed(credentials)) => Some(credentials),
            _ => None,
        };
        let targets = match &self.hosts {
            Some(list) => {
                let hosts = parse_hosts(&list.0, self.tls.is_some())?;
                // MQ's own reconnection can only fail over within the list that it connected with.
                match self.reconnect_option(fixed) {
                    MQCNO_RECONNECT | MQCNO_RECONNECT_Q_MGR => vec![Some(hosts.join(","))],
                    _ => hosts.into_iter().map(Some).collect(),
                }
            }
            None => vec![None],
        };
        self.check_combination()?;
        for target in &targets {
            self.parameters(target.as_deref(), fixed)?;
        }
        Ok(targets)
    }

    pub(crate) fn fetch_credentials(&self) -> Result<Option<Credentials>> {
        self.credentials.as_ref().map(CredentialSource::fetch).transpose()
    }

    fn check_combination(&self) -> Result<()> {
        let tls = self.tls.as_ref();
        let first_set =
            |options: &[(&'static str, bool)]| options.iter().find(|(_, set)| *set).map(|(name, _)| *name);
        let client_only = first_set(&[
            ("hosts", self.hosts.is_some()),
            ("a CCDT", self.ccdt_url.is_some()),
            ("TLS", tls.is_some()),
            ("balancing", self.balancing.is_some()),
        ]);
        let in_channel = first_set(&[
            ("a channel name", self.channel.is_some()),
            ("a heartbeat", self.heartbeat.is_some()),
            ("a local address", self.local_address.is_some()),
            ("a message size limit", self.max_message_length.is_some()),
            ("compression", !self.compression.is_empty()),
            ("a TLS cipher", tls.is_some_and(|tls| tls.cipher.is_some())),
            ("a TLS peer name", tls.is_some_and(|tls| tls.peer_name.is_some())),
        ]);
        let problem = match (client_only, in_channel) {
            (Some(option), _) if self.binding == Binding::Local => {
                format!("local bindings cannot use {option}")
            }
            (_, Some(option)) if self.hosts.is_none() => {
                format!("{option} needs hosts; with a CCDT or MQSERVER it belongs to the channel definition")
            }
            _ if self.hosts.is_some() && self.channel.is_none() => "hosts need a channel name".to_owned(),
            _ if self.hosts.is_some() && self.ccdt_url.is_some() => {
                "hosts and a CCDT are both given, and MQ would ignore the CCDT".to_owned()
            }
            _ if self.raw_options & MANAGED_OPTIONS != 0 => {
                "raw options cannot set sharing or reconnection".to_owned()
            }
            _ if self.obey_every_stop && self.retry.is_some_and(|retry| retry.wait_for_restart) => {
                "obey_every_stop and wait_for_restart are both set, and contradict each other".to_owned()
            }
            _ if self.silence_limit.is_some_and(|limit| limit.is_zero()) => {
                "the silence limit is zero".to_owned()
            }
            _ => return Ok(()),
        };
        Err(Error::invalid(problem))
    }

    pub(crate) fn reconnect_option(&self, credentials: Option<&Credentials>) -> MQLONG {
        match self.reconnect {
            _ if self.binding == Binding::Local => MQCNO_RECONNECT_AS_DEF,
            // MQ refuses to reconnect a token login, even if only the configuration asks it to.
            _ if matches!(credentials, Some(Credentials::Token(_))) => MQCNO_RECONNECT_DISABLED,
            Reconnect::AsConfigured => MQCNO_RECONNECT_AS_DEF,
            Reconnect::AnyQueueManager => MQCNO_RECONNECT,
            Reconnect::SameQueueManager => MQCNO_RECONNECT_Q_MGR,
            Reconnect::Disabled => MQCNO_RECONNECT_DISABLED,
        }
    }

    pub(crate) fn parameters<'a>(
        &'a self,
        target: Option<&str>,
        credentials: Option<&'a Credentials>,
    ) -> Result<ConnectParameters<'a>> {
        let tls = self.tls.as_ref();
        let mut parameters = ConnectParameters {
            queue_manager: field::optional_name("queue manager name", &self.queue_manager)?,
            options: MQCNO::DEFAULT,
            channel: target.map(|target| self.channel_definition(target)).transpose()?,
            tls: tls.map(|tls| tls_configuration(tls, target.is_some())).transpose()?,
            security: None,
            balancing: self.balancing.map(|balancing| balancing.to_mqbno()).transpose()?,
            ccdt_url: self.ccdt_url.as_ref().map_or("", |url| url.expose().trim()),
            peer_name: tls.and_then(|tls| tls.peer_name.as_deref()).unwrap_or(""),
            key_repository_password: tls
                .and_then(|tls| tls.key_repository_password.as_ref())
                .map_or("", |password| password.expose()),
            user: "",
            password: "",
            token: "",
            initial_key: self.initial_key.as_ref().map_or("", |key| key.expose()),
            https_key_store: tls.and_then(|tls| tls.https_key_store.as_deref()).unwrap_or("").trim(),
        };
        match credentials {
            Some(Credentials::User { name, password }) => {
                (parameters.user, parameters.password) = (name.trim(), password.expose());
                parameters.security =
                    Some(MQCSP { AuthenticationType: MQCSP_AUTH_USER_ID_AND_PWD, ..MQCSP::DEFAULT });
            }
            Some(Credentials::Token(_)) if self.balancing.is_some() => {
                return Err(Error::invalid("MQ cannot reconnect a token login, so it cannot balance one"));
            }
            Some(Credentials::Token(_)) if self.binding == Binding::Local => {
                return Err(Error::invalid("local bindings cannot use a token"));
            }
            Some(Credentials::Token(token)) => {
                parameters.token = token.expose().trim();
                parameters.security = Some(MQCSP {
                    Version: MQCSP_VERSION_3,
                    AuthenticationType: MQCSP_AUTH_ID_TOKEN,
                    ..MQCSP::DEFAULT
                });
            }
            None => {}
        }
        if self.initial_key.is_some() {
            let security = parameters.security.get_or_insert(MQCSP::DEFAULT);
            security.Version = security.Version.max(MQCSP_VERSION_2);
        }
        parameters.check_strings(self)?;

        let options = &mut parameters.options;
        options.Options = MQCNO_HANDLE_SHARE_BLOCK | self.reconnect_option(credentials) | self.raw_options;
        if self.binding == Binding::Local {
            options.Options |= MQCNO_LOCAL_BINDING;
        } else if self.library.is_some() {
            // A library that the application chose may be libmqm_r, which tries local bindings first.
            options.Options |= MQCNO_CLIENT_BINDING;
        }
        if let Some(name) = &self.application_name {
            if !name.trim().chars().all(|c| c == ' ' || c.is_ascii_graphic()) {
                return Err(Error::invalid(format_args!(
                    "the application name {name:?} is not printable ASCII"
                )));
            }
            options.ApplName = field::text("application name", name.trim())?;
        }
        options.Version = highest(&[
            // It brings back the connection's identifier, and every client since MQ 6 has it.
            (MQCNO_VERSION_5, true),
            (MQCNO_VERSION_6, self.ccdt_url.is_some()),
            (MQCNO_VERSION_7, self.application_name.is_some()),
            (MQCNO_VERSION_8, parameters.balancing.is_some()),
        ]);
        Ok(parameters)
    }

    fn channel_definition(&self, target: &str) -> Result<MQCD> {
        let limit = self.max_message_length.unwrap_or(LARGEST_MESSAGE);
        if !(1..=LARGEST_MESSAGE).contains(&limit) {
            return Err(Error::invalid(format_args!(
                "the message size limit must be 1 to {LARGEST_MESSAGE} bytes"
            )));
        }
        let mut channel = MQCD {
            // Version 9 carries SharingConversations, without which there are no events and no reconnection.
            Version: MQCD_VERSION_9,
            StrucLength: MQCD_LENGTH_9,
            ChannelName: field::name("channel name", self.channel.as_deref().unwrap_or(""))?,
            ConnectionName: field::text("host list", target)?,
            // The lower of the two ends applies, so the most that MQ allows leaves it to the administrator.
            MaxMsgLength: limit as MQLONG,
            ..MQCD::CLIENT_CONN_DEFAULT
        };
        if let Some(address) = &self.local_address {
            channel.LocalAddress = field::text("local address", address.trim())?;
        }
        if let Some(interval) = self.heartbeat {
            channel.HeartbeatInterval = whole_seconds("heartbeat", interval, LONGEST_HEARTBEAT_SECONDS)?;
        }
        if self.compression.len() > channel.MsgCompList.len() {
            return Err(Error::invalid("a channel takes up to 16 ways to compress"));
        }
        for (entry, method) in channel.MsgCompList.iter_mut().zip(&self.compression) {
            *entry = match method {
                Compression::None => MQCOMPRESS_NONE,
                Compression::Rle => MQCOMPRESS_RLE,
                Compression::ZlibFast => MQCOMPRESS_ZLIBFAST,
                Compression::ZlibHigh => MQCOMPRESS_ZLIBHIGH,
                Compression::Lz4Fast => MQCOMPRESS_LZ4FAST,
                Compression::Lz4High => MQCOMPRESS_LZ4HIGH,
            };
        }
        if let Some(tls) = &self.tls {
            // A blank cipher would turn TLS off, and `name` refuses it.
            channel.SSLCipherSpec =
                field::name("TLS cipher", tls.cipher.as_deref().unwrap_or(DEFAULT_CIPHER))?;
            if let Some(label) = &tls.certificate_label {
                channel.CertificateLabel = field::text("certificate label", label)?;
                (channel.Version, channel.StrucLength) = (MQCD_VERSION_11, MQCD_LENGTH_11);
            }
        }
        Ok(channel)
    }
}

impl ConnectParameters<'_> {
    fn check_strings(&self, options: &ConnectOptions) -> Result<()> {
        let authentication = self.security.map(|security| security.AuthenticationType);
        let has_peer_name = options.tls.as_ref().is_some_and(|tls| tls.peer_name.is_some());
        for (what, value, limit, required) in [
            ("CCDT URL", self.ccdt_url, MQLONG::MAX, options.ccdt_url.is_some()),
            ("TLS peer name", self.peer_name, MQ_SSL_PEER_NAME_LENGTH, has_peer_name),
            ("key repository password", self.key_repository_password, MQLONG::MAX, false),
            (
                "user id",
                self.user,
                MQ_CLIENT_USER_ID_LENGTH,
                authentication == Some(MQCSP_AUTH_USER_ID_AND_PWD),
            ),
            ("initial key", self.initial_key, MQ_INITIAL_KEY_LENGTH, options.initial_key.is_some()),
            ("HTTPS key store path", self.https_key_store, MQLONG::MAX, false),
            ("password", self.password, MQ_CSP_PASSWORD_LENGTH, false),
            ("token", self.token, MQ_CSP_TOKEN_LENGTH, authentication == Some(MQCSP_AUTH_ID_TOKEN)),
        ] {
            if field::length(what, value, limit as usize)? == 0 && required {
                return Err(Error::invalid(format_args!("the {what} is empty")));
            }
        }
        Ok(())
    }
}

fn tls_configuration(tls: &Tls, label_is_per_channel: bool) -> Result<MQSCO> {
    let mut configuration = MQSCO::DEFAULT;
    let label = tls.certificate_label.as_ref().filter(|_| !label_is_per_channel);
    if let Some(path) = &tls.key_repository {
        configuration.KeyRepository = field::text("key repository path", path.trim())?;
    }
    if let Some(label) = label {
        configuration.CertificateLabel = field::text("certificate label", label)?;
    }
    configuration.KeyResetCount = MQLONG::try_from(tls.key_reset_bytes)
        .ok()
        .filter(|bytes| *bytes <= 999_999_999)
        .ok_or_else(|| Error::invalid("the key reset count is above 999,999,999 bytes"))?;
    if tls.fips_required {
        configuration.FipsRequired = MQSSL_FIPS_YES;
    }
    configuration.Version = highest(&[
        (MQSCO_VERSION_2, tls.fips_required || tls.key_reset_bytes != 0),
        (MQSCO_VERSION_7, tls.https_key_store.is_some()),
        (MQSCO_VERSION_5, label.is_some()),
        (MQSCO_VERSION_6, tls.key_repository_password.is_some()),
    ]);
    Ok(configuration)
}

fn highest(versions: &[(MQLONG, bool)]) -> MQLONG {
    versions.iter().filter(|(_, needed)| *needed).map(|(version, _)| *version).max().unwrap_or(1)
}
