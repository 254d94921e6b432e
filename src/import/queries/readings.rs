//! Numbers each query together with the defaults and the versions of tables that it meets.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::history::{Query, QueryId};
use crate::sql::{Answers, Catalog, Changes, Defaults, Effects, Engine, Ledger, LoggedQuery, TableKey};

/// An index into [`Readings::readings`]. Equal readings give equal analyses.
pub(super) type ReadingId = usize;

/// An index into [`Readings::placed`]. Those of the queries under their own defaults come first, by [`QueryId`].
pub(super) type PlacedId = usize;

/// An index into [`Readings::defaults`].
pub(super) type DefaultsId = usize;

/// A query under certain defaults.
struct Placed {
    query: QueryId,
    defaults: DefaultsId,
    effects: Effects,
    /// The last reading, with the ledger's clock when it was last found to hold.
    latest: Option<(ReadingId, u64)>,
}

struct Reading {
    placed: PlacedId,
    answers: Answers,
    doubted: Vec<TableKey>,
}

pub(super) struct Readings<'a> {
    engine: &'a Engine,
    given: &'a Catalog,
    queries: &'a [&'a Query],
    pub ledger: Ledger,
    defaults: IndexSet<Defaults, foldhash::fast::RandomState>,
    placed: Vec<Placed>,
    /// By the query and the defaults of its session.
    in_sessions: HashMap<(QueryId, DefaultsId), PlacedId>,
    by_defaults: HashMap<(QueryId, DefaultsId), PlacedId>,
    readings: Vec<Reading>,
    by_answers: HashMap<(PlacedId, Vec<[u8; 16]>), ReadingId>,
    changes: HashMap<Vec<ReadingId>, Changes>,
    /// All temporary tables that belong to a session, by the last parts of their names.
    temporary_names: HashMap<Arc<str>, HashSet<TableKey>>,
}

/// What the row says wins over what its session has set, and that over the options.
pub(super) fn defaults_of(engine: &Engine, query: &Query, session: Option<&Defaults>) -> Defaults {
    let own = engine.logged_defaults(query.database.as_deref(), query.schema.as_deref());
    let options = Defaults {
        catalog: engine.default_catalog.clone(),
        schema: engine.default_schema.clone(),
        ..Defaults::default()
    };
    let outer = session.cloned().unwrap_or(options);
    let mut variables = outer.variables;
    if !variables.is_empty() {
        let text = query.text.to_lowercase();
        variables.retain(|variable| text.contains(variable.key.trim_start_matches(['@', '$'])));
    }
    Defaults {
        catalog: own.catalog.or(outer.catalog),
        later_schemas: if own.schema.is_none() { outer.later_schemas } else { Vec::new() },
        schema: own.schema.or(outer.schema),
        variables,
    }
}

