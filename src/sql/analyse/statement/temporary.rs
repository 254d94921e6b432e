//! Temporary tables over time: a statement gets only what was loaded before it.
//!
//! Lineage is traced through a temporary table, from all that writes it to all that reads it. So when one
//! that has been read changes, the changing statement declares a new table of the same name, and the rows of
//! the old one are carried over into that.

use sqlparser::ast::{Delete, FromTable, Statement, TableFactor};

use crate::diagnostic::DiagnosticCode;
use crate::json::Quoted;
use crate::registry::{Basis, EndpointKind, Operator, WriteMode};
use crate::sql::analyse::Planner;
use crate::sql::catalog::{Alteration, Definition, Renaming};
use crate::sql::plan::{NodeId, TableMention, TableRef};
use crate::sql::session::{Content, Readers};

/// `DELETE FROM t`, with nothing that could spare a row.
fn deletes_every_row(statement: &Statement) -> bool {
    let Statement::Delete(Delete { from, selection: None, limit: None, using: None, .. }) = statement else {
        return false;
    };
    let (FromTable::WithFromKeyword(from) | FromTable::WithoutKeyword(from)) = from;
    matches!(&from[..], [only] if only.joins.is_empty() && matches!(only.relation, TableFactor::Table { .. }))
}

impl Planner<'_, '_> {
    /// Follows a statement whose plan is otherwise finished.
    pub(in crate::sql::analyse) fn follow_temporary_tables(&mut self, statement: Option<&Statement>) {
        self.note_outer_tables(statement);
        if !self.session.has_temporary_tables() {
            return;
        }
        if !statement.is_some_and(deletes_every_row) {
            self.note_doubtful_rows();
        }
        let readers =
            if let Some(Statement::CreateView(_)) = statement { Readers::View } else { Readers::Past };
        let mut changes = Vec::new();
        for (at, node) in self.plan.nodes.iter().enumerate() {
            let Some(TableMention { table, .. }) = &node.table else { continue };
            if node.op == Operator::Scan {
                self.session.note_reader(table, readers);
            } else if table.home != self.session.scoped_home(EndpointKind::TempTable) {
                changes.push((at, table.clone()));
            }
        }
        if let Some(Statement::AlterTable(_)) = statement {
            return;
        }
        while let Some((_, table)) = changes.first().cloned() {
            let is_same = |(_, other): &mut (NodeId, TableRef)| other.is_same(&table);
            let writes: Vec<NodeId> = changes.extract_if(.., is_same).map(|(write, _)| write).collect();
            if statement.is_some_and(deletes_every_row) {
                self.start_afresh(table);
            } else if self.session.readers(&table) == Some(Readers::Past) && self.can_carry_over(&table) {
                self.redirect_writes(&table, &writes);
            }
        }
        self.note_loads();
    }

    fn note_loads(&mut self) {
        if self.plan.nodes.iter().all(|node| node.op != Operator::Scan) {
            return;
        }
        for write in self.plan.nodes.iter().filter(|node| node.op == Operator::Write) {
            if let Some(mention) = write.table.as_ref().filter(|_| !write.columns.is_empty()) {
                self.session.note_load(&mention.table, Content::Loaded);
            }
        }
    }

    fn note_doubtful_rows(&mut self) {
        for scan in self.plan.nodes.iter().filter(|node| node.op == Operator::Scan) {
            let Some(TableMention { table, bytes }) = &scan.table else { continue };
            let doubt = match self.session.content(table) {
                Content::Erased(by) if by != self.session.statement() => {
                    "is emptied or made again in a branch, but its earlier sources still count here"
                }
                Content::Unknown => {
                    "is loaded by a statement that is not analysed, whose sources are missing here"
                }
                _ => continue,
            };
            let message = format!("{} {doubt}.", Quoted(table.name.last().map_or("", |last| &last.text)));
            self.plan.notes.add(DiagnosticCode::Unsupported, *bytes, message);
        }
    }

    /// After a temporary table is emptied, its readers get only what is loaded from then on.
    pub(super) fn start_afresh(&mut self, table: TableRef) {
        if self.session.may_spare(&table) {
            self.session.note_erasure(&table);
        } else if self.session.readers(&table).is_some_and(|readers| readers != Readers::View) {
            self.declare_successor(table);
        }
    }

    /// A view or a loop reads the table again later, and unknown columns cannot be carried.
    pub(super) fn can_carry_over(&mut self, table: &TableRef) -> bool {
        self.session.readers(table).is_some_and(|readers| readers != Readers::View)
            && !self.session.variables.is_in_loop()
            && table.definition.as_ref().is_some_and(|known| !known.is_open)
    }

    /// After `RENAME COLUMN x TO y, ADD COLUMN x`, the new `x` has none of the old one's sources.
    pub(super) fn carry_over_altered(
        &mut self,
        before: TableMention,
        after: TableMention,
        changes: &[Alteration],
    ) {
        let mut columns = unchanged_columns(&before.table);
        for change in changes {
            if let Alteration::Drop(dropped) = change {
                columns.retain(|column| column.old != *dropped);
            } else if let Alteration::Rename(renamings) = change {
                columns.retain(|column| renamings.iter().all(|renaming| renaming.old != column.old));
                columns.extend_from_slice(renamings);
            }
        }
        let table = self.declare_successor(after.table);
        self.move_columns(before, TableMention { table, ..after }, WriteMode::Alter, &columns);
    }

    fn redirect_writes(&mut self, old: &TableRef, writes: &[NodeId]) {
        let content = self.session.content(old);
        let new = self.declare_successor(old.clone());
        self.session.note_load(&new, content);
        for &write in writes {
            if let Some(mention) = &mut self.plan.nodes[write].table {
                mention.table = new.clone();
            }
        }
        let mut mode = WriteMode::Append;
        for (table, own_mode) in self.plan.writes.iter_mut().filter(|(table, _)| table.is_same(old)) {
            *table = new.clone();
            mode = *own_mode;
        }
        let columns = unchanged_columns(old);
        self.move_columns(TableMention::implied(old.clone()), TableMention::implied(new), mode, &columns);
    }

    /// An empty table with the same name and columns, which later statements see in place of this one.
    fn declare_successor(&mut self, mut table: TableRef) -> TableRef {
        if let Some(old) = table.definition.take() {
            table.home = self.session.scoped_home(EndpointKind::TempTable);
            self.define(&mut table, Definition { basis: Basis::Ddl, ..Definition::clone(&old) });
        }
        table
    }
}

fn unchanged_columns(table: &TableRef) -> Vec<Renaming> {
    let names = table.definition.iter().flat_map(|known| known.columns.values());
    names.map(|name| Renaming { old: name.clone(), new: name.clone() }).collect()
}
