//! Writes the tokens of a text in their folded form: with one spacing, and with no item of a list twice.

use std::ops::Range;

use super::context::{Clause, Frame, Mode};
use super::keyword::Keyword;
use super::literals::{Place, Written};
use super::memo::Ignored;
use super::token::{Kind, SEAM, Token, Tokens};
use super::{Rules, Unfoldable, dynamic, lexer, strings};

/// An item of a list is dropped if it equals one of so many before it.
const COMPARED_ITEMS: usize = 16;

#[derive(Default)]
pub(super) struct Buffers {
    tokens: Vec<Token>,
    /// Those of the brackets that are open, without the innermost.
    frames: Vec<Frame>,
    /// The bytes of `out` that the open lists have kept.
    items: Vec<Range<usize>>,
    out: Vec<u8>,
    pub ignored: Vec<Ignored>,
}

impl Buffers {
    pub(super) fn bytes(&self) -> &[u8] {
        &self.out
    }

    pub(super) fn text(&self) -> String {
        String::from_utf8_lossy(&self.out).into_owned()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Gap {
    None,
    Space,
    Line,
    AsWritten,
    /// Only after a keyword, as in `IN (`, and not in `sum(`.
    AfterKeyword,
}

const fn gap(left: Kind, right: Kind) -> Gap {
    use Kind::*;
    match (left, right) {
        (Nothing, _) => Gap::None,
        (BatchEnd | Semicolon, _) | (_, BatchEnd | Label) => Gap::Line,
        (Comma, _) => Gap::Space,
        (Open | OpenSquare, _) | (_, Comma | Semicolon | Close | CloseSquare) => Gap::None,
        (Other | OpenBrace, _) | (_, Other | CloseBrace) => Gap::AsWritten,
        (Assign | Equals | Comparison, _) | (_, Assign | Equals | Comparison) => Gap::Space,
        (Dot | Colon | CloseBrace, _) | (_, Dot | Colon | OpenBrace) => Gap::AsWritten,
        (Cast, _) | (_, Cast) => Gap::None,
        // In Redshift, `a [b]` has an alias and `a[b]` a subscript.
        (Word | QuotedName | Close | CloseSquare, OpenSquare) => Gap::AsWritten,
        (Word, Open) => Gap::AfterKeyword,
        (QuotedName, Open) => Gap::None,
        _ => Gap::Space,
    }
}

/// By the kinds of the tokens on the left and the right.
static GAPS: [[Gap; Kind::ALL.len()]; Kind::ALL.len()] = {
    let mut table = [[Gap::None; Kind::ALL.len()]; Kind::ALL.len()];
    let mut pair = 0;
    while pair < Kind::ALL.len() * Kind::ALL.len() {
        let (left, right) = (Kind::ALL[pair / Kind::ALL.len()], Kind::ALL[pair % Kind::ALL.len()]);
        table[left as usize][right as usize] = gap(left, right);
        pair += 1;
    }
    table
};

struct Writer<'w> {
    tokens: Tokens<'w>,
    rules: &'w Rules,
    frame: Frame,
    frames: &'w mut Vec<Frame>,
    items: &'w mut Vec<Range<usize>>,
    out: &'w mut Vec<u8>,
    ignored: &'w mut Vec<Ignored>,
    /// The token written last.
    last: Token,
    /// The index of the present statement's first token.
    statement: usize,
    /// The statement defines a routine, whose body has not come yet.
    awaits_body: bool,
    /// `$1` may be an argument, whose number counts.
    numbers_parameters: bool,
    only_reads: bool,
}

/// Leaves the folded text in the buffers, and tells whether it is a plain read.
pub(super) fn fold(text: &str, rules: &Rules, buffers: &mut Buffers) -> Result<bool, Unfoldable> {
    let Buffers { tokens: list, frames, items, out, ignored } = buffers;
    ignored.clear();
    frames.clear();
    items.clear();
    out.clear();
    let seen = lexer::cut(text, &rules.lexis, list, ignored)?;
    while rules.depth == 0 && list.last().is_some_and(|last| last.kind == Kind::Semicolon) {
        list.pop();
    }
    let tokens = Tokens { text, list };
    let may_be_dynamic =
        [Keyword::Dynamic, Keyword::Table, Keyword::Transfer].iter().any(|&each| seen.has(each));
    let planned = if may_be_dynamic { dynamic::plan(tokens, rules) } else { Vec::new() };
    let mut planned = planned.iter().peekable();
    let mut writer = Writer {
        tokens,
        rules,
        frame: Frame::default(),
        frames,
        items,
        out,
        ignored,
        last: Token::NOTHING,
        statement: 0,
        awaits_body: false,
        numbers_parameters: rules.depth > 0 || seen.has(Keyword::Routine) || seen.has(Keyword::Dynamic),
        only_reads: starts_query(tokens, 0),
    };
    let mut rest = list.iter().enumerate();
    while let Some((at, &token)) = rest.next() {
        if token.keyword == Keyword::None && token.kind == Kind::Word && !seen.has(Keyword::Password) {
            if writer.frame.clause == Clause::Rows {
                writer.leave_rows(at);
            }
            writer.copy(token);
        } else if matches!(token.kind, Kind::String | Kind::Number)
            && let Some((_, text)) = planned.next_if(|(index, _)| *index == at)
        {
            writer.write(token, text);
        } else if may_be_dynamic && let Some(name) = dynamic::name_in_clause(tokens, at, &rules.lexis) {
            // The name takes the place of the word, the brackets and the string.
            writer.write(Token { keyword: Keyword::None, end: tokens.get(at + 3).end, ..token }, &name);
            planned.next_if(|(index, _)| *index == at + 2);
            rest.nth(2);
        } else {
            writer.token(at, token)?;
        }
    }
    Ok(writer.only_reads)
}

fn starts_query(tokens: Tokens<'_>, at: usize) -> bool {
    let first = tokens.get(at);
    first.kind == Kind::Open
        || matches!(
            first.keyword,
            Keyword::Select | Keyword::With | Keyword::Values | Keyword::From | Keyword::Table
        )
        || (first.keyword == Keyword::Transfer && copies_to_client(tokens, at))
}

/// `COPY t TO STDOUT`, with which pg_dump reads every table.
fn copies_to_client(tokens: Tokens<'_>, at: usize) -> bool {
    let mut rest = (at..).take_while(|&each| !tokens.kind(each).ends_statement());
    rest.any(|each| tokens.is(each, &["stdout"]) && tokens.follows(each, &["to"]))
}

impl Writer<'_> {
    #[inline]
    fn token(&mut self, at: usize, token: Token) -> Result<(), Unfoldable> {
        match token.kind {
            Kind::Word => return self.word(at, token),
            Kind::String | Kind::Number | Kind::Parameter | Kind::QuotedName | Kind::Path => {
                return self.literal(at, token);
            }
            Kind::Comma => {
                if self.frame.clause == Clause::List {
                    self.end_item();
                }
                self.copy(token);
                self.frame.position += 1;
                self.frame.item_start = self.out.len() + 1;
            }
            Kind::Open | Kind::OpenSquare | Kind::OpenBrace => {
                self.copy(token);
                let (mode, clause) = self.frame.within(self.tokens, at, self.rules);
                self.frames.push(self.frame);
                let (item_start, outer_items) = (self.out.len(), self.items.len());
                self.frame = Frame { mode, clause, has_verb: false, position: 0, item_start, outer_items };
            }
            Kind::Close | Kind::CloseSquare | Kind::CloseBrace => {
                if self.frame.clause == Clause::List {
                    self.end_item();
                }
                self.copy(token);
                self.items.truncate(self.frame.outer_items);
                self.frame = self.frames.pop().unwrap_or_default();
                if self.frame.clause == Clause::Rows {
                    self.end_item();
                }
            }
            Kind::Semicolon | Kind::BatchEnd => {
                self.copy(token);
                self.frames.clear();
                self.items.clear();
                self.frame = Frame::default();
                self.statement = at + 1;
                self.awaits_body = false;
                self.only_reads &= starts_query(self.tokens, at + 1);
            }
            Kind::Sign if self.place(at).is_sign_of_number() => {}
            Kind::Assign if self.frame.mode == Mode::Code => {
                self.frame.mode = Mode::Assignment;
                self.copy(token);
            }
            // MySQL's `SELECT @v := a` leaves a variable behind.
            Kind::Assign if self.tokens.written(at.wrapping_sub(1)).starts_with('@') => {
                self.only_reads = false;
                self.copy(token);
            }
            _ => self.copy(token),
        }
        Ok(())
    }

