use std::collections::BTreeMap;
use std::fmt;

use mqi_sys::MQMD;

use crate::types::jms::{KIND, twins};
use crate::types::{Result, Value};

/// A message's properties, by name. As in MQ, `usr.colour` and `colour` are the same property, kept as the latter.
///
/// The JMS properties that only JMS can set, such as `JMSTimestamp`, describe the sending that is past. They can be
/// read, and are left out when the message is put again, unless it is being moved or put back.
///
/// ```
/// let properties: mqi::Properties = [("region", "EU"), ("tenant", "retail")].into_iter().collect();
/// for (name, value) in &properties {
///     println!("{name} = {value:?}");
/// }
/// ```
#[doc(alias("MQHMSG", "MQCRTMH", "MQDLTMH"))]
#[derive(Clone, Default)]
pub struct Properties {
    entries: Vec<Entry>,
    /// Where each name comes first. Only a received message can have one twice.
    places: BTreeMap<String, usize>,
    /// The [fingerprint](twins::fingerprint) of the descriptor that they were received with.
    pub(crate) came_with: Option<u64>,
    /// Whether the message stands for the one that was received, as a moved one does, and so keeps them all.
    pub(crate) is_original: bool,
    /// Whether the receiver has asked for no MQRFH2, which any property would bring.
    pub(crate) must_stay_empty: bool,
}

#[derive(Clone)]
struct Entry {
    name: String,
    value: Value,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The application set it.
    Own,
    /// This crate set it, along with the descriptor.
    Copied,
    /// A sender can use names that MQSETMP would refuse, and the message must still be able to move on.
    Received,
}

/// MQ's other names for properties. It gives the second.
const SYNONYMS: [(&str, &str); 5] = [
    ("jms.Cid", "JMSCorrelationID"),
    ("jms.Rto", "JMSReplyTo"),
    ("mcd.Type", "JMSType"),
    ("jms.Gid", "JMSXGroupID"),
    ("jms.Seq", "JMSXGroupSeq"),
];

/// Leaves out the folder `usr`, which a name without a folder is in anyway.
fn short_name(name: &str) -> &str {
    let synonym = || SYNONYMS.iter().find(|(long, _)| *long == name).map(|(_, short)| *short);
    name.strip_prefix("usr.").filter(|rest| !rest.contains('.')).or_else(synonym).unwrap_or(name)
}

fn is_set_only_by_jms(name: &str) -> bool {
    name.starts_with("JMS") && SYNONYMS.iter().all(|(_, settable)| *settable != name)
}

impl Properties {
    /// No properties.
    pub const fn new() -> Self {
        Self {
            entries: Vec::new(),
            places: BTreeMap::new(),
            came_with: None,
            is_original: false,
            must_stay_empty: false,
        }
    }

    /// The properties of a message that was stored whole, so that a put gives it exactly those again.
    ///
    /// Unlike with `collect`, repeated names and those that only JMS can set are kept.
    pub fn restored(properties: impl IntoIterator<Item = (impl AsRef<str>, Value)>) -> Self {
        let entry = |(name, value): (_, Value)| Entry {
            name: short_name(AsRef::as_ref(&name)).to_owned(),
            value,
            origin: Origin::Received,
        };
        let mut all =
            Self { entries: properties.into_iter().map(entry).collect(), is_original: true, ..Self::new() };
        all.find_places();
        all
    }

    fn entry(&self, name: &str) -> Option<&Entry> {
        self.places.get(short_name(name)).map(|at| &self.entries[*at])
    }

