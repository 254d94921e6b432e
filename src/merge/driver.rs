//! The steps of every merge, whether its inputs and its result are in memory or in files.

use std::convert::Infallible;
use std::io;

use super::outcome::{MergeFailure, MergeReport};
use super::plan::{Layout, MergePlan};
use super::split::PartKey;
use super::survey::TreeShape;
use super::{MergeOptions, Merger};
use crate::finding::Finding;
use crate::limits;
use crate::model::Header;
use crate::model::render::{self, Fragments};
use crate::parallel::{self, phase};

/// The documents of a merge, each of which may be read more than once.
pub(crate) trait MergeInputs: Sync {
    fn count(&self) -> usize;

    /// What messages call an input.
    fn name(&self, input: usize) -> String;

    fn read<T>(&self, input: usize, then: impl FnOnce(&[u8]) -> T) -> Result<T, Finding>;
}

/// Where the result of a merge goes. Nothing in it may be published unless the merge succeeds.
pub(crate) trait ResultStore: Sync {
    /// What the store gives for a document that it has taken.
    type Stored: Send + Sync;
    type Error: Send;

    /// Takes a result that is one document. It has not been validated yet.
    fn store_whole(&self, document: &RenderedDocument<'_>) -> Result<Self::Stored, Self::Error>;

    /// Hands the bytes that [`ResultStore::store_whole`] took to `then`.
    fn read_whole<T>(
        &self,
        stored: &Self::Stored,
        then: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Stop<Self::Error>>;

    /// Takes one part, while it is being validated. Parts come from any thread and in any order.
    fn store_part(&self, key: PartKey, part: &[u8]) -> Result<Self::Stored, Self::Error>;

    /// Waits until a document that it has taken would survive a crash.
    fn secure(&self, stored: &Self::Stored) -> Result<(), Self::Error>;
}

/// Why a merge ended without a result.
pub(crate) enum Stop<E> {
    Refused(MergeFailure),
    /// The caller's store or callback failed.
    Caller(E),
}

impl<E> From<MergeFailure> for Stop<E> {
    fn from(failure: MergeFailure) -> Self {
        Self::Refused(failure)
    }
}

/// A merged document whose pieces have not been joined, so that a file can get it without another copy.
pub(crate) struct RenderedDocument<'r> {
    header: Header<'r>,
    pieces: Vec<Fragments>,
}

impl RenderedDocument<'_> {
    pub(crate) fn write_to(&self, out: &mut dyn io::Write) -> io::Result<()> {
        render::assemble(&self.header, &self.pieces, out)
    }
}

/// One merge. Its methods fill a report as they go, so that a refused merge has one too.
///
/// They call `after_first_pass` before anything is written, even if the merge is refused. The report then
/// lacks only the ledger, so a user can hear of bad inputs without waiting for the second pass.
pub(crate) struct MergeDriver<'d, I: ?Sized> {
    pub(super) merger: &'d Merger,
    pub(super) inputs: &'d I,
    pub(super) options: &'d MergeOptions,
    /// Only tests choose the shape of the reduce tree.
    pub(super) tree_shape: Option<&'d TreeShape<'d>>,
}

impl<'d, I: MergeInputs + ?Sized> MergeDriver<'d, I> {
    pub(crate) fn new(merger: &'d Merger, inputs: &'d I, options: &'d MergeOptions) -> Self {
        Self { merger, inputs, options, tree_shape: None }
    }

    /// Merges into one document.
    pub(crate) fn write_whole<S: ResultStore>(
        &self,
        store: &S,
        report: &mut MergeReport,
        after_first_pass: impl FnOnce(&MergeReport) -> Result<(), S::Error>,
    ) -> Result<S::Stored, Stop<S::Error>> {
        let mut plan = self.plan(Layout::Whole, report, after_first_pass)?;
        let (pieces, ledger) = plan.render()?;
        let document = RenderedDocument { header: plan.header(), pieces };
        let stored = phase("write", || store.store_whole(&document)).map_err(Stop::Caller)?;
        // Validation needs about as much memory as these hold.
        let pieces = document.pieces;
        phase("free the plan", || {
            parallel::drop_all(pieces);
            drop(plan);
        });
        let check = || store.read_whole(&stored, |document| self.merger.check_result(document));
        let (checked, secured) =
            phase("check the result", || parallel::join(check, || store.secure(&stored)));
        checked??;
        secured.map_err(Stop::Caller)?;
        report.ledger = ledger;
        Ok(stored)
    }

    /// Merges into parts of at most `part_bytes`, and gives them in order.
    pub(crate) fn write_parts<S: ResultStore>(
        &self,
        part_bytes: u64,
        store: &S,
        report: &mut MergeReport,
        after_first_pass: impl FnOnce(&MergeReport) -> Result<(), S::Error>,
    ) -> Result<Vec<S::Stored>, Stop<S::Error>> {
        let plan = self.plan(Layout::Parts, report, after_first_pass)?;
        let part_bytes = part_bytes.clamp(1, limits::DOCUMENT_BYTES) as usize;
        let written = phase("make, check and write the parts", || plan.write_parts(part_bytes, store))?;
        let secured = phase("sync", || parallel::map(&written.parts, |part| store.secure(part)));
        secured.into_iter().collect::<Result<(), _>>().map_err(Stop::Caller)?;
        report.ledger = written.ledger;
        Ok(written.parts)
    }

    fn plan<E>(
        &self,
        layout: Layout,
        report: &mut MergeReport,
        after_first_pass: impl FnOnce(&MergeReport) -> Result<(), E>,
    ) -> Result<MergePlan<'d, I>, Stop<E>> {
        let plan = MergePlan::new(self, layout, report);
        phase("report the inputs", || after_first_pass(report)).map_err(Stop::Caller)?;
        Ok(plan?)
    }
}

impl<B: AsRef<[u8]> + Sync> MergeInputs for [B] {
    fn count(&self) -> usize {
        self.len()
    }

    fn name(&self, input: usize) -> String {
        format!("input {input}")
    }

    fn read<T>(&self, input: usize, then: impl FnOnce(&[u8]) -> T) -> Result<T, Finding> {
        Ok(then(self[input].as_ref()))
    }
}

/// Hands each document back as its bytes.
pub(super) struct InMemory;

impl ResultStore for InMemory {
    type Stored = Vec<u8>;
    type Error = Infallible;

    fn store_whole(&self, document: &RenderedDocument<'_>) -> Result<Vec<u8>, Infallible> {
        Ok(render::assemble_bytes(&document.header, &document.pieces))
    }

    fn read_whole<T>(&self, stored: &Vec<u8>, then: impl FnOnce(&[u8]) -> T) -> Result<T, Stop<Infallible>> {
        Ok(then(stored))
    }

    fn store_part(&self, _: PartKey, part: &[u8]) -> Result<Vec<u8>, Infallible> {
        Ok(part.to_vec())
    }

    fn secure(&self, _: &Vec<u8>) -> Result<(), Infallible> {
        Ok(())
    }
}
