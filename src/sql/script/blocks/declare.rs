//! Declarations of variables, cursors and handlers, one by one or in a section before BEGIN.

use sqlparser::tokenizer::Token;

use super::embed::Draft;
use super::piece::{Part, Piece};
use super::{Action, Construct, Declared, Open, Reader, Rows, Target};
use crate::sql::language::BlockRule;

/// No declaration starts with one of these, so a section that has one lacks its BEGIN.
const STATEMENT_WORDS: [&str; 12] = [
    "select", "with", "insert", "update", "delete", "merge", "create", "alter", "drop", "truncate", "call",
    "set",
];

/// What may stand before PROCEDURE or FUNCTION in the body of a type.
const METHOD_WORDS: [&str; 8] =
    ["member", "static", "constructor", "overriding", "map", "order", "final", "instantiable"];

/// A longer type names no table, and is not read again for each name that it is declared for.
const SHORT_TYPE_TOKENS: usize = 16;

impl Reader<'_> {
    /// A DECLARE that opens something: a section, or a handler.
    pub(super) fn declare_heading(&mut self, piece: &Piece, at: usize) -> Option<usize> {
        if piece.is(at + 2, "handler") && piece.is(at + 3, "for") {
            let body = after_conditions(piece, at + 4);
            self.enter(Open::Single, piece.bytes(at..body), Construct::Handler);
            return Some(body);
        }
        // The body of a routine is a string with a block, so there DECLARE comes first.
        let is_plain = self.has(BlockRule::PlainOutsideBlocks)
            && !self.is_in_block()
            && (self.origin.is_file() || self.innermost().is_some());
        if !self.has(BlockRule::DeclarationSections) || is_plain {
            return None;
        }
        self.enter(Open::Declarations, piece.bytes(at..at + 1), Construct::Block);
        Some(at + 1)
    }

    /// `None` for what ends the section.
    pub(super) fn declaration_in_section(&mut self, piece: &Piece, at: usize) -> Option<usize> {
        let part = at..piece.len();
        let has_routines = self.has(BlockRule::HeadingsOpenDeclarations);
        let kind = piece.skip(at, &METHOD_WORDS);
        if piece.is(at, "end") {
            return None;
        } else if piece.is_any(at, &STATEMENT_WORDS) {
            self.close_down_to(self.open.len() - 1);
            self.complete_statement();
            return None;
        } else if piece.is(at, "begin") {
            self.turn_innermost_into(Open::Block);
            return Some(at + 1);
        } else if piece.is(at, "declare") {
            return Some(at + 1);
        } else if has_routines
            && piece.is_any(kind, &["procedure", "function"])
            && let Some(next) = self.routine_from(piece, at, kind)
        {
            return Some(next);
        } else if has_routines
            && piece.is_any(at, &["before", "after", "instead"])
            && let Some(is) = piece.find(part.clone(), &["is"])
        {
            // A section of a compound trigger. It runs for each row.
            self.enter(Open::Single, piece.bytes(at..is), Construct::Loop(None));
            self.enter(Open::Declarations, piece.bytes(at..is), Construct::Block);
            return Some(is + 1);
        }
        if self.declaration(piece, part.clone()).is_none() {
            self.report(piece.bytes(part), "This declaration is not understood.");
        }
        Some(piece.len())
    }

    /// A statement that starts with DECLARE.
    pub(super) fn declare(&mut self, piece: &Piece, part: Part) -> Option<()> {
        let mut at = part.start + 1;
        if piece.is(at, "global") && piece.is(at + 1, "temporary") {
            let draft = Draft::new(piece, part.start).replace(part.start, Token::make_keyword("CREATE"));
            let statement = self.parse_draft(draft.copy(at..part.end));
            self.hand_on(statement);
            return Some(());
        }
        if piece.is_at_variable(at) {
            for item in piece.items(at..part.end) {
                if self.declaration(piece, item.clone()).is_none() {
                    self.report(piece.bytes(item), "This declaration is not understood.");
                }
            }
            return Some(());
        }
        at = piece.skip(at, &["or", "replace"]);
        if self.has(BlockRule::SessionVariables) && at + 1 < part.end {
            at += usize::from(piece.is_any(at, &["variable", "var"]));
        }
        self.declaration(piece, at..part.end)
    }

    /// `part` starts with what is declared.
    pub(super) fn declaration(&mut self, piece: &Piece, part: Part) -> Option<()> {
        let at = part.start;
        let bytes = piece.bytes(part.clone());
        let is_type = piece.is_any(at, &["type", "subtype"]) && piece.is(at + 2, "is");
        if is_type && piece.is(at + 3, "record") {
            let declared =
                Declared::RecordType { like: None, fields: piece.item_names(piece.inside(at + 4)?) };
            self.step(bytes, Action::Declare { name: piece.ident(at + 1)?, declared });
            return Some(());
        }
        if is_type
            && piece.is(at + 3, "table")
            && let Some((like, after)) = piece.name(at + 5)
            && (!piece.has(after, &Token::Mod) || piece.is(after + 1, "rowtype"))
        {
            let declared = Declared::RecordType { like: Some(like), fields: Vec::new() };
            self.step(bytes, Action::Declare { name: piece.ident(at + 1)?, declared });
            return Some(());
        }
        if is_type || piece.is(at, "pragma") || piece.is_any(at + 1, &["exception", "condition"]) {
            return Some(());
        }
        let option_words = ["no", "scroll", "insensitive", "asensitive", "sensitive", "binary", "as"];
        let cursor = piece.skip(at + 1, &option_words);
        let is_cursor_first = piece.is(at, "cursor") && self.has(BlockRule::HeadingsOpenDeclarations);
        if is_cursor_first || piece.is(cursor, "cursor") {
            let (name, after) = if is_cursor_first { (at + 1, at + 2) } else { (at, cursor + 1) };
            let parameters = self.parameters(piece, piece.inside(after).unwrap_or_default());
            let query = piece.find(after..part.end, &["for", "is"]);
            let rows = query.map(|word| self.rows(piece, word + 1..part.end));
            let declared = Declared::Cursor { parameters, rows };
            self.step(bytes, Action::Declare { name: piece.ident(name)?, declared });
            return Some(());
        }
        self.variables(piece, part)
    }

    /// `a, b CONSTANT int NOT NULL := 1`
    fn variables(&mut self, piece: &Piece, part: Part) -> Option<()> {
        let bytes = piece.bytes(part.clone());
        let mut names = vec![piece.ident(part.start)?];
        let mut at = part.start + 1;
        while at < part.end && piece.has(at, &Token::Comma) {
            names.push(piece.ident(at + 1)?);
            at += 2;
        }
        at = piece.skip(at, &["constant", "as"]);
        let is_sign = |&at: &usize| {
            matches!(piece.token(at), Token::Assignment | Token::Eq)
                || piece.is(at, "default")
                || piece.is(at, "for") && piece.follows(at, &["alias"])
        };
        let sign = piece.outermost(at..part.end).find(is_sign);
        let written_type = at..sign.unwrap_or(part.end);
        let value = sign.map(|sign| sign + 1..part.end);
        // A query that is no default must not pass for a type.
        if written_type.clone().any(|at| piece.is(at, "select")) {
            return None;
        }
        let is_result_set = piece.is(at, "resultset");
        let first = names[0].clone();
        for (index, name) in names.into_iter().enumerate() {
            if is_result_set {
                self.result_sets.insert(name.value.to_ascii_uppercase());
            } else {
                self.result_sets.remove(&name.value.to_ascii_uppercase());
            }
            // The later names take the value of the first, so that it is parsed once.
            let value =
                value.clone().map(|value| if index == 0 { value } else { part.start..part.start + 1 });
            let is_long = index > 0 && written_type.len() > SHORT_TYPE_TOKENS;
            let written_type = if is_long { part.end..part.end } else { written_type.clone() };
            let (declared, later) = self.declared(piece, part.start, written_type, value);
            self.step(bytes, Action::Declare { name, declared });
            if let Some(value) = later.filter(|_| index == 0) {
                let action =
                    self.assign(piece, Target { path: vec![first.clone()], is_element: false }, value);
                self.step(bytes, action);
            }
        }
        Some(())
    }

    /// Also gives the value back if it needs an assignment of its own.
    fn declared(
        &self,
        piece: &Piece,
        name: usize,
        written_type: Part,
        value: Option<Part>,
    ) -> (Declared, Option<Part>) {
        let at = written_type.start;
        let named = written_type.clone().next().and_then(|at| piece.name(at));
        match named {
            _ if piece.is(at, "resultset") => {
                let rows: Option<Rows> = value.map(|value| self.rows(piece, value));
                (Declared::ResultSet(rows), None)
            }
            _ if piece.is(at, "table") && piece.inside(at + 1).is_some() => {
                let draft = Draft::new(piece, name).add_word("CREATE").add_word("TABLE").copy(name..name + 1);
                (Declared::Table(self.parse_draft(draft.copy(at + 1..piece.after(at + 1)))), value)
            }
            Some(_) if piece.is(at, "record") => (Declared::Record { like: None }, value),
            Some((like, after)) if piece.has(after, &Token::Mod) && piece.is(after + 1, "rowtype") => {
                (Declared::Record { like: Some(like) }, value)
            }
            _ => {
                let type_name = named.filter(|(_, after)| *after == written_type.end).map(|(name, _)| name);
                let runs_statement = |value: &Part| piece.is_any(value.start + 1, &["call", "execute"]);
                if value.as_ref().is_some_and(runs_statement) {
                    return (Declared::Value { type_name, default: None }, value);
                }
                (Declared::Value { type_name, default: value.map(|value| self.value(piece, value)) }, None)
            }
        }
    }
}

/// The position after `SQLSTATE VALUE '02000', NOT FOUND, 1062`.
fn after_conditions(piece: &Piece, mut at: usize) -> usize {
    loop {
        at = piece.skip(at, &["sqlstate", "value", "not"]);
        at = piece.path(at).map_or(at + 1, |(_, after)| after);
        if !piece.has(at, &Token::Comma) {
            return at;
        }
        at += 1;
    }
}
