use super::parameters::ConnectParameters;
use super::{Link, call, input, length, void};
use crate::types::{Error, Library, MessageId, Result, Verb};

impl Link {
    pub(crate) fn connect(library: Library, mut parameters: ConnectParameters<'_>) -> Result<Self> {
        let lend = |text: &str| Ok::<_, Error>((input(text.as_bytes()), length(text.len())?));
        let options = &mut parameters.options;
        let (url, url_length) = lend(parameters.ccdt_url)?;
        (options.CCDTUrlPtr, options.CCDTUrlLength) = (url.cast(), url_length);
        if let Some(channel) = &mut parameters.channel {
            (channel.SSLPeerNamePtr, channel.SSLPeerNameLength) = lend(parameters.peer_name)?;
            options.ClientConnPtr = void(channel);
        }
        if let Some(tls) = &mut parameters.tls {
            (tls.KeyRepoPasswordPtr, tls.KeyRepoPasswordLength) = lend(parameters.key_repository_password)?;
            (tls.HTTPSKeyStorePtr, tls.HTTPSKeyStoreLength) = lend(parameters.https_key_store)?;
            options.SSLConfigPtr = tls;
        }
        if let Some(security) = &mut parameters.security {
            (security.CSPUserIdPtr, security.CSPUserIdLength) = lend(parameters.user)?;
            (security.CSPPasswordPtr, security.CSPPasswordLength) = lend(parameters.password)?;
            (security.TokenPtr, security.TokenLength) = lend(parameters.token)?;
            (security.InitialKeyPtr, security.InitialKeyLength) = lend(parameters.initial_key)?;
            options.SecurityParmsPtr = security;
        }
        if let Some(balancing) = &mut parameters.balancing {
            options.BalanceParmsPtr = balancing;
        }

        let mut link = Self::unconnected(library);
        let name = parameters.queue_manager.as_mut_ptr();
        // SAFETY: `ConnectParameters` starts each structure from IBM's initialiser and sets no pointer or
        // offset. Those set above lead into `parameters`, which stays put, or into strings that it borrows.
        let warning = unsafe { call!(link.verbs, MQCONNX(name, options, &mut link.handle)) }?;
        (link.id, link.warning) = (MessageId(options.ConnectionId), warning);
        if link.is_connected() { Ok(link) } else { Err(Error::call(Verb::MQCONNX, warning)) }
    }
}
