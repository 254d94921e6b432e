//! What the imports of SQL and dbt share: the way from scripts to stored documents.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use foldhash::HashSet;
use serde::ser::{SerializeMap, Serializer};

use super::DirectoryChanges;
use super::dbt_places::place_in_model;
use super::destination::{Destination, PlannedCatalog, PlannedChanges};
use crate::batch::pieces::Origin;
use crate::batch::pipeline;
use crate::finding::Finding;
use crate::import::kinds::{ContestedKinds, KindClaims};
use crate::import::listing::Listing;
use crate::import::{Change, Retirement};
use crate::jobs::error::Result;
use crate::jobs::reporter::{Checked, Excerpts, Reporter};
use crate::jobs::{Excerpt, FindingRecord};
use crate::model::{Digest, Index};
use crate::parallel::{self, phase};
use crate::sql::{
    Catalog, Cause, Causes, Engine, PendingScript, Project, Script, ScriptOutput, StatementCounts,
};

/// The syntax of a text takes about this many times its size in memory.
const SYNTAX_BYTES_PER_BYTE: u64 = 50;

/// Small scripts travel together, so that handing them over costs little beside their analysis.
const BATCH_SCRIPTS: usize = 32;
const BATCH_TEXT_BYTES: u64 = 16 << 10;

/// A reason why statements are not COMPLETE, with its example placed in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CauseRecord {
    /// The reason, and what it costs.
    pub cause: Cause,
    /// One of its findings.
    pub example: FindingRecord,
}

/// What an analysis has stored.
pub(super) struct Stored {
    pub changes: DirectoryChanges,
    pub statements: StatementCounts,
    pub causes: Vec<CauseRecord>,
    /// How many scripts give nothing but results.
    pub only_queries: usize,
}

/// The files that have to do with one script.
pub(super) struct ScriptFiles {
    /// What its findings are about.
    pub input: PathBuf,
    /// The warning that the encoding of the input had to be guessed.
    pub encoding_guess: Option<Finding>,
    /// The name of its document.
    pub file_name: String,
    /// The file that dbt compiled it from.
    pub model: Option<PathBuf>,
}

/// A document that an earlier import stored.
pub(super) struct StoredUnit {
    pub namespace: String,
    pub name: String,
    digest: Digest,
    kinds: KindClaims,
}

impl StoredUnit {
    fn of(index: &Index<'_, '_>, bytes: &[u8]) -> Self {
        let unit = index.document.units.first();
        Self {
            namespace: unit.and_then(|unit| unit.namespace).unwrap_or_default().to_owned(),
            name: unit.and_then(|unit| unit.name).unwrap_or_default().to_owned(),
            digest: Digest::of(bytes),
            kinds: KindClaims::of(index),
        }
    }
}

pub(super) struct Analysis<'a> {
    pub engine: &'a Engine,
    pub catalog: &'a Catalog,
    pub scripts: &'a [Script],
    /// One for each script.
    pub files: &'a [ScriptFiles],
    /// How the names of the importer's files start.
    pub file_prefix: &'a str,
}

/// What a worker has done with one script.
struct StagedScript {
    index: usize,
    /// `None` if the stored document has the same bytes.
    change: Option<Change>,
    kinds: KindClaims,
    checked: Checked,
    statements: StatementCounts,
    causes: Causes,
    only_queries: bool,
}

