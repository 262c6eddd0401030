//! Each program paired with IBM's prebuilt Python client.

use std::path::Path;

use crate::harness::{Program, QUEUE, StubRun};

fn python(stub: &StubRun, role: &str) -> Program {
    let kit = std::env::var("MQI_IBM_KIT").expect("MQI_IBM_KIT names the folder that .ci/ibm-kit prints");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/peer.py");
    let mut command = stub.environment.command(Path::new(&kit).join("venv/bin/python"), "");
    Program::start(command.args([script, role, QUEUE]))
}

#[test]
#[ignore = "needs IBM's Python client: set MQI_IBM_KIT"]
fn python_gets_an_answer_from_the_responder() {
    let stub = StubRun::start("");
    let mut responder = stub.environment.responder("-m QM1 -d 0");
    assert_eq!(python(&stub, "ask").exits(0).lines, ["Response message body"]);
    responder.expect("Request received: <asked in Python>");
}

#[test]
#[ignore = "needs IBM's Python client: set MQI_IBM_KIT"]
fn python_answers_the_requester() {
    let stub = StubRun::start("");
    let requester = stub.environment.requester("-m QM1 --count 1");
    assert_eq!(python(&stub, "answer").exits(0).lines, ["Request message body"]);
    assert_eq!(requester.exits(0).lines.last().unwrap(), "Message Body: <answered in Python>");
}
