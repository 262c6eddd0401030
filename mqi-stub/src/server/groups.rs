//! Message groups and segments.

use mqi_sys::*;

use super::queue::{Position, Queue};
use crate::reason::{Options, Reason, Result, require};
use crate::wire::Content;

const IN_GROUP: MQLONG = MQMF_MSG_IN_GROUP | MQMF_LAST_MSG_IN_GROUP;
const SEGMENT: MQLONG = MQMF_SEGMENT | MQMF_LAST_SEGMENT;

/// The physical message that comes next in logical order.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Successor {
    group: [u8; 24],
    sequence: MQLONG,
    offset: MQLONG,
    in_group: bool,
    in_message: bool,
}

impl Successor {
    /// `None` if the message leaves neither a group nor a logical message unfinished.
    pub(super) fn of(content: &Content) -> Option<Self> {
        let md = &content.md;
        let (group, in_group) = (md.GroupId, md.MsgFlags.has(IN_GROUP));
        if md.MsgFlags & SEGMENT == MQMF_SEGMENT {
            let offset = md.Offset.saturating_add(content.body.len() as MQLONG);
            Some(Self { group, sequence: md.MsgSeqNumber, offset, in_group, in_message: true })
        } else if md.MsgFlags & IN_GROUP == MQMF_MSG_IN_GROUP {
            Some(Self { group, sequence: md.MsgSeqNumber + 1, offset: 0, in_group, in_message: false })
        } else {
            None
        }
    }

    pub(super) fn find(&self, queue: &Queue) -> Option<Position> {
        let is_next =
            |md: &MQMD| (md.GroupId, md.MsgSeqNumber, md.Offset) == (self.group, self.sequence, self.offset);
        queue.candidates(None, None, None).find(|(_, message)| is_next(&message.content.md)).map(|(at, _)| at)
    }

    /// The reason for leaving things here.
    pub(super) fn incomplete(&self) -> Reason {
        if self.in_message { MQRC_INCOMPLETE_MSG } else { MQRC_INCOMPLETE_GROUP }
    }
}

/// Sets the group fields of a message being put. `expected` is what the handle's earlier puts call for.
pub(super) fn number(
    md: &mut MQMD,
    logical_order: bool,
    expected: Option<Successor>,
    new_group: [u8; 24],
) -> Result<()> {
    require(md.MsgFlags.only(IN_GROUP | SEGMENT | MQMF_SEGMENTATION_ALLOWED), MQRC_MSG_FLAGS_ERROR)?;
    let (in_group, segment) = (md.MsgFlags.has(IN_GROUP), md.MsgFlags.has(SEGMENT));
    if logical_order {
        require(md.Version >= MQMD_VERSION_2, MQRC_WRONG_MD_VERSION)?;
        if let Some(expected) = expected {
            require(
                in_group == expected.in_group && (segment || !expected.in_message),
                expected.incomplete(),
            )?;
        }
        (md.GroupId, md.MsgSeqNumber, md.Offset) =
            expected.map_or(([0; 24], 1, 0), |e| (e.group, e.sequence, e.offset));
    }
    md.GroupId = match md.GroupId {
        _ if md.MsgFlags == MQMF_NONE => [0; 24],
        id if id == [0; 24] => new_group,
        id => id,
    };
    md.MsgSeqNumber = if in_group { md.MsgSeqNumber } else { 1 };
    md.Offset = if segment { md.Offset } else { 0 };
    require((1..=999_999_999).contains(&md.MsgSeqNumber), MQRC_MSG_SEQ_NUMBER_ERROR)?;
    require((0..=999_999_999).contains(&md.Offset), MQRC_OFFSET_ERROR)
}

/// The physical messages to store: more than one if the content is over `limit` and may be segmented.
pub(super) fn split(mut content: Content, limit: usize) -> Vec<Content> {
    let flags = &mut content.md.MsgFlags;
    *flags |= if flags.has(MQMF_LAST_MSG_IN_GROUP) { MQMF_MSG_IN_GROUP } else { 0 };
    *flags |= if flags.has(MQMF_LAST_SEGMENT) { MQMF_SEGMENT } else { 0 };
    let (flags, size) = (*flags, limit / 16 * 16);
    if content.body.len() <= limit || size == 0 || !flags.has(MQMF_SEGMENTATION_ALLOWED) {
        content.md.OriginalLength =
            if flags.has(SEGMENT) { content.body.len() as MQLONG } else { MQOL_UNDEFINED };
        return vec![content];
    }
    let ends_message = flags & SEGMENT != MQMF_SEGMENT;
    let segment = |(index, body): (usize, &[u8])| {
        let last = ends_message && (index + 1) * size >= content.body.len();
        let md = MQMD {
            MsgFlags: flags & !SEGMENT | if last { SEGMENT } else { MQMF_SEGMENT },
            Offset: content.md.Offset + (index * size) as MQLONG,
            OriginalLength: body.len() as MQLONG,
            ..content.md
        };
        Content { md, body: body.to_vec(), properties: content.properties.clone() }
    };
    content.body.chunks(size).enumerate().map(segment).collect()
}

/// The physical messages from `first` to the end of its logical message, or with `whole_group` of its
/// group. `None` if any is missing.
pub(super) fn run_from(queue: &Queue, first: Position, whole_group: bool) -> Option<Vec<Position>> {
    let mut run = vec![first];
    while let Some(next) =
        Successor::of(&queue.at(*run.last()?)?.content).filter(|next| whole_group || next.in_message)
    {
        // An empty segment would be its own successor.
        run.push(next.find(queue).filter(|position| !run.contains(position))?);
    }
    Some(run)
}

/// Appends the next segment to a logical message.
pub(super) fn join(whole: &mut Content, segment: &Content) {
    whole.body.extend(&segment.body);
    whole.md.MsgFlags = segment.md.MsgFlags;
    whole.md.OriginalLength = whole.body.len() as MQLONG;
}

/// Puts what a version-1 descriptor cannot hold into an MQMDE. Returns the length added.
pub(super) fn prepend_extension(content: &mut Content) -> usize {
    let md = &mut content.md;
    if md.MsgFlags == MQMF_NONE {
        return 0;
    }
    let integers =
        |values: &[MQLONG]| values.iter().flat_map(|value| value.to_ne_bytes()).collect::<Vec<_>>();
    let extension = [
        &MQMDE_STRUC_ID[..],
        &integers(&[MQMDE_VERSION_2, size_of::<MQMDE>() as MQLONG, md.Encoding, md.CodedCharSetId]),
        &md.Format,
        &integers(&[MQMDEF_NONE]),
        &md.GroupId,
        &integers(&[md.MsgSeqNumber, md.Offset, md.MsgFlags, md.OriginalLength]),
    ]
    .concat();
    (md.Format, md.Encoding, md.CodedCharSetId) = (MQFMT_MD_EXTENSION, MQENC_NATIVE, crate::field::UTF_8);
    content.body.splice(..0, extension);
    size_of::<MQMDE>()
}
