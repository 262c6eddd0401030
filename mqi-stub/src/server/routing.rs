//! Name resolution, and carrying messages between queue managers.

use mqi_sys::*;

use super::handle::Route;
use super::queue::Message;
use super::unit::{Parcel, Work};
use super::{MemberId, QueueId, World};
use crate::reason::{Options, Reason, Result, explain, require};
use crate::{State, field, wire};

impl World {
    /// Resolves a name as MQOPEN does. Also returns the local definition of that name, if any.
    pub(super) fn route(
        &self,
        from: MemberId,
        queue_manager: &str,
        name: &str,
    ) -> Result<(Option<QueueId>, Route)> {
        if !queue_manager.is_empty() && queue_manager != self.members[from].name {
            // A remote queue with no queue name is an alias for a queue manager.
            let alias = self.queue_named(from, queue_manager).map(|id| &self.queues[&id].attributes);
            let alias = alias.filter(|alias| {
                alias.get(MQCA_REMOTE_Q_NAME).is_some() && alias.text(MQCA_REMOTE_Q_NAME).is_empty()
            });
            let (target, via) = alias.map_or((queue_manager, ""), |alias| {
                (alias.text(MQCA_REMOTE_Q_MGR_NAME), alias.text(MQCA_XMIT_Q_NAME))
            });
            if target.is_empty() || target == self.members[from].name {
                return self.route(from, &self.members[from].name, name);
            }
            return Ok((None, self.route_away(from, target, name, via)?));
        }
        let Some(id) = self.queue_named(from, name) else {
            let in_cluster = queue_manager.is_empty() && !self.cluster_instances(name).is_empty();
            require(in_cluster, MQRC_UNKNOWN_OBJECT_NAME)?;
            return Ok((None, Route::Cluster(name.to_owned())));
        };
        let attributes = &self.queues[&id].attributes;
        let route = match attributes.integer(MQIA_Q_TYPE) {
            MQQT_ALIAS => {
                let base = attributes.text(MQCA_BASE_Q_NAME);
                let base_type = self.queue_named(from, base).map(|base| self.queues[&base].queue_type());
                require(base_type != Some(MQQT_ALIAS), MQRC_ALIAS_BASE_Q_TYPE_ERROR)?;
                self.route(from, "", base).map_err(|_| MQRC_UNKNOWN_ALIAS_BASE_Q)?.1
            }
            MQQT_REMOTE => {
                let [queue_manager, queue, via] =
                    [MQCA_REMOTE_Q_MGR_NAME, MQCA_REMOTE_Q_NAME, MQCA_XMIT_Q_NAME]
                        .map(|id| attributes.text(id));
                require(queue_manager != self.members[from].name, MQRC_UNKNOWN_REMOTE_Q_MGR)?;
                self.route_away(from, queue_manager, queue, via)?
            }
            _ => Route::Local(id),
        };
        Ok((Some(id), route))
    }

    /// The stub's own queue managers reach each other with no channel defined.
    fn route_away(&self, from: MemberId, queue_manager: &str, queue: &str, via: &str) -> Result<Route> {
        if let Some(member) = self.member_named(queue_manager) {
            return Ok(Route::Remote { member, queue: queue.to_owned() });
        }
        let default = self.members[from].catalog.queue_manager.text(MQCA_DEF_XMIT_Q_NAME);
        let via = match via {
            "" => self
                .queue_named(from, queue_manager)
                .or(self.queue_named(from, default))
                .ok_or(MQRC_UNKNOWN_REMOTE_Q_MGR)?,
            named => self.queue_named(from, named).ok_or(MQRC_UNKNOWN_XMIT_Q)?,
        };
        require(
            self.queues[&via].attributes.integer(MQIA_USAGE) == MQUS_TRANSMISSION,
            MQRC_XMIT_Q_USAGE_ERROR,
        )?;
        Ok(Route::Transmit { via, queue: queue.to_owned(), queue_manager: queue_manager.to_owned() })
    }

    pub(super) fn cluster_instances(&self, name: &str) -> Vec<QueueId> {
        let shared = |id: &QueueId| !self.queues[id].attributes.text(MQCA_CLUSTER_NAME).is_empty();
        let members = if self.settings.uniform { 0..self.members.len() } else { 0..0 };
        members.filter_map(|member| self.queue_named(member, name)).filter(shared).collect()
    }

