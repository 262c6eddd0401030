//! Publish/subscribe, within one queue manager.

use std::collections::BTreeMap;
use std::time::Instant;

use mqi_sys::*;

use super::handle::{Handle, Object, Route};
use super::queue::Message;
use super::unit::Work;
use super::{MemberId, SessionId, SubscriptionId, World};
use crate::attributes::{Attributes, Kind};
use crate::pattern::{self, Wildcard};
use crate::property::Property;
use crate::reason::{Options, Reason, Result, require};
use crate::selector::Selector;
use crate::wire::{Subscribe, Subscribed};
use crate::{PropertyValue, field};

#[derive(Default)]
pub(super) struct Topics {
    pub subscriptions: BTreeMap<SubscriptionId, Subscription>,
    pub retained: BTreeMap<String, Message>,
}

#[derive(Clone)]
pub(super) struct Subscription {
    pub name: String,
    pub topic: String,
    /// The MQSO_* options that last.
    pub options: MQLONG,
    pub destination: String,
    pub correlation_id: [u8; 24],
    pub user_data: String,
    pub selector_text: String,
    /// The session that has it open.
    pub owner: Option<SessionId>,
    /// As it was created, for MQSC to start from.
    pub attributes: Attributes,
    selector: Selector,
    priority: MQLONG,
    expires: Option<Instant>,
}

const LASTING_OPTIONS: MQLONG = MQSO_DURABLE
    | MQSO_MANAGED
    | MQSO_PUBLICATIONS_ON_REQUEST
    | MQSO_NEW_PUBLICATIONS_ONLY
    | MQSO_WILDCARD_CHAR
    | MQSO_WILDCARD_TOPIC
    | MQSO_SET_CORREL_ID;

/// Each attribute of a subscription, and the value of it that stands for an option of MQSUB.
pub(super) const SUBSCRIPTION_OPTIONS: [(MQLONG, MQLONG, MQLONG); 3] = [
    (pcf::MQIACF_DESTINATION_CLASS, MQDC_MANAGED, MQSO_MANAGED),
    (pcf::MQIACF_REQUEST_ONLY, MQRU_PUBLISH_ON_REQUEST, MQSO_PUBLICATIONS_ON_REQUEST),
    (pcf::MQIACF_WILDCARD_SCHEMA, MQWS_CHAR, MQSO_WILDCARD_CHAR),
];

impl Subscription {
    fn covers(&self, topic: &str) -> bool {
        if !self.options.has(MQSO_WILDCARD_CHAR) {
            let (levels, pattern): (Vec<_>, Vec<_>) =
                (topic.split('/').collect(), self.topic.split('/').collect());
            return pattern::matches(&levels, &pattern, |&p| p == "#", |&level, &p| p == "+" || p == level);
        }
        let mut characters = self.topic.chars();
        let pattern = std::iter::from_fn(|| match characters.next()? {
            '%' => characters.next().map(Wildcard::Exactly),
            '*' => Some(Wildcard::Many),
            '?' => Some(Wildcard::One),
            c => Some(Wildcard::Exactly(c)),
        });
        pattern::is_like(topic, &pattern.collect::<Vec<_>>())
    }
}

impl World {
    pub(super) fn subscription_named(&self, member: MemberId, name: &str) -> Option<SubscriptionId> {
        let subscriptions = &self.members[member].topics.subscriptions;
        subscriptions
            .iter()
            .find(|(_, subscription)| !name.is_empty() && subscription.name == name)
            .map(|(&id, _)| id)
    }

    fn subscription(&mut self, member: MemberId, id: SubscriptionId) -> Result<&mut Subscription> {
        self.members[member].topics.subscriptions.get_mut(&id).ok_or(MQRC_NO_SUBSCRIPTION)
    }

