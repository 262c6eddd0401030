use tokio::runtime::Handle;

use super::offload::{CancelOnDrop, DropElsewhere, offload};
use crate::{Address, BoxError, Cancel, ConnectOptions, IntoReply, Message, Result, Step};

/// A [`Responder`](crate::Responder) with an async handler.
#[derive(Debug)]
#[must_use]
pub struct Responder(DropElsewhere<crate::Responder>);

impl From<crate::Responder> for Responder {
    fn from(responder: crate::Responder) -> Self {
        Self(DropElsewhere::new(responder))
    }
}

impl Responder {
    /// Connects and opens the request queue.
    pub async fn connect(options: &ConnectOptions, queue: impl Into<Address>) -> Result<Self> {
        let (options, token, address) = (options.clone(), options.cancel.child(), queue.into());
        let abandon = CancelOnDrop::new(&token);
        let open = move || crate::Responder::new(crate::Connection::open_with(&options, token)?, address);
        offload(|| open().map(Self::from)).await.inspect(|_| abandon.disarm())
    }

    fn with(self, change: impl FnOnce(crate::Responder) -> crate::Responder) -> Self {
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
