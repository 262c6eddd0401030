//! MQINQ and MQSET.

use mqi_sys::*;

use super::handle::Object;
use super::{QueueId, SessionId, World};
use crate::attributes::{Attributes, is_queue_selector};
use crate::reason::{Options, Result, not_modelled, require};
use crate::wire::Attribute;

const COUNTERS: [MQLONG; 3] = [MQIA_CURRENT_Q_DEPTH, MQIA_OPEN_INPUT_COUNT, MQIA_OPEN_OUTPUT_COUNT];

impl World {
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
        let attributes = match object {
            Object::QueueManager => {
                self.members[self.sessions[&session].member].catalog.queue_manager.clone()
            }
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
            None => Err(MQRC_SELECTOR_ERROR),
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
        attributes.touch();
        // A get that is waiting must hear that the queue is now inhibited.
        self.stirred.extend(base);
        Ok(())
    }
}
