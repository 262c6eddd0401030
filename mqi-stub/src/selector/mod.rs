//! Message selectors: the SQL92 subset that JMS defines.

mod fields;
mod parse;

use std::cmp::Ordering;

use mqi_sys::*;

use crate::pattern::{Wildcard, is_like};
use crate::property::canonical_name;
use crate::reason::{Result, explain};
use crate::wire::Content;
use crate::{PropertyValue, Quirks};

#[derive(Clone, Default)]
pub(crate) struct Selector(Option<Expression>);

#[derive(Clone)]
enum Expression {
    Literal(Value),
    Property(String),
    /// A field of the descriptor, unless the message has this property in its place.
    Field(Option<&'static str>, fn(&MQMD) -> Value),
    /// A field, with the name by which the selector calls it.
    Named(String, Box<Self>),
    Not(Box<Self>),
    IsNull(Box<Self>),
    Like(Box<Self>, Vec<Wildcard>),
    Any(Vec<Self>),
    All(Vec<Self>),
    /// Holds if the left side orders against the right in one of these ways.
    Compare(Box<Self>, &'static [Ordering], Box<Self>),
    Arithmetic(Box<Self>, char, Box<Self>),
}

/// `Unknown` is SQL's NULL, which makes a comparison neither true nor false.
#[derive(Clone, PartialEq)]
enum Value {
    Unknown,
    Boolean(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    Bytes(Vec<u8>),
}

impl Selector {
    /// An empty selector selects everything.
    pub(crate) fn parse(text: &str, quirks: Quirks) -> Result<Self> {
        if text.trim().is_empty() {
            return Ok(Self(None));
        }
        let invalid =
            |problem| explain(MQRC_SELECTOR_SYNTAX_ERROR, format_args!("{problem} in the selector {text:?}"));
        parse::parse(text, quirks).map(|expression| Self(Some(expression))).map_err(invalid)
    }

    pub(crate) fn selects(&self, content: &Content) -> bool {
        self.0.as_ref().is_none_or(|expression| expression.evaluate(content) == Value::Boolean(true))
    }
}

fn property(content: &Content, name: &str) -> Option<Value> {
    let found = content.properties.iter().find(|property| property.name == canonical_name(name))?;
    Some((&found.value).into())
}

impl Expression {
    fn evaluate(&self, content: &Content) -> Value {
        let value = |expression: &Self| expression.evaluate(content);
        let truth = |expression: &Self| {
            if let Value::Boolean(truth) = value(expression) { Some(truth) } else { None }
        };
        let combine = |terms: &[Self], decisive: bool| {
            let truths: Vec<_> = terms.iter().map(truth).collect();
            if truths.contains(&Some(decisive)) {
                Some(decisive)
            } else {
                (!truths.contains(&None)).then_some(!decisive)
            }
        };
        let truth = match self {
            Self::Literal(value) => return value.clone(),
            Self::Field(twin, read) => {
                return twin.and_then(|name| property(content, name)).unwrap_or_else(|| read(&content.md));
            }
            Self::Named(_, field) => return value(field),
            Self::Property(name) => return property(content, name).unwrap_or(Value::Unknown),
            Self::Arithmetic(left, operator, right) => {
                return calculate(&value(left), *operator, &value(right)).unwrap_or(Value::Unknown);
            }
            Self::Not(inner) => truth(inner).map(|truth| !truth),
            Self::IsNull(inner) => Some(value(inner) == Value::Unknown),
            Self::Like(inner, pattern) => match value(inner) {
                Value::Unknown => None,
                other => Some(matches!(other, Value::Text(text) if is_like(&text, pattern))),
            },
            Self::Any(terms) => combine(terms, true),
            Self::All(terms) => combine(terms, false),
            Self::Compare(left, accepted, right) => compare(&value(left), accepted, &value(right)),
        };
        truth.map_or(Value::Unknown, Value::Boolean)
    }
}

impl From<&PropertyValue> for Value {
    fn from(value: &PropertyValue) -> Self {
        match value {
            PropertyValue::Boolean(value) => Self::Boolean(*value),
            PropertyValue::Bytes(value) => Self::Bytes(value.clone()),
            PropertyValue::Float32(value) => Self::Float((*value).into()),
            PropertyValue::Float64(value) => Self::Float(*value),
            PropertyValue::String(value) => Self::Text(value.clone()),
            other => other.as_integer().map_or(Self::Unknown, Self::Integer),
        }
    }
}

impl Value {
    fn as_float(&self) -> Option<f64> {
        match *self {
            Self::Integer(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            _ => None,
        }
    }
}

/// Values of unlike types compare as false, and only numbers have an order.
fn compare(left: &Value, accepted: &[Ordering], right: &Value) -> Option<bool> {
    let ordering = match (left, right) {
        (Value::Unknown, _) | (_, Value::Unknown) => return None,
        (Value::Integer(left), Value::Integer(right)) => Some(left.cmp(right)),
        (Value::Text(_), Value::Text(_))
        | (Value::Bytes(_), Value::Bytes(_))
        | (Value::Boolean(_), Value::Boolean(_)) => {
            let expected: &[_] =
                if left == right { &[Ordering::Equal] } else { &[Ordering::Less, Ordering::Greater] };
            return Some(accepted == expected);
        }
        _ => left.as_float().zip(right.as_float()).and_then(|(left, right)| left.partial_cmp(&right)),
    };
    Some(ordering.is_some_and(|ordering| accepted.contains(&ordering)))
}

fn calculate(left: &Value, operator: char, right: &Value) -> Option<Value> {
    if let (Value::Integer(left), Value::Integer(right)) = (left, right) {
        let operation = match operator {
            '+' => i64::checked_add,
            '-' => i64::checked_sub,
            '*' => i64::checked_mul,
            _ => i64::checked_div,
        };
        return operation(*left, *right).map(Value::Integer);
    }
    let (left, right) = (left.as_float()?, right.as_float()?);
    Some(Value::Float(match operator {
        '+' => left + right,
        '-' => left - right,
        '*' => left * right,
        _ => left / right,
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::property::Property;

    fn selects(selector: &str) -> Result<bool> {
        let properties = vec![
            Property::new("colour", PropertyValue::String("it's 5%".into())),
            Property::new("size", PropertyValue::Int16(7)),
            Property::new("urgent", PropertyValue::Boolean(true)),
        ];
        let content = Content {
            md: MQMD {
                Priority: 4,
                Persistence: MQPER_PERSISTENT,
                BackoutCount: 2,
                Format: MQFMT_STRING,
                MsgId: std::array::from_fn(|at| if at == 0 { 10 } else { 0 }),
                CorrelId: [0xAB; 24],
                PutDate: *b"19700102",
                PutTime: *b"00000012",
                ..MQMD::DEFAULT
            },
            body: Vec::new(),
            properties,
        };
        Selector::parse(selector, Quirks::default()).map(|selector| selector.selects(&content))
    }

    #[test]
    fn selects_as_sql_does() {
        for selector in [
            "colour = 'it''s 5%' and urgent",
            "usr.size BETWEEN 1 AND 2 * 3 + 1 AND NOT size <> 7.0",
            "colour LIKE '_t%!%' ESCAPE '!' AND colour NOT IN ('a', 'b')",
            "absent IS NULL AND (absent = 1 OR -size < -6)",
            "JMSPriority >= 4 AND Root.MQMD.Priority = 0x4 AND Root.MQMD.Format = 'MQSTR'",
            "size > -9223372036854775808 AND size > -9223372036854775808L AND size > -92233720368547758080.5",
            "size = 07 AND size = 7L AND size = 7. AND size = 70E-1 AND size = 7.0f AND 010 = 8 AND 0XaF = 175",
            "JMSDeliveryMode = 'PERSISTENT' AND JMSDeliveryMode = 2 AND JMSDeliveryMode <> 'NON_PERSISTENT'",
            "JMSTimestamp = 86400120 AND JMSExpiration = 0 AND JMSXDeliveryCount = 3 AND JMSRedelivered",
            "JMSMessageID = 'ID:0A' AND 'ID:0a00' = JMSMessageID AND JMSMessageID IN ('ID:0A') AND JMSXGroupID IS NULL",
            &format!("JMSCorrelationID = 'ID:{0}' AND Root.MQMD.CorrelId = 0X\"{0}\"", "AB".repeat(24)),
            "JMSCorrelationID LIKE 'ID:abab%' AND JMSCorrelationID LIKE '%a_%b'",
        ] {
            assert_eq!(selects(selector), Ok(true), "{selector}");
        }
        for selector in
            ["NOT absent = 1", "size = '7'", "Colour IS NOT NULL", "size / 0 = 1", "colour LIKE 'it'"]
        {
            assert_eq!(selects(selector), Ok(false), "{selector}");
        }
    }

    #[test]
    fn refuses_what_it_cannot_parse() {
        for selector in [
            "size =",
            "size == 7",
            "'open",
            "(size = 7",
            "size 7",
            "size = 09",
            "a = 0x\"ABC\"",
            "a = 0x\"\"",
            "Root.MQMD.Other = 1",
            &"(".repeat(99),
        ] {
            assert_eq!(selects(selector), Err(MQRC_SELECTOR_SYNTAX_ERROR), "{selector}");
        }
    }
}
