//! The heading of a routine: its parameters, and a trigger's rows.

use sqlparser::ast::{Ident, ObjectName};

use crate::json::Quoted;
use crate::registry::{Basis, Spelling};
use crate::sql::analyse::Planner;
use crate::sql::analyse::syntax::parts_of;
use crate::sql::catalog::Definition;
use crate::sql::plan::{TableMention, TableRef};
use crate::sql::routine::{
    Destination, Holding, Layout, OpenRoutine, OutputVariable, RoutineName, Signature, Slot, TriggerUse,
    Variable, VariableId, Version,
};
use crate::sql::script::{Mode, Parameter, Returns, Routine, RoutineKind, StatementError, Trigger};
use crate::sql::{Capability, Name};

/// BigQuery may have a whole path in one pair of backticks.
pub(super) fn routine_name<'i>(parts: impl IntoIterator<Item = &'i Ident>) -> RoutineName {
    let words = parts.into_iter().flat_map(|part| part.value.split('.'));
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

impl Planner<'_, '_> {
    /// The name after the default schema and catalog.
    pub(super) fn completed_name(&self, written: &[String]) -> RoutineName {
        let parts: Vec<_> = written.iter().map(|part| Spelling::bare(part)).collect();
        let completed = self.session.defaults.complete(self.language.dialect, &parts);
        completed.iter().map(|part| part.text.to_lowercase()).collect()
    }

    pub(super) fn routine_heading(&mut self, routine: &Routine) {
        let Routine { kind, name, is_temporary, parameters, returns, has_body } = routine;
        let written = routine_name(parts_of(name));
        let name = match self.session.routines.open.last() {
            Some(outer) if outer.is_package => [outer.signature.name.clone(), written].concat(),
            _ if *is_temporary => written,
            _ => self.completed_name(&written),
        };
        let is_function = matches!(kind, RoutineKind::Function) && !matches!(returns, Returns::Trigger);
        let signature = Signature {
            name: name.clone(),
            is_function,
            is_temporary: *is_temporary,
            ..Signature::default()
        };
        let mut open = OpenRoutine {
            signature,
            first_statement: self.session.statement(),
            is_callable: *has_body && (is_function || matches!(kind, RoutineKind::Procedure)),
            has_body: *has_body,
            is_package: matches!(kind, RoutineKind::Package),
            gives_rows: matches!(returns, Returns::Table { .. }),
            ..OpenRoutine::default()
        };
        if open.is_package && *has_body {
            for variable in self.session.routines.variables_of(&name) {
                self.add_variable(Variable::named(variable));
            }
        }
        for parameter in parameters {
            self.add_parameter(&mut open, parameter);
        }
        match returns {
            Returns::Table { variable, columns } => {
                open.returned_table = variable.as_ref().map(|name| name.value.clone());
                for column in columns {
                    self.add_returned_column(&mut open, column, None);
                }
            }
            Returns::Trigger => self.bind_triggers_of(&mut open, &name),
            Returns::Nothing | Returns::Value => {}
        }
        if let RoutineKind::Trigger(trigger) = kind {
            self.bind_trigger(&mut open, trigger);
        }
        self.session.routines.open.push(open);
    }

    fn add_parameter(&mut self, routine: &mut OpenRoutine, parameter: &Parameter) {
        let position = routine.signature.parameters.len();
        let number = format!("${}", position + 1);
        let name = parameter.name.clone().unwrap_or_else(|| Ident::new(&number));
        let is_function = routine.signature.is_function;
        let is_result = parameter.mode != Mode::In
            && is_function
            && self.language.has(Capability::OutParametersAreColumns);
        if is_result && parameter.mode == Mode::Out {
            return self.add_returned_column(routine, &name, None);
        }
        let is_output = parameter.mode != Mode::In && !is_result;
        let slot_name = parameter.name.as_ref().map(|name| name.value.to_lowercase());
        routine.signature.parameters.push(Slot { name: slot_name, is_output });

        let table = self.session.table_maker()(&name.value);
        if parameter.is_table {
            self.session.define(&table, Definition::open(table.name.clone(), Basis::Usage));
            return routine.inlets.push((table, 0));
        }
        routine.inlets.push((table.clone(), 1));
        // Where statements mark their variables, the body of a function in SQL still has bare ones.
        let id = self.add_variable(if is_function {
            Variable::named(&name.value)
        } else {
            self.local_variable(&name)
        });
        if !self.language.has(Capability::DollarOrdinals) {
            self.session.variables.bind(&number, id, false);
        }
        if parameter.mode != Mode::Out || name.value.starts_with('@') {
            self.session.variables.set(id, Holding::of(vec![Version::new(table, Layout::Whole)]));
        } else {
            self.session.variables[id].is_unset = true;
        }
        if is_result {
            self.add_returned_column(routine, &name, Some(id));
        } else if is_output {
            self.follow_to_caller(
                routine,
                id,
                Destination::Argument(position),
                Destination::ArgumentRows(position),
            );
        }
    }

    /// In PL/pgSQL, a column of the result is also a variable.
    fn add_returned_column(&mut self, routine: &mut OpenRoutine, name: &Ident, variable: Option<VariableId>) {
        let position = routine.signature.columns.len();
        routine.signature.columns.push(self.name(name));
        if self.language.has(Capability::OutParametersAreColumns) {
            let id = variable.unwrap_or_else(|| {
                // An input of the same name is meant in a function in SQL.
                let is_taken = self
                    .session
                    .variables
                    .find(&name.value)
                    .is_some_and(|id| !self.session.variables.outlives_routine(id));
                let mut column = Variable::named(&name.value);
                column.yields_to_columns = true;
                if is_taken { self.session.variables.create(column) } else { self.add_variable(column) }
            });
            self.follow_to_caller(routine, id, Destination::Column(position), Destination::Rows);
        }
    }

    /// What the variable holds at the end leaves the routine.
    fn follow_to_caller(
        &mut self,
        routine: &mut OpenRoutine,
        id: VariableId,
        value: Destination,
        rows: Destination,
    ) {
        let table = self.session.table_maker()(&format!("{} (returned)", self.session.variables[id].name));
        self.session.variables[id].follower = Some(table);
        routine.outputs.push(OutputVariable::new(id, value, rows));
    }

    fn table_of_trigger(&mut self, name: &ObjectName) -> TableRef {
        self.table(&parts_of(name)).table
    }

    fn bind_trigger(&mut self, routine: &mut OpenRoutine, trigger: &Trigger) {
        let Trigger { table: Some(table), new_names, old_names, function } = trigger else { return };
        let table = self.table_of_trigger(table);
        let listed = new_names.iter().chain(old_names).map(|name| name.value.to_lowercase());
        if let Some(function) = function {
            let function = routine_name(parts_of(function));
            let transition_tables = listed.clone().collect();
            let trigger = TriggerUse { function, table: table.name.clone(), transition_tables };
            self.session.routines.record.triggers.push(trigger);
        }
        let (rows, tables) = match self.language.has(Capability::TriggersHaveTables) {
            true => ([].as_slice(), ["inserted", "deleted"].as_slice()),
            false => (["new", "old"].as_slice(), [].as_slice()),
        };
        for name in rows.iter().map(ToString::to_string).chain(listed.clone()) {
            self.add_row_variable(&name, vec![table.clone()]);
        }
        let names = tables.iter().map(ToString::to_string).chain(listed);
        routine.changed_rows.extend(names.map(|name| (name, table.clone())));
    }

    /// A function has the rows of every trigger that names it.
    fn bind_triggers_of(&mut self, routine: &mut OpenRoutine, function: &[String]) {
        let mut tables: Vec<TableRef> = Vec::new();
        for trigger in self.session.routines.triggers_of(function) {
            let table = self.session.table(&trigger.table.iter().map(Name::spelling).collect::<Vec<_>>());
            routine
                .changed_rows
                .extend(trigger.transition_tables.iter().map(|name| (name.clone(), table.clone())));
            if !tables.iter().any(|other| other.is_same(&table)) {
                tables.push(table);
            }
        }
        self.add_row_variable("new", tables.clone());
        self.add_row_variable("old", tables);
    }

    fn add_row_variable(&mut self, name: &str, tables: Vec<TableRef>) {
        let mut variable = Variable::named(name);
        variable.lacks_table = tables.is_empty();
        variable.row_of = tables;
        self.add_variable(variable);
    }

    pub(in crate::sql::analyse) fn is_changed_table(&self, parts: &[&Ident]) -> bool {
        let mut known =
            self.session.routines.open.last().into_iter().flat_map(|routine| &routine.changed_rows);
        parts.len() == 1 && known.any(|(name, _)| name.eq_ignore_ascii_case(&parts[0].value))
    }

    /// The table that `inserted` or a name from REFERENCING stands for.
    pub(in crate::sql::analyse) fn changed_table(&mut self, parts: &[&Ident]) -> Option<TableMention> {
        let [only] = parts else { return None };
        let known = &self.session.routines.open.last()?.changed_rows;
        let mut tables = known.iter().filter(|(name, _)| name.eq_ignore_ascii_case(&only.value));
        let table = tables.next()?.1.clone();
        if tables.any(|(_, other)| !other.is_same(&table)) {
            self.unsupported("A transition table that stands for several tables");
        }
        Some(TableMention { table, bytes: self.source.bytes_of(parts) })
    }

    pub(super) fn foreign_body(&mut self, language: &str) -> StatementError {
        if let Some(routine) = self.session.routines.open.last_mut() {
            routine.is_foreign = true;
        }
        let message = format!(
            "The body is in {} and not in SQL, so any data that it moves is missing.",
            Quoted(language)
        );
        StatementError::not_analysed(self.bytes.start, message)
    }
}
