//! Publish/subscribe.

use mqi_stub::Cluster;
use mqi_sys::*;

use crate::raw::*;

/// Returns the managed queue and the subscription.
fn subscribe(client: &Client, topic: &'static str, options: MQLONG) -> Result<(MQHOBJ, MQHOBJ)> {
    let name = string(if options & MQSO_DURABLE == 0 { "" } else { "durable" });
    let mut sd =
        MQSD { Options: MQSO_MANAGED | options, ObjectString: string(topic), SubName: name, ..MQSD::DEFAULT };
    let (mut queue, mut subscription) = (MQHO_NONE, MQHO_NONE);
    call!(MQSUB(client.hconn, void(&mut sd), &mut queue, &mut subscription)).map(|()| (queue, subscription))
}

fn publish(client: &Client, topic: &'static str, options: MQLONG) -> Result {
    let mut od = MQOD { Version: 4, ObjectType: MQOT_TOPIC, ObjectString: string(topic), ..MQOD::DEFAULT };
    let handle = client.open_with(&mut od, MQOO_OUTPUT)?;
    let result = client.put(handle, persistent(), options, topic);
    client.close(handle, MQCO_NONE).and(result.map(drop))
}

fn drain(client: &Client, queue: MQHOBJ) -> Vec<String> {
    std::iter::from_fn(|| client.get(queue, 0).ok()).collect()
}

#[test]
fn wildcards_match_levels() {
    let cluster = Cluster::single().unwrap();
    let client = Client::new(&cluster, 0);
    let [deep, one] = ["a/#", "a/+/c"].map(|topic| subscribe(&client, topic, MQSO_CREATE).unwrap().0);
    for topic in ["a", "a/b/c", "a/b/b/c"] {
        publish(&client, topic, 0).unwrap();
    }
    assert_eq!(publish(&client, "ab", MQPMO_WARN_IF_NO_SUBS_MATCHED), Err(MQRC_NO_SUBS_MATCHED));
    assert_eq!(drain(&client, deep), ["a", "a/b/c", "a/b/b/c"]);
    assert_eq!(drain(&client, one), ["a/b/c"]);
}

#[test]
fn a_retained_publication_comes_at_once_or_on_request() {
    let cluster = Cluster::single().unwrap();
    let client = Client::new(&cluster, 0);
    publish(&client, "price", MQPMO_RETAIN).unwrap();
    assert_eq!(drain(&client, subscribe(&client, "#", MQSO_CREATE).unwrap().0), ["price"]);

    let (queue, subscription) = subscribe(&client, "#", MQSO_CREATE | MQSO_PUBLICATIONS_ON_REQUEST).unwrap();
    assert!(drain(&client, queue).is_empty());
    let mut sro = MQSRO::DEFAULT;
    call!(MQSUBRQ(client.hconn, subscription, MQSR_ACTION_PUBLICATION, void(&mut sro))).unwrap();
    assert_eq!((sro.NumPubs, drain(&client, queue).len()), (1, 1));
}

#[test]
fn only_a_durable_subscription_keeps_its_publications_through_a_restart() {
    let cluster = Cluster::single().unwrap();
    let queues = cluster.queues("QM1");
    let durable = MQSO_CREATE | MQSO_RESUME | MQSO_DURABLE;
    assert_eq!(
        subscribe(&Client::new(&cluster, MQCNO_RECONNECT), "#", durable),
        Err(MQRC_RECONNECT_Q_MGR_REQD)
    );

    let client = Client::new(&cluster, MQCNO_RECONNECT_Q_MGR);
    let (kept, subscription) = subscribe(&client, "#", durable).unwrap();
    let (fleeting, _) = subscribe(&client, "#", MQSO_CREATE).unwrap();
    assert_eq!(subscribe(&client, "#", durable), Err(MQRC_SUBSCRIPTION_IN_USE));
    publish(&client, "before", 0).unwrap();
    cluster.kill("QM1");
    cluster.start("QM1");
    client.await_event(MQRC_RECONNECTED);
    publish(&client, "after", 0).unwrap();
    assert_eq!(drain(&client, kept), ["before", "after"]);
    assert_eq!(drain(&client, fleeting), ["after"]);

    client.close(subscription, MQCO_REMOVE_SUB).unwrap();
    drop(client);
    assert_eq!(cluster.queues("QM1"), queues);
}

#[test]
fn a_subscription_expires() {
    let cluster = Cluster::single().unwrap();
    let client = Client::new(&cluster, 0);
    let mut sd = MQSD {
        Options: MQSO_CREATE | MQSO_MANAGED,
        ObjectString: string("t"),
        SubExpiry: 1,
        ..MQSD::DEFAULT
    };
    call!(MQSUB(client.hconn, void(&mut sd), &mut 0, &mut 0)).unwrap();
    cluster.wait_until(|_| publish(&client, "t", MQPMO_WARN_IF_NO_SUBS_MATCHED) == Err(MQRC_NO_SUBS_MATCHED));
}
