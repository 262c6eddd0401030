use std::cell::Cell;
use std::collections::BTreeMap;

use super::*;
use crate::types::{Backoff, Verb};

const SECOND: Duration = Duration::from_secs(1);
const DOWN: Reason = Reason::HOST_NOT_AVAILABLE;

struct FakeClock(Cell<Instant>);

impl Clock for FakeClock {
    fn now(&self) -> Instant {
        self.0.get()
    }

    fn sleep(&self, duration: Duration) -> Result<()> {
        self.0.set(self.0.get() + duration);
        Ok(())
    }
}

/// Runs a policy against hosts `a`, `b`... that each always give one reason.
fn play(policy: RetryPolicy, phase: Phase, answers: &[Reason]) -> (Vec<(char, Duration)>, Error) {
    let name = |host: usize| char::from(b'a' + host as u8);
    let start = Instant::now();
    let clock = FakeClock(Cell::new(start));
    let hosts = (0..answers.len()).map(|host| name(host).to_string()).collect();
    let mut attempts = Vec::new();
    let outcome: Result<()> = Schedule::new(policy, phase, hosts, start).run(
        &clock,
        Error::call(Verb::MQGET, Reason::CONNECTION_BROKEN),
        |_, _| {},
        |host| {
            attempts.push((name(host), clock.now() - start));
            Err(Error::call(Verb::MQCONNX, answers[host]))
        },
    );
    (attempts, outcome.unwrap_err())
}

fn timeline(policy: RetryPolicy, phase: Phase, answers: &[Reason]) -> String {
    let attempts = play(policy, phase, answers).0;
    attempts.iter().map(|(host, at)| format!("{host}{}", at.as_secs())).collect::<Vec<_>>().join(" ")
}

fn each_second() -> RetryPolicy {
    RetryPolicy::new().backoff(Backoff::Fixed(SECOND))
}

#[test]
fn a_first_connect_tries_each_host_once_and_names_each_reason() {
    let (attempts, error) =
        play(RetryPolicy::new(), Phase::FirstConnect, &[DOWN, Reason::Q_MGR_NOT_AVAILABLE]);
    assert_eq!(attempts, [('a', Duration::ZERO), ('b', Duration::ZERO)]);
    assert_eq!(error.kind(), ErrorKind::Unreachable);
    let ending =
        "gave up after 2 attempts, a: MQRC_HOST_NOT_AVAILABLE (2538), b: MQRC_Q_MGR_NOT_AVAILABLE (2059)";
    assert!(error.to_string().ends_with(ending), "{error}");
}

#[test]
fn each_pass_starts_at_the_top() {
    let policy = each_second().connect(Limit::Retries(1)).reconnect(Limit::Retries(1)).retries_per_host(1);
    assert_eq!(timeline(policy, Phase::FirstConnect, &[DOWN, DOWN]), "a0 a1 b1 b2 a3 a4 b4 b5");
    assert_eq!(timeline(policy, Phase::Reconnect, &[DOWN, DOWN]), "a0 a1 b1 b2");
    assert_eq!(timeline(policy.reconnect(Limit::None), Phase::Reconnect, &[DOWN]), "");
}

#[test]
fn a_standby_is_passed_over_while_another_host_may_answer() {
    let policy = each_second().reconnect(Limit::Retries(2)).retries_per_host(1);
    let standby = Reason::STANDBY_Q_MGR;
    assert_eq!(timeline(policy, Phase::Reconnect, &[standby, DOWN]), "a0 b0 b1 a2 b2 b3");
    assert_eq!(timeline(policy, Phase::Reconnect, &[standby]), "a0 a1 a2 a3");
}

#[test]
fn the_last_pass_is_made_at_the_deadline() {
    let policy =
        RetryPolicy::new().backoff(Backoff::Fixed(3 * SECOND)).reconnect(Limit::Deadline(5 * SECOND));
    assert_eq!(timeline(policy, Phase::Reconnect, &[DOWN, DOWN]), "a0 b0 a3 b3 a5 b5");
}

#[test]
fn only_passing_trouble_is_retried() {
    let policy = each_second().reconnect(Limit::Retries(2));
    for reason in [2009, 2025, 2059, 2161, 2162, 2189, 2202, 2203, 2223, 2279, 2393, 2537, 2538, 2543] {
        assert_eq!(timeline(policy, Phase::Reconnect, &[Reason(reason)]), "a0 a1", "{reason}");
    }
    for reason in [2035, 2539, 2540, 2594] {
        let (attempts, error) = play(policy, Phase::Reconnect, &[Reason(reason), DOWN]);
        assert_eq!(
            (attempts.len(), error.kind(), error.reason()),
            (1, ErrorKind::Fatal, Some(Reason(reason)))
        );
    }
    let handshake = Reason(2393);
    assert_eq!(timeline(policy.connect(Limit::Forever), Phase::FirstConnect, &[handshake]), "a0");
    let wrong_name = Reason::Q_MGR_NAME_ERROR;
    assert_eq!(timeline(policy, Phase::Reconnect, &[wrong_name, wrong_name]), "a0 b0");
    assert_eq!(timeline(policy, Phase::Reconnect, &[wrong_name, DOWN]), "a0 b0 a1 b1");
}

#[test]
fn a_policy_tries_for_as_long_as_it_says() {
    let growing = RetryPolicy::new().reconnect(Limit::Retries(300));
    for (policy, slack) in [(RetryPolicy::ha_pair(), 1), (RetryPolicy::new(), 1), (growing, 2)] {
        for hosts in 1..=2 {
            let promised = policy.keeps_trying_for(hosts).unwrap();
            let lasted = play(policy, Phase::Reconnect, &vec![DOWN; hosts]).0.last().unwrap().1;
            assert!(
                promised > 300 * SECOND && (promised..=promised * slack).contains(&lasted),
                "{promised:?} {lasted:?}"
            );
        }
    }
    assert_eq!(RetryPolicy::new().reconnect(Limit::Forever).keeps_trying_for(1), None);
}

#[test]
fn default_waits_start_at_once_and_grow_to_the_cap() {
    let times: Vec<_> =
        play(RetryPolicy::new(), Phase::Reconnect, &[DOWN]).0.iter().map(|(_, at)| *at).collect();
    let waits: Vec<_> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
    assert_eq!(times[0], Duration::ZERO);
    assert!(waits[0] <= Duration::from_millis(25) && waits[20] >= 5 * SECOND / 2);
    assert!(waits.iter().all(|wait| *wait <= 5 * SECOND));
}

#[test]
fn clients_cut_off_together_do_not_come_back_in_lockstep() {
    let outage = 20 * SECOND;
    let busiest_tenth_of_a_second = |policy: RetryPolicy| {
        let mut arrivals = BTreeMap::<u128, u32>::new();
        for _ in 0..200 {
            let attempts = play(policy.reconnect(Limit::Deadline(2 * outage)), Phase::Reconnect, &[DOWN]).0;
            let back = attempts.iter().find(|(_, at)| *at >= outage).unwrap().1;
            *arrivals.entry(back.as_millis() / 100).or_default() += 1;
        }
        arrivals.into_values().max().unwrap()
    };
    assert!(busiest_tenth_of_a_second(RetryPolicy::new()) < 30);
    assert_eq!(busiest_tenth_of_a_second(each_second()), 200);
}
