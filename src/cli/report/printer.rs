//! Standard output, and the progress bar on standard error.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use sqllr_batch::export::{EdgeRecord, json_line, write_changes};
use sqllr_batch::graph::{Difference, EdgeChange};
use sqllr_batch::jobs::{CatalogChange, Progress, Record, Sink};

use super::gate::Gate;
use super::human::Page;
use super::summary::{self, SummaryRecord};

/// How much output is collected before it is written.
const PENDING_BYTES: usize = 64 << 10;

/// How records are written.
#[derive(Clone, Copy, Debug)]
pub(in crate::cli) struct Style {
    pub is_human: bool,
    pub has_color: bool,
    /// Leaves out the progress bar, and the records that only inform.
    pub is_quiet: bool,
    /// Standard output carries a drawing or a table, so records go to standard error, without a summary.
    pub uses_stderr: bool,
}

pub(in crate::cli) struct Printer {
    pub style: Style,
    /// Standard output carries an export, whose readers expect nothing else.
    pub hints_use_stderr: bool,
    pub gate: Rc<Gate>,
    bar: Option<ProgressBar>,
    pending: Vec<u8>,
    started: Instant,
}

pub(in crate::cli) fn print(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).map_err(cannot_print)
}

/// The kind of the cause is kept, as a closed pipe ends the run quietly.
fn cannot_print(cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("cannot write to standard output: {cause}"))
}

impl Printer {
    pub(in crate::cli) fn new(style: Style, gate: Rc<Gate>) -> Self {
        let shows_progress = !style.is_quiet && io::stderr().is_terminal();
        Self {
            style,
            hints_use_stderr: false,
            gate,
            bar: shows_progress.then(progress_bar),
            pending: Vec::new(),
            started: Instant::now(),
        }
    }

    /// Writes what is already rendered.
    pub(in crate::cli) fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.pending.extend_from_slice(bytes);
        self.flush_if_full()
    }

    /// Writes a line for each changed edge.
    pub(in crate::cli) fn changes(&mut self, difference: &Difference<'_>) -> io::Result<()> {
        let style = self.style;
        let render = |change: EdgeChange<'_>, line: &mut Vec<u8>| {
            if !style.is_human {
                return json_line(&EdgeRecord::from(change), line);
            }
            Page::new(style, line).change(change);
            Ok(())
        };
        self.answer(|out| write_changes(difference, render, out))
    }

    /// Lets `fill` write an answer to standard output, after the records so far.
    pub(in crate::cli) fn answer(
        &mut self,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        self.end_progress();
        self.flush()?;
        if self.gate.takes_findings() {
            fill(&mut self.pending)?;
            return self.flush();
        }
        let mut out = BufWriter::with_capacity(PENDING_BYTES, io::stdout().lock());
        fill(&mut out).and_then(|()| out.flush()).map_err(cannot_print)
    }

    /// Writes a record that is already counted.
    pub(super) fn show(&mut self, record: &Record) -> io::Result<()> {
        match record {
            Record::Finding(finding) if self.gate.takes_findings() => self.gate.annotate(finding)?,
            _ if self.style.is_human => Page::new(self.style, &mut self.pending).record(record),
            _ => json_line(record, &mut self.pending)?,
        }
        self.flush_if_full()
    }

    fn flush_if_full(&mut self) -> io::Result<()> {
        if self.pending.len() < PENDING_BYTES { Ok(()) } else { self.flush() }
    }

    fn end_progress(&self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }

    /// Writes the last record, which has the members of `summary`.
    pub(in crate::cli) fn finish(&mut self, summary: &impl Serialize) -> io::Result<()> {
        self.end_progress();
        let record = SummaryRecord { summary, milliseconds: self.started.elapsed().as_millis() as u64 };
        if self.style.uses_stderr {
            return self.flush();
        }
        if self.style.is_human {
            summary::in_words(&record, &mut Page::new(self.style, &mut self.pending))?;
        } else {
            json_line(&record, &mut self.pending)?;
        }
        self.flush()
    }
}

impl Sink for Printer {
    fn record(&mut self, record: Record) -> io::Result<()> {
        let only_informs = matches!(
            record,
            Record::Input { .. }
                | Record::Ledger { .. }
                | Record::Conflicting { .. }
                | Record::Formatted { .. }
                | Record::Written { .. }
                | Record::Catalog { change: CatalogChange::Added | CatalogChange::Replaced, .. }
                | Record::Hint { .. }
        );
        if self.style.is_quiet && only_informs {
            return Ok(());
        }
        if self.hints_use_stderr && matches!(record, Record::Hint { .. }) {
            self.end_progress();
            let mut line = Vec::new();
            Page::new(self.style, &mut line).record(&record);
            return io::stderr().write_all(&line);
        }
        if matches!(&record, Record::Finding(found) if !found.finding.code.is_error()) {
            self.gate.count_warning();
        }
        self.show(&record)
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let uses_stderr = self.style.uses_stderr || self.gate.takes_findings();
        let write = || {
            if uses_stderr { self.gate.write_to_stderr(&self.pending) } else { print(&self.pending) }
        };
        let outcome = self.bar.as_ref().map_or_else(write, |bar| bar.suspend(write));
        self.pending.clear();
        outcome
    }

    fn wants_excerpts(&self) -> bool {
        self.style.is_human
    }

    fn progress(&self) -> Option<Arc<dyn Progress>> {
        Some(Arc::new(Bar(self.bar.clone()?)))
    }
}

impl Drop for Printer {
    fn drop(&mut self) {
        self.end_progress();
        // A run that fails still shows what it had found. Its error is already on the way.
        _ = self.flush();
    }
}

struct Bar(ProgressBar);

impl Progress for Bar {
    fn expect(&self, bytes: u64) {
        self.0.inc_length(bytes);
    }

    fn advance(&self, bytes: u64) {
        self.0.inc(bytes);
    }
}

fn progress_bar() -> ProgressBar {
    const TEMPLATE: &str =
        "{wide_bar} {decimal_bytes}/{decimal_total_bytes}  {decimal_bytes_per_sec}  {eta} left";
    let style = ProgressStyle::with_template(TEMPLATE).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear)
}
