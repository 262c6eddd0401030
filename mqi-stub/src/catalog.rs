//! What an administrator has defined on a queue manager.

use std::collections::{BTreeMap, BTreeSet};

use mqi_sys::*;

use crate::attributes::{Attributes, Kind};
use crate::authority::Authorities;
use crate::reason::{Result, require};
use crate::wire::Attribute;

/// An MQOT_* value and a name.
pub(crate) type Key = (MQLONG, String);

pub(crate) fn key(kind: Kind, name: &str) -> Key {
    (kind.naming().0, name.to_owned())
}

#[derive(Clone)]
pub(crate) struct Catalog {
    pub queue_manager: Attributes,
    pub objects: BTreeMap<Key, Attributes>,
    pub authorities: Authorities,
    /// What the stub defines for convenience and a new queue manager lacks. A script needs no `REPLACE` for it.
    pub provisional: BTreeSet<Key>,
}

impl Catalog {
    pub(crate) fn new(name: &str) -> Self {
        Self {
            queue_manager: Attributes::new(Kind::QueueManager, name),
            objects: BTreeMap::new(),
            authorities: Authorities::default(),
            provisional: BTreeSet::new(),
        }
    }

    pub(crate) fn get(&self, kind: Kind, name: &str) -> Option<&Attributes> {
        self.objects.get(&key(kind, name))
    }

    pub(crate) fn insert(&mut self, object: Attributes) {
        self.objects.insert(key(object.kind, object.name()), object);
    }

    pub(crate) fn all(&self, kind: Kind) -> impl Iterator<Item = &Attributes> {
        self.objects.values().filter(move |object| object.kind == kind)
    }

    /// Joins the string of a topic object to the application's own.
    pub(crate) fn topic_string(&self, object: &str, string: &str) -> Result<String> {
        if object.is_empty() {
            return require(!string.is_empty(), MQRC_UNKNOWN_OBJECT_NAME).map(|()| string.to_owned());
        }
        let base = self.get(Kind::Topic, object).ok_or(MQRC_UNKNOWN_OBJECT_NAME)?.text(MQCA_TOPIC_STRING);
        let topic = [base, string].join(if base.is_empty() || string.is_empty() { "" } else { "/" });
        require(!topic.is_empty(), MQRC_TOPIC_STRING_ERROR).map(|()| topic)
    }

    /// The topic objects at and above a topic, nearest first. An empty level is a level: `a/` is beside `a/b`.
    pub(crate) fn above(&self, topic: &str) -> Vec<&Attributes> {
        let is_above = |object: &&Attributes| match object.text(MQCA_TOPIC_STRING) {
            "" => object.name() == "SYSTEM.BASE.TOPIC",
            own => topic.strip_prefix(own).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')),
        };
        let mut objects: Vec<_> = self.all(Kind::Topic).filter(is_above).collect();
        objects.sort_by_key(|object| std::cmp::Reverse(object.text(MQCA_TOPIC_STRING).len()));
        objects
    }

    /// The model from which a managed subscription's queue is made.
    pub(crate) fn managed_model(&self, topic: &str, is_durable: bool) -> &str {
        let (setting, default) = match is_durable {
            true => (MQCA_MODEL_DURABLE_Q, "SYSTEM.DURABLE.MODEL.QUEUE"),
            false => (MQCA_MODEL_NON_DURABLE_Q, "SYSTEM.NDURABLE.MODEL.QUEUE"),
        };
        self.above(topic)
            .into_iter()
            .map(|object| object.text(setting))
            .find(|name| !name.is_empty())
            .unwrap_or(default)
    }

    /// A topic's attribute, from the nearest object that does not leave it to its parent.
    pub(crate) fn inherited(&self, topic: &str, selector: MQLONG, as_parent: MQLONG) -> MQLONG {
        let values = self.above(topic).into_iter().filter_map(|object| object.get(selector));
        let own = |value: &Attribute| match *value {
            Attribute::Integer(value) if value != as_parent => Some(value),
            _ => None,
        };
        values.filter_map(own).next().unwrap_or(0)
    }
}

/// The object from which a new one takes the attributes that it does not state.
pub(crate) fn default_object(kind: Kind) -> &'static str {
    match kind {
        Kind::Local => "SYSTEM.DEFAULT.LOCAL.QUEUE",
        Kind::Model => "SYSTEM.DEFAULT.MODEL.QUEUE",
        Kind::Alias => "SYSTEM.DEFAULT.ALIAS.QUEUE",
        Kind::Remote => "SYSTEM.DEFAULT.REMOTE.QUEUE",
        Kind::Topic => "SYSTEM.DEFAULT.TOPIC",
        Kind::Channel => "SYSTEM.DEF.SVRCONN",
        Kind::AuthInfo => "SYSTEM.DEFAULT.AUTHINFO.IDPWOS",
        Kind::Subscription | Kind::QueueManager => "",
    }
}
