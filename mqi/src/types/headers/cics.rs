//! MQCIH.

use mqi_sys::*;

use super::bridge::{Authenticator, Field, bridge_header};
use super::error::Problem;
use super::fields::Fields;
use super::wire::Writer;
use crate::types::{Feedback, Format, MessageId, Reason};

bridge_header! {
    /// The header of a request to the CICS bridge, and of its reply: an MQCIH.
    ///
    /// The data of a call to a program is the program's name in eight characters, and then its COMMAREA.
    #[doc(alias = "MQCIH")]
    CicsHeader = MQCIH {
        /// The format of the data that follows.
        pub format: Format = Format,
        /// `MQCIH_*` flags.
        pub flags: i32 = Flags,
        /// In a reply, an `MQCRC_*` code. See [`error`](Self::error).
        pub return_code: i32 = ReturnCode,
        /// In a reply, MQ's completion code or CICS's EIBRESP.
        pub completion: i32 = CompCode,
        /// In a reply, MQ's reason or feedback code, or CICS's EIBRESP2.
        pub reason: i32 = Reason,
        /// The place of the request in its unit of work: `MQCUOWC_*`. The default is the only one.
        pub unit_of_work_control: i32 = UOWControl,
        /// How many milliseconds the bridge waits for the next request of the unit of work.
        pub get_wait_interval: i32 = GetWaitInterval,
        /// `MQCLT_PROGRAM`, the default, or `MQCLT_TRANSACTION`.
        pub link_type: i32 = LinkType,
        /// The length of the reply's data, with the program's name. The default is that of the request's.
        pub output_data_length: i32 = OutputDataLength,
        /// How many seconds a 3270 facility is kept after the transaction.
        pub facility_keep_time: i32 = FacilityKeepTime,
        /// Whether BMS requests carry descriptors: `MQCADSD_*`.
        pub ads_descriptor: i32 = ADSDescriptor,
        /// Whether the task may ask for more input: `MQCCT_*`.
        pub conversational_task: i32 = ConversationalTask,
        /// How the task ended: `MQCTES_*`.
        pub task_end_status: i32 = TaskEndStatus,
        /// The token of a 3270 facility.
        pub facility: [u8; 8] = Facility,
        /// In a reply, the MQI call or CICS's EIBFN that failed.
        pub function: String = Function,
        /// In a reply, the code of an abend.
        pub abend_code: String = AbendCode,
        /// The password or PassTicket of the descriptor's user.
        pub authenticator: Authenticator = Authenticator,
        #[doc(hidden)]
        pub reserved_1: String = Reserved1,
        /// The format of the reply's data.
        pub reply_format: Format = ReplyToFormat,
        /// The CICS region that is to run the program.
        pub remote_system: String = RemoteSysId,
        /// The transaction in that region.
        pub remote_transaction: String = RemoteTransId,
        /// The transaction to start, or to run the program under.
        pub transaction: String = TransactionId,
        /// The terminal that a 3270 facility is modelled on.
        pub facility_like: String = FacilityLike,
        /// The attention key that starts a 3270 transaction.
        pub attention_id: String = AttentionId,
        /// How a 3270 transaction is started: `MQCSC_*`.
        pub start_code: String = StartCode,
        /// The abend code with which to end a conversation.
        pub cancel_code: String = CancelCode,
        /// In a reply, the next transaction of a pseudo-conversation.
        pub next_transaction: String = NextTransactionId,
        #[doc(hidden)]
        pub reserved_2: String = Reserved2,
        #[doc(hidden)]
        pub reserved_3: String = Reserved3,
        /// The cursor's place when a 3270 transaction starts.
        pub cursor_position: i32 = CursorPosition,
        /// In a reply, where the bridge found bad data.
        pub error_offset: i32 = ErrorOffset,
        #[doc(hidden)]
        pub input_item: i32 = InputItem,
        #[doc(hidden)]
        pub reserved_4: i32 = Reserved4,
    }
}

/// Why the CICS bridge could not serve a request.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each field is")]
pub enum CicsError {
    /// A command of the bridge's failed in CICS.
    #[error("a CICS command failed with EIBRESP {response} and EIBRESP2 {detail}")]
    Command { response: i32, detail: i32 },
    /// An MQI call of the bridge's failed.
    #[error("the CICS bridge's {call} failed with {reason}")]
    Mq { call: String, reason: Reason },
    /// The bridge refused the request, with an `MQFB_CICS_*` code.
    #[error("the CICS bridge refused the request with feedback code {}", .0.0)]
    Bridge(Feedback),
    /// The bridge itself abended.
    #[error("the CICS bridge abended with code {0:?}")]
    BridgeAbend(String),
    /// The program abended.
    #[error("the CICS program abended with code {0:?}")]
    ProgramAbend(String),
    /// The user or the password was refused.
    #[error("CICS refused the user, with EIBRESP {response} and EIBRESP2 {detail}")]
    Security { response: i32, detail: i32 },
    /// The program is not defined, or is disabled.
    #[error("the CICS program is not available")]
    ProgramNotAvailable,
    /// The next request of a unit of work did not come in time.
    #[error("the CICS bridge gave up waiting for the next request")]
    TimedOut,
    /// The transaction is not defined, or is disabled.
    #[error("the CICS transaction is not available")]
    TransactionNotAvailable,
    /// An `MQCRC_*` code that is newer than this crate.
    #[error("the CICS bridge gave return code {0}")]
    Other(i32),
}

impl CicsHeader {
    /// The correlation identifier that the first request of a unit of work must have.
    pub const NEW_SESSION: MessageId = MessageId(MQCI_NEW_SESSION);

    /// What went wrong, if this is the header of an error reply.
    pub fn error(&self) -> Option<CicsError> {
        let (response, detail) = (self.completion, self.reason);
        Some(match self.return_code {
            MQCRC_OK => return None,
            MQCRC_CICS_EXEC_ERROR => CicsError::Command { response, detail },
            MQCRC_MQ_API_ERROR => CicsError::Mq { call: self.function.clone(), reason: Reason(self.reason) },
            MQCRC_BRIDGE_ERROR => CicsError::Bridge(Feedback(self.reason)),
            MQCRC_BRIDGE_ABEND => CicsError::BridgeAbend(self.abend_code.clone()),
            MQCRC_APPLICATION_ABEND => CicsError::ProgramAbend(self.abend_code.clone()),
            MQCRC_SECURITY_ERROR => CicsError::Security { response, detail },
            MQCRC_PROGRAM_NOT_AVAILABLE => CicsError::ProgramNotAvailable,
            MQCRC_BRIDGE_TIMEOUT => CicsError::TimedOut,
            MQCRC_TRANSID_NOT_AVAILABLE => CicsError::TransactionNotAvailable,
            other => CicsError::Other(other),
        })
    }
}
