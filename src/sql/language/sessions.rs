//! What lasts from one query of a session to the next: a transaction, and variables.

use super::Language;

/// The empty word stands for a query in brackets.
const ROW_VERBS: [&str; 10] =
    ["", "copy", "delete", "insert", "merge", "replace", "select", "update", "values", "with"];

const DEFINITION_VERBS: [&str; 3] = ["alter", "create", "drop"];

impl Language {
    /// Whether a statement that starts with this word surely leaves the transaction open, and is rolled back with it.
    pub(crate) fn stays_in_transaction(self, verb: &str) -> bool {
        let is_among = |verbs: &[&str]| verbs.iter().any(|each| each.eq_ignore_ascii_case(verb));
        match self.dialect.family() {
            "duckdb" | "postgres" | "sqlite" => true,
            // Redshift's TRUNCATE commits, and a procedure of either may.
            "mssql" | "redshift" => is_among(&ROW_VERBS) || is_among(&DEFINITION_VERBS),
            _ => is_among(&ROW_VERBS),
        }
    }

    /// Whether later queries must know of a variable that one has left, given whether a table has fed it.
    pub(in crate::sql) fn session_needs_variable(self, has_sources: bool) -> bool {
        match self.dialect.family() {
            // Its name would pass for a column's.
            "bigquery" | "databricks" | "spark" => true,
            "mysql" | "snowflake" => has_sources,
            _ => false,
        }
    }
}
