//! The metrics. They have a test program to themselves, since a process has one recorder.

mod support;

use metrics_exporter_prometheus::PrometheusBuilder;
use mqi::{Failure, Message, Service};
use mqi_stub::Cluster;
use support::eventually;

#[test]
fn messages_backouts_moves_and_outages_are_counted() {
    let metrics = PrometheusBuilder::new().install_recorder().unwrap();
    let total = |name: &str, label: &str| -> f64 {
        let is_wanted = |line: &&str| line.split(['{', ' ']).next() == Some(name) && line.contains(label);
        metrics
            .render()
            .lines()
            .filter(is_wanted)
            .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
            .sum()
    };
    let cluster = Cluster::single().unwrap();
    let conn = cluster.connect_options().connect().unwrap();
    let output = conn.open_output("DEV.QUEUE.1").unwrap();
    for text in ["good", "bad", "good"] {
        output.put(Message::from(text).persistent()).unwrap();
    }
    conn.put_one("NO.SUCH.QUEUE", "lost").unwrap_err();
    conn.open_topic("dev/prices").unwrap().publish("1").unwrap();
    let dynamic = conn.open_input("DEV.APP.MODEL.QUEUE").unwrap();
    conn.put_one(dynamic.name(), "reply").unwrap();
    for (label, count) in
        [("DEV.QUEUE.1", 3.0), ("UNKNOWN_OBJECT_NAME", 1.0), ("(topic)", 1.0), ("(temporary)", 1.0)]
    {
        assert_eq!(total("messaging_client_sent_messages", label), count, "{label}");
    }
    dynamic.get(std::time::Duration::ZERO).unwrap().unwrap();
    assert_eq!(total("messaging_client_consumed_messages", "(temporary)"), 1.0);

    let service = Service::new(cluster.connect_options().connect().unwrap(), "DEV.QUEUE.1").unwrap();
    let handler = |message: &Message| {
        if message.body() == b"bad" { Err(Failure::reject("bad").into()) } else { Ok(()) }
    };
    let running = service.spawn(move |service| service.serve(handler));
    let running = running.unwrap();
    eventually(|| total("messaging_process_duration_count", "DEV.QUEUE.1") == 3.0);
    eventually(|| total("mqi_service_ready", "DEV.QUEUE.1") == 1.0);
    assert_eq!(total("messaging_process_duration_count", "error_type"), 1.0);
    eventually(|| total("mqi_moved_messages", "DEV.QUEUE.1") == 1.0);
    assert_eq!(total("mqi_backouts", ""), 1.0);

    let second = Service::with_options(&cluster.connect_options(), "DEV.QUEUE.1");
    let second = second.spawn(|service| service.serve(|_| Ok(()))).unwrap();
    eventually(|| total("mqi_service_ready", "DEV.QUEUE.1") == 2.0);
    second.stop().unwrap();
    assert_eq!(total("mqi_service_ready", "DEV.QUEUE.1"), 1.0);
    cluster.mqsc("ALTER QL(DEV.QUEUE.1) GET(DISABLED)").unwrap();
    eventually(|| total("mqi_service_paused", "DEV.QUEUE.1") == 1.0);
    running.stop().unwrap();
    assert_eq!(["mqi_service_ready", "mqi_service_paused"].map(|name| total(name, "DEV.QUEUE.1")), [0.0; 2]);

    eventually(|| total("mqi_connections", "\"connected") == 1.0);
    cluster.kill("QM1");
    std::thread::scope(|scope| {
        scope.spawn(|| output.put("waits"));
        eventually(|| total("mqi_connections", "reconnecting") == 1.0);
        assert_eq!(total("mqi_connections", "\"connected"), 0.0);
        cluster.start("QM1");
    });
    eventually(|| total("mqi_reconnects", "") == 1.0 && total("mqi_outage_duration_count", "") == 1.0);
    drop((output, dynamic, conn));
    eventually(|| total("mqi_connections", "") == 0.0);
}
