//! Shows how a uniform cluster has spread its applications, through PCF on one member.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use mqi::admin::Admin;
use mqi::{BoxError, ConnectOptions};
use mqi_samples::{Login, printable, seconds, stop_on_signal, watch};

const NAME: &str = "mqconns";

/// Shows how many instances of each application are connected to each member of a cluster.
#[derive(clap::Parser)]
#[command(name = NAME, version)]
struct Flags {
    /// The queue manager to ask, or *GROUP for any of a group in the CCDT [default: the default queue manager]
    #[arg(short = 'm', value_name = "QMGR")]
    queue_manager: Option<String>,
    /// An application's name, or the start of names followed by *
    #[arg(default_value = "*")]
    application: String,
    /// Keep the table up to date
    #[arg(short, long)]
    watch: bool,
    /// The time between updates
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = seconds)]
    interval: Duration,
    /// The model of the queue that responses come to
    #[arg(long, value_name = "QUEUE", default_value = "SYSTEM.DEFAULT.MODEL.QUEUE")]
    model: String,
    #[command(flatten)]
    login: Login,
}

fn main() -> ExitCode {
    mqi_samples::run(show)
}

fn show(flags: Flags) -> Result<(), BoxError> {
    let stop = stop_on_signal()?;
    let options = ConnectOptions::new(flags.queue_manager.unwrap_or_default())
        .application_name(NAME)
        .cancel_with(&stop);
    let connection = flags.login.apply(options)?.connect()?;
    let admin = Admin::with_model(&connection, &flags.model)?;
    if !flags.watch {
        return Ok(io::stdout().write_all(table(&admin, &flags.application)?.as_bytes())?);
    }

    watch(&stop, flags.interval, || table(&admin, &flags.application))
}

/// One row for each application, and one column for each member.
fn table(admin: &Admin, application: &str) -> mqi::Result<String> {
    let (mut members, mut cells) = (BTreeSet::new(), BTreeMap::new());
    for status in admin.applications_by_member(application)? {
        let status = status?;
        // The count on a member that has fallen silent is only its last report.
        let cell = if status.active { status.instances.to_string() } else { "?".to_owned() };
        members.insert(status.queue_manager.clone());
        cells.insert((status.application, status.queue_manager), cell);
    }
    let mut applications = admin.applications(application)?.into_iter().collect::<mqi::Result<Vec<_>>>()?;
    applications.retain(|status| status.application != NAME);
    applications.sort_by(|a, b| a.application.cmp(&b.application));

    let headings = ["APPLICATION"].into_iter().chain(members.iter().map(String::as_str));
    let mut rows = vec![headings.chain(["TOTAL", "MOVABLE", "BALANCED"]).map(printable).collect()];
    for status in applications {
        let mut row = vec![printable(&status.application)];
        row.extend(members.iter().map(|member| {
            cells.remove(&(status.application.clone(), member.clone())).unwrap_or_else(|| "0".to_owned())
        }));
        let balanced = status.balanced.map_or("-", |balanced| if balanced { "yes" } else { "no" });
        row.extend([status.instances.to_string(), status.movable.to_string(), balanced.to_owned()]);
        rows.push(row);
    }
    Ok(align(&rows))
}

/// Sets the first column to the left and the others, which are no wider than their headings, to the right.
fn align(rows: &[Vec<String>]) -> String {
    let name_width = rows.iter().map(|row| row[0].chars().count()).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&rows[0]).skip(1);
        let cells: String = cells.map(|(cell, heading)| format!("  {cell:>0$}", heading.len())).collect();
        format!("{:name_width$}{cells}\n", row[0])
    };
    rows.iter().map(line).collect()
}
