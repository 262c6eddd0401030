//! Turns a stored message into what a get returns: properties placed, data cut and converted.

use mqi::headers::ImsHeader;
use mqi::pcf::Pcf;
use mqi::{Ccsid, Encoding, Format, Layout};
use mqi_sys::*;

use super::groups;
use super::queue::AsPut;
use crate::chain::Chain;
use crate::reason::{Options, Reason, Result};
use crate::wire::{Content, Get};

/// Moves the properties of a message being put out of its MQRFH2 headers.
pub(super) fn absorb_properties(content: &mut Content) -> Result<Option<Box<AsPut>>> {
    if content.md.Format != MQFMT_RF_HEADER_2 {
        return Ok(None);
    }
    let mut chain = Chain::parse(&content.md, &content.body)?;
    let Some(mut properties) = chain.take_properties()? else { return Ok(None) };
    let (md, payload_length) = (content.md, chain.payload.len());
    let headers = content.body[..content.body.len() - payload_length].to_vec();
    let as_put = AsPut { md, headers, payload_length, properties: properties.len() };
    properties.retain(|property| content.properties.iter().all(|other| other.name != property.name));
    let unchanged = properties.len() == as_put.properties && !properties.is_empty();
    content.properties.splice(..0, properties);
    content.body = chain.assemble(&mut content.md, Ccsid::UTF_8, md.Encoding)?;
    Ok(unchanged.then(|| Box::new(as_put)))
}

/// Returns the content's length before it was cut, and the warning that goes with it.
pub(super) fn present(
    content: &mut Content,
    as_put: Option<&AsPut>,
    get: &Get,
    property_control: MQLONG,
) -> Result<(usize, Reason)> {
    place_properties(content, as_put, get, property_control)?;
    let mut length = content.body.len();
    let truncated = length > get.buffer_length;
    let accepts_truncation = get.options.has(MQGMO_ACCEPT_TRUNCATED_MSG);
    let mut warning = match (truncated, accepts_truncation) {
        (false, _) => MQRC_NONE,
        (true, true) => MQRC_TRUNCATED_MSG_ACCEPTED,
        (true, false) => MQRC_TRUNCATED_MSG_FAILED,
    };
    if get.options.has(MQGMO_CONVERT)
        && warning != MQRC_TRUNCATED_MSG_FAILED
        && length.min(get.buffer_length) > 0
    {
        match convert(content, Ccsid(get.md.CodedCharSetId), Encoding(get.md.Encoding)) {
            Ok(None) => {}
            Ok(Some((_, body))) if body.len() > get.buffer_length && !accepts_truncation => {
                warning = MQRC_CONVERTED_MSG_TOO_BIG;
            }
            Ok(Some((md, body))) => {
                if body.len() > get.buffer_length {
                    warning = MQRC_TRUNCATED_MSG_ACCEPTED;
                } else if !truncated {
                    length = body.len();
                }
                (content.md, content.body) = (md, body);
            }
            Err(_) if truncated => {}
            Err(reason) => warning = reason,
        }
    }
    if get.md.Version == MQMD_VERSION_1 {
        length += groups::prepend_extension(content);
        if length > get.buffer_length {
            warning =
                if accepts_truncation { MQRC_TRUNCATED_MSG_ACCEPTED } else { MQRC_TRUNCATED_MSG_FAILED };
        }
    }
    content.body.truncate(get.buffer_length);
    Ok((length, warning))
}

