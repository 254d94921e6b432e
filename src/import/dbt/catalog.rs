//! The `catalog.json` that `dbt docs generate` writes.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::DbtImportError;
use crate::parallel;
use crate::sql::{Capability, Catalog, Engine, ReportedTable};

#[derive(Deserialize)]
#[serde(expecting = "a dbt catalog")]
pub(super) struct CatalogFile {
    nodes: BTreeMap<String, CatalogTable>,
    #[serde(default)]
    sources: BTreeMap<String, CatalogTable>,
}

#[derive(Deserialize)]
struct CatalogTable {
    metadata: CatalogTableName,
    columns: BTreeMap<String, CatalogColumn>,
}

#[derive(Deserialize)]
struct CatalogTableName {
    database: Option<String>,
    schema: String,
    name: String,
}

#[derive(Deserialize)]
struct CatalogColumn {
    name: String,
    index: i64,
}

/// What BigQuery's adapter lists as the only column of a table whose columns it cannot see.
const NO_COLUMN: &str = "<unknown>";

impl CatalogFile {
    pub(super) fn parse(text: &str) -> Result<Self, DbtImportError> {
        serde_json::from_str(text)
            .map_err(|error| DbtImportError::Catalog { message: format!("it is not a dbt catalog: {error}") })
    }

    pub(super) fn into_catalog(self, engine: &Engine) -> Catalog {
        let tables: Vec<_> = self.nodes.into_values().chain(self.sources.into_values()).collect();
        parallel::map_in_batches(tables, |table| table.reported(engine)).into_iter().flatten().collect()
    }
}

impl CatalogTable {
    /// `None` if its columns are not known.
    fn reported(self, engine: &Engine) -> Option<ReportedTable> {
        let mut columns: Vec<_> = self.columns.into_values().collect();
        if columns.is_empty() || columns.iter().any(|column| column.name == NO_COLUMN) {
            return None;
        }
        if engine.language.has(Capability::CatalogListsFields) {
            columns.retain(|column| !column.name.contains('.'));
        }
        columns.sort_by_key(|column| column.index);
        let CatalogTableName { database, schema, name } = &self.metadata;
        let name = [database.as_deref().unwrap_or_default(), schema, name];
        Some(ReportedTable::new(engine, name, columns.iter().map(|column| column.name.as_str())))
    }
}
