use std::time::Duration;

use crate::types::Error;

pub(crate) struct Counts;

impl Counts {
    pub(crate) fn of(_: &str) -> Self {
        Self
    }

    pub(crate) fn sent(&self, _: Option<&Error>) {}

    pub(crate) fn consumed(&self) {}

    pub(crate) fn handled(&self, _: Duration, _: bool) {}

    pub(crate) fn moved(&self) {}

    pub(crate) fn standing(self) -> Standing {
        Standing
    }
}

pub(crate) struct Standing;

impl Standing {
    pub(crate) fn show(&mut self, _: bool, _: bool, _: usize) {}
}

pub(crate) fn backed_out() {}
