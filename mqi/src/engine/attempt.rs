//! One MQCONNX, with the time limit that the verb lacks.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use mqi_sys::{MQCNO_RECONNECT, MQCNO_RECONNECT_Q_MGR};

use crate::engine::Core;
use crate::types::{
    Check, ConnectOptions, Error, ErrorKind, Library, Reason, Result, Signal, Verb, lock, spawn, wait_for,
};
use crate::verbs::Link;

/// While this many abandoned attempts on one target are stuck, no more are started.
const MOST_STUCK: usize = 4;

static STUCK: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());
/// Raised when any attempt ends.
static ENDED: Signal = Signal::new();

/// Counts an abandoned attempt until its thread ends.
struct Stuck(String);

impl Stuck {
    fn new(target: String) -> Self {
        *lock(&STUCK).entry(target.clone()).or_default() += 1;
        Self(target)
    }
}

impl Drop for Stuck {
    fn drop(&mut self) {
        let mut stuck = lock(&STUCK);
        stuck.entry(self.0.clone()).and_modify(|count| *count -= 1);
        stuck.retain(|_, count| *count > 0);
        ENDED.raise();
    }
}

/// A link that is disconnected unless someone takes it.
struct Unclaimed(Option<Link>);

impl Drop for Unclaimed {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.0.as_mut().map(Link::disconnect) {
            log::debug!("while dropping an unwanted connection: {error}");
        }
    }
}

/// Shared with the connecting thread, which is the last to drop it if the attempt is abandoned.
#[derive(Default)]
struct Attempt {
    outcome: Mutex<Option<Result<(Unclaimed, bool)>>>,
    abandoned: OnceLock<Stuck>,
}

impl Core {
    /// Gives the link, and whether it asked for MQ's own reconnection.
    pub(super) fn attempt(&self, host: usize) -> Result<(Link, bool)> {
        let limit = self.policy().attempt_timeout;
        let deadline = Instant::now().checked_add(limit);
        let wait_until = |condition: &dyn Fn() -> bool| {
            let signals = [&ENDED, self.cancel.signal()];
            let is_in_time =
                wait_for(signals, |_| Check::until(condition() || self.cancel.is_cancelled(), deadline));
            if self.cancel.is_cancelled() {
                return Err(Error::cancelled());
            }
            let late =
                || Error::new(ErrorKind::TimedOut, format_args!("MQCONNX gave no answer in {limit:?}"));
            is_in_time.then_some(()).ok_or_else(late)
        };
        let target = self.targets[host].clone();
        let key = self.options.route(target.as_deref());
        wait_until(&|| lock(&STUCK).get(&key).is_none_or(|count| *count < MOST_STUCK))?;

        let attempt = Arc::new(Attempt::default());
        let (options, library, shared) = (Arc::clone(&self.options), self.library, Arc::clone(&attempt));
        spawn("mqi-connect", move || {
            let outcome = connect(&options, library, target.as_deref());
            *lock(&shared.outcome) = Some(outcome);
            ENDED.raise();
        })?;
        wait_until(&|| lock(&attempt.outcome).is_some())
            .inspect_err(|_| _ = attempt.abandoned.set(Stuck::new(key)))?;
        let (mut link, reconnects) = lock(&attempt.outcome).take().expect("the outcome was waited for")?;
        Ok((link.0.take().expect("a new link is unclaimed"), reconnects))
    }
}

fn connect(options: &ConnectOptions, library: Library, target: Option<&str>) -> Result<(Unclaimed, bool)> {
    options.check_tls_is_on()?;
    if let Some(missing) = options.missing_key_repository() {
        // A mounted file can be away for a moment.
        return Err(Error::new(ErrorKind::Transient, missing));
    }
    let credentials = options.fetch_credentials()?;
    let tls = options.tls.clone().map(|tls| tls.with_current_password()).transpose()?;
    let options = &ConnectOptions { tls, ..options.clone() };
    let link = Link::connect(library, options.parameters(target, credentials.as_ref())?);
    let link = link.map_err(|error| options.missing_table().into_iter().fold(error, Error::adding))?;
    let (link, warning) = (Unclaimed(Some(link)), link.warning);
    if let Some(tls) = &options.tls {
        tls.confirm(warning, target.is_some())?;
    }
    match warning.0 {
        // The connection would not be balanced as it asked to be.
        mqi_sys::MQRC_BNO_ERROR if options.balancing.is_some() => {
            return Err(Error::call(Verb::MQCONNX, warning));
        }
        mqi_sys::MQRC_SSL_ALREADY_INITIALIZED => {}
        _ if warning != Reason::NONE => log::warn!("{}", Error::call(Verb::MQCONNX, warning)),
        _ => {}
    }
    Ok((
        link,
        matches!(options.reconnect_option(credentials.as_ref()), MQCNO_RECONNECT | MQCNO_RECONNECT_Q_MGR),
    ))
}
