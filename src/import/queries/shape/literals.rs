//! What is written for a literal. It is blanked unless a rule here says that it bears on lineage.

use super::context::{Clause, Frame, Mode, PATH_KEYS, option_key};
use super::keyword::Keyword;
use super::strings::{bare_path, quoted, value_of};
use super::token::{Kind, SEAM, SEAM_IN_LITERAL, Token, Tokens, is_among};
use super::{Rules, Unfoldable};

const BLANK: Written = Written::Blank("''");

/// No query has more select items than so many digits count.
const ORDINAL_DIGITS: usize = 4;

/// The values of options that say how files are read or written.
const OPTION_VALUES: [&str; 14] = [
    "avro",
    "csv",
    "delta",
    "false",
    "hudi",
    "iceberg",
    "json",
    "newline_delimited_json",
    "none",
    "orc",
    "parquet",
    "path",
    "textfile",
    "true",
];

/// The settings that say where a table with a short name is.
const NAME_SETTINGS: [&str; 5] = ["search_path", "schema", "catalog", "@@dataset_id", "@@dataset_project_id"];

/// After these words a string is an operand, though after any other it is an alias.
const BEFORE_OPERAND: [&str; 15] = [
    "binary", "collate", "div", "escape", "for", "glob", "ilike", "is", "like", "match", "mod", "regexp",
    "rlike", "to", "zone",
];

/// The types that a string may follow, as in `DATE '2020-01-01'`.
const TYPES: [&str; 12] = [
    "blob",
    "date",
    "datetime",
    "decimal",
    "inet",
    "interval",
    "json",
    "text",
    "time",
    "timestamp",
    "timestamptz",
    "uuid",
];

/// The key of a secret has one of these in it.
const SECRET_PARTS: [&str; 7] = ["password", "passwd", "pwd", "secret", "token", "credential", "_key"];

pub(super) enum Written {
    Itself,
    Nothing,
    Blank(&'static str),
    Text(String),
}

/// A token, and all that is known of where it stands.
pub(super) struct Place<'p> {
    pub tokens: Tokens<'p>,
    pub at: usize,
    /// The token written last, which is not the sign of a number.
    pub before: Token,
    pub frame: &'p Frame,
    pub rules: &'p Rules,
    /// The index of the statement's first token.
    pub statement: usize,
    pub numbers_parameters: bool,
}

