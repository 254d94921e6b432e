//! The tables that a text would write, found by its keywords when it cannot be parsed.

use std::fmt;

use sqlparser::ast::ObjectName;
use sqlparser::keywords::Keyword as K;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::lexer::Lexer;
use crate::sql::Language;

/// A token takes far more memory than its text, and one INSERT of a dump can have millions.
const MOST_TOKENS: usize = 200_000;

/// If one of these comes before TABLE or VIEW, the CREATE makes something else.
const NO_MODIFIERS: [K; 7] = [K::AS, K::FOR, K::FUNCTION, K::ON, K::PROC, K::PROCEDURE, K::TRIGGER];

const BLOCK_OPENERS: [K; 3] = [K::BEGIN, K::ELSE, K::THEN];

const TEMPORARY: [K; 3] = [K::TEMP, K::TEMPORARY, K::VOLATILE];

/// The operations of ALTER TABLE that may change which columns there are, or their order.
const COLUMN_OPERATIONS: [K; 8] =
    [K::ADD, K::DROP, K::RENAME, K::CHANGE, K::REPLACE, K::AFTER, K::FIRST, K::SWAP];

/// Unless one of these follows, as in `ADD CONSTRAINT`.
const OTHER_OBJECTS: [K; 16] = [
    K::CHECK,
    K::CONSTRAINT,
    K::DEFAULT,
    K::FOREIGN,
    K::FULLTEXT,
    K::GENERATED,
    K::IDENTITY,
    K::INDEX,
    K::KEY,
    K::MASKING,
    K::NULL,
    K::PARTITION,
    K::PRIMARY,
    K::ROW,
    K::SEARCH,
    K::UNIQUE,
];

#[derive(Clone, Copy, PartialEq)]
pub(in crate::sql) enum WriteAction {
    Create {
        is_temporary: bool,
        keeps_existing: bool,
    },
    /// Also a DROP. Whether it changes columns is judged by the words that are there.
    Alter {
        changes_columns: bool,
    },
    Fill,
    /// The name is that of a variable.
    Assign,
}

/// It is displayed as a short text that stands for the write.
#[derive(PartialEq)]
pub(in crate::sql) struct SkimmedWrite {
    pub action: WriteAction,
    pub table: ObjectName,
}

impl fmt::Display for SkimmedWrite {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let table = &self.table;
        match self.action {
            WriteAction::Create { is_temporary, keeps_existing } => {
                let lifetime = if is_temporary { "TEMPORARY " } else { "" };
                let condition = if keeps_existing { "IF NOT EXISTS " } else { "" };
                write!(out, "CREATE {lifetime}TABLE {condition}{table}")
            }
            // What follows in a text that was cut off may change them.
            WriteAction::Alter { .. } => write!(out, "ALTER TABLE {table} ADD"),
            WriteAction::Assign => write!(out, "SET {table}"),
            WriteAction::Fill => write!(out, "INSERT INTO {table}"),
        }
    }
}

/// What can be told of a text without parsing it.
pub(in crate::sql) struct Skimmed {
    pub opening: K,
    pub writes: Vec<SkimmedWrite>,
}

/// Reads up to the first token that is broken, such as a string that never ends.
pub(in crate::sql) fn skim(text: &str, language: Language) -> Skimmed {
    let syntax = language.syntax();
    let tokens = Lexer::new(text, &*syntax, 0).map_while(Result::ok).take(MOST_TOKENS);
    let mut parser =
        Parser::new(&*syntax).with_tokens_with_locations(tokens.map(|located| located.token).collect());
    let opening = keyword_of(&parser.peek_token_ref().token);
    let mut writes = Vec::new();
    let mut starts_statement = true;
    while parser.peek_token_ref().token != Token::EOF {
        let token = parser.next_token().token;
        let found = match keyword_of(&token) {
            // In a notebook, this starts a comment of Python, and what follows may be a string.
            _ if token == Token::Sharp => break,
            K::CREATE if starts_statement => match created(&mut parser) {
                // The statements in a routine do not run now.
                None if rest_of_statement(&mut parser).contains(&K::BEGIN) => break,
                table => table,
            },
            K::DROP if starts_statement => dropped(&mut parser),
            K::SET if starts_statement => assigned(&mut parser),
            K::ALTER if starts_statement => altered(&mut parser),
            K::INSERT | K::MERGE | K::COPY | K::DELETE if starts_statement => filled(&mut parser),
            K::INTO | K::UPDATE => filled(&mut parser),
            _ => None,
        };
        writes.extend(found);
        starts_statement = token == Token::SemiColon || BLOCK_OPENERS.contains(&keyword_of(&token));
    }
    writes.dedup();
    Skimmed { opening, writes }
}

/// The parts of the name of the first table that the text writes, as it gives them.
pub(crate) fn name_of_first_write(text: &str, language: Language) -> Vec<String> {
    let first = skim(text, language).writes.into_iter().next();
    let parts = first.iter().flat_map(|write| &write.table.0).filter_map(|part| part.as_ident());
    // BigQuery's backticks may go round several parts.
    parts.flat_map(|part| part.value.split('.')).map(str::to_owned).collect()
}

