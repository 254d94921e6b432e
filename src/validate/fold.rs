//! FOLD-V1: from a statement's explain graph to the flows that it implies.

use std::cell::Cell;
use std::fmt;

use crate::limits;
use crate::model::{Link, Node};
use crate::registry::{FactKind, Operator, Role};

/// One thing that an explain graph implies, and that an occurrence must state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Flow {
    /// The `ref` of the endpoint that it reaches.
    pub target: u64,
    /// The `ref` of the endpoint that it comes from.
    pub source: u64,
    /// The kind of its fact.
    pub kind: FactKind,
    /// The role of its occurrence.
    pub role: Role,
}

impl Flow {
    /// A flow from the endpoint with the ref `source` to that with the ref `target`.
    pub fn new(kind: FactKind, source: u64, target: u64, role: Role) -> Self {
        Self { target, source, kind, role }
    }
}

/// A fold gave up, as the graph takes more work than it allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FoldLimit;

impl fmt::Display for FoldLimit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("the explain graph takes more work than the fold allows")
    }
}

impl std::error::Error for FoldLimit {}

/// Projects an explain graph to flows, which the validator holds against the occurrences.
pub trait Fold: Send + Sync {
    /// The flows of one statement, in any order and with or without repeats.
    ///
    /// `nodes` is in the order of `ref`. Every input is among them, and every link names a column.
    ///
    /// # Errors
    ///
    /// The work passes the fold's own limit. The validator reports `INPUT_LIMIT_EXCEEDED`.
    fn project(&self, nodes: &[Node<'_>]) -> Result<Vec<Flow>, FoldLimit>;
}

/// The format's own fold.
#[derive(Clone, Copy, Debug, Default)]
pub struct FoldV1;

impl Fold for FoldV1 {
    fn project(&self, nodes: &[Node<'_>]) -> Result<Vec<Flow>, FoldLimit> {
        FoldWithin(limits::FOLD_STEPS).project(nodes)
    }
}

/// FOLD-V1, given up after this many steps.
pub(crate) struct FoldWithin(pub u64);

impl Fold for FoldWithin {
    fn project(&self, nodes: &[Node<'_>]) -> Result<Vec<Flow>, FoldLimit> {
        let mut search = FoldSearch::new(nodes, self.0);
        for (at, node) in nodes.iter().enumerate().filter(|(_, node)| node.op == Operator::Write) {
            for column in node.columns {
                if let Some(endpoint) = column.endpoint {
                    search.column_flows(at, column.from, endpoint)?;
                }
            }
            if let Some(relation) = node.relation {
                search.row_flows(at, relation)?;
            }
        }
        search.room.give_back();
        Ok(search.flows)
    }
}

/// A flow takes memory as well as time, so it weighs more than a link.
const STEPS_PER_FLOW: usize = 8;

/// Where a node's columns start in [`Room::visits`], and its inputs in [`Room::inputs`].
struct NodeStarts {
    columns: usize,
    inputs: usize,
}

/// The last round that reached a column, with a bit for each role in which it did.
#[derive(Clone, Copy, Default)]
struct ColumnVisit {
    round: u64,
    roles: u16,
}

/// A column that the search has reached, and the role of the way from there to the target.
struct PendingColumn {
    node: usize,
    column: usize,
    role: Role,
}

/// The lists that a search works in. Most graphs are so small that allocating them would take longer than the
/// search, so each thread keeps a set.
#[derive(Default)]
struct Room {
    /// For each node.
    starts: Vec<NodeStarts>,
    /// The inputs of all nodes, as indexes into the nodes.
    inputs: Vec<usize>,
    /// For each column of each node.
    visits: Vec<ColumnVisit>,
    /// For each node, the last round of [`FoldSearch::row_flows`] that reached it.
    reached: Vec<u64>,
    pending: Vec<PendingColumn>,
    unexplored: Vec<usize>,
}

thread_local!(static SPARE_ROOM: Cell<Room> = Cell::default());

impl Room {
    /// Keeps the lists of a finished search for the next one, unless they are large.
    fn give_back(mut self) {
        const KEPT_ITEMS: usize = 4096;
        if self.starts.len() + self.inputs.len() + self.visits.len() <= KEPT_ITEMS {
            self.starts.clear();
            self.inputs.clear();
            self.visits.clear();
            self.reached.clear();
            SPARE_ROOM.set(self);
        }
    }
}

/// Searches back from each target to the scans, in one round for each target.
///
/// A round visits a column once for each role, so cycles end, and the many paths to one column are not
/// listed. Marks carry the number of their round, so nothing needs clearing in between.
struct FoldSearch<'n, 'a> {
    nodes: &'n [Node<'a>],
    room: Room,
    round: u64,
    steps_left: u64,
    flows: Vec<Flow>,
}

impl<'n, 'a> FoldSearch<'n, 'a> {
    fn new(nodes: &'n [Node<'a>], steps_left: u64) -> Self {
        let index_of = |&reference: &u64| nodes.partition_point(|node| node.reference < reference);
        let mut room = SPARE_ROOM.take();
        let mut column_count = 0;
        for node in nodes {
            room.starts.push(NodeStarts { columns: column_count, inputs: room.inputs.len() });
            column_count += node.columns.len();
            room.inputs.extend(node.inputs.iter().map(index_of));
        }
        room.visits.resize(column_count, ColumnVisit::default());
        room.reached.resize(nodes.len(), 0);
        // The C library is quickest with blocks of up to a kilobyte.
        let flows = Vec::with_capacity(1024 / size_of::<Flow>());
        Self { nodes, room, round: 0, steps_left, flows }
    }

    fn spend(&mut self, steps: usize) -> Result<(), FoldLimit> {
        self.steps_left = self.steps_left.checked_sub(steps as u64).ok_or(FoldLimit)?;
        Ok(())
    }

    /// The index of one of a node's inputs, if there is such a node.
    fn input(&self, node: usize, input: u64) -> Option<usize> {
        let inputs = &self.room.inputs[self.room.starts[node].inputs..][..self.nodes[node].inputs.len()];
        inputs.get(usize::try_from(input).ok()?).copied().filter(|&input| input < self.nodes.len())
    }

    /// Queues the columns that `links` name. `onward` is the role of the way from `node` to the target.
    #[inline(always)]
    fn follow(&mut self, node: usize, links: &[Link], onward: Role) -> Result<(), FoldLimit> {
        for link in links {
            let has_column = |&input: &usize| link.column < self.nodes[input].columns.len() as u64;
            let Some(input) = self.input(node, link.input).filter(has_column) else { continue };
            let column = link.column as usize;
            let role = link.role.then(onward);
            let visit = &mut self.room.visits[self.room.starts[input].columns + column];
            let known_roles = if visit.round == self.round { visit.roles } else { 0 };
            *visit = ColumnVisit { round: self.round, roles: known_roles | 1 << role as u16 };
            if visit.roles != known_roles {
                self.room.pending.push(PendingColumn { node: input, column, role });
            }
        }
        self.spend(links.len())
    }

    /// Follows the queued columns back, and gives a flow to `target` from each scanned column that they
    /// reach.
    fn finish_round(&mut self, target: u64) -> Result<(), FoldLimit> {
        while let Some(PendingColumn { node, column, role }) = self.room.pending.pop() {
            let column = &self.nodes[node].columns[column];
            match column.endpoint.filter(|_| self.nodes[node].op == Operator::Scan) {
                Some(source) => self.emit(source, target, role)?,
                None => self.follow(node, column.from, role)?,
            }
        }
        Ok(())
    }

    #[inline]
    fn emit(&mut self, source: u64, target: u64, role: Role) -> Result<(), FoldLimit> {
        self.flows.push(Flow::new(role.fact_kind(), source, target, role));
        self.spend(STEPS_PER_FLOW)
    }

    /// The flows to the column `target`, which the node `write` fills from `links`.
    fn column_flows(&mut self, write: usize, links: &[Link], target: u64) -> Result<(), FoldLimit> {
        self.round += 1;
        self.follow(write, links, Role::Identity)?;
        self.finish_round(target)
    }

    /// The flows from whatever decides the rows of `relation`, which the node `write` writes.
    fn row_flows(&mut self, write: usize, relation: u64) -> Result<(), FoldLimit> {
        self.round += 1;
        self.room.reached[write] = self.round;
        self.room.unexplored.push(write);
        while let Some(at) = self.room.unexplored.pop() {
            let node = &self.nodes[at];
            self.follow(at, node.rows, Role::Identity)?;
            if let Some(scanned) = node.relation.filter(|_| node.op == Operator::Scan) {
                self.emit(scanned, relation, Role::Unspecified)?;
            }
            self.spend(node.inputs.len())?;
            for input in 0..node.inputs.len() as u64 {
                if let Some(input) =
                    self.input(at, input).filter(|&input| self.room.reached[input] != self.round)
                {
                    self.room.reached[input] = self.round;
                    self.room.unexplored.push(input);
                }
            }
        }
        self.finish_round(relation)
    }
}
