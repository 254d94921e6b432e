//! OpenLineage events to documents, one for each job and output dataset.
//!
//! Events are read in parallel into observations, which [`Runs`] adds up. Each distinct run then
//! gives drafts, and for each file the draft or stored document of the highest rank wins. That rank
//! is a total order, so the result does not depend on the order in which events come.

mod content;
mod dataset;
mod document;
mod draft;
mod event;
mod known;
mod links;
mod outline;
mod reader;
mod recovery;
mod rules;
mod runs;
mod standing;
mod update;

pub(crate) use reader::{Reader, parse_time};
pub(crate) use rules::Rules;
pub(crate) use runs::Runs;
pub(crate) use standing::Standing;
pub(crate) use update::{Retirement, Update};

/// How the names of this importer's files start.
pub(crate) const FILE_PREFIX: &str = "ol";
