//! Reads the blocks of a script: routines, branches, loops and handlers.
//!
//! The text comes in pieces, cut at semicolons, so that a dump is never held whole. A piece such as
//! `BEGIN IF x THEN INSERT …` has headings, which open and close constructs, and then a statement.
//! The [`Reader`] keeps the stack of open constructs between pieces, and so needs no recursion.

mod assign;
mod body;
mod call;
mod constant;
mod control;
mod declare;
mod embed;
mod heading;
mod loops;
mod piece;
mod plsql;
mod routine;
mod show;
mod simple;
mod step;
mod transact;
mod transact_end;

use std::rc::Rc;

pub(in crate::sql) use constant::ConstantText;
pub(super) use constant::Origin;
use foldhash::HashSet;
use piece::{Part, Piece};
use sqlparser::dialect::Dialect;
pub(in crate::sql) use step::*;

use super::{ByteRange, LocatedToken, StatementError, StatementSink};
use crate::limits;
use crate::registry::Coverage;
use crate::sql::language::BlockRule;
use crate::sql::{Capability, Language};

/// What a text is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Statements,
    /// The body of a function in plain SQL, whose last query gives its result.
    Function {
        returns_rows: bool,
    },
}

pub(super) struct Reader<'r> {
    text: &'r str,
    pub origin: Rc<Origin>,
    language: Language,
    rules: &'static [BlockRule],
    /// The grammar is T-SQL's, which has no THEN and needs no semicolon.
    is_transact: bool,
    syntax: &'r dyn Dialect,
    pub sink: &'r mut dyn StatementSink,
    /// The outermost comes first.
    open: Vec<Frame>,
    /// A RETURN in the present routine gives a table.
    returns_rows: bool,
    /// The block that opens next has a label.
    follows_block_label: bool,
    /// The present routine has had a GOTO, LEAVE or EXIT that names a label.
    has_jump_to_label: bool,
    /// A query of a function in plain SQL. It is the result if no statement follows it.
    last_query: Option<Embedded>,
    /// The variables that hold rows, in upper case.
    result_sets: HashSet<String>,
    /// The statements that PREPARE has made from a text, in upper case.
    prepared: HashSet<String>,
}

struct Frame {
    kind: Open,
    heading: ByteRange,
    /// It is a block that LEAVE or EXIT can name.
    is_labelled: bool,
}

/// An open construct, by what closes it.
#[derive(Clone, Copy, PartialEq)]
enum Open {
    /// It ends with its one statement, which may be a block.
    Single,
    /// A routine of T-SQL, which ends with its batch.
    Batch,
    /// What follows a label that GOTO can go back to. It ends with what holds it.
    Label,
    /// A block before its BEGIN.
    Declarations,
    Block,
    /// Statements in round brackets, as in a macro.
    Bracketed,
    /// The statements of a function in plain SQL.
    Function,
    /// It ends at the next handler, or with its block.
    Handler,
    If,
    Case,
    Loop,
    /// T-SQL's IF before the end of its one statement.
    Then,
    /// T-SQL's IF after that. It ends unless ELSE comes next.
    AfterThen,
}

impl<'r> Reader<'r> {
    pub(super) fn new(
        text: &'r str,
        origin: Rc<Origin>,
        language: Language,
        syntax: &'r dyn Dialect,
        sink: &'r mut dyn StatementSink,
    ) -> Self {
        Self {
            text,
            origin,
            language,
            rules: language.block_rules(),
            is_transact: language.has(Capability::OptionalSemicolons),
            syntax,
            sink,
            open: Vec::new(),
            returns_rows: false,
            follows_block_label: false,
            has_jump_to_label: false,
            last_query: None,
            result_sets: HashSet::default(),
            prepared: HashSet::default(),
        }
    }

    pub(super) fn begin(&mut self, content: Content) {
        if let Content::Function { returns_rows } = content {
            self.returns_rows = returns_rows;
            self.enter(Open::Function, ByteRange { start: 0, end: 0 }, Construct::Block);
        }
    }

    /// Reads what stands between two semicolons. Gives its coverage if it is one plain statement.
    pub(super) fn read(&mut self, tokens: Vec<LocatedToken>) -> Option<Coverage> {
        // Its middle has been left out, so it can only be refused whole.
        if tokens.len() > 2 * limits::SQL_TOKENS + 2 {
            return Some(self.plain(tokens));
        }
        let piece = Piece::new(tokens);
        let mut at = 0;
        while at < piece.len() {
            if let Some(next) = self.heading(&piece, at) {
                at = next.max(at + 1);
                continue;
            }
            let end = self.statement_end(&piece, at);
            if end - at < piece.len() {
                self.statement(&piece, at..end);
            } else if self.simple_statement(&piece, at..end).is_some() {
                self.complete_statement();
            } else {
                // Most pieces are one plain statement, which is spared a copy of its tokens.
                return Some(self.plain(piece.tokens));
            }
            at = end;
        }
        None
    }

