use mqi_stub::Cluster;
use rustix::process::Signal;

use crate::harness::{Embedded, Program, REQUESTER};

const CONNS: &str = env!("CARGO_BIN_EXE_mqconns");

#[test]
fn counts_each_application_on_each_member() {
    let stub = Embedded::new(Cluster::uniform(2).unwrap());
    let _responders = [(); 4].map(|()| stub.environment.responder(""));
    let fixed = stub.cluster.connect_options_for("QMGR2").reconnect(mqi::Reconnect::Disabled);
    let _billing = fixed.application_name("billing").connect().unwrap();
    stub.cluster.wait_until(|status| status.spread("mqresponder") == [2, 2]);

    let lines = stub.environment.start(CONNS, "-m QMGR1").exits(0).lines;
    let [headings, billing, responders] = &lines[..] else { panic!("{lines:#?}") };
    assert_eq!(headings, "APPLICATION  QMGR1  QMGR2  TOTAL  MOVABLE  BALANCED");
    assert!(billing.starts_with("billing          0      1      1        0  "), "{billing}");
    // One that has just moved is not movable for a while.
    assert!(responders.starts_with("mqresponder      2      2      4  ") && responders.ends_with(" yes"));
    assert_eq!(stub.environment.start(CONNS, "-m QMGR2 bill*").exits(0).lines, lines[..2]);
}

#[test]
fn watches_a_member_join_and_outlives_the_one_that_it_asks() {
    let stub = Embedded::new(Cluster::uniform(1).unwrap());
    let _responders = [(); 2].map(|()| stub.environment.responder(""));
    let mut watch = stub.environment.start(CONNS, "-m *ANY_QM --watch --interval 0.05");
    watch.expect("mqresponder      2      2");
    stub.cluster.add("QMGR2").unwrap();
    watch.expect("mqresponder      1      1      2");
    let asked = stub.cluster.wait_until(|status| status.host_of("mqconns").is_some());
    stub.cluster.kill(asked.host_of("mqconns").unwrap());
    watch.expect("?");
    watch.stops_on(Signal::INT);
}

#[test]
fn the_programs_log_in_with_a_password_from_the_environment() {
    let stub = Embedded::new(Cluster::builder().user("admin", "s3cret").build().unwrap());
    let start = |program, flags, password| {
        Program::start(
            stub.environment.command(program, flags).args(["--user", "admin"]).env("MQ_PASSWORD", password),
        )
    };
    let refused = start(CONNS, "-m QM1", "wrong-guess").exits(1).errors;
    assert!(refused.contains("MQRC_NOT_AUTHORIZED") && !refused.contains("wrong-guess"), "{refused}");

    let mut requester = start(REQUESTER, "-m QM1 -t DEV.QUEUE.1 -s DEV.APP.MODEL.QUEUE", "s3cret");
    requester.expect("Entering get");
    let lines = start(CONNS, "-m QM1", "s3cret").exits(0).lines;
    assert!(lines[1].starts_with("mqrequester    1      1"), "{lines:#?}");
}
