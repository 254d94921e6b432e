//! Standard output, and the progress bar on standard error.

use std::io::{self, IsTerminal, Write};
use std::time::Instant;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{Record, Style, Summary};

/// Counts bytes. It shows only on a terminal.
#[derive(Clone)]
pub(crate) struct Progress(Option<ProgressBar>);

impl Progress {
    fn new(is_wanted: bool) -> Self {
        const TEMPLATE: &str =
            "{wide_bar} {decimal_bytes}/{decimal_total_bytes}  {decimal_bytes_per_sec}  {eta} left";
        Self((is_wanted && io::stderr().is_terminal()).then(|| {
            let style =
                ProgressStyle::with_template(TEMPLATE).unwrap_or_else(|_| ProgressStyle::default_bar());
            ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear)
        }))
    }

    pub(crate) fn is_shown(&self) -> bool {
        self.0.as_ref().is_some_and(|bar| !bar.is_finished())
    }

    pub(crate) fn expect(&self, bytes: u64) {
        if let Some(bar) = &self.0 {
            bar.inc_length(bytes);
        }
    }

    pub(crate) fn advance(&self, bytes: u64) {
        if let Some(bar) = &self.0 {
            bar.inc(bytes);
        }
    }

    pub(crate) fn finish(&self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}

pub(crate) const CANNOT_PRINT: &str = "cannot write to standard output";

pub(crate) fn print(bytes: &[u8]) -> anyhow::Result<()> {
    io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()).context(CANNOT_PRINT)
}

pub(crate) struct Printer {
    /// Standard output carries a drawing or a table, so the records go to standard error.
    pub stands_aside: bool,
    pub style: Style,
    pub progress: Progress,
    pending: Vec<u8>,
    /// The finding records that went through [`Printer::record`].
    findings: u64,
    started: Instant,
}

impl Printer {
    const PENDING_BYTES: usize = 64 << 10;

    pub(crate) fn new(style: Style) -> Self {
        Self {
            stands_aside: false,
            style,
            progress: Progress::new(!style.is_quiet),
            pending: Vec::new(),
            findings: 0,
            started: Instant::now(),
        }
    }

    pub(crate) fn record(&mut self, record: &Record<'_>) -> anyhow::Result<()> {
        self.findings += u64::from(matches!(record, Record::Finding(_)));
        self.style.render(record, &mut self.pending);
        self.write(&[])
    }

    /// Writes what is already rendered.
    pub(crate) fn write(&mut self, bytes: &[u8]) -> anyhow::Result<()> {
        self.pending.extend_from_slice(bytes);
        if self.pending.len() < Self::PENDING_BYTES { Ok(()) } else { self.flush() }
    }

    pub(crate) fn flush(&mut self) -> anyhow::Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let write = || {
            if self.stands_aside { Ok(io::stderr().write_all(&self.pending)?) } else { print(&self.pending) }
        };
        let outcome = self.progress.0.as_ref().map_or_else(write, |bar| bar.suspend(write));
        self.pending.clear();
        outcome
    }

    /// Writes the summary, with the findings of [`Printer::record`] added to its count.
    pub(crate) fn finish(&mut self, mut summary: Summary) -> anyhow::Result<()> {
        self.progress.finish();
        summary.findings += self.findings;
        summary.milliseconds = self.started.elapsed().as_millis() as u64;
        if !self.stands_aside {
            self.record(&Record::Summary(&summary))?;
        }
        self.flush()
    }
}

impl Drop for Printer {
    fn drop(&mut self) {
        self.progress.finish();
        // A run that fails still shows what it had found. Its error is already on the way.
        _ = self.flush();
    }
}
