//! The parts of a routine's heading: its kind, its parameters, what it returns, and a trigger's table.

use sqlparser::ast::Ident;
use sqlparser::tokenizer::Token;

use super::piece::{Part, Piece};
use super::{Mode, Parameter, Reader, Returns, Trigger};
use crate::limits;
use crate::sql::grammar::string_value;
use crate::sql::language::BlockRule;

const KINDS: [&str; 9] =
    ["procedure", "proc", "function", "macro", "trigger", "package", "task", "event", "alert"];

/// What may stand between CREATE and the kind.
const MODIFIERS: [&str; 16] = [
    "or",
    "replace",
    "alter",
    "temp",
    "temporary",
    "secure",
    "editionable",
    "noneditionable",
    "constraint",
    "aggregate",
    "external",
    "data",
    "metric",
    "public",
    "private",
    "volatile",
];

/// The second words of types such as `double precision`.
const TYPE_ENDINGS: [&str; 6] = ["precision", "varying", "with", "without", "array", "default"];

/// The position of the word such as PROCEDURE, if the CREATE at `at` makes a routine.
pub(super) fn kind_position(piece: &Piece, at: usize) -> Option<usize> {
    let mut kind = piece.skip(at + 1, &MODIFIERS);
    if piece.is(kind, "definer") {
        // `DEFINER = 'name'@'host'` has a few tokens.
        let is_kind = |&at: &usize| piece.is_any(at, &KINDS) || piece.is(at, "view");
        kind = (kind + 3..kind + 16).find(is_kind)?;
    }
    let next = piece.upper(kind + 1);
    match (piece.upper(kind).as_str(), next.as_str()) {
        // A table may be called `function`.
        ("TABLE", "FUNCTION") if piece.ident(kind + 2).is_some() && !piece.is(kind + 2, "as") => {
            Some(kind + 1)
        }
        ("EVENT", "TRIGGER") => Some(kind + 1),
        ("EVENT", "TABLE" | "SESSION" | "NOTIFICATION") => None,
        ("TYPE", "BODY") => Some(kind),
        _ => piece.is_any(kind, &KINDS).then_some(kind),
    }
}

impl Reader<'_> {
    pub(super) fn parameters(&self, piece: &Piece, list: Part) -> Vec<Parameter> {
        piece.items(list).into_iter().map(|item| self.parameter(piece, item)).collect()
    }

    fn parameter(&self, piece: &Piece, item: Part) -> Parameter {
        const MODES: [&str; 4] = ["in", "out", "inout", "variadic"];
        let name = piece.skip(item.start, &MODES).min(item.end - 1);
        let written_type = piece.skip(name + 1, &MODES).min(item.end);
        let has = |word| (item.start..written_type).any(|at| at != name && piece.is(at, word));
        let is_output = self.is_transact && piece.find(name + 1..item.end, &["out", "output"]).is_some();
        let mode = match (has("in"), has("out")) {
            _ if is_output || has("inout") => Mode::InOut,
            (true, true) => Mode::InOut,
            (false, true) => Mode::Out,
            (_, false) => Mode::In,
        };
        let has_type = written_type < item.end
            && piece.ident(written_type).is_some()
            && !piece.is_any(written_type, &TYPE_ENDINGS);
        let is_named = has_type || !self.has(BlockRule::UnnamedParameters);
        let is_table = piece.find(written_type..item.end, &["readonly", "table"]).is_some();
        Parameter { name: piece.ident(name).filter(|_| is_named), mode, is_table }
    }
}

/// `at` follows RETURNS.
pub(super) fn returns(piece: &Piece, at: usize) -> Returns {
    let table = at + usize::from(piece.is_at_variable(at));
    if piece.is(table, "table") {
        let list = piece.inside(table + 1).or_else(|| angled_list(piece, table + 1));
        let columns = list.map_or_else(Vec::new, |list| column_names(piece, list));
        return Returns::Table { variable: piece.ident(at).filter(|_| table > at), columns };
    }
    match piece.upper(at).as_str() {
        "SETOF" => Returns::Table { variable: None, columns: Vec::new() },
        "TRIGGER" => Returns::Trigger,
        "VOID" | "EVENT_TRIGGER" => Returns::Nothing,
        _ => Returns::Value,
    }
}

/// How many angle brackets the token opens. It is negative if it closes some.
fn angle_step(token: &Token) -> isize {
    match token {
        Token::Lt => 1,
        Token::Gt => -1,
        Token::ShiftRight => -2,
        _ => 0,
    }
}

/// What is in the `<…>` that opens at `at`.
fn angled_list(piece: &Piece, at: usize) -> Option<Part> {
    let mut depth = 0;
    let end = (at..piece.len()).find(|&end| {
        depth += angle_step(piece.token(end));
        depth <= 0
    })?;
    (end > at).then_some(at + 1..end)
}

/// The commas of `STRUCT<a INT64, b INT64>` part no columns, and a constraint is none.
fn column_names(piece: &Piece, list: Part) -> Vec<Ident> {
    const CONSTRAINTS: [&str; 5] = ["primary", "unique", "check", "index", "constraint"];
    let mut depth = 0;
    let mut names = Vec::new();
    for item in piece.items(list) {
        if depth <= 0 && !piece.is_any(item.start, &CONSTRAINTS) {
            names.extend(piece.ident(item.start));
        }
        depth += piece.outermost(item).map(|at| angle_step(piece.token(at))).sum::<isize>();
    }
    names
}

/// `options` is all between the trigger's name and its body.
pub(super) fn trigger(piece: &Piece, options: Part) -> Trigger {
    let mut trigger = Trigger::default();
    let Some(on) = piece.find(options.clone(), &["on"]) else { return trigger };
    let is_on_table = !piece.is_any(on + 1, &["database", "schema", "all"]);
    trigger.table = piece.name(on + 1).filter(|_| is_on_table).map(|(name, _)| name);
    let mut at = piece.find(on..options.end, &["referencing"]).map_or(options.end, |word| word + 1);
    while at < options.end {
        let name = piece.skip(at + 1, &["table", "row", "as"]);
        match piece.upper(at).as_str() {
            "NEW" | "NEW_TABLE" => trigger.new_names.extend(piece.ident(name)),
            "OLD" | "OLD_TABLE" => trigger.old_names.extend(piece.ident(name)),
            _ => break,
        }
        at = name + 1;
    }
    trigger
}

/// The name after LANGUAGE.
pub(super) fn language_in(piece: &Piece, part: Part) -> Option<String> {
    // In `RETURNS SETOF language` and `ON language`, it is a table.
    let is_clause = |&at: &usize| {
        piece.is(at, "language")
            && !piece.is_field(at)
            && !piece.follows(at, &["returns", "return", "setof", "on"])
    };
    let at = piece.outermost(part).find(is_clause)? + 1;
    let name = string_value(piece.token(at)).map(str::to_owned).or_else(|| Some(piece.ident(at)?.value))?;
    Some(name.chars().take(limits::QUOTED_CHARS).collect())
}

pub(super) fn is_foreign(language: &str) -> bool {
    !["sql", "plpgsql"].iter().any(|known| language.eq_ignore_ascii_case(known))
}
