//! The strings that are run as SQL or taken as a name, also through variables of the same text.
//!
//! The strings of one expression are folded as one text, as a literal may start in one and end in another.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::Rules;
use super::keyword::Keyword;
use super::strings::{quoted, value_of};
use super::token::{Kind, SEAM, SEAM_IN_LITERAL, Tokens};
use crate::sql::Lexis;

/// How deep calls are followed within an expression.
const CALL_DEPTH: usize = 32;

/// How many tokens the type of a variable may have.
const TYPE_TOKENS: usize = 10;

/// The analyser reports dynamic SQL that has this in it as not constant.
const UNKNOWN: &str = "NULL";

/// One of the values that are joined.
#[derive(Default)]
struct Part {
    text: String,
    /// The string that it is from.
    token: Option<usize>,
    /// What is written for it in that string if it is a placeholder of `format`.
    placeholder: String,
    /// Where its value comes from. That is SQL too, unless it lands within a literal.
    source: Option<Source>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Source {
    /// By its first token.
    Expression(usize),
    Variable(String),
}

struct Planner<'p> {
    tokens: Tokens<'p>,
    rules: &'p Rules,
    /// For each bracket that opens, the one that closes it.
    closers: HashMap<usize, usize>,
    pending: Vec<Source>,
    /// The old and the new text of each call of `replace`.
    replacements: Vec<(usize, usize)>,
    /// The new values of strings. `None` is one that is not known.
    values: BTreeMap<usize, Option<String>>,
    /// The codes of `chr(10)` and the like.
    codes: Vec<usize>,
    has_failed: bool,
}

/// What to write for some of the tokens, in the order of their indexes.
pub(super) fn plan(tokens: Tokens<'_>, rules: &Rules) -> Vec<(usize, String)> {
    let roots: Vec<usize> = (0..tokens.list.len()).flat_map(|at| roots_after(tokens, at)).flatten().collect();
    if roots.is_empty() || !tokens.list.iter().any(|token| token.kind == Kind::String) {
        return Vec::new();
    }
    let mut planner = Planner {
        tokens,
        rules,
        closers: closers(tokens),
        pending: Vec::new(),
        replacements: Vec::new(),
        values: BTreeMap::new(),
        codes: Vec::new(),
        has_failed: false,
    };
    for root in roots {
        planner.fold(root, true);
    }
    planner.fold_sources();
    let Planner { values, codes, has_failed, .. } = planner;
    // After a failure it is not known which strings hold SQL and which hold the rest of a literal.
    let write = |value: Option<String>| match value {
        Some(value) if !has_failed => quoted(&value, &rules.lexis),
        _ => UNKNOWN.to_owned(),
    };
    let mut planned: BTreeMap<_, _> = values.into_iter().map(|(at, value)| (at, write(value))).collect();
    planned.extend(codes.into_iter().map(|at| (at, tokens.written(at).to_owned())));
    planned.into_iter().collect()
}

/// Where the expressions start that the word at `at` runs, or takes as a name.
fn roots_after(tokens: Tokens<'_>, at: usize) -> [Option<usize>; 2] {
    // `sys.sp_executesql` has no keyword, as it follows a dot.
    let is_candidate =
        matches!(tokens.get(at).keyword, Keyword::Dynamic | Keyword::Table | Keyword::Transfer)
            || tokens.kind(at + 1) != Kind::Dot && tokens.before(at).kind == Kind::Dot;
    if !is_candidate {
        return [None; 2];
    }
    let is = |words: &[&str]| tokens.is(at, words);
    if is(&["sp_executesql"]) {
        let after_name = |start: usize| start + 2 * usize::from(tokens.kind(start + 1) == Kind::Equals);
        let text = after_name(at + 1);
        return [Some(text), (tokens.kind(text + 1) == Kind::Comma).then(|| after_name(text + 2))];
    }
    let root = if tokens.before(at).kind == Kind::Dot {
        None
    } else if is(&["exec", "execute"]) {
        Some(at + 1 + usize::from(tokens.is(at + 1, &["immediate"])))
    } else if is(&["identifier", "table", "unload"]) {
        (tokens.kind(at + 1) == Kind::Open).then_some(at + 2)
    } else {
        (is(&["prepare", "open"]) && tokens.is(at + 2, &["from", "for"])).then_some(at + 3)
    };
    [root.filter(|&root| tokens.get(root).keyword != Keyword::Select), None]
}

