//! The tokens of the direct decoder. Every method gives `None` on anything unexpected.

use std::ops::Range;

use bumpalo::Bump;
use bumpalo::collections::{String as ArenaString, Vec as ArenaVec};
use simdutf8::basic::from_utf8;

use super::{Digest, Id};
use crate::json::string::{next_special, unescape};
use crate::json::{self, MAX_INTEGER, Value};
use crate::limits;
use crate::registry::Coded;

/// Gives up on the document unless `condition` holds.
#[inline(always)]
pub(super) fn require(condition: bool) -> Option<()> {
    if condition { Some(()) } else { None }
}

/// Only punctuation passes white space. So the cursor stands on the first byte of a key or a value before it is
/// read, and just after its last byte afterwards.
pub(super) struct Cursor<'a> {
    rest: &'a [u8],
    bytes: &'a [u8],
    /// The part of `bytes` that is known to be UTF-8. A string outside it is checked when it is read. That covers
    /// the whole document, as every other token is ASCII.
    checked: &'a str,
    checked_from: usize,
    pub arena: &'a Bump,
}

impl<'a> Cursor<'a> {
    /// A cursor at the start of `part`. The UTF-8 of that part is checked at once, which is quicker.
    pub(super) fn new(bytes: &'a [u8], part: Range<usize>, arena: &'a Bump) -> Self {
        let starts_character = |&at: &usize| bytes.get(at).is_none_or(|byte| byte & 0xC0 != 0x80);
        let [start, end] = [part.start, part.end].map(|at| (at..at + 4).find(starts_character).unwrap_or(at));
        let checked = bytes.get(start..end).and_then(|part| from_utf8(part).ok()).unwrap_or_default();
        Self { rest: &bytes[part.start..], bytes, checked, checked_from: start, arena }
    }

    #[inline(always)]
    pub(super) fn at(&self) -> usize {
        self.bytes.len() - self.rest.len()
    }

    pub(super) fn move_to(&mut self, at: usize) {
        self.rest = &self.bytes[at..];
    }

    /// Whether only white space is left.
    pub(super) fn is_at_end(&self) -> bool {
        after_space(self.rest).is_empty()
    }

    /// Passes `token` if it comes next, and tells whether it did.
    #[inline(always)]
    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, token: &str) -> Option<()> {
        require(self.eat(token))
    }

    /// Passes `key`, which is written with its colon, if it comes just after the next byte. It gives that byte.
    #[inline(always)]
    pub(super) fn eat_after_one_byte(&mut self, key: &str) -> Option<u8> {
        let (head, rest) = self.rest.split_at_checked(1 + key.len())?;
        require(&head[1..] == key.as_bytes())?;
        self.rest = rest;
        Some(head[0])
    }

    /// Passes a colon or an opening bracket, with any white space around it.
    #[inline(always)]
    pub(super) fn punctuation(&mut self, mark: u8) -> Option<()> {
        self.rest = match *self.rest {
            [found, next, ..] if found == mark && next > b' ' => &self.rest[1..],
            _ => after_spaced_mark(self.rest, mark)?,
        };
        Some(())
    }

    /// Passes the comma or the closing bracket after a value, and tells whether it was a comma.
    #[inline(always)]
    pub(super) fn has_more(&mut self, closing: u8) -> Option<bool> {
        let has_more;
        (has_more, self.rest) = match *self.rest {
            [b',', next, ..] if next > b' ' => (true, &self.rest[1..]),
            [found, ..] if found == closing => (false, &self.rest[1..]),
            _ => after_spaced_separator(self.rest, closing)?,
        };
        Some(has_more)
    }

    /// Passes the start of an array, and tells whether it has elements. If not, it also passes its end.
    #[inline(always)]
    pub(super) fn has_elements<const CANONICAL: bool>(&mut self) -> Option<bool> {
        if CANONICAL {
            self.expect("[")?
        } else {
            self.punctuation(b'[')?
        }
        Some(!self.eat("]"))
    }

    #[inline(always)]
    pub(super) fn has_more_elements<const CANONICAL: bool>(&mut self) -> Option<bool> {
        if !CANONICAL {
            return self.has_more(b']');
        }
        if self.eat(",") { Some(true) } else { self.expect("]").map(|()| false) }
    }

    #[inline(always)]
    pub(super) fn string(&mut self) -> Option<&'a str> {
        require(self.rest.first() == Some(&b'"'))?;
        let end = next_special(self.rest, 1);
        let Some([b'"', rest @ ..]) = self.rest.get(end..) else { return self.escaped_string() };
        let at = self.at();
        self.rest = rest;
        self.text(at + 1, at + end)
    }

    #[inline(always)]
    fn text(&self, start: usize, end: usize) -> Option<&'a str> {
        let known =
            self.checked.get(start.wrapping_sub(self.checked_from)..end.wrapping_sub(self.checked_from));
        known.or_else(|| unchecked_text(self.bytes, start, end))
    }

    #[inline(never)]
    fn escaped_string(&mut self) -> Option<&'a str> {
        let start = self.at();
        let length = quoted_length(self.rest)?;
        let mut content = ArenaString::with_capacity_in(length, self.arena);
        let read = unescape(self.text(start, start + length)?, 1, |piece| content.push_str(piece)).ok()?;
        self.move_to(start + read);
        Some(content.into_bump_str())
    }

    /// A non-negative integer. It may stop before a fraction, an exponent or a digit after a leading zero,
    /// where the caller then finds no comma or bracket.
    #[inline(always)]
    pub(super) fn integer(&mut self) -> Option<u64> {
        // Most numbers are too short to need a check of their size, or of the end of the text.
        if let Some(chunk @ [first @ b'0'..=b'9', ..]) = self.rest.first_chunk::<8>() {
            let mut number = u64::from(first - b'0');
            for (length, byte) in (1..).zip(&chunk[1..]) {
                let digit = byte.wrapping_sub(b'0');
                if digit > 9 {
                    self.rest = &self.rest[length..];
                    return Some(number);
                }
                require(*first != b'0')?;
                number = number * 10 + u64::from(digit);
            }
        }
        let number;
        (number, self.rest) = long_integer(self.rest)?;
        Some(number)
    }

    #[inline(always)]
    pub(super) fn code<T: Coded>(&mut self) -> Option<T> {
        let (code, length) = T::from_quoted_prefix(self.rest)?;
        self.rest = self.rest.get(length..)?;
        Some(code)
    }

    #[inline(always)]
    pub(super) fn id(&mut self) -> Option<Id> {
        let ([b'"', digits @ .., b'"'], rest) = self.rest.split_first_chunk::<34>()? else { return None };
        self.rest = rest;
        Id::from_hex(digits)
    }

    pub(super) fn digest(&mut self) -> Option<Digest> {
        let ([first, second], []) = self.string()?.as_bytes().as_chunks() else { return None };
        Some(Digest([Id::from_hex(first)?, Id::from_hex(second)?]))
    }

    /// The canonical form of a scalar, or of an object that holds no array.
    pub(super) fn annotation_value(&mut self) -> Option<&'a str> {
        let start = self.at();
        // The value stands below the document, its section and its annotation.
        let value = self.arrayless_value(3)?;
        let written = self.text(start, self.at())?;
        // Without an escape, there is only one way to write a scalar.
        if !value.is_container() && !written.contains('\\') {
            return Some(written);
        }
        Some(self.arena.alloc_str(&json::write::to_text(value)))
    }

    fn arrayless_value(&mut self, depth: usize) -> Option<Value<'a>> {
        match self.rest.first()? {
            b'"' => self.string().map(Value::String),
            b't' => self.expect("true").map(|()| Value::Bool(true)),
            b'f' => self.expect("false").map(|()| Value::Bool(false)),
            b'n' => self.expect("null").map(|()| Value::Null),
            b'-' => {
                self.expect("-")?;
                self.integer()
                    .filter(|&magnitude| magnitude > 0)
                    .map(|magnitude| Value::Integer(-(magnitude as i64)))
            }
            b'{' if depth < limits::NESTING => {
                self.punctuation(b'{')?;
                let mut members = ArenaVec::new_in(self.arena);
                let mut has_more = !self.eat("}");
                while has_more {
                    let key = self.string()?;
                    self.punctuation(b':')?;
                    members.push((key, self.arrayless_value(depth + 1)?));
                    has_more = self.has_more(b'}')?;
                }
                Value::object(members.into_bump_slice_mut())
            }
            _ => self.integer().map(|number| Value::Integer(number as i64)),
        }
    }
}

