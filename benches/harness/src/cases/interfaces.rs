//! The other blocking interfaces, each against the nearest plain loop.

use std::sync::mpsc;

use anyhow::{Context, Result};
use mqi::{ConnectOptions, Consumers, Message, MessageId, Queue};

use super::loops::{COUNT, WAIT, between, time, time_committed_gets, time_puts};
use crate::Settings;
use crate::backend::{BODY, Backend};
use crate::sample::interleave;
use crate::table::Row;

const TOPIC: &str = "dev/bench";

pub fn consumers(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let message = Message::from(&BODY).persistent();
    let consume = || {
        let ((connection, queue), (called, calls)) = (backend.open()?, mpsc::channel());
        let mut consumers = Consumers::new(connection);
        consumers.add(queue, move |_, _| Ok(called.send(())?))?;
        consumers.start()?;
        // From the first callback to the last there are whole deliveries and commits, and no start or stop.
        calls.recv_timeout(WAIT)?;
        let sample = time(backend, || Ok(calls.recv_timeout(WAIT)?))?;
        consumers.stop()?;
        Ok(sample)
    };
    let [called, plain] = interleave(
        settings.rounds(),
        [&mut || between(backend, (&message, COUNT + 1), 0, consume), &mut || {
            time_committed_gets(backend, &message)
        }],
    )?;
    Ok(vec![called.rate_row("callback", "get, commit", &plain)])
}

pub fn topics(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let (connection, queue) = backend.open()?;
    let (topic, subscription) = (connection.open_topic(TOPIC)?, connection.subscribe(TOPIC)?);
    let pass = |send: &dyn Fn() -> mqi::Result<MessageId>, from: &Queue| {
        time(backend, || send().and_then(|_| from.get(WAIT))?.map(drop).context("no message"))
    };
    let [published, plain] = interleave(
        settings.rounds(),
        [&mut || pass(&|| topic.publish(BODY), &subscription), &mut || pass(&|| queue.put(BODY), &queue)],
    )?;
    Ok(vec![published.rate_row("publish, get", "put, get", &plain)])
}

pub fn exactly_once(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let message = &Message::from(&BODY).persistent();
    // Each side keeps its connection, so that the first marker is paid for in the warm-up.
    let side = |options: ConnectOptions| -> Result<_> {
        let mut connection = options.connect()?;
        let queue = connection.open_output(&backend.site.queue)?;
        Ok(move || time_puts(backend, || connection.transaction(|tx| tx.put(&queue, message))))
    };
    let marking = backend.options().exactly_once(&backend.site.reply_queue);
    let [marked, plain] =
        interleave(settings.rounds(), [&mut side(marking)?, &mut side(backend.options())?])?;
    Ok(vec![marked.rate_row("put, commit", "no marker", &plain)])
}
