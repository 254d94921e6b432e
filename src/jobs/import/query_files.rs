//! Streams files of query logs through the workers.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use crate::batch::compression::Compression;
use crate::batch::discover::{Found, ending};
use crate::batch::pieces::Origin;
use crate::batch::{pipeline, sequences};
use crate::finding::Finding;
use crate::import::queries::log::{
    CHUNK_BYTES, Chunk, Chunks, Columns, Outcomes, RowCounts, Rows, Unsettled,
};
use crate::jobs::Inputs;
use crate::jobs::error::Result;
use crate::jobs::reporter::Reporter;
use crate::limits;
use crate::registry::codes::Code;

/// Whether a directory yields a file. PostgreSQL's plain `.log` beside its csvlog is not one.
pub(super) fn holds_log(path: &Path) -> bool {
    match ending(path).as_deref() {
        Some(ending) => ["csv", "tsv", "json", "ndjson", "jsonl"].contains(&ending),
        None => Compression::of_name(path).is_some(),
    }
}

/// A piece of the inputs, before or after a worker has had it.
enum Piece<C> {
    Chunk(Arc<Path>, C),
    Finding(Arc<Path>, Finding),
    /// A file has ended, which has this size on disk.
    End(u64),
    OtherFile,
}

struct Worked<T> {
    made: T,
    size: u64,
    findings: Vec<Finding>,
    counts: RowCounts,
    unsettled: Unsettled,
}

/// Runs `per_chunk` on the queries that succeeded, and hands its results to `deliver` in the order of the input.
///
/// All other rows are counted, and the bad ones reported. The chunks do not depend on the number of workers. A
/// statement of PostgreSQL may come some chunks late, once its outcome is known.
pub(super) fn read_logs<T: Send>(
    inputs: &Inputs,
    columns: &Columns,
    reporter: &mut Reporter<'_>,
    per_chunk: impl Fn(&Path, &Rows) -> T + Sync,
    mut deliver: impl FnMut(T) -> Result<()>,
) -> Result<RowCounts> {
    reporter.measure(inputs, holds_log);
    let pieces = inputs.found(holds_log).flat_map(|found| pieces_of(found, columns)).map(|piece| {
        let weight = if let Piece::Chunk(_, chunk) = &piece { chunk.size() } else { 0 };
        (piece, weight)
    });
    let work = |piece: Piece<Chunk>| match piece {
        Piece::Chunk(path, chunk) => {
            let read = chunk.read();
            let made = per_chunk(&path, &read.rows);
            let (findings, counts, unsettled) = (read.findings, read.counts, read.unsettled);
            Piece::Chunk(path, Worked { made, size: chunk.size(), findings, counts, unsettled })
        }
        Piece::Finding(path, finding) => Piece::Finding(path, finding),
        Piece::End(size) => Piece::End(size),
        Piece::OtherFile => Piece::OtherFile,
    };
    let mut counts = RowCounts::default();
    let mut outcomes = Outcomes::<Arc<Path>>::default();
    let mut file = FindingCounts::default();
    pipeline::in_order(pieces, work, |piece| {
        match piece {
            Piece::Chunk(path, worked) => {
                counts += worked.counts;
                reporter.totals.bytes += worked.size;
                file.report(&path, worked.findings, reporter)?;
                outcomes.settle(path, worked.unsettled);
                for (path, rows) in outcomes.take_succeeded() {
                    deliver(per_chunk(&path, &rows))?;
                }
                deliver(worked.made)?;
            }
            Piece::Finding(path, finding) => reporter.finding(Origin::file(&path), finding)?,
            Piece::End(size) => {
                reporter.meter.advance(size);
                file = FindingCounts::default();
            }
            Piece::OtherFile => reporter.totals.other_files += 1,
        }
        reporter.flush()
    })?;
    outcomes.close();
    for (path, rows) in outcomes.take_succeeded() {
        deliver(per_chunk(&path, &rows))?;
    }
    counts += outcomes.counts;
    if counts.no_query > 0 && counts == (RowCounts { no_query: counts.no_query, ..RowCounts::default() }) {
        let message = "no row has the text of a query; the warehouse may have withheld the texts, or PostgreSQL may \
                       not log statements, or not in English";
        reporter.finding(Origin::file(&inputs.paths[0]), Finding::new(Code::ImportQueryCutOff, message))?;
    }
    Ok(counts)
}

fn pieces_of(found: Found, columns: &Columns) -> Box<dyn Iterator<Item = Piece<Chunk>> + Send> {
    let only = |piece| Box::new(std::iter::once(piece));
    let size = found.size();
    let path: Arc<Path> = match found {
        Found::Other => return only(Piece::OtherFile),
        Found::Problem(path, finding) => return only(Piece::Finding(path.into(), finding)),
        Found::File { path, .. } | Found::Stream(path) => path.into(),
    };
    let chunks = match sequences::open(&path) {
        Ok((reader, encoding)) => Chunks::new(reader, encoding, columns, CHUNK_BYTES),
        Err(finding) => return only(Piece::Finding(path, finding)),
    };
    let pieces = chunks.map(move |chunk| match chunk {
        Ok(chunk) => Piece::Chunk(path.clone(), chunk),
        Err(finding) => Piece::Finding(path.clone(), finding),
    });
    Box::new(pieces.chain([Piece::End(size)]))
}

/// How many findings of each code the current file has had. A wrong export has one for each of its rows.
#[derive(Default)]
struct FindingCounts(HashMap<Code, usize>);

impl FindingCounts {
    fn report(&mut self, path: &Path, findings: Vec<Finding>, reporter: &mut Reporter<'_>) -> Result<()> {
        for finding in findings {
            let count = self.0.entry(finding.code).or_default();
            if *count < limits::FINDINGS_PER_DOCUMENT {
                *count += 1;
                reporter.finding(Origin::file(path), finding)?;
            } else if finding.code != Code::ImportEncodingGuessed {
                reporter.totals.omitted_findings += 1;
            }
        }
        Ok(())
    }
}
