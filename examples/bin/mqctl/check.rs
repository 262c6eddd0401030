//! `mqctl check`.

use std::io::{self, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use mqi::attributes::{COMMAND_LEVEL, QUEUE_MANAGER_NAME, Subject};
use mqi::{Binding, BoxError, ConnectOptions, Library, Reason};
use mqi_samples::printable;

const PATIENCE: Duration = Duration::from_secs(3);

fn say(label: &str, text: impl ToString) {
    // With a closed pipe, the exit status still gives the result.
    _ = writeln!(io::stdout(), "{label:14} {}", printable(text.to_string()));
}

pub(crate) fn run(options: &ConnectOptions) -> Result<(), BoxError> {
    let library = Library::find(Binding::Client);
    match &library {
        Ok(library) => say(
            "library",
            library.path().map_or("linked into this program".into(), |path| path.display().to_string()),
        ),
        Err(error) => error.to_string().lines().for_each(|line| say("library", line)),
    }
    let route = options.explain().inspect_err(|error| say("to mend", error))?;
    say(
        "channel from",
        route.sources.first().map_or("nothing: neither MQ_HOSTS, MQSERVER nor a CCDT is set", String::as_str),
    );
    for hidden in route.sources.iter().skip(1) {
        say("which hides", hidden);
    }
    for (host, port) in &route.hosts {
        say(
            "host",
            format!("{host}({port}): {}", reach(host, *port).unwrap_or_else(|error| error.to_string())),
        );
    }
    say("TLS", &route.tls);
    say("login", &route.login);
    if library.is_err() {
        say("to mend", "unpack IBM's redistributable client, and set MQ_INSTALLATION_PATH to its folder");
        say("to mend", "if MQI_LIBRARY is set, correct or unset it, since nothing else is then tried");
        return Err("IBM's client library was not found".into());
    }

    if let Some(missing) = route.missing {
        say("to mend", &missing);
        return Err(missing.into());
    }
    let connection =
        options.connect().inspect_err(|error| say("to mend", advice(error, route.sources.len() > 1)))?;
    let began = Instant::now();
    match connection.inquire(Subject::QueueManager, QUEUE_MANAGER_NAME) {
        Ok(name) => {
            // That was an open, an inquiry and a close.
            let round_trip = began.elapsed() / 3;
            let level = connection.inquire(Subject::QueueManager, COMMAND_LEVEL)?;
            say("queue manager", format!("{name}, command level {level}"));
            say("round trip", format!("{:.1} ms", round_trip.as_secs_f64() * 1000.0));
        }
        Err(error) => {
            say("queue manager", format!("connected, but it cannot be asked about itself: {error}"))
        }
    }
    say("to mend", "nothing");
    Ok(())
}

fn reach(host: &str, port: u16) -> io::Result<String> {
    let mut outcome = Ok("its name has no address".to_owned());
    for address in (host, port).to_socket_addrs()? {
        outcome = TcpStream::connect_timeout(&address, PATIENCE).map(|_| "something listens".to_owned());
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}

fn advice(error: &mqi::Error, hides_another: bool) -> String {
    let advice = match error.reason() {
        Some(Reason::NOT_AUTHORIZED) => {
            "check the user and password, the channel's CHLAUTH rules, and that the user has the authority CONNECT"
        }
        Some(Reason::Q_MGR_NAME_ERROR) if hides_another => {
            "remove the setting that hides the one you meant, or correct the name"
        }
        Some(Reason::Q_MGR_NAME_ERROR) => {
            "give the queue manager's exact name with -m, and a channel with MQ_HOSTS and MQ_CHANNEL, MQSERVER or a CCDT"
        }
        Some(Reason::HOST_NOT_AVAILABLE | Reason::Q_MGR_NOT_AVAILABLE) => {
            "start the queue manager and its listener, or correct the host and port"
        }
        Some(Reason(mqi::sys::MQRC_UNKNOWN_CHANNEL_NAME)) => {
            "correct the channel's name, or define it as a server-connection channel"
        }
        _ => return error.to_string(),
    };
    advice.to_owned()
}
