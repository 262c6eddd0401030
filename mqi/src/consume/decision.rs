//! What becomes of a message that has been handled. Nothing else decides that.

/// How the handling of a message ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Done,
    Failed,
    TryLater,
    Rejected,
    /// The handler or the commit failed for several messages together.
    BatchFailed,
    /// It was not handled to the end, through no fault of its own.
    Interrupted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Commit,
    /// Back out, and take it whenever it comes again.
    Release,
    /// Back out, and take it in a batch of half the size.
    Halve,
    /// Keep it from every reader for a moment, and then back out.
    RetryInPlace,
    /// Back out, and keep the messages that must follow it waiting until it is done.
    Postpone,
    /// Back out, and go on with other messages until it is due.
    SetAside,
    Move,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Facts {
    /// The tries that count, this one included.
    pub(super) tries: u32,
    pub(super) threshold: u32,
    /// Whether the service's history shows that the failure is the message's, and not an outage.
    pub(super) is_to_blame: bool,
    /// Whether nothing else is failing, and nothing else waits for this reader's unit of work.
    pub(super) is_only_trouble: bool,
    /// Whether a backout would put it back on its queue.
    pub(super) is_in_work: bool,
}

pub(super) fn decide(outcome: Outcome, facts: Facts) -> Action {
    match outcome {
        Outcome::Done => Action::Commit,
        Outcome::Interrupted => Action::Release,
        Outcome::Rejected => Action::Move,
        _ if !facts.is_in_work => Action::Move,
        Outcome::BatchFailed => Action::Halve,
        Outcome::TryLater => Action::Postpone,
        Outcome::Failed if facts.tries >= facts.threshold && facts.is_to_blame => Action::Move,
        // Before its last try, the messages behind it get the chance to show an outage.
        Outcome::Failed if facts.tries.saturating_add(1) < facts.threshold && facts.is_only_trouble => {
            Action::RetryInPlace
        }
        Outcome::Failed => Action::SetAside,
    }
}

/// A message that kills its program leaves no trace but its backout count, and an outage raises that too. So only
/// certain counts condemn a message, and a program that survives a message never leaves its count near one.
#[derive(Clone, Copy)]
pub(super) struct Traps {
    pub(super) threshold: u32,
}

impl Traps {
    const SPACING: u32 = 10;
    /// A message that was survived can then be in hand at this many unrelated crashes and outages.
    const MARGIN: u32 = 4;
    /// Below this count no trap is near, whatever the threshold.
    pub(super) const FIRST_NEAR: u32 = 1 + Self::SPACING - Self::MARGIN;

    fn distance(self, count: u32) -> u32 {
        let first = self.threshold.saturating_add(Self::SPACING);
        first
            .checked_sub(count)
            .unwrap_or_else(|| (Self::SPACING - (count - first) % Self::SPACING) % Self::SPACING)
    }

    pub(super) fn catches(self, count: u32) -> bool {
        self.distance(count) == 0
    }

    pub(super) fn is_near(self, count: u32) -> bool {
        self.distance(count) <= Self::MARGIN
    }
}

#[cfg(test)]
mod tests {
    use super::Action::*;
    use super::Outcome::*;
    use super::*;

    #[test]
    fn each_outcome_has_its_action() {
        // The tries of 3, whether it is to blame, and whether it is the only trouble.
        let cases = [
            (1, true, true),
            (2, true, true),
            (1, true, false),
            (3, true, true),
            (3, false, true),
            (9, true, false),
        ];
        for (outcome, in_work, outside) in [
            (Done, [Commit; 6], Commit),
            (Failed, [RetryInPlace, SetAside, SetAside, Move, SetAside, Move], Move),
            (TryLater, [Postpone; 6], Move),
            (Rejected, [Move; 6], Move),
            (BatchFailed, [Halve; 6], Move),
            (Interrupted, [Release; 6], Release),
        ] {
            for ((tries, is_to_blame, is_only_trouble), expected) in cases.into_iter().zip(in_work) {
                let facts = Facts { tries, threshold: 3, is_to_blame, is_only_trouble, is_in_work: true };
                assert_eq!(decide(outcome, facts), expected, "{outcome:?}, {facts:?}");
                assert_eq!(decide(outcome, Facts { is_in_work: false, ..facts }), outside);
            }
        }
    }

    #[test]
    fn traps_lie_every_ten_counts_past_the_threshold() {
        let traps = Traps { threshold: 5 };
        assert_eq!(Vec::from_iter((0..40).filter(|count| traps.catches(*count))), [15, 25, 35]);
        assert_eq!(
            Vec::from_iter((0..23).filter(|count| traps.is_near(*count))),
            [11, 12, 13, 14, 15, 21, 22]
        );
        assert_eq!((0..).find(|count| Traps { threshold: 1 }.is_near(*count)), Some(Traps::FIRST_NEAR));
    }
}
