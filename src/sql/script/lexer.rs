//! Cuts a text into tokens a window at a time, as a token takes about a hundred times the memory of its text.

use std::borrow::Cow;
use std::collections::VecDeque;

use sqlparser::dialect::Dialect;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Location, Span, Token, TokenWithSpan, Tokenizer};

use super::ByteRange;
use crate::sql::grammar;

const WINDOW_BYTES: usize = 16 << 10;

/// The end of a window may have cut a token short. So its last tokens are left for the next window.
const DOUBTFUL_TOKENS: usize = 16;

/// MySQL runs what stands in a comment that opens so.
const CODE_COMMENT: &str = "/*!";

/// A token with its bytes in the whole text.
#[derive(Clone)]
pub(super) struct LocatedToken {
    pub token: TokenWithSpan,
    pub bytes: ByteRange,
}

impl LocatedToken {
    pub(super) fn is_blank(&self) -> bool {
        is_blank(&self.token)
    }

    pub(super) fn keyword(&self) -> Keyword {
        if let Token::Word(word) = &self.token.token { word.keyword } else { Keyword::NoKeyword }
    }
}

fn is_blank(token: &TokenWithSpan) -> bool {
    matches!(token.token, Token::Whitespace(_))
}

/// Text that cannot be cut into tokens, such as a string that never ends.
pub(super) struct BadToken {
    pub offset: usize,
    pub message: String,
}

/// Gives the tokens of a text. A run of white space and comments is one token. It ends after an error.
pub(super) struct Lexer<'t> {
    text: &'t str,
    syntax: &'t dyn Dialect,
    /// What is left of the present window. Their lines and columns count from its start.
    tokens: VecDeque<TokenWithSpan>,
    offsets: ByteOffsets<'t>,
    window_location: Location,
    after_window: AfterWindow,
    was_blank: bool,
}

enum AfterWindow {
    /// The next window starts at this offset, which has this line and column.
    More(usize, Location),
    Error(Location, String),
    End,
}

impl<'t> Lexer<'t> {
    /// Lines count from `start`. They serve only to tell the tokens of one statement apart.
    pub(super) fn new(text: &'t str, syntax: &'t dyn Dialect, start: usize) -> Self {
        Self {
            text,
            syntax,
            tokens: VecDeque::new(),
            offsets: ByteOffsets::new(text, start),
            window_location: Location::new(1, 1),
            after_window: AfterWindow::More(start, Location::new(1, 1)),
            was_blank: true,
        }
    }

    fn read_window(&mut self, start: usize, location: Location) {
        self.offsets = ByteOffsets::new(self.text, start);
        self.window_location = location;
        // With a new buffer for each window, what outlives a window would pin down the freed ones.
        let mut tokens = Vec::from(std::mem::take(&mut self.tokens));
        let mut size = WINDOW_BYTES;
        loop {
            let window = &self.text[start..self.text.ceil_char_boundary(start + size)];
            let window = &*self.with_mariadb_code(window);
            tokens.clear();
            tokens.reserve(window.len().min(WINDOW_BYTES));
            let outcome = Tokenizer::new(self.syntax, window).tokenize_with_location_into_buf(&mut tokens);
            if self.syntax.supports_multiline_comment_hints() && window.contains(CODE_COMMENT) {
                place_code_of_comments(&mut tokens, window);
            }
            if outcome.is_err()
                && let Some(last) = tokens.last()
                && let length = ByteOffsets::new(window, 0).of(last.span.end)
                && let Some(period) = grammar::refused_period(last, &window[length..])
            {
                self.after_window = AfterWindow::More(start + length + 1, self.in_text(period.span.end));
                tokens.push(period);
            } else if start + window.len() == self.text.len() {
                let end_of_tokens = tokens.last().map_or(Location::new(1, 1), |token| token.span.end);
                self.after_window = match outcome {
                    Ok(()) => AfterWindow::End,
                    Err(error) => AfterWindow::Error(end_of_tokens, error.message),
                };
            } else if let Some((count, length)) = sure_part(&tokens, window) {
                self.after_window =
                    AfterWindow::More(start + length, self.in_text(tokens[count - 1].span.end));
                tokens.truncate(count);
            } else {
                // One long string or comment fills the window.
                size *= 2;
                continue;
            }
            self.tokens = tokens.into();
            return;
        }
    }

    /// MariaDB runs what stands in `/*M! … */`. With the same length, that is respelled as MySQL's `/*!0 … */`.
    fn with_mariadb_code(&self, window: &'t str) -> Cow<'t, str> {
        const OPENING: &str = "/*M!";
        if !self.syntax.supports_multiline_comment_hints() || !window.contains(OPENING) {
            return Cow::Borrowed(window);
        }
        let mut respelled = window.to_owned();
        for (at, _) in window.match_indices(OPENING) {
            // No server has this version. A dump uses it for a command to the client.
            if !window[at + OPENING.len()..].starts_with("999999") {
                respelled.replace_range(at..at + OPENING.len(), "/*!0");
            }
        }
        Cow::Owned(respelled)
    }

    fn in_text(&self, in_window: Location) -> Location {
        let Location { line, column } = self.window_location;
        match in_window.line {
            1 => Location::new(line, column + in_window.column - 1),
            _ => Location::new(line + in_window.line - 1, in_window.column),
        }
    }
}

impl Iterator for Lexer<'_> {
    type Item = Result<LocatedToken, BadToken>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let Some(mut token) = self.tokens.pop_front() else {
                match std::mem::replace(&mut self.after_window, AfterWindow::End) {
                    AfterWindow::More(start, location) => self.read_window(start, location),
                    AfterWindow::Error(location, message) => {
                        return Some(Err(BadToken { offset: self.offsets.of(location), message }));
                    }
                    AfterWindow::End => return None,
                }
                continue;
            };
            // Each space is a token. The parser needs to know only that there is some.
            if std::mem::replace(&mut self.was_blank, is_blank(&token)) && self.was_blank {
                continue;
            }
            let Span { start, end } = token.span;
            let bytes = ByteRange { start: self.offsets.of(start), end: self.offsets.of(end) };
            token.span = Span::new(self.in_text(start), self.in_text(end));
            return Some(Ok(LocatedToken { token, bytes }));
        }
    }
}

