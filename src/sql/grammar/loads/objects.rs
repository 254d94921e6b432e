//! Stages, pipes, streams, external tables and clones.

use sqlparser::ast::helpers::stmt_create_table::CreateTableBuilder;
use sqlparser::ast::{ColumnDef, DataType, ObjectName, Statement};
use sqlparser::keywords::Keyword as K;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::copy::copy_into;
use super::tree::{ExternalTable, Place, Transfer};
use super::words::{
    FileOptions, Parsed, column_list, declared_columns, expect, is_at_defining_query, outer_keywords,
    skip_all, skip_to, string_of,
};
use crate::sql::grammar::Syntax;
use crate::sql::grammar::words::{Words, is};
use crate::sql::{Capability, Language};

/// What follows CREATE.
pub(super) fn create(parser: &mut Parser<'_>, language: Language) -> Parsed<Option<Syntax>> {
    _ = parser.takes("OR REPLACE|ALTER");
    _ = parser.takes("GLOBAL|LOCAL");
    let is_temporary = parser.takes("TEMP|TEMPORARY|VOLATILE");
    _ = parser.takes("TRANSIENT|SNAPSHOT");
    let is_dynamic = parser.takes("DYNAMIC");
    _ = parser.takes("ICEBERG");
    let syntax = if parser.takes("TABLE") {
        return table(parser, language, is_temporary, is_dynamic);
    } else if is_temporary && language.has(Capability::HiveStatements) && parser.takes("VIEW") {
        return view_of_files(parser, language);
    } else if parser.takes("FOREIGN TABLE") {
        let table = external_table(parser, language)?;
        // Only file_fdw names a file. Any other wrapper reads a table elsewhere.
        return Ok(has_path(&table).then(|| Transfer::ExternalTable(table).into()));
    } else if parser.takes("STAGE") || parser.takes("EXTERNAL DATA SOURCE") {
        _ = if_not_exists(parser);
        return stage(parser, if is_temporary { StageAction::CreateTemporary } else { StageAction::Create });
    } else if language.has(Capability::Stages) && parser.takes("STREAM") {
        return stream(parser);
    } else if parser.takes("PIPE") {
        skip_to(parser, "AS");
        expect(parser, "AS")?;
        _ = parser.consume_token(&Token::LParen);
        expect(parser, "COPY INTO")?;
        copy_into(parser, language)?
    } else if !language.has(Capability::HiveStatements) && parser.takes("EXTERNAL TABLE") {
        Transfer::ExternalTable(external_table(parser, language)?).into()
    } else {
        return Ok(None);
    };
    Ok(Some(syntax))
}

pub(super) fn if_not_exists(parser: &mut Parser<'_>) -> bool {
    parser.takes("IF NOT EXISTS")
}

/// A clone, a dynamic table, or an external table of Oracle.
fn table(
    parser: &mut Parser<'_>,
    language: Language,
    is_temporary: bool,
    is_dynamic: bool,
) -> Parsed<Option<Syntax>> {
    let keeps_existing = if_not_exists(parser);
    let Ok(name) = parser.parse_object_name(true) else { return Ok(None) };
    if !outer_keywords(parser, &[K::EXTERNAL]).is_empty() {
        let table = files_of_table(parser, language, name)?;
        return Ok(Some(Transfer::ExternalTable(table).into()));
    }
    let builder = CreateTableBuilder::new(name).temporary(is_temporary).if_not_exists(keeps_existing);
    _ = parser.takes("SHALLOW|DEEP");
    let table = if !parser.takes("COPY GRANTS|TAGS") && parser.takes("CLONE|COPY") {
        clone(parser, builder)?
    } else if is_dynamic {
        dynamic_table(parser, builder)?
    } else {
        return Ok(None);
    };
    Ok(Some(Syntax::Standard(Statement::CreateTable(table.build()))))
}

/// How it is refreshed does not matter.
fn dynamic_table(parser: &mut Parser<'_>, builder: CreateTableBuilder) -> Parsed<CreateTableBuilder> {
    let untyped = |name| ColumnDef { name, data_type: DataType::Unspecified, options: Vec::new() };
    let columns = column_list(parser)?.into_iter().map(untyped).collect();
    // BACKFILL FROM brings the rows of another table.
    skip_to(parser, "AS|BACKFILL");
    expect(parser, "AS")?;
    Ok(builder.columns(columns).query(Some(parser.parse_query()?)))
}

