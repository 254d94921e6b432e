//! Follows values through the variables and temporary tables of one routine.
//!
//! A routine has few arguments and few outlets, but may write any number of tables. So the search goes forward from
//! the arguments and back from the outlets, and never starts at a write.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{Destination, OpenRoutine, Origin, Outlet, RoutineFlow, Stored};
use crate::limits;
use crate::registry::{EndpointKind, Role};
use crate::sql::Name;
use crate::sql::name::{TableKey, table_key};
use crate::sql::plan::{AnalysedStatement, Doubt, TableHome, TableRef};

/// A table and a path in it, which is empty for its rows.
type Place<'s> = (&'s TableRef, &'s [Name]);

/// A scoped table, by the statement that declares it and its name.
pub(super) type ScopedKey = (usize, Arc<str>);

pub(super) fn scoped_key(table: &TableRef) -> Option<ScopedKey> {
    let TableHome::Scoped { declared_by, .. } = table.home else { return None };
    Some((declared_by, Arc::clone(&table.name.last()?.key)))
}

fn place_key((table, path): Place<'_>) -> (Option<ScopedKey>, TableKey, TableKey) {
    (scoped_key(table), table_key(&table.name), table_key(path))
}

#[derive(Clone, Copy)]
struct Hop<'s> {
    source: Place<'s>,
    target: Place<'s>,
    role: Role,
    doubt: Doubt,
}

/// How far an argument has come.
#[derive(Clone, Copy)]
struct Reach<'s> {
    position: usize,
    fields: &'s [Name],
    place: Place<'s>,
    role: Role,
    doubt: Doubt,
    /// It has decided the rows of a table, which hands that on unchanged.
    keeps_role: bool,
}

impl<'s> Reach<'s> {
    fn after(self, hop: &Hop<'s>) -> Self {
        Self {
            place: hop.target,
            role: if self.keeps_role { self.role } else { self.role.then(hop.role) },
            doubt: self.doubt.max(hop.doubt),
            keeps_role: self.keeps_role || hop.target.1.is_empty(),
            ..self
        }
    }
}

/// A write is seen by a read of the same place, of a field in it, and of a struct around it.
fn overlaps(written: &[Name], read: &[Name]) -> bool {
    written.is_empty() == read.is_empty() && written.iter().zip(read).all(|(one, other)| one == other)
}

#[derive(Default)]
pub(super) struct Fold<'s> {
    /// The position of each argument, and how many names of a path stand before its fields.
    inlets: HashMap<ScopedKey, (usize, usize)>,
    /// The results whose rows the caller gets.
    offered: HashSet<ScopedKey>,
    hops_into: HashMap<ScopedKey, Vec<Hop<'s>>>,
    hops_from: HashMap<ScopedKey, Vec<Hop<'s>>>,
    /// Each read of an argument, in the order of the text.
    first_reaches: Vec<Reach<'s>>,
    steps: usize,
    first_statement: usize,
    pub flows: Vec<RoutineFlow>,
    /// It has met a temporary table or a cursor from outside the routine, whose other uses it cannot see.
    pub has_left_routine: bool,
}

impl<'s> Fold<'s> {
    pub(super) fn new(routine: &OpenRoutine, statements: &'s [AnalysedStatement]) -> Self {
        let inlets = routine.inlets.iter().enumerate();
        let inlets = inlets.filter_map(|(at, (table, skip))| Some((scoped_key(table)?, (at, *skip))));
        let mut fold = Self {
            inlets: inlets.collect(),
            offered: routine.outlets.iter().filter_map(|outlet| scoped_key(&outlet.table)).collect(),
            first_statement: routine.first_statement,
            ..Self::default()
        };
        for AnalysedStatement { plan, flows, .. } in statements {
            for flow in flows {
                if let Some((source, target)) = plan.place(flow.source).zip(plan.place(flow.target)) {
                    fold.add_hop(Hop { source, target, role: flow.role, doubt: flow.doubt });
                }
            }
        }
        fold
    }

    fn add_hop(&mut self, hop: Hop<'s>) {
        if let Some(key) = scoped_key(hop.target.0) {
            self.hops_into.entry(key).or_default().push(hop);
        }
        let Some(key) = scoped_key(hop.source.0) else { return };
        if let Some((position, fields)) = self.argument_at(&key, hop.source.1) {
            let Hop { target: place, role, doubt, .. } = hop;
            let keeps_role = place.1.is_empty();
            self.first_reaches.push(Reach { position, fields, place, role, doubt, keeps_role });
        }
        self.hops_from.entry(key).or_default().push(hop);
    }

