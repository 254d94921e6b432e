//! Imports files of SQL into a directory.

use std::path::{Path, PathBuf};

use super::DirectoryChanges;
use super::analysis::{Analysis, CauseRecord, Stored, serialize_counts};
use super::destination::Destination;
use super::sql_files::{SqlFiles, UnitNaming};
use super::sql_selection::{Exclusions, holds_sql, is_litter};
use crate::batch::discover::{self, Found, ending};
use crate::batch::pieces::Origin;
use crate::finding::Finding;
use crate::import::sql::{CatalogBuilder, FILE_PREFIX, SqlImportError, SqlImporter, StatementCounts};
use crate::jobs::error::{Error, Result};
use crate::jobs::reporter::{Checked, Reporter, read_option_file};
use crate::jobs::{Inputs, Record, Sink, Totals};
use crate::json::Quoted;
use crate::parallel::phase;
use crate::registry::codes::Code;
use crate::sql::{Catalog, Script, is_csv};

/// Analyses files of SQL into a directory that has one document for each.
///
/// It does for files what [`SqlImporter::import`] does for values. A directory yields the files with an ending
/// of SQL, such as `.sql` or `.pkb`, but not the litter of editors and archivers. The documents of its files that
/// are gone or excluded are removed.
#[derive(Clone, Debug)]
pub struct ImportSql {
    inputs: Inputs,
    output: PathBuf,
    importer: SqlImporter,
    catalog_files: Vec<PathBuf>,
    naming: UnitNaming,
    excluded: Vec<String>,
}

/// What [`ImportSql`] counted.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct ImportSqlSummary {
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
}

impl ImportSql {
    /// A job that updates the directory `output`, and creates it if need be.
    pub fn new(inputs: Inputs, output: impl Into<PathBuf>, importer: SqlImporter) -> Self {
        Self {
            inputs,
            output: output.into(),
            importer,
            catalog_files: Vec::new(),
            naming: UnitNaming::default(),
            excluded: Vec::new(),
        }
    }

    /// Adds DDL, or CSV dumps of `information_schema.columns`, to any catalog that the importer has.
    ///
    /// A directory or a glob gives several files.
    #[must_use]
    pub fn catalog_files(mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.catalog_files.extend(paths.into_iter().map(Into::into));
        self
    }

    /// Reads values for templates from a file, as [`SqlImporter::variables_toml`] does from a text.
    ///
    /// # Errors
    ///
    /// The file cannot be read or used.
    pub fn variables_file(mut self, path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let unusable = |cause: String| Error::cannot_use("the variables", path, cause);
        let bytes = read_option_file(path).map_err(unusable)?;
        let decoded = crate::text::decode(&bytes).map_err(|cause| unusable(cause.to_owned()))?;
        self.importer =
            self.importer.variables_toml(&decoded.text).map_err(|cause| unusable(cause.to_string()))?;
        Ok(self)
    }

    /// Names the units by their paths from this directory, in place of each input's own directory.
    #[must_use]
    pub fn root(mut self, directory: impl Into<PathBuf>) -> Self {
        self.naming.root = Some(directory.into());
        self
    }

    /// Sets the namespace of the units, in place of the name of the directory that their paths start from.
    #[must_use]
    pub fn namespace(mut self, namespace: impl Into<String>) -> Self {
        self.naming.namespace = Some(namespace.into());
        self
    }

    /// Passes over the files that match this glob, or lie in a folder that does, and removes their documents.
    ///
    /// The glob may match at any depth of a unit's name. With a leading `/` it matches only from the start.
    #[must_use]
    pub fn exclude(mut self, glob: impl Into<String>) -> Self {
        self.excluded.push(glob.into());
        self
    }

