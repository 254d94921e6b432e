//! Statements about a table that exists: ALTER, RENAME, TRUNCATE and DROP.

use sqlparser::ast::{AlterTable, ObjectName};

use super::alter_operation::TableChange;
use crate::diagnostic::DiagnosticCode;
use crate::json::Quoted;
use crate::registry::{EndpointKind, WriteMode};
use crate::sql::Capability;
use crate::sql::analyse::Planner;
use crate::sql::analyse::syntax::parts_of;
use crate::sql::catalog::{Alteration, ColumnConflict, Renaming};
use crate::sql::name::dotted;
use crate::sql::plan::{Certainty, ColumnLink, NodeId, ScopeKind, TableMention, TableRef};

impl Planner<'_, '_> {
    pub(super) fn alter_table(&mut self, alter: &AlterTable) {
        let AlterTable {
            name,
            operations,
            // Whether and where it runs, and where the table is stored.
            end_token: _,
            if_exists: _,
            location: _,
            on_cluster: _,
            only: _,
            table_type: _,
        } = alter;
        let mut change = TableChange::default();
        for operation in operations {
            self.alter_operation(operation, &mut change);
        }
        let TableChange { drops, renamings, others, default_words, new_name, swapped_with } = change;
        // The operations of one statement are not run in turn. `CHANGE a b int, DROP b, ADD a int` is valid.
        let renames = (!renamings.is_empty()).then(|| Alteration::Rename(renamings.clone()));
        let alterations: Vec<_> = drops.into_iter().chain(renames).chain(others).collect();
        if !alterations.is_empty() || (new_name.is_none() && swapped_with.is_none()) {
            self.alter_columns(name, &alterations, &renamings);
        }
        // In `ADD COLUMN due int DEFAULT price * 2`, one column fills another.
        if !default_words.is_empty()
            && let Some(known) = self.named_table(name).table.definition
            && default_words.iter().any(|word| known.has_column(word))
        {
            self.unsupported("A default that reads another column");
        }
        if let Some(new_name) = new_name {
            self.rename_table(name, new_name);
        }
        if let Some(other) = swapped_with {
            self.swap_tables(name, other);
        }
    }

    fn alter_columns(&mut self, name: &ObjectName, alterations: &[Alteration], renamings: &[Renaming]) {
        let before = self.named_table(name);
        for conflict in self.session.alter(&before.table, alterations) {
            let table = dotted(&before.table.name);
            let message = match conflict {
                ColumnConflict::Missing(column) => {
                    format!("{table} is not known to have the column {}.", Quoted(&column.text))
                }
                ColumnConflict::Taken(column) => {
                    format!("{table} is known to have a column {} already.", Quoted(&column.text))
                }
            };
            self.plan.notes.add(DiagnosticCode::UnresolvedColumn, before.bytes, message);
        }
        let after = self.named_table(name);
        let added = alterations
            .iter()
            .filter_map(|each| if let Alteration::Add(name) = each { Some(name) } else { None });
        let added: Vec<_> = added.cloned().collect();
        if !added.is_empty() && after.table.is_lasting() {
            self.plan.definitions.push((after.table.clone(), added));
        }
        let frees_a_name = |each: &Alteration| matches!(each, Alteration::Drop(_) | Alteration::Rename(_));
        if alterations.iter().any(frees_a_name) && self.can_carry_over(&before.table) {
            self.carry_over_altered(before, after, alterations);
        } else if renamings.is_empty() {
            self.plan.writes.push((after.table, WriteMode::Alter));
        } else {
            self.move_columns(before, after, WriteMode::Alter, renamings);
        }
    }

    /// The values of each old column of `from` become those of the new column of `to`.
    pub(super) fn move_columns(
        &mut self,
        from: TableMention,
        to: TableMention,
        mode: WriteMode,
        columns: &[Renaming],
    ) {
        let scope = self.plan.scopes.add(None, ScopeKind::Statement, None);
        let scan = self.plan.add_scan(from, scope);
        let write = self.plan.add_write(to, mode, scan);
        for Renaming { old, new } in columns {
            let column = self.plan.infer_column(scan, old, Certainty::Certain);
            self.plan.write_column(write, vec![new.clone()], [ColumnLink::to(scan, column)].into());
        }
    }

    /// The data moves with the name, so this is a copy and a drop.
    pub(super) fn rename_table(&mut self, old: &ObjectName, new: &ObjectName) {
        self.note_computed_name(new);
        let mut parts = parts_of(new);
        if !self.language.has(Capability::RenameUsesDefaultSchema) {
            let old_parts = parts_of(old);
            let kept = old_parts.len().saturating_sub(parts.len());
            parts = [&old_parts[..kept], &parts].concat();
        }
        let before = self.named_table(old);
        let lasts = before.table.is_lasting() || self.is_logged_staging(&before.table);
        let kind = if lasts { EndpointKind::Relation } else { EndpointKind::TempTable };
        let renamed = self.new_table(&parts, kind);
        let rows = self.whole_table(before.clone());
        self.session.forget(&before.table);
        self.take_rows(renamed, rows);
        self.plan.writes.push((before.table, WriteMode::Drop));
    }

    /// Each table gets the columns and rows that the other had.
    fn swap_tables(&mut self, one: &ObjectName, other: &ObjectName) {
        let tables = [one, other].map(|name| self.named_table(name));
        let rows = tables.clone().map(|mention| self.whole_table(mention));
        for (mut mention, rows) in tables.into_iter().zip(rows.into_iter().rev()) {
            if !mention.table.is_lasting() {
                mention.table.home = self.session.scoped_home(EndpointKind::TempTable);
            }
            self.take_rows(mention, rows);
        }
    }

    fn whole_table(&mut self, mention: TableMention) -> NodeId {
        let scope = self.plan.scopes.add(None, ScopeKind::Statement, None);
        let scan = self.plan.add_scan(mention, scope);
        self.plan.use_all_columns(scan, None);
        scan
    }

    /// The table that `scan` reads gets another name. The database still fills the same columns.
    fn take_rows(&mut self, mention: TableMention, scan: NodeId) {
        let automatic = self.plan.definition(scan).map(|known| known.automatic.clone()).unwrap_or_default();
        let columns = self.columns_of_query(scan);
        let table = mention.table.clone();
        self.create_with(mention, WriteMode::Rename, scan, columns);
        let marks: Vec<_> = automatic.into_iter().map(Alteration::MakeAutomatic).collect();
        self.session.alter(&TableRef { definition: None, ..table }, &marks);
    }

    pub(super) fn truncate_table(&mut self, name: &ObjectName) {
        let table = self.named_table(name).table;
        self.plan.writes.push((table.clone(), WriteMode::Truncate));
        self.start_afresh(table);
    }

    pub(super) fn drop_table(&mut self, name: &ObjectName) {
        self.set_dropping(true);
        let table = self.named_table(name).table;
        self.set_dropping(false);
        self.session.forget(&table);
        // Scripts drop `#t` before they make it, in case it is left from an earlier run. That is no write.
        if table.definition.is_some() || !table.has_prefix("#") {
            self.plan.writes.push((table, WriteMode::Drop));
        }
    }
}
