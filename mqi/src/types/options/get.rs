use std::time::Duration;

use mqi_sys::*;

use crate::types::{Cancel, Ccsid, Error, LARGEST_MESSAGE, Message, MessageId, MessageToken, Result};

/// Which message a browse reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Browse {
    /// The first, which moves the cursor there.
    First,
    /// The one after the cursor.
    Next,
    /// The one under the cursor, again.
    Current,
}

/// Which message to get, and how.
///
/// By default it is the next one, with text converted to UTF-8, its properties apart from its body, and
/// whatever its size. A `Duration` converts to these options with that wait.
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// use mqi::{GetOptions, Message, MessageId};
///
/// let conn = options.connect()?;
/// let order = MessageId::padded("ORDER-42")?;
/// conn.put_one("DEV.QUEUE.1", "for someone else")?;
/// conn.put_one("DEV.QUEUE.1", Message::from("shipped").with_correlation_id(order))?;
///
/// let status = conn.open_input("DEV.QUEUE.1")?.get(GetOptions::no_wait().correlation_id(order))?;
/// assert_eq!(status.ok_or("no status came")?.text()?, "shipped");
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[doc(alias = "MQGMO")]
#[derive(Clone, Debug)]
#[must_use]
pub struct GetOptions {
    pub(crate) flags: MQLONG,
    pub(crate) wait: Duration,
    matching: Option<Matching>,
    pub(crate) truncate_to: usize,
    pub(crate) ccsid: Ccsid,
    pub(crate) cancel: Option<Cancel>,
    /// One of many gets of a loop in this crate, which is traced only if it finds something.
    pub(crate) is_poll: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Hash)]
struct Matching {
    flags: MQLONG,
    message_id: MessageId,
    correlation_id: MessageId,
    group_id: MessageId,
    sequence: MQLONG,
    offset: MQLONG,
    token: MQBYTE16,
}

pub(crate) const BROWSE: MQLONG = MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT | MQGMO_BROWSE_MSG_UNDER_CURSOR;
pub(crate) const SYNCPOINT: MQLONG = MQGMO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT | MQGMO_NO_SYNCPOINT;
const PROPERTIES: MQLONG = MQGMO_PROPERTIES_IN_HANDLE
    | MQGMO_PROPERTIES_FORCE_MQRFH2
    | MQGMO_NO_PROPERTIES
    | MQGMO_PROPERTIES_COMPATIBILITY;

impl From<Duration> for GetOptions {
    fn from(wait: Duration) -> Self {
        Self::wait(wait)
    }
}

impl From<&GetOptions> for GetOptions {
    fn from(options: &GetOptions) -> Self {
        options.clone()
    }
}

impl GetOptions {
    /// Waits up to this long for a message, an outage included.
    #[doc(alias("MQGMO_WAIT", "WaitInterval"))]
    pub const fn wait(wait: Duration) -> Self {
        let flags = MQGMO_FAIL_IF_QUIESCING | MQGMO_CONVERT | MQGMO_PROPERTIES_IN_HANDLE;
        Self {
            flags,
            wait,
            matching: None,
            truncate_to: 0,
            ccsid: Ccsid::UTF_8,
            cancel: None,
            is_poll: false,
        }
    }

    /// Takes a message only if one is there.
    ///
    /// If MQ cannot be asked soon, as in an outage, the error is [`Transient`](crate::ErrorKind::Transient).
    #[doc(alias = "MQGMO_NO_WAIT")]
    pub const fn no_wait() -> Self {
        Self::wait(Duration::ZERO)
    }

    /// Waits until a message comes, or the wait is cancelled.
    #[doc(alias = "MQWI_UNLIMITED")]
    pub const fn forever() -> Self {
        Self::wait(Duration::MAX)
    }

    /// Lets `token` end the wait, within a second. No message is lost by that.
    pub fn cancel_with(self, token: &Cancel) -> Self {
        Self { cancel: Some(token.clone()), ..self }
    }

