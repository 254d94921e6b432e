//! One import: from the history and the new rows to the documents and the next history.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foldhash::HashSet;

use super::documents::Documents;
use super::history::{History, Query, QueryId, Sighting};
use super::intake::{Fresh, Intake, Place};
use super::log::RowCounts;
use super::order::likely_order;
use super::readings::{Readings, defaults_of};
use super::replay::{Replayed, replay};
use super::staging::StagingTables;
use super::transactions::Transactions;
use super::{QueryCounts, QueryImporter};
use crate::finding::Finding;
use crate::parallel::{self, phase};
use crate::sql::{Catalog, Cause, Effects, StatementCounts};

/// The first analyses are kept up to this [size](crate::sql::LoggedUnit::size), so that most queries need no second.
const KEPT_SIZE: usize = 600_000;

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
    /// Those that have not expired, and were not rolled back.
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
        let (is_wanted, mut effects) =
            phase("survey queries", || self.survey(&queries, &are_reads, &history, given));

        let Fresh { mut sightings, places: first_rows, unfoldable, .. } = fresh;
        let mut rows = QueryCounts::of(counts, unfoldable);
        if is_wanted.contains(&false) {
            let unwanted = sightings.extract_if(.., |sighting| !is_wanted[sighting.query as usize]);
            rows.plain_reads = unwanted.map(|sighting| u64::from(sighting.rows)).sum();
        }
        sightings.splice(..0, history.sightings);
        let mut places = vec![None; queries.len()];
        for (query, place) in first_rows {
            places[query as usize] = Some(place);
        }
        let staging = StagingTables::find(&effects, &sightings);
        let shows_staging: Vec<bool> = effects.iter().map(|effects| staging.depends_on(effects)).collect();
        let marked = self.mark_staging_tables(&staging, &queries, &mut effects, given);

        // The numbers so far depend on which thread came first.
        let order = likely_order(&queries, &effects);
        let (queries, marked) = (in_order(queries, &order), in_order(marked, &order));
        let (effects, places) = (in_order(effects, &order), in_order(places, &order));
        let shows_staging = in_order(shows_staging, &order);
        phase("sort rows", || {
            renumber(&mut sightings, &order, order.len());
            Sighting::sort_and_join(&mut sightings);
        });

        let as_read: Vec<&Query> =
            marked.iter().zip(&queries).map(|(marked, own)| marked.as_ref().unwrap_or(own)).collect();
        let transactions = Transactions::find(&queries, &effects, &sightings, engine.language);
        let tallies = self.tally(places, &sightings, &transactions, &mut rows);
        let mut readings = Readings::new(engine, given, &as_read, effects);
        let Replayed { scripts, is_needed } =
            phase("replay", || replay(&mut readings, &queries, &sightings, &transactions, self.expiry));
        let mut is_needed = is_needed.into_iter();
        sightings.retain(|&Sighting { query, time, .. }| {
            is_needed.next() == Some(true)
                || (shows_staging[query as usize] && !Sighting::has_expired(time, self.expiry))
        });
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

    /// By query, its text with the staging tables marked, if it has any. Its effects become those of that text.
    fn mark_staging_tables(
        &self,
        staging: &StagingTables,
        queries: &[Query],
        effects: &mut [Effects],
        given: &Catalog,
    ) -> Vec<Option<Query>> {
        let marked = parallel::map_in_batches(queries, |query| {
            staging
                .mark(query)
                .map(|marked| Box::new((Effects { unit: None, ..self.effects_of(&marked, given) }, marked)))
        });
        let take = |(marked, effects): (Option<Box<_>>, &mut Effects)| {
            let query;
            (*effects, query) = *marked?;
            Some(query)
        };
        marked.into_iter().zip(effects).map(take).collect()
    }

    /// Counts each new row, for its query or else in `rows`.
    fn tally(
        &self,
        places: Vec<Option<Place>>,
        sightings: &[Sighting],
        transactions: &Transactions,
        rows: &mut QueryCounts,
    ) -> Vec<Tally> {
        let mut counts = vec![0; places.len()];
        for (position, sighting) in sightings.iter().enumerate() {
            let count = if Sighting::has_expired(sighting.time, self.expiry) {
                &mut rows.expired
            } else if transactions.undone.contains_key(&position) {
                &mut rows.rolled_back
            } else {
                &mut counts[sighting.query as usize]
            };
            *count += u64::from(sighting.rows);
        }
        counts.into_iter().zip(places).map(|(rows, place)| Tally { rows, place }).collect()
    }

    fn effects_of(&self, query: &Query, given: &Catalog) -> Effects {
        let engine = self.sql.engine();
        engine.effects(&query.text, &defaults_of(engine, query, None), given)
    }

    /// By query, whether its new rows count, and its effects. A plain read that nobody wants is never parsed.
    fn survey(
        &self,
        queries: &[Query],
        are_reads: &[bool],
        history: &History,
        given: &Catalog,
    ) -> (Vec<bool>, Vec<Effects>) {
        let kept = AtomicUsize::new(0);
        let effects_of = |at: usize| {
            let mut effects = self.effects_of(&queries[at], given);
            effects.unit.take_if(|unit| kept.fetch_add(unit.size(), Relaxed) > KEPT_SIZE);
            effects
        };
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
