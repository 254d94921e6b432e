//! Sees through temporary tables: a → temp → b becomes a → b.
//!
//! What feeds a temporary column is worked out once, and only if a lasting table reads that column. Earlier
//! columns come first, so that a search can stop at them. A long chain is thus walked once, whether every
//! link of it is read or only the last.

use foldhash::{HashMap, HashSet};

use super::citations::{Citation, Citations};
use super::parts::{Claim, NodeIndex};
use super::store::Graph;
use crate::model::groups::Groups;
use crate::registry::{FactKind, Proof, Role};

/// The claims between lasting nodes, with those through temporary tables composed.
pub(super) fn see_through(graph: &Graph) -> Vec<Claim> {
    let into_lasting = graph.claims.iter().filter(|claim| !graph.is_temporary(claim.target));
    let (reads, mut lasting): (Vec<Claim>, Vec<Claim>) =
        into_lasting.partition(|claim| graph.is_temporary(claim.source));

    let mut search = Search::new(graph);
    let read_nodes: Vec<NodeIndex> = reads.iter().map(|read| read.source).collect();
    for node in search.earliest_first(&read_nodes) {
        let origins = search.origins_of(node);
        search.origins.insert(node, origins);
    }
    for read in reads {
        for &origin in &search.origins[&read.source] {
            let Chain { source, kind, role, proof, masking, .. } = origin.then(Chain::of(&read), graph);
            lasting.push(Claim { source, kind, role, proof, masking, ..read });
        }
    }
    lasting
}

/// The steps of every way through temporary tables that gives the edge of `kind` from `source` to `target`.
pub(super) fn steps_between<'g>(
    graph: &Graph,
    citations: &'g Citations,
    source: NodeIndex,
    target: NodeIndex,
    kind: FactKind,
) -> Vec<&'g Citation> {
    // Walks back from the target. Each chain remembers its first steps, each with the chain that follows it.
    let mut first_steps: HashMap<Chain, Vec<(&Citation, Option<Chain>)>> = HashMap::default();
    let reads = citations.of_temporaries_to(target).iter();
    let mut pending: Vec<_> = reads.map(|read| (Chain::of(&read.claim), read, None)).collect();
    while let Some((chain, step, rest)) = pending.pop() {
        let known = first_steps.entry(chain).or_default();
        known.push((step, rest));
        if known.len() == 1 && chain.source != source {
            for node in seen_by(graph, chain.source) {
                let writes = citations.between(source, node).iter().chain(citations.of_temporaries_to(node));
                let longer =
                    |write: &'g Citation| (Chain::of(&write.claim).then(chain, graph), write, Some(chain));
                pending.extend(writes.map(longer));
            }
        }
    }
    let is_whole = |chain: &Chain| chain.source == source && chain.kind == kind;
    let mut chains: Vec<Chain> = first_steps.keys().copied().filter(is_whole).collect();
    let mut steps = Vec::new();
    while let Some(chain) = chains.pop() {
        for (step, rest) in first_steps.remove(&chain).unwrap_or_default() {
            steps.push(step);
            chains.extend(rest);
        }
    }
    steps
}

/// A node, and for a column also its fields and the structs that hold it.
fn seen_by(graph: &Graph, node: NodeIndex) -> Vec<NodeIndex> {
    let mut nodes = vec![node];
    if graph.is_column(node) {
        let mut next = 0;
        while let Some(&column) = nodes.get(next) {
            nodes.extend(graph.owned_by(column));
            next += 1;
        }
        nodes.extend(graph.columns_from(node).skip(1));
    }
    nodes
}

/// What some claims in a row say together, from the source of the first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Chain {
    source: NodeIndex,
    kind: FactKind,
    role: Role,
    proof: Proof,
    masking: bool,
    /// It has passed through a whole table. That hands on what decided the table's rows, unchanged.
    has_final_role: bool,
}

