//! Commands on connections and on the balancing of applications.

use mqi::pcf::{Parameter, Pcf};
use mqi_sys::pcf::*;
use mqi_sys::*;

use super::{Record, accept_only, name_matches, narrow, padded, required_text};
use crate::reason::{Result, not_modelled, require};
use crate::server::balancer::Instances;
use crate::server::{CLUSTER_NAME, MemberId, SessionId, World};
use crate::wire::Reconnect;
use crate::{Immovable, State, field};

impl World {
    pub(super) fn inquire_connections(&self, member: MemberId, command: &Pcf) -> Result<Vec<Record>> {
        let ids = [MQBACF_CONNECTION_ID, MQBACF_GENERIC_CONNECTION_ID];
        accept_only(command, &[&ids[..], &[MQIACF_CONNECTION_ATTRS, MQIACF_CONN_INFO_TYPE]].concat())?;
        let prefix = ids.into_iter().find_map(|id| command.bytes(id)).ok_or(MQRCCF_PARM_COUNT_TOO_SMALL)?;
        if command.int(MQIACF_CONN_INFO_TYPE).is_some_and(|info| info != MQIACF_CONN_INFO_CONN) {
            return Err(not_modelled("the handles of a connection"));
        }
        // An empty identifier, or one of zeros, selects every connection.
        let selects_all = prefix.iter().all(|&byte| byte == 0);
        let record = |id: SessionId| {
            let (session, connection) =
                (&self.sessions[&id], field::connection_id(&self.members[member].name, id));
            let reconnect = match session.client.reconnect {
                Reconnect::Off => MQCNO_NONE,
                Reconnect::SameQueueManager => MQCNO_RECONNECT_Q_MGR,
                Reconnect::AnyQueueManager => MQCNO_RECONNECT,
            };
            let record = vec![
                Parameter::bytes(MQBACF_CONNECTION_ID, connection),
                Parameter::int(MQIACF_CONN_INFO_TYPE, MQIACF_CONN_INFO_CONN),
                padded(MQCACF_APPL_TAG, &session.client.application, MQ_APPL_TAG_LENGTH),
                Parameter::int(MQIA_APPL_TYPE, MQAT_USER),
                padded(MQCACH_CHANNEL_NAME, &session.client.channel, MQ_CHANNEL_NAME_LENGTH),
                padded(MQCACH_CONNECTION_NAME, "127.0.0.1", MQ_CONN_NAME_LENGTH),
                padded(MQCACF_USER_IDENTIFIER, &session.user, MQ_USER_ID_LENGTH),
                Parameter::int(MQIACF_PROCESS_ID, session.client.process as MQLONG),
                Parameter::int(MQIACF_CONNECT_OPTIONS, MQCNO_SHARED_BINDING | reconnect),
                Parameter::int(
                    MQIACF_UOW_STATE,
                    if session.unit.is_open() { MQUOWST_ACTIVE } else { MQUOWST_NONE },
                ),
                self.connection_tag(id),
            ];
            (selects_all || connection.starts_with(prefix)).then_some(record)
        };
        let records: Vec<_> = self.sessions_on(member).into_iter().filter_map(record).collect();
        require(!records.is_empty(), MQRCCF_CONNECTION_ID_ERROR)?;
        narrow(command, records, MQIACF_CONNECTION_ATTRS, &[MQBACF_CONNECTION_ID, MQIACF_CONN_INFO_TYPE])
    }

    fn connection_tag(&self, id: SessionId) -> Parameter {
        let session = &self.sessions[&id];
        let (client, member) = (&session.client, &self.members[session.member]);
        let mut tag =
            format!("MQCT{:016X}{}{}", client.instance, member.identifier, client.application).into_bytes();
        tag.resize(MQ_CONN_TAG_LENGTH as usize, 0);
        Parameter::bytes(MQBACF_CONN_TAG, tag)
    }

    pub(super) fn inquire_application_status(&self, member: MemberId, command: &Pcf) -> Result<Vec<Record>> {
        accept_only(command, &[MQCACF_APPL_NAME, MQIACF_APPL_INFO_TYPE, MQIACF_APPL_INFO_ATTRS])?;
        let generic = required_text(command, MQCACF_APPL_NAME)?;
        let info_type = command.int(MQIACF_APPL_INFO_TYPE).unwrap_or(MQIACF_APPL_INFO_APPL);
        let members = if self.settings.uniform { 0..self.members.len() } else { member..member + 1 };
        let mut records = Vec::new();
        for name in self.applications().into_iter().filter(|name| name_matches(generic, name)) {
            let instances = self.instances(&name);
            if instances[members.clone()].iter().all(Instances::is_empty) {
                continue;
            }
            let details = match info_type {
                MQIACF_APPL_INFO_APPL => vec![self.summary(&instances, members.clone())],
                MQIACF_APPL_INFO_QMGR => {
                    members.clone().map(|member| self.share_of(member, &instances)).collect()
                }
                MQIACF_APPL_INFO_LOCAL => {
                    instances[member].values().map(|sessions| self.instance(sessions)).collect()
                }
                _ => return Err(MQRCCF_PARM_VALUE_ERROR),
            };
            let heading = [
                padded(MQCACF_APPL_NAME, &name, MQ_APPL_NAME_LENGTH),
                Parameter::int(MQIACF_APPL_INFO_TYPE, info_type),
            ];
            records.extend(details.into_iter().map(|details| [&heading[..], &details].concat()));
        }
        require(!records.is_empty(), MQRCCF_APPL_STATUS_NOT_FOUND)?;
        narrow(command, records, MQIACF_APPL_INFO_ATTRS, &[MQCACF_APPL_NAME, MQIACF_APPL_INFO_TYPE])
    }

