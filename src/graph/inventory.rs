//! What a graph holds besides its edges, for an export of all of it.

use std::ops::AddAssign;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::parts::{NodeIndex, UnitName};
use super::store::Graph;
use super::vertex::Vertex;
use crate::model::Statement;
use crate::registry::Coverage;

/// How many statements have each coverage. One that two documents hold counts twice.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub(crate) struct CoverageCounts {
    complete: usize,
    partial: usize,
    none: usize,
}

impl CoverageCounts {
    pub(super) fn of(statements: &[Statement]) -> Self {
        let mut counts = Self::default();
        for statement in statements {
            match statement.coverage {
                Coverage::Complete => counts.complete += 1,
                Coverage::Partial => counts.partial += 1,
                Coverage::None => counts.none += 1,
            }
        }
        counts
    }
}

impl AddAssign for CoverageCounts {
    fn add_assign(&mut self, other: Self) {
        self.complete += other.complete;
        self.partial += other.partial;
        self.none += other.none;
    }
}

impl Graph {
    /// Every [`NodeIndex`] is below it.
    pub(crate) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// For each lasting table, its node and then those of its columns, all in the order of their names.
    pub(crate) fn nodes_by_table(&self) -> Vec<Vec<NodeIndex>> {
        let nodes = self.sorted_by_name(&self.pick_lasting(Some));
        let mut tables = Vec::new();
        let mut places = vec![0; self.nodes.len()];
        // The columns of namesakes are sorted together, so they need not follow their own table.
        for &table in nodes.iter().filter(|&&node| !self.is_column(node)) {
            places[table as usize] = tables.len();
            tables.push(vec![table]);
        }
        for &column in nodes.iter().filter(|&&node| self.is_column(node)) {
            tables[places[self.node(column).root as usize]].push(column);
        }
        tables
    }

    pub(crate) fn units_by_name(&self) -> IndexSet<&UnitName, RandomState> {
        let mut units: IndexSet<_, _> = self.units.keys().collect();
        units.sort_unstable();
        units
    }
}

impl Vertex<'_> {
    pub(crate) fn index(self) -> NodeIndex {
        self.node
    }
}
