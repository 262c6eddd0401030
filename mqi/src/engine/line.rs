use std::collections::VecDeque;
use std::task::Waker;

/// Callers that take turns with something, in the order in which they came. Each is known by a ticket.
#[derive(Default)]
pub(super) struct Line {
    holder: Option<u64>,
    waiting: VecDeque<(u64, Waker)>,
}

impl Line {
    /// Whether it is this ticket's turn. If not, the ticket joins the line, and `waker` is woken when it is.
    pub(super) fn take(&mut self, ticket: u64, waker: &Waker) -> bool {
        if *self.holder.get_or_insert(ticket) == ticket {
            return true;
        }
        match self.waiting.iter_mut().find(|(waiter, _)| *waiter == ticket) {
            Some((_, known)) => known.clone_from(waker),
            None => self.waiting.push_back((ticket, waker.clone())),
        }
        false
    }

    /// Gives up the turn, or the place in line.
    pub(super) fn leave(&mut self, ticket: u64) {
        if self.holder != Some(ticket) {
            return self.waiting.retain(|(waiter, _)| *waiter != ticket);
        }
        self.holder = self.waiting.pop_front().map(|(next, waker)| {
            waker.wake();
            next
        });
    }

    pub(super) fn holder(&self) -> Option<u64> {
        self.holder
    }

    pub(super) fn has_waiters(&self) -> bool {
        !self.waiting.is_empty()
    }
}
