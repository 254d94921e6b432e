//! The folding of queries, for its tests and its fuzz target.

use crate::import::queries::shape::Folder;
use crate::import::sql::SqlDialect;

/// What a text folds to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folded {
    /// The text without its literals and comments.
    pub text: String,
    /// What the importer tells shapes apart by.
    pub key: u128,
    /// Whether it names nothing to write to.
    pub is_plain_read: bool,
}

/// The keys that one folder gives the texts in turn, with what it remembers of the earlier ones.
pub fn query_keys(dialect: SqlDialect, texts: &[&str]) -> Vec<Option<u128>> {
    let mut folder = Folder::new(dialect);
    texts.chunks(2).flat_map(|pair| folder.keys(pair)).map(|key| Some(key.ok()?.0)).collect()
}

/// The error is the message for a text that cannot be folded.
pub fn fold_query(dialect: SqlDialect, text: &str) -> Result<Folded, String> {
    let mut folder = Folder::new(dialect);
    let key = folder.keys(&[text])[0].map_err(|why| why.to_string())?.0;
    let folded = folder.folded(text).map_err(|why| why.to_string())?;
    Ok(Folded { text: folded.text, key, is_plain_read: folded.is_plain_read })
}
