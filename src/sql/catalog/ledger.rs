//! The tables and routines that the queries of a log have defined so far.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::record::{Lookup, Matching};
use super::view::digest_entry;
use super::{
    Catalog, Container, Definition, NameIndex, Referent, SCHEMA_AND_TABLE, ScriptPosition, TableVersion,
    Timeline, Timelines,
};
use crate::model::Id;
use crate::sql::name::{TableKey, table_key};
use crate::sql::routine::{RoutineIndex, RoutineRecord, Summary};

/// A definition, with a hash of all in it that an analysis may rest on.
struct Version<T> {
    content: Arc<T>,
    hash: Id,
}

impl<T> Clone for Version<T> {
    fn clone(&self) -> Self {
        Self { content: Arc::clone(&self.content), hash: self.hash }
    }
}

/// What a script does to lasting tables and to routines.
#[derive(Default)]
pub(crate) struct Changes {
    dropped: Vec<TableKey>,
    dropped_containers: Vec<Container>,
    /// Each says whether it is made only `IF NOT EXISTS`.
    defined: Vec<(TableKey, Version<Definition>, bool)>,
    routines: Vec<Version<Summary>>,
}

impl Changes {
    pub(super) fn drop_all(&mut self, tables: Vec<TableKey>, containers: Vec<Container>) {
        self.dropped = tables;
        self.dropped_containers = containers;
    }

    pub(super) fn define(&mut self, key: TableKey, content: Arc<Definition>, is_conditional: bool) {
        let hash = Id::of(digest_entry(&key, &content).as_bytes());
        self.defined.push((key, Version { content, hash }, is_conditional));
    }

    pub(super) fn define_routine(&mut self, content: Arc<Summary>) {
        let hash = Id::of(format!("{content:?}").as_bytes());
        self.routines.push(Version { content, hash });
    }
}

/// What a query asks about, and what it may change.
#[derive(Default)]
pub(crate) struct Questions {
    pub(super) tables: Vec<Lookup>,
    /// The last parts of names, as are those of `changed`.
    pub(super) routines: Vec<String>,
    pub(super) changed: Vec<Arc<str>>,
    pub(super) drops_containers: bool,
    pub(super) defined_routines: Vec<RoutineKey>,
    pub(super) active_functions: Vec<RoutineKey>,
}

impl Questions {
    /// The functions that it defines, and whose calls do more than make a value from the arguments.
    pub(crate) fn active_functions(&self) -> &[RoutineKey] {
        &self.active_functions
    }

    pub(crate) fn defined_routines(&self) -> &[RoutineKey] {
        &self.defined_routines
    }

    pub(crate) fn may_define(&self) -> bool {
        !self.changed.is_empty() || self.drops_containers || !self.defined_routines.is_empty()
    }
}

/// The part of a [`Ledger`] that one query meets.
#[derive(Default)]
pub(crate) struct Answers {
    tables: Vec<Version<Definition>>,
    routines: Vec<Version<Summary>>,
}

impl Answers {
    /// The place in its project of a script that is given [`Self::as_project`].
    pub(in crate::sql) const SCRIPT: usize = 1;

    pub(crate) fn is_empty(&self) -> bool {
        self.tables.is_empty() && self.routines.is_empty()
    }

    /// Equal hashes give equal analyses.
    pub(crate) fn hashes(&self) -> Vec<[u8; 16]> {
        let of_tables = self.tables.iter().map(|table| table.hash);
        of_tables.chain(self.routines.iter().map(|routine| routine.hash)).map(|hash| hash.0).collect()
    }

    /// As if one earlier script had defined it all.
    pub(in crate::sql) fn as_project(&self) -> (Timelines, RoutineIndex) {
        let positions = [0, Self::SCRIPT].map(|rank| ScriptPosition { rank, series: None }).into();
        let mut timelines = Timelines { positions, ..Timelines::default() };
        for (first_version, table) in self.tables.iter().enumerate() {
            let timeline = Timeline { creators: vec![0], changers: Vec::new(), series: None, first_version };
            timelines.tables.insert(table_key(&table.content.name), timeline);
            let definition = Some(Arc::clone(&table.content));
            timelines.versions.push(Some(TableVersion { definition, problem: None }));
        }
        let mut record = RoutineRecord::default();
        record.routines.extend(self.routines.iter().map(|routine| Arc::clone(&routine.content)));
        (timelines, RoutineIndex::of([&record].into_iter()))
    }
}

/// The whole name of a routine, and the number of its parameters.
pub(crate) type RoutineKey = (Vec<String>, usize);