    fn matching(mut self, flag: MQLONG, set: impl FnOnce(&mut Matching)) -> Self {
        let matching = self.matching.get_or_insert_default();
        matching.flags |= flag;
        set(matching);
        self
    }

    /// Only the message with this identifier.
    #[doc(alias = "MQMO_MATCH_MSG_ID")]
    pub fn message_id(self, id: MessageId) -> Self {
        self.matching(MQMO_MATCH_MSG_ID, |matching| matching.message_id = id)
    }

    /// Only a message with this correlation identifier.
    #[doc(alias = "MQMO_MATCH_CORREL_ID")]
    pub fn correlation_id(self, id: MessageId) -> Self {
        self.matching(MQMO_MATCH_CORREL_ID, |matching| matching.correlation_id = id)
    }

    /// Only a message of this group.
    #[doc(alias = "MQMO_MATCH_GROUP_ID")]
    pub fn group_id(self, id: MessageId) -> Self {
        self.matching(MQMO_MATCH_GROUP_ID, |matching| matching.group_id = id)
    }

    /// Only a message with this place in its group.
    #[doc(alias = "MQMO_MATCH_MSG_SEQ_NUMBER")]
    pub fn sequence(self, sequence: i32) -> Self {
        self.matching(MQMO_MATCH_MSG_SEQ_NUMBER, |matching| matching.sequence = sequence)
    }

    /// Only the segment at this offset.
    #[doc(alias = "MQMO_MATCH_OFFSET")]
    pub fn offset(self, offset: i32) -> Self {
        self.matching(MQMO_MATCH_OFFSET, |matching| matching.offset = offset)
    }

    /// Only the message that a browse gave this token.
    #[doc(alias = "MQMO_MATCH_MSG_TOKEN")]
    pub fn token(self, token: MessageToken) -> Self {
        self.matching(MQMO_MATCH_MSG_TOKEN, |matching| matching.token = token.0)
    }

    fn replace(self, old: MQLONG, new: MQLONG) -> Self {
        Self { flags: self.flags & !old | new, ..self }
    }

    /// Reads a message without removing it.
    #[doc(alias("MQGMO_BROWSE_FIRST", "MQGMO_BROWSE_NEXT", "MQGMO_BROWSE_MSG_UNDER_CURSOR"))]
    pub fn browse(self, which: Browse) -> Self {
        self.replace(
            BROWSE,
            match which {
                Browse::First => MQGMO_BROWSE_FIRST,
                Browse::Next => MQGMO_BROWSE_NEXT,
                Browse::Current => MQGMO_BROWSE_MSG_UNDER_CURSOR,
            },
        )
    }

    /// Removes the message that was last browsed.
    #[doc(alias = "MQGMO_MSG_UNDER_CURSOR")]
    pub fn under_cursor(self) -> Self {
        self.replace(BROWSE, MQGMO_MSG_UNDER_CURSOR)
    }

    /// Takes groups and segments in their own order. MQ's own reconnection rules this out.
    #[doc(alias = "MQGMO_LOGICAL_ORDER")]
    pub fn logical_order(self) -> Self {
        self.replace(0, MQGMO_LOGICAL_ORDER)
    }

    /// Takes a group's messages only once all of them are on the queue.
    #[doc(alias = "MQGMO_ALL_MSGS_AVAILABLE")]
    pub fn whole_groups(self) -> Self {
        self.replace(0, MQGMO_ALL_MSGS_AVAILABLE)
    }

    /// Joins segments into one message, once all of them are on the queue.
    #[doc(alias = "MQGMO_COMPLETE_MSG")]
    pub fn join_segments(self) -> Self {
        self.replace(0, MQGMO_COMPLETE_MSG)
    }

    /// Has MQ convert text to this character set, in place of UTF-8.
    #[doc(alias = "MQGMO_CONVERT")]
    pub fn convert_to(self, ccsid: Ccsid) -> Self {
        Self { ccsid, ..self }.replace(0, MQGMO_CONVERT)
    }

    /// Leaves the body in the sender's character set and byte order.
    #[doc(alias = "MQGMO_CONVERT")]
    pub fn unconverted(self) -> Self {
        self.replace(MQGMO_CONVERT, 0)
    }

