//! The names by which a selector reaches the message descriptor.

use mqi_sys::*;

use super::{Expression, Value};
use crate::field;

fn integer(value: MQLONG) -> Value {
    Value::Integer(value.into())
}

fn text(bytes: &[u8]) -> Value {
    Value::Text(field::text(bytes))
}

fn jms_id(id: &[u8; 24]) -> Value {
    if *id == [0; 24] { Value::Unknown } else { Value::Text(format!("ID:{}", hex::encode(id))) }
}

fn delivery_mode(is_persistent: bool) -> Value {
    Value::Text(if is_persistent { "PERSISTENT" } else { "NON_PERSISTENT" }.to_owned())
}

/// Milliseconds since 1970. PutTime ends in hundredths.
fn timestamp(md: &MQMD) -> Option<Value> {
    let stamp = field::text(&md.PutDate) + &field::text(&md.PutTime);
    let (seconds, hundredths) = stamp.split_at_checked(14)?;
    let time = jiff::Timestamp::strptime("%Y%m%d%H%M%S%z", format!("{seconds}+0000")).ok()?;
    Some(Value::Integer(time.as_millisecond() + hundredths.parse::<i64>().ok()? * 10))
}

/// `None` for a name that is no field.
pub(super) fn named(name: &str) -> Option<Expression> {
    let (twin, read): (_, fn(&MQMD) -> Value) = match name {
        "JMSCorrelationID" => (Some("jms.Cid"), |md| jms_id(&md.CorrelId)),
        "JMSExpiration" => (Some("jms.Exp"), |_| integer(0)),
        "JMSTimestamp" => (Some("jms.Tms"), |md| timestamp(md).unwrap_or(Value::Unknown)),
        "JMSXGroupID" => (Some("jms.Gid"), |md| jms_id(&md.GroupId)),
        "JMSXGroupSeq" => (Some("jms.Seq"), |md| integer(md.MsgSeqNumber)),
        _ => (None, descriptor_only(name)?),
    };
    Some(Expression::Field(twin, read))
}

fn descriptor_only(name: &str) -> Option<fn(&MQMD) -> Value> {
    Some(match name {
        "JMSMessageID" => |md| jms_id(&md.MsgId),
        "JMSDeliveryMode" => |md| delivery_mode(md.Persistence == MQPER_PERSISTENT),
        "JMSRedelivered" => |md| Value::Boolean(md.BackoutCount > 0),
        "JMSXDeliveryCount" => |md| integer(md.BackoutCount + 1),
        "JMS_IBM_Last_Msg_In_Group" => |md| Value::Boolean(md.MsgFlags & MQMF_LAST_MSG_IN_GROUP != 0),
        "Root.MQMD.Priority" | "JMSPriority" => |md| integer(md.Priority),
        "Root.MQMD.MsgType" | "JMS_IBM_MsgType" => |md| integer(md.MsgType),
        "Root.MQMD.Feedback" | "JMS_IBM_Feedback" => |md| integer(md.Feedback),
        "Root.MQMD.Encoding" | "JMS_IBM_Encoding" => |md| integer(md.Encoding),
        "Root.MQMD.PutApplType" | "JMS_IBM_PutApplType" => |md| integer(md.PutApplType),
        "Root.MQMD.Format" | "JMS_IBM_Format" => |md| text(&md.Format),
        "Root.MQMD.PutDate" | "JMS_IBM_PutDate" => |md| text(&md.PutDate),
        "Root.MQMD.PutTime" | "JMS_IBM_PutTime" => |md| text(&md.PutTime),
        "Root.MQMD.UserIdentifier" | "JMSXUserID" => |md| text(&md.UserIdentifier),
        "Root.MQMD.PutApplName" | "JMSXAppID" => |md| text(&md.PutApplName),
        "Root.MQMD.Report" => |md| integer(md.Report),
        "Root.MQMD.Expiry" => |md| integer(md.Expiry),
        "Root.MQMD.CodedCharSetId" => |md| integer(md.CodedCharSetId),
        "Root.MQMD.Persistence" => |md| integer(md.Persistence),
        "Root.MQMD.BackoutCount" => |md| integer(md.BackoutCount),
        "Root.MQMD.MsgSeqNumber" => |md| integer(md.MsgSeqNumber),
        "Root.MQMD.Offset" => |md| integer(md.Offset),
        "Root.MQMD.MsgFlags" => |md| integer(md.MsgFlags),
        "Root.MQMD.OriginalLength" => |md| integer(md.OriginalLength),
        "Root.MQMD.ReplyToQ" => |md| text(&md.ReplyToQ),
        "Root.MQMD.ReplyToQMgr" => |md| text(&md.ReplyToQMgr),
        "Root.MQMD.ApplIdentityData" => |md| text(&md.ApplIdentityData),
        "Root.MQMD.ApplOriginData" => |md| text(&md.ApplOriginData),
        "Root.MQMD.MsgId" => |md| Value::Bytes(md.MsgId.to_vec()),
        "Root.MQMD.CorrelId" => |md| Value::Bytes(md.CorrelId.to_vec()),
        "Root.MQMD.GroupId" => |md| Value::Bytes(md.GroupId.to_vec()),
        "Root.MQMD.AccountingToken" => |md| Value::Bytes(md.AccountingToken.to_vec()),
        _ => return None,
    })
}

/// The two sides of a comparison in which the literal stands for a field's value in another form.
pub(super) fn against(name: &str, literal: &Value) -> Option<(Expression, Value)> {
    let identifier = |field, text: &str| {
        let mut bytes = hex::decode(text.strip_prefix("ID:")?).ok().filter(|bytes| bytes.len() <= 24)?;
        bytes.resize(24, 0);
        Some((named(field)?, Value::Bytes(bytes)))
    };
    match (name, literal) {
        ("JMSCorrelationID", Value::Text(text)) => identifier("Root.MQMD.CorrelId", text),
        ("JMSMessageID", Value::Text(text)) => identifier("Root.MQMD.MsgId", text),
        ("JMSXGroupID", Value::Text(text)) => identifier("Root.MQMD.GroupId", text),
        ("JMSDeliveryMode", Value::Integer(mode @ 1..=2)) => Some((named(name)?, delivery_mode(*mode == 2))),
        _ => None,
    }
}
