//! A whole message as one line of JSON.

use std::time::Duration;

use mqi::{
    Address, BoxError, Ccsid, Context, Encoding, Expiry, Feedback, Format, Group, Layout, Message, MessageId,
    MessageType, Persistence, Properties, Report, Value,
};
use serde::{Deserialize, Serialize};

/// Every field can be left out. The body is `text` if it is UTF-8, and else `hex`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Record {
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hex: Option<String>,
    format: Option<String>,
    ccsid: Option<i32>,
    encoding: Option<i32>,
    id: Option<String>,
    correlation_id: Option<String>,
    r#type: Option<i32>,
    feedback: i32,
    report: i32,
    persistent: Option<bool>,
    priority: Option<u8>,
    expiry_ms: Option<u64>,
    /// The queue and its queue manager.
    reply_to: Option<(String, String)>,
    group: Option<GroupRecord>,
    context: Option<ContextRecord>,
    properties: Vec<(String, Property)>,
    /// These two are for reading only.
    backout_count: u32,
    headers: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct GroupRecord(#[serde(with = "GroupFields")] Group);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Group", deny_unknown_fields)]
struct GroupFields {
    #[serde(with = "identifier")]
    id: MessageId,
    sequence: i32,
    offset: i32,
    in_group: bool,
    last_in_group: bool,
    is_segment: bool,
    last_segment: bool,
    may_be_split: bool,
    original_length: Option<i32>,
}

mod identifier {
    pub(super) fn serialize<S: serde::Serializer>(
        id: &mqi::MessageId,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_str(id)
    }

    pub(super) fn deserialize<'de, D: serde::Deserializer<'de>>(
        deserializer: D,
    ) -> Result<mqi::MessageId, D::Error> {
        hex::deserialize(deserializer).map(mqi::MessageId)
    }
}

#[derive(Serialize, Deserialize)]
struct ContextRecord(#[serde(with = "ContextFields")] Context);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Context", deny_unknown_fields)]
struct ContextFields {
    user: String,
    #[serde(with = "hex")]
    accounting_token: [u8; 32],
    identity_data: String,
    application_type: i32,
    application_name: String,
    put_date: String,
    put_time: String,
    origin_data: String,
}

/// Floats are written as text, since JSON has no infinity.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Property {
    Null,
    Bool(bool),
    I8(i8),
    I16(i16),
    I32(i32),
    I64(i64),
    F32(String),
    F64(String),
    Text(String),
    Hex(#[serde(with = "hex")] Vec<u8>),
}

impl From<&Value> for Property {
    fn from(value: &Value) -> Self {
        match value.clone() {
            Value::Null => Self::Null,
            Value::Bool(value) => Self::Bool(value),
            Value::I8(value) => Self::I8(value),
            Value::I16(value) => Self::I16(value),
            Value::I32(value) => Self::I32(value),
            Value::I64(value) => Self::I64(value),
            Value::F32(value) => Self::F32(value.to_string()),
            Value::F64(value) => Self::F64(value.to_string()),
            Value::Text(value) => Self::Text(value),
            Value::Bytes(value) => Self::Hex(value),
        }
    }
}

impl Property {
    fn into_value(self) -> Result<Value, BoxError> {
        Ok(match self {
            Self::Null => Value::Null,
            Self::Bool(value) => value.into(),
            Self::I8(value) => value.into(),
            Self::I16(value) => value.into(),
            Self::I32(value) => value.into(),
            Self::I64(value) => value.into(),
            Self::F32(text) => Value::F32(text.parse()?),
            Self::F64(text) => Value::F64(text.parse()?),
            Self::Text(value) => value.into(),
            Self::Hex(value) => value.into(),
        })
    }
}

pub(crate) fn write(message: &Message) -> Result<String, BoxError> {
    let layout = message.layout();
    let is_text = layout.format == Format::STRING && layout.ccsid == Ccsid::UTF_8;
    let text = str::from_utf8(message.body()).ok().filter(|_| is_text);
    let record = Record {
        text: text.map(str::to_owned),
        hex: text.is_none().then(|| hex::encode(message.body())),
        format: Some(layout.format.to_string()),
        ccsid: Some(layout.ccsid.0),
        encoding: Some(layout.encoding.0),
        id: Some(message.id().to_string()),
        correlation_id: Some(message.correlation_id().to_string()),
        r#type: Some(message.message_type().0),
        feedback: message.feedback().0,
        report: message.report().bits(),
        persistent: Some(message.persistence() == Persistence::Persistent),
        priority: message.priority(),
        expiry_ms: message.expiry().duration().map(|left| left.as_millis().max(1) as u64),
        reply_to: message.reply_to().map(|to| (to.queue().to_owned(), to.queue_manager().to_owned())),
        group: (message.group() != Group::NONE).then(|| GroupRecord(message.group())),
        context: Some(ContextRecord(message.context())),
        properties: message
            .properties()
            .iter()
            .map(|(name, value)| (name.to_owned(), value.into()))
            .collect(),
        backout_count: message.backout_count(),
        headers: crate::browse::headers(message),
    };
    // JSON leaves some characters as they are that a terminal would obey.
    let mut line = String::new();
    for character in serde_json::to_string(&record)?.chars() {
        if matches!(character, ' '..='~') || character.escape_debug().len() == 1 {
            line.push(character);
        } else {
            line.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    Ok(line + "\n")
}

/// A message that does not say whether it is persistent is left with the queue's default, for the caller to set.
pub(crate) fn read(line: &str) -> Result<Message, BoxError> {
    let record: Record = serde_json::from_str(line)
        .map_err(|error| error.to_string().replace(" at line 1 column ", " at column "))?;
    let mut message = match (record.text, record.hex) {
        (Some(text), None) => Message::from_text_in(record.ccsid.map_or(Ccsid::UTF_8, Ccsid), &text)?,
        (None, Some(digits)) => Message::from(hex::decode(digits)?),
        _ => return Err("it needs either `text` or `hex`".into()),
    };
    let own = message.layout();
    let identifier = |digits: &Option<String>| digits.as_deref().map_or(Ok(MessageId::NONE), str::parse);
    message = message
        .with_layout(Layout {
            format: record.format.map_or(Ok(own.format), |name| name.parse())?,
            ccsid: record.ccsid.map_or(own.ccsid, Ccsid),
            encoding: record.encoding.map_or(own.encoding, Encoding),
        })
        .with_id(identifier(&record.id)?)
        .with_correlation_id(identifier(&record.correlation_id)?)
        .with_message_type(record.r#type.map_or(MessageType::DATAGRAM, MessageType))
        .with_feedback(Feedback(record.feedback))
        .with_report(Report::from_bits_retain(record.report));
    if let Some(is_persistent) = record.persistent {
        message = message.with_persistence(if is_persistent {
            Persistence::Persistent
        } else {
            Persistence::NotPersistent
        });
    }
    if let Some(priority) = record.priority {
        message = message.with_priority(priority);
    }
    if let Some(milliseconds) = record.expiry_ms {
        message = message.with_expiry(Expiry::after(Duration::from_millis(milliseconds))?);
    }
    if let Some((queue, queue_manager)) = record.reply_to {
        message = message.with_reply_to(Address::remote(queue, queue_manager))?;
    }
    if let Some(GroupRecord(group)) = record.group {
        message = message.with_group(group);
    }
    if let Some(ContextRecord(context)) = &record.context {
        message = message.with_context(context)?;
    }
    let properties = record.properties.into_iter().map(|(name, value)| Ok((name, value.into_value()?)));
    let properties = properties.collect::<Result<Vec<_>, BoxError>>()?;
    *message.properties_mut() =
        if record.id.is_some() { Properties::restored(properties) } else { properties.into_iter().collect() };
    Ok(message)
}
