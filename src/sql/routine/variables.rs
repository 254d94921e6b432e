//! The variables of a script, and which of their assignments reach the present statement.
//!
//! The text is read once, from its start. Each region keeps a log of what it changes, so that its end can put
//! back what a variable held before. A value that goes back to an earlier statement, as in a loop, goes through
//! a *carrier*: one table that the earlier statement reads and every later assignment writes.

mod regions;
mod session;

use foldhash::HashMap;

use self::regions::{Changes, Region};
pub(crate) use self::session::SessionVariable;
use super::{Holding, Layout, Version};
use crate::sql::Name;
use crate::sql::plan::TableRef;

pub(in crate::sql) type VariableId = usize;

#[derive(Default)]
pub(in crate::sql) struct Variable {
    /// As it is written.
    pub name: String,
    /// Those that its type gives it, if they are known.
    pub fields: Vec<Name>,
    /// It is a type, which only gives its fields to variables.
    pub is_type: bool,
    pub cursor: Cursor,
    /// Its bare name means a column, if a table in scope may have one.
    pub yields_to_columns: bool,
    /// It is a trigger's row, and these are the tables that it may be of.
    pub row_of: Vec<TableRef>,
    /// It is the row of a function that no trigger of the inputs runs.
    pub lacks_table: bool,
    /// The carrier for what reads it at a later time: a declared handler, or the caller of its routine.
    pub follower: Option<TableRef>,
    /// It is one row, so `r.count` is a field and not the size of a collection.
    pub is_record: bool,
    /// It is declared without a value, and no statement so far assigns to it.
    pub is_unset: bool,
    /// Some value that it has had came from a table.
    has_had_sources: bool,
    holding: Holding,
    declared_at: usize,
}

/// What the declared query of a cursor needs when it is opened.
#[derive(Clone, Default)]
pub(in crate::sql) struct Cursor {
    pub parameters: Vec<VariableId>,
    /// Each variable that the query names, with the table that the query reads for it and that OPEN fills.
    pub bindings: Vec<(VariableId, TableRef)>,
    /// The tables that the query names.
    pub tables: Vec<TableRef>,
    pub first_opening: Option<Opening>,
}

/// The values that an OPEN gives to a cursor.
#[derive(Clone)]
pub(in crate::sql) struct Opening {
    /// What they are read from.
    pub tables: Vec<TableRef>,
    /// As they are written.
    pub arguments: Vec<String>,
}

impl Opening {
    pub(in crate::sql) fn has_same_sources(&self, other: &Self) -> bool {
        self.tables.len() == other.tables.len()
            && self.tables.iter().zip(&other.tables).all(|(one, other)| one.is_same(other))
            && (self.tables.is_empty() || self.arguments == other.arguments)
    }
}

impl Variable {
    pub(in crate::sql) fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::sql) enum RegionKind {
    Routine,
    Block,
    /// The statements of a string.
    Dynamic,
    /// IF or CASE, which has only arms.
    Choice,
    Arm,
    Loop,
    Handler,
}

#[derive(Default)]
pub(in crate::sql) struct Variables {
    all: Vec<Variable>,
    by_name: HashMap<String, VariableId>,
    /// The innermost is last.
    regions: Vec<Region>,
    /// What has been changed outside all regions.
    outermost_changes: Changes,
    /// Counts declarations, assignments and regions, to tell which came first.
    clock: usize,
}

/// `:x` is `x`. Every dialect ignores the case of a variable's name.
fn key(name: &str) -> String {
    name.trim_start_matches(':').to_lowercase()
}

impl std::ops::Index<VariableId> for Variables {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.all[id]
    }
}

impl std::ops::IndexMut<VariableId> for Variables {
    fn index_mut(&mut self, id: VariableId) -> &mut Variable {
        &mut self.all[id]
    }
}

impl Variables {
    pub(in crate::sql) fn is_empty(&self) -> bool {
        self.by_name.is_empty()
    }

    pub(in crate::sql) fn find(&self, name: &str) -> Option<VariableId> {
        if self.by_name.is_empty() {
            return None;
        }
        self.by_name.get(&key(name)).copied()
    }

    /// What it holds, unless a loop may bring it another value.
    pub(in crate::sql) fn settled(&self, id: VariableId) -> Option<&Holding> {
        let holding = &self.all[id].holding;
        let mut loops = self.regions.iter().filter(|region| region.kind == RegionKind::Loop);
        loops.all(|region| region.started_at < holding.settled_at).then_some(holding)
    }

    pub(in crate::sql) fn forget_constant(&mut self, name: &str) {
        if let Some(id) = self.find(name).filter(|&id| self.all[id].holding.constant.is_some()) {
            self.add(id, Holding::default());
        }
    }

    /// What it holds, if that comes from a table and no statement has read it yet.
    pub(in crate::sql) fn unread(&self, id: VariableId) -> Option<Holding> {
        let holding = &self.all[id].holding;
        (!holding.is_read && self.has_lineage(id)).then(|| holding.clone())
    }

    /// How the value that it holds now is laid out, if that is a record.
    pub(in crate::sql) fn record_layout(&self, id: VariableId) -> Option<Layout> {
        let mut layouts = self.all[id].holding.versions.iter().map(|version| &version.layout);
        layouts.find(|layout| matches!(layout, Layout::Record(_))).cloned()
    }

