//! MQGET, and gets that wait.

use std::time::{Duration, Instant};

use mqi_sys::*;

use super::groups::{self, Successor};
use super::queue::{Position, Queue};
use super::unit::Work;
use super::{QueueId, SessionId, World, convert};
use crate::reason::{Options, Result, require};
use crate::wire::{Content, Get, Got, INPUT, Reply};

const BROWSE: MQLONG = MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT | MQGMO_BROWSE_MSG_UNDER_CURSOR;
const UNDER_CURSOR: MQLONG = MQGMO_MSG_UNDER_CURSOR | MQGMO_BROWSE_MSG_UNDER_CURSOR;

fn token((_, serial): Position) -> [u8; 16] {
    u128::from(serial).to_be_bytes()
}

impl Get {
    /// An identifier takes part in matching if it is asked for and is not all zeros.
    fn wanted(&self, option: MQLONG, id: [u8; 24]) -> Option<[u8; 24]> {
        (self.match_options.has(option) && id != [0; 24]).then_some(id)
    }

    /// Whether the options on groups and segments let a get begin at this physical message.
    fn may_start_with(&self, queue: &Queue, position: Position, md: &MQMD) -> bool {
        let starts_group = md.MsgSeqNumber == 1 && md.Offset == 0;
        let unless = |options| !self.options.has(options);
        let whole_groups = self.options.has(MQGMO_ALL_MSGS_AVAILABLE);
        (starts_group || unless(MQGMO_LOGICAL_ORDER))
            && (md.Offset == 0 || unless(MQGMO_COMPLETE_MSG))
            && (unless(MQGMO_ALL_MSGS_AVAILABLE | MQGMO_ALL_SEGMENTS_AVAILABLE)
                || groups::run_from(queue, position, whole_groups).is_some())
    }

    fn run_from(&self, queue: &Queue, position: Position) -> Option<Vec<Position>> {
        if self.options.has(MQGMO_COMPLETE_MSG) {
            groups::run_from(queue, position, false)
        } else {
            Some(vec![position])
        }
    }

    fn matches(&self, position: Position, md: &MQMD) -> bool {
        let id_matches = |option, wanted, actual| self.wanted(option, wanted).is_none_or(|id| id == actual);
        let unless = |option| !self.match_options.has(option);
        id_matches(MQMO_MATCH_MSG_ID, self.md.MsgId, md.MsgId)
            && id_matches(MQMO_MATCH_CORREL_ID, self.md.CorrelId, md.CorrelId)
            && id_matches(MQMO_MATCH_GROUP_ID, self.md.GroupId, md.GroupId)
            && (unless(MQMO_MATCH_MSG_SEQ_NUMBER) || self.md.MsgSeqNumber == md.MsgSeqNumber)
            && (unless(MQMO_MATCH_OFFSET) || self.md.Offset == md.Offset)
            && (unless(MQMO_MATCH_MSG_TOKEN) || self.token == [0; 16] || self.token == token(position))
    }
}

impl World {
    /// Answers the first of the gets that can end. Otherwise they wait, until the time returned.
    pub(super) fn get_or_wait(&mut self, id: SessionId, gets: Vec<Get>) -> Option<Instant> {
        let wait = gets.iter().filter_map(|get| get.wait).min();
        self.session(id).waiting = gets;
        if self.retry_waiting(id) {
            return None;
        }
        if wait == Some(Duration::ZERO) {
            self.give_up_waiting(id);
            return None;
        }
        for queue in self.awaited_queues(id) {
            self.queue(queue).ok()?.waiters.push_back(id);
        }
        wait.map(|wait| Instant::now() + wait)
    }

    fn awaited_queues(&self, id: SessionId) -> Vec<QueueId> {
        let session = &self.sessions[&id];
        session.waiting.iter().filter_map(|get| session.handles.get(&get.handle)?.local_queue()).collect()
    }

    pub(super) fn stop_waiting(&mut self, id: SessionId) {
        for queue in self.awaited_queues(id) {
            if let Ok(queue) = self.queue(queue) {
                queue.waiters.retain(|&waiter| waiter != id);
            }
        }
        self.session(id).waiting.clear();
    }

    pub(super) fn give_up_waiting(&mut self, id: SessionId) {
        if self.sessions.get(&id).is_some_and(|session| !session.waiting.is_empty()) {
            self.stop_waiting(id);
            self.answer(id, Err(MQRC_NO_MSG_AVAILABLE));
        }
    }

    pub(super) fn serve_waiters(&mut self, queue: QueueId) {
        for waiter in self.queues.get(&queue).map(|queue| queue.waiters.clone()).unwrap_or_default() {
            self.retry_waiting(waiter);
        }
    }

    /// Returns whether the session was answered.
    pub(super) fn retry_waiting(&mut self, id: SessionId) -> bool {
        let Some(session) = self.sessions.get_mut(&id) else { return false };
        let gets = std::mem::take(&mut session.waiting);
        let consuming = session.consuming;
        let result = gets.iter().find_map(|get| match self.try_get(id, get) {
            Ok(got) => got.map(|got| Ok(Reply::Got(Box::new(got)))),
            Err(reason) if consuming => Some(Ok(Reply::Refused(get.handle, reason))),
            Err(reason) => Some(Err(reason)),
        });
        self.session(id).waiting = gets;
        let Some(result) = result else { return false };
        self.stop_waiting(id);
        self.answer(id, result);
        true
    }

