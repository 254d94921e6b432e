//! What a merge returns.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::fmt;

use super::Stop;
use crate::finding::Finding;
use crate::json::Quoted;
use crate::limits;
use crate::model::{Digest, Id};
use crate::registry::codes::Code;
use crate::validate::Verdict;

/// How a merge with options ended. `T` is one document, or a list of parts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "the merge may have been refused"]
#[non_exhaustive]
pub struct MergeOutcome<T> {
    /// What was merged, valid and in canonical form, or why nothing was.
    pub result: Result<T, Refusal>,
    /// What became of the inputs.
    pub report: MergeReport,
}

impl<T> MergeOutcome<T> {
    /// Runs a merge whose result stays in memory.
    pub(super) fn of(merge: impl FnOnce(&mut MergeReport) -> Result<T, Stop<Infallible>>) -> Self {
        let mut report = MergeReport::default();
        let result = merge(&mut report).map_err(|Stop::Refused(failure)| Refusal::new(failure, &report));
        Self { result, report }
    }
}

/// What became of the inputs of a merge, each of which is named by its index.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MergeReport {
    /// The inputs that did not pass validation.
    pub invalid: Vec<InvalidInput>,
    /// The conflicts among the valid inputs. They are not looked for if an invalid input refuses the merge.
    pub conflicts: Vec<Conflict>,
    /// The inputs that were left out in order to keep going, each with the code of the reason.
    pub set_aside: BTreeMap<usize, Code>,
    /// The inputs that were found fit to merge, each with the SHA-256 of its bytes.
    pub digests: BTreeMap<usize, Digest>,
    /// The relations whose kind was refined, in the order of the result.
    pub ledger: Vec<LedgerEntry>,
    /// The size of all inputs together, valid or not.
    pub bytes_read: u64,
    /// The units of which a later input has another revision, in the order of the inputs. The result has
    /// them too, unless the options say [`supersede`](super::MergeOptions::supersede).
    pub outdated: Vec<OutdatedUnit>,
}

/// A NAMED unit of which a later input has another revision.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OutdatedUnit {
    /// The index of the input that has it.
    pub input: usize,
    /// The index of the input that has the latest revision.
    pub later_input: usize,
    /// The unit's id.
    pub id: Id,
    /// Its namespace.
    pub namespace: String,
    /// Its name.
    pub name: String,
}

/// The result of [`Merger::merge`](super::Merger::merge).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Merged {
    /// The merged document, valid and in canonical form.
    pub document: Vec<u8>,
    /// The SHA-256 of each input's bytes, in hex and in the order of the inputs.
    pub digests: Vec<String>,
    /// The relations whose kind was refined, in the order of the document.
    pub ledger: Vec<LedgerEntry>,
}

/// A relation that one input left generic and another gave a kind.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LedgerEntry {
    /// The relation's id.
    pub id: String,
    /// Its keys, joined by `.`.
    pub name: String,
    /// The generic kind, `RELATION`.
    pub from: &'static str,
    /// The kind that it has in the result.
    pub to: &'static str,
    /// The index of the first input that has that kind.
    pub input: usize,
}

/// An input that did not pass validation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InvalidInput {
    /// Its index among the inputs.
    pub input: usize,
    /// What is wrong with it.
    pub verdict: Verdict,
}

/// Valid inputs that cannot all be kept.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflict {
    /// [`Code::MergeUnitConflict`] or [`Code::MergeKindConflict`].
    pub code: Code,
    /// The unit or relation that they disagree on.
    pub name: String,
    /// The indexes of all inputs involved, in ascending order.
    pub inputs: Vec<usize>,
    /// A sentence for people. Its wording may change between releases.
    pub message: String,
}

/// Why nothing was merged.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// There was no input.
    NoInput,
    /// These inputs are invalid. Conflicts are looked for only among valid ones.
    InvalidInputs(Vec<InvalidInput>),
    /// Every conflict among the inputs.
    Conflicts(Vec<Conflict>),
    /// The inputs are valid and agree, but the merged document would not be valid.
    InvalidResult(Verdict),
    /// The merged document would be larger than a document may be.
    #[non_exhaustive]
    TooLarge,
}

impl Refusal {
    fn new(failure: MergeFailure, report: &MergeReport) -> Self {
        match failure {
            MergeFailure::Inputs if !report.invalid.is_empty() => Self::InvalidInputs(report.invalid.clone()),
            MergeFailure::Inputs if !report.conflicts.is_empty() => Self::Conflicts(report.conflicts.clone()),
            MergeFailure::Inputs => Self::NoInput,
            MergeFailure::Changed { input, finding } => {
                Self::InvalidInputs(vec![InvalidInput { input, verdict: finding.into() }])
            }
            MergeFailure::InvalidResult(verdict) => Self::InvalidResult(verdict),
            MergeFailure::TooLarge => Self::TooLarge,
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("the merge was refused")?;
        match self {
            Self::NoInput => out.write_str(": there is no input"),
            Self::InvalidInputs(all) => all.iter().try_for_each(|InvalidInput { input, verdict }| {
                verdict.findings.iter().try_for_each(|finding| write!(out, "\ninput {input}: {finding}"))
            }),
            Self::Conflicts(all) => {
                all.iter().try_for_each(|each| write!(out, "\n{}: {}", each.code, each.message))
            }
            Self::InvalidResult(verdict) => {
                verdict.findings.iter().try_for_each(|finding| write!(out, "\nthe result: {finding}"))
            }
            Self::TooLarge => {
                write!(out, ": the result would be larger than {} GiB", limits::DOCUMENT_BYTES >> 30)
            }
        }
    }
}

impl std::error::Error for Refusal {}

/// A text that [`Merger::created_at`](super::Merger::created_at) does not take for a time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidTime(pub(super) String);

impl fmt::Display for InvalidTime {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "expected a UTC time such as 2026-01-31T02:00:00Z, found {}", Quoted(&self.0))
    }
}

impl std::error::Error for InvalidTime {}

/// Why a merge is refused.
#[derive(Debug)]
pub(crate) enum MergeFailure {
    /// Some inputs are invalid or conflict, as the [`MergeReport`] says, or none is left to merge.
    Inputs,
    /// An input could not be read again as it was the first time.
    Changed {
        input: usize,
        finding: Finding,
    },
    InvalidResult(Verdict),
    TooLarge,
}
