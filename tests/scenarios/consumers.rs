use std::sync::{Arc, mpsc};

use mqi::pcf::Parameter;
use mqi::sys::*;
use mqi::*;

use crate::lane::{Lane, open, unique_name};
use crate::support::*;

fn forward(
    to: mpsc::Sender<String>,
    tag: &'static str,
) -> impl FnMut(&Message, &mut ConsumerTransaction) -> Result<(), BoxError> {
    move |message, _| Ok(to.send(format!("{tag} {}", message.text()?))?)
}

#[test]
fn each_message_reaches_its_own_callback_while_it_is_running() {
    let lane = Lane::new();
    let mut consumers = Consumers::new(lane.connect());
    let (name, topic) = (lane.define([]), format!("dev/{}", unique_name()));
    let (sender, heard) = mpsc::channel();
    let (queue, subscription) = (
        consumers.connection().open_input(&name).unwrap(),
        consumers.connection().subscribe(&topic).unwrap(),
    );
    let first = consumers.add(queue, forward(sender.clone(), "queue")).unwrap();
    consumers.start().unwrap();
    consumers.add(subscription, forward(sender, "topic")).unwrap();

    // These calls come from outside a callback, which MQ alone would refuse with 2500.
    let (queue, topic) =
        (open(consumers.connection(), &name), consumers.connection().open_topic(&topic).unwrap());
    let next = || heard.recv_timeout(PATIENCE).unwrap();
    queue.put("a").unwrap();
    assert_eq!(next(), "queue a");

    consumers.set_suspended(first, true).unwrap();
    queue.put("b").unwrap();
    topic.publish("c").unwrap();
    assert_eq!((next(), queue.inquire(attributes::CURRENT_DEPTH).unwrap()), ("topic c".to_owned(), 1));
    consumers.set_suspended(first, false).unwrap();
    assert_eq!(next(), "queue b");

    for pause in [Consumers::suspend, Consumers::stop] {
        pause(&consumers).unwrap();
        ["taken by hand", "d"].iter().for_each(|text| _ = queue.put(text).unwrap());
        assert_eq!(next_text(&queue), "taken by hand");
        consumers.resume().unwrap();
        assert_eq!(next(), "queue d");
    }

    let conn = consumers.into_connection();
    assert_eq!(heard.recv(), Err(mpsc::RecvError), "the callbacks have been dropped");
    conn.put_one(&name, "e").unwrap();
    assert_eq!(drain(&queue), ["e"]);
}

#[test]
fn a_callback_puts_and_commits_with_its_message() {
    let lane = Lane::new();
    let (conn, observer) = (lane.connect(), lane.connect());
    let (requests, replies) = (lane.queue(&observer), lane.queue(&observer));
    let (queue, reply_name) = (conn.open_input(requests.name()).unwrap(), replies.name());
    let mut consumers = Consumers::new(conn);
    let callback = move |message: &Message, tx: &mut ConsumerTransaction| {
        tx.put_one(
            &reply_name,
            format!("{:?} {}", message.properties().get("k").unwrap(), message.backout_count()),
        )?;
        match message.backout_count() {
            0 => panic!("first try"),
            1 => return Err("second try".into()),
            _ => tx.commit_now()?,
        }
        tx.put_one(&reply_name, "after the commit")?;
        Err("too late to matter".into())
    };
    consumers.add(queue, callback).unwrap();
    consumers.start().unwrap();
    requests.put(Message::from("x").with_property("k", 7)).unwrap();
    assert_eq!(next_text(&replies), "I32(7) 2");
    consumers.stop().unwrap();
    assert_eq!((drain(&requests).len(), drain(&replies).len()), (0, 0));
}

#[test]
fn a_message_that_keeps_failing_is_moved_away() {
    let lane = Lane::new();
    let (conn, observer) = (lane.connect(), lane.connect());
    let backouts = lane.queue(&observer);
    let name = lane.define([
        Parameter::int(MQIA_BACKOUT_THRESHOLD, 2),
        Parameter::text(MQCA_BACKOUT_REQ_Q_NAME, backouts.name()),
    ]);
    let (queue, (sender, tries)) = (conn.open_input(&name).unwrap(), mpsc::channel());
    let mut consumers = Consumers::new(conn);
    consumers
        .add(queue, move |message, _| {
            sender.send(message.backout_count()).map_or(Ok(()), |()| Err("poison".into()))
        })
        .unwrap();
    consumers.start().unwrap();
    let id = observer.put_one(&name, "poison").unwrap();
    let moved = backouts.get(PATIENCE).unwrap().unwrap();
    assert_eq!(
        (moved.id(), moved.layout().format, tries.try_iter().collect::<Vec<_>>()),
        (id, Format::DEAD_LETTER, vec![0, 1])
    );
}

#[test]
fn many_threads_start_and_stop_consumers_without_crosstalk() {
    let lane = Lane::new();
    let rounds = std::env::var("MQI_TEST_ROUNDS").map_or(10, |rounds| rounds.parse().unwrap());
    std::thread::scope(|scope| {
        for thread in 0..16 {
            let (lane, name) = (&lane, lane.define([]));
            scope.spawn(move || {
                for round in 0..rounds {
                    let (conn, (sender, heard), alive) = (lane.connect(), mpsc::channel(), Arc::new(()));
                    let (queue, held, mut forward) =
                        (open(&conn, &name), Arc::clone(&alive), forward(sender, "got"));
                    queue.put(format!("{thread}/{round}")).unwrap();
                    let mut consumers = Consumers::new(conn);
                    consumers
                        .add(queue, move |message, tx| forward(message, tx).map(|()| _ = &held))
                        .unwrap();
                    consumers.start().unwrap();
                    assert_eq!(heard.recv_timeout(PATIENCE).unwrap(), format!("got {thread}/{round}"));
                    drop(consumers);
                    eventually(|| Arc::strong_count(&alive) == 1);
                }
            });
        }
    });
}
