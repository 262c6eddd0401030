//! The questions, the stub's answers, and how to get an installation's. Answers give reason codes as numbers.

use std::error::Error;
use std::thread;
use std::time::Duration;

use mqi_stub::Quirks;
use mqi_sys::*;

use crate::relay::Relay;
use crate::session::{APPLICATION, Outcome, Session, Settings, Target, reason};

type Result<T = String> = std::result::Result<T, Box<dyn Error>>;

pub(crate) struct Experiment {
    pub question: &'static str,
    pub assumed: String,
    pub run: fn(&Target) -> Result,
}

pub(crate) fn all(quirks: Quirks) -> Vec<Experiment> {
    // With no `..`, a new quirk stops this compiling until it has an experiment.
    let Quirks {
        backed_out_repeats,
        empty_unit_is_backed_out,
        resends_interrupted_put,
        give_up_reason,
        idle_client_hears_break,
        selects_by_correlation_prefix,
        oversized_get_buffer_fails,
        bno_error_is_warning,
    } = quirks;
    let ask = |question, assumed: &str, run| Experiment { question, assumed: assumed.to_owned(), run };
    vec![
        ask(
            "What do two syncpoint puts give, after a reconnection has backed out work?",
            if backed_out_repeats { "2003, then 2003" } else { "2003, then 0" },
            puts_after_backout,
        ),
        ask(
            "What does a waiting syncpoint get give across a reconnection, with no work pending?",
            if empty_unit_is_backed_out { "2003" } else { "2033" },
            empty_unit_across_reconnection,
        ),
        ask(
            "Is a non-persistent put sent again when its answer is lost?",
            if resends_interrupted_put { "0, depth 2" } else { "0, depth 1" },
            interrupted_put,
        ),
        ask(
            "What follows when the event handler sets ReconnectDelay to -1?",
            &format!("the call gets {give_up_reason}, and the handler [2544, 2548, 2009]"),
            giving_up,
        ),
        ask(
            "Which events does an idle client get within 3 s of a break, with reconnection and without?",
            if idle_client_hears_break { "[2544, 2545] and [2009]" } else { "[] and []" },
            idle_break,
        ),
        ask(
            "Does a failed asynchronous put of a persistent message fail the commit?",
            "MQPUT 0, MQCMIT 2003, MQSTAT 2051 on that queue",
            |target| failed_asynchronous_put(target, MQPER_PERSISTENT),
        ),
        ask(
            "Does one of a non-persistent message?",
            "MQPUT 0, MQCMIT 0, MQSTAT 2051 on that queue",
            |target| failed_asynchronous_put(target, MQPER_NOT_PERSISTENT),
        ),
        ask(
            "What does a get give whose selector names a whole CorrelId, and one whose selector names its start?",
            if selects_by_correlation_prefix { "0 and 0" } else { "0 and 2033" },
            correlation_selectors,
        ),
        ask(
            "What does a get of a small message give, when its buffer exceeds the channel's limit?",
            if oversized_get_buffer_fails { "2010" } else { "0" },
            oversized_buffer,
        ),
        ask(
            "Is a faulty MQBNO a warning (1) or a failure (2)?",
            if bno_error_is_warning { "completion 1, reason 2602" } else { "completion 2, reason 2602" },
            faulty_balancing_options,
        ),
        ask(
            "Does MQSTAT name the queue manager while connected, with reconnection and without?",
            "yes and yes",
            status_while_connected,
        ),
        ask(
            "Does MQSTAT return in the event handler, while another thread is in a call on that shared handle?",
            "yes, with 0",
            status_during_another_threads_call,
        ),
        ask(
            "Which properties does a handle hold after it has got a message with `old`, then one with `new`?",
            r#"["new"]"#,
            reused_get_handle,
        ),
        ask(
            "Where is MQINQMP's cursor after the second of three properties gives 2469?",
            "on the second; the next is the third",
            cursor_after_value_too_big,
        ),
        ask(
            "What do a put, MQBACK and MQDISC give on a broken connection?",
            "MQPUT 2009, MQBACK 2009, MQDISC 2009",
            ending_a_broken_connection,
        ),
        ask(
            "Does a message over the channel's limit stay on its queue, and can it be browsed with no buffer?",
            "MQGET 2010, depth 1; browse 2079, length 100000",
            message_over_the_limit,
        ),
        ask(
            "What becomes of a temporary queue with one message, after a reconnection?",
            "the same name, depth 0",
            temporary_queue_after_reconnection,
        ),
        ask(
            "What is the backout count of a message whose get a reconnection backed out?",
            "1",
            backout_count_after_reconnection,
        ),
        ask(
            "What does a shared handle give after the thread that connected it has ended?",
            "0",
            orphaned_handle,
        ),
        ask(
            "Can another thread suspend a consuming connection, use it, and resume it?",
            "MQPUT 2500, suspend 0, MQPUT 0, resume 0, delivered true",
            suspension_from_another_thread,
        ),
        ask(
            "Can a call reach the next queue manager before the handler of the reconnected event has returned?",
            "no",
            call_before_reconnected_event,
        ),
        ask(
            "Why can a requester not be moved after a put, and after a get that gives 2033?",
            "Some(AwaitsReply), then Some(AwaitsReply)",
            empty_get_as_reply,
        ),
        ask(
            "Does MQSTAT tell a reconnectable connection from another? What does it give for each?",
            "Ok(0), Ok(0) and Ok(0), Ok(0)",
            status_of_reconnectability,
        ),
    ]
}

