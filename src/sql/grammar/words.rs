//! Asks for words by their spelling, as the parser has keywords for only some of those that dialects use.
//!
//! A *choice* is a list such as `"TEMP|TEMPORARY"`, and a *phrase* is choices with spaces between them. Words are in
//! upper case. In lower case, `name`, `word`, `number`, `string`, `variable` and `end` stand for any token of that kind.

use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, TokenWithSpan};

/// The words that are taken for no column or table unless they are quoted.
const RESERVED: &str = "ALL|AND|AS|BY|CASE|DISTINCT|ELSE|FROM|GROUP|HAVING|IN|INTO|JOIN|NOT|ON|OR|ORDER|SELECT|SET|\
    TABLE|THEN|UNION|USING|VALUES|WHEN|WHERE|WITH";

pub(super) fn is(token: &Token, choice: &str) -> bool {
    let offers = |wanted: &str| choice.split('|').any(|offer| offer == wanted);
    match token {
        Token::Word(word) if word.quote_style.is_some() => offers("word") || offers("name"),
        Token::Word(word) => choice.split('|').any(|offer| match offer {
            "word" => true,
            "name" => !is(token, RESERVED),
            "variable" => word.value.starts_with('@'),
            "number" | "string" | "end" => false,
            _ => offer.eq_ignore_ascii_case(&word.value),
        }),
        Token::Number(..) => offers("number"),
        Token::SingleQuotedString(_) | Token::DoubleQuotedString(_) | Token::NationalStringLiteral(_) => {
            offers("string")
        }
        Token::Placeholder(_) => offers("variable"),
        Token::EOF => offers("end"),
        Token::LParen => offers("("),
        Token::RParen => offers(")"),
        Token::Comma => offers(","),
        Token::Period => offers("."),
        Token::Colon => offers(":"),
        Token::Eq => offers("="),
        Token::Mul => offers("*"),
        Token::Mod => offers("%"),
        Token::Caret => offers("^"),
        Token::ExclamationMark => offers("!"),
        Token::Lt => offers("<"),
        Token::Gt => offers(">"),
        _ => false,
    }
}

/// By how much the token changes the depth of brackets.
pub(super) fn depth_change(token: &Token) -> isize {
    match token {
        Token::LParen | Token::LBracket | Token::LBrace => 1,
        Token::RParen | Token::RBracket | Token::RBrace => -1,
        _ => 0,
    }
}

pub(super) trait Words {
    fn sees(&self, phrase: &str) -> bool;

    /// Moves past the phrase, if it comes next.
    fn takes(&mut self, phrase: &str) -> bool;

    /// Whether the token before the next one is of the choice.
    fn follows(&self, choice: &str) -> bool;

    /// Moves past one token, or past a pair of brackets with all that is in them.
    fn skip_item(&mut self);

    fn is_at_end(&self) -> bool;

    /// The tokens that are left, with their white space.
    fn rest(&self) -> impl Iterator<Item = &TokenWithSpan>;

    /// Goes back to where [`Parser::index`] was `index`, give or take white space.
    fn rewind(&mut self, index: usize);
}

impl Words for Parser<'_> {
    fn sees(&self, phrase: &str) -> bool {
        phrase.split(' ').enumerate().all(|(ahead, choice)| is(&self.peek_nth_token_ref(ahead).token, choice))
    }

    fn takes(&mut self, phrase: &str) -> bool {
        let is_next = self.sees(phrase);
        if is_next {
            for _ in phrase.split(' ') {
                self.advance_token();
            }
        }
        is_next
    }

    fn follows(&self, choice: &str) -> bool {
        let mut earlier = (0..self.index()).rev().map(|index| &self.token_at(index).token);
        earlier.find(|token| !matches!(token, Token::Whitespace(_))).is_some_and(|token| is(token, choice))
    }

    fn skip_item(&mut self) {
        let mut depth = 0;
        while !self.is_at_end() {
            depth += depth_change(&self.peek_token_ref().token);
            self.advance_token();
            if depth <= 0 {
                break;
            }
        }
    }

    fn is_at_end(&self) -> bool {
        matches!(self.peek_token_ref().token, Token::EOF)
    }

    fn rest(&self) -> impl Iterator<Item = &TokenWithSpan> {
        (self.index()..)
            .map(|index| self.token_at(index))
            .take_while(|each| !matches!(each.token, Token::EOF))
    }

    fn rewind(&mut self, index: usize) {
        // `prev_token` passes over white space, and must not run off the start.
        let first =
            (index..self.index()).find(|&at| !matches!(self.token_at(at).token, Token::Whitespace(_)));
        while first.is_some_and(|first| self.index() > first) {
            self.prev_token();
        }
    }
}

/// The text of a string, however it is quoted.
pub(in crate::sql) fn string_value(token: &Token) -> Option<&str> {
    match token {
        Token::SingleQuotedString(value)
        | Token::DoubleQuotedString(value)
        | Token::TripleSingleQuotedString(value)
        | Token::TripleDoubleQuotedString(value)
        | Token::SingleQuotedRawStringLiteral(value)
        | Token::DoubleQuotedRawStringLiteral(value)
        | Token::TripleSingleQuotedRawStringLiteral(value)
        | Token::TripleDoubleQuotedRawStringLiteral(value)
        | Token::NationalStringLiteral(value)
        | Token::EscapedStringLiteral(value) => Some(value),
        Token::DollarQuotedString(string) => Some(&string.value),
        Token::QuoteDelimitedStringLiteral(string) | Token::NationalQuoteDelimitedStringLiteral(string) => {
            Some(&string.value)
        }
        _ => None,
    }
}
