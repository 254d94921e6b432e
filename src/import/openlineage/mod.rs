//! Makes documents from [OpenLineage](https://openlineage.io) events, one for each job and output dataset.
//!
//! An [`EventImporter`] updates an [`ImportState`], which holds what earlier imports have left, and tells
//! in an [`EventReport`] what it did. The documents are those that `sqllr-batch import openlineage` writes.
//!
//! ```
//! use sqllr_batch::Merger;
//! use sqllr_batch::import::openlineage::{EventImporter, ImportState};
//!
//! let event = r#"{
//!     "eventType": "COMPLETE", "eventTime": "2026-01-31T02:00:00Z", "run": {"runId": "17"},
//!     "job": {"namespace": "etl", "name": "load_orders"},
//!     "inputs": [{"namespace": "postgres://db", "name": "shop.raw.orders"}],
//!     "outputs": [{"namespace": "postgres://db", "name": "shop.core.orders"}]
//! }"#;
//! let mut state = ImportState::new();
//! let report = EventImporter::new().import(&[event], &mut state)?;
//! assert_eq!(report.events.used, 1);
//! assert!(report.added[0].starts_with("ol-load_orders-shop_core_orders-"));
//!
//! let merged = Merger::new("nightly", "1.0").merge(state.documents())?;
//! assert_eq!(merged.digests.len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// An import takes these steps:
//
// 1. `reader` parses each event (`event`) and extracts its lineage (`extract`, `lineage`). A job reports the
//    same lineage again and again, so equal lineage is extracted once and shared (`cache`).
// 2. `runs` groups the events into runs. `history` adds the runs that earlier imports remembered (`memory`,
//    `packed`), and lets only the newest compete of those that have equal lineage.
// 3. `aliases` learns which table a path stands for: from all runs, and from the stored documents (`stored`)
//    whose runs are not remembered (`holdings`).
// 4. `outputs` splits each run into what it says about each of its outputs.
// 5. `ranking` ranks the runs that compete for each file, `document` builds the winner, and `update` works out
//    what to write, retire and remember.
//
// The ranking is a total order, so the result does not depend on the order in which events come. Every
// document is made anew from the runs, so it does not depend on how the events are cut into imports either.

mod aliases;
mod cache;
mod dataset;
mod document;
mod event;
mod extract;
mod history;
mod holdings;
mod importer;
mod lineage;
mod memory;
mod outline;
mod outputs;
mod packed;
mod ranking;
mod reader;
mod recovery;
mod report;
mod rules;
mod runs;
mod shards;
mod sources;
mod state;
mod stored;
mod update;
mod written;

pub use importer::EventImporter;
pub use report::{EventCounts, EventImportError, EventReport, RetiredDocument, TextFindings};
pub use rules::{NameRules, NameRulesError};
pub use state::ImportState;

pub(crate) use memory::{Memory, RUNS_FILE};
pub(crate) use reader::{EventReader, ReadEvents, unclosed_array};
pub(crate) use runs::Runs;
pub(crate) use stored::StoredDocument;
pub(crate) use update::Earlier;

/// How the names of this importer's files start.
pub(crate) const FILE_PREFIX: &str = "ol";
