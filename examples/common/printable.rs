//! Shows what others wrote without letting it forge lines or steer the terminal.

use mqi::Message;

/// As much as IBM's samples can print.
const LONGEST_BODY: usize = 65_535;

/// The bytes as one line of text, with control characters and invalid UTF-8 written as escapes.
pub fn printable(bytes: impl AsRef<[u8]>) -> String {
    // `escape_debug` would escape these too.
    const HARMLESS: [char; 3] = ['"', '\'', '\\'];
    let mut line = String::new();
    for chunk in bytes.as_ref().utf8_chunks() {
        for piece in chunk.valid().split_inclusive(HARMLESS) {
            let (text, harmless) = piece.split_at(piece.trim_end_matches(HARMLESS).len());
            line.extend(text.escape_debug().chain(harmless.chars()));
        }
        line.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    line
}

/// A message's body as one line of text. A long one is cut, and says so.
pub fn printable_body(message: &Message) -> String {
    let text = message.text();
    let body = text.as_ref().map_or(message.body(), |text| text.as_bytes());
    match body.len() {
        ..=LONGEST_BODY => printable(body),
        _ => format!("{}... ({} bytes)", printable(&body[..LONGEST_BODY]), message.body().len()),
    }
}
