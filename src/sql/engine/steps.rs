//! Follows the steps of a script: into and out of its blocks, and through its constant dynamic SQL.

use super::ScriptWalk;
use crate::limits;
use crate::registry::Coverage;
use crate::sql::analyse::{self, AnalysisPass, StepContext};
use crate::sql::language::BlockRule;
use crate::sql::plan::AnalysedStatement;
use crate::sql::routine::{RegionKind, Variable};
use crate::sql::script::{
    Action, ByteRange, ConstantText, Construct, Declared, DynamicSql, Iterated, Rows, Step,
};

/// How much dynamic SQL has been read. A string can run itself.
#[derive(Default)]
pub(super) struct DynamicWork {
    depth: usize,
    bytes: usize,
}

/// The dynamic SQL of a step, and whether the step takes its rows.
fn dynamic_sql(action: &Action) -> Option<(&DynamicSql, bool)> {
    let rows = match action {
        Action::Execute { sql, targets } => return Some((sql, !targets.is_empty())),
        Action::Enter(Construct::Loop(Some(iteration))) => match &iteration.over {
            Iterated::Rows(rows) => rows,
            Iterated::Values(_) => return None,
        },
        Action::Declare { declared: Declared::Cursor { rows, .. } | Declared::ResultSet(rows), .. }
        | Action::Open { rows, .. } => rows.as_ref()?,
        Action::ReturnRows(rows) => rows,
        _ => return None,
    };
    if let Rows::Dynamic(sql) = rows { Some((sql, true)) } else { None }
}

impl ScriptWalk<'_, '_> {
    pub(super) fn follow_step(&mut self, Step { bytes, action }: Step) {
        match action {
            Action::Enter(Construct::Block) => self.session.enter(RegionKind::Block),
            Action::Enter(Construct::Choice) => self.session.enter(RegionKind::Choice),
            Action::Enter(Construct::Loop(None)) => self.session.enter(RegionKind::Loop),
            Action::Enter(Construct::Handler) => {
                self.session.variables.interrupt_block();
                self.session.enter(RegionKind::Handler);
                if self.starts_with(bytes, "declare") {
                    self.session.variables.note_declared_handler();
                }
            }
            Action::Arm { ref condition } => {
                self.leave_arm();
                if condition.is_some() {
                    self.analyse_step(&action, bytes);
                } else {
                    self.session.variables.note_else();
                }
                self.session.enter(RegionKind::Arm);
            }
            Action::Leave => {
                self.leave_arm();
                if self.session.variables.innermost() == Some(RegionKind::Routine) {
                    self.finish_routine();
                    // To define a routine is not to run its USE or SET.
                    if let Some(defaults) = self.outer_defaults.pop() {
                        self.session.defaults = defaults;
                    }
                }
                self.session.leave();
            }
            Action::InsertResult { table, columns } => self.pending_insert = Some((table, columns)),
            Action::Enter(Construct::Routine(_)) => {
                self.outer_defaults.push(self.session.defaults.clone());
                self.analyse_step(&action, bytes);
            }
            Action::Landing => self.session.variables.interrupt_block(),
            Action::Return(ref value) => {
                if value.is_some() {
                    self.analyse_step(&action, bytes);
                }
                let is_end = self.ends_routine(bytes);
                self.session.offer_outputs(is_end);
                if is_end {
                    self.session.variables.set_returns(true);
                }
            }
            _ => self.analyse_step(&action, bytes),
        }
    }

    /// RETURN does, but RETURN NEXT and PIPE ROW go on.
    fn ends_routine(&self, bytes: ByteRange) -> bool {
        let text = self.text.get(bytes.start..bytes.end).unwrap_or_default();
        let mut words = text.split(|each: char| !each.is_alphanumeric()).filter(|word| !word.is_empty());
        let mut next_is =
            |expected: &str| words.next().is_some_and(|word| word.eq_ignore_ascii_case(expected));
        next_is("return") && !next_is("next")
    }

    fn leave_arm(&mut self) {
        if self.session.variables.innermost() == Some(RegionKind::Arm) {
            self.session.leave();
        }
    }

