//! MQOPEN and MQCLOSE.

use mqi_sys::*;

use super::handle::{Handle, Object, Route};
use super::{MemberId, QueueId, SessionId, World};
use crate::attributes::{Attributes, Kind};
use crate::field;
use crate::reason::{Completion, Options, Result, not_modelled, require};
use crate::selector::Selector;
use crate::wire::{INPUT, Open, Opened, Reconnect};

impl World {
    pub(super) fn handle(&mut self, session: SessionId, handle: MQHOBJ) -> Result<&mut Handle> {
        self.session(session).handles.get_mut(&handle).ok_or(MQRC_HOBJ_ERROR)
    }

    pub(super) fn open(&mut self, session: SessionId, number: MQHOBJ, open: &Open) -> Result<Opened> {
        self.check_quiescing(session, open.options)?;
        let selector = Selector::parse(&open.selector, self.settings.quirks)?;
        let handle = Handle { selector, ..self.resolve(session, open)? };
        self.install(session, number, handle)
    }

    /// Opens again for a client that has reconnected. A dynamic queue may have outlived its old session.
    pub(super) fn reopen(&mut self, session: SessionId, number: MQHOBJ, open: &Open) -> Result<()> {
        match self.open(session, number, open) {
            Err(MQRC_OBJECT_ALREADY_EXISTS) => {
                self.open(session, number, &Open { name: open.dynamic_name.clone(), ..open.clone() })?;
                let handle = self.handle(session, number)?;
                handle.created = true;
                if let Some(queue) = handle.local_queue() {
                    self.queue(queue)?.creator = Some(session);
                }
                Ok(())
            }
            result => result.map(drop),
        }
    }

    /// Finds the object, creating it if it is opened from a model.
    pub(super) fn resolve(&mut self, session: SessionId, open: &Open) -> Result<Handle> {
        let member = self.sessions[&session].member;
        match open.object_type {
            MQOT_Q => self.resolve_queue(session, open),
            MQOT_Q_MGR => {
                let own_name = &self.members[member].name;
                require(open.name.is_empty() || open.name == *own_name, MQRC_UNKNOWN_OBJECT_NAME)?;
                let allowed = MQOO_INQUIRE | MQOO_FAIL_IF_QUIESCING | MQOO_ALTERNATE_USER_AUTHORITY;
                require(open.options.only(allowed), MQRC_OPTION_NOT_VALID_FOR_TYPE)?;
                self.opener(session, open)?.on_queue_manager("INQ")?;
                Ok(Handle::new(own_name, open.options, Object::QueueManager))
            }
            MQOT_TOPIC => self.resolve_topic(session, open, &open.name),
            MQOT_NAMELIST | MQOT_PROCESS => Err(not_modelled("namelists and processes")),
            _ => Err(MQRC_OBJECT_TYPE_ERROR),
        }
    }

    fn resolve_topic(&self, session: SessionId, open: &Open, object: &str) -> Result<Handle> {
        require(
            !open.options.has(INPUT | MQOO_BROWSE | MQOO_INQUIRE | MQOO_SET),
            MQRC_OPTION_NOT_VALID_FOR_TYPE,
        )?;
        let topic =
            self.members[self.sessions[&session].member].catalog.topic_string(object, &open.topic_string)?;
        self.opener(session, open)?.on_topic("PUB", &topic)?;
        Ok(Handle::new(&topic, open.options, Object::Topic(topic.clone())))
    }

