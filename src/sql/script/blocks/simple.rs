//! The statements of a procedural language that open nothing: which one it is, and those that only steer.

use sqlparser::tokenizer::Token;

use super::embed::Draft;
use super::piece::{Part, Piece};
use super::show::shows_values;
use super::{Action, Open, Reader, Rows};
use crate::sql::language::BlockRule;

/// `SELECT NULL`, in the place of the token at `at`.
pub(super) fn null_draft(piece: &Piece, at: usize) -> Draft<'_> {
    Draft::new(piece, at).add_word("SELECT").replace(at, Token::make_keyword("NULL"))
}

impl Reader<'_> {
    /// `None` if it is a plain statement. Nothing has then been handed on.
    pub(super) fn simple_statement(&mut self, piece: &Piece, part: Part) -> Option<()> {
        if self.innermost() == Some(Open::Function) && self.hold_query(piece, part.clone()) {
            return Some(());
        }
        if self.assignment(piece, part.clone()).is_some() {
            return Some(());
        }
        let bytes = piece.bytes(part.clone());
        let at = part.start;
        let rest = at + 1..part.end;
        let is_procedural = self.is_transact || self.is_in_block();
        let action = match piece.upper(at).as_str() {
            "SELECT" | "SEL" | "WITH" | "VALUES" | "INSERT" | "UPDATE" | "DELETE" | "MERGE" => {
                self.statement_into(piece, part)?
            }
            "SET" => return self.set(piece, part),
            "DECLARE" => return self.declare(piece, part),
            "LET" => return self.declaration(piece, rest),
            "CALL" => Action::Call(self.call(piece, rest)?),
            "EXEC" | "EXECUTE" => return self.execute(piece, part),
            "PREPARE" => self.prepare(piece, rest)?,
            // MySQL's DO only works out its expressions.
            "DO" if self.has(BlockRule::DelimiterCommand) && !self.has(BlockRule::QuotedBodies) => {
                Action::Evaluate(self.value(piece, rest))
            }
            "DO" => return self.anonymous_block(piece, part),
            "RETURN" => return self.return_statement(piece, part),
            "OPEN" => return self.open_cursor(piece, part),
            "FETCH" => return self.fetch(piece, part),
            "GET" if is_procedural => self.diagnostics(piece, rest)?,
            "PERFORM" | "ASSERT" => {
                let is_description = |&at: &usize| piece.is(at, "as") && at + 2 == part.end;
                let end =
                    piece.outermost(rest.clone()).find(is_description).filter(|_| piece.is(at, "assert"));
                Action::Evaluate(self.value(piece, rest.start..end.unwrap_or(rest.end)))
            }
            "PIPE" if piece.is(at + 1, "row") => {
                Action::Return(Some(self.value(piece, piece.inside(at + 2)?)))
            }
            "ASYNC" => {
                let statement = piece.inside(at + 1).filter(|inside| !inside.is_empty())?;
                match self.rows(piece, statement) {
                    Rows::Query(statement) => {
                        self.hand_on(statement);
                        return Some(());
                    }
                    Rows::Call(call) => Action::Call(call),
                    Rows::Dynamic(sql) => Action::Execute { sql, targets: Vec::new() },
                    Rows::Named { .. } => return None,
                }
            }
            "EXIT" | "CONTINUE" | "BREAK" | "LEAVE" | "ITERATE" | "GOTO" if is_procedural => {
                self.has_jump_to_label |= !rest.is_empty() && !piece.is(rest.start, "when");
                let Some(when) = piece.find(rest, &["when"]) else {
                    self.pass(bytes);
                    return Some(());
                };
                Action::Evaluate(self.value(piece, when + 1..part.end))
            }
            word if shows_values(piece, at, word) => {
                self.show(piece, part);
                return Some(());
            }
            word if self.only_steers(piece, at, word) => {
                self.pass(bytes);
                return Some(());
            }
            _ => return self.bare_call(piece, part),
        };
        self.step(bytes, action);
        Some(())
    }

    /// `word` is the one at `at`, in upper case.
    fn only_steers(&self, piece: &Piece, at: usize, word: &str) -> bool {
        match word {
            "CLOSE" | "DEALLOCATE" => true,
            "BEGIN" => self.is_transact && piece.is_any(at + 1, &["tran", "transaction", "distributed"]),
            "NULL" | "COMMIT" | "ROLLBACK" | "SAVE" | "SAVEPOINT" | "MOVE" | "AWAIT" | "CANCEL"
            | "REVERT" | "PRAGMA" => self.is_transact || self.is_in_block(),
            _ => false,
        }
    }

    fn return_statement(&mut self, piece: &Piece, part: Part) -> Option<()> {
        let at = part.start + 1;
        let is_plpgsql = self.has(BlockRule::PlainOutsideBlocks);
        let is_next = is_plpgsql && at < part.end && piece.is(at, "next");
        let is_query = is_plpgsql && at + 1 < part.end && piece.is(at, "query");
        let value = at + usize::from(is_next)..part.end;
        let action = if value.is_empty() {
            Action::Return(None)
        } else if is_query || piece.is(at, "table") && piece.inside(at + 1).is_some() {
            Action::ReturnRows(self.rows(piece, at + 1..part.end))
        } else if self.returns_rows && piece.starts_query(at) {
            Action::ReturnRows(Rows::Query(self.query(piece, value)))
        } else {
            Action::Return(Some(self.value(piece, value)))
        };
        self.step(piece.bytes(part), action);
        Some(())
    }

    /// Keeps back what may be the result of a function in plain SQL.
    fn hold_query(&mut self, piece: &Piece, part: Part) -> bool {
        let is_expression_body = self.has(BlockRule::ExpressionBodies);
        self.last_query = if is_expression_body && !self.returns_rows {
            Some(self.value(piece, part))
        } else if piece.starts_query(part.start) || piece.find(part.clone(), &["returning"]).is_some() {
            Some(self.query(piece, part))
        } else {
            None
        };
        self.last_query.is_some()
    }

    pub(super) fn return_last_query(&mut self) {
        let Some(query) = self.last_query.take() else { return };
        if self.is_too_deep() {
            self.hand_on(query);
            return;
        }
        let bytes = query.bytes;
        let action = if self.returns_rows {
            Action::ReturnRows(Rows::Query(query))
        } else {
            Action::Return(Some(query))
        };
        self.sink.step(super::Step { bytes, action });
    }
}