pub(super) fn routine_key(routine: &Summary) -> RoutineKey {
    (routine.signature.name.clone(), routine.signature.parameters.len())
}

/// The routines with one last part.
type Overloads = BTreeMap<RoutineKey, Version<Summary>>;

#[derive(Default)]
pub(crate) struct Ledger {
    tables: NameIndex<Version<Definition>>,
    routines: HashMap<String, Overloads>,
    /// How many changes there have been.
    clock: u64,
    /// The clock after the last change to something with this last part of a name.
    changed_at: HashMap<Arc<str>, u64>,
}

impl Ledger {
    pub(crate) fn clock(&self) -> u64 {
        self.clock
    }

    pub(crate) fn has(&self, name: &[Arc<str>]) -> bool {
        match name {
            [only] if self.routines.contains_key(&**only) => true,
            _ => self.tables.exact(name).is_some(),
        }
    }

    /// Whether `answers`, which were given at `clock`, would surely be given again.
    pub(crate) fn still_gives(&self, questions: &Questions, answers: &Answers, clock: u64) -> bool {
        let asked = questions.tables.iter().filter_map(|lookup| lookup.key.last()).map(|last| &**last);
        let given =
            answers.tables.iter().filter_map(|table| table.content.name.last()).map(|last| &*last.key);
        let mut names = asked.chain(given).chain(questions.routines.iter().map(String::as_str));
        clock == self.clock || names.all(|name| self.changed_at.get(name).is_none_or(|&at| at <= clock))
    }

    pub(crate) fn answer(&self, questions: &Questions, given: &Catalog) -> Answers {
        let mut answers = Answers::default();
        for Lookup { key, matching } in &questions.tables {
            let found = match matching {
                Matching::Exact => self.tables.exact(key),
                Matching::Suffix => self.tables.find(key, SCHEMA_AND_TABLE),
            };
            let found = found.or_else(|| self.tables.exact(&table_key(&given.find(key)?.name)));
            let streamed = found.and_then(|stream| match &stream.content.referent {
                Some(Referent::Table(name)) => self.tables.find(&table_key(name), SCHEMA_AND_TABLE),
                _ => None,
            });
            answers.tables.extend(found.into_iter().chain(streamed).cloned());
        }
        let overloads = questions.routines.iter().filter_map(|name| self.routines.get(name));
        answers.routines.extend(overloads.flat_map(Overloads::values).cloned());
        answers
    }

    /// Makes those of a script's changes that are due to its last query, and names what is different now.
    pub(crate) fn apply(
        &mut self,
        changes: &Changes,
        last_query: &Questions,
        given: &Catalog,
    ) -> Vec<TableKey> {
        let is_due = |key: &TableKey| key.last().is_some_and(|last| last_query.changed.contains(last));
        let is_defined = |key: &TableKey| changes.defined.iter().any(|(defined, ..)| defined == key);
        let mut gone: Vec<TableKey> = changes.dropped.iter().filter(|key| is_due(key)).cloned().collect();
        if last_query.drops_containers {
            let is_within = |key: &&TableKey| {
                Container::all_around(key).iter().any(|each| changes.dropped_containers.contains(each))
            };
            gone.extend(self.tables.entries().map(|(key, _)| key).filter(is_within).cloned());
        }
        gone.retain(|key| !is_defined(key));
        let mut different = Vec::new();
        for (key, version, is_conditional) in changes.defined.iter().filter(|(key, ..)| is_due(key)) {
            let old = self.tables.exact(key);
            let is_given = given.tables.find(key, SCHEMA_AND_TABLE).is_some_and(|known| !known.is_open);
            if *is_conditional && (old.is_some() || is_given) {
                continue;
            }
            if version.content.is_open && is_given {
                gone.push(key.clone());
            } else if old.is_none_or(|old| old.hash != version.hash) {
                self.tables.insert(key.clone(), version.clone());
                different.push(key.clone());
            }
        }
        for key in gone {
            if self.tables.exact(&key).is_some() {
                self.tables.remove(&key);
                different.push(key);
            }
        }
        for routine in changes.routines.iter().filter(|_| !last_query.defined_routines.is_empty()) {
            let signature = &routine.content.signature;
            let Some(last) = signature.name.last() else { continue };
            let overloads = self.routines.entry(last.clone()).or_default();
            let old = overloads.insert(routine_key(&routine.content), routine.clone());
            if old.is_none_or(|old| old.hash != routine.hash) {
                different.push(vec![last.as_str().into()]);
            }
        }
        for last in different.iter().filter_map(|key| key.last()) {
            self.clock += 1;
            self.changed_at.insert(Arc::clone(last), self.clock);
        }
        different
    }
}
