//! What a call of a routine does: its statements, with all its variables and temporary tables folded away.

mod fold;

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;

use self::fold::{Fold, ScopedKey, scoped_key};
use super::{RoutineName, VariableId};
use crate::diagnostic::DiagnosticCode;
use crate::registry::{Coverage, EndpointKind, Role};
use crate::sql::Name;
use crate::sql::plan::{AnalysedStatement, Doubt, TableHome, TableRef};

/// What a caller sees of a routine's heading.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::sql) struct Signature {
    pub name: RoutineName,
    pub is_function: bool,
    pub is_temporary: bool,
    pub parameters: Vec<Slot>,
    /// Those of the rows that it gives. A function that gives one value has none.
    pub columns: Vec<Name>,
    /// Its rows have further columns that are not known.
    pub is_open: bool,
}

/// The place of one argument.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::sql) struct Slot {
    /// In lower case.
    pub name: Option<String>,
    pub is_output: bool,
}

/// What a routine uses and does not own, so that it may be its caller's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::sql) enum OuterName {
    /// The key of a table that is not known.
    Table(Arc<str>),
    Variable(String),
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::sql) struct Summary {
    pub outer_names: BTreeSet<OuterName>,
    pub signature: Signature,
    pub flows: Vec<RoutineFlow>,
    /// One of its statements is not COMPLETE.
    pub has_gap: bool,
    /// Whatever its gaps, it has nothing but its arguments to make its value from.
    is_self_contained: bool,
    /// Its body is in another language.
    pub is_foreign: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::sql) struct RoutineFlow {
    pub origin: Origin,
    pub destination: Destination,
    pub role: Role,
    pub doubt: Doubt,
}

/// A lasting table, or a column of it with any fields.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::sql) struct Stored {
    table: Vec<Name>,
    kind: EndpointKind,
    pub path: Vec<Name>,
}

impl Stored {
    fn new(table: &TableRef, path: &[Name]) -> Self {
        let is_file = table.home == TableHome::Lasting(EndpointKind::File);
        let kind = if is_file { EndpointKind::File } else { EndpointKind::Relation };
        Self { table: table.name.clone(), kind, path: path.to_vec() }
    }

    pub(in crate::sql) fn table(&self) -> TableRef {
        TableRef::lasting(self.table.clone(), self.kind)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::sql) enum Origin {
    /// By its position, with the fields that are taken from it.
    Argument(usize, Vec<Name>),
    Stored(Stored),
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::sql) enum Destination {
    /// That of `RETURN x`.
    Value,
    /// Of the rows that are returned, by its position.
    Column(usize),
    /// What decides which rows are returned.
    Rows,
    /// The value of the OUT parameter at this position.
    Argument(usize),
    /// What decides the row that this value is taken from.
    ArgumentRows(usize),
    /// Only what comes from an argument: the routine's own statements show the rest.
    Stored(Stored),
    /// The routine tests or prints it. This too is only for what comes from an argument.
    Condition,
}

/// A variable whose value the caller gets: an OUT parameter, or a column of a function in PL/pgSQL.
pub(in crate::sql) struct OutputVariable {
    pub id: VariableId,
    pub value: Destination,
    pub rows: Destination,
    /// The tables that are outlets for it already.
    offered: HashSet<ScopedKey>,
}

impl OutputVariable {
    pub(in crate::sql) fn new(id: VariableId, value: Destination, rows: Destination) -> Self {
        Self { id, value, rows, offered: HashSet::default() }
    }