    #[inline]
    fn word(&mut self, at: usize, token: Token) -> Result<(), Unfoldable> {
        if self.frame.clause == Clause::Rows {
            self.leave_rows(at);
        }
        match token.keyword {
            Keyword::None | Keyword::Constant => return self.literal(at, token),
            // `FOR UPDATE` only locks, and `insert(…)` is a function.
            Keyword::Change
                if self.tokens.follows(at, &["for", "key"]) || self.tokens.kind(at + 1) == Kind::Open => {}
            Keyword::Change | Keyword::Into | Keyword::Define => self.only_reads = false,
            Keyword::Dynamic => self.only_reads &= !self.tokens.is(at, &["exec", "execute"]),
            Keyword::Routine if self.frame.mode == Mode::Definition || self.last.keyword == Keyword::As => {
                self.only_reads &= self.last.keyword != Keyword::As;
                self.awaits_body = true;
            }
            _ => {}
        }
        self.frame.follow(self.tokens, at, token.keyword);
        self.copy(token);
        if token.keyword == Keyword::Values {
            self.items.truncate(self.frame.outer_items);
            self.frame.item_start = self.out.len() + 1;
        }
        Ok(())
    }

    /// Any word but the ROW of `VALUES ROW(1)` ends the rows.
    fn leave_rows(&mut self, at: usize) {
        if !self.tokens.is(at, &["row"]) {
            self.frame.clause = Clause::Other;
        }
    }

