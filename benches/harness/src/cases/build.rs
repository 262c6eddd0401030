//! A clean release build of each Rust driver, which is a small program on its crate's default features.

use std::collections::BTreeSet;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::sample::median;
use crate::table::Row;
use crate::{Settings, built};

const DRIVERS: [&str; 2] = ["mqi-bench-ours", "mqi-bench-peer"];

pub fn run(_: Settings) -> Result<Vec<Row>> {
    let mut seconds = [Vec::new(), Vec::new()];
    for _ in 0..3 {
        for (driver, seconds) in DRIVERS.into_iter().zip(&mut seconds) {
            seconds.push(build(driver)?);
        }
    }
    let ([ours, peer], [our_crates, peer_crates]) = (seconds.map(median), DRIVERS.map(crates));
    Ok(vec![
        Row::versus("clean release build", ours, ("peer", peer), "s"),
        Row::versus("clean release build", our_crates?, ("peer", peer_crates?), "crates"),
    ])
}

fn build(driver: &str) -> Result<f64> {
    let (target, start) = (tempfile::tempdir()?, Instant::now());
    cargo(&["build", "--release", "--target-dir", &target.path().to_string_lossy()], driver)?;
    Ok(start.elapsed().as_secs_f64())
}

fn crates(driver: &str) -> Result<f64> {
    let tree = cargo(&["tree", "--edges=normal,build", "--prefix=none", "--no-dedupe"], driver)?;
    Ok(tree.lines().filter(|line| !line.starts_with("mqi-bench")).collect::<BTreeSet<_>>().len() as f64)
}

fn cargo(arguments: &[&str], package: &str) -> Result<String> {
    let output = Command::new("cargo")
        .args(arguments)
        .args(["--offline", "--package", package])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env("MQ_HOME", built("do-nothing")?)
        .env("CARGO_PROFILE_RELEASE_DEBUG", "false")
        .env("RUSTC_WRAPPER", "")
        .output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
