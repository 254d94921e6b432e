//! The edges that one set of documents has and another has not, or has otherwise.

use super::edge::Edge;
use super::evidence::EvidenceOptions;
use super::extract::LocalResults;
use super::matching;
use super::store::Graph;
use crate::document::Document;

/// Earlier and later lineage, as two graphs in which a query's result is known by its name.
#[derive(Debug)]
pub struct Comparison {
    pub(crate) old: Graph,
    pub(crate) new: Graph,
}

/// How the edges of a [`Comparison`] differ. Each list is in the order of names.
///
/// Which unit states an edge is no part of it, so a renamed job makes no difference.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference<'g> {
    /// How many edges the earlier lineage has.
    pub old_edges: usize,
    /// How many the later has.
    pub new_edges: usize,
    /// The edges that only the earlier has.
    pub removed: Vec<Edge<'g>>,
    /// The earlier and the later form of each edge whose roles, proof or masking differ.
    pub changed: Vec<(Edge<'g>, Edge<'g>)>,
    /// The edges that only the later has.
    pub added: Vec<Edge<'g>>,
}

/// One entry of a [`Difference`].
#[derive(Clone, Copy, Debug)]
pub enum EdgeChange<'e> {
    /// Only the earlier lineage has the edge.
    Removed(&'e Edge<'e>),
    /// Both have it, with other roles, proof or masking.
    Changed {
        /// Its earlier form.
        old: &'e Edge<'e>,
        /// Its later form.
        new: &'e Edge<'e>,
    },
    /// Only the later lineage has it.
    Added(&'e Edge<'e>),
}

/// How many edges may be removed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Allowance {
    /// This many.
    Count(u64),
    /// This share of the earlier edges, to six decimal places.
    Percent(f64),
}

impl Comparison {
    /// Reads both sets on the current rayon pool.
    pub fn new<'d>(
        old: impl IntoIterator<Item = &'d Document>,
        new: impl IntoIterator<Item = &'d Document>,
    ) -> Self {
        Self {
            old: Graph::of_documents(old, LocalResults::ByName, None),
            new: Graph::of_documents(new, LocalResults::ByName, None),
        }
    }

    /// The same, with the [evidence](Edge::evidence) of the edges of both.
    pub fn with_evidence<'d>(
        old: impl IntoIterator<Item = &'d Document>,
        new: impl IntoIterator<Item = &'d Document>,
        options: &EvidenceOptions,
    ) -> Self {
        Self {
            old: Graph::of_documents(old, LocalResults::ByName, Some(options)),
            new: Graph::of_documents(new, LocalResults::ByName, Some(options)),
        }
    }

    /// The graph of the earlier lineage.
    pub fn earlier(&self) -> &Graph {
        &self.old
    }

    /// The graph of the later lineage.
    pub fn later(&self) -> &Graph {
        &self.new
    }

    /// Works out the difference.
    pub fn difference(&self) -> Difference<'_> {
        matching::difference(&self.old, &self.new)
    }
}

impl<'g> Difference<'g> {
    /// Each removed and added edge, and both forms of each changed one.
    pub(super) fn all_edges(&self) -> impl Iterator<Item = &Edge<'g>> {
        let changed = self.changed.iter().flat_map(|(old, new)| [old, new]);
        self.removed.iter().chain(changed).chain(&self.added)
    }

    /// Whether both have the same edges.
    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.changed.is_empty() && self.added.is_empty()
    }

    /// The removed edges, then the changed ones, then the added ones.
    pub fn changes(&self) -> impl Iterator<Item = EdgeChange<'_>> {
        let removed = self.removed.iter().map(EdgeChange::Removed);
        let changed = self.changed.iter().map(|(old, new)| EdgeChange::Changed { old, new });
        let added = self.added.iter().map(EdgeChange::Added);
        removed.chain(changed).chain(added)
    }

    /// Whether more edges were removed than `allowance` lets pass.
    pub fn removes_more_than(&self, allowance: Allowance) -> bool {
        let removed = self.removed.len() as u128;
        match allowance {
            Allowance::Count(count) => removed > u128::from(count),
            Allowance::Percent(percent) => {
                // In whole millionths of a percent, exactly 7 of 100 is not more than 7%.
                let millionths = (percent * 1e6).round() as u64;
                removed * 100_000_000 > u128::from(millionths) * self.old_edges as u128
            }
        }
    }
}

impl<'e> EdgeChange<'e> {
    /// The edge, in its later form if it has two.
    pub fn edge(self) -> &'e Edge<'e> {
        let (Self::Removed(edge) | Self::Changed { new: edge, .. } | Self::Added(edge)) = self;
        edge
    }

    /// The `change` member of an `edge` record.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Removed(_) => "removed",
            Self::Changed { .. } => "changed",
            Self::Added(_) => "added",
        }
    }
}
