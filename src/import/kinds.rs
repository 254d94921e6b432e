//! Keeps the documents of an import from giving one relation two kinds, which a merge would refuse.
//!
//! A migration may turn a table into a view. No document then states either kind, so that each also merges
//! with the results of earlier nights.

use foldhash::HashMap;

use crate::diagnostic::DiagnosticCode;
use crate::model::*;
use crate::registry::{CodeSet, DiagnosticSeverity, EndpointKind};
use crate::validate::with_decoded;

/// The lasting relations to which one document gives a specific kind.
#[derive(Clone, Default)]
pub(crate) struct KindClaims(Vec<(Id, EndpointKind)>);

impl KindClaims {
    pub(crate) fn of(index: &Index<'_, '_>) -> Self {
        let is_specific = |endpoint: &&Endpoint<'_>| {
            matches!(endpoint.home, Home::System { .. }) && endpoint.kind != EndpointKind::Relation
        };
        let specific = index.document.endpoints.iter().filter(is_specific);
        Self(specific.filter_map(|relation| Some((relation.id?, relation.kind))).collect())
    }

    pub(crate) fn in_bytes(document: &[u8]) -> Self {
        with_decoded(document, Self::of).unwrap_or_default()
    }
}

/// The relations that are given several kinds, with those kinds.
pub(crate) struct ContestedKinds(HashMap<Id, CodeSet<EndpointKind>>);

impl ContestedKinds {
    pub(crate) fn among<'c>(claims: impl IntoIterator<Item = &'c KindClaims>) -> Self {
        let mut kinds = HashMap::default();
        for &(relation, kind) in claims.into_iter().flat_map(|claims| &claims.0) {
            let known = kinds.entry(relation).or_insert(CodeSet::EMPTY);
            *known = known.union(CodeSet::of(kind));
        }
        kinds.retain(|_, kinds| kinds.iter().count() > 1);
        Self(kinds)
    }

    pub(crate) fn concern(&self, claims: &KindClaims) -> bool {
        claims.0.iter().any(|(relation, _)| self.0.contains_key(relation))
    }

    /// The document with RELATION for each contested kind, and a diagnostic that says why.
    pub(crate) fn settle(&self, document: Vec<u8>) -> Vec<u8> {
        let settled = with_decoded(&document, |index| {
            let mut messages = Vec::new();
            let mut endpoints = index.document.endpoints.clone();
            for relation in endpoints.iter_mut().filter(|endpoint| endpoint.kind != EndpointKind::Relation) {
                let Some(kinds) = relation.id.and_then(|id| self.0.get(&id)) else { continue };
                let kinds: Vec<_> = kinds.iter().map(EndpointKind::as_str).collect();
                let name = index.endpoint_name(relation.reference);
                let (own, all) = (relation.kind, kinds.join(", "));
                messages
                    .push(format!("{name} has the kind {own} here, but the import has it as each of {all}."));
                relation.kind = EndpointKind::Relation;
            }
            let mut settled = Document { endpoints, ..index.document.clone() };
            // The importers number from 0 without gaps. A diagnostic without a subject is part of no unit.
            let diagnostics =
                messages.iter().zip(index.object_count() as Ref..).map(|(message, reference)| Diagnostic {
                    reference,
                    subject: None,
                    code: DiagnosticCode::KindChanged.as_str(),
                    severity: DiagnosticSeverity::Info,
                    message,
                    span: None,
                });
            settled.diagnostics.extend(diagnostics);
            render::to_bytes(&settled, &|reference| reference)
        });
        settled.unwrap_or(document)
    }
}
