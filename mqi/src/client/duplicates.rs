use std::collections::{HashSet, VecDeque};
use std::fmt;
use std::sync::{Arc, Mutex};

use crate::types::{MessageId, lock};

/// The identifiers of the latest messages whose work was committed, for a consumer that can be sent a message
/// twice, as after a disaster-recovery switch. See [`Transaction::is_duplicate`](crate::Transaction::is_duplicate).
///
/// It lives in memory, and its clones share it. Work whose commit has an unknown outcome is not remembered.
#[derive(Clone)]
pub struct DuplicateFilter(Arc<Mutex<Seen>>);

struct Seen {
    capacity: usize,
    ids: HashSet<MessageId>,
    oldest_first: VecDeque<MessageId>,
}

impl DuplicateFilter {
    /// A filter that remembers up to `capacity` identifiers, and then forgets the oldest.
    pub fn new(capacity: usize) -> Self {
        Self(Arc::new(Mutex::new(Seen { capacity, ids: HashSet::new(), oldest_first: VecDeque::new() })))
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn contains(&self, id: MessageId) -> bool {
        lock(&self.0).ids.contains(&id)
    }

    pub(super) fn remember(&self, id: MessageId) {
        let mut seen = lock(&self.0);
        if seen.ids.insert(id) {
            seen.oldest_first.push_back(id);
        }
        if seen.ids.len() > seen.capacity
            && let Some(oldest) = seen.oldest_first.pop_front()
        {
            seen.ids.remove(&oldest);
        }
    }
}

impl fmt::Debug for DuplicateFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DuplicateFilter").field("remembered", &lock(&self.0).ids.len()).finish()
    }
}
