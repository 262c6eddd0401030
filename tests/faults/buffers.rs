use std::sync::atomic::{AtomicUsize, Ordering};

use mqi::*;
use mqi_stub::{Cluster, Fault, QueueDefinition, Quirks, Verb};

use crate::rig::*;
use crate::support::*;

#[test]
fn a_rival_may_take_the_message_between_two_tries() {
    let cluster = single();
    let [queue, rival] = ["ours", "rival"]
        .map(|name| both_ways(&cluster.connect_options().application_name(name).connect().unwrap(), Q1));
    queue.put(vec![0; 100_000]).unwrap();
    queue.put("next").unwrap();
    let tries = AtomicUsize::new(0);
    cluster.intercept(move |call| {
        if call.verb == Verb::Get && call.application == "ours" && tries.fetch_add(1, Ordering::SeqCst) == 1 {
            assert_eq!(rival.get(NO_WAIT).unwrap().unwrap().body().len(), 100_000);
        }
        Fault::Pass
    });
    assert_eq!(queue.get(NO_WAIT).unwrap().unwrap().body(), b"next");
    cluster.stop_intercepting();
}

#[test]
fn a_small_channel_limit_stops_only_what_exceeds_it() {
    for quirks in Quirks::readings() {
        let cluster = Cluster::builder().quirks(quirks).build().unwrap();
        let wide = both_ways(&cluster.connect_options().connect().unwrap(), Q1);
        let narrow = both_ways(&by_hosts(&cluster, &["QM1"]).max_message_length(1000).connect().unwrap(), Q1);
        for length in [0, 10, 1000, 5] {
            wide.put(vec![1; length]).unwrap();
            assert_eq!(narrow.get(NO_WAIT).unwrap().unwrap().body().len(), length);
        }
        wide.put(vec![1; 1001]).unwrap();
        assert_eq!(
            (narrow.get(NO_WAIT).unwrap_err().reason(), cluster.depth("QM1", Q1)),
            (Some(Reason::DATA_LENGTH_ERROR), 1)
        );
    }
}

#[test]
fn a_message_above_the_usual_limit_passes_where_the_administrator_allows_it() {
    let cluster = Cluster::builder().max_message_length(20 << 20).build().unwrap();
    cluster.define_queue(QueueDefinition::local(Q1).max_length(20 << 20));
    let queue = both_ways(&by_hosts(&cluster, &["QM1"]).connect().unwrap(), Q1);
    queue.put(vec![1; 19 << 20]).unwrap();
    assert_eq!(queue.get(NO_WAIT).unwrap().unwrap().body().len(), 19 << 20);
}

#[test]
fn message_handles_stay_bounded_and_are_deleted() {
    let cluster = single();
    let queue = both_ways(&cluster.connect_options().connect().unwrap(), Q1);
    for round in 0..300 {
        let sent = (0..20).fold(Message::from(vec![0; round * 100]), |message, index| {
            message.with_property(format!("p{index}"), "v".repeat(round * index))
        });
        queue.put(&sent).unwrap();
        assert!(queue.get(NO_WAIT).unwrap().unwrap().properties() == sent.properties());
        assert!(queue.get(NO_WAIT).unwrap().is_none());
    }
    assert_eq!(cluster.live_message_handles(), 2);
    drop(queue);
    assert_eq!((cluster.calls(Verb::CreateMessageHandle), cluster.calls(Verb::DeleteMessageHandle)), (2, 2));
}
