//! Commands on queues.

use mqi::pcf::{Parameter, Pcf};
use mqi_sys::pcf::*;
use mqi_sys::*;

use super::{Record, accept_only, apply, done, name_matches, narrow, padded, record_of, required_text};
use crate::attributes::{Attributes, Kind};
use crate::reason::{Result, not_modelled, require};
use crate::server::{MemberId, QueueId, World};
use crate::{catalog, field};

impl World {
    /// The queues that the command's name, which may be generic, and its type select.
    pub(super) fn selected_queues(&self, member: MemberId, command: &Pcf) -> Result<Vec<QueueId>> {
        let name = required_text(command, MQCA_Q_NAME)?;
        let queue_type = command.int(MQIA_Q_TYPE).filter(|&queue_type| queue_type != MQQT_ALL);
        let selected: Vec<_> = (self.members[member].queues.iter())
            .filter(|(other, id)| {
                name_matches(name, other) && queue_type.is_none_or(|t| t == self.queues[id].queue_type())
            })
            .map(|(_, &id)| id)
            .collect();
        require(!selected.is_empty(), MQRC_UNKNOWN_OBJECT_NAME).map(|()| selected)
    }

    fn named_queue(&self, member: MemberId, command: &Pcf) -> Result<QueueId> {
        let id =
            self.queue_named(member, required_text(command, MQCA_Q_NAME)?).ok_or(MQRC_UNKNOWN_OBJECT_NAME)?;
        let right_type =
            command.int(MQIA_Q_TYPE).is_none_or(|queue_type| queue_type == self.queues[&id].queue_type());
        require(right_type, MQRCCF_OBJECT_WRONG_TYPE).map(|()| id)
    }

    pub(super) fn define_queue_command(
        &mut self,
        member: MemberId,
        user: &str,
        command: &Pcf,
    ) -> Result<Vec<Record>> {
        let name = required_text(command, MQCA_Q_NAME)?;
        let queue_type = command.int(MQIA_Q_TYPE).ok_or(MQRCCF_PARM_COUNT_TOO_SMALL)?;
        require(field::is_object_name(name), MQRCCF_OBJECT_NAME_ERROR)?;
        let (kind, _) =
            Kind::QUEUES.into_iter().find(|kind| kind.1 == queue_type).ok_or(MQRCCF_Q_TYPE_ERROR)?;
        let mut attributes = match self.named_queue(member, command) {
            Ok(id) if command.code() == MQCMD_CHANGE_Q => self.queues[&id].attributes.clone(),
            Ok(_) if command.int(MQIACF_REPLACE) != Some(MQRP_YES) => {
                return Err(MQRCCF_OBJECT_ALREADY_EXISTS);
            }
            Ok(_) | Err(MQRC_UNKNOWN_OBJECT_NAME) if command.code() == MQCMD_CREATE_Q => {
                let default = self
                    .queue_named(member, catalog::default_object(kind))
                    .ok_or(MQRC_UNKNOWN_OBJECT_NAME)?;
                Attributes::like(kind, name, &self.queues[&default].attributes)
            }
            other => return other.and_then(|_| done()),
        };
        apply(command, &mut attributes)?;
        let is_new = self.queue_named(member, name).is_none();
        let id = self.define(member, attributes);
        if is_new {
            self.queue(id)?.owner = Some(user.to_owned());
        }
        done()
    }

    pub(super) fn delete_queue_command(&mut self, member: MemberId, command: &Pcf) -> Result<Vec<Record>> {
        accept_only(command, &[MQCA_Q_NAME, MQIA_Q_TYPE, MQIACF_PURGE])?;
        let id = self.idle_queue(member, command)?;
        require(
            command.int(MQIACF_PURGE) == Some(MQPO_YES) || self.queue(id)?.depth() == 0,
            MQRC_Q_NOT_EMPTY,
        )?;
        self.members[member].catalog.authorities.forget(MQOT_Q, self.queues[&id].name());
        self.delete_queue(id);
        done()
    }