/// The tokenizer counts the columns in `/*!50003 code */` as if the code began where the comment does.
fn place_code_of_comments(tokens: &mut [TokenWithSpan], window: &str) {
    let mut offsets = ByteOffsets::new(window, 0);
    let mut comment_end = 0;
    let mut first_line = 0;
    let mut shift = 0;
    for TokenWithSpan { span, .. } in tokens {
        let offset = offsets.of(span.start);
        if offset >= comment_end {
            let Some(code) = window[offset..].strip_prefix(CODE_COMMENT) else { continue };
            comment_end = offset + CODE_COMMENT.len() + code.find("*/").unwrap_or(code.len());
            first_line = span.start.line;
            shift = CODE_COMMENT.len() + code.bytes().take_while(u8::is_ascii_digit).count();
        }
        for location in [&mut span.start, &mut span.end] {
            if location.line == first_line {
                location.column += shift as u64;
            }
        }
    }
}

/// How many tokens of a window, and how many bytes, would be the same if the window went on.
fn sure_part(tokens: &[TokenWithSpan], window: &str) -> Option<(usize, usize)> {
    let last = tokens.iter().rposition(|token| !is_blank(token))?;
    let candidates = &tokens[..last.checked_sub(DOUBTFUL_TOKENS)?];
    // After these, the tokenizer reads on just as it does at the start of a text.
    let may_end =
        |token: &TokenWithSpan| matches!(token.token, Token::Comma | Token::SemiColon | Token::Whitespace(_));
    let count = candidates.iter().rposition(may_end)? + 1;
    let length = ByteOffsets::new(window, 0).of(tokens[count - 1].span.end);
    // MySQL's `/*!40101 SET NAMES utf8 */` gives tokens too, but cannot be entered in the middle.
    let is_within_hint =
        window[..length].rsplit_once(CODE_COMMENT).is_some_and(|(_, after)| !after.contains("*/"));
    (!is_within_hint).then_some((count, length))
}

/// Turns the tokenizer's lines and columns, which must not decrease, into byte offsets.
struct ByteOffsets<'t> {
    rest: std::str::Chars<'t>,
    at: Location,
    end: usize,
}

impl<'t> ByteOffsets<'t> {
    fn new(text: &'t str, start: usize) -> Self {
        Self { rest: text[start..].chars(), at: Location::new(1, 1), end: text.len() }
    }

    fn of(&mut self, location: Location) -> usize {
        while self.at < location
            && let Some(character) = self.rest.next()
        {
            self.at = if character == '\n' {
                Location::new(self.at.line + 1, 1)
            } else {
                Location::new(self.at.line, self.at.column + 1)
            };
        }
        self.end - self.rest.as_str().len()
    }
}

#[cfg(test)]
mod tests {
    use sqlparser::dialect::{MySqlDialect, PostgreSqlDialect};

    use super::*;

    #[test]
    fn the_code_in_a_comment_has_its_own_bytes() {
        let text = "/*!50001 CREATE*/ /*!*/ /*M!100100 VIEW é AS\n SELECT '/*!1' */ /*! x*/, y";
        let tokens = Lexer::new(text, &MySqlDialect {}, 0).map(|token| token.ok().unwrap());
        let found: Vec<_> = tokens
            .filter(|token| !token.is_blank())
            .map(|token| &text[token.bytes.start..token.bytes.end])
            .collect();
        assert_eq!(found, ["CREATE", "VIEW", "é", "AS", "SELECT", "'/*!1'", "x", ",", "y"]);
    }

    /// The expected tokens are those of sqlparser on the whole text.
    #[test]
    fn windows_change_no_token() {
        let pieces =
            ["select a.b, 1e5,", "'it''s; é'", "\r\n", "-- it's\n", "/* a; 'b */", "x>=1;", "  ", "\"q, r\""];
        let dialects: [(&dyn Dialect, &str); 2] = [
            (&PostgreSqlDialect {}, " $f$ a; b, 'c $f$ "),
            (&MySqlDialect {}, "/*!50003 set a, b, c, d, e, f, g, h, i, j, k, l; m */"),
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for (syntax, special) in dialects {
            let mut text = format!("'{}' ", "long, ".repeat(WINDOW_BYTES));
            while text.len() < 40 * WINDOW_BYTES {
                text += pieces.get(random.usize(..=pieces.len())).unwrap_or(&special);
            }
            let mut whole = Tokenizer::new(syntax, &text).tokenize_with_location().unwrap();
            place_code_of_comments(&mut whole, &text);
            let expected = whole.into_iter().filter(|token| !is_blank(token));
            let tokens = Lexer::new(&text, syntax, 0).map(|token| token.ok().unwrap().token);
            assert!(tokens.filter(|token| !is_blank(token)).eq(expected));
        }
    }
}
