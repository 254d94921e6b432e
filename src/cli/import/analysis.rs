//! The flags that the imports of SQL, dbt and queries share.

use std::path::PathBuf;

use anyhow::Result;

use super::coverage::CoverageArguments;
use crate::cli::options::Global;
use crate::cli::report::GroupingPrinter;

#[derive(clap::Args)]
pub(super) struct AnalysisArguments {
    /// The directory to update; the documents of inputs that are gone are removed
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// The system that holds the tables, such as postgres://db:5432, so that they join those from OpenLineage
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    pub instance: String,
    /// Keep the SQL text in the documents
    #[arg(long)]
    pub embed_source: bool,
    /// Show people each warning, in place of one example for each cause
    #[arg(long)]
    all_warnings: bool,
    #[command(flatten)]
    pub coverage: CoverageArguments,
}

impl AnalysisArguments {
    pub(super) fn sink(&self, global: &Global) -> Result<GroupingPrinter> {
        Ok(GroupingPrinter::new(global.sink()?, self.all_warnings))
    }
}