/// Leaves in `properties` what goes to the message handle. The rest is dropped or goes into an MQRFH2.
fn place_properties(
    content: &mut Content,
    as_put: Option<&AsPut>,
    get: &Get,
    property_control: MQLONG,
) -> Result<()> {
    let control = match get.options {
        options if options.has(MQGMO_PROPERTIES_IN_HANDLE) => return Ok(()),
        options if options.has(MQGMO_NO_PROPERTIES) => MQPROP_NONE,
        options if options.has(MQGMO_PROPERTIES_FORCE_MQRFH2) => MQPROP_FORCE_MQRFH2,
        options if options.has(MQGMO_PROPERTIES_COMPATIBILITY) => MQPROP_COMPATIBILITY,
        _ if get.has_message_handle && property_control != MQPROP_FORCE_MQRFH2 => return Ok(()),
        _ => property_control,
    };
    let mut properties = std::mem::take(&mut content.properties);
    let for_jms =
        |name: String| ["mcd.", "jms.", "usr.", "mqext."].iter().any(|folder| name.starts_with(folder));
    let in_header = match control {
        MQPROP_NONE => false,
        MQPROP_COMPATIBILITY => properties.iter().any(|property| for_jms(property.qualified_name())),
        _ => !properties.is_empty(),
    };
    if let Some(AsPut { md, headers, payload_length, properties: held }) = as_put.filter(|_| in_header) {
        content.body.splice(..content.body.len() - payload_length, headers.iter().copied());
        content.md = MQMD {
            Format: md.Format,
            CodedCharSetId: md.CodedCharSetId,
            Encoding: md.Encoding,
            ..content.md
        };
        properties.drain(..*held);
    }
    if in_header && !properties.is_empty() {
        let whole = |_| Chain {
            headers: Vec::new(),
            layout: crate::chain::layout_of(&content.md),
            payload: content.body.clone(),
        };
        let mut chain = Chain::parse(&content.md, &content.body).unwrap_or_else(whole);
        chain.add_properties(&properties);
        content.body = chain.assemble(&mut content.md, Ccsid::UTF_8, MQENC_NATIVE)?;
    }
    Ok(())
}

/// `None` if the message is as wanted already.
fn convert(content: &Content, ccsid: Ccsid, encoding: Encoding) -> Result<Option<(MQMD, Vec<u8>)>> {
    let mut md = content.md;
    let as_wanted = (md.CodedCharSetId, md.Encoding) == (ccsid.0, encoding.0);
    if as_wanted && ![MQFMT_RF_HEADER_2, MQFMT_DEAD_LETTER_HEADER].contains(&md.Format) {
        return Ok(None);
    }
    let mut chain = Chain::parse(&md, &content.body).map_err(|_| MQRC_FORMAT_ERROR)?;
    chain.open_bridge_header()?;
    let (from, to) = (chain.layout, Layout { ccsid, encoding, ..chain.layout });
    let recode = |text: &[u8]| to.encode(&from.decode(text).ok()?).ok();
    let payload = match from.format {
        _ if from == to || chain.payload.is_empty() => Some(chain.payload),
        Format::STRING if from.ccsid == ccsid && ccsid != Ccsid::UTF_16 => Some(chain.payload),
        Format::STRING => recode(&chain.payload),
        Format::IMS_SEGMENTS => {
            let segments =
                ImsHeader::split_segments(&chain.payload, from.encoding).map_err(|_| MQRC_FORMAT_ERROR)?;
            let recoded: Option<Vec<_>> = segments.into_iter().map(recode).collect();
            recoded.and_then(|segments| ImsHeader::join_segments(segments, encoding).ok())
        }
        Format::ADMIN | Format::PCF | Format::EVENT => {
            let pcf = Pcf::parse_with_ccsid(&chain.payload, from.encoding, from.ccsid)
                .map_err(|_| MQRC_FORMAT_ERROR)?;
            // The codec writes PCF only in character sets that agree with ASCII.
            pcf.encode(encoding).ok().filter(|_| ccsid.encode("A").is_ok_and(|letter| letter == b"A"))
        }
        _ => return Err(MQRC_FORMAT_ERROR),
    };
    (chain.payload, chain.layout) = (payload.ok_or(MQRC_NOT_CONVERTED)?, to);
    let body = chain.assemble(&mut md, ccsid, encoding.0).map_err(|_| MQRC_NOT_CONVERTED)?;
    Ok(Some((md, body)))
}
