//! The importer's options, and an import from values to values.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{
    Analysed, CatalogBuilder, CatalogFindings, FILE_PREFIX, SqlDialect, SqlImportError, SqlReport,
    TargetPattern, analyse_all, file_name_of,
};
use crate::import::listing::Listing;
use crate::limits;
use crate::names::namespace::instance_named;
use crate::sql::{Engine, Script, Variables, VariablesError};

/// A text of SQL statements. It becomes one unit, in a document of its own.
#[derive(Clone, Debug)]
pub struct SqlScript(Script);

impl SqlScript {
    /// `namespace` and `name` identify the unit, as a repository and a path within it do.
    ///
    /// The document's spans are byte offsets into `text`.
    pub fn new(namespace: impl Into<String>, name: impl Into<String>, text: impl Into<String>) -> Self {
        Self(Script {
            namespace: namespace.into(),
            name: name.into(),
            text: text.into(),
            ..Script::default()
        })
    }
}

#[derive(Clone, Debug)]
enum CatalogText {
    Csv { name: String, text: String },
    Ddl { name: String, text: String },
}

/// Analyses scripts of SQL. The [module](super) has an example.
#[derive(Clone, Debug)]
pub struct SqlImporter {
    engine: Engine,
    catalogs: Vec<CatalogText>,
}

impl SqlImporter {
    /// An importer with no catalog and no defaults, which keeps no SQL text.
    pub fn new(dialect: SqlDialect) -> Self {
        let engine = Engine { variables: Some(Arc::default()), ..Engine::new(dialect.0) };
        Self { engine, catalogs: Vec::new() }
    }

    /// Names the system that holds the tables, such as `postgres://db:5432`, so that they join those from
    /// OpenLineage. Credentials in it are dropped.
    #[must_use]
    pub fn instance(mut self, instance: impl AsRef<str>) -> Self {
        self.engine.instance = instance_named(instance.as_ref());
        self
    }

    /// Sets the catalog of a name that has none. A name of one part gets it only with a default schema.
    #[must_use]
    pub fn default_catalog(mut self, name: impl Into<String>) -> Self {
        self.engine.default_catalog = Some(name.into());
        self
    }

    /// Sets the schema of a name that has none.
    #[must_use]
    pub fn default_schema(mut self, name: impl Into<String>) -> Self {
        self.engine.default_schema = Some(name.into());
        self
    }

    /// Lets the last plain query of each script whose name matches fill the table that the name gives.
    ///
    /// Of several patterns, the first that matches counts. Earlier queries of the script stay results.
    #[must_use]
    pub fn target(mut self, pattern: TargetPattern) -> Self {
        self.engine.targets.push(pattern);
        self
    }

    /// Keeps each script's text in its document, as it is, with any secret that it holds.
    #[must_use]
    pub fn embed_source(mut self) -> Self {
        self.engine.embeds_source = true;
        self
    }

    /// Gives a variable of templates its value, in all scripts. It wins over [`Self::variables_toml`].
    ///
    /// Documents identify the values that they use by a digest, and show one only where it is part of a name.
    #[must_use]
    pub fn variable(mut self, name: impl AsRef<str>, value: impl AsRef<str>) -> Self {
        self.variables_mut().set(name.as_ref(), value.as_ref());
        self
    }

    /// Adds values for templates. Those at the top are for all scripts, and those under `[files."GLOB"]` for the
    /// scripts whose names match.
    ///
    /// # Errors
    ///
    /// The text is not TOML, `files` holds something other than tables, or a glob is not valid.
    pub fn variables_toml(mut self, text: &str) -> Result<Self, VariablesError> {
        self.variables_mut().add_toml(text)?;
        Ok(self)
    }

    fn variables_mut(&mut self) -> &mut Variables {
        Arc::make_mut(self.engine.variables.get_or_insert_default())
    }

