//! How documents spell a name where its keys do not tell. Only the export of events asks.

use smol_str::SmolStr;

use super::parts::NodeIndex;
use crate::model::{Annotation, Endpoint, Home, Index, Segment};
use crate::names::published;

/// These systems ignore case in some names, but store each name as it was first written.
const FAMILIES_THAT_KEEP_CASE: [&str; 5] = ["bigquery", "duckdb", "mssql", "mysql", "sqlite"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum SpellingKind {
    /// The JSON of the namespace and name that an event gave a relation.
    Name,
    /// The JSON of the path by which an event listed a table.
    Path,
    /// The JSON of the name that an event gave a column.
    Field,
    /// The name of a table or column in the case that SQL wrote it in.
    Sql,
}

#[derive(Clone)]
pub(crate) struct NodeSpelling {
    pub node: NodeIndex,
    pub kind: SpellingKind,
    pub text: SmolStr,
}

impl NodeSpelling {
    pub(super) fn of_annotation(annotation: &Annotation<'_>, index: &Index<'_, '_>) -> Option<Self> {
        let kind = match annotation.key {
            published::NAME_ANNOTATION => SpellingKind::Name,
            published::PATH_ANNOTATION => SpellingKind::Path,
            published::FIELD_ANNOTATION => SpellingKind::Field,
            _ => return None,
        };
        let node = index.find::<Endpoint>(annotation.subject)? as NodeIndex;
        Some(Self { node, kind, text: annotation.value.into() })
    }

    /// `root` is the relation of `endpoint`.
    pub(super) fn of_sql(node: NodeIndex, endpoint: &Endpoint<'_>, root: &Endpoint<'_>) -> Option<Self> {
        fn written<'a>(segment: &Segment<'a>) -> &'a str {
            segment.spellings().next().map_or(segment.key, |first| first.text)
        }

        let Home::System { dialect, instance } = root.home else { return None };
        if !FAMILIES_THAT_KEEP_CASE.contains(&dialect.family())
            || endpoint.name.iter().all(|segment| written(segment) == segment.key)
        {
            return None;
        }
        let text = if endpoint.is_column() {
            written(&endpoint.name[0]).into()
        } else {
            published::name(dialect, instance, &endpoint.name.iter().map(written).collect::<Vec<_>>()).into()
        };
        Some(Self { node, kind: SpellingKind::Sql, text })
    }
}
