//! Flags that more than one program takes.

use std::time::Duration;

use mqi::{BalanceTimeout, Balancing, BoxError, ConnectOptions};

const PASSWORD_VARIABLE: &str = "MQ_PASSWORD";

/// Who to log in as. Any user of the machine can read a flag, so the password is not one.
#[derive(Debug, clap::Args)]
pub struct Login {
    /// Log in as this user, with the password in MQ_PASSWORD
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
}

impl Login {
    /// Adds the credentials, if there are any.
    pub fn apply(&self, options: ConnectOptions) -> Result<ConnectOptions, BoxError> {
        let Some(user) = &self.user else { return Ok(options) };
        let password = std::env::var(PASSWORD_VARIABLE)
            .map_err(|_| format!("--user needs the password in {PASSWORD_VARIABLE}"))?;
        Ok(options.user(user, password))
    }
}

/// When a uniform cluster may move the program.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Balancing")]
pub struct BalanceFlags {
    /// Whether a move waits for replies
    #[arg(long, value_name = "TYPE")]
    balance_type: Option<Pattern>,
    /// How long a move waits: seconds, immediate, never, or default for what mqclient.ini says
    #[arg(long, value_name = "TIMEOUT", value_parser = balance_timeout)]
    balance_timeout: Option<BalanceTimeout>,
    /// Let a move back out an open unit of work
    #[arg(long)]
    ignore_transactions: bool,
}

/// The kind of application that the cluster is told about.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Pattern {
    /// Movable at any moment outside a unit of work
    Simple,
    /// Not moved while a reply is due
    #[value(alias = "reqrep")]
    RequestReply,
}

impl BalanceFlags {
    /// Whether any of these flags was given.
    pub fn any(&self) -> bool {
        self.balance_type.is_some() || self.balance_timeout.is_some() || self.ignore_transactions
    }

    /// What the flags ask for, in a program that is by default of the `usual` kind.
    pub fn balancing(&self, usual: Pattern) -> Balancing {
        let balancing = match self.balance_type.unwrap_or(usual) {
            Pattern::Simple => Balancing::simple(),
            Pattern::RequestReply => Balancing::request_reply(),
        }
        .timeout(self.balance_timeout.unwrap_or_default());
        if self.ignore_transactions { balancing.ignore_transactions() } else { balancing }
    }
}

fn balance_timeout(text: &str) -> Result<BalanceTimeout, &'static str> {
    Ok(match text {
        "default" => BalanceTimeout::Default,
        "immediate" => BalanceTimeout::Immediate,
        "never" => BalanceTimeout::Never,
        _ => Duration::from_secs(
            text.parse().map_err(|_| "expected whole seconds, immediate, never or default")?,
        )
        .into(),
    })
}

/// Reads a number of seconds, which may have a fraction.
pub fn seconds(text: &str) -> Result<Duration, BoxError> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}
