use std::ops::Deref;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::offload::{CancelOnDrop, DropElsewhere, offload};
use super::transaction::Open;
use super::{Queue, Transaction};
use crate::service::Quarantine;
use crate::sync::lock;
use crate::{Error, GetOptions, Message, Result};

/// A waiting get looks this often for others who want the unit of work.
const TURN: Duration = Duration::from_millis(250);
const SHARED_TURN: Duration = Duration::from_millis(20);
/// A future that is alive but no longer polled, as in a stream, has this long to take its message.
const LONGEST_UNCLAIMED: Duration = Duration::from_millis(500);

/// A message that is still in its unit of work. Dropping it puts the message back on its queue.
#[derive(Debug)]
#[must_use = "the message is delivered again unless it is acknowledged"]
pub struct Delivery {
    message: Message,
    transaction: Transaction<'static>,
    queue: Queue,
}

impl Delivery {
    /// The unit of work that holds the message, to put in it too.
    pub fn transaction(&mut self) -> &mut Transaction<'static> {
        &mut self.transaction
    }

    /// Removes the message from its queue for good, and gives it.
    pub async fn acknowledge(self) -> Result<Message> {
        self.transaction.commit().await.map(|()| self.message)
    }

    /// Backs the message out. If that was its last try, it is moved away as by a [`Responder`](crate::Responder).
    pub async fn reject(mut self) {
        let (queue, message) = (self.queue, self.message);
        let id = message.id();
        let move_if_spent = move |transaction: &mut crate::Transaction<'_>| {
            let queue = queue.blocking();
            if Quarantine::DEFAULT.is_last_try(queue, &message)
                && let Some(message) = Quarantine::take_alone(transaction, queue, &message)?
            {
                Quarantine::remove(transaction, queue, &message)?;
            }
            Ok(())
        };
        if let Err(error) = self.transaction.blocking(move_if_spent).await {
            log::error!("message {id} was rejected, and stays on its queue: {error}");
        }
        self.transaction.back_out().await;
    }

    pub(super) fn into_message(self) -> Message {
        self.transaction.commit_in_background();
        self.message
    }
}

impl Deref for Delivery {
    type Target = Message;

    fn deref(&self) -> &Message {
        &self.message
    }
}

struct AbortOnDrop(tokio::task::JoinHandle<()>);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// The getting is a task of its own, so that a caller that stops polling never keeps the unit of work.
pub(super) async fn receive(queue: &Queue, options: GetOptions) -> Result<Option<Delivery>> {
    let (mut options, token) = options.abandonable()?;
    let _abandon = CancelOnDrop::new(&token);
    let deadline = Instant::now().checked_add(options.take_wait());
    let mut patience = LONGEST_UNCLAIMED;
    loop {
        let (offer, (offered, is_offered)) = (Arc::new(Mutex::new(None)), oneshot::channel());
        let (shared, fetch) = (
            Arc::clone(&offer),
            fetch(queue.clone(), options.clone(), deadline, crate::trace::Caller::current()),
        );
        let _task = AbortOnDrop(tokio::spawn(async move {
            let outcome = fetch.await;
            let holds_work = matches!(outcome, Ok(Some(_)));
            *lock(&shared) = Some(outcome);
            if offered.send(()).is_ok() && holds_work {
                tokio::time::sleep(patience).await;
                *lock(&shared) = None;
            }
        }));
        is_offered.await.map_err(|_| Error::cancelled())?;
        if let Some(outcome) = lock(&offer).take() {
            return outcome;
        }
        // Each backout counts as a try, so a caller that is only slow must get the message soon.
        patience = patience.saturating_mul(4);
    }
}

async fn fetch(
    queue: Queue,
    options: GetOptions,
    deadline: Option<Instant>,
    caller: crate::trace::Caller,
) -> Result<Option<Delivery>> {
    let left =
        move || deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
    loop {
        let mut open = DropElsewhere::new(Open::new(queue.connection.lock_work().await));
        let (queue, mut options, caller) = (queue.clone(), options.clone().polling(), caller.clone());
        let take_turn = move || loop {
            let turn = if queue.connection.work_is_wanted() { SHARED_TURN } else { TURN };
            options = options.with_wait(left().min(turn));
            match open.transaction.get(queue.blocking(), &options)? {
                Some(message) => {
                    return Ok(Some(Delivery { message, transaction: Transaction::resume(open), queue }));
                }
                None if left().is_zero() || queue.connection.work_is_wanted() => {
                    drop(open.into_inner());
                    return Ok(None);
                }
                None => {}
            }
        };
        match offload(|| caller.resume(take_turn)).await? {
            None if !left().is_zero() => {}
            delivery => return Ok(delivery),
        }
    }
}
