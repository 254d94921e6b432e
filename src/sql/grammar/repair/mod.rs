//! Rewrites the tokens of a statement that the parser has refused, for a second attempt.
//!
//! So a statement that the parser reads pays nothing for these rules, and cannot be changed by them. No rule may
//! drop a token that could be a column.

mod clause_order;
mod elements;
mod named_expressions;
mod phrases;
mod rewrites;

use std::ops::Range;

use sqlparser::keywords::Keyword as K;
use sqlparser::tokenizer::{Token, TokenWithSpan, Whitespace, Word};

use super::words::{depth_change, is};
use crate::sql::{Capability, Language};

/// `CREATE VIEW v AS ` has eight tokens, with its white space.
const OPENING_TOKENS: usize = 7;

pub(super) fn repair(tokens: Vec<TokenWithSpan>, language: Language) -> Vec<TokenWithSpan> {
    let mut draft = Draft::new(tokens);
    if language.has(Capability::ShortKeywords) {
        phrases::spell_out_keywords(&mut draft);
        draft = Draft::new(draft.finish());
    }
    clause_order::apply(&mut draft);
    elements::apply(&mut draft);
    rewrites::apply(&mut draft, language);
    phrases::apply(&mut draft, language);
    if language.has(Capability::NamedExpressions) {
        return named_expressions::write_out(draft.finish());
    }
    draft.finish()
}

/// The parser reads `TABLE t` in some places, but gives no name with a span. So this does not wait for it to fail.
pub(super) fn write_out_table_queries(tokens: Vec<TokenWithSpan>) -> Vec<TokenWithSpan> {
    let keyword =
        |each: &TokenWithSpan| if let Token::Word(word) = &each.token { word.keyword } else { K::NoKeyword };
    // The word that CREATE TABLE and DROP TABLE have is not worth the search.
    let is_definition =
        tokens.first().is_some_and(|first| matches!(keyword(first), K::CREATE | K::ALTER | K::DROP));
    let mut tables = (0..tokens.len()).filter(|&at| keyword(&tokens[at]) == K::TABLE);
    if !tables.any(|at| !is_definition || at > OPENING_TOKENS) {
        return tokens;
    }
    let mut draft = Draft::new(tokens);
    phrases::write_out_table_queries(&mut draft);
    draft.finish()
}

/// Tokens with edits that are yet to be made. So every rule sees the same tokens, and counts none that is white space.
struct Draft {
    slots: Vec<Slot>,
}

struct Slot {
    token: TokenWithSpan,
    is_after_space: bool,
    is_dropped: bool,
    added_before: Vec<TokenWithSpan>,
    added_after: Vec<TokenWithSpan>,
}

impl Draft {
    fn new(tokens: Vec<TokenWithSpan>) -> Self {
        let mut slots = Vec::new();
        let mut is_after_space = false;
        for token in tokens {
            let is_space = matches!(token.token, Token::Whitespace(_));
            if !is_space {
                slots.push(Slot {
                    token,
                    is_after_space,
                    is_dropped: false,
                    added_before: Vec::new(),
                    added_after: Vec::new(),
                });
            }
            is_after_space = is_space;
        }
        Self { slots }
    }

    fn len(&self) -> usize {
        self.slots.len()
    }

    fn token(&self, at: usize) -> &Token {
        self.slots.get(at).map_or(&Token::EOF, |slot| &slot.token.token)
    }

    fn is(&self, at: usize, choice: &str) -> bool {
        is(self.token(at), choice)
    }

    /// What comes after the token, or after the pair of brackets that it opens.
    fn after_item(&self, start: usize) -> usize {
        let mut depth = 0;
        let last = (start..self.len()).find(|&at| {
            depth += depth_change(self.token(at));
            depth <= 0
        });
        last.map_or(self.len().max(start), |last| last + 1)
    }

    /// The first token of the choice from `start` on, outside further brackets. Or else where the present ones end.
    fn find(&self, start: usize, choice: &str) -> usize {
        let mut at = start;
        while at < self.len() && !self.is(at, choice) && depth_change(self.token(at)) >= 0 {
            at = self.after_item(at);
        }
        at
    }

    /// The tokens with their own spans, so that a copy of a name is still found in the text.
    fn copy(&self, range: Range<usize>) -> Vec<TokenWithSpan> {
        self.slots[range].iter().map(|slot| slot.token.clone()).collect()
    }

    /// New tokens, which stand in the text where the token `at` does.
    fn spell(&self, at: usize, text: &str) -> Vec<TokenWithSpan> {
        let span = self.slots[at].token.span;
        text.split_whitespace().map(|word| TokenWithSpan::new(new_token(word), span)).collect()
    }

    fn add_before(&mut self, at: usize, text: &str) {
        let tokens = self.spell(at, text);
        self.slots[at].added_before.extend(tokens);
    }

    fn add_after(&mut self, at: usize, text: &str) {
        let tokens = self.spell(at, text);
        self.slots[at].added_after.extend(tokens);
    }

    /// Does nothing where an earlier rule has replaced one of the tokens.
    fn replace(&mut self, range: Range<usize>, text: &str) {
        let Some(slots) = self.slots.get_mut(range.clone()) else { return };
        if slots.iter().any(|slot| slot.is_dropped) {
            return;
        }
        for slot in slots {
            slot.is_dropped = true;
        }
        if range.start < self.len() {
            self.add_before(range.start, text);
        }
    }

    fn finish(self) -> Vec<TokenWithSpan> {
        let mut tokens = Vec::with_capacity(2 * self.len());
        for slot in self.slots {
            if slot.is_after_space {
                tokens.push(TokenWithSpan::wrap(Token::Whitespace(Whitespace::Space)));
            }
            tokens.extend(slot.added_before);
            tokens.extend((!slot.is_dropped).then_some(slot.token));
            tokens.extend(slot.added_after);
        }
        tokens
    }
}

/// A word in lower case is a name, even if the parser has it for a keyword.
fn new_token(text: &str) -> Token {
    match text {
        "(" => Token::LParen,
        ")" => Token::RParen,
        "," => Token::Comma,
        "." => Token::Period,
        "*" => Token::Mul,
        "%" => Token::Mod,
        "+" => Token::Plus,
        "=" => Token::Eq,
        "<>" => Token::Neq,
        "<" => Token::Lt,
        "<=" => Token::LtEq,
        ">" => Token::Gt,
        ">=" => Token::GtEq,
        _ if text.starts_with(char::is_lowercase) => {
            Token::Word(Word { value: text.to_owned(), quote_style: None, keyword: K::NoKeyword })
        }
        _ => Token::make_keyword(text),
    }
}
