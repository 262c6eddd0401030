use mqi::*;

use crate::lane::Lane;
use crate::support::*;

#[test]
fn browsing_removes_only_what_is_got_under_the_cursor() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    let large = "b".repeat(50_000);
    ["a", &large, "c", "d"].iter().for_each(|text| _ = queue.put(text).unwrap());
    let seen: Vec<_> = queue.browse().map(Result::unwrap).collect();
    assert_eq!(seen.iter().map(|message| message.body().len()).collect::<Vec<_>>(), [1, 50_000, 1, 1]);

    for step in [Browse::First, Browse::Next, Browse::Current] {
        queue.get(GetOptions::no_wait().browse(step)).unwrap().unwrap();
    }
    assert_eq!(queue.get(GetOptions::no_wait().under_cursor()).unwrap().unwrap().id(), seen[1].id());
    assert_eq!(queue.get(GetOptions::no_wait().token(seen[3].token())).unwrap().unwrap().body(), b"d");
    assert_eq!(drain(&queue), ["a", "c"]);
}

#[test]
fn a_selector_leaves_other_messages_alone() {
    let lane = Lane::new();
    let conn = lane.connect();
    let queue = lane.queue(&conn);
    for (text, region, amount) in [("a", "EU", 50), ("b", "US", 500), ("c", "EU", 500)] {
        queue
            .put(Message::from(text).with_property("region", region).with_property("amount", amount))
            .unwrap();
    }
    let selected =
        |selector: &str| conn.open(queue.name(), &OpenOptions::new().input_shared().selector(selector));
    assert_eq!(drain(&selected("region = 'EU' AND amount > 100").unwrap()), ["c"]);
    assert_eq!(selected("region = = 1").unwrap_err().reason(), Some(Reason(sys::MQRC_SELECTOR_SYNTAX_ERROR)));
    assert_eq!(drain(&queue), ["a", "b"]);
}

#[test]
fn a_group_is_got_in_order_once_it_is_whole() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    let put = |text: &str, group| {
        queue.put_with(Message::from(text).with_group(group), &PutOptions::new().logical_order()).unwrap()
    };
    let whole = GetOptions::no_wait().logical_order().whole_groups();
    put("one", Group::MEMBER);
    assert!(queue.get(&whole).unwrap().is_none());
    put("two", Group::LAST);

    let [one, two] = [(); 2].map(|()| queue.get(&whole).unwrap().unwrap().group());
    assert_eq!((one.sequence, one.last_in_group, two.sequence, two.last_in_group), (1, false, 2, true));
    assert!(one.id == two.id && one.id != MessageId::NONE);
}

#[test]
fn segments_are_joined() {
    let lane = Lane::new();
    let queue = lane.queue(&lane.connect());
    for (text, last_segment) in [("seg", false), ("ments", true)] {
        let segment = Group { is_segment: true, last_segment, ..Group::NONE };
        queue.put_with(Message::from(text).with_group(segment), &PutOptions::new().logical_order()).unwrap();
    }
    assert_eq!(
        queue.get(GetOptions::no_wait().join_segments()).unwrap().unwrap().text().unwrap(),
        "segments"
    );
    assert!(queue.get(NO_WAIT).unwrap().is_none());
}
