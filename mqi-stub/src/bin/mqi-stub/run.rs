//! `mqi-stub run`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::time::Duration;

use mqi_stub::Cluster;

use crate::script::Script;
use crate::{control, environment, values};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The first queue manager's port; the others follow it [default: free ports]
    #[arg(long, value_name = "P")]
    port: Option<u16>,
    /// A uniform cluster of QMGR1..N, found through a CCDT [default: QM1, found through MQSERVER]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    cluster: Option<u8>,
    /// The name of the one queue manager [default: QM1]
    #[arg(long, conflicts_with = "cluster")]
    name: Option<String>,
    /// Have the users and authorities of IBM's developer container: app and admin, with this password
    #[arg(long, value_name = "PASSWORD")]
    developer: Option<String>,
    /// Run this MQSC script first; may be repeated
    #[arg(long = "mqsc", value_name = "FILE")]
    scripts: Vec<String>,
    /// Put a user in a group, for authority records; may be repeated
    #[arg(long = "member", value_name = "USER:GROUP")]
    memberships: Vec<String>,
    /// Require credentials, and accept these; may be repeated
    #[arg(long = "user", value_name = "NAME:PASSWORD")]
    users: Vec<String>,
    /// The time that each round trip takes, in milliseconds
    #[arg(long, value_name = "MS", default_value = "0", value_parser = values::milliseconds)]
    latency: Duration,
    /// With none, stay up and print the variables for other terminals
    #[arg(trailing_var_arg = true)]
    command: Vec<OsString>,
}

fn start_cluster(options: &Options) -> io::Result<Cluster> {
    let mut builder =
        Cluster::builder().independent([options.name.as_deref().unwrap_or("QM1")]).latency(options.latency);
    if let Some(members) = options.cluster {
        // Slow enough to watch.
        builder = builder.members(members.into()).balancer_pace(Duration::from_millis(500));
    }
    if let Some(port) = options.port {
        builder = builder.port(port);
    }
    if let Some(password) = &options.developer {
        builder = builder.developer_container(password);
    }
    for user in &options.users {
        let (name, password) =
            user.split_once(':').ok_or_else(|| io::Error::other("--user takes NAME:PASSWORD"))?;
        builder = builder.user(name, password);
    }
    for pair in &options.memberships {
        let (user, group) =
            pair.split_once(':').ok_or_else(|| io::Error::other("--member takes USER:GROUP"))?;
        builder = builder.member_of(user, group);
    }
    let cluster = builder.build()?;
    for path in &options.scripts {
        eprint!("{}", Script::read(path)?.apply(&cluster, None).map_err(io::Error::other)?);
    }
    Ok(cluster)
}

pub(crate) fn run(options: &Options) -> io::Result<ExitCode> {
    let mut signals = Signals::catch()?;
    let installation = environment::installation()?;
    let cluster = Arc::new(start_cluster(options)?);
    let control = control::serve(&cluster)?;
    let variables = environment::variables(&cluster, installation.path(), control.port())?;

    let Some((program, arguments)) = options.command.split_first() else {
        for (name, value) in &variables {
            writeln!(io::stdout(), "{}", environment::shell_line(name, value.as_ref()))?;
        }
        eprintln!("{}Running until interrupted.", cluster.status());
        signals.wait_for_interrupt();
        return Ok(ExitCode::SUCCESS);
    };
    let mut command = Command::new(program);
    for (name, value) in &variables {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    match command.args(arguments).spawn() {
        Ok(child) => signals.forward_until_exit(child),
        Err(error) => {
            eprintln!("mqi-stub: cannot run {}: {error}", program.display());
            // As a shell reports it.
            Ok(ExitCode::from(if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 }))
        }
    }
}

/// Keeps the queue managers up through an interrupt, so that the command can disconnect.
#[cfg(unix)]
struct Signals(signal_hook::iterator::SignalsInfo<signal_hook::iterator::exfiltrator::WithOrigin>);

#[cfg(unix)]
impl Signals {
    fn catch() -> io::Result<Self> {
        use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};
        signal_hook::iterator::SignalsInfo::new([SIGINT, SIGTERM, SIGHUP, SIGCHLD]).map(Self)
    }

    fn wait_for_interrupt(&mut self) {
        self.0.forever().find(|origin| origin.signal != signal_hook::consts::SIGCHLD);
    }

    fn forward_until_exit(&mut self, mut child: std::process::Child) -> io::Result<ExitCode> {
        use std::os::unix::process::ExitStatusExt;

        use rustix::process::{Pid, Signal, kill_process};

        loop {
            if let Some(status) = child.try_wait()? {
                let code = status.code().or(status.signal().map(|signal| 128 + signal));
                return Ok(ExitCode::from(code.unwrap_or(1) as u8));
            }
            // What the terminal sends has no sending process, and has reached the command already.
            let sent = self.0.wait().filter(|origin| origin.process.is_some_and(|process| process.pid != 0));
            for signal in sent.filter_map(|origin| Signal::from_named_raw(origin.signal)) {
                if signal != Signal::CHILD {
                    kill_process(Pid::from_child(&child), signal)?;
                }
            }
        }
    }
}

/// The console gives an interrupt to every process on it.
#[cfg(not(unix))]
struct Signals;

#[cfg(not(unix))]
impl Signals {
    fn catch() -> io::Result<Self> {
        Ok(Self)
    }

    fn wait_for_interrupt(&mut self) {
        loop {
            std::thread::park();
        }
    }

    fn forward_until_exit(&mut self, mut child: std::process::Child) -> io::Result<ExitCode> {
        Ok(ExitCode::from(child.wait()?.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1)))
    }
}
