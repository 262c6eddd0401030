//! TLS that was asked for is never silently off.

use std::path::Path;
use std::process::Command;

use mqi::*;
use mqi_stub::Cluster;
use serde_json::{Value, json};

use crate::rig::*;

/// Gives a cipher to those entries of the cluster's table whose queue manager `is_secure`.
fn add_ciphers(cluster: &Cluster, is_secure: fn(&str) -> bool) {
    let mut table: Value = serde_json::from_slice(&std::fs::read(cluster.ccdt_path()).unwrap()).unwrap();
    for entry in table["channel"].as_array_mut().unwrap() {
        if is_secure(entry["clientConnection"]["queueManager"].as_str().unwrap()) {
            entry["transmissionSecurity"] = json!({ "cipherSpecification": "ANY_TLS12_OR_HIGHER" });
        }
    }
    std::fs::write(cluster.ccdt_path(), format!("\u{feff}{table:#}").replace('\n', "\r\n")).unwrap();
}

#[track_caller]
fn assert_refused(options: ConnectOptions, cause: &str) {
    let error = options.tls(Tls::new()).user("app", "secret").connect().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput, "{error}");
    assert!(error.to_string().contains(cause), "{error}");
}

#[test]
fn a_table_entry_with_no_cipher_is_refused_before_any_call() {
    let cluster = Cluster::uniform(2).unwrap();
    assert_refused(cluster.connect_options(), r#"channel SVRCONN.CHANNEL for "ANY_QM""#);
    add_ciphers(&cluster, |name| name != "QMGR2");
    assert_refused(cluster.connect_options(), r#"for "QMGR2""#);
    std::fs::write(cluster.ccdt_path(), "{ not JSON").unwrap();
    assert_refused(cluster.connect_options(), "not JSON");
    assert!(cluster.connects().is_empty());
}

#[test]
fn entries_that_the_connection_cannot_use_need_no_cipher() {
    let cluster = Cluster::uniform(2).unwrap();
    add_ciphers(&cluster, |name| name == "ANY_QM");
    // The call is refused, since a TLS connection would set the key repository for the whole process.
    once(&cluster, mqi_stub::Verb::Connect, mqi_stub::Fault::Fail(2035));
    let options = cluster.connect_options().reconnect(Reconnect::SameQueueManager).tls(Tls::new());
    assert_eq!(options.connect().unwrap_err().reason(), Some(Reason::NOT_AUTHORIZED));
}

#[test]
fn a_channel_from_the_environment_is_checked_too() {
    const EXPECTED: &str = "MQI_TEST_EXPECTED_REFUSAL";
    if let Ok(cause) = std::env::var(EXPECTED) {
        return assert_refused(ConnectOptions::new("QM1").library(mqi_stub::library()), &cause);
    }
    let (cluster, folder) = (single(), tempfile::tempdir().unwrap());
    let server = format!("{CHANNEL}/TCP/127.0.0.1({})", cluster.address("QM1").port());
    let table = cluster.ccdt_path();
    let text = |path: &Path| path.to_str().unwrap().to_owned();
    let (directory, file) = (text(table.parent().unwrap()), text(table.file_name().unwrap().as_ref()));
    let ini = |name: &str, settings: String| {
        std::fs::write(folder.path().join(name), format!("# site\r\nChannels :\r\n{settings}\r\n")).unwrap();
        vec![("MQCLNTCF", text(&folder.path().join(name)))]
    };
    for (variables, cause) in [
        (vec![("MQSERVER", server.clone()), ("MQCCDTURL", cluster.ccdt_url())], "MQSERVER"),
        (ini("a.ini", format!(" serverconnectionparms = {server}")), "ServerConnectionParms"),
        (vec![("MQCCDTURL", cluster.ccdt_url())], CHANNEL),
        (vec![("MQCHLLIB", directory.clone()), ("MQCHLTAB", file.clone())], CHANNEL),
        (
            ini("b.ini", format!("ChannelDefinitionDirectory={directory}\nChannelDefinitionFile={file}")),
            CHANNEL,
        ),
    ] {
        let mut this_test = Command::new(std::env::current_exe().unwrap());
        this_test.args(["--exact", "tls::a_channel_from_the_environment_is_checked_too"]);
        let output = this_test.env_clear().envs(variables).env(EXPECTED, cause).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(printed.contains("1 passed"), "{cause}: {printed}");
    }
}

#[test]
fn mq_does_not_reconnect_through_a_table_that_has_lost_its_cipher() {
    const IS_CHILD: &str = "MQI_TEST_OWN_PROCESS";
    // A TLS connection sets the key repository for its whole process.
    if std::env::var_os(IS_CHILD).is_none() {
        let mut this_test = Command::new(std::env::current_exe().unwrap());
        this_test.args(["--exact", "tls::mq_does_not_reconnect_through_a_table_that_has_lost_its_cipher"]);
        let printed = String::from_utf8(this_test.env(IS_CHILD, "1").output().unwrap().stdout).unwrap();
        return assert!(printed.contains("1 passed"), "{printed}");
    }
    let cluster = Cluster::uniform(1).unwrap();
    let in_clear = std::fs::read(cluster.ccdt_path()).unwrap();
    add_ciphers(&cluster, |_| true);
    let conn = cluster.connect_options().tls(Tls::new()).connect().unwrap();
    std::fs::write(cluster.ccdt_path(), in_clear).unwrap();
    cluster.cut_connections("QMGR1");
    cluster
        .wait_until(|_| conn.health().last_error.is_some_and(|error| error.to_string().contains("in clear")));
    assert_eq!(cluster.status().connections().count(), 0);
}
