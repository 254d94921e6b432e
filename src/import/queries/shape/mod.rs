//! The shape of a query: its text without literals and comments. `docs/queries-folding.md` has the rules.
//!
//! The ids of stored units come from folded texts. So a text that folds well today must always fold the same.
//!
//! - `lexer` cuts a text into the tokens of `token`, and `keyword` tells the few words that matter.
//! - `writer` writes the tokens out again, and `context` follows where it is in the statement.
//! - `literals` says what is written for a literal. `dynamic` does so for the strings that are run as SQL.
//! - `strings` reads and writes the values of strings.
//! - `memo` spares most of this for a text that is like an earlier one.

mod context;
mod dynamic;
mod keyword;
mod lexer;
mod literals;
mod memo;
mod strings;
mod token;
mod writer;

use std::fmt;
use std::hash::{BuildHasher, Hasher};
use std::sync::LazyLock;

use foldhash::quality::RandomState;

use crate::import::sql::SqlDialect;
use crate::sql::{Language, Lexis};
use memo::Memo;
use writer::Buffers;

/// How deep SQL may stand in strings within strings.
const STRING_DEPTH: usize = 8;

/// Equal for texts that fold together. It holds only within one process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ShapeKey(pub u128);

/// Why a text cannot be folded. Its message quotes nothing of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unfoldable {
    OpenString,
    OpenName,
    OpenComment,
    TooDeep,
    TooLong,
}

impl fmt::Display for Unfoldable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OpenString => out.write_str("The query has a string that never ends."),
            Self::OpenName => out.write_str("The query has a quoted name that never ends."),
            Self::OpenComment => out.write_str("The query has a comment that never ends."),
            Self::TooDeep => {
                write!(out, "The query has SQL in more than {STRING_DEPTH} strings within strings.")
            }
            Self::TooLong => out.write_str("The query is longer than 4 GiB."),
        }
    }
}

/// How one text is to be folded.
#[derive(Clone, Copy)]
struct Rules {
    language: Language,
    lexis: Lexis,
    /// The number of strings that the text stands in.
    depth: usize,
    /// The text is joined from several strings, with a [`token::SEAM`] between them.
    has_seams: bool,
}

impl Rules {
    /// Folds SQL that is the value of a string.
    fn fold_inner(&self, text: &str, has_seams: bool) -> Result<String, Unfoldable> {
        if self.depth == STRING_DEPTH {
            return Err(Unfoldable::TooDeep);
        }
        let mut buffers = Buffers::default();
        writer::fold(text, &Self { depth: self.depth + 1, has_seams, ..*self }, &mut buffers)?;
        Ok(buffers.text())
    }
}

pub(crate) struct Folded {
    /// Empty for a text that has only comments.
    pub text: String,
    /// It has only queries that name nothing to write to.
    pub is_plain_read: bool,
}

/// Folds the texts of one dialect. It remembers what it has seen, so it is fastest if it is kept for long.
pub(crate) struct Folder {
    rules: Rules,
    buffers: Buffers,
    memo: Memo,
}

impl Folder {
    pub(crate) fn new(SqlDialect(language): SqlDialect) -> Self {
        let rules = Rules { language, lexis: language.lexis(), depth: 0, has_seams: false };
        Self { rules, buffers: Buffers::default(), memo: Memo::default() }
    }

    /// All folders of a process give the same key for a text. Many texts at once cost less than each alone.
    pub(crate) fn keys(&mut self, texts: &[&str]) -> Vec<Result<ShapeKey, Unfoldable>> {
        let recalled = self.memo.recall(texts, &self.rules.lexis);
        recalled
            .into_iter()
            .zip(texts)
            .map(|(key, text)| key.map_or_else(|| self.new_key(text), Ok))
            .collect()
    }

    fn new_key(&mut self, text: &str) -> Result<ShapeKey, Unfoldable> {
        writer::fold(text, &self.rules, &mut self.buffers)?;
        let key = ShapeKey(fingerprint(self.buffers.bytes()));
        self.memo.remember(text, &self.rules.lexis, key, &mut self.buffers.ignored);
        Ok(key)
    }

    pub(crate) fn folded(&mut self, text: &str) -> Result<Folded, Unfoldable> {
        let is_plain_read = writer::fold(text, &self.rules, &mut self.buffers)?;
        Ok(Folded { text: self.buffers.text(), is_plain_read })
    }
}

/// Its seeds are random, so that no log can be written to make two texts collide.
fn fingerprint(bytes: &[u8]) -> u128 {
    static SEEDS: LazyLock<[RandomState; 2]> = LazyLock::new(Default::default);
    let [high, low] = SEEDS.each_ref().map(|seed| {
        let mut hasher = seed.build_hasher();
        hasher.write(bytes);
        u128::from(hasher.finish())
    });
    high << 64 | low
}