    fn resolve_queue(&mut self, session: SessionId, open: &Open) -> Result<Handle> {
        let member = self.sessions[&session].member;
        let local = self.queue_named(member, &open.name).filter(|_| open.queue_manager.is_empty());
        if let Some(alias) =
            local.filter(|id| self.queues[id].attributes.integer(MQIA_BASE_TYPE) == MQOT_TOPIC)
        {
            self.opener(session, open)?.to_open(local, &Route::Local(alias), open.options)?;
            return self.resolve_topic(
                session,
                open,
                self.queues[&alias].attributes.text(MQCA_BASE_OBJECT_NAME),
            );
        }
        let (named, route) = self.route(member, &open.queue_manager, &open.name)?;
        self.opener(session, open)?.to_open(named, &route, open.options)?;
        match route {
            Route::Local(model) if self.queues[&model].queue_type() == MQQT_MODEL => {
                require(named == Some(model), MQRC_ALIAS_BASE_Q_TYPE_ERROR)?;
                self.opener(session, open)?.on("DSP", MQOT_Q, &open.name)?;
                let id = self.create_dynamic_queue(member, model, &open.dynamic_name)?;
                let owner = self.sessions[&session].user.clone();
                let queue = self.queue(id)?;
                (queue.creator, queue.owner) = (Some(session), Some(owner));
                let object = Object::Queue { named: Some(id), route: Route::Local(id) };
                return Ok(Handle { created: true, ..Handle::new(queue.name(), open.options, object) });
            }
            Route::Local(_) => {}
            Route::Cluster(_) => require(!open.options.has(INPUT | MQOO_BROWSE), MQRC_UNKNOWN_OBJECT_NAME)?,
            Route::Remote { .. } | Route::Transmit { .. } => {
                let attributes = if named.is_some() { 0 } else { MQOO_INQUIRE | MQOO_SET };
                require(!open.options.has(INPUT | MQOO_BROWSE | attributes), MQRC_OPTION_NOT_VALID_FOR_TYPE)?;
            }
        }
        let handle = Handle::new(&open.name, open.options, Object::Queue { named, route });
        let movable =
            self.settings.uniform && self.sessions[&session].client.reconnect == Reconnect::AnyQueueManager;
        require(!(movable && self.binds_to_cluster_queue(&handle)), MQRC_RECONNECT_INCOMPATIBLE)?;
        Ok(handle)
    }

    fn binds_to_cluster_queue(&self, handle: &Handle) -> bool {
        let Some(attributes) = self.defaults(&handle.object) else { return false };
        let by_default = !handle.options.has(MQOO_BIND_NOT_FIXED | MQOO_BIND_ON_GROUP)
            && attributes.integer(MQIA_DEF_BIND) == MQBND_BIND_ON_OPEN;
        handle.options.has(MQOO_OUTPUT)
            && !attributes.text(MQCA_CLUSTER_NAME).is_empty()
            && (handle.options.has(MQOO_BIND_ON_OPEN) || by_default)
    }

    /// The definition whose default persistence, priority and so on apply to the object.
    pub(super) fn defaults(&self, object: &Object) -> Option<&Attributes> {
        let id = match object {
            Object::Queue { named: Some(id), .. } => *id,
            Object::Queue { route: Route::Cluster(name), .. } => *self.cluster_instances(name).first()?,
            _ => return None,
        };
        self.queues.get(&id).map(|queue| &queue.attributes)
    }

    pub(super) fn create_dynamic_queue(
        &mut self,
        member: MemberId,
        model: QueueId,
        pattern: &str,
    ) -> Result<QueueId> {
        let name = match pattern.strip_suffix('*') {
            Some(prefix) => format!("{prefix}{:016X}", self.next_serial()),
            None => pattern.to_owned(),
        };
        require(field::is_object_name(&name), MQRC_DYNAMIC_Q_NAME_ERROR)?;
        require(self.queue_named(member, &name).is_none(), MQRC_OBJECT_ALREADY_EXISTS)?;
        let model = &self.queue(model)?.attributes;
        let mut attributes = Attributes::like(Kind::Local, &name, model);
        attributes.set_integer(MQIA_DEFINITION_TYPE, model.integer(MQIA_DEFINITION_TYPE));
        Ok(self.define(member, attributes))
    }

    pub(super) fn install(&mut self, session: SessionId, number: MQHOBJ, handle: Handle) -> Result<Opened> {
        if let Some(id) = handle.local_queue() {
            let queue = self.queue(id)?;
            if handle.options.has(INPUT) {
                let default = queue.attributes.integer(MQIA_DEF_INPUT_OPEN_OPTION);
                let sharing = if handle.options.has(MQOO_INPUT_AS_Q_DEF) { default } else { handle.options };
                let exclusive = sharing.has(MQOO_INPUT_EXCLUSIVE)
                    || queue.attributes.integer(MQIA_SHAREABILITY) == MQQA_NOT_SHAREABLE;
                require(queue.input_handles == 0 || !(exclusive || queue.exclusive), MQRC_OBJECT_IN_USE)?;
                queue.exclusive = exclusive;
                queue.input_handles += 1;
            }
            queue.output_handles += usize::from(handle.options.has(MQOO_OUTPUT));
            queue.handles += 1;
        }
        let opened = self.describe(self.sessions[&session].member, &handle);
        self.session(session).handles.insert(number, handle);
        Ok(opened)
    }

