//! Connection handles, and the rules about which thread may use one.

use std::collections::BTreeMap;

use std::sync::Arc;
use std::thread::{self, JoinHandle, ThreadId};

use mqi_sys::*;
use parking_lot::{Condvar, Mutex, RwLock};

use super::callback::{self, Callback, Role};
use super::config::Channel;
use super::dial::{Established, Plan};
use super::message_handle::MessageHandles;
use super::profile::Profile;
use super::state::{Link, State, free_handle};
use crate::Verb;
use crate::reason::{Options, Result, require};
use crate::wire::Reconnect;

static CONNECTIONS: RwLock<BTreeMap<MQHCONN, Arc<Connection>>> = RwLock::new(BTreeMap::new());

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sharing {
    Thread(ThreadId),
    Block,
    NoBlock,
}

impl Sharing {
    pub(super) fn of(options: MQLONG) -> Self {
        if options.has(MQCNO_HANDLE_SHARE_BLOCK) {
            Self::Block
        } else if options.has(MQCNO_HANDLE_SHARE_NO_BLOCK) {
            Self::NoBlock
        } else {
            Self::Thread(thread::current().id())
        }
    }
}

pub(crate) struct Connection {
    pub(super) handle: MQHCONN,
    pub(super) number: u64,
    pub(super) plan: Plan,
    pub(super) sharing: Sharing,
    pub(super) reconnect: Reconnect,
    /// The channel of the first connect.
    pub(super) channel: Channel,
    pub(super) state: Mutex<State>,
    pub(super) changed: Condvar,
    /// Locked while the handler runs, so that none is running once it is deregistered.
    pub(super) handler: Mutex<Option<Callback>>,
    pub(super) message_handles: Mutex<MessageHandles>,
    link_thread: Mutex<Option<JoinHandle<()>>>,
}

pub(super) fn all_where(condition: impl Fn(&Connection) -> bool) -> Vec<Arc<Connection>> {
    CONNECTIONS.read().values().filter(|connection| condition(connection)).cloned().collect()
}

impl Profile {
    pub(crate) fn connections(self: &Arc<Self>) -> Vec<Arc<Connection>> {
        all_where(|connection| Arc::ptr_eq(&connection.plan.profile, self))
    }
}

impl Connection {
    pub(super) fn start(
        plan: Plan,
        number: u64,
        sharing: Sharing,
        established: Established,
    ) -> Result<Arc<Self>> {
        let Established { reader, welcome, channel, reconnect } = established;
        let mut connections = CONNECTIONS.write();
        let connection = Arc::new(Self {
            handle: free_handle(&connections, 0),
            number,
            plan,
            sharing,
            reconnect,
            state: Mutex::new(State::new(reader.get_ref().clone(), welcome, &channel)),
            channel,
            changed: Condvar::new(),
            handler: Mutex::default(),
            message_handles: Mutex::default(),
            link_thread: Mutex::default(),
        });
        let thread = thread::Builder::new().name("stub-link".into()).spawn({
            let connection = Arc::clone(&connection);
            move || connection.tend_link(reader)
        });
        *connection.link_thread.lock() = Some(thread.map_err(|_| MQRC_RESOURCE_PROBLEM)?);
        connections.insert(connection.handle, Arc::clone(&connection));
        Ok(connection)
    }

    /// Frees the handle. No callback runs after this.
    pub(super) fn release(&self) {
        let mut state = self.state.lock();
        state.released = true;
        if let Link::Up(socket) = &state.link {
            socket.close();
        }
        drop(state);
        self.changed.notify_all();
        if let Some(thread) = self.link_thread.lock().take() {
            let _ = thread.join();
        }
        CONNECTIONS.write().remove(&self.handle);
    }

    pub(crate) fn message_handle_count(&self) -> usize {
        self.message_handles.lock().len()
    }
}

/// A connection during one MQI call.
pub(super) struct InCall {
    connection: Arc<Connection>,
    pub verb: Verb,
    /// False for a call from inside a callback, which runs beside the application's own.
    exclusive: bool,
}

pub(super) fn enter(handle: MQHCONN, verb: Verb) -> Result<InCall> {
    let connection = CONNECTIONS.read().get(&handle).cloned().ok_or(MQRC_HCONN_ERROR)?;
    connection.plan.profile.count_call(verb);
    if let Some(role) = callback::role_on(connection.handle) {
        require(verb != Verb::Disconnect, MQRC_ENVIRONMENT_ERROR)?;
        require(role == Role::Consumer || verb == Verb::Status, MQRC_CALL_IN_PROGRESS)?;
        return Ok(InCall { connection, verb, exclusive: false });
    }
    if let Sharing::Thread(owner) = connection.sharing {
        require(owner == thread::current().id(), MQRC_HCONN_ERROR)?;
    }
    let mut state = connection.state.lock();
    require(!state.in_call || connection.sharing == Sharing::Block, MQRC_CALL_IN_PROGRESS)?;
    // A consumer that has suspended the connection may still be running.
    let controls = matches!(verb, Verb::Control | Verb::Disconnect);
    let must_wait =
        |state: &mut State| state.in_call || (!controls && state.consumers.suspended && state.consumers.busy);
    connection.changed.wait_while(&mut state, must_wait);
    require(!state.released, MQRC_HCONN_ERROR)?;
    require(controls || !state.consumers.is_active(), MQRC_HCONN_ASYNC_ACTIVE)?;
    state.in_call = true;
    drop(state);
    Ok(InCall { connection, verb, exclusive: true })
}

impl std::ops::Deref for InCall {
    type Target = Arc<Connection>;

    fn deref(&self) -> &Arc<Connection> {
        &self.connection
    }
}

impl Drop for InCall {
    fn drop(&mut self) {
        if self.exclusive {
            self.state.lock().in_call = false;
            self.changed.notify_all();
        }
    }
}
