use std::time::Duration;

use mqi::sys::{MQCI_NONE, MQEI_UNLIMITED, MQFMT_STRING, MQMT_DATAGRAM, MQPER_NOT_PERSISTENT};
use mqi_stub::{Balancing, Cluster};

use crate::harness::{Embedded, Environment, MODEL, Program, QUEUE, REQUESTER, RESPONDER, failed, succeeded};

#[test]
fn prints_what_the_c_sample_prints_and_takes_only_its_own_reply() {
    let stub = Embedded::single();
    let (peer, requester) = (stub.peer(), stub.environment.requester("--count 1"));
    let request = peer.request();
    let reply_to = request.reply_to().unwrap();
    peer.connection.put_one(reply_to.clone(), "a stray message").unwrap();
    peer.answer(&request, "the answer");

    let ending = requester.exits(0);
    assert_eq!(
        ending.lines,
        [
            &succeeded("MQCONNX"),
            &succeeded("MQCB:Register event handler"),
            &succeeded("MQOPEN (target)"),
            &succeeded("MQOPEN (src)"),
            &format!("Using dynamic queue {:48} for replies", reply_to.queue()),
            &succeeded("MQPUT"),
            "T MQPUT put message: <Request message body>",
            "Entering get....",
            &succeeded("MQGET"),
            "Message Body: <the answer>",
        ]
    );
    assert!(ending.errors.contains("answers no open request"), "{ending:#?}");
}

#[test]
fn puts_what_the_c_sample_puts() {
    for (flags, expiry) in
        [("", 1..=300), ("-e 9000", 8000..=9000), ("-e 0", MQEI_UNLIMITED..=MQEI_UNLIMITED)]
    {
        let stub = Embedded::single();
        let mut requester = stub.environment.requester(flags);
        requester.expect("Entering get");
        let [request] = &stub.cluster.messages("QM1", QUEUE)[..] else { panic!("expected one request") };
        assert_eq!(request.text(), "Request message body");
        let md = request.md;
        assert_eq!(
            (md.MsgType, md.Format, md.Persistence),
            (MQMT_DATAGRAM, MQFMT_STRING, MQPER_NOT_PERSISTENT)
        );
        assert_ne!(md.CorrelId, MQCI_NONE);
        assert!(expiry.contains(&md.Expiry), "{flags}: {}", md.Expiry);
    }
}

#[test]
fn goes_on_after_a_request_expires() {
    let stub = Embedded::single();
    let mut requester = stub.environment.requester("-e 5 --count 2");
    requester.expect(&failed("MQGET", 2033));
    assert_eq!(requester.expect(""), "No response message received within expiry");
    let peer = stub.peer();
    peer.answer(&peer.request(), "at last");
    requester.expect("Message Body: <at last>");
    assert!(requester.exits(1).errors.contains("1 of the requests went unanswered"));
}

#[test]
fn shares_a_local_reply_queue_without_touching_other_replies() {
    let stub = Embedded::single();
    let peer = stub.peer();
    peer.replies.put("for someone else").unwrap();
    let requester = stub.environment.requester("-s DEV.QUEUE.2 --count 1");
    peer.answer(&peer.request(), "mine");
    assert_eq!(requester.exits(0).lines.last().unwrap(), "Message Body: <mine>");
    assert_eq!(peer.reply().text().unwrap(), "for someone else");
}

#[test]
fn under_syncpoint_it_commits_the_request_and_the_reply() {
    let stub = Embedded::single();
    let (peer, requester) = (stub.peer(), stub.environment.requester("-s DEV.QUEUE.2 --syncpoint --count 1"));
    peer.answer(&peer.request(), "committed");
    assert_eq!(requester.exits(0).lines.last().unwrap(), "Message Body: <committed>");
    assert_eq!(stub.cluster.depth("QM1", "DEV.QUEUE.2"), 0);
}

#[test]
fn a_failed_call_is_printed_with_its_codes_and_exits_with_1() {
    let stub = Embedded::single();
    stub.cluster.define_queue(mqi_stub::QueueDefinition::local("SHUT").inhibit_put());
    for (flags, line) in [
        ("-m NOPE", failed("MQCONNX", 2058)),
        ("-t NOPE", failed("MQOPEN (target)", 2085)),
        ("-s NOPE", failed("MQOPEN (src)", 2085)),
        ("-t SHUT", failed("MQPUT", 2051)),
    ] {
        let ending = stub.environment.requester(flags).exits(1);
        assert_eq!(ending.lines.last(), Some(&line));
        assert!(ending.errors.contains("mqrequester: MQ"), "{ending:#?}");
    }
}

#[test]
fn a_value_may_follow_its_flag_in_any_form() {
    let stub = Embedded::single();
    for queue_manager in ["-m QM1", "-m=QM1", "-mQM1"] {
        let flags = format!("{queue_manager} -t={QUEUE} -s{MODEL} -e -1");
        stub.environment.start(REQUESTER, &flags).expect("Entering get");
    }
}

#[test]
fn usage_errors_exit_with_1_and_help_with_0() {
    let nowhere = Environment(Vec::new());
    for (program, flags, complaint) in [
        (REQUESTER, "-t Q -s M", "-m <QMGR>"),
        (REQUESTER, "-m QM1 -t Q -s M -x", "'-x'"),
        (REQUESTER, "-m QM1 -t Q -s M -e soon", "'soon'"),
        (RESPONDER, "-m QM1", "-s <QUEUE>"),
        (RESPONDER, "-m QM1 -s Q -d=-1", "negative"),
        (RESPONDER, "-m QM1 -s Q --balance-timeout soon", "expected whole seconds"),
        (RESPONDER, "-m QM1 -s Q --user app", "MQ_PASSWORD"),
    ] {
        let ending = nowhere.start(program, flags).exits(1);
        assert!(ending.lines.is_empty() && ending.errors.contains(complaint), "{ending:#?}");
    }
    for program in [REQUESTER, RESPONDER] {
        assert!(nowhere.start(program, "--help").exits(0).lines.concat().contains("--count <N>"));
    }
}

#[test]
fn balancing_comes_from_the_flags_and_else_from_mqclient_ini() {
    let ini = tempfile::NamedTempFile::new().unwrap();
    let stanza = |name, kind| format!("Application:\n  Name={name}\n  Type={kind}\n  BalanceTimeout=40\n");
    std::fs::write(&ini, stanza("mqrequester", "Simple") + &stanza("mqresponder", "ReqRep")).unwrap();
    let requester = format!("-m *ANY_QM -t REQQ -s {MODEL}");
    let responder = "-m *ANY_QM -s REQQ";
    for (program, usual, flags, (request_reply, timeout, ignore_transactions)) in [
        (REQUESTER, &*requester, "", (true, Some(40), false)),
        (REQUESTER, &*requester, "--balance-type simple --balance-timeout never", (false, None, false)),
        (RESPONDER, responder, "", (true, Some(40), false)),
        (RESPONDER, responder, "--balance-timeout 7 --ignore-transactions", (false, Some(7), true)),
    ] {
        let stub = Embedded::new(Cluster::uniform(1).unwrap());
        let mut command = stub.environment.command(program, &format!("{usual} {flags}"));
        let mut program = Program::start(command.env("MQCLNTCF", ini.path()));
        program.expect("Entering get");
        assert_eq!(
            stub.cluster.status().connections().next().unwrap().balancing,
            Balancing { request_reply, timeout: timeout.map(Duration::from_secs), ignore_transactions },
            "{command:?}"
        );
    }
}