    pub(super) fn describe(&self, member: MemberId, handle: &Handle) -> Opened {
        let here = self.members[member].name.clone();
        let (resolved_type, resolved_name, resolved_queue_manager) = match &handle.object {
            Object::QueueManager => (MQOT_Q_MGR, String::new(), String::new()),
            Object::Topic(_) | Object::Subscription(_) => (MQOT_TOPIC, handle.name.clone(), String::new()),
            Object::Queue { route: Route::Local(id), .. } => {
                (MQOT_Q, self.queues.get(id).map_or("", |queue| queue.name()).to_owned(), here)
            }
            Object::Queue { route: Route::Cluster(name), .. } => (MQOT_Q, name.clone(), String::new()),
            Object::Queue { route: Route::Transmit { queue, queue_manager, .. }, .. } => {
                (MQOT_Q, queue.clone(), queue_manager.clone())
            }
            Object::Queue { route: Route::Remote { member, queue }, .. } => {
                (MQOT_Q, queue.clone(), self.members[*member].name.clone())
            }
        };
        let defaults = self.defaults(&handle.object);
        let is = |selector, value| defaults.is_some_and(|queue| queue.integer(selector) == value);
        Opened {
            created: handle.created.then(|| handle.name.clone()),
            resolved_type,
            resolved_name,
            resolved_queue_manager,
            persistent_by_default: self.put_defaults(member, &handle.object).0 == MQPER_PERSISTENT,
            asynchronous_by_default: is(MQIA_DEF_PUT_RESPONSE_TYPE, MQPRT_ASYNC_RESPONSE),
            reads_ahead_by_default: is(MQIA_DEF_READ_AHEAD, MQREADA_YES),
        }
    }

    /// Returns the warning for a group or logical message left unfinished, if any.
    pub(super) fn close(&mut self, session: SessionId, number: MQHOBJ, options: MQLONG) -> Completion {
        let member = self.sessions[&session].member;
        if let Object::Subscription(id) = self.handle(session, number)?.object {
            require(!options.has(MQCO_DELETE | MQCO_DELETE_PURGE), MQRC_OPTION_NOT_VALID_FOR_TYPE)?;
            self.close_subscription(member, id, options)?;
        } else {
            require(!options.has(MQCO_KEEP_SUB | MQCO_REMOVE_SUB), MQRC_OPTION_NOT_VALID_FOR_TYPE)?;
        }
        let handle = self.handle(session, number)?;
        let warning = handle.next_put.or(handle.next_get).map_or(MQRC_NONE, |next| next.incomplete());
        if options.has(MQCO_DELETE | MQCO_DELETE_PURGE) {
            let created = handle.created;
            let id = handle.local_queue().ok_or(MQRC_OPTION_NOT_VALID_FOR_TYPE)?;
            if let Some(queue) = self.queues.get(&id) {
                if queue.attributes.integer(MQIA_DEFINITION_TYPE) == MQQDT_PERMANENT_DYNAMIC {
                    self.caller_of(session).on("DLT", MQOT_Q, queue.name())?;
                    require(queue.uncommitted_puts + queue.uncommitted_gets == 0, MQRC_Q_NOT_EMPTY)?;
                    require(options.has(MQCO_DELETE_PURGE) || queue.depth() == 0, MQRC_Q_NOT_EMPTY)?;
                    self.delete_queue(id);
                } else {
                    require(created, MQRC_OPTION_NOT_VALID_FOR_TYPE)?;
                }
            }
        }
        if let Some(handle) = self.session(session).handles.remove(&number) {
            self.release(session, &handle);
        }
        Ok(warning)
    }

    pub(super) fn release(&mut self, session: SessionId, handle: &Handle) {
        if let Object::Subscription(id) = handle.object {
            let _ = self.close_subscription(self.sessions[&session].member, id, MQCO_NONE);
        }
        let Some(id) = handle.local_queue() else { return };
        let Ok(queue) = self.queue(id) else { return };
        queue.handles -= 1;
        queue.input_handles -= usize::from(handle.options.has(INPUT));
        queue.output_handles -= usize::from(handle.options.has(MQOO_OUTPUT));
        let creator_left = handle.created && queue.creator == Some(session);
        if (creator_left && queue.is_temporary()) || (queue.abandoned && queue.handles == 0) {
            self.delete_queue(id);
        }
    }
}
