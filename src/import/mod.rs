//! Importers: from other systems' lineage to documents. They take values and return values.

#[cfg(feature = "sql")]
pub mod dbt;
#[cfg(feature = "sql")]
pub(crate) mod kinds;
#[cfg(feature = "sql")]
pub(crate) mod listing;
pub mod openlineage;
#[cfg(feature = "sql")]
pub mod queries;
#[cfg(feature = "sql")]
pub mod sql;

use crate::document::Document;
use crate::json::Value;
use crate::json::write::to_text;
use crate::model::Id;

/// A document that an importer made, with the name of its file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImportedDocument {
    /// The name that the command gives it in its output directory. It is the same in every import.
    pub file_name: String,
    /// The document, in canonical form.
    pub document: Document,
}

impl ImportedDocument {
    /// A document of an earlier import, under the name that it was given then.
    pub fn new(file_name: impl Into<String>, document: Document) -> Self {
        Self { file_name: file_name.into(), document }
    }
}

/// The bytes of the document, so that a [`Merger`](crate::Merger) takes it.
impl AsRef<[u8]> for ImportedDocument {
    fn as_ref(&self) -> &[u8] {
        self.document.as_bytes()
    }
}

/// What an import did to a file that it wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// No document had this name before.
    Added,
    /// A document of this name had other bytes.
    Replaced,
}

impl Change {
    /// The `change` member of a `written` record.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Replaced => "replaced",
        }
    }
}

/// Why an import removed the document of an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Retirement {
    /// Its last run is older than the time of expiry.
    Expired,
    /// Its output was known by a path, and a newer document has it under the table's name.
    Renamed,
    /// Its run has since failed, or has turned out not to give this output, and no other run does.
    Withdrawn,
    /// Its SQL file or dbt model no longer exists.
    Gone,
    /// Its SQL file is now excluded, or is an editor's or an archiver's litter.
    Excluded,
}

impl Retirement {
    /// The `reason` member of a `retired` record.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Expired => "expired",
            Self::Renamed => "renamed",
            Self::Withdrawn => "withdrawn",
            Self::Gone => "gone",
            Self::Excluded => "excluded",
        }
    }
}

/// A file name that is safe everywhere, hints at `labels`, and is distinct for each `identity`.
///
/// Stored directories rely on it, so it must never change.
pub(crate) fn file_name(prefix: &str, labels: &[&str], identity: &[&str]) -> String {
    const LABEL_CHARS: usize = 48;
    let make_safe = |each: char| if each.is_ascii_alphanumeric() { each.to_ascii_lowercase() } else { '_' };
    let mut name = prefix.to_owned();
    for label in labels {
        // A long label loses its start, as the end of a name or a path says the most.
        let excess = label.chars().count().saturating_sub(LABEL_CHARS);
        name.push('-');
        name.extend(label.chars().skip(excess).map(make_safe));
    }
    let parts: Vec<_> = identity.iter().map(|&part| Value::String(part)).collect();
    let hash = Id::of(to_text(Value::Array(&parts)).as_bytes());
    format!("{name}-{hash}.json")
}

/// Whether [`file_name`] could have made `name`. An importer touches no other file.
pub(crate) fn is_file_name(prefix: &str, name: &str) -> bool {
    let Some(middle) = name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(".json")) else {
        return false;
    };
    middle.starts_with('-') && middle.rsplit('-').next().and_then(parse_id).is_some()
}

/// The id that `text` spells in hex.
fn parse_id(text: &str) -> Option<Id> {
    let digits = text.as_bytes().try_into().ok()?;
    Id::from_hex(digits)
}
