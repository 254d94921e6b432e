//! The gaps and the tables of a trace, as records.

use std::fmt::{self, Display};

use crate::graph::{Gap, ReachedTable, Vertex};

/// A gap. It serializes as a `gap` record, and displays as its reason and its place.
#[derive(Clone, Debug, serde::Serialize)]
#[serde(tag = "type", rename = "gap", rename_all = "camelCase")]
pub struct GapRecord<'g> {
    #[serde(skip_serializing_if = "Option::is_none")]
    instance: Option<&'g str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    table: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    other_instance: Option<&'g str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    other_table: Option<String>,
    unit: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    reason: &'g str,
    message: &'g str,
    #[serde(skip_serializing_if = "Option::is_none")]
    depth: Option<usize>,
}

impl<'g> From<&Gap<'g>> for GapRecord<'g> {
    fn from(gap: &Gap<'g>) -> Self {
        Self {
            instance: gap.table().map(Vertex::instance),
            table: gap.table().map(Vertex::table_name),
            other_instance: gap.other_table().map(Vertex::instance),
            other_table: gap.other_table().map(Vertex::table_name),
            unit: gap.unit().to_string(),
            line: gap.line(),
            reason: gap.reason(),
            message: gap.message(),
            depth: gap.depth(),
        }
    }
}

/// Names are written as they are. Pass the line through [`printable`](super::printable) for a terminal.
impl Display for GapRecord<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        write!(out, "gap: {}  [{}{line}]", self.reason, self.unit)
    }
}

/// A table of a trace. It serializes as a `table` record.
#[derive(Clone, Debug, serde::Serialize)]
#[serde(tag = "type", rename = "table")]
pub struct TableRecord<'g> {
    id: String,
    instance: &'g str,
    table: String,
    depth: usize,
    columns: Vec<String>,
    whole: bool,
}

impl<'g> From<&ReachedTable<'g>> for TableRecord<'g> {
    fn from(reached: &ReachedTable<'g>) -> Self {
        let table = reached.table();
        Self {
            id: table.id().to_string(),
            instance: table.instance(),
            table: table.table_name(),
            depth: reached.depth(),
            columns: reached.columns().iter().filter_map(|column| column.column_name()).collect(),
            whole: reached.is_whole(),
        }
    }
}
