//! Merges files of documents into one file, or into a directory of parts.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use super::error::{Error, Result};
use super::reporter::{Checked, Excerpts, Reporter};
use super::{FindingRecord, Inputs, Mmap, Record, Sink, Status, Totals};
use crate::batch::discover::holds_json;
use crate::batch::pieces::Origin;
use crate::batch::publish::{self, Output};
use crate::batch::stored::Stored;
use crate::batch::{display, read};
use crate::finding::Finding;
use crate::limits;
use crate::merge::{
    MergeDriver, MergeFailure, MergeInputs, MergeOptions, MergeReport, Merger, PartKey, RenderedDocument,
    ResultStore, Stop,
};
use crate::parallel::phase;
use crate::registry::codes::Code;
use crate::validate::Verdict;

/// Merges the documents of the inputs by identity, and replaces the output with the result.
///
/// A merge that is refused is no [`Error`]. It has records that say why, and leaves the output as it was.
#[derive(Clone, Debug)]
pub struct Merge {
    inputs: Inputs,
    output: PathBuf,
    merger: Merger,
    options: MergeOptions,
    split_size: Option<u64>,
}

/// What [`Merge`] counted.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MergeSummary {
    /// The counts and the status.
    #[serde(flatten)]
    pub totals: Totals,
    /// How many conflicts there were.
    pub conflicts: u64,
    /// How many documents were set aside.
    pub set_aside: u64,
    /// Whether the merge was refused, so that nothing was written.
    pub refused: bool,
    /// The size of all files that were written.
    pub output_bytes: u64,
    /// How many parts were written, if the result is in parts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parts: Option<u64>,
    /// How many of them are larger than the split size, as a unit is never divided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oversized_parts: Option<u64>,
}

impl Merge {
    /// A job that writes the file `output`, compressed if its name ends in `.gz` or `.zst`.
    pub fn new(inputs: Inputs, output: impl Into<PathBuf>) -> Self {
        Self {
            inputs,
            output: output.into(),
            merger: Merger::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")),
            options: MergeOptions::new(),
            split_size: None,
        }
    }

    /// Takes the header and the validator from this merger. By default, the producer is this library.
    #[must_use]
    pub fn merger(self, merger: Merger) -> Self {
        Self { merger, ..self }
    }

    /// Merges with these options.
    #[must_use]
    pub fn options(self, options: MergeOptions) -> Self {
        Self { options, ..self }
    }

    /// Makes the output a directory of parts of at most `bytes`, as [`Merger::merge_into_parts`] cuts them.
    /// Only a few parts are in memory at a time.
    #[must_use]
    pub fn split_size(self, bytes: u64) -> Self {
        Self { split_size: Some(bytes), ..self }
    }

    /// Does the job.
    ///
    /// # Errors
    ///
    /// There is no input, the output lies inside an input or cannot be written, or the sink fails.
    pub fn run(&self, sink: &mut dyn Sink) -> Result<MergeSummary, Error> {
        self.inputs.ensure_usable()?;
        let output = self.open_output()?;
        let mut reporter = Reporter::new(sink);
        let meter = reporter.meter.clone();
        let on_read = |bytes| meter.advance(bytes);
        let documents = phase("list the inputs", || self.list_documents(&output, &on_read))?;
        // Most documents are read twice: once to plan the merge, and once to write it.
        meter.expect(2 * (0..documents.count()).map(|input| documents.size(input)).sum::<u64>());

        let mut report = MergeReport::default();
        let mut records = MergeRecords { documents: &documents, reporter: &mut reporter };
        let staged = self.stage(&output, &mut records, &mut report);
        let sizes = match staged {
            Ok(sizes) => {
                records.ledger(&report)?;
                // If the records cannot be written, the output that they account for is not published.
                reporter.flush()?;
                output.commit().map_err(Error::cannot_write(&self.output))?;
                Some(sizes)
            }
            Err(Stop::Refused(failure)) => {
                records.refusal(failure, &self.output)?;
                None
            }
            Err(Stop::Caller(error)) => return Err(error),
        };

        let invalid = reporter.totals.invalid;
        let mut totals = reporter.totals.with_documents(documents.count() as u64 - invalid, invalid);
        totals.bytes = report.bytes_read;
        totals.other_files = documents.other_files;
        Ok(self.summary(totals, &report, sizes.as_deref()))
    }

