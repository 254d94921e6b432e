//! From inputs to a plan: what is valid, what conflicts, what is set aside, and who carries what.

use std::hash::BuildHasher;
use std::ops::Range;

use bumpalo::Bump;
use foldhash::HashMap;
use foldhash::quality::RandomState;

use super::outcome::*;
use super::prune::prune;
use super::revisions::{Revision, Superseded};
use super::survey::{self, Leaf, Survey, UnitEntry, UnitedHeaders};
use super::view::InputView;
use super::{CreatedAt, MergeDriver, MergeInputs, MergeOptions, Merger};
use crate::finding::Finding;
use crate::model::render::{Refs, Render};
use crate::model::*;
use crate::parallel::{self, phase};
use crate::registry::EndpointKind;
use crate::registry::codes::Code;
use crate::validate::{Verdict, with_decoded};

/// Whether the result is one document or several.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Whole,
    Parts,
}

/// What is remembered of the bytes of an input that is merged.
#[derive(Clone, Copy)]
pub(super) struct KeptInput {
    pub length: usize,
    digest: Digest,
    /// Shows that an input has changed, at a fraction of the digest's cost.
    fingerprint: u64,
}

/// What validating and surveying a range of inputs gives.
#[derive(Default)]
struct FirstPass {
    survey: Leaf,
    revisions: Vec<Revision>,
    kept: Vec<Option<KeptInput>>,
    invalid: Vec<InvalidInput>,
    bytes_read: u64,
}

impl FirstPass {
    fn add<I: MergeInputs + ?Sized>(
        &mut self,
        driver: &MergeDriver<'_, I>,
        (input, leaf): (usize, usize),
        layout: Layout,
        fingerprints: &RandomState,
    ) {
        let examine = |bytes: &[u8]| {
            self.bytes_read += bytes.len() as u64;
            let survey = |index: &Index<'_, '_>| {
                let view = InputView::new(index, input, leaf);
                self.survey.add(&view, layout);
                Revision::add_all(&view, &mut self.revisions);
            };
            let (verdict, _) = driver.merger.validator.check(bytes, survey);
            if !verdict.is_valid() {
                return Err(verdict);
            }
            Ok(KeptInput {
                length: bytes.len(),
                digest: Digest::of(bytes),
                fingerprint: fingerprints.hash_one(bytes),
            })
        };
        match driver.inputs.read(input, examine).unwrap_or_else(|finding| Err(Verdict::from(finding))) {
            Ok(kept) => self.kept.push(Some(kept)),
            Err(verdict) => {
                self.kept.push(None);
                self.invalid.push(InvalidInput { input, verdict });
            }
        }
    }
}

/// What surveying a range of valid inputs again gives.
#[derive(Default)]
struct RepeatedPass {
    survey: Leaf,
    first_failure: Option<MergeFailure>,
}

pub(super) struct MergePlan<'p, I: ?Sized> {
    pub merger: &'p Merger,
    pub inputs: &'p I,
    pub survey: Survey,
    /// The inputs of each leaf of the reduce tree.
    leaves: Vec<Range<usize>>,
    /// One for each input. It is `None` if the input is invalid or set aside.
    pub kept: Vec<Option<KeptInput>>,
    /// The texts of the units that only some inputs embed.
    texts: HashMap<Id, String>,
    superseded: Superseded,
    fingerprints: RandomState,
}

impl<'p, I: MergeInputs + ?Sized> MergePlan<'p, I> {
    /// Decides what is merged, and says so in `report`.
    pub(super) fn new(
        driver: &MergeDriver<'p, I>,
        layout: Layout,
        report: &mut MergeReport,
    ) -> Result<Self, MergeFailure> {
        let MergeDriver { merger, inputs, options, tree_shape } = *driver;
        let balanced = survey::balanced(inputs.count());
        let leaves = survey::leaves(inputs.count(), tree_shape.unwrap_or(&balanced));
        let fingerprints = RandomState::default();
        let passes = phase("validate and survey the inputs", || {
            survey::fill_leaves(&leaves, |pass: &mut FirstPass, input, leaf| {
                pass.add(driver, (input, leaf), layout, &fingerprints);
            })
        });
        let mut surveys = Vec::with_capacity(leaves.len());
        let mut kept = Vec::with_capacity(inputs.count());
        let mut revisions = Vec::new();
        for pass in passes {
            revisions.extend(pass.revisions);
            surveys.push(pass.survey);
            kept.extend(pass.kept);
            report.invalid.extend(pass.invalid);
            report.bytes_read += pass.bytes_read;
        }
        if !report.invalid.is_empty() {
            if !options.keeps_going {
                return Err(MergeFailure::Inputs);
            }
            set_invalid_aside(report)?;
        }

        let survey = phase("unite the surveys", || Survey::unite(surveys));
        let (texts, superseded) = Default::default();
        let mut plan = Self { merger, inputs, survey, leaves, kept, texts, superseded, fingerprints };
        report.outdated = phase("find conflicts", || plan.settle(&revisions, layout, options, report))?;
        if plan.kept_inputs().next().is_none() {
            return Err(MergeFailure::Inputs);
        }
        plan.texts = plan.gather_texts()?;
        report.digests = plan.kept_inputs().map(|(input, kept)| (input, kept.digest)).collect();
        Ok(plan)
    }

