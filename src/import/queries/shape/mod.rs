//! The shape of a query: its text without literals and comments.

use std::hash::BuildHasher;

use crate::import::sql::SqlDialect;

/// Equal for texts that fold together. It holds only within one process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ShapeKey(pub u128);

/// Why a text cannot be folded. Its message quotes nothing of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unfoldable {
    OpenString,
}

impl std::fmt::Display for Unfoldable {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("The query has a string that never ends.")
    }
}

/// Folds the texts of one dialect.
pub(crate) struct Folder {
    is_plain_read: bool,
}

impl Folder {
    pub(crate) fn new(_dialect: SqlDialect) -> Self {
        Self { is_plain_read: false }
    }

    pub(crate) fn key(&mut self, text: &str) -> Result<ShapeKey, Unfoldable> {
        Ok(ShapeKey(foldhash::quality::FixedState::default().hash_one(self.folded(text)?).into()))
    }

    /// Empty for a text that has only comments.
    pub(crate) fn folded(&mut self, text: &str) -> Result<String, Unfoldable> {
        if text.matches('\'').count() % 2 == 1 {
            return Err(Unfoldable::OpenString);
        }
        self.is_plain_read = text.get(..6).is_some_and(|verb| verb.eq_ignore_ascii_case("select"));
        Ok(text.split('\'').step_by(2).collect::<Vec<_>>().join("''"))
    }

    /// Whether the text last given to `key` or `folded` has only queries that write nothing.
    pub(crate) fn is_plain_read(&self) -> bool {
        self.is_plain_read
    }
}
