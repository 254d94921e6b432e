//! Makes documents from a warehouse's log of queries, one for each distinct query or chain of queries.
//!
//! The documents are those that `sqllr-batch import queries` writes. None has a literal of the log.
//!
//! ```
//! use sqllr_batch::import::queries::QueryImporter;
//! use sqllr_batch::import::sql::SqlImporter;
//!
//! let log = "\
//! sql,at
//! INSERT INTO paid (id) SELECT id FROM orders WHERE cents > 100,2026-01-01T02:00:00Z
//! INSERT INTO paid (id) SELECT id FROM orders WHERE cents > 250,2026-01-02T02:00:00Z
//! ";
//! let importer = QueryImporter::new(SqlImporter::new("postgres".parse()?));
//! let report = importer.column("query", "sql")?.column("time", "at")?.import(log)?;
//! assert_eq!((report.rows.used, report.documents.len()), (2, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// `log` reads rows, and `intake` numbers their `shape`s, as `wording` completes them. `staging` finds the tables that
// do not last, and `transactions` what was rolled back. `replay` walks the rest in time, and finds the scripts that
// ran; `documents` analyses those. `history` keeps what the next import needs, and `update` drives it all.
mod control;
mod documents;
mod history;
mod importer;
mod intake;
pub(crate) mod log;
mod loops;
mod order;
mod readings;
mod replay;
pub(crate) mod shape;
mod staging;
mod transactions;
mod update;
mod wording;

pub(crate) use history::History;
pub use importer::{InvalidColumn, QueryCounts, QueryImporter, QueryReport};

/// How the names of this importer's files start.
pub(crate) const FILE_PREFIX: &str = "query";
