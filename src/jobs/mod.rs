//! The work of the command line, over files: options in, records to a [`Sink`], and a summary out.
//!
//! Each job is a value with chained setters and a `run` method. It works on the current rayon pool, and its
//! records come in the order of its inputs on any pool. A bad input is a record and the job goes on; an
//! [`Error`] means that the job could not be done. An output is replaced whole or not at all.
//!
//! ```
//! use sqllr_batch::jobs::{Generate, Inputs, Record, Status, Validate};
//!
//! let folder = tempfile::tempdir()?;
//! let lineage = folder.path().join("lineage");
//! let mut records: Vec<Record> = Vec::new();
//! Generate::new(&lineage, 3).run(&mut records)?;
//! std::fs::write(lineage.join("broken.json"), "{")?;
//!
//! let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
//! let summary = pool.install(|| Validate::new(Inputs::new([&lineage])).run(&mut records))?;
//! assert_eq!((summary.totals.valid, summary.totals.invalid), (3, 1));
//! assert_eq!(summary.totals.status, Status::Findings);
//! assert!(matches!(&records[..], [Record::Finding(found)] if found.file.ends_with("broken.json")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answers;
mod error;
mod generate;
mod hints;
mod import;
mod inputs;
mod merge;
mod record;
mod reformat;
mod reporter;
mod sink;
mod totals;
mod validate;

pub use answers::{Compare, Export, LoadGraph, Loaded};
pub use error::{Error, ErrorKind};
pub use generate::{Generate, GenerateSummary};
#[cfg(feature = "sql")]
pub use import::{
    CauseRecord, ImportDbt, ImportDbtSummary, ImportQueries, ImportQueriesSummary, ImportSql,
    ImportSqlSummary,
};
pub use import::{DirectoryChanges, EventCoverage, ImportOpenLineage, ImportOpenLineageSummary};
pub use inputs::Inputs;
pub use merge::{Merge, MergeSummary};
pub use record::{CatalogChange, Excerpt, FindingRecord, ModelPlace, Record};
pub use reformat::{Reformat, ReformatSummary};
pub use sink::{Progress, Sink};
pub use totals::{Status, Totals};
pub use validate::{Validate, ValidateSummary};

pub use crate::batch::interruption::abandon_outputs;
pub use crate::batch::read::Mmap;
pub use crate::batch::{allow_memory_maps, display as display_path};
