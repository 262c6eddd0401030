//! What a producer does about a failure. Nothing else decides that.

use mqi_sys::*;

use crate::types::{Error, ErrorKind, Reason, Verb};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Remedy {
    /// Send the batch again.
    Again,
    /// Send it again through new handles.
    Reopen,
    /// Send it again in halves, because MQ does not say which put failed, or the whole was too much.
    Halve,
    /// The message that was being put fails, and the batch goes on.
    FailOne,
    FailAll,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Facts {
    pub(super) is_in_commit: bool,
    /// Whether the batch has just one message.
    pub(super) is_alone: bool,
    pub(super) has_link_broken: bool,
    /// Whether the error is about the queue of the commit's marker.
    pub(super) is_about_marker: bool,
}

pub(super) fn remedy(error: &Error, facts: Facts) -> Remedy {
    let reason = error.reason().unwrap_or(Reason::NONE).0;
    let is_backout = error.kind() == ErrorKind::BackedOut;
    // MQ backs out a unit of work that fills its log.
    let is_too_much = is_backout || matches!(reason, MQRC_SYNCPOINT_LIMIT_REACHED | MQRC_RESOURCE_PROBLEM);
    match error.kind() {
        ErrorKind::BackedOut if facts.has_link_broken || facts.is_alone => Remedy::Again,
        ErrorKind::BackedOut | ErrorKind::Transient | ErrorKind::Fatal if is_too_much && !facts.is_alone => {
            Remedy::Halve
        }
        ErrorKind::Fatal if matches!(reason, MQRC_OBJECT_CHANGED | MQRC_Q_DELETED) => Remedy::Reopen,
        _ if !facts.is_in_commit => Remedy::FailOne,
        _ if facts.is_about_marker || error.failed_verb() != Some(Verb::MQPUT) => Remedy::FailAll,
        _ if facts.is_alone => Remedy::FailOne,
        _ => Remedy::Halve,
    }
}

#[cfg(test)]
mod tests {
    use super::Remedy::*;
    use super::*;

    #[test]
    fn each_failure_has_its_remedy() {
        let unknown =
            Error::call(Verb::MQCMIT, Reason::CONNECTION_BROKEN).meaning(ErrorKind::OutcomeUnknown, "");
        let put = |reason| Error::call(Verb::MQPUT, Reason(reason));
        let batch =
            Facts { is_in_commit: true, is_alone: false, has_link_broken: false, is_about_marker: false };
        let cases = [
            batch,
            Facts { is_alone: true, ..batch },
            Facts { is_in_commit: false, ..batch },
            Facts { has_link_broken: true, ..batch },
            Facts { is_about_marker: true, ..batch },
        ];
        for (error, expected) in [
            (put(MQRC_Q_FULL), [Halve, FailOne, FailOne, Halve, FailAll]),
            (put(MQRC_SYNCPOINT_LIMIT_REACHED), [Halve, FailOne, Halve, Halve, Halve]),
            (put(MQRC_Q_DELETED), [Reopen; 5]),
            (Error::backed_out(), [Halve, Again, Halve, Again, Halve]),
            (unknown, [FailAll, FailAll, FailOne, FailAll, FailAll]),
        ] {
            assert_eq!(cases.map(|facts| remedy(&error, facts)), expected, "{error}");
        }
    }
}
