//! What an import of SQL gives.

use std::fmt;

use super::{Cause, StatementCounts, TargetPattern};
use crate::document::{Document, InvalidDocument};
use crate::finding::Finding;
use crate::import::ImportedDocument;
use crate::import::kinds::{ContestedKinds, KindClaims};
use crate::limits;
use crate::parallel::{self, phase};
use crate::sql::{Catalog, Causes, Engine, Project, Script, ScriptOutput};

/// The result of [`SqlImporter::import`](super::SqlImporter::import).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SqlReport {
    /// One for each script, in their order.
    pub documents: Vec<AnalysedDocument>,
    /// The document that lists the tables of the catalog, if there is one. A graph that has it also knows the
    /// tables and columns which no script mentions. Its unit is in the first namespace of the scripts, by name.
    pub catalog_document: Option<ImportedDocument>,
    /// The statements of all scripts.
    pub statements: StatementCounts,
    /// The texts of DDL in the catalog that have statements which could not be analysed.
    pub catalog_findings: Vec<CatalogFindings>,
    /// Why statements are not COMPLETE. The cause that affects most of those that move data is first.
    pub causes: Vec<Cause>,
    /// The patterns that match no script.
    pub unmatched_targets: Vec<TargetPattern>,
    /// Most scripts are plain queries, and no [pattern](super::SqlImporter::target) says which tables they fill.
    pub lacks_targets: bool,
}

/// The document of one script or dbt model, and how well its SQL was understood.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AnalysedDocument {
    /// The name that the command gives it in its output directory. It is the same in every import.
    pub file_name: String,
    /// The document, in canonical form.
    pub document: Document,
    /// Why statements are not COMPLETE, with lines and columns in the SQL.
    pub findings: Vec<Finding>,
    /// How many more findings there are than the limit for one document lets through.
    pub omitted_findings: u64,
    /// Its statements.
    pub statements: StatementCounts,
}

/// The bytes of the document, so that a [`Merger`](crate::Merger) takes it.
impl AsRef<[u8]> for AnalysedDocument {
    fn as_ref(&self) -> &[u8] {
        self.document.as_bytes()
    }
}

/// The statements of one text of DDL whose tables, if any, are missing from the catalog.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CatalogFindings {
    /// The name that the text was given.
    pub name: String,
    /// In the order of the text.
    pub findings: Vec<Finding>,
    /// How many more findings there may be than the limit for one text lets through.
    pub omitted_findings: u64,
}

/// Why an import of SQL could not be done.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum SqlImportError {
    /// A dump in the catalog cannot be read.
    #[non_exhaustive]
    Catalog {
        /// The name that the dump was given.
        name: String,
        /// The line at fault, from 1.
        line: Option<u64>,
        /// The cause, for people.
        message: String,
    },
    /// There is a catalog, but it defines no table.
    EmptyCatalog,
    /// Two scripts would be the same unit.
    #[non_exhaustive]
    DuplicateName {
        /// Their namespace.
        namespace: String,
        /// Their name.
        name: String,
    },
    /// A script is larger than the limit.
    #[non_exhaustive]
    TooLarge {
        /// Its namespace.
        namespace: String,
        /// Its name.
        name: String,
    },
    /// A document that was made is not valid. This is a fault of this library.
    #[non_exhaustive]
    InvalidResult {
        /// The name of its file.
        file_name: String,
        /// What is wrong with it.
        cause: InvalidDocument,
    },
}

impl fmt::Display for SqlImportError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Catalog { name, line: Some(line), message } => {
                write!(out, "cannot use the catalog {name}: line {line}: {message}")
            }
            Self::Catalog { name, line: None, message } => {
                write!(out, "cannot use the catalog {name}: {message}")
            }
            Self::EmptyCatalog => out.write_str("the catalog defines no table"),
            Self::DuplicateName { namespace, name } => {
                write!(out, "two scripts would both be the unit {namespace}:{name}")
            }
            Self::TooLarge { namespace, name } => {
                write!(out, "{namespace}:{name} is larger than the limit of {} MiB", limits::SQL_BYTES >> 20)
            }
            Self::InvalidResult { file_name, cause } => {
                write!(out, "the document made for {file_name} is not valid: {cause}")
            }
        }
    }
}

impl std::error::Error for SqlImportError {}

/// What the scripts of one import give.
pub(in crate::import) struct Analysed {
    pub documents: Vec<AnalysedDocument>,
    pub statements: StatementCounts,
    pub causes: Vec<Cause>,
    /// How many scripts give nothing but results.
    pub only_queries: usize,
}

/// The error is the first document that is not valid, with the name of its file.
pub(in crate::import) fn analyse_all(
    engine: &Engine,
    scripts: &[Script],
    file_names: Vec<String>,
    catalog: &Catalog,
) -> Result<Analysed, (String, InvalidDocument)> {
    let (project, pending) = Project::settle(engine, scripts, catalog);
    let analyse = |(pending, file_name)| {
        let ScriptOutput { document, verdict, statements, causes, only_queries } = project.import(pending);
        let document = match Document::parse(document) {
            Ok(document) => document,
            Err(cause) => return Err((file_name, cause)),
        };
        let findings = verdict.findings;
        let omitted_findings = verdict.omitted;
        Ok((
            AnalysedDocument { file_name, document, findings, omitted_findings, statements },
            causes,
            only_queries,
        ))
    };
    let outcomes = phase("build documents", || parallel::map(pending.into_iter().zip(file_names), analyse));

    let mut documents = Vec::new();
    let mut causes = Causes::default();
    let mut only_queries = 0;
    for outcome in outcomes {
        let (document, its_causes, has_only_queries) = outcome?;
        causes.absorb(documents.len(), its_causes);
        only_queries += usize::from(has_only_queries);
        documents.push(document);
    }
    settle_kinds(&mut documents)?;
    let statements = documents.iter().map(|each| each.statements).sum();
    Ok(Analysed { documents, statements, causes: causes.ranked(scripts), only_queries })
}

fn settle_kinds(documents: &mut [AnalysedDocument]) -> Result<(), (String, InvalidDocument)> {
    let claims = parallel::map_in_batches(&*documents, |each| KindClaims::in_bytes(each.document.as_bytes()));
    let contested = ContestedKinds::among(&claims);
    for (each, _) in documents.iter_mut().zip(&claims).filter(|(_, claims)| contested.concern(claims)) {
        let settled = Document::parse(contested.settle(each.document.as_bytes().to_vec()));
        each.document = settled.map_err(|cause| (each.file_name.clone(), cause))?;
    }
    Ok(())
}
