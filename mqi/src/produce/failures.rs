//! The failures of submitted messages, until a flush reports them.

use std::sync::{Arc, Weak};

use crate::types::{Error, ErrorKind, Result};

/// One clone of a producer. Each hears of its own messages, and of those whose clone has gone.
#[derive(Default)]
pub(crate) struct Submitter(Arc<()>);

impl Clone for Submitter {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Names a [`Submitter`] without keeping it.
#[derive(Clone)]
pub(super) struct Owner(Weak<()>);

impl Submitter {
    pub(super) fn owner(&self) -> Owner {
        Owner(Arc::downgrade(&self.0))
    }
}

impl Owner {
    /// With no `listener`, every failure is heard.
    pub(super) fn is_heard_by(&self, listener: Option<&Self>) -> bool {
        self.0.strong_count() == 0 || listener.is_none_or(|listener| listener.0.ptr_eq(&self.0))
    }
}

/// How many messages have failed, and the most telling error.
#[derive(Clone)]
struct Tally(u64, Error);

impl Tally {
    fn merge(self, other: Self) -> Self {
        let is_in_doubt = |tally: &Self| tally.1.kind() == ErrorKind::OutcomeUnknown;
        Self(self.0 + other.0, if is_in_doubt(&other) && !is_in_doubt(&self) { other.1 } else { self.1 })
    }
}

#[derive(Default)]
pub(super) struct Failures(Vec<(Owner, Tally)>);

impl Failures {
    pub(super) fn add(&mut self, owner: Owner, error: Error) {
        // Those whose clones have gone share one tally.
        let is_same =
            |other: &Owner| other.0.ptr_eq(&owner.0) || other.0.strong_count() + owner.0.strong_count() == 0;
        let earlier = self.0.extract_if(.., |(other, _)| is_same(other)).map(|(_, tally)| tally);
        let tally = earlier.chain([Tally(1, error)]).reduce(Tally::merge);
        self.0.extend(tally.map(|tally| (owner, tally)));
    }

    pub(super) fn forget(&mut self, listener: Option<&Owner>) {
        self.0.retain(|(owner, _)| !owner.is_heard_by(listener));
    }

    pub(super) fn report(&self, listener: Option<&Owner>) -> Result<()> {
        let heard = self.0.iter().filter(|(owner, _)| owner.is_heard_by(listener));
        heard.map(|(_, tally)| tally.clone()).reduce(Tally::merge).map_or(Ok(()), |Tally(count, error)| {
            // Others have been committed, so sending all again would double those.
            let kind = if error.is_retryable() { ErrorKind::Fatal } else { error.kind() };
            Err(error.into_kind(kind).adding(format_args!("submitted messages have failed, {count} in all")))
        })
    }
}
