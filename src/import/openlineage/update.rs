//! Decides which documents an import writes, which it retires, and what it remembers.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::aliases::DatasetAliases;
use super::history::{JobHistory, Settings, join_histories};
use super::holdings::{Displacement, Holdings};
use super::memory::{self, Instant, JobDocuments, Memory};
use super::outputs::RunOutputs;
use super::ranking::{Finalists, finalists_by_file};
use super::runs::CandidateRun;
use super::{EventCounts, Runs, StoredDocument};
use crate::import::{Change, Retirement};
use crate::model::Id;
use crate::parallel::{self, phase};

/// What earlier imports have left.
#[derive(Default)]
pub(crate) struct Earlier {
    /// By file name.
    pub documents: BTreeMap<String, StoredDocument>,
    pub memory: Memory,
}

/// What an import does, by file name and in that order.
#[derive(Default)]
pub(crate) struct Update {
    pub written: Vec<(String, Change)>,
    /// The files for which a run with new events gave the bytes that they have.
    pub unchanged: Vec<String>,
    pub retired: BTreeMap<String, Retirement>,
    pub events: EventCounts,
    /// The new content of the file of runs.
    pub runs_file: Vec<u8>,
}

/// What the runs have done to a file that they won.
struct WonFile {
    /// The document differs from the stored one, and was written.
    is_written: bool,
    /// The indexes of the runs that give this very document. Never empty.
    runs: Vec<usize>,
    /// The names that the file had while its output was known by another name.
    former_names: Vec<String>,
}

/// Collects what follows from the decision on each file.
struct Planner<'p> {
    candidates: &'p [CandidateRun],
    files: &'p [(String, Finalists)],
    holdings: &'p Holdings,
    update: Update,
    is_used: Vec<bool>,
    /// The files that runs have won.
    won: HashSet<&'p str>,
    /// The stored files whose output a winner has under a better name.
    renamed: BTreeSet<String>,
    displaced: Vec<Displacement>,
    /// By the id of the job.
    documents: HashMap<Id, JobDocuments>,
}

impl Update {
    /// Hands each new document to `write`, from any thread. `read` gives a document as it was before.
    pub(super) fn plan<E: Send>(
        runs: Runs,
        Earlier { documents, memory: Memory(mut remembered) }: Earlier,
        settings: Settings,
        read: impl Fn(&str) -> Result<Option<Vec<u8>>, E>,
        write: impl Fn(&str, &[u8]) -> Result<(), E> + Sync,
    ) -> Result<Self, E> {
        let mut update = Self::default();
        update.events.rejected = runs.rejected_events();
        let mut holdings = Holdings::new(documents, &mut remembered);
        let jobs = phase("join runs", || join_histories(runs.by_job(), remembered, settings));
        update.retired = holdings.take_obsolete(&jobs, settings);
        let (candidates, is_kept) = phase("choose runs", || judge(&jobs, &mut update.events));

        let inherited: Vec<_> = holdings.inherited.values().collect();
        let aliases = phase("learn names", || DatasetAliases::learn(&candidates, &inherited));
        let (runs, files) = phase("split runs", || {
            let runs = parallel::map_in_batches(&candidates, |run| RunOutputs::of(run, &aliases));
            let files = finalists_by_file(&runs);
            (runs, files)
        });
        let decide = |(name, finalists): &(String, Finalists)| {
            decide_file(&runs, name, finalists, &holdings, |bytes| write(name, bytes))
        };
        let decisions = phase("build documents", || parallel::map_in_batches(&files, decide));

        let mut planner = Planner::new(&candidates, &files, &holdings, update);
        for ((name, finalists), decision) in files.iter().zip(decisions) {
            if let Some(won) = decision? {
                planner.add_won_file(name, finalists, won);
            }
        }
        planner.settle_other_files(settings, &write)?;
        planner.count_events();
        let Planner { mut update, displaced, mut documents, .. } = planner;
        holdings.keep_displaced(displaced, settings.sql_text, read, &mut documents)?;

        let fallbacks = files.iter().flat_map(|(_, finalists)| finalists.fallbacks());
        let fallbacks = fallbacks.map(|run| candidates[run].id).collect();
        phase("free", || parallel::drop_all(runs));
        phase("free", || parallel::drop_all(candidates));
        update.runs_file = phase("remember runs", || remember(jobs, is_kept, &fallbacks, documents));
        Ok(update)
    }
}

/// The runs that compete, and for each run of each job whether it is remembered in any case.
fn judge(jobs: &[JobHistory], counts: &mut EventCounts) -> (Vec<CandidateRun>, Vec<Vec<bool>>) {
    let latest = jobs.iter().filter_map(JobHistory::latest_time).max().unwrap_or(Timestamp::MIN);
    let mut candidates = Vec::new();
    let mut is_kept = Vec::with_capacity(jobs.len());
    for judgement in parallel::map_in_batches(jobs, |job| job.judge(latest)) {
        candidates.extend(judgement.candidates);
        is_kept.push(judgement.is_kept);
        counts.superseded += judgement.counts.superseded;
        counts.run_failed += judgement.counts.run_failed;
        counts.no_lineage += judgement.counts.no_lineage;
        counts.expired += judgement.counts.expired;
    }
    (candidates, is_kept)
}

