//! A drop-in for the requester among IBM's uniform cluster samples.

use std::process::ExitCode;
use std::time::Duration;

use mqi::sys::MQCC_FAILED;
use mqi::{
    BoxError, ConnectOptions, Connection, ErrorKind, Expiry, Message, Persistence, Reason, Reconnect,
    ReplyQueue, RequestOptions, Requester,
};
use mqi_samples::{BalanceFlags, Login, Pattern, Transcript, printable_body, stop_on_signal};

const BODY: &str = "Request message body";
/// Keeps the wait from racing a responder that got the request just before it expired.
const GRACE: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_secs(1);

/// Sends a request, waits for its reply, pauses for a second, and starts again.
#[derive(clap::Parser)]
#[command(name = "mqrequester", version, args_override_self = true)]
struct Flags {
    /// The queue manager, or *GROUP for any of a group in the CCDT
    #[arg(short = 'm', value_name = "QMGR")]
    queue_manager: String,
    /// The queue that requests go to
    #[arg(short = 't', value_name = "QUEUE")]
    target: String,
    /// The model of the reply queue, or a local queue to share
    #[arg(short = 's', value_name = "MODEL")]
    source: String,
    /// A request's lifetime in tenths of a second; 0 is unlimited
    #[arg(short, value_name = "TENTHS", default_value_t = 300, allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(i32).range(-1..=999_999_999))]
    expiry: i32,
    /// Stop after this many requests, with status 1 if any went unanswered
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// Put each request, and get each reply, in a unit of work
    #[arg(long)]
    syncpoint: bool,
    #[command(flatten)]
    login: Login,
    #[command(flatten)]
    balance: BalanceFlags,
}

fn main() -> ExitCode {
    mqi_samples::run(request)
}

fn request(flags: Flags) -> Result<(), BoxError> {
    let stop = stop_on_signal()?;
    let out = Transcript::new(&stop);
    let options = ConnectOptions::new(&flags.queue_manager)
        .reconnect(Reconnect::AnyQueueManager)
        .balancing(flags.balance.balancing(Pattern::RequestReply));
    let connection = out.connect("MQCONNX", flags.login.apply(options)?)?;

    let lifetime = (flags.expiry > 0).then(|| Duration::from_millis(100) * flags.expiry.unsigned_abs());
    let request = Message::from(BODY)
        .with_persistence(Persistence::NotPersistent)
        .with_expiry(lifetime.map_or(Ok(Expiry::NEVER), Expiry::after)?);
    let patience = lifetime.map_or(Duration::MAX, |lifetime| lifetime + GRACE);
    let mut requester = open(&connection, &flags, patience, &out)?;

    let mut unanswered = 0;
    for round in 1..=flags.count.unwrap_or(u64::MAX) {
        if stop.wait(if round == 1 { Duration::ZERO } else { PAUSE }) {
            return Ok(());
        }
        unanswered += u64::from(!exchange(&mut requester, &request, &out)?);
    }
    match unanswered {
        0 => Ok(()),
        _ => Err(format!("{unanswered} of the requests went unanswered").into()),
    }
}

fn open(
    connection: &Connection,
    flags: &Flags,
    patience: Duration,
    out: &Transcript,
) -> mqi::Result<Requester> {
    let options = RequestOptions::new().timeout(patience).keep_message_type();
    let options = if flags.syncpoint { options.syncpoint() } else { options };
    let open = |replies| Requester::with_options(connection, &flags.target, options.clone().replies(replies));
    let requester = match open(ReplyQueue::Temporary(flags.source.clone())) {
        // It is no model queue, so other programs may be using it.
        Err(error) if error.kind() == ErrorKind::InvalidInput => {
            open(ReplyQueue::Shared(flags.source.clone()))
        }
        opened => opened,
    };
    match &requester {
        Err(error) if error.object().is_none_or(|name| name == flags.target.trim()) => {
            out.failed("MQOPEN (target)", error);
        }
        _ => {
            out.succeeded("MQOPEN (target)");
            out.outcome("MQOPEN (src)", &requester);
        }
    }
    requester.inspect(|opened| {
        out.line(format_args!("Using dynamic queue {:48} for replies", opened.reply_queue()))
    })
}

/// Returns whether the request was answered.
fn exchange(requester: &mut Requester, request: &Message, out: &Transcript) -> mqi::Result<bool> {
    let sent = requester.send(request);
    out.outcome("MQPUT", &sent);
    let id = match sent {
        Err(error) if matches!(error.kind(), ErrorKind::OutcomeUnknown | ErrorKind::BackedOut) => {
            log::warn!("{error}");
            return Ok(false);
        }
        sent => sent?,
    };
    out.stamped(format_args!("MQPUT put message: <{BODY}>"));
    out.line("Entering get....");
    match requester.wait_for(id) {
        Ok(reply) => {
            out.got(&reply);
            out.line(format_args!("Message Body: <{}>", printable_body(&reply)));
            Ok(true)
        }
        Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::ReplyLost) => {
            log::warn!("request {id}: {error}");
            out.completed("MQGET", MQCC_FAILED, Reason::NO_MSG_AVAILABLE);
            out.line("No response message received within expiry");
            Ok(false)
        }
        Err(error) => {
            out.failed("MQGET", &error);
            Err(error)
        }
    }
}