    /// Leaves the properties out, which saves asking for them.
    #[doc(alias = "MQGMO_NO_PROPERTIES")]
    pub fn without_properties(self) -> Self {
        self.replace(PROPERTIES, MQGMO_NO_PROPERTIES)
    }

    /// Has the properties come as an MQRFH2 header in front of the body.
    #[doc(alias("MQGMO_PROPERTIES_FORCE_MQRFH2", "MQMHBUF"))]
    pub fn properties_as_header(self) -> Self {
        self.replace(PROPERTIES, MQGMO_PROPERTIES_FORCE_MQRFH2)
    }

    /// Keeps only this many bytes of the body. The rest of a removed message is lost.
    #[doc(alias = "MQGMO_ACCEPT_TRUNCATED_MSG")]
    pub fn truncate_to(self, length: usize) -> Self {
        Self { truncate_to: length.min(LARGEST_MESSAGE), ..self }.replace(0, MQGMO_ACCEPT_TRUNCATED_MSG)
    }

    /// Gets outside syncpoint. That saves a persistent message's commit, but a break can lose it on its way.
    #[doc(alias = "MQGMO_NO_SYNCPOINT")]
    pub fn no_syncpoint(self) -> Self {
        self.replace(SYNCPOINT, MQGMO_NO_SYNCPOINT)
    }

    /// In a transaction, leaves non-persistent messages out of the unit of work.
    #[doc(alias = "MQGMO_SYNCPOINT_IF_PERSISTENT")]
    pub fn syncpoint_if_persistent(self) -> Self {
        self.replace(SYNCPOINT, MQGMO_SYNCPOINT_IF_PERSISTENT)
    }

