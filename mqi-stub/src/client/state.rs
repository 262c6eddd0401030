//! What a connection remembers between calls: its link, its handles and its consumers.

use std::collections::BTreeMap;
use std::time::Instant;

use mqi_sys::*;

use super::callback::Callback;
use super::config::Channel;
use super::socket::Socket;
use crate::field;
use crate::reason::{Options, Reason, Result, require};
use crate::wire::{Get, INPUT, Open, Opened, Put, PutTarget, Reply, Request, Subscribe, Subscribed, Welcome};

pub(super) enum Link {
    Up(Socket),
    /// Calls wait.
    Down,
    /// The next call gets this reason, and later ones 2009.
    Dead(Reason),
}

/// The call that is on the wire.
pub(super) enum Flight {
    None,
    Sent,
    Answered(Result<Reply>),
    /// The session ended in good order, without the call.
    Unheard,
    /// The link broke, and the call may or may not have happened.
    Interrupted,
}

/// What MQSTAT reports about a reconnection.
#[derive(Default)]
pub(super) struct Outage {
    pub cause: Reason,
    pub target: String,
    pub failure: Reason,
    pub failed_object: String,
}

pub(super) struct State {
    pub link: Link,
    pub flight: Flight,
    pub welcome: Welcome,
    pub max_message_length: usize,
    pub objects: BTreeMap<MQHOBJ, Object>,
    pub consumers: Consumers,
    pub outage: Outage,
    pub in_call: bool,
    pub work_pending: bool,
    /// A reconnection backed out work, and the application has yet to acknowledge that.
    pub backed_out: bool,
    /// The end of this link is the end of the connection, for this reason.
    pub last_link: Option<Reason>,
    pub released: bool,
    identifiers_made: u32,
}

impl State {
    pub(super) fn new(socket: Socket, welcome: Welcome, channel: &Channel) -> Self {
        Self {
            link: Link::Up(socket),
            flight: Flight::None,
            max_message_length: channel.max_message_length.min(welcome.max_message_length),
            welcome,
            objects: BTreeMap::new(),
            consumers: Consumers::default(),
            outage: Outage::default(),
            in_call: false,
            work_pending: false,
            backed_out: false,
            last_link: None,
            released: false,
            identifiers_made: 0,
        }
    }

    pub(super) fn new_identifier(&mut self) -> [u8; 24] {
        self.identifiers_made = self.identifiers_made.wrapping_add(1);
        field::identifier(
            &self.welcome.name,
            u64::from(self.welcome.session) << 32 | u64::from(self.identifiers_made),
        )
    }

    /// Whether the client must assume that the message is persistent.
    pub(super) fn may_persist(&self, put: &Put) -> bool {
        match (put.content.md.Persistence, &put.target) {
            (MQPER_PERSISTENCE_AS_Q_DEF, PutTarget::Handle(handle)) => {
                self.objects.get(handle).is_some_and(|object| object.opened.persistent_by_default)
            }
            (persistence, _) => persistence != MQPER_NOT_PERSISTENT,
        }
    }
}

/// The lowest unused number above another. IBM's client reuses handles too, so a stale one may name something else.
pub(super) fn free_handle<T>(in_use: &BTreeMap<MQLONG, T>, above: MQLONG) -> MQLONG {
    let run =
        in_use.range(above + 1..).zip(above + 1..).take_while(|&((&used, _), expected)| used == expected);
    above + 1 + run.count() as MQLONG
}

/// Read-ahead buffers nothing here, but it binds later gets to the first one's options as it does in MQ.
pub(super) enum ReadAhead {
    Off,
    Requested,
    On([MQLONG; 3]),
}

/// An object handle as the client knows it.
pub(super) struct Object {
    pub name: String,
    pub opened: Opened,
    pub readable: bool,
    pub read_ahead: ReadAhead,
    /// The call that brings the handle back after a reconnection.
    restore: Option<Request>,
}

impl Object {
    fn new(name: String, opened: Opened, options: MQLONG, restore: Option<Request>) -> Self {
        let reads_ahead = options.has(MQOO_READ_AHEAD)
            || (opened.reads_ahead_by_default && !options.has(MQOO_NO_READ_AHEAD));
        let read_ahead = if reads_ahead { ReadAhead::Requested } else { ReadAhead::Off };
        Self { name, opened, readable: options.has(INPUT | MQOO_BROWSE), read_ahead, restore }
    }
}

