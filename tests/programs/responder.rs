use std::io::{BufRead, BufReader};
use std::process::Stdio;

use mqi::headers::Header;
use mqi::{Ccsid, Format, Layout, Message, MessageType, Reason};
use mqi_stub::{Cluster, QueueDefinition};

use crate::harness::{Embedded, PATIENCE, QUEUE, RESPONDER, failed, succeeded};

const DEAD_LETTERS: &str = "DEV.DEAD.LETTER.QUEUE";

#[test]
fn prints_and_replies_as_the_c_sample_does() {
    let stub = Embedded::single();
    let (peer, responder) = (stub.peer(), stub.environment.responder("-d 0 --count 1"));
    let id = peer.ask("it's \"café\"");

    let reply = peer.reply();
    assert_eq!(reply.text().unwrap(), "Response message body");
    assert_eq!((reply.message_type(), reply.correlation_id()), (MessageType::REPLY, id));
    let ending = responder.exits(0);
    assert_eq!(
        ending.lines,
        [
            &succeeded("MQCONN"),
            &succeeded("MQCB:Register event handler"),
            &succeeded("MQOPEN (src)"),
            "Entering get....",
            &succeeded("MQGET"),
            "Request received: <it's \"café\">",
            &format!("ReplyToQ {:48} ReplyToQM {:48}", "DEV.QUEUE.2", "QM1"),
            &succeeded("MQPUT1"),
            "T MQPUT put message: <Response message body>",
        ]
    );
    assert_eq!(ending.errors, "");
}

#[test]
fn large_and_odd_requests_are_answered_and_printed_on_one_line() {
    let stub = Embedded::single();
    let (peer, mut responder) = (stub.peer(), stub.environment.responder("-d 0"));
    let in_ccsid = |ccsid, body| {
        Message::from(body).with_layout(Layout { ccsid: Ccsid(ccsid), ..Layout::native(Format::STRING) })
    };
    for (request, completion, shown) in [
        (Message::from(""), 0, String::new()),
        ("a>\nforged\r\x1b[2J\u{9b}\u{202e}".into(), 0, r"a>\nforged\r\u{1b}[2J\u{9b}\u{202e}".into()),
        (b"\xff\0\xfe".into(), 0, r"\xff\0\xfe".into()),
        (in_ccsid(500, vec![0xC8, 0x89]), 0, "Hi".into()),
        (in_ccsid(4242, b"as sent".to_vec()), 1, "as sent".into()),
        ("x".repeat(4_000_000).into(), 0, "x".repeat(65_535) + "... (4000000 bytes)"),
    ] {
        let id = peer.ask(request);
        assert_eq!(peer.reply().correlation_id(), id);
        let get = responder.expect("MQGET");
        assert_eq!(responder.expect(""), format!("Request received: <{shown}>"));
        assert!(get.contains(&format!("compCode({completion})")), "{shown}: {get}");
    }
}

#[test]
fn an_unanswerable_request_is_reported_and_kept_on_the_dead_letter_queue() {
    let stub = Embedded::single();
    let (peer, mut responder) = (stub.peer(), stub.environment.responder("-d 0 --count 4"));
    let dead_letters = peer.connection.open_input(DEAD_LETTERS).unwrap();
    let to = |queue| Message::from("unanswerable").with_reply_to(queue).unwrap();
    let mut ids = Vec::new();
    for (request, reason) in [("nowhere".into(), 2027), (to("GONE"), 2085), (to("GONE").persistent(), 2085)] {
        ids.push(peer.requests.put(request).unwrap());
        responder.expect(&failed("MQPUT1", reason));
        let dead = dead_letters.get(PATIENCE).unwrap().unwrap();
        let Some(Ok(Header::DeadLetter(header))) = dead.headers().next() else { panic!("no MQDLH") };
        assert_eq!((Some(&dead.id()), header.reason), (ids.last(), Reason(reason)));
    }
    assert_eq!(peer.ask("still there?"), peer.reply().correlation_id());
    let errors = responder.exits(0).errors;
    for id in ids {
        assert!(errors.contains(&format!("message {id} was moved to {DEAD_LETTERS}")), "{errors}");
    }
}

#[test]
fn a_request_that_cannot_be_moved_stays_and_holds_up_no_other() {
    let stub = Embedded::single();
    stub.cluster.define_queue(QueueDefinition::local(DEAD_LETTERS).inhibit_put());
    let (peer, responder) = (stub.peer(), stub.environment.responder("-d 0 --count 1"));
    peer.requests.put(Message::from("nowhere").persistent()).unwrap();
    assert_eq!(peer.ask("behind it"), peer.reply().correlation_id());
    assert!(responder.exits(0).errors.contains("can be neither answered nor moved"));
    assert_eq!(stub.cluster.messages("QM1", QUEUE)[0].text(), "nowhere");
}

#[test]
fn a_crash_puts_back_the_requests_that_were_under_syncpoint() {
    let (plain, persistent) = (Message::from("plain"), Message::from("persistent").persistent());
    for (flags, request, is_put_back) in
        [("", &persistent, true), ("", &plain, false), ("--syncpoint", &plain, true)]
    {
        let stub = Embedded::single();
        let mut responder = stub.environment.responder(flags);
        stub.peer().ask(request.clone());
        responder.expect("Request received");
        drop(responder);
        stub.cluster.wait_until(|status| status.connections().count() == 0);
        assert_eq!(stub.cluster.depth("QM1", QUEUE), usize::from(is_put_back), "{flags} {request:?}");
    }
}

#[test]
fn a_closed_output_ends_it_after_the_request_in_hand() {
    let stub = Embedded::single();
    let mut command = stub.environment.command(RESPONDER, &format!("-m QM1 -s {QUEUE}"));
    let mut responder = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    BufReader::new(responder.stdout.take().unwrap())
        .lines()
        .find(|line| line.as_ref().unwrap() == "Entering get....");
    let peer = stub.peer();
    assert_eq!(peer.ask("anyone?"), peer.reply().correlation_id());
    assert!(responder.wait().unwrap().success());
}

#[test]
fn is_moved_to_a_new_member_and_prints_the_events() {
    let stub = Embedded::new(Cluster::uniform(1).unwrap());
    let responders = [stub.environment.responder(""), stub.environment.responder("")];
    stub.cluster.add("QMGR2").unwrap();
    stub.cluster.wait_until(|status| {
        status.spread("mqresponder") == [1, 1] && status.connections().all(|connection| connection.waiting)
    });
    let lines =
        responders.into_iter().flat_map(|responder| responder.stops_on(rustix::process::Signal::TERM).lines);
    let events: Vec<_> = lines.filter(|line| line.contains("EventHandler")).collect();
    let [reconnecting, reconnected] = &events[..] else { panic!("{events:#?}") };
    let (start, delay) = reconnecting.split_once("Delay(").unwrap();
    assert_eq!(start, "T EventHandler: MQRC_RECONNECTING, Reason(2601), Qmgr(QMGR2), ");
    delay.strip_suffix("ms)").unwrap().parse::<u32>().unwrap();
    assert_eq!(reconnected, "T EventHandler: MQRC_RECONNECTED QMGR2");
}
