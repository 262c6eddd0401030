//! Timing that holds up on a busy machine: contenders take turns, and medians are reported.

use std::time::Duration;

use anyhow::Result;
use rustix::time::{ClockId, clock_gettime};

use crate::table::{Row, figure};

/// The cost of one message.
#[derive(Clone, Copy)]
pub struct Sample {
    pub seconds: f64,
    pub round_trips: Option<f64>,
}

impl Sample {
    fn describe(self, figure_and_unit: String) -> String {
        match self.round_trips {
            Some(round_trips) => format!("{figure_and_unit}, {round_trips:.2} rt"),
            None => figure_and_unit,
        }
    }

    fn rate(self) -> String {
        self.describe(format!("{}/s", figure(self.seconds.recip())))
    }

    fn time(self) -> String {
        self.describe(format!("{} us", figure(self.seconds * 1e6)))
    }
}

pub struct Series(Vec<Sample>);

impl Series {
    fn median(&self) -> Sample {
        let round_trips: Option<Vec<_>> = self.0.iter().map(|sample| sample.round_trips).collect();
        Sample {
            seconds: median(self.0.iter().map(|sample| sample.seconds)),
            round_trips: round_trips.map(median),
        }
    }

    pub fn round_trips(&self) -> Option<f64> {
        self.median().round_trips
    }

    /// Ratios are taken round by round, so that a busy spell hits both sides of each.
    fn cost_against(&self, other: &Self) -> f64 {
        median(self.0.iter().zip(&other.0).map(|(ours, other)| ours.seconds / other.seconds))
    }

    pub fn rate_row(&self, label: impl Into<String>, name: &str, other: &Self) -> Row {
        let against = format!("{name}: {}", other.median().rate());
        Row::ratio(label, self.median().rate(), against, other.cost_against(self))
    }

    pub fn time_row(&self, label: impl Into<String>, name: &str, other: &Self) -> Row {
        let against = format!("{name}: {}", other.median().time());
        Row::ratio(label, self.median().time(), against, self.cost_against(other))
    }
}

/// Runs each contender once to warm up, and then `rounds` times, with a different one first in each round.
pub fn interleave<const N: usize>(
    rounds: usize,
    contenders: [&mut dyn FnMut() -> Result<Sample>; N],
) -> Result<[Series; N]> {
    let mut series = std::array::from_fn(|_| Series(Vec::new()));
    for round in 0..=rounds {
        for index in (0..N).map(|turn| (turn + round) % N) {
            let sample = contenders[index]()?;
            series[index].0.extend((round > 0).then_some(sample));
        }
    }
    Ok(series)
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub fn read_clock(clock: ClockId) -> Duration {
    let time = clock_gettime(clock);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
