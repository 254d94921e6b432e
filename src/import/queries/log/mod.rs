//! From the bytes of a query log to the queries that succeeded.
//!
//! [`Chunks`] finds the layout of a log and cuts it into chunks of whole rows. Any thread can read a chunk.
//! [`Outcomes`] then joins what PostgreSQL says of one statement in two chunks. No message quotes a row.

mod cells;
mod chunks;
mod columns;
mod csv_cells;
mod layout;
mod meaning;
mod outcomes;
mod postgres;
mod reading;
mod records;
mod rows;
mod sources;
mod times;

pub(crate) use chunks::{Chunk, Chunks};
pub(crate) use columns::Columns;
pub(crate) use layout::is_log;
pub(crate) use outcomes::{Outcomes, Unsettled};
pub(crate) use rows::{Row, RowCounts, RowKind, Rows};

use crate::finding::Finding;
use crate::text::{self, Encoding};

/// How much of a log one task reads. The chunk and its rows then fit the cache of one core.
pub(crate) const CHUNK_BYTES: usize = 192 << 10;

/// All that one log holds.
#[derive(Default)]
pub(crate) struct WholeLog {
    pub rows: Rows,
    pub findings: Vec<Finding>,
    pub counts: RowCounts,
}

/// Reads a log that is in memory. Its rows come in no particular order.
pub(crate) fn read_text(bytes: &[u8], columns: &Columns) -> WholeLog {
    read_in_chunks(bytes, columns, CHUNK_BYTES)
}

/// [`read_text`], whose rows do not depend on `chunk_bytes`.
pub(crate) fn read_in_chunks(bytes: &[u8], columns: &Columns, chunk_bytes: usize) -> WholeLog {
    let mut log = WholeLog::default();
    let text = match text::to_utf8(bytes) {
        Ok(text) => text,
        Err(cause) => return WholeLog { findings: vec![Finding::unreadable(cause)], ..log },
    };
    let mut outcomes = Outcomes::default();
    for chunk in Chunks::new(&text[..], Encoding::Utf8, columns, chunk_bytes) {
        match chunk {
            Err(finding) => log.findings.push(finding),
            Ok(chunk) => {
                let read = chunk.read();
                log.findings.extend(read.findings);
                log.counts += read.counts;
                log.rows.extend(read.rows.iter());
                outcomes.settle((), read.unsettled);
            }
        }
    }
    outcomes.close();
    for ((), rows) in outcomes.take_succeeded() {
        log.rows.extend(rows.iter());
    }
    log.counts += outcomes.counts;
    log
}
