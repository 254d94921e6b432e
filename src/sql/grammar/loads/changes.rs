//! The clauses that make an INSERT, UPDATE, DELETE or MERGE write more than the columns of its table.

use sqlparser::ast::Statement;
use sqlparser::parser::Parser;

use super::tree::{LoggedChange, Transfer};
use super::words::{Parsed, parse_anew};
use crate::sql::Language;
use crate::sql::grammar::words::Words;
use crate::sql::grammar::{self, Syntax};

pub(super) fn evolving_merge(parser: &mut Parser<'_>) -> Parsed<Option<Syntax>> {
    if !parser.sees("MERGE WITH SCHEMA EVOLUTION") {
        return Ok(None);
    }
    let first = parser.next_token();
    _ = parser.takes("WITH SCHEMA EVOLUTION");
    Ok(Some(Transfer::EvolvingMerge(Statement::Merge(parser.parse_merge(first)?)).into()))
}

/// `change LOG ERRORS INTO log (tag) REJECT LIMIT 10`. `None` leaves the parser where it was.
pub(super) fn logged_change(parser: &mut Parser<'_>, language: Language) -> Parsed<Option<Syntax>> {
    if !parser.sees("INSERT|UPDATE|DELETE|MERGE") {
        return Ok(None);
    }
    let start = parser.index();
    while !parser.is_at_end() && !parser.sees("LOG ERRORS INTO|REJECT|(|end") {
        parser.skip_item();
    }
    let end = parser.index();
    if !parser.takes("LOG ERRORS") {
        parser.rewind(start);
        return Ok(None);
    }
    let tokens = (start..end).map(|at| parser.token_at(at).clone()).collect();
    let Syntax::Standard(change) = parse_anew(tokens, language, |head| grammar::statement(head, language))?
    else {
        return parser.expected_ref("LOG ERRORS after a change to one table", parser.token_at(end));
    };
    let log = if parser.takes("INTO") { Some(parser.parse_object_name(false)?) } else { None };
    let tag = if parser.sees("(") { Some(parser.parse_parenthesized(Parser::parse_expr)?) } else { None };
    _ = parser.takes("REJECT LIMIT number|UNLIMITED");
    Ok(Some(Transfer::LoggedChange(LoggedChange { change, log, tag }).into()))
}