    pub(super) fn subscribe(&mut self, session: SessionId, request: &Subscribe) -> Result<Subscribed> {
        self.check_quiescing(session, request.options)?;
        let member = self.sessions[&session].member;
        self.expire_subscriptions(member);
        self.check_subscriber(session, request)?;
        let (id, created) = match self.subscription_named(member, &request.name) {
            Some(id) => (self.resume(member, id, request).map(|()| id)?, false),
            None => (self.create_subscription(member, request)?, true),
        };
        self.subscription(member, id)?.owner = Some(session);
        let Subscription { topic, options, destination, correlation_id, user_data, .. } =
            self.subscription(member, id)?.clone();
        self.install(session, request.handle, Handle::new(&topic, 0, Object::Subscription(id)))?;

        let managed_queue = self.queue_named(member, &destination).filter(|_| options.has(MQSO_MANAGED));
        let mut queue = None;
        if let (Some(id), Some(number)) = (managed_queue, request.managed_handle) {
            let object = Object::Queue { named: Some(id), route: Route::Local(id) };
            let access = MQOO_INPUT_SHARED | MQOO_BROWSE | MQOO_INQUIRE;
            queue = Some(self.install(session, number, Handle::new(&destination, access, object))?);
        }
        if created && !options.has(MQSO_NEW_PUBLICATIONS_ONLY | MQSO_PUBLICATIONS_ON_REQUEST) {
            self.send_retained(member, id)?;
        }
        Ok(Subscribed { topic, options, correlation_id, user_data, queue })
    }

    fn check_subscriber(&self, session: SessionId, request: &Subscribe) -> Result<()> {
        let (member, caller) = (self.sessions[&session].member, self.caller_of(session));
        let (catalog, subscriptions) =
            (&self.members[member].catalog, &self.members[member].topics.subscriptions);
        let (topic, any_of) = match self.subscription_named(member, &request.name) {
            Some(id) => (subscriptions[&id].topic.clone(), "SUB RESUME"),
            None if !request.options.has(MQSO_CREATE) => return Err(MQRC_NO_SUBSCRIPTION),
            None => (catalog.topic_string(&request.topic_object, &request.topic_string)?, "SUB"),
        };
        caller.on_topic(any_of, &topic)?;
        request.destination.as_ref().map_or(Ok(()), |queue| caller.on("PUT", MQOT_Q, queue))?;
        let inhibited = catalog.inherited(&topic, MQIA_INHIBIT_SUB, MQTA_SUB_AS_PARENT) == MQTA_SUB_INHIBITED;
        require(!inhibited, MQRC_SUB_INHIBITED)?;
        let durability = catalog.inherited(&topic, MQIA_DURABLE_SUB, MQSUB_DURABLE_AS_PARENT);
        require(
            !request.options.has(MQSO_DURABLE) || durability != MQSUB_DURABLE_INHIBITED,
            MQRC_DURABILITY_NOT_ALLOWED,
        )
    }

    fn resume(&mut self, member: MemberId, id: SubscriptionId, request: &Subscribe) -> Result<()> {
        require(request.options.has(MQSO_RESUME | MQSO_ALTER), MQRC_SUB_ALREADY_EXISTS)?;
        let topic = self.members[member].catalog.topic_string(&request.topic_object, &request.topic_string);
        let subscription = self.subscription(member, id)?;
        require(subscription.owner.is_none(), MQRC_SUBSCRIPTION_IN_USE)?;
        let same_destination =
            request.destination.as_ref().is_none_or(|name| *name == subscription.destination);
        if !request.options.has(MQSO_ALTER) {
            return require(same_destination, MQRC_HOBJ_ERROR);
        }
        let changes = |option| (request.options ^ subscription.options).has(option);
        require(!changes(MQSO_DURABLE), MQRC_DURABILITY_NOT_ALTERABLE)?;
        require(!changes(MQSO_MANAGED), MQRC_DEST_CLASS_NOT_ALTERABLE)?;
        require(
            topic.is_err() || topic.is_ok_and(|topic| topic == subscription.topic),
            MQRC_TOPIC_NOT_ALTERABLE,
        )?;
        require(request.selector == subscription.selector_text, MQRC_SELECTOR_NOT_ALTERABLE)?;
        subscription.destination = request.destination.as_ref().unwrap_or(&subscription.destination).clone();
        (subscription.user_data, subscription.priority) = (request.user_data.clone(), request.priority);
        subscription.options = request.options & LASTING_OPTIONS;
        subscription.expires = request.lifetime.map(|lifetime| Instant::now() + lifetime);
        if request.options.has(MQSO_SET_CORREL_ID) {
            subscription.correlation_id = request.correlation_id;
        }
        Ok(())
    }

