//! The statements that only show values. Each has a grammar of its own, but only variables and subqueries matter.

use sqlparser::ast::Ident;
use sqlparser::tokenizer::Token;

use super::piece::{Part, Piece};
use super::{Action, Reader};
use crate::sql::language::BlockRule;

/// `word` is the one at `at`, in upper case.
pub(super) fn shows_values(piece: &Piece, at: usize, word: &str) -> bool {
    match word {
        "RAISE" | "RAISERROR" | "THROW" | "SIGNAL" | "RESIGNAL" | "RAISE_APPLICATION_ERROR" | "PRINT" => true,
        "WAITFOR" => piece.is_any(at + 1, &["delay", "time"]),
        _ => false,
    }
}

impl Reader<'_> {
    pub(super) fn show(&mut self, piece: &Piece, part: Part) {
        let mut names = Vec::new();
        let mut subqueries = Vec::new();
        let mut at = part.start + 1;
        while at < part.end {
            if piece.inside(at).is_some() && piece.is_any(at + 1, &["select", "with"]) {
                subqueries.push(at..piece.after(at));
                at = piece.after(at);
            } else {
                names.extend(self.shown_name(piece, at));
                at += 1;
            }
        }
        if names.is_empty() && subqueries.is_empty() {
            return self.pass(piece.bytes(part));
        }
        let subqueries = (!subqueries.is_empty()).then(|| self.values(piece, &subqueries));
        self.step(piece.bytes(part), Action::Show { names, subqueries });
    }

    /// The name that starts at `at`, with its fields, if it may be that of a variable. `at` is not the first position.
    fn shown_name(&self, piece: &Piece, at: usize) -> Option<Vec<Ident>> {
        let before = piece.token(at - 1);
        let may_be_option = *before == Token::Comma || piece.follows(at, &["using", "set"]);
        let is_other_name = match piece.token(at + 1) {
            _ if self.is_transact => !piece.is_at_variable(at),
            // A field, a type, or the level or the exception of RAISE.
            _ if matches!(before, Token::Period | Token::DoubleColon) || piece.follows(at, &["raise"]) => {
                true
            }
            Token::Eq | Token::Assignment => may_be_option,
            Token::RArrow => true,
            Token::LParen => !self.has(BlockRule::RoundSubscripts),
            Token::Mod => self.has(BlockRule::CursorAttributes),
            _ => false,
        };
        piece.ident(at).filter(|_| !is_other_name)?;
        Some(self.target(piece, at)?.0.path)
    }
}
