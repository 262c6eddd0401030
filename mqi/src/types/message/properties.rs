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

/// A message's properties, by name. As in MQ, `usr.colour` and `colour` are the same property, kept as the latter.
///
/// The JMS properties that only JMS can set, such as `JMSTimestamp`, describe the sending that is past. They can be
/// read, and are left out when the message is put again, unless it is being moved or put back.
#[derive(Clone, Default)]
pub struct Properties {
    pub(crate) entries: Vec<(String, Value)>,
    /// How many of the first entries came with a get. A sender can use names that MQSETMP would refuse, and
    /// the message must still be able to move on.
    pub(crate) received: usize,
    /// Whether the message stands for the one that was received, as a moved one does, and so keeps them all.
    pub(crate) is_original: bool,
}

impl PartialEq for Properties {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries
    }
}

/// Leaves out the folder `usr`, which a name without a folder is in anyway.
pub(crate) fn short_name(name: &[u8]) -> &[u8] {
    match name {
        [b'u', b's', b'r', b'.', rest @ ..] if !rest.contains(&b'.') => rest,
        _ => name,
    }
}

fn is_set_only_by_jms(name: &str) -> bool {
    name.starts_with("JMS")
        && !["JMSCorrelationID", "JMSReplyTo", "JMSType", "JMSXGroupID", "JMSXGroupSeq"].contains(&name)
}

impl Properties {
    /// No properties.
    pub const fn new() -> Self {
        Self { entries: Vec::new(), received: 0, is_original: false }
    }

    fn position(&self, name: &str) -> Option<usize> {
        let name = short_name(name.as_bytes());
        self.entries.iter().position(|(known, _)| {
            known.len() == name.len() && known.as_bytes().first() == name.first() && known.as_bytes() == name
        })
    }

    /// Whether an earlier property has the same name, as only a received message's can.
    pub(crate) fn repeats_name_at(&self, index: usize) -> bool {
        self.received > 0 && self.position(&self.entries[index].0) != Some(index)
    }

    /// The value of a property, or of the first if a sender repeated its name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.position(name).map(|at| &self.entries[at].1)
    }

    /// Sets a property, in place of any of that name.
    pub fn set(&mut self, name: impl AsRef<str>, value: impl Into<Value>) {
        let name = name.as_ref();
        match self.position(name) {
            Some(at) => {
                self.entries[at].1 = value.into();
                self.remove_repeats_of(at);
            }
            None => self
                .entries
                .push((String::from_utf8_lossy(short_name(name.as_bytes())).into_owned(), value.into())),
        }
    }

    /// Removes every property of this name, and returns the first one's value.
    pub fn remove(&mut self, name: &str) -> Option<Value> {
        let at = self.position(name)?;
        self.remove_repeats_of(at);
        self.received -= usize::from(at < self.received);
        Some(self.entries.remove(at).1)
    }

    fn remove_repeats_of(&mut self, first: usize) {
        for later in (first + 1..self.received).rev() {
            if self.entries[later].0 == self.entries[first].0 {
                self.entries.remove(later);
                self.received -= 1;
            }
        }
    }

    /// Removes every property.
    pub fn clear(&mut self) {
        if !self.is_empty() {
            self.entries.clear();
            self.received = 0;
        }
    }

    /// What a put sets.
    pub(crate) fn to_put(&self) -> impl Iterator<Item = &(String, Value)> {
        let (received, own) = self.entries.split_at(self.received);
        received.iter().filter(|(name, _)| self.is_original || !is_set_only_by_jms(name)).chain(own)
    }

    /// Each name and value.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.entries.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// The number of properties.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}

impl fmt::Debug for Properties {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
