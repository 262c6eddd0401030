use std::time::Duration;

use mqi::*;
use mqi_stub::Cluster;

fn read(text: &str) -> Result<ConnectOptions, String> {
    toml::from_str(text).map_err(|error| error.message().to_owned())
}

#[test]
fn a_file_gives_the_same_options_as_code_and_connects() {
    let cluster = Cluster::builder().user("app", "pw").build().unwrap();
    let address = cluster.address("QM1");
    let from_file = read(&format!(
        r#"
        queue_manager = "QM1"
        hosts = "{address}"
        channel = "DEV.APP.SVRCONN"
        user = "app"
        password = "pw"
        heartbeat = "30s"
        reconnect = "any_queue_manager"
        compression = ["zlib_fast"]
        balancing = {{ type = "request_reply", timeout = "40s" }}
        [retry]
        connect = 3
        reconnect = "5m"
        backoff = {{ exponential = {{ first = "100ms", cap = "2s" }} }}
        "#
    ))
    .unwrap();
    let backoff = Backoff::Exponential { first: Duration::from_millis(100), cap: Duration::from_secs(2) };
    let from_code = ConnectOptions::new("QM1")
        .hosts(address.to_string())
        .channel("DEV.APP.SVRCONN")
        .user("app", "pw")
        .heartbeat(Duration::from_secs(30))
        .reconnect(Reconnect::AnyQueueManager)
        .compression([Compression::ZlibFast])
        .balancing(Balancing::request_reply().timeout(Duration::from_secs(40)))
        .retry(
            RetryPolicy::new()
                .connect(Limit::Retries(3))
                .reconnect(Limit::Deadline(Duration::from_secs(300)))
                .backoff(backoff),
        );
    assert_eq!(format!("{from_file:?}"), format!("{from_code:?}"));
    from_file.clone().library(mqi_stub::library()).connect().unwrap();

    let written = toml::to_string(&from_file).unwrap();
    assert!(!written.contains("pw"), "{written}");
    assert_eq!(format!("{:?}", read(&written).unwrap()), format!("{from_code:?}"));
}

#[test]
fn limits_are_words_counts_or_durations() {
    for (text, limit) in [
        ("'none'", Limit::None),
        ("' Forever '", Limit::Forever),
        ("'7'", Limit::Retries(7)),
        ("'1h 30m'", Limit::Deadline(Duration::from_secs(5400))),
    ] {
        assert_eq!(
            toml::from_str::<RetryPolicy>(&format!("reconnect = {text}")).unwrap(),
            RetryPolicy::new().reconnect(limit)
        );
    }
}

#[test]
fn mistakes_are_named() {
    for (text, cause) in [
        ("host = 'a'", "unknown field `host`"),
        ("[retry]\nretries = 1", "unknown field `retries`"),
        ("[tls]\nkeystore = 'a'", "unknown field `keystore`"),
        ("[balancing]\ntimeout = 40", "with its unit"),
        ("[retry]\nconnect = 'always'", "\"always\" is not"),
        ("[retry]\nconnect = -1", "-1"),
        ("heartbeat = 30", "needs its unit"),
        ("[retry]\nreconnect = '10M'", "write minutes as m"),
        ("password = 'x'", "needs a user"),
        ("user = 'a'\ntoken = 'x'", "not both"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.contains(cause), "{text}: {error}");
    }
    assert_eq!(read("user = 'a'\npassword = 123456").unwrap_err(), "a secret must be text; put it in quotes");
}

#[test]
fn hosts_can_be_a_list() {
    let hosts = |text: &str| toml::from_str::<ConnectOptions>(text).unwrap().explain().unwrap().hosts;
    assert_eq!(hosts(r#"hosts = ["a:1", "b(2)"]"#), [("a".to_owned(), 1), ("b".to_owned(), 2)]);
    assert_eq!(hosts(r#"hosts = ["a:1", "b(2)"]"#), hosts(r#"hosts = "a:1, b(2)""#));
}