    /// The position of the argument that this place is of, and the fields that are taken from it.
    fn argument_at(&self, key: &ScopedKey, path: &'s [Name]) -> Option<(usize, &'s [Name])> {
        let &(position, skip) = self.inlets.get(key).filter(|_| !path.is_empty())?;
        Some((position, &path[skip..]))
    }

    pub(super) fn is_spent(&self) -> bool {
        self.steps > limits::SQL_LINKS
    }

    /// Goes forward from the arguments to the lasting tables and the conditions.
    pub(super) fn follow_arguments(&mut self) {
        let mut met = HashSet::default();
        let mut tested = HashSet::default();
        let mut pending = VecDeque::from(std::mem::take(&mut self.first_reaches));
        while let Some(reach) = pending.pop_front().filter(|_| !self.is_spent()) {
            let Reach { position, fields, place: (table, path), role, doubt, keeps_role } = reach;
            if !met.insert((position, table_key(fields), place_key(reach.place), role, doubt, keeps_role)) {
                continue;
            }
            let origin = || Origin::Argument(position, fields.to_vec());
            let Some(key) = scoped_key(table) else {
                let destination = Destination::Stored(Stored::new(table, path));
                self.flows.push(RoutineFlow { origin: origin(), destination, role, doubt });
                continue;
            };
            self.has_left_routine |= key.0 < self.first_statement;
            let is_result = matches!(table.home, TableHome::Scoped { kind: EndpointKind::Result, .. });
            if is_result
                && !self.offered.contains(&key)
                && tested.insert((position, table_key(fields), doubt))
            {
                let destination = Destination::Condition;
                self.flows.push(RoutineFlow { origin: origin(), destination, role: Role::Filter, doubt });
            }
            let hops = self.hops_from.get(&key).map_or(&[][..], Vec::as_slice);
            let waiting = pending.len();
            pending
                .extend(hops.iter().filter(|hop| overlaps(path, hop.source.1)).map(|hop| reach.after(hop)));
            self.steps += pending.len() - waiting + hops.len() / 16;
        }
    }

    /// What a function tests shows in its value. So a condition is kept only for an argument that has no other use.
    pub(super) fn drop_conditions_of_used_arguments(&mut self) {
        let argument = |flow: &RoutineFlow| match &flow.origin {
            Origin::Argument(position, fields) => Some((*position, table_key(fields))),
            Origin::Stored(_) => None,
        };
        let is_condition = |flow: &RoutineFlow| flow.destination == Destination::Condition;
        let used: HashSet<_> = self.flows.iter().filter(|flow| !is_condition(flow)).map(argument).collect();
        self.flows.retain(|flow| !is_condition(flow) || !used.contains(&argument(flow)));
    }

    /// The outlets that have one destination share one search.
    pub(super) fn follow_outlets(&mut self, outlets: &'s [Outlet]) {
        let mut groups: Vec<(&Destination, Vec<Place<'s>>)> = Vec::new();
        for Outlet { table, path, destination } in outlets {
            match groups.iter_mut().find(|(other, _)| *other == destination) {
                Some((_, places)) => places.push((table, path)),
                None => groups.push((destination, vec![(table, path)])),
            }
        }
        for (destination, places) in groups {
            self.follow_back(&places, destination);
        }
    }

    /// Goes back from `starts` to the arguments and the lasting tables.
    fn follow_back(&mut self, starts: &[Place<'s>], destination: &Destination) {
        let mut met = HashSet::default();
        let mut pending: Vec<_> =
            starts.iter().rev().map(|&start| (start, Role::Identity, Doubt::None)).collect();
        while let Some(((table, path), role, doubt)) = pending.pop() {
            self.steps += 1;
            if self.is_spent() || !met.insert((place_key((table, path)), role, doubt)) {
                continue;
            }
            let flow = |origin| RoutineFlow { origin, destination: destination.clone(), role, doubt };
            let Some(key) = scoped_key(table) else {
                self.flows.push(flow(Origin::Stored(Stored::new(table, path))));
                continue;
            };
            self.has_left_routine |= key.0 < self.first_statement;
            if let Some((position, fields)) = self.argument_at(&key, path) {
                self.flows.push(flow(Origin::Argument(position, fields.to_vec())));
            }
            let hops = self.hops_into.get(&key).map_or(&[][..], Vec::as_slice);
            self.steps += hops.len() / 16;
            for hop in hops.iter().filter(|hop| overlaps(hop.target.1, path)) {
                // A table hands on what decided its rows, unchanged.
                let role = if path.is_empty() { hop.role } else { hop.role.then(role) };
                pending.push((hop.source, role, doubt.max(hop.doubt)));
            }
        }
    }
}
