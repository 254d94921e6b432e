//! One valid input as the merge sees it: who owns each object, and by what identity the rest are shared.

use crate::model::identity::Identified;
use crate::model::render::{Refs, Render};
use crate::model::*;

/// Stands for an object that nothing in the result refers to. If it were written, validation would refuse it.
pub(super) const UNUSED_REF: Ref = Ref::MAX;

pub(super) struct InputView<'v, 'd, 'a> {
    pub index: &'v Index<'d, 'a>,
    pub input: usize,
    /// The leaf of the reduce tree that has this input.
    pub leaf: usize,
    /// For each unit its *key*, by which copies are matched: the hash of its id and its context's id.
    pub unit_keys: Vec<Id>,
}

impl<'v, 'd, 'a> InputView<'v, 'd, 'a> {
    pub(super) fn new(index: &'v Index<'d, 'a>, input: usize, leaf: usize) -> Self {
        let key = |unit: &Unit<'_>| match (unit.id, index.get::<Context>(unit.context)) {
            (Some(id), Some(context)) => Id::of([id.0, context.id.0].as_flattened()),
            _ => local_identity(input, unit.reference),
        };
        Self { index, input, leaf, unit_keys: index.document.units.iter().map(key).collect() }
    }

    fn unit_of(&self, statement: Ref) -> Option<usize> {
        self.index.find::<Unit>(self.index.get::<Statement>(statement)?.unit)
    }

    /// The index of the unit that is, or owns, the subject of a diagnostic or annotation.
    fn unit_about(&self, subject: Ref) -> Option<usize> {
        match self.index.locate(subject)? {
            (Section::Units, unit) => Some(unit),
            (section, at) => self.owner(section, at),
        }
    }

    /// The index of the unit that owns an object.
    #[inline]
    pub(super) fn owner(&self, section: Section, at: usize) -> Option<usize> {
        let document = self.index.document;
        match section {
            Section::Contexts | Section::Units | Section::Endpoints | Section::Facts => None,
            Section::Statements => self.index.find::<Unit>(document.statements[at].unit),
            Section::Scopes => self.unit_of(document.scopes[at].statement),
            Section::Occurrences => self.unit_of(document.occurrences[at].statement),
            Section::Writes => self.unit_of(document.writes[at].statement),
            Section::Nodes => self.unit_of(document.nodes[at].statement),
            Section::Diagnostics => self.unit_about(document.diagnostics[at].subject?),
            Section::Annotations => self.unit_about(document.annotations[at].subject),
        }
    }

    /// The index of the unit that declares a scoped relation, or the relation of a column.
    pub(super) fn declarer(&self, endpoint: Ref) -> Option<usize> {
        self.index.find::<Unit>(self.index.declaring_unit(endpoint)??.reference)
    }

    /// Calls `visit` with each reference of an object that may name a context, an endpoint or a fact.
    #[inline]
    pub(super) fn shared_references(&self, position: usize, mut visit: impl FnMut(Ref)) {
        let index = self.index;
        let document = index.document;
        let (section, at) = index.at_position(position);
        match section {
            Section::Contexts | Section::Statements | Section::Diagnostics => {}
            Section::Units => visit(document.units[at].context),
            Section::Scopes => {
                for item in document.scopes[at].from_items {
                    visit(item.source);
                }
            }
            Section::Endpoints => document.endpoints[at].owner().into_iter().for_each(visit),
            Section::Facts => {
                [document.facts[at].source, document.facts[at].target].into_iter().for_each(visit)
            }
            Section::Occurrences => visit(document.occurrences[at].fact),
            Section::Writes => visit(document.writes[at].target),
            Section::Nodes => {
                let node = &document.nodes[at];
                node.columns.iter().filter_map(|column| column.endpoint).chain(node.relation).for_each(visit);
            }
            Section::Annotations => visit(document.annotations[at].subject),
        }
    }

    /// What stands for an object wherever it is referred to. For one that no unit owns, it is also
    /// what the object merges by.
    #[inline]
    pub(super) fn identity(&self, section: Section, at: usize) -> Id {
        let document = self.index.document;
        let declared =
            |id: Option<Id>, reference| id.unwrap_or_else(|| local_identity(self.input, reference));
        match section {
            Section::Contexts => document.contexts[at].id,
            Section::Units => self.unit_keys[at],
            Section::Endpoints => declared(document.endpoints[at].id, document.endpoints[at].reference),
            Section::Facts => declared(document.facts[at].id, document.facts[at].reference),
            Section::Occurrences => declared(document.occurrences[at].id, document.occurrences[at].reference),
            _ => self.derived_identity(section, at),
        }
    }

    fn derived_identity(&self, section: Section, at: usize) -> Id {
        let document = self.index.document;
        // A statement, scope or node is known by what holds it, and by its ordinal or path there.
        let position = |holder: Ref, place: &[u8]| {
            Id::of(&[&self.identity_of(holder).0[..], &[section as u8], place].concat())
        };
        match section {
            Section::Statements => {
                position(document.statements[at].unit, &document.statements[at].ordinal.to_le_bytes())
            }
            Section::Scopes => position(document.scopes[at].statement, document.scopes[at].path.as_bytes()),
            Section::Nodes => {
                position(document.nodes[at].statement, &document.nodes[at].ordinal.to_le_bytes())
            }
            Section::Annotations if self.is_local(document.annotations[at].subject) => {
                local_identity(self.input, document.annotations[at].reference)
            }
            _ => self.content(section, at, &mut Vec::new(), |reference| self.identity_of(reference)),
        }
    }

    pub(super) fn identity_of(&self, reference: Ref) -> Id {
        self.index.locate(reference).map(|(section, at)| self.identity(section, at)).unwrap_or_default()
    }

    fn is_local(&self, subject: Ref) -> bool {
        self.index.get::<Endpoint>(subject).is_some_and(|endpoint| endpoint.id().is_none())
            || self.index.get::<Fact>(subject).is_some_and(|fact| fact.id().is_none())
    }

    /// The hash of an object without its ref, and with identities in place of its references.
    pub(super) fn content(
        &self,
        section: Section,
        at: usize,
        buffer: &mut Vec<u8>,
        identity: impl Fn(Ref) -> Id,
    ) -> Id {
        struct Identities<F> {
            own_ref: Ref,
            identity: F,
        }

        impl<F: Fn(Ref) -> Id> Refs for Identities<F> {
            fn write(&self, out: &mut Vec<u8>, reference: Ref) {
                let identity =
                    if reference == self.own_ref { Id::default() } else { (self.identity)(reference) };
                out.extend_from_slice(&identity.0);
            }
        }

        buffer.clear();
        with_section!(self.index.document, section, |objects| {
            objects[at].render(buffer, &Identities { own_ref: objects[at].reference, identity });
        });
        Id::of(buffer)
    }
}

/// Stands in for the id of a document-local object, and is never met in another input.
fn local_identity(input: usize, reference: Ref) -> Id {
    Id::of([*b"local-v1", (input as u64).to_le_bytes(), reference.to_le_bytes()].as_flattened())
}
