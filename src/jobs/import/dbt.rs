//! Imports a dbt project into a directory.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::DirectoryChanges;
use super::analysis::{Analysis, CauseRecord, ScriptFiles, Stored, StoredUnit, serialize_counts};
use super::dbt_places::project_directory;
use super::destination::Destination;
use crate::batch::display;
use crate::batch::pieces::Origin;
use crate::finding::Finding;
use crate::import::Retirement;
use crate::import::dbt::{DbtImportError, DbtImporter, DbtModels, FILE_PREFIX};
use crate::import::sql::StatementCounts;
use crate::jobs::error::{Error, Result};
use crate::jobs::reporter::{Excerpts, Reporter};
use crate::jobs::{FindingRecord, ModelPlace, Record, Sink, Totals};
use crate::json::Quoted;
use crate::parallel::phase;
use crate::registry::codes::Code;

/// Analyses a dbt project into a directory that has one document for each model, snapshot and seed.
///
/// It does for files what [`DbtImporter::import`] does for values. The documents of models that have left the
/// project are removed, and those of models that were not compiled are kept.
#[derive(Clone, Debug)]
pub struct ImportDbt {
    manifest: PathBuf,
    output: PathBuf,
    importer: DbtImporter,
    catalog_file: Option<PathBuf>,
}

/// What [`ImportDbt`] counted.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ImportDbtSummary {
    /// The counts and the status.
    #[serde(flatten)]
    pub totals: Totals,
    /// What happened to the directory.
    #[serde(flatten)]
    pub changes: DirectoryChanges,
    /// How well the SQL was understood.
    #[serde(flatten, serialize_with = "serialize_counts")]
    pub statements: StatementCounts,
    /// Why statements are not COMPLETE, the most costly cause first. It is not serialized.
    #[serde(skip)]
    pub causes: Vec<CauseRecord>,
    /// How many nodes are of kinds that are not imported, such as tests and analyses.
    pub other_nodes: u64,
}

impl ImportDbt {
    /// A job that reads this `manifest.json`, and updates the directory `output` or creates it.
    pub fn new(manifest: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        Self {
            manifest: manifest.into(),
            output: output.into(),
            importer: DbtImporter::new(),
            catalog_file: None,
        }
    }

    /// Imports with the options of this importer.
    #[must_use]
    pub fn importer(self, importer: DbtImporter) -> Self {
        Self { importer, ..self }
    }

    /// Reads this `catalog.json`, in place of any catalog that the importer has.
    #[must_use]
    pub fn catalog_file(self, file: impl Into<PathBuf>) -> Self {
        Self { catalog_file: Some(file.into()), ..self }
    }

    /// Does the job.
    ///
    /// # Errors
    ///
    /// The manifest or the catalog cannot be used, the dialect is not known, nothing was compiled, the
    /// directory cannot be written, a stored document cannot be read, or the sink fails.
    pub fn run(&self, sink: &mut dyn Sink) -> Result<ImportDbtSummary, Error> {
        let mut reporter = Reporter::new(sink);
        let models = phase("read manifest", || self.load(&mut reporter))?;
        let destination = Destination::open(&self.output)?;
        let project = project_directory(&self.manifest);
        let wants_places = reporter.excerpts == Excerpts::Wanted;
        let model_file = |file_name: &str| {
            models.model_paths.get(file_name).filter(|_| wants_places).map(|path| project.join(path))
        };
        for model in &models.uncompiled {
            let message = format!("{} was not compiled, so its document is left as it was", model.unique_id);
            let finding = Finding::new(Code::ImportDbtNotCompiled, message);
            let mut record = FindingRecord::new(Origin::file(&self.manifest), finding);
            record.model = model_file(&model.file_name)
                .map(|file| Box::new(ModelPlace { file, line: None, column: None }));
            reporter.record(Record::Finding(record))?;
        }

        let files: Vec<_> = (models.scripts.iter().zip(models.file_names))
            .map(|(script, file_name)| ScriptFiles {
                input: script.name.clone().into(),
                encoding_guess: None,
                model: model_file(&file_name),
                file_name,
            })
            .collect();
        let analysis = Analysis {
            engine: &models.engine,
            catalog: &models.catalog,
            scripts: &models.scripts,
            files: &files,
            file_prefix: FILE_PREFIX,
        };
        let kept: BTreeSet<&str> = models.uncompiled.iter().map(|model| model.file_name.as_str()).collect();
        let retirement = |file_name: &str, unit: &StoredUnit| {
            (unit.namespace == models.project && !kept.contains(file_name)).then_some(Retirement::Gone)
        };
        let Stored { changes, statements, causes, .. } =
            analysis.store(destination, retirement, &mut reporter)?;
        Ok(ImportDbtSummary {
            totals: reporter.totals,
            changes,
            statements,
            causes,
            other_nodes: models.other_nodes,
        })
    }

    fn load(&self, reporter: &mut Reporter<'_>) -> Result<DbtModels> {
        let manifest = reporter.read_text(&self.manifest, |cause| unusable(&self.manifest, cause))?;
        let mut importer = self.importer.clone();
        if let Some(path) = &self.catalog_file {
            importer = importer.catalog(reporter.read_text(path, |cause| unusable(path, cause))?);
        }
        importer.models(&manifest).map_err(|error| self.with_file_name(error))
    }

    fn with_file_name(&self, error: DbtImportError) -> Error {
        let manifest = display(&self.manifest);
        match (error, &self.catalog_file) {
            (DbtImportError::Manifest { message }, _) => unusable(&self.manifest, message),
            (DbtImportError::Catalog { message }, Some(path)) => unusable(path, message),
            (DbtImportError::UnknownAdapter { adapter }, _) => unusable(
                &self.manifest,
                format_args!(
                    "its adapter {} has no dialect of the same name; pass --dialect",
                    Quoted(&adapter)
                ),
            ),
            (DbtImportError::NoModels, _) => {
                Error::input(format_args!("there is no input: {manifest} has no model, snapshot or seed"))
            }
            (DbtImportError::NotCompiled, _) => Error::input(format_args!(
                "{manifest} was not compiled, as after `dbt parse`; run `dbt compile` or `dbt docs generate`"
            )),
            (other, _) => Error::input(other),
        }
    }
}

fn unusable(path: &Path, cause: impl Display) -> Error {
    Error::input(format_args!("cannot use {}: {cause}", display(path)))
}
