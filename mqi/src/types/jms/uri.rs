use std::fmt;
use std::str::FromStr;

use crate::types::{Address, Destination, Error, Result, TopicName};

/// A JMS destination: `queue://QM1/ORDERS?targetClient=1`, `queue:///ORDERS` or `topic://prices/EUR`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uri {
    /// The queue, or the topic string.
    pub destination: Destination,
    /// The names and values after the `?`.
    pub options: Vec<(String, String)>,
}

impl Uri {
    /// A destination with no options.
    pub fn new(destination: impl Into<Destination>) -> Self {
        Self { destination: destination.into(), options: Vec::new() }
    }

    /// The value of an option, in whatever case its name is written.
    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| &**value)
    }

    /// Whether the program that reads it is not a JMS one, and so must get no MQRFH2.
    pub fn wants_no_header(&self) -> bool {
        self.option("targetClient").is_some_and(|client| client.trim() == "1")
    }
}

impl FromStr for Uri {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let invalid = || {
            Error::invalid(format_args!(
                "{text:?} is not a JMS destination, such as queue:///ORDERS or topic://prices"
            ))
        };
        let (scheme, rest) = text.trim().split_once("://").ok_or_else(invalid)?;
        let option = |pair: &str| {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            (name.trim().to_owned(), value.to_owned())
        };
        // In a topic, a `?` with no option after it is part of the name.
        let has_options =
            |(_, options): &(&str, &str)| options.contains('=') || !scheme.eq_ignore_ascii_case("topic");
        let (name, options) = rest.rsplit_once('?').filter(has_options).unwrap_or((rest, ""));
        let options = options.split('&').filter(|pair| !pair.is_empty()).map(option).collect();
        let destination = match (&*scheme.to_ascii_lowercase(), name.split_once('/')) {
            ("queue", Some((queue_manager, queue))) if !queue.is_empty() => {
                Address::remote(queue, queue_manager).into()
            }
            ("topic", _) if !name.is_empty() => TopicName::from(name).into(),
            _ => return Err(invalid()),
        };
        Ok(Self { destination, options })
    }
}

impl fmt::Display for Uri {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.destination {
            Destination::Queue(address) => {
                write!(f, "queue://{}/{}", address.queue_manager(), address.queue())
            }
            Destination::Topic(topic) => write!(f, "topic://{}", topic.label()),
        }?;
        let mut separators = ['?'].into_iter().chain(std::iter::repeat('&'));
        self.options
            .iter()
            .zip(&mut separators)
            .try_for_each(|((name, value), separator)| write!(f, "{separator}{name}={value}"))
    }
}