const SYNCPOINT: MQLONG = MQPMO_SYNCPOINT | MQPMO_SYNC_RESPONSE;
const NO_SYNCPOINT: MQLONG = MQPMO_NO_SYNCPOINT | MQPMO_SYNC_RESPONSE;
const USE: MQLONG = MQOO_INPUT_AS_Q_DEF | MQOO_BROWSE | MQOO_OUTPUT | MQOO_INQUIRE | MQOO_NO_READ_AHEAD;
const NARROW_CHANNEL: Settings = Settings { max_message_length: 1 << 16, ..Settings::PLAIN };

/// A connection through a relay, and its handle on a temporary queue that a direct connection keeps alive.
struct Rig {
    subject: Session,
    queue: MQHOBJ,
    relay: Relay,
    owner: Session,
    owners_queue: MQHOBJ,
}

impl Rig {
    fn new(target: &Target, settings: Settings) -> Result<Self> {
        let owner = Session::connect(target, target.address, Settings::PLAIN)?;
        let (owners_queue, name) = owner.open(&target.model, MQOO_OUTPUT | MQOO_INQUIRE | MQOO_SET)?;
        // A predefined queue may hold someone's messages, and a permanent one would be left behind.
        if name == target.model {
            return Err(format!("{name} is not a model queue").into());
        }
        if owner.number(owners_queue, MQIA_DEFINITION_TYPE)? != MQQDT_TEMPORARY_DYNAMIC {
            owner.delete(owners_queue)?;
            return Err(format!("{} does not make temporary queues", target.model).into());
        }
        let relay = Relay::to(target.address)?;
        let subject = Session::connect(target, relay.address, settings)?;
        let (queue, _) = subject.open(&name, USE)?;
        Ok(Self { subject, queue, relay, owner, owners_queue })
    }

    fn depth(&self) -> Outcome<MQLONG> {
        self.owner.number(self.owners_queue, MQIA_CURRENT_Q_DEPTH)
    }

    fn reconnect(&self) -> Outcome {
        self.relay.cut();
        // A call waits for the reconnection, and starts it in a client that has not heard the break.
        self.subject.number(self.queue, MQIA_CURRENT_Q_DEPTH).map(drop)
    }

    fn cut_during_get(&self, options: MQLONG) -> MQLONG {
        thread::scope(|scope| {
            scope.spawn(|| {
                thread::sleep(Duration::from_secs(1));
                self.relay.cut();
            });
            reason(self.subject.get(self.queue, options | MQGMO_WAIT).outcome)
        })
    }
}

fn with_reconnection_and_without(target: &Target, finding: fn(Rig) -> Result) -> Result {
    let with = finding(Rig::new(target, Settings::RECONNECTING)?)?;
    Ok(format!("{with} and {}", finding(Rig::new(target, Settings::PLAIN)?)?))
}

fn puts_after_backout(target: &Target) -> Result {
    let rig = Rig::new(target, Settings::RECONNECTING)?;
    let put = || rig.subject.put(rig.queue, SYNCPOINT);
    put()?;
    rig.reconnect()?;
    Ok(format!("{}, then {}", reason(put()), reason(put())))
}

