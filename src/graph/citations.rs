//! What a graph keeps for evidence: each claim as its document made it, with its place and its unit's text.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::evidence::EvidenceOptions;
use super::parts::{Claim, NodeIndex, UnitName};
use super::store::Graph;
use crate::model::{Digest, Index, Span, Statement, Unit};
use crate::parallel;
use crate::registry::UnitKind;

const RESOLVES: &str = "every reference of a valid document resolves";

pub(super) struct CitedStatement {
    /// Its index among those of the graph.
    pub number: usize,
    pub span: Option<Span>,
    /// It tells two versions of a unit apart.
    pub digest: Option<Digest>,
    pub unit_text: Option<Arc<str>>,
}

/// Where an occurrence is.
#[derive(Clone, Copy)]
pub(super) struct Site {
    statement: usize,
    pub span: Option<Span>,
}

#[derive(Clone, Copy)]
pub(super) struct Citation {
    pub claim: Claim,
    pub site: Site,
    is_from_temporary: bool,
}

impl Citation {
    fn order(&self) -> (NodeIndex, bool, NodeIndex) {
        (self.claim.target, self.is_from_temporary, self.claim.source)
    }
}

#[derive(Default)]
pub(crate) struct Citations {
    statements: Vec<CitedStatement>,
    /// One for each claim, until they are paired in `sorted`.
    sites: Vec<Site>,
    sorted: Vec<Citation>,
    /// The units for which a text was found, but none with their digest.
    pub(crate) changed_units: BTreeSet<UnitName>,
}

/// What became of the search for a unit's text.
enum UnitText {
    Found(Arc<str>),
    Changed,
    Missing,
}

impl UnitText {
    fn of(unit: &Unit<'_>, options: &EvidenceOptions) -> Self {
        if let Some(text) = unit.text {
            return Self::Found(text.into());
        }
        let (UnitKind::Named, Some(digest), Some(namespace), Some(name)) =
            (unit.kind, unit.digest, unit.namespace, unit.name)
        else {
            return Self::Missing;
        };
        let mut outcome = Self::Missing;
        for bytes in options.sources.iter().filter_map(|provider| provider.read(namespace, name).ok()) {
            if Digest::of(&bytes) == digest {
                return str::from_utf8(&bytes).map_or(Self::Missing, |text| Self::Found(text.into()));
            }
            outcome = Self::Changed;
        }
        outcome
    }

    fn found(&self) -> Option<Arc<str>> {
        match self {
            Self::Found(text) => Some(Arc::clone(text)),
            Self::Changed | Self::Missing => None,
        }
    }
}

impl Citations {
    /// Those of one document.
    pub(super) fn of(index: &Index<'_, '_>, options: &EvidenceOptions) -> Self {
        const UNITS_PER_TASK: usize = 32;
        let document = index.document;
        let (units, occurrences) = (&document.units[..], &document.occurrences[..]);
        let texts_of =
            |units: &[Unit<'_>]| units.iter().map(|unit| UnitText::of(unit, options)).collect::<Vec<_>>();
        let texts: Vec<_> =
            parallel::map(units.chunks(UNITS_PER_TASK), texts_of).into_iter().flatten().collect();
        let cited = |(number, statement): (usize, &Statement)| {
            let unit = index.find::<Unit>(statement.unit).expect(RESOLVES);
            let digest = units[unit].digest;
            CitedStatement { number, span: statement.span, digest, unit_text: texts[unit].found() }
        };
        let changed = units.iter().zip(&texts).filter(|(_, text)| matches!(text, UnitText::Changed));
        Self {
            statements: document.statements.iter().enumerate().map(cited).collect(),
            sites: parallel::list_of(occurrences.len(), |at| Site {
                statement: index.find::<Statement>(occurrences[at].statement).expect(RESOLVES),
                span: occurrences[at].span,
            }),
            sorted: Vec::new(),
            changed_units: changed.map(|(unit, _)| UnitName::of(unit)).collect(),
        }
    }

    /// Adds those of the next document.
    pub(super) fn append(&mut self, next: Self) {
        let before = self.statements.len();
        let renumbered = |each: CitedStatement| CitedStatement { number: before + each.number, ..each };
        self.statements.extend(next.statements.into_iter().map(renumbered));
        parallel::extend(&mut self.sites, next.sites.len(), |at| Site {
            statement: before + next.sites[at].statement,
            ..next.sites[at]
        });
        self.changed_units.extend(next.changed_units);
    }

    /// Pairs the sites with the claims of `graph`, which must still be those of its documents.
    pub(super) fn paired_with(mut self, graph: &Graph) -> Self {
        let sites = std::mem::take(&mut self.sites);
        let citation = |at: usize| {
            let claim = graph.claims[at];
            Citation { claim, site: sites[at], is_from_temporary: graph.is_temporary(claim.source) }
        };
        let sort_run = |run: Vec<usize>| {
            let mut citations: Vec<_> = run.into_iter().map(citation).collect();
            citations.sort_unstable_by_key(Citation::order);
            citations
        };
        let target = |at: usize| graph.claims[at].target;
        self.sorted = parallel::concat(parallel::map_key_ranges(sites.len(), target, sort_run));
        self
    }

    pub(super) fn statement(&self, site: Site) -> &CitedStatement {
        &self.statements[site.statement]
    }

    pub(super) fn of_temporaries_to(&self, target: NodeIndex) -> &[Citation] {
        self.within((target, true, 0), (target, true, NodeIndex::MAX))
    }

    /// `source` must not be temporary.
    pub(super) fn between(&self, source: NodeIndex, target: NodeIndex) -> &[Citation] {
        self.within((target, false, source), (target, false, source))
    }

    fn within(&self, first: (NodeIndex, bool, NodeIndex), last: (NodeIndex, bool, NodeIndex)) -> &[Citation] {
        let rest = &self.sorted[self.sorted.partition_point(|each| each.order() < first)..];
        &rest[..rest.partition_point(|each| each.order() <= last)]
    }
}
