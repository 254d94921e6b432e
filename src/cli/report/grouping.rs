//! The warnings of an import of SQL for people: one example for each cause, as there may be thousands.

use std::io;
use std::sync::Arc;

use anstyle::AnsiColor;
use indicatif::HumanCount;
use serde::Serialize;
use sqllr_batch::import::sql::Cause;
use sqllr_batch::jobs::{CauseRecord, FindingRecord, Progress, Record, Sink};
use sqllr_batch::{Code, DiagnosticCode};

use super::Printer;
use super::human::{Page, place};
use super::summary::counted;

/// How many causes are shown with an excerpt and advice.
const FULL_CAUSES: usize = 6;

/// How many more get a line each.
const BRIEF_CAUSES: usize = 10;

/// How many removed documents are listed.
const LISTED_RETIREMENTS: u64 = 10;

/// Holds warnings back until the job has ended. Errors, and all records for programs, pass straight through.
pub(in crate::cli) struct GroupingPrinter {
    printer: Printer,
    is_grouping: bool,
    /// The first of each code, and their number, among the warnings that are about no imported statement.
    other_warnings: Vec<(FindingRecord, u64)>,
    warnings: u64,
    retirements: u64,
    hints: Vec<Record>,
}

impl GroupingPrinter {
    pub(in crate::cli) fn new(printer: Printer, shows_all: bool) -> Self {
        let is_grouping = printer.style.is_human && !shows_all && !printer.gate.takes_findings();
        Self {
            printer,
            is_grouping,
            other_warnings: Vec::new(),
            warnings: 0,
            retirements: 0,
            hints: Vec::new(),
        }
    }

    /// Writes the groups, and then the last record.
    pub(in crate::cli) fn finish(
        &mut self,
        summary: &impl Serialize,
        causes: &[CauseRecord],
    ) -> io::Result<()> {
        if self.is_grouping {
            let causes: Vec<_> = causes.iter().filter(|each| !each.example.finding.code.is_error()).collect();
            let shown = causes.len().min(FULL_CAUSES) + self.other_warnings.len();
            let mut out = Vec::new();
            let mut page = Page::new(self.printer.style, &mut out);
            write_causes(&causes, &mut page);
            self.printer.write(&out)?;
            self.write_other_warnings()?;
            self.write_what_is_left_out(shown as u64)?;
        }
        for hint in std::mem::take(&mut self.hints) {
            self.printer.record(hint)?;
        }
        self.printer.finish(summary)
    }

    fn hold(&mut self, warning: FindingRecord) {
        self.warnings += 1;
        self.printer.gate.count_warning();
        if warning.finding.diagnostic.is_some() {
            return;
        }
        let code = warning.finding.code;
        match self.other_warnings.iter_mut().find(|(first, _)| first.finding.code == code) {
            // Each of these is about another pattern.
            Some((_, count)) if code != Code::ImportPatternUnmatched => *count += 1,
            _ => self.other_warnings.push((warning, 1)),
        }
    }

    fn write_other_warnings(&mut self) -> io::Result<()> {
        for (mut first, count) in std::mem::take(&mut self.other_warnings) {
            if count > 1 {
                first.finding.message += &format!(" (and {} more like it)", HumanCount(count - 1));
            }
            self.printer.show(&Record::Finding(first))?;
        }
        Ok(())
    }

    fn write_what_is_left_out(&mut self, shown_warnings: u64) -> io::Result<()> {
        let mut left_out = Vec::new();
        if self.warnings > shown_warnings {
            left_out.push(format!("all {}", counted(self.warnings, "warning")));
        }
        if self.retirements > LISTED_RETIREMENTS {
            left_out.push(format!("all {}", counted(self.retirements, "retired document")));
        }
        if left_out.is_empty() {
            return Ok(());
        }
        let mut out = Vec::new();
        let text = format!("To see {}, pass --all-warnings or --format ndjson.", left_out.join(" and "));
        Page::new(self.printer.style, &mut out).line(AnsiColor::Cyan, "note:", &text);
        self.printer.write(&out)
    }
}

