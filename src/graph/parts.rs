//! The plain values that a graph is made of.

use std::fmt;

use crate::model::{Id, Unit, names};
use crate::registry::{Dialect, EndpointKind, FactKind, Proof, Role};

pub(crate) type NodeIndex = u32;

pub(crate) struct Relation {
    pub dialect: &'static Dialect,
    /// For a scoped relation, the name of its unit.
    pub instance: String,
    pub keys: Box<[Box<str>]>,
    pub kind: EndpointKind,
    /// Some document has it from an event.
    pub is_reported: bool,
    /// Some document has it from anything else, such as SQL.
    pub is_analysed: bool,
    /// It is the result of an ephemeral dbt model.
    pub is_ephemeral: bool,
}

impl Relation {
    pub(crate) fn name(&self) -> String {
        names::join_keys(self.keys.iter().map(|key| &**key))
    }
}

/// A relation, or a column at any depth.
pub(crate) struct GraphNode {
    pub id: Id,
    /// The node of its relation, which is its own if it is one.
    pub root: NodeIndex,
    pub owner: Option<NodeIndex>,
    /// What makes it the same node in every document. Except below a query's result, that is its id.
    pub key: Id,
    /// The index of its relation.
    pub(super) relation: u32,
}

/// The file, model or job that states an edge. It displays as `namespace:name`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct UnitName {
    /// The namespace of a NAMED unit.
    pub namespace: Option<String>,
    /// Its name, or for any other unit a label.
    pub name: String,
}

impl UnitName {
    pub(super) fn of(unit: &Unit<'_>) -> Self {
        Self {
            namespace: unit.namespace.map(str::to_owned),
            name: unit.name.map_or_else(|| unit.label(), str::to_owned),
        }
    }
}

impl fmt::Display for UnitName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(out, "{namespace}:{}", self.name),
            None => out.write_str(&self.name),
        }
    }
}

/// What one occurrence says, without its evidence. An edge is all the claims of one fact.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Claim {
    pub source: NodeIndex,
    pub target: NodeIndex,
    pub kind: FactKind,
    pub role: Role,
    pub proof: Proof,
    pub masking: bool,
    /// The index of the unit that makes it.
    pub unit: u32,
}
