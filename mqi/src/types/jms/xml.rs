//! The XML of a map or a stream: `<map><elt name="size" dt='i4'>7</elt></map>`.

use std::borrow::Cow;
use std::fmt::Write;

use quick_xml::Reader;
use quick_xml::escape::{escape, partial_escape, unescape};
use quick_xml::events::{BytesStart, Event};

use super::Item;
use crate::types::{Result, Value};

const MOST_ITEMS: usize = 1_000_000;

/// What is wrong. It never quotes the body.
type Problem = &'static str;

pub(super) fn write<'a>(root: &str, items: impl Iterator<Item = (Option<&'a str>, &'a Item)>) -> String {
    // As JMS does, this leaves a carriage return as it is.
    let plain = |escaped: Cow<'_, str>| escaped.replace("&#13;", "\r");
    let mut xml = format!("<{root}>");
    for (name, item) in items {
        let name = name.map(|name| format!(" name=\"{}\"", plain(escape(name)))).unwrap_or_default();
        let (attribute, text) = describe(item);
        _ = write!(xml, "<elt{name}{attribute}>{}</elt>", plain(partial_escape(text)));
    }
    xml + "</" + root + ">"
}

fn describe(item: &Item) -> (&'static str, Cow<'_, str>) {
    let as_java = |float: String| float.replace("inf", "Infinity");
    let (attribute, text) = match item {
        Item::Value(Value::Text(text)) => return ("", text.into()),
        Item::Char(character) => {
            (if character.len_utf16() == 1 { " dt='char'" } else { "" }, character.to_string())
        }
        Item::Value(Value::Null) => (" xsi:nil='true'", String::new()),
        Item::Value(Value::Bool(truth)) => (" dt='boolean'", u8::from(*truth).to_string()),
        Item::Value(Value::Bytes(bytes)) => (" dt='bin.hex'", hex::encode_upper(bytes)),
        Item::Value(Value::I8(number)) => (" dt='i1'", number.to_string()),
        Item::Value(Value::I16(number)) => (" dt='i2'", number.to_string()),
        Item::Value(Value::I32(number)) => (" dt='i4'", number.to_string()),
        Item::Value(Value::I64(number)) => (" dt='i8'", number.to_string()),
        Item::Value(Value::F32(number)) => (" dt='r4'", as_java(format!("{number:?}"))),
        Item::Value(Value::F64(number)) => (" dt='r8'", as_java(format!("{number:?}"))),
    };
    (attribute, text.into())
}

/// Gives each item and its name. An old sender names the element itself, in place of `elt`.
pub(super) fn read(root: &str, xml: &str) -> Result<Vec<(String, Item)>, String> {
    let mut reader = Reader::from_str(xml.trim_end_matches('\0'));
    reader.config_mut().expand_empty_elements = true;
    read_items(root, &mut reader)
        .map_err(|problem| format!("{problem}, near byte {}", reader.buffer_position()))
}

fn read_items(root: &str, reader: &mut Reader<&[u8]>) -> Result<Vec<(String, Item)>, Problem> {
    let mut items = Vec::new();
    match next_tag(reader)? {
        Event::Start(start) if start.name().0 == root => {}
        Event::Eof => return Ok(items),
        _ => return Err("it does not start with the element of its kind"),
    }
    loop {
        match next_tag(reader)? {
            Event::Start(_) if items.len() == MOST_ITEMS => return Err("it has more than 1,000,000 items"),
            Event::Start(start) => items.push(read_item(&start, read_text(reader)?)?),
            Event::End(_) if next_tag(reader)? == Event::Eof => return Ok(items),
            _ => return Err("it does not end with its last element"),
        }
    }
}

fn next<'a>(reader: &mut Reader<&'a [u8]>) -> Result<Event<'a>, Problem> {
    reader.read_event().map_err(|_| "it is not well-formed XML")
}

fn next_tag<'a>(reader: &mut Reader<&'a [u8]>) -> Result<Event<'a>, Problem> {
    loop {
        match next(reader)? {
            Event::Text(text) if text.trim().is_empty() => {}
            Event::Decl(_) | Event::Comment(_) => {}
            Event::DocType(_) => return Err("it has a document type, which could define entities"),
            event => return Ok(event),
        }
    }
}

fn resolve(escaped: &str) -> Result<Cow<'_, str>, Problem> {
    unescape(escaped).map_err(|_| "it has an entity that XML does not define")
}

/// Reads up to the end of an item. Line ends stay as they are.
fn read_text(reader: &mut Reader<&[u8]>) -> Result<String, Problem> {
    let mut text = String::new();
    loop {
        match next(reader)? {
            Event::Text(part) => text.push_str(&part),
            Event::CData(part) => text.push_str(&part),
            Event::GeneralRef(name) => text.push_str(&resolve(&format!("&{};", &*name))?),
            Event::End(_) => return Ok(text),
            _ => return Err("an item holds more than text"),
        }
    }
}

fn read_item(start: &BytesStart<'_>, text: String) -> Result<(String, Item), Problem> {
    let (mut name, mut kind) = (start.name().0.to_owned(), "string".to_owned());
    let mut is_null = false;
    // Looking for repeated attributes would take quadratic time.
    for attribute in start.attributes().with_checks(false) {
        let attribute = attribute.map_err(|_| "an attribute is not well-formed")?;
        let value = resolve(&attribute.value)?;
        match attribute.key.0 {
            "name" => name = value.into_owned(),
            "dt" => kind = value.to_ascii_lowercase(),
            "xsi:nil" => is_null = matches!(&*value, "true" | "1"),
            _ => {}
        }
    }
    let item = if is_null { Some(Value::Null.into()) } else { parse(&kind, text) };
    Ok((name, item.ok_or("an item does not fit its type")?))
}

fn parse(kind: &str, text: String) -> Option<Item> {
    let token = text.trim();
    Some(match kind {
        "string" => text.into(),
        "char" => text.parse::<char>().ok()?.into(),
        "boolean" => (["0", "1", "false", "true"].iter().position(|known| *known == token)? % 2 == 1).into(),
        "bin.hex" => hex::decode(token).ok()?.into(),
        "i1" => token.parse::<i8>().ok()?.into(),
        "i2" => token.parse::<i16>().ok()?.into(),
        "i4" => token.parse::<i32>().ok()?.into(),
        "i8" | "int" => token.parse::<i64>().ok()?.into(),
        "r4" => token.parse::<f32>().ok()?.into(),
        "r8" => token.parse::<f64>().ok()?.into(),
        _ => return None,
    })
}