    /// Finds the outdated units, which it gives, and the conflicts. The survey then has only what is merged.
    fn settle(
        &mut self,
        revisions: &[Revision],
        layout: Layout,
        options: &MergeOptions,
        report: &mut MergeReport,
    ) -> Result<Vec<OutdatedUnit>, MergeFailure> {
        // An input that is set aside supersedes nothing, so each round of conflicts starts afresh.
        loop {
            let is_repeated = !report.conflicts.is_empty();
            self.superseded = Superseded::default();
            let (outdated, superseded) = self.find_outdated(revisions)?;
            if options.supersedes {
                self.superseded = superseded;
            }
            if is_repeated || !self.superseded.inputs.is_empty() {
                self.survey_again(layout)?;
            }
            if is_repeated && !options.supersedes {
                return Ok(outdated);
            }
            let conflicts = self.find_conflicts(options, &mut report.set_aside)?;
            if conflicts.is_empty() {
                return Ok(outdated);
            }
            report.conflicts.extend(conflicts);
            if !options.keeps_going {
                return Err(MergeFailure::Inputs);
            }
        }
    }

    /// Surveys the inputs that are left, so that nothing of the others stays in the result.
    fn survey_again(&mut self, layout: Layout) -> Result<(), MergeFailure> {
        // The old survey is freed before the new one grows.
        self.survey = Survey::unite(Vec::new());
        let passes = survey::fill_leaves(&self.leaves, |pass: &mut RepeatedPass, input, _| {
            if self.kept[input].is_some() && pass.first_failure.is_none() {
                pass.first_failure = self.revisit(input, |view| pass.survey.add(view, layout)).err();
            }
        });
        let surveys = passes.into_iter().map(|pass| pass.first_failure.map_or(Ok(pass.survey), Err));
        self.survey = Survey::unite(surveys.collect::<Result<_, _>>()?);
        Ok(())
    }

