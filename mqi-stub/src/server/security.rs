//! Who a connection is, and what it may do.

use mqi_sys::pcf::*;
use mqi_sys::*;

use super::handle::Route;
use super::{MemberId, QueueId, SessionId, World};
use crate::attributes::Kind;
use crate::authority::{self, Entity, Rights};
use crate::reason::{Options, Result, explain, require};
use crate::wire::{Credentials, Hello, INPUT, Open};

/// Stands for the user who runs the client, where nothing else names one.
const CLIENT_USER: &str = "app";

/// Each open option of a queue, and the authorities of which it needs one.
const QUEUE_RIGHTS: [(MQLONG, &str); 9] = [
    (INPUT, "GET"),
    (MQOO_BROWSE, "BROWSE"),
    (MQOO_OUTPUT, "PUT"),
    (MQOO_INQUIRE, "INQ"),
    (MQOO_SET, "SET"),
    (MQOO_PASS_IDENTITY_CONTEXT, "PASSID PASSALL SETID SETALL"),
    (MQOO_PASS_ALL_CONTEXT, "PASSALL SETALL"),
    (MQOO_SET_IDENTITY_CONTEXT, "SETID SETALL"),
    (MQOO_SET_ALL_CONTEXT, "SETALL"),
];

/// A user on a queue manager.
#[derive(Clone, Copy)]
pub(super) struct Caller<'a> {
    world: &'a World,
    member: MemberId,
    user: &'a str,
}

impl World {
    /// The user under whose authority the connection runs.
    pub(super) fn authenticate(&self, member: MemberId, client: &Hello) -> Result<String> {
        let (catalog, settings) = (&self.members[member].catalog, &self.settings);
        let channel = catalog.get(Kind::Channel, &client.channel).ok_or(MQRC_UNKNOWN_CHANNEL_NAME)?;
        let (check, adopts) = match catalog.queue_manager.text(MQCA_CONN_AUTH) {
            "" => (MQCHK_NONE, false),
            name => catalog.get(Kind::AuthInfo, name).map_or((MQCHK_OPTIONAL, true), |object| {
                (
                    object.integer(MQIA_CHECK_CLIENT_BINDING),
                    object.integer(MQIA_ADOPT_CONTEXT) == MQADPCTX_YES,
                )
            }),
        };
        let (known, named) = match &client.credentials {
            Credentials::None => (false, None),
            Credentials::Password { user, password } => (
                settings.users.iter().any(|known| (&known.0, &known.1) == (user, password)),
                Some(user.as_str()),
            ),
            Credentials::Token(token) => (settings.tokens.contains(token), None),
        };
        let accepted = match check {
            MQCHK_NONE => true,
            _ if settings.requires_credentials => known,
            _ => check != MQCHK_REQUIRED || !matches!(client.credentials, Credentials::None),
        };
        require(accepted, MQRC_NOT_AUTHORIZED)?;
        let of_channel = Some(channel.text(MQCACH_MCA_USER_ID)).filter(|user| !user.is_empty());
        let user = named.filter(|_| adopts && check != MQCHK_NONE).or(of_channel).unwrap_or(CLIENT_USER);
        self.caller(member, user).on_queue_manager("CONNECT").map(|()| user.to_owned())
    }

    pub(super) fn caller<'a>(&'a self, member: MemberId, user: &'a str) -> Caller<'a> {
        Caller { world: self, member, user }
    }

    pub(super) fn caller_of(&self, session: SessionId) -> Caller<'_> {
        self.caller(self.sessions[&session].member, &self.sessions[&session].user)
    }

    /// Whose authority an open is checked against.
    pub(super) fn opener<'a>(&'a self, session: SessionId, open: &'a Open) -> Result<Caller<'a>> {
        let caller = self.caller_of(session);
        if !open.options.has(MQOO_ALTERNATE_USER_AUTHORITY) {
            return Ok(caller);
        }
        caller.on_queue_manager("ALTUSR").map(|()| Caller { user: &open.alternate_user, ..caller })
    }
}

impl Caller<'_> {
    /// Every user is in a group of its own name, and in `nobody`. The group `mqm` may do anything.
    fn held(self, object_type: MQLONG, name: &str) -> Rights {
        let authorities = &self.world.members[self.member].catalog.authorities;
        let memberships = self.world.settings.memberships.iter().filter(|(user, _)| user == self.user);
        let groups = memberships.map(|(_, group)| group.as_str()).chain([self.user, "nobody"]);
        if authorities.is_empty() || groups.clone().any(|group| group == "mqm") {
            return Rights::MAX;
        }
        let queue = self.world.queue_named(self.member, name).filter(|_| object_type == MQOT_Q);
        let created =
            queue.is_some_and(|queue| self.world.queues[&queue].owner.as_deref() == Some(self.user));
        let entities =
            groups.map(|group| Entity::Group(group.into())).chain([Entity::Principal(self.user.into())]);
        let own = if created { authority::ALL } else { 0 };
        entities.fold(own, |all, entity| all | authorities.held(entity, object_type, name))
    }

    fn has(self, any_of: &str, object_type: MQLONG, name: &str) -> bool {
        let held = self.held(object_type, name);
        any_of.split(' ').filter_map(authority::rights).any(|right| held & right != 0)
    }

    fn lacks(self, any_of: &str, object: &str) -> MQLONG {
        let least = any_of.split(' ').next().unwrap_or_default();
        explain(MQRC_NOT_AUTHORIZED, format_args!("'{}' lacks {least} authority on {object}", self.user))
    }

    pub(super) fn on(self, any_of: &str, object_type: MQLONG, name: &str) -> Result<()> {
        if self.has(any_of, object_type, name) { Ok(()) } else { Err(self.lacks(any_of, name)) }
    }

    pub(super) fn on_queue_manager(self, any_of: &str) -> Result<()> {
        self.on(any_of, MQOT_Q_MGR, &self.world.members[self.member].name)
    }

    /// An authority on any topic object at or above the topic will do.
    pub(super) fn on_topic(self, any_of: &str, topic: &str) -> Result<()> {
        let above = self.world.members[self.member].catalog.above(topic);
        if above.iter().map(|object| object.name()).chain([""]).any(|name| self.has(any_of, MQOT_TOPIC, name))
        {
            return Ok(());
        }
        let names = Vec::from_iter(above.iter().map(|object| object.name())).join(" or ");
        Err(self.lacks(any_of, &format!("{names}, the topic objects above '{topic}'")))
    }

    /// Checks the first definition on the way. A queue that has none here is checked as its transmission queue.
    pub(super) fn to_open(self, named: Option<QueueId>, route: &Route, options: MQLONG) -> Result<()> {
        let name = match (named, route) {
            (Some(id), _) | (None, &Route::Local(id) | &Route::Transmit { via: id, .. }) => {
                self.world.queues[&id].name()
            }
            (None, Route::Remote { member, .. }) if !self.world.settings.uniform => {
                &self.world.members[*member].name
            }
            (None, _) => "SYSTEM.CLUSTER.TRANSMIT.QUEUE",
        };
        for (option, any_of) in QUEUE_RIGHTS.into_iter().filter(|(option, _)| options.has(*option)) {
            self.on(any_of, MQOT_Q, name)?;
            if option.has(MQOO_SET_IDENTITY_CONTEXT | MQOO_SET_ALL_CONTEXT) {
                self.on_queue_manager(any_of)?;
            }
        }
        Ok(())
    }
}
