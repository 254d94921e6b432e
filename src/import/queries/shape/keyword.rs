//! The words that the folding must know at once. Rarer ones are compared where they matter.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keyword {
    None,
    // A bracket follows these without a space.
    Array,
    /// It starts the statements of a block, or a value in them.
    Begin,
    /// NULL, TRUE or FALSE.
    Constant,
    /// CREATE or ALTER.
    Define,
    /// A file's path follows.
    Destination,
    /// A string or a variable that follows may hold SQL or a name.
    Dynamic,
    Limit,
    Password,
    Routine,
    Table,
    // A bracket follows these after a space.
    As,
    By,
    Change,
    /// It has an expression on either side.
    Connective,
    Distinct,
    From,
    In,
    Into,
    Join,
    On,
    Pivot,
    Select,
    Set,
    /// It starts a statement that moves files.
    Transfer,
    Values,
    /// It starts a clause that has neither ordinals nor tables.
    Where,
    With,
}

impl Keyword {
    pub(super) fn is_spaced(self) -> bool {
        self as u8 >= Self::As as u8
    }
}

const WORDS: &[(&str, Keyword)] = &[
    ("", Keyword::None),
    ("all", Keyword::Connective),
    ("alter", Keyword::Define),
    ("and", Keyword::Connective),
    ("array", Keyword::Array),
    ("as", Keyword::As),
    ("begin", Keyword::Begin),
    ("between", Keyword::Connective),
    ("bulk", Keyword::Transfer),
    ("by", Keyword::By),
    ("case", Keyword::Connective),
    ("copy", Keyword::Transfer),
    ("create", Keyword::Define),
    ("declare", Keyword::Set),
    ("delete", Keyword::Change),
    ("directory", Keyword::Destination),
    ("distinct", Keyword::Distinct),
    ("dumpfile", Keyword::Destination),
    ("else", Keyword::Connective),
    ("exec", Keyword::Dynamic),
    ("execute", Keyword::Dynamic),
    ("exists", Keyword::Connective),
    ("export", Keyword::Transfer),
    ("false", Keyword::Constant),
    ("from", Keyword::From),
    ("function", Keyword::Routine),
    ("get", Keyword::Transfer),
    ("having", Keyword::Where),
    ("identified", Keyword::Password),
    ("identifier", Keyword::Dynamic),
    ("in", Keyword::In),
    ("insert", Keyword::Change),
    ("into", Keyword::Into),
    ("join", Keyword::Join),
    ("let", Keyword::Set),
    ("limit", Keyword::Limit),
    ("load", Keyword::Transfer),
    ("merge", Keyword::Change),
    ("not", Keyword::Connective),
    ("null", Keyword::Constant),
    ("on", Keyword::On),
    ("open", Keyword::Dynamic),
    ("or", Keyword::Connective),
    ("outfile", Keyword::Destination),
    ("over", Keyword::Connective),
    ("password", Keyword::Password),
    ("pivot", Keyword::Pivot),
    ("prepare", Keyword::Dynamic),
    ("procedure", Keyword::Routine),
    ("put", Keyword::Transfer),
    ("qualify", Keyword::Where),
    ("return", Keyword::Begin),
    ("returning", Keyword::Where),
    ("sel", Keyword::Select),
    ("select", Keyword::Select),
    ("set", Keyword::Set),
    ("sp_executesql", Keyword::Dynamic),
    ("table", Keyword::Table),
    ("then", Keyword::Connective),
    ("true", Keyword::Constant),
    ("unload", Keyword::Transfer),
    ("unpivot", Keyword::Pivot),
    ("update", Keyword::Change),
    ("using", Keyword::Connective),
    ("values", Keyword::Values),
    ("when", Keyword::Connective),
    ("where", Keyword::Where),
    ("with", Keyword::With),
];

const SLOT_BITS: u32 = 10;

/// A hash table in which no two of the words share a slot.
struct Table {
    multiplier: u64,
    /// Indexes into `WORDS`.
    slots: [u8; 1 << SLOT_BITS],
    prints: [u64; WORDS.len()],
}

/// Eight bytes that stand for a word in any case. Of the given bytes, only the first `length` count.
const fn print(first: [u8; 8], length: usize) -> u64 {
    let unused = if length < 8 { 8 * (8 - length as u32) } else { 0 };
    (u64::from_le_bytes(first) | 0x2020_2020_2020_2020).wrapping_shl(unused) ^ length as u64
}

const fn first_bytes(word: &[u8]) -> [u8; 8] {
    let mut first = [0; 8];
    let mut at = 0;
    while at < 8 && at < word.len() {
        first[at] = word[at];
        at += 1;
    }
    first
}

const fn slot(print: u64, multiplier: u64) -> usize {
    ((print ^ print >> 32).wrapping_mul(multiplier) >> (64 - SLOT_BITS)) as usize
}

static TABLE: Table = {
    let mut multiplier: u64 = 0x9e37_79b9_7f4a_7c15;
    'search: loop {
        multiplier = multiplier.wrapping_mul(0x5851_f42d_4c95_7f2d);
        let mut table = Table { multiplier, slots: [0; 1 << SLOT_BITS], prints: [0; WORDS.len()] };
        let mut index = 1;
        while index < WORDS.len() {
            let word = WORDS[index].0.as_bytes();
            // A long word is known by its last eight bytes, as IDENTIFIED and IDENTIFIER start alike.
            let (_, last) = word.split_at(word.len().saturating_sub(8));
            table.prints[index] = print(first_bytes(last), word.len());
            let slot = slot(table.prints[index], multiplier);
            if table.slots[slot] != 0 {
                continue 'search;
            }
            table.slots[slot] = index as u8;
            index += 1;
        }
        break table;
    }
};

/// The keyword that is at `start..end` of the text.
#[inline]
pub(super) fn keyword_at(text: &[u8], start: usize, end: usize) -> Keyword {
    let rest = &text[start.max(end.saturating_sub(8))..];
    let print = print(rest.first_chunk().copied().unwrap_or_else(|| first_bytes(rest)), end - start);
    let index = usize::from(TABLE.slots[slot(print, TABLE.multiplier)]);
    let (word, keyword) = WORDS[index];
    let found = if TABLE.prints[index] == print { keyword } else { Keyword::None };
    if word.len() >= 8 && !word.as_bytes().eq_ignore_ascii_case(&text[start..end]) {
        Keyword::None
    } else {
        found
    }
}
