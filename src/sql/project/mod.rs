//! Many scripts that define tables for each other, whatever their order.
//!
//! 1. Each script is analysed alone, which shows what it creates, alters and looks up.
//! 2. `history` lays out the versions of each table, in the order that `positions` gives the scripts.
//! 3. `dependencies` finds which definition waits for which, and breaks any cycle.
//! 4. In the order of `schedule`, a script is analysed again if its tables take columns from another's.
//! 5. `routines` works out what each routine does for its callers.

mod cycles;
mod dependencies;
mod history;
mod positions;
mod routines;
mod schedule;

use std::mem::take;
use std::sync::Arc;

use foldhash::HashMap;

use self::dependencies::{Dependencies, Task};
use self::history::{Recipe, VersionStep};
use self::schedule::Schedule;
use super::analyse::AnalysisPass;
use super::catalog::{
    Catalog, Catalogs, Definition, OrderProblem, ScriptRecord, TableVersion, Timelines, VersionId,
};
use super::routine::RoutineIndex;
use super::{Engine, Script, ScriptOutput};
use crate::limits;
use crate::parallel::{self, phase};
use crate::validate::Verdict;

/// Up to this much text, documents are made while the tables are settled, which spares one analysis.
const EAGER_BYTES: usize = 16 << 20;

/// Scripts whose tables are settled, so that each can be imported on its own.
pub(crate) struct Project<'p> {
    engine: &'p Engine,
    scripts: &'p [Script],
    given: &'p Catalog,
    derived: Timelines,
    routines: RoutineIndex,
}

/// A script that is waiting for [`Project::import`].
pub(crate) struct PendingScript {
    pub index: usize,
    /// Its output, if that has been made already.
    output: Option<ScriptOutput>,
}

impl PendingScript {
    /// For a script that has been imported once already.
    pub(crate) fn anew(index: usize) -> Self {
        Self { index, output: None }
    }
}

/// What the last analysis of a script gave, beside its record.
#[derive(Default)]
struct ScriptResult {
    /// From a pass for definitions only.
    verdict: Verdict,
    /// From a pass for lineage.
    output: Option<ScriptOutput>,
}

impl<'p> Project<'p> {
    /// The project, and its scripts in their order.
    pub(crate) fn settle(
        engine: &'p Engine,
        scripts: &'p [Script],
        given: &'p Catalog,
    ) -> (Self, Vec<PendingScript>) {
        // One document must be held in any case, so the largest text, which may be a dump, does not count.
        let sizes = scripts.iter().map(|script| script.text.len());
        let bytes = sizes.clone().sum::<usize>() - sizes.max().unwrap_or(0);
        let pass = if bytes <= EAGER_BYTES { AnalysisPass::Lineage } else { AnalysisPass::DefinitionsOnly };
        let mut project =
            Self { engine, scripts, given, derived: Timelines::default(), routines: RoutineIndex::default() };
        let results = project.settle_versions(pass).into_iter().enumerate();
        (project, results.map(|(index, result)| PendingScript { index, output: result.output }).collect())
    }

    pub(crate) fn import(&self, PendingScript { index, output }: PendingScript) -> ScriptOutput {
        output.unwrap_or_else(|| {
            let script = &self.scripts[index];
            self.engine
                .output(script, &self.engine.analyse(script, index, self.catalogs(), AnalysisPass::Lineage))
        })
    }