/// The name that an `IDENTIFIER('t')` or a `FROM TABLE('t')` at `at` stands for.
///
/// The analyser spells these out only in templates, and a log has none.
pub(super) fn name_in_clause(tokens: Tokens<'_>, at: usize, lexis: &Lexis) -> Option<String> {
    let has_one_string =
        [1, 2, 3].map(|ahead| tokens.kind(at + ahead)) == [Kind::Open, Kind::String, Kind::Close];
    let is_clause = || {
        tokens.is(at, &["identifier"])
            || tokens.is(at, &["table"]) && tokens.follows(at, &["from", "join", ","])
    };
    if !lexis.identifier_clause || !has_one_string || !is_clause() {
        return None;
    }
    let name = value_of(tokens.written(at + 2), lexis);
    let quote = if lexis.double_quoted_strings { '`' } else { '"' };
    let mut unquoted = name.split(quote).step_by(2).flat_map(str::chars);
    let is_name = name.starts_with(|first: char| first.is_alphabetic() || first == '_' || first == quote)
        && name.matches(quote).count().is_multiple_of(2)
        && unquoted.all(|each| each.is_alphanumeric() || "_.$".contains(each));
    is_name.then_some(name)
}

fn closers(tokens: Tokens<'_>) -> HashMap<usize, usize> {
    let mut open = Vec::new();
    let mut closers = HashMap::default();
    for (at, token) in tokens.list.iter().enumerate() {
        if token.kind.opens() {
            open.push(at);
        } else if token.kind.closes() {
            closers.extend(open.pop().map(|opener| (opener, at)));
        }
    }
    closers
}

fn variable_name(written: &str) -> String {
    written.trim_start_matches([':', '$']).to_lowercase()
}

/// For each variable, where the values start that it is given.
fn assignments(tokens: Tokens<'_>) -> HashMap<String, Vec<usize>> {
    let mut all: HashMap<String, Vec<usize>> = HashMap::default();
    for at in (0..tokens.list.len()).filter(|&at| tokens.kind(at) == Kind::Word) {
        if let Some(value) = value_assigned_to(tokens, at) {
            all.entry(variable_name(tokens.written(at))).or_default().push(value);
        }
    }
    all
}

fn value_assigned_to(tokens: Tokens<'_>, name: usize) -> Option<usize> {
    if tokens.follows(name, &["into"]) && tokens.kind(name.wrapping_sub(2)) == Kind::String {
        return Some(name - 2);
    }
    let may_be_named = tokens.may_start_statement(name)
        || tokens.before(name).keyword == Keyword::Set
        || tokens.follows(name, &["is", "var", "variable"])
        || tokens.written(name).starts_with('@') && tokens.follows(name, &["select", ","]);
    let is_in_type = |at: usize| match tokens.kind(at) {
        Kind::Word => tokens.get(at).keyword == Keyword::None || tokens.is(at, &["as", "not", "null"]),
        kind => matches!(kind, Kind::Open | Kind::Close | Kind::Number | Kind::Dot | Kind::Other),
    };
    let is_sign = |at: usize| tokens.is(at, &["=", ":=", "+=", "default"]);
    let end = (name + 1..name + TYPE_TOKENS).find(|&at| is_sign(at) || !is_in_type(at))?;
    (is_sign(end) && (may_be_named || end == name + 1 && tokens.kind(end) == Kind::Assign)).then_some(end + 1)
}

/// `sales.orders` or `my-project`, which folding as SQL could only spoil.
fn is_plain_name(text: &str) -> bool {
    !text.starts_with(|first: char| first.is_ascii_digit() || first == '-')
        && !text.contains("--")
        && text.chars().all(|each| each.is_alphanumeric() || "_.-".contains(each))
}

