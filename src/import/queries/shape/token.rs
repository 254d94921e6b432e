//! Tokens, and a text as a list of them.

use super::keyword::Keyword;

/// Stands between the strings that a text is joined from.
pub(super) const SEAM: char = '\u{e000}';

/// What a [`SEAM`] becomes if it is within a literal of that text.
pub(super) const SEAM_IN_LITERAL: char = '\u{e001}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Before the first token, and after the last.
    Nothing,
    Word,
    QuotedName,
    /// `@stage/path` or `file:///path`, without quotes.
    Path,
    String,
    Number,
    /// `$1` or `?`
    Parameter,
    Open,
    Close,
    OpenSquare,
    CloseSquare,
    OpenBrace,
    CloseBrace,
    Comma,
    Semicolon,
    /// `GO` or `/`, on a line of its own.
    BatchEnd,
    /// T-SQL's `done:`, which is known by starting a line.
    Label,
    Dot,
    Colon,
    /// `::`
    Cast,
    /// `:=`
    Assign,
    Equals,
    Comparison,
    /// `+` or `-`
    Sign,
    Operator,
    /// It may be part of a name or a placeholder, so the spacing around it counts.
    Other,
}

impl Kind {
    pub(super) const ALL: [Self; Self::Other as usize + 1] = [
        Self::Nothing,
        Self::Word,
        Self::QuotedName,
        Self::Path,
        Self::String,
        Self::Number,
        Self::Parameter,
        Self::Open,
        Self::Close,
        Self::OpenSquare,
        Self::CloseSquare,
        Self::OpenBrace,
        Self::CloseBrace,
        Self::Comma,
        Self::Semicolon,
        Self::BatchEnd,
        Self::Label,
        Self::Dot,
        Self::Colon,
        Self::Cast,
        Self::Assign,
        Self::Equals,
        Self::Comparison,
        Self::Sign,
        Self::Operator,
        Self::Other,
    ];

    pub(super) fn opens(self) -> bool {
        matches!(self, Self::Open | Self::OpenSquare | Self::OpenBrace)
    }

    pub(super) fn closes(self) -> bool {
        matches!(self, Self::Close | Self::CloseSquare | Self::CloseBrace)
    }

    pub(super) fn ends_statement(self) -> bool {
        matches!(self, Self::Nothing | Self::Semicolon | Self::BatchEnd)
    }

    pub(super) fn is_operator(self) -> bool {
        matches!(self, Self::Assign | Self::Equals | Self::Comparison | Self::Sign | Self::Operator)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub start: u32,
    pub end: u32,
    pub kind: Kind,
    pub keyword: Keyword,
}

impl Token {
    pub(super) const NOTHING: Self = Self { start: 0, end: 0, kind: Kind::Nothing, keyword: Keyword::None };

    /// Whether an operand ends with it, so that what follows is an operator, a subscript or an alias.
    pub(super) fn ends_operand(self) -> bool {
        match self.kind {
            Kind::Word => !self.keyword.is_spaced(),
            Kind::QuotedName | Kind::String | Kind::Number | Kind::Parameter => true,
            other => other.closes(),
        }
    }
}

/// Any index may be asked for, also one that has wrapped round below 0.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'t> {
    pub text: &'t str,
    pub list: &'t [Token],
}

impl<'t> Tokens<'t> {
    pub(super) fn get(self, at: usize) -> Token {
        self.list.get(at).copied().unwrap_or(Token::NOTHING)
    }

    pub(super) fn before(self, at: usize) -> Token {
        self.get(at.wrapping_sub(1))
    }

    pub(super) fn kind(self, at: usize) -> Kind {
        self.get(at).kind
    }

    pub(super) fn written(self, at: usize) -> &'t str {
        let token = self.get(at);
        &self.text[token.start as usize..token.end as usize]
    }

    pub(super) fn is(self, at: usize, words: &[&str]) -> bool {
        is_among(self.written(at), words)
    }

    pub(super) fn follows(self, at: usize, words: &[&str]) -> bool {
        self.is(at.wrapping_sub(1), words)
    }

    /// Whether a statement may start here, also within a block or a definition.
    pub(super) fn may_start_statement(self, at: usize) -> bool {
        self.before(at).kind.ends_statement()
            || self.follows(at, &["as", "begin", "do", "else", "loop", "then"])
    }
}

pub(super) fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|each| each.eq_ignore_ascii_case(word))
}
