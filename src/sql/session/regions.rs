//! What the start and the end of a branch, a loop or a routine do to a session.

use std::mem;
use std::sync::Arc;

use foldhash::HashSet;

use super::{NameDefaults, Session, TemporaryTables};
use crate::registry::{EndpointKind, Spelling};
use crate::sql::plan::TableRef;
use crate::sql::routine::{Destination, OpenRoutine, OuterName, RegionKind};
use crate::sql::{Capability, Name};

/// What a region puts back at its end.
pub(super) struct Region {
    pub kind: RegionKind,
    /// The ordinal of the first statement in the innermost region that may not run. It is 0 if there is none.
    branch_start: usize,
    defaults: Option<NameDefaults>,
    /// Of a routine: those of the code around it, which it can read.
    pub temporary: Option<TemporaryTables>,
    /// The older temporary tables that it has erased. Of a choice, those that all its arms so far have, if it has any.
    pub erased: Option<HashSet<Arc<str>>>,
}

impl Session<'_> {
    pub(in crate::sql) fn enter(&mut self, kind: RegionKind) {
        let is_routine = kind == RegionKind::Routine;
        let keeps_settings =
            is_routine || (kind == RegionKind::Dynamic && self.language.has(Capability::BlocksHaveNoScope));
        let branch_start = match kind {
            RegionKind::Arm | RegionKind::Loop | RegionKind::Handler => self.statement_count,
            RegionKind::Routine => 0,
            RegionKind::Block | RegionKind::Choice | RegionKind::Dynamic => self.branch_start(),
        };
        self.regions.push(Region {
            kind,
            erased: None,
            branch_start,
            defaults: keeps_settings.then(|| self.defaults.clone()),
            temporary: is_routine.then(|| mem::take(&mut self.temporary)),
        });
        self.variables.enter(kind);
    }

    pub(in crate::sql) fn leave(&mut self) {
        let Some(Region { kind, defaults, temporary, erased, .. }) = self.regions.pop() else { return };
        self.end_erasures(kind, erased.unwrap_or_default());
        if let Some(defaults) = defaults {
            self.defaults = defaults;
        }
        if let Some(temporary) = temporary {
            self.left_by_routines.extend(mem::replace(&mut self.temporary, temporary).into_keys());
        }
        self.variables.leave();
    }

    pub(super) fn branch_start(&self) -> usize {
        self.regions.last().map_or(0, |region| region.branch_start)
    }

    /// Whether the present statement may not run, though the one that first made the table has.
    pub(in crate::sql) fn may_spare(&self, table: &TableRef) -> bool {
        let own = table.name.last().and_then(|last| self.temporary.get(&last.key));
        let since = own.filter(|_| !table.is_lasting()).map(|temporary| temporary.since);
        since.unwrap_or(0) < self.branch_start()
    }

    /// Whether a table that is not known may be a temporary one that another routine has made.
    pub(in crate::sql) fn may_be_of_other_routine(&self, table: &TableRef) -> bool {
        let is_marked = table.has_prefix("#") && !table.has_prefix("##") && !self.routines.open.is_empty();
        let is_left = table.name.last().is_some_and(|last| self.left_by_routines.contains(&last.key));
        table.is_lasting() && (is_marked || (is_left && table.definition.is_none()))
    }

    /// Makes the tables of variables, which belong to the present statement.
    pub(in crate::sql) fn table_maker(&self) -> impl Fn(&str) -> TableRef + use<> {
        let dialect = self.language.dialect;
        let home = self.scoped_home(EndpointKind::TempTable);
        move |name| TableRef {
            home,
            ..TableRef::lasting(Name::table(dialect, &[Spelling::quoted(name)]), EndpointKind::TempTable)
        }
    }

    /// The temporary table that has this one word for its name.
    pub(in crate::sql) fn temporary_named(&mut self, name: &str) -> Option<TableRef> {
        if self.temporary.is_empty() {
            return None;
        }
        let parts = [Spelling::bare(name)];
        self.temporary_table(&parts, &Name::table(self.language.dialect, &parts))
    }

    /// A variable is declared anew, in a later batch.
    pub(in crate::sql) fn forget_table_variable(&mut self, name: &str) {
        if let Some(last) = Name::table(self.language.dialect, &[Spelling::bare(name)]).last() {
            self.temporary.remove(&last.key);
        }
    }

    /// The caller gets what the OUT parameters hold here. `is_end` is false at RETURN NEXT.
    pub(in crate::sql) fn offer_outputs(&mut self, is_end: bool) {
        let new_table = self.table_maker();
        let Some(routine) = self.routines.open.last_mut() else { return };
        let column = Name::column(self.language.dialect, Spelling::bare("value"));
        for output in &mut routine.outputs {
            // A function that returns a set gives no row at its end.
            if is_end && routine.gives_rows && output.rows == Destination::Rows {
                continue;
            }
            for table in self.variables.given_back(output.id, &new_table) {
                routine.outlets.extend(output.offer(table, &column));
            }
        }
    }

    /// Whether a routine that is called here finds something of this script under the name.
    pub(in crate::sql) fn lends(&self, name: &OuterName) -> bool {
        match name {
            OuterName::Table(key) => self.temporary.contains_key(key),
            OuterName::Variable(name) => {
                self.variables.find(name).is_some_and(|id| self.variables.has_lineage(id))
            }
        }
    }

    /// Gives the innermost routine, with what its variables hold for the caller at its end.
    pub(in crate::sql) fn close_routine(&mut self) -> Option<OpenRoutine> {
        if !self.variables.has_returned() {
            self.offer_outputs(true);
        }
        let mut routine = self.routines.open.pop()?;
        if let Some(table) = routine.returned_table.take().and_then(|name| self.temporary_named(&name)) {
            let columns = table.definition.as_ref().map(|known| known.column_names()).unwrap_or_default();
            routine.offer_rows(table, columns, false);
        }
        Some(routine)
    }
}
