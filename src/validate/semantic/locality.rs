//! What belongs to one document, unit or statement stays there.

use std::fmt::Display;
use std::hash::Hash;

use super::Semantic;
use crate::finding::Findings;
use crate::model::identity::Identified;
use crate::model::*;
use crate::parallel::{RepeatSearch, Shares};
use crate::registry::UnitKind;
use crate::registry::codes::Code;
use crate::validate::At;
use crate::validate::passes::check_each;

/// An object has an id exactly if it is not document-local.
pub(super) fn ids(&Semantic { index, .. }: &Semantic<'_, '_, '_>, findings: &mut Findings) {
    let has_local_unit = index.shares.any_item(&index.document.units, |unit| unit.kind == UnitKind::Local);
    ids_of::<Unit>(index, has_local_unit, findings);
    ids_of::<Endpoint>(index, has_local_unit, findings);
    ids_of::<Fact>(index, has_local_unit, findings);
    ids_of::<Occurrence>(index, has_local_unit, findings);
}

fn ids_of<'d, 'a, T: Identified<'a> + 'd>(
    index: &Index<'d, 'a>,
    has_local_unit: bool,
    findings: &mut Findings,
) {
    check_each::<T>(index, findings, |at, object, findings| {
        // Without a LOCAL unit nothing is document-local, so only a missing id can be wrong.
        if !has_local_unit && object.id().is_some() {
            return;
        }
        let problem = match (object.is_local(index), object.id()) {
            (Some(true), Some(_)) => "is document-local, but has an id",
            (Some(false), None) => "is not document-local, but has no id",
            _ => return,
        };
        let message = format_args!(
            "{} {problem}; `sqllr-batch fmt --fix-ids` mends that",
            index.name(object.reference())
        );
        findings.add(Code::SemanticLocalIdentity, At(T::SECTION, at), message);
    });
}

/// No statement uses another's scopes or nodes, or the scoped relations of another unit.
pub(super) fn foreign_references(&Semantic { index, .. }: &Semantic<'_, '_, '_>, findings: &mut Findings) {
    let has_scoped_relations = index
        .shares
        .any_item(&index.document.endpoints, |endpoint| matches!(endpoint.home, Home::Statement(_)));
    check_each::<Scope>(index, findings, |position, scope, findings| {
        let mut uses = UseCheck { index, findings, has_scoped_relations };
        let at = At(Section::Scopes, position);
        let statement = scope.statement;
        uses.scope(at.member("parent"), statement, index.parent(position).map(|parent| parent.reference));
        for (ordinal, item) in scope.from_items.iter().enumerate() {
            let member = format_args!("fromItems/{ordinal}/source");
            uses.scope(at.member(member), statement, Some(item.source));
            uses.endpoint(at.member(member), statement, || index.relation(item.source));
        }
    });
    check_each::<Occurrence>(index, findings, |at, occurrence, findings| {
        let mut uses = UseCheck { index, findings, has_scoped_relations };
        let at = At(Section::Occurrences, at);
        let statement = occurrence.statement;
        uses.scope(at.member("scope"), statement, occurrence.scope);
        uses.endpoint(at.member("fact"), statement, || index.get(index.get::<Fact>(occurrence.fact)?.source));
        uses.endpoint(at.member("fact"), statement, || index.get(index.get::<Fact>(occurrence.fact)?.target));
    });
    check_each::<Write>(index, findings, |at, write, findings| {
        let mut uses = UseCheck { index, findings, has_scoped_relations };
        uses.endpoint(At(Section::Writes, at).member("target"), write.statement, || {
            index.relation(write.target)
        });
    });
    check_each::<Node>(index, findings, |at, node, findings| {
        let mut uses = UseCheck { index, findings, has_scoped_relations };
        let at = At(Section::Nodes, at);
        let statement = node.statement;
        uses.scope(at.member("scope"), statement, node.scope);
        uses.endpoint(at.member("relation"), statement, || index.relation(node.relation?));
        for (position, &input) in node.inputs.iter().enumerate() {
            if let Some(input) = index.get::<Node>(input) {
                let member = format_args!("inputs/{position}");
                uses.require_own(at.member(member), statement, input.reference, input.statement);
            }
        }
        if !has_scoped_relations {
            return;
        }
        for (ordinal, column) in node.columns.iter().enumerate() {
            uses.endpoint(at.member(format_args!("columns/{ordinal}/endpoint")), statement, || {
                index.column(column.endpoint?)
            });
        }
    });
}

