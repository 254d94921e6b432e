//! What differs between dialects, beyond the rules for names that the format's registry has.
//!
//! Each dialect is one row in `rows`, and one file in `vocabulary`.
//! The analyser asks for a [`Capability`] or a word, never for a dialect.

mod blocks;
mod capability;
mod lexis;
mod loading;
mod nested;
mod rows;
mod scoping;
mod sessions;
mod table_names;
mod templates;
mod vocabulary;
mod words;

pub(super) use blocks::BlockRule;
pub(crate) use capability::Capability;
pub(crate) use lexis::Lexis;
pub(super) use loading::PivotNaming;
pub(super) use nested::{PassedArguments, StructCall, UnnestedStructs};
use rows::{ROWS, Row};
pub(super) use scoping::{AliasRule, LaterCtes};
pub(super) use vocabulary::ValueWord;
use vocabulary::Vocabulary;
pub(super) use words::{ArgumentPosition, FunctionColumns};

use crate::registry::Dialect;

/// A dialect of the registry, with what the analyser knows of it.
#[derive(Clone, Copy)]
pub(crate) struct Language {
    pub dialect: &'static Dialect,
    row: &'static Row,
    vocabulary: &'static Vocabulary,
}

impl std::fmt::Debug for Language {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.dialect.name)
    }
}

impl Language {
    /// A dialect by its name in the registry, or by another that is common, in any case.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let by_alias = ROWS.iter().find(|row| row.aliases.contains(&name.as_str()));
        let dialect = Dialect::named(by_alias.map_or(&name, |row| row.family))?;
        let row = ROWS.iter().find(|row| row.family == dialect.family())?;
        Some(Self { dialect, row, vocabulary: Vocabulary::of(row.family)? })
    }

    pub(crate) fn has(self, capability: Capability) -> bool {
        self.row.capabilities.contains(&capability)
    }

    /// The parser's own dialect, without what `grammar` adds.
    pub(super) fn base_syntax(self) -> Box<dyn sqlparser::dialect::Dialect> {
        (self.row.syntax)()
    }

    /// The schema of a name without one, unless the database is set up otherwise.
    pub(super) fn usual_schema(self) -> &'static str {
        self.row.usual_schema
    }

    /// The name of a column of VALUES. `position` counts from 0.
    pub(super) fn values_column(self, position: usize) -> String {
        format!("{}{}", self.row.values_column_prefix, position + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_dialect_of_the_registry_has_one_row() {
        let mut families: Vec<_> = Dialect::all().iter().map(Dialect::family).collect();
        families.dedup();
        assert_eq!(ROWS.iter().map(|row| row.family).collect::<Vec<_>>(), families);
    }
}
