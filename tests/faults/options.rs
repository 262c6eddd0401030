//! What MQCONNX is sent for each option.

use std::time::Duration;

use mqi::sys::*;
use mqi::*;
use mqi_stub::{ClientLevel, Cluster, ConnectRecord, QueueDefinition, Quirks};

use crate::rig::*;
use crate::support::*;

const RECONNECTION: i32 = MQCNO_RECONNECT | MQCNO_RECONNECT_Q_MGR | MQCNO_RECONNECT_DISABLED;

fn sent(cluster: &Cluster, options: ConnectOptions) -> ConnectRecord {
    options.connect().unwrap();
    cluster.connects().pop().unwrap()
}

#[test]
fn nothing_is_sent_that_was_not_asked_for() {
    let cluster = single();
    let plain = sent(&cluster, cluster.connect_options());
    assert_eq!((plain.version, plain.options & RECONNECTION, plain.application), (6, 0, None));
    assert!(
        plain.mqcd.is_none()
            && plain.mqbno.is_none()
            && plain.mqsco.is_none()
            && plain.mqcsp_version.is_none()
    );
}

#[test]
fn raw_options_add_up() {
    let cluster = single();
    let bits = [MQCNO_ACCOUNTING_MQI_ENABLED, MQCNO_ACCOUNTING_Q_ENABLED];
    let options = cluster.connect_options().raw_options(bits[0]).raw_options(bits[1]);
    assert_eq!(sent(&cluster, options).options & (bits[0] | bits[1]), bits[0] | bits[1]);
}

#[test]
fn each_option_raises_the_version_only_as_far_as_it_needs() {
    let cluster = Cluster::builder().user("app", "pw").token("jwt").build().unwrap();
    let base = by_hosts(&cluster, &["QM1"]).user("app", "pw");
    let user = sent(&cluster, base.clone());
    assert_eq!(
        (user.version, user.mqcsp_version, user.user.as_deref(), user.password.as_deref()),
        (5, Some(1), Some("app"), Some("pw"))
    );
    let token = sent(&cluster, base.clone().token("jwt\n"));
    assert_eq!((token.mqcsp_version, token.token.as_deref(), token.user), (Some(3), Some("jwt"), None));
    let keyed = sent(&cluster, base.clone().initial_key("key"));
    assert_eq!((keyed.mqcsp_version, keyed.initial_key.as_deref()), (Some(2), Some("key")));
    let named = sent(&cluster, base.clone().application_name("payments"));
    assert_eq!((named.version, named.application.as_deref()), (7, Some("payments")));
    assert_eq!(sent(&cluster, base.balancing(Balancing::simple())).version, 8);
}

#[test]
fn channel_settings_arrive() {
    let cluster = single();
    let options = by_hosts(&cluster, &["QM1"])
        .heartbeat(Duration::from_secs(20))
        .max_message_length(1000)
        .local_address("127.0.0.1");
    let record = sent(&cluster, options.compression([Compression::ZlibFast, Compression::None]));
    let channel = record.mqcd.unwrap();
    assert_eq!(
        (record.version, channel.Version, channel.HeartbeatInterval, channel.MaxMsgLength),
        (5, 9, 20, 1000)
    );
    assert_eq!(channel.MsgCompList[..3], [MQCOMPRESS_ZLIBFAST, MQCOMPRESS_NONE, MQCOMPRESS_NOT_AVAILABLE]);
    assert_eq!(channel.LocalAddress.trim_ascii_end(), b"127.0.0.1");
    assert_eq!(record.connection_name, Some(format!("127.0.0.1({})", cluster.address("QM1").port())));
}

#[test]
fn each_reconnect_mode_and_balancing_rule_has_its_value() {
    let cluster = single();
    for (mode, bits) in [
        (Reconnect::AsConfigured, 0),
        (Reconnect::AnyQueueManager, 0x0100_0000),
        (Reconnect::SameQueueManager, 0x0400_0000),
        (Reconnect::Disabled, 0x0200_0000),
    ] {
        assert_eq!(sent(&cluster, cluster.connect_options().reconnect(mode)).options & RECONNECTION, bits);
    }
    for (balancing, expected) in [
        (Balancing::simple(), (0, -1, 0)),
        (Balancing::request_reply().timeout(Duration::from_secs(40)), (1, 40, 0)),
        (Balancing::simple().timeout(BalanceTimeout::Never).ignore_transactions(), (0, -2, 1)),
        (Balancing::simple().timeout(BalanceTimeout::Immediate), (0, 0, 0)),
    ] {
        let bno = sent(&cluster, cluster.connect_options().balancing(balancing)).mqbno.unwrap();
        assert_eq!((bno.ApplType, bno.Timeout, bno.Options), expected);
    }
}