/// Checks what a statement, called the user, refers to.
struct UseCheck<'c, 'd, 'a> {
    index: &'c Index<'d, 'a>,
    findings: &'c mut Findings,
    has_scoped_relations: bool,
}

impl<'d, 'a> UseCheck<'_, 'd, 'a> {
    #[inline]
    fn scope(&mut self, pointer: impl Display, user: Ref, scope: Option<Ref>) {
        if let Some(scope) = scope.and_then(|scope| self.index.get::<Scope>(scope)) {
            self.require_own(pointer, user, scope.reference, scope.statement);
        }
    }

    /// `part` is a scope or a node, and `owner` the statement that it belongs to. That must be the user.
    #[inline]
    fn require_own(&mut self, pointer: impl Display, user: Ref, part: Ref, owner: Ref) {
        let index = self.index;
        let is_statement = |reference| index.find::<Statement>(reference).is_some();
        if owner != user && is_statement(owner) && is_statement(user) {
            let message = format_args!(
                "{} belongs to {}, not to {}",
                index.name(part),
                index.name(owner),
                index.name(user)
            );
            self.findings.add(Code::SemanticForeignReference, pointer, message);
        }
    }

    /// A scoped relation and its columns may be used only in the unit that declares it. Most documents have
    /// none, so the endpoint is looked up only if need be.
    #[inline]
    fn endpoint(
        &mut self,
        pointer: impl Display,
        user: Ref,
        endpoint: impl FnOnce() -> Option<&'d Endpoint<'a>>,
    ) {
        let index = self.index;
        if self.has_scoped_relations
            && let Some(endpoint) = endpoint()
            && let Some(Some(home)) = index.declaring_unit(endpoint.reference)
            && index.unit_of(user).is_some_and(|unit| unit.reference != home.reference)
        {
            let name = index.name(endpoint.reference);
            let home = index.name(home.reference);
            let user = index.name(user);
            let message = format_args!("{name} is known only in {home}, but {user} uses it");
            self.findings.add(Code::SemanticForeignReference, pointer, message);
        }
    }
}

/// No two statements of a unit, and no two scopes or nodes of a statement, claim the same position.
pub(super) fn positions(&Semantic { index, .. }: &Semantic<'_, '_, '_>, findings: &mut Findings) {
    let statement = |reference| index.find::<Statement>(reference);
    distinct(
        index,
        "ordinal",
        |each: &Statement| Some((index.find::<Unit>(each.unit)?, each.ordinal)),
        findings,
    );
    distinct(index, "path", |each: &Scope<'_>| Some((statement(each.statement)?, each.path)), findings);
    distinct(index, "ordinal", |each: &Node<'_>| Some((statement(each.statement)?, each.ordinal)), findings);
}

fn distinct<'d, 'a, T: Object<'a> + 'd, K: Ord + Hash>(
    index: &Index<'d, 'a>,
    member: &str,
    position: impl Fn(&'d T) -> Option<K> + Sync,
    findings: &mut Findings,
) {
    let objects = T::all(index.document);
    // Each share starts with the last object of the one before.
    let is_out_of_order = index.shares.any(objects.len(), |share| {
        let positions = objects[share.start.saturating_sub(1)..share.end].iter().map(&position);
        !positions.is_sorted_by(|left, right| left.is_some() && left < right)
    });
    if !is_out_of_order {
        return;
    }
    if index.shares != Shares::Whole {
        let mut search = RepeatSearch::default();
        search.add(index.shares, objects, &position);
        if !search.may_have_repeats() {
            return;
        }
    }
    let mut positions = Vec::with_capacity(objects.len());
    positions.extend(index.each::<T>().filter_map(|(at, object)| Some((position(object)?, at))));
    positions.sort_unstable();
    for [(position, first), (next_position, second)] in positions.array_windows() {
        if position == next_position {
            let name = index.name(T::all(index.document)[*second].reference());
            let message = format_args!("{name} has the same {member} as {}", At(T::SECTION, *first));
            findings.add(Code::SemanticDuplicatePosition, At(T::SECTION, *second).member(member), message);
        }
    }
}
