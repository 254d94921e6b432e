//! A finding as a CI system shows it: beside a line of a file in the user's repository.

use std::path::{Path, PathBuf};

use sqllr_batch::export::printable;
use sqllr_batch::jobs::FindingRecord;
use sqllr_batch::{Code, DiagnosticCode};

use super::human::place;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Severity {
    Error,
    Warning,
}

impl Severity {
    /// SARIF and GitHub have the same words.
    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

pub(super) struct Annotation {
    pub code: Code,
    pub diagnostic: Option<DiagnosticCode>,
    /// It has no control character.
    pub message: String,
    /// From the root of the repository, or absolute if the file is outside it.
    pub file: PathBuf,
    pub line: Option<u64>,
    /// The first character to mark, and the one after the last.
    pub columns: Option<(u64, u64)>,
}

impl Annotation {
    pub(super) fn new(record: &FindingRecord, repository: &Repository) -> Self {
        let FindingRecord { file, finding, excerpt, model, .. } = record;
        let mut message = finding.message.clone();
        if let Some(pointer) = finding.pointer.as_deref().filter(|pointer| !pointer.is_empty()) {
            message += &format!(" (at {pointer})");
        }
        if model.is_some() && finding.line.is_some() {
            message += &format!(" (compiled: {})", place(file, finding.line, finding.column));
        }
        let (file, line, column) = match model {
            Some(model) => (&model.file, model.line, model.column),
            None => (file, finding.line, finding.column),
        };
        let width = excerpt.as_ref().map_or(1, |excerpt| first_word_length(&excerpt.after));
        Self {
            code: finding.code,
            diagnostic: finding.diagnostic,
            message: printable(&message).to_string(),
            file: repository.path_of(file),
            line,
            columns: column.map(|column| (column, column + width)),
        }
    }

    pub(super) fn severity(&self) -> Severity {
        if self.code.is_error() { Severity::Error } else { Severity::Warning }
    }

    pub(super) fn advice(&self) -> &'static str {
        self.diagnostic.map_or(self.code.advice(), DiagnosticCode::advice)
    }
}

/// A sign counts as a word, and the end of a line as an empty one.
fn first_word_length(text: &str) -> u64 {
    let letters = text.chars().take_while(|&letter| letter.is_alphanumeric() || letter == '_').count();
    letters.max(usize::from(!text.is_empty())) as u64
}

/// The directory from which a CI system counts paths.
pub(super) struct Repository(Option<PathBuf>);

impl Repository {
    /// A step of a workflow may run in a folder of the checkout, so the runner's word comes first.
    pub(super) fn find() -> Self {
        let workspace =
            std::env::var_os("GITHUB_WORKSPACE").and_then(|root| std::fs::canonicalize(root).ok());
        Self(workspace.or_else(|| std::env::current_dir().ok()))
    }

    fn path_of(&self, file: &Path) -> PathBuf {
        let Ok(whole) = std::fs::canonicalize(file).or_else(|_| std::path::absolute(file)) else {
            return file.to_owned();
        };
        let within = self.0.as_ref().and_then(|root| whole.strip_prefix(root).ok());
        match within {
            Some(path) if path.as_os_str().is_empty() => ".".into(),
            Some(path) => path.to_owned(),
            None => whole,
        }
    }
}
