//! An operator's tool for IBM MQ.

mod account;
mod browse;
mod check;
mod depth;
mod get;
mod input;
mod put;
mod record;
mod replay;
mod streams;
mod verify;

use std::process::ExitCode;

use clap::CommandFactory;
use indicatif::{ProgressBar, ProgressStyle};
use mqi::{BoxError, ConnectOptions, Reconnect};

const INTERRUPTED: &str = "a signal interrupted it";

const EXAMPLES: &str = "\
Connecting:
  MQ_QUEUE_MANAGER, MQ_HOSTS and MQ_CHANNEL say where to, or else MQSERVER or a CCDT does.
  MQ_USER with MQ_PASSWORD_FILE or MQ_PASSWORD logs in. MQ_TLS=true turns TLS on.

Examples:
  mqctl check                                   explain why a connect fails
  echo hello | mqctl put ORDERS                 put one message
  mqctl browse ORDERS --json > copy.jsonl       copy a queue, and leave it as it is
  mqctl put ORDERS.COPY copy.jsonl --json       load that copy
  mqctl depth 'APP.*' --watch                   watch queues fill and drain
  mqctl replay ORDERS.BACKOUT --dry-run         see where moved messages would go back to
  mqctl replay ORDERS --to ORDERS.HELD          move messages to another queue
  mqctl verify TEST.QUEUE                       prove a failover: restart MQ while this runs";

/// Puts, gets, inspects and replays messages, and explains a connection.
#[derive(clap::Parser)]
#[command(name = "mqctl", version, after_help = EXAMPLES)]
struct Flags {
    /// The queue manager, or *GROUP for any of a group in the CCDT [default: MQ_QUEUE_MANAGER]
    #[arg(short = 'm', value_name = "QMGR", global = true)]
    queue_manager: Option<String>,
    /// Log in as this user, with the password in MQ_PASSWORD_FILE or MQ_PASSWORD [default: MQ_USER]
    #[arg(long, value_name = "NAME", global = true)]
    user: Option<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show each step of connecting, and what to mend
    Check,
    /// Put messages from a file or from standard input
    Put(put::Flags),
    /// Remove messages, and write them to standard output
    Get(get::Flags),
    /// Show messages, and leave them on their queue
    Browse(browse::Flags),
    /// Show how full queues are
    Depth(depth::Flags),
    /// Put messages from a backout or dead-letter queue back where they came from
    Replay(replay::Flags),
    /// Put and get numbered persistent messages, and report outages, losses and doubles
    Verify(verify::Flags),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    mqi_samples::run(run)
}

fn run(flags: Flags) -> Result<(), BoxError> {
    if let Command::Completions { shell } = flags.command {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Flags::command(), "mqctl", &mut script);
        return Ok(std::io::Write::write_all(&mut std::io::stdout(), &script)?);
    }
    let mut variables = vec![("MQ_APPLICATION_NAME".to_owned(), "mqctl".to_owned())];
    for (name, value) in std::env::vars_os() {
        variables.push((name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned()));
    }
    variables.extend(flags.queue_manager.map(|name| ("MQ_QUEUE_MANAGER".to_owned(), name)));
    variables.extend(flags.user.map(|name| ("MQ_USER".to_owned(), name)));
    let is_group = variables
        .iter()
        .rfind(|(name, _)| name == "MQ_QUEUE_MANAGER")
        .is_some_and(|(_, name)| name.starts_with('*'));
    let options = ConnectOptions::from_variables(variables)?;
    // A reconnect could lead to another queue manager, or hide a commit that was cut off.
    let connect_once = || {
        let connection = options.clone().reconnect(Reconnect::Disabled).connect()?;
        if let Some(name) = connection.health().queue_manager.filter(|_| is_group) {
            eprintln!("connected to {name}");
        }
        Ok::<_, BoxError>(connection)
    };
    match flags.command {
        Command::Check => check::run(&options),
        Command::Put(flags) => put::run(connect_once()?, &flags),
        Command::Get(flags) => get::run(connect_once()?, &flags),
        Command::Browse(flags) => browse::run(&connect_once()?, &flags),
        Command::Depth(flags) => depth::run(&options, &flags),
        Command::Replay(flags) => replay::run(connect_once()?, &flags),
        Command::Verify(flags) => verify::run(&options, &flags),
        Command::Completions { .. } => Ok(()),
    }
}

fn messages(count: u64) -> String {
    format!("{count} message{}", if count == 1 { "" } else { "s" })
}

/// A count on standard error, which shows only on a terminal.
fn progress(unit: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{human_pos}} {unit} in {{elapsed}}"));
    ProgressBar::no_length().with_style(style.expect("the template is valid"))
}

/// Messages that are written to the terminal show the progress by themselves.
fn progress_beside_output(unit: &str) -> ProgressBar {
    if std::io::IsTerminal::is_terminal(&std::io::stdout()) { ProgressBar::hidden() } else { progress(unit) }
}
