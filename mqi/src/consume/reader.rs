//! Takes the next message that may be handled. Every front end reads its queue through this.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::backlog::{Backlog, Record};
use super::decision::{Outcome, Traps};
use super::health::{Desk, HealthHandle, Post};
use super::history::Place;
use super::identity::Identity;
use super::job::{Cause, Job, Round};
use super::rules::Rules;
use super::scout::{Scout, Search, Sighting};
use super::step::Step;
use crate::client::{Queue, Transaction};
use crate::types::{Error, ErrorKind, GetOptions, Message, Reason, Result, hash, lock};

/// How soon a reader that has to wait looks again, since another may have ended the trouble.
const NAP: Duration = Duration::from_millis(50);
const NAP_FOR_PERMIT: Duration = Duration::from_millis(5);
/// A stranger that has been backed out this often may be killing the program, so it is handled alone.
pub(super) const SUSPECT_COUNT: u32 = 3;
/// The most messages that a reader which cannot browse holds in order to reach one behind them.
const MOST_HELD: usize = 100;

/// A get in a transaction. An async reader's is a single look, so that it keeps no thread.
pub(crate) type Get = fn(&mut Transaction<'_>, &Queue, &GetOptions) -> Result<Option<Message>>;

pub(crate) enum Next {
    /// The round has one more job.
    Found,
    /// MQ has no message that may be handled.
    Empty,
    /// Look again after this time.
    Later(Duration),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrival {
    /// It was set aside, and has been asked for.
    Due,
    /// It was lying on its queue, as a crash leaves a message.
    AtRest,
    /// A rival may have just backed it out, on its way past a trap.
    Awaited,
}

impl Arrival {
    fn of(options: &GetOptions) -> Self {
        if options.wait.is_zero() { Self::AtRest } else { Self::Awaited }
    }
}

pub(crate) struct Reader {
    pub(crate) queue: Arc<Queue>,
    pub(super) rules: Rules,
    pub(super) desk: Arc<Desk>,
    get: Get,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    scout: Option<Scout>,
    /// Whether it has passed the suspects that a crash leaves at the head of a queue.
    is_at_ease: bool,
    /// Whether a get has failed on a message that it cannot name.
    is_blocked: bool,
    /// Whether its last message had failed before. Those take turns with the others.
    has_retried: bool,
}

/// What is in the way on one queue.
#[derive(Default)]
struct Trouble {
    holds_all: bool,
    has_try_pending: bool,
    /// Whether messages that were only backed out with their round can be taken again.
    is_owed: bool,
    next_due: Option<Instant>,
    epoch: u64,
}

impl Reader {
    /// The only reader of a service with the default rules.
    pub(crate) fn alone(queue: Queue, get: Get) -> Self {
        let rules = Rules::new(queue.core.cancel.clone());
        Self::new(queue, get, &rules, rules.health.add_desk())
    }

    pub(super) fn new(queue: Queue, get: Get, rules: &Rules, desk: Arc<Desk>) -> Self {
        desk.set(Post::At(queue.watch()));
        Self { queue: Arc::new(queue), rules: rules.clone(), desk, get, state: Mutex::default() }
    }

    pub(crate) fn health(&self) -> HealthHandle {
        self.rules.health.clone()
    }

    pub(super) fn place(&self, options: &GetOptions) -> Place {
        hash((self.queue.core.health().queue_manager, options.choice()))
    }

    /// Gives `None` if nothing is known of this queue's messages.
    pub(super) fn backlog<T>(
        &self,
        options: &GetOptions,
        read: impl FnOnce(&mut Backlog) -> Option<T>,
    ) -> Option<T> {
        let backlogs = &mut self.rules.health.board().history.backlogs;
        if backlogs.is_empty() { None } else { backlogs.get_mut(&self.place(options)).and_then(read) }
    }

    /// See [`Backlog::end_claim`].
    pub(super) fn end_claim(
        &self,
        options: &GetOptions,
        identity: Identity,
        delay: impl FnOnce(&mut Record) -> Option<Duration>,
    ) {
        self.backlog(options, |backlog| {
            backlog.end_claim(identity, delay);
            Some(())
        });
    }

    fn trouble(&self, options: &GetOptions, state: &State) -> Option<Trouble> {
        let trouble = self.backlog(options, |backlog| {
            let holds_all = backlog.holds_all();
            let next_due = Some(backlog.next_due()?);
            Some(Trouble {
                holds_all,
                has_try_pending: backlog.has_try_pending(),
                is_owed: backlog.is_owed(),
                next_due,
                epoch: backlog.epoch,
            })
        });
        trouble.or(state.is_blocked.then(Trouble::default))
    }

    /// Whether the first message on the queue is the one to handle.
    pub(super) fn is_calm(&self, options: &GetOptions) -> bool {
        self.trouble(options, &lock(&self.state)).is_none()
    }

    pub(super) fn note_blocked(&self) {
        lock(&self.state).is_blocked = true;
    }

    /// Adds a message to the round, if there is one to take. Only a round's first is waited for.
    pub(crate) fn look(
        &self,
        tx: &mut Transaction<'_>,
        round: &mut Round,
        options: &GetOptions,
    ) -> Result<Next> {
        let state = &mut *lock(&self.state);
        let next_probe = self.rules.health.board().history.next_probe();
        let (is_first, is_slow) = (round.jobs.is_empty(), next_probe.is_some());
        if let Some(pause) = next_probe.and_then(|time| time.checked_duration_since(Instant::now())) {
            return Ok(Next::Later(pause.min(NAP)));
        }
        if is_slow || is_first && !state.is_at_ease {
            round.permit = is_first.then(|| self.rules.health.try_permit()).flatten();
            if round.permit.is_none() {
                return Ok(Next::Later(NAP_FOR_PERMIT));
            }
        }
        let wait = if is_first && round.permit.is_none() { options.wait } else { Duration::ZERO };
        let at_once = &options.clone().with_wait(wait);
        let look = match self.trouble(options, state) {
            Some(trouble) => self.look_past(&trouble, is_slow, tx, round, at_once, state),
            None => {
                state.scout = None;
                self.take_first(tx, round, at_once, state)
            }
        };
        let is_suspect = |job: &Job| job.message.backout_count() >= SUSPECT_COUNT && !job.is_known;
        if let Ok(Next::Found | Next::Empty) = look {
            state.is_at_ease = !round.jobs.last().is_some_and(is_suspect);
        }
        if round.jobs.is_empty() || state.is_at_ease && !is_slow {
            round.permit = None;
        }
        Ok(match look? {
            Next::Empty if is_first && wait != options.wait => {
                Next::Later(if is_slow { NAP } else { Duration::ZERO })
            }
            look => look,
        })
    }

    fn take_first(
        &self,
        tx: &mut Transaction<'_>,
        round: &mut Round,
        options: &GetOptions,
        state: &mut State,
    ) -> Result<Next> {
        match (self.get)(tx, &self.queue, options) {
            Err(error) if is_oversized(&error) => {
                state.is_blocked = true;
                Ok(Next::Later(Duration::ZERO))
            }
            found => Ok(found?
                .map_or(Next::Empty, |message| self.admit(round, message, options, Arrival::of(options)))),
        }
    }

    fn look_past(
        &self,
        trouble: &Trouble,
        is_slow: bool,
        tx: &mut Transaction<'_>,
        round: &mut Round,
        options: &GetOptions,
        state: &mut State,
    ) -> Result<Next> {
        // In what may be an outage, only a message that has not failed yet can show that it is none.
        let is_in_doubt = self.rules.health.board().history.pace.is_in_doubt();
        let is_fresh_first = !trouble.holds_all && !trouble.is_owed && (is_in_doubt || state.has_retried);
        if !is_fresh_first && let Some(look) = self.take_due(tx, round, options, state)? {
            return Ok(look);
        }
        let until_due =
            trouble.next_due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
        let rest = if round.jobs.is_empty() { Next::Later(until_due.min(NAP)) } else { Next::Empty };
        if trouble.holds_all {
            return Ok(rest);
        }
        let options = &options.clone().with_wait(options.wait.min(until_due));
        let scout = self.scout(state, options)?;
        let is_wanted = |message: &Message| {
            let key = self.rules.key_of(message);
            self.backlog(options, |backlog| backlog.keeps_back(message, key).then_some(())).is_none()
        };
        let search = Search {
            queue: &self.queue,
            get: self.get,
            options,
            epoch: trouble.epoch,
            is_first: round.jobs.is_empty(),
            reads_bodies: self.rules.key.is_some() || self.has_namesakes(options),
            is_wanted: &is_wanted,
        };
        let sighting = scout.advance(tx, &search)?;
        let has_retried = state.has_retried;
        state.has_retried &= matches!(sighting, Sighting::NotYet);
        let look = match sighting {
            Sighting::Taken(message) => return Ok(self.admit(round, message, options, Arrival::of(options))),
            Sighting::Oversized(message, error) => {
                self.rules.tell(Step::NotRemoved { request: &message, error: &explain_oversized(error) });
                let job = Job::new(message, None, true);
                self.rules.health.board().history.note_undeliverable(self.place(options), &job);
                Next::Later(Duration::ZERO)
            }
            Sighting::NotYet => return Ok(Next::Later(Duration::ZERO)),
            Sighting::End if trouble.has_try_pending => rest,
            Sighting::End => Next::Empty,
            Sighting::Blind(error) if std::mem::take(&mut state.is_blocked) => {
                return Err(error.meaning(
                    ErrorKind::Transient,
                    "the first message is too large, and the queue cannot be browsed to step around it",
                ));
            }
            Sighting::Blind(_) if is_slow && has_retried => return self.reach_past(tx, round, options),
            Sighting::Blind(_) => rest,
        };
        state.is_blocked = false;
        Ok(self.take_due(tx, round, options, state)?.unwrap_or(look))
    }

    fn scout<'a>(&self, state: &'a mut State, options: &GetOptions) -> Result<&'a mut Scout> {
        Ok(match &mut state.scout {
            Some(scout) => scout,
            none => none.insert(Scout::new(&self.queue, options, self.rules.key.is_some())?),
        })
    }

    fn has_namesakes(&self, options: &GetOptions) -> bool {
        self.backlog(options, |backlog| Some(backlog.has_namesakes)) == Some(true)
    }

    /// Without a browse, this may give another message with the same identifiers.
    fn get_claimed(
        &self,
        tx: &mut Transaction<'_>,
        identity: Identity,
        options: &GetOptions,
        state: &mut State,
    ) -> Result<Option<Message>> {
        let at_once = options.clone().with_wait(Duration::ZERO);
        if self.has_namesakes(options)
            && let Some(browser) = self.scout(state, options)?.full_handle(&self.queue)
            && let Some(found) = identity.get_by_browsing(tx, browser, options.as_seen(), at_once.clone(), 0)
        {
            return found;
        }
        (self.get)(tx, &self.queue, &identity.narrow(at_once))
    }

    fn take_due(
        &self,
        tx: &mut Transaction<'_>,
        round: &mut Round,
        options: &GetOptions,
        state: &mut State,
    ) -> Result<Option<Next>> {
        let Some(identity) = self.backlog(options, |backlog| backlog.claim_due(round.jobs.len() + 1)) else {
            return Ok(None);
        };
        let found = self.get_claimed(tx, identity, options, state);
        let recognises =
            |message| self.backlog(options, |backlog| Some(backlog.recognises(identity, message)));
        let is_same = matches!(&found, Ok(Some(message)) if recognises(message) == Some(true));
        if !is_same {
            self.end_claim(options, identity, |record| match &found {
                Err(error) if is_oversized(error) => Some(record.next_long_delay()),
                Err(_) => Some(Duration::ZERO),
                // Another with its identifiers is in the way, and its key must go on waiting for it.
                Ok(Some(_)) if self.rules.key.is_some() => Some(NAP),
                Ok(_) => None,
            });
        }
        Ok(Some(match found {
            Ok(Some(message)) => {
                let look =
                    self.admit(round, message, options, if is_same { Arrival::Due } else { Arrival::AtRest });
                state.has_retried = round.jobs.last().is_some_and(|job| job.largest_round == 1);
                look
            }
            Err(error) if !is_oversized(&error) => return Err(error),
            _ => Next::Later(Duration::ZERO),
        }))
    }

    /// Without a browse, gets past the failing messages by holding them. The round is then backed out, but a
    /// success in it shows that there is no outage.
    fn reach_past(&self, tx: &mut Transaction<'_>, round: &mut Round, options: &GetOptions) -> Result<Next> {
        while round.jobs.len() < MOST_HELD
            && round.jobs.last().is_none_or(|job| job.outcome == Some(Outcome::Interrupted))
        {
            let Some(message) = (self.get)(tx, &self.queue, options)? else { break };
            self.admit(round, message, options, Arrival::of(options));
        }
        Ok(if round.jobs.is_empty() { Next::Empty } else { Next::Found })
    }

    /// Adds a message that is in the unit of work to the round. It has an outcome already if it must not be handled.
    pub(super) fn admit(
        &self,
        round: &mut Round,
        message: Message,
        options: &GetOptions,
        arrival: Arrival,
    ) -> Next {
        let (key, count) = (self.rules.key_of(&message), message.backout_count());
        let is_in_work = options.leaves_in_work(&message);
        let mut job = Job::new(message, key, is_in_work);
        self.backlog(options, |backlog| {
            let is_kept_back = arrival != Arrival::Due && is_in_work && backlog.keeps_back(&job.message, key);
            job.outcome = is_kept_back.then_some(Outcome::Interrupted);
            let record = backlog.brief(&mut job)?;
            match &record.sentence {
                // With no backout, it has been put again since.
                _ if is_kept_back || count == 0 => {}
                Some(cause) => (job.outcome, job.cause) = (Some(Outcome::Rejected), cause.clone()),
                // It is taken, since a second message that is just the same has its own work to be done.
                None => {
                    if let Some(reply) = record.finished.take() {
                        (job.outcome, job.reply, job.is_finished) = (Some(Outcome::Done), reply, true);
                    }
                }
            }
            Some(())
        });
        if !job.is_known && count >= SUSPECT_COUNT {
            job.largest_round = 1;
            if arrival == Arrival::AtRest
                && count >= Traps::FIRST_NEAR
                && self.threshold().is_ok_and(|threshold| Traps { threshold }.catches(count))
            {
                job.outcome = Some(Outcome::Rejected);
                job.cause = Cause::out_of_tries(format!(
                    "it was backed out {count} times with no outcome, so it may be crashing the program"
                ));
            }
        }
        round.jobs.push(job);
        self.desk.in_hand.store(round.jobs.len(), Ordering::Relaxed);
        Next::Found
    }
}

pub(super) fn is_oversized(error: &Error) -> bool {
    error.reason().is_some_and(Reason::is_oversized)
}

fn explain_oversized(error: Error) -> Error {
    error.meaning(ErrorKind::Transient, "it is larger than the channel's MAXMSGL, and stays on its queue")
}
