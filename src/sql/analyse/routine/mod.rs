//! The steps of procedural code: declarations, assignments, cursors, conditions and calls.

mod assign;
mod call;
mod control;
mod cursor;
mod declare;
mod dynamic;
mod harmless;
mod heading;
mod invoke;
mod lookup;
mod outer;
mod read;
mod results;

use sqlparser::ast::{Ident, ObjectName, Select, Statement};

pub(in crate::sql) use self::dynamic::dynamic_arguments;
use super::syntax::first_select;
use super::{AnalysisPass, Planner, SourceMap};
use crate::registry::{StatementKind, WriteMode};
use crate::sql::grammar::Syntax;
use crate::sql::plan::{AnalysedStatement, NodeId, ScopeId, ScopeKind, TableMention, TableRef};
use crate::sql::routine::{Holding, RegionKind, VariableId};
use crate::sql::script::{Action, ByteRange, Construct, Embedded, Rows, StatementError, Target, Tokens};
use crate::sql::session::Session;
use crate::sql::{Capability, Language};

type Outcome<T> = Result<T, StatementError>;

/// What the steps before a step have left for it.
#[derive(Default)]
pub(in crate::sql) struct StepContext {
    /// The rows that its dynamic SQL gave, if that was a constant and has been analysed.
    pub dynamic_rows: Option<VariableId>,
    /// The variable in that SQL for each of its arguments.
    pub dynamic_arguments: Vec<VariableId>,
    /// That SQL is put together with values that are not known.
    pub lacks_values: bool,
    /// It is a PERFORM, which calls a function for its effects.
    pub is_call: bool,
    /// The table and the columns of `INSERT … EXEC`.
    pub insert: Option<(ObjectName, Vec<Ident>)>,
}

/// What the planner keeps for one statement of procedural code.
#[derive(Default)]
pub(super) struct RoutineState {
    /// While this is there, the rows of a query go here and not to the client.
    kept_results: Option<Vec<NodeId>>,
    /// The SCANs of the tables that the text does not name.
    implied_scans: Vec<NodeId>,
    /// In the query of a cursor that gets its variables at OPEN: those so far, with the table for each.
    bindings: Option<Vec<(VariableId, TableRef)>>,
    /// The statement only prints what it reads.
    only_shows: bool,
    /// Which of a trigger function's tables is meant, if only one is.
    trigger_table: Option<usize>,
    /// The variables whose names the statement shows to be those of columns too.
    hidden_variables: Vec<VariableId>,
}

fn target_named(name: &Ident) -> Target {
    Target { path: vec![name.clone()], is_element: false }
}

fn select_of(part: &Embedded) -> Option<&Select> {
    let Ok(Syntax::Standard(Statement::Query(query))) = &part.syntax else { return None };
    first_select(query)
}

pub(in crate::sql) fn step(
    action: &Action,
    context: &StepContext,
    bytes: ByteRange,
    language: Language,
    session: &mut Session<'_>,
    pass: AnalysisPass,
) -> AnalysedStatement {
    let no_tokens = Tokens::default();
    let mut planner = Planner::new(language, session, &no_tokens, bytes);
    let kind = planner.step(action, context).inspect_err(|_| planner.give_up_step(action));
    let analysed = kind.and_then(|kind| planner.finish(kind, bytes, pass));
    analysed.unwrap_or_else(|error| AnalysedStatement::failed(Some(bytes), error))
}

