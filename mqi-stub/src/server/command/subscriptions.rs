//! Commands on subscriptions.

use mqi::pcf::{Parameter, Pcf};
use mqi_sys::pcf::*;
use mqi_sys::*;

use super::{Record, accept_only, apply, done, name_matches, narrow, padded, required_text};
use crate::attributes::{Attributes, Kind};
use crate::reason::{Options, Result, require};
use crate::server::{MemberId, SubscriptionId, World};

impl World {
    pub(super) fn create_subscription_command(
        &mut self,
        member: MemberId,
        command: &Pcf,
    ) -> Result<Vec<Record>> {
        let mut attributes = Attributes::new(Kind::Subscription, required_text(command, MQCACF_SUB_NAME)?);
        apply(command, &mut attributes)?;
        if attributes.integer(MQIACF_DESTINATION_CLASS) != MQDC_MANAGED {
            required_text(command, MQCACF_DESTINATION)?;
        }
        if let Some(old) = self.subscription_named(member, attributes.name()) {
            require(command.int(MQIACF_REPLACE) == Some(MQRP_YES), MQRCCF_SUB_ALREADY_EXISTS)?;
            self.remove_idle_subscription(member, old)?;
        }
        self.define_subscription(member, attributes)?;
        done()
    }

    /// The topic of the subscription that a command names or describes, and else the root.
    pub(super) fn topic_of(&self, member: MemberId, command: &Pcf) -> String {
        let text = |id| command.text(id).unwrap_or_default();
        match self.subscription_named(member, text(MQCACF_SUB_NAME)) {
            Some(id) => self.members[member].topics.subscriptions[&id].topic.clone(),
            None => self.members[member]
                .catalog
                .topic_string(text(MQCA_TOPIC_NAME), text(MQCA_TOPIC_STRING))
                .unwrap_or_default(),
        }
    }

    fn remove_idle_subscription(&mut self, member: MemberId, id: SubscriptionId) -> Result<()> {
        require(self.members[member].topics.subscriptions[&id].owner.is_none(), MQRC_SUBSCRIPTION_IN_USE)?;
        self.remove_subscription(member, id);
        Ok(())
    }

    fn selected_subscriptions(
        &self,
        member: MemberId,
        command: &Pcf,
        matches: fn(&str, &str) -> bool,
    ) -> Result<Vec<SubscriptionId>> {
        let (name, id) = (command.text(MQCACF_SUB_NAME), command.bytes(MQBACF_SUB_ID));
        require(name.is_some() || id.is_some(), MQRCCF_PARM_COUNT_TOO_SMALL)?;
        let selected: Vec<_> = (self.members[member].topics.subscriptions.iter())
            .filter(|(own_id, own)| {
                name.is_none_or(|name| matches(name, &own.name)) && id.is_none_or(|id| id == *own_id)
            })
            .map(|(&id, _)| id)
            .collect();
        require(!selected.is_empty(), MQRC_NO_SUBSCRIPTION).map(|()| selected)
    }

    pub(super) fn delete_subscription(&mut self, member: MemberId, command: &Pcf) -> Result<Vec<Record>> {
        accept_only(command, &[MQCACF_SUB_NAME, MQBACF_SUB_ID])?;
        let id = self.selected_subscriptions(member, command, |wanted, name| wanted == name)?[0];
        self.remove_idle_subscription(member, id)?;
        done()
    }

    pub(super) fn inquire_subscriptions(&self, member: MemberId, command: &Pcf) -> Result<Vec<Record>> {
        accept_only(command, &[MQCACF_SUB_NAME, MQBACF_SUB_ID, MQIACF_SUB_ATTRS])?;
        let record = |id: SubscriptionId| {
            let subscription = &self.members[member].topics.subscriptions[&id];
            let either = |option, yes, no| if subscription.options.has(option) { yes } else { no };
            vec![
                Parameter::text(MQCACF_SUB_NAME, &subscription.name),
                Parameter::bytes(MQBACF_SUB_ID, id),
                Parameter::text(MQCA_TOPIC_STRING, &subscription.topic),
                padded(MQCACF_DESTINATION, &subscription.destination, MQ_Q_NAME_LENGTH),
                Parameter::int(MQIACF_DESTINATION_CLASS, either(MQSO_MANAGED, MQDC_MANAGED, MQDC_PROVIDED)),
                Parameter::bytes(MQBACF_DESTINATION_CORREL_ID, subscription.correlation_id),
                Parameter::int(
                    MQIACF_DURABLE_SUBSCRIPTION,
                    either(MQSO_DURABLE, MQSUB_DURABLE_YES, MQSUB_DURABLE_NO),
                ),
                Parameter::text(MQCACF_SUB_SELECTOR, &subscription.selector_text),
                Parameter::text(MQCACF_SUB_USER_DATA, &subscription.user_data),
            ]
        };
        let records =
            self.selected_subscriptions(member, command, name_matches)?.into_iter().map(record).collect();
        narrow(command, records, MQIACF_SUB_ATTRS, &[MQCACF_SUB_NAME, MQBACF_SUB_ID])
    }
}
