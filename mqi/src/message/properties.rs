use std::fmt;

/// The value of a message property.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant is the type that it is named after")]
pub enum Value {
    Null,
    Bool(bool),
    I8(i8),
    I16(i16),
    I32(i32),
    I64(i64),
    F32(f32),
    F64(f64),
    Text(String),
    Bytes(Vec<u8>),
}

macro_rules! values {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

values!(bool => Bool, i8 => I8, i16 => I16, i32 => I32, i64 => I64, f32 => F32, f64 => F64);
values!(String => Text, &str => Text, Vec<u8> => Bytes, &[u8] => Bytes);

impl Value {
    /// The text, if that is the type.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// An integer of any width.
    pub fn as_i64(&self) -> Option<i64> {
        match *self {
            Self::I8(number) => Some(number.into()),
            Self::I16(number) => Some(number.into()),
            Self::I32(number) => Some(number.into()),
            Self::I64(number) => Some(number),
            _ => None,
        }
    }
}

/// A message's properties, by name. As in MQ, `usr.colour` and `colour` are the same property.
#[derive(Clone, Default, PartialEq)]
pub struct Properties(pub(super) Vec<(String, Value)>);

fn same_name(one: &str, other: &str) -> bool {
    one.strip_prefix("usr.").unwrap_or(one) == other.strip_prefix("usr.").unwrap_or(other)
}

impl Properties {
    /// No properties.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// The value of a property.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find(|(known, _)| same_name(known, name)).map(|(_, value)| value)
    }

    /// Sets a property, in place of any of that name.
    pub fn set(&mut self, name: impl Into<String>, value: impl Into<Value>) {
        let name = name.into();
        match self.0.iter_mut().find(|(known, _)| same_name(known, &name)) {
            Some((_, slot)) => *slot = value.into(),
            None => self.0.push((name, value.into())),
        }
    }

    /// Removes a property, and returns its value.
    pub fn remove(&mut self, name: &str) -> Option<Value> {
        self.0.iter().position(|(known, _)| same_name(known, name)).map(|at| self.0.remove(at).1)
    }

    /// Removes every property.
    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Each name and value.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// The number of properties.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Debug for Properties {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
