//! Text in and out of IBM's character sets. Unicode and Latin-1 need no table, and the system's iconv has the rest.

use std::borrow::Cow;

use super::headers::wire::reorder;
use crate::types::{ByteOrder, Ccsid, Error, ErrorKind, Format, Layout, Result};

enum CodePage {
    Utf8,
    Utf16(ByteOrder),
    /// Each byte is the character of that number, up to this one.
    Direct(u8),
    /// By iconv's name for it.
    Table(Cow<'static, str>),
}

impl CodePage {
    fn of(Layout { ccsid, encoding, .. }: Layout) -> Self {
        Self::Table(match ccsid.0 {
            // With no character set stated, text is as this library puts it and asks for it.
            0 | 1208 => return Self::Utf8,
            1200 | 13488 | 17584 => {
                return Self::Utf16(encoding.byte_order().unwrap_or(ByteOrder::BigEndian));
            }
            1201 => return Self::Utf16(ByteOrder::BigEndian),
            1202 | 1203 => return Self::Utf16(ByteOrder::LittleEndian),
            819 => return Self::Direct(0xFF),
            367 => return Self::Direct(0x7F),
            923 => "ISO-8859-15".into(),
            954 => "EUC-JP".into(),
            964 => "EUC-TW".into(),
            970 => "EUC-KR".into(),
            1051 => "HP-ROMAN8".into(),
            1363 => "CP949".into(),
            1383 => "GB2312".into(),
            1386 => "GBK".into(),
            5488 => "GB18030".into(),
            number @ (949 | 950 | 1250..=1258) => format!("CP{number}").into(),
            // These are later editions, whose numbers are 4096 higher.
            number @ 5346..=5354 => format!("CP{}", number - 4096).into(),
            number @ (5026 | 5035) => format!("IBM{}", number - 4096).into(),
            number => format!("IBM{number:03}").into(),
        })
    }
}

/// The characters for which glibc's tables have other bytes than IBM's own, which ICU carries.
fn corrections(ccsid: Ccsid) -> &'static [(char, u8)] {
    match ccsid.0 {
        278 => &[('É', 0xE0), ('\\', 0x71)],
        285 => &[('¯', 0xA1)],
        871 => &[('þ', 0xC0), ('Þ', 0x4A)],
        930 | 5026 => &[('\\', 0xB2), ('~', 0xA0)],
        939 | 5035 => &[('\\', 0xE0), ('~', 0xA1)],
        _ => &[],
    }
}

fn read_corrected(ccsid: Ccsid, bytes: &[u8], text: String) -> String {
    let corrections = corrections(ccsid);
    // The double-byte sets are read rightly.
    if corrections.is_empty() || text.chars().count() != bytes.len() {
        return text;
    }
    let correct = |(read, byte): (char, &u8)| {
        corrections.iter().find(|pair| pair.1 == *byte).map_or(read, |pair| pair.0)
    };
    text.chars().zip(bytes).map(correct).collect()
}

/// As [`iconv`], from text.
fn write_corrected(ccsid: Ccsid, name: &str, text: &str) -> Option<Result<Vec<u8>, usize>> {
    let byte_of = |character| corrections(ccsid).iter().find(|pair| pair.0 == character).map(|pair| pair.1);
    let stops = text
        .char_indices()
        .filter_map(|(at, character)| Some((at, character.len_utf8(), Some(byte_of(character)?))));
    let (mut bytes, mut start) = (Vec::new(), 0);
    for (at, length, byte) in stops.chain([(text.len(), 0, None)]) {
        match iconv("UTF-8", name, &text.as_bytes()[start..at])? {
            Ok(run) => bytes.extend(run.into_iter().chain(byte)),
            Err(offset) => return Some(Err(start + offset)),
        }
        start = at + length;
    }
    Some(Ok(bytes))
}

/// Gives `None` if the system has no such conversion, and else the offset of a byte that does not convert.
#[cfg(unix)]
fn iconv(from: &str, to: &str, input: &[u8]) -> Option<Result<Vec<u8>, usize>> {
    use std::cell::RefCell;

    use mqi_sys::iconv::Converter;

    // Opening one can load a module, so the last few are kept.
    thread_local!(static OPEN: RefCell<Vec<(String, String, Converter)>> = RefCell::default());
    OPEN.with_borrow_mut(|open| {
        let known = open.iter().position(|known| (&*known.0, &*known.1) == (from, to));
        let mut entry = match known {
            Some(at) => open.remove(at),
            None => (from.to_owned(), to.to_owned(), Converter::new(from, to)?),
        };
        let converted = entry.2.convert(input);
        open.insert(0, entry);
        open.truncate(8);
        Some(converted)
    })
}

#[cfg(not(unix))]
fn iconv(_: &str, _: &str, _: &[u8]) -> Option<Result<Vec<u8>, usize>> {
    None
}

impl Layout {
    /// Text in this character set, as a message in it is written.
    pub const fn text(ccsid: Ccsid) -> Self {
        Self { ccsid, ..Self::native(Format::STRING) }
    }