fn empty_unit_across_reconnection(target: &Target) -> Result {
    Ok(Rig::new(target, Settings::RECONNECTING)?.cut_during_get(MQGMO_SYNCPOINT).to_string())
}

fn interrupted_put(target: &Target) -> Result {
    let rig = Rig::new(target, Settings::RECONNECTING)?;
    rig.relay.lose_next_answer();
    let put = reason(rig.subject.put(rig.queue, NO_SYNCPOINT));
    Ok(format!("{put}, depth {}", rig.depth()?))
}

fn giving_up(target: &Target) -> Result {
    let rig = Rig::new(target, Settings::RECONNECTING)?;
    let events = rig.subject.events(MQRD_NO_RECONNECT)?;
    let get = rig.cut_during_get(MQGMO_NO_SYNCPOINT);
    Ok(format!("the call gets {get}, and the handler {:?}", Vec::from_iter(events)))
}

fn idle_break(target: &Target) -> Result {
    with_reconnection_and_without(target, |rig| {
        let events = rig.subject.events(100)?;
        rig.relay.cut();
        let mut events = Vec::from_iter(events);
        // The number of attempts is chance.
        events.dedup();
        Ok(format!("{events:?}"))
    })
}

fn failed_asynchronous_put(target: &Target, persistence: MQLONG) -> Result {
    let Rig { subject, queue, owner, owners_queue, .. } = &Rig::new(target, Settings::PLAIN)?;
    owner.set(*owners_queue, MQIA_INHIBIT_PUT, MQQA_PUT_INHIBITED)?;
    let md = MQMD { Persistence: persistence, ..MQMD::DEFAULT };
    let put = reason(subject.put_as(*queue, md, MQPMO_SYNCPOINT | MQPMO_ASYNC_RESPONSE, 1, MQHM_NONE));
    let commit = reason(subject.commit());
    let (failure, object) = subject.status(MQSTAT_TYPE_ASYNC_ERROR)?;
    let object = if object == subject.name(*queue, MQCA_Q_NAME)? { "that queue" } else { &object };
    Ok(format!("MQPUT {put}, MQCMIT {commit}, MQSTAT {failure} on {object}"))
}

fn correlation_selectors(target: &Target) -> Result {
    let Rig { subject, queue, .. } = &Rig::new(target, Settings::PLAIN)?;
    let name = subject.name(*queue, MQCA_Q_NAME)?;
    let get = |selector: &str| -> Outcome<MQLONG> {
        let md = MQMD { CorrelId: [0xAB; 24], Persistence: MQPER_NOT_PERSISTENT, ..MQMD::DEFAULT };
        subject.put_as(*queue, md, NO_SYNCPOINT, 1, MQHM_NONE)?;
        let selecting = subject.open_selecting(&name, MQOO_INPUT_AS_Q_DEF, selector);
        Ok(reason(selecting.and_then(|(handle, _)| subject.get(handle, MQGMO_NO_SYNCPOINT).outcome)))
    };
    let whole = get(&format!("Root.MQMD.CorrelId = 0x\"{}\"", "ab".repeat(24)))?;
    Ok(format!("{whole} and {}", get("JMSCorrelationID LIKE 'ID:abab%'")?))
}

fn oversized_buffer(target: &Target) -> Result {
    let rig = Rig::new(target, NARROW_CHANNEL)?;
    rig.subject.put(rig.queue, NO_SYNCPOINT)?;
    Ok(reason(rig.subject.get_with(rig.queue, MQGMO_NO_SYNCPOINT, 100_000, MQHM_NONE).outcome).to_string())
}

fn faulty_balancing_options(target: &Target) -> Result {
    let settings =
        Settings { balancing: Some(MQBNO { Timeout: -9, ..MQBNO::DEFAULT }), ..Settings::RECONNECTING };
    Ok(match Session::connect(target, target.address, settings) {
        Ok(_) => "accepted".to_owned(),
        Err(refusal) => format!("completion {}, reason {}", refusal.completion, refusal.reason),
    })
}

fn status_while_connected(target: &Target) -> Result {
    with_reconnection_and_without(target, |rig| {
        let (name, _) = rig.owner.queue_manager()?;
        Ok(match rig.subject.status(MQSTAT_TYPE_RECONNECTION) {
            Ok((_, found)) if found == name => "yes".to_owned(),
            Ok((_, found)) => format!("no ({found:?})"),
            Err(refusal) => format!("no ({})", refusal.reason),
        })
    })
}

