//! The REFERENCE stage: refs are distinct, and references name objects of the right kind.

use std::fmt::{self, Display};

use super::At;
use super::passes::check_shares;
use crate::finding::Findings;
use crate::model::index::for_each_ref;
use crate::model::*;
use crate::registry::codes::Code;

/// What a reference may name.
#[derive(Clone, Copy)]
enum RefTarget {
    Context,
    Unit,
    Statement,
    Scope,
    Endpoint,
    Relation,
    Column,
    Fact,
    Occurrence,
    Node,
}

impl RefTarget {
    #[inline(always)]
    fn fits(self, index: &Index<'_, '_>, reference: Ref) -> bool {
        match self {
            Self::Context => index.find::<Context>(reference).is_some(),
            Self::Unit => index.find::<Unit>(reference).is_some(),
            Self::Statement => index.find::<Statement>(reference).is_some(),
            Self::Scope => index.find::<Scope>(reference).is_some(),
            Self::Endpoint => index.find::<Endpoint>(reference).is_some(),
            Self::Relation => index.relation(reference).is_some(),
            Self::Column => index.column(reference).is_some(),
            Self::Fact => index.find::<Fact>(reference).is_some(),
            Self::Occurrence => index.find::<Occurrence>(reference).is_some(),
            Self::Node => index.find::<Node>(reference).is_some(),
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Context => "a context",
            Self::Unit => "a unit",
            Self::Statement => "a statement",
            Self::Scope => "a scope",
            Self::Endpoint => "a relation or a column",
            Self::Relation => "a relation",
            Self::Column => "a column",
            Self::Fact => "a fact",
            Self::Occurrence => "an occurrence",
            Self::Node => "a node",
        }
    }
}

pub(super) fn check(index: &Index<'_, '_>, findings: &mut Findings) {
    if index.has_duplicate_refs {
        duplicates(index, findings);
    }
    targets(index, findings);
    for &(section, at) in &index.cycles {
        let member = if section == Section::Scopes { "parent" } else { "owner" };
        let reference = index.reference_at(section, at);
        let message = format_args!("the chain of `{member}` references from ref {reference} returns to it");
        findings.add(Code::RefOwnerCycle, At(section, at).member(member), message);
    }
}

fn duplicates(index: &Index<'_, '_>, findings: &mut Findings) {
    for_each_ref(index.document, |reference, position| {
        let (section, at) = index.at_position(position as usize);
        if let Some((first_section, first)) = index.locate(reference).filter(|&first| first != (section, at))
        {
            let message = format_args!("ref {reference} is already that of {}", At(first_section, first));
            findings.add(Code::RefDuplicate, At(section, at).member("ref"), message);
        }
    });
}

struct ReferenceCheck<'c, 'd, 'a> {
    index: &'c Index<'d, 'a>,
    findings: &'c mut Findings,
}

impl ReferenceCheck<'_, '_, '_> {
    /// `allowed` has the most common target first, and only that one is tried inline.
    #[inline(always)]
    fn expect(
        &mut self,
        at: At,
        member: impl Display,
        reference: impl Into<Option<Ref>>,
        allowed: &[RefTarget],
    ) {
        if let Some(reference) = reference.into()
            && !allowed[0].fits(self.index, reference)
        {
            self.try_others(&at.member(member), reference, allowed);
        }
    }

    /// Reports a reference that fits none of the less common targets either.
    #[cold]
    fn try_others(&mut self, pointer: &dyn Display, reference: Ref, allowed: &[RefTarget]) {
        if allowed[1..].iter().any(|target| target.fits(self.index, reference)) {
            return;
        }
        let expected = fmt::from_fn(|out| {
            out.write_str(&allowed.iter().map(|target| target.noun()).collect::<Vec<_>>().join(" or "))
        });
        let Some((section, at)) = self.index.locate(reference) else {
            let message = format_args!("expected {expected}, but no object has ref {reference}");
            return self.findings.add(Code::RefDangling, pointer, message);
        };
        let name = self.index.name(reference);
        let place = At(section, at);
        let message = format_args!("expected {expected}, but ref {reference} is {name} at {place}");
        self.findings.add(Code::RefWrongTarget, pointer, message);
    }

    fn node(&mut self, at: At, node: &Node<'_>) {
        self.expect(at, "statement", node.statement, &[RefTarget::Statement]);
        self.expect(at, "scope", node.scope, &[RefTarget::Scope]);
        self.expect(at, "relation", node.relation, &[RefTarget::Relation]);
        for (position, &input) in node.inputs.iter().enumerate() {
            self.expect(at, format_args!("inputs/{position}"), input, &[RefTarget::Node]);
        }
        for (ordinal, column) in node.columns.iter().enumerate() {
            self.expect(
                at,
                format_args!("columns/{ordinal}/endpoint"),
                column.endpoint,
                &[RefTarget::Column],
            );
        }
    }
}

