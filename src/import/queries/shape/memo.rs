//! Knows a repeated shape again without cutting its text into tokens.
//!
//! A quick scan cuts holes in the text where it sees literals and comments. The scan may be wrong, so it is never
//! trusted: the first text with each outline is folded in full, which shows the holes whose content cannot count.
//! A later text has the same key only if it differs in nothing but those.

use std::ops::Range;

use foldhash::HashMap;
use memchr::{memchr, memchr2, memmem};
use multiversion::multiversion;

use super::strings::Quoting;
use super::{ShapeKey, fingerprint};
use crate::sql::Lexis;

/// With so many entries, which take 6 MB, the memo starts afresh.
const ENTRIES: usize = 110_000;

const BLOCK_BYTES: usize = 32;

/// Bytes that the full folding blanked or dropped by a rule that did not look at them.
#[derive(Clone, Copy)]
pub(super) struct Ignored {
    pub start: u32,
    pub end: u32,
    /// It is a whole item of a list whose length does not count.
    pub is_item: bool,
}

/// Stands for a hole in an outline. No text has such a byte.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    String = 0xf8,
    Number,
    LineComment,
    BlockComment,
    /// The literals at the start of an `IN (…)`.
    Items,
}

struct Hole {
    bytes: Range<usize>,
    mark: Mark,
    literals: usize,
}

/// A text that has been scanned.
struct Scanned {
    /// The fingerprint of the outline.
    print: u128,
    /// Its part of [`Memo::holes`].
    holes: Range<usize>,
}

#[derive(Clone, Copy)]
enum Entry {
    Shape(ShapeKey),
    /// A bit for each hole whose content counts. The last bit is for all further holes too.
    Depends(u64),
}

#[derive(Default)]
pub(super) struct Memo {
    entries: HashMap<u128, Entry>,
    /// For each byte of the present text, 1 if a hole may start there.
    starts: Vec<u8>,
    /// Those of all the present texts.
    holes: Vec<Hole>,
    outline: Vec<u8>,
}

fn bit(hole: usize) -> u64 {
    1 << hole.min(63)
}

impl Memo {
    /// A lookup waits for memory. Those of many texts wait together, as each step is a loop of its own.
    pub(super) fn recall(&mut self, texts: &[&str], lexis: &Lexis) -> Vec<Option<ShapeKey>> {
        self.holes.clear();
        let scanned: Vec<_> = texts.iter().map(|text| self.scan(text, lexis)).collect();
        let mut entries: Vec<_> = scanned.iter().map(|each| self.entries.get(&each.print).copied()).collect();
        let mut depending = Vec::with_capacity(texts.len());
        for (at, entry) in entries.iter().enumerate() {
            if let Some(Entry::Depends(counting)) = *entry {
                depending.push((at, self.print_with(&scanned[at], counting, texts[at])));
            }
        }
        for (at, print) in depending {
            entries[at] = self.entries.get(&print).copied();
        }
        let key_of = |entry| if let Some(Entry::Shape(key)) = entry { Some(key) } else { None };
        entries.into_iter().map(key_of).collect()
    }

    /// For a text that has just been folded in full.
    pub(super) fn remember(&mut self, text: &str, lexis: &Lexis, key: ShapeKey, ignored: &mut [Ignored]) {
        self.holes.clear();
        let scanned = self.scan(text, lexis);
        ignored.sort_unstable_by_key(|each| each.start);
        let counts = |hole: &Hole| {
            let first = ignored.partition_point(|each| (each.start as usize) < hole.bytes.start);
            let Some(within) = ignored.get(first..first + hole.literals) else { return true };
            let bytes = within[0].start as usize..within[hole.literals - 1].end as usize;
            bytes != hole.bytes || hole.mark == Mark::Items && !within.iter().all(|each| each.is_item)
        };
        let counting = self.holes.iter().enumerate().filter(|(_, hole)| counts(hole));
        let counting = counting.fold(0, |bits, (index, _)| bits | bit(index));
        if self.entries.len() >= ENTRIES {
            self.entries.clear();
        }
        let mut print = scanned.print;
        if counting != 0 {
            self.entries.insert(print, Entry::Depends(counting));
            print = self.print_with(&scanned, counting, text);
        }
        self.entries.insert(print, Entry::Shape(key));
    }

    /// The fingerprint of the outline together with the content of some holes.
    fn print_with(&mut self, scanned: &Scanned, counting: u64, text: &str) -> u128 {
        self.outline.clear();
        self.outline.push(0xff);
        self.outline.extend_from_slice(&scanned.print.to_le_bytes());
        self.outline.extend_from_slice(&counting.to_le_bytes());
        let holes = self.holes[scanned.holes.clone()].iter().enumerate();
        for (_, hole) in holes.filter(|(index, _)| counting & bit(*index) != 0) {
            self.outline.extend_from_slice(&text.as_bytes()[hole.bytes.clone()]);
            self.outline.push(0xff);
        }
        fingerprint(&self.outline)
    }

