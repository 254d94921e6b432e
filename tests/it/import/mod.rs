#[cfg(feature = "sql")]
mod dbt;
mod event_cuts;
mod event_files;
mod event_library;
mod event_lineage;
mod event_names;
mod event_runs;
mod event_schemes;
mod event_sources;
mod event_state;
#[cfg(feature = "sql")]
mod query_rows;
#[cfg(feature = "sql")]
mod query_sessions;
#[cfg(feature = "sql")]
mod query_shapes;
#[cfg(feature = "sql")]
mod query_staging;
#[cfg(feature = "sql")]
mod query_transactions;
#[cfg(feature = "sql")]
mod query_warehouses;
mod readers;
#[cfg(feature = "sql")]
mod sql_blocks;
#[cfg(feature = "sql")]
mod sql_cases;
#[cfg(feature = "sql")]
mod sql_dumps;
#[cfg(feature = "sql")]
mod sql_files;
#[cfg(feature = "sql")]
mod sql_library;
#[cfg(feature = "sql")]
mod sql_loads;
#[cfg(feature = "sql")]
mod sql_projects;
#[cfg(feature = "sql")]
mod sql_report;
#[cfg(feature = "sql")]
mod sql_targets;
#[cfg(feature = "sql")]
mod sql_templates;
