//! The forms of INSERT and SELECT that fill several tables, or a directory.

use sqlparser::keywords::Keyword as K;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::tree::{Branch, InsertTarget, MultiInsert, Transfer, Unload, UnloadedRows};
use super::words::{
    Parsed, column_list, expect, is_at_bracketed_query, outer_keywords, parse_anew, place, rest, skip_all,
    skip_to, string_of,
};
use crate::limits;
use crate::registry::WriteMode;
use crate::sql::Language;
use crate::sql::grammar::Syntax;
use crate::sql::grammar::words::{Words, is};

/// The clauses that may follow the select list of a branch.
const LATER_CLAUSES: &str = "LATERAL|WHERE|GROUP|HAVING|WINDOW|QUALIFY|ORDER|CLUSTER|DISTRIBUTE|SORT|LIMIT";

/// What follows INSERT ALL or INSERT FIRST.
pub(super) fn multi_insert(parser: &mut Parser<'_>, mode: WriteMode, is_first: bool) -> Parsed<Syntax> {
    let mut conditions = Vec::new();
    let mut targets = Vec::new();
    let mut deciding = 0..0;
    loop {
        if parser.parse_keyword(K::WHEN) {
            // With FIRST, a row gets here only if it has failed the earlier conditions.
            let start = if is_first { 0 } else { conditions.len() };
            conditions.push(parser.parse_expr()?);
            deciding = start..conditions.len();
            expect(parser, "THEN")?;
        } else if parser.parse_keyword(K::ELSE) {
            deciding = 0..conditions.len();
        }
        if !parser.parse_keyword(K::INTO) {
            break;
        }
        let table = parser.parse_object_name(false)?;
        let next = &parser.peek_token_ref().token;
        if matches!(next, Token::Word(_)) && !is(next, "VALUES|INTO|WHEN|ELSE|SELECT|WITH") {
            // An alias, which nothing can use.
            parser.advance_token();
        }
        let columns = column_list(parser)?;
        let mut values = None;
        if parser.parse_keyword(K::VALUES) {
            values =
                Some(parser.parse_parenthesized(|parser| parser.parse_comma_separated(Parser::parse_expr))?);
        }
        targets.push(InsertTarget { table, columns, values, conditions: deciding.clone() });
    }
    if targets.is_empty() {
        return parser.expected_ref("INTO", parser.peek_token_ref());
    }
    Ok(Transfer::MultiInsert(MultiInsert { mode, conditions, targets, query: parser.parse_query()? }).into())
}

fn tokens_in(parser: &Parser<'_>, range: std::ops::Range<usize>) -> Vec<TokenWithSpan> {
    range.map(|at| parser.token_at(at).clone()).collect()
}

/// `INSERT INTO t REPLACE WHERE test query` deletes, and then inserts. `None` leaves the parser where it was.
pub(super) fn replace_where(parser: &mut Parser<'_>, language: Language) -> Parsed<Option<Syntax>> {
    let [(insert, _), (replace, K::REPLACE), (_, K::WHERE), ..] =
        outer_keywords(parser, &[K::INSERT, K::REPLACE, K::WHERE, K::SELECT])[..]
    else {
        return Ok(None);
    };
    parser.takes("INSERT INTO");
    parser.takes("TABLE");
    let name_start = parser.index();
    parser.parse_object_name(false)?;
    let name = tokens_in(parser, name_start..parser.index());
    skip_to(parser, "WHERE");
    let condition_start = parser.index();
    parser.advance_token();
    parser.parse_expr()?;
    let condition = tokens_in(parser, condition_start..parser.index());
    let span = parser.token_at(insert).span;
    let opening = ["DELETE", "FROM"].map(|word| TokenWithSpan::new(Token::make_keyword(word), span));
    let deletion = [opening.to_vec(), name, condition].concat();
    let insertion = [tokens_in(parser, insert..replace), rest(parser)].concat();
    let branches =
        [deletion, insertion].map(|tokens| parse_anew(tokens, language, |parser| branch(parser, language)));
    Ok(Some(Transfer::Branches(branches.into_iter().collect::<Parsed<_>>()?).into()))
}