impl Place<'_> {
    #[inline]
    pub(super) fn written(&self) -> Written {
        let token = self.tokens.get(self.at);
        match token.kind {
            Kind::String if self.is_plain_value() => self.blank_string(),
            Kind::String if self.sets_search_path() => Written::Itself,
            Kind::String => self.string(),
            Kind::Number if self.is_plain_value() => BLANK,
            Kind::Number if self.number_counts() => Written::Itself,
            Kind::Number => Written::Blank("0"),
            Kind::Parameter => self.parameter(),
            Kind::Path => Written::Text(bare_path(self.text())),
            Kind::Word if token.keyword == Keyword::Constant => {
                // `ARRAY<int> NULL` has no comparison, and `[NULL, s]` has the fields of `s`.
                let may_go = self.before.kind != Kind::Comparison || !self.tokens.is(self.at, &["null"]);
                let leads_array = self.before.kind == Kind::OpenSquare;
                if may_go && !leads_array && self.is_plain_value() { BLANK } else { Written::Itself }
            }
            _ if self.is_secret() => self.blank_string(),
            Kind::QuotedName if self.text().contains(':') => self.name_that_may_be_path(),
            _ => Written::Itself,
        }
    }

    fn text(&self) -> &str {
        self.tokens.written(self.at)
    }

    fn next(&self) -> Token {
        self.tokens.get(self.at + 1)
    }

    fn follows(&self, words: &[&str]) -> bool {
        self.tokens.follows(self.at, words)
    }

    /// Either string of `set_config('search_path', 'sales', false)`.
    fn sets_search_path(&self) -> bool {
        [self.at, self.at.wrapping_sub(2)].into_iter().any(|name| {
            self.tokens.is(name.wrapping_sub(2), &["set_config"]) && self.tokens.is(name, &["'search_path'"])
        })
    }

    fn starts_item(&self) -> bool {
        self.before.kind.opens() || self.before.kind == Kind::Comma
    }

    fn ends_item(&self) -> bool {
        self.next().kind.closes() || self.next().kind == Kind::Comma
    }

    pub(super) fn is_whole_item(&self) -> bool {
        self.starts_item() && self.ends_item()
    }

    /// For a literal that is blanked: whether no rule, here or at another token, would look at another value.
    pub(super) fn is_blank_whatever_its_value(&self) -> bool {
        let tests_value = matches!(self.frame.clause, Clause::Ordinals | Clause::Braces | Clause::Subscript);
        // `chr(10)` may be part of dynamic SQL, and `LANGUAGE 'c'` decides on a body.
        let may_be_code = self.tokens.is(self.at.wrapping_sub(2), &["char", "chr", "nchar"]);
        let names_setting = self.tokens.is(self.at.wrapping_sub(2), &["set_config"]);
        !may_be_code
            && !names_setting
            && !self.follows(&["language"])
            && !self.frame.mode.has_options()
            && (self.is_plain_value() || !tests_value)
    }

    /// Whether it is compared, assigned or listed in a query. There, literals of all types fold together.
    #[inline]
    fn is_plain_value(&self) -> bool {
        match self.frame.clause {
            Clause::List | Clause::Row if self.starts_item() => self.ends_item(),
            Clause::FileArguments { .. } => false,
            _ => {
                self.frame.mode == Mode::Query
                    && matches!(self.before.kind, Kind::Equals | Kind::Comparison)
                    && self.next().kind != Kind::Dot
            }
        }
    }

    pub(super) fn is_sign_of_number(&self) -> bool {
        self.next().kind == Kind::Number
            && !self.before.ends_operand()
            && !matches!(self.before.kind, Kind::Other | Kind::Dot | Kind::Colon)
            && !matches!(self.frame.clause, Clause::PivotValues)
            && !(self.frame.clause == Clause::Ordinals
                && (self.starts_item() || self.before.keyword == Keyword::By))
    }

    fn number_counts(&self) -> bool {
        match self.frame.clause {
            Clause::Ordinals => {
                (self.starts_item() || matches!(self.before.keyword, Keyword::By | Keyword::Distinct))
                    && !self.next().kind.is_operator()
                    && self.text().len() <= ORDINAL_DIGITS
            }
            // A value with an alias names no column.
            Clause::PivotValues => self.ends_item(),
            // The second type of slowly changing dimension has further columns.
            _ if self.follows(&["type"]) => self.tokens.is(self.at.wrapping_sub(2), &["scd"]),
            _ => {
                self.frame.mode == Mode::Transfer
                    && self.text() == "1"
                    && self.follows(&["write_partition_columns"])
            }
        }
    }

    /// pg_stat_statements numbers its blanks, so a longer list would change all that come after it.
    fn parameter(&self) -> Written {
        if self.numbers_parameters {
            Written::Itself
        } else if self.is_plain_value() || self.follows(&TYPES) || self.follows(&["zone"]) {
            BLANK
        } else {
            Written::Blank(if self.text().starts_with('$') { "$1" } else { "?" })
        }
    }

    #[inline]
    fn blank_string(&self) -> Written {
        if !self.rules.has_seams {
            return BLANK;
        }
        let seams: String = self.text().matches(SEAM).map(|_| SEAM_IN_LITERAL).collect();
        Written::Text(format!("'{seams}'"))
    }

    fn string(&self) -> Written {
        let lexis = &self.rules.lexis;
        let has_seam = self.rules.has_seams && self.text().contains(SEAM);
        if self.is_path() {
            let path = value_of(self.text(), lexis);
            let bare = bare_path(&path);
            return if bare == path { Written::Itself } else { Written::Text(quoted(&bare, lexis)) };
        }
        if self.is_name() {
            return Written::Itself;
        }
        if self.frame.mode.has_options() {
            let value = value_of(self.text(), lexis);
            if is_among(&value, &OPTION_VALUES) && !self.has_secret_key() {
                return Written::Itself;
            }
            // That a file maps the fields matters, and its path does not.
            if value.contains("://") && self.follows(&["as", "json", "avro"]) && !has_seam {
                return Written::Blank("'://'");
            }
            // `('key' 'value')` needs both.
            return self.blank_string();
        }
        let is_operand = self.starts_item() || self.before.kind.is_operator() || self.follows(&["default"]);
        if has_seam {
            self.blank_string()
        } else if self.tokens.before(self.at).kind == Kind::String {
            // Strings that follow each other are one.
            Written::Nothing
        } else if self.frame.mode == Mode::Assignment && is_operand {
            // A later query may run the variable. That must be a gap, and not an empty statement.
            Written::Blank("NULL")
        } else {
            BLANK
        }
    }

    fn is_path(&self) -> bool {
        let Self { tokens, at, before, frame, .. } = *self;
        let key = option_key(tokens, at);
        match frame.clause {
            Clause::Paths => return self.starts_item(),
            Clause::FileArguments { path } => return frame.is_path(tokens, at - 1, path),
            Clause::From if before.kind == Kind::Comma || before.keyword == Keyword::Join => return true,
            Clause::From
                if before.keyword == Keyword::From && tokens.before(at - 1).keyword != Keyword::Distinct =>
            {
                // `FOR SYSTEM_TIME FROM '…' TO '…'` has times.
                return frame.mode != Mode::Definition && !tokens.is(at + 1, &["to"]);
            }
            _ => {}
        }
        let is_of_stage = || (self.statement..self.statement + 6).any(|each| tokens.is(each, &["stage"]));
        let after_verb = ["to", "into", "infile", "inpath", "s3", "file", "prefix", "manifest", "put", "get"];
        before.keyword == Keyword::Destination
            && (frame.mode.has_options() || tokens.follows(at - 1, &["into"]))
            || frame.mode.has_options()
                && (tokens.is(key, &PATH_KEYS) || tokens.is(key, &["url"]) && is_of_stage())
            || frame.mode == Mode::Transfer && self.follows(&after_verb)
            || frame.mode == Mode::Transfer && tokens.is(at.wrapping_sub(2), &["put", "get"])
    }

    fn is_name(&self) -> bool {
        let Self { tokens, at, before, frame, rules, .. } = *self;
        let next = self.next();
        let is_name_here = match frame.clause {
            Clause::Names => true,
            // A value with an alias names no column.
            Clause::PivotValues => self.ends_item(),
            Clause::Pairs => frame.position % 2 == 0 && self.is_whole_item(),
            Clause::Braces => self.starts_item() && next.kind == Kind::Colon && self.may_be_field(),
            Clause::Subscript => self.is_whole_item() && self.may_be_field(),
            Clause::Select => self.is_alias_without_as(),
            Clause::Unpivot => return false,
            _ => false,
        };
        let is_table = matches!(before.keyword, Keyword::Into | Keyword::Table | Keyword::Change);
        is_name_here
            || before.kind == Kind::Dot
            || next.kind == Kind::Dot && rules.lexis.double_quoted_strings && self.text().starts_with('"')
            || frame.mode == Mode::Query && before.keyword == Keyword::As
            || is_table && frame.has_verb
            || frame.mode.has_options() && tokens.is(option_key(tokens, at), &["data_source", "language"])
            || frame.mode != Mode::Query && self.is_name_in_setting()
    }

    /// The key of a map may be anything, but a field has a name.
    fn may_be_field(&self) -> bool {
        let is_in_name = |each: char| each.is_alphanumeric() || " _-$".contains(each);
        let name = self.text().trim_matches(['\'', '"']);
        self.rules.lexis.fields
            && !name.starts_with(|first: char| first.is_ascii_digit())
            && name.chars().all(is_in_name)
    }

    fn is_alias_without_as(&self) -> bool {
        let lexis = &self.rules.lexis;
        let next = self.next();
        if lexis.is_transact && next.kind == Kind::Equals {
            let follows_top = self.before.ends_operand() && self.before.kind != Kind::Word;
            return follows_top
                || self.before.kind == Kind::Comma
                || matches!(self.before.keyword, Keyword::Select | Keyword::Distinct);
        }
        let ends_item = self.ends_item()
            || next.kind.ends_statement()
            || matches!(next.keyword, Keyword::From | Keyword::Into);
        let is_first_of_select = self.tokens.is(self.at.wrapping_sub(2), &["top"]);
        lexis.string_aliases
            && ends_item
            && self.before.ends_operand()
            && self.tokens.before(self.at).kind != Kind::String
            && !is_first_of_select
            && !self.follows(&BEFORE_OPERAND)
            && !(lexis.typed_literals && self.follows(&TYPES))
            && !self.tokens.written(self.at - 1).starts_with('_')
    }

    /// `SET search_path = 'a', 'b'`, `USE 'a'`, and the language of a DO.
    fn is_name_in_setting(&self) -> bool {
        let tokens = self.tokens;
        let mut first = self.at;
        while tokens.before(first).kind == Kind::Comma && first >= 2 && self.at - first < 64 {
            first -= 2;
        }
        let key = first.wrapping_sub(1 + usize::from(tokens.follows(first, &["=", "to"])));
        tokens.is(key, &NAME_SETTINGS) && tokens.follows(key, &["set", "session", "local"])
            || tokens.is(self.statement, &["use"])
            || tokens.is(self.statement, &["do"]) && self.follows(&["language"])
    }

    /// A password may be written as a name: `IDENTIFIED BY tiger`, `PASSWORD = "tiger"`.
    fn is_secret(&self) -> bool {
        let Self { tokens, at, before, frame, .. } = *self;
        let is_identified = |by: usize| {
            tokens.is(by, &["by"])
                && (tokens.follows(by, &["identified"]) || tokens.is(by.wrapping_sub(3), &["identified"]))
        };
        if before.keyword == Keyword::By {
            return is_identified(at - 1) && !tokens.is(at, &["random"]);
        }
        if frame.mode == Mode::Query {
            return false;
        }
        let is_quoted = tokens.kind(at) == Kind::QuotedName;
        let has_equals = before.kind == Kind::Equals;
        self.follows(&["replace"]) && is_identified(at.wrapping_sub(3))
            || frame.mode.has_options() && has_equals && tokens.is(option_key(tokens, at), &["password"])
            || frame.mode.has_options() && is_quoted && self.has_secret_key()
    }

    fn has_secret_key(&self) -> bool {
        let key = option_key(self.tokens, self.at);
        let is_table =
            matches!(self.tokens.before(key).keyword, Keyword::Table | Keyword::Transfer | Keyword::Into);
        let key = self.tokens.written(key).to_ascii_lowercase();
        !is_table && SECRET_PARTS.iter().any(|part| key.contains(part))
    }

    /// ``delta.`s3://key:secret@lake/t` ``
    fn name_that_may_be_path(&self) -> Written {
        let text = self.text();
        if !text.contains("://") {
            return Written::Itself;
        }
        let (open, rest) = text.split_at(1);
        let (path, close) = rest.split_at(rest.len() - 1);
        Written::Text(format!("{open}{}{close}", bare_path(path)))
    }

    /// Whether the string is the body of a DO, or of the routine that the statement defines.
    pub(super) fn is_body(&self, is_routine: bool) -> bool {
        let Self { tokens, at, statement, .. } = *self;
        if self.before.keyword == Keyword::As {
            return is_routine
                && self.frame.mode != Mode::Query
                && !tokens.follows(at - 1, &["execute", "exec"]);
        }
        let has_language_first = at == statement + 3 && tokens.is(statement + 1, &["language"]);
        self.rules.lexis.dollar_tags
            && (at == statement + 1 || has_language_first)
            && tokens.is(statement, &["do"])
    }

    /// Empty if it is in another language.
    pub(super) fn folded_body(&self) -> Result<String, Unfoldable> {
        let tokens = self.tokens;
        let mut depth = 0_usize;
        for at in (self.statement..).take_while(|&at| !tokens.kind(at).ends_statement()) {
            depth = (depth + usize::from(tokens.kind(at).opens()))
                .saturating_sub(usize::from(tokens.kind(at).closes()));
            let is_clause = depth == 0
                && tokens.is(at, &["language"])
                && !tokens.follows(at, &[".", "returns", "setof", "function", "procedure"]);
            if is_clause && !is_among(tokens.written(at + 1).trim_matches(['\'', '"']), &["sql", "plpgsql"]) {
                return Ok(String::new());
            }
        }
        let strings = (self.at..).take_while(|&at| tokens.kind(at) == Kind::String);
        let body: String = strings.map(|at| value_of(tokens.written(at), &self.rules.lexis)).collect();
        self.rules.fold_inner(&body, false)
    }
}
