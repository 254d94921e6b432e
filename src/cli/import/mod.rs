//! `sqllr-batch import`.

#[cfg(feature = "sql")]
mod analysis;
mod coverage;
#[cfg(feature = "sql")]
mod dbt;
#[cfg(feature = "sql")]
mod names;
mod openlineage;
#[cfg(feature = "sql")]
mod queries;
#[cfg(feature = "sql")]
mod sql;

use anyhow::Result;
use sqllr_batch::jobs::Status;

use super::options::Global;

/// Make documents from another system's lineage
#[derive(clap::Subcommand)]
pub(super) enum Arguments {
    Openlineage(openlineage::Arguments),
    #[cfg(feature = "sql")]
    Sql(Box<sql::Arguments>),
    #[cfg(feature = "sql")]
    Dbt(dbt::Arguments),
    #[cfg(feature = "sql")]
    Queries(Box<queries::Arguments>),
}

pub(super) fn run(arguments: Arguments, global: &Global) -> Result<Status> {
    match arguments {
        Arguments::Openlineage(arguments) => openlineage::run(arguments, global),
        #[cfg(feature = "sql")]
        Arguments::Sql(arguments) => sql::run(*arguments, global),
        #[cfg(feature = "sql")]
        Arguments::Dbt(arguments) => dbt::run(arguments, global),
        #[cfg(feature = "sql")]
        Arguments::Queries(arguments) => queries::run(*arguments, global),
    }
}
