//! `sqllr-batch import queries`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use sqllr_batch::Time;
use sqllr_batch::import::queries::QueryImporter;
use sqllr_batch::import::sql::{SqlDialect, SqlImporter};
use sqllr_batch::jobs::{ImportQueries, Status};

use super::analysis::AnalysisArguments;
use crate::cli::options::{Global, InputArguments};
use crate::cli::requiring;

/// Fold a warehouse's query history into a directory that has one document for each distinct query
#[derive(clap::Args)]
#[command(
    after_help = "\
Examples:
  sqllr-batch import queries query_history.csv.gz --output lineage --dialect snowflake
  sqllr-batch import queries log -o lineage --dialect postgres --default-schema public --expire-before 2026-01-01
  sqllr-batch import queries audit.csv -o lineage --dialect mysql --column query=argument --column time=event_time",
    mut_arg("output", |flag| flag.help("The directory to update; it keeps what earlier imports have found")),
    mut_arg("embed_source", |flag| flag.help("Keep the SQL text in the documents, without its literals and comments"))
)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    inputs: InputArguments,
    #[command(flatten)]
    common: AnalysisArguments,
    /// postgres, snowflake, bigquery, redshift, databricks, spark, hive, mysql, mssql, duckdb, trino, …
    #[arg(long, value_name = "NAME")]
    dialect: SqlDialect,
    /// DDL, or a CSV dump of information_schema.columns; a directory or glob gives several
    #[arg(long, value_name = "PATH")]
    catalog: Vec<PathBuf>,
    /// The catalog of a name that has none, where the log does not say
    #[arg(long, value_name = "NAME")]
    default_catalog: Option<String>,
    /// The schema of a name that has none, where the log does not say
    #[arg(long, value_name = "NAME")]
    default_schema: Option<String>,
    /// The column with a role such as query, time, session, database, schema or status; repeatable
    #[arg(long, value_name = "ROLE=HEADING")]
    column: Vec<String>,
    /// Also keep the queries that only read, so that `unused` counts them
    #[arg(long)]
    keep_reads: bool,
    /// Remove the documents of queries that were last seen before this time or date
    #[arg(long, value_name = "TIME")]
    expire_before: Option<Time>,
}

pub(super) fn run(arguments: Arguments, global: &Global) -> Result<Status> {
    let mut printer = arguments.common.sink(global)?;
    let mut sql = SqlImporter::new(arguments.dialect).instance(arguments.common.instance);
    if arguments.common.embed_source {
        sql = sql.embed_source();
    }
    if let Some(name) = arguments.default_catalog {
        sql = sql.default_catalog(name);
    }
    if let Some(name) = arguments.default_schema {
        sql = sql.default_schema(name);
    }
    let mut importer = QueryImporter::new(sql);
    for mapping in &arguments.column {
        let (role, heading) = mapping
            .split_once('=')
            .with_context(|| format!("--column {mapping:?} is not of the form ROLE=HEADING"))?;
        importer = importer.column(role, heading)?;
    }
    if arguments.keep_reads {
        importer = importer.keep_reads();
    }
    if let Some(time) = arguments.expire_before {
        importer = importer.expire_before(time);
    }
    let job = ImportQueries::new(arguments.inputs.into_inputs()?, arguments.common.output, importer);
    let summary = job.catalog_files(arguments.catalog).run(&mut printer)?;
    let counts = summary.statements.moving_data;
    let judged = arguments.common.coverage.judge(&summary, counts.complete, counts.total());
    printer.finish(&judged, &summary.causes)?;
    Ok(judged.conclude(requiring("row of a query log", summary.totals.status)?, global))
}
