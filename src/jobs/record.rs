//! The records of a job. They serialize as `schemas/record.schema.json` describes.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use crate::batch::display;
use crate::batch::pieces::Origin;
use crate::diagnostic::DiagnosticCode;
use crate::finding::Finding;
use crate::import::{Change, Retirement};
use crate::limits::FILES_PER_RECORD;
use crate::registry::codes::Code;

/// Something that a job found or did. A `line` is that of a document in a file of one document a line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Record {
    /// Something is wrong with an input.
    Finding(FindingRecord),
    /// A document went into a merge.
    #[non_exhaustive]
    Input {
        /// Where it is.
        #[serde(serialize_with = "path_as_text")]
        file: PathBuf,
        /// Its line.
        #[serde(skip_serializing_if = "Option::is_none")]
        line: Option<u64>,
        /// The digest of its bytes.
        digest: String,
    },
    /// A merge gave an endpoint the more exact of the kinds that its inputs state.
    #[non_exhaustive]
    Ledger {
        /// The id of the endpoint.
        id: String,
        /// Its name.
        name: String,
        /// The vaguer kind.
        from: String,
        /// The kind that it has in the result.
        to: String,
        /// An input that states that kind.
        #[serde(serialize_with = "path_as_text")]
        file: PathBuf,
    },
    /// A merge went on without a document.
    #[non_exhaustive]
    SetAside {
        /// Where it is.
        #[serde(serialize_with = "path_as_text")]
        file: PathBuf,
        /// Its line.
        #[serde(skip_serializing_if = "Option::is_none")]
        line: Option<u64>,
        /// The finding that is the reason.
        #[serde(serialize_with = "as_text")]
        code: Code,
    },
    /// A document takes part in a conflict whose finding has too many files to serialize them all.
    #[non_exhaustive]
    Conflicting {
        /// Where it is.
        #[serde(serialize_with = "path_as_text")]
        file: PathBuf,
        /// Its line.
        #[serde(skip_serializing_if = "Option::is_none")]
        line: Option<u64>,
        /// The code of the finding.
        #[serde(serialize_with = "as_text")]
        code: Code,
        /// The unit or relation that the conflict is about.
        name: String,
    },
    /// A merge left out a unit, as a later input has another revision of it.
    #[non_exhaustive]
    Superseded {
        /// Where it is.
        #[serde(serialize_with = "path_as_text")]
        file: PathBuf,
        /// Its line.
        #[serde(skip_serializing_if = "Option::is_none")]
        line: Option<u64>,
        /// The id of the unit.
        id: String,
        /// Its namespace.
        namespace: String,
        /// Its name.
        name: String,
        /// The input with the latest revision.
        #[serde(serialize_with = "path_as_text")]
        by: PathBuf,
    },
    /// A file was rewritten in canonical form.
    #[non_exhaustive]
    Formatted {
        /// The file.
        #[serde(serialize_with = "path_as_text")]
        file: PathBuf,
    },
    /// A file is not in canonical form, and was left so.
    #[non_exhaustive]
    Unformatted {
        /// The file.
        #[serde(serialize_with = "path_as_text")]
        file: PathBuf,
    },
    /// An import wrote a document.
    #[non_exhaustive]
    Written {
        /// The document.
        #[serde(serialize_with = "path_as_text")]
        file: PathBuf,
        /// Whether it was there before.
        #[serde(serialize_with = "change_as_text")]
        change: Change,
        /// Whether it is new, or has other edges, writes or coverage than before.
        #[serde(rename = "lineageChanged")]
        lineage_changed: bool,
    },
    /// An import removed a document.
    #[non_exhaustive]
    Retired {
        /// The document.
        #[serde(serialize_with = "path_as_text")]
        file: PathBuf,
        /// Why.
        #[serde(serialize_with = "reason_as_text")]
        reason: Retirement,
    },
    /// Nothing is wrong, but an option would give a more useful result.
    #[non_exhaustive]
    Hint {
        /// The option, such as `--target`.
        option: String,
        /// For people. Its wording may change between releases.
        message: String,
    },
    /// An import changed the document that lists its catalog. No count of the summary includes that document.
    #[non_exhaustive]
    Catalog {
        /// The document.
        #[serde(serialize_with = "path_as_text")]
        file: PathBuf,
        /// What happened to it.
        change: CatalogChange,
    },
}

