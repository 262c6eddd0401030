//! Message properties.

use mqi_sys::*;
use serde::{Deserialize, Serialize};

/// The value of a message property.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the variants are MQ's MQTYPE_* values")]
pub enum PropertyValue {
    Null,
    Boolean(bool),
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
    Int8(i8),
    Int16(i16),
    Int32(i32),
    Int64(i64),
    Float32(f32),
    Float64(f64),
    String(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Property {
    pub name: String,
    pub value: PropertyValue,
    pub support: MQLONG,
    pub context: MQLONG,
    pub copy_options: MQLONG,
}

impl Property {
    pub(crate) fn new(name: &str, value: PropertyValue) -> Self {
        Self {
            name: canonical_name(name).to_owned(),
            value,
            support: MQPD_SUPPORT_OPTIONAL,
            context: MQPD_NO_CONTEXT,
            copy_options: MQCOPY_DEFAULT,
        }
    }

    /// The name with its MQRFH2 folder in front.
    pub(crate) fn qualified_name(&self) -> String {
        if self.name.contains('.') { self.name.clone() } else { format!("usr.{}", self.name) }
    }
}

/// Names that MQ treats as other spellings of a property in an MQRFH2 folder.
const SYNONYMS: &[(&str, &str)] = &[
    ("JMSCorrelationID", "jms.Cid"),
    ("JMSDeliveryMode", "jms.Dlv"),
    ("JMSDestination", "jms.Dst"),
    ("JMSExpiration", "jms.Exp"),
    ("JMSPriority", "jms.Pri"),
    ("JMSReplyTo", "jms.Rto"),
    ("JMSTimestamp", "jms.Tms"),
    ("JMSType", "mcd.Type"),
    ("JMSXGroupID", "jms.Gid"),
    ("JMSXGroupSeq", "jms.Seq"),
    ("MQIsRetained", "mqps.Ret"),
    ("MQPubOptions", "mqps.Pub"),
    ("MQSubUserData", "mqps.Sud"),
    ("MQTopicString", "mqps.Top"),
];

/// Whether selectors reserve the word, which therefore cannot name a property.
pub(crate) fn is_keyword(word: &str) -> bool {
    let keywords = ["NULL", "TRUE", "FALSE", "NOT", "AND", "OR", "BETWEEN", "LIKE", "IN", "IS", "ESCAPE"];
    keywords.iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
}

/// The one spelling under which a property is stored: `usr.colour` and `colour` are the same property.
pub(crate) fn canonical_name(name: &str) -> &str {
    match SYNONYMS.iter().find(|(synonym, _)| *synonym == name) {
        Some((_, stored)) => stored,
        None => name.strip_prefix("usr.").filter(|rest| !rest.contains('.')).unwrap_or(name),
    }
}

/// The spelling that MQINQMP returns for a stored name.
pub(crate) fn returned_name(stored: &str) -> &str {
    SYNONYMS.iter().find(|(_, name)| *name == stored).map_or(stored, |(synonym, _)| synonym)
}

/// Whether a property is selected by a name that may end in the wildcard `%`.
pub(crate) fn name_matches(pattern: &str, property: &Property) -> bool {
    match pattern.strip_suffix('%') {
        Some(prefix) => {
            returned_name(&property.name).starts_with(prefix) || property.qualified_name().starts_with(prefix)
        }
        None => property.name == canonical_name(pattern),
    }
}

impl PropertyValue {
    pub(crate) fn type_code(&self) -> MQLONG {
        match self {
            Self::Null => MQTYPE_NULL,
            Self::Boolean(_) => MQTYPE_BOOLEAN,
            Self::Bytes(_) => MQTYPE_BYTE_STRING,
            Self::Int8(_) => MQTYPE_INT8,
            Self::Int16(_) => MQTYPE_INT16,
            Self::Int32(_) => MQTYPE_INT32,
            Self::Int64(_) => MQTYPE_INT64,
            Self::Float32(_) => MQTYPE_FLOAT32,
            Self::Float64(_) => MQTYPE_FLOAT64,
            Self::String(_) => MQTYPE_STRING,
        }
    }

    /// The value as MQINQMP lays it out, with strings in UTF-8.
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Null => Vec::new(),
            Self::Boolean(value) => i32::from(*value).to_ne_bytes().to_vec(),
            Self::Bytes(value) => value.clone(),
            Self::Int8(value) => value.to_ne_bytes().to_vec(),
            Self::Int16(value) => value.to_ne_bytes().to_vec(),
            Self::Int32(value) => value.to_ne_bytes().to_vec(),
            Self::Int64(value) => value.to_ne_bytes().to_vec(),
            Self::Float32(value) => value.to_ne_bytes().to_vec(),
            Self::Float64(value) => value.to_ne_bytes().to_vec(),
            Self::String(value) => value.clone().into_bytes(),
        }
    }

