//! The four stages. Each takes values and adds findings; the first that has any gives the verdict.

mod arrays;
pub(crate) mod fold;
mod identity;
mod passes;
mod reference;
pub(crate) mod schema;
mod semantic;

use std::fmt::{self, Display};
use std::io;
use std::sync::Arc;

use crate::finding::{Finding, Findings};
use crate::limits;
use crate::model::arena::Arenas;
use crate::model::decode::{recycle, slice_bytes_for};
use crate::model::{Document, Index, Section};
use crate::parallel::{self, Shares};
pub use fold::{Flow, Fold, FoldLimit, FoldV1};
use semantic::References;

/// Finds the text of a NAMED unit that does not embed it.
pub trait SourceProvider: Send + Sync {
    /// The bytes of the unit's text.
    ///
    /// # Errors
    ///
    /// The text was not found. The unit is then counted as unchecked, or, if sources are required,
    /// reported with this error as the cause.
    fn read(&self, namespace: &str, name: &str) -> io::Result<Vec<u8>>;
}

/// What validation says of one document.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// The findings of the first stage that has any, in the order of the document.
    pub findings: Vec<Finding>,
    /// How many more findings there are than the limit let through.
    pub omitted: u64,
    /// How many NAMED units have a digest but a text that was neither embedded nor found.
    pub unchecked_sources: u64,
}

impl Verdict {
    /// Whether the document passed all four stages.
    pub fn is_valid(&self) -> bool {
        self.findings.is_empty()
    }

    pub(crate) fn new(findings: Findings, bytes: &[u8]) -> Self {
        let (findings, omitted) = findings.locate(bytes);
        Self { findings, omitted, unchecked_sources: 0 }
    }
}

impl From<Finding> for Verdict {
    fn from(finding: Finding) -> Self {
        Self { findings: vec![finding], ..Self::default() }
    }
}

/// Runs the four stages on documents. One validator can serve any number of threads.
///
/// ```
/// use sqllr_batch::{Code, Validator};
///
/// let verdict = Validator::new().validate(br#"{"specVersion": "2.0.0"}"#);
/// assert_eq!(verdict.findings[0].code, Code::VersionUnsupportedSpecVersion);
/// assert_eq!(verdict.findings[0].column, Some(17));
/// ```
#[derive(Clone)]
pub struct Validator {
    sources: Option<Arc<dyn SourceProvider>>,
    requires_sources: bool,
    fold: Option<Arc<dyn Fold>>,
    max_findings: usize,
}

impl Default for Validator {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Validator {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Validator").field("max_findings", &self.max_findings).finish_non_exhaustive()
    }
}

impl Validator {
    /// How many findings a document reports unless [`Validator::max_findings`] says otherwise.
    pub const DEFAULT_MAX_FINDINGS: usize = limits::FINDINGS_PER_DOCUMENT;

    /// A validator with every check, [`FoldV1`] as the fold, and no source provider.
    pub fn new() -> Self {
        let fold: Arc<dyn Fold> = Arc::new(FoldV1);
        Self {
            sources: None,
            requires_sources: false,
            fold: Some(fold),
            max_findings: limits::FINDINGS_PER_DOCUMENT,
        }
    }

    /// Checks digests and spans against the texts that `provider` finds.
    #[must_use]
    pub fn sources(self, provider: impl SourceProvider + 'static) -> Self {
        Self { sources: Some(Arc::new(provider)), ..self }
    }

    /// Makes a text that is not found a finding.
    #[must_use]
    pub fn require_sources(self, required: bool) -> Self {
        Self { requires_sources: required, ..self }
    }

    /// Projects explain graphs with `fold` in place of [`FoldV1`].
    #[must_use]
    pub fn fold(self, fold: impl Fold + 'static) -> Self {
        Self { fold: Some(Arc::new(fold)), ..self }
    }

    /// Leaves the fold check out.
    #[must_use]
    pub fn without_fold(self) -> Self {
        Self { fold: None, ..self }
    }

    /// Reports at most this many findings for a document, and at least one. The rest are counted.
    #[must_use]
    pub fn max_findings(self, max_findings: usize) -> Self {
        Self { max_findings, ..self }
    }

    pub(crate) fn findings_limit(&self) -> usize {
        self.max_findings
    }

    /// Validates the bytes of one document. A large one is spread over the current rayon pool.
    pub fn validate(&self, bytes: &[u8]) -> Verdict {
        self.check(bytes, |_| ()).0
    }

    /// Validates, and hands a valid document to `then` while it is still decoded.
    pub(crate) fn check<T>(
        &self,
        bytes: &[u8],
        then: impl FnOnce(&Index<'_, '_>) -> T,
    ) -> (Verdict, Option<T>) {
        self.check_in(Lane::for_size(bytes.len()), bytes, then)
    }

