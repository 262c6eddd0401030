//! JMS keeps some fields twice: in the descriptor, and in a property that a JMS reader prefers. They must agree.
//!
//! So setting a field removes its twin, and a twin that the application sets is followed by its field.

use mqi_sys::*;

use super::Uri;
use crate::types::{Destination, Error, Message, Origin, Properties, Result, Value, field, hash};

pub(crate) const CORRELATION: &str = "JMSCorrelationID";
pub(crate) const REPLY_TO: &str = "JMSReplyTo";
pub(crate) const GROUP: [&str; 2] = ["JMSXGroupID", "JMSXGroupSeq"];
pub(crate) const PERSISTENCE: &str = "JMSDeliveryMode";
pub(crate) const PRIORITY: &str = "JMSPriority";
pub(crate) const EXPIRY: &str = "JMSExpiration";

/// The twins that MQ lets a program set.
pub(crate) const SETTABLE: [&str; 4] = [CORRELATION, REPLY_TO, GROUP[0], GROUP[1]];
/// The others that have a field, under both their names.
const OTHERS: [&str; 4] = [PERSISTENCE, "jms.Dlv", PRIORITY, "jms.Pri"];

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
                };
            // MQ refuses a request that has no reply queue.
            if descriptor.MsgType == MQMT_REQUEST && descriptor.ReplyToQ == MQMD::DEFAULT.ReplyToQ {
                descriptor.MsgType = MQMT_DATAGRAM;
            }
        }
        PERSISTENCE | "jms.Dlv" => {
            descriptor.Persistence = if number(value)? == 2 { MQPER_PERSISTENT } else { MQPER_NOT_PERSISTENT }
        }
        PRIORITY | "jms.Pri" => descriptor.Priority = number(value)?.try_into().ok()?,
        _ if name == GROUP[0] => {
            (descriptor.Version, descriptor.GroupId) = (MQMD_VERSION_2, identifier(value)?);
            descriptor.MsgFlags |= MQMF_MSG_IN_GROUP;
        }
        _ if name == GROUP[1] => {
            (descriptor.Version, descriptor.MsgSeqNumber) = (MQMD_VERSION_2, number(value)?.try_into().ok()?);
            descriptor.MsgFlags |= MQMF_MSG_IN_GROUP;
        }
        _ => return None,
    }
    Some(())
}

/// Sets the fields whose twins the application has set.
pub(crate) fn follow(properties: &Properties, descriptor: &mut MQMD) -> Result<()> {
    for name in SETTABLE.into_iter().chain(OTHERS).filter(|name| properties.origin(name) == Some(Origin::Own))
    {
        let unfit = || {
            Error::invalid(format_args!("the property {name} has a value that JMS could not have given it"))
        };
        properties.get(name).and_then(|value| apply(name, value, descriptor)).ok_or_else(unfit)?;
    }
    Ok(())
}

/// Whether the twin is there, and says something else than its field.
fn is_stale(name: &str, properties: &Properties, descriptor: &MQMD) -> bool {
    let Some(value) = properties.get(name) else { return false };
    let mut told = *descriptor;
    let is_applied = apply(name, value, &mut told).is_some();
    let fields = |md: &MQMD| {
        let group = (md.GroupId, md.MsgSeqNumber, md.MsgFlags);
        (md.CorrelId, field::read(&md.ReplyToQ).into_owned(), group, md.Persistence, md.Priority)
    };
    // MQ fills in a blank queue manager.
    let [stated, actual] = [&told, descriptor].map(|md| field::read(&md.ReplyToQMgr));
    !is_applied || fields(&told) != fields(descriptor) || !(stated.is_empty() || stated == actual)
}

/// Changes with any field that has a twin which can be set.
pub(crate) fn fingerprint(md: &MQMD) -> u64 {
    let fields = (md.CorrelId, md.ReplyToQ, md.ReplyToQMgr, md.GroupId, md.MsgSeqNumber, md.MsgFlags);
    hash(fields)
}

/// The twins that came with some other descriptor, as when one message is given another's properties.
pub(crate) fn foreign<'a>(
    properties: &'a Properties,
    descriptor: &'a MQMD,
) -> impl Iterator<Item = &'static str> {
    // A message that was got, or restored with its identifier, is sent on as it came.
    let are_lent =
        properties.came_with.map_or(descriptor.MsgId == MQMI_NONE, |own| own != fingerprint(descriptor));
    SETTABLE.into_iter().filter(move |name| {
        are_lent
            && properties.origin(name) == Some(Origin::Received)
            && is_stale(name, properties, descriptor)
    })
}

impl Message {
    /// For a setter of the descriptor. A twin that agrees stays, since it can say more than the field.
    pub(crate) fn without_stale_twins(mut self, names: &[&str]) -> Self {
        for name in names {
            if is_stale(name, &self.properties, &self.descriptor) {
                self.properties.remove(name);
            }
        }
        self
    }

    /// Whether it has an MQRFH2 as JMS writes it, so that its correlation identifier is a `JMSCorrelationID`.
    pub(crate) fn is_shaped_for_jms(&self) -> bool {
        [super::KIND, CORRELATION, REPLY_TO].iter().any(|name| self.properties.get(name).is_some())
    }
}
