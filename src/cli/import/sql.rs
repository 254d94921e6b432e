//! `sqllr-batch import sql`.

use std::path::PathBuf;

use anyhow::Result;
use sqllr_batch::import::sql::TargetPattern;
use sqllr_batch::jobs::{ImportSql, Status};

use super::analysis::AnalysisArguments;
use super::names::NameArguments;
use crate::cli::options::{Global, InputArguments};

/// Analyse SQL files, and write one document for each
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sqllr-batch import sql models --output lineage --dialect postgres --catalog schema.sql
  sqllr-batch import sql etl -o lineage --dialect snowflake --catalog columns.csv --instance snowflake://org-acct
  sqllr-batch import sql sql -o lineage --dialect bigquery --target '{catalog}/{schema}/{table}/query.sql'")]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    inputs: InputArguments,
    #[command(flatten)]
    common: AnalysisArguments,
    #[command(flatten)]
    names: NameArguments,
    /// Let a file's last plain query fill the table that its path names, as in '{schema}/{table}.sql'; repeatable
    #[arg(long, value_name = "PATTERN")]
    target: Vec<TargetPattern>,
    /// Pass over the files and folders that match, and remove their documents; repeatable
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// The value of a template's variable, such as {{ NAME }}, ${NAME} or :NAME; repeatable
    #[arg(long, value_name = "NAME=VALUE")]
    var: Vec<String>,
    /// A TOML file with such values, for all files or by glob; repeatable
    #[arg(long, value_name = "FILE")]
    vars: Vec<PathBuf>,
    /// Name the units by their paths from this directory [default: each input's own directory]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// The namespace of the units [default: the name of that directory]
    #[arg(long, value_name = "NAME")]
    namespace: Option<String>,
}

pub(super) fn run(arguments: Arguments, global: &Global) -> Result<Status> {
    let mut printer = arguments.common.sink(global)?;
    let mut importer = arguments.names.importer(&arguments.common);
    for (position, assignment) in arguments.var.iter().enumerate() {
        // The message does not repeat the argument, as it may be a secret.
        let Some((name, value)) = assignment.split_once('=').filter(|(name, _)| !name.trim().is_empty())
        else {
            anyhow::bail!("--var number {} is not of the form NAME=VALUE", position + 1);
        };
        importer = importer.variable(name, value);
    }
    for pattern in arguments.target {
        importer = importer.target(pattern);
    }
    let mut job = ImportSql::new(arguments.inputs.into_inputs()?, arguments.common.output, importer)
        .catalog_files(arguments.names.catalog);
    for glob in arguments.exclude {
        job = job.exclude(glob);
    }
    for path in arguments.vars {
        job = job.variables_file(path)?;
    }
    if let Some(root) = arguments.root {
        job = job.root(root);
    }
    if let Some(namespace) = arguments.namespace {
        job = job.namespace(namespace);
    }
    let summary = job.run(&mut printer)?;
    let counts = summary.statements.moving_data;
    let judged = arguments.common.coverage.judge(&summary, counts.complete, counts.total());
    printer.finish(&judged, &summary.causes)?;
    Ok(judged.conclude(summary.totals.status, global))
}
