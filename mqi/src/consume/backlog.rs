//! What a service remembers of the messages that it has backed out to one queue.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::identity::Identity;
use super::job::{Cause, Job};
use super::pace::Cohort;
use crate::types::{Message, hash, unique_number};

/// Another program may have taken a message that has not been seen for this long.
const FORGOTTEN_AFTER: Duration = Duration::from_secs(10 * 60);
/// How long a message that one reader has gone to get is kept from the others.
const CLAIMED_FOR: Duration = Duration::from_secs(5);
/// However many reply queues refuse, each try at one is followed by this many times its length for the other requests.
const REST_AFTER_REFUSAL: u32 = 10;
const LONGEST_REST: Duration = Duration::from_secs(2);
/// A reply queue that has refused less often than this may be full just for a moment, and is tried first.
const FEW_REFUSALS: u64 = 7;
/// After this many of a reply queue's requests, the queue is browsed again for the rest.
const MOST_FOLLOWERS: usize = 256;

/// Messages that must wait for an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Lane {
    All,
    Key(u64),
    Replies(u64),
}

impl Lane {
    pub(super) fn of_replies(message: &Message) -> Self {
        Self::Replies(hash((message.descriptor.ReplyToQ, message.descriptor.ReplyToQMgr)))
    }
}

pub(super) struct Record {
    order: u64,
    lanes: [Option<Lane>; 3],
    /// Whether only its descriptor has been seen.
    is_unread: bool,
    pub(super) touched: Instant,
    /// The backout count that it comes with next, unless another program backs it out too.
    pub(super) next_count: u32,
    pub(super) tries: u32,
    pub(super) first_failure: Option<Instant>,
    pub(super) cohort: Option<Arc<Cohort>>,
    /// Whether its failures are known to be its own.
    pub(super) is_blamed: bool,
    /// How often it has been made to wait for longer than its tries are apart.
    pub(super) delays: u64,
    pub(super) failed_moves: u64,
    pub(super) largest_round: usize,
    /// The reply, if the handler need not run again.
    pub(super) finished: Option<Option<Message>>,
    /// Why it is to be moved, if it is.
    pub(super) sentence: Option<Cause>,
    pub(super) aside: Option<Aside>,
}

/// A message that readers step around, and get by its identifiers when it is due.
#[derive(Clone, Copy)]
pub(super) struct Aside {
    pub(super) due: Instant,
    pub(super) holds: Option<Lane>,
    /// Whether a reader has gone to get it.
    pub(super) is_claimed: bool,
}

impl Aside {
    pub(super) fn new(delay: Duration, holds: Option<Lane>) -> Self {
        Self { due: Instant::now() + delay, holds, is_claimed: false }
    }
}

fn lanes(message: &Message, key: Option<u64>) -> [Option<Lane>; 3] {
    [Some(Lane::All), key.map(Lane::Key), Some(Lane::of_replies(message))]
}

impl Record {
    pub(super) fn new(job: &Job) -> Self {
        Self::blank(job.order, lanes(&job.message, job.key))
    }

    /// For the next request to a reply queue, which a browse has passed.
    fn of_follower(lane: Lane) -> Self {
        let blank = Self::blank(unique_number(), [Some(Lane::All), None, Some(lane)]);
        Self {
            aside: Some(Aside::new(Duration::ZERO, Some(lane))),
            largest_round: 1,
            is_unread: true,
            ..blank
        }
    }

    fn blank(order: u64, lanes: [Option<Lane>; 3]) -> Self {
        Self {
            order,
            lanes,
            is_unread: false,
            touched: Instant::now(),
            next_count: 0,
            tries: 0,
            first_failure: None,
            cohort: None,
            is_blamed: false,
            delays: 0,
            failed_moves: 0,
            largest_round: usize::MAX,
            finished: None,
            sentence: None,
            aside: None,
        }
    }

    pub(super) fn awaits_reply_queue(&self) -> bool {
        matches!(self.aside, Some(Aside { holds: Some(Lane::Replies(_)), .. }))
    }

    /// Of the messages that are due, the lowest goes first.
    fn rank(&self) -> impl Ord {
        match self.aside.filter(|_| self.awaits_reply_queue()) {
            Some(aside) => (self.delays.min(FEW_REFUSALS), Some(aside.due), self.order),
            None => (u64::MAX, None, self.order),
        }
    }
}

/// The first requests that a browse has passed for one reply queue. They can be got without browsing all again.
#[derive(Default)]
struct Followers {
    waiting: VecDeque<Identity>,
    /// How many there have been. One that was left out must not be overtaken, so the list never gets room again.
    count: usize,
}

impl Followers {
    fn add(&mut self, identity: Identity) {
        if self.count < MOST_FOLLOWERS && !self.waiting.contains(&identity) {
            self.waiting.push_back(identity);
            self.count += 1;
        }
    }
}

