//! The order of names, which every answer has. It does not depend on the order of the documents.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;

use super::parts::{NodeIndex, Relation};
use super::store::Graph;
use crate::parallel;

/// A sort holds a key for each node, so the levels of a deep column past these are left out of it.
const SORTED_LEVELS: usize = 4;

fn order_of_relation(relation: &Relation) -> impl Ord + Sync + use<'_> {
    (&relation.keys, &relation.instance, relation.dialect.name)
}

/// The places of some of a graph's nodes, relations or units in an order.
pub(crate) enum Ranks {
    /// Each depth of a trace ranks a few nodes, and must not pay for all.
    OfFew(HashMap<u32, u32>),
    /// A slot for each that the graph has.
    OfMany(Vec<AtomicU32>),
}

impl Ranks {
    /// Ranks those of `total` numbers that `count` mentions name.
    ///
    /// `sort` gets each number once. It gives them back in runs that are in order, each with its rank in its run.
    fn new(
        total: usize,
        count: usize,
        mentioned: impl Fn(usize) -> u32 + Sync,
        sort: impl FnOnce(&[u32]) -> Vec<Vec<(u32, u32)>>,
    ) -> Self {
        const MENTIONS_PER_TASK: usize = 8192;
        const MENTIONED: u32 = 1;
        let with_starts = |runs: Vec<Vec<(u32, u32)>>| {
            let joined = parallel::Joined::new(runs.iter().map(Vec::len));
            runs.into_iter().enumerate().map(move |(at, run)| {
                let start = joined.start(at) as u32;
                run.into_iter().map(move |(number, rank)| (number, start + rank))
            })
        };
        if count < total / 16 {
            let mut numbers: Vec<u32> = (0..count).map(mentioned).collect();
            numbers.sort_unstable();
            numbers.dedup();
            return Self::OfFew(with_starts(sort(&numbers)).flatten().collect());
        }
        let slots = parallel::list_of(total, |_| AtomicU32::new(0));
        parallel::map(parallel::ranges(count, MENTIONS_PER_TASK), |mentions| {
            for slot in mentions.map(|at| &slots[mentioned(at) as usize]) {
                // Only the first write is needed, and each takes the cache line from the other cores.
                if slot.load(Relaxed) != MENTIONED {
                    slot.store(MENTIONED, Relaxed);
                }
            }
        });
        let numbers =
            parallel::filter_map(total, |at| (slots[at].load(Relaxed) == MENTIONED).then_some(at as u32));
        parallel::map(with_starts(sort(&numbers)), |run| {
            for (number, rank) in run {
                slots[number as usize].store(rank, Relaxed);
            }
        });
        Self::OfMany(slots)
    }

    /// By `name`. Namesakes have the same rank.
    fn by_name<K: Ord + Sync>(
        total: usize,
        count: usize,
        mentioned: impl Fn(usize) -> u32 + Sync,
        name: impl Fn(u32) -> K + Sync,
    ) -> Self {
        Self::new(total, count, mentioned, |numbers| {
            let rank_run = |run: Vec<usize>| {
                let mut named: Vec<_> = run.into_iter().map(|at| (name(numbers[at]), numbers[at])).collect();
                named.sort_unstable();
                let namesakes = named.chunk_by(|one, other| one.0 == other.0).zip(0..);
                namesakes.flat_map(|(all, rank)| all.iter().map(move |&(_, number)| (number, rank))).collect()
            };
            parallel::map_key_ranges(numbers.len(), |at| name(numbers[at]), rank_run)
        })
    }

    /// `number` must have been mentioned.
    #[inline]
    pub(crate) fn of(&self, number: u32) -> u32 {
        match self {
            Self::OfFew(ranks) => ranks[&number],
            Self::OfMany(ranks) => ranks[number as usize].load(Relaxed),
        }
    }

    /// One key that orders by the first, and then by the second.
    #[inline]
    pub(super) fn of_pair(&self, [first, second]: [u32; 2]) -> u64 {
        u64::from(self.of(first)) << 32 | u64::from(self.of(second))
    }
}

impl Graph {
    /// A key that sorts a few nodes.
    pub(crate) fn order(&self, node: NodeIndex) -> impl Ord + use<'_> {
        (order_of_relation(self.relation(node)), self.order_within_relation(node))
    }

    fn order_within_relation(&self, node: NodeIndex) -> impl Ord + use<'_> {
        let mut keys = self.column_keys(node);
        if keys.len() > SORTED_LEVELS {
            keys = keys[..SORTED_LEVELS].into();
        }
        (keys, self.node(node).key)
    }

    /// Sorts many nodes.
    pub(super) fn sorted_by_name(&self, nodes: &[NodeIndex]) -> Vec<NodeIndex> {
        parallel::concat(self.sort_in_runs(nodes, |node, _| node))
    }

    /// Ranks the ends of `count` edges or claims.
    pub(super) fn ranks_of_ends(&self, count: usize, ends: impl Fn(usize) -> [NodeIndex; 2] + Sync) -> Ranks {
        let end = |at: usize| ends(at / 2)[at % 2];
        Ranks::new(self.nodes.len(), 2 * count, end, |nodes| {
            self.sort_in_runs(nodes, |node, rank| (node, rank))
        })
    }

    pub(crate) fn ranks_of_units(&self) -> Ranks {
        Ranks::by_name(self.units.len(), self.units.len(), |at| at as u32, |unit| self.unit(unit))
    }

    /// `entry` gets each node and its rank in its run.
    ///
    /// Relations are ranked first, so that their names are not compared for each column.
    fn sort_in_runs<T: Send>(
        &self,
        nodes: &[NodeIndex],
        entry: impl Fn(NodeIndex, u32) -> T + Sync,
    ) -> Vec<Vec<T>> {
        let relation = |at: usize| self.node(nodes[at]).relation;
        let name = |relation: u32| order_of_relation(&self.relations[relation as usize]);
        let ranks = Ranks::by_name(self.relations.len(), nodes.len(), relation, name);
        let sort_run = |run: Vec<usize>| {
            let mut ranked: Vec<_> = run.into_iter().map(|at| (ranks.of(relation(at)), nodes[at])).collect();
            ranked.sort_unstable();
            let mut keyed = Vec::new();
            let mut entries = Vec::with_capacity(ranked.len());
            for of_relation in ranked.chunk_by(|one, other| one.0 == other.0) {
                keyed.extend(of_relation.iter().map(|&(_, node)| (self.order_within_relation(node), node)));
                keyed.sort_unstable();
                for (_, node) in keyed.drain(..) {
                    entries.push(entry(node, entries.len() as u32));
                }
            }
            entries
        };
        parallel::map_key_ranges(nodes.len(), |at| ranks.of(relation(at)), sort_run)
    }
}
