//! The gateway example's exactly-once puts, for many HTTP clients at once.

#[path = "../../../../examples/gateway/failure.rs"]
mod failure;
#[path = "../../../../examples/gateway/routes.rs"]
mod routes;

use std::thread;

use anyhow::Result;
use mqi::{Message, Reconnect};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use super::loops::{WAIT, sending, time_puts};
use crate::Settings;
use crate::backend::{BODY, Backend};
use crate::sample::interleave;
use crate::table::Row;
use crate::table::Target::AtLeast;

const CLIENTS: usize = 64;
const EACH: usize = 15;
/// Ten times the rate of a gateway that takes four round trips for a message.
const TIMES_PLAIN_PUTS: f64 = 2.5;

pub fn run(settings: Settings, backend: &Backend) -> Result<Vec<Row>> {
    let (runtime, site) = (Runtime::new()?, &backend.site);
    let gateway = routes::Settings {
        queue: site.queue.clone(),
        request_queue: site.queue.clone(),
        marker_queue: site.reply_queue.clone(),
        model: site.model_queue.clone(),
        timeout: WAIT,
        max_body: BODY.len(),
    };
    // The gateway closes in the background, and must not go looking for a stub that has gone.
    let router =
        runtime.block_on(routes::router(backend.options().reconnect(Reconnect::Disabled), gateway))?;
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0"))?;
    let url = format!("http://{}/messages", listener.local_addr()?);
    runtime.spawn(axum::serve(listener, router).into_future());

    let clients =
        [(); CLIENTS].map(|()| ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build()));
    let post_all = |client: &ureq::Agent| {
        (0..EACH).try_for_each(|_| client.post(&url).send(&BODY)?.body_mut().read_to_vec().map(drop))
    };
    let crowd = || {
        thread::scope(|scope| {
            let clients = clients.each_ref().map(|client| scope.spawn(|| post_all(client)));
            Ok(clients.into_iter().try_for_each(|client| client.join().expect("a client does not panic"))?)
        })
    };
    let ((_, queue), message) = (backend.open()?, Message::from(&BODY).persistent());
    let [posted, plain] = interleave(
        settings.pick(3, 7),
        [&mut || sending(backend, CLIENTS * EACH, crowd), &mut || time_puts(backend, || queue.put(&message))],
    )?;
    Ok(vec![posted.rate_row("64 HTTP clients", "plain puts", &plain).target(AtLeast(TIMES_PLAIN_PUTS))])
}
