//! Queue definitions.

use mqi_sys::*;

use crate::attributes::{Attributes, Kind};

/// A queue to define, with the defaults of MQSC's `DEFINE`.
#[derive(Clone, Debug)]
#[must_use]
pub struct QueueDefinition {
    pub(crate) attributes: Attributes,
    pub(crate) only_on: Option<String>,
}

impl QueueDefinition {
    fn new(name: &str, kind: Kind) -> Self {
        Self { attributes: Attributes::new(kind, name), only_on: None }
    }

    fn integer(mut self, selector: MQLONG, value: impl TryInto<MQLONG>) -> Self {
        self.attributes.set_integer(selector, value.try_into().unwrap_or(MQLONG::MAX));
        self
    }

    fn text(mut self, selector: MQLONG, value: &str) -> Self {
        self.attributes.set_text(selector, value);
        self
    }

    /// A local queue.
    pub fn local(name: &str) -> Self {
        Self::new(name, Kind::Local)
    }

    /// A model for temporary dynamic queues.
    pub fn model(name: &str) -> Self {
        Self::new(name, Kind::Model)
    }

    /// A model for permanent dynamic queues.
    pub fn permanent_model(name: &str) -> Self {
        Self::model(name).integer(MQIA_DEFINITION_TYPE, MQQDT_PERMANENT_DYNAMIC)
    }

    /// Another name for the queue `target`.
    pub fn alias(name: &str, target: &str) -> Self {
        Self::new(name, Kind::Alias).text(MQCA_BASE_Q_NAME, target)
    }

    /// A local name for a queue on another queue manager of the same [`Cluster`](crate::Cluster).
    pub fn remote(name: &str, queue: &str, queue_manager: &str) -> Self {
        Self::new(name, Kind::Remote)
            .text(MQCA_REMOTE_Q_NAME, queue)
            .text(MQCA_REMOTE_Q_MGR_NAME, queue_manager)
    }

    /// Defines the queue on this queue manager only, and not on every one.
    pub fn on(mut self, queue_manager: &str) -> Self {
        self.only_on = Some(queue_manager.to_owned());
        self
    }

    /// Shares the queue in the cluster, with `DEFBIND(NOTFIXED)`.
    pub fn cluster(self) -> Self {
        self.text(MQCA_CLUSTER_NAME, crate::server::CLUSTER_NAME).integer(MQIA_DEF_BIND, MQBND_BIND_NOT_FIXED)
    }

    /// Shares the queue in the cluster, with `DEFBIND(OPEN)`.
    pub fn cluster_bind_on_open(self) -> Self {
        self.cluster().integer(MQIA_DEF_BIND, MQBND_BIND_ON_OPEN)
    }

    /// `MAXDEPTH`; 5,000 by default.
    pub fn max_depth(self, messages: usize) -> Self {
        self.integer(MQIA_MAX_Q_DEPTH, messages)
    }

    /// `MAXMSGL`; 4 MiB by default.
    pub fn max_length(self, bytes: usize) -> Self {
        self.integer(MQIA_MAX_MSG_LENGTH, bytes)
    }

    /// `DEFPSIST(YES)`.
    pub fn persistent(self) -> Self {
        self.integer(MQIA_DEF_PERSISTENCE, MQPER_PERSISTENT)
    }

    /// `BOTHRESH` and `BOQNAME`, on which a queue manager never acts.
    pub fn backout(self, threshold: u32, queue: &str) -> Self {
        self.integer(MQIA_BACKOUT_THRESHOLD, threshold).text(MQCA_BACKOUT_REQ_Q_NAME, queue)
    }

    /// `PUT(DISABLED)`.
    pub fn inhibit_put(self) -> Self {
        self.integer(MQIA_INHIBIT_PUT, MQQA_PUT_INHIBITED)
    }

    /// `GET(DISABLED)`.
    pub fn inhibit_get(self) -> Self {
        self.integer(MQIA_INHIBIT_GET, MQQA_GET_INHIBITED)
    }

    /// `DEFPRESP(ASYNC)`.
    pub fn asynchronous_puts(self) -> Self {
        self.integer(MQIA_DEF_PUT_RESPONSE_TYPE, MQPRT_ASYNC_RESPONSE)
    }

    /// `DEFREADA(YES)`.
    pub fn read_ahead(self) -> Self {
        self.integer(MQIA_DEF_READ_AHEAD, MQREADA_YES)
    }

    /// `PROPCTL`, as one of the `MQPROP_*` values.
    pub fn property_control(self, value: i32) -> Self {
        self.integer(MQIA_PROPERTY_CONTROL, value)
    }
}
