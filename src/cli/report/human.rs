//! Records for people: findings as a compiler shows them, with the place, an excerpt and a hint.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;

use anstyle::AnsiColor;
use sqllr_batch::DiagnosticCode;
use sqllr_batch::export::{EdgeRecord, evidence_lines_of_change, printable};
use sqllr_batch::graph::EdgeChange;
use sqllr_batch::jobs::{CatalogChange, Excerpt, FindingRecord, Record, display_path};
use unicode_width::UnicodeWidthStr;

use super::Style;

/// How many files of a conflict are listed. NDJSON has them all.
const LISTED_FILES: usize = 20;

/// Lines that are added to the output.
pub(super) struct Page<'o> {
    out: &'o mut Vec<u8>,
    has_color: bool,
}

impl<'o> Page<'o> {
    pub(super) fn new(style: Style, out: &'o mut Vec<u8>) -> Self {
        Self { out, has_color: style.has_color }
    }

    /// Writes one line: a label in colour, then text that may be a user's.
    pub(super) fn line(&mut self, color: AnsiColor, label: impl Display, text: &str) {
        let style = if self.has_color { color.on_default().bold() } else { anstyle::Style::new() };
        _ = writeln!(self.out, "{style}{label}{style:#} {}", printable(text));
    }

    pub(super) fn record(&mut self, record: &Record) {
        match record {
            Record::Finding(finding) => self.finding(finding),
            Record::Retired { file, reason, .. } => {
                self.note("retired", &format!("{} ({})", display_path(file), reason.as_str()));
            }
            Record::Catalog { file, change: CatalogChange::Retired, .. } => {
                self.note("retired", &format!("{} (an earlier catalog)", display_path(file)));
            }
            Record::Ledger { name, from, to, file, .. } => {
                self.note(
                    "refined",
                    &format!("{name} from {from} to {to}, as {} has it", display_path(file)),
                );
            }
            Record::SetAside { file, line, code, .. } => {
                self.note("set aside", &format!("{} for {code}", place(file, *line, None)));
            }
            Record::Superseded { namespace, name, file, by, .. } => {
                let (file, by) = (display_path(file), display_path(by));
                self.note("superseded", &format!("{namespace}:{name} in {file}, by {by}"));
            }
            Record::Formatted { file, .. } => self.note("formatted", &display_path(file)),
            Record::Unformatted { file, .. } => self.note("would change", &display_path(file)),
            Record::Hint { message, .. } => self.note("hint", message),
            // The summary counts the inputs of a merge and the files that an import wrote.
            _ => {}
        }
    }

    pub(super) fn change(&mut self, change: EdgeChange<'_>) {
        let (color, sign) = match change {
            EdgeChange::Added(_) => (AnsiColor::Green, "+"),
            EdgeChange::Removed(_) => (AnsiColor::Red, "-"),
            EdgeChange::Changed { .. } => (AnsiColor::Yellow, "~"),
        };
        self.line(color, sign, &EdgeRecord::from(change).to_string());
        for place in evidence_lines_of_change(change) {
            self.line(color, "   ", &place);
        }
    }

    fn note(&mut self, label: &str, text: &str) {
        self.line(AnsiColor::Cyan, format_args!("{label}:"), text);
    }

    fn finding(&mut self, record: &FindingRecord) {
        let code = record.finding.code;
        let color = if code.is_error() { AnsiColor::Red } else { AnsiColor::Yellow };
        self.line(color, format_args!("{}[{code}]:", code.severity()), &record.finding.message);
        let advice = record.finding.diagnostic.map_or(code.advice(), DiagnosticCode::advice);
        self.evidence(record, &[("help", advice)]);
    }

    /// What follows a finding's first line: its place, its excerpt and its details, and then `remarks` by label.
    pub(super) fn evidence(&mut self, record: &FindingRecord, remarks: &[(&str, &str)]) {
        let FindingRecord { file, finding, files, excerpt, .. } = record;
        let number = finding.line.map(|line| line.to_string()).unwrap_or_default();
        let margin = " ".repeat(number.len().max(1));
        self.line(AnsiColor::Blue, format_args!("{margin}-->"), &place(file, finding.line, finding.column));
        if let Some(Excerpt { before, after, .. }) = excerpt {
            let indentation = " ".repeat(printable(before).to_string().width());
            self.line(AnsiColor::Blue, format_args!("{number} |"), &format!("{before}{after}"));
            self.line(AnsiColor::Blue, format_args!("{margin} |"), &format!("{indentation}^"));
        }

        let mut detail =
            |label: &str, text: &str| self.line(AnsiColor::Blue, format_args!("{margin} = {label}:"), text);
        if let Some(pointer) = finding.pointer.as_deref().filter(|pointer| !pointer.is_empty()) {
            detail("at", pointer);
        }
        if let Some(pointer) = &finding.schema_pointer {
            detail("schema", &format!("#{pointer}"));
        }
        for file in files.iter().take(LISTED_FILES) {
            detail("input", &display_path(file));
        }
        if files.len() > LISTED_FILES {
            detail("input", &format!("{} more, which `--format ndjson` lists", files.len() - LISTED_FILES));
        }
        for (label, text) in remarks {
            detail(label, text);
        }
        self.out.push(b'\n');
    }
}

/// `file:line:column`, as far as they are known.
pub(super) fn place(file: &Path, line: Option<u64>, column: Option<u64>) -> String {
    line.into_iter().chain(column).fold(display_path(file), |place, number| format!("{place}:{number}"))
}
