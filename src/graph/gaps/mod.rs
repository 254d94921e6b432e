//! Gaps: the places where a column may flow although no edge says so.
//!
//! [`statement`] reads them from each document. [`joined`] and [`temporaries`] then do what needs the whole
//! graph, and [`traced`] picks those that a trace meets.

mod joined;
mod statement;
mod temporaries;
mod traced;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

pub(super) use joined::settle;
pub(super) use statement::gaps_of;

use super::parts::{NodeIndex, UnitName};
use super::store::Graph;
use super::trace::Direction;
use super::vertex::Vertex;

/// A gap as the graph keeps it. An end that is a table stands for each of its columns, known or not.
#[derive(Clone)]
pub(super) struct StoredGap {
    source: Option<NodeIndex>,
    target: Option<NodeIndex>,
    unit: u32,
    cause: Arc<Cause>,
}

struct Cause {
    reason: Cow<'static, str>,
    message: Cow<'static, str>,
    line: Option<u64>,
    /// The ordinal of its statement.
    statement: u64,
    is_unanalysed: bool,
}

const NO_COLUMN_LINEAGE: &str = "NO_COLUMN_LINEAGE";

/// It holds only for the output's columns that its unit does not feed, which [`joined`] looks for.
const SOME_COLUMN_LINEAGE: &str = "SOME_COLUMN_LINEAGE";

/// A place where a column may flow although no edge says so, such as a `SELECT *` over unknown columns.
#[derive(Clone, Copy)]
pub struct Gap<'g> {
    graph: &'g Graph,
    stored: &'g StoredGap,
    direction: Direction,
    step: Option<usize>,
    near: Option<NodeIndex>,
    depth: Option<usize>,
}

/// How many statements may read any table at all, so that no trace can show where they matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlindSpots {
    /// Those with the coverage NONE. They may write any table too.
    pub unanalysed: usize,
    /// Those that were analysed or reported, but may read more tables than they name.
    pub with_unknown_reads: usize,
}

impl Graph {
    /// Every gap, in the order of their units and lines. None has a temporary table as an end.
    pub fn gaps(&self) -> Vec<Gap<'_>> {
        let mut gaps: Vec<_> = self.gaps.iter().map(|stored| self.gap(stored)).collect();
        gaps.sort_by_cached_key(Gap::order);
        gaps.dedup_by(|one, other| one.order() == other.order());
        gaps
    }

    /// Counts the statements that have a gap without a source.
    pub fn blind_spots(&self) -> BlindSpots {
        let sourceless = self.gaps.iter().filter(|gap| gap.source.is_none());
        let statements: foldhash::HashSet<_> =
            sourceless.map(|gap| (gap.unit, gap.cause.statement, gap.cause.is_unanalysed)).collect();
        let unanalysed = statements.iter().filter(|&&(_, _, is_unanalysed)| is_unanalysed).count();
        BlindSpots { unanalysed, with_unknown_reads: statements.len() - unanalysed }
    }

    fn gap<'g>(&'g self, stored: &'g StoredGap) -> Gap<'g> {
        let direction = if stored.source.is_some() { Direction::Downstream } else { Direction::Upstream };
        Gap { graph: self, stored, direction, step: None, near: None, depth: None }
    }
}

impl StoredGap {
    pub(super) fn renumbered(
        &self,
        node: impl Fn(NodeIndex) -> NodeIndex,
        unit: impl Fn(u32) -> u32,
    ) -> Self {
        let cause = Arc::clone(&self.cause);
        Self { source: self.source.map(&node), target: self.target.map(&node), unit: unit(self.unit), cause }
    }

    /// The end that a trace comes from, and the one that it would go to.
    fn ends(&self, direction: Direction) -> (Option<NodeIndex>, Option<NodeIndex>) {
        match direction {
            Direction::Downstream => (self.source, self.target),
            Direction::Upstream => (self.target, self.source),
        }
    }
}

impl<'g> Gap<'g> {
    /// The table at which a trace meets it. Outside a trace, that of its source, or else of its target.
    ///
    /// There is none for a statement of which nothing is known.
    pub fn table(&self) -> Option<Vertex<'g>> {
        Some(self.graph.vertex(self.stored.ends(self.direction).0?).table())
    }

    /// The table on its other side, if that is known: where a column may flow to, or come from.
    pub fn other_table(&self) -> Option<Vertex<'g>> {
        Some(self.graph.vertex(self.stored.ends(self.direction).1?).table())
    }

    /// What may be read: one column, or a table for any of its columns. `None` if it may be any table.
    pub fn source(&self) -> Option<Vertex<'g>> {
        self.stored.source.map(|node| self.graph.vertex(node))
    }

    /// What may be written: one column, or a table for any of its columns. `None` if that is not known.
    pub fn target(&self) -> Option<Vertex<'g>> {
        self.stored.target.map(|node| self.graph.vertex(node))
    }

    /// The file, model or job that has it.
    pub fn unit(&self) -> &'g UnitName {
        self.graph.unit(self.stored.unit)
    }

    /// Its line in the unit's text, from 1. A job has none.
    pub fn line(&self) -> Option<u64> {
        self.stored.cause.line
    }

    /// The code of the diagnostic behind it, such as `UNKNOWN_COLUMNS`. Without a diagnostic it is
    /// `NO_COLUMN_LINEAGE`, `SOME_COLUMN_LINEAGE`, `PARTIAL` or `NOT_ANALYSED`.
    pub fn reason(&self) -> &'g str {
        &self.stored.cause.reason
    }

    /// The reason in a sentence, for people.
    pub fn message(&self) -> &'g str {
        &self.stored.cause.message
    }

    /// Whether its statement was not analysed at all.
    pub fn is_unanalysed(&self) -> bool {
        self.stored.cause.is_unanalysed
    }

    /// In a trace, the index in [`Trace::steps`](super::Trace::steps) of the step that led to it.
    pub fn parent(&self) -> Option<usize> {
        self.step
    }

    /// In a trace, the start or the end of a step from which the trace meets it.
    pub fn near(&self) -> Option<Vertex<'g>> {
        self.near.map(|node| self.graph.vertex(node))
    }

    /// In a trace, the depth that an edge in its place would have.
    pub fn depth(&self) -> Option<usize> {
        self.depth
    }

    fn order(&self) -> impl Ord + use<'g> {
        let graph = self.graph;
        let ends = [self.stored.source, self.stored.target].map(|end| end.map(|node| graph.order(node)));
        (self.unit(), self.line(), self.stored.cause.statement, self.reason(), ends, self.message())
    }
}

impl fmt::Debug for Gap<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut gap = out.debug_struct("Gap");
        gap.field("source", &self.source()).field("target", &self.target()).field("reason", &self.reason());
        gap.finish_non_exhaustive()
    }
}
