//! The statements that load a table from files, or unload rows to files.

use std::ops::ControlFlow;

use foldhash::HashSet;
use sqlparser::ast::{Expr, Query, visit_expressions_mut};
use sqlparser::keywords::Keyword as K;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Span, Token, Tokenizer};

use super::tree::{FieldMatching, Load, LoadedRows, Place, Transfer, Unload, UnloadedRows};
use super::words::{
    FileOptions, Parsed, column_list, expect, is_at, is_at_bracketed_query, parse_anew, place, places,
    skip_to, string_of,
};
use crate::limits;
use crate::registry::WriteMode;
use crate::sql::grammar::Syntax;
use crate::sql::grammar::words::Words;
use crate::sql::{Capability, Language};

fn bracketed_query(parser: &mut Parser<'_>) -> Parsed<Box<Query>> {
    parser.parse_parenthesized(Parser::parse_query)
}

fn unloaded_rows(parser: &mut Parser<'_>) -> Parsed<UnloadedRows> {
    if is_at(parser, &Token::LParen) {
        return Ok(UnloadedRows::Query(bracketed_query(parser)?));
    }
    Ok(UnloadedRows::Table(parser.parse_object_name(false)?, column_list(parser)?))
}

fn unload(rows: UnloadedRows, to: Place, options: &FileOptions) -> Syntax {
    let mode = if options.overwrites { WriteMode::Overwrite } else { WriteMode::Create };
    let partition_columns =
        if options.stores_partitions { Vec::new() } else { options.partition_columns.clone() };
    let unload = Unload { rows, to, mode, partition_columns };
    if options.only_checks { Syntax::MovesNoData } else { Transfer::Unload(unload).into() }
}

/// What follows COPY in PostgreSQL, Redshift and DuckDB.
pub(super) fn copy(parser: &mut Parser<'_>, language: Language) -> Parsed<Syntax> {
    let rows = unloaded_rows(parser)?;
    if parser.parse_keyword(K::TO) {
        let to = place(parser, language);
        return Ok(unload(rows, to, &FileOptions::read(parser, language)));
    }
    let UnloadedRows::Table(table, columns) = rows else {
        return parser.expected_ref("TO", parser.peek_token_ref());
    };
    expect(parser, "FROM")?;
    let from = place(parser, language);
    let is_json = matches!(&from, Place::Path(path) if path.value.ends_with("json"));
    let options = FileOptions::read(parser, language);
    // These read even Parquet and ORC by position.
    let has_names = is_json || ["json", "avro"].contains(&options.format.as_str());
    let matching =
        if has_names && !options.has_field_map { FieldMatching::ByName } else { FieldMatching::ByPosition };
    let places = if options.is_manifest { vec![from, Place::Unknown] } else { vec![from] };
    let has_condition = options.has_condition;
    let load = Load { matching, has_condition, ..Load::new(table, columns, LoadedRows::Files(places)) };
    Ok(if options.only_checks { Syntax::MovesNoData } else { Transfer::Load(load).into() })
}

/// What follows COPY INTO in Snowflake, Databricks and Synapse.
pub(super) fn copy_into(parser: &mut Parser<'_>, language: Language) -> Parsed<Syntax> {
    let target = &parser.peek_token_ref().token;
    let is_place =
        matches!(target, Token::SingleQuotedString(_) | Token::AtSign) || target.to_string().starts_with('@');
    if is_place && language.has(Capability::Stages) {
        let to = place(parser, language);
        skip_to(parser, "FROM");
        expect(parser, "FROM")?;
        let rows = unloaded_rows(parser)?;
        // Snowflake partitions by an expression, and the files keep every column.
        if parser.takes("PARTITION BY") {
            parser.skip_item();
        }
        return Ok(unload(rows, to, &FileOptions::read(parser, language)));
    }
    let table = parser.parse_object_name(false)?;
    let is_by_position = parser.takes("BY POSITION");
    let columns = column_list(parser)?;
    expect(parser, "FROM")?;
    let rows = if is_at_bracketed_query(parser) {
        LoadedRows::Query(bracketed_query(parser)?)
    } else {
        LoadedRows::Files(places(parser, language))
    };
    let options = FileOptions::read(parser, language);
    let has_names = options.matches_names
        || (language.has(Capability::Pipelines) && columns.is_empty() && !is_by_position);
    let matching = if has_names { FieldMatching::ByName } else { FieldMatching::ByPosition };
    let load =
        Load { matching, constant_columns: options.metadata_columns, ..Load::new(table, columns, rows) };
    Ok(if options.only_checks { Syntax::MovesNoData } else { Transfer::Load(load).into() })
}