    pub(super) fn create_subscription(
        &mut self,
        member: MemberId,
        request: &Subscribe,
    ) -> Result<SubscriptionId> {
        let catalog = &self.members[member].catalog;
        let topic = catalog.topic_string(&request.topic_object, &request.topic_string)?;
        // MQ would hand a selector that it cannot read to an extended provider, and there is none.
        let selector = Selector::parse(&request.selector, self.settings.quirks)
            .map_err(|_| MQRC_SELECTION_NOT_AVAILABLE)?;
        let durable = request.options.has(MQSO_DURABLE);
        let destination = if request.options.has(MQSO_MANAGED) && request.destination.is_none() {
            let kind = if durable { "DURABLE" } else { "NDURABLE" };
            let model = self
                .queue_named(member, catalog.managed_model(&topic, durable))
                .ok_or(MQRC_UNKNOWN_OBJECT_NAME)?;
            let queue = self.create_dynamic_queue(member, model, &format!("SYSTEM.MANAGED.{kind}.*"))?;
            self.queue(queue)?.name().to_owned()
        } else {
            let name = request.destination.clone().ok_or(MQRC_HOBJ_ERROR)?;
            let temporary =
                self.queue_named(member, &name).is_some_and(|queue| self.queues[&queue].is_temporary());
            require(!(durable && temporary), MQRC_INVALID_DESTINATION)?;
            name
        };
        let serial = self.next_serial();
        let id = field::identifier(&self.members[member].name, serial);
        let mut attributes = Attributes::new(Kind::Subscription, &request.name);
        for (selector, text) in [
            (MQCA_TOPIC_STRING, &topic),
            (pcf::MQCACF_DESTINATION, &destination),
            (pcf::MQCACF_SUB_SELECTOR, &request.selector),
            (pcf::MQCACF_SUB_USER_DATA, &request.user_data),
        ] {
            attributes.set_text(selector, text);
        }
        attributes.set_integer(pcf::MQIACF_PUB_PRIORITY, request.priority);
        for (selector, value, _) in SUBSCRIPTION_OPTIONS.into_iter().filter(|row| request.options.has(row.2))
        {
            attributes.set_integer(selector, value);
        }
        let subscription = Subscription {
            attributes,
            name: request.name.clone(),
            topic,
            options: request.options & LASTING_OPTIONS,
            destination,
            correlation_id: if request.options.has(MQSO_SET_CORREL_ID) { request.correlation_id } else { id },
            user_data: request.user_data.clone(),
            selector_text: request.selector.clone(),
            owner: None,
            selector,
            priority: request.priority,
            expires: request.lifetime.map(|lifetime| Instant::now() + lifetime),
        };
        self.members[member].topics.subscriptions.insert(id, subscription);
        Ok(id)
    }

    pub(super) fn close_subscription(
        &mut self,
        member: MemberId,
        id: SubscriptionId,
        options: MQLONG,
    ) -> Result<()> {
        let Ok(subscription) = self.subscription(member, id) else { return Ok(()) };
        let durable = subscription.options.has(MQSO_DURABLE);
        require(durable || !options.has(MQCO_KEEP_SUB), MQRC_OPTIONS_ERROR)?;
        subscription.owner = None;
        if !durable || options.has(MQCO_REMOVE_SUB) {
            self.remove_subscription(member, id);
        }
        Ok(())
    }

