//! Starts programs with the stub in place of IBM's client, and reads what they print.

use std::env::consts::DLL_EXTENSION;
use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use mqi::{Connection, Message, OpenOptions, PutOptions, Queue};
use mqi_stub::Cluster;
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

pub(crate) const REQUESTER: &str = env!("CARGO_BIN_EXE_mqrequester");
pub(crate) const RESPONDER: &str = env!("CARGO_BIN_EXE_mqresponder");
pub(crate) const QUEUE: &str = "DEV.QUEUE.1";
pub(crate) const MODEL: &str = "SYSTEM.DEFAULT.MODEL.QUEUE";
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

/// The line of a call that went well, with `T` for the time.
pub(crate) fn succeeded(call: &str) -> String {
    format!("T {call} completed with compCode(0) reasonCode(0)")
}

pub(crate) fn failed(call: &str, reason: i32) -> String {
    format!("T {call} completed with compCode(2) reasonCode({reason})")
}

/// The variables through which a program finds queue managers.
pub(crate) struct Environment(pub(crate) Vec<(String, OsString)>);

impl Environment {
    /// Nothing is inherited, since it could lead to a real queue manager.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.0.iter().cloned()).args(arguments.split_whitespace());
        command
    }

    pub(crate) fn start(&self, program: &str, arguments: &str) -> Program {
        Program::start(&mut self.command(program, arguments))
    }

    pub(crate) fn requester(&self, more: &str) -> Program {
        self.start(REQUESTER, &format!("-m *ANY_QM -t {QUEUE} -s {MODEL} {more}"))
    }

    /// Returns once the responder waits for a request.
    pub(crate) fn responder(&self, more: &str) -> Program {
        let mut responder = self.start(RESPONDER, &format!("-m *ANY_QM -s {QUEUE} {more}"));
        responder.expect("Entering get....");
        responder
    }
}

/// Queue managers in the test's own process, where it can look into them.
pub(crate) struct Embedded {
    pub(crate) cluster: Cluster,
    pub(crate) environment: Environment,
    _installation: TempDir,
}

impl Embedded {
    pub(crate) fn single() -> Self {
        Self::new(Cluster::single().unwrap())
    }

    pub(crate) fn new(cluster: Cluster) -> Self {
        let installation = tempfile::tempdir().unwrap();
        let library = installation.path().join("lib64/libmqic_r").with_extension(DLL_EXTENSION);
        std::fs::create_dir(library.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(mqi_stub::shared_library_path().unwrap(), library).unwrap();
        let environment = Environment(vec![
            ("MQ_INSTALLATION_PATH".into(), installation.path().into()),
            ("MQCCDTURL".into(), cluster.ccdt_url().into()),
        ]);
        Self { cluster, environment, _installation: installation }
    }

    pub(crate) fn peer(&self) -> Peer {
        let connection = self.cluster.connect_options().application_name("peer").connect().unwrap();
        let open = |name| connection.open(name, &OpenOptions::new().input_shared().output()).unwrap();
        Peer { requests: open(QUEUE), replies: open("DEV.QUEUE.2"), connection }
    }
}

/// The test's own end of an exchange.
pub(crate) struct Peer {
    pub(crate) connection: Connection,
    pub(crate) requests: Queue,
    pub(crate) replies: Queue,
}

impl Peer {
    pub(crate) fn ask(&self, request: impl Into<Message>) -> mqi::MessageId {
        self.requests.put_with(request.into(), &PutOptions::new().reply_to(&self.replies)).unwrap()
    }

    pub(crate) fn reply(&self) -> Message {
        self.replies.get(PATIENCE).unwrap().expect("no reply came")
    }

    pub(crate) fn request(&self) -> Message {
        self.requests.get(PATIENCE).unwrap().expect("no request came")
    }

