//! What a run tells a CI system: whether it warned, and its findings as annotations or as a SARIF log.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};

use sqllr_batch::export::printable;
use sqllr_batch::jobs::FindingRecord;

use super::annotation::{Annotation, Repository, Severity};
use super::github;
use super::printer::print;
use super::sarif::SarifLog;

/// It outlives the command, so that a run that fails early still ends in a whole log.
#[derive(Default)]
pub(in crate::cli) struct Gate {
    warnings: Cell<u64>,
    output: Option<(Repository, Output)>,
}

enum Output {
    Github,
    Sarif(RefCell<SarifLog>),
}

impl Gate {
    pub(in crate::cli) fn github() -> Self {
        Self { output: Some((Repository::find(), Output::Github)), ..Self::default() }
    }

    pub(in crate::cli) fn sarif() -> Self {
        Self { output: Some((Repository::find(), Output::Sarif(RefCell::default()))), ..Self::default() }
    }

    /// Whether standard output carries the findings alone, and all else goes to standard error.
    pub(in crate::cli) fn takes_findings(&self) -> bool {
        self.output.is_some()
    }

    pub(in crate::cli) fn warnings(&self) -> u64 {
        self.warnings.get()
    }

    pub(super) fn count_warning(&self) {
        self.warnings.update(|count| count + 1);
    }

    pub(super) fn annotate(&self, record: &FindingRecord) -> io::Result<()> {
        let Some((repository, output)) = &self.output else { return Ok(()) };
        let annotation = Annotation::new(record, repository);
        match output {
            Output::Github => print(github::annotation(&annotation).as_bytes())?,
            Output::Sarif(log) => log.borrow_mut().add(annotation),
        }
        Ok(())
    }

    /// Warns of something that is in no file.
    pub(in crate::cli) fn warn(&self, message: &str) {
        self.count_warning();
        self.remark(Severity::Warning, message);
    }

    /// Says why the run does not pass.
    pub(in crate::cli) fn object(&self, message: &str) {
        self.remark(Severity::Error, message);
    }

    /// A failure to write is ignored, as there is nowhere left to tell of it.
    fn remark(&self, severity: Severity, message: &str) {
        let message = printable(message).to_string();
        match &self.output {
            Some((_, Output::Github)) => _ = print(github::remark(severity, &message).as_bytes()),
            Some((_, Output::Sarif(log))) => log.borrow_mut().notify(severity, &message),
            None => {}
        }
        let label = if severity == Severity::Warning { "warning: " } else { "" };
        _ = self.write_to_stderr(format!("sqllr-batch: {label}{message}\n").as_bytes());
    }

    /// `lines` must be whole lines.
    pub(in crate::cli) fn write_to_stderr(&self, lines: &[u8]) -> io::Result<()> {
        if !self.takes_findings() {
            return io::stderr().write_all(lines);
        }
        io::stderr().write_all(github::inert(&String::from_utf8_lossy(lines)).as_bytes())
    }

    /// Writes what had to wait for the end of the run.
    pub(in crate::cli) fn close(&self, was_done: bool) -> io::Result<()> {
        let Some((_, Output::Sarif(log))) = &self.output else { return Ok(()) };
        let omission = log.borrow().omission();
        if let Some(message) = omission {
            self.remark(Severity::Warning, &message);
        }
        print(&log.borrow().to_json(was_done)?)
    }
}
