//! UPDATE and DELETE.

use std::slice;

use foldhash::HashMap;
use sqlparser::ast::{
    Assignment, AssignmentTarget, Delete, Expr, FromTable, Ident, ObjectName, OrderByExpr, TableFactor,
    TableWithJoins, Update, UpdateTableFromKind,
};

use super::change::ReturnedTo;
use crate::diagnostic::DiagnosticCode;
use crate::json::Quoted;
use crate::registry::{Role, StatementKind, WriteMode};
use crate::sql::Capability;
use crate::sql::analyse::Planner;
use crate::sql::analyse::syntax::{idents, parts_of};
use crate::sql::plan::Doubt;

/// What may follow MySQL's UPDATE and DELETE. None of these bears on lineage.
const UPDATE_MODIFIERS: &[&str] = &["ignore", "low_priority"];
const DELETE_MODIFIERS: &[&str] = &["ignore", "low_priority", "quick"];

/// The name of a FROM item that is no more than a name, and so may stand for another item.
fn bare_name(item: &TableWithJoins) -> Option<&ObjectName> {
    match &item.relation {
        TableFactor::Table { name, alias: None, .. } if item.joins.is_empty() => Some(name),
        _ => None,
    }
}

fn first_column(assignment: &Assignment) -> Option<&ObjectName> {
    match &assignment.target {
        AssignmentTarget::ColumnName(column) => Some(column),
        AssignmentTarget::Tuple(columns) => columns.first(),
    }
}

impl Planner<'_, '_> {
    pub(super) fn update(&mut self, update: &Update, reader: ReturnedTo) -> Option<StatementKind> {
        let Update {
            table,
            from,
            assignments,
            selection,
            order_by,
            returning,
            output,
            // It can read a column only in a subquery, and no subquery passes in silence.
            limit: _,
            // What `OR IGNORE` and `OR REPLACE` do is up to constraints that the statement does not name.
            or: _,
            // How it is spelt and run.
            on_cluster: _,
            optimizer_hints: _,
            settings: _,
            update_token: _,
        } = update;
        let others: &[_] = match from {
            Some(UpdateTableFromKind::BeforeSet(items) | UpdateTableFromKind::AfterSet(items)) => items,
            None => &[],
        };
        let mended = self.without_modifier(table);
        let changed = self.add_changed_and_others(mended.as_ref().unwrap_or(table), others);
        if others.is_empty() && self.frame().entries.len() > 1 {
            self.assign_across_join(assignments)?;
        } else {
            let write = self.write_to_entry(changed, WriteMode::Update).or_else(|| {
                let query = self.frame().entries.get(changed)?.node;
                self.write_through(query, assignments.first().and_then(first_column), WriteMode::Update)
            })?;
            self.assign(write, assignments);
        }
        self.choose_rows(selection.as_ref(), order_by);
        if let Some(items) = self.returned_items(reader, returning.as_deref(), output.as_ref()) {
            let scan = self.frame().entries.get(changed)?.node;
            self.note_output_of_query();
            self.return_rows(items, scan);
        }
        Some(StatementKind::Update)
    }

    fn is_modifier(&self, name: &ObjectName, modifiers: &[&str]) -> bool {
        let is_listed = |word: &Ident| modifiers.iter().any(|known| word.value.eq_ignore_ascii_case(known));
        self.language.has(Capability::ChangeModifiers)
            && matches!(parts_of(name)[..], [word] if word.quote_style.is_none() && is_listed(word))
    }

    /// The parser takes `UPDATE IGNORE t` for a table `IGNORE` with the alias `t`. `None` for any other UPDATE.
    fn without_modifier(&self, changed: &TableWithJoins) -> Option<TableWithJoins> {
        let TableFactor::Table { name, alias: Some(table), .. } = &changed.relation else { return None };
        if !self.is_modifier(name, UPDATE_MODIFIERS) {
            return None;
        }
        let mut mended = changed.clone();
        if let TableFactor::Table { name, alias, .. } = &mut mended.relation {
            *name = ObjectName::from(vec![table.name.clone()]);
            *alias = None;
        }
        Some(mended)
    }

    /// `UPDATE a JOIN b ON … SET x = 1, b.z = 2` changes each table that has one of the columns.
    fn assign_across_join(&mut self, assignments: &[Assignment]) -> Option<()> {
        let mut writes = HashMap::default();
        for assignment in assignments {
            let column = first_column(assignment)?;
            let owners = self.possible_owners(column);
            let owner = owners.first().copied().unwrap_or_default();
            let write = match writes.get(&owner) {
                Some(&write) => write,
                None => self.write_to_entry(owner, WriteMode::Update)?,
            };
            writes.insert(owner, write);
            let first_new = self.plan.nodes[write].columns.len();
            self.assign(write, slice::from_ref(assignment));
            if owners.len() > 1 {
                let message = format!(
                    "The column {} may be of {} tables, and is taken for the first's; qualify it, or give a catalog.",
                    Quoted(&column.to_string()),
                    owners.len()
                );
                self.plan.notes.add(
                    DiagnosticCode::AmbiguousColumn,
                    self.source.bytes_of(&parts_of(column)),
                    message,
                );
                let written = &mut self.plan.nodes[write].columns[first_new..];
                for link in written.iter_mut().flat_map(|column| &mut column.reads.links) {
                    *link = link.doubted(Doubt::Ambiguous);
                }
            }
        }
        Some(())
    }

