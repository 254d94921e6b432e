//! Ranks the runs that compete for each file.

use std::cmp::{Ordering, Reverse};

use jiff::Timestamp;
use smallvec::{SmallVec, smallvec};

use super::document::{BuiltDocument, build_document};
use super::outputs::{OutputLineage, RunOutputs};
use crate::parallel;

/// How a run ranks for one of its outputs. The fields count in this order, and the greater wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RunRank {
    pub states_lineage: bool,
    pub is_complete: bool,
    pub time: Timestamp,
}

/// One output of one run, by their indexes.
#[derive(Clone, Copy)]
struct OutputIndex {
    run: usize,
    output: usize,
}

/// The outputs that share the highest rank for one file.
pub(super) struct Finalists {
    pub rank: RunRank,
    outputs: SmallVec<[OutputIndex; 1]>,
    /// The rank and the index of each settled run that competes for the file.
    settled: Vec<(RunRank, usize)>,
}

impl Finalists {
    pub(super) fn former_file_names(&self, runs: &[RunOutputs<'_>]) -> Vec<String> {
        let mut names = Vec::new();
        for index in &self.outputs {
            let run = &runs[index.run];
            names.extend(run.former_file_names(&run.outputs[index.output]));
        }
        names
    }

    /// The best of their documents, and the indexes of the runs that give it.
    pub(super) fn best_document(&self, runs: &[RunOutputs<'_>]) -> Option<(BuiltDocument, Vec<usize>)> {
        let mut best: Option<(BuiltDocument, Vec<usize>)> = None;
        for index in &self.outputs {
            let run = &runs[index.run];
            let document = build_document(run, &run.outputs[index.output]);
            let order = best.as_ref().map_or(Ordering::Greater, |(leader, _)| document.compare(leader));
            match (order, &mut best) {
                (Ordering::Less, _) => {}
                (Ordering::Equal, Some((_, leading_runs))) => leading_runs.push(index.run),
                _ => best = Some((document, vec![index.run])),
            }
        }
        best
    }

    /// Whether `rank` is beaten by a run that is no longer expected to fail.
    pub(super) fn beat_for_good(&self, rank: RunRank) -> bool {
        self.settled.iter().any(|(settled, _)| *settled > rank)
    }

    /// The indexes of the settled runs that win, or would if recent runs failed or better ones expired.
    pub(super) fn fallbacks(&self) -> Vec<usize> {
        let mut settled = self.settled.clone();
        settled.sort_unstable_by_key(|(rank, _)| Reverse(*rank));
        let mut fallbacks = Vec::new();
        let mut last_kept: Option<RunRank> = None;
        for (rank, run) in settled {
            if last_kept.is_none_or(|better| better == rank || better.time < rank.time) {
                last_kept = Some(rank);
                fallbacks.push(run);
            }
        }
        fallbacks
    }
}

/// Sorted by the name of the file.
pub(super) fn finalists_by_file(runs: &[RunOutputs<'_>]) -> Vec<(String, Finalists)> {
    let entries_of = |(run_index, run): (usize, &RunOutputs<'_>)| {
        let entry = |(output_index, output): (usize, &OutputLineage<'_>)| {
            let rank = RunRank {
                states_lineage: output.states_lineage(),
                is_complete: run.candidate.is_complete,
                time: run.candidate.time,
            };
            let outputs = smallvec![OutputIndex { run: run_index, output: output_index }];
            let settled = if run.candidate.is_recent { Vec::new() } else { vec![(rank, run_index)] };
            (run.file_name(output.dataset), Finalists { rank, outputs, settled })
        };
        run.outputs.iter().enumerate().map(entry).collect::<SmallVec<[_; 1]>>()
    };
    let entries = parallel::map_in_batches(runs.iter().enumerate(), entries_of);
    let mut files: Vec<_> = entries.into_iter().flatten().collect();
    files.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
    files.dedup_by(|(name, entry), (kept_name, kept)| {
        if name != kept_name {
            return false;
        }
        kept.settled.append(&mut entry.settled);
        match entry.rank.cmp(&kept.rank) {
            Ordering::Less => {}
            Ordering::Equal => kept.outputs.append(&mut entry.outputs),
            Ordering::Greater => (kept.rank, kept.outputs) = (entry.rank, std::mem::take(&mut entry.outputs)),
        }
        true
    });
    files
}
