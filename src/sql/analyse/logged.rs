//! The tables whose names show that they do not last. Only the queries of a log are read so.

use super::Planner;
use crate::diagnostic::DiagnosticCode;
use crate::json::Quoted;
use crate::registry::{Basis, EndpointKind, Spelling};
use crate::sql::catalog::Definition;
use crate::sql::name::{Name, table_key};
use crate::sql::plan::TableRef;

/// dbt builds a model under the first name, and moves the old table to the second while it swaps them.
pub(crate) const STAGING_SUFFIX: &str = "__dbt_tmp";
pub(in crate::sql) const BACKUP_SUFFIX: &str = "__dbt_backup";

pub(in crate::sql) fn has_suffix(name: &str, suffix: &str) -> bool {
    let end = name.len().checked_sub(suffix.len()).and_then(|start| name.get(start..));
    end.is_some_and(|end| end.eq_ignore_ascii_case(suffix))
}

fn is_staging(name: &[Name]) -> bool {
    name.last()
        .is_some_and(|last| has_suffix(&last.key, STAGING_SUFFIX) || has_suffix(&last.key, BACKUP_SUFFIX))
}

impl Planner<'_, '_> {
    /// A staging table that is renamed to a model's name lasts from then on.
    pub(super) fn is_logged_staging(&self, table: &TableRef) -> bool {
        self.session.log.is_some() && is_staging(&table.name)
    }

    /// Nothing passes through a table that is only dropped.
    pub(super) fn set_dropping(&mut self, is_dropping: bool) {
        if let Some(log) = &mut self.session.log {
            log.is_dropping = is_dropping;
        }
    }

    /// Follows the naming of a table that the statement makes.
    pub(super) fn note_logged_table(&mut self, table: &mut TableRef, written: &[Spelling<'_>]) {
        let is_shared = table.is_lasting() && self.is_logged_staging(table);
        if self.session.log.is_some() && table.is_lasting() && self.is_named_as_temporary(table, written) {
            table.home = self.session.temporary_home(&table.name);
        }
        let is_staging = is_staging(&table.name);
        if let Some(log) = self.session.log.as_mut().filter(|_| !table.is_lasting()) {
            log.made.push(crate::sql::MadeTable { name: table_key(&table.name), is_shared, is_staging });
        }
    }

    /// Keeps a temporary table that the script has not made from passing for a lasting one.
    pub(super) fn note_unseen_temporary(&mut self, table: &mut TableRef, written: &[Spelling<'_>]) {
        let Some(log) = self.session.log.as_ref().filter(|_| table.is_lasting()) else { return };
        let Some(last) = table.name.last().cloned() else { return };
        let is_dropping = log.is_dropping;
        let is_doubted = written.len() == 1 && table.definition.is_none() && log.doubted.contains(&last.key);
        let what = if self.is_named_as_temporary(table, written) {
            table.home = self.session.scoped_home(EndpointKind::TempTable);
            table.definition = None;
            self.session.define(table, Definition::open(table.name.clone(), Basis::Usage));
            if let Some(log) = &mut self.session.log {
                log.unseen.push(table_key(&table.name));
            }
            "is a temporary table whose creation the log does not show"
        } else if is_doubted {
            "may be a temporary table, and the log names no session to find it in"
        } else {
            return;
        };
        if !is_dropping {
            let message =
                format!("The table {} {what}, so what passes through it is missing.", Quoted(&last.text));
            self.plan.notes.add(DiagnosticCode::Unsupported, None, message);
        }
    }

    fn is_named_as_temporary(&self, table: &TableRef, written: &[Spelling<'_>]) -> bool {
        let in_own_schema =
            matches!(written, [.., schema, _] if self.language.is_temporary_schema(schema.text));
        in_own_schema || is_staging(&table.name) || (table.has_prefix("#") && !table.has_prefix("##"))
    }
}