    pub(super) fn expire_subscriptions(&mut self, member: MemberId) {
        let subscriptions = self.members[member].topics.subscriptions.iter();
        let expired = subscriptions
            .filter(|(_, subscription)| subscription.expires.is_some_and(|at| at <= Instant::now()));
        for id in expired.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.remove_subscription(member, id);
        }
    }

    /// A managed queue goes too, once no handle is open on it.
    pub(super) fn remove_subscription(&mut self, member: MemberId, id: SubscriptionId) {
        let removed = self.members[member].topics.subscriptions.remove(&id);
        let managed = removed.filter(|subscription| subscription.options.has(MQSO_MANAGED));
        let Some(id) = managed.and_then(|subscription| self.queue_named(member, &subscription.destination))
        else {
            return;
        };
        match self.queue(id) {
            Ok(queue) if queue.handles > 0 => queue.abandoned = true,
            _ => self.delete_queue(id),
        }
    }

    /// MQSUBRQ. Returns how many publications were sent.
    pub(super) fn request_publications(
        &mut self,
        session: SessionId,
        handle: MQHOBJ,
        options: MQLONG,
    ) -> Result<MQLONG> {
        self.check_quiescing(session, options)?;
        let Object::Subscription(id) = self.handle(session, handle)?.object else {
            return Err(MQRC_HOBJ_ERROR);
        };
        let count = self.send_retained(self.sessions[&session].member, id)?;
        require(count > 0, MQRC_NO_RETAINED_MSG).map(|()| count)
    }

    fn send_retained(&mut self, member: MemberId, id: SubscriptionId) -> Result<MQLONG> {
        let subscription = self.subscription(member, id)?.clone();
        let mut count = 0;
        for (topic, mut message) in self.members[member].topics.retained.clone() {
            message.content.properties.push(Property::new("MQIsRetained", PropertyValue::Boolean(true)));
            if !message.has_expired()
                && let Some(copy) = self.copy_for(member, &subscription, &topic, &message)
            {
                self.deliver(member, "", &subscription.destination, copy);
                count += 1;
            }
        }
        Ok(count)
    }

    /// Returns the warning for the publisher, if any.
    pub(super) fn publish(
        &mut self,
        session: SessionId,
        topic: &str,
        mut message: Message,
        options: MQLONG,
    ) -> Reason {
        let (member, syncpoint) = (self.sessions[&session].member, options.has(MQPMO_SYNCPOINT));
        self.expire_subscriptions(member);
        message.content.properties.retain(|property| !property.name.starts_with("mqps."));
        if options.has(MQPMO_SUPPRESS_REPLYTO) {
            (message.content.md.ReplyToQ, message.content.md.ReplyToQMgr) =
                (field::padded(""), field::padded(""));
        }
        let excluded = |owner| options.has(MQPMO_NOT_OWN_SUBS) && owner == Some(session);
        let subscriptions: Vec<_> = (self.members[member].topics.subscriptions.values())
            .filter(|s| !s.options.has(MQSO_PUBLICATIONS_ON_REQUEST) && !excluded(s.owner) && s.covers(topic))
            .cloned()
            .collect();
        let mut matched = false;
        for subscription in subscriptions {
            if let Some(copy) = self.copy_for(member, &subscription, topic, &message) {
                self.record(session, Work::Published(subscription.destination, copy), syncpoint);
                matched = true;
            }
        }
        if options.has(MQPMO_RETAIN) {
            self.record(session, Work::Retained(topic.to_owned(), message), syncpoint);
        }
        if !matched && options.has(MQPMO_WARN_IF_NO_SUBS_MATCHED) { MQRC_NO_SUBS_MATCHED } else { MQRC_NONE }
    }

    /// The subscriber's own copy of a publication, if it wants one.
    fn copy_for(
        &mut self,
        member: MemberId,
        subscription: &Subscription,
        topic: &str,
        message: &Message,
    ) -> Option<Message> {
        let mut copy = subscription.covers(topic).then(|| message.clone())?;
        let serial = self.next_serial();
        let content = &mut copy.content;
        content.md.MsgId = field::identifier(&self.members[member].name, serial);
        content.md.CorrelId = subscription.correlation_id;
        if subscription.priority >= 0 {
            content.md.Priority = subscription.priority;
        }
        for (name, value) in [("MQTopicString", topic), ("MQSubUserData", &subscription.user_data)] {
            if !value.is_empty() {
                content.properties.push(Property::new(name, PropertyValue::String(value.to_owned())));
            }
        }
        subscription.selector.selects(content).then_some(copy)
    }
}
