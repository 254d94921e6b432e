//! Reads a text as blocks of statements, and parses each on its own, as the parser cannot recover from an error.

mod blocks;
mod client;
mod cutter;
mod error;
mod lexer;
mod literal_rows;
mod parse;
mod skim;
mod tokens;
mod transfers;

pub(super) use blocks::*;
use cutter::read_text;
pub(super) use error::StatementError;
use lexer::LocatedToken;
pub(super) use literal_rows::RepeatedInserts;
pub(crate) use skim::name_of_first_write;
pub(super) use skim::{SkimmedWrite, WriteAction, skim};
use sqlparser::keywords::Keyword;
pub(super) use tokens::{Brackets, ByteRange, TokenId, Tokens};

use super::Language;
use super::grammar::Syntax;
use crate::registry::Coverage;

/// One statement of a text.
pub(super) struct ParsedStatement<'t> {
    pub bytes: ByteRange,
    pub tokens: &'t Tokens,
    /// Its first two keywords.
    pub opening: [Keyword; 2],
    pub syntax: Result<Syntax, StatementError>,
}

impl ParsedStatement<'_> {
    pub(super) fn hand_on_error(bytes: ByteRange, error: StatementError, sink: &mut dyn StatementSink) {
        let opening = [Keyword::NoKeyword; 2];
        sink.statement(ParsedStatement { bytes, tokens: &Tokens::default(), opening, syntax: Err(error) });
    }
}

/// Takes the statements and steps of a text, in order.
pub(super) trait StatementSink {
    fn statement(&mut self, parsed: ParsedStatement<'_>) -> Coverage;

    fn repeated_inserts(&mut self, repeats: RepeatedInserts);

    fn step(&mut self, step: Step);
}

pub(super) fn statements(text: &str, language: Language, sink: &mut dyn StatementSink) {
    read_text(text, Origin::file(text), Content::Statements, language, sink);
}
