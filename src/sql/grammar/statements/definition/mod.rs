//! Reads CREATE TABLE, CREATE VIEW and ALTER TABLE where the parser refuses them.
//!
//! Every database has storage clauses of its own. Those that are not known are passed over, but never a word
//! that may bring rows or columns.

mod alter;
mod clauses;
mod columns;

use sqlparser::ast::helpers::stmt_create_table::CreateTableBuilder;
use sqlparser::ast::{
    ColumnDef, CreateTableOptions, CreateView, DataType, HiveDistributionStyle, ObjectName, Statement,
    ViewColumnDef,
};
use sqlparser::parser::{Parser, ParserError};

use self::clauses::Clauses;
use crate::sql::grammar::Syntax;
use crate::sql::grammar::words::Words;
use crate::sql::{Capability, Language};

/// The words between CREATE and TABLE or VIEW that say nothing of lineage.
const MODIFIERS: &str = "ALTER|BLOCKCHAIN|DUPLICATED|DYNAMIC|EDITIONABLE|EDITIONING|EVENT|FORCE|GLOBAL|HYBRID|ICEBERG|\
    IMMUTABLE|LOCAL|MANAGED|MULTISET|NO|NOFORCE|NONEDITIONABLE|OR|PRIVATE|REFRESH|REPLACE|SCOPED|SECURE|SET|SHARDED|\
    TRANSACTIONAL|TRANSIENT|UNLOGGED";

/// What the words up to TABLE or VIEW say.
#[derive(Default)]
struct Opening {
    is_temporary: bool,
    is_external: bool,
    is_materialized: bool,
    or_replace: bool,
}

/// `ALTER VIEW v AS …` and `CACHE TABLE v AS …` define views. The parser has other trees for them.
pub(super) fn read_other_view(
    parser: &mut Parser<'_>,
    language: Language,
) -> Result<Option<Syntax>, ParserError> {
    let is_temporary = parser.takes("CACHE TABLE") || parser.takes("CACHE LAZY TABLE");
    if !is_temporary && !parser.takes("ALTER VIEW") {
        return Ok(None);
    }
    let opening = Opening { is_temporary, or_replace: true, ..Opening::default() };
    Ok(parser.maybe_parse(|parser| view(parser, &opening, language))?.map(Syntax::Standard))
}

pub(super) fn read_refused(
    parser: &mut Parser<'_>,
    language: Language,
) -> Result<Option<Syntax>, ParserError> {
    if parser.takes("ALTER") {
        return alter::read(parser);
    }
    if !parser.takes("CREATE") {
        return Ok(None);
    }
    let mut opening = Opening::default();
    loop {
        opening.is_temporary |= parser.sees("TEMP|TEMPORARY|VOLATILE");
        opening.is_external |= parser.sees("EXTERNAL");
        opening.is_materialized |= parser.sees("MATERIALIZED");
        opening.or_replace |= parser.sees("REPLACE");
        if !parser.takes("TEMP|TEMPORARY|VOLATILE|EXTERNAL|MATERIALIZED") && !parser.takes(MODIFIERS) {
            break;
        }
    }
    let statement = if parser.takes("VIEW") {
        view(parser, &opening, language)?
    } else if !parser.sees("TABLE FUNCTION name") && parser.takes("TABLE") {
        table(body(parser)?, &opening)
    } else {
        return Ok(None);
    };
    Ok(Some(Syntax::Standard(statement)))
}

/// All that follows the word TABLE or VIEW.
struct Body {
    if_not_exists: bool,
    name: ObjectName,
    clauses: Clauses,
}

fn body(parser: &mut Parser<'_>) -> Result<Body, ParserError> {
    let if_not_exists = parser.takes("IF NOT EXISTS");
    Ok(Body { if_not_exists, name: parser.parse_object_name(true)?, clauses: Clauses::read(parser)? })
}

fn table(Body { if_not_exists, name, clauses }: Body, opening: &Opening) -> Statement {
    let mut table = CreateTableBuilder::new(name).build();
    table.if_not_exists = if_not_exists;
    table.or_replace = opening.or_replace;
    table.temporary = opening.is_temporary;
    table.external = opening.is_external;
    table.columns = clauses.columns.unwrap_or_default();
    table.query = clauses.query;
    table.like = clauses.like;
    table.clone = clauses.original;
    table.inherits = clauses.parents;
    table.partition_of = clauses.partition_of;
    table.location = clauses.format.location.clone();
    table.hive_formats = Some(clauses.format);
    table.table_options = CreateTableOptions::Options(clauses.options);
    if !clauses.partitions.is_empty() {
        table.hive_distribution = HiveDistributionStyle::PARTITIONED { columns: clauses.partitions };
    }
    Statement::CreateTable(table)
}

fn view(parser: &mut Parser<'_>, opening: &Opening, language: Language) -> Result<Statement, ParserError> {
    let body = body(parser)?;
    // Spark's `CREATE TEMPORARY VIEW v USING csv OPTIONS (…)` is a table over files.
    if body.clauses.query.is_none() && body.clauses.format.storage.is_some() {
        return Ok(table(body, opening));
    }
    let Body { if_not_exists, name, clauses } = body;
    let Some(query) = clauses.query else {
        return parser.expected_ref("AS and a query", parser.peek_token_ref());
    };
    // The analysis pairs the columns by name if they have types.
    let keeps_types = language.has(Capability::ViewMatchesByName);
    let view_column = |column: ColumnDef| ViewColumnDef {
        name: column.name,
        data_type: Some(column.data_type).filter(|known| keeps_types && *known != DataType::Unspecified),
        options: None,
    };
    Ok(Statement::CreateView(CreateView {
        name,
        query,
        if_not_exists,
        columns: clauses.columns.into_iter().flatten().map(view_column).collect(),
        to: clauses.destination,
        materialized: opening.is_materialized,
        temporary: opening.is_temporary,
        or_replace: opening.or_replace,
        or_alter: false,
        secure: false,
        name_before_not_exists: false,
        options: CreateTableOptions::None,
        cluster_by: Vec::new(),
        comment: None,
        with_no_schema_binding: false,
        copy_grants: false,
        params: None,
    }))
}
