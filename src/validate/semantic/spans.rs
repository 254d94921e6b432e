//! Source texts, their digests, and the spans that point into them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::Ordering;

use super::Semantic;
use crate::finding::Findings;
use crate::model::*;
use crate::parallel::Shares;
use crate::registry::UnitKind;
use crate::registry::codes::Code;
use crate::validate::At;
use crate::validate::passes::{check_each, gather};

pub(super) fn check(stage: &Semantic<'_, '_, '_>, findings: &mut Findings) {
    let index = stage.index;
    let texts = &texts(stage, findings);
    check_each::<Statement>(index, findings, |at, statement, findings| {
        let mut spans = SpanCheck { index, texts, findings };
        spans.check(At(Section::Statements, at), statement.span, Some(statement.unit), None);
    });
    check_each::<Scope>(index, findings, |position, scope, findings| {
        let mut spans = SpanCheck { index, texts, findings };
        let at = At(Section::Scopes, position);
        spans.check_in_statement(at, scope.span, scope.statement);
        if let (Some(span), Some(parent)) = (scope.span, index.parent(position)) {
            spans.require_inside(at, span, Enclosing { reference: parent.reference, span: parent.span });
        }
    });
    check_each::<Occurrence>(index, findings, |at, occurrence, findings| {
        let mut spans = SpanCheck { index, texts, findings };
        spans.check_in_statement(At(Section::Occurrences, at), occurrence.span, occurrence.statement);
    });
    check_each::<Diagnostic>(index, findings, |at, diagnostic, findings| {
        let mut spans = SpanCheck { index, texts, findings };
        // The subject is a unit or one of its statements.
        let unit = diagnostic
            .subject
            .map(|subject| index.get::<Statement>(subject).map_or(subject, |statement| statement.unit));
        spans.check(At(Section::Diagnostics, at), diagnostic.span, unit, None);
    });
}

/// What [`text_of`] gives for each unit, and `None` for one whose ref is a duplicate.
fn texts<'a>(stage: &Semantic<'_, '_, 'a>, findings: &mut Findings) -> Vec<Option<UnitText<'a>>> {
    let index = stage.index;
    let texts_in = |share: Range<usize>, findings: &mut Findings| {
        let mut unchecked = 0;
        let mut texts: Vec<_> = share.clone().map(|_| None).collect();
        for (at, unit) in index.each_in::<Unit>(share.clone()) {
            texts[at - share.start] = text_of(stage, At(Section::Units, at), unit, &mut unchecked, findings);
        }
        stage.unchecked_sources.fetch_add(unchecked, Ordering::Relaxed);
        texts
    };
    let count = index.document.units.len();
    if index.shares == Shares::Whole {
        return texts_in(0..count, findings);
    }
    gather(index.shares.finer(32), count, findings, &texts_in).into_iter().flatten().collect()
}

/// A unit's text, if it is known and has the unit's digest.
fn text_of<'a>(
    stage: &Semantic<'_, '_, 'a>,
    at: At,
    unit: &Unit<'a>,
    unchecked: &mut u64,
    findings: &mut Findings,
) -> Option<UnitText<'a>> {
    let declared = unit.digest?;
    let name = stage.index.name(unit.reference);
    let (bytes, origin) = match unit.text {
        Some(text) => (Cow::Borrowed(text.as_bytes()), "embedded"),
        None if unit.kind == UnitKind::Named => {
            (Cow::Owned(read_source(stage, at, unit, unchecked, findings)?), "source")
        }
        None => return None,
    };
    let actual = Digest::of(&bytes);
    if actual != declared {
        let message = format_args!("the {origin} text of {name} has the digest {actual}, found {declared}");
        findings.add(Code::SemanticSourceDigestMismatch, at.member("digest"), message);
        return None;
    }
    let mut line_feeds = Vec::with_capacity(memchr::memchr_iter(b'\n', &bytes).count());
    line_feeds.extend(memchr::memchr_iter(b'\n', &bytes));
    Some(UnitText { bytes, line_feeds })
}

/// Asks the validator's provider for the text of a NAMED unit. One that is not found is counted.
fn read_source(
    stage: &Semantic<'_, '_, '_>,
    at: At,
    unit: &Unit<'_>,
    unchecked: &mut u64,
    findings: &mut Findings,
) -> Option<Vec<u8>> {
    let cause = match &stage.validator.sources {
        None => Cow::Borrowed("no source was given"),
        Some(sources) => {
            match sources.read(unit.namespace.unwrap_or_default(), unit.name.unwrap_or_default()) {
                Ok(bytes) => return Some(bytes),
                Err(error) => Cow::Owned(error.to_string()),
            }
        }
    };
    *unchecked += 1;
    if stage.validator.requires_sources {
        let name = stage.index.name(unit.reference);
        findings.add(
            Code::SemanticSourceUnavailable,
            at,
            format_args!("the text of {name} was not found: {cause}"),
        );
    }
    None
}

