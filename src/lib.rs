//! Validates, merges, imports and answers questions about SQL-LR lineage documents.
//!
//! | To | Start at |
//! | --- | --- |
//! | Check bytes | [`Validator`] |
//! | Read or build a document | [`document`] |
//! | Unite documents by identity | [`Merger`] |
//! | Make documents from SQL, dbt or OpenLineage | [`import`] |
//! | List edges, trace a column, or compare two sets | [`graph`], [`export`] |
//! | Do any of this over files, as the command line does | [`jobs`] |
//!
//! Apart from [`jobs`] and [`DirectorySources`], nothing here touches a file. All work runs on the current
//! [rayon](https://docs.rs/rayon) pool, and gives the same answer on any pool.
//!
//! The enums of codes and roles may gain variants anywhere, so their order and their numbers are not promised.
//!
//! ```
//! use sqllr_batch::{Document, Merger, Validator};
//!
//! # let totals = std::fs::read("conformance/bases/flow.json")?;
//! assert!(Validator::new().validate(&totals).is_valid());
//! let merged = Merger::new("nightly", "1.0").merge(&[&totals, &totals])?;
//! assert_eq!(Document::parse(merged.document)?.units().len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// The command line names the library as any other program would.
extern crate self as sqllr_batch;

mod batch;
/// For this package's binary alone.
#[doc(hidden)]
pub mod cli;
mod diagnostic;
pub mod document;
pub mod export;
mod finding;
mod generate;
pub mod graph;
pub mod import;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
pub mod jobs;
mod json;
mod limits;
mod merge;
mod model;
mod names;
mod parallel;
mod reformat;
mod registry;
mod schema;
#[cfg(feature = "sql")]
mod sql;
mod text;
mod time;
mod validate;

pub use batch::DirectorySources;
pub use diagnostic::DiagnosticCode;
pub use document::Document;
pub use finding::Finding;
pub use merge::{
    Conflict, InvalidInput, InvalidTime, LedgerEntry, MergeOptions, MergeOutcome, MergeReport, Merged,
    Merger, OutdatedUnit, Refusal,
};
pub use model::{Link, Node, NodeColumn};
pub use registry::codes::{Code, Stage};
pub use registry::groups::{FactKind, Operator, Role};
pub use schema::{DOCUMENT_SCHEMA, Schema, SchemaError, Violation};
pub use time::{ParseTimeError, Time};
pub use validate::{Flow, Fold, FoldLimit, FoldV1, SourceProvider, Validator, Verdict};
