//! All that we add to sqlparser.
//!
//! - `respell` rewrites the tokens that the parser would take for something else.
//! - `dialect` switches on more of the parser, and hooks in our `expressions` and `types`.
//! - `statements` reads whole statements that the parser lacks, with the parser's methods for their parts.
//! - `repair` rewrites a statement that is refused all the same, for a second attempt.

mod dialect;
mod expressions;
pub(super) mod loads;
mod repair;
mod respell;
mod statements;
mod types;
mod words;

use sqlparser::ast::Statement;
use sqlparser::dialect::Dialect;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Span, Token, TokenWithSpan};

use self::dialect::{Attempt, Extended};
use self::words::Words;
pub(super) use self::words::string_value;
use super::{Capability, Language};
use crate::limits;

/// The placeholder that stands for the test of `WHERE CURRENT OF c`. No text can spell it.
pub(super) const CURSOR_ROW: &str = "CURRENT OF";

/// A statement that has been read.
#[expect(clippy::large_enum_variant, reason = "nearly every statement is of the large kind")]
pub(super) enum Syntax {
    /// One that sqlparser has a tree for.
    Standard(Statement),
    /// One whose opening words show that it has no lineage, such as GRANT. The rest of it is not read.
    MovesNoData,
    /// COPY, UNLOAD and the other ways to move data that sqlparser reads only in part.
    Transfer(Box<loads::Transfer>),
}

/// Whether this is the `v3` of Delta's `t@v3`, or the time of `t@20240101000000000`.
pub(super) fn is_table_version(text: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    match text.strip_prefix(['v', 'V']) {
        Some(version) => is_number(version),
        None => is_number(text) && text.len() == "yyyyMMddHHmmssSSS".len(),
    }
}

/// The dot of `list[0]._id`, where the tokenizer has stopped because it expects a number. `rest` follows `last`.
pub(super) fn refused_period(last: &TokenWithSpan, rest: &str) -> Option<TokenWithSpan> {
    let start = last.span.end;
    let span = Span::new(start, Location::new(start.line, start.column + 1));
    (matches!(last.token, Token::RBracket | Token::RParen | Token::Period | Token::Number(..))
        && rest.starts_with("._"))
    .then(|| TokenWithSpan::new(Token::Period, span))
}

/// A parser of the tokens, once they are respelled. `dialect` is the language's own.
pub(super) fn parser(
    mut tokens: Vec<TokenWithSpan>,
    language: Language,
    dialect: &dyn Dialect,
) -> Parser<'_> {
    if language.has(Capability::BracketsNameOrSubscript) {
        tokens = respell::split_subscripts(tokens, dialect);
    }
    loads::respell(&mut tokens, language);
    respell::respell(&mut tokens, language);
    if language.has(Capability::TableQueries) {
        tokens = repair::write_out_table_queries(tokens);
    }
    plain_parser(tokens, dialect)
}

fn plain_parser(tokens: Vec<TokenWithSpan>, dialect: &dyn Dialect) -> Parser<'_> {
    Parser::new(dialect).with_recursion_limit(limits::SQL_PARSER_DEPTH).with_tokens_with_locations(tokens)
}

/// Reads all the tokens that are left as one statement.
pub(super) fn statement(parser: &mut Parser<'_>, language: Language) -> Result<Syntax, ParserError> {
    let start = parser.index();
    let first = match statements::own_statement(parser, language) {
        Ok(None) => parser.parse_statement().map(Syntax::Standard),
        Ok(Some(syntax)) => Ok(syntax),
        Err(error) => Err(error),
    };
    if (first.is_ok() && parser.is_at_end()) || matches!(first, Err(ParserError::RecursionLimitExceeded)) {
        return first;
    }
    parser.rewind(start);
    let tokens = repair::repair(parser.rest().cloned().collect(), language);
    let dialect = Extended::new(language, Attempt::Second);
    let second = second_attempt(&mut plain_parser(tokens, &dialect), language);
    while !parser.is_at_end() {
        parser.advance_token();
    }
    second
}

fn second_attempt(parser: &mut Parser<'_>, language: Language) -> Result<Syntax, ParserError> {
    if let Some(syntax) = statements::own_statement(parser, language)? {
        return if_at_end(parser, syntax);
    }
    let outcome =
        parser.parse_statement().and_then(|statement| if_at_end(parser, Syntax::Standard(statement)));
    if outcome.is_ok() {
        return outcome;
    }
    parser.rewind(0);
    statements::refused_statement(parser, language)?.map_or(outcome, |syntax| if_at_end(parser, syntax))
}

fn if_at_end(parser: &Parser<'_>, syntax: Syntax) -> Result<Syntax, ParserError> {
    if parser.is_at_end() {
        Ok(syntax)
    } else {
        parser.expected_ref("the end of the statement", parser.peek_token_ref())
    }
}