    /// Reads a value of any type but a string, whose meaning depends on a CCSID.
    pub(crate) fn from_bytes(type_code: MQLONG, bytes: &[u8]) -> Result<Self, MQLONG> {
        fn exact<const N: usize>(bytes: &[u8]) -> Result<[u8; N], MQLONG> {
            bytes.try_into().map_err(|_| MQRC_BUFFER_LENGTH_ERROR)
        }
        Ok(match type_code {
            MQTYPE_NULL => exact::<0>(bytes).map(|_| Self::Null)?,
            MQTYPE_BOOLEAN => Self::Boolean(i32::from_ne_bytes(exact(bytes)?) != 0),
            MQTYPE_BYTE_STRING => Self::Bytes(bytes.to_vec()),
            MQTYPE_INT8 => Self::Int8(i8::from_ne_bytes(exact(bytes)?)),
            MQTYPE_INT16 => Self::Int16(i16::from_ne_bytes(exact(bytes)?)),
            MQTYPE_INT32 => Self::Int32(i32::from_ne_bytes(exact(bytes)?)),
            MQTYPE_INT64 => Self::Int64(i64::from_ne_bytes(exact(bytes)?)),
            MQTYPE_FLOAT32 => Self::Float32(f32::from_ne_bytes(exact(bytes)?)),
            MQTYPE_FLOAT64 => Self::Float64(f64::from_ne_bytes(exact(bytes)?)),
            _ => return Err(MQRC_PROPERTY_TYPE_ERROR),
        })
    }

    pub(crate) fn as_integer(&self) -> Option<i64> {
        match *self {
            Self::Int8(value) => Some(value.into()),
            Self::Int16(value) => Some(value.into()),
            Self::Int32(value) => Some(value.into()),
            Self::Int64(value) => Some(value),
            _ => None,
        }
    }

    /// The conversions of MQIMPO_CONVERT_TYPE: to and from strings, and to a wider number.
    pub(crate) fn converted(&self, type_code: MQLONG) -> Result<Self, MQLONG> {
        fn parse<T: std::str::FromStr>(text: &str) -> Result<T, MQLONG> {
            text.trim().parse().map_err(|_| MQRC_PROP_NUMBER_FORMAT_ERROR)
        }
        let widened = self.as_integer().filter(|_| type_code > self.type_code());
        Ok(match (self, type_code, widened) {
            _ if self.type_code() == type_code => self.clone(),
            (Self::String(text), MQTYPE_BOOLEAN, _) => {
                Self::Boolean(text == "1" || text.eq_ignore_ascii_case("true"))
            }
            (Self::String(text), MQTYPE_INT8, _) => Self::Int8(parse(text)?),
            (Self::String(text), MQTYPE_INT16, _) => Self::Int16(parse(text)?),
            (Self::String(text), MQTYPE_INT32, _) => Self::Int32(parse(text)?),
            (Self::String(text), MQTYPE_INT64, _) => Self::Int64(parse(text)?),
            (Self::String(text), MQTYPE_FLOAT32, _) => Self::Float32(parse(text)?),
            (Self::String(text), MQTYPE_FLOAT64, _) => Self::Float64(parse(text)?),
            (_, MQTYPE_INT16, Some(value)) => Self::Int16(value as i16),
            (_, MQTYPE_INT32, Some(value)) => Self::Int32(value as i32),
            (_, MQTYPE_INT64, Some(value)) => Self::Int64(value),
            (_, MQTYPE_STRING, Some(value)) => Self::String(value.to_string()),
            (Self::Boolean(value), MQTYPE_STRING, _) => Self::String(value.to_string().to_uppercase()),
            (Self::Float32(value), MQTYPE_FLOAT64, _) => Self::Float64((*value).into()),
            (Self::Float32(value), MQTYPE_STRING, _) => Self::String(value.to_string()),
            (Self::Float64(value), MQTYPE_STRING, _) => Self::String(value.to_string()),
            _ => return Err(MQRC_PROP_CONV_NOT_SUPPORTED),
        })
    }
}
