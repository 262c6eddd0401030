//! The few character sets that the stub converts between.

use anyxml_encoding::{IBM037, IBM500, find_decoder, find_encoder};
use mqi_sys::MQLONG;

pub(crate) const UTF_8: MQLONG = 1208;
pub(crate) const LATIN_1: MQLONG = 819;

#[derive(Clone, Copy)]
pub(crate) enum CodePage {
    Utf8,
    Latin1,
    Ebcdic(&'static str),
}

impl CodePage {
    pub(crate) fn of(ccsid: MQLONG) -> Option<Self> {
        match ccsid {
            UTF_8 => Some(Self::Utf8),
            LATIN_1 => Some(Self::Latin1),
            37 => Some(Self::Ebcdic(IBM037)),
            500 => Some(Self::Ebcdic(IBM500)),
            _ => None,
        }
    }

    pub(crate) fn decode(self, bytes: &[u8]) -> Option<String> {
        match self {
            Self::Utf8 => String::from_utf8(bytes.to_vec()).ok(),
            Self::Latin1 => Some(bytes.iter().copied().map(char::from).collect()),
            Self::Ebcdic(name) => {
                // The decoder fills spare capacity, and wants room for one character of any size.
                let mut text = String::with_capacity(bytes.len() * 2 + 4);
                find_decoder(name)?.decode(bytes, &mut text, true).ok()?;
                Some(text)
            }
        }
    }

    pub(crate) fn encode(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Utf8 => Some(text.as_bytes().to_vec()),
            Self::Latin1 => text.chars().map(|c| u8::try_from(c).ok()).collect(),
            Self::Ebcdic(name) => {
                let mut bytes = vec![0; text.chars().count()];
                find_encoder(name)?.encode(text, &mut bytes, true).ok()?;
                Some(bytes)
            }
        }
    }
}