    /// The outlets for one value that it may hold, unless that is offered already. `column` has the value.
    pub(in crate::sql) fn offer(&mut self, table: TableRef, column: &Name) -> Vec<Outlet> {
        if !scoped_key(&table).is_some_and(|key| self.offered.insert(key)) {
            return Vec::new();
        }
        vec![
            Outlet { table: table.clone(), path: vec![column.clone()], destination: self.value.clone() },
            Outlet { table, path: Vec::new(), destination: self.rows.clone() },
        ]
    }
}

/// A scoped table, or a column of one, whose content leaves the routine.
pub(in crate::sql) struct Outlet {
    pub table: TableRef,
    pub path: Vec<Name>,
    pub destination: Destination,
}

/// A routine whose statements are being analysed.
#[derive(Default)]
pub(in crate::sql) struct OpenRoutine {
    pub signature: Signature,
    /// The ordinal of its heading.
    pub first_statement: usize,
    /// False for a package, a trigger, a task and a mere declaration.
    pub is_callable: bool,
    pub is_foreign: bool,
    pub is_package: bool,
    pub has_body: bool,
    /// It is a function that returns a table.
    pub gives_rows: bool,
    pub outputs: Vec<OutputVariable>,
    /// For each argument, its table, and how many names of a path there stand before the argument's fields.
    pub inlets: Vec<(TableRef, usize)>,
    pub outlets: Vec<Outlet>,
    /// The `@t` of `RETURNS @t TABLE`.
    pub returned_table: Option<String>,
    pub outer_names: BTreeSet<OuterName>,
    /// What `FROM inserted` reads.
    pub changed_rows: Vec<(String, TableRef)>,
}

/// Whether the statement reads nothing but variables, and is in doubt only about their fields.
fn stays_within_routine(statement: &AnalysedStatement) -> bool {
    use DiagnosticCode::{AmbiguousColumn, UnknownColumns, UnresolvedColumn};
    let mut tables = statement.plan.nodes.iter().filter_map(|node| node.table.as_ref());
    let mut notes = statement.plan.notes.all().iter();
    tables.all(|mention| !mention.table.is_lasting())
        && notes.all(|note| matches!(note.code, AmbiguousColumn | UnknownColumns | UnresolvedColumn))
}

impl OpenRoutine {
    /// The caller gets these columns of the table, by position.
    pub(in crate::sql) fn offer_rows(&mut self, table: TableRef, columns: Vec<Name>, is_open: bool) {
        for (position, column) in columns.iter().enumerate() {
            let destination = Destination::Column(position);
            self.outlets.push(Outlet { table: table.clone(), path: vec![column.clone()], destination });
        }
        self.outlets.push(Outlet { table, path: Vec::new(), destination: Destination::Rows });
        if self.signature.columns.is_empty() {
            self.signature.columns = columns;
            self.signature.is_open |= is_open;
        }
    }

    /// `statements` are all those of the script so far.
    pub(in crate::sql) fn summarise(self, statements: &[AnalysedStatement]) -> Summary {
        let own = statements.get(self.first_statement..).unwrap_or_default();
        let mut fold = Fold::new(&self, own);
        fold.follow_outlets(&self.outlets);
        fold.follow_arguments();
        if self.signature.is_function {
            fold.drop_conditions_of_used_arguments();
        }
        let has_gap = fold.is_spent()
            || fold.has_left_routine
            || own.iter().any(|each| each.coverage != Coverage::Complete);
        let is_self_contained = !fold.has_left_routine && own.iter().all(stays_within_routine);
        let flows = fold.flows;
        let Self { signature, outer_names, is_foreign, .. } = self;
        Summary { outer_names, signature, flows, has_gap, is_self_contained, is_foreign }
    }
}

impl Summary {
    /// Whether it makes what it returns from its arguments, and touches no table.
    pub(in crate::sql) fn is_pure(&self) -> bool {
        self.flows.iter().all(|flow| {
            matches!(flow.origin, Origin::Argument(..))
                && matches!(flow.destination, Destination::Value | Destination::Column(_) | Destination::Rows)
        })
    }

    /// Whether an expression can take it like a function that is not known: as made from all its arguments.
    pub(in crate::sql) fn is_plain(&self) -> bool {
        let makes_value =
            |flow: &&RoutineFlow| flow.role.is_direct() || flow.destination == Destination::Rows;
        let used: HashSet<usize> = (self.flows.iter().filter(makes_value))
            .filter_map(
                |flow| if let Origin::Argument(position, _) = flow.origin { Some(position) } else { None },
            )
            .collect();
        let uses_all = used.len() == self.signature.parameters.len();
        let is_formula = if self.has_gap { self.is_self_contained } else { uses_all };
        !self.signature.is_function
            || self.is_foreign
            || (is_formula && self.is_pure() && self.outer_names.is_empty())
    }
}
