use mqi_sys::*;

use crate::types::{Error, Result};

/// Which instance of a cluster queue a handle's messages go to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bind {
    /// The one chosen when the queue is opened.
    OnOpen,
    /// One chosen for each group.
    OnGroup,
    /// One chosen for each message. Balancing needs this.
    NotFixed,
}

/// Where a message's [`Context`](crate::Context) comes from, if not from the program that puts it.
///
/// All but `None` need authority, and a queue opened with [`allow_context`](crate::OpenOptions::allow_context).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ContextMode {
    /// It is left blank.
    None,
    /// The identity is that of the last message got from [`context_from`](crate::PutOptions::context_from).
    PassIdentity,
    /// The identity and origin are those of that message.
    PassAll,
    /// The identity is the one that the message holds.
    SetIdentity,
    /// The identity and origin are those that the message holds.
    SetAll,
}

/// What a queue is opened for. Every open fails if the queue manager is quiescing.
///
/// ```
/// # let stub = mqi_stub::Cluster::developer()?;
/// # let options = stub.connect_options();
/// let conn = options.connect()?;
/// conn.put_one("DEV.QUEUE.1", mqi::Message::from("10 widgets").with_property("region", "EU"))?;
///
/// let european = conn.open("DEV.QUEUE.1", &mqi::OpenOptions::new().browse().selector("region = 'EU'"))?;
/// assert_eq!(european.browse().count(), 1);
/// # Ok::<(), mqi::BoxError>(())
/// ```
#[doc(alias = "MQOO")]
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct OpenOptions {
    flags: MQLONG,
    pub(crate) selector: String,
    pub(crate) dynamic_name: Option<String>,
    pub(crate) alternate_user: String,
}

const INPUT: MQLONG = MQOO_INPUT_AS_Q_DEF | MQOO_INPUT_SHARED | MQOO_INPUT_EXCLUSIVE;
const BIND: MQLONG = MQOO_BIND_ON_OPEN | MQOO_BIND_ON_GROUP | MQOO_BIND_NOT_FIXED;

impl OpenOptions {
    /// Options with no access mode. Add at least one, such as [`input`](Self::input).
    pub fn new() -> Self {
        Self::default()
    }

    fn replace(self, old: MQLONG, new: MQLONG) -> Self {
        Self { flags: self.flags & !old | new, ..self }
    }

    /// To get, shared or not as the queue's definition says.
    #[doc(alias = "MQOO_INPUT_AS_Q_DEF")]
    pub fn input(self) -> Self {
        self.replace(INPUT, MQOO_INPUT_AS_Q_DEF)
    }

    /// To get, along with others.
    #[doc(alias = "MQOO_INPUT_SHARED")]
    pub fn input_shared(self) -> Self {
        self.replace(INPUT, MQOO_INPUT_SHARED)
    }

    /// To get, alone.
    #[doc(alias = "MQOO_INPUT_EXCLUSIVE")]
    pub fn input_exclusive(self) -> Self {
        self.replace(INPUT, MQOO_INPUT_EXCLUSIVE)
    }

    /// To put.
    #[doc(alias = "MQOO_OUTPUT")]
    pub fn output(self) -> Self {
        self.raw_options(MQOO_OUTPUT)
    }

    /// To browse.
    #[doc(alias = "MQOO_BROWSE")]
    pub fn browse(self) -> Self {
        self.raw_options(MQOO_BROWSE)
    }

    /// To read attributes.
    #[doc(alias = "MQOO_INQUIRE")]
    pub fn inquire(self) -> Self {
        self.raw_options(MQOO_INQUIRE)
    }

    /// To change attributes.
    #[doc(alias = "MQOO_SET")]
    pub fn set(self) -> Self {
        self.raw_options(MQOO_SET)
    }

