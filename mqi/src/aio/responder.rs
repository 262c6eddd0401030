use tokio::runtime::Handle;

use super::connection::connect_then;
use super::offload::{CancelOnDrop, DropElsewhere, offload};
use crate::consume::Responder as Blocking;
use crate::consume::{IntoReply, Step};
use crate::types::{Address, BoxError, Cancel, ConnectOptions, Message, Result};

/// A [`Responder`](crate::Responder) with an async handler.
#[derive(Debug)]
#[must_use]
pub struct Responder(DropElsewhere<Blocking>);

impl From<Blocking> for Responder {
    fn from(responder: Blocking) -> Self {
        Self(DropElsewhere::new(responder))
    }
}

impl Responder {
    /// Connects and opens the request queue.
    pub async fn connect(options: &ConnectOptions, queue: impl Into<Address>) -> Result<Self> {
        let address = queue.into();
        connect_then(options, |connection| Blocking::new(connection, address)).await.map(Self::from)
    }

    fn with(self, change: impl FnOnce(Blocking) -> Blocking) -> Self {
        change(self.0.into_inner()).into()
    }

    /// See [`crate::Responder::workers`].
    pub fn workers(self, workers: usize) -> Self {
        self.with(|responder| responder.workers(workers))
    }

    /// See [`crate::Responder::batch`].
    pub fn batch(self, size: usize) -> Self {
        self.with(|responder| responder.batch(size))
    }

    /// See [`crate::Responder::default_backout_threshold`].
    pub fn default_backout_threshold(self, tries: u32) -> Self {
        self.with(|responder| responder.default_backout_threshold(tries))
    }

    /// See [`crate::Responder::on_step`].
    pub fn on_step(self, observer: impl Fn(Step<'_>) + Send + Sync + 'static) -> Self {
        self.with(|responder| responder.on_step(observer))
    }

    /// A token that makes [`serve`](Self::serve) finish the requests in hand and return `Ok`.
    pub fn canceller(&self) -> Cancel {
        self.0.canceller()
    }

    /// Answers requests until it is cancelled, or fails for good. Each worker runs one handler at a time.
    ///
    /// Dropping the future cancels it too, but nothing then keeps the runtime alive for the requests in hand,
    /// and they may be backed out.
    pub async fn serve<R: IntoReply>(
        self,
        handler: impl AsyncFn(&Message) -> Result<R, BoxError> + Send + Sync + 'static,
    ) -> Result<()> {
        let (_shutdown, runtime) = (CancelOnDrop::new(&self.canceller()), Handle::current());
        offload(move || self.0.into_inner().serve(|request| runtime.block_on(handler(request)))).await
    }
}
