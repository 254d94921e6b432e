//! The importer's options, and an import from values to values.

use foldhash::HashMap;

use super::catalog::CatalogFile;
use super::manifest::Manifest;
use super::{DbtImportError, DbtReport, FILE_PREFIX, UncompiledModel};
use crate::import::file_name;
use crate::import::listing::Listing;
use crate::import::sql::{Analysed, SqlDialect, analyse_all};
use crate::names::namespace::instance_named;
use crate::parallel;
use crate::sql::{Catalog, Engine, Script};

/// Analyses the compiled models of a dbt project. The [module](super) has an example.
#[derive(Clone, Debug, Default)]
pub struct DbtImporter {
    dialect: Option<SqlDialect>,
    instance: String,
    embeds_source: bool,
    catalog: Option<String>,
}

/// The models of a manifest, ready to be analysed.
pub(crate) struct DbtModels {
    pub project: String,
    pub engine: Engine,
    pub catalog: Catalog,
    pub scripts: Vec<Script>,
    /// One for each script.
    pub file_names: Vec<String>,
    /// The path of each model's own file in the project, by the name of its document.
    pub model_paths: HashMap<String, String>,
    pub uncompiled: Vec<UncompiledModel>,
    pub other_nodes: u64,
}

impl DbtImporter {
    /// An importer that takes the dialect from the project's adapter, has no catalog, and keeps no SQL text.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the dialect, for an adapter that is not named for one.
    #[must_use]
    pub fn dialect(self, dialect: SqlDialect) -> Self {
        Self { dialect: Some(dialect), ..self }
    }

    /// Names the system that holds the tables, such as `postgres://db:5432`, so that they join those from
    /// OpenLineage. Credentials in it are dropped.
    #[must_use]
    pub fn instance(self, instance: impl AsRef<str>) -> Self {
        Self { instance: instance_named(instance.as_ref()), ..self }
    }

    /// Keeps each model's compiled SQL in its document, as it is, with any secret that it holds.
    #[must_use]
    pub fn embed_source(self) -> Self {
        Self { embeds_source: true, ..self }
    }

    /// Takes the columns of tables from this text of the `catalog.json` that `dbt docs generate` writes.
    #[must_use]
    pub fn catalog(self, text: impl Into<String>) -> Self {
        Self { catalog: Some(text.into()), ..self }
    }

    /// Makes the documents for this text of a `manifest.json`, on the current rayon pool.
    ///
    /// # Errors
    ///
    /// The manifest or the catalog cannot be used, the dialect is not known, or nothing was compiled.
    pub fn import(&self, manifest: &str) -> Result<DbtReport, DbtImportError> {
        let DbtModels { project, engine, catalog, scripts, file_names, uncompiled, other_nodes, .. } =
            self.models(manifest)?;
        let Analysed { documents, statements, causes, .. } =
            analyse_all(&engine, &scripts, file_names, &catalog)
                .map_err(|(file_name, cause)| DbtImportError::InvalidResult { file_name, cause })?;
        let catalog_document = Listing { importer: FILE_PREFIX, namespace: &project }
            .document(&engine, &catalog)
            .map_err(|(file_name, cause)| DbtImportError::InvalidResult { file_name, cause })?;
        Ok(DbtReport { project, documents, catalog_document, statements, causes, uncompiled, other_nodes })
    }

    pub(crate) fn models(&self, manifest: &str) -> Result<DbtModels, DbtImportError> {
        let (manifest, catalog_file) = parallel::join(
            || Manifest::parse(without_mark(manifest)),
            || self.catalog.as_deref().map(without_mark).map(CatalogFile::parse).transpose(),
        );
        let manifest = manifest?;
        let engine = self.engine(&manifest)?;
        let catalog = catalog_file?.map(|file| file.into_catalog(&engine)).unwrap_or_default();
        let project = manifest.project();
        let mut scripts = Vec::new();
        let mut file_names = Vec::new();
        let mut model_paths = HashMap::default();
        let mut uncompiled = Vec::new();
        for (unique_id, script) in manifest.scripts(&project, engine.language.dialect, &catalog) {
            let file_name = file_name(FILE_PREFIX, &[unique_id], &[&project, unique_id]);
            model_paths
                .extend(manifest.model_path(unique_id, &project).map(|path| (file_name.clone(), path)));
            if let Some(script) = script {
                scripts.push(script);
                file_names.push(file_name);
            } else {
                uncompiled.push(UncompiledModel { unique_id: unique_id.to_owned(), file_name });
            }
        }
        if scripts.is_empty() && uncompiled.is_empty() {
            return Err(DbtImportError::NoModels);
        }
        // Seeds and models in Python need no compiling, so they do not show that any was done.
        if !uncompiled.is_empty() && scripts.iter().all(|script| script.text.is_empty()) {
            return Err(DbtImportError::NotCompiled);
        }
        let other_nodes = manifest.other_nodes() as u64;
        manifest.close();
        Ok(DbtModels { project, engine, catalog, scripts, file_names, model_paths, uncompiled, other_nodes })
    }

    fn engine(&self, manifest: &Manifest) -> Result<Engine, DbtImportError> {
        let adapter = manifest.adapter();
        let Some(dialect) = self.dialect.or_else(|| adapter.parse().ok()) else {
            return Err(DbtImportError::UnknownAdapter { adapter: adapter.to_owned() });
        };
        Ok(Engine {
            instance: self.instance.clone(),
            embeds_source: self.embeds_source,
            ..Engine::new(dialect.0)
        })
    }
}

/// A file that is read into a string keeps its byte order mark, which is not JSON.
fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
