//! MQINQ and MQSET.

use mqi_sys::*;

use super::open::Object;
use super::{Attributes, COMMAND_QUEUE, DEAD_LETTER_QUEUE, MemberId, QueueId, SessionId, World};
use crate::reason::{Options, Result, not_modelled, require};
use crate::wire::Attribute;

const COUNTERS: [MQLONG; 3] = [MQIA_CURRENT_Q_DEPTH, MQIA_OPEN_INPUT_COUNT, MQIA_OPEN_OUTPUT_COUNT];

fn is_queue_selector(selector: MQLONG) -> bool {
    let has = |queue_type| Attributes::of_queue("", queue_type).get(selector).is_some();
    COUNTERS.contains(&selector) || [MQQT_LOCAL, MQQT_ALIAS, MQQT_REMOTE].into_iter().any(has)
}

impl World {
    pub(super) fn queue_manager_attributes(&self, member: MemberId) -> Attributes {
        let member = &self.members[member];
        let mut attributes = Attributes::default();
        attributes.extend(
            &[
                (MQIA_CODED_CHAR_SET_ID, crate::field::UTF_8),
                (MQIA_COMMAND_LEVEL, MQCMDL_CURRENT_LEVEL),
                (MQIA_PLATFORM, MQPL_UNIX),
                (MQIA_MAX_MSG_LENGTH, self.settings.max_message_length as MQLONG),
                (MQIA_MAX_PRIORITY, 9),
                (MQIA_MAX_HANDLES, 256),
                (MQIA_MAX_UNCOMMITTED_MSGS, self.settings.max_uncommitted as MQLONG),
                (MQIA_MAX_PROPERTIES_LENGTH, MQPROP_UNRESTRICTED_LENGTH),
                (MQIA_SYNCPOINT, MQSP_AVAILABLE),
                (MQIA_DIST_LISTS, MQDL_NOT_SUPPORTED),
                (MQIA_PUBSUB_MODE, MQPSM_ENABLED),
            ],
            &[MQCA_Q_MGR_DESC, MQCA_DEF_XMIT_Q_NAME],
        );
        attributes.set_text(MQCA_Q_MGR_NAME, &member.name);
        attributes.set_text(MQCA_Q_MGR_IDENTIFIER, &member.identifier);
        attributes.set_text(MQCA_DEAD_LETTER_Q_NAME, DEAD_LETTER_QUEUE);
        attributes.set_text(MQCA_COMMAND_INPUT_Q_NAME, COMMAND_QUEUE);
        attributes.set_text(MQCA_VERSION, "10000000");
        attributes
    }

    /// A queue's definition, with the counters that a local queue adds to it.
    pub(super) fn queue_attributes(&self, id: QueueId) -> Result<Attributes> {
        let queue = self.queues.get(&id).ok_or(MQRC_Q_DELETED)?;
        let mut attributes = queue.attributes.clone();
        if queue.queue_type() == MQQT_LOCAL {
            for (selector, count) in
                COUNTERS.into_iter().zip([queue.depth(), queue.input_handles, queue.output_handles])
            {
                attributes.set_integer(selector, count as MQLONG);
            }
        }
        Ok(attributes)
    }

    pub(super) fn inquire(
        &mut self,
        session: SessionId,
        handle: MQHOBJ,
        selectors: &[MQLONG],
    ) -> Result<Vec<Option<Attribute>>> {
        let handle = self.handle(session, handle)?;
        require(handle.options.has(MQOO_INQUIRE), MQRC_NOT_OPEN_FOR_INQUIRE)?;
        let object = handle.object.clone();
        let queue_manager = self.queue_manager_attributes(self.sessions[&session].member);
        let attributes = match object {
            Object::QueueManager => queue_manager.clone(),
            Object::Queue { named: Some(queue), .. } => self.queue_attributes(queue)?,
            _ => {
                return Err(not_modelled(
                    "inquiring about a topic, or a cluster queue with no local instance",
                ));
            }
        };
        let value = |&selector: &MQLONG| match attributes.get(selector) {
            Some(value) => Ok(Some(value.clone())),
            None if is_queue_selector(selector) && matches!(object, Object::Queue { .. }) => Ok(None),
            None if is_queue_selector(selector) || queue_manager.get(selector).is_some() => {
                Err(MQRC_SELECTOR_ERROR)
            }
            None => Err(not_modelled(format_args!("the attribute with selector {selector}"))),
        };
        selectors.iter().map(value).collect()
    }

    pub(super) fn set(
        &mut self,
        session: SessionId,
        handle: MQHOBJ,
        values: Vec<(MQLONG, Attribute)>,
    ) -> Result<()> {
        let handle = self.handle(session, handle)?;
        require(handle.options.has(MQOO_SET), MQRC_NOT_OPEN_FOR_SET)?;
        let Object::Queue { named: Some(id), .. } = handle.object else { return Err(MQRC_SELECTOR_ERROR) };
        let base = handle.local_queue();
        let attributes = &mut self.queue(id)?.attributes;
        for (selector, value) in &values {
            require(attributes.get(*selector).is_some(), MQRC_SELECTOR_ERROR)?;
            let (range, reason) = match *selector {
                MQIA_INHIBIT_GET | MQIA_INHIBIT_PUT => (0..=1, MQRC_INHIBIT_VALUE_ERROR),
                MQIA_DIST_LISTS => (0..=1, MQRC_SELECTOR_ERROR),
                MQIA_TRIGGER_CONTROL => (0..=1, MQRC_TRIGGER_CONTROL_ERROR),
                MQIA_TRIGGER_DEPTH => (1..=999_999_999, MQRC_TRIGGER_DEPTH_ERROR),
                MQIA_TRIGGER_MSG_PRIORITY => (0..=9, MQRC_TRIGGER_MSG_PRIORITY_ERR),
                MQIA_TRIGGER_TYPE => (0..=3, MQRC_TRIGGER_TYPE_ERROR),
                MQCA_TRIGGER_DATA => continue,
                _ => return Err(MQRC_SELECTOR_ERROR),
            };
            require(matches!(value, Attribute::Integer(value) if range.contains(value)), reason)?;
        }
        values.into_iter().for_each(|(selector, value)| attributes.set(selector, value));
        // A get that is waiting must hear that the queue is now inhibited.
        self.stirred.extend(base);
        Ok(())
    }
}
