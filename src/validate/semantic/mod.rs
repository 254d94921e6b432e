//! The SEMANTIC stage. References may still be broken: a clause that needs a broken one is skipped.

mod contracts;
mod flows;
mod graph;
mod locality;
mod scopes;
mod spans;

use std::sync::atomic::{AtomicU64, Ordering};

use super::Validator;
use super::passes::{Check, run_checks};
use crate::finding::Findings;
use crate::model::Index;

/// Whether the document passes the REFERENCE stage.
///
/// If not, the checks that something exists are skipped, as a broken reference may be what hides it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum References {
    Sound,
    Broken,
}

/// What every check is given.
struct Semantic<'c, 'd, 'a> {
    validator: &'c Validator,
    index: &'c Index<'d, 'a>,
    references: References,
    unchecked_sources: AtomicU64,
}

/// Gives the count of unchecked sources.
pub(super) fn check(
    validator: &Validator,
    index: &Index<'_, '_>,
    references: References,
    findings: &mut Findings,
) -> u64 {
    let stage = Semantic { validator, index, references, unchecked_sources: AtomicU64::new(0) };
    let checks: &[Check<'_, Semantic<'_, '_, '_>>] = &[
        &graph::check,
        &spans::check,
        &contracts::header,
        &contracts::facts,
        &contracts::declarations,
        &contracts::evidence,
        &contracts::explained_gaps,
        &locality::ids,
        &locality::foreign_references,
        &locality::positions,
        &scopes::check,
    ];
    run_checks(index, &stage, checks, findings);
    stage.unchecked_sources.load(Ordering::Relaxed)
}
