//! Moves the ends of gaps from temporary tables to the lasting ones before and after them.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::StoredGap;
use crate::graph::parts::NodeIndex;
use crate::graph::store::Graph;

pub(super) fn see_through(graph: &Graph, gaps: Vec<StoredGap>) -> Vec<StoredGap> {
    let temporary = |end: Option<NodeIndex>| end.filter(|&node| graph.is_temporary(node));
    if gaps.iter().all(|gap| temporary(gap.source).or(temporary(gap.target)).is_none()) {
        return gaps;
    }
    let table = |node| graph.node(node).root;
    let mut earlier = Reach::new(graph);
    let mut later = Reach::new(graph);
    for claim in &graph.claims {
        if graph.is_temporary(claim.source) {
            later.link(table(claim.source), table(claim.target));
        }
        if graph.is_temporary(claim.target) && graph.is_column(claim.target) {
            // A struct and its fields count as one.
            earlier.link(earlier.key(claim.target), earlier.key(claim.source));
            earlier.link(table(claim.target), earlier.key(claim.source));
        }
    }
    for gap in &gaps {
        if let (Some(source), Some(target)) = (temporary(gap.source), gap.target) {
            later.link(table(source), table(target));
        }
    }
    // In these orders, each search along a chain stops at the one before it.
    for source in gaps.iter().filter_map(|gap| temporary(gap.source)) {
        earlier.search(earlier.key(source));
    }
    for target in gaps.iter().rev().filter_map(|gap| temporary(gap.target)) {
        later.search(table(target));
    }

    let mut lasting = Vec::new();
    for gap in &gaps {
        let sources = temporary(gap.source).map_or(vec![gap.source], |node| earlier.found(earlier.key(node)));
        let mut targets = temporary(gap.target).map_or(vec![gap.target], |node| later.found(table(node)));
        if targets.is_empty() {
            targets.push(None);
        }
        for source in sources {
            lasting.extend(targets.iter().map(|&target| StoredGap { source, target, ..gap.clone() }));
        }
    }
    lasting
}

/// The lasting nodes that links lead to from temporary ones.
struct Reach<'g> {
    graph: &'g Graph,
    links: HashMap<NodeIndex, HashSet<NodeIndex>>,
    done: HashMap<NodeIndex, BTreeSet<NodeIndex>>,
}

impl<'g> Reach<'g> {
    fn new(graph: &'g Graph) -> Self {
        Self { graph, links: HashMap::default(), done: HashMap::default() }
    }

    /// For a field of a temporary table, its column.
    fn key(&self, node: NodeIndex) -> NodeIndex {
        self.graph.columns_from(node).last().filter(|_| self.graph.is_temporary(node)).unwrap_or(node)
    }

    fn link(&mut self, from: NodeIndex, to: NodeIndex) {
        self.links.entry(from).or_default().insert(to);
    }

    fn search(&mut self, start: NodeIndex) {
        let mut found = BTreeSet::new();
        let mut met = HashSet::default();
        let mut pending = vec![start];
        while let Some(node) = pending.pop() {
            if !self.graph.is_temporary(node) {
                found.insert(node);
            } else if met.insert(node) {
                match self.done.get(&node) {
                    Some(known) => found.extend(known),
                    None => pending.extend(self.links.get(&node).into_iter().flatten()),
                }
            }
        }
        self.done.insert(start, found);
    }

    fn found(&self, start: NodeIndex) -> Vec<Option<NodeIndex>> {
        self.done[&start].iter().copied().map(Some).collect()
    }
}
