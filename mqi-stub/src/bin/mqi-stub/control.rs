//! `mqi-stub ctl`: one line of JSON each way over a loopback socket.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Weak};
use std::time::Duration;

use mqi_stub::{Cluster, Fault, Verb};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::script::Script;
use crate::values;

pub(crate) const PORT_VARIABLE: &str = "MQI_STUB_CONTROL";
const ANSWER_LIMIT: Duration = Duration::from_secs(10);

#[derive(clap::Subcommand, Serialize, Deserialize)]
pub(crate) enum Action {
    /// Show each queue manager, with its connections by application
    Status,
    /// Start a queue manager again
    Start { name: String },
    /// End a queue manager as a crash would
    Kill { name: String },
    /// Quiesce a queue manager: it ends when its clients have disconnected
    Stop {
        /// End it now, and tell clients to reconnect
        #[arg(short)]
        reconnect: bool,
        name: String,
    },
    /// Add a queue manager, and put it in the channel table
    Add { name: String },
    /// Run an MQSC script
    Mqsc {
        /// The script; - is standard input
        #[arg(value_name = "FILE", default_value = "-")]
        path: String,
        #[arg(skip)]
        script: Script,
        /// Only on this queue manager [default: on all]
        #[arg(long, value_name = "NAME")]
        on: Option<String>,
    },
    /// Fail the next calls, of whichever program
    Fail {
        /// A reason code, such as 2053 or MQRC_Q_FULL; or cut-before or cut-after, to break the link around the call
        #[arg(value_parser = values::fault)]
        fault: Fault,
        /// Only calls of this verb: connect, open, put, get, commit and so on
        #[arg(long, ignore_case = true, hide_possible_values = true)]
        verb: Option<Verb>,
        /// Only calls on this queue or topic
        #[arg(long, value_name = "NAME")]
        object: Option<String>,
        /// How many calls
        #[arg(long, value_name = "N", default_value_t = 1)]
        count: usize,
    },
    /// Drop the failures that are still waiting for their calls
    Heal,
    /// Break the links to a queue manager, which stays up
    Cut { name: String },
    /// Make the links to a queue manager carry nothing, and report no error
    Silence {
        /// Let what was held up arrive
        #[arg(long)]
        end: bool,
        name: String,
    },
    /// Set the time that each round trip takes
    Latency {
        #[arg(value_name = "MS", value_parser = values::milliseconds)]
        round_trip: Duration,
    },
}

pub(crate) fn send(mut action: Action) -> io::Result<()> {
    if let Action::Mqsc { path, script, .. } = &mut action {
        *script = Script::read(path)?;
    }
    let port =
        std::env::var(PORT_VARIABLE).ok().and_then(|port| port.parse::<u16>().ok()).ok_or_else(|| {
            io::Error::other(format!(
                "{PORT_VARIABLE} is not set: use `ctl` inside `mqi-stub run`, or with its variables"
            ))
        })?;
    let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))
        .map_err(|error| io::Error::other(format!("no `mqi-stub run` answers on port {port}: {error}")))?;
    write_line(&stream, &action)?;
    let output = read_line::<Result<String, String>>(&stream)?.map_err(io::Error::other)?;
    io::stdout().write_all(output.as_bytes())
}

pub(crate) fn serve(cluster: &Arc<Cluster>) -> io::Result<SocketAddr> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let address = listener.local_addr()?;
    // The thread outlives `run`, and must not keep the cluster's files from being removed.
    let cluster: Weak<Cluster> = Arc::downgrade(cluster);
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            if let (Ok(action), Some(cluster)) = (read_line(&stream), cluster.upgrade()) {
                let answer = perform(&cluster, action);
                drop(cluster);
                let _ = write_line(&stream, &answer);
            }
        }
    });
    Ok(address)
}

fn perform(cluster: &Cluster, action: Action) -> Result<String, String> {
    let status = cluster.status();
    let names: Vec<_> = status.members.iter().map(|member| member.name.as_str()).collect();
    let known = |name: &str| {
        let unknown = || format!("there is no queue manager {name}, only {}", names.join(", "));
        names.iter().copied().find(|known| *known == name).ok_or_else(unknown)
    };
    match action {
        Action::Status => return Ok(status.to_string()),
        Action::Mqsc { script, on, .. } => {
            return script.apply(cluster, on.as_deref().map(known).transpose()?);
        }
        Action::Add { name } => cluster.add(&name).map_err(|error| error.to_string())?,
        Action::Start { name } => cluster.start(known(&name)?),
        Action::Kill { name } => cluster.kill(known(&name)?),
        Action::Stop { name, reconnect: false } => cluster.stop(known(&name)?),
        Action::Stop { name, reconnect: true } => cluster.stop_reconnect(known(&name)?),
        Action::Cut { name } => cluster.cut_connections(known(&name)?),
        Action::Silence { name, end: false } => cluster.silence(known(&name)?),
        Action::Silence { name, end: true } => cluster.end_silence(known(&name)?),
        Action::Fail { fault, verb, object, count } => {
            cluster.fail_next(count, fault, verb, object.as_deref())
        }
        Action::Heal => cluster.stop_intercepting(),
        Action::Latency { round_trip } => cluster.set_latency(round_trip),
    }
    Ok(String::new())
}

fn write_line(mut stream: &TcpStream, value: &impl Serialize) -> io::Result<()> {
    stream.write_all((serde_json::to_string(value)? + "\n").as_bytes())
}

fn read_line<T: DeserializeOwned>(stream: &TcpStream) -> io::Result<T> {
    stream.set_read_timeout(Some(ANSWER_LIMIT))?;
    let mut line = String::new();
    BufReader::new(stream.take(8 * Script::LONGEST)).read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}