    /// Reads a valid input again, and checks that it has not changed. Superseded units are left out of it.
    pub(super) fn revisit<T>(
        &self,
        input: usize,
        then: impl FnOnce(&InputView<'_, '_, '_>) -> T,
    ) -> Result<T, MergeFailure> {
        let unless_changed = |bytes: &[u8]| {
            if self.kept[input]?.fingerprint != self.fingerprints.hash_one(bytes) {
                return None;
            }
            let leaf = self.leaves.partition_point(|inputs| inputs.end <= input);
            with_decoded(bytes, |index| {
                let view = InputView::new(index, input, leaf);
                if !self.superseded.inputs.contains(&(input as u32)) {
                    return then(&view);
                }
                let pruned = prune(&view, &self.superseded.unit_keys);
                then(&InputView::new(&Index::new(&pruned), input, leaf))
            })
        };
        let finding = match self.inputs.read(input, unless_changed) {
            Ok(Some(result)) => return Ok(result),
            Ok(None) => Finding::new(Code::InputUnreadable, "the input changed while the merge was running"),
            Err(finding) => finding,
        };
        Err(MergeFailure::Changed { input, finding })
    }

    /// Revisits each of `inputs` once, in parallel, and lists what `visit` finds in their order.
    pub(super) fn collect_from<T: Send>(
        &self,
        inputs: impl Iterator<Item = u32>,
        visit: impl Fn(&InputView<'_, '_, '_>) -> Vec<T> + Sync,
    ) -> Result<Vec<T>, MergeFailure> {
        let mut inputs: Vec<u32> = inputs.collect();
        inputs.sort_unstable();
        inputs.dedup();
        let found = parallel::map(inputs, |input| self.revisit(input as usize, &visit));
        Ok(found.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }

    /// The result has a unit's text if any input has it, so a text that some inputs lack is kept at hand.
    fn gather_texts(&self) -> Result<HashMap<Id, String>, MergeFailure> {
        let text_source = |entry: &UnitEntry| if entry.some_lack_text { entry.text_in } else { None };
        let sources = self.survey.units.values().filter_map(text_source);
        let texts = self.collect_from(sources, |view| {
            let mut texts = Vec::new();
            for (&key, unit) in view.unit_keys.iter().zip(&view.index.document.units) {
                if self.survey.units.get(view.leaf, key).and_then(text_source) == Some(view.input as u32) {
                    texts.extend(unit.text.map(|text| (key, text.to_owned())));
                }
            }
            texts
        })?;
        Ok(texts.into_iter().collect())
    }

    /// The inputs that are merged.
    pub(super) fn kept_inputs(&self) -> impl Iterator<Item = (usize, &KeptInput)> {
        self.kept.iter().enumerate().filter_map(|(input, kept)| Some((input, kept.as_ref()?)))
    }

    pub(super) fn header(&self) -> Header<'_> {
        let Merger { producer_name, producer_version, created_at, .. } = self.merger;
        let united = self.survey.headers.as_ref().map_or(Header::ours(None), UnitedHeaders::as_header);
        let created_at = match created_at {
            CreatedAt::Absent => None,
            CreatedAt::Given(time) => Some(time.as_str()),
            CreatedAt::LatestOfInputs => united.created_at,
        };
        Header { producer_name, producer_version, created_at, ..united }
    }

    /// For each unit of an input, whether that input is its carrier.
    pub(super) fn carried_units(&self, view: &InputView<'_, '_, '_>) -> Vec<bool> {
        let is_carried = |&key| {
            self.survey
                .units
                .get(view.leaf, key)
                .is_some_and(|entry| entry.carrier.input as usize == view.input)
        };
        view.unit_keys.iter().map(is_carried).collect()
    }

    /// Appends an object in the form that it has in the result. `cursor` starts at 0 for each input.
    #[inline]
    pub(super) fn render_object(
        &self,
        view: &InputView<'_, '_, '_>,
        (section, at): (Section, usize),
        cursor: &mut usize,
        refs: &impl Refs,
        out: &mut Vec<u8>,
    ) {
        let document = view.index.document;
        match section {
            Section::Units => {
                let unit = document.units[at];
                let text = unit.text.or_else(|| self.texts.get(&view.unit_keys[at]).map(String::as_str));
                Unit { text, ..unit }.render(out, refs);
            }
            Section::Endpoints => {
                let arena = Bump::new();
                let mut endpoint = document.endpoints[at];
                if let Some(entry) =
                    self.survey.endpoints.get_near(view.leaf, view.identity(section, at), cursor)
                {
                    endpoint.kind = entry.kind;
                    endpoint.bases = entry.bases;
                    endpoint.name = entry.spellings.apply(endpoint.name, &arena);
                }
                endpoint.render(out, refs);
            }
            _ => with_section!(document, section, |objects| objects[at].render(out, refs)),
        }
    }

    /// The ledger's entries for the relations that first appear in an input.
    pub(super) fn ledger_of(&self, view: &InputView<'_, '_, '_>) -> impl Iterator<Item = LedgerEntry> {
        let relations = view.index.each::<Endpoint>().filter(|(_, endpoint)| !endpoint.is_column());
        relations.filter_map(|(at, relation)| {
            let id = relation.id?;
            let entry = self.survey.endpoints.get(view.leaf, id)?;
            let is_refined = entry.was_generic && entry.kind != EndpointKind::Relation;
            if !is_refined || !entry.shared.first_appears_at(view.input, at) {
                return None;
            }
            Some(LedgerEntry {
                id: id.to_string(),
                name: view.index.endpoint_name(relation.reference),
                from: EndpointKind::Relation.as_str(),
                to: entry.kind.as_str(),
                input: entry.kind_from as usize,
            })
        })
    }
}

/// Sets each invalid input aside, under the first of its codes in alphabetical order.
fn set_invalid_aside(report: &mut MergeReport) -> Result<(), MergeFailure> {
    // An input that could not be read may be perfectly good, so it is never set aside.
    let mut findings = report.invalid.iter().flat_map(|invalid| &invalid.verdict.findings);
    if findings.any(|finding| finding.code == Code::InputUnreadable) {
        return Err(MergeFailure::Inputs);
    }
    for invalid in &report.invalid {
        let codes = invalid.verdict.findings.iter().map(|finding| finding.code);
        if let Some(code) = codes.min_by_key(|code| code.as_str()) {
            report.set_aside.insert(invalid.input, code);
        }
    }
    Ok(())
}
