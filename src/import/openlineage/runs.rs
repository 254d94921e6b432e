//! Groups events into runs, and keeps the newest of the runs that have equal lineage.

use std::cmp::{Ordering, Reverse};
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::HashMap;
use jiff::Timestamp;
use smallvec::SmallVec;

use super::lineage::EventLineage;
use super::shards::Shards;
use super::{EventCounts, ReadEvents};
use crate::model::Id;

/// A run's status is the greatest that any of its events has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RunStatus {
    Unfinished,
    Complete,
    Failed,
}

/// An event that was accepted.
pub(super) struct RunEvent {
    /// A hash of the job's name and the `runId`.
    pub run: Id,
    pub time: Timestamp,
    pub status: RunStatus,
    pub lineage: Arc<EventLineage>,
}

/// The events of one run so far.
struct JobRun {
    /// Each lineage with the time of its event. Repeats are dropped whenever the list is full.
    lineages: SmallVec<[(Timestamp, Arc<EventLineage>); 1]>,
    status: RunStatus,
    event_count: u64,
}

impl JobRun {
    fn new() -> Self {
        Self { lineages: SmallVec::new(), status: RunStatus::Unfinished, event_count: 0 }
    }

    fn add(&mut self, event: RunEvent) {
        self.status = self.status.max(event.status);
        self.event_count += 1;
        if let Some((time, lineage)) = self.lineages.last_mut()
            && Arc::ptr_eq(lineage, &event.lineage)
        {
            *time = event.time.max(*time);
            return;
        }
        if self.lineages.len() == self.lineages.capacity() {
            self.drop_repeats();
            // With room for as many again, the time spent on sorting stays in proportion.
            self.lineages.reserve(self.lineages.len());
        }
        self.lineages.push((event.time, event.lineage));
    }

    /// Keeps each lineage once, with its latest time.
    fn drop_repeats(&mut self) {
        self.lineages.sort_unstable_by_key(|(time, lineage)| (Arc::as_ptr(lineage), Reverse(*time)));
        self.lineages.dedup_by_key(|(_, lineage)| Arc::as_ptr(lineage));
    }

    fn names_datasets(&self) -> bool {
        self.lineages.iter().any(|(_, lineage)| lineage.names_datasets())
    }

    fn into_candidate(mut self, id: Id) -> CandidateRun {
        self.drop_repeats();
        self.lineages.sort_unstable();
        let time = self.lineages.last().map_or(Timestamp::MIN, |(time, _)| *time);
        let lineages: Vec<_> = self.lineages.into_iter().map(|(_, lineage)| lineage).collect();
        let is_complete = self.status == RunStatus::Complete || lineages.iter().any(|each| each.is_streaming);
        CandidateRun { lineages, id, is_complete, time, event_count: self.event_count }
    }
}

/// A run that competes for the documents of its outputs.
pub(super) struct CandidateRun {
    /// What its events say, from the earliest to the latest. Never empty.
    pub lineages: Vec<Arc<EventLineage>>,
    pub id: Id,
    pub is_complete: bool,
    /// The time of its last event.
    pub time: Timestamp,
    pub event_count: u64,
}

impl CandidateRun {
    /// Becomes the later of two runs with equal lineage. At the same instant, the events of both count as its
    /// own.
    fn keep_later(&mut self, other: Self, counts: &mut EventCounts) {
        match other.time.cmp(&self.time) {
            Ordering::Less => counts.superseded += other.event_count,
            Ordering::Equal => {
                self.id = self.id.max(other.id);
                self.event_count += other.event_count;
            }
            Ordering::Greater => {
                counts.superseded += self.event_count;
                *self = other;
            }
        }
    }
}

/// All that an import has read.
#[derive(Default)]
pub(crate) struct Runs {
    /// The runs of one job share a part, so that each part can be judged alone.
    by_id: Shards<HashMap<Id, JobRun>>,
    rejected_events: AtomicU64,
    has_unreadable_input: bool,
}

impl Runs {
    /// Any thread may call this. The order of the calls makes no difference.
    pub(crate) fn add(&self, events: ReadEvents) {
        for event in events.accepted {
            let mut runs = self.by_id.write(event.lineage.subject());
            runs.entry(event.run).or_insert_with(JobRun::new).add(event);
        }
        if events.rejected > 0 {
            self.rejected_events.fetch_add(events.rejected, Relaxed);
        }
    }

    pub(crate) fn note_unreadable_input(&mut self) {
        self.has_unreadable_input = true;
    }

    /// Whether no event was accepted.
    pub(crate) fn is_empty(&self) -> bool {
        self.by_id.each().all(|runs| runs.is_empty())
    }

    pub(super) fn has_unreadable_input(&self) -> bool {
        self.has_unreadable_input
    }

    /// Whether these events make the documents obsolete that were stored while the run was unfinished.
    ///
    /// A COMPLETE that names no dataset does not, as nothing would take their place.
    pub(super) fn has_ended(&self, run: Id) -> bool {
        let has_ended = |run: &JobRun| match run.status {
            RunStatus::Unfinished => false,
            RunStatus::Complete => run.names_datasets(),
            RunStatus::Failed => true,
        };
        self.by_id.each().any(|runs| runs.get(&run).is_some_and(has_ended))
    }

    /// The runs that compete, in no order, and the counts of all other events.
    pub(super) fn into_candidates(
        self,
        expire_before: Option<Timestamp>,
    ) -> (Vec<CandidateRun>, EventCounts) {
        let mut candidates = Vec::new();
        let mut counts =
            EventCounts { rejected: self.rejected_events.into_inner(), ..EventCounts::default() };
        for (newest, others) in self.by_id.map(|runs| candidates_among(runs, expire_before)) {
            candidates.extend(newest);
            counts.superseded += others.superseded;
            counts.run_failed += others.run_failed;
            counts.no_lineage += others.no_lineage;
            counts.expired += others.expired;
        }
        (candidates, counts)
    }
}

fn candidates_among(
    runs: HashMap<Id, JobRun>,
    expire_before: Option<Timestamp>,
) -> (Vec<CandidateRun>, EventCounts) {
    let mut counts = EventCounts::default();
    let mut newest: HashMap<_, CandidateRun> = HashMap::default();
    for (id, run) in runs {
        if run.status == RunStatus::Failed {
            counts.run_failed += run.event_count;
            continue;
        }
        if !run.names_datasets() {
            counts.no_lineage += run.event_count;
            continue;
        }
        let run = run.into_candidate(id);
        if expire_before.is_some_and(|limit| run.time < limit) {
            counts.expired += run.event_count;
            continue;
        }
        let addresses: SmallVec<[_; 2]> = run.lineages.iter().map(Arc::as_ptr).collect();
        match newest.entry((run.is_complete, addresses)) {
            Entry::Occupied(mut equal) => equal.get_mut().keep_later(run, &mut counts),
            Entry::Vacant(slot) => _ = slot.insert(run),
        }
    }
    (newest.into_values().collect(), counts)
}
