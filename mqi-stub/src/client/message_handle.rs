//! A message handle: a list of properties, and a cursor in it.

use std::collections::BTreeMap;

use mqi_sys::*;

use crate::property::{self, Property};
use crate::reason::Result;

pub(super) type MessageHandles = BTreeMap<MQHMSG, MessageHandle>;

pub(super) struct MessageHandle {
    pub properties: Vec<Property>,
    pub validates: bool,
    /// The name last inquired about, and the index of the property that it found.
    pub cursor: Option<(String, usize)>,
}

impl MessageHandle {
    pub(super) fn replace(&mut self, properties: Vec<Property>) {
        (self.properties, self.cursor) = (properties, None);
    }

    pub(super) fn under_cursor(&self) -> Result<usize> {
        self.cursor
            .as_ref()
            .map(|&(_, at)| at)
            .filter(|&at| at < self.properties.len())
            .ok_or(MQRC_PROPERTY_NOT_AVAILABLE)
    }

    pub(super) fn find(&self, pattern: &str, from: usize) -> Result<usize> {
        let found =
            (from..self.properties.len()).find(|&at| property::name_matches(pattern, &self.properties[at]));
        found.ok_or(MQRC_PROPERTY_NOT_AVAILABLE)
    }
}
