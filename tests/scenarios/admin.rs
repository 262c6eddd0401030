use mqi::admin::Admin;
use mqi::attributes::{self, Attribute, DefinitionType, QueueType, Subject};
use mqi::pcf::{Parameter, Pcf};
use mqi::sys::pcf::*;
use mqi::sys::*;
use mqi::*;

use crate::lane::{Lane, open, unique_name};
use crate::support::*;

#[test]
fn attributes_are_read_and_set_as_their_types() {
    let lane = Lane::new();
    let conn = lane.connect();
    let name = lane.define([Parameter::int(MQIA_MAX_Q_DEPTH, 7)]);
    let queue = open(&conn, &name);
    queue.put("x").unwrap();
    assert_eq!(queue.inquire(attributes::CURRENT_DEPTH).unwrap(), 1);
    assert_eq!(queue.inquire(attributes::QUEUE_NAME).unwrap(), name);
    assert_eq!(queue.inquire(attributes::QUEUE_TYPE).unwrap(), QueueType::Local);
    assert_eq!(queue.inquire(attributes::DEFINITION_TYPE).unwrap(), DefinitionType::Predefined);
    assert_eq!(conn.inquire(Subject::Queue(&name), Attribute::number(MQIA_MAX_Q_DEPTH)).unwrap(), 7);
    assert_eq!(
        conn.inquire(Subject::QueueManager, attributes::QUEUE_MANAGER_NAME).ok(),
        conn.health().queue_manager
    );
    assert_eq!(
        queue.inquire(attributes::BASE_QUEUE).unwrap_err().reason(),
        Some(Reason(MQRC_SELECTOR_NOT_FOR_TYPE))
    );

    queue.set(attributes::TRIGGER_DATA, "wake up").unwrap();
    assert_eq!(queue.inquire(attributes::TRIGGER_DATA).unwrap(), "wake up");
    assert_eq!(
        queue.set(attributes::TRIGGER_DATA, "x".repeat(65)).unwrap_err().kind(),
        ErrorKind::InvalidInput
    );
    queue.set(attributes::PUT_INHIBITED, true).unwrap();
    assert!(queue.inquire(attributes::PUT_INHIBITED).unwrap());
    assert_eq!(queue.put("x").unwrap_err().reason(), Some(Reason::PUT_INHIBITED));
}

#[test]
fn a_command_gives_its_items_or_their_errors() {
    let lane = Lane::new();
    let conn = lane.connect();
    let admin = Admin::new(&conn).unwrap();
    let queue = lane.queue(&conn);
    queue.put("x").unwrap();
    let depths: Vec<_> = admin.queue_depths("MQI.TEST.*").unwrap().into_iter().flatten().collect();
    assert_eq!(
        depths.iter().find(|depth| depth.name == queue.name()).map(|depth| (depth.depth, depth.max_depth)),
        Some((1, 5000))
    );
    assert!(admin.queue_depths(&unique_name()).unwrap().is_empty());

    let items =
        admin.run(&Pcf::command(MQCMD_CLEAR_Q).with(Parameter::text(MQCA_Q_NAME, unique_name()))).unwrap();
    let reasons: Vec<_> = items.into_iter().map(|item| item.unwrap_err().reason()).collect();
    assert_eq!(reasons, [Some(Reason::UNKNOWN_OBJECT_NAME)]);
}

#[test]
fn connections_and_applications_are_listed() {
    let lane = Lane::new();
    let name = unique_name();
    let _conn = lane.options().application_name(&name).reconnect(Reconnect::Disabled).connect().unwrap();
    let admin = Admin::new(&lane.connect()).unwrap();
    assert_eq!(
        admin
            .connections()
            .unwrap()
            .into_iter()
            .flatten()
            .filter(|connection| connection.application == name)
            .count(),
        1
    );

    eventually(|| !admin.applications(&name).unwrap().is_empty());
    let application = admin.applications(&name).unwrap().remove(0).unwrap();
    assert_eq!((application.instances, application.movable, application.balanced), (1, 0, None));
    assert!(admin.instances(&name).unwrap().remove(0).unwrap().immovable.is_some());
    assert!(admin.applications_by_member(&unique_name()).unwrap().is_empty());
}
