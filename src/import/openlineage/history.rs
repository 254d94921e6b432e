//! Joins each job's new events to its remembered runs, and says which runs compete and which are remembered.
//!
//! A *recent* run may still get events, so all of it is remembered. Any other is *settled*, and is remembered only
//! while a document could rest on it.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use jiff::{SignedDuration, Timestamp};
use smallvec::SmallVec;

use super::EventCounts;
use super::lineage::EventLineage;
use super::memory::RememberedJob;
use super::reader::SqlText;
use super::runs::{CandidateRun, JobRun, NewRuns, RunStatus};
use crate::model::Id;
use crate::parallel;

/// A run is recent if it is at most this much older than its job's latest.
const RECENT_TIME: SignedDuration = SignedDuration::from_hours(7 * 24);

/// So many of a job's latest runs are recent at any age.
const FEWEST_RECENT: usize = 10;

/// At most so many of a job's open runs are recent, and as many of those that have ended.
const MOST_RECENT: usize = 1000;

/// At most so many of a job's settled runs are remembered for their symlinks and nested fields.
const MOST_NAME_GIVERS: usize = 20;

/// What bears on how one import treats runs.
#[derive(Clone, Copy)]
pub(super) struct Settings {
    pub expire_before: Option<Timestamp>,
    pub sql_text: SqlText,
    /// A checksum of all that decides which lineage an event gives.
    pub options: u32,
}

impl Settings {
    pub(super) fn has_expired(&self, time: Timestamp) -> bool {
        self.expire_before.is_some_and(|limit| time < limit)
    }
}

/// All known runs of one job, or all DatasetEvents of one dataset.
pub(super) struct JobHistory {
    pub id: Id,
    /// The latest first.
    pub runs: Vec<(Id, JobRun)>,
}

/// What [`JobHistory::judge`] found.
#[derive(Default)]
pub(super) struct Judgement {
    pub candidates: Vec<CandidateRun>,
    /// The new events of the runs that are no candidates.
    pub counts: EventCounts,
    /// For each run, whether it is remembered even if no document could rest on it.
    pub is_kept: Vec<bool>,
}

/// Sorted by their ids.
pub(super) fn join_histories(
    new: Vec<(Id, NewRuns)>,
    remembered: Vec<RememberedJob>,
    settings: Settings,
) -> Vec<JobHistory> {
    let mut remembered: HashMap<_, _> = remembered.into_iter().map(|job| (job.id, job)).collect();
    let mut pairs: Vec<_> = new.into_iter().map(|(id, runs)| (id, runs, remembered.remove(&id))).collect();
    pairs.extend(remembered.into_iter().map(|(id, job)| (id, NewRuns::new(), Some(job))));
    let mut histories = parallel::map_in_batches(pairs, |(id, mut runs, remembered)| {
        for (_, run) in &mut runs {
            run.options = settings.options;
        }
        if let Some(remembered) = remembered {
            add_remembered(&mut runs, remembered, settings);
        }
        for (_, run) in &mut runs {
            run.put_in_order();
            run.is_dormant |= settings.has_expired(run.time);
        }
        runs.sort_unstable_by_key(|(id, run)| Reverse((run.time, *id)));
        JobHistory { id, runs }
    });
    histories.sort_unstable_by_key(|history| history.id);
    histories
}

fn add_remembered(runs: &mut NewRuns, remembered: RememberedJob, settings: Settings) {
    // An import without SQL must be a way to get a job's SQL out of the state.
    let drops_sql = settings.sql_text == SqlText::Dropped && !runs.is_empty();
    // Equal lineage is compared by its address, so the old must share that of the new.
    let new_lineages = runs.iter().flat_map(|(_, run)| &run.lineages).map(|(_, lineage)| lineage);
    let mut seen = HashSet::default();
    let mut distinct: BTreeSet<_> =
        new_lineages.filter(|each| seen.insert(Arc::as_ptr(each))).cloned().collect();
    let share = |mut lineage: EventLineage| {
        if drops_sql {
            lineage.sql = None;
        }
        distinct.get(&lineage).cloned().unwrap_or_else(|| {
            let shared = Arc::new(lineage);
            distinct.insert(Arc::clone(&shared));
            shared
        })
    };
    let lineages: Vec<_> = remembered.lineages.into_iter().map(share).collect();

    let positions: HashMap<Id, usize> = runs.iter().enumerate().map(|(at, (id, _))| (*id, at)).collect();
    for earlier in remembered.runs {
        let (id, earlier) = (earlier.id, earlier.into_run(&lineages));
        match positions.get(&id) {
            Some(&at) => runs[at].1.add_earlier(earlier),
            None => runs.push((id, earlier)),
        }
    }
}

