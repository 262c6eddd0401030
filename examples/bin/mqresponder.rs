//! A drop-in for the responder among IBM's uniform cluster samples.

use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use mqi::{BoxError, Cancel, ConnectOptions, Responder, Step};
use mqi_samples::{
    BalanceFlags, Login, Pattern, Transcript, printable, printable_body, seconds, stop_on_signal,
};

const BODY: &str = "Response message body";

/// Answers each request on a queue, after a delay.
#[derive(clap::Parser)]
#[command(name = "mqresponder", version, args_override_self = true)]
struct Flags {
    /// The queue manager, or *GROUP for any of a group in the CCDT
    #[arg(short = 'm', value_name = "QMGR")]
    queue_manager: String,
    /// The queue that requests come from
    #[arg(short = 's', value_name = "QUEUE")]
    source: String,
    /// The time that each request takes
    #[arg(short, value_name = "SECONDS", default_value = "15", value_parser = seconds)]
    delay: Duration,
    /// Stop after this many requests
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// Handle every request under syncpoint, not only the persistent ones
    #[arg(long)]
    syncpoint: bool,
    #[command(flatten)]
    login: Login,
    #[command(flatten)]
    balance: BalanceFlags,
}

fn main() -> ExitCode {
    mqi_samples::run(respond)
}

fn respond(flags: Flags) -> Result<(), BoxError> {
    let stop = stop_on_signal()?;
    let out = Transcript::new(&stop);
    let mut options = flags.login.apply(ConnectOptions::new(&flags.queue_manager))?;
    // Any balancing options would replace those of mqclient.ini.
    if flags.balance.any() {
        options = options.balancing(flags.balance.balancing(Pattern::Simple));
    }
    let responder = Responder::new(out.connect("MQCONN", options)?, &flags.source);
    out.outcome("MQOPEN (src)", &responder);
    let responder = if flags.syncpoint { responder? } else { responder?.syncpoint_if_persistent() };

    let served = responder.on_step(narrator(out.clone(), flags.count, stop.clone())).serve(|request| {
        out.got(request);
        out.line(format_args!("Request received: <{}>", printable_body(request)));
        // A signal cuts the delay short, and the request in hand still gets its reply.
        stop.wait(flags.delay);
        let to = request.reply_to().unwrap_or_else(|| "".into());
        let (queue, queue_manager) = (printable(to.queue()), printable(to.queue_manager()));
        out.line(format_args!("ReplyToQ {queue:48} ReplyToQM {queue_manager:48}"));
        Ok(BODY)
    });
    Ok(served.inspect_err(|error| report(&out, error))?)
}

/// Prints each step, and cancels `stop` once `count` requests have left the queue.
fn narrator(out: Transcript, count: Option<u64>, stop: Cancel) -> impl Fn(Step<'_>) + Send + Sync {
    let finished = AtomicU64::new(0);
    move |step| {
        match step {
            Step::Waiting => out.line("Entering get...."),
            Step::Answered { .. } => {
                out.succeeded("MQPUT1");
                out.stamped(format_args!("MQPUT put message: <{BODY}>"));
            }
            Step::ReplyFailed { error, .. } => out.failed("MQPUT1", error),
            Step::Interrupted { error } => report(&out, error),
            _ => {}
        }
        if matches!(step, Step::Answered { .. } | Step::Removed { .. })
            && count == Some(finished.fetch_add(1, Ordering::Relaxed) + 1)
        {
            stop.cancel();
        }
    }
}

fn report(out: &Transcript, error: &mqi::Error) {
    match error.verb() {
        // That was a step of its own.
        Some("MQPUT1") => {}
        Some("MQCMIT") => out.failed("MQCMIT", error),
        _ => out.failed("MQGET", error),
    }
}