impl State {
    pub(super) fn track_handles(&mut self, request: &Request, reply: &Reply) {
        match (request, reply) {
            (Request::Open(handle, open), Reply::Opened(opened)) => {
                // A dynamic queue is rebuilt from its model under the name that it was given.
                let again = Open { dynamic_name: opened.created.clone().unwrap_or_default(), ..open.clone() };
                let name = opened.created.as_deref().unwrap_or(open.label()).to_owned();
                let restore = Some(Request::Open(*handle, again));
                self.objects.insert(*handle, Object::new(name, opened.clone(), open.options, restore));
            }
            (Request::Subscribe(request), Reply::Subscribed(subscribed)) => {
                self.track_subscription(request, subscribed)
            }
            (Request::Close(handle, _), _) => {
                self.objects.remove(handle);
                // The number is free again, so no subscription may bring its queue back under it.
                for object in self.objects.values_mut() {
                    if let Some(Request::Subscribe(request)) = &mut object.restore {
                        request.managed_handle.take_if(|managed| managed == handle);
                    }
                }
            }
            _ => {}
        }
    }

    fn track_subscription(&mut self, request: &Subscribe, subscribed: &Subscribed) {
        let mut again = Subscribe { managed_handle: None, ..request.clone() };
        if subscribed.options.has(MQSO_DURABLE) {
            again.options = MQSO_RESUME;
        }
        if let (Some(handle), Some(queue)) = (request.managed_handle, &subscribed.queue) {
            again.managed_handle = Some(handle);
            let read_ahead =
                if request.options.has(MQSO_READ_AHEAD) { MQOO_READ_AHEAD } else { MQOO_NO_READ_AHEAD };
            let object =
                Object::new(queue.resolved_name.clone(), queue.clone(), MQOO_INPUT_SHARED | read_ahead, None);
            self.objects.insert(handle, object);
        }
        let restore = Some(Request::Subscribe(Box::new(again)));
        self.objects
            .insert(request.handle, Object::new(subscribed.topic.clone(), Opened::default(), 0, restore));
    }

    /// Dynamic queues come first, since other handles may name them.
    pub(super) fn restoration(&self) -> Vec<Request> {
        let mut objects: Vec<_> = self.objects.values().collect();
        objects.sort_by_key(|object| object.opened.created.is_none());
        objects.into_iter().filter_map(|object| object.restore.clone()).collect()
    }

    pub(super) fn object(&mut self, handle: MQHOBJ) -> Result<&mut Object> {
        self.objects.get_mut(&handle).ok_or(MQRC_HOBJ_ERROR)
    }

    pub(super) fn free_object_handle(&self, above: MQHOBJ) -> Result<MQHOBJ> {
        require(self.objects.len() < self.welcome.max_handles, MQRC_HANDLE_NOT_AVAILABLE)?;
        Ok(free_handle(&self.objects, above))
    }
}

pub(super) struct Consumer {
    pub callback: Callback,
    pub get: Get,
    pub gmo: MQGMO,
    /// Whether it has had its start call and is owed a stop call.
    pub started: bool,
    /// When it is due to hear that no message has come.
    pub idle_at: Option<Instant>,
    /// When to try again after a failure that may pass, and that failure.
    pub retry: Option<(Instant, MQLONG)>,
}

impl Consumer {
    pub(super) fn restart_wait(&mut self) {
        let wait = self.get.wait.filter(|_| self.get.options.has(MQGMO_WAIT));
        self.idle_at = wait.map(|wait| Instant::now() + wait);
    }
}

#[derive(Default)]
pub(super) struct Consumers {
    pub registered: BTreeMap<MQHOBJ, Consumer>,
    pub started: bool,
    pub suspended: bool,
    pub stopping: bool,
    /// The dispatcher is getting a message or running a callback.
    pub busy: bool,
    /// The number of the dispatcher's get, while one is out.
    pub fetching: Option<u64>,
    /// `MQCTLO.ConnectionArea`, as an exposed address.
    pub area: usize,
    /// Consumers deregistered inside a callback, whose last calls follow its return.
    pub departed: Vec<(Consumer, MQHOBJ)>,
}

impl Consumers {
    pub(super) fn is_active(&self) -> bool {
        self.started && !self.suspended
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.suspended || self.stopping
    }
}