    fn open_output(&self) -> Result<Output> {
        let output = if self.split_size.is_some() {
            self.inputs.ensure_apart(&self.output, Some("part-00000.json"), holds_json)?;
            Output::directory(&self.output, is_part)
        } else {
            self.inputs.ensure_apart(&self.output, None, holds_json)?;
            Output::file(&self.output)
        };
        output.map_err(Error::cannot_write(&self.output))
    }

    /// An input that can be read only once, such as a pipe, is copied to a scratch file beside the output.
    fn list_documents<'s>(&self, output: &Output, on_read: &'s (dyn Fn(u64) + Sync)) -> Result<Stored<'s>> {
        let cannot_spool = |cause| {
            Error::output(format_args!("cannot spool the input beside {}", display(&self.output)), cause)
        };
        let spool = output.scratch_file().map_err(cannot_spool)?;
        Stored::new(self.inputs.documents(), self.inputs.mmap, spool, on_read).map_err(cannot_spool)
    }

    /// Merges into the output's staging directory, and gives the size of each file there.
    fn stage(
        &self,
        output: &Output,
        records: &mut MergeRecords<'_, '_>,
        report: &mut MergeReport,
    ) -> Result<Vec<u64>, Stop<Error>> {
        let driver = MergeDriver::new(&self.merger, records.documents, &self.options);
        let store = StagedFiles { output, output_name: &self.output, mmap: self.inputs.mmap };
        let report_inputs = |report: &MergeReport| records.inputs(report);
        let Some(split_size) = self.split_size else {
            return Ok(vec![driver.write_whole(&store, report, report_inputs)?.size]);
        };
        let parts = driver.write_parts(split_size, &store, report, report_inputs)?;
        store.number_parts(&parts).map_err(Stop::Caller)?;
        Ok(parts.iter().map(|part| part.size).collect())
    }

    /// `sizes` are those of the files that were published.
    fn summary(&self, mut totals: Totals, report: &MergeReport, sizes: Option<&[u64]>) -> MergeSummary {
        totals.status = match sizes {
            None => totals.status.max(Status::Findings),
            Some(_) if report.set_aside.is_empty() => Status::Clean,
            Some(_) => Status::SetAside,
        };
        let mut summary = MergeSummary {
            totals: totals.requiring_documents(),
            conflicts: report.conflicts.len() as u64,
            set_aside: report.set_aside.len() as u64,
            refused: sizes.is_none(),
            output_bytes: sizes.unwrap_or_default().iter().sum(),
            parts: None,
            oversized_parts: None,
        };
        if let Some(sizes) = sizes
            && let Some(split_size) = self.split_size
        {
            summary.parts = Some(sizes.len() as u64);
            summary.oversized_parts = Some(sizes.iter().filter(|&&size| size > split_size).count() as u64);
        }
        summary
    }
}

fn is_part(name: &OsStr) -> bool {
    let number = name.to_str().and_then(|name| name.strip_prefix("part-")?.strip_suffix(".json"));
    number.is_some_and(|number| number.parse::<u64>().is_ok())
}

/// Writes the result where it waits until the output is committed.
struct StagedFiles<'o> {
    output: &'o Output,
    output_name: &'o Path,
    mmap: Mmap,
}

struct StagedFile {
    path: PathBuf,
    size: u64,
}

impl StagedFiles<'_> {
    fn cannot_write(&self) -> impl Fn(io::Error) -> Error {
        Error::cannot_write(self.output_name)
    }

    /// Gives the parts their final names, which sort in their order.
    fn number_parts(&self, parts: &[StagedFile]) -> Result<()> {
        let digits = parts.len().to_string().len().max(5);
        for (number, part) in parts.iter().enumerate() {
            let name = format!("part-{number:0digits$}.json");
            self.output.rename_entry(&part.path, &name).map_err(self.cannot_write())?;
        }
        Ok(())
    }
}

