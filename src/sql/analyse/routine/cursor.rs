//! Cursors. A query is analysed where it is declared, and in most dialects gets its variables where it is opened.

use sqlparser::ast::Ident;

use super::{Outcome, StepContext, select_of, target_named};
use crate::diagnostic::DiagnosticCode;
use crate::json::Quoted;
use crate::registry::{Operator, WriteMode};
use crate::sql::analyse::Planner;
use crate::sql::plan::{NodeId, PlanColumn, TableMention, TableRef};
use crate::sql::routine::{Cursor, Layout, Opening, RegionKind, Variable, VariableId, Version};
use crate::sql::script::{Argument, Parameter, Rows};

impl<'s> Planner<'s, '_> {
    pub(super) fn declare_cursor(
        &mut self,
        id: VariableId,
        parameters: &[Parameter],
        rows: &'s Rows,
        binds_at_once: bool,
        context: &StepContext,
    ) -> Outcome<()> {
        self.session.variables.enter(RegionKind::Block);
        let names = parameters.iter().filter_map(|parameter| parameter.name.as_ref());
        let parameters = names.map(|name| self.add_variable(Variable::named(&name.value))).collect();
        self.routine.bindings = (!binds_at_once).then(Vec::new);
        let rows = self.rows(rows, context);
        let bindings = self.routine.bindings.take().unwrap_or_default();
        self.session.variables.leave();
        self.session.variables[id].cursor = Cursor { parameters, bindings, ..Cursor::default() };

        let rows = rows?;
        if !self.plan.is_open(rows) {
            let columns = self.columns_of_query(rows);
            self.session.variables[id].fields = columns.into_iter().map(|column| column.name).collect();
        }
        self.fill_cursor(id, rows);
        Ok(())
    }

    /// Follows the declaration of a cursor, which reads its tables only when it is opened.
    pub(super) fn note_tables_of_cursor(&mut self, id: VariableId) {
        let named = self.scanned_tables().filter(|mention| mention.bytes.is_some());
        self.session.variables[id].cursor.tables = named.map(|mention| mention.table.clone()).collect();
    }

    fn scanned_tables(&self) -> impl Iterator<Item = &TableMention> {
        self.plan.nodes.iter().filter(|node| node.op == Operator::Scan).filter_map(|node| node.table.as_ref())
    }

    /// In a query that gets its variables at OPEN, what stands for this one.
    pub(super) fn value_at_opening(&mut self, id: VariableId) -> Option<Version> {
        let variable = &self.session.variables[id];
        let bindings = self.routine.bindings.as_mut().filter(|_| variable.row_of.is_empty())?;
        self.plan.spend(bindings.len() / 16);
        let table = self.session.table_maker()(&format!("{} (opened)", variable.name));
        if bindings.iter().all(|(other, _)| *other != id) {
            bindings.push((id, table.clone()));
        }
        Some(Version::new(table, self.session.variables.record_layout(id).unwrap_or(Layout::Whole)))
    }

    fn fill_cursor(&mut self, id: VariableId, rows: NodeId) {
        let value = self.rows_as_value(rows, &[]);
        let holding = self.store_rows(id, value);
        self.session.variables.set(id, holding);
    }

    pub(super) fn open(
        &mut self,
        name: &Ident,
        arguments: &'s [Argument],
        rows: Option<&'s Rows>,
        context: &StepContext,
    ) -> Outcome<()> {
        if let Some(rows) = rows {
            let rows = self.rows(rows, context)?;
            let id = self.target_variable(&target_named(name));
            self.session.variables[id].cursor = Cursor::default();
            self.fill_cursor(id, rows);
        }
        let id = self.session.variables.find(&name.value);
        let cursor = id.map(|id| self.session.variables[id].cursor.clone()).unwrap_or_default();
        self.pass_to_cursor(&cursor, arguments)?;
        for (variable, table) in &cursor.bindings {
            if !cursor.parameters.contains(variable) {
                self.bind_variable(*variable, table);
            }
        }
        if let Some(id) = id.filter(|_| !cursor.bindings.is_empty()) {
            self.note_opening(id, arguments);
        }
        if let Some(table) = cursor.tables.iter().find(|table| self.session.is_superseded(table)) {
            let message = format!(
                "The temporary table {} is made or filled after the cursor {} is declared, so sources may be missing.",
                Quoted(table.name.last().map_or("", |last| &last.text)),
                Quoted(&name.value)
            );
            self.plan.notes.add(DiagnosticCode::Unsupported, None, message);
        }
        Ok(())
    }

    fn pass_to_cursor(&mut self, cursor: &Cursor, arguments: &'s [Argument]) -> Outcome<()> {
        for (position, argument) in arguments.iter().enumerate() {
            let rows = self.embedded_rows(&argument.value)?;
            let parameter = match &argument.name {
                Some(name) => (cursor.parameters.iter())
                    .find(|&&id| self.session.variables[id].name.eq_ignore_ascii_case(&name.value)),
                None => cursor.parameters.get(position),
            };
            if !self.reads_a_table() {
                continue;
            }
            if parameter.is_none() {
                self.unsupported("What a cursor does with its argument");
            } else if let Some((_, table)) = cursor.bindings.iter().find(|(id, _)| Some(id) == parameter) {
                let value = self.record_of(rows, &[]);
                self.write_value(table, WriteMode::Append, &value);
            }
        }
        Ok(())
    }

    /// Writes what the variable holds here to the table that a cursor's query reads for it.
    fn bind_variable(&mut self, id: VariableId, table: &TableRef) {
        let scope = self.step_scope();
        let scanned = self.scan_variable(id, scope);
        if scanned.is_empty() {
            return;
        }
        let links = self.whole_value(&scanned, scope);
        let rows = self.plan.add_node(Operator::Project, scope);
        self.plan.add_column(rows, PlanColumn::new(None, links));
        let value = self.record_of(rows, &[]);
        self.write_value(table, WriteMode::Append, &value);
    }

    /// The query is analysed once, so the rows of each OPEN have the sources of all.
    fn note_opening(&mut self, id: VariableId, arguments: &[Argument]) {
        let written = arguments.iter().filter_map(|argument| select_of(&argument.value));
        let opening = Opening {
            tables: self.scanned_tables().map(|mention| mention.table.clone()).collect(),
            arguments: written.map(ToString::to_string).collect(),
        };
        let variable = &mut self.session.variables[id];
        let first = variable.cursor.first_opening.get_or_insert_with(|| opening.clone());
        if !first.has_same_sources(&opening) {
            let message = format!(
                "The cursor {} is opened with several values, and all of them count for its rows each time.",
                Quoted(&variable.name)
            );
            self.plan.notes.add(DiagnosticCode::Unsupported, None, message);
        }
    }

    pub(super) fn cursor_rows(&mut self, cursor: &Ident) -> NodeId {
        let scope = self.step_scope();
        let id = self.session.variables.find(&cursor.value);
        let scanned = id.map(|id| self.scan_variable(id, scope)).unwrap_or_default();
        let rows = self.variable_rows(&scanned, scope);
        if self.plan.output_columns(rows).is_empty() && self.plan.table_of_unknown_columns(rows).is_none() {
            self.unsupported(&format!("The query of the cursor {}", Quoted(&cursor.value)));
        }
        rows
    }
}
