//! The graph as OpenLineage events: one COMPLETE run for each unit and table that it feeds.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde_json::{Map, Value, json};

use crate::graph::{Claim, Graph, NodeIndex, UnitName, spelled};
use crate::limits;
use crate::model::Id;
use crate::names::namespace::{Namespace, System, scheme_of};
use crate::parallel;
use crate::registry::{EndpointKind, FactKind, Role, SegmentRole};

const PRODUCER: &str = concat!("pkg:cargo/", env!("CARGO_PKG_NAME"), "@", env!("CARGO_PKG_VERSION"));

const RUN_EVENT: &str = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent";
const ANY_FACET: &str = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/DatasetFacet";
const SCHEMA_FACET: &str =
    "https://openlineage.io/spec/facets/1-2-0/SchemaDatasetFacet.json#/$defs/SchemaDatasetFacet";
const LINEAGE_FACET: &str =
    "https://openlineage.io/spec/facets/1-0-0/LineageFacet.json#/$defs/LineageDatasetFacet";
const COLUMN_LINEAGE_FACET: &str = "https://openlineage.io/spec/facets/1-2-0/ColumnLineageDatasetFacet.json#/$defs/ColumnLineageDatasetFacet";

fn facet(schema_url: &str, mut members: Value) -> Value {
    members["_producer"] = PRODUCER.into();
    members["_schemaURL"] = schema_url.into();
    members
}

/// The claims by which one unit feeds one table. They make one event.
pub(super) struct Load {
    unit: u32,
    target: NodeIndex,
    claims: Vec<Claim>,
}

/// All loads by the names of unit and table, in the lists that the workers made.
pub(super) fn loads(graph: &Graph) -> Vec<Vec<Load>> {
    let ranks = graph.ranks_of_units();
    let loads_of_run = |run: Vec<usize>| {
        let claims = run.into_iter().map(|at| graph.claims[at]);
        let mut keyed: Vec<_> =
            claims.map(|claim| ((claim.unit, graph.node(claim.target).root), claim)).collect();
        keyed.sort_by_key(|&(key, _)| key);
        let load = |keyed: &[((u32, NodeIndex), Claim)]| {
            let (unit, target) = keyed[0].0;
            Load { unit, target, claims: keyed.iter().map(|&(_, claim)| claim).collect() }
        };
        let mut loads: Vec<Load> = keyed.chunk_by(|one, other| one.0 == other.0).map(load).collect();
        loads.sort_by_cached_key(|load| (ranks.of(load.unit), graph.order(load.target)));
        loads
    };
    parallel::map_key_ranges(graph.claims.len(), |at| ranks.of(graph.claims[at].unit), loads_of_run)
}

impl Load {
    /// Without `time`, it has the `createdAt` of its document, or else the start of 1970.
    pub(super) fn event(&self, graph: &Graph, time: Option<Timestamp>) -> Value {
        let time = time.or(graph.units[self.unit as usize]).unwrap_or_default();
        event(graph, graph.unit(self.unit), self.target, self.claims.clone(), &time.to_string())
    }
}

fn event(graph: &Graph, unit: &UnitName, target: NodeIndex, mut claims: Vec<Claim>, time: &str) -> Value {
    claims.sort_by_cached_key(|claim| {
        (graph.order(claim.source), graph.order(claim.target), claim.kind, claim.role, claim.masking)
    });
    claims.dedup_by_key(|claim| (claim.source, claim.target, claim.kind, claim.role));
    let mut sources: Vec<NodeIndex> = claims.iter().map(|claim| graph.node(claim.source).root).collect();
    sources.dedup();
    let nested = nested_fields(graph, &claims);
    let dataset = |table| dataset(graph, table, nested.get(&table).map_or(&[], Vec::as_slice));

    let from_tables = claims.iter().filter(|claim| !graph.is_column(claim.source));
    let plain_pairs = from_tables.clone().filter(|claim| claim.target == target && !claim.masking).count();
    let from_tables = from_tables.count();
    let mut output = dataset(target);
    if from_tables < claims.len() {
        output["facets"]["columnLineage"] = column_lineage(graph, &claims);
    }
    // A consumer pairs every input with the output. Where that says too much or too little, the pairs are listed.
    if plain_pairs != sources.len() || plain_pairs != from_tables {
        output["facets"]["lineage"] = table_lineage(graph, &claims);
    }
    // A job that only reads was imported with a stand-in for its output, which is left out again.
    let relation = graph.relation(target);
    let only_reads =
        relation.kind == EndpointKind::Result && plain_pairs == claims.len() && relation.name() == "result";

    json!({
        "eventType": "COMPLETE",
        "eventTime": time,
        "run": {"runId": run_id(unit, graph.node(target).key, time)},
        "job": {"namespace": unit.namespace.as_deref().unwrap_or("sqllr"), "name": unit.name},
        "inputs": sources.iter().map(|&source| dataset(source)).collect::<Vec<_>>(),
        "outputs": if only_reads { vec![] } else { vec![output] },
        "producer": PRODUCER,
        "schemaURL": RUN_EVENT,
    })
}

/// A UUID of version 8, which is made from a hash of the producer's choice.
fn run_id(unit: &UnitName, target: Id, time: &str) -> String {
    let identity = json!([unit.namespace, unit.name, target.to_string(), time]);
    let hash = Id::of(identity.to_string().as_bytes()).to_string();
    format!("{}-{}-8{}-8{}-{}", &hash[..8], &hash[8..12], &hash[13..16], &hash[17..20], &hash[20..])
}

