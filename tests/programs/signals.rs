//! SIGINT and SIGTERM at each point.

use std::net::TcpListener;
use std::time::{Duration, Instant};

use mqi::Message;
use mqi_stub::Cluster;
use rustix::process::Signal;

use crate::harness::{Embedded, QUEUE, RESPONDER, StubRun};

#[test]
fn while_waiting_for_a_message() {
    for signal in [Signal::INT, Signal::TERM] {
        let stub = Embedded::single();
        let programs = [stub.environment.responder("-s DEV.QUEUE.3"), stub.environment.requester("-e 0")];
        stub.cluster.wait_until(|status| status.connections().filter(|each| each.waiting).count() == 2);
        for program in programs {
            assert_eq!(program.stops_on(signal).errors, "");
        }
        assert_eq!(stub.cluster.status().connections().count(), 0);
    }
}

#[test]
fn in_the_responders_delay_the_request_is_still_answered() {
    for request in [Message::from("plain"), Message::from("persistent").persistent()] {
        let stub = Embedded::single();
        let (peer, mut responder) = (stub.peer(), stub.environment.responder(""));
        let id = peer.ask(request);
        peer.ask("the next one");
        responder.expect("Request received");
        responder.stops_on(Signal::TERM);
        assert_eq!(peer.reply().correlation_id(), id);
        assert_eq!(stub.cluster.depth("QM1", QUEUE), 1);
    }
}

#[test]
fn in_the_requesters_pause_no_further_request_is_sent() {
    let stub = Embedded::single();
    let (peer, mut requester) = (stub.peer(), stub.environment.requester(""));
    peer.answer(&peer.request(), "done");
    requester.expect("Message Body");
    assert_eq!(requester.stops_on(Signal::INT).lines.last().unwrap(), "Message Body: <done>");
}

#[test]
fn during_an_outage_whether_mq_or_the_crate_is_reconnecting() {
    for (cluster, name) in [(Cluster::uniform(1), "QMGR1"), (Cluster::single(), "QM1")] {
        let stub = Embedded::new(cluster.unwrap());
        let mut programs = [stub.environment.responder("-s DEV.QUEUE.3"), stub.environment.requester("")];
        programs[1].expect("Entering get");
        stub.cluster.kill(name);
        for mut program in programs {
            // By now the waits are near their longest.
            (0..7).for_each(|_| drop(program.expect("MQRC_RECONNECTING Reason(")));
            program.stops_on(Signal::TERM);
        }
    }
}

#[test]
fn during_an_outage_with_a_request_in_hand() {
    let stub = Embedded::new(Cluster::uniform(1).unwrap());
    let mut responder = stub.environment.responder("");
    stub.peer().ask(Message::from("payment").persistent());
    responder.expect("Request received");
    stub.cluster.kill("QMGR1");
    responder.expect("MQRC_RECONNECTING");
    responder.stops_on(Signal::TERM);
    stub.cluster.start("QMGR1");
    assert_eq!((stub.cluster.depth("QMGR1", QUEUE), stub.cluster.depth("QMGR1", "DEV.QUEUE.2")), (1, 0));
}

#[test]
fn during_a_connect_that_gets_no_answer() {
    let (mut stub, silent) = (Embedded::single(), TcpListener::bind("127.0.0.1:0").unwrap());
    let server = format!("DEV.APP.SVRCONN/TCP/127.0.0.1({})", silent.local_addr().unwrap().port());
    stub.environment.0.retain(|(name, _)| name != "MQCCDTURL");
    stub.environment.0.push(("MQSERVER".into(), server.into()));
    let programs = [stub.environment.requester("-m QM1"), stub.environment.start(RESPONDER, "-m QM1 -s Q")];
    let _held = [silent.accept().unwrap(), silent.accept().unwrap()];
    for program in programs {
        assert!(program.stops_on(Signal::INT).lines.is_empty());
    }
}

#[test]
fn in_a_call_that_a_frozen_queue_manager_never_answers() {
    let stub = StubRun::start("");
    let responder = stub.environment.responder("-m QM1");
    stub.program.signal(Signal::STOP);
    let start = Instant::now();
    responder.signal(Signal::TERM);
    assert!(responder.exits(1).errors.contains("still stuck"));
    assert!(start.elapsed() < Duration::from_secs(2), "it took {:?}", start.elapsed());
}
