//! The gaps that a trace meets.

use foldhash::{HashMap, HashSet};

use super::{BlindSpots, Gap, SOME_COLUMN_LINEAGE, StoredGap};
use crate::graph::parts::NodeIndex;
use crate::graph::store::Graph;
use crate::graph::trace::{Direction, Trace};
use crate::graph::vertex::Vertex;

/// The step that reached a node, which for a start is none, and that node.
type Arrival = (Option<usize>, NodeIndex);

/// The first arrivals at the nodes from which a trace went on.
#[derive(Default)]
struct Arrivals {
    at: HashMap<NodeIndex, Arrival>,
    /// At any column of a table, or at any field of a struct.
    within: HashMap<NodeIndex, Arrival>,
}

impl Arrivals {
    fn add(&mut self, graph: &Graph, node: NodeIndex, step: Option<usize>) {
        let arrival = (step, node);
        self.at.entry(node).or_insert(arrival);
        for holder in graph.columns_from(node).filter_map(|column| graph.node(column).owner) {
            self.within.entry(holder).or_insert(arrival);
        }
    }

    /// At a column that is `node`, lies within it or holds it.
    fn by_column(&self, graph: &Graph, node: NodeIndex) -> Option<Arrival> {
        let holders = graph.columns_from(node).filter_map(|column| self.at.get(&column));
        holders.chain(self.within.get(&node)).min().copied()
    }
}

impl<'g> Trace<'g> {
    /// The places where it may go on unseen, nearest first. It does not go on past them.
    ///
    /// There is one for each line of a unit, reason and pair of tables. Where a whole table leads to a whole table,
    /// the trace misses nothing, and has no gap.
    pub fn gaps(&self) -> Vec<Gap<'g>> {
        let graph = self.start().graph;
        if graph.gaps.is_empty() {
            return Vec::new();
        }
        let mut arrivals = Arrivals::default();
        let mut reached: HashSet<NodeIndex> = HashSet::default();
        for start in self.starts() {
            arrivals.add(graph, start.node, None);
            reached.insert(start.node);
        }
        for (at, step) in self.steps().iter().enumerate().filter(|(_, step)| !step.is_repeat()) {
            reached.insert(step.far().node);
            if step.depth() < self.options.max_depth {
                arrivals.add(graph, step.far().node, Some(at));
            }
        }
        let is_of_columns = self.starts().iter().any(|start| graph.is_column(start.node));
        let direction = self.direction();
        let met = |stored: &'g StoredGap| {
            let (near, far) = stored.ends(direction);
            let near = near?;
            let by_column = arrivals.by_column(graph, near);
            let by_table = arrivals.at.get(&graph.node(near).root).copied();
            let is_covered = far.is_some_and(|far| reached.contains(&graph.node(far).root));
            let (step, near) = match (is_covered, is_of_columns) {
                (true, false) => None,
                (true, true) => by_column,
                (false, _) => by_column.or(by_table),
            }?;
            let depth = 1 + step.map_or(0, |step| self.steps()[step].depth());
            Some(Gap { graph, stored, direction, step, near: Some(near), depth: Some(depth) })
        };
        distinct(graph.gaps.iter().filter_map(met).collect())
    }

    /// The statements that may belong in it, wherever they are.
    ///
    /// Upstream, unknown reads do not count: those that matter are gaps of the tables that they write.
    pub fn blind_spots(&self) -> BlindSpots {
        let all = self.start().graph.blind_spots();
        match self.direction() {
            Direction::Downstream => all,
            Direction::Upstream => BlindSpots { with_unknown_reads: 0, ..all },
        }
    }
}

impl Graph {
    /// The gaps that a trace would meet at once from a column of one of `tables` that no document names.
    pub fn gaps_of_unnamed_columns(&self, tables: &[Vertex<'_>], direction: Direction) -> Vec<Gap<'_>> {
        let tables: HashSet<NodeIndex> = tables.iter().map(|table| table.table().node).collect();
        let is_met = |gap: &&StoredGap| {
            // An output with one column that its job does not explain may have more.
            let has_any_column = |near| !self.is_column(near) || gap.cause.reason == SOME_COLUMN_LINEAGE;
            gap.ends(direction)
                .0
                .is_some_and(|near| tables.contains(&self.node(near).root) && has_any_column(near))
        };
        let gap = |stored| Gap { direction, depth: Some(1), ..self.gap(stored) };
        distinct(self.gaps.iter().filter(is_met).map(gap).collect())
    }
}

fn distinct(mut gaps: Vec<Gap<'_>>) -> Vec<Gap<'_>> {
    gaps.sort_by_cached_key(|gap| (gap.depth, gap.order()));
    let node = |table: Option<Vertex<'_>>| table.map(|table| table.node);
    fn place<'g>(gap: &Gap<'g>) -> (Option<NodeIndex>, u32, Option<u64>, &'g str) {
        (gap.table().map(|table| table.node), gap.stored.unit, gap.line(), gap.reason())
    }
    // That a statement may also reach unknown tables is not worth a second gap.
    let with_other: HashSet<_> = gaps.iter().filter(|gap| gap.other_table().is_some()).map(place).collect();
    let mut met = HashSet::default();
    gaps.retain(|gap| {
        let other = node(gap.other_table());
        (other.is_some() || !with_other.contains(&place(gap))) && met.insert((place(gap), other))
    });
    gaps
}
