//! Calls of the routines that the inputs define: as statements, in expressions and in FROM.

use std::sync::Arc;

use sqlparser::ast::{
    Expr, Function, FunctionArg, FunctionArgExpr, Ident, ObjectName, SelectItem, Statement,
};

use super::Outcome;
use super::assign::Value;
use super::harmless::is_harmless;
use super::heading::routine_name;
use super::invoke::{Passed, Returned};
use crate::diagnostic::DiagnosticCode;
use crate::json::Quoted;
use crate::registry::{Operator, Role};
use crate::sql::analyse::Planner;
use crate::sql::analyse::syntax::{argument_value, arguments, first_select, last_part, name_parts, parts_of};
use crate::sql::grammar::Syntax;
use crate::sql::plan::{ColumnFields, ColumnLink, NodeId, OpenStar, PlanColumn, UnknownColumns};
use crate::sql::routine::{Holding, Purpose, Signature, Summary};
use crate::sql::script::{Call, Embedded, StatementError};
use crate::sql::{Capability, Name};

fn unknown_routine(name: &ObjectName) -> String {
    format!(
        "The routine {} is not among the inputs, so any data that it moves is missing.",
        Quoted(&name.to_string())
    )
}

impl<'s> Planner<'s, '_> {
    fn find_routines(
        &mut self,
        written: &[String],
        argument_count: usize,
        purpose: Purpose,
    ) -> Vec<Arc<Summary>> {
        let completed = self.completed_name(written);
        self.session.routines.find(written, &completed, argument_count, purpose)
    }

    /// Gives the rows that the routine returns.
    pub(super) fn call(&mut self, call: &'s Call, wants_rows: bool) -> Outcome<NodeId> {
        let parts = parts_of(&call.name);
        let name = routine_name(parts.iter().copied());
        let routines = self.find_routines(&name, call.arguments.len(), Purpose::Statement);
        // `list.EXTEND` and `list.DELETE` are methods of a variable.
        let is_method = self.find_variable(&parts).is_some_and(|(_, rest)| !rest.is_empty());
        if routines.is_empty() && !is_method && !is_harmless(&name) {
            return Err(StatementError::not_analysed(self.bytes.start, unknown_routine(&call.name)));
        }
        let mut passed = Vec::new();
        for argument in &call.arguments {
            let rows = self.embedded_rows(&argument.value)?;
            let links = self.plan.output_columns(rows).into_iter().map(|column| ColumnLink::to(rows, column));
            let name = argument.name.as_ref().map(|name| name.value.to_lowercase());
            passed.push(Passed { name, links: links.collect() });
        }
        if routines.iter().any(|routine| routine.is_foreign) {
            self.unsupported(&format!("The body of {}", Quoted(&call.name.to_string())));
        }
        let scope = self.step_scope();
        if routines.is_empty() {
            let links: Vec<ColumnLink> = passed.iter().flat_map(|argument| argument.links.clone()).collect();
            self.show_links(&links, scope);
        }
        let node = self.plan.add_node(Operator::Project, scope);
        let mut returned = self.invoke(&routines, &passed, wants_rows || !call.results.is_empty(), node);
        for (index, rows, links) in std::mem::take(&mut returned.outputs) {
            let argument = &call.arguments[index];
            let takes_output = argument.is_output || !self.language.has(Capability::OutputArgumentsAreMarked);
            if let Some(target) = argument.variable.as_ref().filter(|_| takes_output) {
                self.assign_value(target, Value::whole(rows, links));
            }
        }
        for target in &call.results {
            if routines.is_empty() {
                self.assign_holding(target, Holding::default());
            } else {
                self.assign_value(target, Value::whole(node, returned.value.clone()));
            }
        }
        self.add_returned_columns(&routines, returned, None);
        Ok(node)
    }

    /// `PERFORM f(x)` is a call like any other, so it is a gap if `f` is not known.
    pub(super) fn note_unknown_performed(&mut self, value: &Embedded) {
        let Ok(Syntax::Standard(Statement::Query(query))) = &value.syntax else { return };
        for item in first_select(query).iter().flat_map(|select| &select.projection) {
            let SelectItem::UnnamedExpr(Expr::Function(call)) = item else { continue };
            let name = routine_name(parts_of(&call.name));
            let is_built_in =
                |word: &String| self.language.is_scalar(word) || self.language.is_aggregate(word);
            if is_harmless(&name) || name.iter().all(is_built_in) {
                continue;
            }
            let routines = self.find_routines(&name, arguments(call).len(), Purpose::Statement);
            if routines.iter().all(|routine| routine.is_foreign) {
                self.plan.notes.add(DiagnosticCode::Unsupported, None, unknown_routine(&call.name));
            }
        }
    }

    /// `None` if an argument is not an expression.
    fn passed(&mut self, arguments: &[FunctionArg]) -> Option<Vec<Passed>> {
        let pass = |argument| {
            let FunctionArgExpr::Expr(value) = argument_value(argument) else { return None };
            let name = match argument {
                FunctionArg::Named { name, .. } => Some(name),
                FunctionArg::ExprNamed { name, .. } => last_part(name),
                FunctionArg::Unnamed(_) => None,
            };
            let name = name.map(|name| name.value.to_lowercase());
            Some(Passed { name, links: self.item_column(value, None).reads.links })
        };
        arguments.iter().map(pass).collect()
    }

    /// The functions that a call may mean. A built-in one comes before one in a schema of its own.
    fn find_functions(
        &mut self,
        parts: &[&Ident],
        argument_count: usize,
        purpose: Purpose,
    ) -> Vec<Arc<Summary>> {
        let name = routine_name(parts.iter().copied());
        let mut functions = self.find_routines(&name, argument_count, purpose);
        if let [only] = &name[..]
            && (self.language.is_scalar(only) || self.language.table_function(only).is_some())
        {
            let completed = self.completed_name(&name);
            let usual = [self.language.usual_schema().to_owned(), only.clone()];
            functions
                .retain(|each| each.signature.name == completed || each.signature.name.ends_with(&usual));
        }
        functions
    }

    /// What a call reads, if it is of a function of the inputs or takes an element of a variable.
    /// `name` is its last part in lower case.
    pub(in crate::sql::analyse) fn defined_function_value(
        &mut self,
        qualifier: &[&Ident],
        name: &str,
        function: &Function,
    ) -> Option<Vec<ColumnLink>> {
        let last_word = name.rsplit('.').next().unwrap_or(name);
        if !self.session.routines.knows(last_word, Purpose::Value) {
            return None;
        }
        let parts = [qualifier, &[*parts_of(&function.name).last()?]].concat();
        let functions = self.find_functions(&parts, arguments(function).len(), Purpose::Value);
        if functions.iter().all(|function| function.is_plain()) {
            return None;
        }
        self.source.meet(parts[0].span);
        let passed = self.passed(arguments(function))?;
        Some(self.function_value(&functions, &passed))
    }

    /// Oracle calls a function without arguments by its name alone.
    pub(super) fn bare_function_value(&mut self, parts: &[&Ident]) -> Option<Vec<ColumnLink>> {
        if !self.language.has(Capability::PackageVariables)
            || (parts.len() == 1 && self.session.variables.innermost().is_none())
            || self.find_qualifier(parts, parts.len()).is_some()
        {
            return None;
        }
        let written = routine_name(parts.iter().copied());
        let mut functions = self.find_routines(&written, 0, Purpose::Statement);
        if functions.is_empty() || self.is_known_column(parts[0]) {
            return None;
        }
        // A function of another package is far less likely to be meant than a column.
        let completed = self.completed_name(&written);
        let around = &self.session.routines.open;
        functions.retain(|function| {
            let Signature { name, is_function, parameters, .. } = &function.signature;
            let is_near = parts.len() > 1
                || *name == completed
                || around
                    .iter()
                    .any(|outer| name.strip_suffix(&written[..]) == Some(&outer.signature.name[..]));
            *is_function && parameters.is_empty() && is_near
        });
        (!functions.is_empty()).then(|| self.function_value(&functions, &[]))
    }

    /// The value of a function with several columns has them as its fields.
    fn function_value(&mut self, functions: &[Arc<Summary>], passed: &[Passed]) -> Vec<ColumnLink> {
        let scope = self.scope.innermost().scope;
        let node = self.plan.add_node(Operator::Project, scope);
        let mut returned = self.invoke(functions, passed, true, node);
        if !returned.outputs.is_empty() {
            self.unsupported("An OUT parameter of a function in an expression");
        }
        let caller = self.frame().node;
        self.plan.nodes[caller].inputs.push(node);
        let transformed = |link: ColumnLink| link.then(Role::Transformation);
        let mut value: Vec<ColumnLink> =
            std::mem::take(&mut returned.value).into_iter().map(transformed).collect();
        if let [only] = functions
            && only.signature.columns.len() > 1
            && !only.signature.is_open
        {
            self.add_returned_columns(functions, returned, None);
            let holder = self.plan.add_node(Operator::Project, scope);
            self.plan.nodes[holder].inputs.push(node);
            let row = self.plan.whole_row(node);
            value.push(
                self.plan
                    .add_value(holder, row, ColumnFields::ColumnsOf(node))
                    .passed_on(Role::Transformation),
            );
        } else {
            value.extend(returned.columns.into_iter().flatten().map(transformed));
        }
        value
    }

    /// `list(i)` in PL/SQL, and the methods of a collection that take an index.
    pub(in crate::sql::analyse) fn element_of_variable(
        &mut self,
        call: &Function,
    ) -> Option<Vec<ColumnLink>> {
        let first = call.name.0.first()?.as_ident()?;
        self.session.variables.find(&first.value)?;
        let name = first.value.to_ascii_lowercase();
        let is_built_in = self.language.is_scalar(&name) || self.language.is_aggregate(&name);
        if is_built_in || !self.language.has(Capability::RoundSubscripts) {
            return None;
        }
        let mut links = self.variable_value(&parts_of(&call.name))?;
        let subscripts = self.passed(arguments(call))?.into_iter().flat_map(|passed| passed.links);
        links.extend(subscripts.map(|link| link.then(Role::Conditional)));
        Some(links)
    }

    /// Gives `node` the rows of a call in FROM, if it is of a function of the inputs.
    pub(in crate::sql::analyse) fn fill_from_function(
        &mut self,
        node: NodeId,
        name: &ObjectName,
        arguments: &[FunctionArg],
        alias: Name,
    ) -> bool {
        let parts = parts_of(name);
        if let [only] = arguments
            && routine_name(parts.iter().copied()) == ["table"]
            && let FunctionArgExpr::Expr(inner) = argument_value(only)
        {
            return self.fill_from_table_expression(node, inner, alias);
        }
        let functions = self.find_functions(&parts, arguments.len(), Purpose::Rows);
        if functions.is_empty() || functions.iter().any(|function| function.is_foreign) {
            return false;
        }
        let Some(passed) = self.passed(arguments) else { return false };
        let returned = self.invoke(&functions, &passed, true, node);
        self.add_returned_columns(&functions, returned, Some(alias));
        true
    }

    /// The same for what stands in `TABLE(…)`, which may also be a collection.
    pub(in crate::sql::analyse) fn fill_from_table_expression(
        &mut self,
        node: NodeId,
        inner: &Expr,
        alias: Name,
    ) -> bool {
        if let Expr::Function(call) = inner {
            return self.fill_from_function(node, &call.name, arguments(call), alias);
        }
        let Some([only]) = name_parts(inner).and_then(|parts| <[&Ident; 1]>::try_from(parts).ok()) else {
            return false;
        };
        let Some(source) = self.rows_of_variable(only, self.plan.nodes[node].scope) else { return false };
        self.plan.nodes[node].inputs.push(source);
        self.plan.copy_columns(OpenStar { source, excluded: Vec::new(), site: None }, node, Some);
        let links = self.plan.whole_row(source);
        self.plan.add_optional_column(node, self.implicit_name("column_value"), links);
        true
    }

    /// `alias` is that of a function in FROM, and names its column if it has only a value.
    fn add_returned_columns(&mut self, routines: &[Arc<Summary>], returned: Returned, alias: Option<Name>) {
        let Returned { node, value, mut columns, .. } = returned;
        let signature = routines.first().map(|routine| &routine.signature);
        let mut names = signature.map(|signature| signature.columns.clone()).unwrap_or_default();
        columns.resize(names.len().max(1), Vec::new());
        if let Some(alias) = alias {
            columns[0].extend(value);
            match names.len() {
                0 if signature.is_some_and(|signature| !signature.is_open) => names.push(alias),
                1 => self.plan.add_optional_column(node, alias, columns[0].clone()),
                _ => {}
            }
        }
        let is_open = names.is_empty() || signature.is_some_and(|signature| signature.is_open);
        if is_open {
            self.plan.nodes[node].shape.unknown = UnknownColumns::MadeFrom(Vec::new());
        }
        for (name, links) in names.into_iter().zip(columns) {
            self.plan.add_column(node, PlanColumn::new(Some(name), links));
        }
    }
}
