//! One import: from the history and the new rows to the documents and the next history.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use rayon::slice::ParallelSliceMut;

use super::documents::Documents;
use super::history::{History, Query, QueryId, Sighting};
use super::intake::{Fresh, Intake, Place};
use super::log::RowCounts;
use super::order::likely_order;
use super::readings::{Readings, defaults_of};
use super::replay::{Replayed, replay};
use super::{QueryCounts, QueryImporter};
use crate::finding::Finding;
use crate::parallel::{self, phase};
use crate::sql::{Catalog, Cause, Effects, StatementCounts};

/// All that was read.
pub(crate) struct Collected {
    pub intake: Intake,
    pub history: History,
    pub fresh: Fresh,
    pub counts: RowCounts,
}

/// What an import gives, beside the documents. Statements and findings are those of the queries in its input.
pub(crate) struct Update<T> {
    /// What became of each document, by its file name.
    pub documents: BTreeMap<String, T>,
    /// The file names of the scripts that have expired.
    pub expired: BTreeSet<String>,
    pub history: History,
    pub rows: QueryCounts,
    pub statements: StatementCounts,
    pub findings: Vec<(Place, Finding)>,
    pub causes: Vec<(Place, Cause)>,
}

/// What the input has of one query.
#[derive(Clone, Default)]
pub(super) struct Tally {
    /// Those that have not expired.
    pub rows: u64,
    pub place: Option<Place>,
}

impl QueryImporter {
    /// `store` gets each document once, with its file name, on any thread.
    pub(crate) fn update<T: Send>(
        &self,
        collected: Collected,
        given: &Catalog,
        store: impl Fn(&str, Vec<u8>) -> T + Sync,
    ) -> Update<T> {
        let Collected { intake, history, fresh, counts } = collected;
        let engine = self.sql.engine();
        let (queries, are_reads) = intake.into_queries();
        let (is_wanted, effects) =
            phase("survey queries", || self.survey(&queries, &are_reads, &history, given));

        let Fresh { mut sightings, mut places, unfoldable } = fresh;
        let mut rows = QueryCounts::of(counts, unfoldable);
        places.resize(queries.len(), None);
        let mut tallies: Vec<_> = places.into_iter().map(|place| Tally { rows: 0, place }).collect();
        sightings.retain(|&Sighting { query, time, .. }| {
            let count = if !is_wanted[query as usize] {
                &mut rows.plain_reads
            } else if Sighting::has_expired(time, self.expiry) {
                &mut rows.expired
            } else {
                &mut tallies[query as usize].rows
            };
            *count += 1;
            is_wanted[query as usize]
        });
        sightings.extend(history.sightings);

        // The numbers so far depend on which thread came first.
        let order = likely_order(&queries, &effects);
        let (queries, effects, tallies) =
            (in_order(queries, &order), in_order(effects, &order), in_order(tallies, &order));
        phase("sort rows", || {
            renumber(&mut sightings, &order, order.len());
            sightings.par_sort_unstable();
            sightings.dedup();
        });

        let mut readings = Readings::new(engine, given, &queries, effects);
        let Replayed { scripts, is_needed } =
            phase("replay", || replay(&mut readings, &queries, &sightings, self.expiry));
        let mut is_needed = is_needed.into_iter();
        sightings.retain(|_| is_needed.next() == Some(true));
        sightings.shrink_to_fit();

        let builder = Documents { engine, given, readings: &readings, tallies: &tallies };
        let mut update =
            phase("build documents", || builder.build(&scripts, &history.documents, rows, &store));
        let mut kept: Vec<usize> = sightings.iter().map(|sighting| sighting.query as usize).collect();
        kept.sort_unstable();
        kept.dedup();
        // The file has an order of its own, as the likely one changes with the queries that are not kept.
        kept.sort_by_key(|&query| &queries[query]);
        renumber(&mut sightings, &kept, queries.len());
        sightings.sort_unstable();
        update.history = History {
            queries: kept.iter().map(|&query| queries[query].clone()).collect(),
            sightings,
            documents: update.documents.keys().cloned().collect(),
        };
        update
    }

    /// By query, whether its new rows count, and its effects. A plain read that nobody wants is never parsed.
    fn survey(
        &self,
        queries: &[Query],
        are_reads: &[bool],
        history: &History,
        given: &Catalog,
    ) -> (Vec<bool>, Vec<Effects>) {
        let engine = self.sql.engine();
        let effects_of =
            |at: usize| engine.effects(&queries[at].text, &defaults_of(engine, &queries[at], None), given);
        let mut is_wanted: Vec<bool> = are_reads.iter().map(|is_read| self.keeps_reads || !is_read).collect();
        let mut is_due = is_wanted.clone();
        for sighting in &history.sightings {
            is_due[sighting.query as usize] = true;
        }
        let mut effects = parallel::map_in_batches(0..queries.len(), |at| {
            if is_due[at] { effects_of(at) } else { Effects::default() }
        });

        // `SELECT load_orders()` is how PostgreSQL runs a function that writes.
        let routines = effects.iter().flat_map(|effects| effects.questions.active_functions());
        let routines: HashSet<&String> = routines.filter_map(|(name, _)| name.last()).collect();
        let calls_routine = |&at: &usize| {
            let mut words = queries[at].text.split(|each: char| !each.is_alphanumeric() && each != '_');
            !is_wanted[at]
                && !routines.is_empty()
                && words.any(|word| routines.contains(&word.to_lowercase()))
        };
        let callers: Vec<usize> = (0..queries.len()).filter(calls_routine).collect();
        for (&at, own) in callers.iter().zip(parallel::map_in_batches(&callers, |&at| effects_of(at))) {
            is_wanted[at] = true;
            effects[at] = own;
        }
        (is_wanted, effects)
    }
}

fn in_order<T>(items: Vec<T>, order: &[usize]) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().map(Some).collect();
    order.iter().filter_map(|&at| items[at].take()).collect()
}

/// `order` lists the old numbers, each of which is less than `count`.
fn renumber(sightings: &mut [Sighting], order: &[usize], count: usize) {
    let mut numbers: Vec<QueryId> = vec![0; count];
    for (&old, new) in order.iter().zip(0..) {
        numbers[old] = new;
    }
    for sighting in sightings {
        sighting.query = numbers[sighting.query as usize];
    }
}
