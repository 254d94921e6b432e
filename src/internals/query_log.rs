//! The reader of query logs.

use crate::finding::Finding;
use crate::import::queries::log::{CHUNK_BYTES, Columns, RowCounts, RowKind, read_in_chunks};
use crate::registry::codes::Code;

/// A query that succeeded.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "these are the members of the reader's `Row`")]
pub struct LoggedQuery {
    pub line: u64,
    pub text: String,
    pub database: Option<String>,
    pub schema: Option<String>,
    pub session: Option<u64>,
    pub time: Option<i64>,
    pub destination: Option<String>,
}

/// What the reader makes of a log.
#[derive(Debug, PartialEq, Eq)]
pub struct QueryLog {
    /// In the order of their lines.
    pub queries: Vec<LoggedQuery>,
    /// Without the warnings about an encoding, of which each chunk has its own.
    pub findings: Vec<Finding>,
    /// The rows that failed, hold no query, are cut off, and were rejected.
    pub other_rows: [u64; 4],
}

/// Reads a log with these pairs of a role and a heading.
///
/// # Panics
///
/// A role is not known, or the result depends on where the log is cut into chunks.
pub fn read_query_log(bytes: &[u8], headings: &[(&str, &str)]) -> QueryLog {
    let mut columns = Columns::default();
    for (role, heading) in headings {
        columns.set(role, heading).expect("a known role");
    }
    let whole = read(bytes, &columns, CHUNK_BYTES);
    for chunk_bytes in [1, bytes.len() / 3 + 1] {
        assert_eq!(read(bytes, &columns, chunk_bytes), whole, "in chunks of {chunk_bytes}");
    }
    whole
}

fn read(bytes: &[u8], columns: &Columns, chunk_bytes: usize) -> QueryLog {
    let mut log = read_in_chunks(bytes, columns, chunk_bytes);
    let queries = log.rows.iter().filter(|row| row.kind == RowKind::Whole).map(|row| LoggedQuery {
        line: row.line,
        text: row.text.to_owned(),
        database: row.database.map(str::to_owned),
        schema: row.schema.map(str::to_owned),
        session: row.session,
        time: row.time,
        destination: row.destination.map(|parts| parts.join(".")),
    });
    let mut queries: Vec<_> = queries.collect();
    queries.sort();
    let RowCounts { queries: succeeded, failed, no_query, cut_off, rejected } = log.counts;
    assert_eq!(succeeded, queries.len() as u64);
    log.findings.retain(|finding| finding.code != Code::ImportEncodingGuessed);
    QueryLog { queries, findings: log.findings, other_rows: [failed, no_query, cut_off, rejected] }
}
