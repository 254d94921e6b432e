//! SQL in a string: the body of a routine, or constant dynamic SQL. Its spans point into the file all the same.

use std::cell::Cell;
use std::rc::Rc;

use sqlparser::tokenizer::Token;

use super::Content;
use super::piece::{Part, Piece};
use crate::limits;
use crate::sql::Language;
use crate::sql::grammar::string_value;
use crate::sql::script::{ByteRange, ParsedStatement, StatementError, StatementSink, read_text};

/// The value of a string, which knows where it stands in the file.
#[derive(Clone)]
pub(in crate::sql) struct ConstantText {
    text: Rc<str>,
    origin: Rc<Origin>,
}

/// Where a text comes from.
pub(in crate::sql::script) struct Origin {
    /// The text that holds this one as a string. The file has none.
    outer: Option<Rc<Origin>>,
    /// From each of these offsets on, this text runs along with the outer one from the other offset.
    anchors: Vec<(usize, usize)>,
    /// All of a text that was computed stands for these bytes of the file.
    computed_at: Option<ByteRange>,
    allowance: Rc<Allowance>,
}

/// What is left for the strings of one file. A string in a variable can be run many times, and can run itself.
struct Allowance {
    bytes: Cell<usize>,
    levels: Cell<usize>,
}

impl Origin {
    pub(in crate::sql::script) fn file(text: &str) -> Rc<Self> {
        let bytes = Cell::new((text.len() + 4096).saturating_mul(limits::SQL_STRING_READS));
        let allowance = Rc::new(Allowance { bytes, levels: Cell::new(limits::SQL_STRING_DEPTH) });
        Rc::new(Self { outer: None, anchors: Vec::new(), computed_at: None, allowance })
    }

    pub(in crate::sql::script) fn is_file(&self) -> bool {
        self.outer.is_none() && self.computed_at.is_none()
    }

    pub(in crate::sql::script) fn offset_in_file(&self, offset: usize) -> usize {
        self.in_file(ByteRange { start: offset, end: offset }).start
    }

    fn offset_in_outer(&self, offset: usize) -> usize {
        let passed = self.anchors.partition_point(|&(inner, _)| inner <= offset);
        let (inner, in_outer) = self.anchors[passed - 1];
        in_outer + offset - inner
    }

    pub(in crate::sql::script) fn in_file(&self, bytes: ByteRange) -> ByteRange {
        let Some(outer) = &self.outer else { return self.computed_at.unwrap_or(bytes) };
        outer.in_file(ByteRange {
            start: self.offset_in_outer(bytes.start),
            end: self.offset_in_outer(bytes.end),
        })
    }
}

impl ConstantText {
    /// A text that is computed by the expression at `at`, where all its spans point.
    ///
    /// It starts with limits of its own, so whoever makes such texts must limit how deep they nest.
    pub(in crate::sql) fn new(text: String, at: ByteRange) -> Self {
        let allowance = Origin::file(&text).allowance.clone();
        let origin = Origin { outer: None, anchors: Vec::new(), computed_at: Some(at), allowance };
        Self { text: text.into(), origin: Rc::new(origin) }
    }

    /// `None` unless the part has only strings and the operators that join them. `text` is what the piece is cut from.
    pub(super) fn of(piece: &Piece, part: Part, text: &str, outer: &Rc<Origin>) -> Option<Self> {
        let mut value = String::new();
        let mut anchors = Vec::new();
        for located in piece.unwrapped(part).filter_map(|at| piece.located(at)) {
            if !matches!(located.token.token, Token::Plus | Token::StringConcat) {
                let string = string_value(&located.token.token)?;
                let written = text.get(located.bytes.start..located.bytes.end)?;
                let found = align(string, written).into_iter();
                anchors
                    .extend(found.map(|(inner, outer)| (value.len() + inner, located.bytes.start + outer)));
                value.push_str(string);
            }
        }
        anchors.first()?;
        let origin = Origin {
            outer: Some(outer.clone()),
            anchors,
            computed_at: None,
            allowance: outer.allowance.clone(),
        };
        Some(Self { text: value.into(), origin: Rc::new(origin) })
    }

    pub(in crate::sql) fn as_str(&self) -> &str {
        &self.text
    }

    /// Hands the statements and steps of the text to the sink.
    pub(in crate::sql) fn read(&self, language: Language, sink: &mut dyn StatementSink) {
        self.read_as(Content::Statements, language, sink);
    }

    pub(super) fn read_as(&self, content: Content, language: Language, sink: &mut dyn StatementSink) {
        let Allowance { bytes, levels } = &*self.origin.allowance;
        let whole = self.origin.in_file(ByteRange { start: 0, end: self.text.len() });
        let what = if levels.get() == 0 {
            format!("is in more than the limit of {} strings within strings", limits::SQL_STRING_DEPTH)
        } else if let Some(left) = bytes.get().checked_sub(self.text.len()) {
            bytes.set(left);
            levels.set(levels.get() - 1);
            read_text(self.as_str(), self.origin.clone(), content, language, sink);
            levels.set(levels.get() + 1);
            return;
        } else {
            format!(
                "is in a string, and those that were run exceed {} times the file",
                limits::SQL_STRING_READS
            )
        };
        ParsedStatement::hand_on_error(whole, StatementError::limit(whole.start, what), sink);
    }
}

/// The anchors of a string's value in the string as it is written, with quotes and escapes. The first is for 0.
fn align(value: &str, written: &str) -> Vec<(usize, usize)> {
    if let Some(start) = written.find(value) {
        return vec![(0, start)];
    }
    let opening = written.find(['\'', '"']).unwrap_or(0);
    let quote = written[opening..].chars().next().unwrap_or('\'');
    let is_triple = written[opening..].starts_with("\"\"\"");
    let mut rest = written.get(opening + if is_triple { 3 } else { 1 }..).unwrap_or_default();
    let mut anchors = vec![(0, written.len() - rest.len())];
    for (at, character) in value.char_indices() {
        let mut ahead = rest.chars();
        let (first, second) = (ahead.next(), ahead.next());
        let is_escape = first == Some('\\') && (character != '\\' || second == first);
        let is_doubled = character == quote && first == Some(quote) && second == first;
        if is_escape || is_doubled {
            rest = ahead.as_str();
        } else if let Some(after) = rest.strip_prefix(character) {
            rest = after;
            continue;
        }
        anchors.push((at + character.len_utf8(), written.len() - rest.len()));
    }
    anchors
}
