//! Small readers that the statements share.

use sqlparser::ast::Ident;
use sqlparser::keywords::Keyword as K;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::tree::{DeclaredColumn, FieldMatching, Place};
use crate::limits;
use crate::sql::grammar::string_value;
use crate::sql::grammar::words::{Words, is};
use crate::sql::{Capability, Language};

pub(super) type Parsed<T> = Result<T, ParserError>;

pub(super) fn expect(parser: &mut Parser<'_>, phrase: &str) -> Parsed<()> {
    if parser.takes(phrase) { Ok(()) } else { parser.expected_ref(phrase, parser.peek_token_ref()) }
}

pub(super) fn is_at(parser: &Parser<'_>, token: &Token) -> bool {
    parser.peek_token_ref().token == *token
}

pub(super) fn is_at_bracketed_query(parser: &Parser<'_>) -> bool {
    let second = &parser.peek_nth_token_ref(1).token;
    is_at(parser, &Token::LParen) && (is(second, "SELECT|WITH|FROM|VALUES|TABLE") || *second == Token::LParen)
}

/// Passes over all before the first word of the choice that is not in brackets, or up to the end.
pub(super) fn skip_to(parser: &mut Parser<'_>, words: &str) {
    while !parser.is_at_end() && !parser.sees(words) {
        parser.skip_item();
    }
}

/// The index of each token from here on that is outside brackets, and is one of these keywords.
pub(super) fn outer_keywords(parser: &Parser<'_>, wanted: &[K]) -> Vec<(usize, K)> {
    let mut found = Vec::new();
    let mut depth = 0_usize;
    for at in parser.index().. {
        match &parser.token_at(at).token {
            Token::EOF => break,
            Token::LParen => depth += 1,
            Token::RParen => depth = depth.saturating_sub(1),
            Token::Word(word) if depth == 0 && wanted.contains(&word.keyword) => {
                found.push((at, word.keyword))
            }
            _ => {}
        }
    }
    found
}

pub(super) fn skip_all(parser: &mut Parser<'_>) {
    skip_to(parser, "end");
}

/// Takes all tokens that are left, with their white space.
pub(super) fn rest(parser: &mut Parser<'_>) -> Vec<TokenWithSpan> {
    let start = parser.index();
    skip_all(parser);
    (start..parser.index()).map(|at| parser.token_at(at).clone()).collect()
}