/// For each table, the fields of structs that the claims touch.
fn nested_fields(graph: &Graph, claims: &[Claim]) -> BTreeMap<NodeIndex, Vec<NodeIndex>> {
    let mut nested: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for end in claims.iter().flat_map(|claim| [claim.source, claim.target]) {
        if graph.node(end).owner.is_some_and(|owner| graph.is_column(owner)) {
            nested.entry(graph.node(end).root).or_default().push(end);
        }
    }
    nested
}

/// The namespace and name that other consumers would expect.
fn names(graph: &Graph, node: NodeIndex) -> Value {
    let relation = graph.relation(node);
    let namespace = match (Namespace::parse(&relation.instance).system, scheme_of(relation.dialect)) {
        (System::Unknown, Some(scheme)) if !relation.instance.contains("://") => {
            format!("{scheme}://{}", relation.instance)
        }
        _ => relation.instance.clone(),
    };
    json!({"namespace": namespace, "name": graph.sql_name(node)})
}

fn dataset(graph: &Graph, table: NodeIndex, nested_fields: &[NodeIndex]) -> Value {
    let relation = graph.relation(table);
    let kind = match relation.kind {
        EndpointKind::File | EndpointKind::Stream => relation.kind,
        _ => EndpointKind::Relation,
    };
    // Not every instance and key survives as a name, so a facet of our own has them exactly.
    let identity = json!({
        "dialect": relation.dialect.name,
        "instance": relation.instance,
        "keys": relation.keys,
        "kind": kind.as_str(),
    });
    let mut dataset = names(graph, table);
    dataset["facets"] = json!({"sqllr_identity": facet(ANY_FACET, identity)});
    // Only a schema tells the field `b` of `a` from a column that is called `a.b`.
    if !nested_fields.is_empty() {
        let paths: BTreeSet<Vec<String>> =
            nested_fields.iter().map(|&field| field_path(graph, field)).collect();
        let paths: Vec<&[String]> = paths.iter().map(Vec::as_slice).collect();
        dataset["facets"]["schema"] = facet(SCHEMA_FACET, json!({"fields": schema_fields(&paths)}));
    }
    dataset
}

/// Levels past the limit are joined into one name, so that the event can still be read.
fn field_path(graph: &Graph, column: NodeIndex) -> Vec<String> {
    let dialect = graph.relation(column).dialect;
    let keys = graph.column_keys(column);
    let mut path: Vec<_> = keys.iter().map(|key| spelled(key, dialect, SegmentRole::Column)).collect();
    if path.len() > limits::NAME_LEVELS {
        let deepest = path.split_off(limits::NAME_LEVELS - 1).join(".");
        path.push(deepest);
    }
    path
}

/// `paths` is sorted, and none is empty.
fn schema_fields(paths: &[&[String]]) -> Vec<Value> {
    let field = |paths: &[&[String]]| {
        let below: Vec<_> = paths.iter().map(|path| &path[1..]).filter(|rest| !rest.is_empty()).collect();
        if below.is_empty() {
            json!({"name": paths[0][0]})
        } else {
            json!({"name": paths[0][0], "fields": schema_fields(&below)})
        }
    };
    paths.chunk_by(|one, other| one[0] == other[0]).map(field).collect()
}

/// What feeds an output, as both lineage facets list it.
#[derive(Default)]
struct Feeds {
    whole_table: Vec<Value>,
    by_field: BTreeMap<String, Vec<Value>>,
}

impl Feeds {
    /// `describe` gives the entry of a source, or `None` if the source belongs in the other facet.
    fn gather(graph: &Graph, claims: &[Claim], describe: impl Fn(NodeIndex) -> Option<Value>) -> Self {
        let mut feeds = Self::default();
        for claims in claims.chunk_by(|one, other| (one.source, one.target) == (other.source, other.target)) {
            let Claim { source, target, .. } = claims[0];
            let Some(mut entry) = describe(source) else { continue };
            if claims.iter().any(|claim| claim.kind != FactKind::Depends || claim.masking) {
                entry["transformations"] = claims.iter().map(transformation).collect();
            }
            if graph.is_column(target) {
                feeds.by_field.entry(field_path(graph, target).join(".")).or_default().push(entry);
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
fn column_lineage(graph: &Graph, claims: &[Claim]) -> Value {
    let describe = |source| {
        graph.is_column(source).then(|| {
            let mut entry = names(graph, source);
            entry["field"] = field_path(graph, source).join(".").into();
            entry
        })
    };
    facet(COLUMN_LINEAGE_FACET, Feeds::gather(graph, claims, describe).into_members("inputFields", "dataset"))
}

/// The claims whose source is a whole table.
fn table_lineage(graph: &Graph, claims: &[Claim]) -> Value {
    let describe = |source| {
        (!graph.is_column(source)).then(|| {
            let mut entry = names(graph, source);
            entry["type"] = "DATASET".into();
            entry
        })
    };
    facet(LINEAGE_FACET, Feeds::gather(graph, claims, describe).into_members("inputs", "inputs"))
}

fn transformation(claim: &Claim) -> Value {
    let kind = if claim.kind == FactKind::Depends { "UNKNOWN" } else { claim.kind.as_str() };
    let mut transformation = json!({"type": kind, "masking": claim.masking});
    if claim.role != Role::Unspecified {
        transformation["subtype"] = claim.role.as_str().into();
    }
    transformation
}
