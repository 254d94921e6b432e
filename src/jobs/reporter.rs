//! The one way from a job to its sink, where findings and documents are counted.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::{Error, Result};
use super::inputs::ensure_whole;
use super::{Excerpt, FindingRecord, Inputs, Progress, Record, Sink, Status, Totals};
use crate::batch::discover::{Accept, holds_json};
use crate::batch::pieces::{Origin, Piece};
use crate::batch::stamp::Watch;
use crate::batch::{pipeline, read};
use crate::finding::Finding;
use crate::registry::codes::Code;
use crate::validate::Verdict;
use crate::{limits, text};

/// What a worker found in one input, for the job's own thread to report.
pub(super) struct Checked {
    pub findings: Vec<FindingRecord>,
    omitted_findings: u64,
    unchecked_sources: u64,
    /// The size of the input.
    pub bytes: u64,
}

/// Whether the sink wants excerpts. Workers need to know, as only they see the bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Excerpts {
    Wanted,
    Unwanted,
}

impl Checked {
    /// For an input whose bytes are not at hand, or must not be shown.
    pub(super) fn new(origin: Origin<'_>, verdict: impl Into<Verdict>) -> Self {
        let verdict = verdict.into();
        Self {
            findings: verdict
                .findings
                .into_iter()
                .map(|finding| FindingRecord::new(origin, finding))
                .collect(),
            omitted_findings: verdict.omitted,
            unchecked_sources: verdict.unchecked_sources,
            bytes: 0,
        }
    }

    /// Notes the input's size, and cuts excerpts from it.
    pub(super) fn in_bytes(mut self, bytes: &[u8], excerpts: Excerpts) -> Self {
        self.bytes = bytes.len() as u64;
        if excerpts == Excerpts::Wanted {
            for record in &mut self.findings {
                record.excerpt = record.finding.offset.map(|offset| Excerpt::at(bytes, offset));
            }
        }
        self
    }

    pub(super) fn is_valid(&self) -> bool {
        self.findings.is_empty()
    }
}

/// The sink's [`Progress`], if it has one.
#[derive(Clone)]
pub(super) struct Meter(Option<Arc<dyn Progress>>);

impl Meter {
    pub(super) fn expect(&self, bytes: u64) {
        if let Some(progress) = &self.0 {
            progress.expect(bytes);
        }
    }

    pub(super) fn advance(&self, bytes: u64) {
        if let Some(progress) = &self.0 {
            progress.advance(bytes);
        }
    }
}

pub(super) struct Reporter<'s> {
    sink: &'s mut dyn Sink,
    pub totals: Totals,
    pub unchecked_sources: u64,
    pub excerpts: Excerpts,
    pub meter: Meter,
    /// The file of the last warning about an encoding. A file that is read in stretches gets only one.
    last_guessed: Option<PathBuf>,
    /// It is dropped when the job ends, which tells the thread that measures the inputs to stop.
    running: Arc<()>,
}

impl<'s> Reporter<'s> {
    pub(super) fn new(sink: &'s mut dyn Sink) -> Self {
        Self {
            totals: Totals::default(),
            unchecked_sources: 0,
            excerpts: if sink.wants_excerpts() { Excerpts::Wanted } else { Excerpts::Unwanted },
            meter: Meter(sink.progress()),
            last_guessed: None,
            running: Arc::default(),
            sink,
        }
    }

    /// Passes a record on. A finding is counted, and may worsen the status.
    pub(super) fn record(&mut self, record: Record) -> Result<()> {
        if let Record::Finding(FindingRecord { file, finding, .. }) = &record {
            if finding.code == Code::ImportEncodingGuessed
                && self.last_guessed.replace(file.clone()).as_ref() == Some(file)
            {
                return Ok(());
            }
            self.totals.findings += 1;
            self.totals.status = self.totals.status.max(Status::of(finding));
        }
        self.sink.record(record).map_err(Error::of_sink)
    }

    /// Reports a finding that is not about one of the job's documents.
    pub(super) fn finding(&mut self, origin: Origin<'_>, finding: Finding) -> Result<()> {
        self.record(Record::Finding(FindingRecord::new(origin, finding)))
    }