/// Reads tokens that have been put together anew. `rule` must take them all.
pub(super) fn parse_anew<T>(
    tokens: Vec<TokenWithSpan>,
    language: Language,
    rule: impl FnOnce(&mut Parser<'_>) -> Parsed<T>,
) -> Parsed<T> {
    let syntax = language.syntax();
    let mut parser = Parser::new(&*syntax)
        .with_recursion_limit(limits::SQL_PARSER_DEPTH)
        .with_tokens_with_locations(tokens);
    let parsed = rule(&mut parser)?;
    if parser.is_at_end() {
        Ok(parsed)
    } else {
        parser.expected_ref("the end of the statement", parser.peek_token_ref())
    }
}

/// The text of a string. A path or an option may stand in double quotes also where those make a name.
pub(super) fn string_of(token: &Token) -> Option<&str> {
    match token {
        Token::Word(word) if word.quote_style == Some('"') => Some(&word.value),
        _ => string_value(token),
    }
}

/// A path in quotes, a stage, or STDIN and the like.
pub(super) fn place(parser: &mut Parser<'_>, language: Language) -> Place {
    if parser.takes("STDIN|STDOUT|PSTDIN|PSTDOUT") {
        return Place::Client;
    }
    let first = parser.next_token();
    let is_quoted = string_of(&first.token).is_some();
    let text = match string_of(&first.token) {
        Some(_) if matches!(parser.peek_token_ref().token, Token::StringConcat | Token::Plus) => {
            return Place::Unknown;
        }
        Some(text) => text.to_owned(),
        None => first.token.to_string() + &unbroken_text(parser),
    };
    match text.strip_prefix('@') {
        Some(stage) if language.has(Capability::Stages) => Place::in_stage(stage, first.span),
        _ if is_quoted && !text.trim().is_empty() => Place::Path(Ident::with_span(first.span, text)),
        _ => Place::Unknown,
    }
}

/// The tokens up to the next white space, comma or bracket.
fn unbroken_text(parser: &mut Parser<'_>) -> String {
    let mut text = String::new();
    loop {
        match &parser.token_at(parser.index()).token {
            Token::Whitespace(_) | Token::Comma | Token::LParen | Token::RParen | Token::EOF => return text,
            token => text += &token.to_string(),
        }
        parser.advance_token();
    }
}

/// One place, or several in brackets or with commas between them.
pub(super) fn places(parser: &mut Parser<'_>, language: Language) -> Vec<Place> {
    _ = parser.consume_token(&Token::LBracket) || parser.consume_token(&Token::LParen);
    let mut places = vec![place(parser, language)];
    while is_at(parser, &Token::Comma) && string_of(&parser.peek_nth_token_ref(1).token).is_some() {
        parser.advance_token();
        places.push(place(parser, language));
    }
    places
}

/// What the options of a statement say of its files. All others, credentials among them, are passed over.
#[derive(Default)]
pub(super) struct FileOptions {
    pub places: Vec<Place>,
    /// In lower case.
    pub format: String,
    pub overwrites: bool,
    pub matches_names: bool,
    /// With VALIDATION_MODE or NOLOAD, the files are only checked.
    pub only_checks: bool,
    /// The path is that of a list of files.
    pub is_manifest: bool,
    /// The columns that INCLUDE_METADATA fills, and the file does not.
    pub metadata_columns: Vec<Ident>,
    /// A JSONPaths file says which field fills which column.
    pub has_field_map: bool,
    pub has_condition: bool,
    /// In the order in which a reader gets them.
    pub partition_columns: Vec<Ident>,
    /// The files hold those columns too.
    pub stores_partitions: bool,
    data_source: Option<Ident>,
}

impl FileOptions {
    /// Reads up to the end, or up to an AS that a query follows.
    pub(super) fn read(parser: &mut Parser<'_>, language: Language) -> Self {
        let mut options = Self::default();
        while !parser.is_at_end() && !is_at_defining_query(parser) {
            options.read_one(parser, language);
        }
        options
    }

    pub(super) fn read_one(&mut self, parser: &mut Parser<'_>, language: Language) {
        let key = parser.next_token().token;
        let has_equals = parser.consume_token(&Token::Eq);
        let value = parser.peek_token();
        let text =
            string_of(&value.token).map_or_else(|| value.token.to_string(), str::to_owned).to_lowercase();
        let is_string = string_of(&value.token).is_some();
        let is_path = is(&key, "LOCATION|URI|URIS|PATH|FILENAME") || string_of(&key) == Some("path");
        if is_path && (has_equals || is_string || value.token == Token::LParen) {
            self.places = places(parser, language);
        } else if is(&key, "DATA_SOURCE|DIRECTORY") {
            self.data_source = parser.parse_identifier().ok().map(|name| Ident { quote_style: None, ..name });
        } else if is(&key, "AS") && is_string && text.contains("://") {
            self.has_field_map = true;
        } else if is(&key, "FORMAT|FILEFORMAT|FILE_TYPE|TYPE|AS|USING") && text != "(" && text != "as" {
            self.format = text;
        } else if is(&key, "JSON|AVRO") {
            self.format = key.to_string().to_lowercase();
            self.has_field_map = is_string && text.contains("://");
        } else if is(&key, "INCLUDE_METADATA") {
            self.metadata_columns = column_list(parser).unwrap_or_default();
        } else if is(&key, "PARTITIONED_BY") || (is(&key, "PARTITION") && parser.takes("BY")) {
            self.partition_columns = listed_names(parser);
        } else if is(&key, "PARTITION_BY") {
            // This is DuckDB's spelling, and it reads them back in the order of the alphabet.
            self.partition_columns = listed_names(parser);
            self.partition_columns.sort_by(|left, right| left.value.cmp(&right.value));
        } else if is(&key, "INCLUDE|WRITE_PARTITION_COLUMNS") {
            self.stores_partitions = !["false", "0"].contains(&text.as_str());
        } else if is(&key, "WHERE") {
            self.has_condition = true;
        } else if is(&key, "OVERWRITE|ALLOWOVERWRITE|CLEANPATH") {
            self.overwrites = text != "false";
        } else if is(&key, "MATCH_BY_COLUMN_NAME") {
            self.matches_names = text != "none";
        } else if is(&key, "VALIDATION_MODE|NOLOAD") {
            self.only_checks = true;
        } else if is(&key, "MANIFEST") {
            self.is_manifest = true;
        }
    }

    pub(super) fn matching(&self) -> FieldMatching {
        FieldMatching::of_format(&self.format)
    }

    /// In T-SQL, a path may start from a data source.
    pub(super) fn within_data_source(&self, places: Vec<Place>) -> Vec<Place> {
        let within = |place| match (place, &self.data_source) {
            (Place::Path(path), Some(source)) => {
                Place::Stage { name: vec![source.clone()], path: path.value, span: path.span }
            }
            (place, _) => place,
        };
        places.into_iter().map(within).collect()
    }
}

/// The names of `a`, `(a, b)` or `ARRAY['a', 'b']`.
fn listed_names(parser: &mut Parser<'_>) -> Vec<Ident> {
    _ = parser.takes("ARRAY");
    let start = parser.index();
    parser.skip_item();
    let name = |at| match &parser.token_at(at).token {
        Token::Word(word) => Some(word.to_ident(parser.token_at(at).span)),
        other => string_of(other).map(Ident::new),
    };
    (start..parser.index()).filter_map(name).collect()
}

pub(super) fn is_at_defining_query(parser: &Parser<'_>) -> bool {
    let second = &parser.peek_nth_token_ref(1).token;
    parser.peek_keyword(K::AS) && (is(second, "SELECT|WITH|FROM|VALUES") || *second == Token::LParen)
}

/// The names in a list in brackets, if there is one. Whatever follows a name, such as a type, is passed over.
pub(super) fn column_list(parser: &mut Parser<'_>) -> Parsed<Vec<Ident>> {
    Ok(declared_columns(parser)?.into_iter().map(|column| column.name).collect())
}

pub(super) fn declared_columns(parser: &mut Parser<'_>) -> Parsed<Vec<DeclaredColumn>> {
    let mut columns = Vec::new();
    for_each_item(parser, |parser| {
        if !parser.sees("CONSTRAINT|PRIMARY|FOREIGN") {
            columns.push(declared_column(parser)?);
        }
        Ok(())
    })?;
    Ok(columns)
}

pub(super) fn declared_column(parser: &mut Parser<'_>) -> Parsed<DeclaredColumn> {
    let name = parser.parse_identifier()?;
    let mut value = None;
    // The commas of `STRUCT<a int, b int>` do not end the column.
    let mut angles = 0_usize;
    while angles > 0 || !is_at_end_of_item(parser) {
        match parser.peek_token_ref().token {
            Token::Lt => angles += 1,
            Token::Gt => angles = angles.saturating_sub(1),
            Token::ShiftRight => angles = angles.saturating_sub(2),
            Token::RParen | Token::EOF => break,
            _ => {}
        }
        if parser.takes("AS IDENTITY") {
            continue;
        } else if parser.parse_keyword(K::AS) {
            value = Some(parser.parse_expr()?);
        } else {
            parser.skip_item();
        }
    }
    Ok(DeclaredColumn { name, value })
}

pub(super) fn is_at_end_of_item(parser: &Parser<'_>) -> bool {
    matches!(parser.peek_token_ref().token, Token::Comma | Token::RParen | Token::EOF)
}

/// Calls `read` at each item of a list in brackets, if there is one, and passes over what it leaves.
pub(super) fn for_each_item(
    parser: &mut Parser<'_>,
    mut read: impl FnMut(&mut Parser<'_>) -> Parsed<()>,
) -> Parsed<()> {
    if is_at_bracketed_query(parser) || !parser.consume_token(&Token::LParen) {
        return Ok(());
    }
    while !parser.consume_token(&Token::RParen) {
        read(parser)?;
        while !is_at_end_of_item(parser) {
            parser.skip_item();
        }
        if !is_at(parser, &Token::RParen) {
            parser.expect_token(&Token::Comma)?;
        }
    }
    Ok(())
}
