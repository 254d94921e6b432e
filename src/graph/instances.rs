//! Finds tables from SQL that would be tables from events, if only they had the same instance.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::parts::Relation;
use super::store::Graph;
use crate::names::namespace::instance_named;
use crate::registry::EndpointKind;

/// An instance that only SQL names, and the reported ones that have tables of the same names.
pub(crate) struct UnjoinedInstance<'g> {
    pub instance: &'g str,
    /// Never empty. The one with the most tables is first.
    pub candidates: Vec<Namesakes<'g>>,
}

pub(crate) struct Namesakes<'g> {
    pub instance: &'g str,
    pub tables: usize,
    /// The first of their names.
    pub example: String,
}

impl Graph {
    fn tables(&self) -> impl Iterator<Item = &Relation> {
        use EndpointKind::{File, Result, Stream, TempTable};
        self.relations.iter().filter(|relation| !matches!(relation.kind, File | Result | Stream | TempTable))
    }

    /// Whether some of its tables are from events, and some from SQL.
    pub(crate) fn is_mixed(&self) -> bool {
        self.tables().any(|table| table.is_reported) && self.tables().any(|table| table.is_analysed)
    }
}

pub(crate) fn unjoined_instances<'g>(graphs: &[&'g Graph]) -> Vec<UnjoinedInstance<'g>> {
    let tables = || graphs.iter().flat_map(|&graph| graph.tables());
    let reported = || tables().filter(|table| table.is_reported);
    let unreported = || tables().filter(|table| !table.is_reported);
    if unreported().next().is_none() || reported().next().is_none() {
        return Vec::new();
    }
    // SQL that was given an instance which events name is where its user wants it.
    let system = |table: &'g Relation| (table.dialect.name, table.instance.as_str());
    let reported_systems: HashSet<_> = reported().map(system).collect();
    let name = |table: &'g Relation| (table.dialect.name, &table.keys);
    let mut unjoined: HashMap<_, Vec<&str>> = HashMap::default();
    for table in unreported().filter(|table| !reported_systems.contains(&system(table))) {
        unjoined.entry(name(table)).or_default().push(&table.instance);
    }

    let mut pairs: BTreeMap<&str, BTreeMap<&str, Vec<&Relation>>> = BTreeMap::new();
    for table in reported() {
        for &instance in unjoined.get(&name(table)).into_iter().flatten() {
            pairs.entry(instance).or_default().entry(&table.instance).or_default().push(table);
        }
    }
    let with_candidates = |(instance, found): (&'g str, BTreeMap<&'g str, Vec<&Relation>>)| {
        let namesakes = |(instance, tables): (&'g str, Vec<&Relation>)| {
            // The option puts its value in a normal form, so it cannot give every instance.
            let example = tables.iter().min_by_key(|table| &table.keys)?.name();
            (instance_named(instance) == instance).then_some(Namesakes {
                instance,
                tables: tables.len(),
                example,
            })
        };
        let mut candidates: Vec<_> = found.into_iter().filter_map(namesakes).collect();
        candidates.sort_by_key(|candidate| Reverse(candidate.tables));
        (!candidates.is_empty()).then_some(UnjoinedInstance { instance, candidates })
    };
    pairs.into_iter().filter_map(with_candidates).collect()
}
