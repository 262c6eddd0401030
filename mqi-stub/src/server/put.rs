//! MQPUT and MQPUT1.

use mqi_sys::*;

use super::groups::{self, Successor};
use super::handle::{Handle, Object, Route};
use super::queue::{AsPut, Message};
use super::{MemberId, SessionId, World, convert};
use crate::field;
use crate::reason::{Options, Result, require};
use crate::wire::{Accepted, Content, Open, Opened, Put, PutTarget};

fn copy_identity(to: &mut MQMD, from: &MQMD) {
    to.UserIdentifier = from.UserIdentifier;
    to.AccountingToken = from.AccountingToken;
    to.ApplIdentityData = from.ApplIdentityData;
}

fn copy_origin(to: &mut MQMD, from: &MQMD) {
    (to.PutApplType, to.PutApplName) = (from.PutApplType, from.PutApplName);
    (to.PutDate, to.PutTime, to.ApplOriginData) = (from.PutDate, from.PutTime, from.ApplOriginData);
}

/// A descriptor with the context that a put gets by default.
pub(super) fn default_context(user: &str, application_type: MQLONG, application: &str) -> MQMD {
    let (date, time) = field::date_and_time();
    MQMD {
        UserIdentifier: field::padded(user),
        ApplIdentityData: field::padded(""),
        PutApplType: application_type,
        PutApplName: field::padded(application),
        PutDate: date,
        PutTime: time,
        ApplOriginData: field::padded(""),
        ..MQMD::DEFAULT
    }
}

/// Each context option of a put, the open options that allow it, and the reason if none does.
const CONTEXT_RIGHTS: [(MQLONG, MQLONG, MQLONG); 4] = [
    (MQPMO_SET_ALL_CONTEXT, MQOO_SET_ALL_CONTEXT, MQRC_NOT_OPEN_FOR_SET_ALL),
    (
        MQPMO_SET_IDENTITY_CONTEXT,
        MQOO_SET_ALL_CONTEXT | MQOO_SET_IDENTITY_CONTEXT,
        MQRC_NOT_OPEN_FOR_SET_IDENT,
    ),
    (MQPMO_PASS_ALL_CONTEXT, MQOO_SET_ALL_CONTEXT | MQOO_PASS_ALL_CONTEXT, MQRC_NOT_OPEN_FOR_PASS_ALL),
    (
        MQPMO_PASS_IDENTITY_CONTEXT,
        MQOO_SET_ALL_CONTEXT | MQOO_SET_IDENTITY_CONTEXT | MQOO_PASS_ALL_CONTEXT | MQOO_PASS_IDENTITY_CONTEXT,
        MQRC_NOT_OPEN_FOR_PASS_IDENT,
    ),
];

impl World {
    /// `allowed` is an error if a fault refuses the put.
    pub(super) fn put_asynchronously(&mut self, id: SessionId, put: Put, allowed: Result<()>) {
        // The failure of a non-persistent message leaves the commit alone, and only MQSTAT tells of it.
        let spoils = put.options.has(MQPMO_SYNCPOINT) && self.is_persistent(id, &put);
        let object = match &put.target {
            PutTarget::Handle(handle) => self.handle(id, *handle).map(|h| h.name.clone()).unwrap_or_default(),
            PutTarget::Once(open) => open.name.clone(),
        };
        let result = allowed.and_then(|()| self.put(id, put));
        let session = self.session(id);
        match result {
            Ok(_) => session.async_status.successes += 1,
            Err(reason) => {
                session.async_status.failures += 1;
                session.async_status.first_failure.get_or_insert((reason, object));
                session.unit.spoiled |= spoils;
            }
        }
    }

    fn is_persistent(&mut self, session: SessionId, put: &Put) -> bool {
        match put.content.md.Persistence {
            MQPER_PERSISTENCE_AS_Q_DEF => self.put_target(session, put).is_ok_and(|handle| {
                self.put_defaults(self.sessions[&session].member, &handle.object).0 == MQPER_PERSISTENT
            }),
            stated => stated == MQPER_PERSISTENT,
        }
    }

