use crate::types::{Message, MessageId, Properties, Result};

pub(crate) struct Span;

impl Span {
    pub(super) fn start(_: &str, _: &str, _: &str, _: impl FnOnce() -> String, _: Option<&Message>) -> Self {
        Self
    }

    pub(crate) fn inject(&self, _: &Properties) -> Option<Properties> {
        None
    }

    pub(crate) fn link_to(&self, _: Option<&Message>) {}

    pub(crate) fn finish<T>(self, outcome: Result<T>, _: impl FnOnce(&T) -> Option<MessageId>) -> Result<T> {
        outcome
    }
}

pub(super) mod threads {
    use super::Span;

    #[derive(Clone)]
    pub(crate) struct Caller;

    impl Caller {
        pub(crate) fn current() -> Self {
            Self
        }

        pub(crate) fn resume<T>(self, job: impl FnOnce() -> T) -> T {
            job()
        }
    }

    pub(crate) struct Pending;

    impl Span {
        pub(crate) fn leave(self) -> Pending {
            Pending
        }
    }

    impl Pending {
        pub(crate) fn enter(self) -> Span {
            Span
        }
    }
}
