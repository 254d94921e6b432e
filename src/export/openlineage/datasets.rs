//! The datasets of one event, with the facets that describe them.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};

use super::facet;
use super::names::{DatasetName, Names};
use crate::graph::{Claim, NodeIndex};
use crate::registry::EndpointKind;

const ANY_FACET: &str = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/DatasetFacet";
const SCHEMA_FACET: &str =
    "https://openlineage.io/spec/facets/1-2-0/SchemaDatasetFacet.json#/$defs/SchemaDatasetFacet";
const SYMLINKS_FACET: &str =
    "https://openlineage.io/spec/facets/1-0-1/SymlinksDatasetFacet.json#/$defs/SymlinksDatasetFacet";

/// Documents have no types, but DataHub fails on a field without one.
const FIELD_TYPE: &str = "UNKNOWN";

pub(super) struct Datasets<'n> {
    pub names: &'n Names<'n>,
    listed: HashMap<NodeIndex, Listed>,
    /// For each table, the fields of structs that the event touches.
    nested: BTreeMap<NodeIndex, BTreeSet<NodeIndex>>,
}

struct Listed {
    name: DatasetName,
    /// The table's name, if it is listed by its path.
    symlink: Option<DatasetName>,
}

impl<'n> Datasets<'n> {
    /// `tables` are those that the claims touch, in the order of their names.
    pub(super) fn new(names: &'n Names<'n>, tables: &[NodeIndex], claims: &[Claim]) -> Self {
        let graph = names.graph;
        let mut taken = HashSet::default();
        let mut listed = HashMap::default();
        // Lineage refers to a dataset by its name alone, so no two in an event may share one.
        for &table in tables {
            let mut name = names.table(table);
            let entry = if let Some(path) = names.path(table).filter(|path| !taken.contains(path)) {
                Listed { name: path, symlink: Some(name) }
            } else {
                if taken.contains(&name) {
                    name.name = format!("{}#{}", name.name, graph.node(table).key);
                }
                Listed { name, symlink: None }
            };
            taken.insert(entry.name.clone());
            listed.insert(table, entry);
        }

        let mut nested: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for end in claims.iter().flat_map(|claim| [claim.source, claim.target]) {
            if graph.node(end).owner.is_some_and(|owner| graph.is_column(owner)) {
                nested.entry(graph.node(end).root).or_default().insert(end);
            }
        }
        Self { names, listed, nested }
    }

    /// The namespace and name of a node's table.
    pub(super) fn reference(&self, node: NodeIndex) -> Value {
        let name = &self.listed[&self.names.graph.node(node).root].name;
        json!({"namespace": name.namespace, "name": name.name})
    }

    pub(super) fn describe(&self, table: NodeIndex) -> Value {
        let mut dataset = self.reference(table);
        let facets = &mut dataset["facets"];
        facets["sqllr_identity"] = self.identity(table);
        if let Some(schema) = self.schema(table) {
            facets["schema"] = schema;
        }
        if let Some(DatasetName { namespace, name }) = &self.listed[&table].symlink {
            let identifiers = json!([{"namespace": namespace, "name": name, "type": "TABLE"}]);
            facets["symlinks"] = facet(SYMLINKS_FACET, json!({"identifiers": identifiers}));
        }
        dataset
    }

    /// Not every instance and key survives as a name, so a facet of our own has them exactly.
    fn identity(&self, table: NodeIndex) -> Value {
        let relation = self.names.graph.relation(table);
        let kind = match relation.kind {
            EndpointKind::File | EndpointKind::Stream => relation.kind,
            _ => EndpointKind::Relation,
        };
        let mut identity = json!({
            "dialect": relation.dialect.name,
            "instance": relation.instance,
            "keys": relation.keys,
            "kind": kind.as_str(),
        });
        // The schema is flat, so only this tells the field `b` of `a` from a column that is called `a.b`.
        if let Some(fields) = self.nested.get(&table) {
            let paths: BTreeSet<_> = fields.iter().map(|&field| self.names.field_path(field)).collect();
            let paths: Vec<&[String]> = paths.iter().map(Vec::as_slice).collect();
            identity["structs"] = json!({"fields": nest(&paths)});
        }
        facet(ANY_FACET, identity)
    }

    /// Every column that a statement or job mentions, as a catalog replaces a table's schema with each event's.
    ///
    /// Marquez looks a field up at the top level only, so a nested one is listed there by its dotted name.
    fn schema(&self, table: NodeIndex) -> Option<Value> {
        let graph = self.names.graph;
        let mut names = BTreeSet::new();
        let mut pending = graph.owned_by(table).to_vec();
        pending.retain(|&column| !graph.is_only_listed(column));
        while let Some(column) = pending.pop() {
            names.insert(self.names.field(column));
            pending.extend(graph.owned_by(column));
        }
        let fields: Vec<_> = names.iter().map(|name| json!({"name": name, "type": FIELD_TYPE})).collect();
        (!fields.is_empty()).then(|| {
            let mut schema = facet(SCHEMA_FACET, json!({}));
            schema["fields"] = fields.into();
            schema
        })
    }
}

/// `paths` is sorted, and none is empty.
fn nest(paths: &[&[String]]) -> Vec<Value> {
    let field = |paths: &[&[String]]| {
        let below: Vec<_> = paths.iter().map(|path| &path[1..]).filter(|rest| !rest.is_empty()).collect();
        if below.is_empty() {
            json!({"name": paths[0][0]})
        } else {
            json!({"name": paths[0][0], "fields": nest(&below)})
        }
    };
    paths.chunk_by(|one, other| one[0] == other[0]).map(field).collect()
}