impl<'a> Readings<'a> {
    /// `effects` are those of the queries in a session that has set no defaults.
    pub(super) fn new(
        engine: &'a Engine,
        given: &'a Catalog,
        queries: &'a [&'a Query],
        effects: Vec<Effects>,
    ) -> Self {
        let made = effects.iter().flat_map(|effects| &effects.made).filter(|table| !table.is_staging);
        let mut temporary_names: HashMap<_, HashSet<_>> = HashMap::default();
        for (last, name) in made.filter_map(|table| Some((table.name.last()?, &table.name))) {
            temporary_names.entry(Arc::clone(last)).or_default().insert(name.clone());
        }
        let mut readings = Self {
            engine,
            given,
            queries,
            ledger: Ledger::default(),
            defaults: IndexSet::default(),
            placed: Vec::new(),
            in_sessions: HashMap::default(),
            by_defaults: HashMap::default(),
            readings: Vec::new(),
            by_answers: HashMap::default(),
            changes: HashMap::default(),
            temporary_names,
        };
        for ((query, number), effects) in queries.iter().zip(0..).zip(effects) {
            let defaults = readings.defaults.insert_full(defaults_of(engine, query, None)).0;
            readings.add_placed(number, defaults, effects);
        }
        readings
    }

    fn add_placed(&mut self, query: QueryId, defaults: DefaultsId, effects: Effects) -> PlacedId {
        self.by_defaults.insert((query, defaults), self.placed.len());
        self.placed.push(Placed { query, defaults, effects, latest: None });
        self.placed.len() - 1
    }

    pub(super) fn place(&mut self, query: QueryId, session: Option<DefaultsId>) -> PlacedId {
        let Some(session) = session else { return query as PlacedId };
        if let Some(&known) = self.in_sessions.get(&(query, session)) {
            return known;
        }
        let logged = self.queries[query as usize];
        let defaults = defaults_of(self.engine, logged, Some(&self.defaults[session]));
        let defaults = self.defaults.insert_full(defaults).0;
        let placed = self.by_defaults.get(&(query, defaults)).copied().unwrap_or_else(|| {
            let effects = self.engine.effects(&logged.text, &self.defaults[defaults], self.given);
            self.add_placed(query, defaults, Effects { unit: None, ..effects })
        });
        self.in_sessions.insert((query, session), placed);
        placed
    }

    pub(super) fn effects(&self, placed: PlacedId) -> &Effects {
        &self.placed[placed].effects
    }

    pub(super) fn effects_of(&self, reading: ReadingId) -> &Effects {
        self.effects(self.readings[reading].placed)
    }

    pub(super) fn query_of(&self, reading: ReadingId) -> QueryId {
        self.placed[self.readings[reading].placed].query
    }

    /// The defaults that the query leaves in a session that had those `before`, if it changes them.
    pub(super) fn defaults_after(
        &mut self,
        placed: PlacedId,
        before: Option<DefaultsId>,
    ) -> Option<DefaultsId> {
        let mut after = self.placed[placed].effects.defaults.clone()?;
        // The query was given only the variables that it names.
        let given = &self.defaults[self.placed[placed].defaults].variables;
        let earlier = before.iter().flat_map(|&before| &self.defaults[before].variables);
        after.variables.extend(earlier.filter(|old| !given.contains(old)).cloned());
        after.variables.sort_unstable();
        Some(self.defaults.insert_full(after).0)
    }

    /// The query as it is read at this point of the log.
    pub(super) fn read(&mut self, id: PlacedId) -> ReadingId {
        let Placed { effects, latest, .. } = &mut self.placed[id];
        let holds = |&(reading, clock): &(ReadingId, u64)| {
            self.ledger.still_gives(&effects.questions, &self.readings[reading].answers, clock)
        };
        let reading = latest.filter(holds).map(|(reading, _)| reading).unwrap_or_else(|| {
            let answers = self.ledger.answer(&effects.questions, self.given);
            *self.by_answers.entry((id, answers.hashes())).or_insert_with(|| {
                let namesakes =
                    effects.named.iter().filter_map(|name| self.temporary_names.get(name.last()?));
                let doubted = namesakes.flatten().cloned().collect();
                self.readings.push(Reading { placed: id, answers, doubted });
                self.readings.len() - 1
            })
        });
        *latest = Some((reading, self.ledger.clock()));
        reading
    }

    pub(super) fn script(&self, steps: &[ReadingId]) -> Vec<LoggedQuery<'_>> {
        let logged = |&step: &ReadingId| {
            let Reading { placed, answers, doubted } = &self.readings[step];
            let Placed { query, defaults, .. } = self.placed[*placed];
            LoggedQuery {
                text: &self.queries[query as usize].text,
                defaults: &self.defaults[defaults],
                answers,
                doubted,
            }
        };
        steps.iter().map(logged).collect()
    }

    /// The effects of a script that is one query, if it meets nothing that its first analysis did not.
    pub(super) fn as_surveyed(&self, steps: &[ReadingId]) -> Option<&Effects> {
        let &[only] = steps else { return None };
        let Reading { answers, doubted, .. } = &self.readings[only];
        (answers.is_empty() && doubted.is_empty()).then(|| self.effects_of(only))
    }

    /// Enters in the ledger what the last of the steps defines, and names what is different now.
    pub(super) fn define(&mut self, steps: &[ReadingId]) -> Vec<TableKey> {
        let Some(&last) = steps.last() else { return Vec::new() };
        let is_surveyed = self.as_surveyed(steps).is_some();
        if !is_surveyed && !self.changes.contains_key(steps) {
            let changes = self.engine.logged_changes(&self.script(steps), self.given);
            self.changes.insert(steps.to_vec(), changes);
        }
        let Effects { questions, changes, .. } = &self.placed[self.readings[last].placed].effects;
        self.ledger.apply(if is_surveyed { changes } else { &self.changes[steps] }, questions, self.given)
    }
}
