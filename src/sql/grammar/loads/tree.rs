//! The statements that move data without being a plain INSERT, in one form for all dialects.

use sqlparser::ast::{Assignment, Expr, Ident, ObjectName, Query, Statement, TableFactor};
use sqlparser::tokenizer::Span;

use crate::names::dotted::split_name;
use crate::registry::{EndpointKind, WriteMode};

#[expect(clippy::large_enum_variant, reason = "only one statement is held at a time")]
pub(in crate::sql) enum Transfer {
    Load(Load),
    Unload(Unload),
    /// Snowflake's PUT and GET.
    CopyFiles {
        from: Place,
        to: Place,
    },
    /// A stage, or an external data source of T-SQL. One without a URL is kept by the database.
    Stage {
        name: ObjectName,
        url: Option<String>,
        is_temporary: bool,
    },
    /// `CREATE STREAM name ON STAGE stage`
    StageStream {
        name: ObjectName,
        stage: ObjectName,
    },
    /// `CREATE STREAM name ON TABLE table`
    Stream {
        name: ObjectName,
        table: ObjectName,
    },
    ExternalTable(ExternalTable),
    MultiInsert(MultiInsert),
    /// Hive's `FROM s INSERT … INSERT …`, as statements that each have that FROM.
    Branches(Vec<Branch>),
    /// Whole partitions go from one table to another of the same layout.
    MovePartitions {
        from: ObjectName,
        to: ObjectName,
        is_exchange: bool,
    },
    PipelineTable(PipelineTable),
    ApplyChanges(ApplyChanges),
    /// `MERGE WITH SCHEMA EVOLUTION`
    EvolvingMerge(Statement),
    LoggedChange(LoggedChange),
}

/// Where rows come from or go to, outside the tables.
pub(in crate::sql) enum Place {
    Path(Ident),
    /// `@db.schema.stage/path`
    Stage {
        name: Vec<Ident>,
        path: String,
        span: Span,
    },
    /// STDIN or STDOUT.
    Client,
    /// A program, or a path that is computed.
    Unknown,
}

impl Place {
    /// `text` is what follows the `@`.
    pub(in crate::sql) fn in_stage(text: &str, span: Span) -> Self {
        let (name, path) = text.split_once('/').unwrap_or((text, ""));
        let Some(parts) = split_name(name).filter(|parts| !parts.is_empty()) else { return Self::Unknown };
        let name = parts.into_iter().map(|part| Ident {
            quote_style: part.quoted.then_some('"'),
            value: part.text,
            span,
        });
        Self::Stage { name: name.collect(), path: path.to_owned(), span }
    }
}

/// How the fields of a file pair up with the columns of a table.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::sql) enum FieldMatching {
    ByPosition,
    ByName,
}

impl FieldMatching {
    /// Some formats name their fields.
    pub(in crate::sql) fn of_format(format: &str) -> Self {
        let format = format.to_ascii_lowercase();
        let naming = ["parquet", "avro", "json", "delta", "iceberg", "hudi"];
        let has_names = format.starts_with("orc") || naming.iter().any(|each| format.contains(each));
        if has_names { Self::ByName } else { Self::ByPosition }
    }
}

pub(in crate::sql) struct Load {
    pub table: ObjectName,
    /// One that starts with `@` is a variable of MySQL, for the assignments.
    pub columns: Vec<Ident>,
    pub rows: LoadedRows,
    pub matching: FieldMatching,
    pub mode: WriteMode,
    pub assignments: Vec<Assignment>,
    /// The columns that the statement fills with constants, as `PARTITION (day = '1')` does.
    pub constant_columns: Vec<Ident>,
    /// PostgreSQL's `COPY … WHERE`.
    pub has_condition: bool,
    /// BigQuery's `LOAD DATA INTO TEMP TABLE`.
    pub is_temporary: bool,
}

impl Load {
    pub(super) fn new(table: ObjectName, columns: Vec<Ident>, rows: LoadedRows) -> Self {
        Self {
            table,
            columns,
            rows,
            matching: FieldMatching::ByPosition,
            mode: WriteMode::Append,
            assignments: Vec::new(),
            constant_columns: Vec::new(),
            has_condition: false,
            is_temporary: false,
        }
    }
}

pub(in crate::sql) enum LoadedRows {
    Files(Vec<Place>),
    Query(Box<Query>),
}

pub(in crate::sql) struct Unload {
    pub rows: UnloadedRows,
    pub to: Place,
    pub mode: WriteMode,
    /// The columns whose values are in the names of folders, and not in the files.
    pub partition_columns: Vec<Ident>,
}

pub(in crate::sql) enum UnloadedRows {
    /// With no columns listed, all are meant.
    Table(ObjectName, Vec<Ident>),
    Query(Box<Query>),
}

pub(in crate::sql) struct ExternalTable {
    pub name: ObjectName,
    pub columns: Vec<DeclaredColumn>,
    /// Their values are in the names of folders.
    pub partition_columns: Vec<DeclaredColumn>,
    pub places: Vec<Place>,
    pub matching: FieldMatching,
    /// It fills the table, and so its files.
    pub query: Option<Box<Query>>,
    pub is_temporary: bool,
}

pub(in crate::sql) struct DeclaredColumn {
    pub name: Ident,
    /// The expression of `day date AS (value:c1::date)`.
    pub value: Option<Expr>,
}

/// `INSERT ALL` and `INSERT FIRST`.
pub(in crate::sql) struct MultiInsert {
    pub mode: WriteMode,
    /// The condition of each WHEN.
    pub conditions: Vec<Expr>,
    pub targets: Vec<InsertTarget>,
    pub query: Box<Query>,
}

pub(in crate::sql) struct InsertTarget {
    pub table: ObjectName,
    pub columns: Vec<Ident>,
    pub values: Option<Vec<Expr>>,
    /// The conditions that decide which rows it gets.
    pub conditions: std::ops::Range<usize>,
}

pub(in crate::sql) enum Branch {
    Insert(Box<Statement>),
    Directory(Unload),
}

/// A streaming table, live table or materialized view of Databricks.
pub(in crate::sql) struct PipelineTable {
    pub name: ObjectName,
    pub kind: EndpointKind,
    pub columns: Vec<DeclaredColumn>,
    /// The expectations that drop a row which fails them.
    pub filters: Vec<Expr>,
    pub query: Option<Box<Query>>,
}

/// `APPLY CHANGES INTO` and `AUTO CDC INTO`.
pub(in crate::sql) struct ApplyChanges {
    pub table: ObjectName,
    pub source: TableFactor,
    pub keys: Vec<Expr>,
    pub filters: Vec<Expr>,
    pub sequence: Vec<Expr>,
    /// With none listed, all but the excepted ones are meant.
    pub columns: Vec<Ident>,
    pub excepted: Vec<Ident>,
    /// `STORED AS SCD TYPE 2`
    pub keeps_history: bool,
}

/// Oracle's `change LOG ERRORS INTO log (tag)`.
pub(in crate::sql) struct LoggedChange {
    pub change: Statement,
    pub log: Option<ObjectName>,
    pub tag: Option<Expr>,
}
