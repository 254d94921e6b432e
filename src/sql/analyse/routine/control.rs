//! What steers procedural code: the heading of a loop, conditions, and values that are only shown.

use sqlparser::ast::Ident;

use super::assign::Value;
use super::{Outcome, StepContext};
use crate::registry::{EndpointKind, Operator, Role, WriteMode};
use crate::sql::Capability;
use crate::sql::analyse::Planner;
use crate::sql::analyse::scope::Frame;
use crate::sql::plan::{ColumnLink, NodeId, Reads, ScopeId, TableMention, TableRef};
use crate::sql::routine::{Destination, Outlet, RegionKind, Variable};
use crate::sql::script::{Embedded, Iterated, Iteration};

impl<'s> Planner<'s, '_> {
    pub(super) fn iterate(&mut self, iteration: &'s Iteration, context: &StepContext) -> Outcome<()> {
        let Iteration { targets, over } = iteration;
        let rows = match over {
            Iterated::Rows(rows) => self.rows(rows, context),
            Iterated::Values(values) => self.embedded_rows(values),
        };
        let is_counter = matches!(over, Iterated::Values(_))
            && rows.as_ref().is_ok_and(|&rows| self.plan.output_columns(rows).len() > 1);
        let declares_targets = is_counter || self.language.has(Capability::LoopsDeclareRecords);
        self.session.enter(RegionKind::Loop);
        for name in targets.iter().filter_map(|target| target.path.first()) {
            let variables = &self.session.variables;
            let is_declared = variables.find(&name.value).is_some_and(|id| !variables.outlives_routine(id));
            if declares_targets || !is_declared {
                let id = self.add_variable(self.local_variable(name));
                self.session.variables[id].is_record = true;
            }
        }
        let rows = rows?;
        if is_counter {
            let bounds = self.plan.output_columns(rows).into_iter();
            let links: Vec<_> =
                bounds.map(|bound| ColumnLink::to(rows, bound).then(Role::Transformation)).collect();
            for target in targets {
                self.assign_value(target, Value::whole(rows, links.clone()));
            }
            self.steer(rows);
        } else if targets.is_empty() {
            for column in self.columns_of_query(rows) {
                let id = self.add_variable(Variable::named(&column.name.text));
                let holding = self.store(id, Value::whole(rows, column.links));
                self.session.variables.set(id, holding);
            }
        } else {
            self.assign_rows(targets, rows, None);
        }
        Ok(())
    }

    /// PRINT, RAISE and the like. The names that are not those of variables are words of the statement.
    pub(super) fn show(&mut self, names: &[Vec<Ident>], subqueries: Option<&'s Embedded>) -> Outcome<()> {
        self.routine.only_shows = true;
        let scope = self.step_scope();
        let rows = self.plan.add_node(Operator::Project, scope);
        let mut links = Vec::new();
        self.scope.frames.push(Frame::new(rows, scope));
        for name in names {
            let parts: Vec<&Ident> = name.iter().collect();
            if self.find_variable(&parts).is_some() {
                links.extend(self.variable_value(&parts).unwrap_or_default());
            }
        }
        self.scope.frames.pop();
        if let Some(subqueries) = subqueries {
            let values = self.embedded_rows(subqueries)?;
            self.plan.nodes[rows].inputs.push(values);
            links.extend(
                self.plan.output_columns(values).into_iter().map(|column| ColumnLink::to(values, column)),
            );
        }
        if self.reads_a_table() {
            self.write_condition(rows, &links);
        }
        Ok(())
    }

    /// The same for what a call tests or prints of its arguments.
    pub(super) fn show_links(&mut self, links: &[ColumnLink], scope: ScopeId) {
        if !links.is_empty() && self.reads_a_table() {
            let rows = self.plan.add_node(Operator::Project, scope);
            self.write_condition(rows, links);
        }
    }

    /// Makes the links the filter of a result, so that their columns count as used.
    fn write_condition(&mut self, rows: NodeId, links: &[ColumnLink]) -> TableRef {
        let filter = self.plan.add_node(Operator::Filter, self.plan.nodes[rows].scope);
        self.plan.nodes[filter].inputs.push(rows);
        self.plan.nodes[filter].rows.push(Reads::from(links.iter().map(|link| link.then(Role::Filter))));
        let home = self.session.scoped_home(EndpointKind::Result);
        let result = TableRef { home, ..self.session.table_maker()("condition") };
        self.plan.add_write(TableMention::implied(result.clone()), WriteMode::Unspecified, filter);
        result
    }

    /// A value that decides what runs, and so what a function returns.
    pub(super) fn steer(&mut self, rows: NodeId) {
        if !self.reads_a_table() {
            return;
        }
        let columns = self.plan.output_columns(rows);
        let links: Vec<ColumnLink> = columns.into_iter().map(|column| ColumnLink::to(rows, column)).collect();
        let result = self.write_condition(rows, &links);
        let Some(routine) =
            self.session.routines.open.last_mut().filter(|routine| routine.signature.is_function)
        else {
            return;
        };
        if routine.gives_rows {
            routine.outlets.push(Outlet { table: result, path: Vec::new(), destination: Destination::Rows });
        } else {
            let conditions = links.iter().map(|link| link.then(Role::Conditional)).collect();
            self.give_links(rows, conditions);
        }
    }
}
