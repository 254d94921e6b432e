//! Follows edges from a table or a column, nearest first.

use std::mem;

use super::edge::Edge;
use super::parts::{Claim, NodeIndex};
use super::store::Graph;
use super::vertex::Vertex;
use crate::parallel;
use crate::registry::FactKind;

/// Which way a trace goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// To what feeds the start.
    Upstream,
    /// To what the start feeds.
    Downstream,
}

/// Which way and how far a trace goes.
#[derive(Clone, Copy, Debug)]
pub struct TraceOptions {
    direction: Direction,
    pub(super) max_depth: usize,
    is_direct_only: bool,
}

impl TraceOptions {
    /// Along every edge to all that the start feeds.
    pub fn downstream() -> Self {
        Self { direction: Direction::Downstream, max_depth: usize::MAX, is_direct_only: false }
    }

    /// Along every edge to all that feeds the start.
    pub fn upstream() -> Self {
        Self { direction: Direction::Upstream, ..Self::downstream() }
    }

    /// Stops after this many steps.
    #[must_use]
    pub fn max_depth(self, steps: usize) -> Self {
        Self { max_depth: steps, ..self }
    }

    /// Follows only DIRECT edges, and so leaves out filters, joins and the conditions of CASE.
    #[must_use]
    pub fn direct_only(self) -> Self {
        Self { is_direct_only: true, ..self }
    }
}

/// The edges that can be reached from one vertex, or from several.
#[derive(Clone, Debug)]
pub struct Trace<'g> {
    /// Never empty.
    starts: Vec<Vertex<'g>>,
    pub(super) options: TraceOptions,
    steps: Vec<Step<'g>>,
}

impl<'g> Trace<'g> {
    /// Where it starts. Of several starts, this is the first.
    pub fn start(&self) -> Vertex<'g> {
        self.starts[0]
    }

    /// All its starts.
    pub fn starts(&self) -> &[Vertex<'g>] {
        &self.starts
    }

    /// Which way it goes.
    pub fn direction(&self) -> Direction {
        self.options.direction
    }

    /// Each edge once, by depth and then by name.
    pub fn steps(&self) -> &[Step<'g>] {
        &self.steps
    }
}

/// One edge of a trace.
#[derive(Clone, Debug)]
pub struct Step<'g> {
    edge: Edge<'g>,
    direction: Direction,
    depth: usize,
    parent: Option<usize>,
    origin: NodeIndex,
    is_repeat: bool,
}

impl<'g> Step<'g> {
    /// The edge.
    pub fn edge(&self) -> &Edge<'g> {
        &self.edge
    }

    /// The end of the edge that the trace comes from.
    pub fn near(&self) -> Vertex<'g> {
        match self.direction {
            Direction::Upstream => self.edge.target(),
            Direction::Downstream => self.edge.source(),
        }
    }

    /// The end of the edge that the trace goes to.
    pub fn far(&self) -> Vertex<'g> {
        match self.direction {
            Direction::Upstream => self.edge.source(),
            Direction::Downstream => self.edge.target(),
        }
    }

    /// How far it is from the start, from 1.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The index in [`Trace::steps`] of the step that led to this one.
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }

    /// The start from which the trace came here.
    pub fn origin(&self) -> Vertex<'g> {
        self.near().graph.vertex(self.origin)
    }

    /// Whether an earlier step reached the far end, so that the trace does not go on from this one.
    pub fn is_repeat(&self) -> bool {
        self.is_repeat
    }
}

impl<'g> Vertex<'g> {
    /// Follows edges from here. A table stands for its columns too, and a struct for its fields.
    pub fn trace(self, options: TraceOptions) -> Trace<'g> {
        parallel::phase("trace", || self.graph.follow_edges(vec![self], options))
    }
}