    /// The value of a property, or of the first if a sender repeated its name.
    #[doc(alias = "MQINQMP")]
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.entry(name).map(|entry| &entry.value)
    }

    pub(crate) fn origin(&self, name: &str) -> Option<Origin> {
        self.entry(name).map(|entry| entry.origin)
    }

    /// Sets a property, in place of any of that name.
    #[doc(alias = "MQSETMP")]
    pub fn set(&mut self, name: impl AsRef<str>, value: impl Into<Value>) {
        self.set_from(Origin::Own, name.as_ref(), value.into());
    }

    pub(crate) fn set_from(&mut self, origin: Origin, name: &str, value: Value) {
        let name = short_name(name);
        let Some(&first) = self.places.get(name) else {
            self.places.insert(name.to_owned(), self.entries.len());
            return self.entries.push(Entry { name: name.to_owned(), value, origin });
        };
        self.entries[first].value = value;
        if std::mem::replace(&mut self.entries[first].origin, origin) == Origin::Received
            && self.has_repeats()
        {
            self.remove_from(first + 1, name);
        }
    }

    fn copy_in(&mut self, properties: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Value>)>) {
        for (name, value) in properties {
            // Such a one can only have been copied from a received message.
            let origin = if is_set_only_by_jms(name.as_ref()) { Origin::Received } else { Origin::Own };
            self.set_from(origin, name.as_ref(), value.into());
        }
    }

    /// Removes every property of this name, and returns the first one's value.
    #[doc(alias = "MQDLTMP")]
    pub fn remove(&mut self, name: &str) -> Option<Value> {
        let name = short_name(name);
        self.remove_from(*self.places.get(name)?, name)
    }

    fn remove_from(&mut self, start: usize, name: &str) -> Option<Value> {
        let first = self.entries.extract_if(start.., |entry| entry.name == name).reduce(|first, _| first)?;
        self.find_places();
        Some(first.value)
    }

    fn find_places(&mut self) {
        // Of equal keys, the last is kept.
        self.places =
            self.entries.iter().enumerate().rev().map(|(at, entry)| (entry.name.clone(), at)).collect();
    }

    /// Removes every property.
    pub fn clear(&mut self) {
        self.entries.clear();
        self.places.clear();
    }

    /// Replaces all with those that `read` sets the value of, and reuses the memory of those whose names are as before.
    pub(crate) fn receive(
        &mut self,
        descriptor: &MQMD,
        read: impl FnOnce(&mut dyn FnMut(&str, &dyn Fn(&mut Value))) -> Result<()>,
    ) -> Result<()> {
        let (mut count, mut has_other_names) = (0, false);
        let outcome = read(&mut |name, fill| {
            let name = short_name(name);
            if self.entries.get(count).is_none_or(|entry| entry.name != name) {
                has_other_names = true;
                self.entries.truncate(count);
                self.entries.push(Entry {
                    name: name.to_owned(),
                    value: Value::Null,
                    origin: Origin::Received,
                });
            }
            self.entries[count].origin = Origin::Received;
            fill(&mut self.entries[count].value);
            count += 1;
        });
        if has_other_names || count < self.entries.len() {
            self.entries.truncate(count);
            self.find_places();
        }
        self.came_with = (count > 0).then(|| twins::fingerprint(descriptor));
        (self.is_original, self.must_stay_empty) = (false, false);
        outcome
    }

    pub(crate) fn has_repeats(&self) -> bool {
        self.places.len() < self.entries.len()
    }

    pub(crate) fn has_received(&self) -> bool {
        self.entries.iter().any(|entry| entry.origin == Origin::Received)
    }

    /// What a put sets: each name and value, and whether an earlier one has that name.
    pub(crate) fn to_put(&self) -> impl Iterator<Item = (&str, &Value, bool)> {
        let is_past = |entry: &Entry| {
            entry.origin == Origin::Received && !self.is_original && is_set_only_by_jms(&entry.name)
        };
        let entries = self.entries.iter().enumerate().filter(move |(_, entry)| !is_past(entry));
        entries.map(|(at, entry)| {
            (&*entry.name, &entry.value, self.has_repeats() && self.places[&entry.name] != at)
        })
    }

    /// Each name and value.
    pub fn iter(&self) -> PropertiesIter<'_> {
        PropertiesIter(self.entries.iter())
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

/// The names and values of [`Properties`], in their order.
#[derive(Clone)]
pub struct PropertiesIter<'a>(std::slice::Iter<'a, Entry>);

impl<'a> Iterator for PropertiesIter<'a> {
    type Item = (&'a str, &'a Value);

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|entry| (&*entry.name, &entry.value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for PropertiesIter<'_> {}

impl<'a> IntoIterator for &'a Properties {
    type Item = (&'a str, &'a Value);
    type IntoIter = PropertiesIter<'a>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl IntoIterator for Properties {
    type Item = (String, Value);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        Vec::from_iter(self.entries.into_iter().map(|entry| (entry.name, entry.value))).into_iter()
    }
}

/// The property that names a body's JMS class is left out, since it describes the other message's body.
impl<N: AsRef<str>, V: Into<Value>> Extend<(N, V)> for Properties {
    fn extend<I: IntoIterator<Item = (N, V)>>(&mut self, properties: I) {
        self.copy_in(properties.into_iter().filter(|(name, _)| name.as_ref() != KIND));
    }
}

impl<N: AsRef<str>, V: Into<Value>> FromIterator<(N, V)> for Properties {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(properties: I) -> Self {
        let mut all = Self::new();
        all.copy_in(properties);
        all
    }
}

impl PartialEq for Properties {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other)
    }
}

// The values are business data, which does not belong in a log.
impl fmt::Debug for Properties {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().fmt(f)
    }
}

impl fmt::Debug for PropertiesIter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.clone().map(|(name, _)| name)).finish()
    }
}
