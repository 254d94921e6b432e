//! The two facets that say what feeds an output.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::datasets::Datasets;
use super::facet;
use super::names::Names;
use crate::graph::{Claim, NodeIndex};
use crate::registry::{FactKind, Role};

const LINEAGE_FACET: &str =
    "https://openlineage.io/spec/facets/1-0-0/LineageFacet.json#/$defs/LineageDatasetFacet";
const COLUMN_LINEAGE_FACET: &str = "https://openlineage.io/spec/facets/1-2-0/ColumnLineageDatasetFacet.json#/$defs/ColumnLineageDatasetFacet";

/// What feeds an output, as both lineage facets list it.
#[derive(Default)]
struct Feeds {
    whole_table: Vec<Value>,
    by_field: BTreeMap<String, Vec<Value>>,
}

impl Feeds {
    /// `describe` gives the entry of a source, or `None` if the source belongs in the other facet.
    fn gather(names: &Names<'_>, claims: &[Claim], describe: impl Fn(NodeIndex) -> Option<Value>) -> Self {
        let mut feeds = Self::default();
        for claims in claims.chunk_by(|one, other| (one.source, one.target) == (other.source, other.target)) {
            let Claim { source, target, .. } = claims[0];
            let Some(mut entry) = describe(source) else { continue };
            if claims.iter().any(|claim| claim.kind != FactKind::Depends || claim.masking) {
                entry["transformations"] = claims.iter().map(transformation).collect();
            }
            if names.graph.is_column(target) {
                feeds.by_field.entry(names.field(target)).or_default().push(entry);
            } else {
                feeds.whole_table.push(entry);
            }
        }
        feeds
    }

    /// The facets differ in the names of the members that hold the entries.
    fn into_members(self, in_field: &str, in_whole_table: &str) -> Value {
        let fields: Map<_, _> =
            self.by_field.into_iter().map(|(field, entries)| (field, json!({in_field: entries}))).collect();
        json!({"fields": fields, in_whole_table: self.whole_table})
    }
}

/// The claims whose source is a column.
pub(super) fn column_lineage(datasets: &Datasets<'_>, claims: &[Claim]) -> Value {
    let names = datasets.names;
    let describe = |source| {
        names.graph.is_column(source).then(|| {
            let mut entry = datasets.reference(source);
            entry["field"] = names.field(source).into();
            entry
        })
    };
    facet(COLUMN_LINEAGE_FACET, Feeds::gather(names, claims, describe).into_members("inputFields", "dataset"))
}

/// The claims whose source is a whole table.
pub(super) fn table_lineage(datasets: &Datasets<'_>, claims: &[Claim]) -> Value {
    let names = datasets.names;
    let describe = |source| {
        (!names.graph.is_column(source)).then(|| {
            let mut entry = datasets.reference(source);
            entry["type"] = "DATASET".into();
            entry
        })
    };
    facet(LINEAGE_FACET, Feeds::gather(names, claims, describe).into_members("inputs", "inputs"))
}

fn transformation(claim: &Claim) -> Value {
    let kind = if claim.kind == FactKind::Depends { "UNKNOWN" } else { claim.kind.as_str() };
    let mut transformation = json!({"type": kind, "masking": claim.masking});
    if claim.role != Role::Unspecified {
        transformation["subtype"] = claim.role.as_str().into();
    }
    transformation
}
