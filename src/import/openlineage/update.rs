//! Decides which documents an import writes, and which it retires.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use jiff::Timestamp;
use smallvec::{SmallVec, smallvec};

use super::aliases::DatasetAliases;
use super::document::{BuiltDocument, build_document};
use super::outputs::{OutputLineage, RunOutputs};
use super::{EventCounts, Runs, StoredDocument};
use crate::import::{Change, Retirement};
use crate::parallel::{self, phase};

/// How a run ranks for one of its outputs. The fields count in this order, and the greater wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RunRank {
    pub states_lineage: bool,
    pub is_complete: bool,
    pub time: Timestamp,
}

/// What an import does, by file name and in that order.
#[derive(Default)]
pub(crate) struct Update {
    pub written: Vec<(String, Change)>,
    /// The files for which the winning run gave the bytes that they have.
    pub unchanged: Vec<String>,
    pub retired: BTreeMap<String, Retirement>,
    pub events: EventCounts,
}

/// One output of one run, by their indexes.
#[derive(Clone, Copy)]
struct OutputIndex {
    run: usize,
    output: usize,
}

/// The outputs that share the highest rank for one file.
struct Finalists {
    rank: RunRank,
    outputs: SmallVec<[OutputIndex; 1]>,
}

/// What the runs of this import have done to a file that they won.
struct WonFile {
    /// The document differs from the stored one, and was written.
    is_written: bool,
    /// The indexes of the runs that give this very document.
    runs: Vec<usize>,
    /// The names that the file had while its output was known only by a path.
    former_names: Vec<String>,
}

impl Update {
    /// Hands each new document to `write`, from any thread.
    pub(super) fn plan<E: Send>(
        runs: Runs,
        mut stored: BTreeMap<String, StoredDocument>,
        expire_before: Option<Timestamp>,
        write: impl Fn(&str, &[u8]) -> Result<(), E> + Sync,
    ) -> Result<Self, E> {
        let (retired, (candidates, events)) = phase("choose runs", || {
            (take_obsolete(&mut stored, &runs, expire_before), runs.into_candidates(expire_before))
        });
        let mut update = Self { retired, events, ..Self::default() };

        let aliases =
            phase("learn names", || DatasetAliases::learn(&candidates, &stored.values().collect::<Vec<_>>()));
        let (runs, files) = phase("split runs", || {
            let runs = parallel::map_in_batches(&candidates, |run| RunOutputs::of(run, &aliases));
            let files = finalists_by_file(&runs);
            (runs, files)
        });
        let decide = |(name, finalists): &(String, Finalists)| {
            decide_file(&runs, finalists, stored.get(name), |bytes| write(name, bytes))
        };
        let decisions = phase("build documents", || parallel::map_in_batches(&files, decide));

        let mut is_used = vec![false; runs.len()];
        for ((name, finalists), decision) in files.iter().zip(decisions) {
            let Some(won) = decision? else { continue };
            for &run in &won.runs {
                is_used[run] = true;
            }
            if won.is_written {
                // A file that was about to be retired is replaced instead.
                let existed = update.retired.remove(name).is_some() || stored.contains_key(name);
                update.written.push((name.clone(), if existed { Change::Replaced } else { Change::Added }));
            } else {
                update.unchanged.push(name.clone());
            }
            for former_name in won.former_names {
                let is_outdated =
                    stored.get(&former_name).is_some_and(|former| former.rank <= finalists.rank);
                if is_outdated && files.binary_search_by(|(name, _)| name.cmp(&former_name)).is_err() {
                    update.retired.insert(former_name, Retirement::Renamed);
                }
            }
        }
        for (run, is_used) in candidates.iter().zip(is_used) {
            if is_used {
                update.events.used += run.event_count;
            } else {
                update.events.superseded += run.event_count;
            }
        }
        phase("free", || parallel::drop_all(runs));
        phase("free", || parallel::drop_all(candidates));
        Ok(update)
    }
}

impl Finalists {
    fn former_file_names(&self, runs: &[RunOutputs<'_>]) -> Vec<String> {
        let mut names = Vec::new();
        for index in &self.outputs {
            let run = &runs[index.run];
            names.extend(run.former_file_names(&run.outputs[index.output]));
        }
        names
    }
}

/// Removes the stored documents that no longer compete, and gives the reason for each.
fn take_obsolete(
    stored: &mut BTreeMap<String, StoredDocument>,
    runs: &Runs,
    expire_before: Option<Timestamp>,
) -> BTreeMap<String, Retirement> {
    let retirement = |(name, document): (&String, &StoredDocument)| {
        if expire_before.is_some_and(|limit| document.rank.time < limit) {
            return Some((name.clone(), Retirement::Expired));
        }
        let is_withdrawn = document.unfinished_run.is_some_and(|run| runs.has_ended(run));
        is_withdrawn.then(|| (name.clone(), Retirement::Withdrawn))
    };
    let retired: BTreeMap<_, _> =
        parallel::map_in_batches(&*stored, retirement).into_iter().flatten().collect();
    stored.retain(|name, _| !retired.contains_key(name));
    retired
}

/// Sorted by the name of the file.
fn finalists_by_file(runs: &[RunOutputs<'_>]) -> Vec<(String, Finalists)> {
    let entries_of = |(run_index, run): (usize, &RunOutputs<'_>)| {
        let entry = |(output_index, output): (usize, &OutputLineage<'_>)| {
            let rank = RunRank {
                states_lineage: output.states_lineage(),
                is_complete: run.candidate.is_complete,
                time: run.candidate.time,
            };
            let outputs = smallvec![OutputIndex { run: run_index, output: output_index }];
            (run.file_name(output.dataset), Finalists { rank, outputs })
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
        match entry.rank.cmp(&kept.rank) {
            Ordering::Less => {}
            Ordering::Equal => kept.outputs.append(&mut entry.outputs),
            Ordering::Greater => std::mem::swap(kept, entry),
        }
        true
    });
    files
}

/// Writes the best document for one file if it is new. Gives `None` if the stored document is better.
fn decide_file<E>(
    runs: &[RunOutputs<'_>],
    finalists: &Finalists,
    stored: Option<&StoredDocument>,
    write: impl FnOnce(&[u8]) -> Result<(), E>,
) -> Result<Option<WonFile>, E> {
    if stored.is_some_and(|stored| stored.rank > finalists.rank) {
        return Ok(None);
    }
    let Some((best, winners)) = best_document(runs, finalists) else { return Ok(None) };
    // A run that is read again without some of its events must not replace the whole.
    if stored.is_some_and(|stored| stored.rank == finalists.rank && stored.edge_count > best.edge_count) {
        return Ok(None);
    }
    let is_written = stored.is_none_or(|stored| stored.digest != best.digest());
    if is_written {
        write(&best.bytes)?;
    }
    Ok(Some(WonFile { is_written, runs: winners, former_names: finalists.former_file_names(runs) }))
}

/// The best of the finalists' documents, and the indexes of the runs that give it.
fn best_document(runs: &[RunOutputs<'_>], finalists: &Finalists) -> Option<(BuiltDocument, Vec<usize>)> {
    let mut best: Option<(BuiltDocument, Vec<usize>)> = None;
    for index in &finalists.outputs {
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
