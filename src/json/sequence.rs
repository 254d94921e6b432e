//! A sequence of JSON objects in any of its usual forms: lines, an array, or one after another.

use super::is_space;
use super::locate::value_end;

/// The offset of the next object from `at` on: past white space, an array's punctuation, record
/// separators, and the byte order marks that joining files leaves.
pub(crate) fn skip_separators(bytes: &[u8], mut at: usize) -> usize {
    loop {
        match bytes[at..] {
            [0xEF, 0xBB, 0xBF, ..] => at += 3,
            [byte, ..] if is_space(byte) || matches!(byte, b'[' | b',' | b']' | 0x1E | 0x1A) => at += 1,
            _ => return at,
        }
    }
}

/// The last place where one object surely ends and another starts. `bytes` starts at such a place.
pub(crate) fn last_boundary(bytes: &[u8]) -> Option<usize> {
    last_opening_line(bytes).or_else(|| end_of_last_whole_value(bytes))
}

/// The quick way, which serves for lines: a brace at the start of a line, where no value is expected.
pub(crate) fn last_opening_line(bytes: &[u8]) -> Option<usize> {
    const LINES_TRIED: usize = 4;
    let follows_value =
        |&at: &usize| !matches!(bytes[..at].trim_ascii_end().last(), None | Some(b'[' | b',' | b':'));
    let line_feed = memchr::memmem::rfind_iter(bytes, b"\n{").take(LINES_TRIED).find(follows_value)?;
    Some(line_feed + 1)
}

/// The slow way, which follows the brackets from the start. A value that reaches the very end may be cut off.
fn end_of_last_whole_value(bytes: &[u8]) -> Option<usize> {
    let mut last_end = None;
    loop {
        let start = skip_separators(bytes, last_end.unwrap_or(0));
        match value_end(bytes, start) {
            Some(end) if end > start && end < bytes.len() => last_end = Some(end),
            _ => return last_end,
        }
    }
}

/// Whether a text opens an array of objects and ends between two of them, given how it starts and ends.
pub(crate) fn is_unclosed_array(start: &[u8], end: &[u8]) -> bool {
    let Some(items) = start.trim_ascii_start().strip_prefix(b"[") else { return false };
    let holds_objects = matches!(items.trim_ascii_start().first(), None | Some(b'{'));
    holds_objects && matches!(end.trim_ascii_end().last(), Some(b'[' | b',' | b'}'))
}
