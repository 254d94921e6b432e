//! Recognising and undoing the encodings that editors and shells give to text files.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16 { big_endian: bool },
    Utf32,
}

impl Encoding {
    /// Without a byte order mark, this relies on the text starting with an ASCII character.
    pub(crate) fn detect(bytes: &[u8]) -> Self {
        match bytes {
            [0xEF, 0xBB, 0xBF, ..] => Self::Utf8WithMark,
            [0xFF, 0xFE, 0, 0, ..]
            | [0, 0, 0xFE, 0xFF, ..]
            | [1..0x80, 0, 0, 0, ..]
            | [0, 0, 0, 1..0x80, ..] => Self::Utf32,
            [0xFF, 0xFE, ..] | [1..0x80, 0, _, 0, ..] => Self::Utf16 { big_endian: false },
            [0xFE, 0xFF, ..] | [0, 1..0x80, 0, _, ..] => Self::Utf16 { big_endian: true },
            _ => Self::Utf8,
        }
    }
}

/// Drops a byte order mark and re-encodes UTF-16. Other input is passed on unchecked.
pub(crate) fn to_utf8(bytes: &[u8]) -> Result<Cow<'_, [u8]>, &'static str> {
    match Encoding::detect(bytes) {
        Encoding::Utf8 => Ok(Cow::Borrowed(bytes)),
        Encoding::Utf8WithMark => Ok(Cow::Borrowed(&bytes[3..])),
        Encoding::Utf32 => Err("the text is UTF-32; save it as UTF-8"),
        Encoding::Utf16 { big_endian } => {
            let (pairs, []) = bytes.as_chunks::<2>() else {
                return Err("the text is UTF-16, and is cut off within a character");
            };
            let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
            let pairs = if unit(pairs[0]) == 0xFEFF { &pairs[1..] } else { pairs };
            let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
            text.map(|text| Cow::Owned(text.into_bytes()))
                .map_err(|_| "the text is UTF-16 with a lone surrogate")
        }
    }
}

/// Like [`to_utf8`], and text that is still not UTF-8 is taken as Windows-1252, as older editors save it.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, &'static str> {
    let legacy = |bytes: &[u8]| {
        Cow::Owned(encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned())
    };
    Ok(match to_utf8(bytes)? {
        Cow::Borrowed(bytes) => str::from_utf8(bytes).map_or_else(|_| legacy(bytes), Cow::Borrowed),
        Cow::Owned(bytes) => {
            String::from_utf8(bytes).map_or_else(|error| legacy(error.as_bytes()), Cow::Owned)
        }
    })
}