// What follows is rare in a canonical document. It takes no cursor, which can thus stay in registers.

#[inline(always)]
fn after_space(mut rest: &[u8]) -> &[u8] {
    const SPACES: u64 = u64::from_ne_bytes([b' '; 8]);
    while let [first, later @ ..] = rest
        && json::is_space(*first)
    {
        // Indentation is taken eight bytes at a time.
        let spaces = |chunk: &[u8; 8]| (u64::from_le_bytes(*chunk) ^ SPACES).trailing_zeros() as usize / 8;
        rest = &later[later.first_chunk().map_or(0, spaces)..];
    }
    rest
}

#[cold]
#[inline(never)]
fn after_spaced_mark(rest: &[u8], mark: u8) -> Option<&[u8]> {
    after_space(rest).strip_prefix(&[mark]).map(after_space)
}

#[cold]
#[inline(never)]
fn after_spaced_separator(rest: &[u8], closing: u8) -> Option<(bool, &[u8])> {
    match after_space(rest) {
        [b',', rest @ ..] => Some((true, after_space(rest))),
        [found, rest @ ..] if *found == closing => Some((false, rest)),
        _ => None,
    }
}

#[cold]
#[inline(never)]
fn unchecked_text(bytes: &[u8], start: usize, end: usize) -> Option<&str> {
    from_utf8(bytes.get(start..end)?).ok()
}

#[cold]
#[inline(never)]
fn long_integer(text: &[u8]) -> Option<(u64, &[u8])> {
    let mut number = u64::from(text.first()?.checked_sub(b'0').filter(|&digit| digit < 10)?);
    let mut rest = &text[1..];
    while number != 0
        && let [digit @ b'0'..=b'9', later @ ..] = rest
    {
        number = number * 10 + u64::from(digit - b'0');
        require(number <= MAX_INTEGER)?;
        rest = later;
    }
    Some((number, rest))
}

/// The length of the string that `text` starts with. It ends at the first quote after an even number of
/// backslashes, so the many `\n` of a SQL text do not stop the search.
fn quoted_length(text: &[u8]) -> Option<usize> {
    let backslashes_before = |at: usize| text[..at].iter().rev().take_while(|&&byte| byte == b'\\').count();
    let closing = memchr::memchr_iter(b'"', text).skip(1).find(|&at| backslashes_before(at) % 2 == 0)?;
    Some(closing + 1)
}
