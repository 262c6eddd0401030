//! Options from variables, and secrets from files.

use mqi::*;
use mqi_stub::Cluster;

use crate::rig::*;

#[test]
fn a_token_file_is_read_again_at_each_attempt() {
    let cluster = Cluster::builder().token("first").build().unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "first\r\n").unwrap();
    let conn = cluster.connect_options().token_file(file.path()).retry(brisk()).connect().unwrap();
    let events = conn.events();

    std::fs::write(&file, "second\n").unwrap();
    cluster.accept_tokens(["second"]);
    cluster.cut_connections("QM1");
    assert_eq!(await_reconnected(&events), "QM1");
}

#[test]
fn variables_give_the_hosts_the_login_and_tls() {
    let cluster = Cluster::developer().unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "passw0rd\n").unwrap();
    let (hosts, path) = (cluster.address("QM1").to_string(), file.path().to_str().unwrap());
    let variables = [
        ("MQ_HOSTS", &*hosts),
        ("MQ_CHANNEL", CHANNEL),
        ("MQ_USER", "app"),
        ("MQ_PASSWORD_FILE", path),
        ("MQ_TOKEN", ""),
    ];
    let options = |more| ConnectOptions::from_variables(variables.into_iter().chain(more)).unwrap();
    options(None).library(mqi_stub::library()).connect().unwrap();
    assert_eq!(options(Some(("MQ_TLS_CIPHER", "ANY_TLS13\r"))).explain().unwrap().tls, "on, with ANY_TLS13");
    std::fs::write(&file, "'passw0rd'").unwrap();
    assert!(options(None).explain().unwrap().login.contains("a quote"));
}

#[test]
fn what_is_missing_is_named() {
    for (name, cause) in [
        ("MQ_USER", "no password"),
        ("MQ_PASSWORD", "MQ_USER"),
        ("MQ_TLS_CYPHER", "MQ_TLS_CYPHER"),
        ("MQ_TLS", "true"),
        ("mq_tls", "upper case"),
        ("\u{feff}MQ_TLS", "feff"),
    ] {
        let error = ConnectOptions::from_variables([(name, "x")]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let cluster = single();
    let absent = std::env::temp_dir().join("absent-password");
    let refused = Tls::new().key_repository("/absent/key");
    for (options, cause) in [
        (cluster.connect_options().user("app", ""), "app has no password"),
        (cluster.connect_options().password_file("app", absent), "absent-password"),
        (cluster.connect_options().password_file("app", "s3cr3t"), "from a path that is not there:"),
        (cluster.connect_options().ccdt_url("file:///absent/ccdt.json"), "/absent/ccdt.json is not there"),
        (by_hosts(&cluster, &["QM1"]).tls(refused), "/absent/key is not there"),
    ] {
        let error = options.connect().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_reconnect_says_why_its_attempts_fail() {
    let (cluster, file) = (Cluster::developer().unwrap(), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, "passw0rd").unwrap();
    let conn = cluster.connect_options().password_file("app", file.path()).connect().unwrap();
    let events = conn.events();
    drop(file);
    cluster.cut_connections("QM1");
    await_event(&events, |event| event.to_string().contains("cannot read a secret").then_some(()));
}

#[test]
fn a_secret_that_is_typed_in_the_wrong_place_is_not_shown() {
    for variables in [
        &[("MQ_HOSTS", "app:S3CRET@mq.invalid"), ("MQ_CHANNEL", CHANNEL)][..],
        &[("MQ_HOSTS", "mq.invalid?password=S3CRET"), ("MQ_CHANNEL", CHANNEL)],
        &[("MQ_CCDT_URL", "absent/ccdt.json?sig=S3CRET")],
        &[("MQ_CCDT_URL", "absent"), ("MQ_TLS_KEY_REPOSITORY_PASSWORD_FILE", "S3CRET")],
        &[("MQ_CCDT_URL", "absent"), ("MQ_USER", "app"), ("MQ_PASSWORD_FILE", "/S3CRET+b/64==")],
    ] {
        let options =
            ConnectOptions::from_variables(variables.iter().copied()).unwrap().library(mqi_stub::library());
        let shown = format!("{options:?} {:?} {:?}", options.explain(), options.connect().unwrap_err());
        assert!(!shown.contains("S3CRET"), "{shown}");
    }
}

#[test]
fn a_table_that_is_being_written_is_waited_for_at_a_reconnect() {
    side_by_side([None, Some(""), Some("{ \"chan")], |meanwhile| {
        let cluster = single();
        let (path, conn) = (cluster.ccdt_path(), cluster.connect_options().retry(brisk()).connect().unwrap());
        let (table, events) = (std::fs::read(&path).unwrap(), conn.events());
        meanwhile.map_or_else(|| std::fs::remove_file(&path), |text| std::fs::write(&path, text)).unwrap();
        cluster.cut_connections("QM1");
        await_event(&events, |event| event.to_string().contains("CCDT").then_some(()));
        std::fs::write(&path, table).unwrap();
        assert_eq!(await_reconnected(&events), "QM1");
    });
}
