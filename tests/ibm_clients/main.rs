//! Messages and properties cross between this library and IBM's Node and Python clients, both ways.
#![cfg(target_os = "linux")]

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use mqi::{Message, PutOptions, Value};
use mqi_stub::Cluster;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const QUEUE: &str = "DEV.QUEUE.1";

fn kit() -> PathBuf {
    std::env::var_os("IBM_KIT").expect("IBM_KIT is set by .ci/ibm-clients").into()
}

/// Runs one of IBM's clients against the cluster, and returns what it printed.
fn run(cluster: &Cluster, command: &mut Command) -> Result<String> {
    let port = cluster.address("QM1").port();
    let libraries =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("ibm-clients-{}-{port}", std::process::id()));
    std::fs::create_dir_all(&libraries)?;
    std::os::unix::fs::symlink(mqi_stub::shared_library_path()?, libraries.join("libmqm_r.so"))?;
    command.env("LD_LIBRARY_PATH", &libraries).env("LC_ALL", "C.UTF-8");
    let output = command.env("MQSERVER", format!("DEV.APP.SVRCONN/TCP/127.0.0.1({port})")).output();
    std::fs::remove_dir_all(&libraries)?;
    let output = output?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

fn node_sample(cluster: &Cluster, name: &str) -> Result<String> {
    run(cluster, Command::new("node").arg(kit().join(format!("node/node_modules/ibmmq/samples/{name}.js"))))
}

#[test]
#[ignore = "needs IBM's clients: run .ci/ibm-clients"]
fn node_and_rust_exchange_text() -> Result {
    let cluster = Cluster::single()?;
    let connection = cluster.connect_options().connect()?;
    node_sample(&cluster, "amqsput")?;
    let message = connection.open_input(QUEUE)?.get(Duration::ZERO)?.ok_or("no message")?;
    assert!(message.text()?.starts_with("Hello from Node"));

    for sample in ["amqsget", "amqsgeta"] {
        connection.put_one(QUEUE, "é漢 from Rust")?;
        let output = node_sample(&cluster, sample)?;
        assert!(output.contains("<é漢 from Rust>"), "{output}");
    }
    Ok(())
}

/// The sample puts a message with properties and then gets the first on the queue, which is ours.
#[test]
#[ignore = "needs IBM's clients: run .ci/ibm-clients"]
fn node_and_rust_exchange_properties() -> Result {
    let cluster = Cluster::single()?;
    let connection = cluster.connect_options().connect()?;
    connection.put_one(
        QUEUE,
        Message::from("from Rust").with_property("colour", "grün").with_property("size", 12_345),
    )?;

    let output = node_sample(&cluster, "amqsprop")?;
    for expected in ["<from Rust>", "colour", "grün", "size", "12345"] {
        assert!(output.contains(expected), "{expected} is not in {output}");
    }
    let message = connection.open_input(QUEUE)?.get(Duration::ZERO)?.ok_or("no message")?;
    let property = |name| message.properties().get(name).ok_or(name);
    assert_eq!(property("PROP1STRING")?.as_str(), Some("helloStringProperty"));
    assert_eq!(property("PROP2INT")?.as_i64(), Some(42));
    assert_eq!(property("PROP5NULL")?, &Value::Null);
    Ok(())
}

#[test]
#[ignore = "needs IBM's clients: run .ci/ibm-clients"]
fn node_and_rust_exchange_publications() -> Result {
    let cluster = Cluster::single()?;
    let connection = cluster.connect_options().connect()?;
    let subscription = connection.subscribe("dev/JSTopic")?;
    node_sample(&cluster, "amqspub")?;
    assert!(
        subscription.get(Duration::ZERO)?.ok_or("no publication")?.text()?.starts_with("Hello from Node")
    );

    connection
        .open_topic("dev/JSTopic")?
        .publish_with("retained by Rust", &PutOptions::default().retain())?;
    let output = node_sample(&cluster, "amqssub")?;
    assert!(output.contains("<retained by Rust>"), "{output}");
    Ok(())
}

#[test]
#[ignore = "needs IBM's clients: run .ci/ibm-clients"]
fn python_reads_and_writes_every_type_of_property() -> Result {
    let cluster = Cluster::single()?;
    let connection = cluster.connect_options().connect()?;
    let sent = Message::from("é漢")
        .with_property("boolean", true)
        .with_property("bytes", vec![0_u8, 255])
        .with_property("int8", i8::MIN)
        .with_property("int16", i16::MIN)
        .with_property("int32", i32::MIN)
        .with_property("int64", i64::MIN)
        .with_property("float32", 0.5_f32)
        .with_property("float64", 0.1_f64)
        .with_property("string", "grün")
        .with_property("nothing", Value::Null);
    connection.put_one(QUEUE, &sent)?;

    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ibm_clients/echo_properties.py");
    run(&cluster, Command::new(kit().join("venv/bin/python")).arg(script))?;

    let received = connection.open_input(QUEUE)?.get(Duration::ZERO)?.ok_or("no message")?;
    assert_eq!(received.text()?, "é漢 and back");
    assert_eq!(
        received.properties().iter().collect::<Vec<_>>(),
        sent.properties().iter().collect::<Vec<_>>()
    );
    Ok(())
}
