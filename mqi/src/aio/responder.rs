use tokio::runtime::Handle;

use super::offload::{CancelOnDrop, DropElsewhere, offload};
use crate::{Address, BoxError, ConnectOptions, IntoReply, Message, Responder, Result};

/// Connects and opens a request queue, for [`serve`].
pub async fn responder(options: &ConnectOptions, queue: impl Into<Address>) -> Result<Responder> {
    let (options, token, address) = (options.clone(), options.cancel.child(), queue.into());
    let abandon = CancelOnDrop::new(&token);
    let open = move || {
        Responder::new(crate::Connection::open_with(&options, token)?, address).map(DropElsewhere::new)
    };
    let responder = offload(open).await?;
    abandon.disarm();
    Ok(responder.into_inner())
}

/// Runs a [`Responder`] with an async handler, until it is cancelled or the future is dropped.
///
/// Each worker runs one handler at a time, on its own thread and within this runtime.
pub fn serve<R: IntoReply>(
    responder: Responder,
    handler: impl AsyncFn(&Message) -> Result<R, BoxError> + Send + Sync + 'static,
) -> impl Future<Output = Result<()>> + Send {
    let (shutdown, responder) = (CancelOnDrop::new(&responder.canceller()), DropElsewhere::new(responder));
    async move {
        let (_shutdown, runtime) = (shutdown, Handle::current());
        offload(move || responder.into_inner().serve(|request| runtime.block_on(handler(request)))).await
    }
}