    pub(super) fn put(&mut self, session: SessionId, mut put: Put) -> Result<Accepted> {
        self.check_quiescing(session, put.options)?;
        let member = self.sessions[&session].member;
        let handle = self.put_target(session, &put)?;
        let syncpoint = put.options.has(MQPMO_SYNCPOINT);
        if syncpoint {
            self.check_room_in_unit(session)?;
        }
        require(
            put.content.body.len() <= self.limit(session, MQIA_MAX_MSG_LENGTH),
            MQRC_MSG_TOO_BIG_FOR_Q_MGR,
        )?;
        self.set_context(session, &mut put)?;
        let logical_order = put.options.has(MQPMO_LOGICAL_ORDER);
        let serial = self.next_serial();
        let new_group = field::identifier(&self.members[member].name, serial);
        groups::number(&mut put.content.md, logical_order, handle.next_put, new_group)?;
        let returned_md = put.content.md;
        self.complete_descriptor(session, &handle.object, &mut put.content.md)?;
        let next_put = Successor::of(&put.content).filter(|_| logical_order);
        let as_put = convert::absorb_properties(&mut put.content)?
            .filter(|_| put.content.md.MsgFlags.only(MQMF_MSG_IN_GROUP | MQMF_LAST_MSG_IN_GROUP));

        let warning = match &handle.object {
            Object::Topic(topic) => self.publish(session, topic, Message::new(put.content), put.options),
            Object::Queue { route, .. } => {
                require(!put.options.has(MQPMO_RETAIN | MQPMO_NOT_OWN_SUBS), MQRC_OPTIONS_ERROR)?;
                self.enqueue(session, route, put.content, as_put, syncpoint)?;
                if returned_md.Priority > 9 { MQRC_PRIORITY_EXCEEDS_MAXIMUM } else { MQRC_NONE }
            }
            _ => return Err(MQRC_NOT_OPEN_FOR_OUTPUT),
        };
        if let PutTarget::Handle(number) = put.target {
            self.handle(session, number)?.next_put = next_put;
        }

        let Opened { resolved_type, mut resolved_name, resolved_queue_manager, .. } =
            self.describe(member, &handle);
        if resolved_type == MQOT_TOPIC {
            resolved_name.clear();
        }
        Ok(Accepted { md: returned_md, resolved_name, resolved_queue_manager, warning })
    }

    /// Puts all of a message's segments, or none.
    fn enqueue(
        &mut self,
        session: SessionId,
        route: &Route,
        content: Content,
        as_put: Option<Box<AsPut>>,
        syncpoint: bool,
    ) -> Result<()> {
        let (max_length, room) = match route {
            Route::Local(queue) => self.queue(*queue).map(|queue| (queue.max_length(), queue.room()))?,
            _ => (usize::MAX, usize::MAX),
        };
        let messages: Vec<_> = groups::split(content, max_length)
            .into_iter()
            .map(|content| Message { as_put: as_put.clone(), ..Message::new(content) })
            .collect();
        require(messages.len() == 1 || messages.len() <= room, MQRC_Q_FULL)?;
        let expires = messages.first().and_then(|message| message.expires);
        for message in messages {
            let work = self.address(route, message)?;
            self.record(session, work, syncpoint);
        }
        self.session(session).requests.note_put(expires);
        Ok(())
    }

    fn put_target(&mut self, session: SessionId, put: &Put) -> Result<Handle> {
        match &put.target {
            PutTarget::Handle(number) => {
                let handle = self.handle(session, *number)?;
                require(handle.options.has(MQOO_OUTPUT), MQRC_NOT_OPEN_FOR_OUTPUT)?;
                for (option, rights, reason) in CONTEXT_RIGHTS {
                    require(!put.options.has(option) || handle.options.has(rights), reason)?;
                }
                Ok(Handle {
                    next_put: handle.next_put,
                    ..Handle::new(&handle.name, handle.options, handle.object.clone())
                })
            }
            PutTarget::Once(open) => {
                // MQPUT1's own options for context and user have the values of the open options that they need.
                let implied = MQPMO_PASS_IDENTITY_CONTEXT
                    | MQPMO_PASS_ALL_CONTEXT
                    | MQPMO_SET_IDENTITY_CONTEXT
                    | MQPMO_SET_ALL_CONTEXT
                    | MQPMO_ALTERNATE_USER_AUTHORITY;
                let handle = self.resolve(
                    session,
                    &Open { options: open.options | put.options & implied, ..open.clone() },
                )?;
                if let Some(queue) = handle.local_queue().filter(|_| handle.created) {
                    self.delete_queue(queue);
                    return Err(MQRC_Q_TYPE_ERROR);
                }
                Ok(handle)
            }
        }
    }

