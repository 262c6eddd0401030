//! Requesters and responders that ride out a failure and are rebalanced, on an embedded stub cluster.

mod fleet;
mod tally;
mod view;

use std::io::{self, Write};
use std::process::ExitCode;
use std::thread;
use std::time::{Duration, Instant};

use mqi::{BoxError, Cancel};
use mqi_samples::{seconds, stop_on_signal};
use mqi_stub::{Cluster, Status};

use crate::fleet::{APPLICATIONS, Fleet, INSTANCES};
use crate::view::View;

const FRAME: Duration = Duration::from_millis(80);
/// With the default pause, four scenes of this length still leave the demo under 30 s.
const LONGEST_SETTLING: Duration = Duration::from_millis(3500);

type Action = fn(&Cluster) -> io::Result<()>;

const SCENES: [(&str, Action); 4] = [
    ("Starting 12 requesters and 12 responders", |_| Ok(())),
    ("Killing QMGR2", |cluster| {
        cluster.kill("QMGR2");
        Ok(())
    }),
    ("Restarting QMGR2", |cluster| {
        cluster.start("QMGR2");
        Ok(())
    }),
    ("Adding QMGR4", |cluster| cluster.add("QMGR4")),
];

/// Runs 12 requesters and 12 responders on a stub cluster, kills a member, restarts it, and adds another.
#[derive(clap::Parser)]
#[command(name = "mqdemo", version)]
struct Flags {
    /// How long to linger once the connections have evened out
    #[arg(long, value_name = "SECONDS", default_value = "3", value_parser = seconds)]
    pause: Duration,
}

fn main() -> ExitCode {
    mqi_samples::run(demonstrate)
}

fn demonstrate(flags: Flags) -> Result<(), BoxError> {
    // The warnings would repeat the events, across the table.
    log::set_max_level(log::LevelFilter::Error);
    let stop = stop_on_signal()?;
    let cluster = Cluster::builder().members(3).balancer_pace(Duration::from_millis(150)).build()?;
    let (fleet, events) = Fleet::new(cluster.connect_options());
    let mut view = View::new(&fleet.tally, events)?;

    fleet.run_during(|| play(&cluster, &mut view, flags.pause, &stop))??;

    view.note_events()?;
    writeln!(io::stdout(), "{}", fleet.tally)?;
    match fleet.tally.lost() {
        0 => Ok(()),
        lost => Err(format!("{lost} requests were lost").into()),
    }
}

fn play(cluster: &Cluster, view: &mut View<'_>, pause: Duration, stop: &Cancel) -> io::Result<()> {
    for (title, action) in SCENES {
        view.announce(title)?;
        action(cluster)?;
        let (start, mut settled) = (Instant::now(), None);
        while settled.is_none_or(|since: Instant| since.elapsed() < pause) {
            thread::sleep(FRAME);
            let status = cluster.status();
            view.update(&status)?;
            if stop.is_cancelled() {
                return Ok(());
            }
            if settled.is_none() && (is_even(&status) || start.elapsed() > LONGEST_SETTLING) {
                settled = Some(Instant::now());
                view.settled(&status)?;
            }
        }
    }
    Ok(())
}

fn is_even(status: &Status) -> bool {
    let running: Vec<_> = status.members.iter().filter(|member| member.running).collect();
    running
        .iter()
        .all(|member| APPLICATIONS.iter().all(|name| member.count(name) == INSTANCES / running.len()))
}
