//! Properties as the XML folders of an MQRFH2.

use mqi_sys::MQRC_RFH_FORMAT_ERROR;
use quick_xml::Reader;
use quick_xml::escape::{partial_escape, unescape};
use quick_xml::events::{BytesStart, Event};

use crate::PropertyValue;
use crate::property::Property;
use crate::reason::{Result, explain};

/// The folders that hold properties without saying `content='properties'`.
const PROPERTY_FOLDERS: [&str; 15] = [
    "ibm",
    "ibm_rfp",
    "jms",
    "mcd",
    "mq",
    "mqema",
    "mqext",
    "mqps",
    "mq_svc",
    "mqtt",
    "mq_usr",
    "sib",
    "sib_context",
    "sib_usr",
    "usr",
];
const MAX_DEPTH: usize = 64;

/// The properties in a folder, or `None` if it is not a property folder.
pub(crate) fn read(folder: &str) -> Result<Option<Vec<Property>>> {
    let start_tag = folder.trim_start().trim_start_matches('<').split('>').next().unwrap_or_default();
    let name = start_tag.split([' ', '/']).next().unwrap_or_default();
    if !PROPERTY_FOLDERS.contains(&name) && !start_tag.replace('"', "'").contains("content='properties'") {
        return Ok(None);
    }
    let malformed =
        |problem| explain(MQRC_RFH_FORMAT_ERROR, format_args!("the MQRFH2 folder {name}: {problem}"));
    read_leaves(folder).map(Some).map_err(malformed)
}

/// Each element with no other inside it is a property, which is named by its path.
fn read_leaves(folder: &str) -> Result<Vec<Property>, Box<dyn std::error::Error>> {
    let mut reader = Reader::from_str(folder);
    reader.config_mut().expand_empty_elements = true;
    let (mut path, mut leaf_text, mut properties) = (Vec::new(), None, Vec::new());
    loop {
        match reader.read_event()? {
            Event::Start(_) if path.len() == MAX_DEPTH => return Err("it is nested too deeply".into()),
            Event::Start(element) => {
                path.push(element);
                leaf_text = Some(String::new());
            }
            Event::Text(part) => leaf_text.iter_mut().for_each(|text| text.push_str(&part)),
            Event::GeneralRef(name) => {
                let character = unescape(&format!("&{};", &*name))?.into_owned();
                leaf_text.iter_mut().for_each(|text| text.push_str(&character));
            }
            Event::End(_) => {
                let name = Vec::from_iter(path.iter().map(|element| element.name().0)).join(".");
                if let (Some(text), Some(element), false) = (leaf_text.take(), path.pop(), path.is_empty()) {
                    let value =
                        read_value(&element, &text).ok_or_else(|| format!("{name} does not fit its type"))?;
                    properties.push(Property::new(&name, value));
                }
            }
            Event::Eof if path.is_empty() => return Ok(properties),
            _ => return Err("it holds more than elements and text, or is cut short".into()),
        }
    }
}

fn read_value(element: &BytesStart<'_>, text: &str) -> Option<PropertyValue> {
    let attribute = |name| Some(element.try_get_attribute(name).ok()??.value.to_lowercase());
    if matches!(attribute("xsi:nil").as_deref(), Some("true" | "1")) {
        return Some(PropertyValue::Null);
    }
    let token = text.trim();
    Some(match attribute("dt").as_deref().unwrap_or("string") {
        "string" => PropertyValue::String(text.to_owned()),
        "boolean" => PropertyValue::Boolean(["0", "1"].iter().position(|&digit| digit == token)? == 1),
        "bin.hex" => PropertyValue::Bytes(hex::decode(token).ok()?),
        "i1" => PropertyValue::Int8(token.parse().ok()?),
        "i2" => PropertyValue::Int16(token.parse().ok()?),
        "i4" => PropertyValue::Int32(token.parse().ok()?),
        "i8" | "int" => PropertyValue::Int64(token.parse().ok()?),
        "r4" => PropertyValue::Float32(token.parse().ok()?),
        "r8" => PropertyValue::Float64(token.parse().ok()?),
        _ => return None,
    })
}

/// One folder for each first part of a name, in order of appearance.
pub(crate) fn write(properties: &[Property]) -> Vec<String> {
    let mut folders = Vec::<(String, String)>::new();
    for property in properties {
        let name = property.qualified_name();
        let mut parts = name.split('.');
        let (folder, leaf) = (parts.next().unwrap_or_default(), parts.next_back().unwrap_or_default());
        let xml = parts.rfold(write_element(leaf, &property.value), |inner, group| {
            format!("<{group}>{inner}</{group}>")
        });
        match folders.iter_mut().find(|(name, _)| name == folder) {
            Some((_, content)) => content.push_str(&xml),
            None => folders.push((folder.to_owned(), xml)),
        }
    }
    let enclose = |(name, content): (String, String)| {
        let marker = if PROPERTY_FOLDERS.contains(&name.as_str()) { "" } else { " content='properties'" };
        format!("<{name}{marker}>{content}</{name}>")
    };
    folders.into_iter().map(enclose).collect()
}

fn write_element(name: &str, value: &PropertyValue) -> String {
    let (data_type, text) = match value {
        PropertyValue::Null => return format!("<{name} xsi:nil='true'></{name}>"),
        PropertyValue::String(text) => return format!("<{name}>{}</{name}>", partial_escape(text)),
        PropertyValue::Boolean(value) => ("boolean", u8::from(*value).to_string()),
        PropertyValue::Bytes(value) => ("bin.hex", hex::encode_upper(value)),
        PropertyValue::Int8(value) => ("i1", value.to_string()),
        PropertyValue::Int16(value) => ("i2", value.to_string()),
        PropertyValue::Int32(value) => ("i4", value.to_string()),
        PropertyValue::Int64(value) => ("i8", value.to_string()),
        PropertyValue::Float32(value) => ("r4", format!("{value:E}")),
        PropertyValue::Float64(value) => ("r8", format!("{value:E}")),
    };
    format!("<{name} dt='{data_type}'>{text}</{name}>")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_survives_the_round_trip() {
        use PropertyValue::*;
        let values = [
            Null,
            Boolean(true),
            Bytes(vec![0, 255]),
            Int8(-1),
            Int64(i64::MIN),
            Float32(0.1),
            String(" <&é> ".into()),
        ];
        for name in ["plain", "usr.a.b", "own.folder", "mq_usr.a", "sib.a"] {
            let properties = values.clone().map(|value| Property::new(name, value));
            assert_eq!(read(&write(&properties)[0]), Ok(Some(properties.to_vec())));
        }
    }

    #[test]
    fn only_property_folders_are_read_and_checked() {
        assert_eq!(read("<mq_usr><a>b</a></mq_usr>").unwrap().unwrap()[0].name, "mq_usr.a");
        assert_eq!(read("<psc><Command>broken"), Ok(None));
        assert_eq!(read("<usr><n dt='i1'>300</n></usr>"), Err(MQRC_RFH_FORMAT_ERROR));
        assert_eq!(read("<usr><n></usr>"), Err(MQRC_RFH_FORMAT_ERROR));
    }
}
