//! Which kind of statement this is.
//!
//! The statements that write tables are taken apart field by field, without `..`. So a field that a later
//! parser adds does not compile until it is used, named as harmless, or made a gap.

mod alter;
mod alter_operation;
mod assignment;
mod change;
mod create;
mod create_table;
mod error_log;
mod external;
mod harmless;
mod insert;
mod merge;
mod multi_insert;
mod onward;
mod pipeline;
mod returning;
mod settings;
mod shared_rows;
mod snapshot;
mod temporary;
mod through_query;
mod transfer;
mod update;
mod upsert;

use sqlparser::ast::{ObjectName, ObjectType, Statement, Truncate, TruncateTableTarget};

use self::change::ReturnedTo;
pub(super) use self::harmless::moves_no_data;
use super::Planner;
use super::syntax::change_in;
use crate::registry::{StatementKind, WriteMode};
use crate::sql::TargetTable;
use crate::sql::plan::ScopeKind;
use crate::sql::script::ByteRange;

pub(super) fn only_changes_rows(statement: &Statement) -> bool {
    matches!(
        statement,
        Statement::Insert(_) | Statement::Update(_) | Statement::Delete(_) | Statement::Merge(_)
    )
}

/// Also if a WITH stands before it.
pub(super) fn is_change(statement: &Statement) -> bool {
    match statement {
        Statement::Query(query) => change_in(&query.body).is_some(),
        other => only_changes_rows(other),
    }
}

impl Planner<'_, '_> {
    /// `None` for a kind of statement that has no analysis of its own.
    pub(super) fn statement(
        &mut self,
        statement: &Statement,
        bytes: ByteRange,
        target: Option<&TargetTable>,
    ) -> Option<StatementKind> {
        match statement {
            Statement::Query(query) if change_in(&query.body).is_none() => {
                Some(self.plain_query(query, target))
            }
            Statement::Query(_)
            | Statement::Insert(_)
            | Statement::Update(_)
            | Statement::Delete(_)
            | Statement::Merge(_) => {
                let scope = self.plan.scopes.add(None, ScopeKind::Statement, Some(bytes));
                self.change_returning_to(ReturnedTo::Client, statement, scope)
            }
            Statement::CreateTable(create) => {
                self.create_table(create);
                Some(StatementKind::Create)
            }
            Statement::CreateView(view) => {
                self.create_view(view);
                Some(StatementKind::Create)
            }
            Statement::AlterTable(alter) => {
                self.alter_table(alter);
                Some(StatementKind::Alter)
            }
            Statement::RenameTable(renames) => {
                for rename in renames {
                    self.rename_table(&rename.old_name, &rename.new_name);
                }
                Some(StatementKind::Alter)
            }
            Statement::Drop {
                object_type:
                    ObjectType::Table | ObjectType::View | ObjectType::MaterializedView | ObjectType::ForeignTable,
                names,
                temporary,
                // The views that CASCADE drops too are not known, and no data moves to or from them.
                cascade: _,
                if_exists: _,
                purge: _,
                restrict: _,
                // `DROP INDEX i ON t`
                table: _,
            } => {
                for name in names {
                    // `DROP TEMPORARY TABLE t` leaves a lasting `t` alone.
                    if !temporary || !self.named_table(name).table.is_lasting() {
                        self.drop_table(name);
                    }
                }
                Some(StatementKind::Drop)
            }
            Statement::Truncate(truncate) => {
                self.truncate(truncate);
                Some(StatementKind::Delete)
            }
            Statement::Set(set) if self.set_session_variables(set) => Some(StatementKind::Other),
            other => {
                self.change_settings(other);
                None
            }
        }
    }

    fn truncate(&mut self, truncate: &Truncate) {
        // The tables that CASCADE empties too are not known, and no data moves to or from them.
        let Truncate {
            table_names,
            partitions,
            cascade: _,
            identity: _,
            if_exists: _,
            on_cluster: _,
            table: _,
        } = truncate;
        for TruncateTableTarget { name, only: _, has_asterisk: _ } in table_names {
            match partitions {
                Some(_) => self.truncate_partitions(name),
                None => self.truncate_table(name),
            }
        }
    }

    /// The other partitions keep their rows, so a temporary table does not start afresh.
    fn truncate_partitions(&mut self, name: &ObjectName) {
        let table = self.named_table(name).table;
        self.plan.writes.push((table, WriteMode::Truncate));
    }
}