/// What follows CLONE, or BigQuery's COPY. Which version of the table is meant does not matter.
fn clone(parser: &mut Parser<'_>, builder: CreateTableBuilder) -> Parsed<CreateTableBuilder> {
    let original = parser.parse_object_name(true)?;
    skip_to(parser, "LOCATION");
    let location = parser.takes("LOCATION").then(|| parser.next_token().token);
    skip_all(parser);
    Ok(builder
        .clone_clause(Some(original))
        .location(location.as_ref().and_then(string_of).map(str::to_owned)))
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum StageAction {
    Create,
    CreateTemporary,
    Alter,
}

/// The name and options of CREATE STAGE or ALTER STAGE.
pub(super) fn stage(parser: &mut Parser<'_>, action: StageAction) -> Parsed<Option<Syntax>> {
    let name = parser.parse_object_name(false)?;
    if parser.takes("CLONE|RENAME") {
        return Ok(None);
    }
    let mut url = None;
    while !parser.is_at_end() {
        if is(&parser.next_token().token, "URL|LOCATION") && parser.consume_token(&Token::Eq) {
            url = string_of(&parser.next_token().token).map(str::to_owned);
        }
    }
    if action == StageAction::Alter && url.is_none() {
        return Ok(Some(Syntax::MovesNoData));
    }
    Ok(Some(Transfer::Stage { name, url, is_temporary: action == StageAction::CreateTemporary }.into()))
}

fn stream(parser: &mut Parser<'_>) -> Parsed<Option<Syntax>> {
    _ = if_not_exists(parser);
    let name = parser.parse_object_name(false)?;
    skip_to(parser, "ON");
    if parser.takes("ON STAGE") {
        let stage = parser.parse_object_name(false)?;
        skip_all(parser);
        return Ok(Some(Transfer::StageStream { name, stage }.into()));
    }
    if !parser.takes("ON TABLE|VIEW") && !parser.takes("ON EXTERNAL|DYNAMIC|EVENT|ICEBERG TABLE") {
        return Ok(None);
    }
    let table = parser.parse_object_name(false)?;
    skip_all(parser);
    Ok(Some(Transfer::Stream { name, table }.into()))
}

fn has_path(table: &ExternalTable) -> bool {
    table.places.iter().any(|place| matches!(place, Place::Path(_)))
}

/// Spark's `CREATE TEMPORARY VIEW v USING csv OPTIONS (path '…')`.
fn view_of_files(parser: &mut Parser<'_>, language: Language) -> Parsed<Option<Syntax>> {
    if !matches!(outer_keywords(parser, &[K::USING, K::AS])[..], [(_, K::USING), ..]) {
        return Ok(None);
    }
    let view = ExternalTable { is_temporary: true, ..external_table(parser, language)? };
    Ok(Some(Transfer::ExternalTable(view).into()))
}

fn external_table(parser: &mut Parser<'_>, language: Language) -> Parsed<ExternalTable> {
    _ = if_not_exists(parser);
    let name = parser.parse_object_name(true)?;
    files_of_table(parser, language, name)
}

fn files_of_table(parser: &mut Parser<'_>, language: Language, name: ObjectName) -> Parsed<ExternalTable> {
    let columns = declared_columns(parser)?;
    let mut partition_columns = Vec::new();
    let mut options = FileOptions::default();
    while !parser.is_at_end() && !is_at_defining_query(parser) {
        if parser.takes("PARTITIONED BY") || parser.takes("PARTITION COLUMNS") {
            partition_columns = declared_columns(parser)?;
        } else if parser.takes("USING TEMPLATE") || parser.takes("ACCESS PARAMETERS") {
            parser.skip_item();
        } else {
            options.read_one(parser, language);
        }
    }
    let query = if parser.takes("AS") { Some(parser.parse_query()?) } else { None };
    let places = std::mem::take(&mut options.places);
    let places = if places.is_empty() { vec![Place::Unknown] } else { options.within_data_source(places) };
    let matching = options.matching();
    Ok(ExternalTable { name, columns, partition_columns, places, matching, query, is_temporary: false })
}
