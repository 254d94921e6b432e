//! Answers from valid documents: their edges, a trace through them, and the difference of two sets.
//!
//! A [`Graph`] joins any number of documents by identity, so they need not be merged first. Its vertices
//! are tables and columns. Temporary tables are seen through: `a → temp → b` is the edge `a → b`.
//!
//! ```
//! use sqllr_batch::Document;
//! use sqllr_batch::graph::{Graph, TraceOptions};
//!
//! # let bytes = std::fs::read("conformance/bases/flow.json")?;
//! let documents = [Document::parse(bytes)?];
//! let graph = Graph::new(&documents);
//! let trace = graph.find("sales.price")?.trace(TraceOptions::downstream().direct_only());
//! let edge = trace.steps()[0].edge();
//! assert_eq!(edge.target().name(), "mart.totals.amount");
//! let sql = edge.occurrences_in(&documents[0]).find_map(|occurrence| occurrence.text());
//! assert_eq!(sql, Some("sum(o.Price)"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod build;
mod citations;
mod diff;
mod edge;
mod edits;
mod evidence;
mod extract;
mod gaps;
mod instances;
mod inventory;
mod listed;
mod lookup;
mod matching;
mod namesakes;
mod numbering;
mod order;
mod parts;
mod patterns;
mod reached;
mod reads;
mod review;
mod spellings;
mod store;
mod temporaries;
mod texts;
mod times;
mod trace;
mod unused;
mod vertex;

pub(crate) use build::GraphBuilder;
pub use diff::{Allowance, Comparison, Difference, EdgeChange};
pub use edge::Edge;
pub(crate) use edits::{Edit, EditKind, edits};
pub use evidence::{Evidence, EvidenceOptions};
pub(crate) use extract::{Extract, LocalResults};
pub use gaps::{BlindSpots, Gap};
pub(crate) use instances::{UnjoinedInstance, unjoined_instances};
pub(crate) use inventory::CoverageCounts;
pub(crate) use lookup::spelled;
pub use lookup::{Candidate, LookupError};
pub use parts::UnitName;
pub(crate) use parts::{Claim, NodeIndex};
pub use reached::ReachedTable;
pub(crate) use review::{Change, ChangeKind, Review, TableChange};
pub(crate) use spellings::SpellingKind;
pub use store::Graph;
pub use trace::{Direction, Step, Trace, TraceOptions};
pub use unused::{PossibleRead, Unused};
pub use vertex::Vertex;
