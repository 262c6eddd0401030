use std::collections::HashMap;
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::time::Duration;

use mqi::headers::Header;
use mqi::pcf::Parameter;
use mqi::sys::*;
use mqi::*;

use crate::lane::{Lane, open, unique_name};
use crate::support::*;

struct Service {
    requests: Queue,
    replies: Queue,
    backouts: Queue,
    lane: Lane,
}

impl Service {
    fn new(threshold: i32) -> Self {
        let lane = Lane::new();
        let conn = lane.connect();
        let backouts = lane.queue(&conn);
        let name = lane.define([
            Parameter::int(MQIA_BACKOUT_THRESHOLD, threshold),
            Parameter::text(MQCA_BACKOUT_REQ_Q_NAME, backouts.name()),
        ]);
        Self { requests: open(&conn, &name), replies: lane.queue(&conn), backouts, lane }
    }

    fn responder(&self) -> Responder {
        Responder::new(
            self.lane.options().application_name("responder").connect().unwrap(),
            self.requests.name(),
        )
        .unwrap()
    }

    fn ask(&self, request: impl Into<Message>) -> MessageId {
        self.requests.put_with(request.into(), &PutOptions::new().reply_to(&self.replies)).unwrap()
    }

    fn reply(&self) -> Message {
        self.replies.get(PATIENCE).unwrap().unwrap()
    }

    /// The reason and the original text of the next message on the backout queue.
    fn moved(&self) -> (Reason, String) {
        let message = self.backouts.get(PATIENCE).unwrap().unwrap();
        let mut headers = message.headers();
        let Some(Ok(Header::DeadLetter(header))) = headers.next() else { panic!("{message:?}") };
        assert_eq!((header.destination_queue, header.put_date.len()), (self.requests.name(), 8));
        assert_eq!(
            (&*message.context().application_name, &*header.put_application_name),
            ("mqi-tests", "responder")
        );
        assert_eq!(message.expiry(), Expiry::NEVER);
        (header.reason, String::from_utf8(headers.remaining().1.to_vec()).unwrap())
    }
}

type Tries = Arc<Mutex<HashMap<String, u32>>>;

fn fussy(tries: &Tries) -> impl Fn(&Message) -> Result<String, BoxError> + use<> {
    let tries = Arc::clone(tries);
    move |request| {
        let text = request.text()?.into_owned();
        *tries.lock().unwrap().entry(text.clone()).or_default() += 1;
        match &*text {
            "error" => Err("refused".into()),
            "panic" => panic!("bad request"),
            _ => Ok(text),
        }
    }
}

#[test]
fn a_reply_honours_the_requests_options() {
    let service = Service::new(0);
    let _serving = Serving::start(service.responder(), |request| Ok(request.clone()));
    let (correlation, lifetime) = (MessageId([5; 24]), Expiry::after(Duration::from_secs(600)).unwrap());
    let request = Message::from("x").with_correlation_id(correlation).with_expiry(lifetime);

    let id = service.ask(request.clone().persistent().with_priority(6));
    let reply = service.reply();
    assert!(reply.id() != id && reply.reply_to().is_none());
    assert_eq!(
        (reply.correlation_id(), reply.expiry(), reply.report()),
        (id, Expiry::NEVER, Report::empty())
    );
    assert_eq!((reply.persistence(), reply.priority()), (Persistence::Persistent, Some(6)));

    let passing = Report::PASS_MESSAGE_ID
        | Report::PASS_CORRELATION_ID
        | Report::PASS_DISCARD_AND_EXPIRY
        | Report::DISCARD;
    let id = service.ask(request.with_report(passing | Report::SUCCESS));
    let reply = service.reply();
    assert_eq!((reply.id(), reply.correlation_id(), reply.report()), (id, correlation, Report::DISCARD));
    assert!(
        reply.persistence() == Persistence::NotPersistent
            && (540..=600).contains(&reply.expiry().duration().unwrap().as_secs())
    );
    assert_eq!(service.reply().feedback(), Feedback::SUCCEEDED);
}

#[test]
fn a_failing_request_gets_its_tries_and_is_then_moved() {
    for (threshold, expected) in [(3, 3), (0, 5)] {
        let (service, tries) = (Service::new(threshold), Tries::default());
        let _serving = Serving::start(service.responder(), fussy(&tries));
        for text in ["error", "panic"] {
            service.ask(Message::from(text).with_expiry(Expiry::after(PATIENCE).unwrap()));
            assert_eq!(service.moved(), (Reason(MQRC_BACKOUT_THRESHOLD_REACHED), text.to_owned()));
            assert_eq!(tries.lock().unwrap()[text], expected);
            service.ask("fine");
            assert_eq!(service.reply().body(), b"fine");
        }
    }
}

#[test]
fn a_requester_that_asks_for_it_hears_of_the_failure() {
    let service = Service::new(1);
    let _serving = Serving::start(service.responder(), fussy(&Tries::default()));
    let mut requester = Requester::new(&service.lane.connect(), service.requests.name()).unwrap();
    let error = requester.request(Message::from("error").with_report(Report::FAILURE)).unwrap_err();
    assert!(error.to_string().contains("could not act"), "{error}");
}

