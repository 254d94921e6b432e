//! Analyses one query of a log alone, to learn what it touches.

use std::sync::Arc;

use super::logged::{Defaults, LogNotes, LoggedQuery, LoggedUnit, Walked};
use super::{Engine, markers};
use crate::registry::{Operator, StatementKind, WriteMode};
use crate::sql::analyse::{AnalysisPass, is_backup};
use crate::sql::catalog::{Answers, Catalog, Changes, Questions};
use crate::sql::name::{TableKey, table_key};
use crate::sql::plan::{AnalysedStatement, TableRef};

const DROP_VARIABLE: &str = "drop temporary variable";

/// A temporary or staging table that a query makes.
#[derive(Clone)]
pub(crate) struct MadeTable {
    pub name: TableKey,
    /// Other sessions can see it.
    pub is_shared: bool,
    pub is_staging: bool,
}

/// What a query touches, whichever tables there are. Its own temporary tables are only in `made` and `temporary`.
#[derive(Default)]
pub(crate) struct Effects {
    pub questions: Questions,
    pub named: Vec<TableKey>,
    pub read: Vec<TableKey>,
    pub written: Vec<(TableKey, WriteMode)>,
    /// Those that it leaves behind.
    pub made: Vec<MadeTable>,
    /// Also those that it drops again.
    pub temporary: Vec<TableKey>,
    /// From and to.
    pub renamed: Vec<(TableKey, TableKey)>,
    /// Those of `named` that are temporary by their names.
    pub unseen: Vec<TableKey>,
    /// What it leaves, if it changes them.
    pub defaults: Option<Defaults>,
    /// It has no bearing on lineage, as COMMIT and GRANT have none.
    pub is_idle: bool,
    /// Its analysis. That also serves for a run that is tied to no query, and meets nothing that the log has defined.
    pub unit: Option<Arc<LoggedUnit>>,
    /// What it defines in such a run.
    pub changes: Changes,
}

impl Engine {
    pub(crate) fn effects(&self, text: &str, defaults: &Defaults, given: &Catalog) -> Effects {
        let query = LoggedQuery { text, defaults, answers: &Answers::default(), doubted: &[] };
        self.walk_logged(&[query], given, AnalysisPass::Lineage, |Walked { unit, mut session }| {
            if text.starts_with(markers::SCRIPT) {
                let variables = session.variables.all_declared();
                let defaults = (!variables.is_empty()).then(|| Defaults { variables, ..defaults.clone() });
                return Effects { defaults, is_idle: true, ..Effects::default() };
            }
            let LogNotes { mut made, unseen, unanalysed_writes, .. } = session.log.take().unwrap_or_default();
            let temporary = made.iter().map(|table| table.name.clone()).collect();
            made.retain(|table| table.name.last().is_some_and(|last| session.has_temporary(last)));
            let mut variables = session.variables.left_in_session();
            // A query is given only the variables that it names, so a DROP may forget all that it has.
            let drops_variable = text
                .get(..DROP_VARIABLE.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(DROP_VARIABLE));
            variables.retain(|variable| {
                !drops_variable && self.language.session_needs_variable(variable.has_sources)
            });
            let after = Defaults { variables, ..Defaults::spelt(&session.defaults) };
            let defaults = Some(after).filter(|after| after != defaults);
            let questions = session.catalog.questions();
            let changes = session.catalog.into_changes();
            let mut effects =
                Effects { questions, changes, made, temporary, unseen, defaults, ..Effects::default() };
            for AnalysedStatement { plan, .. } in &unit.statements {
                let scans = plan.nodes.iter().filter(|node| node.op == Operator::Scan);
                effects.add(scans.filter_map(|node| Some(&node.table.as_ref()?.table)), &plan.writes);
            }
            effects.add(std::iter::empty(), &unanalysed_writes);
            effects.is_idle = unit.statements.iter().all(moves_backup)
                || (effects.named.is_empty() && effects.made.is_empty() && !effects.questions.may_define())
                    && !unit.has_lineage();
            effects.unit = (!effects.is_idle).then(|| Arc::new(unit));
            effects
        })
    }
}

impl Effects {
    /// Whether it leaves a table, a routine or its session other than it found them.
    pub(crate) fn changes_anything(&self) -> bool {
        !self.written.is_empty()
            || !self.made.is_empty()
            || self.questions.may_define()
            || self.defaults.is_some()
    }

    /// Takes in one statement.
    fn add<'t>(&mut self, scanned: impl Iterator<Item = &'t TableRef>, writes: &[(TableRef, WriteMode)]) {
        let outer_name = |table: &TableRef| {
            let name = table_key(&table.name);
            (table.is_lasting() || self.unseen.contains(&name)).then_some(name)
        };
        let read: Vec<_> = scanned.filter_map(outer_name).collect();
        let written: Vec<_> =
            writes.iter().filter_map(|(table, mode)| Some((outer_name(table)?, *mode))).collect();
        if let [(to, WriteMode::Rename), (from, WriteMode::Drop)] = &written[..] {
            self.renamed.push((from.clone(), to.clone()));
        }
        // What it creates as a lasting table is no temporary table of that name.
        let changed = written.iter().filter(|(_, mode)| *mode != WriteMode::Create).map(|(name, _)| name);
        for name in read.iter().chain(changed) {
            if !self.named.contains(name) {
                self.named.push(name.clone());
            }
        }
        self.read.extend(read);
        self.written.extend(written);
    }
}

/// The old table is put aside, or dropped from there. The model's own name has the lineage.
fn moves_backup(statement: &AnalysedStatement) -> bool {
    let mut written = statement.plan.writes.iter().map(|(table, _)| &table.name[..]);
    match statement.kind {
        StatementKind::Alter => written.any(is_backup),
        StatementKind::Drop => written.all(is_backup),
        _ => false,
    }
}
