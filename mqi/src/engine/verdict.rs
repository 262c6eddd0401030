//! What a failed call means for its caller.

use crate::types::{Reason, Verb};

/// What it would do to make a call again after an interruption.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// No harm.
    Repeatable,
    /// It could lose or double a message.
    Once,
    /// No harm if the unit of work held nothing before it. The caller holds the unit of work.
    InWork,
}

/// Every verdict but `Fail` also backs the unit of work out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Again,
    BackedOut,
    OutcomeUnknown,
    Fail,
}

pub(super) fn verdict(verb: Verb, effect: Effect, reason: Reason, had_work: bool) -> Verdict {
    let was_refused = reason == Reason::BACKED_OUT || reason.is_quiesce();
    match (verb, effect) {
        // However a commit fails, its work must not be left open for the next one.
        (Verb::MQCMIT, _) if was_refused => Verdict::BackedOut,
        (Verb::MQCMIT, _) => Verdict::OutcomeUnknown,
        _ if !reason.is_interruption() => Verdict::Fail,
        (Verb::MQPUT | Verb::MQPUT1 | Verb::MQGET, Effect::Once) if !was_refused => Verdict::OutcomeUnknown,
        (_, Effect::InWork) if had_work => Verdict::BackedOut,
        _ => Verdict::Again,
    }
}

#[cfg(test)]
mod tests {
    use super::Effect::*;
    use super::Verdict::*;
    use super::*;

    #[test]
    fn each_kind_of_call_has_its_verdict_for_each_kind_of_reason() {
        // Broken, interrupted, stopping, backed out, quiescing, and a full queue.
        let reasons = [2009, 2549, 2162, 2003, 2161, 2053].map(Reason);
        let unknown = OutcomeUnknown;
        for (verb, effect, had_work, expected) in [
            (Verb::MQOPEN, Repeatable, true, [Again, Again, Again, Again, Again, Fail]),
            (Verb::MQGET, Repeatable, false, [Again, Again, Again, Again, Again, Fail]),
            (Verb::MQPUT, Once, false, [unknown, unknown, unknown, Again, Again, Fail]),
            (Verb::MQPUT1, Once, true, [unknown, unknown, unknown, Again, Again, Fail]),
            (Verb::MQGET, Once, false, [unknown, unknown, unknown, Again, Again, Fail]),
            (Verb::MQSETMP, Once, false, [Again, Again, Again, Again, Again, Fail]),
            (Verb::MQPUT, InWork, false, [Again, Again, Again, Again, Again, Fail]),
            (Verb::MQPUT, InWork, true, [BackedOut, BackedOut, BackedOut, BackedOut, BackedOut, Fail]),
            (Verb::MQSTAT, InWork, true, [BackedOut, BackedOut, BackedOut, BackedOut, BackedOut, Fail]),
            (Verb::MQCMIT, InWork, true, [unknown, unknown, unknown, BackedOut, BackedOut, unknown]),
        ] {
            assert_eq!(
                reasons.map(|reason| verdict(verb, effect, reason, had_work)),
                expected,
                "{verb:?} {effect:?}"
            );
        }
    }
}
