//! Where an event that does not parse ends, and what is wrong with it.

use super::content::invalid;
use crate::finding::Finding;
use crate::json;
use crate::json::locate::value_end;

/// Where reading can go on: after the closing bracket, or else at the next line that starts as this event did.
pub(super) fn end_of_bad_event(bytes: &[u8], start: usize) -> usize {
    if bytes[start] != b'{' {
        return end_of_other_text(bytes, start);
    }
    let indentation = bytes[..start].iter().rev().take_while(|&&byte| matches!(byte, b' ' | b'\t')).count();
    let is_first_on_line = start == indentation || bytes[start - indentation - 1] == b'\n';
    let next_event =
        [b"\n", &bytes[start - if is_first_on_line { indentation } else { 0 }..start], b"{"].concat();
    let find_next =
        |end: usize| memchr::memmem::find(&bytes[start..end], &next_event).map(|at| start + at + 1);
    // The brackets are followed for a growing stretch, so that many bad events on one line take linear time.
    let mut stretch = 256;
    loop {
        let end = bytes.len().min(start + stretch);
        let next = find_next(end);
        let own_end = value_end(&bytes[..next.unwrap_or(end)], start);
        match own_end.or(next) {
            None if end < bytes.len() => stretch *= 2,
            found => return found.unwrap_or(end),
        }
    }
}

/// After a lone value in an array, or else at the next line that starts as an event or an array does.
fn end_of_other_text(bytes: &[u8], start: usize) -> usize {
    let is_element = |&end: &usize| {
        let is_value = serde_json::from_slice::<serde::de::IgnoredAny>(&bytes[start..end]).is_ok();
        is_value && matches!(bytes.get(json::skip_space(bytes, end)), Some(b',' | b']'))
    };
    let opens =
        |&line: &usize| matches!(bytes[line..].iter().find(|byte| !b" \t".contains(byte)), Some(b'{' | b'['));
    let mut lines = memchr::memchr_iter(b'\n', &bytes[start..]).map(|at| start + at + 1);
    value_end(bytes, start).filter(is_element).or_else(|| lines.find(opens)).unwrap_or(bytes.len())
}

/// The finding for an event that does not parse, placed within `event`. It repeats none of the event's text.
pub(super) fn explain(error: &serde_json::Error, event: &[u8]) -> Finding {
    let event = event.trim_ascii_end();
    let line_start = error
        .line()
        .checked_sub(2)
        .map_or(Some(0), |line| memchr::memchr_iter(b'\n', event).nth(line).map(|at| at + 1));
    let offset = line_start
        .map(|start| start + error.column().saturating_sub(1))
        .filter(|&offset| offset < event.len() && !error.is_eof());
    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
    let reason = match (offset, cause.find('"').zip(cause.rfind('"'))) {
        _ if !event.starts_with(b"{") => {
            "expected a JSON object; the text up to the next event is passed over".to_owned()
        }
        (None, _) => "it is cut off".to_owned(),
        (_, Some((first, last))) => format!("{}{}", cause[..first].trim_end(), &cause[last + 1..]),
        _ => cause.to_owned(),
    };
    Finding { offset: offset.filter(|_| event.starts_with(b"{")), ..invalid(reason) }
}