impl Chain {
    fn of(claim: &Claim) -> Self {
        let Claim { source, kind, role, proof, masking, .. } = *claim;
        Self { source, kind, role, proof, masking, has_final_role: false }
    }

    /// This chain, and then one that starts where it ends. Roles compose as they do in FOLD-V1.
    fn then(self, later: Self, graph: &Graph) -> Self {
        let keeps_role = self.has_final_role || !graph.is_column(later.source);
        let (kind, role) = match (self.kind, later.kind) {
            _ if keeps_role => (self.kind, self.role),
            (FactKind::Depends, _) | (_, FactKind::Depends) => (FactKind::Depends, Role::Unspecified),
            (_, FactKind::Indirect) => (FactKind::Indirect, later.role),
            (FactKind::Indirect, _) => (FactKind::Indirect, self.role),
            // UNSPECIFIED sorts last, so an unknown step makes the whole unknown.
            _ => (FactKind::Direct, self.role.max(later.role)),
        };
        Self {
            source: self.source,
            kind,
            role,
            proof: self.proof.max(later.proof),
            masking: self.masking || later.masking,
            has_final_role: keeps_role || later.has_final_role,
        }
    }
}

struct Search<'g> {
    graph: &'g Graph,
    /// The graph's own adjacency must not be built from these claims, which are about to be replaced.
    writes_into: Groups,
    /// For each temporary node that is done, the chains to it from lasting nodes.
    origins: HashMap<NodeIndex, Vec<Chain>>,
}

impl<'g> Search<'g> {
    fn new(graph: &'g Graph) -> Self {
        let writes_into = Groups::new(graph.nodes.len(), &graph.claims, |claim| {
            graph.is_temporary(claim.target).then_some(claim.target as usize)
        });
        Self { graph, writes_into, origins: HashMap::default() }
    }

    /// The writes that a read of `node` sees: those to it, to its fields, and to the structs that hold it.
    fn writes_seen_by(&self, node: NodeIndex) -> impl Iterator<Item = &Claim> {
        let nodes = seen_by(self.graph, node);
        let writes = nodes.into_iter().flat_map(|node| self.writes_into.get(node as usize));
        writes.map(|&write| &self.graph.claims[write as usize])
    }

    /// Each of `nodes` once, and after those that feed it. Within a cycle the order is arbitrary.
    fn earliest_first(&self, nodes: &[NodeIndex]) -> Vec<NodeIndex> {
        enum Task {
            Enter(NodeIndex),
            Leave(NodeIndex),
        }
        let wanted: HashSet<NodeIndex> = nodes.iter().copied().collect();
        let mut entered = HashSet::default();
        let mut ordered = Vec::new();
        let mut tasks: Vec<Task> = nodes.iter().copied().map(Task::Enter).collect();
        while let Some(task) = tasks.pop() {
            match task {
                Task::Enter(node) if self.graph.is_temporary(node) && entered.insert(node) => {
                    tasks.push(Task::Leave(node));
                    tasks.extend(self.writes_seen_by(node).map(|write| Task::Enter(write.source)));
                }
                Task::Leave(node) if wanted.contains(&node) => ordered.push(node),
                Task::Enter(_) | Task::Leave(_) => {}
            }
        }
        ordered
    }

    fn origins_of(&self, node: NodeIndex) -> Vec<Chain> {
        let mut origins = Vec::new();
        let mut met = HashSet::default();
        let mut pending: Vec<Chain> = self.writes_seen_by(node).map(Chain::of).collect();
        while let Some(chain) = pending.pop() {
            if !met.insert(chain) {
                continue;
            }
            if !self.graph.is_temporary(chain.source) {
                origins.push(chain);
            } else if let Some(known) = self.origins.get(&chain.source) {
                pending.extend(known.iter().map(|origin| origin.then(chain, self.graph)));
            } else {
                let writes = self.writes_seen_by(chain.source);
                pending.extend(writes.map(|write| Chain::of(write).then(chain, self.graph)));
            }
        }
        origins
    }
}
