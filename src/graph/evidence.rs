//! The places in the SQL that cause an edge.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::citations::{Citation, CitedStatement};
use super::edge::Edge;
use super::parts::UnitName;
use super::store::Graph;
use super::temporaries;
use crate::model::Span;
use crate::registry::Role;
use crate::validate::SourceProvider;

/// Asks a graph to keep the [`Evidence`] of its edges, and says where the texts of units are.
///
/// ```
/// use sqllr_batch::Document;
/// use sqllr_batch::graph::{EvidenceOptions, Graph, TraceOptions};
///
/// # let bytes = std::fs::read("conformance/bases/flow.json")?;
/// let graph = Graph::with_evidence([&Document::parse(bytes)?], &EvidenceOptions::new());
/// let trace = graph.find("sales.price")?.trace(TraceOptions::downstream().direct_only());
/// assert_eq!(trace.steps()[0].edge().evidence()[0].text(), Some("sum(o.Price)"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct EvidenceOptions {
    pub(super) sources: Vec<Arc<dyn SourceProvider>>,
}

impl EvidenceOptions {
    /// Takes only the texts that documents embed.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also asks `provider` for texts. Of several, the first whose text has the unit's digest counts.
    #[must_use]
    pub fn sources(mut self, provider: impl SourceProvider + 'static) -> Self {
        self.sources.push(Arc::new(provider));
        self
    }
}

impl fmt::Debug for EvidenceOptions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("EvidenceOptions").finish_non_exhaustive()
    }
}

/// One place that causes an edge. Its texts are borrowed from the graph, which holds each once.
#[derive(Clone, Copy)]
pub struct Evidence<'g> {
    unit: &'g UnitName,
    role: Role,
    span: Option<Span>,
    statement: &'g CitedStatement,
}

impl<'g> Evidence<'g> {
    /// The file, model or job.
    pub fn unit(self) -> &'g UnitName {
        self.unit
    }

    /// What the source does here. On a way through temporary tables, that is the role of one step.
    pub fn role(self) -> Role {
        self.role
    }

    /// The line of the unit on which the expression starts, or else the statement, from 1.
    pub fn line(self) -> Option<u64> {
        self.span.or(self.statement.span).map(Span::line)
    }

    /// The expression, if it has a span and the unit's text is known.
    pub fn text(self) -> Option<&'g str> {
        self.statement_text()?.get(self.span_in_statement()?)
    }

    /// The statement, if the unit's text is known. For a statement without a span, it is all of that text.
    pub fn statement_text(self) -> Option<&'g str> {
        let text = self.statement.unit_text.as_deref()?;
        self.statement.span.map_or(Some(text), |span| text.get(range_from(0, span)?))
    }

    /// The line of the unit on which [`Evidence::statement_text`] starts.
    pub fn statement_line(self) -> u64 {
        self.statement.span.map_or(1, Span::line)
    }

    /// The bytes of [`Evidence::statement_text`] that are the expression, if there is such a text.
    pub fn span_in_statement(self) -> Option<Range<usize>> {
        let range = range_from(self.statement.span.map_or(0, Span::start), self.span?)?;
        self.statement_text()?.get(range.clone()).map(|_| range)
    }

    /// A number that all evidence from one statement of one document shares, within this graph.
    ///
    /// It lets a caller store each statement's text once.
    pub fn statement_number(self) -> usize {
        self.statement.number
    }

    /// It does not depend on the order of the documents. Of two that differ only in text, one with text is first.
    fn order(self) -> impl Ord + use<'g> {
        (self.place(), self.text().is_none(), self.statement_text())
    }

    fn place(self) -> impl Ord + use<'g> {
        let offsets = self.span.or(self.statement.span).map(|span| (span.start, span.end));
        (self.unit, offsets, self.line(), self.role, self.statement.digest)
    }
}

impl fmt::Debug for Evidence<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut evidence = out.debug_struct("Evidence");
        evidence.field("unit", self.unit).field("line", &self.line()).field("text", &self.text());
        evidence.finish_non_exhaustive()
    }
}

/// The bytes of `span`, counted from `origin`.
fn range_from(origin: u64, span: Span) -> Option<Range<usize>> {
    let offset = |offset: u64| usize::try_from(offset.checked_sub(origin)?).ok();
    Some(offset(span.start)?..offset(span.end)?)
}

impl Graph {
    /// Whether it was built to keep the [`Evidence`] of its edges.
    pub fn has_evidence(&self) -> bool {
        self.citations.is_some()
    }
}

impl<'g> Edge<'g> {
    /// The places that cause it, by unit and then in the order of the text.
    ///
    /// An edge through temporary tables has those of every step. There are none unless the graph
    /// [has evidence](Graph::has_evidence).
    pub fn evidence(&self) -> Vec<Evidence<'g>> {
        let graph = self.source().graph;
        let Some(citations) = &graph.citations else { return Vec::new() };
        let (source, target) = (self.source().node, self.target().node);
        let own = citations.between(source, target).iter().filter(|own| own.claim.kind == self.kind());
        let steps = temporaries::steps_between(graph, citations, source, target, self.kind());
        let evidence_of = |citation: &Citation| Evidence {
            unit: graph.unit(citation.claim.unit),
            role: citation.claim.role,
            span: citation.site.span,
            statement: citations.statement(citation.site),
        };
        let mut evidence: Vec<_> = own.chain(steps).map(evidence_of).collect();
        evidence.sort_unstable_by_key(|each| each.order());
        evidence.dedup_by_key(|each| each.place());
        evidence
    }

    pub(crate) fn has_evidence(&self) -> bool {
        self.source().graph.has_evidence()
    }
}
