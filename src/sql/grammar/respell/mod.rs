//! Respells what the parser would take for something else, in words that it reads rightly.
//!
//! Each token keeps its span, and their number stays the same: one that is not wanted becomes white space.

mod subscripts;
mod table_words;

use std::ops::Range;

use sqlparser::keywords::Keyword as K;
use sqlparser::tokenizer::{Token, TokenWithSpan, Whitespace};

pub(super) use self::subscripts::split_subscripts;
use crate::sql::language::ValueWord;
use crate::sql::{Capability, Language};

/// What may follow CURRENT in Db2.
const REGISTERS: [&str; 10] =
    ["date", "time", "timestamp", "timezone", "user", "schema", "sqlid", "server", "path", "member"];

/// What may follow a cursor and `%` in PL/SQL.
const CURSOR_ATTRIBUTES: [&str; 4] = ["rowcount", "found", "notfound", "isopen"];

/// T-SQL's types that have static methods, as in `geography::Point(lat, lon, 4326)`.
const TYPES_WITH_METHODS: [&str; 3] = ["geography", "geometry", "hierarchyid"];

/// The other words that end a select list or a FROM clause.
const LATER_CLAUSES: [K; 10] = [
    K::WHERE,
    K::HAVING,
    K::QUALIFY,
    K::WINDOW,
    K::LIMIT,
    K::INTO,
    K::UNION,
    K::INTERSECT,
    K::EXCEPT,
    K::RETURNING,
];

pub(super) fn respell(stretch: &mut [TokenWithSpan], language: Language) {
    let places =
        (0..stretch.len()).filter(|&index| !matches!(stretch[index].token, Token::Whitespace(_))).collect();
    let mut speller = Speller { stretch, places, language };
    for at in 0..speller.places.len() {
        speller.respell_token(at);
    }
    if language.has(Capability::JoinStrictness) {
        speller.drop_false_aliases();
    }
    if language.has(Capability::StringAliasesFirst) {
        speller.quote_string_aliases();
    }
    if language.has(Capability::PrefixAliases) {
        speller.move_prefix_aliases();
    }
}

/// Its methods count only the tokens that were not white space.
struct Speller<'s> {
    stretch: &'s mut [TokenWithSpan],
    /// Where each of those is in the stretch.
    places: Vec<usize>,
    language: Language,
}

/// The clause that a token stands directly in.
#[derive(Clone, Copy, PartialEq)]
enum Clause {
    SelectList,
    From,
    Other,
}

/// The state within one pair of brackets.
struct Level {
    clause: Clause,
    /// The `x` of an `x: a + 1` whose end has not been met.
    open_alias: Option<usize>,
}

