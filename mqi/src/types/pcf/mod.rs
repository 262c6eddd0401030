//! Programmable command formats: the messages that administer a queue manager, and its replies and events.
//!
//! Commands, parameters and their values are IBM's `MQCMD_*`, `MQIA*` and `MQCA*` numbers, from [`mqi_sys`]
//! and [`mqi_sys::pcf`].
//!
//! ```
//! use mqi::Encoding;
//! use mqi::pcf::{Operator, Parameter, Pcf};
//! use mqi_sys::pcf::MQCMD_INQUIRE_Q;
//! use mqi_sys::{MQCA_Q_NAME, MQIA_CURRENT_Q_DEPTH};
//!
//! let bytes = Pcf::command(MQCMD_INQUIRE_Q)
//!     .with(Parameter::text(MQCA_Q_NAME, "ORDERS.*"))
//!     .with(Parameter::int_filter(MQIA_CURRENT_Q_DEPTH, Operator::GREATER, 100))
//!     .encode(Encoding::NATIVE)?;
//!
//! assert_eq!(Pcf::parse(&bytes, Encoding::NATIVE)?.text(MQCA_Q_NAME), Some("ORDERS.*"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod parameter;
mod parameters;
mod read;
mod text;
mod write;

use std::ops::Deref;

use mqi_sys::{self as sys, pcf};
pub use parameter::{Operator, Parameter, Value};
pub use parameters::Parameters;
pub use text::{Text, TextList};

use crate::types::headers::CodecError;
use crate::types::{Ccsid, Encoding, Reason, Result};

/// How deep groups may nest. MQ's own messages use a few levels; the limit protects the stack.
const MAX_DEPTH: usize = 32;

/// A PCF message: an MQCFH and its parameters. It dereferences to [`Parameters`], which has the look-ups.
#[doc(alias = "MQCFH")]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pcf {
    kind: i32,
    version: i32,
    code: i32,
    sequence: i32,
    last: bool,
    completion: i32,
    reason: Reason,
    parameters: Parameters,
}

impl Pcf {
    /// A message of the `MQCFT_*` type `kind` about the `MQCMD_*` command `code`: successful, the only one
    /// of its set, and with no parameters yet.
    pub fn new(kind: i32, code: i32) -> Self {
        Self {
            kind,
            // Filters and z/OS need this version, and every queue manager since MQ 6 takes it.
            version: pcf::MQCFH_VERSION_3,
            code,
            sequence: 1,
            last: true,
            completion: sys::MQCC_OK,
            reason: Reason(sys::MQRC_NONE),
            parameters: Parameters::default(),
        }
    }

    /// The command `code`.
    pub fn command(code: i32) -> Self {
        Self::new(pcf::MQCFT_COMMAND, code)
    }

    /// Lets a command have extended responses. z/OS takes no other kind, and every queue manager takes this one.
    pub(crate) fn extended(self) -> Self {
        Self { kind: if self.kind == pcf::MQCFT_COMMAND { pcf::MQCFT_COMMAND_XR } else { self.kind }, ..self }
    }

    /// A reply to the command `code`.
    pub fn response(code: i32) -> Self {
        Self::new(pcf::MQCFT_RESPONSE, code)
    }

    /// Adds a parameter.
    #[must_use]
    pub fn with(mut self, parameter: Parameter) -> Self {
        self.extend([parameter]);
        self
    }

    /// Sets the place of this message in its set, counted from 1, and whether it ends the set.
    #[must_use]
    pub fn with_sequence(self, sequence: i32, last: bool) -> Self {
        Self { sequence, last, ..self }
    }

    /// Sets the `MQCC_*` completion code and the reason for it.
    #[must_use]
    pub fn with_outcome(self, completion: i32, reason: Reason) -> Self {
        Self { completion, reason, ..self }
    }

    /// Reads a message whose text is UTF-8 unless a string says otherwise, as it is after a converting get.
    ///
    /// Parameters of unknown types are skipped. Time and memory are linear in the length of `bytes`.
    ///
    /// # Errors
    /// If the bytes are not a well-formed PCF message.
    pub fn parse(bytes: &[u8], encoding: Encoding) -> Result<Self, CodecError> {
        Self::parse_with_ccsid(bytes, encoding, Ccsid::UTF_8)
    }

    /// Reads a message that was not converted, given the CCSID in its descriptor.
    ///
    /// # Errors
    /// If the bytes are not a well-formed PCF message.
    pub fn parse_with_ccsid(bytes: &[u8], encoding: Encoding, ccsid: Ccsid) -> Result<Self, CodecError> {
        read::message(bytes, encoding, ccsid)
    }

    /// The message's bytes, to be put with this `encoding` and [`Ccsid::UTF_8`].
    ///
    /// # Errors
    /// If the encoding names no byte order, or the message is too large.
    pub fn encode(&self, encoding: Encoding) -> Result<Vec<u8>, CodecError> {
        write::message(self, encoding)
    }

    /// The `MQCFT_*` type of the message: a command, a reply, an event and so on.
    pub fn kind(&self) -> i32 {
        self.kind
    }

    /// The `MQCMD_*` command that the message is or answers.
    pub fn code(&self) -> i32 {
        self.code
    }

    /// The place of the message in its set, counted from 1.
    pub fn sequence(&self) -> i32 {
        self.sequence
    }

    /// Whether the message ends its set.
    pub fn is_last(&self) -> bool {
        self.last
    }

    /// The `MQCC_*` completion code.
    pub fn completion(&self) -> i32 {
        self.completion
    }

    /// Why the command failed, or what the event reports.
    pub fn reason(&self) -> Reason {
        self.reason
    }
}

impl Deref for Pcf {
    type Target = Parameters;

    fn deref(&self) -> &Parameters {
        &self.parameters
    }
}

impl Extend<Parameter> for Pcf {
    fn extend<I: IntoIterator<Item = Parameter>>(&mut self, parameters: I) {
        self.parameters.0.extend(parameters);
    }
}

/// IBM's name for the structure that holds a parameter of the `MQCFT_*` type `kind`.
fn structure_name(kind: i32) -> &'static str {
    match kind {
        pcf::MQCFT_INTEGER => "MQCFIN",
        pcf::MQCFT_INTEGER64 => "MQCFIN64",
        pcf::MQCFT_INTEGER_LIST => "MQCFIL",
        pcf::MQCFT_INTEGER64_LIST => "MQCFIL64",
        pcf::MQCFT_STRING => "MQCFST",
        pcf::MQCFT_STRING_LIST => "MQCFSL",
        pcf::MQCFT_BYTE_STRING => "MQCFBS",
        pcf::MQCFT_INTEGER_FILTER => "MQCFIF",
        pcf::MQCFT_STRING_FILTER => "MQCFSF",
        pcf::MQCFT_BYTE_STRING_FILTER => "MQCFBF",
        pcf::MQCFT_GROUP => "MQCFGR",
        _ => "PCF parameter",
    }
}