impl<'s> Planner<'s, '_> {
    fn step(&mut self, action: &'s Action, context: &StepContext) -> Outcome<StatementKind> {
        match action {
            Action::Enter(Construct::Routine(routine)) => {
                self.session.enter(RegionKind::Routine);
                self.routine_heading(routine);
                return Ok(StatementKind::Create);
            }
            Action::Enter(Construct::Loop(Some(iteration))) => self.iterate(iteration, context)?,
            Action::Arm { condition: Some(value) } | Action::Evaluate(value) => {
                if context.is_call {
                    self.note_unknown_performed(value);
                }
                let rows = self.embedded_rows(value)?;
                self.steer(rows);
            }
            Action::Show { names, subqueries } => self.show(names, subqueries.as_ref())?,
            Action::Declare { name, declared } => self.declare(name, declared, context)?,
            Action::Assign { targets, value } => return self.assign_step(targets, value),
            Action::AssignElement { target, value } => {
                let rows = self.embedded_rows(value)?;
                let element = self.element_by_key(rows);
                self.assign_rows(std::slice::from_ref(target), element, None);
            }
            Action::AssignStatus { targets } => {
                for target in targets {
                    self.assign_holding(target, Holding::default());
                }
            }
            Action::Open { cursor, arguments, rows } => {
                self.open(cursor, arguments, rows.as_ref(), context)?
            }
            Action::Fetch { cursor, targets } => {
                let rows = self.cursor_rows(cursor);
                self.assign_rows(targets, rows, None);
            }
            Action::Return(Some(value)) if self.has_caller() => {
                let rows = self.embedded_rows(value)?;
                self.give_value(rows);
            }
            // A trigger's function returns the row that it was given.
            Action::Return(Some(_)) if self.session.variables.find("new").is_some() => {}
            Action::Return(Some(value)) => {
                let rows = self.embedded_rows(value)?;
                self.steer(rows);
            }
            Action::ReturnRows(rows) => {
                let rows = self.rows(rows, context)?;
                self.give_rows(rows);
            }
            Action::Call(call) => {
                let rows = self.call(call, context.insert.is_some())?;
                return Ok(self.insert_result(rows, context));
            }
            Action::Execute { sql, targets } => return self.execute(sql, targets, context),
            Action::ForeignBody { language } => return Err(self.foreign_body(language)),
            Action::Enter(_)
            | Action::Leave
            | Action::Arm { condition: None }
            | Action::Return(None)
            | Action::InsertResult { .. }
            | Action::Landing => {}
        }
        Ok(StatementKind::Other)
    }

    /// Follows a step that could not be analysed: its targets hold what is not known.
    pub(super) fn give_up_step(&mut self, action: &Action) {
        let cursor;
        let (targets, arguments) = match action {
            Action::Assign { targets, .. } => (&targets[..], &[][..]),
            Action::AssignElement { target, .. } => (std::slice::from_ref(target), &[][..]),
            Action::Execute { sql, targets } => (&targets[..], &sql.arguments[..]),
            Action::Call(call) => (&call.results[..], &call.arguments[..]),
            Action::Enter(Construct::Loop(Some(iteration))) => (&iteration.targets[..], &[][..]),
            Action::Open { cursor: name, .. } | Action::Declare { name, .. } => {
                cursor = [target_named(name)];
                (&cursor[..], &[][..])
            }
            _ => return,
        };
        let outputs = arguments.iter().filter(|argument| argument.is_output);
        for target in targets.iter().chain(outputs.filter_map(|argument| argument.variable.as_ref())) {
            self.assign_holding(target, Holding::unknown());
        }
        for target in arguments.iter().filter_map(|argument| argument.variable.as_ref()?.path.first()) {
            self.session.variables.forget_constant(&target.value);
            // A variable that has no value yet is passed to get one.
            if let Some(id) = self.session.variables.find(&target.value)
                && self.session.variables[id].is_unset
                && !self.language.has(Capability::OutputArgumentsAreMarked)
            {
                self.session.variables.set(id, Holding::unknown());
            }
        }
    }

    /// A scope for nodes that stand for no query of the text.
    fn step_scope(&mut self) -> ScopeId {
        self.plan.scopes.add(None, ScopeKind::Statement, None)
    }

    fn embedded_statement(&mut self, embedded: &'s Embedded) -> Outcome<StatementKind> {
        self.source = SourceMap::new(&embedded.tokens);
        match embedded.syntax.as_ref().map_err(Clone::clone)? {
            Syntax::Standard(syntax) => self.whole_statement(syntax, embedded.opening, embedded.bytes, None),
            Syntax::MovesNoData => Ok(StatementKind::Other),
            _ => Err(StatementError::not_analysed(
                embedded.bytes.start,
                "Such a statement is not analysed as a value.",
            )),
        }
    }

    /// The rows that the part would send to the client, and what kind of statement it is.
    fn embedded_result(&mut self, embedded: &'s Embedded) -> Outcome<(NodeId, StatementKind)> {
        self.routine.kept_results = Some(Vec::new());
        let kind = self.embedded_statement(embedded);
        let rows = self.routine.kept_results.take().and_then(|mut results| results.pop());
        let rows = rows.unwrap_or_else(|| self.no_rows());
        Ok((rows, kind?))
    }

    fn embedded_rows(&mut self, embedded: &'s Embedded) -> Outcome<NodeId> {
        Ok(self.embedded_result(embedded)?.0)
    }

    /// Rows that come from no table, as those of SHOW.
    fn no_rows(&mut self) -> NodeId {
        let scope = self.step_scope();
        self.plan.add_opaque(Vec::new(), scope)
    }

    /// Takes the rows of a query that are not for the client. False if they are.
    pub(super) fn keep_result(&mut self, rows: NodeId) -> bool {
        if let Some(results) = &mut self.routine.kept_results {
            results.push(rows);
        } else if let Some(receiver) = self.session.routines.receiver {
            let value = self.record_of(rows, &[]);
            let holding = self.store(receiver, value);
            self.session.variables.add(receiver, holding);
        } else {
            return false;
        }
        true
    }

    fn assign_step(&mut self, targets: &[Target], value: &'s Embedded) -> Outcome<StatementKind> {
        let constant = self.session.variables.constant_of_part(value);
        let first_name = targets.first().and_then(|target| target.path.first());
        let variable = first_name.and_then(|name| self.session.variables.find(&name.value));
        let tables = variable.map_or(0, |id| self.session.variables[id].row_of.len());
        let mut kind = StatementKind::Other;
        self.note_namesakes_of_targets(targets, value);
        // In a function that several triggers run, `NEW.a := NEW.b` stays within each table.
        for table in 0..tables.max(1) {
            self.routine.trigger_table = (tables > 1).then_some(table);
            let rows;
            (rows, kind) = self.embedded_result(value)?;
            let kept = self.kept_without_rows(targets, value, rows);
            self.assign_rows(targets, rows, constant.clone());
            for (id, holding) in kept {
                self.session.variables.add(id, holding);
            }
        }
        Ok(kind)
    }

    fn rows(&mut self, rows: &'s Rows, context: &StepContext) -> Outcome<NodeId> {
        match rows {
            Rows::Query(query) => self.embedded_rows(query),
            Rows::Named { name, arguments } => {
                self.open(name, arguments, None, context)?;
                Ok(self.cursor_rows(name))
            }
            Rows::Dynamic(sql) => self.dynamic_rows(sql, context),
            Rows::Call(call) => self.call(call, true),
        }
    }

    /// `INSERT t EXEC …` writes the rows to its table.
    fn insert_result(&mut self, rows: NodeId, context: &StepContext) -> StatementKind {
        let Some((table, columns)) = &context.insert else { return StatementKind::Other };
        let mention = self.named_table(table);
        // The name is among the tokens of another step.
        let write = self.plan.add_write(TableMention::implied(mention.table), WriteMode::Append, rows);
        let listed =
            (!columns.is_empty()).then(|| columns.iter().map(|name| vec![self.name(name)]).collect());
        let filled = listed.or_else(|| self.unlisted_columns(write, rows));
        if self.plan.is_open(rows) {
            self.unsupported("What the call returns");
        }
        self.write_by_position(write, rows, filled);
        self.follow_temporary_tables(None);
        StatementKind::Insert
    }
}
