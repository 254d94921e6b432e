//! The declarations of variables and types.

use std::sync::Arc;

use sqlparser::ast::{Ident, ObjectName};

use super::{Outcome, StepContext, target_named};
use crate::sql::analyse::Planner;
use crate::sql::analyse::syntax::{parts_of, spelling};
use crate::sql::routine::{Holding, Layout, RecordLayout, Variable, VariableId, Version};
use crate::sql::script::Declared;
use crate::sql::{Capability, Name};

impl<'s> Planner<'s, '_> {
    pub(super) fn local_variable(&self, name: &Ident) -> Variable {
        let mut variable = Variable::named(&name.value);
        variable.yields_to_columns = self.language.has(Capability::ColonMarksVariables);
        variable
    }

    pub(super) fn add_variable(&mut self, variable: Variable) -> VariableId {
        let name = variable.name.clone();
        let id = self.session.variables.create(variable);
        self.session.variables.bind(&name, id, self.language.has(Capability::BlocksHaveNoScope));
        id
    }

    pub(super) fn declare(
        &mut self,
        name: &Ident,
        declared: &'s Declared,
        context: &StepContext,
    ) -> Outcome<()> {
        let mut variable = self.local_variable(name);
        if name.value.starts_with('@') {
            self.session.forget_table_variable(&name.value);
        }
        if let Declared::Value { .. } | Declared::Record { .. } = declared {
            self.session.routines.note_variable(&name.value);
        }
        match declared {
            Declared::Value { type_name, default } => {
                variable.fields =
                    type_name.as_ref().map(|name| self.fields_of_type(name)).unwrap_or_default();
                variable.is_unset = true;
                // The default may name an outer variable of the same name.
                let rows = default
                    .as_ref()
                    .map(|value| (self.session.variables.constant_of_part(value), self.embedded_rows(value)));
                self.add_typed_variable(variable);
                if let Some((constant, rows)) = rows {
                    self.assign_rows(&[target_named(name)], rows?, constant);
                }
            }
            Declared::Record { like } => {
                variable.is_record = true;
                variable.fields = like.as_ref().map(|name| self.fields_of_row(name)).unwrap_or_default();
                self.add_typed_variable(variable);
            }
            Declared::RecordType { fields, like } => {
                variable.is_type = true;
                variable.fields = match like {
                    Some(name) => self.fields_of_row(name),
                    None => fields.iter().map(|field| self.name(field)).collect(),
                };
                self.add_variable(variable);
            }
            Declared::Table(create) => _ = self.embedded_statement(create)?,
            Declared::Cursor { parameters, rows } => {
                let id = self.add_variable(variable);
                if let Some(rows) = rows {
                    let binds_at_once = self.language.has(Capability::CursorsBindWhenDeclared);
                    self.declare_cursor(id, parameters, rows, binds_at_once, context)?;
                    self.note_tables_of_cursor(id);
                }
            }
            Declared::ResultSet(rows) => {
                let id = self.add_variable(variable);
                if let Some(rows) = rows {
                    self.declare_cursor(id, &[], rows, true, context)?;
                }
            }
        }
        Ok(())
    }

    /// A record starts as an empty table, which gives the order of its fields.
    fn add_typed_variable(&mut self, variable: Variable) {
        let fields = variable.fields.clone();
        let table = self.session.table_maker()(&format!("{} (empty)", variable.name));
        let id = self.add_variable(variable);
        if fields.len() > 1 {
            let layout = Layout::Record(Arc::new(RecordLayout { fields, is_open: false, rest: None }));
            let blank = Version { is_blank: true, ..Version::new(table, layout) };
            self.session.variables.set(id, Holding::of(vec![blank]));
        }
    }

    fn fields_of_type(&self, name: &ObjectName) -> Vec<Name> {
        let declared = parts_of(name).last().and_then(|last| self.session.variables.find(&last.value));
        declared.map(|id| self.session.variables[id].fields.clone()).unwrap_or_default()
    }

    /// Of `t%ROWTYPE` or `cursor%ROWTYPE`.
    fn fields_of_row(&mut self, name: &ObjectName) -> Vec<Name> {
        let parts = parts_of(name);
        if self.find_variable(&parts).is_some() {
            return self.fields_of_type(name);
        }
        let table = self.session.table(&parts.into_iter().map(spelling).collect::<Vec<_>>());
        table.definition.filter(|known| !known.is_open).map(|known| known.column_names()).unwrap_or_default()
    }
}
