use std::collections::HashMap;

use rustix::process::Signal;

use crate::harness::{Ending, Environment};

const DEMO: &str = env!("CARGO_BIN_EXE_mqdemo");

fn counts(ending: &Ending) -> HashMap<&str, usize> {
    let pairs = ending.lines.last().unwrap().split(' ').map(|pair| pair.split_once('=').unwrap());
    let pairs: Vec<_> = pairs.map(|(name, count)| (name, count.parse().unwrap())).collect();
    assert!(pairs.iter().map(|pair| pair.0).eq([
        "requests",
        "answered",
        "lost",
        "resent",
        "moves",
        "reconnects"
    ]));
    pairs.into_iter().collect()
}

#[test]
fn evens_out_after_each_change_and_loses_nothing() {
    let ending = Environment(Vec::new()).start(DEMO, "--pause 0.1").exits(0);
    assert!(ending.lines[0].contains("runs on mqi-stub"));
    assert!(!ending.lines.concat().contains('\x1b'));
    let spreads: Vec<_> =
        ending.lines.iter().filter_map(|line| Some(line.split_once("Spread: ")?.1)).collect();
    let even = ["[4, 4, 4]", "[6, 0, 6]", "[4, 4, 4]", "[3, 3, 3, 3]"];
    assert_eq!(spreads, even.map(|spread| format!("requesters {spread}, responders {spread}")));

    let counts = counts(&ending);
    assert!(counts["requests"] > 50, "{counts:?}");
    assert_eq!((counts["answered"], counts["lost"]), (counts["requests"], 0));
    // Eight were on the member that was killed, eight go back to it, and six go to the new one.
    assert!(counts["reconnects"] >= 8 && counts["moves"] >= 14, "{counts:?}");
    let arrivals = ending.lines.iter().filter(|line| line.contains("reconnected to")).count();
    assert_eq!(arrivals, counts["moves"] + counts["reconnects"]);
}

#[test]
fn an_interrupt_still_ends_with_the_counts() {
    let mut demo = Environment(Vec::new()).start(DEMO, "--pause 60");
    demo.expect("Spread");
    assert_eq!(counts(&demo.stops_on(Signal::INT))["lost"], 0);
}
