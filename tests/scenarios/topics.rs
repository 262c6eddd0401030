use mqi::*;

use crate::lane::{Lane, unique_name};
use crate::support::*;

fn branch() -> String {
    format!("dev/{}", unique_name())
}

#[test]
fn wildcards_and_selectors_choose_publications() {
    let lane = Lane::new();
    let mut conn = lane.connect();
    let root = branch();
    let one_level = conn.subscribe(format!("{root}/+")).unwrap();
    let all = conn.subscribe(format!("{root}/#")).unwrap();
    let large = conn.subscribe(SubscribeOptions::new(format!("{root}/#")).selector("amount > 10")).unwrap();
    let (shallow, deep) =
        (conn.open_topic(format!("{root}/a")).unwrap(), conn.open_topic(format!("{root}/a/b")).unwrap());
    shallow.publish(Message::from("shallow").with_property("amount", 1)).unwrap();
    conn.begin().publish(&deep, "backed out").unwrap();
    conn.transaction(|tx| tx.publish(&deep, Message::from("deep").with_property("amount", 11))).unwrap();

    let first = all.get(PATIENCE).unwrap().unwrap();
    assert_eq!(first.properties().get("MQTopicString"), Some(&format!("{root}/a").into()));
    assert_eq!([drain(&all), drain(&one_level), drain(&large)], [["deep"], ["shallow"], ["deep"]]);
}

#[test]
fn a_topic_object_is_the_start_of_a_topic() {
    let lane = Lane::new();
    let conn = lane.connect();
    let root = branch();
    let subscription = conn.subscribe(&root).unwrap();
    conn.open_topic(TopicName::object("SYSTEM.BASE.TOPIC").under(&root)).unwrap().publish("news").unwrap();
    assert_eq!(next_text(&subscription), "news");
}

#[test]
fn a_durable_subscription_collects_while_its_program_is_away() {
    let lane = Lane::new();
    let (root, name) = (branch(), unique_name());
    drop(lane.connect().subscribe(SubscribeOptions::new(&root).durable(&name)).unwrap());
    let conn = lane.connect();
    conn.open_topic(&root).unwrap().publish("while away").unwrap();

    let resumed = conn.subscribe(SubscribeOptions::resume(&name)).unwrap();
    assert_eq!(next_text(&resumed), "while away");
    resumed.remove().unwrap();
    assert_eq!(
        conn.subscribe(SubscribeOptions::resume(&name)).unwrap_err().reason(),
        Some(Reason(sys::MQRC_NO_SUBSCRIPTION))
    );
}

#[test]
fn publications_can_go_to_a_named_queue() {
    let lane = Lane::new();
    let conn = lane.connect();
    let (root, queue) = (branch(), lane.queue(&conn));
    let topic = conn.open_topic(&root).unwrap();
    let subscription = conn
        .subscribe(
            SubscribeOptions::new(&root)
                .destination(queue.name())
                .correlation_id(MessageId([3; 24]))
                .priority(8),
        )
        .unwrap();
    topic.publish("heard").unwrap();
    drop(subscription);
    topic.publish("not heard").unwrap();
    let heard = queue.get(NO_WAIT).unwrap().unwrap();
    assert_eq!(
        (heard.body(), heard.correlation_id(), heard.priority()),
        (&b"heard"[..], MessageId([3; 24]), Some(8))
    );
    assert!(drain(&queue).is_empty());
}

#[test]
fn a_retained_publication_reaches_later_subscribers() {
    let lane = Lane::new();
    let conn = lane.connect();
    let root = branch();
    let topic = conn.open_topic(&root).unwrap();
    for text in ["old", "latest"] {
        let price = Message::from(text).with_expiry(Expiry::after(10 * PATIENCE).unwrap());
        topic.publish_with(price, &PutOptions::new().retain()).unwrap();
    }
    assert_eq!(drain(&conn.subscribe(&root).unwrap()), ["latest"]);
    assert!(drain(&conn.subscribe(SubscribeOptions::new(&root).new_publications_only()).unwrap()).is_empty());

    let on_request = conn.subscribe(SubscribeOptions::new(&root).on_request_only()).unwrap();
    assert!(drain(&on_request).is_empty());
    assert_eq!((on_request.request_retained().unwrap(), next_text(&on_request)), (1, "latest".to_owned()));
}

#[test]
fn a_publisher_can_skip_its_own_subscriptions_and_wildcards_can_be_characters() {
    let lane = Lane::new();
    let (conn, root) = (lane.connect(), branch());
    let own = conn.subscribe(format!("{root}/EUR")).unwrap();
    let other =
        lane.connect().subscribe(SubscribeOptions::new(format!("{root}/E*")).character_wildcards()).unwrap();
    conn.open_topic(format!("{root}/EUR"))
        .unwrap()
        .publish_with("1.08", &PutOptions::new().not_own_subscriptions())
        .unwrap();
    assert_eq!((next_text(&other), drain(&own).len()), ("1.08".to_owned(), 0));
}
