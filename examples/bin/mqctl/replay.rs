//! `mqctl replay`.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use mqi::{
    Address, BoxError, Connection, ContextMode, ErrorKind, Format, GetOptions, Message, MessageId,
    MovedMessage, OpenOptions, Properties, PutOptions, Queue, Reason,
};
use mqi_samples::{printable, stop_on_signal_saying};

use crate::browse::messages;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// A backout or dead-letter queue, or with --to any queue
    queue: String,
    /// Put them here [default: the queue in each one's header]
    #[arg(long, value_name = "QUEUE")]
    to: Option<String>,
    /// Only the messages with this identifier, as `browse` shows it
    #[arg(long, value_name = "ID")]
    id: Option<MessageId>,
    /// Say what would be moved, and move nothing
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn run(mut connection: Connection, flags: &Flags) -> Result<(), BoxError> {
    let moved = crate::progress_beside_output("messages replayed");
    let verb = if flags.dry_run { "would be replayed" } else { "replayed" };
    let stuck = moved.clone();
    let stop = stop_on_signal_saying(move || {
        format!("At least {} {verb}. Run it again for the rest", stuck.position())
    })?;
    let access =
        if flags.dry_run { OpenOptions::new().browse() } else { OpenOptions::new().browse().input_shared() };
    let queue = connection.open(flags.queue.as_str(), &access)?;
    let chosen = flags.id.map_or(GetOptions::no_wait(), |id| GetOptions::no_wait().message_id(id));

    // A message that fails again comes back behind those of its priority. So these counts tell the old from the new.
    let (mut waiting, counted) = (BTreeMap::<_, u64>::new(), crate::progress("messages counted"));
    for message in counted.wrap_iter(messages(&queue, chosen.clone().without_properties().truncate_to(0))) {
        if stop.is_cancelled() {
            return Err(crate::INTERRUPTED.into());
        }
        *waiting.entry(message?.priority()).or_default() += 1;
    }
    counted.finish_and_clear();

    let mut refused = 0;
    let mut replay = || -> Result<(), BoxError> {
        let (mut browsed, mut without_context) = (messages(&queue, chosen.clone()), HashSet::new());
        while waiting.values().any(|count| *count > 0) {
            if stop.is_cancelled() {
                return Err(crate::INTERRUPTED.into());
            }
            let Some(message) = browsed.next().transpose()? else { break };
            let Some(count @ 1..) = waiting.get_mut(&message.priority()) else { continue };
            let id = message.id();
            let outcome = match put_back(&mut connection, &queue, message, flags, &mut without_context) {
                Err(error) if !is_about_message(&error) => return Err(format!("at {id}: {error}").into()),
                outcome => outcome,
            };
            *count -= 1;
            match outcome {
                Ok(Some(to)) => {
                    moved.inc(1);
                    writeln!(io::stdout(), "{id} to {}", printable(to.to_string()))?;
                }
                Ok(None) => {}
                Err(error) => {
                    refused += 1;
                    moved.suspend(|| eprintln!("{id} stays: {}", printable(error.to_string())));
                }
            }
        }
        Ok(())
    };
    let outcome = replay();
    moved.finish_and_clear();
    let left = refused + if outcome.is_err() { waiting.values().sum() } else { 0 };
    eprintln!("{} {verb}, {left} left", moved.position());
    outcome.map_err(|error| format!("{error}. Run it again for the rest"))?;
    match (left, flags.id) {
        (0, Some(id)) if counted.position() == 0 => {
            Err(format!("{} has no message {id}", flags.queue).into())
        }
        (0, _) => Ok(()),
        _ => Err("some messages could not be replayed".into()),
    }
}

fn is_about_message(error: &mqi::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::InvalidData | ErrorKind::InvalidInput | ErrorKind::Fatal | ErrorKind::Transient
    )
}

/// Moves the message under the cursor in one unit of work. Gives `None` if another program has taken it.
fn put_back(
    connection: &mut Connection,
    queue: &Queue,
    message: Message,
    flags: &Flags,
    without_context: &mut HashSet<Address>,
) -> mqi::Result<Option<Address>> {
    let has_header = message.layout().format == Format::DEAD_LETTER;
    let (to, original) = match &flags.to {
        Some(to) if !has_header => (to.into(), as_it_is(message)),
        to => {
            let MovedMessage { header, original, .. } = message.into_moved()?;
            let home = Address::remote(header.destination_queue, header.destination_queue_manager);
            (to.as_ref().map_or(home, Address::from), original)
        }
    };
    if flags.dry_run {
        return Ok(Some(to));
    }
    let mut tx = connection.begin();
    let keeping_context = PutOptions::new().context(ContextMode::SetAll);
    match (!without_context.contains(&to)).then(|| tx.put_one_with(to.clone(), &original, &keeping_context)) {
        Some(Ok(_)) => {}
        Some(Err(error)) if error.reason() != Some(Reason::NOT_AUTHORIZED) => return Err(error),
        // Without the authority to keep its sender's identity, it gets this program's. MQ logs each refusal.
        _ => {
            without_context.insert(to.clone());
            tx.put_one(to.clone(), &original)?;
        }
    }
    // It is got last, so that a refusal is no backout of it.
    match tx
        .get(queue, GetOptions::no_wait().under_cursor().unconverted().without_properties().truncate_to(0))
    {
        Ok(Some(_)) => tx.commit().map(|()| Some(to)),
        Err(error) if error.reason() != Some(Reason(mqi::sys::MQRC_NO_MSG_UNDER_CURSOR)) => Err(error),
        _ => Ok(None),
    }
}

/// An ordinary put would leave out the properties that only JMS may set.
fn as_it_is(mut message: Message) -> Message {
    let properties = message.properties().iter().map(|(name, value)| (name.to_owned(), value.clone()));
    *message.properties_mut() = Properties::restored(Vec::from_iter(properties));
    message
}
