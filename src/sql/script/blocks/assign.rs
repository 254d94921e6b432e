//! The statements that give variables their values: `:=`, SET, INTO, FETCH and GET DIAGNOSTICS.

use foldhash::HashSet;
use sqlparser::keywords::Keyword as K;
use sqlparser::tokenizer::Token;

use super::embed::Draft;
use super::piece::{Part, Piece};
use super::{Action, Embedded, Reader, Rows, Target};
use crate::sql::Capability;
use crate::sql::language::BlockRule;

/// The position of the `=` of T-SQL's `@x = ` or `@x += `, if one starts at `at`.
fn equals_after_variable(piece: &Piece, at: usize) -> Option<usize> {
    use Token::{Ampersand, Caret, Div, Minus, Mod, Mul, Pipe, Plus};
    let has_operator =
        matches!(piece.token(at + 1), Plus | Minus | Mul | Div | Mod | Ampersand | Pipe | Caret);
    let equals = at + 1 + usize::from(has_operator);
    (piece.is_at_variable(at) && piece.has(equals, &Token::Eq)).then_some(equals)
}

/// `SELECT @a = x, @b = @a + 1 FROM t`. SQL Server does not promise which value of `@a` that takes.
fn uses_own_assignment(piece: &Piece, part: Part) -> bool {
    let Some(from) = piece.find(part.clone(), &["from"]) else { return false };
    let mut assigned = HashSet::default();
    piece.items(part.start..from).into_iter().any(|item| {
        let target = item.clone().find(|&at| equals_after_variable(piece, at).is_some());
        let reads_one =
            item.into_iter().any(|at| piece.is_at_variable(at) && assigned.contains(&piece.upper(at)));
        assigned.extend(target.map(|at| piece.upper(at)));
        reads_one
    })
}

