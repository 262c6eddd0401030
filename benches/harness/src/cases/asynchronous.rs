//! The async API against the blocking one, one call at a time, from a task on a multi-threaded runtime.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use mqi::{Message, aio};
use tokio::runtime::Runtime;

use super::requester;
use crate::Settings;
use crate::backend::{BODY, Backend, both_ways, drain, fill};
use crate::child::Echo;
use crate::sample::{Sample, Series, interleave};
use crate::table::Row;
use crate::table::Target::AtLeast;

const COUNT: usize = 20;
const WAIT: Duration = Duration::from_secs(10);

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
        let task = async move {
            for _ in 0..COUNT {
                step(Arc::clone(&link)).await?;
            }
            Ok(())
        };
        self.backend.time(COUNT, || self.runtime.block_on(self.runtime.spawn(task))?)
    }

    fn row(&self, label: &str, asynchronous: &Series, blocking: &Series) -> Row {
        asynchronous.rate_row(label, "blocking", blocking).target(self.backend.with_latency(AtLeast(0.9)))
    }
}

fn time(backend: &Backend, mut step: impl FnMut() -> Result<()>) -> Result<Sample> {
    backend.time(COUNT, || (0..COUNT).try_for_each(|_| step()))
}

/// Runs `work` with `count` messages on the queue, and checks that it leaves `left`.
fn between(
    backend: &Backend,
    (message, count): (&Message, usize),
    left: usize,
    work: impl FnOnce() -> Result<Sample>,
) -> Result<Sample> {
    let (mut connection, queue) = backend.open()?;
    fill(&mut connection, &queue, message, count)?;
    let sample = work()?;
    drain(&mut connection, &queue, left).map(|()| sample)
}

pub fn put(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let (side, (_, queue), nothing) = (Async::open(backend)?, backend.open()?, (&Message::default(), 0));
    let put = async |link: Arc<Link>| Ok(link.queue.put(&BODY).await.map(drop)?);
    let [asynchronous, blocking] = interleave(
        settings.rounds(),
        [&mut || between(backend, nothing, COUNT, || side.time(put)), &mut || {
            between(backend, nothing, COUNT, || time(backend, || Ok(queue.put(BODY).map(drop)?)))
        }],
    )?;
    Ok(vec![side.row("put", &asynchronous, &blocking)])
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
        Ok(side.row(label, &asynchronous, &blocking))
    };
    [
        compare("persistent", Message::from(&BODY).persistent()),
        compare("not persistent", Message::from(&BODY)),
    ]
    .into_iter()
    .collect()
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
