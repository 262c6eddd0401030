use crate::types::LARGEST_MESSAGE;

/// The limit of a channel that nobody has changed. MQ can refuse a buffer above its channel's limit.
const USUAL_LIMIT: usize = 4 << 20;
const SMALLEST: usize = 16 << 10;
const SMALL_RUN: u32 = 64;
/// Memory up to this size is not worth giving back.
const SMALL_ALLOCATION: usize = 1 << 20;

/// The room to offer a queue's next message: enough that one MQGET will do, without keeping a giant's.
pub(super) struct BufferSize {
    pub(super) room: usize,
    /// Set once MQ has refused a buffer, after which no spare room is offered.
    exact: bool,
    small_messages: u32,
    largest_small: usize,
}

impl Default for BufferSize {
    fn default() -> Self {
        Self { room: SMALLEST, exact: false, small_messages: 0, largest_small: 0 }
    }
}

impl BufferSize {
    /// Shrinks after a run of small messages.
    pub(super) fn fitted(&mut self, length: usize) {
        if self.room <= SMALLEST || length >= self.room / 4 {
            (self.small_messages, self.largest_small) = (0, 0);
            return;
        }
        self.small_messages += 1;
        self.largest_small = self.largest_small.max(length);
        if self.small_messages == SMALL_RUN {
            self.resize(self.largest_small, false);
        }
    }

    /// Makes room for `length` bytes. Conversion to UTF-8 can triple them.
    pub(super) fn resize(&mut self, length: usize, will_be_converted: bool) {
        let ample = if will_be_converted { length.saturating_mul(3) } else { length + length / 4 };
        let limit = if length <= USUAL_LIMIT { USUAL_LIMIT } else { LARGEST_MESSAGE };
        self.room = if self.exact { length } else { ample.clamp(SMALLEST, limit).max(length) };
        (self.small_messages, self.largest_small) = (0, 0);
    }

    /// MQ has refused a get as too long. Starts again from nothing, so that the next learns the length needed.
    ///
    /// Returns whether spare room, rather than the message, may have been the cause.
    pub(super) fn may_be_at_fault(&mut self) -> bool {
        !std::mem::replace(self, Self { room: 0, exact: true, ..Self::default() }).exact
    }
}

pub(super) fn make_room(body: &mut Vec<u8>, room: usize) {
    if body.capacity() < room || body.capacity() > SMALL_ALLOCATION && body.capacity() / 4 > room {
        *body = Vec::with_capacity(room);
    }
}
