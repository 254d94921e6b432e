//! Settles what the routines of all scripts do. They may call each other, so it takes rounds.

use std::sync::Arc;

use super::{Project, ScriptResult};
use crate::sql::analyse::AnalysisPass;
use crate::sql::catalog::ScriptRecord;
use crate::sql::routine::RoutineIndex;
use crate::{limits, parallel};

impl Project<'_> {
    /// Follows the first analysis of all scripts. A table may take its columns from a function, so the scripts
    /// that read one are analysed again before the tables are laid out.
    pub(super) fn introduce_routines(&mut self, records: &mut [ScriptRecord], results: &mut [ScriptResult]) {
        let none = std::mem::replace(&mut self.routines, index_of(records));
        if self.routines.is_empty() {
            return;
        }
        parallel::map(records.iter_mut().zip(results).enumerate(), |(script, (record, result))| {
            if record.routines.is_outdated(&none, &self.routines) {
                result.output = None;
            }
            if record.routines.asks_for_rows(&self.routines) && !record.created.is_empty() {
                (*record, *result) = self.analyse(script, AnalysisPass::DefinitionsOnly);
            }
        });
    }

    /// Follows the settling of the tables.
    pub(super) fn settle_routines(&mut self, records: &mut [ScriptRecord], results: &mut [ScriptResult]) {
        let none = RoutineIndex::default();
        let defines_routines = |record: &ScriptRecord| !record.routines.routines.is_empty();
        let mut due: Vec<bool> = records
            .iter()
            .enumerate()
            .map(|(script, record)| {
                defines_routines(record)
                    && (record.routines.is_outdated(&none, &self.routines)
                        || self.versions_used(script, record).next().is_some())
            })
            .collect();
        let mut rounds = 0;
        while due.contains(&true) {
            rounds += 1;
            parallel::map(
                records.iter_mut().enumerate().filter(|(script, _)| due[*script]),
                |(script, record)| {
                    if rounds <= limits::SQL_CALL_DEPTH {
                        record.routines = self.analyse(script, AnalysisPass::DefinitionsOnly).0.routines;
                        return;
                    }
                    // These may still lack some of their flows. The rounds that follow only hand that on to their callers.
                    for routine in &mut record.routines.routines {
                        Arc::make_mut(routine).has_gap = true;
                    }
                },
            );
            let old = std::mem::replace(&mut self.routines, index_of(records));
            for ((record, result), is_due) in records.iter().zip(&mut *results).zip(&mut due) {
                let is_outdated = record.routines.is_outdated(&old, &self.routines);
                *is_due = is_outdated && defines_routines(record);
                if is_outdated {
                    result.output = None;
                }
            }
        }
    }
}

fn index_of(records: &[ScriptRecord]) -> RoutineIndex {
    RoutineIndex::of(records.iter().map(|record| &record.routines))
}
