use std::borrow::Cow;

use mqi_sys::*;

use super::{Message, Properties};
use crate::types::Ccsid;

const BYTES: &MQMD = &MQMD::DEFAULT;
const TEXT: &MQMD = &MQMD { Format: MQFMT_STRING, CodedCharSetId: Ccsid::UTF_8.0, ..MQMD::DEFAULT };
const NO_PROPERTIES: &Properties = &Properties::new();

/// What can be put without being copied: text, bytes or a [`Message`].
pub trait Payload {
    #[doc(hidden)]
    fn parts(&self) -> Parts<'_>;
}

// Nameable by no other crate, which keeps `Payload` sealed.
#[allow(unreachable_pub, missing_docs)]
pub struct Parts<'a> {
    pub(crate) descriptor: &'a MQMD,
    pub(crate) body: &'a [u8],
    pub(crate) properties: &'a Properties,
}

impl Parts<'_> {
    /// Whether properties may be added. MQ's own servers and bridges would find an MQRFH2 in their way.
    pub(crate) fn takes_more_properties(&self) -> bool {
        !self.properties.must_stay_empty
            && !matches!(
                self.descriptor.Format,
                MQFMT_ADMIN | MQFMT_PCF | MQFMT_CICS | MQFMT_IMS | MQFMT_IMS_VAR_STRING
            )
    }
}

impl Payload for Message {
    fn parts(&self) -> Parts<'_> {
        Parts { descriptor: &self.descriptor, body: &self.body, properties: &self.properties }
    }
}

impl<T: Payload + ?Sized> Payload for &T {
    fn parts(&self) -> Parts<'_> {
        T::parts(self)
    }
}

macro_rules! payloads {
    ($descriptor:ident: $($type:ty),*) => {$(
        impl Payload for $type {
            fn parts(&self) -> Parts<'_> {
                Parts { descriptor: $descriptor, body: self[..].as_ref(), properties: NO_PROPERTIES }
            }
        }
    )*};
}

macro_rules! messages {
    ($descriptor:ident as $owned:ty: $($type:ty),*) => {$(
        impl From<$type> for Message {
            fn from(body: $type) -> Self {
                Self::with_descriptor($descriptor, <$owned>::from(body).into())
            }
        }
    )*};
}

payloads!(TEXT: str, String, Cow<'_, str>);
payloads!(BYTES: [u8], Vec<u8>);
messages!(TEXT as String: &str, String, &String, Cow<'_, str>);
messages!(BYTES as Vec<u8>: &[u8], Vec<u8>);

impl<const N: usize> Payload for [u8; N] {
    fn parts(&self) -> Parts<'_> {
        self.as_slice().parts()
    }
}

impl<const N: usize> From<&[u8; N]> for Message {
    fn from(body: &[u8; N]) -> Self {
        body.as_slice().into()
    }
}
