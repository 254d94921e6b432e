//! The SQL analyser: from texts to documents. sqlparser gives the syntax; the meaning of names is ours.
//!
//! - `template` turns a template into plain SQL.
//! - `script` cuts a text into statements and parses them. `grammar` holds all that we add to the parser.
//! - `analyse` resolves the names of one statement, and builds its `plan`: a graph of operators.
//! - `session` and `catalog` say which table a name means at that point of the text.
//! - `routine` follows variables through blocks, and sums up what a routine does for its callers.
//! - `emit` turns the plans of a text into its document. `engine` drives all this for one text.
//! - `project` settles the tables that many texts define for each other.
//! - `path_target` finds the table that a path names. `report` counts statements and groups their gaps.
//! - `language` holds all that differs between dialects. No other module asks which dialect it has.

mod analyse;
mod catalog;
mod emit;
mod engine;
mod grammar;
mod language;
mod name;
mod path_target;
mod plan;
mod project;
mod report;
mod routine;
mod script;
mod session;
mod target;
mod template;

pub(crate) use analyse::{DBT_STAGING_SUFFIX, OWN_BACKUP_SUFFIX, OWN_STAGING_SUFFIX};
pub(crate) use catalog::{
    Answers, Catalog, Changes, CsvError, Ledger, ReportedTable, RoutineKey, is_csv, read_csv,
};
pub(crate) use engine::effects::{Effects, MadeTable};
pub(crate) use engine::logged::{Defaults, LoggedQuery, LoggedUnit};
pub(crate) use engine::markers;
pub(crate) use engine::{Engine, Script, ScriptOutput};
pub(crate) use language::{Capability, Language, Lexis};
pub(crate) use name::{Name, TableKey, table_key};
pub use path_target::{InvalidTargetPattern, TargetPattern};
pub(crate) use project::{PendingScript, Project, defined_tables};
pub(crate) use report::Causes;
pub use report::{Cause, DataStatementCounts, StatementCounts};
pub(crate) use script::name_of_first_write;
pub(crate) use target::{MetaColumnNames, SnapshotConfig, TargetTable};
pub(crate) use template::Variables;
pub use template::VariablesError;