    /// Adds `MQGMO_*` bits that have no method here.
    ///
    /// # Errors
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput) for syncpoint, wait and truncation bits, which have methods.
    pub fn raw_options(self, flags: i32) -> Result<Self> {
        match flags & (SYNCPOINT | MQGMO_WAIT | MQGMO_SET_SIGNAL | MQGMO_ACCEPT_TRUNCATED_MSG) {
            0 => Ok(self.replace(if flags & PROPERTIES != 0 { PROPERTIES } else { 0 }, flags)),
            _ => Err(Error::invalid("raw options cannot set syncpoint, waiting or truncation")),
        }
    }

    pub(crate) fn polling(self) -> Self {
        Self { is_poll: true, ..self }
    }

    pub(crate) fn with_wait(self, wait: Duration) -> Self {
        Self { wait, ..self }
    }

    /// Only a message with these identifiers. A token would be exact, but MQ refuses one on a connection that can move.
    pub(crate) fn same_as(self, id: MessageId, correlation_id: MessageId) -> Self {
        match correlation_id {
            MessageId::NONE => self.message_id(id),
            _ => self.message_id(id).correlation_id(correlation_id),
        }
    }

    /// Gets the same messages with nothing converted or left out, in any order and whatever the token.
    pub(crate) fn as_stored(&self) -> Self {
        Self::no_wait().unconverted().polling().replace(0, self.flags & MQGMO_COMPLETE_MSG)
    }

    /// Gets the same messages in the same form, in any order and whatever the token.
    pub(crate) fn as_seen(&self) -> Self {
        let form = MQGMO_CONVERT | MQGMO_COMPLETE_MSG | PROPERTIES;
        Self { ccsid: self.ccsid, ..Self::no_wait().polling().replace(form, self.flags & form) }
    }

    /// For a browse that needs neither the body nor the properties.
    pub(crate) fn descriptor_only(self) -> Self {
        self.truncate_to(0).unconverted().without_properties()
    }

    /// Browses the first message that the handle has not browsed in this way, or that has been got since.
    pub(crate) fn marking(&self) -> Result<Self> {
        let groups = MQGMO_ALL_MSGS_AVAILABLE
            | MQGMO_ALL_SEGMENTS_AVAILABLE
            | MQGMO_COMPLETE_MSG
            | MQGMO_LOGICAL_ORDER;
        match self.flags & groups {
            0 => Ok(self.clone().replace(BROWSE, MQGMO_BROWSE_HANDLE)),
            _ => {
                Err(Error::invalid("MQ cannot mark messages that are read by group or joined from segments"))
            }
        }
    }

    /// What sets these options' messages apart from the rest of their queue.
    pub(crate) fn choice(&self) -> impl std::hash::Hash {
        &self.matching
    }

    /// Whether a transaction's get with these options has left the message in the unit of work.
    pub(crate) fn leaves_in_work(&self, message: &Message) -> bool {
        self.flags & SYNCPOINT == 0 || message.is_in_work(self.flags)
    }

    pub(crate) fn check_consumable(&self) -> Result<()> {
        if self.flags & (BROWSE | MQGMO_NO_SYNCPOINT | MQGMO_MSG_UNDER_CURSOR | MQGMO_ACCEPT_TRUNCATED_MSG)
            != 0
        {
            return Err(Error::invalid("a consumer gets whole messages under syncpoint, and cannot browse"));
        }
        Ok(())
    }

    /// Gets under syncpoint whatever the message's persistence.
    pub(crate) fn syncpoint(self) -> Self {
        self.replace(SYNCPOINT, MQGMO_SYNCPOINT)
    }

    pub(crate) fn needs_unit_of_work(&self) -> bool {
        self.flags & (BROWSE | MQGMO_NO_SYNCPOINT) == 0
    }

    pub(crate) fn check_abandonable(&self) -> Result<()> {
        if self.flags & SYNCPOINT != 0 {
            return Err(Error::invalid(
                "an async get is always under syncpoint, so that dropping it loses nothing",
            ));
        }
        Ok(())
    }

    /// Whether both ask for the same message in the same form.
    pub(crate) fn chooses_like(&self, other: &Self) -> bool {
        (self.flags, &self.matching, self.truncate_to, self.ccsid)
            == (other.flags, &other.matching, other.truncate_to, other.ccsid)
    }

    /// Sets the input fields of `descriptor`, and gives the MQGMO. `properties` is the handle for them, if any.
    pub(crate) fn prepare(&self, flags: MQLONG, properties: MQHMSG, descriptor: &mut MQMD) -> Result<MQGMO> {
        // At version 1, MQ would put a message's group fields in front of its body.
        descriptor.Version = MQMD_VERSION_2;
        descriptor.Encoding = MQENC_NATIVE;
        descriptor.CodedCharSetId = self.ccsid.0;
        let mut options = MQGMO {
            Version: if properties == MQHM_NONE { MQGMO_VERSION_3 } else { MQGMO_VERSION_4 },
            Options: flags,
            MatchOptions: MQMO_NONE,
            MsgHandle: properties,
            ..MQGMO::DEFAULT
        };
        if let Some(matching) = &self.matching {
            matching.apply(descriptor, &mut options)?;
        }
        Ok(options)
    }
}

impl Matching {
    fn apply(&self, descriptor: &mut MQMD, options: &mut MQGMO) -> Result<()> {
        let identifiers = [
            (MQMO_MATCH_MSG_ID, self.message_id),
            (MQMO_MATCH_CORREL_ID, self.correlation_id),
            (MQMO_MATCH_GROUP_ID, self.group_id),
        ];
        if identifiers.iter().any(|(flag, id)| self.flags & flag != 0 && *id == MessageId::NONE) {
            return Err(Error::invalid("an identifier of all zeros would match any message"));
        }
        (descriptor.MsgId, descriptor.CorrelId, descriptor.GroupId) =
            (self.message_id.0, self.correlation_id.0, self.group_id.0);
        (descriptor.MsgSeqNumber, descriptor.Offset) =
            (if self.flags & MQMO_MATCH_MSG_SEQ_NUMBER == 0 { 1 } else { self.sequence }, self.offset);
        (options.MatchOptions, options.MsgToken) = (self.flags, self.token);
        Ok(())
    }
}
