//! Typed attributes of queues, queue managers, namelists and processes, for MQINQ and MQSET.
//!
//! ```no_run
//! use mqi::{OpenOptions, attributes};
//! # let conn = mqi::ConnectOptions::new("QM1").connect()?;
//! let queue = conn.open("ORDERS", &OpenOptions::new().inquire().set())?;
//! if queue.inquire(attributes::CURRENT_DEPTH)? > 1000 {
//!     queue.set(attributes::PUT_INHIBITED, true)?;
//! }
//! # Ok::<(), mqi::Error>(())
//! ```

use mqi_sys::*;

use crate::client::{Connection, Queue};
use crate::engine::{Core, Effect, Wait};
use crate::types::{Error, Reason, Result, Verb, field};
use crate::verbs::{Link, ObjectName};

/// An attribute whose value is a `T`. [`number`](Self::number) and [`text`](Self::text) reach those without a constant.
#[derive(Debug)]
pub struct Attribute<T> {
    selector: MQLONG,
    /// Zero for a number.
    length: usize,
    decode: fn(MQLONG, &[u8]) -> T,
}

impl<T> Clone for Attribute<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Attribute<T> {}

impl Attribute<i32> {
    /// The attribute with this `MQIA_*` selector.
    pub const fn number(selector: i32) -> Self {
        Self { selector, length: 0, decode: |number, _| number }
    }
}

impl Attribute<String> {
    /// The attribute with this `MQCA_*` selector, and its `MQ_*_LENGTH`.
    pub const fn text(selector: i32, length: i32) -> Self {
        Self {
            selector,
            length: length.unsigned_abs() as usize,
            decode: |_, text| field::read(text).into_owned(),
        }
    }
}

const fn flag(selector: MQLONG) -> Attribute<bool> {
    Attribute { selector, length: 0, decode: |number, _| number != 0 }
}

/// How a local queue came to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DefinitionType {
    /// An administrator defined it.
    Predefined,
    /// From a model, and it stays until it is deleted.
    PermanentDynamic,
    /// From a model, and it goes when its maker closes it.
    TemporaryDynamic,
}

/// The kind of a queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum QueueType {
    /// It holds messages here.
    Local,
    /// Another name for a queue or topic.
    Alias,
    /// It stands for a queue on another queue manager.
    Remote,
    /// It is held by other members of a cluster.
    Cluster,
    /// A pattern for dynamic queues.
    Model,
}

/// How a queue came to be.
pub const DEFINITION_TYPE: Attribute<DefinitionType> = Attribute {
    selector: MQIA_DEFINITION_TYPE,
    length: 0,
    decode: |number, _| match number {
        MQQDT_PREDEFINED => DefinitionType::Predefined,
        MQQDT_TEMPORARY_DYNAMIC => DefinitionType::TemporaryDynamic,
        _ => DefinitionType::PermanentDynamic,
    },
};

/// The kind of a queue.
pub const QUEUE_TYPE: Attribute<QueueType> = Attribute {
    selector: MQIA_Q_TYPE,
    length: 0,
    decode: |number, _| match number {
        MQQT_ALIAS => QueueType::Alias,
        MQQT_REMOTE => QueueType::Remote,
        MQQT_CLUSTER => QueueType::Cluster,
        MQQT_MODEL => QueueType::Model,
        _ => QueueType::Local,
    },
};

/// The names in a namelist.
pub const NAMES: Attribute<Vec<String>> = Attribute {
    selector: MQCA_NAMES,
    length: (MQNC_MAX_NAMELIST_NAME_COUNT * MQ_OBJECT_NAME_LENGTH) as usize,
    decode: |_, text| text.chunks(MQ_OBJECT_NAME_LENGTH as usize).filter_map(field::read_optional).collect(),
};

