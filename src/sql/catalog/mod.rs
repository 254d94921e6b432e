//! What is known of tables, by their names.

mod columns;
mod csv;
mod definition;
mod index;
mod ledger;
mod listing;
mod record;
mod timeline;
mod view;

use std::sync::Arc;

pub(super) use definition::{Alteration, ColumnConflict, Definition, NestedColumn, Referent, Renaming};
pub(super) use index::NameIndex;
pub(super) use record::{DefinitionInput, OwnTable, ScriptRecord};
pub(super) use timeline::{OrderProblem, ScriptPosition, TableVersion, Timeline, Timelines, VersionId};
pub(super) use view::{CatalogView, Catalogs, Container};

pub(crate) use self::csv::{CsvError, is_csv, read_csv};
pub(crate) use self::ledger::{Answers, Changes, Ledger, Questions, RoutineKey};
use super::Engine;
use super::name::{Name, table_key};
use crate::registry::{Basis, Spelling};

/// How many parts two names must share to mean one table of the scripts. With one, `orders` would be taken
/// for a `staging.orders` that they create.
pub(super) const SCHEMA_AND_TABLE: usize = 2;

#[derive(Default)]
pub(crate) struct Catalog {
    tables: NameIndex<Arc<Definition>>,
}

/// A table as a database reports it.
pub(crate) struct ReportedTable(Definition);

impl ReportedTable {
    /// `name` is its catalog, schema and own name; an empty part is not known.
    pub(crate) fn new<'c>(engine: &Engine, name: [&str; 3], columns: impl Iterator<Item = &'c str>) -> Self {
        Self(reported(engine, name, columns))
    }
}

impl FromIterator<ReportedTable> for Catalog {
    fn from_iter<I: IntoIterator<Item = ReportedTable>>(tables: I) -> Self {
        let mut catalog = Self::default();
        for ReportedTable(definition) in tables {
            catalog.insert(definition);
        }
        catalog
    }
}

impl Catalog {
    pub(super) fn insert(&mut self, definition: Definition) {
        self.tables.insert(table_key(&definition.name), Arc::new(definition));
    }

    /// The table of this name, or the only one that a shorter or longer name can mean.
    pub(super) fn find(&self, key: &[Arc<str>]) -> Option<&Arc<Definition>> {
        self.tables.find(key, 1)
    }

    /// The known columns of a table that is named with at least its schema.
    pub(crate) fn columns_of(&self, name: &[Name]) -> Vec<Name> {
        let found = self.tables.find(&table_key(name), SCHEMA_AND_TABLE);
        found.map(|definition| definition.column_names()).unwrap_or_default()
    }

    /// The tables of `other` replace those of the same name, unless it does not know all their columns.
    pub(crate) fn absorb(&mut self, other: Catalog) {
        for (key, definition) in other.tables.into_entries() {
            if !definition.is_open || self.tables.exact(&key).is_none() {
                self.insert(Definition { basis: Basis::Catalog, ..Arc::unwrap_or_clone(definition) });
            }
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.tables.is_empty()
    }
}

/// A database reports names as it stores them, so they count as quoted.
fn reported<'c>(engine: &Engine, name: [&str; 3], columns: impl Iterator<Item = &'c str>) -> Definition {
    let dialect = engine.language.dialect;
    // MySQL reports the catalog `def`, which is no part of its names.
    let parts = name.iter().rev().take(dialect.profile.len().max(2)).take_while(|part| !part.is_empty());
    let mut parts: Vec<_> = parts.map(|&text| Spelling { text, quoted: true }).collect();
    parts.reverse();
    let columns = columns.map(|text| Name::column(dialect, Spelling { text, quoted: true }));
    Definition::new(engine.defaults().complete(dialect, &parts), columns, Basis::Catalog)
}
