//! Enters a routine and reads its body, in whichever form that is.

use sqlparser::tokenizer::Token;

use super::embed::Draft;
use super::heading::{is_foreign, language_in};
use super::piece::{Part, Piece};
use super::{Action, Construct, Content, Declared, Open, Reader, Returns, Routine, RoutineKind, Rows};
use crate::sql::grammar::string_value;
use crate::sql::language::BlockRule;

/// The form of a body, with the position where it starts.
pub(super) enum Body {
    /// A forward declaration, or a trigger that names a function.
    Missing,
    Foreign(String),
    Quoted(usize),
    /// One statement, which may be a block.
    Statement(usize),
    /// Statements up to the end of the batch.
    Batch(usize),
    Declarations(usize),
    Bracketed(usize),
    /// `BEGIN ATOMIC`, with statements in plain SQL.
    Atomic(usize),
    /// An expression, or the query of a table function.
    Result(Part),
}

impl Reader<'_> {
    pub(super) fn enter_routine(
        &mut self,
        piece: &Piece,
        heading: Part,
        options: Part,
        routine: Routine,
        body: Body,
    ) -> usize {
        let whole = piece.bytes(heading.start..piece.len());
        let bytes = piece.bytes(heading);
        let returns_rows = matches!(routine.returns, Returns::Table { variable: None, .. });
        let has_result =
            matches!(routine.kind, RoutineKind::Function) && !matches!(routine.returns, Returns::Nothing);
        let has_variable = matches!(routine.returns, Returns::Table { variable: Some(_), .. });
        let is_routine = matches!(routine.kind, RoutineKind::Function | RoutineKind::Procedure);
        self.returns_rows = returns_rows;
        let kind = if matches!(body, Body::Batch(_)) { Open::Batch } else { Open::Single };
        self.enter(kind, bytes, Construct::Routine(Box::new(routine)));
        if has_variable {
            self.declare_returned_table(piece, options.clone());
        }
        self.set_search_path(piece, options.start);
        // The condition of a trigger, a task or an alert.
        if let Some(when) = piece.find(options.clone(), &["when", "if", "where"]).filter(|_| !is_routine) {
            let end = if piece.inside(when + 1).is_some() && piece.after(when + 1) + 1 == options.end {
                piece.after(when + 1)
            } else {
                options.end
            };
            self.evaluate(piece, when + 1..end);
        }
        let (open, next) = match body {
            Body::Statement(at) | Body::Batch(at) => return at,
            Body::Declarations(at) => (Open::Declarations, at),
            Body::Bracketed(at) => (Open::Bracketed, at),
            Body::Atomic(at) => (if has_result { Open::Function } else { Open::Block }, at),
            Body::Missing => return self.end_routine(piece),
            Body::Foreign(language) => {
                self.step(whole, Action::ForeignBody { language });
                return self.end_routine(piece);
            }
            Body::Quoted(at) => {
                let is_plain = language_in(piece, options.start..piece.len())
                    .is_none_or(|name| name.eq_ignore_ascii_case("sql"));
                let content = if has_result && is_plain {
                    Content::Function { returns_rows }
                } else {
                    Content::Statements
                };
                self.read_string(piece, at, content);
                return self.end_routine(piece);
            }
            Body::Result(part) => {
                let action = if returns_rows {
                    Action::ReturnRows(Rows::Query(self.query(piece, part.clone())))
                } else {
                    Action::Return(Some(self.value(piece, part.clone())))
                };
                self.step(piece.bytes(part), action);
                return self.end_routine(piece);
            }
        };
        self.enter(open, bytes, Construct::Block);
        next
    }

    /// PostgreSQL's clause `SET search_path = a, b` acts as the routine's first statement. It may follow the body.
    fn set_search_path(&mut self, piece: &Piece, options: usize) {
        if !self.has(BlockRule::PlainOutsideBlocks) {
            return;
        }
        let is_clause =
            |&at: &usize| piece.is(at, "set") && piece.is(at + 1, "search_path") && !piece.is(at + 2, "from");
        let Some(set) = piece.outermost(options..piece.len()).find(is_clause) else { return };
        let mut last = set + 3;
        while piece.has(last + 1, &Token::Comma) {
            last += 2;
        }
        let statement = self.query(piece, set..last + 1);
        self.hand_on(statement);
    }

    /// For a routine that takes up all the rest of the piece.
    fn end_routine(&mut self, piece: &Piece) -> usize {
        self.complete_statement();
        piece.len()
    }

    /// `RETURNS @t TABLE (…)`
    fn declare_returned_table(&mut self, piece: &Piece, options: Part) -> Option<()> {
        let variable = piece.find(options, &["returns"])? + 1;
        let end = piece.after(variable + 2);
        let draft =
            Draft::new(piece, variable).add_word("CREATE").add_word("TABLE").copy(variable..variable + 1);
        let declared = Declared::Table(self.parse_draft(draft.copy(variable + 2..end)));
        self.step(piece.bytes(variable..end), Action::Declare { name: piece.ident(variable)?, declared });
        Some(())
    }

    /// `DO $$ … $$`
    pub(super) fn anonymous_block(&mut self, piece: &Piece, part: Part) -> Option<()> {
        let is_body =
            |&at: &usize| string_value(piece.token(at)).is_some() && !piece.follows(at, &["language"]);
        let body = part.clone().find(is_body).filter(|_| self.has(BlockRule::QuotedBodies))?;
        match language_in(piece, part.clone()).filter(|name| is_foreign(name)) {
            Some(name) => {
                let message = format!(
                    "The block is in {name}, which is not read, so any data that it moves is missing."
                );
                self.report(piece.bytes(part), &message);
            }
            None => self.read_string(piece, body, Content::Statements),
        }
        Some(())
    }

    fn read_string(&mut self, piece: &Piece, at: usize, content: Content) {
        // Strings that follow each other are one.
        let end =
            (at..piece.len()).find(|&end| string_value(piece.token(end)).is_none()).unwrap_or(piece.len());
        match self.constant(piece, at..end).filter(|_| !self.is_too_deep()) {
            Some(text) => text.read_as(content, self.language, self.sink),
            None => self.report(piece.bytes(at..end), "The body in this string could not be read."),
        }
    }
}
