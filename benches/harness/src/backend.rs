//! The queue manager that a case runs against: a fresh stub, or the one that the environment names.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use mqi::{ConnectOptions, Connection, GetOptions, Message, OpenOptions, Queue};
use mqi_bench_driver::Site;
use mqi_stub::Cluster;
use rustix::time::ClockId;

use crate::built;
use crate::sample::{Sample, read_clock};
use crate::table::Target;

pub const BODY: [u8; 1000] = [b'm'; 1000];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Stub { latency_ms: u64 },
    Real,
}

pub struct Backend {
    kind: Kind,
    pub cluster: Option<Cluster>,
    pub site: Site,
}

impl Backend {
    pub fn start(kind: Kind) -> Result<Self> {
        let Kind::Stub { latency_ms } = kind else { return Self::real() };
        let cluster = Cluster::builder().latency(Duration::from_millis(latency_ms)).build()?;
        Ok(Self { kind, cluster: Some(cluster), site: Site::default() })
    }

    /// For a child process, whose parent has checked the queues.
    pub fn from_environment() -> Self {
        Self { kind: Kind::Real, cluster: None, site: Site::from_environment() }
    }

    fn real() -> Result<Self> {
        let backend = Self::from_environment();
        let connection = backend.connect()?;
        for name in [&backend.site.queue, &backend.site.reply_queue] {
            let queue = connection.open(name, &OpenOptions::new().browse())?;
            let is_empty = queue.browse().next().transpose()?.is_none();
            ensure!(is_empty, "{name} holds messages, which the benchmark would destroy");
        }
        Ok(backend)
    }

    pub fn options(&self) -> ConnectOptions {
        let mut options = match &self.cluster {
            Some(cluster) => cluster.connect_options(),
            None => ConnectOptions::new(&self.site.queue_manager),
        };
        if let Some((user, password)) = &self.site.credentials {
            options = options.user(user, password.as_str());
        }
        options
    }

    pub fn connect(&self) -> Result<Connection> {
        Ok(self.options().connect()?)
    }

    /// A connection, with the queue open both ways.
    pub fn open(&self) -> Result<(Connection, Queue)> {
        let connection = self.connect()?;
        let queue = connection.open(&self.site.queue, &both_ways())?;
        Ok((connection, queue))
    }

    /// Points a child process at this back end.
    pub fn direct(&self, command: &mut Command) -> Result<()> {
        if let Some(cluster) = &self.cluster {
            let address = cluster.address(&self.site.queue_manager);
            use_installation(command, "stub")?;
            // The stub's client allocates for each message. Whether malloc gives that memory back each time
            // depends on the layout of the heap, and would halve the speed of one contender or another.
            command.env("MALLOC_TRIM_THRESHOLD_", "268435456").env("MALLOC_MMAP_THRESHOLD_", "33554432");
            command.env("MQSERVER", format!("DEV.APP.SVRCONN/TCP/{}({})", address.ip(), address.port()));
        }
        Ok(())
    }

    /// The throughput targets are about round trips, so they mean nothing without latency.
    pub fn with_latency(&self, target: Target) -> Option<Target> {
        (self.kind != Kind::Stub { latency_ms: 0 }).then_some(target)
    }

    /// Without latency it takes more messages to fill a span of time that is worth measuring.
    pub fn enough(&self, messages: usize) -> usize {
        if self.kind == (Kind::Stub { latency_ms: 0 }) { 10 * messages } else { messages }
    }

    pub fn time(&self, messages: usize, work: impl FnOnce() -> Result<()>) -> Result<Sample> {
        self.measure(ClockId::Monotonic, messages, work)
    }

    /// The calling thread's CPU time, which leaves out the queue manager's.
    pub fn cpu_time(&self, messages: usize, work: impl FnOnce() -> Result<()>) -> Result<Sample> {
        self.measure(ClockId::ThreadCPUTime, messages, work)
    }

    fn measure(&self, clock: ClockId, messages: usize, work: impl FnOnce() -> Result<()>) -> Result<Sample> {
        let round_trips = || self.cluster.as_ref().map(Cluster::round_trips);
        let (before, start) = (round_trips(), read_clock(clock));
        work()?;
        let seconds = (read_clock(clock) - start).as_secs_f64() / messages as f64;
        let made = before.zip(round_trips()).map(|(before, after)| after - before);
        Ok(Sample { seconds, round_trips: made.map(|made| made as f64 / messages as f64) })
    }
}

/// Gives a child process one of the libraries that `run` lays out, and none of the settings for a real MQ.
pub fn use_installation(command: &mut Command, name: &str) -> Result<()> {
    let libraries = built(name)?.join("lib64");
    for (name, _) in std::env::vars_os() {
        if ["MQ", "BENCH_"].iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes())) {
            command.env_remove(name);
        }
    }
    command.env("MQI_LIBRARY", libraries.join("libmqic_r.so")).env("LD_LIBRARY_PATH", libraries);
    Ok(())
}

pub fn both_ways() -> OpenOptions {
    OpenOptions::new().input_shared().output()
}

pub fn fill(connection: &mut Connection, queue: &Queue, message: &Message, count: usize) -> Result<()> {
    Ok(connection.transaction(|tx| tx.put_all(queue, std::iter::repeat_n(message, count)))?)
}

/// Empties a queue, and checks that the work that was timed put `expected` messages on it.
pub fn drain(connection: &mut Connection, queue: &Queue, expected: usize) -> Result<()> {
    let (mut message, mut found, mut tx) = (Message::default(), 0, connection.begin());
    while tx.get_into(queue, &mut message, &GetOptions::no_wait())? {
        found += 1;
    }
    tx.commit()?;
    ensure!(found == expected, "{} held {found} messages, not {expected}", queue.name());
    Ok(())
}
