//! Runs checks, and their passes over the objects of a section.
//!
//! A large document's checks run side by side, and each pass is cut into shares. Every task has findings of its
//! own, and those are joined in the order in which one thread would have found them.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::finding::Findings;
use crate::model::{Index, Object};
use crate::parallel::Shares;

pub(super) type Check<'c, C> = &'c (dyn Fn(&C, &mut Findings) + Sync);

/// Runs the checks of one stage.
pub(super) fn run_checks<C: Sync>(
    index: &Index<'_, '_>,
    context: &C,
    checks: &[Check<'_, C>],
    findings: &mut Findings,
) {
    let one_by_one = index.shares.finer(usize::MAX);
    check_shares(one_by_one, checks.len(), findings, &|share, findings| {
        for check in &checks[share] {
            check(context, findings);
        }
    });
}

/// Runs `check` on each share of `0..count`.
#[inline]
pub(super) fn check_shares(
    shares: Shares,
    count: usize,
    findings: &mut Findings,
    check: &(dyn Fn(Range<usize>, &mut Findings) + Sync),
) {
    match shares {
        Shares::Whole if count == 0 => {}
        Shares::Whole => check(0..count, findings),
        Shares::Of(_) => _ = gather(shares, count, findings, check),
    }
}

/// Like [`check_shares`], for a check that also gives a value.
pub(super) fn gather<R: Send>(
    shares: Shares,
    count: usize,
    findings: &mut Findings,
    check: &(dyn Fn(Range<usize>, &mut Findings) -> R + Sync),
) -> Vec<R> {
    let outcomes = shares.map(count, &|share| {
        let mut own = findings.sibling();
        (check(share, &mut own), own)
    });
    let keep_findings = |(value, own)| {
        findings.append(own);
        value
    };
    outcomes.into_iter().map(keep_findings).collect()
}

/// Runs `check` on each object that [`Index::each`] gives.
#[inline]
pub(super) fn check_each<'d, 'a, T: Object<'a> + 'd>(
    index: &Index<'d, 'a>,
    findings: &mut Findings,
    check: impl Fn(usize, &'d T, &mut Findings) + Sync,
) {
    check_shares(index.shares, index.count(T::SECTION), findings, &|share, findings| {
        for (at, object) in index.each_in::<T>(share) {
            check(at, object, findings);
        }
    });
}

/// A mark for each object of a section, which any share of one pass may set and a later pass reads.
pub(super) struct Marks(Vec<AtomicBool>);

impl Marks {
    pub(super) fn new(count: usize) -> Self {
        Self((0..count).map(|_| AtomicBool::new(false)).collect())
    }

    #[inline]
    pub(super) fn set(&self, at: usize) {
        self.0[at].store(true, Ordering::Relaxed);
    }

    #[inline]
    pub(super) fn is_set(&self, at: usize) -> bool {
        self.0[at].load(Ordering::Relaxed)
    }
}