    /// Does the job.
    ///
    /// # Errors
    ///
    /// There is no input, a glob is not valid, the catalog cannot be used, an input is outside the root, two files would be the same
    /// unit, the directory cannot be written, a stored document cannot be read, or the sink fails.
    pub fn run(&self, sink: &mut dyn Sink) -> Result<ImportSqlSummary, Error> {
        self.inputs.ensure_usable()?;
        let exclusions = Exclusions::new(&self.excluded)?;
        let mut reporter = Reporter::new(sink);
        let catalog =
            phase("read catalog", || load_catalog(&self.importer, &self.catalog_files, &mut reporter))?;
        let destination = Destination::open(&self.output)?;
        let found =
            phase("read files", || SqlFiles::read(&self.inputs, &self.naming, exclusions, &mut reporter))?;
        self.report_unmatched_patterns(&found, &mut reporter)?;
        let analysis = Analysis {
            engine: self.importer.engine(),
            catalog: &catalog,
            scripts: &found.scripts,
            files: &found.files,
            file_prefix: FILE_PREFIX,
        };
        let Stored { changes, statements, causes, only_queries } =
            analysis.store(destination, |_, unit| found.retirement(unit), &mut reporter)?;
        if self.importer.engine().lacks_targets(only_queries, found.scripts.len()) {
            let message = format!(
                "{only_queries} of {} files are plain queries, so their lineage ends in a result. If a file's path \
                names the table that it fills, say how, as in --target '{}'.",
                found.scripts.len(),
                likely_pattern(&found.scripts)
            );
            reporter.record(Record::Hint { option: "--target".to_owned(), message })?;
        }
        Ok(ImportSqlSummary { totals: reporter.totals, changes, statements, causes })
    }

    fn report_unmatched_patterns(&self, found: &SqlFiles, reporter: &mut Reporter<'_>) -> Result<()> {
        let Some(example) = found.scripts.get(found.scripts.len() / 2) else { return Ok(()) };
        let targets = self.importer.engine().unmatched_targets(&found.scripts);
        let targets = targets.iter().map(|pattern| ("--target", pattern.as_str()));
        let globs = found.exclusions.unmatched().map(|glob| ("--exclude", glob));
        for (option, pattern) in targets.chain(globs) {
            let message = format!(
                "{option} {} matches no file; it is compared with paths such as {}",
                Quoted(pattern),
                example.name
            );
            let finding = Finding::new(Code::ImportPatternUnmatched, message);
            reporter.finding(Origin::file(&self.inputs.paths[0]), finding)?;
        }
        Ok(())
    }
}

pub(super) fn load_catalog(
    importer: &SqlImporter,
    files: &[PathBuf],
    reporter: &mut Reporter<'_>,
) -> Result<Catalog> {
    let mut builder = importer.catalog_builder().map_err(Error::input)?;
    for found in files.iter().flat_map(|argument| found_in_catalog(argument)) {
        match found {
            Found::Other => {}
            Found::Problem(path, finding) => return Err(unusable_catalog(&path, finding.message)),
            Found::File { path, .. } | Found::Stream(path) => add_catalog_file(&mut builder, path, reporter)?,
        }
    }
    let (catalog, verdicts) = builder.finish();
    for (path, verdict) in verdicts {
        reporter.add(Checked::new(Origin::file(&path), verdict))?;
    }
    if catalog.is_empty() && (importer.has_catalog() || !files.is_empty()) {
        return Err(Error::input(SqlImportError::EmptyCatalog));
    }
    Ok(catalog)
}

/// Where many files have one name, it must be their folders that name the tables.
fn likely_pattern(scripts: &[Script]) -> &'static str {
    let in_own_folder = scripts.iter().filter(|script| script.name.ends_with("/query.sql")).count();
    let in_any_folder = scripts.iter().filter(|script| script.name.contains('/')).count();
    if 4 * in_own_folder > scripts.len() {
        "{schema}/{table}/query.sql"
    } else if 2 * in_any_folder > scripts.len() {
        "{schema}/{table}.sql"
    } else {
        "{table}.sql"
    }
}

fn found_in_catalog(argument: &Path) -> impl Iterator<Item = Found> {
    let root = discover::root_of(argument);
    discover::discover_one(argument, |path| holds_sql(path) || holds_table(path))
        .filter(move |found| !found.path().is_some_and(|path| is_litter(path, &root)))
}

fn holds_table(path: &Path) -> bool {
    matches!(ending(path).as_deref(), Some("csv" | "tsv"))
}

fn unusable_catalog(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::cannot_use("the catalog", path, cause)
}

/// The file's ending tells a dump from DDL. With any other ending, the text does.
fn add_catalog_file(
    builder: &mut CatalogBuilder<'_, PathBuf>,
    path: PathBuf,
    reporter: &mut Reporter<'_>,
) -> Result<()> {
    let text = reporter.read_text(&path, |cause| unusable_catalog(&path, cause))?;
    if text.trim_start().starts_with('{') {
        return Err(unusable_catalog(&path, "it is JSON; give DDL or a CSV dump, or use `import dbt`"));
    }
    if holds_table(&path) || (!holds_sql(&path) && is_csv(&text)) {
        return builder.add_csv(&text).map_err(|cause| unusable_catalog(&path, cause));
    }
    builder.add_ddl(path, text);
    Ok(())
}