    fn catalogs(&self) -> Catalogs<'_> {
        Catalogs { given: self.given, derived: &self.derived, routines: &self.routines }
    }

    /// `pass` is for each analysis that may be the last of its script.
    fn settle_versions(&mut self, pass: AnalysisPass) -> Vec<ScriptResult> {
        let (mut records, mut results): (Vec<_>, Vec<_>) = phase("analyse alone", || {
            parallel::map(0..self.scripts.len(), |script| self.analyse(script, pass)).into_iter().unzip()
        });
        phase("settle routines", || self.introduce_routines(&mut records, &mut results));
        let (graph, recipes) = phase("order tables", || self.order_tables(&records, &mut results));
        phase("settle tables", || self.settle_tables(&graph, &recipes, &mut records, &mut results, pass));
        phase("settle routines", || self.settle_routines(&mut records, &mut results));
        phase("free", || parallel::drop_all(records));
        results
    }

    /// Lays out the versions, and discards the output of each script that uses one.
    fn order_tables(
        &mut self,
        records: &[ScriptRecord],
        results: &mut [ScriptResult],
    ) -> (Dependencies, Vec<Recipe>) {
        let recipes;
        (self.derived, recipes) = history::lay_out(records, positions::positions(self.scripts), self.given);
        parallel::map_in_batches(results.iter_mut().enumerate(), |(script, result)| {
            if self.versions_used(script, &records[script]).next().is_some() {
                result.output = None;
            }
        });
        let mut graph = Dependencies::new(records, &self.derived, &recipes);
        self.derived.withheld = graph.break_cycles(&recipes, self.given);
        (graph, recipes)
    }

    fn settle_tables(
        &mut self,
        graph: &Dependencies,
        recipes: &[Recipe],
        records: &mut [ScriptRecord],
        results: &mut [ScriptResult],
        pass: AnalysisPass,
    ) {
        let mut problems: HashMap<_, _> = graph.cyclic.iter().map(|&id| (id, OrderProblem::Cycle)).collect();
        let mut schedule = Schedule::new(graph, self.scripts.len());
        let mut rounds = vec![0; self.scripts.len()];
        loop {
            while let Some(id) = schedule.next_version() {
                let version = self.work_out(id, &recipes[id], records, problems.get(&id).copied());
                self.derived.versions[id] = Some(version);
            }
            let round = schedule.next_round();
            if round.is_empty() {
                return;
            }
            // A worker takes over all that it replaces, so that it frees that too.
            let allowed = round.keys().filter(|&&script| rounds[script] < limits::SQL_ROUNDS);
            let taken =
                allowed.map(|&script| (script, take(&mut records[script]), take(&mut results[script])));
            let again = |(script, first, _): (usize, ScriptRecord, ScriptResult)| {
                let (ScriptRecord { created, routines, .. }, result) =
                    self.analyse_again(script, &first, pass);
                (script, ScriptRecord { created, routines, ..first }, result)
            };
            for (script, record, result) in parallel::map(taken, again) {
                records[script] = record;
                results[script] = result;
            }
            for (script, tasks) in round {
                rounds[script] += 1;
                for task in tasks {
                    if rounds[script] > limits::SQL_ROUNDS
                        && let Task::Analysis { version, .. } = graph.tasks[task]
                    {
                        problems.insert(version, OrderProblem::TooManyRounds);
                    }
                    schedule.finish(task);
                }
            }
        }
    }

    fn versions_used(&self, script: usize, record: &ScriptRecord) -> impl Iterator<Item = VersionId> {
        record.lookups.keys().filter_map(move |lookup| self.derived.version_for(script, lookup))
    }

    fn analyse(&self, index: usize, pass: AnalysisPass) -> (ScriptRecord, ScriptResult) {
        let script = &self.scripts[index];
        let analysis = self.engine.analyse(script, index, self.catalogs(), pass);
        let mut result = ScriptResult::default();
        match pass {
            AnalysisPass::Lineage => result.output = Some(self.engine.output(script, &analysis)),
            AnalysisPass::DefinitionsOnly => result.verdict = analysis.verdict(script),
        }
        (analysis.catalog.into_record(), result)
    }

    /// There is an output only if every table that the script looks up is settled.
    fn analyse_again(
        &self,
        script: usize,
        first: &ScriptRecord,
        pass: AnalysisPass,
    ) -> (ScriptRecord, ScriptResult) {
        let is_settled = |record: &ScriptRecord| {
            self.versions_used(script, record).all(|id| self.derived.versions[id].is_some())
        };
        let pass = if is_settled(first) { pass } else { AnalysisPass::DefinitionsOnly };
        let (record, mut result) = self.analyse(script, pass);
        if !is_settled(&record) {
            result.output = None;
        }
        (record, result)
    }

    fn work_out(
        &self,
        id: VersionId,
        Recipe { key, step }: &Recipe,
        records: &[ScriptRecord],
        problem: Option<OrderProblem>,
    ) -> TableVersion {
        let mut version = match step {
            VersionStep::Create(creators) => {
                let created = creators.iter().filter_map(|&script| records[script].created.get(key));
                let mut definition = history::agreed(created.map(|table| &table.definition));
                if let Some(OrderProblem::TooManyRounds) = problem {
                    definition =
                        definition.map(|old| Arc::new(Definition::open(old.name.clone(), old.basis)));
                }
                if problem.is_none() && definition.as_ref().is_none_or(|known| known.is_open) {
                    definition = self.given.find(key).filter(|given| !given.is_open).cloned().or(definition);
                }
                TableVersion { definition, problem }
            }
            VersionStep::Alter(changes) => {
                let mut version = self.derived.versions[id - 1].clone().unwrap_or_default();
                if let Some(definition) = &mut version.definition {
                    // The script that has the ALTER reports any conflict.
                    Arc::make_mut(definition).alter(changes);
                }
                TableVersion { problem: problem.or(version.problem), ..version }
            }
        };
        if version.definition.as_ref().is_some_and(|known| !known.is_open) {
            version.problem = None;
        }
        version
    }
}

/// The tables that `scripts` define, and for each script the findings of the statements that define tables.
pub(crate) fn defined_tables(
    engine: &Engine,
    scripts: &[Script],
    given: &Catalog,
) -> (Catalog, Vec<Verdict>) {
    let mut project =
        Project { engine, scripts, given, derived: Timelines::default(), routines: RoutineIndex::default() };
    let results = project.settle_versions(AnalysisPass::DefinitionsOnly);
    (project.derived.into_catalog(), results.into_iter().map(|result| result.verdict).collect())
}