impl Planner<'_> {
    fn fold_sources(&mut self) {
        let mut assignments = None;
        let mut done = HashSet::default();
        loop {
            while let Some(source) = self.pending.pop() {
                match source {
                    _ if !done.insert(source.clone()) => {}
                    Source::Expression(at) => self.fold(at, false),
                    Source::Variable(name) => {
                        let all = assignments.get_or_insert_with(|| self::assignments(self.tokens));
                        self.pending
                            .extend(all.get(&name).into_iter().flatten().copied().map(Source::Expression));
                    }
                }
            }
            let Some((old, new)) = self.replacements.pop() else { return };
            self.fold_replacement(old, new);
        }
    }

    /// The new text is SQL if the old one is still there. If that went with a literal, nothing is replaced.
    fn fold_replacement(&mut self, old: usize, new: usize) {
        if self.tokens.kind(old) != Kind::String {
            return;
        }
        let text = value_of(self.tokens.written(old), &self.rules.lexis);
        let is_left = text != "'" && self.values.values().flatten().any(|folded| folded.contains(&text));
        if is_left {
            self.pending.push(Source::Expression(new));
        }
        self.values.insert(old, Some(if is_left { text } else { "<blank>".to_owned() }));
    }

    /// A text that is not whole keeps the space at its ends, as it will be joined to others.
    fn fold(&mut self, start: usize, is_whole: bool) {
        let mut parts = Vec::new();
        self.expression(start, &mut parts, 0);
        let texts: Vec<&str> = parts.iter().map(|part| part.text.as_str()).collect();
        let joined = texts.join(SEAM.encode_utf8(&mut [0; 4]));
        // `'2024'` may be a value, or the end of a table's name.
        if !is_whole && joined.starts_with(|first: char| first.is_ascii_digit()) {
            self.values.extend(parts.iter().filter_map(|part| Some((part.token?, None))));
            return;
        }
        let folded = if is_plain_name(&joined) {
            Ok(joined.clone())
        } else {
            self.rules.fold_inner(&joined, parts.len() > 1)
        };
        let mut folded = folded.unwrap_or_else(|_| {
            self.has_failed = true;
            String::new()
        });
        if !is_whole && joined.starts_with(char::is_whitespace) {
            folded.insert(0, ' ');
        }
        if !is_whole && joined.ends_with(char::is_whitespace) {
            folded.push(' ');
        }
        const SEAMS: [char; 2] = [SEAM, SEAM_IN_LITERAL];
        self.has_failed |= folded.matches(SEAMS).count() + 1 != parts.len();
        let mut pieces = folded.split_inclusive(SEAMS);
        let mut values: BTreeMap<usize, String> = BTreeMap::new();
        for part in parts {
            let piece = pieces.next().unwrap_or_default();
            if let Some(token) = part.token {
                values.entry(token).or_default().extend([piece.trim_end_matches(SEAMS), &part.placeholder]);
            }
            if !piece.ends_with(SEAM_IN_LITERAL) {
                self.pending.extend(part.source);
            }
        }
        self.values.extend(values.into_iter().map(|(token, value)| (token, Some(value))));
    }

    /// Adds at least one part.
    fn expression(&mut self, mut at: usize, parts: &mut Vec<Part>, depth: usize) {
        loop {
            let is_string = self.tokens.kind(at) == Kind::String;
            at = self.operand(at, parts, depth);
            while self.tokens.kind(at) == Kind::Cast {
                at += 2;
            }
            if self.tokens.is(at, &["||", "+"]) {
                at += 1;
            } else if !is_string || self.tokens.kind(at) != Kind::String {
                return;
            }
        }
    }

    /// Gives the index after it.
    fn operand(&mut self, at: usize, parts: &mut Vec<Part>, depth: usize) -> usize {
        let tokens = self.tokens;
        let open = at + usize::from(tokens.kind(at) == Kind::Word);
        if tokens.kind(open) == Kind::Open {
            let close = self.closers.get(&open).copied().unwrap_or(tokens.list.len());
            if depth == CALL_DEPTH {
                self.has_failed = true;
                parts.push(Part::default());
            } else {
                self.call(at, &self.arguments(open, close), parts, depth + 1);
            }
            return close + 1;
        }
        parts.push(match tokens.kind(at) {
            Kind::String => Part { text: self.value(at), token: Some(at), ..Part::default() },
            Kind::Word => {
                Part { source: Some(Source::Variable(variable_name(tokens.written(at)))), ..Part::default() }
            }
            _ => Part::default(),
        });
        let mut end = at + 1;
        while tokens.kind(end) == Kind::Dot {
            end += 2;
        }
        end
    }

    fn value(&self, at: usize) -> String {
        value_of(self.tokens.written(at), &self.rules.lexis)
    }

    /// Where each starts. There is at least one.
    fn arguments(&self, open: usize, close: usize) -> Vec<usize> {
        let mut starts = vec![open + 1];
        let mut at = open + 1;
        while at < close {
            if self.tokens.kind(at) == Kind::Comma {
                starts.push(at + 1);
            }
            at = if self.tokens.kind(at).opens() {
                self.closers.get(&at).map_or(close, |end| end + 1)
            } else {
                at + 1
            };
        }
        starts
    }

    /// The functions are those that the analyser computes.
    fn call(&mut self, name: usize, arguments: &[usize], parts: &mut Vec<Part>, depth: usize) {
        let tokens = self.tokens;
        match (tokens.written(name).to_ascii_lowercase().as_str(), arguments) {
            ("(" | "concat", _) => {
                for &argument in arguments {
                    self.expression(argument, parts, depth);
                }
            }
            ("quote_ident" | "quotename", &[name]) => {
                parts.push(Part { source: Some(Source::Expression(name)), ..Part::default() });
            }
            ("char" | "chr" | "nchar", &[code]) if tokens.is(code, &["9", "10", "13", "32", "39"]) => {
                self.codes.push(code);
                let character = tokens.written(code).parse::<u8>().map_or(' ', char::from);
                parts.push(Part { text: character.to_string(), ..Part::default() });
            }
            ("replace", &[text, old, new]) => {
                self.replacements.push((old, new));
                self.expression(text, parts, depth);
            }
            ("format", &[pattern, ref values @ ..]) => self.format(pattern, values, parts, depth),
            _ => parts.push(Part::default()),
        }
    }

    fn format(&mut self, pattern: usize, values: &[usize], parts: &mut Vec<Part>, depth: usize) {
        let mut written = Vec::new();
        self.expression(pattern, &mut written, depth);
        // With a pattern from elsewhere, it is not known which of the values are names.
        self.has_failed |=
            !values.is_empty() && written.iter().any(|part| part.token.is_none() && part.text.is_empty());
        let mut next_value = 0;
        for part in written {
            let token = part.token;
            if token.is_none() || !part.placeholder.is_empty() {
                parts.push(part);
                continue;
            }
            let mut rest = part.text.as_str();
            while let Some((before, placeholder)) = first_placeholder(rest) {
                let position =
                    placeholder[1..].split_once('$').and_then(|(digits, _)| digits.parse::<usize>().ok());
                next_value = position.map_or(next_value, |position| position.saturating_sub(1));
                let value = values.get(next_value).filter(|_| !placeholder.ends_with(['L', 'T']));
                next_value = next_value.saturating_add(1);
                parts.push(Part { text: before.to_owned(), token, ..Part::default() });
                let source = value.copied().map(Source::Expression);
                parts.push(Part { text: String::new(), token, placeholder: placeholder.to_owned(), source });
                rest = &rest[before.len() + placeholder.len()..];
            }
            parts.push(Part { text: rest.to_owned(), token, ..Part::default() });
        }
    }
}

/// The text before the first `%s`, `%2$I` or the like, and that placeholder.
fn first_placeholder(pattern: &str) -> Option<(&str, &str)> {
    let mut from = 0;
    loop {
        let start = from + pattern[from..].find('%')?;
        let letter =
            pattern[start + 1..].trim_start_matches(|each: char| each.is_ascii_digit() || each == '$');
        if letter.starts_with(|each: char| each.is_ascii_alphabetic()) {
            return Some((&pattern[..start], &pattern[start..=pattern.len() - letter.len()]));
        }
        from = start + 1 + usize::from(pattern[start + 1..].starts_with('%'));
    }
}