struct UnitText<'a> {
    bytes: Cow<'a, [u8]>,
    line_feeds: Vec<usize>,
}

impl UnitText<'_> {
    /// Whether [`Self::fault`] gives `None`. It needs no search, as the span says which line to look at.
    #[inline]
    fn holds(&self, Span { start, end, line }: Span) -> bool {
        let is_boundary =
            |offset: u64| match usize::try_from(offset).ok().and_then(|offset| self.bytes.get(offset)) {
                Some(byte) => byte & 0xC0 != 0x80,
                None => offset == self.bytes.len() as u64,
            };
        let feeds_before = usize::try_from(line.get() - 1).unwrap_or(usize::MAX);
        let Some((before, after)) = self.line_feeds.split_at_checked(feeds_before) else { return false };
        is_boundary(start)
            && is_boundary(end)
            && before.last().is_none_or(|&feed| (feed as u64) < start)
            && after.first().is_none_or(|&feed| feed as u64 >= start)
    }

    #[cold]
    fn fault(&self, Span { start, end, line }: Span) -> Option<String> {
        let length = self.bytes.len() as u64;
        if start.max(end) > length {
            return Some(format!(
                "the span {start}..{end} passes the end of the text, which has {length} bytes"
            ));
        }
        let splits_character =
            |&offset: &u64| self.bytes.get(offset as usize).is_some_and(|byte| byte & 0xC0 == 0x80);
        if let Some(offset) = [start, end].into_iter().find(splits_character) {
            return Some(format!("the offset {offset} is inside a character; spans count UTF-8 bytes"));
        }
        let expected = self.line_feeds.partition_point(|&feed| feed < start as usize) as u64 + 1;
        (line.get() != expected)
            .then(|| format!("the offset {start} is on line {expected}, found line {line}"))
    }
}

/// The statement or scope within whose span another must lie.
#[derive(Clone, Copy)]
struct Enclosing {
    reference: Ref,
    span: Option<Span>,
}

struct SpanCheck<'c, 'd, 'a> {
    index: &'c Index<'d, 'a>,
    /// By the unit's index.
    texts: &'c [Option<UnitText<'a>>],
    findings: &'c mut Findings,
}

impl SpanCheck<'_, '_, '_> {
    #[inline(always)]
    fn check_in_statement(&mut self, at: At, span: Option<Span>, statement: Ref) {
        let statement = self.index.get::<Statement>(statement);
        let unit = statement.map(|each| each.unit);
        let enclosing = statement.map(|each| Enclosing { reference: each.reference, span: each.span });
        self.check(at, span, unit, enclosing);
    }

    #[inline(always)]
    fn check(&mut self, at: At, span: Option<Span>, unit: Option<Ref>, enclosing: Option<Enclosing>) {
        let Some(span) = span else { return };
        if span.start > span.end {
            let message = format_args!("the span ends at {}, before its start at {}", span.end, span.start);
            self.findings.add(Code::SemanticSpanNesting, at.member("span"), message);
        }
        if let Some(enclosing) = enclosing {
            self.require_inside(at, span, enclosing);
        }
        let Some(unit) = unit else { return };
        let Some(position) = self.index.find::<Unit>(unit) else { return };
        if self.index.document.units[position].digest.is_none() {
            let message = format_args!("there is a span, but {} has no digest", self.index.name(unit));
            self.findings.add(Code::SemanticSpanNesting, at.member("span"), message);
        }
        if let Some(fault) =
            self.texts[position].as_ref().filter(|text| !text.holds(span)).and_then(|text| text.fault(span))
        {
            self.findings.add(
                Code::SemanticSpanOutsideText,
                at.member("span"),
                format_args!("in {}, {fault}", self.index.name(unit)),
            );
        }
    }

    #[inline(always)]
    fn require_inside(&mut self, at: At, span: Span, enclosing: Enclosing) {
        if let Some(outer) = enclosing.span.filter(|outer| span.start < outer.start || span.end > outer.end) {
            let Span { start, end, .. } = span;
            let name = self.index.name(enclosing.reference);
            let message = format_args!(
                "the span {start}..{end} is not inside {}..{}, that of {name}",
                outer.start, outer.end
            );
            self.findings.add(Code::SemanticSpanNesting, at.member("span"), message);
        }
    }
}
