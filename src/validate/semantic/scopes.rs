//! PATH-V1, and how joins decide a FROM item's rows.

use super::Semantic;
use crate::finding::Findings;
use crate::json::Quoted;
use crate::model::*;
use crate::registry::codes::Code;
use crate::registry::{Join, is_plain_number};
use crate::validate::At;
use crate::validate::passes::check_each;

pub(super) fn check(&Semantic { index, .. }: &Semantic<'_, '_, '_>, findings: &mut Findings) {
    check_each::<Scope>(index, findings, |position, scope, findings| {
        let at = At(Section::Scopes, position);
        if let Some(expected) = path_fault(scope, index.parent(position)) {
            let message = format_args!("expected {expected}, found the path {}", Quoted(scope.path));
            findings.add(Code::SemanticPathNesting, at.member("path"), message);
        }
        if let Some(first) = scope.from_items.first().filter(|first| first.join != Join::None) {
            let message = format_args!("expected the join NONE on the first FROM item, found {}", first.join);
            findings.add(Code::SemanticRowPropagation, at.member("fromItems/0/join"), message);
        }
        let mut later_joins = LaterJoins::default();
        for (ordinal, item) in scope.from_items.iter().enumerate().rev() {
            let expected = later_joins.implied_rows(item);
            if item.rows != expected {
                let name = index.name(item.source);
                let message =
                    format_args!("the joins make the rows of {name} {expected}, found {}", item.rows);
                findings.add(
                    Code::SemanticRowPropagation,
                    at.member(format_args!("fromItems/{ordinal}/rows")),
                    message,
                );
            }
        }
    });
}

/// What the path should have been, if it is wrong. `parent` is `None` for a broken reference too.
fn path_fault(scope: &Scope<'_>, parent: Option<&Scope<'_>>) -> Option<String> {
    if !scope.path.split('/').all(is_step) {
        return Some("steps such as cte[1] joined by /".to_owned());
    }
    let prefix = scope.path.rsplit_once('/').map(|(prefix, _)| prefix);
    match parent {
        Some(parent) if prefix != Some(parent.path) => {
            Some(format!("the parent's path {} and one step more", Quoted(parent.path)))
        }
        None if scope.parent.is_none() && prefix.is_some() => {
            Some("one step, as the scope has no parent".to_owned())
        }
        _ => None,
    }
}

fn is_step(step: &str) -> bool {
    let word_length = step.bytes().take_while(u8::is_ascii_lowercase).count();
    let number = step[word_length..].strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    word_length > 0 && number.is_some_and(is_plain_number)
}