impl JobHistory {
    pub(super) fn latest_time(&self) -> Option<Timestamp> {
        self.runs.first().map(|(_, run)| run.time)
    }

    /// `latest_of_all` is the time of the last event of any job.
    pub(super) fn judge(&self, latest_of_all: Timestamp) -> Judgement {
        let mut judgement = Judgement { is_kept: self.which_are_recent(), ..Judgement::default() };
        // The index of the latest candidate with this lineage.
        let mut latest = HashMap::default();
        for ((id, run), is_kept) in self.runs.iter().zip(&mut judgement.is_kept) {
            let is_recent = *is_kept;
            // A run that began before the expiry may go on in the next import.
            *is_kept &= !run.is_dormant || is_near(run.time, latest_of_all);
            if let Some(count) = count_if_skipped(run, &mut judgement.counts) {
                *count += run.event_count;
                continue;
            }
            let addresses: SmallVec<[_; 2]> =
                run.lineages.iter().map(|(_, each)| Arc::as_ptr(each)).collect();
            match latest.entry((run.is_complete(), is_recent, addresses)) {
                Entry::Vacant(slot) => {
                    slot.insert(judgement.candidates.len());
                    judgement.candidates.push(run.candidate(*id, self.id, is_recent));
                }
                Entry::Occupied(later) => match &mut judgement.candidates[*later.get()] {
                    later if later.time == run.time => later.event_count += run.event_count,
                    _ => judgement.counts.superseded += run.event_count,
                },
            }
        }
        let name_givers = name_givers(&judgement.candidates);
        for ((id, _), is_kept) in self.runs.iter().zip(&mut judgement.is_kept) {
            *is_kept |= name_givers.contains(id);
        }
        judgement
    }

    fn which_are_recent(&self) -> Vec<bool> {
        let latest = self.latest_time().unwrap_or(Timestamp::MIN);
        let (mut open, mut ended) = (0, 0);
        let is_recent = |(_, run): &(Id, JobRun)| {
            if run.status == RunStatus::Unfinished {
                open += 1;
                return open <= MOST_RECENT;
            }
            ended += 1;
            ended <= FEWEST_RECENT || (ended <= MOST_RECENT && is_near(run.time, latest))
        };
        self.runs.iter().map(is_recent).collect()
    }
}

fn is_near(time: Timestamp, latest: Timestamp) -> bool {
    latest.duration_since(time) <= RECENT_TIME
}

/// The count that the events of `run` go to, if it does not compete.
fn count_if_skipped<'c>(run: &JobRun, counts: &'c mut EventCounts) -> Option<&'c mut u64> {
    if run.status == RunStatus::Failed {
        Some(&mut counts.run_failed)
    } else if !run.names_datasets() {
        Some(&mut counts.no_lineage)
    } else if run.is_dormant {
        Some(&mut counts.expired)
    } else {
        None
    }
}

/// The settled runs that are the latest to show some symlink or nested field, which other jobs' names may rest on.
fn name_givers(latest_first: &[CandidateRun]) -> Vec<Id> {
    let mut symlinks = BTreeSet::new();
    let mut nested_fields = BTreeSet::new();
    let mut givers = Vec::new();
    for run in latest_first.iter().filter(|run| !run.is_recent) {
        let mut shows_more = false;
        for listed in run.lineages.iter().flat_map(|lineage| lineage.datasets()) {
            shows_more |= !listed.symlinks.is_empty() && symlinks.insert((&listed.dataset, &listed.symlinks));
            for path in &listed.nested_fields {
                shows_more |= nested_fields.insert((listed.dataset.id, path));
            }
        }
        givers.extend(shows_more.then_some(run.id));
        if givers.len() == MOST_NAME_GIVERS {
            break;
        }
    }
    givers
}
