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
        match response.completion() {
            MQCC_FAILED if !self.failed.insert(set) && response.kind() == MQCFT_XR_SUMMARY => {}
            // As the last set's summary does, this says no more than that something has failed.
            MQCC_FAILED
                if response.reason() == Reason(MQRCCF_COMMAND_FAILED)
                    && self.items.iter().any(Result::is_err) => {}
            MQCC_FAILED => self.items.push(Err(item_error(&response))),
            _ if is_item => self.items.push(Ok(response)),
            _ => {}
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