/// `[WITH …] [FROM …] INSERT …`, if it has that FROM or writes to a directory.
pub(super) fn hive_insert(parser: &mut Parser<'_>, language: Language) -> Parsed<Option<Syntax>> {
    let keywords = outer_keywords(parser, &[K::FROM, K::INSERT, K::DIRECTORY, K::SELECT]);
    let has_shared_from = match keywords[..] {
        [(_, K::FROM), (_, K::INSERT), ..] => true,
        [(_, K::INSERT), (_, K::DIRECTORY), ..] => false,
        _ => return Ok(None),
    };
    let start = parser.index();
    let with = tokens_in(parser, start..keywords[0].0);
    let from = tokens_in(parser, keywords[0].0..keywords[usize::from(has_shared_from)].0);
    skip_all(parser);
    let mut starts: Vec<usize> =
        keywords.iter().filter(|(_, word)| *word == K::INSERT).map(|&(at, _)| at).collect();
    if starts.len() * (with.len() + from.len()) > limits::SQL_TOKENS {
        return Err(ParserError::ParserError("its FROM is too long for so many INSERTs".to_owned()));
    }
    starts.push(parser.index());
    let mut branches = Vec::new();
    for bounds in starts.windows(2) {
        let own = tokens_in(parser, bounds[0]..bounds[1]);
        let whole = parse_anew(own, language, |parser| Ok(with_shared_clauses(parser, &with, &from)))?;
        branches.push(parse_anew(whole, language, |parser| branch(parser, language))?);
    }
    Ok(Some(Transfer::Branches(branches).into()))
}

/// The tokens of `INSERT … SELECT …`, with WITH and FROM where a query has them.
fn with_shared_clauses(
    parser: &mut Parser<'_>,
    with: &[TokenWithSpan],
    from: &[TokenWithSpan],
) -> Vec<TokenWithSpan> {
    while !parser.is_at_end() && !parser.peek_keyword(K::SELECT) && !is_at_bracketed_query(parser) {
        parser.skip_item();
    }
    let query_start = parser.index();
    skip_to(parser, LATER_CLAUSES);
    let head = tokens_in(parser, 0..query_start);
    let select = tokens_in(parser, query_start..parser.index());
    [&head, with, &select, from, &rest(parser)].concat()
}

fn branch(parser: &mut Parser<'_>, language: Language) -> Parsed<Branch> {
    if !parser.takes("INSERT OVERWRITE DIRECTORY") && !parser.takes("INSERT OVERWRITE LOCAL DIRECTORY") {
        return Ok(Branch::Insert(Box::new(parser.parse_statement()?)));
    }
    let mut to = string_of(&parser.peek_token_ref().token).is_some().then(|| place(parser, language));
    let mut depth = 0_usize;
    while !parser.is_at_end() && !is_at_query(parser, depth) {
        match parser.next_token().token {
            Token::LParen => depth += 1,
            Token::RParen => depth = depth.saturating_sub(1),
            key if to.is_none() && (is(&key, "PATH") || string_of(&key) == Some("path")) => {
                _ = parser.consume_token(&Token::Eq);
                to = Some(place(parser, language));
            }
            _ => {}
        }
    }
    let rows = UnloadedRows::Query(parser.parse_query()?);
    Ok(Branch::Directory(Unload {
        rows,
        to: to.unwrap_or(super::Place::Unknown),
        mode: WriteMode::Overwrite,
        partition_columns: Vec::new(),
    }))
}

fn is_at_query(parser: &Parser<'_>, depth: usize) -> bool {
    let is_serde = is(&parser.peek_nth_token_ref(1).token, "SERDEPROPERTIES");
    let is_first_word = parser.sees("SELECT|WITH|VALUES|TABLE|FROM") && !is_serde;
    depth == 0 && (is_first_word || is_at_bracketed_query(parser))
}

/// `SELECT … INTO OUTFILE 'path' …`. That clause stands before FROM, or last.
pub(super) fn into_outfile(parser: &mut Parser<'_>, language: Language) -> Parsed<Option<Syntax>> {
    if outer_keywords(parser, &[K::INTO]).is_empty() {
        return Ok(None);
    }
    let start = parser.index();
    skip_to(parser, "INTO");
    let before = tokens_in(parser, start..parser.index());
    if !parser.takes("INTO OUTFILE|DUMPFILE") {
        return Ok(None);
    }
    _ = parser.takes("S3");
    let to = place(parser, language);
    skip_to(parser, "FROM");
    let query = parse_anew([before, rest(parser)].concat(), language, |parser| parser.parse_query())?;
    let rows = UnloadedRows::Query(query);
    Ok(Some(
        Transfer::Unload(Unload { rows, to, mode: WriteMode::Create, partition_columns: Vec::new() }).into(),
    ))
}
