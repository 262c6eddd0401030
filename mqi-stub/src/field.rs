//! MQ's fixed-width character fields.

pub(crate) const UTF_8: i32 = mqi::Ccsid::UTF_8.0;
pub(crate) const LATIN_1: i32 = mqi::Ccsid::LATIN_1.0;

/// The text of a field, which ends at the first NUL and excludes trailing blanks.
pub(crate) fn text(field: &[u8]) -> String {
    let end = field.iter().position(|&byte| byte == 0).unwrap_or(field.len());
    String::from_utf8_lossy(&field[..end]).trim_end_matches(' ').to_owned()
}

/// `text`, cut or padded with blanks to the field's width.
pub(crate) fn padded<const N: usize>(text: &str) -> [u8; N] {
    std::array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(b' '))
}

/// Whether MQ allows `name` for a queue or a queue manager.
pub(crate) fn is_object_name(name: &str) -> bool {
    (1..=48).contains(&name.len()) && name.bytes().all(|c| c.is_ascii_alphanumeric() || b"./_%".contains(&c))
}

/// An identifier of the shape that a queue manager generates.
pub(crate) fn identifier(queue_manager: &str, serial: u64) -> [u8; 24] {
    let mut id = padded(&format!("AMQ {queue_manager}"));
    id[16..].copy_from_slice(&serial.to_be_bytes());
    id
}

pub(crate) fn connection_id(queue_manager: &str, session: u32) -> [u8; 24] {
    let mut id = identifier(queue_manager, session.into());
    id[3] = b'C';
    id
}

/// PutDate and PutTime for this moment.
pub(crate) fn date_and_time() -> ([u8; 8], [u8; 8]) {
    let now = jiff::Timestamp::now().strftime("%Y%m%d%H%M%S%3f").to_string();
    (padded(&now[..8]), padded(&now[8..]))
}
