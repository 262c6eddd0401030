use std::hash::Hash;
use std::pin::pin;
use std::time::Duration;

use futures_util::future::{Either, select};
use tokio::sync::oneshot;

use super::Transaction;
use super::connection::connect_then;
use super::handlers::Host;
use super::offload::{DropElsewhere, offload};
use crate::consume::Service as Blocking;
use crate::consume::{HealthHandle, IntoReply, Step};
use crate::types::{Address, BoxError, Cancel, ConnectOptions, GetOptions, Message, Result};

/// A [`Service`](crate::Service) with an async handler. The blocking one converts to it, as for a cluster's members.
///
/// A worker's handlers run side by side on its own thread, with the timers and sockets of your runtime.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), mqi::BoxError> {
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// # options.connect()?.put_one("DEV.QUEUE.1", mqi::Message::from("10 widgets").persistent())?;
/// let service = mqi::aio::Service::with_options(&options, "DEV.QUEUE.1").in_flight(32);
/// let stop = service.canceller();
/// let handler = async move |order: &mqi::Message| {
///     println!("{}", order.text()?);
///     stop.cancel(); // A real service does this on a signal.
///     Ok(())
/// };
/// service.serve(handler).await?;
/// assert_eq!(stub.depth("QM1", "DEV.QUEUE.1"), 0);
/// # Ok(()) }
/// ```
#[derive(Debug)]
#[must_use]
pub struct Service(DropElsewhere<Blocking>);

/// A [`Service`] whose handler gives replies.
pub type Responder = Service;

impl From<Blocking> for Service {
    fn from(service: Blocking) -> Self {
        Self(DropElsewhere::new(service))
    }
}

macro_rules! settings {
    ($($name:ident($($value:ident: $type:ty)?);)*) => {$(
        #[doc = concat!("See [the blocking one](Blocking::", stringify!($name), ").")]
        pub fn $name(self $(, $value: $type)?) -> Self {
            self.0.into_inner().$name($($value)?).into()
        }
    )*};
}

impl Service {
    /// Connects and opens the queue.
    ///
    /// # Errors
    /// As for [`ConnectOptions::connect`](crate::ConnectOptions::connect) and [`Service::new`](crate::Service::new).
    pub async fn connect(options: &ConnectOptions, queue: impl Into<Address>) -> Result<Self> {
        let address = queue.into();
        connect_then(options, |connection| Blocking::new(connection, address)).await.map(Self::from)
    }

    /// See [`crate::Service::with_options`].
    pub fn with_options(options: &ConnectOptions, queue: impl Into<Address>) -> Self {
        Blocking::with_options(options, queue).into()
    }

    /// See [`crate::Service::on_members`].
    ///
    /// # Errors
    /// As for [the blocking one](crate::Service::on_members).
    pub fn on_members(
        members: impl IntoIterator<Item = ConnectOptions>,
        queue: impl Into<Address>,
    ) -> Result<Self> {
        Blocking::on_members(members, queue).map(Self::from)
    }

    /// See [`crate::Service::on_every_member`].
    ///
    /// # Errors
    /// As for [the blocking one](crate::Service::on_every_member).
    pub fn on_every_member(options: &ConnectOptions, queue: impl Into<Address>) -> Result<Self> {
        Blocking::on_every_member(options, queue).map(Self::from)
    }

    settings! {
        workers(workers: usize);
        batch(size: usize);
        in_flight(limit: usize);
        selector(selector: impl Into<String>);
        get_options(options: GetOptions);
        default_backout_threshold(tries: u32);
        grace(grace: Duration);
        on_step(observer: impl Fn(Step<'_>) + Send + Sync + 'static);
    }

    /// See [`crate::Service::order_by`].
    pub fn order_by<K: Hash>(self, key: impl Fn(&Message) -> K + Send + Sync + 'static) -> Self {
        self.0.into_inner().order_by(key).into()
    }

    /// A token that makes [`serve`](Self::serve) finish the work in hand and return `Ok`.
    pub fn canceller(&self) -> Cancel {
        self.0.canceller()
    }

    /// A handle for readiness probes and metrics.
    pub fn health(&self) -> HealthHandle {
        self.0.health()
    }

    /// Handles messages until it is cancelled, or fails for good.
    ///
    /// Handlers that outlast the grace are dropped, and their messages backed out. Dropping this future does that
    /// at once.
    ///
    /// # Errors
    /// As for [the blocking one](crate::Service::serve).
    pub async fn serve<R: IntoReply>(
        self,
        handler: impl AsyncFn(&Message) -> Result<R, BoxError> + Send + Sync + 'static,
    ) -> Result<()> {
        self.serve_in(async move |message, _| handler(message).await).await
    }

    /// See [`crate::Service::serve_in`].
    ///
    /// # Errors
    /// As for [the blocking one](crate::Service::serve_in).
    pub async fn serve_in<R: IntoReply>(
        self,
        handler: impl AsyncFn(&Message, &mut Transaction<'_>) -> Result<R, BoxError> + Send + Sync + 'static,
    ) -> Result<()> {
        self.serve_with(async || Ok(()), async move |(), message, tx| handler(message, tx).await).await
    }

    /// See [`crate::Service::serve_with`].
    ///
    /// # Errors
    /// As for [the blocking one](crate::Service::serve_with).
    pub async fn serve_with<S, R: IntoReply>(
        self,
        new_state: impl AsyncFn() -> Result<S, BoxError> + Send + Sync + 'static,
        handler: impl AsyncFn(&mut S, &Message, &mut Transaction<'_>) -> Result<R, BoxError>
        + Send
        + Sync
        + 'static,
    ) -> Result<()> {
        self.host(move |service, host| service.run(false, || host.each(&new_state, &handler))).await
    }

    /// See [`crate::Service::serve_batches`].
    ///
    /// # Errors
    /// As for [the blocking one](crate::Service::serve_batches).
    pub async fn serve_batches(
        self,
        handler: impl AsyncFn(&[Message], &mut Transaction<'_>) -> Result<(), BoxError> + Send + Sync + 'static,
    ) -> Result<()> {
        self.serve_batches_with(async || Ok(()), async move |(), batch, tx| handler(batch, tx).await).await
    }

    /// See [`crate::Service::serve_batches_with`].
    ///
    /// # Errors
    /// As for [the blocking one](crate::Service::serve_batches_with).
    pub async fn serve_batches_with<S>(
        self,
        new_state: impl AsyncFn() -> Result<S, BoxError> + Send + Sync + 'static,
        handler: impl AsyncFn(&mut S, &[Message], &mut Transaction<'_>) -> Result<(), BoxError>
        + Send
        + Sync
        + 'static,
    ) -> Result<()> {
        self.host(move |service, host| service.run(true, || host.together(&new_state, &handler))).await
    }

    async fn host(self, serve: impl FnOnce(Blocking, &Host) -> Result<()> + Send + 'static) -> Result<()> {
        let (host, _evict) = Host::new(self.canceller(), self.0.aborter());
        let (sender, overrun) = oneshot::channel();
        let serving = pin!(offload(move || serve(
            self.0.into_inner().on_overrun(|outcome| _ = sender.send(outcome)),
            &host
        )));
        match select(serving, overrun).await {
            Either::Left((outcome, _)) | Either::Right((Ok(outcome), _)) => outcome,
            Either::Right((Err(_), serving)) => serving.await,
        }
    }
}
