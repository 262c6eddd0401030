//! The outbox relay, against a commit for each row. The outbox is in memory.

use std::ops::Range;

use anyhow::Result;
use mqi::{BoxError, Cancel, Message, Outbox, OutboxRow, Relay};

use super::loops::{putting, sending, time};
use crate::Settings;
use crate::backend::{BODY, Backend};
use crate::sample::interleave;
use crate::table::Row;
use crate::table::Target::AtLeast;

const ROWS: usize = 4000;

struct Numbers<'a> {
    unsent: Range<usize>,
    queue: &'a str,
    done: Cancel,
}

impl Outbox for Numbers<'_> {
    type Id = usize;

    fn fetch_unsent(&mut self, limit: usize) -> Result<Vec<OutboxRow<usize>>, BoxError> {
        if self.unsent.is_empty() {
            self.done.cancel();
        }
        Ok(self.unsent.clone().take(limit).map(|id| OutboxRow::new(id, self.queue, &BODY[..])).collect())
    }

    fn mark_sent(&mut self, ids: &[usize]) -> Result<(), BoxError> {
        self.unsent.start = ids.iter().map(|id| id + 1).fold(self.unsent.start, usize::max);
        Ok(())
    }
}

pub fn run(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let mut first = 0;
    // The time includes connecting and reading the checkpoint.
    let mut relayed = || {
        let relay = Relay::new(&backend.options(), &backend.site.reply_queue, "bench");
        let rows =
            Numbers { unsent: first..first + ROWS, queue: &backend.site.queue, done: relay.canceller() };
        first += ROWS;
        sending(backend, ROWS, || Ok(relay.run(rows)?))
    };
    let mut one_by_one = || {
        let ((mut connection, queue), row) = (backend.open()?, Message::from(&BODY[..]).persistent());
        putting(backend, || {
            time(backend, || Ok(connection.transaction(|tx| tx.put(&queue, &row)).map(drop)?))
        })
    };
    let [relayed, each] = interleave(settings.pick(3, 7), [&mut relayed, &mut one_by_one])?;
    Ok(vec![
        relayed.rate_row("4,000 rows", "a commit each", &each).target(backend.with_latency(AtLeast(15.0))),
    ])
}
