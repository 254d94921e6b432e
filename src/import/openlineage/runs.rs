//! Groups events into runs, and runs into jobs.

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::HashMap;
use jiff::Timestamp;
use smallvec::SmallVec;

use super::ReadEvents;
use super::lineage::EventLineage;
use super::rules::NamespacedName;
use super::shards::Shards;
use crate::json;
use crate::model::Id;

/// A run's status is the greatest that any of its events has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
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
pub(super) struct JobRun {
    /// Each lineage with the time of its event. Repeats are dropped whenever the list is full.
    pub lineages: SmallVec<[(Timestamp, Arc<EventLineage>); 1]>,
    pub status: RunStatus,
    /// The time of its last event.
    pub time: Timestamp,
    /// The time of its first event in this import.
    pub first_time: Timestamp,
    /// How many events it has in this import.
    pub event_count: u64,
    /// The checksum of the options that its events were read with.
    pub options: u32,
    /// It has expired, or a document of its job was deleted. It competes again only if it gets an event.
    pub is_dormant: bool,
}

/// The runs of one job, by their ids.
pub(super) type NewRuns = Vec<(Id, JobRun)>;

impl JobRun {
    pub(super) fn new() -> Self {
        Self {
            lineages: SmallVec::new(),
            status: RunStatus::Unfinished,
            time: Timestamp::MIN,
            first_time: Timestamp::MAX,
            event_count: 0,
            options: 0,
            is_dormant: false,
        }
    }

    fn add(&mut self, event: RunEvent) {
        self.status = self.status.max(event.status);
        self.event_count += 1;
        // Late metadata has no time that counts.
        if event.time != Timestamp::MIN {
            self.time = self.time.max(event.time);
            self.first_time = self.first_time.min(event.time);
        }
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

    /// Adds what earlier imports have read of this run.
    pub(super) fn add_earlier(&mut self, mut earlier: Self) {
        if earlier.options != self.options {
            // An event that is read again under other options takes the place of its old reading.
            let read_again = self.first_time..=self.time;
            earlier.lineages.retain(|(time, _)| !read_again.contains(time));
            if earlier.names_datasets() {
                self.options = earlier.options;
            }
        }
        self.status = self.status.max(earlier.status);
        self.time = self.time.max(earlier.time);
        self.lineages.extend(earlier.lineages);
    }

    /// Leaves each lineage once, from the earliest to the latest.
    pub(super) fn put_in_order(&mut self) {
        self.drop_repeats();
        self.lineages.sort_unstable();
    }

    pub(super) fn names_datasets(&self) -> bool {
        self.lineages.iter().any(|(_, lineage)| lineage.names_datasets())
    }

    pub(super) fn is_complete(&self) -> bool {
        self.status == RunStatus::Complete || self.lineages.iter().any(|(_, lineage)| lineage.is_streaming)
    }

    /// Whether it makes the documents obsolete that were stored while it was unfinished.
    ///
    /// A COMPLETE that names no dataset does not, as nothing would take their place.
    pub(super) fn has_ended(&self) -> bool {
        match self.status {
            RunStatus::Unfinished => false,
            RunStatus::Complete => self.names_datasets(),
            RunStatus::Failed => true,
        }
    }

    /// Its job, if it is a live streaming run of which no dataset is known.
    pub(super) fn job_if_only_heartbeats(&self) -> Option<&NamespacedName> {
        let is_live = self.status == RunStatus::Unfinished && !self.is_dormant && self.is_complete();
        self.lineages.first()?.1.job.as_ref().filter(|_| is_live && !self.names_datasets())
    }

    pub(super) fn candidate(&self, id: Id, job: Id, is_recent: bool) -> CandidateRun {
        CandidateRun {
            lineages: self.lineages.iter().map(|(_, lineage)| Arc::clone(lineage)).collect(),
            id,
            job,
            is_complete: self.is_complete(),
            is_open: self.status == RunStatus::Unfinished,
            is_recent,
            time: self.time,
            event_count: self.event_count,
        }
    }
}

/// A run that competes for the documents of its outputs.
pub(super) struct CandidateRun {
    /// What its events say, from the earliest to the latest. Never empty.
    pub lineages: Vec<Arc<EventLineage>>,
    pub id: Id,
    /// The id of its [history](super::history::JobHistory).
    pub job: Id,
    pub is_complete: bool,
    /// It has not ended. A streaming run is both open and complete.
    pub is_open: bool,
    pub is_recent: bool,
    /// The time of its last event.
    pub time: Timestamp,
    /// How many events of this import it stands for.
    pub event_count: u64,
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

    pub(super) fn rejected_events(&self) -> u64 {
        self.rejected_events.load(Relaxed)
    }

    /// The runs of each job with the job's id, in no order.
    pub(super) fn by_job(self) -> Vec<(Id, NewRuns)> {
        self.by_id.map(group_by_job).into_iter().flatten().collect()
    }
}

fn group_by_job(runs: HashMap<Id, JobRun>) -> HashMap<Id, NewRuns> {
    let mut job_ids = HashMap::default();
    let mut jobs = HashMap::<Id, NewRuns>::default();
    for (id, run) in runs {
        let lineage = &run.lineages[0].1;
        let job = *job_ids.entry(Arc::as_ptr(lineage)).or_insert_with(|| id_of_subject(lineage));
        jobs.entry(job).or_default().push((id, run));
    }
    jobs
}

/// The id of an event's job, or of the dataset of a DatasetEvent. It is stored, so it must never change.
pub(super) fn id_of_subject(lineage: &EventLineage) -> Id {
    let Some(job) = &lineage.job else {
        return lineage.outputs.first().map(|listed| listed.dataset.id).unwrap_or_default();
    };
    let mut parts = Vec::with_capacity(256);
    json::write::string(&mut parts, &job.namespace);
    json::write::string(&mut parts, &job.name);
    Id::of(&parts)
}
