//! Object attributes, kept by selector so that MQINQ, MQSET, PCF and MQSC share them.

#[rustfmt::skip]
mod table;

use std::collections::BTreeMap;

use mqi_sys::*;

pub(crate) use self::table::Kind;
use self::table::{FIXED, INERT, NOT_KEPT, QUEUE, Row, TABLE, Values};
use crate::field;
use crate::wire::Attribute;

pub(crate) const DEFAULT_MAX_MESSAGE_LENGTH: usize = 4 << 20;

impl Kind {
    pub(crate) const QUEUES: [(Self, MQLONG); 4] = [
        (Self::Local, MQQT_LOCAL),
        (Self::Model, MQQT_MODEL),
        (Self::Alias, MQQT_ALIAS),
        (Self::Remote, MQQT_REMOTE),
    ];

    fn rows(self) -> impl Iterator<Item = &'static Row> {
        TABLE.iter().filter(move |row| row.2 & self as u16 != 0)
    }

    /// The MQOT_* value within which names are unique, and the selector of the name.
    pub(crate) fn naming(self) -> (MQLONG, MQLONG) {
        match self {
            Self::Local | Self::Model | Self::Alias | Self::Remote => (MQOT_Q, MQCA_Q_NAME),
            Self::QueueManager => (MQOT_Q_MGR, MQCA_Q_MGR_NAME),
            Self::Topic => (MQOT_TOPIC, MQCA_TOPIC_NAME),
            Self::Channel => (MQOT_CHANNEL, pcf::MQCACH_CHANNEL_NAME),
            Self::AuthInfo => (MQOT_AUTH_INFO, MQCA_AUTH_INFO_NAME),
            Self::Subscription => (MQOT_NONE, pcf::MQCACF_SUB_NAME),
        }
    }
}

impl Values {
    /// Reads a value as MQSC writes it. The error says what was expected.
    fn parse(&self, text: &str) -> Result<Attribute, String> {
        let word = |words: &[(&str, MQLONG)]| words.iter().find(|word| word.0 == text).map(|word| word.1);
        let value = match self {
            Self::Text(_) | Self::Name(_) => Some(Attribute::Text(text.trim_end().to_owned())),
            Self::Word(words) => word(words).map(Attribute::Integer),
            Self::Number(_, _, words) => {
                word(words).or_else(|| text.parse().ok().filter(|n| *n >= 0)).map(Attribute::Integer)
            }
            Self::Switch => text.parse().ok().map(Attribute::Integer),
        };
        value.filter(|value| self.allows(value)).ok_or_else(|| self.expected())
    }

    fn allows(&self, value: &Attribute) -> bool {
        let is_word = |words: &[(&str, MQLONG)], value| words.iter().any(|word| word.1 == value);
        match (self, value) {
            (Self::Name(_), Attribute::Text(text)) if !text.is_empty() && !field::is_object_name(text) => {
                false
            }
            (Self::Text(width) | Self::Name(width), Attribute::Text(text)) => text.len() <= *width as usize,
            (Self::Word(words), Attribute::Integer(value)) => is_word(words, *value),
            (Self::Number(low, high, words), Attribute::Integer(value)) => {
                (low..=high).contains(&value) || is_word(words, *value)
            }
            (Self::Switch, Attribute::Integer(value)) => (0..=1).contains(value),
            _ => false,
        }
    }

