//! Where a token stands in its statement, as far as the folding must know.

use super::Rules;
use super::keyword::Keyword;
use super::token::{Kind, Tokens};

/// The options whose value is the path of a file.
pub(super) const PATH_KEYS: [&str; 8] =
    ["location", "uri", "uris", "path", "'path'", "\"path\"", "filename", "external_location"];

/// The options that list columns.
const COLUMN_KEYS: [&str; 2] = ["partitioned_by", "partition_by"];

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Mode {
    /// Procedural code, and statements that hold no names in strings.
    #[default]
    Code,
    /// Code that gives values to variables.
    Assignment,
    Query,
    /// The options of a CREATE or an ALTER.
    Definition,
    /// The options of a statement that moves files.
    Transfer,
}

impl Mode {
    pub(super) fn has_options(self) -> bool {
        matches!(self, Self::Definition | Self::Transfer)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Clause {
    #[default]
    Other,
    Select,
    From,
    /// A number on its own stands for a select item.
    Ordinals,
    /// The items of IN, or of an array.
    List,
    /// The rows of VALUES.
    Rows,
    /// The values of one of those.
    Row,
    Pivot,
    Unpivot,
    PivotValues,
    /// The arguments of `named_struct`.
    Pairs,
    Subscript,
    Braces,
    /// Each string is a name.
    Names,
    Paths,
    /// The arguments of a function that reads files.
    FileArguments {
        path: u8,
    },
}

/// The state of a statement, or of a pair of brackets in it.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    pub mode: Mode,
    pub clause: Clause,
    /// FROM names tables here, as it does not in `trim(a FROM b)`.
    pub has_verb: bool,
    /// Of the present item, from 0.
    pub position: u32,
    /// Where the present item of a list starts in the folded text.
    pub item_start: usize,
    /// How many items the lists around this one have kept.
    pub outer_items: usize,
}

impl Frame {
    /// Takes in the keyword at `at`.
    #[inline]
    pub(super) fn follow(&mut self, tokens: Tokens<'_>, at: usize, keyword: Keyword) {
        let before = tokens.before(at);
        match keyword {
            // These are privileges, and a user's name follows FROM.
            Keyword::Select | Keyword::Change if tokens.follows(at, &["grant", "revoke", "deny", ","]) => {}
            Keyword::Select => self.start(Mode::Query, Clause::Select),
            // `BULK INSERT` goes on to its file, and `ORDER BY merge, 2` has a column.
            Keyword::Change if before.keyword == Keyword::Transfer => {}
            Keyword::Change if matches!(tokens.kind(at + 1), Kind::Open | Kind::Comma) => {}
            Keyword::Change => self.start(Mode::Query, Clause::Other),
            Keyword::Where => self.start(Mode::Query, Clause::Other),
            Keyword::Values => self.start(Mode::Query, Clause::Rows),
            Keyword::From if before.keyword == Keyword::Distinct => {}
            Keyword::From if before.kind.ends_statement() => self.start(Mode::Query, Clause::From),
            Keyword::From | Keyword::Join if self.has_verb => self.clause = Clause::From,
            Keyword::By
                if tokens.follows(at, &["group", "order", "sort", "cluster", "distribute", "siblings"]) =>
            {
                self.clause = Clause::Ordinals;
            }
            Keyword::Limit if tokens.kind(at + 1) == Kind::Number => self.clause = Clause::Other,
            Keyword::Dynamic if tokens.is(at, &["exec", "execute"]) => self.clause = Clause::Other,
            Keyword::Pivot if self.is_pivot_statement(tokens, at) => {
                self.start(Mode::Query, pivot_clause(tokens, at));
            }
            Keyword::Define => self.start(Mode::Definition, Clause::Other),
            Keyword::Transfer if tokens.may_start_statement(at) && self.mode != Mode::Query => {
                self.start(Mode::Transfer, Clause::Other);
            }
            Keyword::Destination if tokens.follows(at, &["overwrite", "local"]) => {
                self.mode = Mode::Definition
            }
            Keyword::Begin if self.mode != Mode::Query => {
                *self = Self { outer_items: self.outer_items, ..Self::default() }
            }
            Keyword::Set if self.mode == Mode::Code => self.mode = Mode::Assignment,
            Keyword::Set if self.clause == Clause::From => self.clause = Clause::Other,
            _ => {}
        }
    }

    /// DuckDB's `PIVOT t ON k`, which stands where a query may.
    fn is_pivot_statement(&self, tokens: Tokens<'_>, at: usize) -> bool {
        let is_in_query = self.has_verb && self.mode == Mode::Query;
        let may_start =
            tokens.may_start_statement(at) || matches!(tokens.before(at).kind, Kind::Open | Kind::Close);
        if is_in_query {
            self.clause == Clause::Other && tokens.get(at + 2).keyword == Keyword::On
        } else {
            may_start
        }
    }

    fn start(&mut self, mode: Mode, clause: Clause) {
        self.mode = mode;
        self.clause = clause;
        self.has_verb = true;
    }