    /// Adds the tables that `text` creates to the catalog. Findings and errors refer to it as `name`.
    ///
    /// What the imported scripts define wins over the catalog.
    #[must_use]
    pub fn catalog_ddl(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.catalogs.push(CatalogText::Ddl { name: name.into(), text: text.into() });
        self
    }

    /// Adds the tables of a dump of `information_schema.columns` to the catalog. Errors refer to it as `name`.
    ///
    /// It needs the headings `table_name` and `column_name`, and should have `table_catalog`, `table_schema`
    /// and `ordinal_position`. Commas, semicolons, tabs and bars are recognised.
    #[must_use]
    pub fn catalog_csv(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.catalogs.push(CatalogText::Csv { name: name.into(), text: text.into() });
        self
    }

    /// Makes a document for each script, on the current rayon pool.
    ///
    /// A statement that cannot be analysed is a finding, and the others are imported.
    ///
    /// # Errors
    ///
    /// The catalog cannot be used, two scripts have one name, or a script is larger than 64 MiB.
    pub fn import(&self, scripts: impl IntoIterator<Item = SqlScript>) -> Result<SqlReport, SqlImportError> {
        let scripts: Vec<Script> = scripts.into_iter().map(|script| script.0).collect();
        ensure_importable(&scripts)?;
        let (catalog, verdicts) = self.catalog_builder::<String>()?.finish();
        if self.has_catalog() && catalog.is_empty() {
            return Err(SqlImportError::EmptyCatalog);
        }
        let catalog_findings = verdicts
            .into_iter()
            .filter(|(_, verdict)| !verdict.findings.is_empty())
            .map(|(name, verdict)| CatalogFindings {
                name,
                findings: verdict.findings,
                omitted_findings: verdict.omitted,
            })
            .collect();
        let file_names = scripts.iter().map(file_name_of).collect();
        let Analysed { documents, statements, causes, only_queries } =
            analyse_all(&self.engine, &scripts, file_names, &catalog)
                .map_err(|(file_name, cause)| SqlImportError::InvalidResult { file_name, cause })?;
        let namespace = scripts.iter().map(|script| script.namespace.as_str()).min().unwrap_or_default();
        let catalog_document = Listing { importer: FILE_PREFIX, namespace }
            .document(&self.engine, &catalog)
            .map_err(|(file_name, cause)| SqlImportError::InvalidResult { file_name, cause })?;
        Ok(SqlReport {
            documents,
            catalog_document,
            statements,
            catalog_findings,
            causes,
            unmatched_targets: self.engine.unmatched_targets(&scripts),
            lacks_targets: self.engine.lacks_targets(only_queries, scripts.len()),
        })
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.engine
    }

    pub(crate) fn has_catalog(&self) -> bool {
        !self.catalogs.is_empty()
    }

    /// A builder that has the importer's own catalog texts.
    pub(crate) fn catalog_builder<N: From<String> + AsRef<std::path::Path>>(
        &self,
    ) -> Result<CatalogBuilder<'_, N>, SqlImportError> {
        let mut builder = CatalogBuilder::new(&self.engine);
        for catalog in &self.catalogs {
            match catalog {
                CatalogText::Ddl { name, text } => builder.add_ddl(name.clone().into(), text.clone()),
                CatalogText::Csv { name, text } => builder.add_csv(text).map_err(|error| {
                    SqlImportError::Catalog { name: name.clone(), line: error.line, message: error.message }
                })?,
            }
        }
        Ok(builder)
    }
}

fn ensure_importable(scripts: &[Script]) -> Result<(), SqlImportError> {
    let mut met = BTreeSet::new();
    for Script { namespace, name, text, .. } in scripts {
        if text.len() > limits::SQL_BYTES {
            return Err(SqlImportError::TooLarge { namespace: namespace.clone(), name: name.clone() });
        }
        if !met.insert((namespace, name)) {
            return Err(SqlImportError::DuplicateName { namespace: namespace.clone(), name: name.clone() });
        }
    }
    Ok(())
}
