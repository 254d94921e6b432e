//! The second pass for split output: each part is a valid document, and no unit is divided.
//!
//! Inputs are cut into batches by their sizes alone and each batch fills its own parts, so the parts
//! do not depend on the threads.

mod bundles;
mod draft;
mod packer;
mod part;
mod strays;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::outcome::LedgerEntry;
use super::plan::MergePlan;
use super::{MergeInputs, ResultStore, Stop};
use crate::parallel;
use packer::Packer;

/// How many parts' worth of input a batch has. Only a batch's last part is less than full.
const PARTS_PER_BATCH: usize = 4;

/// How many parts' worth of input it takes to start one more packer. A part takes about four times its size
/// while it is made, so all packers together hold at most a quarter of the input. All workers help each packer.
const PARTS_PER_PACKER: usize = 16;

/// Names a part before it is known how many come before it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PartKey {
    pub batch: usize,
    /// Its place among the parts of that batch.
    pub number: usize,
}

/// The parts of a batch or of the whole merge, and the ledger, each in order.
pub(super) struct WrittenParts<T> {
    pub parts: Vec<T>,
    pub ledger: Vec<LedgerEntry>,
}

impl<T> WrittenParts<T> {
    fn new() -> Self {
        Self { parts: Vec::new(), ledger: Vec::new() }
    }
}

impl<I: MergeInputs + ?Sized> MergePlan<'_, I> {
    /// Validates each part as soon as it is full, and hands it to `store`.
    pub(super) fn write_parts<S: ResultStore>(
        &self,
        part_bytes: usize,
        store: &S,
    ) -> Result<WrittenParts<S::Stored>, Stop<S::Error>> {
        let batches = self.batches(part_bytes);
        let strays = self.gather_strays()?;
        let input_bytes: usize = self.kept_inputs().map(|(_, kept)| kept.length).sum();
        let packers = (input_bytes / PARTS_PER_PACKER / part_bytes).clamp(1, parallel::workers());
        let first_failed = AtomicUsize::new(usize::MAX);
        let pack_share = |first_batch| {
            let mut packer = Packer::new(self, &strays, store, part_bytes);
            let share = (first_batch..batches.len()).step_by(packers);
            // The batches before one that failed still run, so that the same failure is reported every time.
            let wanted = share.take_while(|&batch| batch < first_failed.load(Ordering::Relaxed));
            let pack = |batch| {
                let written = packer.pack(batch, &batches[batch]);
                (batch, written.inspect_err(|_| _ = first_failed.fetch_min(batch, Ordering::Relaxed)))
            };
            wanted.map(pack).collect::<Vec<_>>()
        };
        let by_batch: BTreeMap<_, _> = parallel::map(0..packers, pack_share).into_iter().flatten().collect();

        let mut all = WrittenParts::new();
        for written in by_batch.into_values() {
            let written = written?;
            all.parts.extend(written.parts);
            all.ledger.extend(written.ledger);
        }
        Ok(all)
    }

    /// An input goes into the batch in which its first byte falls.
    fn batches(&self, part_bytes: usize) -> Vec<Vec<usize>> {
        let mut batches: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        let mut offset = 0;
        for (input, kept) in self.kept_inputs() {
            batches.entry(offset / PARTS_PER_BATCH / part_bytes).or_default().push(input);
            offset += kept.length;
        }
        batches.into_values().collect()
    }
}