    pub(super) fn clear_queue(&mut self, member: MemberId, command: &Pcf) -> Result<Vec<Record>> {
        accept_only(command, &[MQCA_Q_NAME])?;
        let id = self.idle_queue(member, command)?;
        let queue = self.queue(id)?;
        require(queue.queue_type() == MQQT_LOCAL, MQRCCF_Q_WRONG_TYPE)?;
        queue.take_where(|_| true);
        done()
    }

    fn idle_queue(&self, member: MemberId, command: &Pcf) -> Result<QueueId> {
        let id = self.named_queue(member, command)?;
        let queue = &self.queues[&id];
        require(queue.handles == 0, MQRCCF_OBJECT_OPEN)?;
        require(queue.uncommitted_puts + queue.uncommitted_gets == 0, MQRC_Q_NOT_EMPTY).map(|()| id)
    }

    pub(super) fn inquire_queues(&self, member: MemberId, command: &Pcf) -> Result<Vec<Record>> {
        accept_only(command, &[MQCA_Q_NAME, MQIA_Q_TYPE, MQIACF_Q_ATTRS])?;
        let record = |id| Ok(record_of(&self.queue_attributes(id)?));
        let records =
            self.selected_queues(member, command)?.into_iter().map(record).collect::<Result<_>>()?;
        narrow(command, records, MQIACF_Q_ATTRS, &[MQCA_Q_NAME, MQIA_Q_TYPE])
    }

    pub(super) fn inquire_queue_names(&self, member: MemberId, command: &Pcf) -> Result<Vec<Record>> {
        accept_only(command, &[MQCA_Q_NAME, MQIA_Q_TYPE])?;
        required_text(command, MQCA_Q_NAME)?;
        let ids = self.selected_queues(member, command).unwrap_or_default();
        let queues = || ids.iter().map(|id| &self.queues[id]);
        Ok(vec![vec![
            Parameter::texts(MQCACF_Q_NAMES, queues().map(|queue| format!("{:48}", queue.name()))),
            Parameter::ints(MQIACF_Q_TYPES, queues().map(|queue| queue.queue_type())),
        ]])
    }

    pub(super) fn inquire_queue_status(&self, member: MemberId, command: &Pcf) -> Result<Vec<Record>> {
        accept_only(command, &[MQCA_Q_NAME, MQIACF_Q_STATUS_TYPE, MQIACF_Q_STATUS_ATTRS])?;
        if command.int(MQIACF_Q_STATUS_TYPE).is_some_and(|status_type| status_type != MQIACF_Q_STATUS) {
            return Err(not_modelled("the status of queue handles"));
        }
        let queues = self.selected_queues(member, command)?.into_iter().map(|id| &self.queues[&id]);
        let records: Vec<_> = (queues.filter(|queue| queue.queue_type() == MQQT_LOCAL))
            .map(|queue| {
                vec![
                    padded(MQCA_Q_NAME, queue.name(), MQ_Q_NAME_LENGTH),
                    Parameter::int(MQIACF_Q_STATUS_TYPE, MQIACF_Q_STATUS),
                    Parameter::int(MQIA_CURRENT_Q_DEPTH, queue.depth() as MQLONG),
                    Parameter::int(MQIA_OPEN_INPUT_COUNT, queue.input_handles as MQLONG),
                    Parameter::int(MQIA_OPEN_OUTPUT_COUNT, queue.output_handles as MQLONG),
                    Parameter::int(
                        MQIACF_UNCOMMITTED_MSGS,
                        (queue.uncommitted_puts + queue.uncommitted_gets) as MQLONG,
                    ),
                    Parameter::int(MQIA_MONITORING_Q, MQMON_OFF),
                    Parameter::int(MQIACF_OLDEST_MSG_AGE, MQMON_NOT_AVAILABLE),
                ]
            })
            .collect();
        require(!records.is_empty(), MQRC_UNKNOWN_OBJECT_NAME)?;
        narrow(command, records, MQIACF_Q_STATUS_ATTRS, &[MQCA_Q_NAME, MQIACF_Q_STATUS_TYPE])
    }
}