/// Writes the best document for one file if it is new. Gives `None` if an inherited document is better.
fn decide_file<E>(
    runs: &[RunOutputs<'_>],
    name: &str,
    finalists: &Finalists,
    holdings: &Holdings,
    write: impl FnOnce(&[u8]) -> Result<(), E>,
) -> Result<Option<WonFile>, E> {
    let rival = holdings.inherited.get(name);
    if rival.is_some_and(|rival| rival.rank > finalists.rank) {
        return Ok(None);
    }
    let Some((best, winners)) = finalists.best_document(runs) else { return Ok(None) };
    // A run that is read again without some of its events must not replace the whole.
    if rival.is_some_and(|rival| rival.rank == finalists.rank && rival.edge_count > best.edge_count) {
        return Ok(None);
    }
    let is_written = holdings.stored_digest(name).is_none_or(|stored| stored != best.digest());
    if is_written {
        write(&best.bytes)?;
    }
    Ok(Some(WonFile { is_written, runs: winners, former_names: finalists.former_file_names(runs) }))
}

impl<'p> Planner<'p> {
    fn new(
        candidates: &'p [CandidateRun],
        files: &'p [(String, Finalists)],
        holdings: &'p Holdings,
        update: Update,
    ) -> Self {
        Self {
            candidates,
            files,
            holdings,
            update,
            is_used: vec![false; candidates.len()],
            won: HashSet::default(),
            renamed: BTreeSet::new(),
            displaced: Vec::new(),
            documents: HashMap::default(),
        }
    }

    fn add_won_file(&mut self, name: &'p str, finalists: &Finalists, won: WonFile) {
        self.won.insert(name);
        for &run in &won.runs {
            self.is_used[run] = true;
        }
        if won.is_written {
            self.add_written(name);
        } else if won.runs.iter().any(|&run| self.candidates[run].event_count > 0) {
            self.update.unchanged.push(name.to_owned());
        }
        let winners = won.runs.iter().map(|&run| &self.candidates[run]);
        let Some(winner) = winners.max_by_key(|run| run.id) else { return };
        self.documents.entry(winner.job).or_default().made.push((name.to_owned(), Instant(winner.time)));

        self.note_displaced(name, finalists, winner);
        for former_name in won.former_names {
            let is_outdated = match self.holdings.inherited.get(&former_name) {
                Some(former) => former.rank <= finalists.rank,
                None => self.holdings.made.contains_key(&former_name),
            };
            let is_in_use = self.files.binary_search_by(|(name, _)| name.cmp(&former_name)).is_ok();
            if is_outdated && !is_in_use && self.renamed.insert(former_name.clone()) {
                self.note_displaced(&former_name, finalists, winner);
            }
        }
    }

    fn add_written(&mut self, name: &str) {
        // A file that was about to be retired is replaced instead.
        let existed =
            self.update.retired.remove(name).is_some() || self.holdings.stored_digest(name).is_some();
        self.update.written.push((name.to_owned(), if existed { Change::Replaced } else { Change::Added }));
    }

    /// An inherited document of equal rank is from the winner itself, and would fail with it.
    fn note_displaced(&mut self, name: &str, finalists: &Finalists, winner: &CandidateRun) {
        if let Some(loser) = self.holdings.inherited.get(name)
            && loser.rank < finalists.rank
            && !finalists.beat_for_good(loser.rank)
        {
            let is_by_open_run = winner.is_open;
            self.displaced.push(Displacement { name: name.to_owned(), job: winner.job, is_by_open_run });
        }
    }

    /// Puts back the documents that nothing displaces any more, and retires those that no run gives any more.
    fn settle_other_files<E>(
        &mut self,
        settings: Settings,
        write: impl Fn(&str, &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let Holdings { made, aside, .. } = self.holdings;
        for (name, text) in aside {
            if !self.won.contains(name.as_str()) && !self.renamed.contains(name) {
                write(name, text.as_bytes())?;
                self.add_written(name);
                self.won.insert(name);
            }
        }
        self.update.written.sort_by(|(one, _), (other, _)| one.cmp(other));

        for (name, document) in made.iter().filter(|(name, _)| !self.won.contains(name.as_str())) {
            let has_expired = settings.has_expired(document.rank.time);
            let reason = if has_expired { Retirement::Expired } else { Retirement::Withdrawn };
            self.update.retired.insert(name.clone(), reason);
        }
        for name in self.renamed.iter().filter(|name| self.holdings.stored_digest(name).is_some()) {
            self.update.retired.insert(name.clone(), Retirement::Renamed);
        }
        Ok(())
    }

    fn count_events(&mut self) {
        for (run, &is_used) in self.candidates.iter().zip(&self.is_used) {
            if is_used {
                self.update.events.used += run.event_count;
            } else {
                self.update.events.superseded += run.event_count;
            }
        }
    }
}

/// The content of the file of runs.
fn remember(
    jobs: Vec<JobHistory>,
    is_kept: Vec<Vec<bool>>,
    fallbacks: &HashSet<Id>,
    mut documents: HashMap<Id, JobDocuments>,
) -> Vec<u8> {
    let with_documents =
        |(job, is_kept): (JobHistory, _)| (documents.remove(&job.id).unwrap_or_default(), job, is_kept);
    let line = |(documents, job, is_kept): (JobDocuments, JobHistory, Vec<bool>)| {
        let kept =
            job.runs.iter().zip(is_kept).filter(|((id, _), is_kept)| *is_kept || fallbacks.contains(id));
        memory::job_line(job.id, kept.map(|(run, _)| run), documents)
    };
    let lines = parallel::map_in_batches(jobs.into_iter().zip(is_kept).map(with_documents), line);
    memory::file_of(lines.into_iter().flatten().collect())
}
