use std::sync::Weak;

use crate::client::Queue;
use crate::engine::Core;
use crate::types::{Check, Error, Health};

/// A view of a connection that does not keep it open.
#[derive(Clone)]
pub(crate) struct Watch(pub(super) Weak<Core>);

impl Queue {
    pub(crate) fn watch(&self) -> Watch {
        Watch(self.core.this.clone())
    }
}

impl Watch {
    pub(crate) fn health(&self) -> Option<Health> {
        Some(self.0.upgrade()?.health())
    }

    pub(crate) fn check_silence(&self) -> Check<Error> {
        self.0.upgrade().map_or(Check::Pending(None), |core| core.check_silence())
    }

    /// Lets several connections close side by side.
    pub(crate) fn begin_close(&self) {
        self.0.upgrade().inspect(|core| core.begin_close());
    }

    pub(crate) fn close(&self) {
        if let Some(Err(error)) = self.0.upgrade().map(|core| core.close()) {
            log::warn!("while disconnecting: {error}");
        }
    }
}