impl Graph {
    /// Follows edges from all of `starts` at once, so that each edge is met once.
    ///
    /// Vertices of another graph are left out. It is `None` if there is no start.
    pub fn trace_all<'g>(&'g self, starts: &[Vertex<'g>], options: TraceOptions) -> Option<Trace<'g>> {
        let starts: Vec<_> = starts.iter().copied().filter(|start| std::ptr::eq(start.graph, self)).collect();
        (!starts.is_empty()).then(|| parallel::phase("trace", || self.follow_edges(starts, options)))
    }

    fn follow_edges<'g>(&'g self, mut starts: Vec<Vertex<'g>>, options: TraceOptions) -> Trace<'g> {
        let graph = self;
        let direction = options.direction;
        let mut tracer = Tracer::new(graph, options);
        starts.retain(|start| !mem::replace(&mut tracer.visits[start.node as usize].is_reached, true));
        let mut steps: Vec<Step<'g>> = Vec::new();
        // The nodes to go on from, each with the step that reached it.
        let mut frontier: Vec<_> = starts.iter().map(|start| (start.node, None)).collect();
        frontier.sort_by_key(|&(node, _)| !graph.is_column(node));
        for depth in 1..=options.max_depth {
            for (node, step) in frontier.drain(..) {
                tracer.origin = step.map_or(node, |step: usize| steps[step].origin);
                tracer.go_on_from(node, step);
            }
            for edge in graph.edges_of(&mem::take(&mut tracer.found)).into_iter().flatten() {
                let mut step = Step { edge, direction, depth, parent: None, origin: 0, is_repeat: false };
                let far = step.far().node;
                let near = tracer.visits[step.near().node as usize];
                (step.parent, step.origin) = (near.came_by, near.origin);
                step.is_repeat = mem::replace(&mut tracer.visits[far as usize].is_reached, true);
                if !step.is_repeat {
                    frontier.push((far, Some(steps.len())));
                }
                steps.push(step);
            }
            if frontier.is_empty() {
                break;
            }
            // Columns go first, so that each goes on under its own step and not under its table's.
            frontier.sort_by_key(|&(node, _)| !graph.is_column(node));
        }
        Trace { starts, options, steps }
    }
}

/// What the trace has done at one node.
#[derive(Clone, Copy, Default)]
struct Visit {
    is_reached: bool,
    /// Its claims were followed because it holds a node that was reached.
    is_followed_as_holder: bool,
    /// Its claims were followed, and those of all that it holds.
    is_followed_with_parts: bool,
    /// The step under which its claims were followed.
    came_by: Option<usize>,
    /// The start that led to that step.
    origin: NodeIndex,
}

struct Tracer<'g> {
    graph: &'g Graph,
    options: TraceOptions,
    /// One for each node.
    visits: Vec<Visit>,
    /// One for each claim.
    is_followed: Vec<bool>,
    /// The claims of the depth that is being gathered.
    found: Vec<Claim>,
    /// The start that led to the node from which it is going on.
    origin: NodeIndex,
}

impl<'g> Tracer<'g> {
    fn new(graph: &'g Graph, options: TraceOptions) -> Self {
        Self {
            graph,
            options,
            visits: parallel::list_of(graph.nodes.len(), |_| Visit::default()),
            is_followed: vec![false; graph.claims.len()],
            found: Vec::new(),
            origin: 0,
        }
    }

    fn go_on_from(&mut self, node: NodeIndex, step: Option<usize>) {
        let graph = self.graph;
        let mut parts = vec![node];
        while let Some(part) = parts.pop() {
            if !mem::replace(&mut self.visits[part as usize].is_followed_with_parts, true) {
                self.follow(part, step, |_| true);
                parts.extend(graph.owned_by(part));
            }
        }
        // What reads or writes a whole struct does so to each of its fields.
        for holder in graph.columns_from(node).skip(1) {
            if !self.first_time_as_holder(holder) {
                break;
            }
            self.follow(holder, step, |_| true);
        }
        // The columns that decide a table's rows bear on each of its columns.
        let table = graph.node(node).root;
        if self.options.direction == Direction::Upstream && self.first_time_as_holder(table) {
            self.follow(table, step, |claim| graph.is_column(claim.source));
        }
    }

    fn first_time_as_holder(&mut self, node: NodeIndex) -> bool {
        !mem::replace(&mut self.visits[node as usize].is_followed_as_holder, true)
    }

    fn follow(&mut self, node: NodeIndex, step: Option<usize>, is_wanted: impl Fn(&Claim) -> bool) {
        let claims = match self.options.direction {
            Direction::Upstream => self.graph.claims_into(node),
            Direction::Downstream => self.graph.claims_from(node),
        };
        for &at in claims {
            let claim = self.graph.claims[at as usize];
            let is_left_out = self.options.is_direct_only && claim.kind != FactKind::Direct;
            if !is_left_out && is_wanted(&claim) && !mem::replace(&mut self.is_followed[at as usize], true) {
                self.visits[node as usize].came_by = step;
                self.visits[node as usize].origin = self.origin;
                self.found.push(claim);
            }
        }
    }
}
