//! The tables whose names show that they do not last. Only the queries of a log are read so.

use std::sync::Arc;

use super::Planner;
use crate::diagnostic::DiagnosticCode;
use crate::json::Quoted;
use crate::registry::{Basis, EndpointKind, Spelling};
use crate::sql::catalog::Definition;
use crate::sql::name::{Name, TableKey, table_key};
use crate::sql::plan::TableRef;

/// dbt builds a model under the first name, and moves the old table to the second while it swaps them.
pub(crate) const DBT_STAGING_SUFFIX: &str = "__dbt_tmp";
const DBT_BACKUP_SUFFIX: &str = "__dbt_backup";

/// The importer adds these to the names of other tools' tables, once the log has shown what they are.
pub(crate) const OWN_STAGING_SUFFIX: &str = "__sqllr_staging";
pub(crate) const OWN_BACKUP_SUFFIX: &str = "__sqllr_backup";

fn has_suffix(name: &[Name], suffixes: [&str; 2]) -> bool {
    let Some(Name { key, .. }) = name.last() else { return false };
    suffixes.iter().any(|suffix| {
        let end = key.len().checked_sub(suffix.len()).and_then(|start| key.get(start..));
        end.is_some_and(|end| end.eq_ignore_ascii_case(suffix))
    })
}

pub(in crate::sql) fn is_backup(name: &[Name]) -> bool {
    has_suffix(name, [DBT_BACKUP_SUFFIX, OWN_BACKUP_SUFFIX])
}

fn is_staging(name: &[Name]) -> bool {
    has_suffix(name, [DBT_STAGING_SUFFIX, OWN_STAGING_SUFFIX]) || is_backup(name)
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
        // Where temporary tables have no schema of their own, their full names are those of lasting ones.
        let may_be = |temporary: &TableKey| match written {
            [_] => temporary.last() == Some(&last.key),
            _ => !self.language.has_temporary_schema() && *temporary == table_key(&table.name),
        };
        let is_doubted = table.definition.is_none() && log.doubted.iter().any(may_be);
        let what = if self.is_named_as_temporary(table, written) {
            table.home = self.session.scoped_home(EndpointKind::TempTable);
            table.definition = None;
            self.session.define(table, Definition::open(table.name.clone(), Basis::Usage));
            if let Some(log) = &mut self.session.log {
                log.unseen.push(table_key(&table.name));
            }
            "is a temporary table whose creation the log does not show, so what passes through it is missing"
        } else if is_doubted && !is_dropping {
            if let Some(log) = &mut self.session.log {
                log.raised_doubts.push(Arc::clone(&last.key));
            }
            "may be a temporary table whose creation the log does not show, as other queries make one of that \
             name; if it lasts, give a catalog"
        } else {
            return;
        };
        if !is_dropping {
            let message = format!("The table {} {what}.", Quoted(&last.text));
            self.plan.notes.add(DiagnosticCode::Unsupported, None, message);
        }
    }

    fn is_named_as_temporary(&self, table: &TableRef, written: &[Spelling<'_>]) -> bool {
        let in_own_schema = matches!(written, [.., schema, last]
            if self.language.is_temporary_schema(schema.text) || self.language.is_cached_result(schema.text, last.text));
        in_own_schema || is_staging(&table.name) || (table.has_prefix("#") && !table.has_prefix("##"))
    }
}