    pub(in crate::sql) fn has_lineage(&self, id: VariableId) -> bool {
        self.all[id].holding.has_lineage()
    }

    fn tick(&mut self) -> usize {
        self.clock += 1;
        self.clock
    }

    /// A variable that no name reaches yet.
    pub(in crate::sql) fn create(&mut self, variable: Variable) -> VariableId {
        let now = self.tick();
        let holding = Holding { settled_at: now, ..Holding::default() };
        self.all.push(Variable { holding, declared_at: now, ..variable });
        self.all.len() - 1
    }

    /// The same for one that needs no declaration, and so has been there from the start.
    pub(in crate::sql) fn create_for_session(&mut self, variable: Variable) -> VariableId {
        self.all.push(variable);
        self.all.len() - 1
    }

    /// The name means the variable up to the end of the innermost region, or else of the routine.
    pub(in crate::sql) fn bind(&mut self, name: &str, id: VariableId, lasts_for_routine: bool) {
        let before = self.by_name.insert(key(name), id);
        let ends_it = |kind| !lasts_for_routine || matches!(kind, RegionKind::Routine | RegionKind::Dynamic);
        if let Some(region) = self.regions.iter_mut().rfind(|region| ends_it(region.kind)) {
            region.hidden.push((key(name), before));
        }
    }

    /// Whether the variable belongs to something around the present routine, such as its package.
    pub(in crate::sql) fn outlives_routine(&self, id: VariableId) -> bool {
        let routine = self.regions.iter().rfind(|region| region.kind == RegionKind::Routine);
        routine.is_some_and(|routine| routine.started_at > self.all[id].declared_at)
    }

    /// What a statement at this point may find in the variable. `new_table` makes a carrier of a given name.
    pub(in crate::sql) fn read(&mut self, id: VariableId, new_table: impl Fn(&str) -> TableRef) -> Holding {
        self.all[id].holding.is_read = true;
        self.look(id, new_table)
    }

    /// The tables of the values that the caller gets if the routine ends here.
    pub(in crate::sql) fn given_back(
        &mut self,
        id: VariableId,
        new_table: impl Fn(&str) -> TableRef,
    ) -> Vec<TableRef> {
        let holding = self.look(id, new_table);
        // The follower has every value, also those that are too many to hold or that a handler may leave.
        let needs_all = holding.is_incomplete || self.has_declared_handler();
        let follower = self.all[id].follower.clone().filter(|_| needs_all);
        let versions = holding.versions.iter().filter(|version| !version.is_blank);
        versions.map(|version| TableRef::clone(&version.table)).chain(follower).collect()
    }

    /// As [`Self::read`], but the value has not served its purpose by that.
    pub(in crate::sql) fn look(&mut self, id: VariableId, new_table: impl Fn(&str) -> TableRef) -> Holding {
        let mut holding = self.all[id].holding.clone();
        let carriers = self.loop_carriers(id, holding.settled_at, new_table);
        holding.versions.extend(carriers.into_iter().map(|table| Version::new(table, Layout::Whole)));
        holding
    }

    /// The tables that an assignment at this point writes besides its own.
    pub(in crate::sql) fn carriers(
        &mut self,
        id: VariableId,
        new_table: impl Fn(&str) -> TableRef,
    ) -> Vec<TableRef> {
        let mut carriers = self.loop_carriers(id, self.all[id].declared_at, new_table);
        carriers.extend(self.all[id].follower.clone());
        carriers
    }

    fn loop_carriers(
        &mut self,
        id: VariableId,
        since: usize,
        new_table: impl Fn(&str) -> TableRef,
    ) -> Vec<TableRef> {
        let name = &self.all[id].name;
        let loops = self.regions.iter_mut().filter(|region| region.kind == RegionKind::Loop).zip(1..);
        let carrier = |(region, depth): (&mut Region, usize)| {
            let table = region.carriers.entry(id);
            table.or_insert_with(|| new_table(&format!("{name} (loop {depth})"))).clone()
        };
        loops.filter(|(region, _)| region.started_at > since).map(carrier).collect()
    }

    /// The variable holds this and nothing else.
    pub(in crate::sql) fn set(&mut self, id: VariableId, value: Holding) {
        self.log(id, Some(value.clone()));
        self.all[id].holding = Holding { settled_at: self.tick(), ..value };
    }

    /// The variable holds this besides what it held, as after an assignment to one element.
    pub(in crate::sql) fn add(&mut self, id: VariableId, value: Holding) {
        self.log(id, Some(value.clone()));
        self.all[id].holding.unite(Holding { settled_at: usize::MAX, ..value });
    }

    pub(in crate::sql) fn set_field(&mut self, id: VariableId, field: &Name, value: Holding) {
        self.log(id, None);
        self.all[id].holding.clear_field(field);
        self.add(id, value);
    }

    /// Comes before each change to the variable.
    fn log(&mut self, id: VariableId, assigned: Option<Holding>) {
        self.all[id].is_unset = false;
        self.all[id].has_had_sources |= assigned.as_ref().is_some_and(Holding::has_lineage);
        let changes =
            self.regions.last_mut().map_or(&mut self.outermost_changes, |region| &mut region.changes);
        changes.note(id, || self.all[id].holding.clone(), assigned);
    }
}
