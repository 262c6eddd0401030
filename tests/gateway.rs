//! The gateway example, driven over real HTTP while its queue manager fails.

#[path = "../examples/gateway/failure.rs"]
mod failure;
#[path = "../examples/gateway/routes.rs"]
mod routes;

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use mqi::{Cancel, Reconnect, Responder, RetryPolicy};
use mqi_stub::{Cluster, Fault, QueueDefinition, Verb};
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

const MESSAGES: &str = "DEV.QUEUE.1";
const REQUESTS: &str = "DEV.QUEUE.2";
const MARKERS: &str = "DEV.QUEUE.3";
const MAX_BODY: usize = 1000;
const PATIENT: Duration = Duration::from_secs(30);

struct Gateway {
    address: String,
    client: ureq::Agent,
    stop: Cancel,
    _runtime: Runtime,
    cluster: Cluster,
}

impl Drop for Gateway {
    fn drop(&mut self) {
        self.stop.cancel();
    }
}

#[derive(Debug)]
struct Answer {
    status: u16,
    retry_after: bool,
    body: String,
}

impl Answer {
    fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    fn is_failure(&self, status: u16, words: &str) {
        assert_eq!((self.status, self.retry_after), (status, status == 503), "{self:?}");
        assert!(self.json()["error"].as_str().unwrap().contains(words), "{self:?}");
    }
}

impl From<ureq::http::Response<ureq::Body>> for Answer {
    fn from(mut response: ureq::http::Response<ureq::Body>) -> Self {
        Self {
            status: response.status().as_u16(),
            retry_after: response.headers().contains_key("retry-after"),
            body: response.body_mut().read_to_string().unwrap(),
        }
    }
}

impl Gateway {
    fn start(reconnect: Reconnect, timeout: Duration) -> Self {
        let (cluster, runtime) = (Cluster::single().unwrap(), Runtime::new().unwrap());
        let settings = routes::Settings {
            queue: MESSAGES.into(),
            request_queue: REQUESTS.into(),
            marker_queue: MARKERS.into(),
            model: "DEV.APP.MODEL.QUEUE".into(),
            timeout,
            max_body: MAX_BODY,
        };
        let stop = Cancel::new();
        let options = cluster.connect_options().reconnect(reconnect).cancel_with(&stop);
        let router = runtime.block_on(routes::router(options, settings)).unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(axum::serve(listener, router).into_future());
        let client = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        Self { address, client, stop, _runtime: runtime, cluster }
    }

    fn post(&self, route: &str, body: &str) -> Answer {
        self.client
            .post(format!("{}{route}", self.address))
            .content_type("text/plain")
            .send(body)
            .unwrap()
            .into()
    }

    fn health(&self) -> Answer {
        self.client.get(format!("{}/health", self.address)).call().unwrap().into()
    }

    fn stored(&self) -> Vec<String> {
        self.cluster.messages("QM1", MESSAGES).iter().map(|message| message.text()).collect()
    }

    fn start_responder(&self) {
        let options = self.cluster.connect_options().retry(RetryPolicy::new().wait_for_restart());
        let responder = Responder::new(options.cancel_with(&self.stop).connect().unwrap(), REQUESTS).unwrap();
        thread::spawn(|| responder.serve(|request| Ok(request.text()?.to_uppercase())));
    }

    /// Posts to both routes from several clients, through four restarts. Gives each route, body and answer.
    fn drive_through_restarts(&self) -> Vec<(&'static str, String, Answer)> {
        self.start_responder();
        let (answers, done) = (Mutex::new(Vec::new()), Cancel::new());
        let let_traffic_pass = || {
            let before = answers.lock().unwrap().len();
            self.cluster.wait_until(|_| answers.lock().unwrap().len() >= before + 60);
        };
        thread::scope(|scope| {
            for (client, route) in ["/messages", "/requests"].repeat(3).into_iter().enumerate() {
                let (answers, done) = (&answers, &done);
                scope.spawn(move || {
                    for number in (0..1500).take_while(|_| !done.wait(Duration::from_millis(2))) {
                        let body = format!("client {client} number {number}");
                        let answer = self.post(route, &body);
                        answers.lock().unwrap().push((route, body, answer));
                    }
                });
            }
            for end in [Cluster::kill, Cluster::kill, Cluster::stop_immediately, Cluster::kill] {
                let_traffic_pass();
                end(&self.cluster, "QM1");
                self.cluster.wait_until(|_| self.health().status == 503);
                self.cluster.start("QM1");
            }
            let_traffic_pass();
            done.cancel();
        });
        answers.into_inner().unwrap()
    }
}

