//! `mqctl put`.

use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;

use mqi::{
    BoxError, Cancel, Connection, ContextMode, ErrorKind, Message, OpenOptions, Persistence, PutOptions,
    Queue, Reason,
};

use crate::account::SharedAccount;
use crate::input::Input;
use crate::{messages, record};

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
    /// What has been read and is not committed.
    batch: Vec<Entry>,
    account: SharedAccount,
    progress: indicatif::ProgressBar,
    stop: Cancel,
}

struct Entry {
    line: u64,
    /// The bytes of input since the entry before.
    length: usize,
    message: Message,
}

pub(crate) fn run(connection: Connection, flags: &Flags) -> Result<(), BoxError> {
    let account = SharedAccount::default();
    let stuck = account.clone();
    let stop = mqi_samples::stop_on_signal_saying(move || stuck.lock().close())?;
    let input = BufReader::with_capacity(1 << 18, Input::open(flags.file.as_deref(), &stop, &account)?);
    let (queue, progress) = (connection.open_output(flags.queue.as_str())?, crate::progress("messages put"));
    let mut sender =
        Sender { flags, connection, queue, with_context: None, batch: Vec::new(), account, progress, stop };
    let outcome = if flags.lines || flags.json { sender.put_lines(input) } else { sender.put_whole(input) };
    sender.progress.finish_and_clear();
    let mut account = sender.account.lock();
    outcome.map_err(|error| format!("{error}. {}", account.close()))?;
    eprintln!("{} put on {}", messages(account.committed), flags.queue);
    Ok(())
}

impl Sender<'_> {
    fn put_whole(&mut self, input: impl Read) -> Result<(), BoxError> {
        let mut body = Vec::new();
        let length = input.take((100 << 20) + 1).read_to_end(&mut body)?;
        if length > 100 << 20 {
            return Err("the input is longer than MQ's largest message, 100 MiB".into());
        }
        let message = match str::from_utf8(&body) {
            Ok(text) if !text.contains('\0') => Message::from(text),
            _ => Message::from(body),
        };
        self.add(1, length, message);
        self.commit()
    }

    fn put_lines(&mut self, mut input: BufReader<Input>) -> Result<(), BoxError> {
        let (mut line, mut length) = (Vec::new(), 0);
        for number in 1.. {
            line.clear();
            if input.by_ref().take(LONGEST_INPUT).read_until(b'\n', &mut line)? == 0 {
                break;
            }
            length += line.len();
            match self.parse(&line, number) {
                Ok(Some(message)) => self.add(number, std::mem::take(&mut length), message),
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

    fn add(&mut self, line: u64, length: usize, message: Message) {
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
        self.batch.push(Entry { line, length, message });
    }

    fn commit(&mut self) -> Result<(), BoxError> {
        let mut size = self.batch.len();
        while !self.batch.is_empty() {
            if self.stop.is_cancelled() {
                return Err(crate::INTERRUPTED.into());
            }
            let (first, last) = (self.batch[0].line, self.batch[size - 1].line);
            self.account.lock().in_doubt = Some((first, last));
            let outcome = self.put(size);
            let mut account = self.account.lock();
            account
                .in_doubt
                .take_if(|_| !outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::OutcomeUnknown));
            match outcome {
                Ok(()) => {
                    account.note_commit(size, self.batch.drain(..size).map(|entry| entry.length).sum());
                    self.progress.set_position(account.committed);
                }
                Err(error) if account.in_doubt.is_some() => return Err(error.into()),
                // MQ does not say which message of a batch it refused.
                Err(_) if size > 1 => size = 1,
                Err(error) => return Err(format!("line {first}: {error}").into()),
            }
        }
        Ok(())
    }

    /// Commits the first `count` of the batch.
    fn put(&mut self, count: usize) -> mqi::Result<()> {
        let batch = &self.batch[..count];
        let has_context = |message: &Message| !message.context().put_date.is_empty();
        if self.with_context.is_none() && batch.iter().any(|entry| has_context(&entry.message)) {
            self.with_context = Some(self.open_for_context()?);
        }
        self.connection.transaction(|tx| {
            for Entry { message, .. } in batch {
                let options = PutOptions::new().asynchronous();
                match &self.with_context {
                    Some(Some(queue)) if has_context(message) => {
                        tx.put_with(queue, message, &options.context(ContextMode::SetAll))?
                    }
                    _ => tx.put_with(&self.queue, message, &options)?,
                };
            }
            Ok(())
        })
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
