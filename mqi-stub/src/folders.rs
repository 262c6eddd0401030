//! Properties as the XML folders of an MQRFH2.

use mqi_sys::MQRC_RFH_FORMAT_ERROR;
use roxmltree::{Document, Node};

use crate::PropertyValue;
use crate::property::Property;
use crate::reason::{Result, explain};

/// The folders that hold properties without saying `content='properties'`.
const PROPERTY_FOLDERS: [&str; 6] = ["jms", "mcd", "mq", "mqext", "mqps", "usr"];
const MAX_DEPTH: usize = 64;
/// Folders use the prefix `xsi` without declaring it.
const XSI: &str = "urn:xsi";

/// The properties in a folder, or `None` if it is not a property folder.
pub(crate) fn read(folder: &str) -> Result<Option<Vec<Property>>> {
    let start_tag = folder.trim_start().trim_start_matches('<').split('>').next().unwrap_or_default();
    let name = start_tag.split([' ', '/']).next().unwrap_or_default();
    if !PROPERTY_FOLDERS.contains(&name) && !start_tag.replace('"', "'").contains("content='properties'") {
        return Ok(None);
    }
    let malformed =
        |problem| explain(MQRC_RFH_FORMAT_ERROR, format_args!("the MQRFH2 folder {name}: {problem}"));
    let xml = format!("<folder xmlns:xsi='{XSI}'>{folder}</folder>");
    let document = Document::parse(&xml).map_err(|error| malformed(error.to_string()))?;
    let leaves =
        document.descendants().filter(|node| node.is_element() && node.first_element_child().is_none());
    let mut properties = Vec::new();
    for leaf in leaves {
        let elements = leaf.ancestors().filter(Node::is_element).take(MAX_DEPTH);
        let mut path: Vec<_> = elements.map(|node| node.tag_name().name()).collect();
        if path.len() == MAX_DEPTH {
            return Err(malformed("it is nested too deeply".into()));
        }
        path.pop();
        path.reverse();
        if path.len() > 1 {
            let name = path.join(".");
            let value = read_value(leaf).ok_or_else(|| malformed(format!("{name} does not fit its type")))?;
            properties.push(Property::new(&name, value));
        }
    }
    Ok(Some(properties))
}

fn read_value(element: Node<'_, '_>) -> Option<PropertyValue> {
    if matches!(element.attribute((XSI, "nil")), Some("true" | "1")) {
        return Some(PropertyValue::Null);
    }
    let text = element.text().unwrap_or_default();
    let token = text.trim();
    Some(match element.attribute("dt").unwrap_or("string").to_lowercase().as_str() {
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
        PropertyValue::String(text) => {
            return format!(
                "<{name}>{}</{name}>",
                text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
            );
        }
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
        for name in ["plain", "usr.a.b", "own.folder"] {
            let properties = values.clone().map(|value| Property::new(name, value));
            assert_eq!(read(&write(&properties)[0]), Ok(Some(properties.to_vec())));
        }
    }

    #[test]
    fn only_property_folders_are_read_and_checked() {
        assert_eq!(read("<psc><Command>broken"), Ok(None));
        assert_eq!(read("<usr><n dt='i1'>300</n></usr>"), Err(MQRC_RFH_FORMAT_ERROR));
        assert_eq!(read("<usr><n></usr>"), Err(MQRC_RFH_FORMAT_ERROR));
    }
}
