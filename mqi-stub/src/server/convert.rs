//! Turns a stored message into what a get returns: properties placed, data cut and converted.

use mqi_sys::*;

use super::queue::Message;
use crate::codepage::CodePage;
use crate::reason::{Options, Reason, Result};
use crate::wire::{Content, Get};

/// Returns the content, its length before cutting, and the warning that goes with it.
pub(super) fn present(message: &Message, get: &Get, _property_control: MQLONG) -> (Content, usize, Reason) {
    let mut content = Content { md: message.current_md(), ..message.content.clone() };
    if !get.has_message_handle || get.options.has(MQGMO_NO_PROPERTIES) {
        content.properties.clear();
    }

    let mut length = content.body.len();
    let truncated = length > get.buffer_length;
    let mut warning = match (truncated, get.options.has(MQGMO_ACCEPT_TRUNCATED_MSG)) {
        (false, _) => MQRC_NONE,
        (true, true) => MQRC_TRUNCATED_MSG_ACCEPTED,
        (true, false) => MQRC_TRUNCATED_MSG_FAILED,
    };
    let wanted = (get.md.CodedCharSetId, get.md.Encoding);
    let differs = (content.md.CodedCharSetId, content.md.Encoding) != wanted;
    let has_data = length > 0 && get.buffer_length > 0;
    if get.options.has(MQGMO_CONVERT) && warning != MQRC_TRUNCATED_MSG_FAILED && has_data && differs {
        match convert(&content, get.md.CodedCharSetId) {
            Ok(body) if body.len() > get.buffer_length && !get.options.has(MQGMO_ACCEPT_TRUNCATED_MSG) => {
                warning = MQRC_CONVERTED_MSG_TOO_BIG;
            }
            Ok(body) => {
                if !truncated && body.len() > get.buffer_length {
                    warning = MQRC_TRUNCATED_MSG_ACCEPTED;
                } else if !truncated {
                    length = body.len();
                }
                content.body = body;
                (content.md.CodedCharSetId, content.md.Encoding) = wanted;
            }
            Err(_) if truncated => {}
            Err(reason) => warning = reason,
        }
    }
    content.body.truncate(get.buffer_length);
    (content, length, warning)
}

fn convert(content: &Content, ccsid: MQLONG) -> Result<Vec<u8>> {
    match content.md.Format {
        MQFMT_STRING => convert_text(&content.body, content.md.CodedCharSetId, ccsid),
        _ => Err(MQRC_FORMAT_ERROR),
    }
}

fn convert_text(bytes: &[u8], from: MQLONG, to: MQLONG) -> Result<Vec<u8>> {
    if from == to {
        return Ok(bytes.to_vec());
    }
    let text = CodePage::of(from).and_then(|page| page.decode(bytes));
    text.and_then(|text| CodePage::of(to)?.encode(&text)).ok_or(MQRC_NOT_CONVERTED)
}
