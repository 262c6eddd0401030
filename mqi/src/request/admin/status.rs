//! Typed inquiries. Each takes a name, or the start of names followed by `*`, and finds nothing without failing.

use mqi_sys::pcf::*;
use mqi_sys::*;

use super::Admin;
use crate::types::pcf::{Parameter, Pcf};
use crate::types::{Error, ErrorKind, Reason, Result};

/// How full a local queue is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct QueueDepth {
    /// The queue.
    pub name: String,
    /// The messages on it.
    pub depth: i32,
    /// The most that it holds.
    pub max_depth: i32,
}

/// One connection to the queue manager.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConnectionStatus {
    /// Its identifier.
    pub id: Vec<u8>,
    /// The application's name.
    pub application: String,
    /// The channel, for a client.
    pub channel: String,
    /// Where a client is.
    pub address: String,
    /// The user.
    pub user: String,
}

/// An application across the whole uniform cluster.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ApplicationStatus {
    /// The application's name.
    pub application: String,
    /// Whether it is spread evenly. `None` if it is not in a uniform cluster, or not yet assessed.
    pub balanced: Option<bool>,
    /// Its instances. The connections of one process usually make one instance.
    pub instances: i32,
    /// The instances that could move now.
    pub movable: i32,
}

/// An application on one member of the cluster.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemberStatus {
    /// The application's name.
    pub application: String,
    /// The member.
    pub queue_manager: String,
    /// Whether the member has been heard from lately.
    pub active: bool,
    /// The application's instances there.
    pub instances: i32,
    /// Those that could move now.
    pub movable: i32,
}

/// One instance of an application on the queue manager connected to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InstanceStatus {
    /// The application's name.
    pub application: String,
    /// The connections that move together.
    pub connections: i32,
    /// Why it cannot move now, if it cannot.
    pub immovable: Option<Immovable>,
}

/// Why an instance cannot move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Immovable {
    /// It uses local bindings.
    NotClient,
    /// It has not asked for reconnection to any queue manager.
    NotReconnectable,
    /// It has been asked to move already.
    Moving,
    /// It shares a socket with an application of another name.
    NameChanged,
    /// It has a unit of work open.
    InTransaction,
    /// A reply is due.
    AwaitsReply,
    /// Its client cannot be sent to a named member.
    NoRedirect,
    /// An `MQIMMREASON_*` value that is newer than this crate.
    Other(i32),
}

