//! `mqctl replay`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use mqi::{
    Address, BoxError, ConnectOptions, Connection, ContextMode, ErrorKind, GetOptions, Message, MessageId,
    OpenOptions, PutOptions, Queue, Reason,
};
use mqi_samples::{printable, stop_on_signal};

use crate::browse::messages;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// A backout or dead-letter queue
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

pub(crate) fn run(options: &ConnectOptions, flags: &Flags) -> Result<(), BoxError> {
    let stop = stop_on_signal()?;
    let mut connection = options.clone().cancel_with(&stop).connect()?;
    let access =
        if flags.dry_run { OpenOptions::new().browse() } else { OpenOptions::new().browse().input_shared() };
    let queue = connection.open(flags.queue.as_str(), &access)?;
    let chosen = flags.id.map_or(GetOptions::no_wait(), |id| GetOptions::no_wait().message_id(id));

    // A message that fails again comes back behind those of its priority. So these counts tell the old from the new.
    let (mut waiting, counted) = (BTreeMap::<_, u64>::new(), crate::progress("messages counted"));
    for message in counted.wrap_iter(messages(&queue, chosen.clone().without_properties().truncate_to(0))) {
        *waiting.entry(message?.priority()).or_default() += 1;
    }
    counted.finish_and_clear();

    let (moved, mut left) = (crate::progress_beside_output("messages replayed"), 0);
    let mut replay = || -> Result<(), BoxError> {
        let mut browsed = messages(&queue, chosen.clone());
        while waiting.values().any(|count| *count > 0) && !stop.is_cancelled() {
            let Some(message) = browsed.next().transpose()? else { break };
            let Some(count @ 1..) = waiting.get_mut(&message.priority()) else { continue };
            *count -= 1;
            let id = message.id();
            match put_back(&mut connection, &queue, message, flags) {
                Ok(to) => {
                    moved.inc(1);
                    writeln!(io::stdout(), "{id} to {}", printable(to.to_string()))?;
                }
                Err(error) if is_about_message(&error) => {
                    left += 1;
                    moved.suspend(|| eprintln!("{id} stays: {}", printable(error.to_string())));
                }
                Err(error) => return Err(format!("at {id}: {error}; run it again for the rest").into()),
            }
        }
        Ok(())
    };
    let outcome = replay();
    moved.finish_and_clear();
    eprintln!(
        "{} {}, {left} left",
        moved.position(),
        if flags.dry_run { "would be replayed" } else { "replayed" }
    );
    outcome?;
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

/// Moves the message under the cursor in one unit of work. It is got last, so that a refusal is no backout of it.
fn put_back(
    connection: &mut Connection,
    queue: &Queue,
    message: Message,
    flags: &Flags,
) -> mqi::Result<Address> {
    let moved = message.into_moved()?;
    let from_header =
        || Address::remote(&moved.header.destination_queue, &moved.header.destination_queue_manager);
    let to = flags.to.as_deref().map_or_else(from_header, Address::from);
    if flags.dry_run {
        return Ok(to);
    }
    let mut tx = connection.begin();
    match tx.put_one_with(to.clone(), &moved.original, &PutOptions::new().context(ContextMode::SetAll)) {
        // Without the authority to keep its sender's identity, it gets this program's.
        Err(error) if error.reason() == Some(Reason::NOT_AUTHORIZED) => {
            tx.put_one(to.clone(), &moved.original)?
        }
        put => put?,
    };
    tx.get(queue, GetOptions::no_wait().under_cursor().unconverted().without_properties().truncate_to(0))?;
    tx.commit().map(|()| to)
}
