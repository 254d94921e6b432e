//! The imports over files.

#[cfg(feature = "sql")]
mod analysis;
#[cfg(feature = "sql")]
mod dbt;
#[cfg(feature = "sql")]
mod dbt_places;
mod destination;
mod lineage_hash;
mod openlineage;
#[cfg(feature = "sql")]
mod queries;
#[cfg(feature = "sql")]
mod query_files;
#[cfg(feature = "sql")]
mod sql;
#[cfg(feature = "sql")]
mod sql_files;
#[cfg(feature = "sql")]
mod sql_selection;

#[cfg(feature = "sql")]
pub use analysis::CauseRecord;
#[cfg(feature = "sql")]
pub use dbt::{ImportDbt, ImportDbtSummary};
pub use destination::DirectoryChanges;
pub use openlineage::{EventCoverage, ImportOpenLineage, ImportOpenLineageSummary};
#[cfg(feature = "sql")]
pub use queries::{ImportQueries, ImportQueriesSummary};
#[cfg(feature = "sql")]
pub use sql::{ImportSql, ImportSqlSummary};