impl Admin {
    /// The depths of local queues.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn queue_depths(&self, name: &str) -> Result<Vec<Result<QueueDepth>>> {
        let command = Pcf::command(MQCMD_INQUIRE_Q)
            .with(Parameter::text(MQCA_Q_NAME, name.trim()))
            .with(Parameter::int(MQIA_Q_TYPE, MQQT_LOCAL))
            .with(Parameter::ints(MQIACF_Q_ATTRS, [MQCA_Q_NAME, MQIA_CURRENT_Q_DEPTH, MQIA_MAX_Q_DEPTH]));
        self.inquire(&command, MQRC_UNKNOWN_OBJECT_NAME, |item| {
            Some(QueueDepth {
                name: text(item, MQCA_Q_NAME),
                depth: item.int(MQIA_CURRENT_Q_DEPTH)?,
                max_depth: item.int(MQIA_MAX_Q_DEPTH)?,
            })
        })
    }

    /// Every connection to the queue manager.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn connections(&self) -> Result<Vec<Result<ConnectionStatus>>> {
        let command = Pcf::command(MQCMD_INQUIRE_CONNECTION)
            .with(Parameter::bytes(MQBACF_GENERIC_CONNECTION_ID, []))
            .with(Parameter::int(MQIACF_CONN_INFO_TYPE, MQIACF_CONN_INFO_CONN))
            .with(Parameter::ints(MQIACF_CONNECTION_ATTRS, [MQIACF_ALL]));
        self.inquire(&command, MQRCCF_NONE_FOUND, |item| {
            Some(ConnectionStatus {
                id: item.bytes(MQBACF_CONNECTION_ID)?.to_vec(),
                application: text(item, MQCACF_APPL_TAG),
                channel: text(item, MQCACH_CHANNEL_NAME),
                address: text(item, MQCACH_CONNECTION_NAME),
                user: text(item, MQCACF_USER_IDENTIFIER),
            })
        })
    }

    /// Applications across the cluster.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn applications(&self, name: &str) -> Result<Vec<Result<ApplicationStatus>>> {
        self.application_status(name, MQIACF_APPL_INFO_APPL, |item| {
            Some(ApplicationStatus {
                application: text(item, MQCACF_APPL_NAME),
                balanced: match item.int(MQIACF_BALANCED)? {
                    MQBALANCED_YES => Some(true),
                    MQBALANCED_NO => Some(false),
                    _ => None,
                },
                instances: item.int(MQIACF_APPL_COUNT)?,
                movable: item.int(MQIACF_MOVABLE_APPL_COUNT)?,
            })
        })
    }

    /// Applications on each member of the cluster.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn applications_by_member(&self, name: &str) -> Result<Vec<Result<MemberStatus>>> {
        self.application_status(name, MQIACF_APPL_INFO_QMGR, |item| {
            Some(MemberStatus {
                application: text(item, MQCACF_APPL_NAME),
                // Which of the two MQ sends is unconfirmed.
                queue_manager: text(
                    item,
                    if item.text(MQCA_Q_MGR_NAME).is_some() {
                        MQCA_Q_MGR_NAME
                    } else {
                        MQCA_REMOTE_Q_MGR_NAME
                    },
                ),
                active: item.int(MQIACF_REMOTE_QMGR_ACTIVE) != Some(MQACTIVE_NO),
                instances: item.int(MQIACF_APPL_COUNT)?,
                movable: item.int(MQIACF_MOVABLE_APPL_COUNT)?,
            })
        })
    }

    /// Each instance on the queue manager connected to.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn instances(&self, name: &str) -> Result<Vec<Result<InstanceStatus>>> {
        self.application_status(name, MQIACF_APPL_INFO_LOCAL, |item| {
            Some(InstanceStatus {
                application: text(item, MQCACF_APPL_NAME),
                connections: item.int(MQIACF_CONNECTION_COUNT)?,
                immovable: match item.int(MQIACF_APPL_IMMOVABLE_REASON)? {
                    MQIMMREASON_NONE => None,
                    MQIMMREASON_NOT_CLIENT => Some(Immovable::NotClient),
                    MQIMMREASON_NOT_RECONNECTABLE => Some(Immovable::NotReconnectable),
                    MQIMMREASON_MOVING => Some(Immovable::Moving),
                    MQIMMREASON_APPLNAME_CHANGED => Some(Immovable::NameChanged),
                    MQIMMREASON_IN_TRANSACTION => Some(Immovable::InTransaction),
                    MQIMMREASON_AWAITS_REPLY => Some(Immovable::AwaitsReply),
                    MQIMMREASON_NO_REDIRECT => Some(Immovable::NoRedirect),
                    other => Some(Immovable::Other(other)),
                },
            })
        })
    }

    fn application_status<T>(
        &self,
        name: &str,
        kind: MQLONG,
        read: impl Fn(&Pcf) -> Option<T>,
    ) -> Result<Vec<Result<T>>> {
        let command = Pcf::command(MQCMD_INQUIRE_APPL_STATUS)
            .with(Parameter::text(MQCACF_APPL_NAME, name.trim()))
            .with(Parameter::int(MQIACF_APPL_INFO_TYPE, kind));
        self.inquire(&command, MQRCCF_APPL_STATUS_NOT_FOUND, read)
    }

    fn inquire<T>(
        &self,
        command: &Pcf,
        none_found: MQLONG,
        read: impl Fn(&Pcf) -> Option<T>,
    ) -> Result<Vec<Result<T>>> {
        let incomplete =
            || Error::new(ErrorKind::InvalidData, "a response lacks a parameter that was asked for");
        let mut items = self.run(command)?;
        items.retain(|item| match item {
            Ok(response) => response
                .iter()
                .any(|parameter| ![MQBACF_RESPONSE_ID, MQCACF_RESPONSE_Q_MGR_NAME].contains(&parameter.id)),
            Err(error) => !error.is(Reason(none_found)),
        });
        Ok(items.into_iter().map(|item| read(&item?).ok_or_else(incomplete)).collect())
    }
}

fn text(item: &Pcf, id: MQLONG) -> String {
    item.text(id).unwrap_or("").to_owned()
}
