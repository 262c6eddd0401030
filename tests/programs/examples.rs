//! Runs every example, as `cargo test` has built it.

use std::collections::BTreeSet;
use std::path::Path;

use rustix::process::Signal;

use crate::harness::{Embedded, Environment, PATIENCE, Program};

/// Each example that ends by itself, with a part of what it prints.
const EXAMPLES: &[(&str, &str)] = &[
    ("async_stream", "handled nuts\nhandled bolts\nhandled gears"),
    ("asynchronous_put", "3 succeeded, 2 failed"),
    ("balancing", "after: [2, 2]"),
    ("browse_and_select", "browsed gears\nremoved bolts\nselected gears"),
    (
        "cics_call",
        "4711: Bäckerei am Fluß has 125000 cents\n0000: the CICS program abended with code \"ASRA\"",
    ),
    ("config_file", "heartbeat = \"30s\""),
    ("consumers", "invoice for 10 widgets"),
    ("exactly_once", "reconnects: 1, payments: 1"),
    ("failover", "reconnected to BACKUP (connection 1)\nmessages on BACKUP: 1"),
    ("groups_and_segments", "1: header\n2: line\n3: trailer\none message in two parts"),
    ("headers", "not put to ORDERS: MQRC_Q_FULL (2053)\nbody: 10 widgets"),
    ("inquire_and_set", "depth: 1\nMQPUT on DEV.QUEUE.1: MQRC_PUT_INHIBITED (2051)"),
    ("pcf", "DEV.QUEUE.3 holds 0 of 5000\nnot empty: DEV.QUEUE.2"),
    ("pipelined_requests", "7 squared is 49"),
    ("pool", "20 orders on "),
    ("producer", "20 payments, 1000 lines"),
    ("properties", "gift = Bool(true)\n10 widgets"),
    ("publish_subscribe", "live: 1.08\ndurable: 1.08\nlate: 1.08"),
    ("put_get", "got urgent\ngot routine"),
    ("reports_and_context", "put by shop\nthe order arrived\nthe order was got"),
    ("request_reply", "PING"),
    ("service", "booked on A: [10, 30]\nmoved A ten: invalid digit"),
    ("spring_service", "0e6f3b1d7c29: <map><elt name=\"cents\" dt='i8'>750</elt></map>"),
    ("text_conversion", "converted: Hello\nthe body is not text"),
    ("tracing", "continues the checkout's trace: true"),
    ("transaction", "backed out 1 time\norders: 0, shipments: 1"),
];

fn start(environment: &Environment, name: &str, arguments: &str) -> Program {
    let path = Path::new(env!("CARGO_BIN_EXE_mqdemo")).with_file_name("examples").join(name);
    assert!(path.is_file(), "{name} is not built: run `cargo build --workspace --examples`");
    Program::start(&mut environment.command(path, arguments))
}

#[test]
fn each_example_prints_what_it_should() {
    for (name, expected) in EXAMPLES {
        let ending = start(&Environment(Vec::new()), name, "").exits(0);
        assert!(ending.lines.join("\n").contains(expected), "{name}: {ending:#?}");
    }
}

#[test]
fn no_example_is_left_out() {
    let files = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").read_dir().unwrap();
    let files = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let written: BTreeSet<_> = files.filter_map(|file| Some(file.strip_suffix(".rs")?.to_owned())).collect();
    let tested = EXAMPLES.iter().map(|(name, _)| *name).chain(["async_responder"]);
    assert_eq!(written, tested.map(str::to_owned).collect());
}

#[test]
fn the_async_responder_waits_for_its_queue_manager_and_sets_poison_aside() {
    let stub = Embedded::single();
    stub.cluster.kill("QM1");
    let responder = start(&stub.environment, "async_responder", "");
    stub.cluster.start("QM1");
    let peer = stub.peer();
    let poison = peer.ask(b"\xff is not text");
    peer.ask("ping");

    assert_eq!(peer.reply().text().unwrap(), "PING");
    let dead_letters = peer.connection.open_input("DEV.DEAD.LETTER.QUEUE").unwrap();
    assert_eq!(dead_letters.get(PATIENCE).unwrap().unwrap().id(), poison);
    assert!(responder.stops_on(Signal::TERM).errors.contains(&format!("message {poison} was moved")));
}

/// Gives a gateway that listens, and a way to post to it.
fn gateway(
    environment: &Environment,
    flags: &str,
) -> (Program, impl Fn(&str) -> Result<String, ureq::Error> + use<>) {
    let mut gateway = start(environment, "gateway", &format!("{flags} --listen 127.0.0.1:0"));
    let address = gateway.expect("Listening on ").split([' ', ',']).nth(2).unwrap().to_owned();
    let client = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build());
    (gateway, move |route| {
        client.post(format!("{address}{route}")).send("ping")?.into_body().read_to_string()
    })
}

#[test]
fn the_gateway_runs_on_its_own_stub() {
    let (gateway, post) = gateway(&Environment(Vec::new()), "--stub");
    assert_eq!(post("/requests").unwrap(), "PING");
    assert_eq!(gateway.stops_on(Signal::TERM).errors, "");
}

#[test]
fn the_gateway_can_be_stopped_while_a_put_waits_out_an_outage() {
    let stub = Embedded::single();
    let (gateway, post) = gateway(&stub.environment, "--timeout 0.2");
    stub.cluster.kill("QM1");
    assert!(matches!(post("/messages"), Err(ureq::Error::StatusCode(504))));
    gateway.signal(Signal::TERM);
    gateway.exits(0);
}

#[test]
fn the_gateway_can_be_stopped_while_a_client_has_stalled() {
    use std::io::{Read, Write};

    let mut gateway = start(&Environment(Vec::new()), "gateway", "--stub --timeout 0.2 --listen 127.0.0.1:0");
    let address = gateway.expect("Listening on ").split(['/', ',']).nth(2).unwrap().to_owned();
    let mut client = std::net::TcpStream::connect(address).unwrap();
    client
        .write_all(b"POST /messages HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n")
        .unwrap();
    client.read_exact(&mut [0; "HTTP/1.1 100".len()]).unwrap();
    gateway.signal(Signal::TERM);
    gateway.exits(0);
}