    fn analyse_step(&mut self, action: &Action, bytes: ByteRange) {
        let mut context = StepContext { insert: self.pending_insert.take(), ..StepContext::default() };
        context.is_call = self.starts_with(bytes, "perform");
        if let Some((sql, takes_rows)) = dynamic_sql(action) {
            let takes_rows = takes_rows || context.insert.is_some();
            self.run_dynamic(sql, takes_rows, bytes, &mut context);
        }
        self.session.begin_statement(self.statements.len());
        let pass = self.present_pass();
        let analysed = analyse::step(action, &context, bytes, self.language, &mut self.session, pass);
        if !self.is_idle_declaration(action, &analysed) {
            self.add(analysed);
        }
    }

    fn starts_with(&self, bytes: ByteRange, word: &str) -> bool {
        self.text
            .get(bytes.start..bytes.start + word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(word))
    }

    /// A further name in a DECLARE is no statement of its own, unless there is something to say of it.
    fn is_idle_declaration(&self, action: &Action, analysed: &AnalysedStatement) -> bool {
        let is_first = analysed.bytes.is_some_and(|bytes| self.starts_with(bytes, "declare"))
            && self.statements.last().is_none_or(|last| last.bytes != analysed.bytes);
        matches!(action, Action::Declare { .. })
            && !is_first
            && analysed.coverage == Coverage::Complete
            && analysed.plan.writes.is_empty()
            && analysed.plan.definitions.is_empty()
    }

    /// Analyses the statements of the SQL, if it is a constant but for values.
    fn run_dynamic(
        &mut self,
        sql: &DynamicSql,
        takes_rows: bool,
        bytes: ByteRange,
        context: &mut StepContext,
    ) {
        let Some(constant) = self.session.variables.constant_of_part(&sql.text) else { return };
        let Some(filled) = constant.as_sql() else { return };
        self.dynamic.bytes += filled.len();
        let allowed_bytes = (self.text.len() + limits::SQL_CONSTANT_BYTES) * limits::SQL_STRING_READS;
        if self.dynamic.depth >= limits::SQL_STRING_DEPTH || self.dynamic.bytes > allowed_bytes {
            return;
        }
        let text = constant.written.clone().unwrap_or_else(|| ConstantText::new(filled, sql.text.bytes));
        context.lacks_values = constant.has_gaps();
        let rows = self.session.variables.create(Variable::named("(rows)"));
        context.dynamic_rows = Some(rows);
        self.session.enter(RegionKind::Dynamic);
        if !sql.arguments.is_empty() {
            self.session.begin_statement(self.statements.len());
            let pass = self.present_pass();
            let analysed;
            (analysed, context.dynamic_arguments) =
                analyse::dynamic_arguments(sql, text.as_str(), bytes, self.language, &mut self.session, pass);
            self.add(analysed);
        }
        let outer_receiver = self.session.routines.receiver;
        if takes_rows {
            self.session.routines.receiver = Some(rows);
        }
        self.dynamic.depth += 1;
        let defaults = self.session.defaults.clone();
        text.read(self.language, self);
        if self.language.block_rules().contains(&BlockRule::DynamicSqlHasOwnDefaults) {
            self.session.defaults = defaults;
        }
        self.dynamic.depth -= 1;
        self.session.routines.receiver = outer_receiver;
        self.session.leave();
    }

    fn finish_routine(&mut self) {
        let Some(routine) = self.session.close_routine().filter(|routine| routine.is_callable) else {
            return;
        };
        let first = routine.first_statement;
        let summary = routine.summarise(&self.statements);
        self.session.routines.define(summary);
        if self.present_pass() == AnalysisPass::DefinitionsOnly {
            self.statements.iter_mut().skip(first).for_each(AnalysedStatement::keep_only_notes);
        }
    }

    /// What a routine does for its callers is part of its definition, and takes all its lineage.
    pub(super) fn present_pass(&self) -> AnalysisPass {
        let is_in_routine = self.session.routines.open.iter().any(|routine| routine.is_callable);
        if is_in_routine { AnalysisPass::Lineage } else { self.pass }
    }
}