macro_rules! attributes {
    ($type:ty, $make:path: $(#[doc = $what:literal] $name:ident = $($argument:ident),+;)*) => {
        $(#[doc = $what] pub const $name: Attribute<$type> = $make($($argument),+);)*
    };
}

attributes! { i32, Attribute::number:
    /// The messages on a queue, uncommitted ones included.
    CURRENT_DEPTH = MQIA_CURRENT_Q_DEPTH;
    /// The most messages that a queue holds.
    MAX_DEPTH = MQIA_MAX_Q_DEPTH;
    /// The longest message of a queue or queue manager.
    MAX_MESSAGE_LENGTH = MQIA_MAX_MSG_LENGTH;
    /// The backouts after which a message should leave its queue, or 0.
    BACKOUT_THRESHOLD = MQIA_BACKOUT_THRESHOLD;
    /// A queue's default priority.
    DEFAULT_PRIORITY = MQIA_DEF_PRIORITY;
    /// The handles that have a queue open for input.
    OPEN_INPUT_COUNT = MQIA_OPEN_INPUT_COUNT;
    /// The handles that have a queue open for output.
    OPEN_OUTPUT_COUNT = MQIA_OPEN_OUTPUT_COUNT;
    /// The depth that fires a queue's trigger. It can be set.
    TRIGGER_DEPTH = MQIA_TRIGGER_DEPTH;
    /// The lowest priority that counts for a queue's trigger. It can be set.
    TRIGGER_PRIORITY = MQIA_TRIGGER_MSG_PRIORITY;
    /// What fires a queue's trigger, as an `MQTT_*` value. It can be set.
    TRIGGER_TYPE = MQIA_TRIGGER_TYPE;
    /// The queue manager's level, such as 940.
    COMMAND_LEVEL = MQIA_COMMAND_LEVEL;
    /// The queue manager's character set.
    CCSID = MQIA_CODED_CHAR_SET_ID;
    /// The queue manager's platform, as an `MQPL_*` value.
    PLATFORM = MQIA_PLATFORM;
    /// The most messages in one unit of work.
    MAX_UNCOMMITTED_MESSAGES = MQIA_MAX_UNCOMMITTED_MSGS;
}

attributes! { bool, flag:
    /// Whether a queue refuses gets. It can be set.
    GET_INHIBITED = MQIA_INHIBIT_GET;
    /// Whether a queue refuses puts. It can be set.
    PUT_INHIBITED = MQIA_INHIBIT_PUT;
    /// Whether a queue's triggering is on. It can be set.
    TRIGGERING = MQIA_TRIGGER_CONTROL;
    /// Whether a queue's messages are persistent by default.
    PERSISTENT_BY_DEFAULT = MQIA_DEF_PERSISTENCE;
}

attributes! { String, Attribute::text:
    /// A queue's name.
    QUEUE_NAME = MQCA_Q_NAME, MQ_Q_NAME_LENGTH;
    /// A queue's description.
    QUEUE_DESCRIPTION = MQCA_Q_DESC, MQ_Q_DESC_LENGTH;
    /// Where a queue's messages go at its backout threshold.
    BACKOUT_QUEUE = MQCA_BACKOUT_REQ_Q_NAME, MQ_Q_NAME_LENGTH;
    /// What an alias stands for.
    BASE_QUEUE = MQCA_BASE_Q_NAME, MQ_Q_NAME_LENGTH;
    /// The data of a queue's trigger messages. It can be set.
    TRIGGER_DATA = MQCA_TRIGGER_DATA, MQ_TRIGGER_DATA_LENGTH;
    /// The queue manager's name.
    QUEUE_MANAGER_NAME = MQCA_Q_MGR_NAME, MQ_Q_MGR_NAME_LENGTH;
    /// The queue manager's unique identifier.
    QUEUE_MANAGER_ID = MQCA_Q_MGR_IDENTIFIER, MQ_Q_MGR_IDENTIFIER_LENGTH;
    /// The queue manager's dead-letter queue.
    DEAD_LETTER_QUEUE = MQCA_DEAD_LETTER_Q_NAME, MQ_Q_NAME_LENGTH;
    /// The queue manager's queue for PCF commands.
    COMMAND_QUEUE = MQCA_COMMAND_INPUT_Q_NAME, MQ_Q_NAME_LENGTH;
    /// The program that a process definition starts.
    APPLICATION_ID = MQCA_APPL_ID, MQ_PROCESS_APPL_ID_LENGTH;
}

/// An object to [inquire](Connection::inquire) about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Subject<'a> {
    /// The queue manager connected to.
    QueueManager,
    /// A queue.
    Queue(&'a str),
    /// A namelist.
    Namelist(&'a str),
    /// A process definition.
    Process(&'a str),
}

/// The type of an attribute that [`Queue::set`] can change.
pub trait Settable {
    #[doc(hidden)]
    fn encode(&self, length: usize) -> Result<(Option<i32>, Vec<u8>)>;
}

impl Settable for i32 {
    fn encode(&self, _: usize) -> Result<(Option<i32>, Vec<u8>)> {
        Ok((Some(*self), Vec::new()))
    }
}

impl Settable for bool {
    fn encode(&self, length: usize) -> Result<(Option<i32>, Vec<u8>)> {
        i32::from(*self).encode(length)
    }
}

impl Settable for String {
    fn encode(&self, length: usize) -> Result<(Option<i32>, Vec<u8>)> {
        field::length("attribute's value", self, length)?;
        let mut text = self.clone().into_bytes();
        text.resize(length, b' ');
        Ok((None, text))
    }
}

impl Queue {
    /// Reads an attribute. Needs [`OpenOptions::inquire`](crate::OpenOptions::inquire).
    ///
    /// # Errors
    /// [`Fatal`](crate::ErrorKind::Fatal) if the queue is not open to inquire, or does not have this attribute.
    #[doc(alias = "MQINQ")]
    pub fn inquire<T>(&self, attribute: Attribute<T>) -> Result<T> {
        self.with_object(|object, link| inquire(link, object.handle, attribute))
    }

    /// Changes an attribute. Needs [`OpenOptions::set`](crate::OpenOptions::set).
    ///
    /// # Errors
    /// [`Fatal`](crate::ErrorKind::Fatal) if the queue is not open to set, or MQ refuses the value.
    #[doc(alias = "MQSET")]
    pub fn set<T: Settable>(&self, attribute: Attribute<T>, value: impl Into<T>) -> Result<()> {
        let (mut number, mut text) = value.into().encode(attribute.length)?;
        self.with_object(|object, link| {
            link.set(object.handle, attribute.selector, number.as_mut_slice(), &mut text).map(drop)
        })
    }
}

impl Connection {
    /// Opens an object, reads an attribute, and closes it.
    ///
    /// # Errors
    /// [`Fatal`](crate::ErrorKind::Fatal) if there is no such object or attribute, or the user lacks the authority.
    #[doc(alias = "MQINQ")]
    pub fn inquire<T>(&self, subject: Subject<'_>, attribute: Attribute<T>) -> Result<T> {
        inquire_about(&self.core, subject, attribute)
    }
}

pub(crate) fn inquire_about<T>(core: &Core, subject: Subject<'_>, attribute: Attribute<T>) -> Result<T> {
    let (kind, name) = match subject {
        Subject::QueueManager => (MQOT_Q_MGR, ""),
        Subject::Queue(name) => (MQOT_Q, name),
        Subject::Namelist(name) => (MQOT_NAMELIST, name),
        Subject::Process(name) => (MQOT_PROCESS, name),
    };
    let object = ObjectName::new(kind, field::optional_name("object name", name)?);
    core.call(Effect::Repeatable, &Wait::new(), |turn| inquire_once(turn.link, &object, attribute))
        .map_err(|error| error.on(name))
}

pub(super) fn inquire_once<T>(link: Link, object: &ObjectName, attribute: Attribute<T>) -> Result<T> {
    link.with_open(object, MQOO_INQUIRE, |handle| inquire(link, handle, attribute))
}

fn inquire<T>(link: Link, handle: MQHOBJ, attribute: Attribute<T>) -> Result<T> {
    let (mut number, mut text) = ((attribute.length == 0).then_some(0), vec![b' '; attribute.length]);
    match link.inquire(handle, attribute.selector, number.as_mut_slice(), &mut text)? {
        Reason::NONE => Ok((attribute.decode)(number.unwrap_or(0), &text)),
        // The value is cut short, or is a placeholder because the object has no such attribute.
        warning => Err(Error::call(Verb::MQINQ, warning)),
    }
}
