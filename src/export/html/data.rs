//! The graph as the page reads it. `page/lineage.js` has the same types.
//!
//! Nodes and edges are many, so each of their members is one list of numbers, which a browser parses at once.

use serde::Serialize;
use smallvec::SmallVec;

use super::{Pool, pooled};
use crate::graph::{CoverageCounts, Edge, Graph, NodeIndex, UnitName, Vertex};
use crate::model::names;
use crate::registry::Role;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Data<'g> {
    tables: Vec<Table<'g>>,
    column_names: Pool<String>,
    nodes: Nodes,
    edges: Edges,
    natures: Pool<Nature>,
    units: Vec<String>,
    unit_sets: Pool<Vec<usize>>,
    /// The source, the target and the cause of each.
    gaps: Vec<(Option<usize>, Option<usize>, usize)>,
    causes: Pool<Cause<'g>>,
    blind_spots: BlindSpots,
    coverage: CoverageCounts,
    /// The page's number for each node of the graph.
    #[serde(skip)]
    numbers: Vec<usize>,
}

#[derive(Serialize)]
struct Table<'g> {
    name: String,
    catalog: String,
    schema: &'g str,
    label: &'g str,
    instance: &'g str,
    kind: &'static str,
    node: usize,
    columns: usize,
}

#[derive(Default, Serialize)]
struct Nodes {
    name: Vec<usize>,
    /// Counted from the node of the table, so most are 0.
    owner: Vec<usize>,
}

#[derive(Default, Serialize)]
struct Edges {
    source: Vec<usize>,
    target: Vec<usize>,
    nature: Vec<usize>,
    units: Vec<usize>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Nature {
    kind: &'static str,
    roles: Vec<&'static str>,
    proof: &'static str,
    masking: bool,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Cause<'g> {
    unit: usize,
    line: Option<u64>,
    /// The same for all causes with one unit, line and reason.
    place: usize,
    reason: &'g str,
    message: &'g str,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct BlindSpots {
    unanalysed: usize,
    with_unknown_reads: usize,
}

pub(super) fn unit_number(units: &Pool<&UnitName>, unit: &UnitName) -> usize {
    units.get_index_of(&unit).expect("a graph lists all its units")
}

impl<'g> Data<'g> {
    pub(super) fn of(graph: &'g Graph, edges: &[Edge<'g>], units: &Pool<&UnitName>) -> Self {
        let crate::graph::BlindSpots { unanalysed, with_unknown_reads } = graph.blind_spots();
        let mut data = Self {
            units: units.iter().map(ToString::to_string).collect(),
            blind_spots: BlindSpots { unanalysed, with_unknown_reads },
            coverage: graph.coverage,
            numbers: vec![0; graph.node_count()],
            ..Self::default()
        };
        for nodes in graph.nodes_by_table() {
            data.add_table(graph, &nodes);
        }
        for edge in edges {
            data.add_edge(edge, units);
        }
        data.add_gaps(graph, units);
        data
    }

    fn number(&self, vertex: Vertex<'_>) -> usize {
        self.numbers[vertex.index() as usize]
    }

    /// `nodes` are a table and then its columns.
    fn add_table(&mut self, graph: &'g Graph, nodes: &[NodeIndex]) {
        let first = self.nodes.name.len();
        for (&node, number) in nodes.iter().zip(first..) {
            self.numbers[node as usize] = number;
        }
        for &node in nodes {
            let name = names::join_keys(graph.column_keys(node).into_iter());
            let owner = graph.node(node).owner.map_or(first, |owner| self.numbers[owner as usize]);
            self.nodes.name.push(pooled(&mut self.column_names, name));
            self.nodes.owner.push(owner - first);
        }
        let relation = graph.relation(nodes[0]);
        let mut keys: SmallVec<[&str; 3]> = relation.keys.iter().map(|key| &**key).collect();
        let label = keys.pop().unwrap_or_default();
        let schema = keys.pop().unwrap_or_default();
        self.tables.push(Table {
            name: relation.name(),
            catalog: names::join_keys(keys.into_iter()),
            schema,
            label,
            instance: &relation.instance,
            kind: relation.kind.as_str(),
            node: first,
            columns: nodes.len() - 1,
        });
    }

    fn add_edge(&mut self, edge: &Edge<'_>, units: &Pool<&UnitName>) {
        let nature = Nature {
            kind: edge.kind().as_str(),
            roles: edge.roles().into_iter().map(Role::as_str).collect(),
            proof: edge.proof().as_str(),
            masking: edge.is_masking(),
        };
        let own_units = edge.units().map(|unit| unit_number(units, unit)).collect();
        self.edges.source.push(self.number(edge.source()));
        self.edges.target.push(self.number(edge.target()));
        self.edges.nature.push(pooled(&mut self.natures, nature));
        self.edges.units.push(pooled(&mut self.unit_sets, own_units));
    }

    fn add_gaps(&mut self, graph: &'g Graph, units: &Pool<&UnitName>) {
        let mut places = Pool::default();
        for gap in graph.gaps() {
            let unit = unit_number(units, gap.unit());
            let place = pooled(&mut places, (unit, gap.line(), gap.reason()));
            let cause = Cause { unit, line: gap.line(), place, reason: gap.reason(), message: gap.message() };
            let [source, target] = [gap.source(), gap.target()].map(|end| Some(self.number(end?)));
            self.gaps.push((source, target, pooled(&mut self.causes, cause)));
        }
    }
}
