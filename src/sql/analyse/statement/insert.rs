//! INSERT.

use sqlparser::ast::{
    Expr, Ident, Insert, InsertOverriding, ObjectName, OnConflictAction, OnInsert, SqliteOnConflict,
    TableObject,
};

use super::change::{ColumnPath, ReturnedTo};
use super::upsert::Upsert;
use crate::registry::{StatementKind, WriteMode};
use crate::sql::analyse::Planner;
use crate::sql::analyse::scope::{Frame, FromEntry, Qualifier};
use crate::sql::analyse::syntax::{arguments, idents, last_part, parts_of, spelling};
use crate::sql::plan::{Doubt, NodeId, ScopeKind, TableMention};

/// Whether the clause changes the rows that the table has.
fn updates_rows(on: &OnInsert) -> bool {
    !matches!(on, OnInsert::OnConflict(conflict) if conflict.action == OnConflictAction::DoNothing)
}

impl Planner<'_, '_> {
    pub(super) fn insert(&mut self, insert: &Insert, reader: ReturnedTo) -> Option<StatementKind> {
        let Insert {
            table,
            table_alias,
            columns,
            after_columns,
            partitioned,
            by_name,
            source,
            assignments,
            overriding,
            overwrite,
            replace_into,
            or,
            on,
            insert_alias,
            returning,
            output,
            multi_table_insert_type,
            // These come only with that type.
            multi_table_else_clause: _,
            multi_table_into_clauses: _,
            multi_table_when_clauses: _,
            // `FORMAT CSV`: the client sends the rows, so they have no source among the tables.
            format_clause: _,
            // Which rows this skips is up to constraints that the statement does not name.
            ignore: _,
            // How it is spelt and run.
            has_table_keyword: _,
            insert_token: _,
            into: _,
            optimizer_hints: _,
            priority: _,
            settings: _,
        } = insert;
        if let (TableObject::TableFunction(call), Some(query), []) = (table, source, &columns[..])
            && let [place] = &self.files_of_call(&call.name, arguments(call))?[..]
        {
            let (rows, _) = self.query(query, Some(self.scope.innermost().scope), ScopeKind::Query);
            let file = self.file_of(place)?;
            self.create_from(file, WriteMode::Append, rows);
            return Some(StatementKind::Insert);
        }
        let name = match table {
            TableObject::TableName(name)
                if multi_table_insert_type.is_none() && !self.is_changed_cte(name) =>
            {
                name
            }
            TableObject::TableName(_) | TableObject::TableFunction(_) | TableObject::TableQuery(_) => {
                return None;
            }
        };
        match overriding {
            Some(InsertOverriding::User) => self.unsupported("Which values OVERRIDING USER VALUE discards"),
            Some(InsertOverriding::System) | None => {}
        }
        let mode = if *overwrite {
            WriteMode::Overwrite
        } else if *replace_into
            || *or == Some(SqliteOnConflict::Replace)
            || on.as_ref().is_some_and(updates_rows)
        {
            WriteMode::Merge
        } else {
            WriteMode::Append
        };
        let &Frame { node, scope, .. } = self.scope.innermost();
        let mention = self.named_table(name);
        let qualifier = table_alias.as_ref().map(|alias| &alias.alias).or(idents(name).last());
        let write = self.plan.add_write(mention.clone(), mode, node);

        if let Some(query) = source {
            let (source, _) = self.query(query, Some(scope), ScopeKind::Query);
            let source = if columns.is_empty() { self.spread_record(source) } else { source };
            self.plan.nodes[write].inputs.push(source);
            if *by_name {
                self.write_by_name(write, source, Doubt::None);
            } else {
                let mut listed: Vec<_> =
                    columns.iter().map(|name| self.listed_path(name, qualifier)).collect();
                listed.extend(after_columns.iter().map(|name| vec![self.name(name)]));
                let partitions = partitioned.as_deref().unwrap_or_default();
                let filled = self.filled_columns(write, source, listed, partitions);
                self.write_by_position(write, source, filled);
            }
        }
        self.assign(write, assignments);

        let returned = self.returned_items(reader, returning.as_deref(), output.as_ref());
        if on.is_some() || returned.is_some() {
            let existing = self.add_existing_row(mention, qualifier);
            if let Some(on) = on {
                let query = source.as_deref();
                self.upsert(&Upsert { on, write, existing, query, alias: insert_alias.as_ref() });
            }
            if let Some(items) = returned {
                self.return_rows(items, existing);
            }
        }
        Some(StatementKind::Insert)
    }

    /// A listed column may have the table's name before it, as in Oracle, and fields after it, as in PostgreSQL.
    fn listed_path(&mut self, column: &ObjectName, table: Option<&Ident>) -> ColumnPath {
        self.note_computed_name(column);
        let parts = parts_of(column);
        let is_table = |part: &&Ident| table.is_some_and(|table| self.name(table) == self.name(part));
        let qualifier = parts[..parts.len().saturating_sub(1)].iter().position(is_table);
        parts[qualifier.map_or(0, |at| at + 1)..].iter().map(|part| self.name(part)).collect()
    }

    /// The columns that the values fill, in order. `None` if they are not known.
    fn filled_columns(
        &mut self,
        write: NodeId,
        source: NodeId,
        listed: Vec<ColumnPath>,
        partitions: &[Expr],
    ) -> Option<Vec<ColumnPath>> {
        if !listed.is_empty() {
            return Some(listed);
        }
        let mut columns = self.unlisted_columns(write, source)?;
        // In `PARTITION (day = '1', hour)`, no value fills `day`, and the last fills `hour`.
        // MySQL's `PARTITION (p0)` names no column.
        for partition in partitions {
            let key = if let Expr::BinaryOp { left, .. } = partition { left } else { partition };
            let Some(name) = last_part(key).map(|name| self.name(name)) else { continue };
            let Some(at) = columns.iter().position(|path| path.first() == Some(&name)) else { continue };
            let column = columns.remove(at);
            if last_part(partition).is_some() {
                columns.push(column);
            }
        }
        Some(columns)
    }

    /// Brings the rows that the table has into the frame, and gives their SCAN.
    pub(super) fn add_existing_row(&mut self, table: TableMention, qualifier: Option<&Ident>) -> NodeId {
        let scan = self.plan.add_scan(table, self.scope.innermost().scope);
        let own_name = qualifier.map(|name| self.qualifier_name(spelling(name)));
        self.add_entry(FromEntry::new(Qualifier::OwnName(own_name.into_iter().collect()), scan));
        self.detach_scan(scan);
        scan
    }
}
