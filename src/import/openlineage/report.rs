//! What an import of events returns.

use std::fmt;

use crate::finding::Finding;
use crate::import::Retirement;
use crate::validate::Verdict;

/// What an import did. Each list of documents is in the order of their file names.
///
/// A document of the state that no list names was kept: no run of these events competed for it, or it
/// outranked those that did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EventReport {
    /// The file names of the documents that are new.
    pub added: Vec<String>,
    /// The file names of the documents that have other bytes than before.
    pub replaced: Vec<String>,
    /// The file names of the documents that the events gave again, byte for byte.
    pub unchanged: Vec<String>,
    /// The documents that were removed.
    pub retired: Vec<RetiredDocument>,
    /// The errors and warnings of each text that has any, in the order of the texts.
    pub findings: Vec<TextFindings>,
    /// What became of each event.
    pub events: EventCounts,
}

/// A document that an import removed from the state.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RetiredDocument {
    /// The name that it had.
    pub file_name: String,
    /// Why it was removed.
    pub reason: Retirement,
}

/// What is wrong with one text of events. Its other events were imported.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextFindings {
    /// The index of the text among the inputs.
    pub input: usize,
    /// The findings in the order of the text. One about an event has its line and column.
    pub findings: Vec<Finding>,
    /// How many more findings there are than the limit for one text let through.
    pub omitted: u64,
}

/// What became of the events of an import. Each event is counted in exactly one field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EventCounts {
    /// The event's run is the one behind a document.
    pub used: u64,
    /// Its run lost to another, of this import or an earlier one, for each of its outputs.
    pub superseded: u64,
    /// Its run failed or was aborted.
    pub run_failed: u64,
    /// Its run names no dataset.
    pub no_lineage: u64,
    /// Its run is older than the time of expiry.
    pub expired: u64,
    /// The event is bad, and a finding says why.
    pub rejected: u64,
}

impl EventCounts {
    /// The events whose runs did not compete: `run_failed`, `no_lineage` and `expired` together.
    pub fn skipped(&self) -> u64 {
        self.run_failed + self.no_lineage + self.expired
    }

    /// All events.
    pub fn total(&self) -> u64 {
        self.used + self.superseded + self.skipped() + self.rejected
    }
}

/// Why an import changed nothing. A bad event is not such a reason: it is a finding of the [`EventReport`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventImportError {
    /// A document that was made from the events is not valid, as when it passes the limit on size.
    #[non_exhaustive]
    InvalidDocument {
        /// The name that it would have had.
        file_name: String,
        /// What is wrong with it.
        verdict: Verdict,
    },
    /// The bytes that [`ImportState::with_runs`](super::ImportState::with_runs) was given are damaged, or are
    /// from a later release.
    #[non_exhaustive]
    UnusableRuns {
        /// What is wrong with them.
        message: String,
    },
}

impl fmt::Display for EventImportError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file_name, verdict) = match self {
            Self::InvalidDocument { file_name, verdict } => (file_name, verdict),
            Self::UnusableRuns { message } => {
                return write!(out, "cannot use the file of runs, so nothing was changed: {message}");
            }
        };
        write!(out, "the document made for {file_name} is not valid, so nothing was changed")?;
        match verdict.findings.first() {
            Some(finding) => write!(out, ": {finding}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for EventImportError {}
