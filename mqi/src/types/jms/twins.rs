//! JMS keeps some fields twice: in the descriptor, and in a property that a JMS reader prefers. They must agree.
//!
//! So setting a field removes its twin, and a twin that the application sets is followed by its field.

use mqi_sys::*;

use super::Uri;
use crate::types::{Destination, Error, Message, Origin, Properties, Result, Value};

pub(crate) const CORRELATION: &str = "JMSCorrelationID";
pub(crate) const REPLY_TO: &str = "JMSReplyTo";
pub(crate) const GROUP: [&str; 2] = ["JMSXGroupID", "JMSXGroupSeq"];
pub(crate) const PERSISTENCE: &str = "JMSDeliveryMode";
pub(crate) const PRIORITY: &str = "JMSPriority";
pub(crate) const EXPIRY: &str = "JMSExpiration";

/// The twins that MQ lets a program set.
const SETTABLE: [&str; 4] = [CORRELATION, REPLY_TO, GROUP[0], GROUP[1]];

/// JMS writes its numbers with no type, so MQ gives them as text.
pub(super) fn number(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_str()?.trim().parse().ok())
}

fn identifier(value: &Value) -> Option<[u8; 24]> {
    let binary = value.as_str().and_then(|text| hex::decode(text.strip_prefix("ID:")?).ok());
    let bytes = match value {
        Value::Text(text) => binary.as_deref().unwrap_or(text.as_bytes()),
        Value::Bytes(bytes) => bytes,
        _ => return None,
    };
    Some(std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)))
}

/// Sets the field that `name` is the twin of. Gives `None` if the value cannot be put in that field.
fn apply(name: &str, value: &Value, descriptor: &mut MQMD) -> Option<()> {
    match name {
        CORRELATION => descriptor.CorrelId = identifier(value)?,
        REPLY_TO => {
            (descriptor.ReplyToQ, descriptor.ReplyToQMgr) =
                match value.as_str()?.parse::<Uri>().ok()?.destination {
                    Destination::Queue(address) => address.to_fields().ok()?,
                    Destination::Topic(_) => (MQMD::DEFAULT.ReplyToQ, MQMD::DEFAULT.ReplyToQMgr),
                }
        }
        PERSISTENCE => {
            descriptor.Persistence = if number(value)? == 2 { MQPER_PERSISTENT } else { MQPER_NOT_PERSISTENT }
        }
        PRIORITY => descriptor.Priority = number(value)?.try_into().ok()?,
        _ if name == GROUP[0] => {
            (descriptor.Version, descriptor.GroupId) = (MQMD_VERSION_2, identifier(value)?);
            descriptor.MsgFlags |= MQMF_MSG_IN_GROUP;
        }
        _ if name == GROUP[1] => descriptor.MsgSeqNumber = number(value)?.try_into().ok()?,
        _ => return None,
    }
    Some(())
}

/// Sets the fields whose twins the application has set.
pub(crate) fn follow(properties: &Properties, descriptor: &mut MQMD) -> Result<()> {
    for name in SETTABLE.into_iter().filter(|name| properties.origin(name) == Some(Origin::Own)) {
        let unfit = || {
            Error::invalid(format_args!("the property {name} has a value that JMS could not have given it"))
        };
        properties.get(name).and_then(|value| apply(name, value, descriptor)).ok_or_else(unfit)?;
    }
    Ok(())
}

impl Message {
    /// For a setter of the descriptor. A twin that agrees stays, since it can say more than the field.
    pub(crate) fn without_stale_twins(mut self, names: &[&str]) -> Self {
        let fields = |md: &MQMD| {
            (
                (md.CorrelId, md.ReplyToQ, md.ReplyToQMgr),
                (md.GroupId, md.MsgSeqNumber, md.MsgFlags),
                md.Persistence,
                md.Priority,
            )
        };
        for name in names {
            let mut told = self.descriptor;
            let applied = self.properties.get(name).map(|value| apply(name, value, &mut told));
            if applied.is_some_and(|applied| applied.is_none() || fields(&told) != fields(&self.descriptor)) {
                self.properties.remove(name);
            }
        }
        self
    }
}
