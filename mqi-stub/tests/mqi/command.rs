//! The `mqi-stub` command.
#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

fn run(options: &[&str], script: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mqi-stub"));
    command.arg("run").args(options).args(["--", "sh", "-c", script]);
    command
}

#[test]
fn ctl_acts_on_the_cluster_and_the_exit_status_is_passed_on() {
    let script =
        "mqi-stub ctl kill QMGR1; mqi-stub ctl add NEW; mqi-stub ctl kill NONE; mqi-stub ctl status; exit 7";
    let output = run(&["--cluster", "2"], script).output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let states: Vec<_> = stdout.lines().map(|line| line.split(' ').nth(2).unwrap()).collect();
    assert_eq!(states, ["stopped", "running", "running"]);
    assert!(String::from_utf8_lossy(&output.stderr).contains("there is no queue manager NONE"));
    assert_eq!(output.status.code(), Some(7));
}

#[test]
fn an_inherited_channel_never_reaches_the_command() {
    let output =
        run(&["--cluster", "1"], r#"echo "$MQSERVER|$MQCHLTAB""#).env("MQSERVER", "A/TCP/localhost").output();
    assert_eq!(output.unwrap().stdout, b"|CCDT.JSON\n");
}

#[test]
fn a_signal_is_forwarded() {
    let mut child = run(&[], "echo ready; exec sleep 60").stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(128 + 15));
}

#[test]
fn ctl_applies_a_script_or_names_its_fault() {
    let script = "echo 'def ql(a); start chl(b)' | mqi-stub ctl mqsc && echo 'def ql(a)' | mqi-stub ctl mqsc";
    let output = run(&[], script).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("line 1: START CHANNEL(B)"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("line 1: DEFINE QLOCAL(A): it exists already"));
    assert_eq!(output.status.code(), Some(1));
}
