//! The behaviours on which IBM's documentation is silent, and the client levels it describes.

use mqi_sys::*;

/// One reading of each behaviour that IBM does not document. Correct code works under all of them.
///
/// The default is the most likely reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quirks {
    /// After a reconnection backs out a unit of work, syncpoint calls give 2003 until MQBACK or MQCMIT.
    /// Otherwise only the first does, and the next one starts a new unit.
    pub backed_out_repeats: bool,
    /// A syncpoint call caught by a reconnection gives 2003 even with no work pending. Otherwise it carries on.
    pub empty_unit_is_backed_out: bool,
    /// An interrupted non-persistent put is sent again, and so may be doubled. Otherwise it may be lost.
    pub resends_interrupted_put: bool,
    /// The reason that a call gets when automatic reconnection gives up: 2548, 2009 or 2556.
    pub give_up_reason: i32,
    /// A client notices a break while idle. Otherwise it does so in its next call.
    pub idle_client_hears_break: bool,
    /// A selector's `JMSCorrelationID LIKE 'ID:ab%'` matches the start of a CorrelId. Otherwise it matches none.
    pub selects_by_correlation_prefix: bool,
    /// A get whose buffer exceeds the channel's limit gives 2010, however small the message.
    pub oversized_get_buffer_fails: bool,
    /// MQRC_BNO_ERROR is a warning that comes with a connection. Otherwise the connect fails.
    pub bno_error_is_warning: bool,
}

impl Default for Quirks {
    fn default() -> Self {
        Self {
            backed_out_repeats: true,
            empty_unit_is_backed_out: false,
            resends_interrupted_put: true,
            give_up_reason: MQRC_RECONNECT_FAILED,
            idle_client_hears_break: true,
            selects_by_correlation_prefix: true,
            oversized_get_buffer_fails: true,
            bno_error_is_warning: false,
        }
    }
}

impl Quirks {
    /// Four readings that between them hold every value of every quirk, and every pairing of
    /// `backed_out_repeats` with each other switch. The first is the default.
    pub fn readings() -> impl Iterator<Item = Self> {
        let likely = Self::default();
        let contrary = Self {
            backed_out_repeats: false,
            empty_unit_is_backed_out: true,
            resends_interrupted_put: false,
            give_up_reason: MQRC_CONNECTION_BROKEN,
            idle_client_hears_break: false,
            selects_by_correlation_prefix: false,
            oversized_get_buffer_fails: false,
            bno_error_is_warning: true,
        };
        let give_up_reason = MQRC_RECONNECT_TIMED_OUT;
        [
            likely,
            contrary,
            Self { backed_out_repeats: false, give_up_reason, ..likely },
            Self { backed_out_repeats: true, give_up_reason, ..contrary },
        ]
        .into_iter()
    }
}

/// The highest structure versions that the client library accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are named after the structures")]
pub struct ClientLevel {
    pub mqcno: i32,
    pub mqcd: i32,
    pub mqsco: i32,
    pub mqcsp: i32,
}

impl ClientLevel {
    /// MQ 9.1.0: no application name, balancing options, key repository password or token.
    pub const V9_1: Self = Self { mqcno: 6, mqcd: 11, mqsco: 5, mqcsp: 1 };
    /// MQ 9.2.0: adds the application name.
    pub const V9_2: Self = Self { mqcno: 7, mqcd: 12, mqsco: 5, mqcsp: 1 };
    /// MQ 9.3.0: adds balancing options and the key repository password.
    pub const V9_3: Self = Self { mqcno: 8, mqcd: 12, mqsco: 6, mqcsp: 2 };
    /// MQ 10.0, the default.
    pub const V10: Self = Self { mqcno: 8, mqcd: 13, mqsco: 7, mqcsp: 3 };
}

impl Default for ClientLevel {
    fn default() -> Self {
        Self::V10
    }
}
