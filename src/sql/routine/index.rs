//! The routines and triggers of all scripts by their names, and what one script asks of them.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{OpenRoutine, Summary, VariableId};
use crate::sql::Name;

/// The parts of a name, in lower case.
pub(in crate::sql) type RoutineName = Vec<String>;

/// PostgreSQL's CREATE TRIGGER, which tells a function what its NEW and OLD are.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::sql) struct TriggerUse {
    pub function: RoutineName,
    pub table: Vec<Name>,
    /// The names from REFERENCING, in lower case.
    pub transition_tables: Vec<String>,
}

/// The name of a package, and that of a variable in its specification, in lower case.
type PackageVariable = (RoutineName, String);

/// Why a script looks for a name.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::sql) enum Purpose {
    /// A call in an expression, which is right without an answer if the function is plain.
    Value,
    /// A call in FROM.
    Rows,
    /// CALL, the triggers of a function, or the variables of a package.
    Statement,
}

/// What one script defines, and the last part of each name that it has looked for.
#[derive(Default)]
pub(in crate::sql) struct RoutineRecord {
    pub routines: Vec<Arc<Summary>>,
    pub triggers: Vec<TriggerUse>,
    variables: Vec<PackageVariable>,
    /// By [`Purpose`].
    asked: [HashSet<String>; 3],
}

impl RoutineRecord {
    pub(in crate::sql) fn extend(&mut self, other: Self) {
        self.routines.extend(other.routines);
        self.triggers.extend(other.triggers);
        self.variables.extend(other.variables);
        self.asked.iter_mut().zip(other.asked).for_each(|(own, others)| own.extend(others));
    }

    /// In order.
    pub(in crate::sql) fn asked_names(&self) -> Vec<String> {
        BTreeSet::from_iter(self.asked.iter().flatten()).into_iter().cloned().collect()
    }

    pub(in crate::sql) fn asks_for_rows(&self, index: &RoutineIndex) -> bool {
        self.asked[Purpose::Rows as usize].iter().any(|name| index.by_last_part.contains_key(name))
    }

    /// Whether the script gets another answer from `new` than from `old`.
    pub(in crate::sql) fn is_outdated(&self, old: &RoutineIndex, new: &RoutineIndex) -> bool {
        [Purpose::Value, Purpose::Rows, Purpose::Statement].into_iter().any(|purpose| {
            let mut names = self.asked[purpose as usize].iter();
            names.any(|name| old.namesakes(name, purpose) != new.namesakes(name, purpose))
        })
    }
}

#[derive(Default, PartialEq)]
struct Namesakes {
    /// Each with the index of its script.
    routines: Vec<(usize, Arc<Summary>)>,
    triggers: Vec<TriggerUse>,
    variables: Vec<PackageVariable>,
    are_all_plain: bool,
}

#[derive(Default)]
pub(in crate::sql) struct RoutineIndex {
    by_last_part: HashMap<String, Namesakes>,
}

impl RoutineIndex {
    pub(in crate::sql) fn of<'r>(records: impl Iterator<Item = &'r RoutineRecord>) -> Self {
        let mut by_last_part: HashMap<String, Namesakes> = HashMap::default();
        let last = |name: &RoutineName| name.last().cloned().unwrap_or_default();
        for (script, record) in records.enumerate() {
            for routine in &record.routines {
                let namesakes = by_last_part.entry(last(&routine.signature.name)).or_default();
                namesakes.routines.push((script, Arc::clone(routine)));
            }
            for variable in &record.variables {
                by_last_part.entry(last(&variable.0)).or_default().variables.push(variable.clone());
            }
            for trigger in &record.triggers {
                by_last_part.entry(last(&trigger.function)).or_default().triggers.push(trigger.clone());
            }
        }
        for namesakes in by_last_part.values_mut() {
            namesakes.are_all_plain = namesakes.routines.iter().all(|(_, routine)| routine.is_plain());
        }
        Self { by_last_part }
    }

    pub(in crate::sql) fn is_empty(&self) -> bool {
        self.by_last_part.is_empty()
    }

    fn namesakes(&self, last_part: &str, purpose: Purpose) -> Option<&Namesakes> {
        self.by_last_part.get(last_part).filter(|found| purpose != Purpose::Value || !found.are_all_plain)
    }
}

/// `f` may be `s.f`, but `other.f` is not.
fn may_be_same(one: &[String], other: &[String]) -> bool {
    one.ends_with(other) || other.ends_with(one)
}

/// Keeps the items that pass the test, if any does.
fn prefer<T>(items: &mut Vec<T>, test: impl Fn(&T) -> bool) {
    if items.iter().any(&test) {
        items.retain(test);
    }
}

/// The routines as one script sees them at its present statement.
pub(in crate::sql) struct RoutineView<'c> {
    index: &'c RoutineIndex,
    script: usize,
    pub record: RoutineRecord,
    /// The routines of `record` by the last parts of their names.
    defined: HashMap<String, Vec<Arc<Summary>>>,
    /// Those around the present statement, innermost last.
    pub open: Vec<OpenRoutine>,
    /// Within dynamic SQL, the variable that takes the rows of a query in place of the client.
    pub receiver: Option<VariableId>,
    /// All that it has been told, as text. The ids of its document rest on that.
    pub answers: BTreeSet<String>,
    /// The address of each summary among those.
    answered: HashSet<usize>,
}