#[test]
fn what_does_not_fit_is_refused_before_any_call() {
    let cluster = single();
    let (table, hosts) = (|| cluster.connect_options(), || by_hosts(&cluster, &["QM1"]));
    let timeout = |timeout: Duration| table().balancing(Balancing::simple().timeout(timeout));
    let long_list = ["a-long-host-name.example:1414"; 10].join(",");
    for (options, cause) in [
        (table().queue_manager("Q".repeat(49)), "queue manager name is 49 bytes"),
        (table().application_name("n".repeat(29)), "application name is 29 bytes"),
        (table().user("app", "p".repeat(257)), "password is 257 bytes"),
        (table().token(" "), "token is empty"),
        (table().token("jwt").balancing(Balancing::simple()), "cannot balance"),
        (table().heartbeat(Duration::from_secs(5)), "a heartbeat needs hosts"),
        (table().tls(Tls::new().peer_name("CN=x")), "peer name needs hosts"),
        (table().hosts("a").channel(CHANNEL), "would ignore the CCDT"),
        (table().raw_options(MQCNO_HANDLE_SHARE_NONE), "raw options"),
        (table().retry(RetryPolicy::new().attempt_timeout(Duration::ZERO)), "attempt timeout"),
        (table().obey_every_stop().retry(brisk().wait_for_restart()), "contradict"),
        (table().silence_limit(Duration::ZERO), "silence limit"),
        (timeout(Duration::from_millis(1500)), "whole seconds"),
        (timeout(Duration::from_secs(1_000_000_000)), "up to 999999999"),
        (ConnectOptions::new("QM1").hosts("a"), "need a channel"),
        (
            ConnectOptions::new("QM1").binding(Binding::Local).balancing(Balancing::simple()),
            "local bindings cannot use balancing",
        ),
        (hosts().channel("C".repeat(21)), "channel name is 21 bytes"),
        (hosts().tls(Tls::new().cipher(" ")), "cipher is empty"),
        (hosts().max_message_length(200 << 20), "size limit"),
        (hosts().hosts(long_list).reconnect(Reconnect::AnyQueueManager), "host list is 309 bytes"),
    ] {
        let error = options.connect().unwrap_err();
        assert!(
            error.kind() == ErrorKind::InvalidInput && error.to_string().contains(cause),
            "{cause}: {error}"
        );
    }
    assert!(cluster.connects().is_empty());
}

#[test]
fn a_client_that_is_too_old_fails_rather_than_dropping_the_option() {
    let cluster = Cluster::builder().client_level(ClientLevel::V9_2).build().unwrap();
    let options = || by_hosts(&cluster, &["QM1"]).application_name("old");
    options().connect().unwrap();
    for too_new in [
        options().balancing(Balancing::simple()),
        options().token("t"),
        options().tls(Tls::new().key_repository_password("x")),
    ] {
        let error = too_new.connect().unwrap_err();
        assert!(error.kind() == ErrorKind::Fatal && error.to_string().contains("too old"), "{error}");
    }
}

#[test]
fn a_faulty_stanza_fails_a_connect_that_asked_for_balancing() {
    for quirks in Quirks::readings() {
        let cluster = Cluster::builder()
            .quirks(quirks)
            .client_ini("ApplicationDefaults:\n Type=Nonsense\n BalanceTimeout=1\n")
            .build()
            .unwrap();
        let error = cluster.connect_options().balancing(Balancing::request_reply()).connect().unwrap_err();
        assert_eq!((error.reason(), cluster.live_connections()), (Some(Reason(MQRC_BNO_ERROR)), 0));
    }
}