    fn instance_immovable(&self, sessions: &[SessionId]) -> Option<Immovable> {
        sessions.iter().filter_map(|id| self.immovable(&self.sessions[id])).min()
    }

    fn counts(&self, instances: &[Instances]) -> [Parameter; 2] {
        let all = || instances.iter().flat_map(Instances::values);
        let movable = all().filter(|sessions| self.instance_immovable(sessions).is_none()).count();
        [
            Parameter::int(MQIACF_APPL_COUNT, all().count() as MQLONG),
            Parameter::int(MQIACF_MOVABLE_APPL_COUNT, movable as MQLONG),
        ]
    }

    /// The fewest and the most instances on a running member. `None` for an application that is not balanced.
    fn extremes(&self, instances: &[Instances]) -> Option<(usize, usize)> {
        let mut sessions = instances.iter().flat_map(Instances::values).flatten();
        let shared = self.settings.uniform
            && sessions.any(|id| self.sessions[id].client.reconnect == Reconnect::AnyQueueManager);
        let running =
            self.members.iter().zip(instances).filter(|(member, _)| shared && member.state == State::Running);
        let counts = running.map(|(_, instances)| instances.len());
        counts.clone().min().zip(counts.max())
    }

    fn summary(&self, instances: &[Instances], members: std::ops::Range<MemberId>) -> Record {
        let (cluster, balanced) = match self.extremes(instances) {
            None => ("", MQBALANCED_NOT_APPLICABLE),
            Some((fewest, most)) => {
                (CLUSTER_NAME, if most > fewest + 1 { MQBALANCED_NO } else { MQBALANCED_YES })
            }
        };
        let mut record = self.counts(&instances[members]).to_vec();
        record.extend([
            padded(MQCA_CLUSTER_NAME, cluster, MQ_CLUSTER_NAME_LENGTH),
            Parameter::int(MQIACF_BALANCED, balanced),
        ]);
        record
    }

    fn share_of(&self, id: MemberId, instances: &[Instances]) -> Record {
        let (member, count) = (&self.members[id], instances[id].len());
        let active = member.state == State::Running;
        let state = match self.extremes(instances).filter(|_| active) {
            None => MQBALSTATE_NOT_APPLICABLE,
            Some((fewest, _)) if count > fewest + 1 => MQBALSTATE_HIGH,
            Some((_, most)) if count + 1 < most => MQBALSTATE_LOW,
            Some(_) => MQBALSTATE_OK,
        };
        let now = jiff::Timestamp::now();
        let mut record = self.counts(&instances[id..=id]).to_vec();
        record.extend([
            padded(MQCA_Q_MGR_NAME, &member.name, MQ_Q_MGR_NAME_LENGTH),
            padded(MQCA_Q_MGR_IDENTIFIER, &member.identifier, MQ_Q_MGR_IDENTIFIER_LENGTH),
            Parameter::int(MQIACF_REMOTE_QMGR_ACTIVE, if active { MQACTIVE_YES } else { MQACTIVE_NO }),
            Parameter::int(MQIACF_BALSTATE, state),
            padded(MQCACF_LAST_MSG_DATE, &now.strftime("%Y-%m-%d").to_string(), MQ_DATE_LENGTH),
            padded(MQCACF_LAST_MSG_TIME, &now.strftime("%H.%M.%S").to_string(), MQ_TIME_LENGTH),
        ]);
        record
    }

    fn instance(&self, sessions: &[SessionId]) -> Record {
        let reason = match self.instance_immovable(sessions) {
            None => MQIMMREASON_NONE,
            Some(Immovable::NotReconnectable) => MQIMMREASON_NOT_RECONNECTABLE,
            Some(Immovable::NoRedirect) => MQIMMREASON_NO_REDIRECT,
            Some(Immovable::Moving) => MQIMMREASON_MOVING,
            Some(Immovable::InTransaction) => MQIMMREASON_IN_TRANSACTION,
            Some(Immovable::AwaitsReply) => MQIMMREASON_AWAITS_REPLY,
        };
        let balancing = self.sessions[&sessions[0]].client.balancing;
        let timeout = balancing.timeout.map_or(MQBNO_TIMEOUT_NEVER, |timeout| timeout.as_secs() as MQLONG);
        let either = |condition, yes, no| if condition { yes } else { no };
        vec![
            self.connection_tag(sessions[0]),
            Parameter::int(MQIACF_CONNECTION_COUNT, sessions.len() as MQLONG),
            Parameter::int(
                MQIACF_APPL_MOVABLE,
                either(reason == MQIMMREASON_NONE, MQAPPL_MOVABLE, MQAPPL_IMMOVABLE),
            ),
            Parameter::int(MQIACF_APPL_IMMOVABLE_REASON, reason),
            Parameter::int(MQIACF_APPL_IMMOVABLE_COUNT, 0),
            padded(MQCACF_APPL_IMMOVABLE_DATE, "", MQ_DATE_LENGTH),
            padded(MQCACF_APPL_IMMOVABLE_TIME, "", MQ_TIME_LENGTH),
            Parameter::int(
                MQIACF_BALANCING_TYPE,
                either(balancing.request_reply, MQBNO_BALTYPE_REQREP, MQBNO_BALTYPE_SIMPLE),
            ),
            Parameter::int(
                MQIACF_BALANCING_OPTIONS,
                either(balancing.ignore_transactions, MQBNO_OPTIONS_IGNORE_TRANS, MQBNO_OPTIONS_NONE),
            ),
            Parameter::int(MQIACF_BALANCING_TIMEOUT, timeout),
        ]
    }
}
