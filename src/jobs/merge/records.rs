//! Turns the merge's report, which knows inputs by their index, into records that name files.

use std::path::{Path, PathBuf};

use crate::batch::pieces::Origin;
use crate::batch::stored::Stored;
use crate::finding::Finding;
use crate::jobs::error::Result;
use crate::jobs::reporter::{Checked, Excerpts, Reporter};
use crate::jobs::{FindingRecord, Record};
use crate::limits;
use crate::merge::{MergeFailure, MergeInputs, MergeOptions, MergeReport, OutdatedUnit};
use crate::registry::codes::Code;
use crate::validate::Verdict;

pub(super) struct MergeRecords<'r, 's> {
    pub documents: &'r Stored<'r>,
    pub reporter: &'r mut Reporter<'s>,
}

impl MergeRecords<'_, '_> {
    fn file(&self, input: usize) -> PathBuf {
        self.documents.origin(input).path.to_owned()
    }

    /// What became of each input: it is invalid, in a conflict, set aside or merged.
    pub(super) fn inputs(&mut self, report: &MergeReport) -> Result<()> {
        for invalid in &report.invalid {
            self.invalid_input(invalid.input, invalid.verdict.clone())?;
        }
        for conflict in &report.conflicts {
            let origin = self.documents.origin(conflict.inputs[0]);
            let mut record = FindingRecord::new(origin, Finding::new(conflict.code, &conflict.message));
            record.files = conflict.inputs.iter().map(|&input| self.file(input)).collect();
            self.reporter.record(Record::Finding(record))?;
            for &input in conflict.inputs.iter().skip(limits::FILES_PER_RECORD) {
                let (file, line) = (self.file(input), self.documents.origin(input).line);
                let name = conflict.name.clone();
                self.reporter.record(Record::Conflicting { file, line, code: conflict.code, name })?;
            }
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

    /// A record for each unit that is left out, or else one warning that they are all kept.
    pub(super) fn outdated(&mut self, units: &[OutdatedUnit], options: &MergeOptions) -> Result<()> {
        let Some(first) = units.first() else { return Ok(()) };
        if !options.supersedes {
            let others = match units.len() - 1 {
                0 => String::new(),
                count => format!(", as there is of {count} more"),
            };
            let message = format!(
                "there is a later revision of the unit {}:{} in {}{others}; the result keeps the earlier too, with \
                 any lineage that was deleted since; pass --supersede to keep only the latest",
                first.namespace,
                first.name,
                self.documents.name(first.later_input),
            );
            let origin = self.documents.origin(first.input);
            return self.reporter.finding(origin, Finding::new(Code::MergeOutdatedUnit, message));
        }
        units.iter().try_for_each(|unit| {
            self.reporter.record(Record::Superseded {
                file: self.file(unit.input),
                line: self.documents.origin(unit.input).line,
                id: unit.id.to_string(),
                namespace: unit.namespace.clone(),
                name: unit.name.clone(),
                by: self.file(unit.later_input),
            })
        })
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

    pub(super) fn ledger(&mut self, report: &MergeReport) -> Result<()> {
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
    pub(super) fn refusal(&mut self, failure: MergeFailure, output: &Path) -> Result<()> {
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
