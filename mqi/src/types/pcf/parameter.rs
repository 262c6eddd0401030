//! One parameter of a PCF message.

use std::fmt;

use mqi_sys::{self as sys, pcf};

use super::{Parameters, Text, TextList};

/// An identifier, such as `MQCA_Q_NAME`, and its value. `Debug` hides the value of a password.
#[derive(Clone, PartialEq, Eq)]
pub struct Parameter {
    /// What the value means.
    pub id: i32,
    /// The value.
    pub value: Value,
}

/// The value of a [`Parameter`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// An MQCFIN.
    Int(i32),
    /// An MQCFIN64.
    Int64(i64),
    /// An MQCFIL.
    Ints(Vec<i32>),
    /// An MQCFIL64.
    Int64s(Vec<i64>),
    /// An MQCFST.
    Text(Text),
    /// An MQCFSL.
    Texts(TextList),
    /// An MQCFBS.
    Bytes(Vec<u8>),
    /// An MQCFIF.
    IntFilter(Operator, i32),
    /// An MQCFSF.
    TextFilter(Operator, Text),
    /// An MQCFBF.
    BytesFilter(Operator, Vec<u8>),
    /// An MQCFGR and its members.
    Group(Parameters),
}

impl Parameter {
    /// An integer.
    pub fn int(id: i32, value: i32) -> Self {
        Self { id, value: Value::Int(value) }
    }

    /// A 64-bit integer.
    pub fn int64(id: i32, value: i64) -> Self {
        Self { id, value: Value::Int64(value) }
    }

    /// A list of integers.
    pub fn ints(id: i32, values: impl IntoIterator<Item = i32>) -> Self {
        Self { id, value: Value::Ints(values.into_iter().collect()) }
    }

    /// A list of 64-bit integers.
    pub fn int64s(id: i32, values: impl IntoIterator<Item = i64>) -> Self {
        Self { id, value: Value::Int64s(values.into_iter().collect()) }
    }

    /// A string.
    pub fn text(id: i32, value: impl Into<String>) -> Self {
        Self { id, value: Value::Text(value.into().into()) }
    }

    /// A list of strings.
    pub fn texts(id: i32, values: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self { id, value: Value::Texts(values.into_iter().collect()) }
    }

    /// A byte string.
    pub fn bytes(id: i32, value: impl Into<Vec<u8>>) -> Self {
        Self { id, value: Value::Bytes(value.into()) }
    }

    /// Limits an inquiry to objects whose integer attribute `id` compares so with `value`.
    pub fn int_filter(id: i32, operator: Operator, value: i32) -> Self {
        Self { id, value: Value::IntFilter(operator, value) }
    }

    /// Limits an inquiry to objects whose string attribute `id` compares so with `value`.
    pub fn text_filter(id: i32, operator: Operator, value: impl Into<String>) -> Self {
        Self { id, value: Value::TextFilter(operator, value.into().into()) }
    }

    /// Limits an inquiry to objects whose byte string attribute `id` compares so with `value`.
    pub fn bytes_filter(id: i32, operator: Operator, value: impl Into<Vec<u8>>) -> Self {
        Self { id, value: Value::BytesFilter(operator, value.into()) }
    }

    /// A group of parameters.
    pub fn group(id: i32, members: impl IntoIterator<Item = Parameter>) -> Self {
        Self { id, value: Value::Group(members.into_iter().collect()) }
    }
}

impl fmt::Debug for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SECRETS: &[i32] = &[
            sys::MQCA_INITIAL_KEY,
            sys::MQCA_LDAP_PASSWORD,
            sys::MQCA_SSL_CRYPTO_HARDWARE,
            sys::MQCA_SSL_KEY_REPO_PASSWORD,
            pcf::MQCACH_PASSWORD,
            pcf::MQCACH_SSL_KEY_PASSPHRASE,
        ];
        write!(f, "{}: ", self.id)?;
        if SECRETS.contains(&self.id) { f.write_str("<hidden>") } else { self.value.fmt(f) }
    }
}

/// How a filter compares an attribute with its value: an `MQCFOP_*` number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operator(pub i32);

impl Operator {
    /// The attribute is less than the value.
    pub const LESS: Self = Self(pcf::MQCFOP_LESS);
    /// The attribute is at least the value.
    pub const NOT_LESS: Self = Self(pcf::MQCFOP_NOT_LESS);
    /// The attribute is the value.
    pub const EQUAL: Self = Self(pcf::MQCFOP_EQUAL);
    /// The attribute is not the value.
    pub const NOT_EQUAL: Self = Self(pcf::MQCFOP_NOT_EQUAL);
    /// The attribute is greater than the value.
    pub const GREATER: Self = Self(pcf::MQCFOP_GREATER);
    /// The attribute is at most the value.
    pub const NOT_GREATER: Self = Self(pcf::MQCFOP_NOT_GREATER);
    /// The attribute matches a pattern that ends in `*`.
    pub const LIKE: Self = Self(pcf::MQCFOP_LIKE);
    /// The attribute does not match the pattern.
    pub const NOT_LIKE: Self = Self(pcf::MQCFOP_NOT_LIKE);
    /// The attribute is a list that holds the value.
    pub const CONTAINS: Self = Self(pcf::MQCFOP_CONTAINS);
    /// The attribute is a list that does not hold the value.
    pub const EXCLUDES: Self = Self(pcf::MQCFOP_EXCLUDES);
    /// The attribute is a list with an item that matches the pattern.
    pub const CONTAINS_LIKE: Self = Self(pcf::MQCFOP_CONTAINS_GEN);
    /// The attribute is a list with no item that matches the pattern.
    pub const EXCLUDES_LIKE: Self = Self(pcf::MQCFOP_EXCLUDES_GEN);
}
