//! The operator's tool.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Output, Stdio};

use mqi::headers::{DeadLetterHeader, Rfh2};
use mqi::*;
use mqi_stub::{Fault, StoredMessage, Verb};

use crate::harness::{Embedded, QUEUE};

const MQCTL: &str = env!("CARGO_BIN_EXE_mqctl");
const OTHER: &str = "DEV.QUEUE.2";
const DEAD: &str = "DEV.DEAD.LETTER.QUEUE";

fn mqctl(stub: &Embedded, arguments: &str, input: &[u8]) -> Output {
    let mut command = stub.environment.command(MQCTL, &format!("-m QM1 {arguments}"));
    let folder = tempfile::tempdir().unwrap();
    command.env("TMPDIR", folder.path());
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

#[track_caller]
fn output_of(stub: &Embedded, arguments: &str, input: &[u8]) -> String {
    let output = mqctl(stub, arguments, input);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn errors_of(stub: &Embedded, arguments: &str, input: &[u8]) -> String {
    let output = mqctl(stub, arguments, input);
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn a_copy_through_json_keeps_everything() {
    let stub = Embedded::single();
    let conn = stub.peer().connection;
    let jms = Rfh2::new(Layout::text(Ccsid::UTF_8))
        .with_folder("<jms><Tms>7</Tms></jms>")
        .with_folder("<usr><a>1</a><a>2</a></usr>");
    let typed =
        [Value::Null, Value::I8(-1), Value::F32(f32::INFINITY), Value::F64(0.1), Value::Bytes(vec![0, 255])];
    for message in [
        Message::from("text \u{1b}[2J \u{9b}é")
            .with_priority(7)
            .with_reply_to(OTHER)
            .unwrap()
            .with_group(Group::LAST),
        Message::from_text_in(Ccsid(500), "EBCDIC")
            .unwrap()
            .persistent()
            .with_correlation_id(MessageId([9; 24])),
        typed.into_iter().zip('a'..).fold(Message::from(vec![0, 159, 255]), |so_far, (value, name)| {
            so_far.with_property(name.to_string(), value)
        }),
        Message::from("from JMS").with_header(jms).unwrap(),
    ] {
        conn.put_one(QUEUE, message).unwrap();
    }
    let json = output_of(&stub, &format!("browse {QUEUE} --json"), b"");
    let shown = output_of(&stub, &format!("browse {QUEUE}"), b"");
    assert!(shown.contains("EBCDIC"), "{shown}");
    assert!(!(shown + &json).contains(['\u{1b}', '\u{9b}']));
    output_of(&stub, &format!("put {OTHER} --json"), json.as_bytes());

    let whole =
        |message: StoredMessage| format!("{:?} {:?} {:?}", message.md, message.body, message.properties);
    let [originals, copies] = [QUEUE, OTHER]
        .map(|queue| Vec::from_iter(stub.cluster.messages("QM1", queue).into_iter().map(whole)));
    assert_eq!(originals.len(), 4);
    assert_eq!(copies, originals);
}

#[test]
fn a_bad_line_is_named_with_what_was_committed() {
    let stub = Embedded::single();
    let errors = errors_of(
        &stub,
        &format!("put {QUEUE} --json"),
        b"\xEF\xBB\xBF{\"text\": \"a\"}\r\n\r\n{\"txet\": 1}\n",
    );
    assert!(
        errors.contains("line 3: unknown field `txet`")
            && errors.contains("Committed before that: 1 message."),
        "{errors}"
    );
    stub.cluster.mqsc("ALTER QL(DEV.QUEUE.1) MAXMSGL(3)").unwrap();
    let errors = errors_of(&stub, &format!("put {QUEUE} --lines"), b"b\r\nlong\nc\n");
    assert!(errors.contains("line 2: ") && errors.contains("2030"), "{errors}");
    assert!(stub.cluster.messages("QM1", QUEUE).iter().all(|message| message.md.Persistence == 1));
    assert!(output_of(&stub, "depth DEV.QUEUE.*", b"").contains(" 2      5000"));
    assert_eq!(output_of(&stub, &format!("get {QUEUE}"), b""), "a\nb\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_or_a_closed_pipe_loses_nothing() {
    let stub = Embedded::single();
    output_of(&stub, &format!("put {QUEUE} --lines"), b"a\nb\n");
    let get = || stub.environment.command(MQCTL, &format!("-m QM1 get {QUEUE}"));
    assert_eq!(
        get().stdout(std::fs::File::create("/dev/full").unwrap()).output().unwrap().status.code(),
        Some(1)
    );

    let mut unread = get().stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let pipe = unread.stdout.take().unwrap();
    stub.cluster.wait_until(|_| rustix::io::ioctl_fionread(&pipe).unwrap() > 0);
    drop(pipe);
    assert_eq!(unread.wait().unwrap().code(), Some(1));
    stub.cluster.wait_until(|status| status.host_of("mqctl").is_none());
    assert_eq!(stub.cluster.depth("QM1", QUEUE), 2);
}

#[test]
fn replay_moves_what_was_there_and_reports_the_rest() {
    let stub = Embedded::single();
    let conn = stub.peer().connection;
    let wrap = |message: Message, queue: &str| {
        let header = DeadLetterHeader::new(Reason::Q_FULL, queue, "QM1", Layout::text(Ccsid::UTF_8));
        message.with_header(header).unwrap()
    };
    // The last returns to the same queue as a moved message, as one that fails again does.
    for message in [
        wrap("a".into(), QUEUE),
        "no header".into(),
        wrap("b".into(), "GONE"),
        wrap(wrap("c".into(), QUEUE), DEAD),
    ] {
        conn.put_one(DEAD, message).unwrap();
    }
    assert!(output_of(&stub, &format!("browse {DEAD}"), b"").contains("MQRC_Q_FULL (2053)"));
    let plan = errors_of(&stub, &format!("replay {DEAD} --dry-run"), b"");
    assert!(plan.contains("3 would be replayed, 1 left"), "{plan}");
    assert_eq!(stub.cluster.depth("QM1", DEAD), 4);

    let errors = errors_of(&stub, &format!("replay {DEAD}"), b"");
    assert!(errors.contains("2 replayed, 2 left") && errors.contains("2085"), "{errors}");
    assert_eq!(output_of(&stub, &format!("get {QUEUE}"), b""), "a\n");
    assert_eq!(stub.cluster.depth("QM1", DEAD), 3);
}

#[test]
fn verify_reports_outages_and_losses_and_leaves_other_messages() {
    let stub = Embedded::single();
    stub.peer().connection.put_one(QUEUE, "another program's").unwrap();
    stub.cluster.fail_next(1, Fault::CutAfter, Some(Verb::Commit), None);
    let report = output_of(&stub, &format!("verify {QUEUE} --count 5 --interval 0"), b"");
    assert!(report.contains("sent=5 outages=1 lost=0 doubled=0"), "{report}");
    assert_eq!(stub.cluster.depth("QM1", QUEUE), 1);

    // A queue manager that says it has no message stands for one that has lost it.
    stub.cluster.fail_next(1, Fault::Fail(2033), Some(Verb::Get), None);
    assert!(errors_of(&stub, &format!("verify {QUEUE} --count 1"), b"").contains("lost=1"));
}

#[test]
fn check_says_which_source_won_and_what_to_mend() {
    let mut stub = Embedded::single();
    let report = output_of(&stub, "check", b"");
    for part in ["libmqic_r", "MQCCDTURL", "something listens", "QM1, command level"] {
        assert!(report.contains(part), "{part}: {report}");
    }
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(stub.environment.command(MQCTL, "-m QM1 check").stdout(writer).status().unwrap().success());

    let server = format!("WRONG/TCP/127.0.0.1({})", stub.cluster.address("QM1").port());
    stub.environment.0.push(("MQSERVER".into(), server.into()));
    let report = errors_of(&stub, "check", b"");
    for part in
        ["channel from   MQSERVER", "which hides    the CCDT", "correct the channel's name", "MQSERVER: "]
    {
        assert!(report.contains(part), "{part}: {report}");
    }
}

#[test]
#[cfg(unix)]
fn what_put_cannot_take_from_a_pipe_is_saved_and_output_to_nowhere_is_refused() {
    let (stub, folder) = (Embedded::single(), tempfile::tempdir().unwrap());
    output_of(&stub, &format!("put {QUEUE} --lines"), b"a\nb\nc\n");
    stub.cluster.mqsc("ALTER QL(DEV.QUEUE.2) MAXDEPTH(1)").unwrap();
    let get = || stub.environment.command(MQCTL, &format!("-m QM1 get {QUEUE}"));
    assert_eq!(get().stdout(Stdio::null()).output().unwrap().status.code(), Some(1));

    let mut source = get().stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut put = stub.environment.command(MQCTL, &format!("-m QM1 put {OTHER} --lines"));
    let failure = put.env("TMPDIR", folder.path()).stdin(source.stdout.take().unwrap()).output().unwrap();
    drop(put);
    source.wait().unwrap();
    let errors = String::from_utf8(failure.stderr).unwrap();
    let saved = std::fs::read_to_string(errors.trim().rsplit(' ').next().unwrap()).unwrap();
    let [moved, left] = [OTHER, QUEUE].map(|queue| output_of(&stub, &format!("get {queue}"), b""));
    assert_eq!([moved, saved, left].concat(), "a\nb\nc\n");
}

#[test]
fn an_outage_ends_a_get_or_a_replay_with_a_true_count() {
    let stub = Embedded::single();
    output_of(&stub, &format!("put {QUEUE} --lines"), b"a\nb\nc\nd\n");
    stub.cluster.fail_next(1, Fault::CutAfter, Some(Verb::Commit), None);
    assert!(errors_of(&stub, &format!("get {QUEUE} --count 1"), b"").contains("the last 1 may be still"));
    stub.cluster.fail_next(1, Fault::CutBefore, Some(Verb::Put), None);
    assert!(errors_of(&stub, &format!("replay {QUEUE} --to {OTHER}"), b"").contains("0 replayed, 3 left"));
    output_of(&stub, &format!("replay {QUEUE} --to {OTHER}"), b"");
    output_of(&stub, &format!("get {OTHER} --count 1 --discard"), b"");
    assert_eq!(output_of(&stub, &format!("get {OTHER}"), b""), "c\nd\n");
}

#[cfg(unix)]
fn start(stub: &Embedded, arguments: &str) -> std::process::Command {
    let mut command = stub.environment.command(MQCTL, &format!("-m QM1 {arguments}"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[cfg(unix)]
#[track_caller]
fn interrupt(child: std::process::Child) -> String {
    use rustix::process::{Pid, Signal, kill_process};

    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
#[cfg(unix)]
fn a_signal_ends_a_busy_get_with_its_count() {
    for flag in ["", "--discard"] {
        let (stub, output) = (Embedded::single(), tempfile::NamedTempFile::new().unwrap());
        output_of(&stub, &format!("put {QUEUE} --lines"), "a\n".repeat(1000).as_bytes());
        stub.cluster.set_latency(std::time::Duration::from_millis(5));
        let get =
            start(&stub, &format!("get {QUEUE} {flag}")).stdout(output.reopen().unwrap()).spawn().unwrap();
        stub.cluster.wait_until(|_| stub.cluster.depth("QM1", QUEUE) < 1000);
        let errors = interrupt(get);
        let removed = 1000 - stub.cluster.depth("QM1", QUEUE);
        assert!(
            removed < 1000 && errors.contains(&format!("Removed before that: {removed} message")),
            "{errors}"
        );
        let lines = std::fs::read_to_string(output).unwrap().lines().count();
        assert_eq!(lines, if flag.is_empty() { removed } else { 0 });
    }
}

#[test]
#[cfg(unix)]
fn a_put_that_is_ended_by_force_still_saves_its_input() {
    let (stub, folder) = (Embedded::single(), tempfile::tempdir().unwrap());
    let mut put = start(&stub, &format!("put {QUEUE} --lines")).env("TMPDIR", folder.path()).spawn().unwrap();
    let mut pipe = put.stdin.take().unwrap();
    let mut feed = |bytes: &[u8]| {
        pipe.write_all(bytes).unwrap();
        stub.cluster.wait_until(|_| rustix::io::ioctl_fionread(&pipe).unwrap() == 0);
    };
    // It reads again only when the first line is committed.
    feed(b"a\n");
    feed(b"b");
    stub.cluster.silence("QM1");
    feed(b"\nc\n");
    let errors = interrupt(put);
    let saved = std::fs::read_to_string(errors.trim().rsplit(' ').next().unwrap()).unwrap();
    assert!(saved == "b\nc\n" && errors.contains("Committed before that: 1 message."), "{saved:?}, {errors}");
}

#[test]
#[cfg(unix)]
fn input_that_a_signal_cuts_short_is_not_put() {
    let (stub, folder) = (Embedded::single(), tempfile::tempdir().unwrap());
    for flag in ["", "--lines"].repeat(4) {
        let mut put =
            start(&stub, &format!("put {QUEUE} {flag}")).env("TMPDIR", folder.path()).spawn().unwrap();
        let pipe = put.stdin.as_mut().unwrap();
        pipe.write_all(b"pay 10").unwrap();
        stub.cluster.wait_until(|_| rustix::io::ioctl_fionread(&*pipe).unwrap() == 0);
        // The pipe is closed right after the signal, as when Ctrl-C ends its writer too.
        assert!(interrupt(put).contains("Committed before that: 0 messages"));
    }
}

#[test]
#[cfg(unix)]
fn a_get_whose_reader_is_stuck_says_what_is_in_both_places() {
    let stub = Embedded::single();
    output_of(&stub, &format!("put {QUEUE} --lines"), b"a\nb\n");
    let mut get = start(&stub, &format!("get {QUEUE}")).spawn().unwrap();
    let pipe = get.stdout.take().unwrap();
    stub.cluster.wait_until(|_| rustix::io::ioctl_fionread(&pipe).unwrap() > 0);
    assert!(interrupt(get).contains("the last 1 may be still on the queue too"));
}

#[test]
#[cfg(unix)]
fn a_signal_ends_put_with_its_count_and_fails_a_verify_whose_outage_is_not_over() {
    let stub = Embedded::single();
    let start = |arguments: &str| start(&stub, arguments).spawn().unwrap();
    let mut put = start(&format!("put {QUEUE} --lines"));
    let mut pipe = put.stdin.take().unwrap();
    pipe.write_all(b"a\nb\n").unwrap();
    stub.cluster.wait_until(|_| stub.cluster.depth("QM1", QUEUE) == 2);
    assert!(interrupt(put).contains("Committed before that: 2 messages"));

    stub.cluster.fail_next(1, Fault::CutBefore, Some(Verb::Put), None);
    let mut verify = start(&format!("verify {OTHER} --interval 0"));
    let await_line = |pipe: &mut dyn Read, words: &str| {
        assert!(BufReader::new(pipe).lines().any(|line| line.unwrap().contains(words)));
    };
    await_line(verify.stdout.as_mut().unwrap(), "now on QM1");
    stub.cluster.kill("QM1");
    await_line(verify.stderr.as_mut().unwrap(), "the last attempt failed");
    assert!(interrupt(verify).contains("it is not over"));
}
