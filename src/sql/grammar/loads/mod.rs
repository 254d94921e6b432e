//! The statements that move data without being a plain INSERT: COPY, UNLOAD, LOAD DATA and their like.
//!
//! Each warehouse has dozens of options for them. Only those that bear on lineage are read.

mod alter;
mod changes;
mod copy;
mod inserts;
mod objects;
mod pipelines;
mod pivot;
mod rowset;
mod tree;
mod words;

use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, TokenWithSpan, Whitespace};

pub(in crate::sql) use self::pivot::PIVOT_GROUPS;
pub(in crate::sql) use self::tree::*;
use self::words::{Parsed, expect, place, skip_all};
use super::Syntax;
use crate::registry::WriteMode;
use crate::sql::grammar::words::{Words, is};
use crate::sql::{Capability, Language};

/// How the statements start that change tables.
const OPENINGS: [&str; 7] = [
    "ALTER|DROP|TRUNCATE TABLE|VIEW",
    "COPY name FROM|.|(",
    "COPY|INSERT|MERGE INTO",
    "CREATE OR|STAGE|STREAM|TABLE|TEMP|TEMPORARY|VIEW",
    "DELETE FROM",
    "UNLOAD (",
    "UPDATE name SET|.",
];

impl From<Transfer> for Syntax {
    fn from(transfer: Transfer) -> Self {
        Self::Transfer(Box::new(transfer))
    }
}

/// Respells the items of FROM that the parser lacks.
pub(super) fn respell(tokens: &mut Vec<TokenWithSpan>, language: Language) {
    if language.has(Capability::BulkRowsets) {
        rowset::respell_rowsets(tokens);
    }
    if language.has(Capability::PivotStatements) {
        pivot::respell_pivots(tokens);
    }
    if language.has(Capability::Pipelines) {
        pipelines::respell_streams(tokens);
    }
    if language.has(Capability::ShardedTables) {
        join_wildcards(tokens);
    }
}

/// The `*` of `FROM d.events_*` is part of the name.
fn join_wildcards(tokens: &mut [TokenWithSpan]) {
    let mut is_in_name = false;
    let mut is_after_from = false;
    for at in 0..tokens.len() {
        match &tokens[at].token {
            Token::Whitespace(_) => is_in_name = false,
            Token::Mul if is_in_name => {
                if let Token::Word(word) = &mut tokens[at - 1].token
                    && word.value.trim_end_matches(|each: char| each.is_ascii_digit()).ends_with('_')
                {
                    word.value.push('*');
                    tokens[at].token = Token::Whitespace(Whitespace::Space);
                }
            }
            Token::Period | Token::Minus | Token::Number(..) if is_in_name => {}
            token => {
                is_in_name = matches!(token, Token::Word(_)) && (is_in_name || is_after_from);
                is_after_from = is(token, "FROM|JOIN");
            }
        }
    }
}

pub(super) fn read(parser: &mut Parser<'_>, language: Language) -> Parsed<Option<Syntax>> {
    let start = parser.index();
    let has_options = parser.sees("BULK|COPY|CREATE|LOAD|UNLOAD");
    let syntax = read_any(parser, language)?;
    if has_options && syntax.is_some() {
        let end = parser.index();
        parser.rewind(start);
        refuse_second_statement(parser, end)?;
    }
    Ok(syntax)
}

/// Options that are not known are passed over. That must not hide a statement after a missing semicolon.
fn refuse_second_statement(parser: &mut Parser<'_>, end: usize) -> Parsed<()> {
    parser.advance_token();
    while parser.index() < end && !parser.is_at_end() {
        if OPENINGS.iter().any(|opening| parser.sees(opening)) && !parser.follows("AS") {
            return parser.expected_ref("the end of the statement", parser.peek_token_ref());
        }
        parser.skip_item();
    }
    Ok(())
}