    fn set_context(&mut self, id: SessionId, put: &mut Put) -> Result<()> {
        let session = &self.sessions[&id];
        let default = if put.options.has(MQPMO_NO_CONTEXT) {
            let (date, time) = (field::padded(""), field::padded(""));
            MQMD { PutDate: date, PutTime: time, ..default_context("", MQAT_NO_CONTEXT, "") }
        } else {
            default_context(&session.user, MQAT_DEFAULT, &session.client.application)
        };
        let source = if put.options.has(MQPMO_PASS_IDENTITY_CONTEXT | MQPMO_PASS_ALL_CONTEXT) {
            let input = session.handles.get(&put.context).filter(|h| h.options.has(MQOO_SAVE_ALL_CONTEXT));
            input.ok_or(MQRC_CONTEXT_HANDLE_ERROR)?.saved_context.ok_or(MQRC_CONTEXT_NOT_AVAILABLE)?
        } else if put.options.has(MQPMO_SET_IDENTITY_CONTEXT | MQPMO_SET_ALL_CONTEXT) {
            put.content.md
        } else {
            default
        };
        let keeps_origin = put.options.has(MQPMO_PASS_ALL_CONTEXT | MQPMO_SET_ALL_CONTEXT);
        copy_identity(&mut put.content.md, &source);
        copy_origin(&mut put.content.md, if keeps_origin { &source } else { &default });
        Ok(())
    }

    /// The object's default persistence and priority, and whether it takes messages.
    pub(super) fn put_defaults(&self, member: MemberId, object: &Object) -> (MQLONG, MQLONG, bool) {
        if let Object::Topic(topic) = object {
            let inherited =
                |selector, as_parent| self.members[member].catalog.inherited(topic, selector, as_parent);
            return (
                inherited(MQIA_TOPIC_DEF_PERSISTENCE, MQPER_PERSISTENCE_AS_PARENT),
                inherited(MQIA_DEF_PRIORITY, MQPRI_PRIORITY_AS_PARENT),
                inherited(MQIA_INHIBIT_PUB, MQTA_PUB_AS_PARENT) != MQTA_PUB_INHIBITED,
            );
        }
        let default = |selector| self.defaults(object).map_or(0, |queue| queue.integer(selector));
        (
            default(MQIA_DEF_PERSISTENCE),
            default(MQIA_DEF_PRIORITY),
            default(MQIA_INHIBIT_PUT) == MQQA_PUT_ALLOWED,
        )
    }

    /// Fills in what the stored message has and the putter's own descriptor does not get back.
    fn complete_descriptor(&self, session: SessionId, object: &Object, md: &mut MQMD) -> Result<()> {
        let (persistence, priority, allowed) = self.put_defaults(self.sessions[&session].member, object);
        require(allowed, MQRC_PUT_INHIBITED)?;
        if md.Persistence == MQPER_PERSISTENCE_AS_Q_DEF {
            md.Persistence = persistence;
        }
        if md.Priority == MQPRI_PRIORITY_AS_Q_DEF {
            md.Priority = priority;
        }
        let mut reply_queue_manager = field::text(&md.ReplyToQMgr);
        if reply_queue_manager.is_empty() {
            reply_queue_manager.clone_from(&self.members[self.sessions[&session].member].name);
        }
        md.ReplyToQMgr = field::padded(&reply_queue_manager);
        md.ReplyToQ = field::padded(&field::text(&md.ReplyToQ));
        md.Format = field::padded(&field::text(&md.Format));
        md.BackoutCount = 0;
        Ok(())
    }
}
