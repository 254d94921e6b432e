//! MERGE.

use std::sync::Arc;

use sqlparser::ast::{
    Merge, MergeAction, MergeClause, MergeClauseKind, MergeInsertExpr, MergeInsertKind, MergeUpdateExpr,
    MergeUpdateKind, ObjectName, Values,
};

use super::change::ReturnedTo;
use crate::registry::{Join, Operator, Role, StatementKind, WriteMode};
use crate::sql::analyse::Planner;
use crate::sql::analyse::from::ItemPosition;
use crate::sql::analyse::syntax::last_part;
use crate::sql::catalog::Alteration;
use crate::sql::plan::{Certainty, ColumnLink, Doubt, NodeId, PlanColumn, TableRef};

/// The frame's entry for the target of `MERGE INTO target USING source`. The others are the source.
const TARGET: usize = 0;

/// `UPDATE SET *` or `INSERT *`
fn copies_row(clause: &MergeClause) -> bool {
    matches!(
        clause.action,
        MergeAction::Insert(MergeInsertExpr { kind: MergeInsertKind::Wildcard, .. })
            | MergeAction::Update(MergeUpdateExpr { kind: MergeUpdateKind::Wildcard, .. })
    )
}

impl Planner<'_, '_> {
    pub(super) fn merge(&mut self, merge: &Merge, reader: ReturnedTo) -> Option<StatementKind> {
        let Merge { table, source, on, clauses, output, into: _, merge_token: _, optimizer_hints: _ } = merge;
        let scope = self.frame().scope;
        self.add_factor(table, ItemPosition::new(scope, Join::None));
        let [target] = &self.frame().entries[..] else { return None };
        let target = target.node;
        self.add_factor(source, ItemPosition::new(scope, Join::Full));
        let write = self.write_to_entry(TARGET, WriteMode::Merge)?;
        let evolving = if self.may_add_columns { self.open_target(write) } else { None };
        self.add_condition(on, Role::Join);
        for clause in clauses {
            self.merge_clause(clause, write);
        }
        if let Some(table) = evolving {
            self.add_written_columns(&table, write, clauses.iter().any(copies_row));
        }
        if let Some(items) = self.returned_items(reader, None, output.as_ref()) {
            self.show_sides(MergeClauseKind::Matched);
            self.note_output_of_query();
            self.return_rows(items, target);
        }
        Some(StatementKind::Merge)
    }

    /// Lets the WRITE take any column, and gives its table as it was.
    fn open_target(&mut self, write: NodeId) -> Option<TableRef> {
        let table = &mut self.plan.nodes[write].table.as_mut()?.table;
        let before = table.clone();
        if let Some(definition) = &mut table.definition {
            Arc::make_mut(definition).is_open = true;
        }
        Some(before)
    }

    /// With SCHEMA EVOLUTION, the table has every written column from now on.
    fn add_written_columns(&mut self, table: &TableRef, write: NodeId, has_star: bool) {
        let written = self.plan.nodes[write].columns.iter().filter_map(|column| column.path.first());
        let mut changes: Vec<_> = written.cloned().map(Alteration::Add).collect();
        let mut sources = self.scope.innermost().entries.iter().skip(TARGET + 1);
        if has_star && sources.any(|source| self.plan.is_open(source.node)) {
            changes.push(Alteration::Unknown);
        }
        self.session.alter(table, &changes);
    }

    /// A clause for rows that match nothing sees only the side that has them.
    fn show_sides(&mut self, kind: MergeClauseKind) {
        for (index, entry) in self.frame().entries.iter_mut().enumerate() {
            entry.is_hidden = match kind {
                MergeClauseKind::Matched => false,
                MergeClauseKind::NotMatched | MergeClauseKind::NotMatchedByTarget => index == TARGET,
                MergeClauseKind::NotMatchedBySource => index != TARGET,
            };
        }
    }

    fn merge_clause(&mut self, clause: &MergeClause, write: NodeId) {
        let MergeClause { clause_kind, predicate, action, when_token: _ } = clause;
        self.show_sides(*clause_kind);
        let mut tests = Vec::new();
        match action {
            MergeAction::Insert(insert) => {
                let MergeInsertExpr { columns, kind, insert_predicate, insert_token: _, kind_token: _ } =
                    insert;
                self.merge_insert(columns, kind, write);
                tests.extend(insert_predicate);
            }
            MergeAction::Update(MergeUpdateExpr {
                kind,
                update_predicate,
                delete_predicate,
                update_token: _,
            }) => {
                match kind {
                    MergeUpdateKind::Set(assignments) => self.assign(write, assignments),
                    MergeUpdateKind::Wildcard => self.copy_row(write),
                }
                tests.extend(update_predicate.iter().chain(delete_predicate));
            }
            MergeAction::Delete { delete_token: _ }
            | MergeAction::DoNothing { do_token: _, nothing_token: _ } => {}
        }
        for test in tests.into_iter().chain(predicate) {
            self.add_condition(test, Role::Filter);
        }
    }

    fn merge_insert(&mut self, listed: &[ObjectName], kind: &MergeInsertKind, write: NodeId) {
        let row = match kind {
            MergeInsertKind::Wildcard => return self.copy_row(write),
            MergeInsertKind::Row => self.source_row(),
            MergeInsertKind::Values(values) => self.inserted_row(values),
        };
        let Some(row) = row else { return };
        self.plan.use_all_columns(row, None);
        let columns = match listed {
            [] if self.frame().changed_query.is_some() => {
                return self.unsupported("An INSERT into a query without a list of columns");
            }
            [] => self.unlisted_columns(write, row),
            listed => Some(self.assigned_paths(write, listed)),
        };
        self.write_by_position(write, row, columns);
    }

    /// The node of the source, unless that is a join.
    fn source_row(&mut self) -> Option<NodeId> {
        if let [_target, source] = &self.frame().entries[..] {
            return Some(source.node);
        }
        self.unsupported("The whole row of a join in MERGE");
        None
    }

    /// The row of `INSERT VALUES (…)`. A value that is a column keeps its name, as a guess at the target's.
    fn inserted_row(&mut self, values: &Values) -> Option<NodeId> {
        let [row] = &values.rows[..] else {
            self.unsupported("An INSERT of several rows in MERGE");
            return None;
        };
        let node = self.plan.add_node(Operator::Project, self.scope.innermost().scope);
        self.frame().brackets = self.source.token(row.opening_token.0.span);
        for value in &row.content {
            let name = last_part(value).map(|name| self.name(name));
            let reads = self.reads(value, Role::Identity);
            self.plan.add_column(node, PlanColumn::new(name, reads));
        }
        self.frame().brackets = None;
        Some(node)
    }

    /// `UPDATE SET *` and `INSERT *` fill each column of the target from the source's of that name.
    fn copy_row(&mut self, write: NodeId) {
        let Some(source) = self.source_row() else { return };
        let Some(columns) = self.target_columns(write) else {
            self.plan.use_all_columns(source, None);
            return self.write_by_name(write, source, Doubt::None);
        };
        for name in columns {
            let found = self.plan.find_column(source, &name, Certainty::Certain);
            self.plan.write_column(write, vec![name], found.map(|at| ColumnLink::to(source, at)).into());
        }
    }
}