/// What an import did to the document that lists its catalog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CatalogChange {
    /// There was none before.
    Added,
    /// The catalog has changed.
    Replaced,
    /// It was removed, as the import had no catalog or keeps it under another namespace.
    Retired,
}

/// A finding, placed in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FindingRecord {
    /// The file that it is about.
    pub file: PathBuf,
    /// Its line and column count from the start of the file, also where that holds many documents.
    pub finding: Finding,
    /// For a conflict in a merge, every input that takes part. Only the first 20 are serialized.
    pub files: Vec<PathBuf>,
    /// The text around its place, if the sink asks for that. It is not serialized.
    pub excerpt: Option<Excerpt>,
    /// For a dbt model, the place in its own file, if the sink asks for excerpts. It is not serialized.
    pub model: Option<Box<ModelPlace>>,
}

/// Where a finding about compiled SQL is in the file that dbt compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModelPlace {
    /// The model's `original_file_path`, after the directory of its project or package.
    pub file: PathBuf,
    /// The same line, or the likeliest if Jinja made it. `None` if there is none, or the file is not at hand.
    pub line: Option<u64>,
    /// The column, if the line is the same up to there.
    pub column: Option<u64>,
}

/// The line on which a finding is, cut at its place. `…` stands where a long line is shortened.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt {
    /// The text before the place.
    pub before: String,
    /// The text from the place on.
    pub after: String,
}

impl FindingRecord {
    pub(super) fn new(origin: Origin<'_>, mut finding: Finding) -> Self {
        if finding.line == Some(1) {
            finding.column = finding.column.map(|column| column + origin.indentation);
        }
        if let Some(first_line) = origin.line {
            finding.line = Some(first_line + finding.line.unwrap_or(1) - 1);
        }
        Self { file: origin.path.to_owned(), finding, files: Vec::new(), excerpt: None, model: None }
    }
}

impl Excerpt {
    const BYTES_BEFORE: usize = 40;
    const BYTES_AFTER: usize = 60;

    pub(super) fn at(document: &[u8], offset: usize) -> Self {
        let (before, after) = document.split_at(offset.min(document.len()));
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let near_before = &before[before.len().saturating_sub(Self::BYTES_BEFORE)..];
        let near_after = &after[..after.len().min(Self::BYTES_AFTER)];
        let head = near_before.rsplit(is_break).next().unwrap_or_default();
        let tail = near_after.split(is_break).next().unwrap_or_default();

        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace('\t', " ");
        let mut excerpt = Self { before: text(head), after: text(tail) };
        // A cut may fall within a character, whose remains are dropped.
        if head.len() == Self::BYTES_BEFORE && head.len() < before.len() {
            excerpt.before = format!("…{}", excerpt.before.trim_start_matches(char::REPLACEMENT_CHARACTER));
        }
        if tail.len() == Self::BYTES_AFTER && tail.len() < after.len() {
            excerpt.after = format!("{}…", excerpt.after.trim_end_matches(char::REPLACEMENT_CHARACTER));
        }
        excerpt
    }
}

/// The members of a `finding` record, in their order.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PublishedFinding<'r> {
    file: String,
    stage: &'r str,
    code: &'r str,
    severity: &'r str,
    message: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    diagnostic: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pointer: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    schema_pointer: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted_files: Option<usize>,
}

impl Serialize for FindingRecord {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let finding = &self.finding;
        let published = PublishedFinding {
            file: display(&self.file),
            stage: finding.code.stage().as_str(),
            code: finding.code.as_str(),
            severity: finding.code.severity(),
            message: &finding.message,
            diagnostic: finding.diagnostic.map(DiagnosticCode::as_str),
            pointer: finding.pointer.as_deref(),
            schema_pointer: finding.schema_pointer.as_deref(),
            line: finding.line,
            column: finding.column,
            files: self.files.iter().take(FILES_PER_RECORD).map(|file| display(file)).collect(),
            omitted_files: self.files.len().checked_sub(FILES_PER_RECORD).filter(|&count| count > 0),
        };
        published.serialize(serializer)
    }
}

fn path_as_text<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&display(path))
}

fn as_text<S: Serializer>(value: &impl Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

fn change_as_text<S: Serializer>(change: &Change, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(change.as_str())
}

fn reason_as_text<S: Serializer>(reason: &Retirement, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(reason.as_str())
}