/// Runs `check` on every object of a section, even on one whose ref is a duplicate.
#[inline]
fn check_all<'d, 'a, T: Object<'a> + 'd>(
    index: &Index<'d, 'a>,
    findings: &mut Findings,
    check: impl Fn(&mut ReferenceCheck<'_, 'd, 'a>, At, &T) + Sync,
) {
    let objects = T::all(index.document);
    check_shares(index.shares, objects.len(), findings, &|share, findings| {
        let mut references = ReferenceCheck { index, findings };
        for (at, object) in share.clone().zip(&objects[share]) {
            check(&mut references, At(T::SECTION, at), object);
        }
    });
}

fn targets(index: &Index<'_, '_>, findings: &mut Findings) {
    check_all::<Unit>(index, findings, |check, at, unit| {
        check.expect(at, "context", unit.context, &[RefTarget::Context]);
    });
    check_all::<Statement>(index, findings, |check, at, statement| {
        check.expect(at, "unit", statement.unit, &[RefTarget::Unit]);
    });
    check_all::<Scope>(index, findings, |check, at, scope| {
        check.expect(at, "statement", scope.statement, &[RefTarget::Statement]);
        check.expect(at, "parent", scope.parent, &[RefTarget::Scope]);
        for (ordinal, item) in scope.from_items.iter().enumerate() {
            check.expect(
                at,
                format_args!("fromItems/{ordinal}/source"),
                item.source,
                &[RefTarget::Relation, RefTarget::Scope],
            );
        }
    });
    check_all::<Endpoint>(index, findings, |check, at, endpoint| match endpoint.home {
        Home::System { .. } => {}
        Home::Statement(statement) => check.expect(at, "statement", statement, &[RefTarget::Statement]),
        Home::Owner(owner) => check.expect(at, "owner", owner, &[RefTarget::Endpoint]),
    });
    check_all::<Fact>(index, findings, |check, at, fact| {
        check.expect(at, "source", fact.source, &[RefTarget::Endpoint]);
        check.expect(at, "target", fact.target, &[RefTarget::Endpoint]);
    });
    check_all::<Occurrence>(index, findings, |check, at, occurrence| {
        check.expect(at, "fact", occurrence.fact, &[RefTarget::Fact]);
        check.expect(at, "statement", occurrence.statement, &[RefTarget::Statement]);
        check.expect(at, "scope", occurrence.scope, &[RefTarget::Scope]);
    });
    check_all::<Write>(index, findings, |check, at, write| {
        check.expect(at, "statement", write.statement, &[RefTarget::Statement]);
        check.expect(at, "target", write.target, &[RefTarget::Relation]);
    });
    check_all::<Diagnostic>(index, findings, |check, at, diagnostic| {
        check.expect(at, "subject", diagnostic.subject, &[RefTarget::Unit, RefTarget::Statement]);
    });
    check_all::<Node>(index, findings, |check, at, node| {
        check.node(at, node);
    });
    check_all::<Annotation>(index, findings, |check, at, annotation| {
        let subjects = [
            RefTarget::Unit,
            RefTarget::Statement,
            RefTarget::Occurrence,
            RefTarget::Endpoint,
            RefTarget::Fact,
        ];
        check.expect(at, "subject", annotation.subject, &subjects);
    });
}
