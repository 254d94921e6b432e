//! Procedures, functions, triggers, packages and tasks: where the body starts, and in what form it is.

use sqlparser::tokenizer::Token;

use super::body::Body;
use super::control::is_label;
use super::heading::{self, is_foreign, language_in};
use super::piece::{Part, Piece};
use super::{Open, Reader, Returns, Routine, RoutineKind, Trigger};
use crate::sql::grammar::string_value;
use crate::sql::language::BlockRule;

/// The words that start a body which needs no AS.
const STATEMENT_WORDS: [&str; 19] = [
    "select", "insert", "update", "delete", "replace", "merge", "truncate", "create", "alter", "drop", "set",
    "call", "if", "case", "while", "loop", "repeat", "signal", "values",
];

impl Reader<'_> {
    /// Reads the heading that starts with the CREATE at `at`, if it is that of a routine.
    pub(super) fn routine(&mut self, piece: &Piece, at: usize) -> Option<usize> {
        let kind = heading::kind_position(piece, at)?;
        // These dialects create no routine within another, so one that is still open has ended.
        if self.is_transact || self.has(BlockRule::HeadingsOpenDeclarations) {
            self.end_batch();
        }
        self.routine_from(piece, at, kind)
    }

    /// `kind` is the position of a word such as PROCEDURE. Gives the position from which reading goes on.
    pub(super) fn routine_from(&mut self, piece: &Piece, start: usize, kind: usize) -> Option<usize> {
        let word = piece.upper(kind);
        let is_package = matches!(word.as_str(), "PACKAGE" | "TYPE");
        let is_package_body = is_package && piece.is(kind + 1, "body");
        let (name, after_name) =
            piece.name(piece.skip(kind + 1 + usize::from(is_package_body), &["if", "not", "exists"]))?;
        let list = piece.inside(after_name);
        let options = if list.is_some() { piece.after(after_name) } else { after_name };
        let opening = self.body_opening(piece, options, &word);
        if opening.is_none() && self.is_transact {
            // The search went through all the piece, and must not be made again for each heading in it.
            self.report(piece.bytes(start..piece.len()), "The body of this routine was not found.");
            return Some(piece.len());
        }
        let options = options..opening.unwrap_or(piece.len());
        let returns_word =
            piece.find(options.clone(), &["returns", "return"]).filter(|&at| !piece.is(at + 1, "null"));
        let mut routine = Routine {
            kind: match word.as_str() {
                "MACRO" if !self.has(BlockRule::MacrosAreProcedures) => RoutineKind::Function,
                "FUNCTION" => RoutineKind::Function,
                "TRIGGER" => RoutineKind::Trigger(heading::trigger(piece, options.clone())),
                "PACKAGE" | "TYPE" => RoutineKind::Package,
                "TASK" | "EVENT" | "ALERT" => RoutineKind::Task,
                _ => RoutineKind::Procedure,
            },
            name,
            is_temporary: piece.find(start..kind, &["temp", "temporary"]).is_some(),
            parameters: self
                .parameters(piece, list.unwrap_or_else(|| self.bare_parameters(piece, options.clone()))),
            returns: returns_word.map_or(Returns::Nothing, |at| heading::returns(piece, at + 1)),
            has_body: true,
        };
        if matches!(routine.kind, RoutineKind::Function) && !matches!(routine.returns, Returns::Table { .. })
        {
            let is_table = piece.follows(kind, &["table"])
                || piece.find(options.clone(), &["pipelined"]).is_some()
                || piece.is(options.end, "as") && piece.is(options.end + 1, "table");
            if is_table {
                routine.returns = Returns::Table { variable: None, columns: Vec::new() };
            } else if returns_word.is_none() {
                routine.returns = Returns::Value;
            }
        }
        let body = self.body(piece, options.clone(), &mut routine)?;
        routine.has_body = !matches!(body, Body::Missing) && is_package == is_package_body;
        Some(self.enter_routine(piece, start..options.end, options, routine, body))
    }

    /// T-SQL's procedures need no brackets around their parameters.
    fn bare_parameters(&self, piece: &Piece, options: Part) -> Part {
        if !self.is_transact || !piece.is_at_variable(options.start) {
            return Part::default();
        }
        options.start..piece.find(options.clone(), &["with", "for"]).unwrap_or(options.end)
    }

    /// The position of the AS before the body, or of its first word if it has no AS.
    fn body_opening(&self, piece: &Piece, options: usize, kind: &str) -> Option<usize> {
        let mut rest = options..piece.len();
        match kind {
            "EVENT" => return piece.find(rest, &["do"]),
            "ALERT" => return piece.find(rest, &["then"]),
            // Before its table, a trigger lists the statements that fire it.
            "TRIGGER" => rest.start = piece.find(rest.clone(), &["on"])? + 2,
            _ => {}
        }
        let is_plsql = self.has(BlockRule::HeadingsOpenDeclarations);
        let is_trigger = kind == "TRIGGER" && !self.is_transact;
        piece.outermost(rest).find(|&at| match piece.upper(at).as_str() {
            _ if piece.is_field(at) => false,
            // Not that of `EXECUTE AS OWNER`, `@a AS int`, `RETURN SELF AS RESULT` or `NEW AS n`.
            "AS" => {
                !is_trigger
                    && !piece.follows(at, &["execute", "exec", "self"])
                    && !piece.is_at_variable(at - 1)
            }
            "IS" => is_plsql && !is_trigger,
            "BEGIN" => true,
            "RETURN" => !is_plsql,
            "DECLARE" | "COMPOUND" | "EXECUTE" | "CALL" if is_trigger => true,
            "" if is_trigger => {
                self.has(BlockRule::MacrosAreProcedures)
                    && piece.has(at, &Token::LParen)
                    && !piece.follows(at, &["when"])
            }
            "SET" if piece.follows(at, &["character", "char", "result"]) => false,
            _ => is_label(piece, at) || self.has(BlockRule::BareBodies) && piece.is_any(at, &STATEMENT_WORDS),
        })
    }

    /// `None` if this is no definition after all, as `CREATE TASK a CLONE b` is not.
    fn body(&self, piece: &Piece, options: Part, routine: &mut Routine) -> Option<Body> {
        let opening = options.end;
        let has_as = piece.is_any(opening, &["as", "is", "do", "then"]);
        let at = opening + usize::from(has_as);
        let is_string = !self.is_transact && string_value(piece.token(at)).is_some();
        let is_plsql = self.has(BlockRule::HeadingsOpenDeclarations);
        // The language may also follow a string.
        let named = language_in(piece, options.start..if is_string { piece.len() } else { opening });
        let is_function = matches!(routine.kind, RoutineKind::Function);
        Some(match &mut routine.kind {
            RoutineKind::Task if at >= piece.len() => return None,
            RoutineKind::Task => Body::Statement(at),
            RoutineKind::Trigger(trigger) if piece.is(opening, "execute") => {
                trigger.function = Some(piece.name(at + 2)?.0);
                Body::Missing
            }
            RoutineKind::Function | RoutineKind::Procedure if named.as_deref().is_some_and(is_foreign) => {
                Body::Foreign(named?)
            }
            _ if is_plsql && piece.is(at, "language") => Body::Foreign(piece.word(at + 1).to_owned()),
            _ if has_as && piece.is(at, "external") => Body::Foreign("external code".to_owned()),
            _ if self.is_transact => Body::Batch(at),
            _ if is_plsql && piece.is(options.start, "wrapped") => Body::Foreign("wrapped PL/SQL".to_owned()),
            // Hive's `CREATE MACRO f(x int) x + 1`
            _ if at >= piece.len()
                && is_function
                && self.has(BlockRule::ClassBodies)
                && !options.is_empty() =>
            {
                Body::Result(options)
            }
            _ if at >= piece.len() && self.innermost() == Some(Open::Declarations) => Body::Missing,
            _ if at >= piece.len() => Body::Foreign("external code".to_owned()),
            _ if is_string && self.has(BlockRule::QuotedBodies) => Body::Quoted(at),
            _ if is_string && self.has(BlockRule::ClassBodies) => Body::Foreign("Java".to_owned()),
            _ if is_plsql && has_as => Body::Declarations(at),
            _ if piece.is(at, "compound") => Body::Declarations(at + 2),
            _ if piece.is(at + 1, "atomic") && self.has(BlockRule::PlainOutsideBlocks) => {
                Body::Atomic(at + 2)
            }
            _ if is_function && has_as && !piece.is_any(at, &["begin", "declare"]) => {
                let end = piece.find(at..piece.len(), &["options"]).filter(|&end| end == piece.after(at));
                // ClickHouse's `AS (a, b) -> a + b`
                if piece.has(piece.after(at), &Token::Arrow) {
                    routine.parameters = self.parameters(piece, piece.inside(at).unwrap_or(at..at + 1));
                    return Some(Body::Result(piece.after(at) + 1..piece.len()));
                }
                Body::Result(piece.skip(at, &["table"])..end.unwrap_or(piece.len()))
            }
            _ if piece.has(at, &Token::LParen) => Body::Bracketed(at + 1),
            _ => Body::Statement(at),
        })
    }

    /// PostgreSQL's `CREATE RULE r AS ON INSERT TO t WHERE … DO INSTEAD …` acts as a trigger does.
    pub(super) fn rule(&mut self, piece: &Piece, start: usize) -> Option<usize> {
        let kind = piece.skip(start + 1, &["or", "replace"]);
        let (name, after_name) = piece.name(kind + 1).filter(|_| piece.is(kind, "rule"))?;
        // A rule on SELECT makes a view.
        if !piece.is_any(after_name + 2, &["insert", "update", "delete"]) {
            return None;
        }
        let (table, after_table) = piece.name(after_name + 4)?;
        let word_do = piece.find(after_table..piece.len(), &["do"])?;
        let at = piece.skip(word_do + 1, &["also", "instead"]);
        let body = match piece.token(at) {
            _ if piece.is(at, "nothing") => Body::Missing,
            Token::LParen => Body::Bracketed(at + 1),
            _ => Body::Statement(at),
        };
        let routine = Routine {
            kind: RoutineKind::Trigger(Trigger { table: Some(table), ..Trigger::default() }),
            name,
            is_temporary: false,
            parameters: Vec::new(),
            returns: Returns::Nothing,
            has_body: !matches!(body, Body::Missing),
        };
        Some(self.enter_routine(piece, start..at, after_table..word_do, routine, body))
    }
}
