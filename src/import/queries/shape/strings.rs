//! Where a string ends, what its value is, and how a value is written as a string.

use memchr::{memchr, memchr2, memmem};

use crate::names::secrets::scrub;
use crate::sql::Lexis;

#[derive(Clone, Copy)]
pub(super) enum Quoting {
    /// A doubled quote does not end it.
    Plain { close: u8, has_escapes: bool },
    /// `'''text'''`
    Triple { close: u8 },
    /// `q'[text]'`
    Chosen,
}

fn is_raw(prefix: &[u8]) -> bool {
    prefix.len() <= 2 && prefix.iter().any(|letter| letter.eq_ignore_ascii_case(&b'r'))
}

impl Quoting {
    /// `rest` starts with the quote.
    pub(super) fn of(prefix: &[u8], rest: &[u8], lexis: &Lexis) -> Self {
        let close = rest[0];
        match prefix {
            _ if lexis.triple_quotes && rest.starts_with(&[close; 3]) => Self::Triple { close },
            [b'q' | b'Q'] | [b'n' | b'N', b'q' | b'Q'] => Self::Chosen,
            [b'e' | b'E'] => Self::Plain { close, has_escapes: true },
            _ => {
                let has_escapes = lexis.backslash_escapes && (lexis.triple_quotes || !is_raw(prefix));
                Self::Plain { close, has_escapes }
            }
        }
    }

    /// Of the string that `text` starts with, with its quotes. `None` if it never ends.
    pub(super) fn length(self, text: &str) -> Option<usize> {
        let bytes = text.as_bytes();
        let (close, has_escapes, quotes) = match self {
            Self::Plain { close, has_escapes } => (close, has_escapes, 1),
            Self::Triple { close } => (close, true, 3),
            Self::Chosen => {
                let open = text[1..].chars().next()?;
                let close = "[{(<".find(open).map_or(open, |at| char::from(b"]})>"[at]));
                let end = format!("{close}'");
                let first = 1 + open.len_utf8();
                return Some(first + memmem::find(&bytes[first..], end.as_bytes())? + end.len());
            }
        };
        let mut at = quotes;
        loop {
            let rest = bytes.get(at..)?;
            at += if has_escapes { memchr2(close, b'\\', rest) } else { memchr(close, rest) }?;
            if bytes[at] == b'\\' || quotes == 1 && bytes.get(at + 1) == Some(&close) {
                at += 2;
            } else if quotes == 1 || bytes[at..].starts_with(&[close; 3]) {
                return Some(at + quotes);
            } else {
                at += 1;
            }
        }
    }
}

/// `written` is a whole string token.
pub(super) fn value_of(written: &str, lexis: &Lexis) -> String {
    if let Some(tagged) = written.strip_prefix('$') {
        let quote = tagged.find('$').map_or(0, |tag| tag + 2);
        return written[quote..written.len() - quote].to_owned();
    }
    let (prefix, rest) = written.split_at(written.find(['\'', '"']).unwrap_or(0));
    let (inner, close, has_escapes) = match Quoting::of(prefix.as_bytes(), rest.as_bytes(), lexis) {
        Quoting::Plain { close, has_escapes } => {
            (&rest[1..rest.len() - 1], Some(char::from(close)), has_escapes)
        }
        Quoting::Triple { .. } => (&rest[3..rest.len() - 3], None, true),
        Quoting::Chosen => {
            let mut inner = rest[1..rest.len() - 1].chars();
            inner.next();
            inner.next_back();
            return inner.as_str().to_owned();
        }
    };
    let has_escapes = has_escapes && !is_raw(prefix.as_bytes());
    let mut value = String::with_capacity(inner.len());
    let mut characters = inner.chars();
    while let Some(each) = characters.next() {
        value.push(match each {
            '\\' if has_escapes => escaped(&mut characters),
            _ if Some(each) == close && characters.as_str().starts_with(each) => {
                characters.next().unwrap_or(each)
            }
            _ => each,
        });
    }
    value
}

/// What the escape after a backslash stands for. A quote may be written by its code, and is then still a quote.
fn escaped(characters: &mut std::str::Chars<'_>) -> char {
    let rest = characters.as_str();
    let (digits, radix) = match characters.next() {
        Some('n') => return '\n',
        Some('r') => return '\r',
        Some('t') => return '\t',
        Some('x') => (1..3, 16),
        Some('u') => (1..5, 16),
        Some('0'..='3') => (0..3, 8),
        other => return other.unwrap_or('\\'),
    };
    let end = digits.end;
    let code = rest.get(digits).and_then(|digits| u32::from_str_radix(digits, radix).ok());
    let Some(character) = code.and_then(char::from_u32) else { return ' ' };
    *characters = rest[end..].chars();
    character
}

/// The string that has this value.
pub(super) fn quoted(value: &str, lexis: &Lexis) -> String {
    let needs_escapes = value.contains(['\'', '\\', '\n']);
    if needs_escapes
        && lexis.dollar_quotes
        && !lexis.raw_strings
        && !value.contains("$$")
        && !value.ends_with('$')
    {
        return format!("$${value}$$");
    }
    let value = if lexis.backslash_escapes { value.replace('\\', "\\\\") } else { value.to_owned() };
    if lexis.raw_strings {
        format!("'{}'", value.replace('\'', "\\'").replace('\n', "\\n"))
    } else {
        format!("'{}'", value.replace('\'', "''"))
    }
}

/// Without its credentials and its query string.
pub(super) fn bare_path(path: &str) -> String {
    let mut path = scrub(path);
    // Elsewhere a question mark stands for any character of a file's name.
    if path.starts_with("http") {
        path.truncate(path.find(['?', '#']).unwrap_or(path.len()));
    }
    path
}
