//! Typed look-ups among the parameters of a message or a group.

use std::{fmt, slice, vec};

use super::{Parameter, Value};

/// The parameters of a message or of a group, in order.
///
/// A look-up takes the first parameter with that identifier, and does not search inside groups. It gives
/// `None` if there is none, or if the value is of another type.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Parameters(pub(super) Vec<Parameter>);

impl Parameters {
    /// All the parameters.
    pub fn iter(&self) -> slice::Iter<'_, Parameter> {
        self.0.iter()
    }

    /// A value of any type.
    pub fn get(&self, id: i32) -> Option<&Value> {
        self.iter().find(|parameter| parameter.id == id).map(|parameter| &parameter.value)
    }

    /// An integer.
    pub fn int(&self, id: i32) -> Option<i32> {
        if let Value::Int(value) = self.get(id)? { Some(*value) } else { None }
    }

    /// An integer of either width.
    pub fn int64(&self, id: i32) -> Option<i64> {
        if let Value::Int64(value) = self.get(id)? { Some(*value) } else { self.int(id).map(i64::from) }
    }

    /// A list of integers. A single integer counts as a list of one.
    pub fn ints(&self, id: i32) -> Option<&[i32]> {
        match self.get(id)? {
            Value::Ints(values) => Some(values),
            Value::Int(value) => Some(slice::from_ref(value)),
            _ => None,
        }
    }

    /// A list of 64-bit integers. A single one counts as a list of one.
    pub fn int64s(&self, id: i32) -> Option<&[i64]> {
        match self.get(id)? {
            Value::Int64s(values) => Some(values),
            Value::Int64(value) => Some(slice::from_ref(value)),
            _ => None,
        }
    }

    /// A string without its padding, if it [can be read](super::Text::as_str).
    pub fn text(&self, id: i32) -> Option<&str> {
        if let Value::Text(text) = self.get(id)? { text.as_str() } else { None }
    }

    /// A list of strings without their padding, if all can be read. A single one counts as a list of one.
    pub fn texts(&self, id: i32) -> Option<Vec<String>> {
        match self.get(id)? {
            Value::Texts(list) => list.iter().map(|text| text.as_str().map(String::from)).collect(),
            Value::Text(text) => Some(vec![text.as_str()?.into()]),
            _ => None,
        }
    }

    /// A byte string.
    pub fn bytes(&self, id: i32) -> Option<&[u8]> {
        if let Value::Bytes(bytes) = self.get(id)? { Some(bytes) } else { None }
    }

    /// Every group with this identifier. Statistics, for example, have one for each queue.
    pub fn groups(&self, id: i32) -> impl Iterator<Item = &Parameters> {
        self.iter().filter_map(move |parameter| match &parameter.value {
            Value::Group(members) if parameter.id == id => Some(members),
            _ => None,
        })
    }
}

impl fmt::Debug for Parameters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self).finish()
    }
}

impl FromIterator<Parameter> for Parameters {
    fn from_iter<I: IntoIterator<Item = Parameter>>(parameters: I) -> Self {
        Self(parameters.into_iter().collect())
    }
}

impl IntoIterator for Parameters {
    type Item = Parameter;
    type IntoIter = vec::IntoIter<Parameter>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Parameters {
    type Item = &'a Parameter;
    type IntoIter = slice::Iter<'a, Parameter>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
