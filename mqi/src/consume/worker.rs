//! One connection's loop of a [`Responder`](super::Responder).

use std::time::{Duration, Instant};

use mqi_sys::*;

use super::Quarantine;
use super::intake::Intake;
use super::responder::{Settings, Step};
use crate::client::{Connection, PutOptions, Queue, Trail, Transaction, Wait};
use crate::types::{
    Backoff, BoxError, ErrorKind, Feedback, GetOptions, Message, MessageType, Persistence, Reason, Report,
    Result, Verb, contain, trace,
};

/// Replies are invisible until their batch commits.
const LONGEST_BATCH: Duration = Duration::from_millis(100);

/// Spreads a request's tries over about a second at first, so that a passing fault does not use them up.
const BETWEEN_TRIES: Backoff =
    Backoff::Exponential { first: Duration::from_millis(200), cap: Duration::from_secs(10) };

type Handler<'a> = &'a (dyn Fn(&Message, &mut Transaction<'_>) -> Result<Option<Message>, BoxError> + Sync);

pub(super) struct Worker<'a> {
    intake: Intake,
    settings: &'a Settings,
    handler: Handler<'a>,
    /// The units of work still to be made one request at a time, to find the one that spoiled a batch.
    singly: usize,
    /// Since the last answer. Moving a request away does not reset it, so a handler that fails for every
    /// request empties the queue ever more slowly.
    failures: u64,
    /// Whether the last handler failed on passing trouble, whose backouts are not the request's doing.
    is_held_up: bool,
}

/// What a commit will have done with a request.
enum Fate {
    Answered { replied: bool },
    Removed { queue: Option<String>, reason: Reason },
}

impl<'a> Worker<'a> {
    pub(super) fn new(queue: Queue, settings: &'a Settings, handler: Handler<'a>) -> Self {
        let options = GetOptions::no_wait().cancel_with(&settings.shutdown);
        let options =
            if settings.syncpoint_if_persistent { options.syncpoint_if_persistent() } else { options };
        Self {
            intake: Intake::new(queue, options),
            settings,
            handler,
            singly: 0,
            failures: 0,
            is_held_up: false,
        }
    }

    pub(super) fn run(mut self, mut connection: Connection) -> Result<()> {
        let (mut interruptions, mut requests) = (0, Vec::new());
        while !self.settings.shutdown.is_cancelled() {
            self.settings.tell(Step::Waiting);
            let outcome = match self.intake.look_ahead(&connection) {
                Err(error) if error.kind() == ErrorKind::Fatal => Err(error
                    .meaning(ErrorKind::Transient, "the queue cannot be browsed to step around a request")),
                ready => ready.and_then(|()| self.unit_of_work(connection.begin(), &mut requests)),
            };
            match outcome {
                Ok(true) => interruptions = 0,
                Ok(false) => {
                    self.settings.shutdown.wait(BETWEEN_TRIES.wait(self.failures, 0.0));
                    self.failures += 1;
                }
                Err(error)
                    if error.is_retryable()
                        || matches!(error.kind(), ErrorKind::OutcomeUnknown | ErrorKind::PositionLost) =>
                {
                    self.settings.tell(Step::Interrupted { error: &error });
                    self.settings.shutdown.wait(Backoff::DEFAULT.wait(interruptions, 0.0));
                    interruptions += 1;
                }
                Err(error) => return Err(error),
            }
        }
        connection.core.ending().map_or(Ok(()), Err)
    }

    /// Returns whether it committed. `requests` only lends its memory.
    fn unit_of_work(
        &mut self,
        mut transaction: Transaction<'_>,
        requests: &mut Vec<Message>,
    ) -> Result<bool> {
        let limit = if self.singly > 0 || !self.intake.is_clear() { 1 } else { self.settings.batch };
        self.singly = self.singly.saturating_sub(1);
        let (mut fates, mut start) = (Vec::new(), None);
        while fates.len() < limit {
            let taken = fates.len();
            if requests.len() == taken {
                requests.push(Message::default());
            }
            if !self.intake.take(&mut transaction, &mut requests[taken], taken == 0)? {
                break;
            }
            let began = *start.get_or_insert_with(Instant::now);
            match self.deal_with(&mut transaction, &requests[taken], limit > 1)? {
                Some(fate) => fates.push(fate),
                None => {
                    self.singly += if limit > 1 { taken + 1 } else { 0 };
                    return Ok(false);
                }
            }
            if limit > 1 && (began.elapsed() > LONGEST_BATCH || self.settings.shutdown.is_cancelled()) {
                break;
            }
        }
        if let Err(error) = transaction.commit() {
            self.singly += if limit > 1 { fates.len() } else { 0 };
            // Only a reply that was not waited for fails this late, and one by one it will be found.
            let is_late_reply =
                limit > 1 && error.failed_verb() == Some(Verb::MQPUT) && error.kind() == ErrorKind::Fatal;
            return Err(if is_late_reply { error.into_backed_out() } else { error });
        }
        if fates.iter().any(|fate| matches!(fate, Fate::Answered { .. })) {
            self.failures = 0;
        }
        for (request, fate) in requests.iter().zip(&fates) {
            self.settings.tell(match fate {
                Fate::Answered { replied } => Step::Answered { request, replied: *replied },
                Fate::Removed { queue, reason } => {
                    Step::Removed { request, queue: queue.as_deref(), reason: *reason }
                }
            });
        }
        Ok(true)
    }

    /// Gives `None` if the request is to be backed out.
    fn deal_with(
        &mut self,
        transaction: &mut Transaction<'_>,
        request: &Message,
        in_batch: bool,
    ) -> Result<Option<Fate>> {
        let (quarantine, queue) = (self.settings.quarantine, &self.intake.queue);
        let is_in_work =
            !self.settings.syncpoint_if_persistent || request.persistence() == Persistence::Persistent;
        let mut sender = Sender { transaction, queue, request, is_in_work };
        let mut trail = Trail::default();
        let (reason, may_pass) = if !self.is_held_up && quarantine.is_hopeless(queue, request) {
            (Quarantine::REASON, false)
        } else {
            let _span = trace::process(|| queue.name(), request);
            sender.transaction.take_trail();
            let outcome = Wait::scope(None, || contain(|| (self.handler)(request, sender.transaction)));
            trail = sender.transaction.take_trail();
            self.is_held_up = outcome.is_err() && trail.met_passing_trouble;
            match outcome {
                Err(error) => {
                    self.settings.tell(Step::HandlerFailed { request, error: &error });
                    (Quarantine::REASON, true)
                }
                Ok(reply) => match sender.answer(reply, in_batch) {
                    Ok(replied) => return Ok(Some(Fate::Answered { replied })),
                    Err(error) => {
                        self.settings.tell(Step::ReplyFailed { request, error: &error });
                        if !matches!(
                            error.kind(),
                            ErrorKind::Transient | ErrorKind::Fatal | ErrorKind::InvalidInput
                        ) {
                            return Err(error);
                        }
                        (
                            error.reason().unwrap_or(Reason(MQRC_MD_ERROR)),
                            error.kind() == ErrorKind::Transient,
                        )
                    }
                },
            }
        };
        // A failure during shutdown may be the shutdown's doing.
        if may_pass
            && is_in_work
            && (self.is_held_up
                || self.settings.shutdown.is_cancelled()
                || !quarantine.is_last_try(queue, request))
        {
            return Ok(None);
        }
        // What the handler put must not be committed with the move.
        if trail.was_used && !is_in_work {
            sender.transaction.start_over();
        } else if trail.was_used
            && (in_batch || Quarantine::take_alone(sender.transaction, queue, request)?.is_none())
        {
            return Ok(None);
        }
        match Quarantine::put_away(sender.transaction, queue, request, reason) {
            Ok(queue) => {
                sender.report(Report::FAILURE, Feedback::FAILED)?;
                Ok(Some(Fate::Removed { queue, reason }))
            }
            Err(error) => {
                self.settings.tell(Step::NotRemoved { request, error: &error });
                self.intake.set_aside(request.id());
                Ok(None)
            }
        }
    }
}

/// Sends what answers one request, inside the unit of work if the request is.
struct Sender<'a, 'c> {
    transaction: &'a mut Transaction<'c>,
    queue: &'a Queue,
    request: &'a Message,
    is_in_work: bool,
}

impl Sender<'_, '_> {
    /// Returns whether there was a reply.
    fn answer(&mut self, reply: Option<Message>, in_batch: bool) -> Result<bool> {
        let replied = reply.is_some();
        if let Some(reply) = reply {
            let options = if in_batch { PutOptions::new().asynchronous() } else { PutOptions::new() };
            self.send(&self.request.reply(reply), &options)?;
        }
        self.report(Report::SUCCESS, Feedback::SUCCEEDED)?;
        Ok(replied)
    }

    /// A report that cannot be delivered is only logged, since the request itself has been dealt with.
    fn report(&mut self, asked: Report, feedback: Feedback) -> Result<()> {
        if !self.request.report().contains(asked) {
            return Ok(());
        }
        let report = self
            .request
            .reply(Message::default().with_message_type(MessageType::REPORT).with_feedback(feedback));
        match self.send(&report, &PutOptions::new()) {
            Err(error) if error.kind() == ErrorKind::BackedOut => return Err(error),
            Err(error) => log::warn!("the report on request {} failed: {error}", self.request.id()),
            Ok(()) => {}
        }
        Ok(())
    }

    fn send(&mut self, message: &Message, options: &PutOptions<'_>) -> Result<()> {
        let to = self.request.reply_address()?;
        match self.is_in_work {
            true => self.transaction.put_one_with(to, message, options),
            false => self.queue.put_beside(&to, message),
        }
        .map(drop)
    }
}
