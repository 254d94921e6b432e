//! Imports files of OpenLineage events into a directory.

use std::path::{Path, PathBuf};

use serde::ser::{SerializeMap, Serializer};

use super::DirectoryChanges;
use super::destination::{Destination, PlannedChanges};
use crate::batch::pieces::{Origin, Piece};
use crate::batch::sequences::{self, Complaints, Place, holds_objects};
use crate::batch::{display, pipeline};
use crate::finding::Finding;
use crate::import::openlineage::{
    Earlier, EventCounts, EventImporter, EventReader, FILE_PREFIX, Memory, NameRules, RUNS_FILE, Runs,
    StoredDocument, unclosed_array,
};
use crate::jobs::error::{Error, Result};
use crate::jobs::reporter::{Checked, Reporter};
use crate::jobs::{Inputs, Sink, Status, Totals};
use crate::model::Index;
use crate::parallel::phase;
use crate::registry::Coverage;
use crate::registry::codes::Code;
use crate::text::Text;
use crate::validate::Verdict;

/// Folds files of OpenLineage events into a directory that has one document for each job and output.
///
/// It does for files what [`EventImporter::import`] does for values, and holds no whole file in memory.
#[derive(Clone, Debug)]
pub struct ImportOpenLineage {
    inputs: Inputs,
    output: PathBuf,
    importer: EventImporter,
    names_file: Option<PathBuf>,
    counts_coverage: bool,
}

/// What [`ImportOpenLineage`] counted.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct ImportOpenLineageSummary {
    /// The counts and the status.
    #[serde(flatten)]
    pub totals: Totals,
    /// What happened to the directory.
    #[serde(flatten)]
    pub changes: DirectoryChanges,
    /// What became of each event.
    #[serde(flatten, serialize_with = "serialize_counts")]
    pub events: EventCounts,
    /// It is there if [`ImportOpenLineage::count_coverage`] asked for it. It is not serialized.
    #[serde(skip)]
    pub coverage: Option<EventCoverage>,
}

/// How many of the statements that move data have each coverage, in all of a directory's documents from events.
///
/// Each such document has one statement. It moves data if it has an edge, or may lack one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct EventCoverage {
    /// Those of a finished run.
    pub complete: u64,
    /// Those of a run that has not finished.
    pub partial: u64,
}

impl ImportOpenLineage {
    /// A job that updates the directory `output`, and creates it if need be.
    pub fn new(inputs: Inputs, output: impl Into<PathBuf>) -> Self {
        Self {
            inputs,
            output: output.into(),
            importer: EventImporter::new(),
            names_file: None,
            counts_coverage: false,
        }
    }

    /// Imports with the options of this importer.
    #[must_use]
    pub fn importer(self, importer: EventImporter) -> Self {
        Self { importer, ..self }
    }

    /// Reads [`NameRules`] from this file, in place of any that the importer has.
    #[must_use]
    pub fn names_file(self, file: impl Into<PathBuf>) -> Self {
        Self { names_file: Some(file.into()), ..self }
    }

    /// Also counts the coverage of the directory, for which it is read once more after the import.
    #[must_use]
    pub fn count_coverage(self) -> Self {
        Self { counts_coverage: true, ..self }
    }

    /// Does the job.
    ///
    /// # Errors
    ///
    /// There is no input, the names cannot be used, the directory overlaps an input or cannot be written, a
    /// stored document or the file of runs cannot be read, or the sink fails.
    pub fn run(&self, sink: &mut dyn Sink) -> Result<ImportOpenLineageSummary, Error> {
        let mut reporter = Reporter::new(sink);
        let mut importer = self.importer.clone();
        if let Some(path) = &self.names_file {
            importer = importer.names(load_rules(path, &mut reporter)?);
        }
        self.inputs.ensure_usable()?;
        self.inputs.ensure_apart(&self.output, Some("ol.json"), holds_objects)?;
        let destination = Destination::open(&self.output)?;

        let runs_file = destination.read(RUNS_FILE)?;
        let memory = phase("read runs", || runs_file.as_deref().map(Memory::parse).transpose());
        let memory = memory.map_err(|cause| self.unusable_runs(&cause))?.unwrap_or_default();

        let runs = phase("read events", || self.read_events(&importer, &mut reporter))?;
        let has_events = !runs.is_empty();
        let documents =
            destination.stored(FILE_PREFIX, StoredDocument::of, &mut reporter)?.into_iter().collect();
        let update = importer.plan(
            runs,
            Earlier { documents, memory },
            |name| destination.read(name),
            |name, bytes| destination.stage(name, bytes),
        )?;
        let have_runs_changed = runs_file.map_or(has_events, |before| before != update.runs_file);
        let planned = PlannedChanges {
            catalogs: Vec::new(),
            written: update.written,
            unchanged: update.unchanged.len() as u64,
            retired: update.retired.into_iter().collect(),
            companion: have_runs_changed.then_some((RUNS_FILE.to_owned(), update.runs_file)),
        };
        let changes = destination.commit(&planned, &mut reporter)?;
        let coverage = self.counts_coverage.then(|| self.coverage()).transpose()?;

        let mut totals = reporter.totals;
        if !has_events && totals.status == Status::Clean {
            totals.status = Status::NoInput;
        }
        Ok(ImportOpenLineageSummary { totals, changes, events: update.events, coverage })
    }

