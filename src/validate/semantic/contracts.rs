//! What the header, facts, declarations and evidence promise.

use super::{References, Semantic};
use crate::finding::Findings;
use crate::model::*;
use crate::registry::codes::Code;
use crate::registry::*;
use crate::validate::At;
use crate::validate::passes::{Marks, check_each};

/// The header tells the truth about the optional sections and the embedded texts.
pub(super) fn header(&Semantic { index, .. }: &Semantic<'_, '_, '_>, findings: &mut Findings) {
    let Document { header, sections_present, .. } = index.document;
    for section in Section::ALL {
        let Some(module) = section.module() else { continue };
        let key = section.key();
        let message = match (header.modules.contains(module), sections_present.contains(module)) {
            (true, false) => format!("the header lists {module}, but there is no section `{key}`"),
            (false, true) => format!("there is a section `{key}`, but the header does not list {module}"),
            _ => continue,
        };
        findings.add(Code::SemanticModulePresence, "/header/modules", message);
    }
    check_each::<Unit>(index, findings, |at, unit, findings| {
        let has = match (header.source_embedding, unit.text, unit.digest) {
            (SourceEmbedding::None, Some(_), _) => "has a text",
            (SourceEmbedding::All, None, Some(_)) => "has a digest and no text",
            _ => return,
        };
        let message = format_args!(
            "{} {has}, but `sourceEmbedding` is {}",
            index.name(unit.reference),
            header.source_embedding
        );
        findings.add(Code::SemanticSourceEmbedding, At(Section::Units, at), message);
    });
}

/// Each fact has an occurrence, and its ends and their roles fit its kind.
pub(super) fn facts(&Semantic { index, references, .. }: &Semantic<'_, '_, '_>, findings: &mut Findings) {
    let stated = Marks::new(index.document.facts.len());
    check_each::<Occurrence>(index, findings, |at, occurrence, findings| {
        let Some(fact) = index.find::<Fact>(occurrence.fact) else { return };
        stated.set(fact);
        let role = occurrence.role;
        let name = index.name(occurrence.fact);
        if role != Role::Unspecified && role.fact_kind() != index.document.facts[fact].kind {
            let message =
                format_args!("the role {role} needs a fact of the kind {}, found {name}", role.fact_kind());
            findings.add(Code::SemanticFactShape, At(Section::Occurrences, at).member("role"), message);
        }
    });
    check_each::<Fact>(index, findings, |at, fact, findings| {
        let name = index.name(fact.reference);
        let ends = [
            ("source", fact.source, fact.kind != FactKind::Depends),
            ("target", fact.target, fact.kind == FactKind::Direct),
        ];
        for (member, end, must_be_column) in ends {
            if must_be_column && index.relation(end).is_some() {
                let message = format_args!("expected a column as the {member} of {name}, found a relation");
                findings.add(Code::SemanticFactShape, At(Section::Facts, at).member(member), message);
            }
        }
        if references == References::Sound && !stated.is_set(at) {
            findings.add(
                Code::SemanticFactWithoutOccurrence,
                At(Section::Facts, at),
                format_args!("no occurrence states {name}"),
            );
        }
    });
}

/// A relation that has a kind, or is created, is known from more than its use.
pub(super) fn declarations(&Semantic { index, .. }: &Semantic<'_, '_, '_>, findings: &mut Findings) {
    check_each::<Endpoint>(index, findings, |at, endpoint, findings| {
        let is_specific =
            matches!(endpoint.home, Home::System { .. }) && endpoint.kind != EndpointKind::Relation;
        if is_specific && endpoint.bases == CodeSet::of(Basis::Usage) {
            let name = index.name(endpoint.reference);
            let message = format_args!("{name} has the kind {}, but its only basis is USAGE", endpoint.kind);
            findings.add(Code::SemanticDeclarationBasis, At(Section::Endpoints, at).member("bases"), message);
        }
    });
    check_each::<Write>(index, findings, |at, write, findings| {
        let is_undeclared = |target: &Endpoint<'_>| {
            !target.bases.contains(Basis::Ddl) && !target.bases.contains(Basis::Reported)
        };
        if write.mode == WriteMode::Create && index.relation(write.target).is_some_and(is_undeclared) {
            let message = format_args!(
                "{} is created, but has neither DDL nor REPORTED as a basis",
                index.name(write.target)
            );
            findings.add(Code::SemanticDeclarationBasis, At(Section::Writes, at).member("target"), message);
        }
    });
}

/// An occurrence's proof and binding fit each other, and its statement's coverage.
pub(super) fn evidence(&Semantic { index, .. }: &Semantic<'_, '_, '_>, findings: &mut Findings) {
    check_each::<Occurrence>(index, findings, |at, occurrence, findings| {
        let at = At(Section::Occurrences, at);
        let name = index.name(occurrence.reference);
        let binding = occurrence.binding;
        let coverage = index.get::<Statement>(occurrence.statement).map(|statement| statement.coverage);
        let statement = index.name(occurrence.statement);
        if binding != Binding::Bound && occurrence.proof == Proof::Proven {
            let message = format_args!("{name} is PROVEN, so expected the binding BOUND, found {binding}");
            findings.add(Code::SemanticProofContract, at.member("binding"), message);
        }
        if binding != Binding::Bound && coverage == Some(Coverage::Complete) {
            let message = format_args!("{name} is {binding}, but {statement} is COMPLETE");
            findings.add(Code::SemanticBindingContract, at.member("binding"), message);
        }
        if coverage == Some(Coverage::None) {
            findings.add(
                Code::SemanticCoverageContract,
                at,
                format_args!("{statement} has the coverage NONE, but has {name}"),
            );
        }
    });
}

/// A statement that is not COMPLETE has a diagnostic that says why.
pub(super) fn explained_gaps(
    &Semantic { index, references, .. }: &Semantic<'_, '_, '_>,
    findings: &mut Findings,
) {
    let is_incomplete = |statement: &Statement| statement.coverage != Coverage::Complete;
    if references == References::Broken || !index.shares.any_item(&index.document.statements, is_incomplete) {
        return;
    }
    let explained = Marks::new(index.document.statements.len());
    check_each::<Diagnostic>(index, findings, |_, diagnostic, _| {
        if let Some(statement) = diagnostic.subject.and_then(|subject| index.find::<Statement>(subject)) {
            explained.set(statement);
        }
    });
    check_each::<Statement>(index, findings, |at, statement, findings| {
        if is_incomplete(statement) && !explained.is_set(at) {
            let name = index.name(statement.reference);
            let message =
                format_args!("{name} has the coverage {}, but no diagnostic says why", statement.coverage);
            findings.add(
                Code::SemanticCoverageContract,
                At(Section::Statements, at).member("coverage"),
                message,
            );
        }
    });
}
