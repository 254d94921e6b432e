//! The graph as OpenLineage events: one COMPLETE run for each unit, as a catalog keeps a job's last run only.

mod datasets;
mod lineage;
mod names;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::graph::{Claim, Graph, NodeIndex, UnitName};
use crate::model::Id;
use crate::parallel;
use crate::registry::EndpointKind;
use datasets::Datasets;
use names::{DEFAULT_NAMESPACE, Names};

const PRODUCER: &str = concat!("pkg:cargo/", env!("CARGO_PKG_NAME"), "@", env!("CARGO_PKG_VERSION"));

const RUN_EVENT: &str = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent";
const ENGINE_FACET: &str =
    "https://openlineage.io/spec/facets/1-1-1/ProcessingEngineRunFacet.json#/$defs/ProcessingEngineRunFacet";

fn facet(schema_url: &str, mut members: Value) -> Value {
    members["_producer"] = PRODUCER.into();
    members["_schemaURL"] = schema_url.into();
    members
}

/// The claims of each unit, by the units' names, in the lists that the workers made. None is empty.
///
/// An ephemeral dbt model is left out. It is no dataset, and each model that uses it has its lineage.
pub(super) fn claims_by_unit(graph: &Graph) -> Vec<Vec<Vec<Claim>>> {
    let ranks = graph.ranks_of_units();
    let units_of_run = |run: Vec<usize>| {
        let claims = run.into_iter().map(|at| graph.claims[at]);
        let mut claims: Vec<_> = claims.filter(|claim| !graph.relation(claim.target).is_ephemeral).collect();
        claims.sort_by_key(|claim| ranks.of(claim.unit));
        claims.chunk_by(|one, other| one.unit == other.unit).map(<[Claim]>::to_vec).collect()
    };
    parallel::map_key_ranges(graph.claims.len(), |at| ranks.of(graph.claims[at].unit), units_of_run)
}

/// Makes the events of a graph.
pub(super) struct Events<'g> {
    names: Names<'g>,
    /// The time that was asked for.
    time: Option<Timestamp>,
    /// For a unit whose documents have no time.
    fallback_time: Timestamp,
}

impl<'g> Events<'g> {
    pub(super) fn new(graph: &'g Graph, time: Option<Timestamp>) -> Self {
        // The workers would otherwise all wait for the first that needs a table's columns.
        graph.columns_by_owner();
        Self { names: Names::of(graph), time, fallback_time: graph.latest_time().unwrap_or_default() }
    }

    /// `claims` are those of one unit.
    ///
    /// What a job only read was imported with a stand-in for its output. An event without outputs says that
    /// again. If the job also writes, that event comes first, so that a catalog keeps the other.
    pub(super) fn of_unit(&self, claims: &[Claim]) -> Vec<Value> {
        let graph = self.names.graph;
        let root = |node| graph.node(node).root;
        let mut claims = claims.to_vec();
        claims.sort_by_cached_key(|claim| {
            let ends = [root(claim.target), claim.source, claim.target].map(|node| graph.order(node));
            (ends, claim.kind, claim.role, claim.masking)
        });
        claims.dedup_by_key(|claim| (claim.source, claim.target, claim.kind, claim.role));
        let by_output = claims.chunk_by(|one, other| root(one.target) == root(other.target));
        let (reads, writes): (Vec<_>, Vec<_>) = by_output.partition(|claims| only_reads(graph, claims));

        let unit = claims[0].unit;
        let mut events = Vec::new();
        if !reads.is_empty() {
            events.push(self.event(unit, &reads.concat(), &[]));
        }
        if !writes.is_empty() {
            events.push(self.event(unit, &claims, &writes));
        }
        events
    }

    /// The sources of `claims` are its inputs. Each of `writes` has the claims that feed one output.
    fn event(&self, unit: u32, claims: &[Claim], writes: &[&[Claim]]) -> Value {
        let graph = self.names.graph;
        let inputs = tables_of(graph, claims.iter().map(|claim| claim.source));
        let targets = writes.iter().map(|claims| claims[0].target);
        let tables = tables_of(graph, inputs.iter().copied().chain(targets));
        let datasets = Datasets::new(&self.names, &tables, claims);

        let time = self.time.or(graph.units[unit as usize]).unwrap_or(self.fallback_time).to_string();
        let unit = graph.unit(unit);
        let engine = json!({"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")});
        let mut event = json!({
            "eventType": "COMPLETE",
            "eventTime": time,
            "run": {
                "runId": run_id(graph, unit, &time, &tables, writes.len()),
                // DataHub takes the platform of the job from this.
                "facets": {"processing_engine": facet(ENGINE_FACET, engine)},
            },
            "job": {"namespace": unit.namespace.as_deref().unwrap_or(DEFAULT_NAMESPACE), "name": unit.name},
            "producer": PRODUCER,
            "schemaURL": RUN_EVENT,
        });
        event["inputs"] = inputs.iter().map(|&input| datasets.describe(input)).collect();
        event["outputs"] = writes.iter().map(|claims| output(&datasets, claims, inputs.len())).collect();
        event
    }
}

/// The tables of these nodes, each once and by name.
fn tables_of(graph: &Graph, nodes: impl Iterator<Item = NodeIndex>) -> Vec<NodeIndex> {
    let mut tables: Vec<_> = nodes.map(|node| graph.node(node).root).collect();
    tables.sort_unstable();
    tables.dedup();
    tables.sort_by_cached_key(|&table| graph.order(table));
    tables
}

/// Whether it says no more than an input beside an output does.
fn is_plain_pair(graph: &Graph, claim: &Claim) -> bool {
    !graph.is_column(claim.source) && !graph.is_column(claim.target) && !claim.masking
}

/// `claims` are those that feed one table.
fn only_reads(graph: &Graph, claims: &[Claim]) -> bool {
    let target = graph.relation(claims[0].target);
    target.kind == EndpointKind::Result
        && target.name() == "result"
        && claims.iter().all(|claim| is_plain_pair(graph, claim))
}

/// The output that `claims` feed, in an event that has `input_count` inputs.
fn output(datasets: &Datasets<'_>, claims: &[Claim], input_count: usize) -> Value {
    let graph = datasets.names.graph;
    let from_tables = claims.iter().filter(|claim| !graph.is_column(claim.source)).count();
    let plain_pairs = claims.iter().filter(|claim| is_plain_pair(graph, claim)).count();
    let mut output = datasets.describe(graph.node(claims[0].target).root);
    if from_tables < claims.len() {
        output["facets"]["columnLineage"] = lineage::column_lineage(datasets, claims);
    }
    // A consumer pairs every input with the output. Where that says too much or too little, the pairs are listed.
    if plain_pairs != input_count || plain_pairs != from_tables {
        output["facets"]["lineage"] = lineage::table_lineage(datasets, claims);
    }
    output
}

/// A UUID of version 8, which is made from a hash of the producer's choice.
///
/// A catalog adds up the datasets of a run, so other datasets make another run.
fn run_id(graph: &Graph, unit: &UnitName, time: &str, tables: &[NodeIndex], output_count: usize) -> String {
    let tables: Vec<_> = tables.iter().map(|&table| graph.node(table).key.to_string()).collect();
    let identity = json!([unit.namespace, unit.name, time, tables, output_count]);
    let hash = Id::of(identity.to_string().as_bytes()).to_string();
    format!("{}-{}-8{}-8{}-{}", &hash[..8], &hash[8..12], &hash[13..16], &hash[17..20], &hash[20..])
}