    fn expected(&self) -> String {
        let list = |words: &[(&str, MQLONG)]| Vec::from_iter(words.iter().map(|word| word.0.to_owned()));
        match self {
            Self::Text(width) => format!("at most {width} bytes"),
            Self::Name(width) => format!("a name of at most {width} letters, digits and . / _ %"),
            Self::Word(words) => list(words).join(" or "),
            Self::Number(low, high, words) => {
                [vec![format!("a number from {low} to {high}")], list(words)].concat().join(" or ")
            }
            Self::Switch => "no value".to_owned(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Attributes {
    pub kind: Kind,
    values: BTreeMap<MQLONG, Attribute>,
}

impl Attributes {
    /// An object with IBM's defaults.
    pub(crate) fn new(kind: Kind, name: &str) -> Self {
        let default = |row: &Row| (row.1, row.3.parse(row.4).expect("a default is one of its row's values"));
        let mut object = Self { kind, values: kind.rows().map(default).collect() };
        if let Some(&(_, queue_type)) = Kind::QUEUES.iter().find(|queue| queue.0 == kind) {
            object.set_integer(MQIA_Q_TYPE, queue_type);
        }
        object.set_text(kind.naming().1, name);
        object.stamp([MQCA_CREATION_DATE, MQCA_CREATION_TIME]);
        object.touch();
        object
    }

    /// A new object with all that an administrator can set copied from `pattern`.
    pub(crate) fn like(kind: Kind, name: &str, pattern: &Self) -> Self {
        let mut object = Self::new(kind, name);
        let settable = kind.rows().filter(|row| row.2 & FIXED == 0);
        object.values.extend(settable.filter_map(|row| Some((row.1, pattern.get(row.1)?.clone()))));
        object
    }

    /// Notes that the definition has just changed.
    pub(crate) fn touch(&mut self) {
        self.stamp([MQCA_ALTERATION_DATE, MQCA_ALTERATION_TIME]);
    }

    fn stamp(&mut self, selectors: [MQLONG; 2]) {
        for (selector, format) in selectors.into_iter().zip(["%Y-%m-%d", "%H.%M.%S"]) {
            let now = Attribute::Text(jiff::Timestamp::now().strftime(format).to_string());
            self.values.entry(selector).and_modify(|value| *value = now);
        }
    }

    /// Applies one MQSC parameter. Returns false if MQ would act on it and the stub does not.
    pub(crate) fn set_keyword(&mut self, keyword: &str, value: Option<&str>) -> Result<bool, String> {
        let is_row = |row: &&Row| {
            row.0 == keyword || (matches!(row.3, Values::Switch) && keyword.strip_prefix("NO") == Some(row.0))
        };
        let Some(Row(name, selector, flags, values, default)) = self.kind.rows().find(is_row) else {
            let mut accepted = NOT_KEPT.iter().filter(|list| list.0 & self.kind as u16 != 0);
            return match accepted.any(|list| list.1.split(' ').any(|word| word == keyword)) {
                true => Ok(value.is_none_or(|value| ["", "NONE", "QMGR"].contains(&value.trim()))),
                false => Err(format!("this type of object has no attribute {keyword}")),
            };
        };
        let value = match (values, value) {
            _ if flags & FIXED != 0 => return Err(format!("only the queue manager sets {keyword}")),
            (Values::Switch, None) => Ok(Attribute::Integer((keyword == *name).into())),
            (Values::Switch, Some(_)) | (_, None) => Err(values.expected()),
            (_, Some(text)) => values.parse(text),
        };
        let value = value.map_err(|expected| format!("{keyword} takes {expected}"))?;
        let acts = flags & INERT == 0 || values.parse(default).as_ref() == Ok(&value);
        self.set(*selector, value);
        Ok(acts)
    }

    /// Whether an administrator may give the attribute this value. `None` if it is not theirs to set.
    pub(crate) fn accepts(&self, selector: MQLONG, value: &Attribute) -> Option<bool> {
        self.kind.rows().find(|row| row.1 == selector && row.2 & FIXED == 0).map(|row| row.3.allows(value))
    }

    pub(crate) fn name(&self) -> &str {
        self.text(self.kind.naming().1)
    }

    pub(crate) fn get(&self, selector: MQLONG) -> Option<&Attribute> {
        self.values.get(&selector)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (MQLONG, &Attribute)> {
        self.values.iter().map(|(&selector, value)| (selector, value))
    }

    /// Zero where the object has no such attribute.
    pub(crate) fn integer(&self, selector: MQLONG) -> MQLONG {
        if let Some(Attribute::Integer(value)) = self.get(selector) { *value } else { 0 }
    }

    /// Empty where the object has no such attribute.
    pub(crate) fn text(&self, selector: MQLONG) -> &str {
        if let Some(Attribute::Text(value)) = self.get(selector) { value } else { "" }
    }

    pub(crate) fn set(&mut self, selector: MQLONG, value: Attribute) {
        self.values.insert(selector, value);
    }

    pub(crate) fn set_integer(&mut self, selector: MQLONG, value: MQLONG) {
        self.set(selector, Attribute::Integer(value));
    }

    pub(crate) fn set_text(&mut self, selector: MQLONG, value: &str) {
        self.set(selector, Attribute::Text(value.to_owned()));
    }
}

/// Whether some type of queue has the attribute.
pub(crate) fn is_queue_selector(selector: MQLONG) -> bool {
    TABLE.iter().any(|row| row.1 == selector && row.2 & QUEUE != 0)
}

/// The width of a character attribute.
pub(crate) fn text_width(selector: MQLONG) -> Option<usize> {
    match TABLE.iter().find(|row| row.1 == selector)?.3 {
        Values::Text(width) | Values::Name(width) => Some(width as usize),
        _ => None,
    }
}
