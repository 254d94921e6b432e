//! Pairs the edges of two graphs. Only those that differ are kept, and put in the order of their names.

use super::diff::Difference;
use super::edge::Edge;
use super::numbering::Numbering;
use super::parts::{Claim, NodeIndex};
use super::store::Graph;
use crate::parallel::{self, Joined};

pub(super) fn difference<'g>(old: &'g Graph, new: &'g Graph) -> Difference<'g> {
    let parts = parallel::phase("match edges", || unordered_differences(old, new));
    let old_edges = parts.iter().map(|part| part.old_edges).sum();
    let new_edges = parts.iter().map(|part| part.new_edges).sum();
    let (removed, changed, added) =
        parts.into_iter().map(|part| (part.removed, part.changed, part.added)).collect();
    parallel::phase("sort edges", || Difference {
        old_edges,
        new_edges,
        removed: in_order_of_names(old, removed, |edge| edge),
        changed: in_order_of_names(new, changed, |(_, later)| later),
        added: in_order_of_names(new, added, |edge| edge),
    })
}

/// For each node of `new`, its index in `old`, or else a number past those.
fn shared_numbers(old: &Graph, new: &Graph) -> Vec<NodeIndex> {
    let mut numbering = Numbering::default();
    numbering.add(old.nodes.len(), |at| old.nodes[at].key);
    let numbered = numbering.add(new.nodes.len(), |at| new.nodes[at].key);
    parallel::list_of(new.nodes.len(), |at| numbered.number(at))
}

fn unordered_differences<'g>(old: &'g Graph, new: &'g Graph) -> Vec<Difference<'g>> {
    let numbers = shared_numbers(old, new);
    // The claims of both graphs are counted through, the old ones first.
    let is_old = |at: usize| at < old.claims.len();
    let claim = |at: usize| if is_old(at) { &old.claims[at] } else { &new.claims[at - old.claims.len()] };
    let ends = |at: usize| {
        let number = |node: NodeIndex| u64::from(if is_old(at) { node } else { numbers[node as usize] });
        number(claim(at).source) << 32 | number(claim(at).target)
    };
    parallel::map_key_ranges(old.claims.len() + new.claims.len(), ends, |run| {
        let mut facts: Vec<_> = run.into_iter().map(|at| ((ends(at), claim(at).kind), at)).collect();
        facts.sort_unstable();
        let mut part = Difference {
            old_edges: 0,
            new_edges: 0,
            removed: Vec::new(),
            changed: Vec::new(),
            added: Vec::new(),
        };
        let mut claims: Vec<Claim> = Vec::new();
        for of_fact in facts.chunk_by(|one, other| one.0 == other.0) {
            claims.clear();
            claims.extend(of_fact.iter().map(|&(_, at)| *claim(at)));
            let (before, after) = claims.split_at(of_fact.partition_point(|&(_, at)| is_old(at)));
            let edge = |graph, claims: &[Claim]| (!claims.is_empty()).then(|| Edge::new(graph, claims));
            part.old_edges += usize::from(!before.is_empty());
            part.new_edges += usize::from(!after.is_empty());
            match (edge(old, before), edge(new, after)) {
                (Some(before), Some(after)) if before.agrees_with(&after) => {}
                (Some(before), Some(after)) => part.changed.push((before, after)),
                (before, after) => {
                    part.removed.extend(before);
                    part.added.extend(after);
                }
            }
        }
        part
    })
}

fn in_order_of_names<'g, T: Clone + Send + Sync>(
    graph: &'g Graph,
    lists: Vec<Vec<T>>,
    edge: impl Fn(&T) -> &Edge<'g> + Sync,
) -> Vec<T> {
    let joined = Joined::new(lists.iter().map(Vec::len));
    let item = |position| {
        let (list, at) = joined.locate(position);
        &lists[list][at]
    };
    let ends = |at| [edge(item(at)).source().node, edge(item(at)).target().node];
    let ranks = graph.ranks_of_ends(joined.len(), ends);
    let ranked_ends = |at| ranks.of_pair(ends(at));
    let order = parallel::concat(parallel::map_key_ranges(joined.len(), ranked_ends, |mut run| {
        run.sort_by_cached_key(|&at| (ranked_ends(at), edge(item(at)).kind()));
        run
    }));
    let ordered = parallel::list_of(order.len(), |at| item(order[at]).clone());
    parallel::map(lists, drop);
    ordered
}
