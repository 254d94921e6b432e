//! How a document ranks against others for the same file, and what it remembers of paths.

use std::sync::Arc;

use jiff::Timestamp;

use super::dataset::{Dataset, Part};
use super::document::{NO_LINEAGE, PATH_KEY};
use super::links::Link;
use super::parse_time;
use crate::document::*;
use crate::registry::{Coverage, EndpointKind};

/// Stated lineage outranks none, then a complete run an unfinished one, then the newer the older.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub states_lineage: bool,
    pub is_complete: bool,
    pub time: Timestamp,
}

/// What an import needs to know of a stored document.
pub(crate) struct Standing {
    pub(super) rank: Rank,
    /// Decides between equal ranks, so that a run seen again in part does not replace the whole.
    pub(super) flows: usize,
    pub(super) digest: Digest,
    pub(super) links: Vec<Link>,
}

#[derive(serde::Deserialize)]
struct StoredPath {
    namespace: String,
    name: String,
}

impl Standing {
    pub(crate) fn of(index: &Index<'_, '_>, bytes: &[u8]) -> Self {
        let document = index.document;
        let rank = Rank {
            states_lineage: document.diagnostics.iter().all(|diagnostic| diagnostic.code != NO_LINEAGE),
            is_complete: document.statements.iter().all(|statement| statement.coverage == Coverage::Complete),
            time: document.header.created_at.and_then(parse_time).unwrap_or(Timestamp::MIN),
        };
        let link = |annotation: &Annotation<'_>| {
            let (path, table): (StoredPath, _) =
                (serde_json::from_str(annotation.value).ok()?, index.relation(annotation.subject)?);
            let Home::System { dialect, instance } = table.home else { return None };
            let parts = table
                .name
                .iter()
                .filter_map(|segment| segment.spellings().next())
                .map(|(quoted, text)| Part { text: text.to_owned(), quoted });
            let table = Dataset::new(dialect, instance.to_owned(), parts.collect(), EndpointKind::Relation);
            Some((
                Arc::new(Dataset::generic(path.namespace, &path.name, EndpointKind::File)),
                Arc::new(table),
            ))
        };
        let links = document
            .annotations
            .iter()
            .filter(|annotation| annotation.key == PATH_KEY)
            .filter_map(link)
            .collect();
        Self { rank, flows: document.occurrences.len(), digest: Digest::of(bytes), links }
    }
}
