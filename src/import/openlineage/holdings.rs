//! The stored documents, told apart by whether their runs are remembered.
//!
//! A document whose run is remembered is made anew by each import. Any other is *inherited*, as from a release
//! that kept no runs. It competes as it is, and is kept aside while the run that beat it may still fail.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::StoredDocument;
use super::history::{JobHistory, Settings};
use super::memory::{JobDocuments, RememberedJob};
use super::reader::SqlText;
use super::runs::RunStatus;
use crate::import::Retirement;
use crate::model::{Digest, Id};
use crate::parallel;
use crate::validate::with_decoded;

/// The first night after an upgrade displaces every document, and a copy of them all might not fit in memory.
const MOST_DISPLACED_BYTES: usize = 64 << 20;

pub(super) struct Holdings {
    /// The documents in the state that were made from remembered runs.
    pub made: BTreeMap<String, StoredDocument>,
    /// The other documents in the state, and those that are kept aside.
    pub inherited: BTreeMap<String, StoredDocument>,
    /// The text of each that is kept aside.
    pub aside: BTreeMap<String, String>,
}

/// An inherited document that has lost to a recent run.
pub(super) struct Displacement {
    pub name: String,
    /// The job of that run.
    pub job: Id,
    pub is_by_open_run: bool,
}

impl Holdings {
    pub(super) fn new(stored: BTreeMap<String, StoredDocument>, jobs: &mut [RememberedJob]) -> Self {
        let mut made_names = HashSet::default();
        let mut displaced = Vec::new();
        for job in jobs {
            let documents = std::mem::take(&mut job.documents);
            if documents.made.iter().any(|(name, _)| !stored.contains_key(name)) {
                // Someone has deleted a document, and it must stay away until its job runs again.
                job.runs.retain(|run| run.status != RunStatus::Complete);
                for run in &mut job.runs {
                    run.is_dormant = true;
                }
                continue;
            }
            // With another time it is the work of something that does not update the runs.
            let made = documents.made.into_iter().filter(|(name, time)| stored[name].rank.time == time.0);
            made_names.extend(made.map(|(name, _)| name));
            displaced.extend(documents.displaced);
        }
        let (made, inherited) = stored.into_iter().partition(|(name, _)| made_names.contains(name));
        let mut holdings = Self { made, inherited, aside: BTreeMap::new() };

        displaced.retain(|(name, _)| !holdings.inherited.contains_key(name));
        let inspect = |(name, text): (String, String)| {
            let document = with_decoded(text.as_bytes(), |index| StoredDocument::of(index, text.as_bytes()))?;
            Some((name, text, document))
        };
        for (name, text, document) in parallel::map_in_batches(displaced, inspect).into_iter().flatten() {
            holdings.inherited.insert(name.clone(), document);
            holdings.aside.insert(name, text);
        }
        holdings
    }

    /// The digest of the document that the state has under this name.
    pub(super) fn stored_digest(&self, name: &str) -> Option<Digest> {
        let inherited = || self.inherited.get(name).filter(|_| !self.aside.contains_key(name));
        self.made.get(name).or_else(inherited).map(|document| document.digest)
    }

    /// Removes the inherited documents that no longer compete. It gives the reason for each that is in the state.
    pub(super) fn take_obsolete(
        &mut self,
        jobs: &[JobHistory],
        settings: Settings,
    ) -> BTreeMap<String, Retirement> {
        let mut retired = BTreeMap::new();
        if self.inherited.is_empty() {
            return retired;
        }
        let unfinished: HashSet<Id> =
            self.inherited.values().filter_map(|each| each.unfinished_run).collect();
        let runs = || jobs.iter().flat_map(|job| &job.runs);
        let ended: HashSet<Id> = runs()
            .filter(|(id, run)| unfinished.contains(id) && run.has_ended())
            .map(|(id, _)| *id)
            .collect();
        // Such a run began before any was remembered, so the documents are all that is known of its datasets.
        let streaming: HashSet<_> = runs().filter_map(|(_, run)| run.job_if_only_heartbeats()).collect();

        self.inherited.retain(|name, document| {
            let reason = if settings.has_expired(document.rank.time) && !streaming.contains(&document.job) {
                Retirement::Expired
            } else if document.unfinished_run.is_some_and(|run| ended.contains(&run)) {
                Retirement::Withdrawn
            } else {
                return true;
            };
            if self.aside.remove(name).is_none() {
                retired.insert(name.clone(), reason);
            }
            false
        });
        retired
    }

    /// Adds the text of each displaced document to those of its job, as far as there is room.
    pub(super) fn keep_displaced<E>(
        &self,
        mut displaced: Vec<Displacement>,
        sql_text: SqlText,
        read: impl Fn(&str) -> Result<Option<Vec<u8>>, E>,
        documents: &mut foldhash::HashMap<Id, JobDocuments>,
    ) -> Result<(), E> {
        // An open run is far likelier to fail than one that has completed.
        displaced
            .sort_by(|one, other| (other.is_by_open_run, &one.name).cmp(&(one.is_by_open_run, &other.name)));
        let mut room = MOST_DISPLACED_BYTES;
        for Displacement { name, job, .. } in displaced {
            let document = &self.inherited[&name];
            if document.size > room || (document.has_sql && sql_text == SqlText::Dropped) {
                continue;
            }
            room -= document.size;
            let text = match self.aside.get(&name) {
                Some(text) => Some(text.clone()),
                None => read(&name)?.and_then(|bytes| String::from_utf8(bytes).ok()),
            };
            documents.entry(job).or_default().displaced.extend(text.map(|text| (name, text)));
        }
        Ok(())
    }
}
