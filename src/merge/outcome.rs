//! What a merge returns.

use std::fmt;

use crate::finding::Finding;
use crate::json::Quoted;
use crate::limits;
use crate::registry::codes::Code;
use crate::validate::Verdict;

/// The result of a merge.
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
    pub(super) fn new(failure: Failure, objections: Objections) -> Self {
        match failure {
            Failure::Objections if !objections.invalid.is_empty() => Self::InvalidInputs(objections.invalid),
            Failure::Objections if !objections.conflicts.is_empty() => Self::Conflicts(objections.conflicts),
            Failure::Objections => Self::NoInput,
            Failure::Changed(input, finding) => {
                Self::InvalidInputs(vec![InvalidInput { input, verdict: finding.into() }])
            }
            Failure::InvalidResult(verdict) => Self::InvalidResult(verdict),
            Failure::TooLarge => Self::TooLarge,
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

/// What stands against some inputs. It refuses the merge, unless they are set aside.
#[derive(Debug, Default)]
pub(crate) struct Objections {
    pub invalid: Vec<InvalidInput>,
    pub conflicts: Vec<Conflict>,
    pub set_aside: std::collections::BTreeMap<usize, Code>,
    /// The size of all inputs together, valid or not.
    pub bytes_read: u64,
}

#[derive(Debug)]
pub(crate) enum Failure {
    /// The reasons are in the [`Objections`].
    Objections,
    /// An input could not be read again as it was the first time.
    Changed(usize, Finding),
    InvalidResult(Verdict),
    TooLarge,
}

impl Failure {
    pub(super) fn changed(input: usize) -> Self {
        Self::Changed(
            input,
            Finding::new(Code::InputUnreadable, "the input changed while the merge was running"),
        )
    }
}
