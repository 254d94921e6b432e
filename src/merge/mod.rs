//! The merge: a reduce tree over identities decides what is kept, and a second pass writes it.
//!
//! Only one small entry for each identity stays in memory between the passes. Every way of combining them is
//! associative, so the bytes do not depend on the tree's shape or on the threads. `driver` has the steps
//! from first to last, and `docs/format-merge.md` defines the words: to own, content, carrier and ledger.

mod conflicts;
mod driver;
mod outcome;
mod plan;
mod prune;
mod revisions;
mod single;
mod spellings;
mod split;
mod survey;
mod table;
mod view;

use crate::document::Document;
use crate::limits;
use crate::model::decode::is_utc_time;
use crate::validate::Validator;
use driver::InMemory;
pub(crate) use driver::{MergeDriver, MergeInputs, RenderedDocument, ResultStore, Stop};
pub(crate) use outcome::MergeFailure;
pub use outcome::{
    Conflict, InvalidInput, InvalidTime, LedgerEntry, MergeOutcome, MergeReport, Merged, OutdatedUnit,
    Refusal,
};
pub(crate) use split::PartKey;
use survey::TreeShape;

/// How a merge treats its inputs. By default, one that is invalid or in a conflict refuses the merge.
#[derive(Clone, Debug, Default)]
pub struct MergeOptions {
    keeps_going: bool,
    pub(crate) supersedes: bool,
}

impl MergeOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets invalid and conflicting inputs aside, each as a whole, and merges the rest.
    #[must_use]
    pub fn keep_going(mut self) -> Self {
        self.keeps_going = true;
        self
    }

    /// Leaves out each NAMED unit of which a later input has another revision, and what only such units need.
    /// [`MergeReport::outdated`] lists them.
    #[must_use]
    pub fn supersede(mut self) -> Self {
        self.supersedes = true;
        self
    }
}

/// Merges valid documents by identity, or refuses. An input is a [`Document`] or the bytes of one.
///
/// ```
/// use sqllr_batch::{Document, MergeOptions, Merger, Refusal};
///
/// let empty = br#"{"specVersion": "0.1.0", "header": {"registryVersion": "0.1.0", "modules": [],
///     "producer": {"name": "etl", "version": "7"}, "sourceEmbedding": "NONE"}, "contexts": [], "units": [],
///     "statements": [], "scopes": [], "endpoints": [], "facts": [], "occurrences": [], "writes": [],
///     "diagnostics": []}"#;
/// let merger = Merger::new("nightly", "1.0").created_at("2026-01-31T02:00:00Z")?;
///
/// let merged = merger.merge(&[Document::parse(empty)?])?;
/// assert_eq!(merged.digests.len(), 1);
/// assert!(matches!(merger.merge(&["{}"]), Err(Refusal::InvalidInputs(_))));
///
/// let outcome = merger.merge_with(&[&empty[..], b"{}"], &MergeOptions::new().keep_going());
/// assert!(outcome.report.set_aside.contains_key(&1));
/// assert_eq!(outcome.result?.producer_name(), "nightly");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Merger {
    producer_name: String,
    producer_version: String,
    created_at: CreatedAt,
    validator: Validator,
    /// The size that a result may have. Only tests lower it.
    pub(crate) largest_result: u64,
}

/// Where the header's `createdAt` comes from.
#[derive(Clone, Debug)]
enum CreatedAt {
    Absent,
    Given(String),
    LatestOfInputs,
}

impl Merger {
    /// A merger that names this producer in the header, and validates with [`Validator::new`].
    pub fn new(producer_name: impl Into<String>, producer_version: impl Into<String>) -> Self {
        Self {
            producer_name: producer_name.into(),
            producer_version: producer_version.into(),
            created_at: CreatedAt::Absent,
            validator: Validator::new(),
            largest_result: limits::DOCUMENT_BYTES,
        }
    }

    /// Writes `time` as the header's `createdAt`. Without it there is none: the clock is never read.
    ///
    /// # Errors
    ///
    /// `time` is not a UTC time such as `2026-01-31T02:00:00Z`.
    pub fn created_at(self, time: &str) -> Result<Self, InvalidTime> {
        if !is_utc_time(time) {
            return Err(InvalidTime(time.to_owned()));
        }
        Ok(Self { created_at: CreatedAt::Given(time.to_owned()), ..self })
    }

    /// Writes the latest `createdAt` of the merged inputs as the header's. If none has one, there is none.
    #[must_use]
    pub fn created_at_latest(self) -> Self {
        Self { created_at: CreatedAt::LatestOfInputs, ..self }
    }

    /// Validates the inputs and the result with `validator`.
    #[must_use]
    pub fn validator(self, validator: Validator) -> Self {
        Self { validator, ..self }
    }

    /// Merges documents into the bytes of one, on the current rayon pool.
    ///
    /// # Errors
    ///
    /// The merge is refused, and nothing is merged.
    pub fn merge<B: AsRef<[u8]> + Sync>(&self, inputs: &[B]) -> Result<Merged, Refusal> {
        self.merge_in_shape(inputs, None)
    }

    /// Like [`merge`](Self::merge), with options. It gives a [`Document`], and a report even if it is refused.
    pub fn merge_with<B: AsRef<[u8]> + Sync>(
        &self,
        inputs: &[B],
        options: &MergeOptions,
    ) -> MergeOutcome<Document> {
        let driver = MergeDriver::new(self, inputs, options);
        MergeOutcome::of(|report| {
            driver.write_whole(&InMemory, report, |_| Ok(())).map(Document::from_validated)
        })
    }

    /// Like [`merge_with`](Self::merge_with), into valid documents of at most `part_bytes` each.
    ///
    /// A unit is never divided, so a larger one gets a part to itself. No part is larger than
    /// [`Document::MAX_BYTES`], but all together may be. Merging the parts gives the content of the whole.
    /// [`jobs::Merge`](crate::jobs::Merge) writes them to files without holding them all in memory.
    pub fn merge_into_parts<B: AsRef<[u8]> + Sync>(
        &self,
        inputs: &[B],
        part_bytes: u64,
        options: &MergeOptions,
    ) -> MergeOutcome<Vec<Document>> {
        let driver = MergeDriver::new(self, inputs, options);
        MergeOutcome::of(|report| {
            let parts = driver.write_parts(part_bytes, &InMemory, report, |_| Ok(()))?;
            Ok(parts.into_iter().map(Document::from_validated).collect())
        })
    }

    pub(crate) fn merge_in_shape<B: AsRef<[u8]> + Sync>(
        &self,
        inputs: &[B],
        tree_shape: Option<&TreeShape<'_>>,
    ) -> Result<Merged, Refusal> {
        let driver = MergeDriver { merger: self, inputs, options: &MergeOptions::new(), tree_shape };
        let MergeOutcome { result, report } =
            MergeOutcome::of(|report| driver.write_whole(&InMemory, report, |_| Ok(())));
        let digests = report.digests.values().map(ToString::to_string).collect();
        Ok(Merged { document: result?, digests, ledger: report.ledger })
    }

    fn check_size(&self, bytes: u64) -> Result<(), MergeFailure> {
        if bytes > self.largest_result { Err(MergeFailure::TooLarge) } else { Ok(()) }
    }

    fn check_result(&self, document: &[u8]) -> Result<(), MergeFailure> {
        self.check_size(document.len() as u64)?;
        let verdict = self.validator.validate(document);
        if verdict.is_valid() { Ok(()) } else { Err(MergeFailure::InvalidResult(verdict)) }
    }
}