fn status_during_another_threads_call(target: &Target) -> Result {
    let rig = Rig::new(target, Settings::RECONNECTING)?;
    let mut statuses = rig.subject.status_at_each_attempt()?;
    // Not joined: if MQSTAT waits for the get, neither returns.
    thread::spawn(move || rig.cut_during_get(MQGMO_NO_SYNCPOINT));
    Ok(statuses
        .next()
        .map_or("not within 2 s of the break".to_owned(), |reason| format!("yes, with {reason}")))
}

/// The names in a message handle, in the order of its cursor.
fn property_names(session: &Session, handle: MQHMSG) -> Outcome<Vec<String>> {
    let mut names = Vec::new();
    loop {
        let step = if names.is_empty() { MQIMPO_INQ_FIRST } else { MQIMPO_INQ_NEXT };
        match session.property(handle, step, 100) {
            Err(refusal) if refusal.reason == MQRC_PROPERTY_NOT_AVAILABLE => return Ok(names),
            name => names.push(name?),
        }
    }
}

fn reused_get_handle(target: &Target) -> Result {
    let Rig { subject, queue, .. } = &Rig::new(target, Settings::PLAIN)?;
    let reused = subject.properties(&[])?;
    for name in ["old", "new"] {
        subject.put_with(*queue, NO_SYNCPOINT, 1, subject.properties(&[name])?)?;
        subject.get_with(*queue, MQGMO_NO_SYNCPOINT | MQGMO_PROPERTIES_IN_HANDLE, 100, reused).outcome?;
    }
    Ok(format!("{:?}", property_names(subject, reused)?))
}

fn cursor_after_value_too_big(target: &Target) -> Result {
    let session = Session::connect(target, target.address, Settings::PLAIN)?;
    let handle = session.properties(&["a", "b", "c"])?;
    let names = property_names(&session, handle)?;
    let after_too_big = |step| -> Result {
        session.property(handle, MQIMPO_INQ_FIRST, 100)?;
        match reason(session.property(handle, MQIMPO_INQ_NEXT, 1)) {
            MQRC_PROPERTY_VALUE_TOO_BIG => {}
            other => return Err(format!("a short buffer gave {other}").into()),
        }
        Ok(match session.property(handle, step, 100) {
            Ok(found) => {
                let place = names.iter().zip(["first", "second", "third"]).find(|(name, _)| **name == found);
                place.map_or(found, |(_, place)| format!("the {place}"))
            }
            Err(refusal) => refusal.reason.to_string(),
        })
    };
    Ok(format!(
        "on {}; the next is {}",
        after_too_big(MQIMPO_INQ_PROP_UNDER_CURSOR)?,
        after_too_big(MQIMPO_INQ_NEXT)?
    ))
}

fn ending_a_broken_connection(target: &Target) -> Result {
    let mut rig = Rig::new(target, Settings::PLAIN)?;
    rig.subject.put(rig.queue, SYNCPOINT)?;
    rig.relay.cut();
    let (put, back) = (reason(rig.subject.put(rig.queue, SYNCPOINT)), reason(rig.subject.back_out()));
    Ok(format!("MQPUT {put}, MQBACK {back}, MQDISC {}", reason(rig.subject.disconnect())))
}

fn message_over_the_limit(target: &Target) -> Result {
    let rig = Rig::new(target, NARROW_CHANNEL)?;
    let put = || rig.owner.put_with(rig.owners_queue, NO_SYNCPOINT, 100_000, MQHM_NONE);
    put()?;
    let get = reason(rig.subject.get_with(rig.queue, MQGMO_NO_SYNCPOINT, 100_000, MQHM_NONE).outcome);
    let depth = rig.depth()?;
    // The browse needs a message whatever became of the first.
    put()?;
    let browse =
        rig.subject.get_with(rig.queue, MQGMO_BROWSE_FIRST | MQGMO_ACCEPT_TRUNCATED_MSG, 0, MQHM_NONE);
    Ok(format!("MQGET {get}, depth {depth}; browse {}, length {}", reason(browse.outcome), browse.length))
}

fn temporary_queue_after_reconnection(target: &Target) -> Result {
    let rig = Rig::new(target, Settings::RECONNECTING)?;
    let (own, name) = rig.subject.open(&target.model, USE)?;
    rig.subject.put(own, NO_SYNCPOINT)?;
    rig.reconnect()?;
    let which = if rig.subject.name(own, MQCA_Q_NAME)? == name { "the same" } else { "another" };
    Ok(format!("{which} name, depth {}", rig.subject.number(own, MQIA_CURRENT_Q_DEPTH)?))
}

