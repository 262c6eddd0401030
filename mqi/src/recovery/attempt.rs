//! One MQCONNX, with the time limit that the verb lacks.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::Core;
use crate::sync::{lock, spawn};
use crate::verbs::Link;
use crate::{ConnectOptions, Error, ErrorKind, Library, Reason, Result};

/// While this many abandoned attempts on one target are stuck, no more are started.
const MOST_STUCK: usize = 4;
const CANCEL_CHECK: Duration = Duration::from_millis(25);

static STUCK: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());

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

impl Core {
    pub(super) fn attempt(&self, host: usize) -> Result<Link> {
        let (limit, start) = (self.policy().attempt_timeout, Instant::now());
        let still_waiting = || match () {
            () if self.cancel.is_cancelled() => Err(Error::cancelled()),
            () if start.elapsed() >= limit => {
                Err(Error::new(ErrorKind::TimedOut, format_args!("MQCONNX gave no answer in {limit:?}")))
            }
            () => Ok(limit.saturating_sub(start.elapsed()).min(CANCEL_CHECK)),
        };
        let target = self.targets[host].clone();
        let key = self.options.route(target.as_deref());
        while lock(&STUCK).get(&key).is_some_and(|count| *count >= MOST_STUCK) {
            self.cancel.wait(still_waiting()?);
        }

        // With no buffer, a link that nobody waits for stays with its thread, which disconnects it.
        let (sender, receiver) = mpsc::sync_channel(0);
        let abandoned = Arc::new(OnceLock::new());
        let (options, library, counted) = (Arc::clone(&self.options), self.library, Arc::clone(&abandoned));
        spawn("mqi-connect", move || {
            drop(sender.send(connect(&options, library, target.as_deref())));
            drop(counted);
        })?;
        loop {
            let wait = still_waiting().inspect_err(|_| drop(abandoned.set(Stuck::new(key.clone()))))?;
            match receiver.recv_timeout(wait) {
                Ok(outcome) => return Ok(outcome?.0.take().expect("a new link is unclaimed")),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::new(ErrorKind::Fatal, "the connect thread panicked"));
                }
            }
        }
    }
}

fn connect(options: &ConnectOptions, library: Library, target: Option<&str>) -> Result<Unclaimed> {
    options.check_tls_is_on()?;
    let credentials = options.fetch_credentials()?;
    let (link, warning) = Link::connect(library, options.parameters(target, credentials.as_ref())?)?;
    let link = Unclaimed(Some(link));
    if let Some(tls) = &options.tls {
        tls.confirm(warning, target.is_some())?;
    }
    match warning.0 {
        // The connection would not be balanced as it asked to be.
        mqi_sys::MQRC_BNO_ERROR if options.balancing.is_some() => {
            return Err(Error::call("MQCONNX", warning));
        }
        mqi_sys::MQRC_SSL_ALREADY_INITIALIZED => {}
        _ if warning != Reason::NONE => log::warn!("{}", Error::call("MQCONNX", warning)),
        _ => {}
    }
    Ok(link)
}