impl Analysis<'_> {
    /// `retirement` is asked about each stored document that no script gives, with the name of its file.
    pub(super) fn store(
        &self,
        destination: Destination<'_>,
        retirement: impl Fn(&str, &StoredUnit) -> Option<Retirement>,
        reporter: &mut Reporter<'_>,
    ) -> Result<Stored> {
        let stored: BTreeMap<String, StoredUnit> =
            destination.stored(self.file_prefix, StoredUnit::of, reporter)?.into_iter().collect();
        reporter.meter.expect(self.scripts.iter().map(|script| script.text.len() as u64).sum());
        let (project, pending) = Project::settle(self.engine, self.scripts, self.catalog);

        let excerpts = reporter.excerpts;
        let stage_document = |file_name: &str, document: &[u8]| {
            let change = match stored.get(file_name) {
                None => Change::Added,
                Some(old) if old.digest == Digest::of(document) => return Ok(None),
                Some(_) => Change::Replaced,
            };
            destination.stage(file_name, document).map(|()| Some(change))
        };
        let stage = |pending: PendingScript| {
            let index = pending.index;
            let script = &self.scripts[index];
            let ScriptFiles { input, encoding_guess, file_name, model } = &self.files[index];
            let ScriptOutput { document, mut verdict, statements, causes, only_queries } =
                project.import(pending);
            let change = stage_document(file_name, &document)?;
            verdict.findings.splice(..0, encoding_guess.clone());
            let mut checked =
                Checked::new(Origin::file(input), verdict).in_bytes(script.text.as_bytes(), excerpts);
            if let Some(model) = model {
                place_in_model(&mut checked.findings, &script.text, model);
            }
            Ok(StagedScript {
                index,
                change,
                kinds: KindClaims::in_bytes(&document),
                checked,
                statements,
                causes,
                only_queries,
            })
        };
        let mut changes = Vec::new();
        let mut kinds = Vec::new();
        let mut statements = StatementCounts::default();
        let mut causes = Causes::default();
        let mut only_queries = 0;
        let mut take = |staged: Result<StagedScript>| {
            let staged = staged?;
            statements += staged.statements;
            causes.absorb(staged.index, staged.causes);
            only_queries += usize::from(staged.only_queries);
            changes.push(staged.change);
            kinds.push(staged.kinds);
            reporter.meter.advance(staged.checked.bytes);
            reporter.add(staged.checked)
        };
        phase("build documents", || {
            pipeline::in_order(
                self.batches(pending),
                |batch| batch.into_iter().map(&stage).collect::<Vec<_>>(),
                |batch| batch.into_iter().try_for_each(&mut take),
            )
        })?;

        let mut planned = PlannedChanges::default();
        let mut remaining = destination.kinds_beside(self.file_prefix)?;
        let current: HashSet<&String> = self.files.iter().map(|files| &files.file_name).collect();
        for (file_name, unit) in stored.iter().filter(|(file_name, _)| !current.contains(file_name)) {
            match retirement(file_name, unit) {
                Some(reason) => planned.retired.push((file_name.clone(), reason)),
                None => remaining.push(unit.kinds.clone()),
            }
        }

        // Kinds are known only once all documents are made. The few that disagree are made again.
        let contested = ContestedKinds::among(kinds.iter().chain(&remaining));
        let concerned = changes.iter_mut().enumerate().filter(|(index, _)| contested.concern(&kinds[*index]));
        let stage_again = |(index, change): (usize, &mut Option<Change>)| {
            let file_name = &self.files[index].file_name;
            if change.is_some() {
                destination.unstage(file_name)?;
            }
            let document = contested.settle(project.import(PendingScript::anew(index)).document);
            stage_document(file_name, &document).map(|settled| *change = settled)
        };
        parallel::map(concerned, stage_again).into_iter().collect::<Result<()>>()?;

        for (files, change) in self.files.iter().zip(changes) {
            match change {
                Some(change) => planned.written.push((files.file_name.clone(), change)),
                None => planned.unchanged += 1,
            }
        }
        self.plan_catalog(&destination, &mut planned)?;
        let changes = destination.commit(&planned, reporter)?;
        let causes =
            causes.ranked(self.scripts).into_iter().map(|cause| self.placed(cause, excerpts)).collect();
        Ok(Stored { changes, statements, causes, only_queries })
    }

    /// The first namespace gets the document that lists the catalog. Any that the others had is outdated.
    fn plan_catalog(&self, destination: &Destination<'_>, planned: &mut PlannedChanges) -> Result<()> {
        let namespaces: BTreeSet<&str> =
            self.scripts.iter().map(|script| script.namespace.as_str()).collect();
        for (at, namespace) in namespaces.into_iter().enumerate() {
            let listing = Listing { importer: self.file_prefix, namespace };
            let name = listing.file_name();
            let new = if at == 0 { listing.bytes(self.engine, self.catalog) } else { None };
            planned.catalogs.extend(PlannedCatalog::of(destination, name, new)?);
        }
        Ok(())
    }

    /// Each batch comes with the memory that its analysis takes.
    fn batches(&self, pending: Vec<PendingScript>) -> impl Iterator<Item = (Vec<PendingScript>, u64)> + Send {
        let most_scripts = (pending.len() / (8 * parallel::workers())).clamp(1, BATCH_SCRIPTS);
        let scripts = self.scripts;
        let mut pending = pending.into_iter();
        std::iter::from_fn(move || {
            let mut batch = Vec::new();
            let mut text_bytes = 0;
            while batch.len() < most_scripts
                && text_bytes < BATCH_TEXT_BYTES
                && let Some(script) = pending.next()
            {
                text_bytes += scripts[script.index].text.len() as u64;
                batch.push(script);
            }
            (!batch.is_empty()).then_some((batch, SYNTAX_BYTES_PER_BYTE * text_bytes))
        })
    }

    fn placed(&self, cause: Cause, excerpts: Excerpts) -> CauseRecord {
        let origin = Origin::file(&self.files[cause.example_script].input);
        let mut example = FindingRecord::new(origin, cause.example.clone());
        if excerpts == Excerpts::Wanted {
            let text = self.scripts[cause.example_script].text.as_bytes();
            example.excerpt = cause.example.offset.map(|offset| Excerpt::at(text, offset));
        }
        CauseRecord { cause, example }
    }
}

/// The members that the `summary` record has for statements.
pub(super) fn serialize_counts<S: Serializer>(
    counts: &StatementCounts,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let complete_percent = (100 * counts.complete).checked_div(counts.total()).unwrap_or(100);
    let mut members = serializer.serialize_map(None)?;
    members.serialize_entry("statements", &counts.total())?;
    members.serialize_entry("completeStatements", &counts.complete)?;
    members.serialize_entry("partialStatements", &counts.partial)?;
    members.serialize_entry("unanalysedStatements", &counts.unanalysed)?;
    members.serialize_entry("completePercent", &complete_percent)?;
    members.serialize_entry("dataStatements", &counts.moving_data.total())?;
    members.serialize_entry("completeDataStatements", &counts.moving_data.complete)?;
    members.serialize_entry("partialDataStatements", &counts.moving_data.partial)?;
    members.serialize_entry("unanalysedDataStatements", &counts.moving_data.unanalysed)?;
    if let Some(percent) = counts.moving_data.complete_percent() {
        members.serialize_entry("completeDataPercent", &percent)?;
    }
    members.end()
}