    /// Reports the findings of one input, and counts it.
    pub(super) fn add(&mut self, checked: Checked) -> Result<()> {
        self.totals.documents += 1;
        if checked.is_valid() {
            self.totals.valid += 1;
        } else {
            self.totals.invalid += 1;
        }
        self.totals.bytes += checked.bytes;
        self.totals.omitted_findings += checked.omitted_findings;
        self.unchecked_sources += checked.unchecked_sources;
        checked.findings.into_iter().try_for_each(|finding| self.record(Record::Finding(finding)))
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.sink.flush().map_err(Error::of_sink)
    }

    /// The text of a file that an option names, such as a catalog. A guessed encoding is reported.
    ///
    /// `unusable` makes the job's error from the cause.
    pub(super) fn read_text(&mut self, path: &Path, unusable: impl Fn(String) -> Error) -> Result<String> {
        let bytes = read_option_file(path).map_err(&unusable)?;
        let decoded = text::decode(&bytes).map_err(|cause| unusable(cause.to_owned()))?;
        if let Some(guess) = decoded.guess {
            self.finding(Origin::file(path), guess)?;
        }
        Ok(decoded.text.into_owned())
    }

    /// Tells the meter its total from a walk of its own, so that the job need not wait for one.
    pub(super) fn measure(&self, inputs: &Inputs, accept: Accept) {
        let Some(progress) = self.meter.0.clone() else { return };
        let inputs = inputs.clone();
        let running = Arc::downgrade(&self.running);
        let measure = move || {
            let files = inputs.found(accept).take_while(|_| running.strong_count() > 0);
            progress.expect(files.map(|found| found.size()).sum());
        };
        // Without the thread there is no total, and nothing else is lost.
        _ = std::thread::Builder::new().spawn(measure);
    }

    /// Runs `work` on the pieces in parallel. In input order, it reports each input and hands what was made
    /// of it to `take`.
    pub(super) fn over_pieces<T: Send>(
        &mut self,
        pieces: impl Iterator<Item = Piece> + Send,
        work: impl Fn(Piece, &mut Vec<(Checked, Option<T>)>) + Sync,
        mut take: impl FnMut(T),
    ) -> Result<()> {
        pipeline::over_pieces(pieces, work, |batch| {
            for (checked, made) in batch.results {
                self.add(checked)?;
                if let Some(made) = made {
                    take(made);
                }
            }
            self.totals.other_files += batch.other_files;
            self.meter.advance(batch.input_bytes);
            self.flush()
        })
    }

    /// [`Reporter::over_pieces`] for the lineage documents of `inputs`.
    pub(super) fn over_documents<T: Send>(
        &mut self,
        inputs: &Inputs,
        check: impl Fn(Origin<'_>, &[u8]) -> (Verdict, Option<T>) + Sync,
        take: impl FnMut(T),
    ) -> Result<()> {
        let excerpts = self.excerpts;
        let work = |origin: Origin<'_>, document: Result<&[u8], Finding>| match document {
            Ok(bytes) => {
                let (verdict, made) = check(origin, bytes);
                (Checked::new(origin, verdict).in_bytes(bytes, excerpts), made)
            }
            Err(finding) => (Checked::new(origin, finding), None),
        };
        self.measure(inputs, holds_json);
        let watch = Watch::default();
        self.over_pieces(
            inputs.documents(&watch),
            |piece, results| piece.process(inputs.mmap, &work, results),
            take,
        )?;
        ensure_whole(&watch)
    }
}

/// The bytes of a file that an option names, which may be `-` or a pipe. The error is the cause.
pub(super) fn read_option_file(path: &Path) -> Result<Vec<u8>, String> {
    match read::whole(path, limits::DOCUMENT_BYTES) {
        Ok(Some(bytes)) => Ok(bytes),
        Ok(None) => Err(format!("it is larger than {} GiB", limits::DOCUMENT_BYTES >> 30)),
        Err(error) => Err(error.to_string()),
    }
}