impl ResultStore for StagedFiles<'_> {
    type Stored = StagedFile;
    type Error = Error;

    fn store_whole(&self, document: &RenderedDocument<'_>) -> Result<StagedFile> {
        let path = self.output.write_unsynced(|out| document.write_to(out)).map_err(self.cannot_write())?;
        let size = path.metadata().map_err(self.cannot_write())?.len();
        Ok(StagedFile { path, size })
    }

    fn read_whole<T>(&self, file: &StagedFile, then: impl FnOnce(&[u8]) -> T) -> Result<T, Stop<Error>> {
        read::with_file(&file.path, file.size, self.mmap, then).map_err(|finding| match finding.code {
            Code::InputLimitExceeded => Stop::Refused(MergeFailure::TooLarge),
            _ => Stop::Caller(self.cannot_write()(io::Error::other(finding.message))),
        })
    }

    fn store_part(&self, key: PartKey, part: &[u8]) -> Result<StagedFile> {
        let interim_name = format!("{}-{}", key.batch, key.number);
        let path = self.output.write_part(&interim_name, part).map_err(self.cannot_write())?;
        Ok(StagedFile { path, size: part.len() as u64 })
    }

    fn secure(&self, file: &StagedFile) -> Result<()> {
        publish::sync(&file.path).map_err(self.cannot_write())
    }
}

/// Turns the merge's report, which knows inputs by their index, into records that name files.
struct MergeRecords<'r, 's> {
    documents: &'r Stored<'r>,
    reporter: &'r mut Reporter<'s>,
}

impl MergeRecords<'_, '_> {
    fn file(&self, input: usize) -> PathBuf {
        self.documents.origin(input).path.to_owned()
    }

    /// What became of each input: it is invalid, in a conflict, set aside or merged.
    fn inputs(&mut self, report: &MergeReport) -> Result<()> {
        for invalid in &report.invalid {
            self.invalid_input(invalid.input, invalid.verdict.clone())?;
        }
        for conflict in &report.conflicts {
            let origin = self.documents.origin(conflict.inputs[0]);
            let mut record = FindingRecord::new(origin, Finding::new(conflict.code, &conflict.message));
            record.files = conflict.inputs.iter().map(|&input| self.file(input)).collect();
            self.reporter.record(Record::Finding(record))?;
        }
        for (&input, &code) in &report.set_aside {
            let line = self.documents.origin(input).line;
            self.reporter.record(Record::SetAside { file: self.file(input), line, code })?;
        }
        for (&input, digest) in &report.digests {
            let line = self.documents.origin(input).line;
            self.reporter.record(Record::Input {
                file: self.file(input),
                line,
                digest: digest.to_string(),
            })?;
        }
        Ok(())
    }

    fn invalid_input(&mut self, input: usize, verdict: Verdict) -> Result<()> {
        let origin = self.documents.origin(input);
        let mut with_excerpts = None;
        if self.reporter.excerpts == Excerpts::Wanted {
            // The merge keeps no bytes. If they cannot be read again, the findings go without excerpts.
            let cut = |bytes: &[u8]| Checked::new(origin, verdict.clone()).in_bytes(bytes, Excerpts::Wanted);
            with_excerpts = self.documents.read(input, cut).ok();
        }
        self.reporter.add(with_excerpts.unwrap_or_else(|| Checked::new(origin, verdict)))
    }

    fn ledger(&mut self, report: &MergeReport) -> Result<()> {
        for entry in &report.ledger {
            self.reporter.record(Record::Ledger {
                id: entry.id.clone(),
                name: entry.name.clone(),
                from: entry.from.to_owned(),
                to: entry.to.to_owned(),
                file: self.file(entry.input),
            })?;
        }
        Ok(())
    }

    /// Says why the merge was refused, unless the records of the inputs have.
    fn refusal(&mut self, failure: MergeFailure, output: &Path) -> Result<()> {
        let origin = Origin::file(output);
        match failure {
            MergeFailure::Inputs => Ok(()),
            MergeFailure::Changed { input, finding } => self.invalid_input(input, finding.into()),
            MergeFailure::TooLarge => {
                let message = format!(
                    "the result would pass the limit of {} GiB for one document; pass --split-size to write parts",
                    limits::DOCUMENT_BYTES >> 30
                );
                self.reporter.finding(origin, Finding::new(Code::InputLimitExceeded, message))
            }
            MergeFailure::InvalidResult(verdict) => verdict.findings.iter().try_for_each(|cause| {
                let message = format!("the merged document would not be valid: {cause}");
                self.reporter.finding(origin, Finding::new(Code::MergeInvalidResult, message))
            }),
        }
    }
}