    /// Overrides a cluster queue's DEFBIND.
    #[doc(alias("MQOO_BIND_ON_OPEN", "MQOO_BIND_NOT_FIXED", "MQOO_BIND_ON_GROUP"))]
    pub fn bind(self, bind: Bind) -> Self {
        self.replace(
            BIND,
            match bind {
                Bind::OnOpen => MQOO_BIND_ON_OPEN,
                Bind::OnGroup => MQOO_BIND_ON_GROUP,
                Bind::NotFixed => MQOO_BIND_NOT_FIXED,
            },
        )
    }

    /// Lets MQ stream non-persistent messages to the client before they are asked for, where a break loses them.
    ///
    /// Without this it is off, whatever the queue's default.
    #[doc(alias = "MQOO_READ_AHEAD")]
    pub fn read_ahead(self) -> Self {
        self.raw_options(MQOO_READ_AHEAD)
    }

    /// Remembers the context of each message got, so that a put can pass it on.
    #[doc(alias = "MQOO_SAVE_ALL_CONTEXT")]
    pub fn save_context(self) -> Self {
        self.raw_options(MQOO_SAVE_ALL_CONTEXT)
    }

    /// Allows puts that set or pass context. `SetAll` allows every mode.
    #[doc(alias(
        "MQOO_PASS_IDENTITY_CONTEXT",
        "MQOO_PASS_ALL_CONTEXT",
        "MQOO_SET_IDENTITY_CONTEXT",
        "MQOO_SET_ALL_CONTEXT"
    ))]
    pub fn allow_context(self, mode: ContextMode) -> Self {
        self.raw_options(match mode {
            ContextMode::None => 0,
            ContextMode::PassIdentity => MQOO_PASS_IDENTITY_CONTEXT,
            ContextMode::PassAll => MQOO_PASS_ALL_CONTEXT,
            ContextMode::SetIdentity => MQOO_SET_IDENTITY_CONTEXT,
            ContextMode::SetAll => MQOO_SET_ALL_CONTEXT,
        })
    }

    /// Gets only messages whose properties match, as in `region = 'EU' AND amount > 100`.
    #[doc(alias = "SelectionString")]
    pub fn selector(self, selector: impl Into<String>) -> Self {
        Self { selector: selector.into(), ..self }
    }

    /// Names the dynamic queue that opening a model queue makes. MQ replaces a last `*`; the default is `AMQ.*`.
    #[doc(alias = "DynamicQName")]
    pub fn dynamic_name(self, name: impl Into<String>) -> Self {
        Self { dynamic_name: Some(name.into()), ..self }
    }

    /// Checks authority as this user.
    #[doc(alias("MQOO_ALTERNATE_USER_AUTHORITY", "AlternateUserId"))]
    pub fn alternate_user(self, user: impl Into<String>) -> Self {
        Self { alternate_user: user.into(), ..self }.raw_options(MQOO_ALTERNATE_USER_AUTHORITY)
    }

    /// Adds `MQOO_*` bits that have no method here.
    pub fn raw_options(self, flags: i32) -> Self {
        self.replace(0, flags)
    }

    /// The `MQOO_*` bits to open with.
    pub(crate) fn to_flags(&self) -> Result<MQLONG> {
        if self.flags & (INPUT | MQOO_OUTPUT | MQOO_BROWSE | MQOO_INQUIRE | MQOO_SET) == 0 {
            return Err(Error::invalid(
                "the open options ask for none of input, output, browse, inquire and set",
            ));
        }
        let mut options = self.flags | MQOO_FAIL_IF_QUIESCING;
        // MQ reads ahead only for a handle that either gets or browses, and neither inquires nor sets.
        let reads_only = (self.flags & INPUT != 0) != (self.flags & MQOO_BROWSE != 0)
            && self.flags & (MQOO_INQUIRE | MQOO_SET) == 0;
        if reads_only && self.flags & MQOO_READ_AHEAD == 0 {
            options |= MQOO_NO_READ_AHEAD;
        }
        Ok(options)
    }
}