    /// Checks that the route takes the message, and returns the work that puts it there.
    pub(super) fn address(&mut self, route: &Route, mut message: Message) -> Result<Work> {
        let serial = self.next_serial();
        let (member, queue) = match route {
            Route::Local(id) => {
                let queue = self.queue(*id)?;
                require(queue.queue_type() == MQQT_LOCAL, MQRC_Q_TYPE_ERROR)?;
                queue.check_room(&message)?;
                return Ok(Work::Put(*id, queue.position_for(&message, serial), message));
            }
            Route::Transmit { via, queue, queue_manager } => {
                let md = &mut message.content.md;
                let header = [
                    &MQXQH_STRUC_ID[..],
                    &MQXQH_VERSION_1.to_ne_bytes(),
                    &field::padded::<48>(queue),
                    &field::padded::<48>(queue_manager),
                    &wire::descriptor::bytes(&MQMD { Version: MQMD_VERSION_1, ..*md })[..size_of::<MQMD1>()],
                ]
                .concat();
                (md.Format, md.CorrelId, md.Report) = (MQFMT_XMIT_Q_HEADER, md.MsgId, MQRO_NONE);
                (md.Encoding, md.CodedCharSetId, message.as_put) = (MQENC_NATIVE, field::UTF_8, None);
                message.content.body.splice(..0, header);
                return self.address(&Route::Local(*via), message);
            }
            Route::Remote { member, queue } => (*member, queue),
            Route::Cluster(name) => (self.choose_instance(name)?, name),
        };
        Ok(Work::Sent(Parcel { member, queue: queue.clone(), message }))
    }

    /// Takes the instances of a cluster queue in turn, preferring those on running members.
    fn choose_instance(&mut self, name: &str) -> Result<MemberId> {
        let all: Vec<_> = self.cluster_instances(name).iter().map(|id| self.queues[id].member).collect();
        let running: Vec<_> =
            all.iter().copied().filter(|&m| self.members[m].state == State::Running).collect();
        let choices = if running.is_empty() { all } else { running };
        require(!choices.is_empty(), MQRC_CLUSTER_RESOLUTION_ERROR)?;
        self.balancer.turn += 1;
        Ok(choices[self.balancer.turn % choices.len()])
    }

    pub(super) fn transmit(&mut self, from: MemberId, parcel: Parcel) {
        if [from, parcel.member].iter().all(|&member| self.members[member].state == State::Running) {
            let queue_manager = self.members[parcel.member].name.clone();
            self.deliver(parcel.member, &queue_manager, &parcel.queue, parcel.message);
        } else {
            self.members[from].transmission_queue.push(parcel);
        }
    }

    pub(super) fn resume_transmission(&mut self) {
        for from in 0..self.members.len() {
            for parcel in std::mem::take(&mut self.members[from].transmission_queue) {
                self.transmit(from, parcel);
            }
        }
    }

    /// Puts a message on the queue manager's own account, when no caller is left to hear of a failure.
    pub(super) fn deliver(&mut self, member: MemberId, queue_manager: &str, queue: &str, message: Message) {
        if let Err(reason) = self.try_deliver(member, queue_manager, queue, message.clone()) {
            self.dead_letter(member, queue_manager, queue, message, reason);
        }
    }

    fn try_deliver(
        &mut self,
        member: MemberId,
        queue_manager: &str,
        queue: &str,
        message: Message,
    ) -> Result<()> {
        let (_, route) = self.route(member, queue_manager, queue)?;
        let work = self.address(&route, message)?;
        self.make_final(member, work);
        Ok(())
    }

    fn dead_letter(
        &mut self,
        member: MemberId,
        queue_manager: &str,
        queue: &str,
        mut message: Message,
        reason: Reason,
    ) {
        self.report(member, &message, reason);
        let md = &mut message.content.md;
        if md.Report.has(MQRO_DISCARD_MSG) {
            return;
        }
        let (date, time) = field::date_and_time();
        let header = [
            &MQDLH_STRUC_ID[..],
            &MQDLH_VERSION_1.to_ne_bytes(),
            &reason.to_ne_bytes(),
            &field::padded::<48>(queue),
            &field::padded::<48>(queue_manager),
            &md.Encoding.to_ne_bytes(),
            &md.CodedCharSetId.to_ne_bytes(),
            &md.Format,
            &MQAT_QMGR.to_ne_bytes(),
            &field::padded::<28>(&self.members[member].name),
            &date,
            &time,
        ]
        .concat();
        (md.Format, md.Encoding, md.CodedCharSetId) =
            (MQFMT_DEAD_LETTER_HEADER, MQENC_NATIVE, crate::field::UTF_8);
        message.content.body.splice(..0, header);
        message.as_put = None;
        let dead_letters =
            self.members[member].catalog.queue_manager.text(MQCA_DEAD_LETTER_Q_NAME).to_owned();
        if let Err(failure) = self.try_deliver(member, "", &dead_letters, message) {
            explain(
                failure,
                format_args!("a message for {queue} is lost: the dead-letter queue refused it too"),
            );
        }
    }
}
