//! Kills and stops, through `mqi-stub run` and `mqi-stub ctl`.

use crate::harness::{StubRun, failed};

#[test]
fn the_responder_carries_on_through_repeated_kills() {
    for (stub, name) in [(StubRun::start(""), "QM1"), (StubRun::start("--cluster 1"), "QMGR1")] {
        let mut responder = stub.environment.responder(&format!("-m {name} -d 0"));
        for _ in 0..3 {
            stub.control(&format!("kill {name}"));
            responder.expect("MQRC_RECONNECTING");
            stub.control(&format!("start {name}"));
            responder.expect(&format!("T EventHandler: MQRC_RECONNECTED {name}"));
            let ending = stub.environment.requester(&format!("-m {name} --count 1")).exits(0);
            assert_eq!(ending.lines.last().unwrap(), "Message Body: <Response message body>");
        }
    }
}

#[test]
fn the_requester_reports_a_lost_reply_at_once_and_carries_on() {
    let stub = StubRun::start("");
    let mut requester = stub.environment.requester("-m QM1 -e 0");
    requester.expect("Entering get");
    stub.control("kill QM1");
    stub.control("start QM1");
    requester.expect("No response message received");
    let _responder = stub.environment.responder("-m QM1 -d 0");
    requester.expect("Message Body: <Response message body>");
}

#[test]
fn a_stop_ends_both_with_1() {
    let stub = StubRun::start("");
    let responder = stub.environment.responder("-m QM1 -s DEV.QUEUE.2");
    let mut requester = stub.environment.requester("-m QM1");
    requester.expect("Entering get");
    stub.control("stop QM1");
    for program in [responder, requester] {
        let ending = program.exits(1);
        for line in [failed("MQGET", 2161), "T EventHandler : Reason(2161)".to_owned()] {
            assert!(ending.lines.contains(&line), "{ending:#?}");
        }
        assert!(ending.errors.contains("the administrator stopped"), "{ending:#?}");
    }
}

#[test]
fn a_stop_with_r_sends_the_responder_elsewhere() {
    let stub = StubRun::start("--cluster 1");
    let mut responder = stub.environment.responder("");
    stub.control("add QMGR2");
    stub.control("stop -r QMGR1");
    responder.expect("T EventHandler: MQRC_RECONNECTED QMGR2");
}

#[test]
fn ctl_fails_the_next_call_of_another_process() {
    let stub = StubRun::start("");
    let _responder = stub.environment.responder("-m QM1 -d 0");
    stub.control("latency 1");
    stub.control("fail q_full --verb put --object DEV.QUEUE.1");
    stub.environment.requester("-m QM1 --count 1").expect(&failed("MQPUT", 2053));
    stub.environment.requester("-m QM1 --count 1").exits(0);
}
