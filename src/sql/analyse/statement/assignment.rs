//! SET, in UPDATE, MERGE and the update of an upsert.

use std::sync::Arc;

use foldhash::HashMap;
use sqlparser::ast::{Assignment, AssignmentTarget, Expr, FunctionArgExpr, ObjectName};

use super::change::ColumnPath;
use super::create::is_marked_as_variable;
use crate::registry::Role;
use crate::sql::Capability;
use crate::sql::analyse::Planner;
use crate::sql::analyse::syntax::{argument_value, arguments, function_name, parts_of};
use crate::sql::plan::{ColumnLink, NodeId, ScopeKind};

/// What the earlier assignments of a SET have written, by the key of the column.
type NewValues = HashMap<Arc<str>, Vec<ColumnLink>>;

/// The values of `(1, x)`, `ROW(1, x)` or `(x)`.
fn row_values(row: &Expr) -> Option<Vec<&Expr>> {
    match row {
        Expr::Tuple(values) => Some(values.iter().collect()),
        Expr::Nested(only) => Some(vec![only]),
        Expr::Function(call) if function_name(&call.name) == "row" => {
            let value = |argument| match argument_value(argument) {
                FunctionArgExpr::Expr(value) => Some(value),
                _ => None,
            };
            arguments(call).iter().map(value).collect()
        }
        _ => None,
    }
}

impl Planner<'_, '_> {
    pub(super) fn assign(&mut self, write: NodeId, assignments: &[Assignment]) {
        let mut new_values = NewValues::default();
        for Assignment { target, value } in assignments {
            match target {
                AssignmentTarget::ColumnName(column) => {
                    self.assign_one(write, column, value, &mut new_values)
                }
                AssignmentTarget::Tuple(columns) => self.assign_row(write, columns, value, &mut new_values),
            }
        }
    }

    /// `SET (a, b) = row`
    fn assign_row(&mut self, write: NodeId, columns: &[ObjectName], row: &Expr, new_values: &mut NewValues) {
        if let Expr::Subquery(query) = row {
            let (source, _) = self.query(query, Some(self.scope.innermost().scope), ScopeKind::Subquery);
            self.plan.nodes[write].inputs.push(source);
            let paths = self.assigned_paths(write, columns);
            return self.write_by_position(write, source, Some(paths));
        }
        let values = row_values(row).unwrap_or_else(|| {
            self.unsupported("Which part of a row goes to which column");
            vec![row; columns.len()]
        });
        if values.len() != columns.len() {
            self.note_column_count(values.len(), columns.len());
        }
        for (column, value) in columns.iter().zip(values) {
            self.assign_one(write, column, value, new_values);
        }
    }

    fn assign_one(&mut self, write: NodeId, column: &ObjectName, value: &Expr, new_values: &mut NewValues) {
        if self.language.has(Capability::RecordsAsRows) && column.to_string().eq_ignore_ascii_case("row") {
            let reads = self.reads(value, Role::Identity);
            self.plan.nodes[write].inputs.extend(reads.links.iter().map(|link| link.node));
            return self.unsupported("SET ROW");
        }
        let path = self.assigned_path(write, column);
        let mut reads = self.reads(value, Role::Identity);
        if self.language.has(Capability::AssignmentsInOrder) {
            self.add_new_values(write, &mut reads.links, new_values);
            if let [name] = &path[..] {
                new_values.insert(Arc::clone(&name.key), reads.links.clone());
            }
        }
        self.plan.write_column(write, path, reads);
    }

    /// In MySQL's `SET x = y, z = x`, the value of `y` reaches `z` too.
    fn add_new_values(&mut self, write: NodeId, links: &mut Vec<ColumnLink>, new_values: &NewValues) {
        for link in links.clone() {
            if self.have_same_table(link.node, write)
                && let [name] = &self.plan.nodes[link.node].columns[link.column].path[..]
                && let Some(earlier) = new_values.get(&name.key)
                && !self.plan.is_too_large()
            {
                links.extend(earlier.iter().map(|source| source.then(link.role).doubted(link.doubt)));
                self.plan.spend(earlier.len());
            }
        }
        links.sort_unstable();
        links.dedup();
    }

    pub(super) fn assigned_paths(&mut self, write: NodeId, columns: &[ObjectName]) -> Vec<ColumnPath> {
        columns.iter().map(|column| self.assigned_path(write, column)).collect()
    }

    /// Of `t.address.city`, where the qualifier and the fields may be absent. Empty if it is not the table's.
    fn assigned_path(&mut self, write: NodeId, column: &ObjectName) -> ColumnPath {
        self.note_computed_name(column);
        let parts = parts_of(column);
        if parts.first().is_some_and(|first| is_marked_as_variable(first)) {
            self.unsupported("What a variable passes on");
            return Vec::new();
        }
        let query = self.frame().changed_query;
        let mut path = &parts[..];
        if let Some((length, entry)) = self.find_qualifier(&parts, parts.len()) {
            let owner = self.scope.entry(entry).node;
            if !query.map_or(self.have_same_table(owner, write), |query| query.node == owner) {
                self.unsupported("An UPDATE of a second table");
                return Vec::new();
            }
            path = &parts[length..];
        }
        let path: ColumnPath = path.iter().map(|part| self.name(part)).collect();
        match query {
            Some(query) => self.path_through(query, &path),
            None => path,
        }
    }
}
