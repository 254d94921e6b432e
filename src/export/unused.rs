//! What nothing reads, as records.

use std::io::{self, Write};

use super::escape::json_line;
use super::lines::write_lines;
use crate::graph::Unused;

#[derive(serde::Serialize)]
#[serde(tag = "type", rename = "unused", rename_all = "camelCase")]
struct UnusedRecord<'g> {
    id: String,
    instance: &'g str,
    table: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<String>,
    table_is_read: bool,
    may_be_read: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'g str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    similar_table: Option<String>,
}

impl<'g> From<&Unused<'g>> for UnusedRecord<'g> {
    fn from(unused: &Unused<'g>) -> Self {
        let vertex = unused.vertex();
        let read = unused.possible_read();
        Self {
            id: vertex.id().to_string(),
            instance: vertex.instance(),
            table: vertex.table_name(),
            column: vertex.column_name(),
            table_is_read: unused.is_table_read(),
            may_be_read: read.is_some(),
            reason: read.map(|read| read.reason),
            unit: read.and_then(|read| read.unit).map(ToString::to_string),
            line: read.and_then(|read| read.line),
            similar_table: read.and_then(|read| read.similar_table).map(|table| table.to_string()),
        }
    }
}

/// Writes one `unused` record a line.
///
/// # Errors
///
/// `out` fails.
pub fn write_unused(unused: &[Unused<'_>], out: &mut dyn Write) -> io::Result<()> {
    write_lines(unused, |each, line| json_line(&UnusedRecord::from(each), line), out)
}