    fn try_get(&mut self, session: SessionId, get: &Get) -> Result<Option<Got>> {
        let id = self.check_get(session, get)?;
        let browsing = get.options.has(BROWSE);
        if !browsing {
            self.handle(session, get.handle)?.saved_context = None;
        }
        let Some(run) = self.select(session, id, get)? else { return Ok(None) };
        let position = run[0];

        let queue = &self.queues[&id];
        let mut segments = run.iter().filter_map(|&position| queue.at(position));
        let first = segments.next().ok_or(MQRC_NO_MSG_UNDER_CURSOR)?;
        let mut content = Content { md: first.current_md(), ..first.content.clone() };
        segments.for_each(|segment| groups::join(&mut content, &segment.content));
        let syncpoint = get.options.has(MQGMO_SYNCPOINT)
            || (get.options.has(MQGMO_SYNCPOINT_IF_PERSISTENT) && first.is_persistent());
        if syncpoint {
            self.check_room_in_unit(session)?;
        }
        let next = Successor::of(&content).filter(|_| get.options.has(MQGMO_LOGICAL_ORDER));
        let defaults = self.defaults(&self.sessions[&session].handles[&get.handle].object);
        let property_control = defaults.unwrap_or(&queue.attributes).integer(MQIA_PROPERTY_CONTROL);
        let (full_length, warning) =
            convert::present(&mut content, first.as_put.as_deref(), get, property_control)?;
        let queue_name = queue.name().to_owned();

        let handle = self.handle(session, get.handle)?;
        if warning == MQRC_TRUNCATED_MSG_FAILED {
            // The message stays, and so does the cursor.
        } else if browsing {
            // In logical order the cursor stays at the start of a group, from where the next group is sought.
            if handle.next_browse.is_none() {
                handle.cursor = Some(position);
            }
            handle.next_browse = next;
            if get.options.has(MQGMO_MARK_BROWSE_HANDLE) {
                handle.marks.insert(position, content.md.BackoutCount);
            }
        } else {
            (handle.saved_context, handle.next_get) = (Some(content.md), next);
            for position in run {
                if let Some(message) = self.queue(id)?.take(position) {
                    self.record(session, Work::Got(id, position, message), syncpoint);
                }
            }
            self.session(session).requests.note_get();
        }
        Ok(Some(Got {
            handle: get.handle,
            content,
            full_length,
            queue: queue_name,
            token: token(position),
            warning,
        }))
    }

    fn check_get(&mut self, session: SessionId, get: &Get) -> Result<QueueId> {
        self.check_quiescing(session, get.options)?;
        let handle = self.sessions[&session].handles.get(&get.handle).ok_or(MQRC_HOBJ_ERROR)?;
        if get.options.has(BROWSE | MQGMO_MSG_UNDER_CURSOR) {
            require(handle.options.has(MQOO_BROWSE), MQRC_NOT_OPEN_FOR_BROWSE)?;
        }
        require(get.options.has(BROWSE) || handle.options.has(INPUT), MQRC_NOT_OPEN_FOR_INPUT)?;
        let id = handle.local_queue().ok_or(MQRC_NOT_OPEN_FOR_INPUT)?;
        let queue = self.queues.get(&id).ok_or(MQRC_Q_DELETED)?;
        let mut definitions = self.defaults(&handle.object).into_iter().chain([&queue.attributes]);
        require(
            definitions.all(|queue| queue.integer(MQIA_INHIBIT_GET) == MQQA_GET_ALLOWED),
            MQRC_GET_INHIBITED,
        )?;

        Ok(id)
    }

    /// Finds the physical messages to return, discarding expired ones on the way.
    fn select(&mut self, session: SessionId, id: QueueId, get: &Get) -> Result<Option<Vec<Position>>> {
        let handle = self.handle(session, get.handle)?;
        if get.options.has(MQGMO_BROWSE_FIRST) {
            (handle.cursor, handle.next_browse) = (None, None);
        }
        let (handle, queue) = (&self.sessions[&session].handles[&get.handle], &self.queues[&id]);
        let successor = if get.options.has(BROWSE) { handle.next_browse } else { handle.next_get };
        let mut expired = Vec::new();
        let found = if get.options.has(UNDER_CURSOR) {
            let alive =
                |&position: &Position| queue.at(position).is_some_and(|message| !message.has_expired());
            get.run_from(queue, handle.cursor.filter(alive).ok_or(MQRC_NO_MSG_UNDER_CURSOR)?)
        } else if let Some(successor) = successor.filter(|_| get.options.has(MQGMO_LOGICAL_ORDER)) {
            successor.find(queue).and_then(|position| get.run_from(queue, position))
        } else {
            let mut candidates = queue.candidates(
                handle.cursor.filter(|_| get.options.has(MQGMO_BROWSE_NEXT)),
                get.wanted(MQMO_MATCH_MSG_ID, get.md.MsgId),
                get.wanted(MQMO_MATCH_CORREL_ID, get.md.CorrelId),
            );
            candidates.find_map(|(position, message)| {
                if message.has_expired() {
                    expired.push(position);
                    return None;
                }
                let content = &message.content;
                let is_marked = get.options.has(MQGMO_UNMARKED_BROWSE_MSG)
                    && handle.marks.get(&position) == Some(&content.md.BackoutCount);
                let wanted =
                    !is_marked && get.matches(position, &content.md) && handle.selector.selects(content);
                (wanted && get.may_start_with(queue, position, &content.md))
                    .then(|| get.run_from(queue, position))?
            })
        };
        for position in expired {
            if let Some(message) = self.queue(id)?.take(position) {
                self.report(self.sessions[&session].member, &message, MQFB_EXPIRATION);
            }
        }
        Ok(found)
    }
}