impl Sink for GroupingPrinter {
    fn record(&mut self, record: Record) -> io::Result<()> {
        match record {
            _ if !self.is_grouping => return self.printer.record(record),
            Record::Finding(warning) if !warning.finding.code.is_error() => self.hold(warning),
            Record::Hint { .. } => self.hints.push(record),
            Record::Retired { .. } => {
                self.retirements += 1;
                if self.retirements <= LISTED_RETIREMENTS {
                    return self.printer.record(record);
                }
            }
            _ => return self.printer.record(record),
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.printer.flush()
    }

    fn wants_excerpts(&self) -> bool {
        self.printer.wants_excerpts()
    }

    fn progress(&self) -> Option<Arc<dyn Progress>> {
        self.printer.progress()
    }
}

impl Drop for GroupingPrinter {
    fn drop(&mut self) {
        // A warning about the catalog may be what explains a failed run. Its error is already on the way.
        _ = self.write_other_warnings();
    }
}

fn write_causes(causes: &[&CauseRecord], page: &mut Page<'_>) {
    let (full, rest) = causes.split_at(causes.len().min(FULL_CAUSES));
    for CauseRecord { cause, example, .. } in full {
        page.line(AnsiColor::Yellow, format_args!("warning[{}]:", cause.diagnostic), &headline(cause));
        let message = example.finding.message.as_str();
        let remarks = [("example", message), ("help", remedy(cause))];
        let repeats_headline =
            !cause.detail.is_empty() && message.starts_with(&format!("{}, so ", cause.detail));
        page.evidence(
            example,
            if repeats_headline && flag(cause).is_none() { &remarks[1..] } else { &remarks },
        );
    }
    let (brief, unlisted) = rest.split_at(rest.len().min(BRIEF_CAUSES));
    for CauseRecord { cause, example, .. } in brief {
        let at = place(&example.file, example.finding.line, example.finding.column);
        let flag = flag(cause).map(|flag| format!("; see {flag}")).unwrap_or_default();
        let text = format!("{}, as at {at}{flag}", headline(cause));
        page.line(AnsiColor::Yellow, format_args!("warning[{}]:", cause.diagnostic), &text);
    }
    if !unlisted.is_empty() {
        let text = format!(
            "{}, each costing no more than those above",
            counted(unlisted.len() as u64, "further cause")
        );
        page.line(AnsiColor::Yellow, "warning:", &text);
    }
}

/// Such as "SELECT does not parse: 12 statements in 9 files".
fn headline(cause: &Cause) -> String {
    let moving_data = match cause.data_statements {
        all if all == cause.statements => String::new(),
        0 => " (no data moved)".to_owned(),
        some => format!(" ({} moving data)", HumanCount(some)),
    };
    let cost = format!(
        "{}{moving_data} in {}",
        counted(cause.statements, "statement"),
        counted(cause.scripts, "file")
    );
    if cause.detail.is_empty() { cost } else { format!("{}: {cost}", cause.detail) }
}

fn remedy(cause: &Cause) -> &'static str {
    match cause.diagnostic {
        DiagnosticCode::NotAnalysed | DiagnosticCode::Unsupported if flag(cause).is_none() => {
            "No flag mends this. Read these statements before you rely on the lineage of their tables."
        }
        other => other.advice(),
    }
}

/// The flag that may mend the cause: the first that its advice or its example names.
fn flag(cause: &Cause) -> Option<&str> {
    let is_known_gap =
        cause.diagnostic == DiagnosticCode::NotAnalysed && !cause.detail.ends_with("does not parse");
    let advice = if is_known_gap { "" } else { cause.diagnostic.advice() };
    let words = advice.split([' ', '`', ',', '.', ';']);
    words
        .chain(cause.example.message.split([' ', ',', '.', ';']))
        .find(|word| word.len() > 2 && word.starts_with("--"))
}
