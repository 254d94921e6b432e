//! Merges files of documents into one file, or into a directory of parts.

mod records;
mod staged;

use std::ffi::OsStr;
use std::path::PathBuf;

use super::error::{Error, Result};
use super::inputs::ensure_whole;
use super::reporter::Reporter;
use super::{Inputs, Sink, Status, Totals};
use crate::batch::discover::holds_json;
use crate::batch::display;
use crate::batch::publish::Output;
use crate::batch::stamp::Watch;
use crate::batch::stored::Stored;
use crate::merge::{MergeDriver, MergeInputs, MergeOptions, MergeReport, Merger, Stop};
use crate::parallel::phase;
use records::MergeRecords;
use staged::StagedFiles;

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
    /// How many units were left out for a later revision, if the options ask for that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_units: Option<u64>,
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
        let watch = Watch::default();
        let documents = phase("list the inputs", || self.list_documents(&output, &watch, &on_read))?;
        ensure_whole(&watch)?;
        // Most documents are read twice: once to plan the merge, and once to write it.
        meter.expect(2 * (0..documents.count()).map(|input| documents.size(input)).sum::<u64>());

        let mut report = MergeReport::default();
        let mut records = MergeRecords { documents: &documents, reporter: &mut reporter };
        let staged = self.stage(&output, &mut records, &mut report);
        ensure_whole(&watch)?;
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
    fn list_documents<'s>(
        &self,
        output: &Output,
        watch: &Watch,
        on_read: &'s (dyn Fn(u64) + Sync),
    ) -> Result<Stored<'s>> {
        let cannot_spool = |cause| {
            Error::output(format_args!("cannot spool the input beside {}", display(&self.output)), cause)
        };
        let spool = output.scratch_file().map_err(cannot_spool)?;
        Stored::new(self.inputs.documents(watch), self.inputs.mmap, spool, on_read).map_err(cannot_spool)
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
        let report_inputs = |report: &MergeReport| {
            records.inputs(report)?;
            records.outdated(&report.outdated, &self.options)
        };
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
            superseded_units: self.options.supersedes.then_some(report.outdated.len() as u64),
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
