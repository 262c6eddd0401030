//! What the Rust drivers share. `c/driver.c` keeps the same contract.
//!
//! A driver is run as `DRIVER WORKLOAD SIZE COUNT`. It repeats the workload COUNT times inside
//! `measured_loop`, and prints the nanoseconds taken and a checksum of what it read.

use std::env;
use std::error::Error;
use std::time::Instant;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Enough for buffers to grow and symbols to be bound.
pub const WARM_UP: usize = 4;

pub const TEXT_PROPERTIES: [&str; 3] = ["tenant", "region", "channel"];
pub const NUMBER_PROPERTIES: [&str; 2] = ["sequence", "amount"];

/// Differs from one message to the next, so that no binding can skip setting it.
pub fn text_value(round: usize) -> &'static str {
    ["retail-payments", "wholesale-loans"][round % 2]
}

/// Where to connect, beyond what MQ itself reads from the environment.
pub struct Site {
    pub queue_manager: String,
    pub queue: String,
    pub reply_queue: String,
    pub model_queue: String,
    pub credentials: Option<(String, String)>,
}

/// IBM's developer container, and the stub.
impl Default for Site {
    fn default() -> Self {
        Self {
            queue_manager: "QM1".to_owned(),
            queue: "DEV.QUEUE.1".to_owned(),
            reply_queue: "DEV.QUEUE.2".to_owned(),
            model_queue: "DEV.APP.MODEL.QUEUE".to_owned(),
            credentials: None,
        }
    }
}

impl Site {
    pub fn from_environment() -> Self {
        let (setting, default) = (|name| env::var(name).ok(), Self::default());
        Self {
            queue_manager: setting("BENCH_QMGR").unwrap_or(default.queue_manager),
            queue: setting("BENCH_QUEUE").unwrap_or(default.queue),
            reply_queue: setting("BENCH_REPLY_QUEUE").unwrap_or(default.reply_queue),
            model_queue: setting("BENCH_MODEL_QUEUE").unwrap_or(default.model_queue),
            credentials: setting("BENCH_USER")
                .map(|user| (user, setting("BENCH_PASSWORD").unwrap_or_default())),
        }
    }
}

pub struct Job {
    pub workload: String,
    pub size: usize,
    count: usize,
}

impl Job {
    pub fn from_arguments() -> Result<Self> {
        let arguments: Vec<_> = env::args().skip(1).collect();
        let [workload, size, count] = &arguments[..] else { return Err("usage: WORKLOAD SIZE COUNT".into()) };
        Ok(Self { workload: workload.clone(), size: size.parse()?, count: count.parse()? })
    }

    pub fn body(&self) -> String {
        "m".repeat(self.size)
    }

    /// `step` is given the number of the round, and returns its share of the checksum.
    pub fn repeat(&self, mut step: impl FnMut(usize) -> Result<usize>) -> Result<()> {
        let mut run = |count| (0..count).try_fold(0, |sum, round| Ok(sum + step(round)?));
        run(WARM_UP)?;
        let start = Instant::now();
        let checksum = measured_loop(&mut run, self.count)?;
        println!("{} {checksum}", start.elapsed().as_nanos());
        Ok(())
    }
}

/// Callgrind counts only inside the function of this name.
#[unsafe(no_mangle)]
#[inline(never)]
fn measured_loop(run: &mut dyn FnMut(usize) -> Result<usize>, count: usize) -> Result<usize> {
    std::hint::black_box(run(count))
}
