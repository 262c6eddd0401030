//! Reads the text inside structures without code page tables.
//!
//! MQ restricts names to characters that all ASCII-based code pages agree on, and so do the EBCDIC ones.
//! Text with other characters is read only in UTF-8 and ISO 8859-1, and is never guessed at.

use std::borrow::Cow;

use crate::types::Ccsid;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Charset {
    Utf8,
    Latin1,
    Ascii,
    Ebcdic,
    /// An EBCDIC code page that may have its small letters elsewhere, as the Katakana ones do.
    EbcdicCapitals,
}

impl Charset {
    /// An unstated character set counts as UTF-8, which is what this library puts and asks for.
    pub(crate) fn of(ccsid: Ccsid) -> Option<Self> {
        Some(match ccsid.0 {
            0 | 1208 => Self::Utf8,
            819 => Self::Latin1,
            367 | 437 | 813 | 850 | 852 | 855..=858 | 860..=863 | 865 | 866 | 869 | 874 => Self::Ascii,
            912..=916 | 920..=923 | 932 | 943 | 949 | 950 | 954 | 964 | 970 | 1051 | 1089 => Self::Ascii,
            1250..=1258 | 1363 | 1381 | 1383 | 1386 | 5346..=5354 | 5488 => Self::Ascii,
            37 | 273 | 277 | 278 | 280 | 284 | 285 | 297 | 500 | 870 | 871 | 875 | 924 => Self::Ebcdic,
            933 | 935 | 937 | 939 | 1025..=1027 | 1047 | 1140..=1149 | 1399 | 5035 => Self::Ebcdic,
            290 | 930 | 1390 | 5026 => Self::EbcdicCapitals,
            _ => return None,
        })
    }

    /// The text of a padded field, if every character of it is known.
    pub(crate) fn decode(self, field: &[u8]) -> Option<Cow<'_, str>> {
        let bytes = self.trim(field);
        if self == Self::Utf8 || (!self.is_ebcdic() && bytes.is_ascii()) {
            return str::from_utf8(bytes).ok().map(Cow::Borrowed);
        }
        bytes.iter().map(|&byte| self.character(byte)).collect()
    }

    /// The text of a padded field, with U+FFFD for each character that is not known.
    pub(crate) fn decode_marking_gaps(self, field: &[u8]) -> String {
        let bytes = self.trim(field);
        if self == Self::Utf8 {
            return String::from_utf8_lossy(bytes).into_owned();
        }
        bytes.iter().map(|&byte| self.character(byte).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    }

    pub(crate) fn is_ebcdic(self) -> bool {
        matches!(self, Self::Ebcdic | Self::EbcdicCapitals)
    }

    /// A field ends at its first NUL, and its trailing blanks are padding.
    fn trim(self, field: &[u8]) -> &[u8] {
        let blank = if self.is_ebcdic() { 0x40 } else { b' ' };
        let text = field.split(|&byte| byte == 0).next().unwrap_or_default();
        &text[..text.iter().rposition(|&byte| byte != blank).map_or(0, |last| last + 1)]
    }

    fn character(self, byte: u8) -> Option<char> {
        match self {
            Self::Latin1 => Some(byte.into()),
            Self::Utf8 | Self::Ascii => byte.is_ascii().then_some(byte.into()),
            Self::Ebcdic => ebcdic_invariant(byte),
            Self::EbcdicCapitals => ebcdic_invariant(byte).filter(|character| !character.is_lowercase()),
        }
    }
}

fn ebcdic_invariant(byte: u8) -> Option<char> {
    let ascii = match byte {
        0x40 => b' ',
        0x4B..=0x4E => b".<(+"[usize::from(byte - 0x4B)],
        0x50 => b'&',
        0x5C..=0x5E => b"*);"[usize::from(byte - 0x5C)],
        0x60 => b'-',
        0x61 => b'/',
        0x6B..=0x6F => b",%_>?"[usize::from(byte - 0x6B)],
        0x7A => b':',
        0x7D => b'\'',
        0x7E => b'=',
        0x81..=0x89 => b'a' + (byte - 0x81),
        0x91..=0x99 => b'j' + (byte - 0x91),
        0xA2..=0xA9 => b's' + (byte - 0xA2),
        0xC1..=0xC9 => b'A' + (byte - 0xC1),
        0xD1..=0xD9 => b'J' + (byte - 0xD1),
        0xE2..=0xE9 => b'S' + (byte - 0xE2),
        0xF0..=0xF9 => b'0' + (byte - 0xF0),
        _ => return None,
    };
    Some(ascii.into())
}