impl Reader<'_> {
    /// What is assigned to at `at`, and the position after it.
    pub(super) fn target(&self, piece: &Piece, mut at: usize) -> Option<(Target, usize)> {
        at += usize::from(piece.has(at, &Token::Colon));
        let mut target = Target { path: vec![piece.ident(at)?], is_element: false };
        at += 1;
        loop {
            match piece.token(at) {
                Token::Period => {
                    target.path.push(piece.ident(at + 1)?);
                    at += 2;
                    continue;
                }
                Token::LBracket => {}
                Token::LParen if self.has(BlockRule::RoundSubscripts) => {}
                _ => return Some((target, at)),
            }
            target.is_element = true;
            at = piece.after(at);
        }
    }

    /// A list of targets, and the position after it.
    pub(super) fn targets(&self, piece: &Piece, mut at: usize) -> Option<(Vec<Target>, usize)> {
        let mut targets = Vec::new();
        loop {
            let (target, after) = self.target(piece, at)?;
            targets.push(target);
            if !piece.has(after, &Token::Comma) {
                return Some((targets, after));
            }
            at = after + 1;
        }
    }

    /// `x := 1`
    pub(super) fn assignment(&mut self, piece: &Piece, part: Part) -> Option<()> {
        if self.is_transact || !self.is_in_block() {
            return None;
        }
        let (target, sign) = self.target(piece, part.start)?;
        let is_equals = piece.has(sign, &Token::Eq) && self.has(BlockRule::EqualsAssigns);
        if !is_equals && !piece.has(sign, &Token::Assignment) {
            return None;
        }
        let value = sign + 1..part.end;
        let action = match self.element_value(piece, part.start..sign, value.clone()) {
            Some(value) => Action::AssignElement { target, value },
            None => self.assign(piece, target, value),
        };
        self.step(piece.bytes(part), action);
        Some(())
    }

    /// The key of `prices(code) := x` decides who gets the value, so it comes as `SELECT (code), x`.
    fn element_value(&self, piece: &Piece, target: Part, value: Part) -> Option<Embedded> {
        let open = target.clone().find(|&at| matches!(piece.token(at), Token::LParen | Token::LBracket))?;
        let key = open + 1..piece.after(open).min(target.end) - 1;
        let is_slice = key.clone().any(|at| piece.has(at, &Token::Colon));
        let has_clauses = piece.find(value.clone(), &["select", "from"]).is_some();
        if key.is_empty() || is_slice || has_clauses {
            return None;
        }
        // The tokens keep the order that they have in the text.
        let draft = Draft::new(piece, open).add_word("SELECT").replace(open, Token::LParen).copy(key.clone());
        Some(
            self.parse_draft(
                draft.replace(key.end, Token::RParen).replace(target.end, Token::Comma).copy(value),
            ),
        )
    }

    pub(super) fn assign(&self, piece: &Piece, mut target: Target, value: Part) -> Action {
        if let [name] = &target.path[..]
            && self.result_sets.contains(&name.value.to_ascii_uppercase())
        {
            let rows = Some(self.rows(piece, value));
            return Action::Open { cursor: target.path.remove(0), arguments: Vec::new(), rows };
        }
        let targets = vec![target];
        let inner = piece.unwrapped(value.clone());
        if inner != value && piece.is_any(inner.start, &["call", "execute"]) {
            match self.rows(piece, inner) {
                Rows::Call(call) => return Action::Call(super::Call { results: targets, ..call }),
                Rows::Dynamic(sql) => return Action::Execute { sql, targets },
                Rows::Query(_) | Rows::Named { .. } => {}
            }
        }
        let value = self.value(piece, value);
        Action::Assign { targets, value }
    }

    pub(super) fn set(&mut self, piece: &Piece, part: Part) -> Option<()> {
        if self.is_transact {
            return self.transact_set(piece, part);
        }
        let mut at = part.start + 1;
        let in_blocks = self.has(BlockRule::SetAssignsInBlocks);
        let is_marked = self.has(BlockRule::SessionVariables)
            && piece.is_any(at, &["var", "variable"])
            && !piece.has(at + 1, &Token::Eq);
        at += usize::from(is_marked);
        let assigns = is_marked
            || self.has(BlockRule::SetAssignsAnywhere)
            || in_blocks && (self.is_in_block() || piece.is_at_variable(at));
        if !assigns || piece.word(at).starts_with("@@") || piece.has(at, &Token::AtAt) {
            return None;
        }
        let items = piece.items(at..part.end);
        let actions: Option<Vec<Action>> =
            items.iter().map(|item| self.set_item(piece, item.clone())).collect();
        let actions = actions.filter(|actions| !actions.is_empty())?;
        let is_alone = actions.len() == 1;
        for (action, item) in actions.into_iter().zip(items) {
            self.step(piece.bytes(if is_alone { part.clone() } else { item }), action);
        }
        Some(())
    }

    /// `a = 1` or `(a, b) = (SELECT …)`
    fn set_item(&self, piece: &Piece, item: Part) -> Option<Action> {
        let is_sign = |at| matches!(piece.token(at), Token::Eq | Token::Assignment);
        if let Some(list) = piece.inside(item.start) {
            let (targets, _) = self.targets(piece, list.start)?;
            let value = self.value(piece, piece.unwrapped(list.end + 2..item.end));
            return is_sign(list.end + 1).then_some(Action::Assign { targets, value });
        }
        let (target, sign) = self.target(piece, item.start)?;
        is_sign(sign).then(|| self.assign(piece, target, sign + 1..item.end))
    }

    fn transact_set(&mut self, piece: &Piece, part: Part) -> Option<()> {
        let at = part.start + 1;
        if !piece.is_at_variable(at) {
            // `SET NOCOUNT ON` and the other options of a session.
            let is_option = part.clone().all(|at| !piece.has(at, &Token::Eq));
            return is_option.then(|| self.show(piece, part));
        }
        let equals = equals_after_variable(piece, at)?;
        let name = piece.ident(at)?;
        let action = if piece.is(equals + 1, "cursor") {
            let query = piece.find(equals..part.end, &["for"])? + 1;
            Action::Open {
                cursor: name,
                arguments: Vec::new(),
                rows: Some(self.rows(piece, query..part.end)),
            }
        } else {
            let value = if equals == at + 1 {
                self.value(piece, equals + 1..part.end)
            } else {
                let draft = Draft::new(piece, at).add_word("SELECT").copy(at..equals);
                self.parse_draft(
                    draft.replace(equals, Token::LParen).copy(equals + 1..part.end).add(Token::RParen),
                )
            };
            Action::Assign { targets: vec![Target { path: vec![name], is_element: false }], value }
        };
        self.step(piece.bytes(part), action);
        Some(())
    }

    /// A query, or a change with RETURNING, whose values go to variables.
    pub(super) fn statement_into(&mut self, piece: &Piece, part: Part) -> Option<Action> {
        if self.is_transact {
            let Some(action) = self.transact_select(piece, part.clone()) else {
                return self.insert_result(piece, part);
            };
            if uses_own_assignment(piece, part.clone()) {
                let message =
                    "This SELECT reads a variable that it has just assigned, so sources may be missing.";
                self.report(piece.bytes(part), message);
            }
            return Some(action);
        }
        let is_procedural = self.has(BlockRule::PlainOutsideBlocks) && self.is_in_block();
        if !self.language.has(Capability::IntoNamesVariables) && !is_procedural {
            return None;
        }
        let is_change = |at| matches!(piece.keyword(at), K::INSERT | K::UPDATE | K::DELETE | K::MERGE);
        let verb = piece.outermost(part.clone()).find(|&at| is_change(at) || piece.keyword(at) == K::SELECT);
        let returning = match verb.filter(|&verb| is_change(verb)) {
            Some(verb) => Some(piece.find(verb..part.end, &["returning", "return"])?),
            None => None,
        };
        let into = piece.find(returning.unwrap_or(part.start)..part.end, &["into"])?;
        let first = piece.skip(into + 1, &["strict"]);
        let names_table = piece.is_any(first, &["temp", "temporary", "table", "outfile", "dumpfile"])
            && !piece.has(first + 1, &Token::Comma)
            && !piece.is(first + 1, "from")
            && first + 1 < part.end;
        if names_table || piece.word(first).starts_with('#') {
            return None;
        }
        let (targets, after) = self.targets(piece, first)?;
        let before = if piece.follows(into, &["collect"]) { into.saturating_sub(2) } else { into };
        let draft = Draft::new(piece, part.start);
        let draft = match returning {
            Some(word) => draft
                .copy(part.start..word)
                .replace(word, Token::make_keyword("RETURNING"))
                .copy(word + 1..before),
            None => draft.copy(part.start..before.max(part.start + 1)),
        };
        Some(Action::Assign { targets, value: self.parse_draft(draft.copy(after..part.end)) })
    }

    /// `SELECT TOP 1 @a = x, @b += y FROM t`
    fn transact_select(&self, piece: &Piece, part: Part) -> Option<Action> {
        let select = piece.find(part.clone(), &["select", "insert", "update", "delete", "merge"])?;
        let mut first = piece.skip(select + 1, &["all", "distinct"]);
        if piece.is(first, "top") {
            first = piece.skip(piece.after(first + 1), &["percent", "with", "ties"]);
        }
        equals_after_variable(piece, first).filter(|_| piece.is(select, "select"))?;
        let list_end = piece.find(first..part.end, &["from", "where", "order", "option"]).unwrap_or(part.end);
        let mut draft = Draft::new(piece, part.start);
        let mut copied = part.start;
        let mut targets = Vec::new();
        for item in piece.items(first..list_end) {
            let equals = equals_after_variable(piece, item.start)?;
            targets.push(Target { path: vec![piece.ident(item.start)?], is_element: false });
            // Of `@b += y`, there stays `@b + y`.
            draft = draft.copy(copied..if equals == item.start + 1 { item.start } else { equals });
            copied = equals + 1;
        }
        let value = self.parse_draft(draft.copy(copied..part.end));
        let constant = if targets.len() == 1 && copied == first + 2 {
            self.constant(piece, copied..part.end)
        } else {
            None
        };
        Some(Action::Assign { targets, value: Embedded { constant, ..value } })
    }

    pub(super) fn open_cursor(&mut self, piece: &Piece, part: Part) -> Option<()> {
        if piece.is_any(part.start + 1, &["symmetric", "master"]) && piece.is(part.start + 2, "key") {
            self.pass(piece.bytes(part));
            return Some(());
        }
        let name = piece.skip(part.start + 1, &["global"]);
        let (mut path, after) = piece.path(name + usize::from(piece.has(name, &Token::Colon)))?;
        let rows = piece.find(after..part.end, &["for"]).map(|word| word + 1..part.end).map(|source| {
            let is_static =
                piece.starts_query(source.start) || piece.is_any(source.start, &["execute", "table"]);
            // In PL/SQL, any other expression is the text of a query.
            if is_static || !self.has(BlockRule::BareCalls) {
                self.rows(piece, source)
            } else {
                Rows::Dynamic(self.dynamic_sql(piece, source))
            }
        });
        let list = if piece.is(after, "using") {
            piece.unwrapped(after + 1..part.end)
        } else {
            piece.inside(after).filter(|_| after < part.end).unwrap_or_default()
        };
        let action = Action::Open { cursor: path.pop()?, arguments: self.arguments(piece, list), rows };
        self.step(piece.bytes(part), action);
        Some(())
    }

    pub(super) fn fetch(&mut self, piece: &Piece, part: Part) -> Option<()> {
        let into = piece.find(part.clone(), &["into"]);
        let targets = match into {
            Some(into) => self.targets(piece, into + 1)?.0,
            None => Vec::new(),
        };
        let name_end = piece.find(part.clone(), &["bulk", "into"]).unwrap_or(part.end);
        let cursor = piece.ident(name_end - 1)?;
        self.step(piece.bytes(part), Action::Fetch { cursor, targets });
        Some(())
    }

    /// `part` follows GET, as in `STACKED DIAGNOSTICS CONDITION 1 a = MESSAGE_TEXT, b = ROW_COUNT`.
    pub(super) fn diagnostics(&self, piece: &Piece, part: Part) -> Option<Action> {
        let mut at = piece.find(part.clone(), &["diagnostics"])? + 1;
        if piece.is_any(at, &["condition", "exception"]) {
            at += 2;
        }
        let target = |item: Part| self.target(piece, item.start).map(|(target, _)| target);
        Some(Action::AssignStatus {
            targets: piece.items(at..part.end).into_iter().filter_map(target).collect(),
        })
    }
}