    /// Reads a piece that breaks off at `broken`, text that cannot be cut into tokens. Only its last statement is lost.
    pub(super) fn read_broken(
        &mut self,
        tokens: Vec<LocatedToken>,
        mut broken: ByteRange,
        error: StatementError,
    ) {
        let piece = Piece::new(tokens);
        let mut at = 0;
        while at < piece.len() && piece.tokens.len() <= 2 * limits::SQL_TOKENS {
            if let Some(next) = self.heading(&piece, at) {
                at = next.max(at + 1);
                continue;
            }
            let end = self.statement_end(&piece, at);
            if end == piece.len() {
                break;
            }
            self.statement(&piece, at..end);
            at = end;
        }
        if at < piece.len() {
            broken.start = broken.start.min(piece.bytes(at..at).start);
        }
        self.report_error(broken, error);
        self.complete_statement();
    }

    fn statement(&mut self, piece: &Piece, part: Part) {
        if self.simple_statement(piece, part.clone()).is_some() {
            self.complete_statement();
        } else {
            self.plain(piece.slice(part).to_vec());
        }
    }

    pub(super) fn has_open_construct(&self) -> bool {
        !self.open.is_empty()
    }

    /// Closes all that is open, at GO, `/`, a delimiter or the end of the text.
    pub(super) fn end_batch(&mut self) {
        self.close_down_to(0);
        self.has_jump_to_label = false;
        self.returns_rows = false;
    }

    pub(super) fn is_in_block(&self) -> bool {
        self.open.last().is_some_and(|frame| frame.kind != Open::Function)
    }

    fn has(&self, rule: BlockRule) -> bool {
        self.rules.contains(&rule)
    }

    /// Reads what opens, divides or closes a construct at `at`, if anything does. Gives the position after it.
    fn heading(&mut self, piece: &Piece, at: usize) -> Option<usize> {
        if self.is_transact { self.transact_heading(piece, at) } else { self.standard_heading(piece, at) }
    }

    fn statement_end(&self, piece: &Piece, at: usize) -> usize {
        if self.is_transact { transact_end::statement_end(piece, at) } else { self.standard_end(piece, at) }
    }

    fn plain(&mut self, tokens: Vec<LocatedToken>) -> Coverage {
        let statement = self.parse(tokens);
        let coverage = self.hand_on(statement);
        self.complete_statement();
        coverage
    }

    fn innermost(&self) -> Option<Open> {
        self.open.last().map(|frame| frame.kind)
    }

    fn turn_innermost_into(&mut self, kind: Open) {
        if let Some(frame) = self.open.last_mut() {
            frame.kind = kind;
        }
    }

    fn enter(&mut self, kind: Open, heading: ByteRange, construct: Construct) {
        let is_labelled = std::mem::take(&mut self.follows_block_label);
        self.open.push(Frame { kind, heading, is_labelled });
        self.step(heading, Action::Enter(construct));
    }

    fn leave(&mut self) {
        let Some(&Frame { kind, heading, is_labelled }) = self.open.last() else { return };
        if kind == Open::Function {
            self.return_last_query();
        }
        if is_labelled && self.has_jump_to_label {
            self.step(heading, Action::Landing);
        }
        if !self.is_too_deep() {
            self.step(heading, Action::Leave);
        }
        self.open.pop();
    }

    /// Closes the constructs that end with the statement that has just ended.
    fn complete_statement(&mut self) {
        while self.innermost() == Some(Open::Single) {
            self.leave();
        }
        if self.innermost() == Some(Open::Then) {
            self.turn_innermost_into(Open::AfterThen);
        }
    }

    /// Closes constructs until `depth` are left, and reports those that lack their END.
    fn close_down_to(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(&Frame { kind, heading, .. }) = self.open.last()
        {
            use Open::*;
            if matches!(kind, Declarations | Block | Bracketed | If | Case | Loop) {
                self.report(
                    heading,
                    "What starts here has no END, so it is not known which statements it holds.",
                );
            }
            self.leave();
        }
    }

    /// Closes all within the innermost construct of one of these kinds. False if there is none.
    fn return_to(&mut self, kinds: &[Open]) -> bool {
        let mut near = self.open.iter().rev().take(limits::SQL_BLOCK_DEPTH);
        let Some(distance) = near.position(|frame| kinds.contains(&frame.kind)) else { return false };
        self.close_down_to(self.open.len() - distance);
        true
    }

    /// Closes the innermost construct of one of these kinds, at its END.
    fn close(&mut self, kinds: &[Open], end: ByteRange) {
        if self.return_to(kinds) {
            self.leave();
            self.complete_statement();
        } else {
            self.report_stray(end);
        }
    }

    fn report_stray(&mut self, bytes: ByteRange) {
        self.report(bytes, "This belongs to a block, branch or loop whose start was not found.");
    }

    /// GOTO may come back to a label, so what follows one may run again.
    fn enter_label(&mut self, label: ByteRange) {
        if self.has_jump_to_label {
            self.step(label, Action::Landing);
        }
        if !matches!(self.innermost(), Some(Open::Single | Open::Then | Open::Label)) {
            self.enter(Open::Label, label, Construct::Loop(None));
        }
    }
}
