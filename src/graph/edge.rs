//! Edges: all that the documents claim of one fact, taken together.

use std::fmt;

use smallvec::SmallVec;

use super::parts::{Claim, NodeIndex, UnitName};
use super::store::Graph;
use super::vertex::Vertex;
use crate::document::{Document, Occurrence};
use crate::parallel;
use crate::registry::{CodeSet, FactKind, Proof, Role};

/// One vertex feeds another. There is one edge for each source, target and kind, however many units state it.
#[derive(Clone)]
pub struct Edge<'g> {
    graph: &'g Graph,
    source: NodeIndex,
    target: NodeIndex,
    kind: FactKind,
    roles: CodeSet<Role>,
    proof: Proof,
    masking: bool,
    units: SmallVec<[u32; 2]>,
}

impl Graph {
    /// Every edge, by the names of source and target and then by kind.
    pub fn edges(&self) -> Vec<Edge<'_>> {
        let runs = self.edges_in_runs();
        let mut edges = Vec::with_capacity(runs.iter().map(Vec::len).sum());
        edges.extend(runs.into_iter().flatten());
        edges
    }

    /// The same, in the lists that the workers made.
    pub(crate) fn edges_in_runs(&self) -> Vec<Vec<Edge<'_>>> {
        self.edges_of(&self.claims)
    }

    pub(super) fn edges_of(&self, claims: &[Claim]) -> Vec<Vec<Edge<'_>>> {
        let ends = |at: usize| [claims[at].source, claims[at].target];
        let ranks = parallel::phase("rank names", || self.ranks_of_ends(claims.len(), ends));
        let ranked_ends = |at| ranks.of_pair(ends(at));
        let edges_of_run = |run: Vec<usize>| {
            let mut keyed: Vec<_> = run.into_iter().map(|at| (ranked_ends(at), claims[at])).collect();
            keyed.sort_unstable_by_key(|&(ends, claim)| (ends, claim.kind));
            let claims: Vec<Claim> = keyed.into_iter().map(|(_, claim)| claim).collect();
            let fact = |claim: &Claim| (claim.source, claim.target, claim.kind);
            let facts = claims.chunk_by(|one, other| fact(one) == fact(other));
            let mut edges = Vec::with_capacity(facts.clone().count());
            edges.extend(facts.map(|claims| Edge::new(self, claims)));
            edges
        };
        parallel::phase("sort edges", || parallel::map_key_ranges(claims.len(), ranked_ends, edges_of_run))
    }
}

impl<'g> Edge<'g> {
    /// `claims` are those of one fact.
    pub(super) fn new(graph: &'g Graph, claims: &[Claim]) -> Self {
        let Claim { source, target, kind, proof, .. } = claims[0];
        let mut units: SmallVec<_> = claims.iter().map(|claim| claim.unit).collect();
        units.sort_unstable();
        units.dedup();
        units.sort_by_key(|&unit| graph.unit(unit));
        Self {
            graph,
            source,
            target,
            kind,
            roles: claims.iter().fold(CodeSet::EMPTY, |roles, claim| roles.with(claim.role)),
            proof: claims.iter().fold(proof, |strongest, claim| strongest.min(claim.proof)),
            masking: claims.iter().all(|claim| claim.masking),
            units,
        }
    }

    /// What is read.
    pub fn source(&self) -> Vertex<'g> {
        self.graph.vertex(self.source)
    }

    /// What is written.
    pub fn target(&self) -> Vertex<'g> {
        self.graph.vertex(self.target)
    }

    /// Whether the source gives the target its values, decides its rows, or bears on it in an unknown way.
    pub fn kind(&self) -> FactKind {
        self.kind
    }

    /// The roles of all its occurrences, in the order of their names.
    pub fn roles(&self) -> Vec<Role> {
        let mut roles: Vec<_> = self.roles.iter().collect();
        roles.sort_unstable_by_key(|role| role.as_str());
        roles
    }

    /// The strongest proof among its occurrences.
    pub fn proof(&self) -> Proof {
        self.proof
    }

    /// Whether every occurrence hides the source's value.
    pub fn is_masking(&self) -> bool {
        self.masking
    }

    /// The units that state it, in the order of their names.
    pub fn units(&self) -> impl ExactSizeIterator<Item = &'g UnitName> {
        self.units.iter().map(|&unit| self.graph.unit(unit))
    }

    /// The occurrences of its fact in `document`, which have the spans of the SQL. It looks at every fact.
    ///
    /// Ends are matched by id. So there are none for an edge to a local endpoint, and none for an edge that
    /// stands for several facts through a temporary table.
    pub fn occurrences_in<'d>(
        &self,
        document: &'d Document,
    ) -> impl Iterator<Item = Occurrence<'d>> + use<'d> {
        let wanted = (Some(self.source().id()), Some(self.target().id()), self.kind);
        let facts = document.facts();
        facts
            .filter(move |fact| (fact.source().id(), fact.target().id(), fact.kind()) == wanted)
            .flat_map(|fact| fact.occurrences())
    }

    /// Whether `other`, an edge of the same fact, says the same of it. Which units say so does not count.
    pub(super) fn agrees_with(&self, other: &Edge<'_>) -> bool {
        self.roles == other.roles && self.proof == other.proof && self.masking == other.masking
    }
}

impl fmt::Debug for Edge<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut edge = out.debug_struct("Edge");
        edge.field("source", &self.source()).field("target", &self.target()).field("kind", &self.kind);
        edge.finish_non_exhaustive()
    }
}
