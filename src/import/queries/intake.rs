//! Turns rows into sightings. No text with a literal gets past this file.

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use indexmap::IndexMap;
use regex::Regex;

use super::history::{History, NO_SESSION, NO_TIME, Query, QueryId, Sighting};
use super::log::{Row, Rows};
use super::shape::{Folder, ShapeKey, Unfoldable};
use crate::finding::Finding;
use crate::import::sql::SqlDialect;
use crate::registry::codes::Code;
use crate::sql::STAGING_SUFFIX;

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
    /// By the shape, and a hash of the names in the row.
    known: HashMap<(ShapeKey, u64), QueryId>,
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
    /// By query, its first row.
    pub(super) places: Vec<Option<Place>>,
    pub(crate) unfoldable: u64,
}

impl Fresh {
    /// Chunks must come in the order of the input.
    pub(crate) fn add(&mut self, taken: &Taken) {
        self.unfoldable += taken.findings.len() as u64;
        for &(sighting, line) in &taken.sightings {
            let query = sighting.query as usize;
            if query >= self.places.len() {
                self.places.resize(query + 1, None);
            }
            self.places[query].get_or_insert_with(|| Place { file: Arc::clone(&taken.file), line });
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
        for row in rows.iter() {
            match self.number(&row, &mut worker) {
                Ok(query) => taken.sightings.push((sighting(&row, query), row.line)),
                Err(cause) => {
                    let finding = Finding::new(Code::ImportQueryCutOff, cause.to_string());
                    taken.findings.push(Finding { line: Some(row.line), ..finding });
                }
            }
        }
        locked(&self.idle).push(worker);
        taken
    }

    fn number(&self, row: &Row<'_>, worker: &mut Worker) -> Result<QueryId, Unfoldable> {
        let destination = row.destination.filter(|name| !is_cached_result(name));
        let names =
            foldhash::quality::FixedState::default().hash_one((row.database, row.schema, destination));
        let key = (worker.folder.key(row.text)?, names);
        if let Some(&known) = worker.known.get(&key) {
            return Ok(known);
        }
        let mut text = without_run_numbers(&worker.folder.folded(row.text)?);
        let mut is_plain_read = worker.folder.is_plain_read();
        if let Some(destination) = destination.filter(|_| is_plain_read) {
            text = format!("CREATE OR REPLACE TABLE {} AS {text}", self.quoted(destination));
            is_plain_read = false;
        }
        let query =
            Query { text, database: row.database.map(str::to_owned), schema: row.schema.map(str::to_owned) };
        let number = locked(&self.numbering).insert_full(query, is_plain_read).0 as QueryId;
        worker.known.insert(key, number);
        Ok(number)
    }

    fn quoted(&self, name: [&str; 3]) -> String {
        let has_backticks =
            ["bigquery", "databricks", "spark", "hive", "mysql"].contains(&self.dialect.0.dialect.family());
        let quote = if has_backticks { "`" } else { "\"" };
        // `t$20260101` is a partition of `t`.
        let table = name[2].split_once('$').filter(|_| has_backticks).map_or(name[2], |(table, _)| table);
        let table = without_run_numbers(table);
        let parts = [name[0], name[1], &table].into_iter().filter(|part| !part.is_empty());
        let parts: Vec<_> =
            parts.map(|part| format!("{quote}{}{quote}", part.replace(quote, &quote.repeat(2)))).collect();
        parts.join(".")
    }

    /// By number, each with whether it is a plain read.
    pub(super) fn into_queries(self) -> (Vec<Query>, Vec<bool>) {
        self.numbering.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().unzip()
    }
}

fn sighting(row: &Row<'_>, query: QueryId) -> Sighting {
    // Without a time or a number, only the file says in which order a session's queries ran.
    let has_only_lines = row.time.is_none() && row.sequence == 0 && row.session.is_some();
    Sighting {
        time: row.time.unwrap_or(NO_TIME),
        sequence: if has_only_lines { row.line } else { row.sequence },
        query,
        session: row.session.unwrap_or(NO_SESSION),
    }
}

/// BigQuery gives every query a destination, which is in a hidden dataset unless the user named one.
fn is_cached_result([_, dataset, table]: &[&str; 3]) -> bool {
    dataset.starts_with('_') && table.starts_with("anon")
}

/// dbt makes `t__dbt_tmp123456` with another number in each run.
fn without_run_numbers(text: &str) -> String {
    static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"(?i-u)({STAGING_SUFFIX})[0-9_]+\b")).expect("the pattern is constant")
    });
    NUMBERED.replace_all(text, "$1").into_owned()
}
