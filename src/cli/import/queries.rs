//! `sqllr-batch import queries`.

use anyhow::{Context, Result};
use sqllr_batch::Time;
use sqllr_batch::import::queries::QueryImporter;
use sqllr_batch::jobs::{ImportQueries, Status};

use super::analysis::AnalysisArguments;
use super::names::NameArguments;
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
    mut_arg("default_catalog", |flag| flag.help("The catalog of a name that has none, where the log does not say")),
    mut_arg("default_schema", |flag| flag.help("The schema of a name that has none, where the log does not say")),
    mut_arg("embed_source", |flag| flag.help("Keep the SQL text in the documents, without its literals and comments"))
)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    inputs: InputArguments,
    #[command(flatten)]
    common: AnalysisArguments,
    #[command(flatten)]
    names: NameArguments,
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
    let mut importer = QueryImporter::new(arguments.names.importer(&arguments.common));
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
    let summary = job.catalog_files(arguments.names.catalog).run(&mut printer)?;
    let counts = summary.statements.moving_data;
    let judged = arguments.common.coverage.judge(&summary, counts.complete, counts.total());
    printer.finish(&judged, &summary.causes)?;
    Ok(judged.conclude(requiring("row of a query log", summary.totals.status)?, global))
}
