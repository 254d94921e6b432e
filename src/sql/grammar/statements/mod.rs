//! The statements that we read ourselves, with a file for each family.

mod definition;
mod no_data;

use sqlparser::ast::{Statement, Use};
use sqlparser::parser::{Parser, ParserError};

use super::Syntax;
use super::words::Words;
use crate::sql::Language;

/// Gives `None` for a statement of another kind, and may then leave the parser anywhere.
type Reader = fn(&mut Parser<'_>, Language) -> Result<Option<Syntax>, ParserError>;

/// Each is asked about every statement, in this order, so it looks at the first words before all else.
const READERS: &[Reader] = &[super::loads::read, definition::read_other_view, no_data::read];

/// These are asked only about what the parser has refused twice.
const LAST_READERS: &[Reader] = &[definition::read_refused, read_set_catalog, no_data::read_refused];

/// In Databricks, `SET CATALOG c` is `USE CATALOG c`.
fn read_set_catalog(parser: &mut Parser<'_>, _: Language) -> Result<Option<Syntax>, ParserError> {
    if !parser.takes("SET CATALOG") {
        return Ok(None);
    }
    Ok(Some(Syntax::Standard(Statement::Use(Use::Catalog(parser.parse_object_name(false)?)))))
}

/// `None` leaves the parser where it was.
pub(super) fn own_statement(
    parser: &mut Parser<'_>,
    language: Language,
) -> Result<Option<Syntax>, ParserError> {
    first_of(READERS, parser, language)
}

pub(super) fn refused_statement(
    parser: &mut Parser<'_>,
    language: Language,
) -> Result<Option<Syntax>, ParserError> {
    first_of(LAST_READERS, parser, language)
}

fn first_of(
    readers: &[Reader],
    parser: &mut Parser<'_>,
    language: Language,
) -> Result<Option<Syntax>, ParserError> {
    let start = parser.index();
    for reader in readers {
        if let Some(syntax) = reader(parser, language)? {
            return Ok(Some(syntax));
        }
        parser.rewind(start);
    }
    Ok(None)
}