pub(super) struct Backlog {
    records: HashMap<Identity, Record>,
    /// Changes whenever a message that a browse has passed may have become worth taking.
    pub(super) epoch: u64,
    /// The lanes in which a browse has passed a message that has no record.
    passed: HashMap<Lane, Followers>,
    /// Whether a sender has been seen to reuse identifiers, so that only its content tells a message.
    pub(super) has_namesakes: bool,
    /// No reply queue that has refused is tried again before this.
    next_reply_try: Instant,
}

impl Default for Backlog {
    fn default() -> Self {
        Self {
            records: HashMap::new(),
            epoch: unique_number(),
            passed: HashMap::new(),
            has_namesakes: false,
            next_reply_try: Instant::now(),
        }
    }
}

impl Backlog {
    pub(super) fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    pub(super) fn set_aside(&self) -> impl Iterator<Item = Aside> {
        self.records.values().filter_map(|record| record.aside)
    }

    /// Gives the job what is known of its message.
    pub(super) fn brief(&mut self, job: &mut Job) -> Option<&mut Record> {
        let record = self.records.get_mut(&Identity::of(&job.message))?;
        (job.order, job.largest_round, job.is_known) = (record.order, record.largest_round, true);
        Some(record)
    }

    /// Whether a message that was got for a claim is the one that was asked for.
    pub(super) fn recognises(&mut self, claimed: Identity, found: &Message) -> bool {
        let identity = Identity::of(found);
        let is_follower =
            self.records.get(&claimed).is_some_and(|record| record.is_unread) && claimed.may_be(identity);
        if is_follower && !self.records.contains_key(&identity) {
            let record = self.records.remove(&claimed).map(|record| Record { is_unread: false, ..record });
            self.records.extend(record.map(|record| (identity, record)));
        } else if identity != claimed {
            self.note_namesakes();
            return false;
        }
        true
    }

    fn note_namesakes(&mut self) {
        if !std::mem::replace(&mut self.has_namesakes, true) {
            self.passed.values_mut().for_each(|followers| followers.waiting.clear());
            self.epoch = unique_number();
        }
    }

    pub(super) fn record(&mut self, identity: Identity) -> Option<&mut Record> {
        self.records.get_mut(&identity)
    }

    pub(super) fn remove(&mut self, message: &Message) -> Option<Record> {
        self.records.remove(&Identity::of(message))
    }

    pub(super) fn insert(&mut self, message: &Message, record: Record) {
        let identity = Identity::of(message);
        if self.records.keys().any(|other| other.is_namesake_of(identity)) {
            self.note_namesakes();
        }
        self.records.insert(identity, Record { touched: Instant::now(), ..record });
    }

    pub(super) fn forget_old(&mut self) {
        let before = self.records.len();
        self.records.retain(|_, record| record.touched.elapsed() < FORGOTTEN_AFTER);
        if self.records.len() < before {
            self.epoch = unique_number();
        }
        self.note_free_lanes();
    }

    fn note_free_lanes(&mut self) {
        let before = self.passed.len();
        // A message that waits in a lane of its own holds no others, however long it stays.
        if self.passed.contains_key(&Lane::All) && !self.holds_all() {
            self.passed.remove(&Lane::All);
        }
        self.passed.retain(|lane, followers| {
            let holds = |record: &Record| record.aside.is_some_and(|aside| aside.holds == Some(*lane));
            if self.records.values().any(holds) {
                return true;
            }
            let next = followers.waiting.pop_front();
            self.records.extend(next.map(|identity| (identity, Record::of_follower(*lane))));
            next.is_some()
        });
        if self.passed.len() < before {
            self.epoch = unique_number();
        }
    }

    /// The earliest message that holds each lane.
    fn holders(&self) -> HashMap<Lane, u64> {
        let mut holders = HashMap::new();
        for holds_all in [false, true] {
            for record in self.records.values() {
                // One that is in hand with room beside it can be followed in the same round.
                let waits = |aside: &Aside| !aside.is_claimed || record.largest_round == 1;
                let Some(lane) = record.aside.filter(waits).and_then(|aside| aside.holds) else { continue };
                // One that waits in a lane of its own must not stop the others.
                if (lane == Lane::All) == holds_all
                    && !(holds_all && blocking_lane(&holders, record.lanes, record.order).is_some())
                {
                    let first = holders.entry(lane).or_insert(record.order);
                    *first = record.order.min(*first);
                }
            }
        }
        holders
    }

    pub(super) fn holds_all(&self) -> bool {
        self.holders().contains_key(&Lane::All)
    }

    /// Notes a try at a reply queue that took this long, and was in vain.
    pub(super) fn note_refused_again(&mut self, took: Duration) {
        self.next_reply_try = Instant::now() + took.saturating_mul(REST_AFTER_REFUSAL).min(LONGEST_REST);
    }