    fn scan(&mut self, text: &str, lexis: &Lexis) -> Scanned {
        let bytes = text.as_bytes();
        self.find_starts(bytes, lexis);
        let first_hole = self.holes.len();
        self.outline.clear();
        let mut copied = 0;
        let mut at = 0;
        while let Some(start) = memchr(1, &self.starts[at..]).map(|length| at + length) {
            let Some(hole) = hole_at(text, start, lexis) else {
                // What is open here would be searched again from each later start.
                if !bytes[start].is_ascii_digit() {
                    break;
                }
                at = start + 1;
                continue;
            };
            self.outline.extend_from_slice(&bytes[copied..start]);
            self.outline.push(hole.mark as u8);
            copied = hole.bytes.end;
            at = copied;
            self.holes.push(hole);
        }
        self.outline.extend_from_slice(&bytes[copied..]);
        Scanned { print: fingerprint(&self.outline), holes: first_hole..self.holes.len() }
    }

    fn find_starts(&mut self, bytes: &[u8], lexis: &Lexis) {
        // The padding spares the loop its slow ends.
        let padded = &mut self.outline;
        padded.clear();
        padded.push(b' ');
        padded.extend_from_slice(bytes);
        let length = bytes.len().next_multiple_of(BLOCK_BYTES);
        padded.resize(length + 2, b' ');
        self.starts.resize(length, 0);
        mark_starts(padded, if lexis.double_quoted_strings { b'"' } else { b'\'' }, &mut self.starts);
    }
}

/// `padded` has one more byte at each end than `starts`. There is no branch, so that a block is tested at once.
#[multiversion(targets("x86_64+avx2"))]
fn mark_starts(padded: &[u8], other_quote: u8, starts: &mut [u8]) {
    for (number, block) in starts.chunks_exact_mut(BLOCK_BYTES).enumerate() {
        let bytes = &padded[number * BLOCK_BYTES..][..BLOCK_BYTES + 2];
        for (at, start) in block.iter_mut().enumerate() {
            let (before, byte, after) = (bytes[at], bytes[at + 1], bytes[at + 2]);
            let starts_number = (byte.wrapping_sub(b'0') < 10) & !is_in_word(before);
            let starts_comment = ((byte == b'-') & (after == b'-')) | ((byte == b'/') & (after == b'*'));
            *start = u8::from(starts_number | starts_comment | (byte == b'\'') | (byte == other_quote));
        }
    }
}

#[inline]
fn is_in_word(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte == b'_') | (byte == b'$')
}

#[inline]
fn hole_at(text: &str, start: usize, lexis: &Lexis) -> Option<Hole> {
    let bytes = text.as_bytes();
    let hole = |mark, end| Some(Hole { bytes: start..end, mark, literals: 1 });
    let inner = bytes.get(start + 2..).unwrap_or_default();
    let mark = match bytes[start] {
        // In MySQL, `--1` is no comment and `/*!` starts code.
        b'-' if inner.first().is_some_and(u8::is_ascii_digit) => return None,
        b'/' if inner.starts_with(b"!") || inner.starts_with(b"M!") => return None,
        b'-' => {
            return hole(Mark::LineComment, start + 2 + memchr2(b'\n', b'\r', inner).unwrap_or(inner.len()));
        }
        b'/' => return hole(Mark::BlockComment, start + 2 + plain_comment_length(inner)?),
        b'\'' | b'"' => Mark::String,
        _ => Mark::Number,
    };
    let mut end = literal_end(text, start, lexis)?;
    if !matches!(
        bytes[..start],
        [.., b'i' | b'I', b'n' | b'N', b' ', b'('] | [.., b'i' | b'I', b'n' | b'N', b'(']
    ) {
        return hole(mark, end);
    }
    let mut literals = 1;
    while bytes.get(end) == Some(&b',')
        && let Some(next) = literal_end(text, end + 1 + usize::from(bytes.get(end + 1) == Some(&b' ')), lexis)
    {
        end = next;
        literals += 1;
    }
    Some(Hole { bytes: start..end, mark: Mark::Items, literals })
}

/// With its `*/`. `None` if another comment opens in it, as dialects differ in what that means.
fn plain_comment_length(inner: &[u8]) -> Option<usize> {
    let star = memchr(b'*', inner)?;
    let end = if inner.get(star + 1) == Some(&b'/') { star } else { memmem::find(inner, b"*/")? };
    let is_nested = (star.max(1)..=end).any(|at| inner[at] == b'*' && inner[at - 1] == b'/');
    (!is_nested).then_some(end + 2)
}

/// Only for a string without a prefix, and a number such as `12` or `1.5`.
#[inline]
fn literal_end(text: &str, start: usize, lexis: &Lexis) -> Option<usize> {
    let bytes = text.as_bytes();
    let first = *bytes.get(start)?;
    if first == b'\'' || first == b'"' && lexis.double_quoted_strings {
        return Some(start + Quoting::of(b"", &bytes[start..], lexis).length(&text[start..])?);
    }
    let digits_end =
        |from: usize| from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = digits_end(start);
    if end > start && matches!(bytes[end..], [b'.', b'0'..=b'9', ..]) {
        end = digits_end(end + 1);
    }
    let goes_on = bytes.get(end).is_some_and(|&next| is_in_word(next) || next == b'.' || !next.is_ascii());
    (end > start && !goes_on).then_some(end)
}
