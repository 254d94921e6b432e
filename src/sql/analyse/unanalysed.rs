//! What a statement that could not be analysed may still mean for those that follow it.

use super::Planner;
use super::syntax::parts_of;
use crate::registry::{Basis, EndpointKind, WriteMode};
use crate::sql::catalog::{Alteration, Definition};
use crate::sql::routine::SessionVariable;
use crate::sql::script::{ByteRange, SkimmedWrite, Tokens, WriteAction, skim};
use crate::sql::session::Session;
use crate::sql::{Capability, Language};

/// `text` is that of the statement.
pub(in crate::sql) fn pass_over(text: &str, language: Language, session: &mut Session<'_>) {
    if !session.variables.is_empty() {
        let words = text.split(|character: char| !character.is_alphanumeric() && !"_@$".contains(character));
        words.for_each(|word| session.variables.forget_constant(word));
    }
    // Only the session keeps anything of this planner's work.
    let tokens = Tokens::default();
    let mut planner = Planner::new(language, session, &tokens, ByteRange { start: 0, end: text.len() });
    for write in skim(text, language).writes {
        planner.pass_over_write(&write);
    }
}

impl Planner<'_, '_> {
    /// In a log, the later queries that read the variable are told that not all its sources are known.
    pub(super) fn note_unknown_value(&mut self, variable: &str) {
        if self.session.log.is_some() {
            self.session.variables.restore(&SessionVariable::of_unknown_value(variable));
        }
    }

    /// From now on `SELECT *` may give columns that are not known, and a temporary table has unknown sources.
    fn pass_over_write(&mut self, SkimmedWrite { action, table: name }: &SkimmedWrite) {
        let parts = parts_of(name);
        let (table, mode) = match *action {
            WriteAction::Create { is_temporary, keeps_existing } => {
                let kind = if is_temporary { EndpointKind::TempTable } else { EndpointKind::Relation };
                let table = self.new_table(&parts, kind).table;
                self.session.keeps_existing = keeps_existing;
                self.session.define(&table, Definition::open(table.name.clone(), Basis::Usage));
                (table, WriteMode::Create)
            }
            WriteAction::Assign => {
                if let [only] = parts[..] {
                    let sigil = if self.language.has(Capability::DollarVariables) { "$" } else { "" };
                    self.note_unknown_value(&format!("{sigil}{}", only.value));
                }
                return;
            }
            WriteAction::Alter { changes_columns: false } => return,
            WriteAction::Alter { changes_columns: true } => {
                let table = self.table(&parts).table;
                self.session.alter(&table, &[Alteration::Unknown]);
                (table, WriteMode::Alter)
            }
            // In a log, another query may have made the table.
            WriteAction::Fill if self.session.has_temporary_tables() || self.session.log.is_some() => {
                (self.table(&parts).table, WriteMode::Append)
            }
            WriteAction::Fill => return,
        };
        if mode != WriteMode::Alter {
            self.session.note_unknown_load(&table);
        }
        if let Some(log) = &mut self.session.log {
            log.unanalysed_writes.push((table, mode));
        }
    }
}
