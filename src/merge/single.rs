//! The second pass for a result that is one document: numbers every object, then renders each input's share in parallel.

use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;

use super::MergeInputs;
use super::outcome::*;
use super::plan::MergePlan;
use super::survey::Contribution;
use super::view::{InputView, UNUSED_REF};
use crate::model::render::Fragments;
use crate::model::*;
use crate::parallel::{self, phase};

/// No object is written in fewer bytes than this.
const SMALLEST_OBJECT: u64 = 32;

/// So few inputs are still in the cache when their piece is copied.
const INPUTS_PER_PIECE: usize = 16;

/// For each section, the ref of the first object that an input contributes.
type Starts = [u64; Section::COUNT];

impl<I: MergeInputs + ?Sized> MergePlan<'_, I> {
    /// The pieces of the merged document, to be assembled under [`MergePlan::header`], and the ledger.
    pub(super) fn render(&mut self) -> Result<(Vec<Fragments>, Vec<LedgerEntry>), MergeFailure> {
        let starts = phase("number the objects", || self.number())?;
        let statements = self.refs_of_declaring_statements(&starts)?;
        let kept: Vec<usize> = self.kept_inputs().map(|(input, _)| input).collect();
        let written = AtomicU64::new(0);
        // A piece is rendered into reused buffers and then copied at its exact size.
        let render_piece = |buffers: &mut Fragments, inputs: &[usize]| {
            // Once the result is too large, no other task reads on.
            self.merger.check_size(written.load(Ordering::Relaxed))?;
            let mut ledger = Vec::new();
            buffers.iter_mut().for_each(Vec::clear);
            for &input in inputs {
                self.revisit(input, |view| {
                    self.render_input(view, &starts, &statements, buffers);
                    ledger.extend(self.ledger_of(view));
                })?;
            }
            let length = buffers.iter().map(Vec::len).sum::<usize>() as u64;
            self.merger.check_size(written.fetch_add(length, Ordering::Relaxed) + length)?;
            Ok((buffers.clone(), ledger))
        };
        let render_pieces = |inputs: &[usize]| {
            let mut buffers = Fragments::default();
            let pieces = inputs.chunks(INPUTS_PER_PIECE).map(|inputs| render_piece(&mut buffers, inputs));
            pieces.collect::<Result<Vec<_>, MergeFailure>>()
        };
        let per_task = kept.len().div_ceil(8 * parallel::workers()).max(1);
        let rendered = phase("render", || parallel::map(kept.chunks(per_task), render_pieces));
        let rendered = rendered.into_iter().collect::<Result<Vec<_>, _>>()?;
        let (pieces, ledgers): (Vec<_>, Vec<_>) = rendered.into_iter().flatten().unzip();
        Ok((pieces, ledgers.into_iter().flatten().collect()))
    }

    /// Ranks the shared objects, and gives each input the refs at which its share of each section starts.
    fn number(&mut self) -> Result<Vec<Starts>, MergeFailure> {
        // At first these hold how many objects each input contributes.
        let mut starts = vec![Starts::default(); self.kept.len()];
        for entry in self.survey.units.values() {
            for (sum, count) in starts[entry.carrier.input as usize].iter_mut().zip(entry.counts) {
                *sum += u64::from(count);
            }
        }
        let mut total = 0;
        for section in Section::ALL {
            for Contribution { input, count } in self.survey.rank(section) {
                starts[input as usize][section as usize] += u64::from(count);
            }
            for starts_of_input in &mut starts {
                let count = starts_of_input[section as usize];
                starts_of_input[section as usize] = total;
                total += count;
            }
        }
        self.merger.check_size(total * SMALLEST_OBJECT)?;
        Ok(starts)
    }

    /// The refs of the statements that another input than their unit's carrier may refer to, by identity.
    ///
    /// A scoped relation is written by the input where it first appears, but the statement that declares it
    /// is written by the carrier.
    fn refs_of_declaring_statements(&self, starts: &[Starts]) -> Result<HashMap<Id, Ref>, MergeFailure> {
        let units = self.survey.units.values();
        let at_risk = units.filter(|entry| entry.may_have_companions && !entry.other_holders.is_empty());
        let refs = self.collect_from(at_risk.map(|entry| entry.carrier.input), |view| {
            let is_carried = self.carried_units(view);
            let statements = 0..view.index.count(Section::Statements);
            let carried = statements
                .filter(|&at| view.owner(Section::Statements, at).is_some_and(|unit| is_carried[unit]));
            carried
                .map(|at| view.identity(Section::Statements, at))
                .zip(starts[view.input][Section::Statements as usize]..)
                .collect()
        })?;
        Ok(refs.into_iter().collect())
    }

    /// Appends the objects that the result takes from one input.
    fn render_input(
        &self,
        view: &InputView<'_, '_, '_>,
        starts: &[Starts],
        statements: &HashMap<Id, Ref>,
        piece: &mut Fragments,
    ) {
        let index = view.index;
        let is_carried = self.carried_units(view);
        let mut merged_refs = Vec::with_capacity(index.object_count());
        let mut written_here = Vec::with_capacity(index.object_count());
        for (section, mut next_ref) in Section::ALL.into_iter().zip(starts[view.input]) {
            let mut cursor = 0;
            for at in 0..index.count(section) {
                // This is `None` for an object that this input writes.
                let ref_elsewhere = match view.owner(section, at) {
                    Some(unit) if is_carried[unit] => None,
                    Some(_) if section == Section::Statements => {
                        Some(statements.get(&view.identity(section, at)).copied().unwrap_or(UNUSED_REF))
                    }
                    Some(_) => Some(UNUSED_REF),
                    None => match self.survey.shared(view, (section, at), &mut cursor) {
                        Some(shared) if shared.first_appears_at(view.input, at) => None,
                        // This is off for diagnostics and annotations, which mix with owned ones. That does
                        // no harm, as nothing refers to them.
                        Some(shared) => Some(
                            starts[shared.first.input as usize][section as usize] + Ref::from(shared.rank),
                        ),
                        None => Some(UNUSED_REF),
                    },
                };
                merged_refs.push(ref_elsewhere.unwrap_or(next_ref));
                if ref_elsewhere.is_none() {
                    written_here.push((section, at));
                    next_ref += 1;
                }
            }
        }
        let refs = |reference| index.position(reference).map_or(UNUSED_REF, |position| merged_refs[position]);
        let mut cursor = 0;
        for (section, at) in written_here {
            self.render_object(view, (section, at), &mut cursor, &refs, &mut piece[section as usize]);
        }
    }
}