    /// Reads text in this layout's character set. Nothing is guessed at or repaired.
    ///
    /// # Errors
    /// If the bytes are not valid in the character set, or this system does not have it.
    pub fn decode(self, bytes: &[u8]) -> Result<Cow<'_, str>> {
        let ccsid = self.ccsid;
        let decoded = match CodePage::of(self) {
            _ if bytes.is_empty() => Ok(Cow::from("")),
            CodePage::Utf8 => {
                simdutf8::compat::from_utf8(bytes).map(Cow::from).map_err(|error| error.valid_up_to())
            }
            CodePage::Utf16(order) => decode_utf16(bytes, order).map(Cow::from),
            CodePage::Direct(last) => bytes
                .iter()
                .enumerate()
                .map(|(at, &byte)| (byte <= last).then_some(char::from(byte)).ok_or(at))
                .collect(),
            CodePage::Table(name) => {
                let converted = iconv(&name, "UTF-8", bytes)
                    .ok_or_else(|| unknown(ErrorKind::InvalidData, ccsid, &name))?;
                let text = converted.and_then(|text| String::from_utf8(text).map_err(|_| 0));
                text.map(|text| read_corrected(ccsid, bytes, text).into())
            }
        };
        decoded.map_err(|at| {
            Error::new(
                ErrorKind::InvalidData,
                format_args!("byte {at} is not part of a character in {ccsid}"),
            )
        })
    }

    /// Writes text in this layout's character set. A character that it lacks is an error, and is never replaced.
    ///
    /// # Errors
    /// If a character is not in the character set, or this system does not have it.
    pub fn encode(self, text: &str) -> Result<Vec<u8>> {
        let ccsid = self.ccsid;
        let encoded = match CodePage::of(self) {
            CodePage::Utf8 => Ok(text.into()),
            CodePage::Utf16(order) => {
                // A reader would take a first character of these for the mark of the byte order.
                let mark = text.starts_with(['\u{FEFF}', '\u{FFFE}']).then_some(0xFEFF);
                Ok(mark
                    .into_iter()
                    .chain(text.encode_utf16())
                    .flat_map(|unit| reorder(unit.to_be_bytes(), order))
                    .collect())
            }
            CodePage::Direct(last) => text
                .char_indices()
                .map(|(at, character)| u8::try_from(character).ok().filter(|byte| *byte <= last).ok_or(at))
                .collect(),
            CodePage::Table(name) => {
                let converted = write_corrected(ccsid, &name, text);
                converted.ok_or_else(|| unknown(ErrorKind::InvalidInput, ccsid, &name))?.and_then(|bytes| {
                    // Some tables swap a character for a similar one, or drop it, and report nothing.
                    let back = self.decode(&bytes).unwrap_or_default();
                    let same = text.chars().zip(back.chars()).take_while(|(ours, theirs)| ours == theirs);
                    let length = same.map(|(character, _)| character.len_utf8()).sum();
                    if length == text.len() { Ok(bytes) } else { Err(length) }
                })
            }
        };
        encoded.map_err(|at| {
            let character = text.get(at..).and_then(|rest| rest.chars().next()).unwrap_or_default();
            Error::invalid(format_args!(
                "{ccsid} has no {character:?} (U+{:04X}), which is at byte {at} of the text",
                u32::from(character)
            ))
        })
    }
}

impl Ccsid {
    /// [`Layout::decode`] for this character set, with UTF-16 in this machine's byte order.
    ///
    /// # Errors
    /// If the bytes are not valid in the character set, or this system does not have it.
    pub fn decode(self, bytes: &[u8]) -> Result<Cow<'_, str>> {
        Layout::text(self).decode(bytes)
    }

    /// [`Layout::encode`] for this character set, with UTF-16 in this machine's byte order.
    ///
    /// ```
    /// assert_eq!(mqi::Ccsid(1141).encode("5 €")?, [0xF5, 0x40, 0x9F]);
    /// assert!(mqi::Ccsid(273).encode("5 €").unwrap_err().to_string().contains("U+20AC"));
    /// # Ok::<(), mqi::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a character is not in the character set, or this system does not have it.
    pub fn encode(self, text: &str) -> Result<Vec<u8>> {
        Layout::text(self).encode(text)
    }

    /// The text of a structure's field, which ends at its first NUL and is padded with blanks.
    pub(crate) fn read_field(self, field: &[u8]) -> Option<Cow<'_, str>> {
        if matches!(CodePage::of(Layout::text(self)), CodePage::Utf16(_)) {
            return None;
        }
        Some(match self.decode(before_nul(field)).ok()? {
            Cow::Borrowed(text) => text.trim_end_matches(' ').into(),
            Cow::Owned(text) => text.trim_end_matches(' ').to_owned().into(),
        })
    }
}

pub(crate) fn before_nul(field: &[u8]) -> &[u8] {
    field.split(|&byte| byte == 0).next().unwrap_or_default()
}

fn unknown(kind: ErrorKind, ccsid: Ccsid, name: &str) -> Error {
    Error::new(
        kind,
        format_args!("this system cannot convert {ccsid}, for which it needs an iconv that has {name}"),
    )
}

/// A byte order mark outranks `order`.
fn decode_utf16(bytes: &[u8], order: ByteOrder) -> Result<String, usize> {
    let (order, mut at) = match bytes {
        [0xFE, 0xFF, ..] => (ByteOrder::BigEndian, 2),
        [0xFF, 0xFE, ..] => (ByteOrder::LittleEndian, 2),
        _ => (order, 0),
    };
    let (pairs, []) = bytes[at..].as_chunks() else { return Err(bytes.len() - 1) };
    let units = pairs.iter().map(|&pair| u16::from_be_bytes(reorder(pair, order)));
    let next = |character: Result<char, _>| {
        character.inspect(|character| at += 2 * character.len_utf16()).map_err(|_| at)
    };
    char::decode_utf16(units).map(next).collect()
}
