//! `mqi-stub ctl`: one line of JSON each way over a loopback socket.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Weak};
use std::time::Duration;

use mqi_stub::Cluster;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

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
}

pub(crate) fn send(action: &Action) -> io::Result<()> {
    let port =
        std::env::var(PORT_VARIABLE).ok().and_then(|port| port.parse::<u16>().ok()).ok_or_else(|| {
            io::Error::other(format!(
                "{PORT_VARIABLE} is not set: use `ctl` inside `mqi-stub run`, or with its variables"
            ))
        })?;
    let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))
        .map_err(|error| io::Error::other(format!("no `mqi-stub run` answers on port {port}: {error}")))?;
    write_line(&stream, action)?;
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
    let (name, act): (_, fn(&Cluster, &str)) = match action {
        Action::Status => return Ok(status.to_string()),
        Action::Add { name } => {
            return cluster.add(&name).map(|()| String::new()).map_err(|error| error.to_string());
        }
        Action::Start { name } => (name, Cluster::start),
        Action::Kill { name } => (name, Cluster::kill),
        Action::Stop { name, reconnect: false } => (name, Cluster::stop),
        Action::Stop { name, reconnect: true } => (name, Cluster::stop_reconnect),
    };
    let names: Vec<_> = status.members.iter().map(|member| member.name.as_str()).collect();
    if !names.contains(&name.as_str()) {
        return Err(format!("there is no queue manager {name}, only {}", names.join(", ")));
    }
    act(cluster, &name);
    Ok(String::new())
}

fn write_line(mut stream: &TcpStream, value: &impl Serialize) -> io::Result<()> {
    stream.write_all((serde_json::to_string(value)? + "\n").as_bytes())
}

fn read_line<T: DeserializeOwned>(stream: &TcpStream) -> io::Result<T> {
    stream.set_read_timeout(Some(ANSWER_LIMIT))?;
    let mut line = String::new();
    BufReader::new(stream.take(1 << 20)).read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}
