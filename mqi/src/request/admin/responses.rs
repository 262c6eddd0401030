//! Collects the responses to one command.
//!
//! Most queue managers send one set, whose last response says so. On z/OS any response can announce another set,
//! as from each member of a queue-sharing group.

use std::collections::HashSet;

use mqi_sys::MQCC_FAILED;
use mqi_sys::pcf::*;

use crate::types::pcf::{Pcf, Value};
use crate::types::{Error, Reason, Result, Verb};

#[derive(Default)]
pub(super) struct Responses {
    pub(super) items: Vec<Result<Pcf>>,
    /// The identifiers of the sets that have begun or been announced. A standard response has an empty one.
    known: HashSet<Vec<u8>>,
    ended: HashSet<Vec<u8>>,
    failed: HashSet<Vec<u8>>,
}

impl Responses {
    pub(super) fn are_complete(&self) -> bool {
        !self.known.is_empty() && self.known == self.ended
    }

    pub(super) fn add(&mut self, response: Pcf) {
        let set = response.bytes(MQBACF_RESPONSE_ID).unwrap_or_default().to_vec();
        self.ended.extend(response.is_last().then(|| set.clone()));
        self.known.insert(set.clone());
        for parameter in response.iter() {
            if let (MQBACF_RESPONSE_SET, Value::Bytes(announced)) = (parameter.id, &parameter.value) {
                self.known.insert(announced.to_vec());
            }
        }
        let is_item = !matches!(response.kind(), MQCFT_XR_MSG | MQCFT_XR_SUMMARY);
        if response.completion() == MQCC_FAILED {
            self.add_failure(set, &response);
        } else if is_item {
            self.items.push(Ok(response));
        }
    }

    fn add_failure(&mut self, set: Vec<u8>, response: &Pcf) {
        let is_first_of_set = self.failed.insert(set);
        let sums_up_set = !is_first_of_set && response.kind() == MQCFT_XR_SUMMARY;
        // This reason says no more than that something has failed.
        let sums_up_all =
            response.reason() == Reason(MQRCCF_COMMAND_FAILED) && self.items.iter().any(Result::is_err);
        if !sums_up_set && !sums_up_all {
            self.items.push(Err(item_error(response)));
        }
    }
}

/// The first text of a failed response names the object that it is about. A summary has only its member's name.
fn item_error(response: &Pcf) -> Error {
    let mut names = response.iter().filter(|parameter| parameter.id != MQCACF_RESPONSE_Q_MGR_NAME);
    Error::call(Verb::Command, response.reason()).on(names
        .find_map(|parameter| response.text(parameter.id))
        .or(response.text(MQCACF_RESPONSE_Q_MGR_NAME))
        .unwrap_or(""))
}
