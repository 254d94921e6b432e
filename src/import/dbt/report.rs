//! What an import of a dbt project gives.

use std::fmt;

use crate::document::InvalidDocument;
use crate::import::ImportedDocument;
use crate::import::sql::{AnalysedDocument, Cause, StatementCounts};
use crate::json::Quoted;

/// The result of [`DbtImporter::import`](super::DbtImporter::import).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DbtReport {
    /// The name of the project, which is the namespace of its units.
    pub project: String,
    /// One for each model, snapshot and seed, in the order of dbt's ids for them.
    pub documents: Vec<AnalysedDocument>,
    /// The document that lists the tables of the catalog, if there is one. A graph that has it also knows the
    /// tables and columns which no model mentions.
    pub catalog_document: Option<ImportedDocument>,
    /// The statements of all documents.
    pub statements: StatementCounts,
    /// Why statements are not COMPLETE. The cause that affects most of those that move data is first.
    pub causes: Vec<Cause>,
    /// The models that have no document, as after `dbt compile --select`.
    pub uncompiled: Vec<UncompiledModel>,
    /// How many nodes are of kinds that are not imported, such as tests and analyses.
    pub other_nodes: u64,
}

/// A model or snapshot that dbt has not compiled. An earlier document of it should be kept.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UncompiledModel {
    /// dbt's id for it, such as `model.shop.orders`.
    pub unique_id: String,
    /// The name of the file that its document has.
    pub file_name: String,
}

/// Why an import of a dbt project could not be done.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum DbtImportError {
    /// The text is not a dbt manifest.
    #[non_exhaustive]
    Manifest {
        /// The cause, for people.
        message: String,
    },
    /// The catalog is not a dbt catalog.
    #[non_exhaustive]
    Catalog {
        /// The cause, for people.
        message: String,
    },
    /// No dialect was given, and none has the name of the project's adapter.
    #[non_exhaustive]
    UnknownAdapter {
        /// The name of the adapter.
        adapter: String,
    },
    /// The manifest has no model, snapshot or seed.
    NoModels,
    /// The manifest has no compiled SQL, as after `dbt parse`.
    NotCompiled,
    /// A document that was made is not valid. This is a fault of this library.
    #[non_exhaustive]
    InvalidResult {
        /// The name of its file.
        file_name: String,
        /// What is wrong with it.
        cause: InvalidDocument,
    },
}

impl fmt::Display for DbtImportError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Manifest { message } => write!(out, "cannot use the manifest: {message}"),
            Self::Catalog { message } => write!(out, "cannot use the catalog: {message}"),
            Self::UnknownAdapter { adapter } => {
                write!(out, "the adapter {} has no dialect of the same name; give a dialect", Quoted(adapter))
            }
            Self::NoModels => out.write_str("the manifest has no model, snapshot or seed"),
            Self::NotCompiled => {
                out.write_str("the manifest was not compiled; run `dbt compile` or `dbt docs generate`")
            }
            Self::InvalidResult { file_name, cause } => {
                write!(out, "the document made for {file_name} is not valid: {cause}")
            }
        }
    }
}

impl std::error::Error for DbtImportError {}