#[test]
fn a_request_whose_reply_can_never_be_delivered_is_moved_and_one_that_must_wait_holds_up_no_other() {
    for batch in [1, 8] {
        let service = Service::new(2);
        let full = service.lane.queue(&service.lane.connect());
        full.set(attributes::PUT_INHIBITED, true).unwrap();
        service.requests.put("no address").unwrap();
        service.requests.put(Message::from("gone").with_reply_to(unique_name()).unwrap()).unwrap();
        service.ask("fine");
        for text in ["first", "next"] {
            service.requests.put(Message::from(text).with_reply_to(full.name()).unwrap()).unwrap();
        }
        service.ask("last");
        let _serving = Serving::upper_case(service.responder().batch(batch));
        for (reason, text) in [(MQRC_MISSING_REPLY_TO_Q, "no address"), (MQRC_UNKNOWN_OBJECT_NAME, "gone")] {
            assert_eq!(service.moved(), (Reason(reason), text.to_owned()));
        }
        assert_eq!([(); 2].map(|()| service.reply().into_body()), [b"FINE", b"LAST"]);
        full.set(attributes::PUT_INHIBITED, false).unwrap();
        assert_eq!([(); 2].map(|()| next_text(&full)), ["FIRST", "NEXT"]);
    }
}

#[test]
fn one_bad_request_does_not_drag_its_batch_along() {
    for threshold in [1, 2] {
        let service = Service::new(threshold);
        let texts = ["a", "b", "error", "c", "panic", "d"];
        texts.iter().for_each(|text| _ = service.ask(*text));
        let serving = Serving::start(service.responder().batch(10), fussy(&Tries::default()));
        assert_eq!([(); 4].map(|()| service.reply().into_body()), [b"a", b"b", b"c", b"d"]);
        assert_eq!([(); 2].map(|()| service.moved().1), ["error", "panic"]);
        serving.stop().unwrap();
        assert_eq!((drain(&service.replies).len(), service.backouts.browse().count()), (0, 0));
    }
}

#[test]
fn a_request_that_has_crashed_the_program_again_and_again_is_not_handled() {
    let service = Service::new(1);
    service.ask("crash");
    let mut conn = service.lane.connect();
    let queue = open(&conn, &service.requests.name());
    (0..11).for_each(|_| drop(conn.begin().get(&queue, NO_WAIT).unwrap().unwrap()));
    let tries = Tries::default();
    let _serving = Serving::start(service.responder(), fussy(&tries));
    assert_eq!((service.moved().1, tries.lock().unwrap().len()), ("crash".to_owned(), 0));
}

#[test]
fn workers_run_at_once_and_finish_their_requests_at_shutdown() {
    let service = Service::new(0);
    let (all_busy, (sender, steps)) = (Barrier::new(3), mpsc::channel());
    let responder = service
        .responder()
        .workers(3)
        .on_step(move |step| _ = matches!(step, Step::Answered { .. }).then(|| sender.send(())));
    let shutdown = responder.canceller();
    (0..4).for_each(|_| _ = service.ask("x"));
    let handler = |_: &Message| {
        all_busy.wait();
        shutdown.cancel();
        Ok("done")
    };
    responder.serve(handler).unwrap();
    assert_eq!(
        (steps.iter().count(), drain(&service.replies).len(), drain(&service.requests).len()),
        (3, 3, 1)
    );
}

#[test]
fn what_a_handler_puts_is_committed_with_its_reply_and_never_with_a_move() {
    for batch in [1, 8] {
        let service = Service::new(1);
        let audit = service.lane.queue(&service.lane.connect());
        audit.set(attributes::PUT_INHIBITED, true).unwrap();
        ["a", "error", "b"].iter().for_each(|text| _ = service.ask(*text));
        let (responder, tries, name) = (service.responder().batch(batch), Tries::default(), audit.name());
        let (shutdown, handler) = (responder.canceller(), fussy(&tries));
        let responder = responder.on_step(move |step| {
            _ = matches!(step, Step::HandlerFailed { .. })
                .then(|| audit.set(attributes::PUT_INHIBITED, false))
        });
        let audit = service.lane.connect().open_input(&name).unwrap();
        let serving = std::thread::spawn(move || {
            // An error type of the program's own must not hide that the queue was only inhibited.
            responder.serve_in(|request, tx| {
                tx.put_one(&name, request.body())
                    .map_err(|error| error.to_string().into())
                    .and_then(|_| handler(request))
            })
        });
        assert_eq!(
            ([(); 2].map(|()| service.reply().into_body()), service.moved().1),
            ([b"a".to_vec(), b"b".to_vec()], "error".to_owned())
        );
        shutdown.cancel();
        serving.join().unwrap().unwrap();
        assert_eq!(drain(&audit), ["a", "b"]);
    }
}

#[test]
fn a_transaction_can_reply_by_itself() {
    let service = Service::new(0);
    let id = service.ask("ping");
    let mut conn = service.lane.connect();
    let requests = conn.open_input(service.requests.name()).unwrap();
    conn.transaction(|tx| tx.get(&requests, NO_WAIT).and_then(|request| tx.reply(&request.unwrap(), "pong")))
        .unwrap();
    assert_eq!(service.reply().correlation_id(), id);
}
