//! The flags that tell the imports of SQL and of queries what a name means.

use std::path::PathBuf;

use sqllr_batch::import::sql::{SqlDialect, SqlImporter};

use super::analysis::AnalysisArguments;

#[derive(clap::Args)]
pub(super) struct NameArguments {
    /// postgres, snowflake, bigquery, redshift, databricks, spark, hive, mysql, mssql, duckdb, trino, …
    #[arg(long, value_name = "NAME")]
    dialect: SqlDialect,
    /// DDL, or a CSV dump of information_schema.columns; a directory or glob gives several
    #[arg(long, value_name = "PATH")]
    pub catalog: Vec<PathBuf>,
    /// The catalog of a name that has none
    #[arg(long, value_name = "NAME")]
    default_catalog: Option<String>,
    /// The schema of a name that has none
    #[arg(long, value_name = "NAME")]
    default_schema: Option<String>,
}

impl NameArguments {
    /// It has no catalog, as the job reads those files.
    pub(super) fn importer(&self, common: &AnalysisArguments) -> SqlImporter {
        let mut importer = SqlImporter::new(self.dialect).instance(&common.instance);
        if common.embed_source {
            importer = importer.embed_source();
        }
        if let Some(name) = &self.default_catalog {
            importer = importer.default_catalog(name);
        }
        if let Some(name) = &self.default_schema {
            importer = importer.default_schema(name);
        }
        importer
    }
}