    /// The mode and the clause within the bracket at `at`.
    #[inline]
    pub(super) fn within(&self, tokens: Tokens<'_>, at: usize, rules: &Rules) -> (Mode, Clause) {
        if self.mode.has_options() {
            return self.within_options(tokens, at);
        }
        (self.mode, self.clause_within(tokens, at, rules))
    }

    fn clause_within(&self, tokens: Tokens<'_>, at: usize, rules: &Rules) -> Clause {
        let before = tokens.before(at);
        let name = at.wrapping_sub(1);
        let starts_item = matches!(before.kind, Kind::Open | Kind::Comma);
        let is_array = before.keyword == Keyword::Array;
        match (tokens.kind(at), self.clause) {
            (Kind::OpenBrace, _) => Clause::Braces,
            (_, Clause::FileArguments { path })
                if (is_array || !before.ends_operand()) && self.is_path(tokens, name, path) =>
            {
                Clause::Paths
            }
            (Kind::OpenSquare, _) if is_array || !before.ends_operand() => Clause::List,
            (Kind::OpenSquare, _) => Clause::Subscript,
            (_, Clause::Rows) => Clause::Row,
            (_, Clause::Pivot) if before.keyword == Keyword::In => Clause::PivotValues,
            (_, Clause::PivotValues) if starts_item => Clause::PivotValues,
            (_, Clause::List | Clause::Row) if starts_item => Clause::Row,
            (_, Clause::Unpivot) => Clause::Unpivot,
            _ if is_array || before.keyword == Keyword::In => Clause::List,
            _ if before.keyword == Keyword::Pivot => pivot_clause(tokens, name),
            (_, Clause::From) if tokens.is(name, &["nulls"]) => Clause::Unpivot,
            (_, Clause::From) if tokens.is(name, &["xml"]) && tokens.follows(name, &["pivot"]) => {
                Clause::Pivot
            }
            _ if before.keyword == Keyword::On && tokens.before(name).keyword == Keyword::Distinct => {
                Clause::Ordinals
            }
            (_, Clause::Ordinals) if starts_item || tokens.is(name, &["by", "cube", "rollup", "sets"]) => {
                Clause::Ordinals
            }
            _ if before.kind != Kind::Word || before.keyword != Keyword::None => Clause::Other,
            _ if tokens.is(name, &["named_struct"]) => Clause::Pairs,
            _ if may_name_table(tokens, name, self.clause) => {
                let is_bulk = tokens.is(at + 1, &["bulk"]);
                let path = if is_bulk { Some(0) } else { rules.language.path_argument(tokens.written(name)) };
                path.map_or(Clause::Other, |path| Clause::FileArguments { path: path as u8 })
            }
            _ => Clause::Other,
        }
    }

    /// Whether the argument that has the token at `at` is the path of a function that reads files.
    pub(super) fn is_path(&self, tokens: Tokens<'_>, at: usize, path: u8) -> bool {
        let sign = if tokens.get(at).keyword == Keyword::Array { at.wrapping_sub(1) } else { at };
        if tokens.kind(sign).is_operator() {
            tokens.follows(sign, &["path", "data_source"])
        } else {
            self.position == u32::from(path)
        }
    }

    /// Only the brackets that hold further options go on in this mode. Others hold columns or expressions.
    fn within_options(&self, tokens: Tokens<'_>, at: usize) -> (Mode, Clause) {
        let before = tokens.before(at);
        let value = at - usize::from(before.keyword == Keyword::Array);
        let key = option_key(tokens, value);
        if tokens.is(key, &PATH_KEYS) || self.mode == Mode::Transfer && before.keyword == Keyword::From {
            (Mode::Code, Clause::Paths)
        } else if tokens.is(key, &COLUMN_KEYS) {
            (Mode::Code, Clause::Names)
        } else if matches!(before.kind, Kind::Equals | Kind::String | Kind::QuotedName)
            && !tokens.follows(at.wrapping_sub(1), &["table", "exists", "."])
            || tokens.follows(at, &["with", "options", "files", "external"])
        {
            (self.mode, Clause::Other)
        } else {
            (Mode::Code, if before.keyword == Keyword::In { Clause::List } else { Clause::Other })
        }
    }
}

fn pivot_clause(tokens: Tokens<'_>, at: usize) -> Clause {
    if tokens.is(at, &["pivot"]) { Clause::Pivot } else { Clause::Unpivot }
}

/// Whether the call with this name stands where a table may.
fn may_name_table(tokens: Tokens<'_>, name: usize, clause: Clause) -> bool {
    let before = tokens.before(name);
    matches!(before.keyword, Keyword::From | Keyword::Join | Keyword::Routine)
        || clause == Clause::From && before.kind == Kind::Comma
        || tokens.follows(name, &["stream", "using"])
        || tokens.before(name).kind == Kind::Open && tokens.follows(name - 1, &["stream"])
}

/// The index of the key in `key = value` or `key value`.
pub(super) fn option_key(tokens: Tokens<'_>, value: usize) -> usize {
    value.wrapping_sub(1 + usize::from(tokens.before(value).kind == Kind::Equals))
}