    /// Whether a message that a reader has come across must stay where it is. Its descriptor is enough.
    pub(super) fn keeps_back(&mut self, message: &Message, key: Option<u64>) -> bool {
        let identity = Identity::of(message);
        let is_aside = |(other, record): (&Identity, &Record)| {
            // A twin that was never backed out is another message, unless MQ could deliver neither.
            let is_same = if message.backout_count() > 0 {
                identity.may_be(*other)
            } else {
                !other.has_content() && identity == *other
            };
            is_same && record.aside.is_some()
        };
        if self.records.iter().any(is_aside) {
            return true;
        }
        let (order, lanes) = (self.records.get(&identity).map(|record| record.order), lanes(message, key));
        // It must not overtake one that has been passed, even once that is free to go.
        let is_passed = |lane: &Lane| order.is_none() && *lane != Lane::All && self.passed.contains_key(lane);
        let lane = lanes.into_iter().flatten().find(is_passed);
        let lane = lane.or_else(|| blocking_lane(&self.holders(), lanes, order.unwrap_or(u64::MAX)));
        let Some(lane) = lane else { return false };
        let followers = self.passed.entry(lane).or_default();
        if matches!(lane, Lane::Replies(_)) && key.is_none() && !self.has_namesakes {
            followers.add(identity);
        }
        true
    }

    /// The messages that are set aside and wait for no other.
    fn free(&self) -> impl Iterator<Item = (&Identity, &Record, Instant)> {
        let holders = self.holders();
        self.records
            .iter()
            .filter(move |(_, record)| blocking_lane(&holders, record.lanes, record.order).is_none())
            .filter_map(|(identity, record)| {
                let due = record.aside?.due;
                Some((
                    identity,
                    record,
                    if record.awaits_reply_queue() { due.max(self.next_reply_try) } else { due },
                ))
            })
    }

    /// Whether a message is only waiting for its next try, so that the queue cannot be called empty.
    pub(super) fn has_try_pending(&self) -> bool {
        self.records.values().any(|record| record.aside.is_some() && record.delays + record.failed_moves == 0)
    }

    pub(super) fn is_owed(&self) -> bool {
        self.free().any(|(_, record, due)| record.largest_round > 1 && due <= Instant::now())
    }

    pub(super) fn next_due(&self) -> Option<Instant> {
        self.free().map(|(_, _, due)| due).min()
    }

    /// The first message that is due, and that fits a round of this size.
    pub(super) fn claim_due(&mut self, round: usize) -> Option<Identity> {
        let now = Instant::now();
        let due = self.free().filter(|(_, record, due)| *due <= now && record.largest_round >= round);
        let identity = *due.min_by_key(|(_, record, _)| record.rank())?.0;
        let aside = self.records.get_mut(&identity)?.aside.as_mut()?;
        (aside.due, aside.is_claimed) = (now + CLAIMED_FOR, true);
        Some(identity)
    }

    /// Makes a claimed message due again after `delay`, or with none, an ordinary message again.
    pub(super) fn end_claim(
        &mut self,
        identity: Identity,
        delay: impl FnOnce(&mut Record) -> Option<Duration>,
    ) {
        if let Some(record) = self.records.get_mut(&identity) {
            record.aside =
                record.aside.zip(delay(record)).map(|(aside, delay)| Aside::new(delay, aside.holds));
            if record.aside.is_none() {
                self.epoch = unique_number();
                self.note_free_lanes();
            }
        }
    }
}

fn blocking_lane(holders: &HashMap<Lane, u64>, lanes: [Option<Lane>; 3], order: u64) -> Option<Lane> {
    lanes.into_iter().flatten().find(|lane| holders.get(lane).is_some_and(|holder| *holder < order))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_passed_message_is_looked_for_again_when_only_a_blocked_one_is_left_ahead() {
        let request = |name: &str, reply_queue| {
            let id = crate::types::MessageId::padded(name).unwrap();
            Message::from(name).with_id(id).with_reply_to(reply_queue).unwrap()
        };
        let (refused, halved) = (request("refused", "FULL"), request("halved", "GOOD"));
        let mut backlog = Backlog::default();
        for (message, holds) in [
            (&refused, Lane::of_replies(&refused)),
            (&request("blocked", "FULL"), Lane::All),
            (&halved, Lane::All),
        ] {
            let record = Record::new(&Job::new(message.clone(), None, true));
            backlog
                .insert(message, Record { aside: Some(Aside::new(Duration::ZERO, Some(holds))), ..record });
        }
        assert!(backlog.keeps_back(&request("passed", "GOOD"), None));
        let epoch = backlog.epoch;
        backlog.remove(&halved);
        backlog.forget_old();
        assert_ne!(backlog.epoch, epoch);
    }
}
