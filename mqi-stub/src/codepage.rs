//! The few character sets that the stub converts between.

use mqi_sys::MQLONG;

pub(crate) const UTF_8: MQLONG = 1208;
pub(crate) const LATIN_1: MQLONG = 819;

#[derive(Clone, Copy)]
pub(crate) enum CodePage {
    Utf8,
    Latin1,
}

impl CodePage {
    pub(crate) fn of(ccsid: MQLONG) -> Option<Self> {
        match ccsid {
            UTF_8 => Some(Self::Utf8),
            LATIN_1 => Some(Self::Latin1),
            _ => None,
        }
    }

    pub(crate) fn decode(self, bytes: &[u8]) -> Option<String> {
        match self {
            Self::Utf8 => String::from_utf8(bytes.to_vec()).ok(),
            Self::Latin1 => Some(bytes.iter().copied().map(char::from).collect()),
        }
    }

    pub(crate) fn encode(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Utf8 => Some(text.as_bytes().to_vec()),
            Self::Latin1 => text.chars().map(|c| u8::try_from(c).ok()).collect(),
        }
    }
}
