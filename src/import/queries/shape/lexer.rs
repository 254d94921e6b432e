//! Cuts a text into tokens in one pass. White space, comments and rows of data give none.

use memchr::{memchr, memchr2, memmem};

use super::Unfoldable;
use super::keyword::{Keyword, keyword_at};
use super::memo::Ignored;
use super::strings::Quoting;
use super::token::{Kind, SEAM, Token, Tokens, is_among};
use crate::sql::Lexis;

/// What may follow the digits of a number, as in `10L` and `1.5BD`.
const NUMBER_SUFFIXES: [&str; 7] = ["", "bd", "d", "f", "l", "s", "y"];

/// The first words of the statements that may follow a `COPY … FROM STDIN` whose rows are not in the text.
const VERBS: [&str; 15] = [
    "alter", "analyze", "begin", "call", "commit", "copy", "create", "delete", "drop", "insert", "merge",
    "select", "truncate", "update", "with",
];

static IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = matches!(byte as u8, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | 0x80..);
        byte += 1;
    }
    table
};

fn is_in_word(byte: u8) -> bool {
    IN_WORD[usize::from(byte)]
}

/// Which keywords a text has.
#[derive(Clone, Copy, Default)]
pub(super) struct Seen(u32);

impl Seen {
    pub(super) fn has(self, keyword: Keyword) -> bool {
        self.0 & 1 << keyword as u8 != 0
    }
}

struct Lexer<'t> {
    text: &'t str,
    bytes: &'t [u8],
    lexis: &'t Lexis,
    tokens: &'t mut Vec<Token>,
    /// The index of the present statement's first token.
    statement: usize,
    is_in_code_comment: bool,
}

/// The kind of a token and its end. [`Kind::Nothing`] is what gives no token.
type Cut = Result<(Kind, usize), Unfoldable>;

pub(super) fn cut(
    text: &str,
    lexis: &Lexis,
    tokens: &mut Vec<Token>,
    comments: &mut Vec<Ignored>,
) -> Result<Seen, Unfoldable> {
    u32::try_from(text.len()).map_err(|_| Unfoldable::TooLong)?;
    tokens.clear();
    let bytes = text.as_bytes();
    let mut lexer = Lexer { text, bytes, lexis, tokens, statement: 0, is_in_code_comment: false };
    let has_odd_words = lexis.dashed_names || lexis.batch_end.is_some() || lexis.rows_after_format;
    let mut seen = Seen::default();
    let mut start = 0;
    while let Some(&first) = bytes.get(start) {
        let mut keyword = Keyword::None;
        let (kind, end) = if first.is_ascii_alphabetic() || first == b'_' {
            let end = lexer.word_end(start + 1);
            if start == 0 || bytes[start - 1] != b'.' {
                keyword = keyword_at(bytes, start, end);
                seen.0 |= 1 << keyword as u8;
            }
            if has_odd_words || matches!(lexer.byte(end), b'\'' | b'"' | b'&' | b':' | b'@' | b'#' | 0x80..) {
                lexer.odd_word(start, end)?
            } else {
                (Kind::Word, end)
            }
        } else {
            match first {
                b' ' | b'\n' | b'\t' | b'\r' => {
                    start = lexer.skip(start + 1, |byte| byte <= b' ');
                    continue;
                }
                b',' => (Kind::Comma, start + 1),
                b'(' => (Kind::Open, start + 1),
                b')' => (Kind::Close, start + 1),
                _ => lexer.other(start, first)?,
            }
        };
        if kind != Kind::Nothing {
            lexer.tokens.push(Token { start: start as u32, end: end as u32, kind, keyword });
        } else if matches!(first, b'-' | b'/') {
            comments.push(Ignored { start: start as u32, end: end as u32, is_item: false });
        }
        // Most tokens have one space after them. Passing it here saves a branch that is hard to predict.
        start = end + usize::from(lexer.byte(end) == b' ');
        if kind == Kind::Semicolon {
            start = lexer.after_copied_rows(start);
        }
    }
    Ok(seen)
}

