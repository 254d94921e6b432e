//! What the graph needs of one document, in a form that outlives the document's bytes.

use std::ops::Range;

use super::graph::{Flow, NodeIndex, Relation, UnitName};
use crate::document::identity::IdHasher;
use crate::document::*;
use crate::registry::{Dialect, EndpointKind, UnitKind};

pub(super) struct ExtractedNode {
    /// What the node is the same node by, across documents.
    pub key: Id,
    pub id: Id,
    pub place: Place,
}

pub(super) enum Place {
    Relation(Box<Relation>),
    /// The owner's index, which is lower, and the key's range in the text.
    Column(NodeIndex, Range<usize>),
}

/// What becomes of the results of LOCAL units, which have no id.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LocalResults {
    /// Each is a node of its own.
    Apart,
    /// They are known by their names, so that two graphs can be compared.
    ByName,
}

pub(crate) struct Extract {
    pub(super) nodes: Vec<ExtractedNode>,
    pub(super) text: String,
    pub(super) units: Vec<UnitName>,
    pub(super) flows: Vec<Flow>,
    pub(super) created_at: Option<String>,
}

impl Extract {
    /// `origin` tells this document's local objects from those of any other.
    pub(crate) fn of(index: &Index<'_, '_>, results: LocalResults, origin: impl Fn() -> String) -> Self {
        let document = index.document;
        let (created_at, units) = (
            document.header.created_at.map(str::to_owned),
            document.units.iter().map(UnitName::of).collect(),
        );
        let mut extract = Self {
            nodes: Vec::with_capacity(document.endpoints.len()),
            text: String::new(),
            units,
            flows: Vec::new(),
            created_at,
        };

        let owner =
            |at: usize| document.endpoints[at].owner().and_then(|owner| index.find::<Endpoint>(owner));
        let (mut nodes, mut chain) = (vec![NodeIndex::MAX; document.endpoints.len()], Vec::new());
        for start in 0..nodes.len() {
            chain.extend(
                std::iter::successors(Some(start), |&at| owner(at))
                    .take_while(|&at| nodes[at] == NodeIndex::MAX),
            );
            while let Some(at) = chain.pop() {
                nodes[at] = extract.nodes.len() as NodeIndex;
                extract.add_node(
                    index,
                    &document.endpoints[at],
                    owner(at).map(|owner| nodes[owner]),
                    results,
                    &origin,
                );
            }
        }
        let flow = |occurrence: &Occurrence| {
            let (fact, node) = (index.get::<Fact>(occurrence.fact)?, |reference| {
                Some(nodes[index.find::<Endpoint>(reference)?])
            });
            let unit = index.find::<Unit>(index.get::<Statement>(occurrence.statement)?.unit)? as u32;
            let Occurrence { role, proof, masking, .. } = *occurrence;
            Some(Flow {
                source: node(fact.source)?,
                target: node(fact.target)?,
                kind: fact.kind,
                role,
                proof,
                masking,
                unit,
            })
        };
        extract.flows.reserve_exact(document.occurrences.len());
        extract.flows.extend(document.occurrences.iter().filter_map(flow));
        extract
    }

    fn add_node(
        &mut self,
        index: &Index<'_, '_>,
        endpoint: &Endpoint<'_>,
        owner: Option<NodeIndex>,
        results: LocalResults,
        origin: impl Fn() -> String,
    ) {
        let id = endpoint
            .id
            .unwrap_or_else(|| Id::of(format!("local {} {}", endpoint.reference, origin()).as_bytes()));
        let (key, place) = match owner {
            Some(owner) => {
                let (name, start, holder) =
                    (endpoint.name[0].key, self.text.len(), &self.nodes[owner as usize]);
                self.text.push_str(name);
                (
                    if holder.key == holder.id { id } else { IdHasher::default().column(holder.key, name) },
                    Place::Column(owner, start..self.text.len()),
                )
            }
            None => {
                let unit = index.declaring_unit(endpoint.reference).flatten();
                let instance = match endpoint.home {
                    Home::System { instance, .. } => instance.to_owned(),
                    _ => unit.map(Unit::label).unwrap_or_default(),
                };
                // A result's id changes with its unit's text. Known by the unit's name, it stays one node.
                let is_named_result = endpoint.kind == EndpointKind::Result
                    && unit
                        .is_some_and(|unit| unit.kind != UnitKind::Local || results == LocalResults::ByName);
                let key = if is_named_result {
                    IdHasher::default().relation("generic", &instance, endpoint.name)
                } else {
                    id
                };
                let dialect = index
                    .dialect_of(endpoint.reference)
                    .filter(|_| !is_named_result)
                    .unwrap_or_else(Dialect::generic);
                let keys = endpoint.name.iter().map(|segment| segment.key.into()).collect();
                (key, Place::Relation(Box::new(Relation { dialect, instance, keys, kind: endpoint.kind })))
            }
        };
        self.nodes.push(ExtractedNode { key, id, place });
    }
}