    pub(crate) fn answer(&self, request: &Message, body: &str) {
        self.connection.put_one(request.reply_to().unwrap(), request.reply(body)).unwrap();
    }
}

/// An `mqi-stub run` that stays up.
pub(crate) struct StubRun {
    pub(crate) environment: Environment,
    pub(crate) program: Program,
}

impl StubRun {
    pub(crate) fn start(arguments: &str) -> Self {
        let mut command = Command::new(mqi_stub::command_path().unwrap());
        let mut program = Program::start(command.arg("run").args(arguments.split_whitespace()));
        // This variable is the last.
        program.expect("MQI_STUB_CONTROL");
        let exports = program.seen.iter().filter_map(|line| line.strip_prefix("export ")?.split_once('='));
        let variables = exports.map(|(name, value)| (name.into(), value.trim_matches('\'').into()));
        Self { environment: Environment(variables.collect()), program }
    }

    pub(crate) fn control(&self, arguments: &str) {
        let mut command = self.environment.command(mqi_stub::command_path().unwrap(), "ctl");
        assert!(command.args(arguments.split_whitespace()).status().unwrap().success());
    }
}

impl Drop for StubRun {
    fn drop(&mut self) {
        // Unlike a kill, this lets it remove its files.
        self.program.signal(Signal::TERM);
        self.program.signal(Signal::CONT);
        _ = self.program.child.wait();
    }
}

/// A running process, killed when dropped.
pub(crate) struct Program {
    child: Child,
    lines: Receiver<String>,
    seen: Vec<String>,
    errors: Option<JoinHandle<String>>,
}

/// How a process ended.
#[derive(Debug)]
pub(crate) struct Ending {
    pub(crate) code: Option<i32>,
    /// All of standard output, with `T` for each time.
    pub(crate) lines: Vec<String>,
    pub(crate) errors: String,
}

impl Program {
    pub(crate) fn start(command: &mut Command) -> Self {
        let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
        let (output, mut errors) = (child.stdout.take().unwrap(), child.stderr.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(output).lines().try_for_each(|line| sender.send(timeless(line.unwrap())))
        });
        let errors = thread::spawn(move || {
            let mut text = String::new();
            errors.read_to_string(&mut text).unwrap();
            text
        });
        Self { child, lines, seen: Vec::new(), errors: Some(errors) }
    }

    /// Reads on to the next line that contains `text`, and returns it.
    #[track_caller]
    pub(crate) fn expect(&mut self, text: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        while let Some(line) = self.next_line(deadline) {
            if line.contains(text) {
                return line;
            }
        }
        _ = self.child.kill();
        panic!("expected {text:?} in {:#?}", self.ending());
    }

    fn next_line(&mut self, deadline: Instant) -> Option<String> {
        let line = self.lines.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok()?;
        self.seen.push(line.clone());
        Some(line)
    }

    pub(crate) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Waits for the process to end by itself with this status.
    #[track_caller]
    pub(crate) fn exits(mut self, code: i32) -> Ending {
        let deadline = Instant::now() + PATIENCE;
        while self.next_line(deadline).is_some() {}
        if Instant::now() >= deadline {
            _ = self.child.kill();
        }
        let ending = self.ending();
        assert_eq!(ending.code, Some(code), "{ending:#?}");
        ending
    }

    /// Checks that the signal ends the process cleanly within two seconds.
    #[track_caller]
    pub(crate) fn stops_on(self, signal: Signal) -> Ending {
        let start = Instant::now();
        self.signal(signal);
        let ending = self.exits(0);
        assert!(start.elapsed() < Duration::from_secs(2), "it took {:?}", start.elapsed());
        ending
    }

    fn ending(&mut self) -> Ending {
        Ending {
            code: self.child.wait().unwrap().code(),
            lines: std::mem::take(&mut self.seen),
            errors: self.errors.take().unwrap().join().unwrap(),
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn timeless(line: String) -> String {
    let shape: String = line.chars().take(10).map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    if shape == "00:00:00: " { format!("T {}", &line[10..]) } else { line }
}
