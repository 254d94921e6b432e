//! What an import needs to know of a document that an earlier one stored.

use std::sync::Arc;

use jiff::Timestamp;

use super::dataset::Dataset;
use super::document::SYMLINK_ANNOTATION;
use super::ranking::RunRank;
use super::rules::NamespacedName;
use crate::diagnostic::DiagnosticCode;
use crate::import::parse_id;
use crate::limits;
use crate::model::{Annotation, Digest, Endpoint, Home, Id, Index};
use crate::names::dotted::Part;
use crate::registry::{Coverage, Dialect, EndpointKind};
use crate::time::Time;

pub(crate) struct StoredDocument {
    /// The rank of the run that it was made from.
    pub(super) rank: RunRank,
    pub(super) edge_count: usize,
    pub(super) digest: Digest,
    pub(super) size: usize,
    /// The name of its unit.
    pub(super) job: NamespacedName,
    pub(super) has_sql: bool,
    /// The id of that run, if it was unfinished.
    pub(super) unfinished_run: Option<Id>,
    pub(super) symlinks: Vec<StoredSymlink>,
    pub(super) nested_fields: Vec<StoredNestedField>,
}

/// A table, and a path at which an earlier event said that it is.
pub(super) struct StoredSymlink {
    /// The id that the path has as a dataset.
    pub path: Id,
    pub table: Arc<Dataset>,
}

/// A column within another column.
pub(super) struct StoredNestedField {
    pub relation: Id,
    pub dialect: &'static Dialect,
    /// The keys, from the outermost column on.
    pub path: Vec<String>,
}

impl StoredDocument {
    /// `index` is of the valid document that `bytes` holds.
    pub(crate) fn of(index: &Index<'_, '_>, bytes: &[u8]) -> Self {
        let document = index.document;
        let diagnostic =
            |code: DiagnosticCode| document.diagnostics.iter().find(|each| each.code == code.as_str());
        let created_at = document.header.created_at.and_then(|text| text.parse().ok());
        let rank = RunRank {
            states_lineage: diagnostic(DiagnosticCode::NoLineageStated).is_none(),
            is_complete: document.statements.iter().all(|statement| statement.coverage == Coverage::Complete),
            time: created_at.map_or(Timestamp::MIN, Time::timestamp),
        };
        let unit = document.units.first();
        Self {
            rank,
            size: bytes.len(),
            job: NamespacedName {
                namespace: unit.and_then(|unit| unit.namespace).unwrap_or_default().to_owned(),
                name: unit.and_then(|unit| unit.name).unwrap_or_default().to_owned(),
            },
            has_sql: unit.is_some_and(|unit| unit.text.is_some()),
            edge_count: document.occurrences.len(),
            digest: Digest::of(bytes),
            unfinished_run: diagnostic(DiagnosticCode::UnfinishedRunDigest)
                .and_then(|found| parse_id(found.message)),
            symlinks: document.annotations.iter().filter_map(|each| symlink(index, each)).collect(),
            nested_fields: document.endpoints.iter().filter_map(|each| nested_field(index, each)).collect(),
        }
    }
}

fn symlink(index: &Index<'_, '_>, annotation: &Annotation<'_>) -> Option<StoredSymlink> {
    #[derive(serde::Deserialize)]
    struct SymlinkValue {
        namespace: String,
        name: String,
    }

    if annotation.key != SYMLINK_ANNOTATION {
        return None;
    }
    let value: SymlinkValue = serde_json::from_str(annotation.value).ok()?;
    let path = Dataset::annotated(value.namespace, &value.name);

    let relation = index.relation(annotation.subject)?;
    let Home::System { dialect, instance } = relation.home else { return None };
    let first_spellings = relation.name.iter().filter_map(|segment| segment.spellings().next());
    let parts =
        first_spellings.map(|first| Part { text: first.text.to_owned(), quoted: first.quoted }).collect();
    let table = Dataset::new(dialect, instance.to_owned(), parts, EndpointKind::Relation);
    Some(StoredSymlink { path: path.id, table: Arc::new(table) })
}

/// `None` unless `endpoint` is a column within a column.
fn nested_field(index: &Index<'_, '_>, endpoint: &Endpoint<'_>) -> Option<StoredNestedField> {
    let parent = index.column(endpoint.owner()?)?;
    let ancestors = std::iter::successors(Some(parent), |column| index.column(column.owner()?));
    let mut path = vec![endpoint.name[0].key.to_owned()];
    path.extend(ancestors.take(limits::NESTING).map(|column| column.name[0].key.to_owned()));
    path.reverse();
    Some(StoredNestedField {
        relation: index.root(endpoint.reference)?.id?,
        dialect: index.dialect_of(endpoint.reference)?,
        path,
    })
}