    fn place(&self, at: usize) -> Place<'_> {
        Place {
            tokens: self.tokens,
            at,
            before: self.last,
            frame: &self.frame,
            rules: self.rules,
            statement: self.statement,
            numbers_parameters: self.numbers_parameters,
        }
    }

    #[inline]
    fn literal(&mut self, at: usize, token: Token) -> Result<(), Unfoldable> {
        if token.kind == Kind::String && self.frames.is_empty() && self.place(at).is_body(self.awaits_body) {
            self.awaits_body = false;
            let body = self.place(at).folded_body()?;
            self.write(token, &strings::quoted(&body, &self.rules.lexis));
            return Ok(());
        }
        let place = self.place(at);
        let written = place.written();
        if matches!(written, Written::Blank(_)) && place.is_blank_whatever_its_value() {
            let is_item = self.frame.clause == Clause::List && place.is_whole_item();
            self.ignored.push(Ignored { start: token.start, end: token.end, is_item });
        }
        match written {
            Written::Itself => self.copy(token),
            Written::Nothing => {}
            Written::Blank(blank) => self.write(Token { kind: Kind::String, ..token }, blank),
            Written::Text(text) => self.write(token, &text),
        }
        Ok(())
    }

    /// Takes the item just written away again if the list has it already.
    #[inline]
    fn end_item(&mut self) {
        let range = self.frame.item_start..self.out.len();
        let Some(item) = self.out.get(range.clone()) else { return };
        let mut earlier = self.items[self.frame.outer_items..].iter().rev().take(COMPARED_ITEMS);
        let has_seam = || self.rules.has_seams && item.contains(&SEAM.encode_utf8(&mut [0; 4]).as_bytes()[0]);
        if earlier.any(|other| self.out.get(other.clone()) == Some(item))
            && self.out[..range.start].ends_with(b", ")
            && !has_seam()
        {
            self.out.truncate(range.start - 2);
        } else {
            self.items.push(range);
        }
    }

    #[inline(always)]
    fn write_gap(&mut self, token: Token) {
        let gap = GAPS[self.last.kind as usize][token.kind as usize];
        // No branch, as none here could be predicted.
        let has_gap = (gap == Gap::Space)
            | (gap == Gap::Line)
            | ((gap == Gap::AsWritten) & (self.last.end != token.start))
            | ((gap == Gap::AfterKeyword) & self.last.keyword.is_spaced());
        let length = self.out.len() + usize::from(has_gap);
        self.out.push(if gap == Gap::Line { b'\n' } else { b' ' });
        self.out.truncate(length);
        self.last = token;
    }

    #[inline(always)]
    fn write(&mut self, token: Token, text: &str) {
        self.write_gap(token);
        self.out.extend_from_slice(text.as_bytes());
    }

    #[inline(always)]
    fn copy(&mut self, token: Token) {
        self.write_gap(token);
        let rest = &self.tokens.text.as_bytes()[token.start as usize..];
        let length = (token.end - token.start) as usize;
        match rest.first_chunk::<32>() {
            // A copy of a fixed size needs no call.
            Some(chunk) if length <= chunk.len() => {
                let end = self.out.len() + length;
                self.out.extend_from_slice(chunk);
                self.out.truncate(end);
            }
            _ => self.out.extend_from_slice(&rest[..length]),
        }
    }
}
