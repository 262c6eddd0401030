//! `mqctl put`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;

use mqi::{
    BoxError, ConnectOptions, Connection, ContextMode, ErrorKind, Message, OpenOptions, Persistence,
    PutOptions, Queue, Reason,
};

use crate::record;

/// MQ's largest message, written in hexadecimal, with room for its fields.
const LONGEST_INPUT: u64 = 201 << 20;
const LARGEST_BATCH: usize = 200;

#[derive(clap::Args)]
pub(crate) struct Flags {
    queue: String,
    /// All of it is one message, unless --lines or --json is given [default: standard input]
    file: Option<PathBuf>,
    /// Put each line as a text message
    #[arg(long, conflicts_with = "json")]
    lines: bool,
    /// Read JSON Lines, as `browse --json` writes them
    #[arg(long)]
    json: bool,
    /// Let a restart of the queue manager lose the messages
    #[arg(long)]
    not_persistent: bool,
}

struct Sender<'a> {
    flags: &'a Flags,
    connection: Connection,
    queue: Queue,
    /// The same queue, open to set each message's context. It is opened when a message has one.
    with_context: Option<Option<Queue>>,
    /// Each with the number of its line.
    batch: Vec<(u64, Message)>,
    committed: indicatif::ProgressBar,
}

pub(crate) fn run(options: &ConnectOptions, flags: &Flags) -> Result<(), BoxError> {
    let source: Box<dyn Read> = match &flags.file {
        Some(path) if path.as_os_str() != "-" => {
            Box::new(File::open(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?)
        }
        _ => Box::new(io::stdin()),
    };
    let connection = options.connect()?;
    let queue = connection.open_output(flags.queue.as_str())?;
    let committed = crate::progress("messages put");
    let mut sender = Sender { flags, connection, queue, with_context: None, batch: Vec::new(), committed };
    let input = BufReader::with_capacity(1 << 20, source);
    let outcome = if flags.lines || flags.json { sender.put_lines(input) } else { sender.put_whole(input) };
    sender.committed.finish_and_clear();
    let count = sender.committed.position();
    outcome.map_err(|error| format!("{error}. {count} messages were committed before that"))?;
    eprintln!("{count} messages put on {}", flags.queue);
    Ok(())
}

impl Sender<'_> {
    fn put_whole(&mut self, input: impl Read) -> Result<(), BoxError> {
        let mut body = Vec::new();
        if input.take((100 << 20) + 1).read_to_end(&mut body)? > 100 << 20 {
            return Err("the input is longer than MQ's largest message, 100 MiB".into());
        }
        let message = match String::from_utf8(body) {
            Ok(text) if !text.contains('\0') => Message::from(text),
            Ok(text) => Message::from(text.into_bytes()),
            Err(error) => Message::from(error.into_bytes()),
        };
        self.add(1, message);
        self.commit()
    }

    fn put_lines(&mut self, mut input: BufReader<impl Read>) -> Result<(), BoxError> {
        let mut line = Vec::new();
        for number in 1.. {
            line.clear();
            if input.by_ref().take(LONGEST_INPUT).read_until(b'\n', &mut line)? == 0 {
                break;
            }
            match self.parse(&line, number) {
                Ok(Some(message)) => self.add(number, message),
                Ok(None) => {}
                Err(problem) => return self.commit().and(Err(format!("line {number}: {problem}").into())),
            }
            // The next line may be long in coming, and what has been read must not wait for it.
            if self.batch.len() == LARGEST_BATCH || !input.buffer().contains(&b'\n') {
                self.commit()?;
            }
        }
        self.commit()
    }

    fn parse(&self, line: &[u8], number: u64) -> Result<Option<Message>, BoxError> {
        if line.len() as u64 == LONGEST_INPUT {
            return Err("it is longer than MQ's largest message".into());
        }
        let text = str::from_utf8(line).map_err(|_| "it is not UTF-8")?;
        let text = if number == 1 { text.trim_start_matches('\u{feff}') } else { text };
        let text = text.strip_suffix('\n').unwrap_or(text);
        let text = text.strip_suffix('\r').unwrap_or(text);
        match (self.flags.json, text.trim().is_empty()) {
            (true, true) => Ok(None),
            (true, false) => record::read(text).map(Some),
            (false, _) => Ok(Some(text.into())),
        }
    }

    fn add(&mut self, line: u64, message: Message) {
        let persistence = match message.persistence() {
            _ if self.flags.not_persistent => Persistence::NotPersistent,
            Persistence::QueueDefault => Persistence::Persistent,
            stated => stated,
        };
        // Setting it again would drop a JMS property that disagrees.
        let message = if persistence == message.persistence() {
            message
        } else {
            message.with_persistence(persistence)
        };
        self.batch.push((line, message));
    }

    fn commit(&mut self) -> Result<(), BoxError> {
        let batch = std::mem::take(&mut self.batch);
        let (Some((first, _)), Some((last, _))) = (batch.first(), batch.last()) else { return Ok(()) };
        match self.put(&batch) {
            Ok(()) => Ok(()),
            Err(error) if error.kind() == ErrorKind::OutcomeUnknown => {
                Err(format!("lines {first} to {last} may or may not have been put: {error}").into())
            }
            // MQ does not say which message of a batch it refused.
            Err(_) => batch.chunks(1).try_for_each(|one| {
                self.put(one).map_err(|error| format!("line {}: {error}", one[0].0).into())
            }),
        }
    }

    fn put(&mut self, batch: &[(u64, Message)]) -> mqi::Result<()> {
        let has_context = |message: &Message| !message.context().put_date.is_empty();
        if self.with_context.is_none() && batch.iter().any(|(_, message)| has_context(message)) {
            self.with_context = Some(self.open_for_context()?);
        }
        self.connection.transaction(|tx| {
            for (_, message) in batch {
                let options = PutOptions::new().asynchronous();
                match &self.with_context {
                    Some(Some(queue)) if has_context(message) => {
                        tx.put_with(queue, message, &options.context(ContextMode::SetAll))?
                    }
                    _ => tx.put_with(&self.queue, message, &options)?,
                };
            }
            Ok(())
        })?;
        self.committed.inc(batch.len() as u64);
        Ok(())
    }

    fn open_for_context(&self) -> mqi::Result<Option<Queue>> {
        let access = OpenOptions::new().output().allow_context(ContextMode::SetAll);
        match self.connection.open(self.flags.queue.as_str(), &access) {
            Err(error) if error.reason() == Some(Reason::NOT_AUTHORIZED) => {
                log::warn!("without the authority SETALL, the messages get this program's user and time");
                Ok(None)
            }
            queue => queue.map(Some),
        }
    }
}