fn read_any(parser: &mut Parser<'_>, language: Language) -> Parsed<Option<Syntax>> {
    if language.has(Capability::Pipelines)
        && let Some(syntax) = pipelines::read(parser, language)?
    {
        return Ok(Some(syntax));
    }
    if language.has(Capability::Pipelines)
        && let Some(syntax) = changes::evolving_merge(parser)?
    {
        return Ok(Some(syntax));
    }
    if language.has(Capability::ErrorLogs)
        && let Some(syntax) = changes::logged_change(parser, language)?
    {
        return Ok(Some(syntax));
    }
    if parser.sees("% word") && language.has(Capability::Pipelines) {
        return parser.expected_ref("a cell in SQL", parser.peek_nth_token_ref(1));
    }
    if language.has(Capability::Pipelines)
        && parser.sees("INSERT INTO")
        && let Some(syntax) = inserts::replace_where(parser, language)?
    {
        return Ok(Some(syntax));
    }
    let first = &parser.peek_token_ref().token;
    if language.has(Capability::HiveStatements) && is(first, "WITH|FROM|INSERT") {
        return inserts::hive_insert(parser, language);
    }
    if language.has(Capability::IntoOutfile) && is(first, "SELECT|WITH") {
        return inserts::into_outfile(parser, language);
    }
    let syntax = if parser.takes("CREATE") {
        return objects::create(parser, language);
    } else if parser.takes("ALTER") {
        return alter::alter(parser, language);
    } else if parser.takes("INSERT") {
        let mode = if parser.takes("OVERWRITE") { WriteMode::Overwrite } else { WriteMode::Append };
        let is_first = parser.sees("FIRST");
        let has_targets = is(&parser.peek_nth_token_ref(1).token, "WHEN|INTO");
        // Oracle lets ALL be left out before WHEN.
        let has_mode = has_targets && parser.takes("ALL|FIRST");
        if !has_mode && !parser.sees("WHEN") {
            return Ok(None);
        }
        inserts::multi_insert(parser, mode, is_first)?
    } else if parser.takes("COPY FILES INTO") {
        let to = place(parser, language);
        expect(parser, "FROM")?;
        if parser.peek_token_ref().token == Token::LParen {
            return Ok(None);
        }
        let from = place(parser, language);
        skip_all(parser);
        Transfer::CopyFiles { from, to }.into()
    } else if language.has(Capability::Stages) && parser.takes("PUT|GET") {
        let from = place(parser, language);
        let to = place(parser, language);
        skip_all(parser);
        Transfer::CopyFiles { from, to }.into()
    } else if language.has(Capability::Stages) && parser.takes("LIST|LS|REMOVE|RM") {
        skip_all(parser);
        Syntax::MovesNoData
    } else if parser.takes("COPY INTO") {
        copy::copy_into(parser, language)?
    } else if parser.takes("COPY FROM") {
        // DuckDB's COPY FROM DATABASE names no table.
        return Ok(None);
    } else if parser.takes("COPY") {
        copy::copy(parser, language)?
    } else if parser.takes("UNLOAD") {
        copy::unload_query(parser, language)?
    } else if parser.takes("EXPORT DATA") {
        copy::export_data(parser, language)?
    } else if parser.takes("BULK INSERT") {
        copy::bulk_insert(parser, language)?
    } else if parser.takes("LOAD DATA INTO") {
        copy::load_files(parser, language, WriteMode::Append)?
    } else if parser.takes("LOAD DATA OVERWRITE") {
        copy::load_files(parser, language, WriteMode::Overwrite)?
    } else if parser.takes("LOAD DATA") {
        copy::load_data(parser, language)?
    } else if parser.takes("EXCHANGE TABLES") {
        let from = parser.parse_object_name(false)?;
        expect(parser, "AND")?;
        Transfer::MovePartitions { from, to: parser.parse_object_name(false)?, is_exchange: true }.into()
    } else {
        return Ok(None);
    };
    Ok(Some(syntax))
}
