//! Carries properties through two message handles, which a link makes once and reuses.

use mqi_sys::*;

use super::Link;
use crate::types::{Ccsid, Error, Message, Properties, Reason, Result, Value, Verb};

const FIRST_VALUE_ROOM: usize = 1024;

#[derive(Default)]
pub(crate) struct PropertyHandles {
    incoming: Option<MQHMSG>,
    outgoing: Option<Outgoing>,
    name: Vec<u8>,
    value: Vec<u8>,
}

/// The handle for puts, and what it holds, so that only changes cost a call.
struct Outgoing {
    handle: MQHMSG,
    checks_names: bool,
    held: Vec<(String, Value)>,
}

impl PropertyHandles {
    /// The handle to get with, if the `MQGMO_*` bits ask for one.
    pub(crate) fn incoming(&mut self, link: Link, flags: MQLONG) -> Result<MQHMSG> {
        match self.incoming {
            _ if flags & MQGMO_PROPERTIES_IN_HANDLE == 0 => Ok(MQHM_NONE),
            Some(handle) => Ok(handle),
            None => {
                self.name.resize(MQ_MAX_PROPERTY_NAME_LENGTH as usize + 1, 0);
                self.value.resize(FIRST_VALUE_ROOM, 0);
                Ok(*self.incoming.insert(link.create_message_handle(true)?))
            }
        }
    }

    /// Reads a handle that a get has filled, reusing the strings that the message already has.
    pub(crate) fn read(&mut self, link: Link, handle: MQHMSG, message: &mut Message) -> Result<()> {
        message.properties.receive(&message.descriptor, |add| match handle {
            MQHM_NONE => Ok(()),
            _ => link.read_properties(handle, &mut self.name, &mut self.value, |name, kind, ccsid, bytes| {
                add(&String::from_utf8_lossy(name), &|value| decode(kind, ccsid, bytes, value));
            }),
        })
    }

    /// The handle to put with.
    pub(crate) fn write(&mut self, link: Link, properties: &Properties) -> Result<MQHMSG> {
        if properties.is_empty() { Ok(MQHM_NONE) } else { self.update(link, properties) }
    }

    fn update(&mut self, link: Link, wanted: &Properties) -> Result<MQHMSG> {
        if let Some(unsuitable) = self.outgoing.take_if(|outgoing| !outgoing.differs_only_in_values(wanted)) {
            link.delete_message_handle(unsuitable.handle)?;
        }
        let outgoing = match &mut self.outgoing {
            Some(outgoing) => outgoing,
            empty => {
                let checks_names = !wanted.has_received();
                empty.insert(Outgoing {
                    handle: link.create_message_handle(checks_names)?,
                    checks_names,
                    held: Vec::new(),
                })
            }
        };
        let handle = outgoing.handle;
        outgoing.copy_changes(link, wanted).map(|()| handle).inspect_err(|_| {
            // What it holds is no longer known, and must not leak into the next message.
            drop(link.delete_message_handle(handle));
            self.outgoing = None;
        })
    }

    pub(crate) fn release(&mut self, link: Link) {
        let outgoing = self.outgoing.take().map(|outgoing| outgoing.handle);
        for handle in [self.incoming.take(), outgoing].into_iter().flatten() {
            // MQDISC, which follows, frees it if this cannot.
            drop(link.delete_message_handle(handle));
        }
    }
}

impl Outgoing {
    /// MQ finds a property by its name, so it cannot change the second of two that share one.
    fn differs_only_in_values(&self, wanted: &Properties) -> bool {
        self.checks_names != wanted.has_received()
            && !wanted.has_repeats()
            && self.held.iter().map(|(name, _)| name).eq(wanted.to_put().map(|(name, ..)| name))
    }

    fn copy_changes(&mut self, link: Link, wanted: &Properties) -> Result<()> {
        for (index, (name, value, is_repeat)) in wanted.to_put().enumerate() {
            match (self.held.get_mut(index).map(|(_, old)| old), value) {
                // Floats are always set, because 0.0 equals -0.0.
                (Some(old), new) if old == new && !matches!(new, Value::F32(_) | Value::F64(_)) => continue,
                (Some(Value::Text(old)), Value::Text(new)) => old.clone_from(new),
                (Some(old), new) => *old = new.clone(),
                (None, new) => self.held.push((name.to_owned(), new.clone())),
            }
            let place = if is_repeat { MQSMPO_APPEND_PROPERTY } else { MQSMPO_SET_FIRST };
            set(link, self.handle, place, name, value)
                .map_err(|error| error.on(format_args!("the property {name:?}")))?;
        }
        Ok(())
    }
}

fn set(link: Link, handle: MQHMSG, place: MQLONG, name: &str, value: &Value) -> Result<()> {
    let warning = match value {
        Value::Null => link.set_property(handle, place, name, MQTYPE_NULL, &()),
        Value::Bool(flag) => link.set_property(handle, place, name, MQTYPE_BOOLEAN, &MQLONG::from(*flag)),
        Value::I8(number) => link.set_property(handle, place, name, MQTYPE_INT8, number),
        Value::I16(number) => link.set_property(handle, place, name, MQTYPE_INT16, number),
        Value::I32(number) => link.set_property(handle, place, name, MQTYPE_INT32, number),
        Value::I64(number) => link.set_property(handle, place, name, MQTYPE_INT64, number),
        Value::F32(number) => link.set_property(handle, place, name, MQTYPE_FLOAT32, number),
        Value::F64(number) => link.set_property(handle, place, name, MQTYPE_FLOAT64, number),
        Value::Text(text) => link.set_property(handle, place, name, MQTYPE_STRING, text.as_bytes()),
        Value::Bytes(bytes) => link.set_property(handle, place, name, MQTYPE_BYTE_STRING, bytes.as_slice()),
    }?;
    if warning == Reason::NONE { Ok(()) } else { Err(Error::call(Verb::MQSETMP, warning)) }
}

/// Whatever cannot be read as its stated type is kept as its bytes.
fn decode(kind: MQLONG, ccsid: Ccsid, bytes: &[u8], value: &mut Value) {
    let typed = match kind {
        MQTYPE_NULL => Some(Value::Null),
        MQTYPE_BOOLEAN => Some(Value::Bool(bytes.iter().any(|&byte| byte != 0))),
        MQTYPE_INT8 => bytes.try_into().ok().map(i8::from_ne_bytes).map(Value::I8),
        MQTYPE_INT16 => bytes.try_into().ok().map(i16::from_ne_bytes).map(Value::I16),
        MQTYPE_INT32 => bytes.try_into().ok().map(i32::from_ne_bytes).map(Value::I32),
        MQTYPE_INT64 => bytes.try_into().ok().map(i64::from_ne_bytes).map(Value::I64),
        MQTYPE_FLOAT32 => bytes.try_into().ok().map(f32::from_ne_bytes).map(Value::F32),
        MQTYPE_FLOAT64 => bytes.try_into().ok().map(f64::from_ne_bytes).map(Value::F64),
        MQTYPE_STRING if ccsid == Ccsid::UTF_8 => match value {
            Value::Text(old) if old.as_bytes() == bytes => return,
            Value::Text(old) => str::from_utf8(bytes).ok().map(|text| {
                old.clear();
                old.push_str(text);
                Value::Text(std::mem::take(old))
            }),
            _ => str::from_utf8(bytes).ok().map(Value::from),
        },
        MQTYPE_STRING => ccsid.decode(bytes).ok().map(|text| text.into_owned().into()),
        _ => None,
    };
    *value = typed.unwrap_or_else(|| bytes.into());
}
