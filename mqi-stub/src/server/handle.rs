//! An open object.

use std::collections::HashMap;

use mqi_sys::*;

use super::groups::Successor;
use super::queue::Position;
use super::{MemberId, QueueId, SubscriptionId};
use crate::selector::Selector;

pub(super) struct Handle {
    pub name: String,
    pub options: MQLONG,
    pub object: Object,
    /// Whether this open created the queue.
    pub created: bool,
    pub cursor: Option<Position>,
    /// The backout count of each message when this handle marked it. That a get removes the mark even
    /// if it is backed out is unconfirmed.
    pub marks: HashMap<Position, MQLONG>,
    /// The descriptor of the last message got, for puts that pass its context on.
    pub saved_context: Option<MQMD>,
    pub selector: Selector,
    /// Where puts, gets and browses stand in a group or a logical message.
    pub next_put: Option<Successor>,
    pub next_get: Option<Successor>,
    pub next_browse: Option<Successor>,
}

#[derive(Clone)]
pub(super) enum Object {
    QueueManager,
    Topic(String),
    Subscription(SubscriptionId),
    /// `named` is the first local definition on the way, which supplies defaults.
    Queue {
        named: Option<QueueId>,
        route: Route,
    },
}

impl Handle {
    pub(super) fn new(name: &str, options: MQLONG, object: Object) -> Self {
        Self {
            name: name.to_owned(),
            options,
            object,
            created: false,
            cursor: None,
            marks: HashMap::new(),
            saved_context: None,
            selector: Selector::default(),
            next_put: None,
            next_get: None,
            next_browse: None,
        }
    }

    pub(super) fn local_queue(&self) -> Option<QueueId> {
        if let Object::Queue { route: Route::Local(queue), .. } = self.object { Some(queue) } else { None }
    }
}

#[derive(Clone)]
pub(super) enum Route {
    Local(QueueId),
    Remote {
        member: MemberId,
        queue: String,
    },
    /// A cluster queue with no local instance.
    Cluster(String),
    /// A queue manager that the stub does not run. The message stays on the transmission queue.
    Transmit {
        via: QueueId,
        queue: String,
        queue_manager: String,
    },
}
