//! The columns of each warehouse's log. A dot leads into a nested value.

use super::columns::Role::{self, *};

pub(super) struct Source {
    pub name: &'static str,
    /// The headings of each role, the preferred one first.
    pub headings: &'static [(Role, &'static [&'static str])],
    /// Headings that only help to recognise it.
    pub marks: &'static [&'static str],
    /// The roles whose absence is worth a warning.
    pub expected: &'static [Role],
    /// The number of characters at which it cuts a text off.
    pub longest_text: Option<usize>,
    /// Its rows are a server's messages, of which only some are statements.
    pub is_server_log: bool,
}

/// Its headings also serve each warehouse, for the roles that it has no column of its own for.
pub(super) const ANY: Source = Source {
    name: "a query log",
    headings: &[
        (Query, &["query", "sql", "sql_text", "statement"]),
        (Database, &["database", "database_name", "catalog", "catalog_name"]),
        (Schema, &["schema", "schema_name"]),
        (Session, &["session", "session_id"]),
        (Time, &["time", "start_time", "timestamp"]),
        (Sequence, &["sequence"]),
        (Status, &["status"]),
        (Error, &["error"]),
        (TargetDatabase, &["target_database"]),
        (TargetSchema, &["target_schema"]),
        (TargetTable, &["target_table"]),
    ],
    marks: &[],
    expected: &[Time, Session],
    longest_text: None,
    is_server_log: false,
};

const SNOWFLAKE: Source = Source {
    name: "Snowflake's QUERY_HISTORY",
    headings: &[
        (Query, &["query_text"]),
        (Database, &["database_name"]),
        (Schema, &["schema_name"]),
        (Session, &["session_id"]),
        (Time, &["start_time", "end_time"]),
        (Status, &["execution_status"]),
        (Error, &["error_code"]),
        (Kind, &["query_type"]),
    ],
    marks: &["warehouse_name", "query_tag"],
    expected: &[Database, Schema, Session, Time, Status],
    longest_text: Some(100_000),
    ..ANY
};

const BIGQUERY: Source = Source {
    name: "BigQuery's JOBS",
    headings: &[
        (Query, &["query"]),
        (Database, &["project_id"]),
        (Session, &["session_info.session_id"]),
        (Job, &["job_id"]),
        (Parent, &["parent_job_id"]),
        (Time, &["creation_time", "start_time", "end_time"]),
        (Status, &["state"]),
        (Error, &["error_result.reason", "error_reason"]),
        (Kind, &["statement_type"]),
        (TargetDatabase, &["destination_table.project_id"]),
        (TargetSchema, &["destination_table.dataset_id"]),
        (TargetTable, &["destination_table.table_id"]),
    ],
    marks: &["job_type"],
    expected: &[Database, Time, Error, TargetTable],
    ..ANY
};

const DATABRICKS: Source = Source {
    name: "Databricks' query history",
    headings: &[
        (Query, &["statement_text"]),
        (Session, &["session_id"]),
        (Time, &["start_time", "end_time"]),
        (Status, &["execution_status"]),
    ],
    marks: &["statement_id", "workspace_id", "executed_by"],
    expected: &[Session, Time, Status],
    ..ANY
};

/// The HTTP listener sends the event as it is, the one for Kafka wraps it, and the one for MySQL flattens it.
const TRINO: Source = Source {
    name: "Trino's completed-query events",
    headings: &[
        (Query, &["metadata.query", "eventPayload.metadata.query", "query"]),
        (Prepared, &["metadata.preparedQuery", "eventPayload.metadata.preparedQuery", "prepared_query"]),
        (Status, &["metadata.queryState", "eventPayload.metadata.queryState", "query_state"]),
        (Database, &["context.catalog", "eventPayload.context.catalog", "catalog"]),
        (Schema, &["context.schema", "eventPayload.context.schema", "schema"]),
        (Time, &["createTime", "eventPayload.createTime"]),
    ],
    expected: &[Time, Status],
    ..ANY
};

const STAT_STATEMENTS: Source = Source {
    name: "pg_stat_statements",
    headings: &[(Query, &["query"]), (Database, &["datname"])],
    marks: &["calls", "dbid", "total_exec_time"],
    expected: &[Database],
    ..ANY
};

/// The headings are those of jsonlog, and those of the manual's table for csvlog.
pub(super) const POSTGRES: Source = Source {
    name: "PostgreSQL's log",
    headings: &[
        (Query, &["message"]),
        (Database, &["dbname", "database_name"]),
        (Session, &["session_id"]),
        (SessionStart, &["session_start", "session_start_time"]),
        (Time, &["timestamp", "log_time"]),
        (Sequence, &["line_num", "session_line_num"]),
        (Severity, &["error_severity"]),
        (Kind, &["ps", "command_tag"]),
        (FailedQuery, &["statement", "query"]),
    ],
    expected: &[Session, Time, Severity, FailedQuery],
    is_server_log: true,
    ..ANY
};

/// Where csvlog, which has no headings, keeps each role. Later versions only add columns at the end.
pub(super) const CSVLOG_COLUMNS: [(Role, usize); 9] = [
    (Time, 0),
    (Database, 2),
    (Session, 5),
    (Sequence, 6),
    (Kind, 7),
    (SessionStart, 8),
    (Severity, 11),
    (Query, 13),
    (FailedQuery, 19),
];

pub(super) const CSVLOG_WIDTH: usize = 22;

/// Of two that fit a file equally well, the earlier is taken.
pub(super) const SOURCES: [&Source; 7] =
    [&ANY, &SNOWFLAKE, &BIGQUERY, &DATABRICKS, &TRINO, &STAT_STATEMENTS, &POSTGRES];

impl Source {
    pub(super) fn own_headings(&self, role: Role) -> &'static [&'static str] {
        self.headings.iter().find(|(each, _)| *each == role).map_or(&[], |(_, headings)| headings)
    }
}