// The only test that makes a TLS connection, since these settings are the whole process's.
#[test]
fn tls_settings_arrive_and_a_second_key_repository_is_reported() {
    let cluster = single();
    let folder = tempfile::tempdir().unwrap();
    let [a, b, password] = ["a", "b", "password"].map(|name| folder.path().join(name).display().to_string());
    for file in [&format!("{a}.kdb"), &b, &password] {
        std::fs::write(file, "stash\n").unwrap();
    }
    let with = |repository: &str, label: &str| {
        let tls = Tls::new()
            .key_repository(repository)
            .key_repository_password_file(&password)
            .certificate_label(label)
            .peer_name("CN=QM1")
            .key_reset_bytes(40_000)
            .https_key_store("/keys/web.p12");
        by_hosts(&cluster, &["QM1"]).tls(tls).connect()
    };
    let first = with(&a, "one").unwrap();
    let record = cluster.connects().pop().unwrap();
    assert_eq!(
        record.mqsco.map(|tls| (tls.Version, tls.KeyResetCount, tls.HTTPSKeyStoreLength)),
        Some((7, 40_000, 13))
    );
    let settings = [
        record.cipher,
        record.key_repository,
        record.key_repository_password,
        record.certificate_label,
        record.peer_name,
    ];
    assert_eq!(settings.map(Option::unwrap), ["ANY_TLS12_OR_HIGHER", &a, "stash", "one", "CN=QM1"]);

    let second = with(&a, "two").unwrap();
    let conflict = with(&b, "one").unwrap_err().to_string();
    assert!(conflict.contains(&a) && conflict.contains(&b), "{conflict}");
    drop((first, second));
    with(&b, "one").unwrap();
}

#[test]
fn no_secret_shows_in_debug_output_errors_or_the_log() {
    const SECRET: &str = "s3cr3t-value";
    record_log();
    let cluster = Cluster::builder().user("app", "right").build().unwrap();
    let hosts = || by_hosts(&cluster, &["QM1"]).retry(brisk().connect(Limit::Retries(1)));
    let mut shown = format!("{:?} {:?}", Credentials::user("app", SECRET), Credentials::token(SECRET));
    for options in [
        hosts().user("app", SECRET),
        hosts().user("app", SECRET.repeat(30)),
        hosts().user("app", format!("{SECRET}\0")),
        hosts().token(SECRET),
        hosts().initial_key(SECRET),
        hosts().credentials_from(|| Ok(Credentials::token(SECRET))),
        hosts().tls(Tls::new().key_repository_password(SECRET).cipher("")),
        cluster.connect_options().ccdt_url(format!("file://app:{SECRET}@/no/such/table.json")),
    ] {
        let error = options.connect().unwrap_err();
        shown += &format!(
            "{options:?} {options:#?} {} {error} {error:?} {:?}",
            toml::to_string(&options).unwrap(),
            error.attempts()
        );
    }
    shown += &format!("{:?}", hosts().hosts(format!("tcp://app:{SECRET}@a:1414")).connect());
    assert!(!shown.contains(SECRET), "{shown}");

    let conn = hosts().user("app", "right").connect().unwrap();
    let events = conn.events();
    cluster.cut_connections("QM1");
    await_reconnected(&events);
    assert!(!format!("{conn:?} {:?}", conn.options()).contains("right"));
    assert!(was_logged(&["reconnected"]) && !was_logged(&[SECRET]));
}

#[test]
fn a_queues_defaults_never_make_a_put_unconfirmed_and_its_binding_can_be_overridden() {
    let cluster = Cluster::uniform(2).unwrap();
    cluster.define_queue(QueueDefinition::local(Q1).asynchronous_puts().max_depth(0));
    cluster.define_queue(QueueDefinition::local("BOUND").cluster_bind_on_open());
    let conn = cluster.connect_options().reconnect(Reconnect::AnyQueueManager).connect().unwrap();
    assert_eq!(conn.put_one(Q1, "x").unwrap_err().reason(), Some(Reason::Q_FULL));
    assert!(conn.open_output("BOUND").unwrap_err().to_string().contains("bind on open"));
    conn.open("BOUND", &OpenOptions::new().output().bind(Bind::NotFixed)).unwrap();
}
