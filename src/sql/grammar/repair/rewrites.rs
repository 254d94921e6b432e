//! The repairs that need more than a phrase to tell what to change.

use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::Draft;
use crate::sql::grammar::{CURSOR_ROW, is_table_version};
use crate::sql::{Capability, Language};

pub(super) fn apply(draft: &mut Draft, language: Language) {
    let has_suffixes = language.has(Capability::NumberSuffixes);
    let has_versions = language.has(Capability::Pipelines);
    draft.drop_closing_option();
    draft.write_out_recursive_view();
    draft.split_closing_angles();
    draft.join_updated_tables();
    for at in 0..draft.len() {
        draft.write_out_compound_assignment(at);
        draft.call_script(at);
        draft.bracket_bare_values(at);
        draft.mark_cursor_row(at);
        if has_versions {
            draft.drop_table_version(at);
        }
        if has_suffixes {
            draft.drop_number_suffix(at);
        }
    }
}

impl Draft {
    /// After GROUP BY, the parser takes the WITH of `WITH DATA` or `WITH READ ONLY` for that of `WITH ROLLUP`.
    fn drop_closing_option(&mut self) {
        let with = self.find(self.find(0, "GROUP"), "WITH");
        if self.is(with + 1, "CHECK|DATA|NO|READ")
            && self.len() - with <= "WITH NO SCHEMA BINDING".split(' ').count()
        {
            self.replace(with..self.len(), "");
        }
    }

    /// `CREATE RECURSIVE VIEW v (n) AS q` becomes `CREATE VIEW v (n) AS WITH RECURSIVE v (n) AS (q) SELECT * FROM v`.
    fn write_out_recursive_view(&mut self) {
        let view = self.find(0, "VIEW|AS");
        if !(self.is(0, "CREATE") && self.is(view, "VIEW") && self.is(view - 1, "RECURSIVE")) {
            return;
        }
        let columns = self.find(view, "(|AS");
        let word_as = self.find(columns, "AS");
        if !self.is(columns, "(") || !self.is(word_as, "AS") {
            return;
        }
        let name = self.copy(columns - 1..columns);
        let heading = self.copy(columns - 1..self.after_item(columns));
        let last = self.len() - 1;
        self.replace(view - 1..view, "");
        self.add_after(word_as, "WITH RECURSIVE");
        self.slots[word_as].added_after.extend(heading);
        self.add_after(word_as, "AS (");
        self.add_after(last, ") SELECT * FROM");
        self.slots[last].added_after.extend(name);
    }

    /// The `@v3` of `t@v3`. An earlier state of a table is the same table.
    fn drop_table_version(&mut self, at: usize) {
        if *self.token(at) == Token::AtSign
            && at > 0
            && self.is(at - 1, "word")
            && !self.slots[at].is_after_space
            && is_table_version(&self.token(at + 1).to_string())
        {
            self.replace(at..at + 2, "");
        }
    }

    /// `VALUES 1, 2` becomes `VALUES (1), (2)`.
    fn bracket_bare_values(&mut self, values: usize) {
        let starts_query = values == 0 || self.is(values - 1, "(|)|AS|FROM|UNION|ALL");
        if !self.is(values, "VALUES") || !starts_query || self.is(values + 1, "(|ROW") {
            return;
        }
        let mut start = values + 1;
        loop {
            let end = self.find(start, ",|AS|UNION|ORDER|LIMIT|VALUES");
            if end <= start {
                return;
            }
            self.add_before(start, "(");
            self.add_after(end - 1, ")");
            if !self.is(end, ",") {
                return;
            }
            start = end + 1;
        }
    }

    /// `WHERE CURRENT OF c` gets a test that the analysis knows it cannot follow.
    fn mark_cursor_row(&mut self, at: usize) {
        if self.is(at, "WHERE")
            && self.is(at + 1, "CURRENT")
            && self.is(at + 2, "OF")
            && self.is(at + 3, "word")
        {
            self.slots[at + 1].token.token = Token::Placeholder(CURSOR_ROW.to_owned());
            self.replace(at + 2..at + 4, "");
        }
    }

