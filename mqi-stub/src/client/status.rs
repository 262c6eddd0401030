//! MQSTAT, and the verbs of a unit of work.

use mqi_sys::*;

use super::callback::{self, Role};
use super::connection;
use super::structure::Borrowed;
use crate::reason::{Completion, require};
use crate::wire::{Reply, Request};
use crate::{Verb, field};

pub(super) fn mqcmit(hconn: MQHCONN) -> Completion {
    connection::enter(hconn, Verb::Commit)?.call(&Request::Commit, "", 0, 0).map(|_| MQRC_NONE)
}

pub(super) fn mqback(hconn: MQHCONN) -> Completion {
    connection::enter(hconn, Verb::Back)?.call(&Request::Back, "", 0, 0).map(|_| MQRC_NONE)
}

/// A client cannot coordinate other resource managers.
pub(super) fn mqbegin(hconn: MQHCONN, _options: PMQVOID) -> Completion {
    connection::enter(hconn, Verb::Begin)?;
    Err(MQRC_ENVIRONMENT_ERROR)
}

pub(super) unsafe fn mqstat(hconn: MQHCONN, status_type: MQLONG, sts: PMQVOID) -> Completion {
    let connection = connection::enter(hconn, Verb::Status)?;
    // SAFETY: the MQI's contract.
    let mut sts = unsafe { Borrowed::<MQSTS>::new(sts) }?;
    (sts.PutSuccessCount, sts.PutWarningCount, sts.PutFailureCount) = (0, 0, 0);
    let (reason, object_type, object, queue_manager) = match status_type {
        MQSTAT_TYPE_ASYNC_ERROR => {
            require(callback::role_on(connection.handle) != Some(Role::Handler), MQRC_CALL_IN_PROGRESS)?;
            let Reply::AsyncStatus(status) = connection.call(&Request::AsyncStatus, "", 0, 0)? else {
                return Err(MQRC_UNEXPECTED_ERROR);
            };
            (sts.PutSuccessCount, sts.PutFailureCount) = (status.successes, status.failures);
            let (reason, object) = status.first_failure.unwrap_or_default();
            (reason, MQOT_Q, object, String::new())
        }
        MQSTAT_TYPE_RECONNECTION => {
            let state = connection.state.lock();
            (state.outage.cause, MQOT_Q_MGR, state.welcome.name.clone(), state.outage.target.clone())
        }
        MQSTAT_TYPE_RECONNECTION_ERROR => {
            let outage = &connection.state.lock().outage;
            let object_type = if outage.failed_object.is_empty() { MQOT_Q_MGR } else { MQOT_Q };
            (outage.failure, object_type, outage.failed_object.clone(), String::new())
        }
        _ => return Err(MQRC_STAT_TYPE_ERROR),
    };
    sts.CompCode = match reason {
        MQRC_NONE => MQCC_OK,
        MQRC_Q_MGR_RECONNECT_REQUESTED => MQCC_WARNING,
        _ => MQCC_FAILED,
    };
    (sts.Reason, sts.ObjectType) = (reason, object_type);
    (sts.ObjectName, sts.ObjectQMgrName) = (field::padded(&object), field::padded(&queue_manager));
    sts.ResolvedObjectName = field::padded(if object_type == MQOT_Q { &object } else { "" });
    sts.ResolvedQMgrName = field::padded("");
    (sts.ObjectString.VSLength, sts.SubName.VSLength) = (0, 0);
    sts.write_back();
    Ok(MQRC_NONE)
}