/// What follows UNLOAD. Redshift has the query in a string, and Athena has not.
pub(super) fn unload_query(parser: &mut Parser<'_>, language: Language) -> Parsed<Syntax> {
    let query = parser.parse_parenthesized(|parser| {
        let first = parser.peek_token();
        let Some(text) = string_of(&first.token) else { return parser.parse_query() };
        parser.advance_token();
        quoted_query(text, first.span.start, language)
    })?;
    expect(parser, "TO")?;
    let to = place(parser, language);
    Ok(unload(UnloadedRows::Query(query), to, &FileOptions::read(parser, language)))
}

/// Each of its tokens starts where the string does, so that is the place of its expressions.
fn quoted_query(text: &str, start: Location, language: Language) -> Parsed<Box<Query>> {
    let mut tokens = Tokenizer::new(&*language.syntax(), text).tokenize_with_location()?;
    tokens.retain(|each| !matches!(each.token, Token::SemiColon | Token::Whitespace(_)));
    if tokens.len() > limits::SQL_CHAIN {
        return Err(ParserError::RecursionLimitExceeded);
    }
    for (token, number) in tokens.iter_mut().zip(1..) {
        token.span = Span::new(start, Location::new(start.line, start.column + number));
    }
    parse_anew(tokens, language, |parser| parser.parse_query())
}

/// What follows BigQuery's EXPORT DATA.
pub(super) fn export_data(parser: &mut Parser<'_>, language: Language) -> Parsed<Syntax> {
    let mut options = FileOptions::read(parser, language);
    expect(parser, "AS")?;
    let rows = UnloadedRows::Query(parser.parse_query()?);
    let to = options.places.pop().unwrap_or(Place::Unknown);
    Ok(unload(rows, to, &options))
}

/// What follows T-SQL's BULK INSERT.
pub(super) fn bulk_insert(parser: &mut Parser<'_>, language: Language) -> Parsed<Syntax> {
    let table = parser.parse_object_name(false)?;
    expect(parser, "FROM")?;
    let from = vec![place(parser, language)];
    let from = FileOptions::read(parser, language).within_data_source(from);
    Ok(Transfer::Load(Load::new(table, Vec::new(), LoadedRows::Files(from))).into())
}

/// What follows LOAD DATA in MySQL and Hive.
pub(super) fn load_data(parser: &mut Parser<'_>, language: Language) -> Parsed<Syntax> {
    skip_to(parser, "INFILE|INPATH|S3");
    expect(parser, "INFILE|INPATH|S3")?;
    _ = parser.takes("FILE|PREFIX|MANIFEST");
    let from = LoadedRows::Files(vec![place(parser, language)]);
    let mode = if parser.takes("OVERWRITE") {
        WriteMode::Overwrite
    } else if parser.takes("REPLACE") {
        WriteMode::Merge
    } else {
        WriteMode::Append
    };
    _ = parser.takes("IGNORE");
    expect(parser, "INTO TABLE")?;
    let table = parser.parse_object_name(false)?;
    let constant_columns = if parser.takes("PARTITION") { column_list(parser)? } else { Vec::new() };
    let mut load = Load { mode, constant_columns, ..Load::new(table, Vec::new(), from) };
    while !parser.is_at_end() {
        if is_at(parser, &Token::LParen) {
            load.columns = column_list(parser)?;
        } else if parser.takes("SET") {
            load.assignments = parser.parse_comma_separated(Parser::parse_assignment)?;
        } else if !parser.takes("CHARACTER SET") {
            parser.skip_item();
        }
    }
    // The quotes make a variable that the list fills a column of the file's row.
    let listed: HashSet<String> = load.columns.iter().map(|column| column.value.to_lowercase()).collect();
    _ = visit_expressions_mut(&mut load.assignments, |expression| {
        if let Expr::Identifier(name) = expression
            && listed.contains(&name.value.to_lowercase())
        {
            name.quote_style = Some('`');
        }
        ControlFlow::<()>::Continue(())
    });
    Ok(Transfer::Load(load).into())
}

/// What follows BigQuery's LOAD DATA INTO or LOAD DATA OVERWRITE.
pub(super) fn load_files(parser: &mut Parser<'_>, language: Language, mode: WriteMode) -> Parsed<Syntax> {
    let is_temporary = parser.takes("TEMP|TEMPORARY TABLE");
    let table = parser.parse_object_name(true)?;
    let columns = column_list(parser)?;
    skip_to(parser, "FROM");
    expect(parser, "FROM FILES")?;
    let options = FileOptions::read(parser, language);
    let matching = options.matching();
    let places = if options.places.is_empty() { vec![Place::Unknown] } else { options.places };
    let load = Load { matching, mode, is_temporary, ..Load::new(table, columns, LoadedRows::Files(places)) };
    Ok(Transfer::Load(load).into())
}
