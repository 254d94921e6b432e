//! A table or column of a graph, as callers see it.

use std::fmt;

use super::parts::NodeIndex;
use super::store::Graph;
use crate::model::Id;

/// A table or a column. A view, file, stream or query result counts as a table, and a field as a column.
///
/// It displays as its name, with its instance in brackets if it has one.
#[derive(Clone, Copy)]
pub struct Vertex<'g> {
    pub(super) graph: &'g Graph,
    pub(super) node: NodeIndex,
}

impl Graph {
    /// Every table and column but the temporary ones, in the order of their names.
    pub fn vertices(&self) -> impl ExactSizeIterator<Item = Vertex<'_>> {
        let nodes = self.sorted_by_name(&self.pick_lasting(Some));
        nodes.into_iter().map(|node| self.vertex(node))
    }

    pub(super) fn vertex(&self, node: NodeIndex) -> Vertex<'_> {
        Vertex { graph: self, node }
    }
}

impl<'g> Vertex<'g> {
    /// The id of its endpoint. A local endpoint has none, and gets one that holds for this graph alone.
    pub fn id(self) -> Id {
        self.graph.node(self.node).id
    }

    /// The system that holds its table, which may be empty. For a query's result, the name of the unit.
    pub fn instance(self) -> &'g str {
        &self.graph.relation(self.node).instance
    }

    /// Its whole name, such as `mart.orders.address.city`.
    pub fn name(self) -> String {
        self.graph.name(self.node)
    }

    /// The name of its table, such as `mart.orders`.
    pub fn table_name(self) -> String {
        self.graph.relation(self.node).name()
    }

    /// For a column, its name within the table, such as `address.city`.
    pub fn column_name(self) -> Option<String> {
        self.graph.column_name(self.node)
    }

    /// Its table, which for a table is itself.
    pub fn table(self) -> Self {
        self.graph.vertex(self.graph.node(self.node).root)
    }

    /// What makes it the same vertex in another graph.
    pub(crate) fn key(self) -> Id {
        self.graph.node(self.node).key
    }
}

/// Two vertices are equal if they are the same one of the same graph.
impl PartialEq for Vertex<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.graph, other.graph) && self.node == other.node
    }
}

impl Eq for Vertex<'_> {}

impl fmt::Display for Vertex<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.instance() {
            "" => out.write_str(&self.name()),
            instance => write!(out, "{} ({instance})", self.name()),
        }
    }
}

impl fmt::Debug for Vertex<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Vertex({:?})", self.to_string())
    }
}
