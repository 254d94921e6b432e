//! Finds the queries that succeeded and were then rolled back.
//!
//! Only a transaction whose BEGIN and end the log shows is taken back. In any doubt a query counts, as an edge too
//! many does less harm than a lost one.

use foldhash::{HashMap, HashSet};

use super::history::{NO_SESSION, Position, Query, Sighting};
use crate::sql::{Effects, Language, markers};

/// What a statement is to the transaction around it.
#[derive(Clone, PartialEq)]
enum Step {
    Begin,
    Commit,
    /// It may commit, as DDL does in most systems. All that the transaction has done counts.
    Unclear,
    Rollback,
    Savepoint(String),
    RollbackTo(String),
    Release(String),
    /// After an error, PostgreSQL takes COMMIT for ROLLBACK.
    Failure,
    /// A rollback takes it back.
    Change,
    /// It has happened whatever follows, as a read has.
    Other,
}

impl Step {
    /// `None` for a statement that is not about transactions.
    fn of_control(statement: &str) -> Option<Self> {
        if statement == markers::FAILURE {
            return Some(Self::Failure);
        }
        let words = statement.trim_end_matches(';').split_whitespace().take(5);
        let words: Vec<_> = words.map(str::to_ascii_lowercase).collect();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        Some(match words[..] {
            ["begin"]
            | ["begin", "work" | "tran" | "transaction" | "isolation" | "read" | "name", ..]
            | ["begin", "deferred" | "immediate" | "exclusive", ..]
            | ["start", "transaction", ..] => Self::Begin,
            ["commit", ..]
            | ["end"]
            | ["end", "work" | "transaction", ..]
            | ["prepare", "transaction", ..] => Self::Commit,
            ["savepoint", name] | ["save", "tran" | "transaction", name] => Self::Savepoint(name.to_owned()),
            ["rollback", "to", .., name]
            | ["rollback", _, "to", .., name]
            | ["rollback", "tran" | "transaction", name] => Self::RollbackTo(name.to_owned()),
            ["release", name] | ["release", "savepoint", name] => Self::Release(name.to_owned()),
            ["rollback" | "abort", ..] => Self::Rollback,
            _ => return None,
        })
    }

    /// A folded text has a line for each statement.
    fn all_of(text: &str, effects: &Effects, language: Language) -> Vec<Self> {
        if text.starts_with(markers::SCRIPT) {
            return Vec::new();
        }
        let changes = effects.changes_anything();
        let step_of = |statement: &str| {
            let verb = statement.split(|each: char| !each.is_ascii_alphabetic()).next().unwrap_or_default();
            Self::of_control(statement).unwrap_or(match language.stays_in_transaction(verb) {
                true if changes => Self::Change,
                true => Self::Other,
                false => Self::Unclear,
            })
        };
        let mut steps = Vec::new();
        for statement in text.lines() {
            steps.push(step_of(statement));
            let has_ended = matches!(steps.last(), Some(Self::Commit | Self::Rollback));
            if has_ended && statement.to_ascii_lowercase().contains(" and chain") {
                steps.push(Self::Begin);
            }
        }
        steps.dedup();
        // A row is taken back whole or not at all.
        let is_whole = matches!(
            steps[..],
            [Self::Change]
                | [Self::Begin | Self::Savepoint(_), Self::Change]
                | [Self::Change, Self::Rollback]
                | [Self::Begin, Self::Change, Self::Rollback]
        );
        if changes && !is_whole { vec![Self::Unclear] } else { steps }
    }
}

/// The kind of rollback that has taken a query back.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Undoing {
    Whole,
    ToSavepoint,
}

#[derive(Default)]
struct Transaction {
    /// The sightings that begin it, end it, and mark places in it.
    markers: Vec<Position>,
    changes: Vec<Position>,
    undone: Vec<(Position, Undoing)>,
    /// Each with the number of changes before it.
    savepoints: Vec<(String, usize)>,
    has_failed: bool,
}

impl Transaction {
    /// Whether it goes on.
    fn follow(&mut self, step: &Step, position: Position) -> bool {
        match step {
            // A failed transaction runs nothing. So it has ended in some way that the log does not show.
            Step::Change | Step::Other if self.has_failed => {
                self.markers.push(position);
                return false;
            }
            Step::Change => self.changes.push(position),
            Step::Other => {}
            _ => self.markers.push(position),
        }
        match step {
            Step::Savepoint(name) => self.savepoints.push((name.clone(), self.changes.len())),
            Step::RollbackTo(name) => {
                let Some(at) = self.find_savepoint(name) else { return false };
                self.undo_from(self.savepoints[at].1, Undoing::ToSavepoint);
                self.savepoints.truncate(at + 1);
                self.has_failed = false;
            }
            Step::Release(name) => self.savepoints.truncate(self.find_savepoint(name).unwrap_or(0)),
            Step::Unclear => return false,
            Step::Failure => self.has_failed = true,
            Step::Commit if !self.has_failed => return false,
            Step::Commit | Step::Rollback => {
                self.undo_from(0, Undoing::Whole);
                return false;
            }
            Step::Begin | Step::Change | Step::Other => {}
        }
        true
    }

