//! The importer's options, and an import from values to values.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use super::history::Settings;
use super::memory::checksum;
use super::reader::{EventReader, SqlText};
use super::report::{EventImportError, EventReport, RetiredDocument, TextFindings};
use super::update::Update;
use super::{Earlier, FILE_PREFIX, ImportState, Memory, NameRules, Runs, StoredDocument};
use crate::document::Document;
use crate::import::{Change, ImportedDocument, is_file_name};
use crate::parallel;
use crate::time::Time;
use crate::validate::{Verdict, with_decoded};

/// Folds OpenLineage events into documents. The [module](super) has an example.
#[derive(Clone, Debug, Default)]
pub struct EventImporter {
    rules: NameRules,
    sql_text: SqlText,
    expire_before: Option<Time>,
    current_time: Option<Time>,
}

impl EventImporter {
    /// An importer that renames nothing, keeps no SQL text and lets nothing expire.
    pub fn new() -> Self {
        Self::default()
    }

    /// Renames datasets and jobs by these rules.
    #[must_use]
    pub fn names(self, rules: NameRules) -> Self {
        Self { rules, ..self }
    }

    /// Keeps each job's SQL text in its documents, as it is, with any secret that it holds.
    #[must_use]
    pub fn embed_source(self) -> Self {
        Self { sql_text: SqlText::Embedded, ..self }
    }

    /// Retires the documents whose last run is older than `time`, and skips such runs.
    ///
    /// Nothing expires in an import that has no good event, or an input that cannot be read.
    #[must_use]
    pub fn expire_before(self, time: Time) -> Self {
        Self { expire_before: Some(time), ..self }
    }

    /// Takes `time` for the present, in place of the system's clock.
    ///
    /// It only decides which events get a warning for lying in the future. No document depends on it.
    #[must_use]
    pub fn current_time(self, time: Time) -> Self {
        Self { current_time: Some(time), ..self }
    }

    /// Updates `state` with the events in `texts`, on the current rayon pool.
    ///
    /// A text holds one event, an array of them, or events one after another. The texts are read in parallel,
    /// each by one thread. A bad event is reported, and the others are imported.
    ///
    /// # Errors
    ///
    /// A document that was made is not valid, or the state's runs cannot be read. `state` is then as it was.
    pub fn import<T: AsRef<str> + Sync>(
        &self,
        texts: &[T],
        state: &mut ImportState,
    ) -> Result<EventReport, EventImportError> {
        let memory = state.runs().map(Memory::parse).transpose();
        let memory =
            memory.map_err(|message| EventImportError::UnusableRuns { message })?.unwrap_or_default();
        let (runs, findings) = self.read_texts(texts);

        let written = Mutex::new(Vec::new());
        let earlier = Earlier { documents: stored_documents(state), memory };
        let read = |file_name: &str| Ok(state.get(file_name).map(|stored| stored.as_ref().to_vec()));
        let mut update = self.plan(runs, earlier, read, |file_name, bytes| {
            let document =
                Document::parse(bytes.to_vec()).map_err(|invalid| EventImportError::InvalidDocument {
                    file_name: file_name.to_owned(),
                    verdict: invalid.verdict,
                })?;
            let imported = ImportedDocument::new(file_name, document);
            written.lock().unwrap_or_else(PoisonError::into_inner).push(imported);
            Ok(())
        })?;

        state.remove(|file_name| update.retired.contains_key(file_name));
        state.extend(written.into_inner().unwrap_or_else(PoisonError::into_inner));
        state.runs = Some(std::mem::take(&mut update.runs_file));
        Ok(report(update, findings))
    }

    fn read_texts<T: AsRef<str> + Sync>(&self, texts: &[T]) -> (Runs, Vec<TextFindings>) {
        let reader = self.reader();
        let runs = Runs::default();
        let verdicts = parallel::map_in_batches(texts, |text| {
            let (events, verdict) = reader.read_whole(text.as_ref());
            runs.add(events);
            verdict
        });
        reader.close();

        let mut all_findings = Vec::new();
        for (input, verdict) in verdicts.into_iter().enumerate() {
            let Verdict { findings, omitted, .. } = verdict;
            if !findings.is_empty() {
                all_findings.push(TextFindings { input, findings, omitted });
            }
        }
        (runs, all_findings)
    }

    /// The first half of an import. All threads of one import share one reader, and add what it gives to
    /// [`Runs`].
    pub(crate) fn reader(&self) -> EventReader<'_> {
        let now = self.current_time.unwrap_or_else(|| SystemTime::now().into());
        EventReader::new(&self.rules, self.sql_text, now.timestamp())
    }

    /// The second half of an import. It hands the name and bytes of each new document to `write`, from any
    /// thread. `read` gives the bytes of a stored one.
    pub(crate) fn plan<E: Send>(
        &self,
        runs: Runs,
        earlier: Earlier,
        read: impl Fn(&str) -> Result<Option<Vec<u8>>, E>,
        write: impl Fn(&str, &[u8]) -> Result<(), E> + Sync,
    ) -> Result<Update, E> {
        // When events are missing, a job that still runs looks like one that has stopped.
        let may_expire = !runs.is_empty() && !runs.has_unreadable_input();
        let expire_before = self.expire_before.filter(|_| may_expire).map(Time::timestamp);
        // A later release may read the same event differently, just as other rules do.
        let options = format!("{} {:?} {:?}", env!("CARGO_PKG_VERSION"), self.sql_text, self.rules);
        let settings =
            Settings { expire_before, sql_text: self.sql_text, options: checksum(options.as_bytes()) };
        Update::plan(runs, earlier, settings, read, write)
    }
}

fn stored_documents(state: &ImportState) -> BTreeMap<String, StoredDocument> {
    let inspect = |imported: &ImportedDocument| {
        let bytes = imported.as_ref();
        let stored = with_decoded(bytes, |index| StoredDocument::of(index, bytes))?;
        Some((imported.file_name.clone(), stored))
    };
    let ours = state.documents().iter().filter(|each| is_file_name(FILE_PREFIX, &each.file_name));
    parallel::map(ours, inspect).into_iter().flatten().collect()
}

fn report(update: Update, findings: Vec<TextFindings>) -> EventReport {
    let mut report = EventReport {
        unchanged: update.unchanged,
        findings,
        events: update.events,
        ..EventReport::default()
    };
    for (file_name, change) in update.written {
        match change {
            Change::Added => report.added.push(file_name),
            Change::Replaced => report.replaced.push(file_name),
        }
    }
    for (file_name, reason) in update.retired {
        report.retired.push(RetiredDocument { file_name, reason });
    }
    report
}
