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

/// Between calls, the cursor stands on a byte that is not white space.
pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    /// The part of `bytes` that is known to be UTF-8. A string outside it is checked when it is read. That covers
    /// the whole document, as every other token is ASCII.
    checked: &'a str,
    checked_from: usize,
    pub at: usize,
    pub arena: &'a Bump,
}

impl<'a> Cursor<'a> {
    /// A cursor at the start of `part`. The UTF-8 of that part is checked at once, which is quicker.
    pub(super) fn new(bytes: &'a [u8], part: Range<usize>, arena: &'a Bump) -> Self {
        let starts_character = |&at: &usize| bytes.get(at).is_none_or(|byte| byte & 0xC0 != 0x80);
        let [start, end] = [part.start, part.end].map(|at| (at..at + 4).find(starts_character).unwrap_or(at));
        let checked = bytes.get(start..end).and_then(|part| from_utf8(part).ok()).unwrap_or_default();
        Self { bytes, checked, checked_from: start, at: part.start, arena }
    }

    #[inline(always)]
    fn text(&self, start: usize, end: usize) -> Option<&'a str> {
        let known =
            self.checked.get(start.wrapping_sub(self.checked_from)..end.wrapping_sub(self.checked_from));
        known.or_else(|| self.unchecked_text(start, end))
    }

    #[cold]
    fn unchecked_text(&self, start: usize, end: usize) -> Option<&'a str> {
        from_utf8(self.bytes.get(start..end)?).ok()
    }

    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.bytes.get(self.at).copied()
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.at == self.bytes.len()
    }

    #[inline(always)]
    pub(super) fn advance(&mut self, length: usize) {
        self.at += length;
        if self.peek().is_some_and(|byte| byte <= b' ') {
            self.skip_space();
        }
    }

    #[inline(never)]
    fn skip_space(&mut self) {
        const SPACES: u64 = u64::from_ne_bytes([b' '; 8]);
        while self.peek().is_some_and(json::is_space) {
            self.at += 1;
            // Indentation is taken eight bytes at a time.
            if let Some(chunk) = self.rest().first_chunk() {
                self.at += ((u64::from_le_bytes(*chunk) ^ SPACES).trailing_zeros() / 8) as usize;
            }
        }
    }

    /// Passes `token` if it comes next, and tells whether it did.
    #[inline(always)]
    pub(super) fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token.as_bytes());
        if found {
            self.advance(token.len());
        }
        found
    }

    /// Like `eat`, but it stays before any white space, which `colon` then passes.
    #[inline(always)]
    pub(super) fn skip(&mut self, key: &str) -> bool {
        let found = self.rest().starts_with(key.as_bytes());
        if found {
            self.at += key.len();
        }
        found
    }

    #[inline(always)]
    pub(super) fn colon(&mut self) -> Option<()> {
        if self.peek() != Some(b':') {
            self.skip_space();
        }
        self.expect(":")
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, token: &str) -> Option<()> {
        require(self.eat(token))
    }

    #[inline(always)]
    pub(super) fn string(&mut self) -> Option<&'a str> {
        require(self.peek()? == b'"')?;
        let start = self.at + 1;
        let end = next_special(self.bytes, start);
        if *self.bytes.get(end)? != b'"' {
            return self.escaped_string();
        }
        self.at = end;
        self.advance(1);
        self.text(start, end)
    }

    #[inline(never)]
    fn escaped_string(&mut self) -> Option<&'a str> {
        let end = json::locate::value_end(self.bytes, self.at)?;
        let mut content = ArenaString::with_capacity_in(end - self.at, self.arena);
        let length = unescape(self.text(self.at, end)?, 1, |piece| content.push_str(piece)).ok()?;
        self.advance(length);
        Some(content.into_bump_str())
    }

    /// A non-negative integer. It stops before a fraction, an exponent or a digit after a leading zero,
    /// where the caller then finds no comma or bracket.
    #[inline(always)]
    pub(super) fn integer(&mut self) -> Option<u64> {
        let rest = self.rest();
        let mut number = u64::from(rest.first()?.checked_sub(b'0').filter(|&digit| digit < 10)?);
        let mut length = 1;
        while number != 0
            && let Some(digit @ b'0'..=b'9') = rest.get(length)
        {
            number = number * 10 + u64::from(digit - b'0');
            require(number <= MAX_INTEGER)?;
            length += 1;
        }
        self.advance(length);
        Some(number)
    }

    #[inline(always)]
    pub(super) fn code<T: Coded>(&mut self) -> Option<T> {
        let (code, length) = T::from_quoted_prefix(self.rest())?;
        self.advance(length);
        Some(code)
    }

    #[inline(always)]
    pub(super) fn id(&mut self) -> Option<Id> {
        let [b'"', digits @ .., b'"'] = self.rest().first_chunk::<34>()? else { return None };
        self.advance(34);
        Id::from_hex(digits)
    }

    pub(super) fn digest(&mut self) -> Option<Digest> {
        let ([first, second], []) = self.string()?.as_bytes().as_chunks() else { return None };
        Some(Digest([Id::from_hex(first)?, Id::from_hex(second)?]))
    }

    /// The canonical form of a scalar, or of an object that holds no array.
    pub(super) fn annotation_value(&mut self) -> Option<&'a str> {
        // The value stands below the document, its section and its annotation.
        let value = self.arrayless_value(3)?;
        Some(self.arena.alloc_str(&json::write::to_text(value)))
    }

    fn arrayless_value(&mut self, depth: usize) -> Option<Value<'a>> {
        match self.peek()? {
            b'"' => self.string().map(Value::String),
            b't' => self.expect("true").map(|()| Value::Bool(true)),
            b'f' => self.expect("false").map(|()| Value::Bool(false)),
            b'n' => self.expect("null").map(|()| Value::Null),
            b'-' => {
                self.at += 1;
                self.integer()
                    .filter(|&magnitude| magnitude > 0)
                    .map(|magnitude| Value::Integer(-(magnitude as i64)))
            }
            b'{' if depth < limits::NESTING => {
                self.advance(1);
                let mut members = ArenaVec::new_in(self.arena);
                while !self.eat("}") {
                    if !members.is_empty() {
                        self.expect(",")?;
                    }
                    let key = self.string()?;
                    self.expect(":")?;
                    members.push((key, self.arrayless_value(depth + 1)?));
                }
                Value::object(members.into_bump_slice_mut())
            }
            _ => self.integer().map(|number| Value::Integer(number as i64)),
        }
    }
}
