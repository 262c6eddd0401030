//! What all the readers of one service have in common.

use std::sync::Arc;

use super::health::HealthHandle;
use super::step::Step;
use crate::types::{Cancel, Message, contain};

type Key = dyn Fn(&Message) -> u64 + Send + Sync;
type Observer = dyn Fn(Step<'_>) + Send + Sync;

#[derive(Clone)]
pub(super) struct Rules {
    /// For a queue whose BOTHRESH is 0.
    pub(super) default_threshold: u32,
    pub(super) key: Option<Arc<Key>>,
    pub(super) observer: Option<Arc<Observer>>,
    pub(super) health: HealthHandle,
}

impl Rules {
    pub(super) fn new(shutdown: Cancel) -> Self {
        Self { default_threshold: 5, key: None, observer: None, health: HealthHandle::new(shutdown) }
    }

    pub(super) fn shutdown(&self) -> &Cancel {
        &self.health.shutdown
    }

    /// The messages on which the key function panics share one key, and are left to the handler.
    pub(super) fn key_of(&self, message: &Message) -> Option<u64> {
        self.key.as_ref().map(|key| contain(|| Ok(key(message))).unwrap_or_default())
    }

    pub(super) fn tell(&self, step: Step<'_>) {
        if let Some((level, line)) = step.trouble() {
            log::log!(level, "{line}");
            let board = &mut *self.health.board();
            match step {
                Step::Removed { .. } => board.moved += 1,
                _ => board.last_error = Some(line),
            }
        }
        if let Some(observer) = &self.observer {
            observer(step);
        }
    }
}
