//! Shows a job's records: as NDJSON for programs, or as a compiler would for people.

mod annotation;
mod gate;
mod github;
#[cfg(feature = "sql")]
mod grouping;
mod human;
mod outline;
mod printer;
mod sarif;
mod summary;
mod tree;

pub(super) use gate::Gate;
#[cfg(feature = "sql")]
pub(super) use grouping::GroupingPrinter;
pub(super) use printer::{Printer, Style, print};
pub(super) use summary::Headline;
pub(super) use tree::{Detail, gap_line, print_line, print_tree};
