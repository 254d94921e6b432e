//! The lineage of many documents as one graph.

use std::fmt;
use std::sync::OnceLock;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use smallvec::SmallVec;

use super::citations::Citations;
use super::gaps::StoredGap;
use super::inventory::CoverageCounts;
use super::parts::{Claim, GraphNode, NodeIndex, Relation, UnitName};
use super::spellings::NodeSpelling;
use super::texts::Texts;
use crate::model::groups::Groups;
use crate::model::names;
use crate::parallel;
use crate::registry::EndpointKind;

/// The tables, columns and edges of a set of documents.
#[derive(Default)]
pub struct Graph {
    pub(super) nodes: Vec<GraphNode>,
    pub(super) relations: Vec<Relation>,
    /// For each node, its own name if it is a column.
    pub(super) column_keys: Texts,
    /// Each with the latest [time](super::times) that a document gives it.
    pub(crate) units: IndexMap<UnitName, Option<jiff::Timestamp>, RandomState>,
    /// In a comparison, each digest of a text with the index of its unit.
    pub(super) unit_digests: Vec<(u32, crate::model::Digest)>,
    /// Once the graph is built, none of them touches a temporary table.
    pub(crate) claims: Vec<Claim>,
    /// One for each document that has it.
    pub(crate) spellings: Vec<NodeSpelling>,
    /// The nodes from this one on are known only from the listing of a catalog.
    pub(super) first_listed: usize,
    /// Nodes that are read, perhaps without any claim. One may be there many times.
    pub(super) scanned: Vec<NodeIndex>,
    /// Only if evidence was asked for.
    pub(crate) citations: Option<Citations>,
    pub(super) gaps: Vec<StoredGap>,
    pub(crate) coverage: CoverageCounts,
    adjacency: Adjacency,
}

/// Each part is built once, by the first question that needs it.
#[derive(Default)]
struct Adjacency {
    claims_by_source: OnceLock<Groups>,
    claims_by_target: OnceLock<Groups>,
    nodes_by_owner: OnceLock<Groups>,
}

impl fmt::Debug for Graph {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Graph").field("vertices", &self.nodes.len()).finish_non_exhaustive()
    }
}

impl Graph {
    pub(crate) fn node(&self, node: NodeIndex) -> &GraphNode {
        &self.nodes[node as usize]
    }

    /// What `pick` gives for each node that is not temporary.
    pub(super) fn pick_lasting<T: Copy + Send + Sync>(
        &self,
        pick: impl Fn(NodeIndex) -> Option<T> + Sync,
    ) -> Vec<T> {
        parallel::filter_map(self.nodes.len(), |at| {
            let node = at as NodeIndex;
            if self.is_temporary(node) { None } else { pick(node) }
        })
    }

    pub(crate) fn relation(&self, node: NodeIndex) -> &Relation {
        &self.relations[self.node(node).relation as usize]
    }

    pub(crate) fn is_column(&self, node: NodeIndex) -> bool {
        self.node(node).owner.is_some()
    }

    pub(crate) fn is_only_listed(&self, node: NodeIndex) -> bool {
        node as usize >= self.first_listed
    }

    pub(super) fn is_temporary(&self, node: NodeIndex) -> bool {
        self.relation(node).kind == EndpointKind::TempTable
    }

    pub(crate) fn unit(&self, unit: u32) -> &UnitName {
        self.units.get_index(unit as usize).expect("a claim's unit is in its graph").0
    }

    /// The indexes of the claims that start at `node`.
    pub(super) fn claims_from(&self, node: NodeIndex) -> &[u32] {
        let build = || Groups::new(self.nodes.len(), &self.claims, |claim| Some(claim.source as usize));
        self.adjacency.claims_by_source.get_or_init(build).get(node as usize)
    }

    /// The indexes of the claims that end at `node`.
    pub(super) fn claims_into(&self, node: NodeIndex) -> &[u32] {
        let build = || Groups::new(self.nodes.len(), &self.claims, |claim| Some(claim.target as usize));
        self.adjacency.claims_by_target.get_or_init(build).get(node as usize)
    }

    /// A relation's columns, or a column's fields.
    pub(crate) fn owned_by(&self, node: NodeIndex) -> &[NodeIndex] {
        self.columns_by_owner().get(node as usize)
    }

    pub(crate) fn columns_by_owner(&self) -> &Groups {
        let build = || Groups::new(self.nodes.len(), &self.nodes, |node| Some(node.owner? as usize));
        self.adjacency.nodes_by_owner.get_or_init(build)
    }

    /// The latest time of any unit.
    pub(crate) fn latest_time(&self) -> Option<jiff::Timestamp> {
        self.units.values().copied().max().flatten()
    }

    /// A column and the columns that hold it, innermost first and as far as the limit. Nothing for a relation.
    pub(crate) fn columns_from(&self, node: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        std::iter::successors(Some(node), |&node| self.node(node).owner)
            .take_while(|&node| self.is_column(node))
            .take(crate::limits::NESTING)
    }

    pub(crate) fn column_key(&self, column: NodeIndex) -> &str {
        self.column_keys.get(column as usize)
    }

    /// The keys of a column, outermost first.
    pub(crate) fn column_keys(&self, node: NodeIndex) -> SmallVec<[&str; 2]> {
        let mut keys: SmallVec<_> = self.columns_from(node).map(|column| self.column_key(column)).collect();
        keys.reverse();
        keys
    }

    pub(super) fn column_name(&self, node: NodeIndex) -> Option<String> {
        self.is_column(node).then(|| names::join_keys(self.column_keys(node).into_iter()))
    }

    /// The relation's name, then the column's.
    pub(super) fn name(&self, node: NodeIndex) -> String {
        let relation = self.relation(node).name();
        match self.column_name(node) {
            Some(column) => format!("{relation}.{column}"),
            None => relation,
        }
    }
}