fn backout_count_after_reconnection(target: &Target) -> Result {
    let rig = Rig::new(target, Settings::RECONNECTING)?;
    rig.subject.put(rig.queue, NO_SYNCPOINT)?;
    rig.subject.get(rig.queue, MQGMO_SYNCPOINT).outcome?;
    rig.reconnect()?;
    rig.subject.back_out()?;
    let got = rig.subject.get(rig.queue, MQGMO_NO_SYNCPOINT | MQGMO_WAIT);
    got.outcome?;
    Ok(got.backout_count.to_string())
}

fn on_another_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| scope.spawn(work).join().expect("the work does not panic"))
}

fn orphaned_handle(target: &Target) -> Result {
    let session = on_another_thread(|| Session::connect(target, target.address, Settings::PLAIN))?;
    Ok(reason(session.queue_manager()).to_string())
}

fn suspension_from_another_thread(target: &Target) -> Result {
    let Rig { subject, queue, .. } = &Rig::new(target, Settings::PLAIN)?;
    let mut deliveries = subject.consume(*queue)?;
    subject.control(MQOP_START)?;
    let [started_put, suspend, put, resume] = on_another_thread(|| {
        let put = || subject.put(*queue, NO_SYNCPOINT);
        [put(), subject.control(MQOP_SUSPEND), put(), subject.control(MQOP_RESUME)].map(reason)
    });
    let delivered = deliveries.next() == Some(MQRC_NONE);
    Ok(format!("MQPUT {started_put}, suspend {suspend}, MQPUT {put}, resume {resume}, delivered {delivered}"))
}

fn call_before_reconnected_event(target: &Target) -> Result {
    let rig = Rig::new(target, Settings::RECONNECTING)?;
    let mut handled = rig.subject.slow_reconnected_event()?;
    rig.reconnect()?;
    let was_held = handled.has_one_now();
    Ok(if was_held { "no" } else { handled.next().map_or("there is no such event", |_| "yes") }.to_owned())
}

fn empty_get_as_reply(target: &Target) -> Result {
    // Only a client with a CCDT can be moved at all.
    let table = tempfile::NamedTempFile::new()?;
    let address = serde_json::json!({ "host": target.address.ip(), "port": target.address.port() });
    let entry = serde_json::json!({
        "name": target.channel, "type": "clientConnection", "clientConnection": { "connection": [address] }
    });
    serde_json::to_writer(&table, &serde_json::json!({ "channel": [entry] }))?;
    let balancing = Some(MQBNO { ApplType: MQBNO_BALTYPE_REQREP, ..MQBNO::DEFAULT });
    let url = format!("file://{}", table.path().display());
    let subject =
        Session::connect_by(target, target.address, Settings { balancing, ..Settings::RECONNECTING }, &url)?;

    // The crate only watches here.
    let options = mqi::ConnectOptions::new("").hosts(target.address.to_string()).channel(&target.channel);
    let options =
        target.login.iter().fold(options, |options, (user, password)| options.user(user, password.as_str()));
    let admin = mqi::admin::Admin::with_model(&options.connect()?, &target.model)?;
    let immovable =
        || -> Result<_> { Ok(admin.instances(APPLICATION)?.pop().ok_or("no instance")??.immovable) };

    let ((requests, _), (replies, _)) =
        (subject.open(&target.model, USE)?, subject.open(&target.model, USE)?);
    subject.put(requests, NO_SYNCPOINT)?;
    let after_put = immovable()?;
    match reason(subject.get(replies, MQGMO_NO_SYNCPOINT).outcome) {
        MQRC_NO_MSG_AVAILABLE => Ok(format!("{after_put:?}, then {:?}", immovable()?)),
        other => Err(format!("the get gave {other}").into()),
    }
}

fn status_of_reconnectability(target: &Target) -> Result {
    with_reconnection_and_without(target, |rig| {
        let ask = |kind| rig.subject.status(kind).map(|(reason, _)| reason).map_err(|refusal| refusal.reason);
        Ok(format!("{:?}, {:?}", ask(MQSTAT_TYPE_RECONNECTION), ask(MQSTAT_TYPE_RECONNECTION_ERROR)))
    })
}