    /// `10L` and `1.5BD`
    fn drop_number_suffix(&mut self, at: usize) {
        if self.is(at, "number") && self.is(at + 1, "BD|D|F|L|S|Y") && !self.slots[at + 1].is_after_space {
            self.replace(at + 1..at + 2, "");
        }
    }

    /// In `ARRAY<ARRAY<INT>>`, the last sign is not a shift.
    fn split_closing_angles(&mut self) {
        let mut depth = 0_usize;
        for at in 1..self.len() {
            match self.token(at) {
                Token::Lt if self.is(at - 1, "ARRAY|MAP|RANGE|STRUCT") => depth += 1,
                Token::Gt => depth = depth.saturating_sub(1),
                Token::ShiftRight if depth >= 2 => {
                    depth -= 2;
                    self.replace(at..at + 1, "> >");
                }
                _ => {}
            }
        }
    }

    /// `UPDATE a, b SET …` becomes `UPDATE a CROSS JOIN b SET …`.
    fn join_updated_tables(&mut self) {
        if !self.is(0, "UPDATE") {
            return;
        }
        let mut at = self.find(1, ",|SET|FROM");
        while self.is(at, ",") {
            self.replace(at..at + 1, "CROSS JOIN");
            at = self.find(at + 1, ",|SET|FROM");
        }
    }

    /// `x += 1` becomes `x = x + 1`. Any sign reads the same columns.
    fn write_out_compound_assignment(&mut self, sign: usize) {
        use Token::{Ampersand, Caret, Div, Minus, Mod, Mul, Pipe, Plus};
        let is_sign = matches!(self.token(sign), Plus | Minus | Mul | Div | Mod | Ampersand | Pipe | Caret);
        if !is_sign || sign < 2 || !self.is(sign + 1, "=") || !self.is(sign - 1, "word") {
            return;
        }
        let mut name = sign - 1;
        while name > 2 && self.is(name - 1, ".") {
            name -= 2;
        }
        if self.is(name - 1, "SET|SELECT|,") {
            self.replace(sign..sign + 1, "");
            self.slots[sign + 1].added_after = self.copy(name..sign);
            self.add_after(sign + 1, "+");
        }
    }

    /// `SELECT TRANSFORM (a, b) USING 'program' AS (x int, y) FROM` becomes `SELECT script(a, b) AS (x, y) FROM`.
    ///
    /// What the program does is not known, so each of its columns is taken to read all its arguments.
    fn call_script(&mut self, select: usize) {
        if !(self.is(select, "SELECT") && self.is(select + 1, "TRANSFORM") && self.is(select + 2, "(")) {
            return;
        }
        let tail = self.after_item(select + 2);
        let from = self.find(tail, "FROM|SELECT|UNION|CLUSTER|DISTRIBUTE|SORT");
        let Some(using) = (tail..from).find(|&at| self.is(at, "USING") && self.is(at + 1, "string")) else {
            return;
        };
        let names = if self.is(using + 2, "AS") {
            self.script_columns(using + 3, from)
        } else {
            self.spell(using, "key , value")
        };
        self.replace(select + 1..select + 2, "script");
        self.replace(tail..from, "AS (");
        self.slots[tail].added_before.extend(names);
        self.add_before(tail, ")");
    }

    /// The names in `(x int, y)` or `x, y`, with their commas.
    fn script_columns(&self, start: usize, end: usize) -> Vec<TokenWithSpan> {
        let mut at = start + usize::from(self.is(start, "("));
        let mut names = Vec::new();
        let mut angles = 0_isize;
        let mut is_name = true;
        while at < end && !self.is(at, ")|ROW|RECORDREADER") {
            let is_separator = angles == 0 && self.is(at, ",");
            if is_name || is_separator {
                names.extend(self.copy(at..at + 1));
            }
            is_name = is_separator;
            angles += match self.token(at) {
                Token::Lt => 1,
                Token::Gt => -1,
                Token::ShiftRight => -2,
                _ => 0,
            };
            at = self.after_item(at);
        }
        names
    }
}
