//! Applies definitions to running queue managers.

use std::collections::BTreeMap;

use mqi_sys::pcf::*;
use mqi_sys::*;

use super::topics::SUBSCRIPTION_OPTIONS;
use super::{MemberId, Settings, World};
use crate::attributes::{Attributes, Kind};
use crate::catalog::{self, Catalog, Key};
use crate::mqsc::{self, MqscError, Run, Skipped, Usage};
use crate::reason::Result;
use crate::wire::Subscribe;

/// What every queue manager starts with.
pub(super) fn predefined(settings: &Settings) -> Catalog {
    let mut script = include_str!("system.mqsc").to_owned();
    if settings.uniform {
        script += &format!("DEFINE QLOCAL(REQQ) CLUSTER({}) DEFBIND(NOTFIXED)", super::CLUSTER_NAME);
    }
    let run = mqsc::parse(&script).and_then(|commands| Run::of(&commands, Catalog::new(""), BTreeMap::new()));
    let mut catalog = run.expect("the stub's own script is valid").catalog;
    settings.channels.iter().for_each(|name| catalog.insert(Attributes::new(Kind::Channel, name)));
    catalog.provisional =
        catalog.objects.keys().filter(|key| !key.1.starts_with("SYSTEM.")).cloned().collect();

    for object in catalog.objects.values_mut().chain([&mut catalog.queue_manager]) {
        let lengths = [MQIA_MAX_MSG_LENGTH, MQIACH_MAX_MSG_LENGTH];
        if let Some(length) = lengths.into_iter().find(|&length| object.get(length).is_some()) {
            object.set_integer(length, settings.max_message_length as MQLONG);
        }
    }
    let most = settings.max_uncommitted.try_into().unwrap_or(MQLONG::MAX);
    catalog.queue_manager.set_integer(MQIA_MAX_UNCOMMITTED_MSGS, most);
    catalog
}

impl World {
    /// Runs a script on one queue manager, or on all and on those added later.
    pub(crate) fn mqsc(&mut self, only: Option<MemberId>, script: &str) -> Result<Vec<Skipped>, MqscError> {
        let commands = mqsc::parse(script)?;
        let mut runs = Vec::new();
        for member in only.map_or(0..self.members.len(), |member| member..member + 1) {
            let (catalog, usage) = self.snapshot(member);
            runs.push((member, Run::of(&commands, catalog, usage)?));
        }
        // A script that builds on objects which only today's members have does not apply to later ones.
        if let (None, Ok(run)) = (only, Run::of(&commands, self.template.clone(), BTreeMap::new())) {
            self.template = run.catalog;
        }
        let mut skipped = std::collections::BTreeSet::new();
        for (member, run) in runs {
            for name in &run.emptied {
                let queue = self.queue_named(member, name).and_then(|id| self.queues.get_mut(&id));
                queue.map(|queue| queue.take_where(|_| true));
            }
            self.adopt(member, run.catalog);
            skipped.extend(run.skipped.into_iter().map(|(line, what)| Skipped { line, what }));
        }
        Ok(skipped.into_iter().collect())
    }

    /// A member's catalog, with the queues and named subscriptions that it keeps elsewhere.
    fn snapshot(&self, member: MemberId) -> (Catalog, BTreeMap<Key, Usage>) {
        let member = &self.members[member];
        let queues = member.queues.values().map(|id| &self.queues[id]).map(|queue| {
            let is_open = queue.handles + queue.uncommitted_puts + queue.uncommitted_gets > 0;
            (queue.attributes.clone(), Usage { is_open, has_messages: queue.depth() > 0 })
        });
        let subscriptions = member.topics.subscriptions.values().filter(|one| !one.name.is_empty());
        let subscriptions = subscriptions
            .map(|one| (one.attributes.clone(), Usage { is_open: one.owner.is_some(), has_messages: false }));
        let (mut catalog, mut usage) = (member.catalog.clone(), BTreeMap::new());
        for (object, its_usage) in queues.chain(subscriptions) {
            usage.insert(catalog::key(object.kind, object.name()), its_usage);
            catalog.insert(object);
        }
        (catalog, usage)
    }

    /// Makes a member's objects those of the catalog.
    pub(super) fn adopt(&mut self, member: MemberId, mut catalog: Catalog) {
        let old = self.snapshot(member).0.objects;
        let is_live = |key: &Key| [MQOT_Q, Kind::Subscription.naming().0].contains(&key.0);
        let (live, rest): (BTreeMap<_, _>, _) =
            catalog.objects.into_iter().partition(|(key, _)| is_live(key));
        catalog.objects = rest;
        self.members[member].catalog = catalog;

        for key in old.keys().filter(|key| is_live(key) && !live.contains_key(key)) {
            match (key.0, self.queue_named(member, &key.1), self.subscription_named(member, &key.1)) {
                (MQOT_Q, queue, _) => queue.into_iter().for_each(|queue| self.delete_queue(queue)),
                (_, _, id) => id.into_iter().for_each(|id| self.remove_subscription(member, id)),
            }
        }
        // Queues come first, as subscriptions need them.
        for (key, object) in live.into_iter().rev().filter(|(key, object)| old.get(key) != Some(object)) {
            match key.0 {
                MQOT_Q => _ = self.define(member, object),
                // The script has checked all that this needs.
                _ => _ = self.define_subscription(member, object),
            }
        }
    }

    /// Creates or replaces an administrator's subscription. A managed queue keeps its messages.
    pub(super) fn define_subscription(&mut self, member: MemberId, attributes: Attributes) -> Result<()> {
        let text = |selector| attributes.text(selector).to_owned();
        let chosen = SUBSCRIPTION_OPTIONS.into_iter().filter(|row| attributes.integer(row.0) == row.1);
        let options = chosen.fold(MQSO_DURABLE, |options, row| options | row.2);
        let managed = options & MQSO_MANAGED;
        let old = self.subscription_named(member, attributes.name());
        let kept = old.map(|id| &self.members[member].topics.subscriptions[&id]);
        let kept = kept.filter(|old| old.options & managed != 0).map(|old| old.destination.clone());
        let request = Subscribe {
            name: text(MQCACF_SUB_NAME),
            options,
            topic_object: text(MQCA_TOPIC_NAME),
            topic_string: text(MQCA_TOPIC_STRING),
            selector: text(MQCACF_SUB_SELECTOR),
            user_data: text(MQCACF_SUB_USER_DATA),
            priority: attributes.integer(MQIACF_PUB_PRIORITY),
            destination: if managed == 0 { Some(text(MQCACF_DESTINATION)) } else { kept.clone() },
            ..Subscribe::default()
        };
        self.create_subscription(member, &request)?;
        match old {
            Some(id) if kept.is_some() => _ = self.members[member].topics.subscriptions.remove(&id),
            Some(id) => self.remove_subscription(member, id),
            None => {}
        }
        Ok(())
    }

    pub(crate) fn define_everywhere(&mut self, attributes: Attributes) {
        for member in 0..self.members.len() {
            self.define(member, attributes.clone());
        }
        self.template.insert(attributes);
    }
}
