//! `sqllr-batch import openlineage`.

use std::path::PathBuf;

use anyhow::Result;
use sqllr_batch::Time;
use sqllr_batch::import::openlineage::EventImporter;
use sqllr_batch::jobs::{EventCoverage, ImportOpenLineage, ImportOpenLineageSummary, Status};

use super::coverage::CoverageArguments;
use crate::cli::options::{Global, InputArguments};
use crate::cli::requiring;

/// Fold OpenLineage events into a directory that has one document for each job and output
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sqllr-batch import openlineage events --output lineage
  sqllr-batch import openlineage night.ndjson.gz -o lineage --names names.toml --expire-before 2026-01-01")]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    inputs: InputArguments,
    /// The directory to update; a newer run replaces its own documents and no others
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// A TOML file of aliases and rewrites for dataset and job names
    #[arg(long, value_name = "FILE")]
    names: Option<PathBuf>,
    /// Keep each job's SQL text in its documents, as it is
    #[arg(long)]
    embed_source: bool,
    /// Remove the documents whose last run is older than this time or date
    #[arg(long, value_name = "TIME")]
    expire_before: Option<Time>,
    #[command(flatten)]
    coverage: CoverageArguments,
}

#[derive(serde::Serialize)]
struct Summary<'s> {
    #[serde(flatten)]
    import: &'s ImportOpenLineageSummary,
    #[serde(flatten)]
    statements: Option<DataStatements>,
}

/// The members that an import of SQL has for the same counts.
#[derive(serde::Serialize)]
struct DataStatements {
    #[serde(rename = "dataStatements")]
    total: u64,
    #[serde(rename = "completeDataStatements")]
    complete: u64,
    #[serde(rename = "partialDataStatements")]
    partial: u64,
    #[serde(rename = "unanalysedDataStatements")]
    unanalysed: u64,
}

pub(super) fn run(arguments: Arguments, global: &Global) -> Result<Status> {
    let mut importer = EventImporter::new();
    if arguments.embed_source {
        importer = importer.embed_source();
    }
    if let Some(time) = arguments.expire_before {
        importer = importer.expire_before(time);
    }
    let mut job =
        ImportOpenLineage::new(arguments.inputs.into_inputs()?, arguments.output).importer(importer);
    if let Some(names) = arguments.names {
        job = job.names_file(names);
    }
    if arguments.coverage.is_given() {
        job = job.count_coverage();
    }
    let mut printer = global.sink()?;
    let import = job.run(&mut printer)?;
    let EventCoverage { complete, partial, .. } = import.coverage.unwrap_or_default();
    let total = complete + partial;
    let statements = import.coverage.map(|_| DataStatements { total, complete, partial, unanalysed: 0 });
    let judged = arguments.coverage.judge(Summary { import: &import, statements }, complete, total);
    printer.finish(&judged)?;
    let status = requiring("event", import.totals.status)?;
    Ok(judged.conclude(status, global))
}
