//! `mqctl depth`.

use std::io::{self, Write};
use std::time::Duration;

use mqi::admin::Admin;
use mqi::attributes::{CURRENT_DEPTH, MAX_DEPTH, Subject};
use mqi::{BoxError, ConnectOptions};
use mqi_samples::{printable, watch};

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// A queue's name, or the start of names followed by *, which needs the authority to send commands
    pattern: String,
    /// Keep the table up to date
    #[arg(short, long)]
    watch: bool,
    /// The model of the queue that the responses to commands come to
    #[arg(long, value_name = "QUEUE", default_value = "SYSTEM.DEFAULT.MODEL.QUEUE")]
    model: String,
}

pub(crate) fn run(options: &ConnectOptions, flags: &Flags) -> Result<(), BoxError> {
    let stop = mqi_samples::stop_on_signal()?;
    let connection = options.clone().cancel_with(&stop).connect()?;
    let admin =
        flags.pattern.ends_with('*').then(|| Admin::with_model(&connection, &flags.model)).transpose()?;
    let table = || {
        let row = |name: &str, depth, most| format!("{:48} {depth:>9} {most:>9}\n", printable(name));
        let title =
            connection.health().queue_manager.map_or("QUEUE".to_owned(), |name| format!("QUEUE ON {name}"));
        let mut table = row(&title, "DEPTH".to_owned(), "MAXDEPTH".to_owned());
        let Some(admin) = &admin else {
            let inquire = |attribute| {
                connection
                    .inquire(Subject::Queue(&flags.pattern), attribute)
                    .map(|count: i32| count.to_string())
            };
            return Ok(table + &row(&flags.pattern, inquire(CURRENT_DEPTH)?, inquire(MAX_DEPTH)?));
        };
        let (queues, failures): (Vec<_>, Vec<_>) =
            admin.queue_depths(&flags.pattern)?.into_iter().partition(Result::is_ok);
        for failure in failures.into_iter().filter_map(Result::err) {
            if queues.is_empty() {
                return Err(failure);
            }
            log::warn!("{failure}");
        }
        for queue in queues.into_iter().flatten() {
            table += &row(&queue.name, queue.depth.to_string(), queue.max_depth.to_string());
        }
        Ok(table)
    };
    if flags.watch {
        watch(&stop, Duration::from_secs(1), table)
    } else {
        Ok(io::stdout().write_all(table()?.as_bytes())?)
    }
}