#[test]
fn with_reconnection_clients_see_no_error_and_each_message_is_stored_once() {
    for reconnect in [Reconnect::SameQueueManager, Reconnect::AsConfigured] {
        let gateway = Gateway::start(reconnect, PATIENT);
        let mut accepted = Vec::new();
        for (route, body, answer) in gateway.drive_through_restarts() {
            if route == "/messages" {
                assert_eq!(answer.status, 202, "{reconnect:?}: {answer:?}");
                accepted.push(body);
            } else {
                assert_eq!((answer.status, answer.body), (200, body.to_uppercase()), "{reconnect:?}");
            }
        }
        let mut stored = gateway.stored();
        stored.sort();
        accepted.sort();
        assert!(!accepted.is_empty());
        assert_eq!(stored, accepted);

        gateway.cluster.wait_until(|_| gateway.health().status == 200);
        let health = &gateway.health().json()["messages"];
        assert_eq!(
            (health["state"].as_str(), health["queue_manager"].as_str()),
            (Some("connected"), Some("QM1"))
        );
        assert!(health["reconnects"].as_u64() >= Some(1), "{health}");
    }
}

#[test]
fn without_reconnection_clients_see_errors() {
    let gateway = Gateway::start(Reconnect::Disabled, PATIENT);
    let answers = gateway.drive_through_restarts();
    for route in ["/messages", "/requests"] {
        assert!(answers.iter().any(|(other, _, answer)| *other == route && answer.status == 503));
        gateway.post(route, "too late").is_failure(503, "lost its connection");
    }
    assert_eq!(gateway.health().json()["messages"]["state"], "ended");
}

#[test]
fn an_interrupted_commit_is_settled_either_way() {
    for fault in [Fault::CutBefore, Fault::CutAfter, Fault::CutDuring(Duration::from_millis(200))] {
        let (gateway, commits) = (Gateway::start(Reconnect::SameQueueManager, PATIENT), AtomicUsize::new(0));
        gateway.cluster.intercept(move |call| match call.verb {
            Verb::Commit if commits.fetch_add(1, SeqCst) == 0 => fault,
            _ => Fault::Pass,
        });
        let answer = gateway.post("/messages", "payment");
        assert_eq!((answer.status, gateway.stored()), (202, vec!["payment".to_owned()]), "{fault:?}");
        let id = mqi::MessageId(gateway.cluster.messages("QM1", MESSAGES)[0].md.MsgId);
        assert_eq!(answer.json()["id"], id.to_string());
    }
}

#[test]
fn an_unknown_outcome_is_502() {
    let gateway = Gateway::start(Reconnect::Disabled, PATIENT);
    gateway.cluster.intercept(|call| if call.verb == Verb::Commit { Fault::CutAfter } else { Fault::Pass });
    gateway.post("/messages", "payment").is_failure(502, "the outcome is unknown");
    assert_eq!(gateway.stored(), ["payment"]);
}

#[test]
fn an_oversized_body_is_413() {
    let gateway = Gateway::start(Reconnect::SameQueueManager, PATIENT);
    assert_eq!(gateway.post("/messages", &"x".repeat(MAX_BODY)).status, 202);
    for (route, queue) in [("/messages", MESSAGES), ("/requests", REQUESTS)] {
        gateway.post(route, &"x".repeat(MAX_BODY + 1)).is_failure(413, "larger than 1000 bytes");
        gateway.cluster.define_queue(QueueDefinition::local(queue).max_length(3));
        gateway.post(route, "four").is_failure(413, "MQRC_MSG_TOO_BIG_FOR_Q");
    }
}

#[test]
fn a_full_queue_is_503() {
    let gateway = Gateway::start(Reconnect::SameQueueManager, PATIENT);
    gateway.cluster.define_queue(QueueDefinition::local(MESSAGES).max_depth(1));
    assert_eq!(gateway.post("/messages", "first").status, 202);
    gateway.post("/messages", "second").is_failure(503, "the queue is full");
    assert_eq!(gateway.stored(), ["first"]);
}

#[test]
fn a_timeout_is_504_and_leaves_no_put_behind() {
    let gateway = Gateway::start(Reconnect::SameQueueManager, Duration::from_millis(500));
    gateway.post("/requests", "anyone?").is_failure(504, "no answer");

    gateway.cluster.kill("QM1");
    gateway.post("/messages", "abandoned").is_failure(504, "no answer in 500ms");
    assert_eq!(gateway.health().json()["messages"]["state"], "reconnecting");
    gateway.cluster.start("QM1");
    gateway.cluster.wait_until(|_| gateway.health().status == 200);
    assert_eq!(gateway.post("/messages", "next").status, 202);
    assert_eq!(gateway.stored(), ["next"]);
}

#[test]
fn metrics_are_served_for_prometheus() {
    let gateway = Gateway::start(Reconnect::SameQueueManager, PATIENT);
    assert_eq!(gateway.post("/messages", "counted").status, 202);
    let answer = Answer::from(gateway.client.get(format!("{}/metrics", gateway.address)).call().unwrap());
    let is_count = |line: &str| line.starts_with("messaging_client_sent_messages") && line.contains(MESSAGES);
    assert!(answer.body.lines().any(is_count), "{answer:?}");
}
