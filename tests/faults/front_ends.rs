//! Every way to consume a queue, behind one interface.

use std::sync::Arc;
use std::thread;

use futures_util::StreamExt;
use mqi::*;
use mqi_stub::Cluster;

use crate::rig::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FrontEnd {
    Workers(usize),
    AsyncWorkers(usize),
    Batch,
    InFlight,
    AsyncInFlight,
    BatchHandler,
    AsyncBatchHandler,
    Consumers,
    Stream,
}

use FrontEnd::{
    AsyncBatchHandler, AsyncInFlight, AsyncWorkers, Batch, BatchHandler, InFlight, Stream, Workers,
};

const ALL: [FrontEnd; 13] = [
    Workers(1),
    Workers(4),
    Workers(8),
    AsyncWorkers(1),
    AsyncWorkers(4),
    AsyncWorkers(8),
    Batch,
    InFlight,
    AsyncInFlight,
    BatchHandler,
    AsyncBatchHandler,
    FrontEnd::Consumers,
    Stream,
];

/// Runs a case through every front end side by side, each with a queue manager of its own.
pub(crate) fn through_every_front_end(name: &str, case: impl Fn(FrontEnd, &Cluster) + Sync) {
    thread::scope(|scope| {
        for front_end in ALL {
            let case = &case;
            let named = thread::Builder::new().name(format!("{name}, {front_end:?}"));
            named.spawn_scoped(scope, move || case(front_end, &single())).unwrap();
        }
    });
}

type Handler = Arc<dyn Fn(&Message, &mut Transaction<'_>) -> Result<(), BoxError> + Send + Sync>;

/// A program that reads Q1. It is stopped when this is dropped.
pub(crate) struct Program {
    pub(crate) health: HealthHandle,
    stop: Cancel,
    thread: Option<thread::JoinHandle<Result<()>>>,
}

impl Drop for Program {
    fn drop(&mut self) {
        let health = self.health.snapshot();
        self.stop.cancel();
        let ending = self.thread.take().map(thread::JoinHandle::join);
        if thread::panicking() {
            eprintln!("{health:?} ended with {ending:?}");
        }
    }
}

async fn call(
    handler: &Handler,
    messages: &[Message],
    tx: &mut aio::Transaction<'_>,
) -> Result<(), BoxError> {
    let (handler, messages) = (Arc::clone(handler), messages.to_vec());
    tx.blocking(move |tx| Ok(messages.iter().try_for_each(|message| handler(message, tx)))).await?
}

impl FrontEnd {
    pub(crate) fn is_serial(self) -> bool {
        !matches!(self, Workers(2..) | AsyncWorkers(2..) | InFlight | AsyncInFlight)
    }

    pub(crate) fn start(
        self,
        options: ConnectOptions,
        handler: impl Fn(&Message, &mut Transaction<'_>) -> Result<(), BoxError> + Send + Sync + 'static,
    ) -> Program {
        let (conn, handler): (_, Handler) = (options.connect().unwrap(), Arc::new(handler));
        let stop = conn.canceller();
        let (health, run): (_, Box<dyn FnOnce() -> Result<()> + Send>) = match self {
            Self::Consumers => {
                let queue = conn.open_input(Q1).unwrap();
                let mut consumers = Consumers::new(conn);
                let id = consumers.add(queue, move |message, tx| handler(message, tx)).unwrap();
                (
                    consumers.health(id).unwrap(),
                    Box::new(move || consumers.start().and_then(|()| consumers.wait())),
                )
            }
            Stream => {
                let (runtime, conn) = (runtime(), aio::Connection::from(conn));
                let queue = runtime.block_on(conn.open_input(Q1)).unwrap();
                (queue.health(), Box::new(move || runtime.block_on(stream(queue, handler))))
            }
            _ => {
                let service = Service::new(conn, Q1).unwrap();
                (service.health(), Box::new(move || self.serve(service, handler)))
            }
        };
        Program { health, stop, thread: Some(thread::spawn(run)) }
    }

    fn serve(self, service: Service, handler: Handler) -> Result<()> {
        let service = match self {
            Workers(workers) | AsyncWorkers(workers) => service.workers(workers),
            InFlight | AsyncInFlight => service.in_flight(8),
            _ => service.batch(10),
        };
        match self {
            BatchHandler => {
                service.serve_batches(|batch, tx| batch.iter().try_for_each(|message| handler(message, tx)))
            }
            AsyncBatchHandler => runtime().block_on(
                aio::Service::from(service)
                    .serve_batches(async move |batch, tx| call(&handler, batch, tx).await),
            ),
            AsyncWorkers(_) | AsyncInFlight => {
                runtime().block_on(aio::Service::from(service).serve_in(async move |message, tx| {
                    call(&handler, std::slice::from_ref(message), tx).await
                }))
            }
            _ => service.serve_in(|message, tx| handler(message, tx)),
        }
    }
}

async fn stream(queue: aio::Queue, handler: Handler) -> Result<()> {
    let mut deliveries = queue.messages();
    while let Some(delivery) = deliveries.next().await {
        let Ok(mut delivery) = delivery else { continue };
        match call(&handler, &[delivery.clone()], delivery.transaction()).await {
            Ok(()) => _ = delivery.acknowledge().await,
            Err(error) => delivery.fail(error).await,
        }
    }
    Ok(())
}