impl<'c> RoutineView<'c> {
    pub(in crate::sql) fn new(index: &'c RoutineIndex, script: usize) -> Self {
        Self {
            index,
            script,
            record: RoutineRecord::default(),
            defined: HashMap::default(),
            open: Vec::new(),
            receiver: None,
            answers: BTreeSet::new(),
            answered: HashSet::default(),
        }
    }

    pub(in crate::sql) fn define(&mut self, routine: Summary) {
        let routine = Arc::new(routine);
        let last_part = routine.signature.name.last().cloned().unwrap_or_default();
        self.defined.entry(last_part).or_default().push(Arc::clone(&routine));
        self.record.routines.push(routine);
    }

    /// The index has what the round before has found. This round knows more of the script's routines that it has
    /// passed, so a chain of calls within a package does not take a round for each link.
    fn freshest(&self, namesakes: &Namesakes, last_part: &str) -> Vec<(usize, Arc<Summary>)> {
        let mut fresh = self.defined.get(last_part).into_iter().flatten();
        let mut routines = namesakes.routines.clone();
        for (_, routine) in routines.iter_mut().filter(|(script, _)| *script == self.script) {
            if let Some(newer) = fresh.next().filter(|newer| newer.signature.name == routine.signature.name) {
                *routine = Arc::clone(newer);
            }
        }
        routines
    }

    /// Whether any routine or trigger of this last part could matter. This is asked of every call, so it is cheap.
    pub(in crate::sql) fn knows(&mut self, last_part: &str, purpose: Purpose) -> bool {
        let asked = &mut self.record.asked[purpose as usize];
        if !asked.contains(last_part) {
            asked.insert(last_part.to_owned());
        }
        self.index.namesakes(last_part, purpose).is_some()
    }

    fn namesakes(&mut self, name: &[String], purpose: Purpose) -> Option<&'c Namesakes> {
        let last_part = name.last()?;
        self.knows(last_part, purpose);
        self.index.namesakes(last_part, purpose)
    }

    /// The routines that a call may mean. `completed` is the name as it is `written`, after the defaults.
    pub(in crate::sql) fn find(
        &mut self,
        written: &[String],
        completed: &[String],
        argument_count: usize,
        purpose: Purpose,
    ) -> Vec<Arc<Summary>> {
        let Some(namesakes) = self.namesakes(written, purpose) else { return Vec::new() };
        let mut found = self.freshest(namesakes, written.last().map_or("", String::as_str));
        found.retain(|(script, routine)| {
            let signature = &routine.signature;
            may_be_same(&signature.name, written)
                && (*script == self.script || !signature.is_temporary)
                && (signature.is_function || purpose == Purpose::Statement)
                && signature.parameters.len() >= argument_count.min(1)
        });
        for around in self.open.iter().rev() {
            let inner = [&around.signature.name[..], written].concat();
            prefer(&mut found, |(_, routine)| routine.signature.name == inner);
        }
        prefer(&mut found, |(_, routine)| routine.signature.name == completed);
        prefer(&mut found, |(_, routine)| routine.signature.parameters.len() >= argument_count);
        prefer(&mut found, |(script, _)| *script == self.script);
        prefer(&mut found, |(_, routine)| routine.signature.parameters.len() == argument_count);
        let mut routines: Vec<Arc<Summary>> = found.into_iter().map(|(_, each)| each).collect();
        routines.dedup_by(|one, other| one.flows == other.flows && one.has_gap == other.has_gap);
        for routine in &routines {
            if self.answered.insert(Arc::as_ptr(routine).addr()) {
                self.answers.insert(format!("{routine:?}"));
            }
        }
        routines
    }

    /// Follows a declaration. One in the specification of a package is known to all scripts.
    pub(in crate::sql) fn note_variable(&mut self, name: &str) {
        if let Some(package) = self.open.last().filter(|open| open.is_package && !open.has_body) {
            self.record.variables.push((package.signature.name.clone(), name.to_lowercase()));
        }
    }

    pub(in crate::sql) fn variables_of(&mut self, package: &[String]) -> Vec<&'c str> {
        let Some(namesakes) = self.namesakes(package, Purpose::Statement) else { return Vec::new() };
        let own = namesakes.variables.iter().filter(|(owner, _)| may_be_same(owner, package));
        let names: Vec<&str> = own.map(|(_, name)| name.as_str()).collect();
        if !names.is_empty() {
            self.answers.insert(format!("{package:?} {names:?}"));
        }
        names
    }

    /// The triggers that run this function.
    pub(in crate::sql) fn triggers_of(&mut self, function: &[String]) -> Vec<&'c TriggerUse> {
        let Some(namesakes) = self.namesakes(function, Purpose::Statement) else { return Vec::new() };
        let triggers = namesakes.triggers.iter().filter(|trigger| may_be_same(&trigger.function, function));
        let triggers: Vec<_> = triggers.collect();
        self.answers.extend(triggers.iter().map(|trigger| format!("{trigger:?}")));
        triggers
    }
}
