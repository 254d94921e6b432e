//! `sqllr-batch import dbt`.

use std::path::PathBuf;

use anyhow::Result;
use sqllr_batch::import::dbt::DbtImporter;
use sqllr_batch::import::sql::SqlDialect;
use sqllr_batch::jobs::{ImportDbt, Status};

use super::analysis::AnalysisArguments;
use crate::cli::options::Global;

/// Analyse the compiled models of a dbt project, and write one document for each
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  dbt docs generate
  sqllr-batch import dbt target/manifest.json --catalog target/catalog.json --output lineage")]
pub(in crate::cli) struct Arguments {
    /// The manifest.json of `dbt compile`, `dbt build` or `dbt docs generate`
    manifest: PathBuf,
    #[command(flatten)]
    common: AnalysisArguments,
    /// The catalog.json of `dbt docs generate`
    #[arg(long, value_name = "FILE")]
    catalog: Option<PathBuf>,
    /// The dialect, for an adapter that is not named for one
    #[arg(long, value_name = "NAME")]
    dialect: Option<SqlDialect>,
}

pub(super) fn run(arguments: Arguments, global: &Global) -> Result<Status> {
    let mut printer = arguments.common.sink(global)?;
    let mut importer = DbtImporter::new().instance(arguments.common.instance);
    if arguments.common.embed_source {
        importer = importer.embed_source();
    }
    if let Some(dialect) = arguments.dialect {
        importer = importer.dialect(dialect);
    }
    let mut job = ImportDbt::new(arguments.manifest, arguments.common.output).importer(importer);
    if let Some(catalog) = arguments.catalog {
        job = job.catalog_file(catalog);
    }
    let summary = job.run(&mut printer)?;
    let counts = summary.statements.moving_data;
    let judged = arguments.common.coverage.judge(&summary, counts.complete, counts.total());
    printer.finish(&judged, &summary.causes)?;
    Ok(judged.conclude(summary.totals.status, global))
}
