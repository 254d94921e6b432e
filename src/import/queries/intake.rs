//! Turns rows into sightings. No text with a literal gets past this file.

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use indexmap::IndexMap;

use super::history::{History, NO_SESSION, NO_TIME, Query, QueryId, Sighting};
use super::log::{Row, RowKind, Rows};
use super::shape::{Folder, ShapeKey, Unfoldable};
use super::wording::{self, Worded};
use crate::finding::Finding;
use crate::import::sql::SqlDialect;
use crate::registry::codes::Code;

/// So many rows are looked up together.
const BATCH_ROWS: usize = 64;

/// The shape of a row's text, and a hash of all else in the row that makes its query.
type RowKey = (ShapeKey, u64);

/// Each query, and whether it is a plain read.
type Numbering = IndexMap<Query, bool, foldhash::fast::RandomState>;

/// Numbers the queries. Any thread may use it.
pub(crate) struct Intake {
    dialect: SqlDialect,
    numbering: Mutex<Numbering>,
    idle: Mutex<Vec<Worker>>,
}

/// Its own table spares a task the lock for every query that it has met.
struct Worker {
    folder: Folder,
    known: HashMap<RowKey, QueryId>,
}

/// What some rows of one file gave.
pub(crate) struct Taken {
    pub(crate) file: Arc<Path>,
    /// Each with its line.
    sightings: Vec<(Sighting, u64)>,
    /// One for each row that cannot be folded.
    pub(crate) findings: Vec<Finding>,
}

/// A row of an input.
#[derive(Clone)]
pub(crate) struct Place {
    pub file: Arc<Path>,
    pub line: u64,
}

/// The rows of this import.
#[derive(Default)]
pub(crate) struct Fresh {
    pub(super) sightings: Vec<Sighting>,
    /// The first row of each query.
    pub(super) places: Vec<(QueryId, Place)>,
    /// By query. It is small enough to stay in the cache.
    has_place: Vec<bool>,
    pub(crate) unfoldable: u64,
}

impl Fresh {
    /// Chunks must come in the order of the input.
    pub(crate) fn add(&mut self, taken: &Taken) {
        self.unfoldable += taken.findings.len() as u64;
        for &(sighting, line) in &taken.sightings {
            let query = sighting.query as usize;
            if query >= self.has_place.len() {
                self.has_place.resize(query + 1, false);
            }
            if !std::mem::replace(&mut self.has_place[query], true) {
                self.places.push((sighting.query, Place { file: Arc::clone(&taken.file), line }));
            }
            self.sightings.push(sighting);
        }
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Intake {
    /// The queries of `history` move here, and its sightings get their new numbers.
    pub(super) fn new(dialect: SqlDialect, history: &mut History) -> Self {
        let mut numbering = Numbering::default();
        let numbers: Vec<_> =
            history.queries.drain(..).map(|query| numbering.insert_full(query, false).0).collect();
        for sighting in &mut history.sightings {
            sighting.query = numbers[sighting.query as usize] as QueryId;
        }
        Self { dialect, numbering: Mutex::new(numbering), idle: Mutex::default() }
    }

    pub(crate) fn take(&self, file: &Path, rows: &Rows) -> Taken {
        let idle = locked(&self.idle).pop();
        let mut worker =
            idle.unwrap_or_else(|| Worker { folder: Folder::new(self.dialect), known: HashMap::default() });
        let mut taken =
            Taken { file: file.into(), sightings: Vec::with_capacity(rows.len()), findings: Vec::new() };
        let mut rows = rows.iter().peekable();
        let mut batch = Vec::with_capacity(BATCH_ROWS);
        while rows.peek().is_some() {
            batch.clear();
            batch.extend(rows.by_ref().take(BATCH_ROWS));
            self.take_batch(&batch, &mut worker, &mut taken);
        }
        locked(&self.idle).push(worker);
        taken
    }

    fn take_batch(&self, rows: &[Row<'_>], worker: &mut Worker, taken: &mut Taken) {
        let texts: Vec<_> = rows.iter().map(|row| row.text).collect();
        let shapes = worker.folder.keys(&texts);
        let keys: Vec<_> =
            shapes.into_iter().zip(rows).map(|(shape, row)| Ok((shape?, hash_of_rest(row)))).collect();
        // In a loop of their own, the lookups wait for memory together.
        let known: Vec<_> = keys.iter().map(|key| worker.known.get(key.as_ref().ok()?).copied()).collect();
        for ((row, key), known) in rows.iter().zip(keys).zip(known) {
            let mut add = |query, rows| taken.sightings.push((sighting(row, query, rows), row.line));
            let mut number = || known.map_or_else(|| self.number(row, key?, worker), Ok);
            match row.kind {
                RowKind::Whole => match number() {
                    Ok(query) => add(query, 1),
                    Err(cause) => {
                        self.number_remains(row).for_each(|query| add(query, 0));
                        let finding = Finding::new(Code::ImportQueryCutOff, cause.to_string());
                        taken.findings.push(Finding { line: Some(row.line), ..finding });
                    }
                },
                RowKind::CutOff => self.number_remains(row).for_each(|query| add(query, 0)),
                RowKind::Error => add(self.enter(wording::of_error(row)), 0),
                // The rows of its statements have the findings.
                RowKind::Script => {
                    if let Ok(query) = number() {
                        add(query, 0);
                    }
                }
            }
        }
    }

    fn number(&self, row: &Row<'_>, key: RowKey, worker: &mut Worker) -> Result<QueryId, Unfoldable> {
        let number = self.enter(wording::of_whole(row, &mut worker.folder, self.dialect.0)?);
        worker.known.insert(key, number);
        Ok(number)
    }

    fn number_remains(&self, row: &Row<'_>) -> impl Iterator<Item = QueryId> {
        wording::of_cut_off(row, self.dialect.0).into_iter().map(|worded| self.enter(worded))
    }

    fn enter(&self, (query, is_plain_read): Worded) -> QueryId {
        locked(&self.numbering).insert_full(query, is_plain_read).0 as QueryId
    }

    /// By number, each with whether it is a plain read.
    pub(super) fn into_queries(self) -> (Vec<Query>, Vec<bool>) {
        self.numbering.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().unzip()
    }
}

fn hash_of_rest(row: &Row<'_>) -> u64 {
    foldhash::quality::FixedState::default().hash_one((row.kind, row.database, row.schema, row.destination))
}

fn sighting(row: &Row<'_>, query: QueryId, rows: u32) -> Sighting {
    // Without a time or a number, only the file says in which order a session's queries ran.
    let has_only_lines = row.time.is_none() && row.sequence == 0 && row.session.is_some();
    Sighting {
        time: row.time.unwrap_or(NO_TIME),
        sequence: if has_only_lines { row.line } else { row.sequence },
        query,
        session: row.session.unwrap_or(NO_SESSION),
        rows,
    }
}