    /// Of two with one name, the later is meant.
    fn find_savepoint(&self, name: &str) -> Option<usize> {
        self.savepoints.iter().rposition(|(own, _)| own == name)
    }

    fn undo_from(&mut self, first: usize, undoing: Undoing) {
        self.undone.extend(self.changes.drain(first..).map(|position| (position, undoing)));
    }
}

/// By position, whether it is about a transaction, and the log does not show its place among its session's queries.
fn find_unordered(sightings: &[Sighting], steps: &[Vec<Step>]) -> Vec<bool> {
    let steps_of = |sighting: &Sighting| steps[sighting.query as usize].iter();
    let matters = |sighting: &&Sighting| steps_of(sighting).any(|step| *step != Step::Other);
    let is_marker =
        |sighting: &Sighting| steps_of(sighting).any(|step| ![Step::Change, Step::Other].contains(step));
    let mut unordered = Vec::with_capacity(sightings.len());
    for together in sightings.chunk_by(|one, next| (one.time, one.sequence) == (next.time, next.sequence)) {
        let mut counts: HashMap<u64, usize> = HashMap::default();
        for sighting in together.iter().filter(|_| together.len() > 1).filter(matters) {
            *counts.entry(sighting.session).or_default() += 1;
        }
        // Rows without a session have nothing to do with each other.
        counts.remove(&NO_SESSION);
        let has_rival = |sighting: &Sighting| counts.get(&sighting.session).is_some_and(|&count| count > 1);
        unordered.extend(together.iter().map(|sighting| has_rival(sighting) && is_marker(sighting)));
    }
    unordered
}

/// What became of the transactions of a log.
#[derive(Default)]
pub(super) struct Transactions {
    pub undone: HashMap<Position, Undoing>,
    /// The sightings with which the next import comes to the same result, whichever rows it brings again.
    pub needed: Vec<Position>,
}

impl Transactions {
    pub(super) fn find(
        queries: &[Query],
        effects: &[Effects],
        sightings: &[Sighting],
        language: Language,
    ) -> Self {
        let steps_of = |(query, effects): (&Query, _)| Step::all_of(&query.text, effects, language);
        let steps: Vec<_> = queries.iter().zip(effects).map(steps_of).collect();
        let mut found = Self::default();
        if !steps.iter().flatten().any(|step| *step == Step::Begin) {
            return found;
        }
        let mut open: HashMap<u64, Transaction> = HashMap::default();
        // If an earlier BEGIN comes again without its COMMIT, the last transaction of the session shows it closed.
        let mut last_markers: HashMap<u64, Vec<Position>> = HashMap::default();
        let unordered = find_unordered(sightings, &steps);
        for (position, &Sighting { query, session, .. }) in sightings.iter().enumerate() {
            if unordered[position] {
                found.settle(open.remove(&session).as_ref());
                continue;
            }
            for step in &steps[query as usize] {
                if *step == Step::Begin {
                    found.settle(open.insert(session, Transaction::default()).as_ref());
                }
                if open.get_mut(&session).is_some_and(|own| !own.follow(step, position))
                    && let Some(ended) = open.remove(&session)
                {
                    found.settle(Some(&ended));
                    last_markers.insert(session, ended.markers);
                }
            }
            // Without a session, a transaction can be followed only within one row.
            if session == NO_SESSION {
                open.remove(&session);
            }
        }
        found.needed.extend(last_markers.into_values().flatten());
        found.keep_open(open.into_values(), sightings);
        found
    }

    fn settle(&mut self, transaction: Option<&Transaction>) {
        if let Some(Transaction { markers, undone, .. }) = transaction.filter(|own| !own.undone.is_empty()) {
            self.undone.extend(undone.iter().copied());
            self.needed.extend(markers.iter().chain(undone.iter().map(|(position, _)| position)));
        }
    }

    /// The next export may yet roll these back. The run before each of their queries is then its last.
    fn keep_open(&mut self, open: impl Iterator<Item = Transaction>, sightings: &[Sighting]) {
        let mut pending = HashSet::default();
        for mut transaction in open {
            if transaction.has_failed {
                transaction.undo_from(0, Undoing::Whole);
            }
            self.settle(Some(&transaction));
            self.needed.extend(transaction.markers.iter().chain(&transaction.changes));
            pending.extend(transaction.changes);
        }
        let mut queries: HashSet<_> = pending.iter().map(|&position| sightings[position].query).collect();
        for (position, sighting) in sightings.iter().enumerate().rev() {
            if queries.is_empty() {
                break;
            }
            let is_settled = || !pending.contains(&position) && !self.undone.contains_key(&position);
            if queries.contains(&sighting.query) && is_settled() {
                queries.remove(&sighting.query);
                self.needed.push(position);
            }
        }
    }
}
