//! What one import leaves for the next.

use crate::import::ImportedDocument;

/// What earlier imports have left: in memory, what the command keeps in its output directory.
///
/// To go on from stored documents, collect them into a state under the names that they were given. As in a
/// directory, an import touches only documents whose names it could have given, and keeps any other as it is.
///
/// Store [`ImportState::runs`] together with the documents, and give it back through [`ImportState::with_runs`].
/// Without it, a run whose events come in two imports is judged by the later ones alone.
#[derive(Clone, Debug, Default)]
pub struct ImportState {
    /// Sorted by file name, with no name twice.
    documents: Vec<ImportedDocument>,
    pub(super) runs: Option<Vec<u8>>,
}

impl ImportState {
    /// The name of the file in which the command keeps [`ImportState::runs`], beside the documents.
    pub const RUNS_FILE_NAME: &str = super::RUNS_FILE;

    /// The state before the first import.
    pub fn new() -> Self {
        Self::default()
    }

    /// The documents in the order of their file names. [`Merger::merge`](crate::Merger::merge) takes them as
    /// they are.
    pub fn documents(&self) -> &[ImportedDocument] {
        &self.documents
    }

    /// The document that has this file name.
    pub fn get(&self, file_name: &str) -> Option<&ImportedDocument> {
        let found = self.documents.binary_search_by(|each| each.file_name.as_str().cmp(file_name));
        found.ok().map(|at| &self.documents[at])
    }

    /// What is remembered of the runs so far, or `None` before the first import. It is no document, and its
    /// format is private. Every later release reads it.
    pub fn runs(&self) -> Option<&[u8]> {
        self.runs.as_deref()
    }

    /// Goes on from what [`ImportState::runs`] gave for these documents. The next import checks the bytes.
    #[must_use]
    pub fn with_runs(self, runs: impl Into<Vec<u8>>) -> Self {
        Self { runs: Some(runs.into()), ..self }
    }

    pub(super) fn remove(&mut self, is_removed: impl Fn(&str) -> bool) {
        self.documents.retain(|each| !is_removed(&each.file_name));
    }
}

/// A document replaces any earlier one of the same file name.
impl Extend<ImportedDocument> for ImportState {
    fn extend<I: IntoIterator<Item = ImportedDocument>>(&mut self, documents: I) {
        self.documents.extend(documents);
        // The sort is stable and `dedup_by` keeps the first of equals, so the latest must come first.
        self.documents.reverse();
        self.documents.sort_by(|one, other| one.file_name.cmp(&other.file_name));
        self.documents.dedup_by(|one, other| one.file_name == other.file_name);
    }
}

impl FromIterator<ImportedDocument> for ImportState {
    fn from_iter<I: IntoIterator<Item = ImportedDocument>>(documents: I) -> Self {
        let mut state = Self::new();
        state.extend(documents);
        state
    }
}
