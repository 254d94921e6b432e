//! PostgreSQL logs a statement when it starts, and its error in a later row. So a session's last statement is
//! held back until the session's next row, which may be in another chunk or file.

use foldhash::HashMap;

use super::rows::{Row, RowCounts, Rows};

/// Sessions end without a word. Past either limit, the older half of the statements counts as succeeded.
const HELD_STATEMENTS: usize = 100_000;
const HELD_BYTES: usize = 64 << 20;

/// An error names its statement. One with another text is about a statement that was never logged.
fn is_error_of(error: &Row<'_>, statement: &Row<'_>) -> bool {
    error.text == statement.text && error.sequence >= statement.sequence
}

/// What a chunk cannot settle by itself.
#[derive(Default)]
pub(crate) struct Unsettled {
    /// The errors that are the first thing of their session.
    leading_errors: Rows,
    /// The sessions that have gone on.
    sessions: Vec<u64>,
    last_statements: Rows,
}

/// Follows the sessions through one chunk.
#[derive(Default)]
pub(super) struct Sessions {
    /// For each session so far, the index of its statement that may yet fail.
    running: HashMap<u64, Option<usize>>,
    failed: Vec<usize>,
    leading_errors: Rows,
}

impl Sessions {
    /// `index` is the statement's place among the chunk's rows.
    pub(super) fn start(&mut self, session: u64, index: usize) {
        self.running.insert(session, Some(index));
    }

    pub(super) fn error(&mut self, error: Row<'_>, rows: &Rows) {
        let Some(session) = error.session else { return };
        match self.running.insert(session, None) {
            None => self.leading_errors.push(error),
            Some(Some(index)) if is_error_of(&error, &rows.get(index)) => self.failed.push(index),
            Some(_) => {}
        }
    }

    /// Leaves in `rows` those that are known to have succeeded.
    pub(super) fn finish(self, rows: &mut Rows, counts: &mut RowCounts) -> Unsettled {
        let mut last: Vec<usize> = self.running.values().flatten().copied().collect();
        last.sort_unstable();
        let mut last_statements = Rows::default();
        last_statements.extend(last.iter().map(|&index| rows.get(index)));
        counts.failed += self.failed.len() as u64;
        rows.remove([last, self.failed].concat());
        let sessions = self.running.into_keys().collect();
        Unsettled { leading_errors: self.leading_errors, sessions, last_statements }
    }
}

struct Held<F> {
    /// How many statements were held before it.
    number: u64,
    file: F,
    statement: Rows,
}

/// Follows the sessions from chunk to chunk. `F` says which file a row is from.
pub(crate) struct Outcomes<F> {
    held: HashMap<u64, Held<F>>,
    held_bytes: usize,
    next_number: u64,
    succeeded: Vec<Held<F>>,
    /// Of the statements that were held.
    pub counts: RowCounts,
}

impl<F> Default for Outcomes<F> {
    fn default() -> Self {
        let (held, succeeded, counts) = Default::default();
        Self { held, held_bytes: 0, next_number: 0, succeeded, counts }
    }
}

impl<F: Clone + PartialEq> Outcomes<F> {
    /// Chunks must come in the order of the log.
    pub(crate) fn settle(&mut self, file: F, chunk: Unsettled) {
        for error in chunk.leading_errors.iter() {
            match error.session.and_then(|session| self.release(session)) {
                Some(held) if is_error_of(&error, &held.statement.get(0)) => self.counts.failed += 1,
                held => self.succeeded.extend(held),
            }
        }
        for session in chunk.sessions {
            let held = self.release(session);
            self.succeeded.extend(held);
        }
        for row in chunk.last_statements.iter() {
            let mut statement = Rows::default();
            statement.push(row);
            self.held_bytes += row.text.len();
            let held = Held { number: self.next_number, file: file.clone(), statement };
            self.held.insert(row.session.unwrap_or_default(), held);
            self.next_number += 1;
        }
        if self.held.len() > HELD_STATEMENTS || self.held_bytes > HELD_BYTES {
            self.release_oldest(self.held.len() / 2);
        }
    }

    /// The logs have ended, and no error has come for what is still held.
    pub(crate) fn close(&mut self) {
        self.release_oldest(self.held.len());
    }

    fn release(&mut self, session: u64) -> Option<Held<F>> {
        let held = self.held.remove(&session)?;
        self.held_bytes -= held.statement.get(0).text.len();
        Some(held)
    }

    fn release_oldest(&mut self, count: usize) {
        let mut by_age: Vec<_> = self.held.iter().map(|(session, held)| (held.number, *session)).collect();
        by_age.sort_unstable();
        for (_, session) in by_age.into_iter().take(count) {
            let held = self.release(session);
            self.succeeded.extend(held);
        }
    }

    /// The statements that have turned out to succeed since the last call, in the order of the logs.
    pub(crate) fn take_succeeded(&mut self) -> Vec<(F, Rows)> {
        self.counts.queries += self.succeeded.len() as u64;
        self.succeeded.sort_unstable_by_key(|held| held.number);
        let mut by_file: Vec<(F, Rows)> = Vec::new();
        for held in self.succeeded.drain(..) {
            match by_file.last_mut() {
                Some((file, rows)) if *file == held.file => rows.extend(held.statement.iter()),
                _ => by_file.push((held.file, held.statement)),
            }
        }
        by_file
    }
}
