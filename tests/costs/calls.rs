//! How often each verb is called.

use mqi::{GetOptions, Message};
use mqi_stub::{Cluster, Verb};

use crate::{QUEUE, get_into, on_stub};

fn calls<const N: usize>(cluster: &Cluster, verbs: [Verb; N], work: impl FnOnce()) -> [u64; N] {
    let before = verbs.map(|verb| cluster.calls(verb));
    work();
    std::array::from_fn(|index| cluster.calls(verbs[index]) - before[index])
}

#[test]
fn large_messages_take_one_get_each_once_the_buffer_has_grown() {
    let (cluster, _, queue) = on_stub();
    let mut message = Message::default();
    let mut gets = |size| {
        queue.put(vec![0; size]).unwrap();
        let [gets] = calls(&cluster, [Verb::Get], || get_into(&queue, &mut message));
        assert_eq!(message.body().len(), size);
        gets
    };
    assert_eq!(gets(1_000_000), 2);
    assert_eq!([1_000_000, 300, 1_100_000, 600_000, 1_000_000].map(gets), [1; 5]);
}

const PROPERTY_VERBS: [Verb; 4] =
    [Verb::CreateMessageHandle, Verb::SetProperty, Verb::DeleteProperty, Verb::InquireProperty];

#[test]
fn a_message_without_properties_costs_only_the_call_that_finds_that_out() {
    let (cluster, _, queue) = on_stub();
    let mut message = Message::default();
    assert_eq!(calls(&cluster, PROPERTY_VERBS, || (0..3).for_each(|_| _ = queue.put("a").unwrap())), [0; 4]);

    let bare_get = || assert!(queue.get(GetOptions::no_wait().without_properties()).unwrap().is_some());
    assert_eq!(calls(&cluster, PROPERTY_VERBS, bare_get), [0; 4]);
    assert_eq!(calls(&cluster, PROPERTY_VERBS, || get_into(&queue, &mut message)), [1, 0, 0, 1]);
    assert_eq!(calls(&cluster, PROPERTY_VERBS, || get_into(&queue, &mut message)), [0, 0, 0, 1]);
}

#[test]
fn only_the_properties_that_changed_are_set_again() {
    let (cluster, _, queue) = on_stub();
    let put = |sequence: i32| {
        let message =
            Message::from("a").with_property("tenant", "retail").with_property("sequence", sequence);
        calls(&cluster, PROPERTY_VERBS, || _ = queue.put(message).unwrap())
    };
    assert_eq!([1, 1, 2].map(put), [[1, 2, 0, 0], [0; 4], [0, 1, 0, 0]]);
    let stored = cluster.messages("QM1", QUEUE);
    assert!(stored.iter().all(|message| message.properties.len() == 2), "{stored:?}");
}