impl Speller<'_> {
    fn token(&self, at: usize) -> &Token {
        self.places.get(at).map_or(&Token::EOF, |&place| &self.stretch[place].token)
    }

    fn before(&self, at: usize) -> &Token {
        at.checked_sub(1).map_or(&Token::EOF, |before| self.token(before))
    }

    fn set(&mut self, at: usize, token: Token) {
        self.stretch[self.places[at]].token = token;
    }

    fn blank(&mut self, range: Range<usize>) {
        for at in range {
            self.set(at, Token::Whitespace(Whitespace::Space));
        }
    }

    fn is_one_of(&self, at: usize, words: &[&str]) -> bool {
        matches!(self.token(at), Token::Word(word)
            if word.quote_style.is_none() && words.iter().any(|listed| word.value.eq_ignore_ascii_case(listed)))
    }

    fn respell_token(&mut self, at: usize) {
        let language = self.language;
        match self.token(at) {
            Token::Word(word) if word.quote_style.is_none() && *self.before(at) != Token::Period => {
                self.respell_word(at, word.keyword);
            }
            // After a dot, as in `assert.true(x)`, these are names.
            Token::Word(word) if matches!(word.keyword, K::TRUE | K::FALSE | K::NULL) => self.make_name(at),
            // The parser wants a plain string for the path in `OPENJSON(j) WITH (a int N'$.a')`.
            Token::NationalStringLiteral(path)
                if ["$", "lax $", "strict $"].iter().any(|root| path.starts_with(root)) =>
            {
                self.set(at, Token::SingleQuotedString(path.clone()));
            }
            // `@x` is the absolute value, and not a variable. Any sign reads the same column.
            Token::AtSign if language.has(Capability::AtSignOperator) => self.set(at, Token::Minus),
            // `SQL%ROWCOUNT` is no remainder of two columns.
            Token::Mod
                if at > 0
                    && self.is_one_of(at + 1, &CURSOR_ATTRIBUTES)
                    && language.has(Capability::IntoNamesVariables) =>
            {
                self.set(at - 1, Token::Number("0".to_owned(), false));
                self.blank(at..at + 2);
            }
            Token::DoubleColon
                if language.has(Capability::TypeMethods)
                    && at > 0
                    && self.is_one_of(at - 1, &TYPES_WITH_METHODS) =>
            {
                self.set(at, Token::Period);
            }
            // In `SELECT e'a\n'`, the letter belongs to the string. It is not a column with a string for an alias.
            Token::SingleQuotedString(_)
                if at > 0
                    && self.places[at - 1] + 1 == self.places[at]
                    && self.is_one_of(at - 1, &["e", "r", "b"]) =>
            {
                self.blank(at - 1..at);
            }
            _ => {}
        }
    }

    fn respell_word(&mut self, at: usize, word: K) {
        let language = self.language;
        match word {
            K::VALUES
                if language.has(Capability::RecordsAsRows)
                    && self.is_one_of(0, &["insert"])
                    && matches!(self.token(at + 1), Token::Word(_)) =>
            {
                self.set(at, Token::make_keyword("SELECT"));
            }
            K::CURRENT if language.has(Capability::SpacedRegisters) && self.is_one_of(at + 1, &REGISTERS) => {
                self.blank(at..at + 1);
                self.set(at + 1, Token::make_keyword("CURRENT_TIMESTAMP"));
            }
            // `x ISNULL` is a test, and not `x` with an alias. The opposite test reads the same.
            _ if language.has(Capability::PostfixIsNull)
                && self.is_one_of(at, &["isnull"])
                && keyword(self.before(at)) != K::AS
                && *self.token(at + 1) != Token::LParen =>
            {
                self.set(at, Token::make_keyword("NOTNULL"));
            }
            K::UNIQUE if language.has(Capability::SelectUnique) && keyword(self.before(at)) == K::SELECT => {
                self.set(at, Token::make_keyword("DISTINCT"));
            }
            // The parser has `SELECT TOP` in all dialects, also where that may be a column or a function.
            K::TOP if !self.is_row_count(at + 1) => self.make_name(at),
            // The parser takes these for calls, also in dialects where they may be columns.
            K::USER | K::SESSION_USER | K::CURRENT_CATALOG | K::LOCALTIME | K::LOCALTIMESTAMP => {
                let is_reserved =
                    language.value_word(&self.token(at).to_string()) == Some(ValueWord::Reserved);
                if !is_reserved && self.is_in_query() {
                    self.make_name(at);
                }
            }
            // Without typed literals, `SELECT date 'Day'` and `interval - 1` read columns.
            K::INTERVAL if language.has(Capability::NoTypedLiterals) => self.make_name(at),
            K::DATE | K::TIME | K::DATETIME | K::TIMESTAMP | K::TEXT
                if language.has(Capability::NoTypedLiterals)
                    && matches!(self.token(at + 1), Token::SingleQuotedString(_)) =>
            {
                self.make_name(at);
            }
            _ if keyword(self.token(at + 1)) == K::FOR && self.is_one_of(at, &["nextval", "prevval"]) => {
                self.replace_sequence(at, at + 2);
            }
            K::VALUE
                if keyword(self.token(at + 1)) == K::FOR
                    && at > 0
                    && self.is_one_of(at - 1, &["next", "previous"]) =>
            {
                self.replace_sequence(at - 1, at + 2);
            }
            _ => {}
        }
    }

    /// Whether what follows TOP is a count.
    fn is_row_count(&self, at: usize) -> bool {
        match self.token(at) {
            _ if self.language.has(Capability::ReservedTop) => true,
            Token::Number(..) | Token::Placeholder(_) => true,
            Token::LParen => {
                matches!(self.token(at + 1), Token::Number(..))
                    && *self.token(at + 2) == Token::RParen
                    && matches!(self.token(at + 3), Token::Word(_) | Token::Mul)
                    && !self.is_one_of(at + 3, &["as", "from", "into"])
            }
            _ => false,
        }
    }

    /// In `CREATE USER` and `GRANT … TO USER`, the word is a keyword.
    fn is_in_query(&self) -> bool {
        !matches!(keyword(self.token(0)), K::GRANT | K::REVOKE | K::SET | K::SHOW | K::COMMENT)
            && (keyword(self.token(1)) != K::USER || keyword(self.token(0)) == K::SELECT)
    }

    fn make_name(&mut self, at: usize) {
        if let Token::Word(word) = &mut self.stretch[self.places[at]].token {
            word.keyword = K::NoKeyword;
        }
    }

    /// `NEXT VALUE FOR shop.order_ids` becomes `nextval()`. `name` is where the name of the sequence starts.
    fn replace_sequence(&mut self, start: usize, name: usize) {
        let mut last = name;
        while *self.token(last + 1) == Token::Period {
            last += 2;
        }
        if matches!(self.token(last), Token::Word(_)) {
            self.blank(start..last);
            self.set(start, Token::make_word("nextval", None));
            self.set(start + 1, Token::LParen);
            self.set(last, Token::RParen);
        }
    }

    /// The clause that this token starts, if it does.
    fn clause_at(&self, at: usize) -> Option<Clause> {
        let before = self.before(at);
        match keyword(self.token(at)) {
            _ if *before == Token::Period => None,
            K::SELECT => Some(Clause::SelectList),
            K::FROM if keyword(before) != K::DISTINCT => Some(Clause::From),
            K::GROUP | K::ORDER if keyword(self.token(at + 1)) == K::BY => Some(Clause::Other),
            word if LATER_CLAUSES.contains(&word) => Some(Clause::Other),
            _ => None,
        }
    }

    /// `SELECT 'Total' = a` becomes `SELECT [Total] = a`, which the parser knows to have an alias.
    fn quote_string_aliases(&mut self) {
        let mut clauses = vec![Clause::Other];
        for at in 0..self.places.len() {
            let innermost = clauses.len() - 1;
            match self.token(at) {
                Token::LParen => clauses.push(Clause::Other),
                Token::RParen if innermost > 0 => _ = clauses.pop(),
                Token::SingleQuotedString(alias) | Token::NationalStringLiteral(alias)
                    if clauses[innermost] == Clause::SelectList
                        && *self.token(at + 1) == Token::Eq
                        && self.starts_item(at) =>
                {
                    self.set(at, Token::make_word(alias, Some('[')));
                }
                _ => clauses[innermost] = self.clause_at(at).unwrap_or(clauses[innermost]),
            }
        }
    }

    /// Also after `TOP 10` and `DISTINCT ON (x)`.
    fn starts_item(&self, at: usize) -> bool {
        let before = self.before(at);
        matches!(before, Token::Comma | Token::RParen | Token::Number(..))
            || matches!(keyword(before), K::SELECT | K::DISTINCT | K::ALL | K::PERCENT | K::TIES | K::FROM)
    }

    /// `x: a + 1` becomes `a + 1 AS x`, and `FROM x: t` becomes `FROM t AS x`.
    fn move_prefix_aliases(&mut self) {
        if !(0..self.places.len()).any(|at| *self.token(at) == Token::Colon) {
            return;
        }
        let mut outer_levels = Vec::new();
        let mut level = Level { clause: Clause::Other, open_alias: None };
        // An inner item comes before the one that holds it, so each is still in its place when it is moved.
        let mut items = Vec::new();
        for at in 0..=self.places.len() {
            let token = self.token(at);
            let new_clause = self.clause_at(at);
            let closes = matches!(token, Token::RParen | Token::RBracket | Token::RBrace);
            let ends_table = level.clause == Clause::From && is_word_of_join(keyword(token));
            if closes || ends_table || new_clause.is_some() || matches!(token, Token::Comma | Token::EOF) {
                items.extend(level.open_alias.take().map(|alias| alias..at));
                level.clause = new_clause.unwrap_or(level.clause);
            }
            if closes {
                level = outer_levels.pop().unwrap_or(level);
            } else if matches!(token, Token::LParen | Token::LBracket | Token::LBrace) {
                outer_levels.push(level);
                level = Level { clause: Clause::Other, open_alias: None };
            } else if matches!(token, Token::Word(_))
                && *self.token(at + 1) == Token::Colon
                && level.clause != Clause::Other
                && (self.starts_item(at) || keyword(self.before(at)) == K::JOIN)
            {
                level.open_alias = Some(at);
            }
        }
        for item in items.into_iter().filter(|item| item.len() > 2) {
            self.set(item.start + 1, Token::make_keyword("AS"));
            let alias = self.places[item.start];
            let word_as = self.places[item.start + 1];
            self.stretch.swap(alias, word_as);
            self.stretch[alias..=self.places[item.end - 1]].rotate_left(word_as + 1 - alias);
        }
    }
}

fn keyword(token: &Token) -> K {
    if let Token::Word(word) = token { word.keyword } else { K::NoKeyword }
}

fn is_word_of_join(word: K) -> bool {
    matches!(
        word,
        K::JOIN
            | K::LEFT
            | K::RIGHT
            | K::FULL
            | K::INNER
            | K::CROSS
            | K::NATURAL
            | K::SEMI
            | K::ANTI
            | K::ASOF
            | K::ON
            | K::USING
    )
}
