//! The explain graph: its links and columns, and its fold against the occurrences.

use std::fmt::Display;
use std::ops::Range;

use smallvec::SmallVec;

use super::{References, Semantic, flows};
use crate::finding::Findings;
use crate::model::*;
use crate::registry::Operator;
use crate::registry::codes::Code;
use crate::validate::At;
use crate::validate::passes::{Marks, check_shares};

pub(super) fn check(stage: &Semantic<'_, '_, '_>, findings: &mut Findings) {
    let index = stage.index;
    if index.document.nodes.is_empty() {
        return;
    }
    let unfoldable = Marks::new(index.document.statements.len());
    let check = |share, findings: &mut Findings| nodes(index, share, &unfoldable, findings);
    check_shares(index.shares.finer(2), index.document.nodes.len(), findings, &check);
    if let Some(fold) = &stage.validator.fold
        && stage.references == References::Sound
    {
        flows::check(index, fold.as_ref(), &unfoldable, findings);
    }
}

/// Also marks each statement that has a node which a fold could not follow.
fn nodes(index: &Index<'_, '_>, share: Range<usize>, unfoldable: &Marks, findings: &mut Findings) {
    // For each input of a node, how many columns it has, or `None` if its reference is broken.
    let mut widths = SmallVec::<[_; 8]>::new();
    for (at, node) in index.each_in::<Node>(share) {
        let at = At(Section::Nodes, at);
        let mut is_sound = true;
        widths.clear();
        widths.extend(node.inputs.iter().map(|&input| {
            let input = index.get::<Node>(input)?;
            is_sound &= input.statement == node.statement;
            Some(input.columns.len() as u64)
        }));
        let widths = &widths[..];
        let fits = |link: &Link| match usize::try_from(link.input).ok().and_then(|input| widths.get(input)) {
            Some(width) => width.is_none_or(|width| link.column < width),
            None => false,
        };
        if !node.rows.iter().all(fits) || !node.columns.iter().all(|column| column.from.iter().all(fits)) {
            is_sound = false;
            report_links(node.rows, widths, at.member("rows"), findings);
            for (ordinal, column) in node.columns.iter().enumerate() {
                report_links(
                    column.from,
                    widths,
                    at.member(format_args!("columns/{ordinal}/from")),
                    findings,
                );
            }
        }
        if !is_sound && let Some(statement) = index.find::<Statement>(node.statement) {
            unfoldable.set(statement);
        }
        if node.op == Operator::SetOp {
            set_operation(at, node.columns.len() as u64, widths, findings);
        }
        column_owners(index, at, node, findings);
    }
}

/// `widths` has the column count of each input that can be followed.
#[cold]
fn report_links(links: &[Link], widths: &[Option<u64>], pointer: impl Display, findings: &mut Findings) {
    for (position, &Link { input, column, .. }) in links.iter().enumerate() {
        let message = match usize::try_from(input).ok().and_then(|input| widths.get(input)) {
            None => format!("the link names input {input}, but the node has {}", widths.len()),
            Some(&Some(width)) if column >= width => {
                format!("the link names column {column} of input {input}, which has {width}")
            }
            Some(_) => continue,
        };
        findings.add(Code::SemanticColumnOrdinal, format_args!("{pointer}/{position}"), message);
    }
}

fn set_operation(at: At, own_width: u64, widths: &[Option<u64>], findings: &mut Findings) {
    for (position, width) in widths.iter().enumerate() {
        if let Some(width) = width.filter(|&width| width != own_width) {
            let message = format_args!("the SET_OP has {own_width} columns, but this input has {width}");
            findings.add(Code::SemanticColumnOrdinal, at.member(format_args!("inputs/{position}")), message);
        }
    }
}

fn column_owners(index: &Index<'_, '_>, at: At, node: &Node<'_>, findings: &mut Findings) {
    let Some(relation) = node.relation.filter(|&relation| index.relation(relation).is_some()) else { return };
    for (ordinal, column) in node.columns.iter().enumerate() {
        if let Some(endpoint) = column.endpoint
            && index.root(endpoint).is_some_and(|root| root.reference != relation)
            && index.column(endpoint).is_some()
        {
            let message =
                format_args!("expected a column of {}, found {}", index.name(relation), index.name(endpoint));
            findings.add(
                Code::SemanticColumnOwner,
                at.member(format_args!("columns/{ordinal}/endpoint")),
                message,
            );
        }
    }
}