    fn coverage(&self) -> Result<EventCoverage> {
        let describe = |index: &Index<'_, '_>, _: &[u8]| {
            let is_complete =
                index.document.statements.iter().all(|each| each.coverage == Coverage::Complete);
            (is_complete, !index.document.facts.is_empty())
        };
        // The import has already reported any damaged document.
        let mut repeats = Vec::new();
        let destination = Destination::open(&self.output)?;
        let documents = destination.stored(FILE_PREFIX, describe, &mut Reporter::new(&mut repeats))?;
        let mut coverage = EventCoverage::default();
        for (_, (is_complete, has_edges)) in documents {
            coverage.complete += u64::from(is_complete && has_edges);
            coverage.partial += u64::from(!is_complete);
        }
        Ok(coverage)
    }

    fn unusable_runs(&self, cause: &str) -> Error {
        Error::input(format_args!(
            "cannot use {}, so nothing was changed: {cause}. If you delete it, the documents stay, but the \
            earlier events of runs that are still open must be imported again",
            display(&self.output.join(RUNS_FILE))
        ))
    }

    fn read_events(&self, importer: &EventImporter, reporter: &mut Reporter<'_>) -> Result<Runs> {
        let reader = importer.reader();
        let mut runs = Runs::default();
        let mut has_unread_input = false;
        let mut place = Place::default();
        let complaints = Complaints { unclosed_array, object: "an event" };
        reporter.measure(&self.inputs, holds_objects);
        pipeline::over_pieces(
            sequences::pieces(self.inputs.found(holds_objects), complaints),
            |piece, results| results.extend(self.read_piece(piece, &reader, &runs)),
            |batch| {
                for read in batch.results {
                    has_unread_input |= read.is_unread;
                    reporter.add(read.placed(&mut place))?;
                }
                reporter.totals.other_files += batch.other_files;
                reporter.meter.advance(batch.input_bytes);
                reporter.flush()
            },
        )?;
        reader.close();
        if has_unread_input {
            runs.note_unreadable_input();
        }
        Ok(runs)
    }

    /// Adds the piece's events to `runs`. It is `None` for a file that is only counted.
    fn read_piece(&self, piece: Piece, reader: &EventReader<'_>, runs: &Runs) -> Option<ReadPiece> {
        let part = match &piece {
            Piece::Stretch(stretch) if stretch.is_first => Part::FirstStretch,
            Piece::Stretch(_) => Part::LaterStretch,
            _ => Part::WholeFile,
        };
        let read = |origin: Origin<'_>, input: Result<(Text<'_>, u64), Finding>| {
            let path = origin.path.to_owned();
            let (Text { text, guess }, size) = match input {
                Ok(decoded) => decoded,
                Err(finding) => {
                    // After an event that is too large, the rest of its file is not read either.
                    let is_unread = finding.code != Code::ImportInvalidEvent;
                    let verdict = finding.into();
                    return (
                        ReadPiece { path, part, end: Place::default(), size: 0, verdict, is_unread },
                        None,
                    );
                }
            };
            let ((events, mut verdict), end) = match part {
                Part::WholeFile => (reader.read_whole(&text), Place::default()),
                Part::FirstStretch | Part::LaterStretch => (reader.read_stretch(&text), Place::end_of(&text)),
            };
            verdict.findings.splice(..0, guess);
            (ReadPiece { path, part, end, size, verdict, is_unread: false }, Some(events))
        };
        let mut results = Vec::with_capacity(1);
        piece.process_text(self.inputs.mmap, &read, &mut results);
        let (read, events) = results.pop()?;
        runs.add(events.unwrap_or_default());
        Some(read)
    }
}

/// How much of its file a piece is.
#[derive(Clone, Copy)]
enum Part {
    WholeFile,
    FirstStretch,
    LaterStretch,
}

/// What a worker found in a piece. Its places count from the start of the piece.
struct ReadPiece {
    path: PathBuf,
    part: Part,
    end: Place,
    size: u64,
    verdict: Verdict,
    /// Events may be missing.
    is_unread: bool,
}

impl ReadPiece {
    /// `place` is where the piece before it ended, and is moved past this one.
    fn placed(self, place: &mut Place) -> Checked {
        if let Part::FirstStretch = self.part {
            *place = Place::default();
        }
        let origin = match self.part {
            Part::WholeFile => Origin::file(&self.path),
            Part::FirstStretch | Part::LaterStretch => place.within(&self.path),
        };
        place.advance(self.end);
        // No excerpt is cut, as an event's text may hold a secret.
        let mut checked = Checked::new(origin, self.verdict);
        checked.bytes = self.size;
        checked
    }
}

fn load_rules(path: &Path, reporter: &mut Reporter<'_>) -> Result<NameRules> {
    const WHAT: &str = "the names in";
    let text = reporter.read_text(path, |cause| Error::cannot_use(WHAT, path, cause))?;
    text.parse().map_err(|cause| Error::cannot_use(WHAT, path, cause))
}

/// The members that the `summary` record has for events.
fn serialize_counts<S: Serializer>(counts: &EventCounts, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(serde::Serialize)]
    #[serde(rename_all = "camelCase")]
    struct SkippedBecause {
        expired: u64,
        no_lineage: u64,
        run_failed: u64,
    }

    let EventCounts { used, superseded, run_failed, no_lineage, expired, rejected } = *counts;
    let mut members = serializer.serialize_map(None)?;
    members.serialize_entry("events", &counts.total())?;
    members.serialize_entry("used", &used)?;
    members.serialize_entry("superseded", &superseded)?;
    members.serialize_entry("skipped", &counts.skipped())?;
    members.serialize_entry("skippedBecause", &SkippedBecause { expired, no_lineage, run_failed })?;
    members.serialize_entry("rejected", &rejected)?;
    members.end()
}