fn keyword_of(token: &Token) -> K {
    if let Token::Word(word) = token { word.keyword } else { K::NoKeyword }
}

/// `None` for a string, which may be a secret, and for the `SET` of `THEN UPDATE SET`.
fn table_name(parser: &mut Parser<'_>) -> Option<ObjectName> {
    if !matches!(&parser.peek_token_ref().token, Token::Word(word) if word.keyword != K::SET) {
        return None;
    }
    let name = parser.parse_object_name(true).ok()?;
    let is_plain =
        name.0.iter().all(|part| part.as_ident().is_some_and(|part| part.quote_style != Some('\'')));
    is_plain.then_some(name)
}

fn created(parser: &mut Parser<'_>) -> Option<SkimmedWrite> {
    let mut modifiers = Vec::new();
    loop {
        match keyword_of(&parser.peek_token_ref().token) {
            K::TABLE | K::VIEW => break,
            keyword if NO_MODIFIERS.contains(&keyword) => return None,
            keyword => modifiers.push(keyword),
        }
        if matches!(parser.peek_token_ref().token, Token::EOF | Token::SemiColon | Token::LParen) {
            return None;
        }
        parser.advance_token();
    }
    parser.advance_token();
    if parser.peek_keyword(K::FUNCTION) {
        return None;
    }
    // Every session has Oracle's GLOBAL TEMPORARY table.
    let is_temporary =
        modifiers.iter().any(|each| TEMPORARY.contains(each)) && !modifiers.contains(&K::GLOBAL);
    let keeps_existing = parser.parse_keywords(&[K::IF, K::NOT, K::EXISTS]);
    Some(SkimmedWrite {
        action: WriteAction::Create { is_temporary, keeps_existing },
        table: table_name(parser)?,
    })
}

fn altered(parser: &mut Parser<'_>) -> Option<SkimmedWrite> {
    let is_view = parser.parse_one_of_keywords(&[K::TABLE, K::VIEW])? == K::VIEW;
    _ = parser.parse_keywords(&[K::IF, K::EXISTS]);
    _ = parser.parse_keyword(K::ONLY);
    let table = table_name(parser)?;
    let mut keywords = rest_of_statement(parser);
    keywords.retain(|keyword| ![K::IF, K::NOT, K::EXISTS].contains(keyword));
    keywords.push(K::NoKeyword);
    let is_about_columns =
        |pair: &[K]| COLUMN_OPERATIONS.contains(&pair[0]) && !OTHER_OBJECTS.contains(&pair[1]);
    let has_new_query = is_view && keywords.contains(&K::AS);
    let changes_columns = has_new_query || keywords.windows(2).any(is_about_columns);
    Some(SkimmedWrite { action: WriteAction::Alter { changes_columns }, table })
}

fn dropped(parser: &mut Parser<'_>) -> Option<SkimmedWrite> {
    parser.parse_one_of_keywords(&[K::TABLE, K::VIEW])?;
    _ = parser.parse_keywords(&[K::IF, K::EXISTS]);
    Some(SkimmedWrite { action: WriteAction::Alter { changes_columns: true }, table: table_name(parser)? })
}

fn assigned(parser: &mut Parser<'_>) -> Option<SkimmedWrite> {
    let mut name = table_name(parser)?;
    if ["var", "variable"].contains(&name.to_string().to_ascii_lowercase().as_str()) {
        name = table_name(parser).unwrap_or(name);
    }
    Some(SkimmedWrite { action: WriteAction::Assign, table: name })
}

/// Moves to the semicolon, and gives a keyword for each token on the way.
fn rest_of_statement(parser: &mut Parser<'_>) -> Vec<K> {
    let mut keywords = Vec::new();
    while !matches!(parser.peek_token_ref().token, Token::EOF | Token::SemiColon) {
        keywords.push(keyword_of(&parser.next_token().token));
    }
    keywords
}

fn filled(parser: &mut Parser<'_>) -> Option<SkimmedWrite> {
    while parser
        .parse_one_of_keywords(&[K::INTO, K::OVERWRITE, K::TABLE, K::IGNORE, K::ONLY, K::FROM])
        .is_some()
    {}
    // `SELECT … INTO TEMP t` makes a table, but `INSERT INTO temp SELECT` fills one of that name.
    let [first, second] = parser.peek_tokens();
    let names_next = matches!(&second, Token::Word(word) if ![K::SELECT, K::VALUES, K::WITH, K::SET].contains(&word.keyword));
    let action = if TEMPORARY.contains(&keyword_of(&first)) && names_next {
        parser.advance_token();
        _ = parser.parse_keyword(K::TABLE);
        WriteAction::Create { is_temporary: true, keeps_existing: false }
    } else {
        WriteAction::Fill
    };
    Some(SkimmedWrite { action, table: table_name(parser)? })
}