impl Lexer<'_> {
    /// 0 after the end.
    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(0)
    }

    fn skip(&self, mut at: usize, passes: impl Fn(u8) -> bool) -> usize {
        while self.bytes.get(at).is_some_and(|&byte| passes(byte)) {
            at += 1;
        }
        at
    }

    /// The end of the ASCII part of a word. Eight bytes are tested at once, as a loop's end is hard to predict.
    #[inline]
    fn word_end(&self, mut at: usize) -> usize {
        const EACH: u64 = 0x0101_0101_0101_0101;
        // The top bit of each byte says whether its other bits are in the range.
        let within = |bytes: u64, low: u8, high: u8| {
            (bytes + EACH * u64::from(0x80 - low)) & !(bytes + EACH * u64::from(0x7f - high))
        };
        while let Some(&chunk) = self.bytes[at..].first_chunk() {
            let bytes = u64::from_le_bytes(chunk);
            let ascii = bytes & (EACH * 0x7f);
            let in_word = within(ascii | (EACH * 0x20), b'a', b'z')
                | within(ascii, b'0', b'9')
                | within(ascii, b'_', b'_')
                | within(ascii, b'$', b'$');
            let others = (!in_word | bytes) & (EACH * 0x80);
            if others != 0 {
                return at + others.trailing_zeros() as usize / 8;
            }
            at += 8;
        }
        self.skip(at, |byte| byte.is_ascii() && is_in_word(byte))
    }

    /// The end of a word that may have any letters.
    fn wide_word_end(&self, at: usize) -> usize {
        let goes_on = |each: char| match u8::try_from(each) {
            Ok(b'#') => !self.lexis.hash_comments && !self.lexis.dollar_quotes,
            Ok(byte) if byte.is_ascii() => is_in_word(byte),
            _ => !each.is_whitespace(),
        };
        self.text[at..].find(|each| !goes_on(each)).map_or(self.text.len(), |length| at + length)
    }

    fn line_end(&self, at: usize) -> usize {
        memchr2(b'\n', b'\r', &self.bytes[at..]).map_or(self.bytes.len(), |length| at + length)
    }

    fn last(&self) -> Token {
        self.tokens.last().copied().unwrap_or(Token::NOTHING)
    }

    fn statement_so_far(&self) -> Tokens<'_> {
        Tokens { text: self.text, list: &self.tokens[self.statement..] }
    }

    /// What starts as a word, and may be more or something else.
    fn odd_word(&mut self, start: usize, end: usize) -> Cut {
        let word = &self.text[start..end];
        match self.byte(end) {
            b'\'' | b'"' if self.is_string_prefix(word, self.byte(end)) => self.string(start, end),
            b'&' if word.eq_ignore_ascii_case("u") && self.byte(end + 1) == b'\'' => {
                self.string(start, end + 1)
            }
            b'&' if word.eq_ignore_ascii_case("u") && self.byte(end + 1) == b'"' => self.name(end + 1, b'"'),
            b':' if self.bytes[end..].starts_with(b"://") && word.eq_ignore_ascii_case("file") => {
                self.path(end)
            }
            b':' if self.lexis.is_transact && self.byte(end + 1) <= b' ' => Ok((Kind::Label, end + 1)),
            // `t@v3` is a version of a table, and `t@remote` is in another database.
            b'@' if self.has_suffix(start, end) => Ok((Kind::Word, self.wide_word_end(end + 1))),
            b'#' | 0x80.. => Ok((Kind::Word, self.wide_word_end(end))),
            b'-' | b'*' if self.lexis.dashed_names => Ok((Kind::Word, self.dashed_name_end(end))),
            _ if self.is_batch_end(start, end) => Ok((Kind::BatchEnd, end)),
            _ if self.lexis.rows_after_format && self.starts_rows(start, end) => {
                self.tokens.push(Token {
                    start: start as u32,
                    end: end as u32,
                    kind: Kind::Word,
                    ..Token::NOTHING
                });
                Ok((Kind::Nothing, self.bytes.len()))
            }
            _ => Ok((Kind::Word, end)),
        }
    }

    fn has_suffix(&self, start: usize, end: usize) -> bool {
        is_in_word(self.byte(end + 1))
            && !self.lexis.is_transact
            && keyword_at(self.bytes, start, end) == Keyword::None
    }

    fn is_string_prefix(&self, word: &str, quote: u8) -> bool {
        (quote == b'\'' || self.lexis.double_quoted_strings)
            && (is_among(word, &["b", "e", "n", "x"])
                || self.lexis.raw_strings && is_among(word, &["r", "br", "rb"])
                || self.lexis.chosen_quotes && is_among(word, &["q", "nq"])
                || self.lexis.code_comments && word.starts_with('_'))
    }

    fn is_batch_end(&self, start: usize, end: usize) -> bool {
        let is_gap = |byte: &&u8| matches!(byte, b' ' | b'\t');
        let ends_line = |byte: &u8| matches!(byte, b'\n' | b'\r');
        self.lexis.batch_end.is_some_and(|mark| mark.as_bytes().eq_ignore_ascii_case(&self.bytes[start..end]))
            && self.bytes[..start].iter().rfind(|byte| !is_gap(byte)).is_none_or(ends_line)
            && self.bytes[end..].iter().find(|byte| !is_gap(byte)).is_none_or(ends_line)
    }

    /// Whether this is the `CSV` of `INSERT INTO t FORMAT CSV`.
    fn starts_rows(&self, start: usize, end: usize) -> bool {
        let statement = self.statement_so_far();
        statement.follows(statement.list.len(), &["format"])
            && statement.is(0, &["insert"])
            && keyword_at(self.bytes, start, end) == Keyword::None
            && !statement.list.iter().any(|token| token.keyword == Keyword::Select)
    }

    /// `my-project-1` is one name if a dataset follows, and `events_*` is one if no factor does.
    fn dashed_name_end(&self, end: usize) -> usize {
        if self.byte(end) == b'*' {
            let is_wildcard = matches!(self.byte(end + 1), 0..=b' ' | b')' | b',' | b';');
            return end + usize::from(is_wildcard && matches!(self.byte(end - 1), b'_' | b'0'..=b'9'));
        }
        // A project's name has at most 30 characters.
        let is_in_name =
            |at: usize| is_in_word(self.byte(at)) || self.byte(at) == b'-' && is_in_word(self.byte(at + 1));
        let last = (end..end + 30).find(|&at| !is_in_name(at)).unwrap_or(end);
        if self.byte(last) == b'.' && matches!(self.byte(last + 1), b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'`') {
            last
        } else {
            end
        }
    }

    fn path(&self, at: usize) -> Cut {
        Ok((Kind::Path, self.skip(at, |byte| byte > b' ' && !b",();'".contains(&byte))))
    }

    #[inline]
    fn other(&mut self, start: usize, first: u8) -> Cut {
        let lexis = self.lexis;
        let second = self.byte(start + 1);
        let one = |kind| Ok((kind, start + 1));
        match (first, second) {
            (b'.', b'.') => Ok((Kind::Other, start + 2)),
            (b'.', b'0'..=b'9') if !self.touches_operand(start) => Ok(self.number(start)),
            (b'.', _) => one(Kind::Dot),
            (b'=', b' ') => one(Kind::Equals),
            // `pair.1` and `sales.2024_q1`
            (b'0'..=b'9', _) if self.last().kind == Kind::Dot => Ok((Kind::Word, self.wide_word_end(start))),
            (b'0'..=b'9', _) => Ok(self.number(start)),
            (b'\'', _) => self.string(start, start),
            (b'"', _) if lexis.double_quoted_strings => self.string(start, start),
            (b'"' | b'`', _) => self.name(start, first),
            (b'[', _) if lexis.bracketed_names => self.name(start, b']'),
            (b'[', _) => one(Kind::OpenSquare),
            (b']', _) => one(Kind::CloseSquare),
            (b'{', _) => one(Kind::OpenBrace),
            (b'}', _) => one(Kind::CloseBrace),
            (b';', _) => one(Kind::Semicolon),
            (b':', b':') => Ok((Kind::Cast, start + 2)),
            (b':', b'=') => Ok((Kind::Assign, start + 2)),
            (b':', _) => Ok(self.colon(start)),
            (b'$', _) => self.dollar(start),
            (b'/', b'*') => self.block_comment(start),
            (b'*', b'/') if self.is_in_code_comment => {
                self.is_in_code_comment = false;
                Ok((Kind::Nothing, start + 2))
            }
            _ if self.starts_line_comment(start) => Ok((Kind::Nothing, self.line_end(start))),
            (b'/', _) if self.is_batch_end(start, start + 1) => one(Kind::BatchEnd),
            (b'@', b'!'..) if lexis.stages => self.path(start),
            (b'@' | b'#', _) if self.starts_marked_word(start) => {
                Ok((Kind::Word, self.wide_word_end(self.skip(start, |byte| byte == first))))
            }
            // `t.a%TYPE`, `%s` and `&name`
            (b'%' | b'&', b'a'..=b'z' | b'A'..=b'Z' | b'(' | b'{') => one(Kind::Other),
            (b'?', b'&' | b'|') if self.byte(start + 2) != b'|' => Ok((Kind::Operator, start + 2)),
            (b'?', _) if self.last().ends_operand() && self.last().keyword != Keyword::Limit => {
                one(Kind::Operator)
            }
            (b'?', _) => Ok((Kind::Parameter, self.skip(start + 1, |byte| byte.is_ascii_digit()))),
            (b'\\', _) => one(Kind::Other),
            (..=b' ' | 0x7f, _) => one(Kind::Nothing),
            (0x80.., _) => Ok(self.wide_character(start)),
            _ => Ok(self.operator(start)),
        }
    }

    fn touches_operand(&self, start: usize) -> bool {
        self.last().end as usize == start && self.last().ends_operand()
    }

    fn starts_line_comment(&self, at: usize) -> bool {
        match (self.byte(at), self.byte(at + 1)) {
            (b'-', b'-') => !self.lexis.code_comments || !self.byte(at + 2).is_ascii_digit(),
            (b'/', b'/') => self.lexis.slash_comments,
            (b'#', _) => self.lexis.hash_comments,
            _ => false,
        }
    }

    /// `@x`, `@@x`, `#t` or `##t`
    fn starts_marked_word(&self, at: usize) -> bool {
        let mark = self.byte(at);
        let first = self.byte(at + 1 + usize::from(self.byte(at + 1) == mark));
        // In PostgreSQL, `a#1` and `@1` have an operator and a number.
        matches!(mark, b'@' | b'#')
            && is_in_word(first)
            && !(first.is_ascii_digit() && self.lexis.dollar_tags)
    }

    fn wide_character(&self, start: usize) -> (Kind, usize) {
        let first = self.text[start..].chars().next().unwrap_or(' ');
        let end = start + first.len_utf8();
        match first {
            SEAM => (Kind::Other, end),
            _ if first.is_whitespace() || first == '\u{feff}' => (Kind::Nothing, end),
            _ => (Kind::Word, self.wide_word_end(end)),
        }
    }

    /// `:name` and `:1` are variables, but `v:a` is a path and `[1:2]` a slice.
    fn colon(&self, start: usize) -> (Kind, usize) {
        let next = self.byte(start + 1);
        let last = self.last();
        let is_variable = if next.is_ascii_digit() {
            !last.ends_operand() && last.kind != Kind::OpenSquare
        } else {
            is_in_word(next) && !self.touches_operand(start) && last.kind != Kind::String
        };
        if is_variable { (Kind::Word, self.wide_word_end(start + 1)) } else { (Kind::Colon, start + 1) }
    }

    fn operator(&self, start: usize) -> (Kind, usize) {
        let goes_on = |at: usize| {
            let pair = [self.byte(at), self.byte(at + 1)];
            (b"=<>!~^|&*/%+-@#".contains(&pair[0]) || pair[0] == b'?' && self.byte(at - 1) == b'@')
                && pair != *b"/*"
                && !(pair == *b"*/" && self.is_in_code_comment)
                && !self.starts_line_comment(at)
                && !self.starts_marked_word(at)
                && !(pair[0] == b'@' && self.lexis.stages)
        };
        // No operator is longer.
        let mut end = (start + 1..start + 4).find(|&at| !goes_on(at)).unwrap_or(start + 4);
        while end > start + 1 && matches!(self.byte(end - 1), b'+' | b'-') && self.byte(end - 2) != b'#' {
            end -= 1;
        }
        let kind = match &self.bytes[start..end] {
            b"=" => Kind::Equals,
            b"<" | b">" | b"<=" | b">=" | b"<>" | b"!=" | b"==" | b"<=>" => Kind::Comparison,
            b"+" | b"-" => Kind::Sign,
            _ => Kind::Operator,
        };
        (kind, end)
    }

    fn number(&self, start: usize) -> (Kind, usize) {
        let digits = |mut at: usize| loop {
            at = self.skip(at, |byte| byte.is_ascii_digit());
            if self.byte(at) != b'_' || !self.byte(at + 1).is_ascii_digit() {
                return at;
            }
            at += 1;
        };
        let whole_end = digits(start);
        let mut end = whole_end;
        if self.byte(end) == b'.' && self.byte(end + 1) != b'.' {
            end = digits(end + 1);
        }
        if !is_in_word(self.byte(end)) {
            return (Kind::Number, end);
        }
        let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
        if matches!(self.byte(end), b'e' | b'E') && self.byte(exponent).is_ascii_digit() {
            end = digits(exponent);
        }
        let word_end = self.word_end(end);
        let is_radix = matches!(&self.bytes[start..word_end], [b'0', b'x' | b'X' | b'b' | b'B' | b'o' | b'O', rest @ ..]
            if rest.iter().all(|&byte| byte.is_ascii_hexdigit() || byte == b'_'));
        let suffix = &self.text[end..word_end];
        if is_radix || is_among(suffix, &NUMBER_SUFFIXES) {
            (Kind::Number, word_end)
        } else if self.lexis.digits_start_names
            && end == whole_end
            && keyword_at(self.bytes, end, word_end) == Keyword::None
        {
            (Kind::Word, word_end)
        } else {
            (Kind::Number, end)
        }
    }

    fn dollar(&self, start: usize) -> Cut {
        if self.byte(start + 1).is_ascii_digit() {
            // In T-SQL, `$12.50` is money.
            if self.lexis.is_transact {
                return Ok(self.number(start + 1));
            }
            let kind = if self.lexis.stages { Kind::Word } else { Kind::Parameter };
            return Ok((kind, self.skip(start + 1, |byte| byte.is_ascii_digit())));
        }
        let tag_end = self.skip(start + 1, |byte| is_in_word(byte) && byte != b'$');
        let is_quote = if tag_end == start + 1 { self.lexis.dollar_quotes } else { self.lexis.dollar_tags };
        if is_quote && self.byte(tag_end) == b'$' {
            let quote = &self.bytes[start..=tag_end];
            let length = memmem::find(&self.bytes[tag_end + 1..], quote).ok_or(Unfoldable::OpenString)?;
            return Ok((Kind::String, tag_end + 1 + length + quote.len()));
        }
        Ok(if tag_end == start + 1 {
            (Kind::Other, tag_end)
        } else {
            (Kind::Word, self.wide_word_end(start))
        })
    }

    /// The prefix, if it has one, is at `start..quote`.
    fn string(&self, start: usize, quote: usize) -> Cut {
        let quoting = Quoting::of(&self.bytes[start..quote], &self.bytes[quote..], self.lexis);
        let length = quoting.length(&self.text[quote..]).ok_or(Unfoldable::OpenString)?;
        Ok((Kind::String, quote + length))
    }

    fn name(&self, open: usize, close: u8) -> Cut {
        // These two dialects escape within a name as they do within a string.
        let has_escapes = self.lexis.triple_quotes || self.lexis.rows_after_format;
        let length = Quoting::Plain { close, has_escapes }.length(&self.text[open..]);
        Ok((Kind::QuotedName, open + length.ok_or(Unfoldable::OpenName)?))
    }

    fn block_comment(&mut self, start: usize) -> Cut {
        let mut at = start + 2;
        let rest = &self.bytes[at..];
        // No MariaDB has the version 999999, so it runs no such comment.
        let is_for_mariadb = rest.starts_with(b"M!") && !rest.starts_with(b"M!999999");
        if self.lexis.code_comments && (rest.starts_with(b"!") || is_for_mariadb) {
            self.is_in_code_comment = true;
            return Ok((Kind::Nothing, self.skip(at + 1, |byte| byte.is_ascii_digit() || byte == b'!')));
        }
        let mut depth = 1;
        while depth > 0 {
            let star = at + memchr(b'*', &self.bytes[at..]).ok_or(Unfoldable::OpenComment)?;
            if self.lexis.nested_comments && star > at && self.byte(star - 1) == b'/' {
                depth += 1;
                at = star + 1;
            } else if self.byte(star + 1) == b'/' {
                depth -= 1;
                at = star + 2;
            } else {
                at = star + 1;
            }
        }
        Ok((Kind::Nothing, at))
    }

    /// Called after each semicolon. The rows of a `COPY … FROM STDIN` run to the line `\.`, or else to the end.
    fn after_copied_rows(&mut self, at: usize) -> usize {
        let statement = self.statement_so_far();
        let has_rows = statement.is(0, &["copy"])
            && (1..statement.list.len())
                .any(|each| statement.is(each, &["stdin"]) && statement.follows(each, &["from"]));
        self.statement = self.tokens.len();
        if !has_rows {
            return at;
        }
        let next = self.skip(at, |byte| byte <= b' ');
        let word_end = self.word_end(next);
        if is_among(&self.text[next..word_end], &VERBS) && matches!(self.byte(word_end), b' ' | b';' | 0) {
            return at;
        }
        let mut ends = memmem::find_iter(&self.bytes[at..], b"\n\\.").map(|found| at + found + 3);
        ends.find(|&end| matches!(self.byte(end), 0 | b'\n' | b'\r')).unwrap_or(self.bytes.len())
    }
}
