//! Whether a name in procedural code means a variable, a function without arguments, or a column.

use sqlparser::ast::{BinaryOperator, Expr, Ident, SelectItem, Value};

use super::select_of;
use crate::sql::Capability;
use crate::sql::analyse::Planner;
use crate::sql::analyse::syntax::name_parts;
use crate::sql::plan::{ColumnLink, TableMention};
use crate::sql::routine::VariableId;
use crate::sql::script::{Embedded, Target};

/// What a routine can ask of its own run. These are values wherever no table can have them.
const STATUS_WORDS: [&str; 15] = [
    "activity_count",
    "deleting",
    "found",
    "inserting",
    "isopen",
    "notfound",
    "rowcount",
    "sql",
    "sqlcode",
    "sqlerrm",
    "sqlfound",
    "sqlnotfound",
    "sqlrowcount",
    "sqlstate",
    "updating",
];

/// What PL/SQL can ask of a collection, as in `ids.COUNT`.
const COLLECTION_METHODS: [&str; 7] = ["count", "exists", "first", "last", "limit", "next", "prior"];

fn is_marked(name: &Ident) -> bool {
    name.quote_style.is_none() && name.value.starts_with(['@', '$', ':'])
}

impl Planner<'_, '_> {
    /// What `variable.field` reads. `None` if the name is not that of a variable here.
    pub(in crate::sql::analyse) fn variable_value(&mut self, parts: &[&Ident]) -> Option<Vec<ColumnLink>> {
        let is_outside_blocks = self.session.variables.innermost().is_none();
        if is_outside_blocks && self.session.variables.is_empty() && !self.session.has_temporary_tables() {
            return self.bare_function_value(parts);
        }
        let scope = self.scope.innermost().scope;
        if let [only] = parts
            && is_marked(only)
            && let Some(table) = self.session.temporary_named(&only.value)
        {
            let scan = self.plan.add_scan(TableMention::implied(table), scope);
            return Some(vec![self.plan.add_row(scan, scope)]);
        }
        let Some((id, fields)) = self.find_variable(parts) else {
            if let Some(name) = parts.first().filter(|name| is_marked(name)) {
                self.note_outer_variable(name.value.clone());
            }
            if self.is_status(parts) || self.is_of_package(parts) {
                return Some(Vec::new());
            }
            return self.bare_function_value(parts);
        };
        if self.session.variables[id].is_type || self.may_be_column(id, parts) {
            return None;
        }
        let scanned = self.scan_variable(id, scope);
        let Some((field, inner)) = fields.split_first() else {
            return Some(self.whole_value(&scanned, scope));
        };
        if self.is_collection_method(id, field) {
            // As with `count(*)`, the value depends on the rows and on no column.
            let reader = self.frame().node;
            self.plan.nodes[reader].inputs.extend(scanned.iter().map(|&(_, scan)| scan));
            return Some(Vec::new());
        }
        let value = self.field_value(&scanned, &self.name(field), scope);
        Some(self.fields(value, inner))
    }

