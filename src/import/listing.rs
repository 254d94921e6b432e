//! How the importers of SQL and dbt name the document that lists their catalog.

use super::{ImportedDocument, file_name};
use crate::document::{Document, InvalidDocument};
use crate::sql::{Catalog, Engine};

/// No importer takes a file that starts so for that of a script or a job, nor did any earlier release.
const FILE_PREFIX: &str = "catalog";

/// Whose catalog it is.
#[derive(Clone, Copy)]
pub(crate) struct Listing<'a> {
    /// The prefix of the importer's other files.
    pub importer: &'a str,
    pub namespace: &'a str,
}

impl Listing<'_> {
    /// It does not end in `.json`, as programs take each such file of an import for that of a script.
    pub(crate) fn file_name(self) -> String {
        let identity = [self.importer, self.namespace];
        format!("{}.ndjson", file_name(FILE_PREFIX, &identity, &identity).trim_end_matches(".json"))
    }

    /// `None` if the catalog has no table.
    pub(crate) fn bytes(self, engine: &Engine, catalog: &Catalog) -> Option<Vec<u8>> {
        catalog.listing(engine, self.namespace, &format!("({} catalog)", self.importer))
    }

    /// The error has the name of the file.
    pub(super) fn document(
        self,
        engine: &Engine,
        catalog: &Catalog,
    ) -> Result<Option<ImportedDocument>, (String, InvalidDocument)> {
        let parsed = self.bytes(engine, catalog).map(Document::parse).transpose();
        let document = parsed.map_err(|cause| (self.file_name(), cause))?;
        Ok(document.map(|document| ImportedDocument::new(self.file_name(), document)))
    }
}