    /// The indices of the tables among the FROM items that an assigned column may be of.
    fn possible_owners(&mut self, column: &ObjectName) -> Vec<usize> {
        let parts = parts_of(column);
        if let Some((_, entry)) = self.find_qualifier(&parts, parts.len()) {
            return vec![entry.index];
        }
        let Some(name) = parts.first().map(|first| self.name(first)) else { return Vec::new() };
        let frame = self.scope.innermost();
        let mut known = Vec::new();
        let mut open = Vec::new();
        for (index, node) in frame.nodes_of(frame.all_entries()).into_iter().enumerate() {
            if self.plan.nodes[node].table.is_none() {
                continue;
            }
            if !self.plan.known_columns(node, &name).is_empty() {
                known.push(index);
            } else if self.plan.is_open(node) {
                open.push(index);
            }
        }
        if known.is_empty() { open } else { known }
    }

    pub(super) fn delete(&mut self, delete: &Delete, reader: ReturnedTo) -> Option<StatementKind> {
        let Delete {
            tables,
            from: FromTable::WithFromKeyword(from) | FromTable::WithoutKeyword(from),
            using,
            selection,
            order_by,
            returning,
            output,
            // It can read a column only in a subquery, and no subquery passes in silence.
            limit: _,
            // How it is spelt and run.
            delete_token: _,
            on_cluster: _,
            optimizer_hints: _,
            settings: _,
        } = delete;
        let tables = match &tables[..] {
            [only] if self.is_modifier(only, DELETE_MODIFIERS) => &[],
            tables => tables,
        };
        let changed = self.add_tables_of_delete(tables, from, using.as_deref().unwrap_or_default())?;
        for &index in &changed {
            self.write_to_entry(index, WriteMode::Delete)?;
        }
        self.choose_rows(selection.as_ref(), order_by);
        if let Some(items) = self.returned_items(reader, returning.as_deref(), output.as_ref()) {
            let scan = self.frame().entries.get(*changed.first()?)?.node;
            self.return_rows(items, scan);
        }
        Some(StatementKind::Delete)
    }

    /// Adds the FROM items of `DELETE tables FROM from USING using`, and gives the indices of the changed ones.
    fn add_tables_of_delete(
        &mut self,
        tables: &[ObjectName],
        from: &[TableWithJoins],
        using: &[TableWithJoins],
    ) -> Option<Vec<usize>> {
        // `DELETE a, b FROM a JOIN b …`
        if !tables.is_empty() {
            self.add_from_list(from.iter().chain(using));
            return tables.iter().map(|name| self.find_or_add_changed_entry(name)).collect();
        }
        // `DELETE FROM a, b USING a JOIN b …`
        if from.len() > 1 && !using.is_empty() {
            self.add_from_list(using);
            return from.iter().map(|item| self.find_changed_entry(bare_name(item)?)).collect();
        }
        let (first, rest) = from.split_first()?;
        Some(vec![self.add_changed_and_others(first, rest.iter().chain(using))])
    }

    pub(super) fn add_from_list<'t>(&mut self, items: impl IntoIterator<Item = &'t TableWithJoins>) {
        let scope = self.frame().scope;
        for item in items {
            self.add_joined_tables(item, scope);
        }
    }

    /// Adds the FROM items, and gives the index of the changed one.
    fn add_changed_and_others<'t>(
        &mut self,
        changed: &'t TableWithJoins,
        others: impl IntoIterator<Item = &'t TableWithJoins>,
    ) -> usize {
        if let Some(name) = bare_name(changed)
            && self.language.has(Capability::TargetRepeatedInFrom)
        {
            self.add_from_list(others);
            if let Some(index) = self.find_changed_entry(name) {
                return index;
            }
            let index = self.frame().entries.len();
            self.add_from_list([changed]);
            return index;
        }
        self.add_from_list([changed].into_iter().chain(others));
        0
    }

    /// In `DELETE t FROM a WHERE …`, the changed table is none of the FROM items.
    fn find_or_add_changed_entry(&mut self, name: &ObjectName) -> Option<usize> {
        let found = self.find_changed_entry(name);
        // MySQL has no such DELETE, so there the name is a modifier that is not known.
        if found.is_some() || self.language.has(Capability::ChangeModifiers) || self.is_changed_cte(name) {
            return found;
        }
        let mention = self.named_table(name);
        let index = self.frame().entries.len();
        self.add_existing_row(mention, idents(name).last());
        Some(index)
    }

    /// Both `UPDATE x … FROM t AS x` and `UPDATE t … FROM t AS x` change the item `x`.
    fn find_changed_entry(&mut self, name: &ObjectName) -> Option<usize> {
        let parts = parts_of(name);
        if let Some(entry) = self.find_entry(&parts)
            && entry.level == self.scope.innermost_level()
        {
            return Some(entry.index);
        }
        let table = self.table(&parts).table;
        self.scope.innermost().entries.iter().position(|entry| {
            self.plan.nodes[entry.node].table.as_ref().is_some_and(|mention| mention.table.name == table.name)
        })
    }

    /// The WHERE and ORDER BY of the statement.
    fn choose_rows(&mut self, selection: Option<&Expr>, order_by: &[OrderByExpr]) {
        if let Some(test) = selection {
            self.add_condition(test, Role::Filter);
        }
        for key in order_by {
            self.add_condition(&key.expr, Role::Sort);
        }
    }
}