    /// The variable that `parts` starts with, and the fields after it. Its routine's name may stand before it.
    pub(super) fn find_variable<'p, 'i>(
        &self,
        parts: &'p [&'i Ident],
    ) -> Option<(VariableId, &'p [&'i Ident])> {
        let (first, rest) = parts.split_first()?;
        if let Some(id) = self.session.variables.find(&first.value) {
            return Some((id, rest));
        }
        let (second, rest) = rest.split_first()?;
        let id = self.session.variables.find(&second.value)?;
        let mut around =
            self.session.routines.open.iter().filter_map(|routine| routine.signature.name.last());
        // Databricks keeps variables in the schema of its temporary objects.
        let is_of_session = self.language.is_temporary_schema(&first.value);
        (is_of_session || around.any(|name| name.eq_ignore_ascii_case(&first.value))).then_some((id, rest))
    }

    /// Whether something of the query has the name too, and comes first.
    fn may_be_column(&mut self, id: VariableId, parts: &[&Ident]) -> bool {
        let first = parts[0];
        if is_marked(first) {
            return false;
        }
        let is_string = self.language.is_literal_or_variable(&first.value, first.quote_style);
        if is_string || self.is_lambda_parameter(first) || self.find_qualifier(parts, parts.len()).is_some() {
            return true;
        }
        if self.language.has(Capability::VariablesHideColumns) {
            return false;
        }
        let is_hidden = self.routine.hidden_variables.contains(&id);
        let yields = (is_hidden || self.session.variables[id].yields_to_columns) && parts.len() == 1;
        self.is_known_column(first) || self.is_earlier_item(first) || (yields && self.has_unknown_columns())
    }

    /// `package.constant`. A column's value that is put there is a gap of the statement that puts it.
    fn is_of_package(&mut self, parts: &[&Ident]) -> bool {
        let [package, name] = parts else { return false };
        if !self.language.has(Capability::PackageVariables) || self.find_entry(&[package]).is_some() {
            return false;
        }
        let variables = self.session.routines.variables_of(&[package.value.to_lowercase()]);
        variables.contains(&name.value.to_lowercase().as_str())
    }

    fn is_status(&mut self, parts: &[&Ident]) -> bool {
        let Some(first) = parts.first().filter(|_| self.session.variables.innermost().is_some()) else {
            return false;
        };
        let word = first.value.to_ascii_lowercase();
        let is_of_trigger = word.starts_with("tg_") && self.session.variables.find("new").is_some();
        let is_of_error = matches!(word.as_str(), "sqlcode" | "sqlerrm" | "sqlstate");
        let has_no_tables = self.scope.frames.iter().all(|frame| frame.entries.is_empty());
        (is_of_trigger || is_of_error || (has_no_tables && STATUS_WORDS.contains(&word.as_str())))
            && !self.is_known_column(first)
    }

    fn is_collection_method(&self, id: VariableId, field: &Ident) -> bool {
        let variable = &self.session.variables[id];
        self.language.has(Capability::RoundSubscripts)
            && !variable.is_record
            && variable.row_of.is_empty()
            && !variable.fields.contains(&self.name(field))
            && COLLECTION_METHODS.iter().any(|method| field.value.eq_ignore_ascii_case(method))
    }

    /// The variable that the expression may be, and no more than that.
    fn whole_variable(&self, expression: &Expr) -> Option<VariableId> {
        if let Expr::Value(literal) = expression
            && let Value::Placeholder(name) = &literal.value
        {
            return self.session.variables.find(name);
        }
        let parts = name_parts(expression)?;
        self.find_variable(&parts).filter(|(_, fields)| fields.is_empty()).map(|(id, _)| id)
    }

    fn hide_variable(&mut self, id: VariableId) {
        self.plan.spend(self.routine.hidden_variables.len() / 16);
        if !self.routine.hidden_variables.contains(&id) {
            self.routine.hidden_variables.push(id);
        }
    }

    /// Nobody compares a variable with itself, so in `id = $1` and `id = refresh.id` the first is a column.
    pub(in crate::sql::analyse) fn note_self_comparisons(&mut self, condition: &Expr) {
        if self.session.variables.is_empty() {
            return;
        }
        let mut pending = vec![condition];
        while let Some(part) = pending.pop() {
            let Expr::BinaryOp { left, op, right } = part else { continue };
            if matches!(op, BinaryOperator::And | BinaryOperator::Or) {
                pending.extend([&**left, &**right]);
            } else if *op == BinaryOperator::Eq
                && let Some(id) = self.whole_variable(left)
                && self.whole_variable(right) == Some(id)
            {
                self.hide_variable(id);
            }
        }
    }

    /// In `SELECT amount INTO amount`, and in `SELECT sum(amount) INTO amount` while that has no value, the first
    /// is a column.
    pub(super) fn note_namesakes_of_targets(&mut self, targets: &[Target], value: &Embedded) {
        let items = select_of(value).map_or(&[][..], |select| &select.projection);
        for (at, target) in targets.iter().enumerate() {
            let [name] = &target.path[..] else { continue };
            let Some(id) = self.session.variables.find(&name.value) else { continue };
            let is_own_value = matches!(
                items.get(at),
                Some(SelectItem::UnnamedExpr(item)) if self.whole_variable(item) == Some(id)
            );
            let variables = &self.session.variables;
            let is_empty =
                variables[id].is_unset && variables.settled(id).is_some() && !variables.outlives_routine(id);
            if is_own_value || is_empty {
                self.hide_variable(id);
            }
        }
    }
}
