//! The async API against the blocking one, one call at a time, from a task on a multi-threaded runtime.

use std::sync::Arc;

use anyhow::{Context, Result};
use futures_util::StreamExt;
use mqi::{Message, aio};
use tokio::runtime::Runtime;

use super::loops::{COUNT, WAIT, between, putting, time, time_committed_gets, time_puts};
use super::requester;
use crate::Settings;
use crate::backend::{BODY, Backend, both_ways};
use crate::child::Echo;
use crate::sample::{Sample, Series, interleave};
use crate::table::Row;
use crate::table::Target::{self, AtLeast};

const AS_FAST: Target = AtLeast(0.9);

struct Async<'a> {
    backend: &'a Backend,
    link: Arc<Link>,
    runtime: Runtime,
}

struct Link {
    connection: aio::Connection,
    queue: aio::Queue,
}

impl<'a> Async<'a> {
    fn open(backend: &'a Backend) -> Result<Self> {
        let (runtime, connection) = (Runtime::new()?, aio::Connection::from(backend.connect()?));
        let queue = runtime.block_on(connection.open(&backend.site.queue, &both_ways()))?;
        Ok(Self { backend, link: Arc::new(Link { connection, queue }), runtime })
    }

    fn time<F: Future<Output = Result<()>> + Send>(
        &self,
        step: impl Fn(Arc<Link>) -> F + Send + 'static,
    ) -> Result<Sample> {
        let link = Arc::clone(&self.link);
        self.time_task(async move {
            for _ in 0..COUNT {
                step(Arc::clone(&link)).await?;
            }
            // A get commits in the background, and the next unit of work waits for that.
            drop(link.connection.begin().await);
            Ok(())
        })
    }

    fn time_task(&self, task: impl Future<Output = Result<()>> + Send + 'static) -> Result<Sample> {
        self.backend.time(COUNT, || self.runtime.block_on(self.runtime.spawn(task))?)
    }

    fn row(&self, label: &str, asynchronous: &Series, blocking: &Series) -> Row {
        asynchronous.rate_row(label, "blocking", blocking).target(self.backend.with_latency(AS_FAST))
    }
}

pub fn put(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let (side, (_, queue)) = (Async::open(backend)?, backend.open()?);
    let put = move |link: Arc<Link>| async move { Ok(link.queue.put(&BODY).await.map(drop)?) };
    let [asynchronous, blocking] = interleave(
        settings.rounds(),
        [&mut || putting(backend, || side.time(put)), &mut || time_puts(backend, || queue.put(BODY))],
    )?;
    Ok(vec![side.row("put", &asynchronous, &blocking)])
}

/// One task borrows for every put, so that the cost of a loan shows.
pub fn pool(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let (side, connection, name) = (Async::open(backend)?, backend.connect()?, &backend.site.queue);
    let pool = aio::pool(backend.options(), 4)?;
    let put = {
        let name = name.clone();
        move |_| {
            let (pool, name) = (pool.clone(), name.clone());
            async move { Ok(pool.get().await?.put_one(&name, &BODY).await.map(drop)?) }
        }
    };
    let [pooled, blocking] = interleave(
        settings.rounds(),
        [&mut || putting(backend, || side.time(put.clone())), &mut || {
            time_puts(backend, || connection.put_one(name, BODY))
        }],
    )?;
    Ok(vec![pooled.rate_row("borrow, put_one", "blocking put_one", &blocking)])
}

pub fn stream(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let (side, backlog) = (Async::open(backend)?, (&Message::from(&BODY).persistent(), COUNT));
    let acknowledge_all = async |link: Arc<Link>| {
        let mut deliveries = link.queue.messages().take(COUNT);
        while let Some(delivery) = deliveries.next().await {
            delivery?.acknowledge().await?;
        }
        Ok(())
    };
    let stream = || side.time_task(acknowledge_all(Arc::clone(&side.link)));
    let [streamed, plain] = interleave(
        settings.rounds(),
        [&mut || between(backend, backlog, 0, stream), &mut || time_committed_gets(backend, backlog.0)],
    )?;
    Ok(vec![streamed.rate_row("next, acknowledge", "get, commit", &plain)])
}

/// An async get commits every message, where a blocking one commits only the persistent ones.
pub fn get(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let (side, (_, queue)) = (Async::open(backend)?, backend.open()?);
    let get = async |link: Arc<Link>| link.queue.get(WAIT).await?.map(drop).context("no message");
    let get_blocking = || queue.get(WAIT)?.map(drop).context("no message");
    let compare = |label, message: Message| {
        let [asynchronous, blocking] = interleave(
            settings.rounds(),
            [&mut || between(backend, (&message, COUNT), 0, || side.time(get)), &mut || {
                between(backend, (&message, COUNT), 0, || time(backend, get_blocking))
            }],
        )?;
        anyhow::Ok(side.row(label, &asynchronous, &blocking))
    };
    Ok(vec![
        compare("persistent", Message::from(&BODY).persistent())?,
        compare("not persistent", Message::from(&BODY))?.target(None),
    ])
}

pub fn transaction(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let (side, (mut connection, queue)) = (Async::open(backend)?, backend.open()?);
    let one = (&Message::from(&BODY).persistent(), 1);
    let requeue = async |link: Arc<Link>| {
        let mut tx = link.connection.begin().await;
        let message = tx.get(&link.queue, WAIT).await?.context("no message")?;
        tx.put(&link.queue, message).await?;
        Ok(tx.commit().await?)
    };
    let mut requeue_blocking = || {
        let mut tx = connection.begin();
        let message = tx.get(&queue, WAIT)?.context("no message")?;
        tx.put(&queue, message)?;
        Ok(tx.commit()?)
    };
    let [asynchronous, blocking] = interleave(
        settings.rounds(),
        [&mut || between(backend, one, 1, || side.time(requeue)), &mut || {
            between(backend, one, 1, || time(backend, &mut requeue_blocking))
        }],
    )?;
    Ok(vec![side.row("get, put, commit", &asynchronous, &blocking)])
}

pub fn request(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let _echo = Echo::start(backend, 1, 0)?;
    let (side, mut waiting) = (Async::open(backend)?, requester::open(backend)?);
    let opening =
        aio::Requester::with_options(&side.link.connection, &backend.site.queue, requester::options(backend));
    let awaiting = side.runtime.block_on(opening)?;
    let request = move |_| {
        let awaiting = awaiting.clone();
        async move { Ok(awaiting.request(&BODY).await.map(drop)?) }
    };
    let [asynchronous, blocking] = interleave(
        settings.rounds(),
        [&mut || side.time(request.clone()), &mut || {
            time(backend, || Ok(waiting.request(BODY).map(drop)?))
        }],
    )?;
    Ok(vec![side.row("request", &asynchronous, &blocking)])
}
