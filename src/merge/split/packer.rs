//! Fills the parts of one batch after another. Workers draft the inputs, a stretch at a time, and the packer
//! numbers them in order.

use super::draft::Draft;
use super::part::OpenPart;
use super::strays::Strays;
use super::{PartKey, WrittenParts};
use crate::merge::outcome::LedgerEntry;
use crate::merge::plan::MergePlan;
use crate::merge::view::InputView;
use crate::merge::{MergeFailure, MergeInputs, ResultStore, Stop};
use crate::parallel;

/// How many bytes of input one task drafts.
const DRAFT_BYTES: usize = if cfg!(debug_assertions) { 8 << 10 } else { 64 << 10 };

/// A stretch is this share of a part, as its drafts may have to wait for the next part.
const STRETCHES_PER_PART: usize = 4;

pub(super) struct Packer<'k, 'p, I: ?Sized, S: ResultStore> {
    plan: &'k MergePlan<'p, I>,
    strays: &'k Strays,
    store: &'k S,
    drafts_per_stretch: usize,
    part: OpenPart,
    /// Those that have bundles in the open part.
    drafts: Vec<Draft>,
    /// These and `document` are reused, as fresh memory is slow and the allocator would keep the old.
    spare_drafts: Vec<Draft>,
    document: Vec<u8>,
    batch: usize,
    written: WrittenParts<S::Stored>,
}

impl<'k, 'p, I: MergeInputs + ?Sized, S: ResultStore> Packer<'k, 'p, I, S> {
    pub(super) fn new(
        plan: &'k MergePlan<'p, I>,
        strays: &'k Strays,
        store: &'k S,
        part_bytes: usize,
    ) -> Self {
        Self {
            plan,
            strays,
            store,
            drafts_per_stretch: (part_bytes / STRETCHES_PER_PART / DRAFT_BYTES).clamp(4, 4096),
            part: OpenPart::new(&plan.header(), part_bytes),
            drafts: Vec::new(),
            spare_drafts: Vec::new(),
            document: Vec::new(),
            batch: 0,
            written: WrittenParts::new(),
        }
    }

    /// After an error, the packer must not be used again.
    pub(super) fn pack(
        &mut self,
        batch: usize,
        mut inputs: &[usize],
    ) -> Result<WrittenParts<S::Stored>, Stop<S::Error>> {
        self.batch = batch;
        let plan = self.plan;
        let length = |input: usize| plan.kept[input].map_or(0, |kept| kept.length);
        let stretch_bytes = self.drafts_per_stretch * DRAFT_BYTES;
        while let Some(&first) = inputs.first() {
            if length(first) > stretch_bytes {
                plan.revisit(first, |view| self.pack_large_input(view, length(first)))??;
                inputs = &inputs[1..];
            } else {
                let stretch = take_up_to(&mut inputs, stretch_bytes, length);
                self.pack_small_inputs(stretch, length)?;
            }
        }
        // The first batch always writes a part, so that even inputs without objects leave their header.
        let needs_first_part = batch == 0 && self.written.parts.is_empty();
        if !self.part.is_empty() || needs_first_part {
            self.close_part(self.drafts.len())?;
        }
        Ok(std::mem::replace(&mut self.written, WrittenParts::new()))
    }

    fn pack_small_inputs(
        &mut self,
        mut inputs: &[usize],
        length: impl Fn(usize) -> usize,
    ) -> Result<(), Stop<S::Error>> {
        let (plan, strays) = (self.plan, self.strays);
        let tasks = std::iter::from_fn(|| {
            (!inputs.is_empty()).then(|| take_up_to(&mut inputs, DRAFT_BYTES, &length))
        });
        self.draft_and_add(tasks, |inputs, draft| {
            let mut ledger = Vec::new();
            for &input in inputs {
                plan.revisit(input, |view| {
                    ledger.extend(plan.ledger_of(view));
                    let bundles = plan.bundles(view, strays);
                    plan.draft(view, &bundles, 0..bundles.count(), draft);
                })?;
            }
            Ok(ledger)
        })
    }

    fn pack_large_input(
        &mut self,
        view: &InputView<'_, '_, '_>,
        length: usize,
    ) -> Result<(), Stop<S::Error>> {
        let plan = self.plan;
        self.written.ledger.extend(plan.ledger_of(view));
        let bundles = plan.bundles(view, self.strays);
        let per_draft = (bundles.count() / length.div_ceil(DRAFT_BYTES)).max(1);
        let tasks: Vec<_> = parallel::ranges(bundles.count(), per_draft).collect();
        tasks.chunks(self.drafts_per_stretch).try_for_each(|stretch| {
            self.draft_and_add(stretch.iter().cloned(), |which, draft| {
                plan.draft(view, &bundles, which, draft);
                Ok(Vec::new())
            })
        })
    }

    /// Makes one draft for each task, and adds their bundles in order. `fill` gives entries for the ledger.
    fn draft_and_add<T: Send>(
        &mut self,
        tasks: impl Iterator<Item = T>,
        fill: impl Fn(T, &mut Draft) -> Result<Vec<LedgerEntry>, MergeFailure> + Sync,
    ) -> Result<(), Stop<S::Error>> {
        let tasks = tasks.map(|task| (task, self.spare_drafts.pop().unwrap_or_default()));
        let drafted = parallel::map(tasks, |(task, mut draft)| {
            draft.clear();
            fill(task, &mut draft).map(|ledger| (draft, ledger))
        });
        for outcome in drafted {
            let (draft, ledger) = outcome?;
            self.written.ledger.extend(ledger);
            let count = draft.bundle_count();
            if count == 0 {
                self.spare_drafts.push(draft);
                continue;
            }
            self.drafts.push(draft);
            for bundle in 0..count {
                if !self.try_add(bundle) {
                    self.close_part(self.drafts.len() - 1)?;
                    self.try_add(bundle);
                }
            }
        }
        Ok(())
    }

    /// `bundle` is one of the last draft.
    fn try_add(&mut self, bundle: usize) -> bool {
        let last = self.drafts.len() - 1;
        self.part.try_add(&self.drafts[last], last, bundle)
    }

    /// The first `finished` drafts have nothing left for later parts.
    fn close_part(&mut self, finished: usize) -> Result<(), Stop<S::Error>> {
        self.part.take_document(&self.drafts, &mut self.document);
        self.spare_drafts.extend(self.drafts.drain(..finished));
        let key = PartKey { batch: self.batch, number: self.written.parts.len() };
        let (merger, store, document) = (self.plan.merger, self.store, &self.document);
        let (checked, stored) =
            parallel::join(|| merger.check_result(document), || store.store_part(key, document));
        checked?;
        self.written.parts.push(stored.map_err(Stop::Caller)?);
        Ok(())
    }
}

/// Takes inputs from the front while they fit into `most_bytes`, and at least one.
fn take_up_to<'i>(
    inputs: &mut &'i [usize],
    most_bytes: usize,
    length: impl Fn(usize) -> usize,
) -> &'i [usize] {
    let mut bytes = 0;
    let fitting = inputs.iter().take_while(|&&input| {
        bytes += length(input);
        bytes <= most_bytes
    });
    let taken;
    (taken, *inputs) = inputs.split_at(fitting.count().max(1));
    taken
}