    pub(crate) fn check_in<T>(
        &self,
        lane: Lane,
        bytes: &[u8],
        then: impl FnOnce(&Index<'_, '_>) -> T,
    ) -> (Verdict, Option<T>) {
        Arenas::with(|arenas| {
            let mut findings = Findings::new(self.max_findings);
            let Some(document) = schema::check_in_slices(bytes, lane.slice_bytes, arenas, &mut findings)
            else {
                return (Verdict::new(findings, bytes), None);
            };
            with_index(document, lane.shares, |index| {
                let unchecked_sources = self.later_stages(index, &mut findings);
                let result = findings.is_empty().then(|| then(index));
                (Verdict { unchecked_sources, ..Verdict::new(findings, bytes) }, result)
            })
        })
    }

    /// Gives the count of unchecked sources.
    fn later_stages(&self, index: &Index<'_, '_>, findings: &mut Findings) -> u64 {
        // REFERENCE is reported after SEMANTIC, but SEMANTIC must know whether it has anything to report.
        let mut reference_faults = findings.sibling();
        index.shares.phase("REFERENCE", || reference::check(index, &mut reference_faults));
        let references = if reference_faults.is_empty() { References::Sound } else { References::Broken };
        let unchecked_sources =
            index.shares.phase("SEMANTIC", || semantic::check(self, index, references, findings));
        if findings.is_empty() {
            findings.append(reference_faults);
        }
        if findings.is_empty() {
            index.shares.phase("IDENTITY", || identity::check(index, findings));
        }
        unchecked_sources
    }
}

/// How the work on one document is cut. The verdict does not depend on it.
#[derive(Clone, Copy)]
pub(crate) struct Lane {
    pub slice_bytes: Option<usize>,
    pub shares: Shares,
}

impl Lane {
    fn for_size(bytes: usize) -> Self {
        const SHARED_FROM_BYTES: usize = 4 << 20;
        const OBJECTS_PER_SHARE: usize = 4096;
        let shares = if bytes < SHARED_FROM_BYTES { Shares::Whole } else { Shares::Of(OBJECTS_PER_SHARE) };
        Self { slice_bytes: slice_bytes_for(bytes), shares }
    }
}

/// Hands the index of `document` to `then`, and then frees or recycles its lists.
fn with_index<T>(document: Document<'_>, shares: Shares, then: impl FnOnce(&Index<'_, '_>) -> T) -> T {
    let result = then(&shares.phase("index", || Index::in_shares(&document, shares)));
    if shares == Shares::Whole {
        recycle(document);
    } else {
        // Giving many pages back to the system takes time too.
        let Document { scopes, endpoints, facts, occurrences, nodes, .. } = document;
        let sections: [Box<dyn Send>; _] =
            [Box::new(occurrences), Box::new(nodes), Box::new(facts), Box::new(endpoints), Box::new(scopes)];
        parallel::phase("free", || parallel::map(sections, drop));
    }
    result
}

/// Decodes a document that is known to be valid.
pub(crate) fn with_decoded<T>(bytes: &[u8], then: impl FnOnce(&Index<'_, '_>) -> T) -> Option<T> {
    Arenas::with(|arenas| {
        let document = schema::check(bytes, arenas, &mut Findings::new(1))?;
        Some(with_index(document, Lane::for_size(bytes.len()).shares, then))
    })
}

/// Decodes a document for a caller that does not need it valid, only safe to walk.
pub(crate) fn with_sound_document<T>(
    bytes: &[u8],
    then: impl FnOnce(&Index<'_, '_>) -> T,
) -> Result<T, Verdict> {
    Arenas::with(|arenas| {
        let mut findings = Findings::new(limits::FINDINGS_PER_DOCUMENT);
        if let Some(document) = schema::check(bytes, arenas, &mut findings) {
            // What SCHEMA has left for SEMANTIC to report does not matter here.
            findings = findings.sibling();
            let result = with_index(document, Lane::for_size(bytes.len()).shares, |index| {
                reference::check(index, &mut findings);
                findings.is_empty().then(|| then(index))
            });
            if let Some(result) = result {
                return Ok(result);
            }
        }
        Err(Verdict::new(findings, bytes))
    })
}

/// Runs one stage alone, for the benchmarks, and tells whether it passed.
#[cfg(feature = "internals")]
pub(crate) fn run_stage(stage: crate::Stage, index: &Index<'_, '_>) -> bool {
    let mut findings = Findings::new(1);
    match stage {
        crate::Stage::Semantic => {
            _ = semantic::check(&Validator::new(), index, References::Sound, &mut findings)
        }
        crate::Stage::Reference => reference::check(index, &mut findings),
        _ => identity::check(index, &mut findings),
    }
    findings.is_empty()
}

/// The pointer of an object in a section.
#[derive(Clone, Copy)]
struct At(Section, usize);

impl At {
    /// The pointer of a value below the object.
    fn member(self, path: impl Display) -> impl Display {
        fmt::from_fn(move |out| write!(out, "{self}/{path}"))
    }
}

impl Display for At {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "/{}/{}", self.0.key(), self.1)
    }
}
