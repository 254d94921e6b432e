//! Calls: whether one is an aggregate, what stands before its name, and its clauses.

use sqlparser::ast::{
    AccessExpr, DuplicateTreatment, Expr, Function, FunctionArgExpr, FunctionArgumentClause,
    FunctionArgumentList, FunctionArguments, HavingBound, Ident, ListAggOnOverflow, Subscript,
};

use crate::diagnostic::DiagnosticCode;
use crate::json::Quoted;
use crate::registry::Role;
use crate::sql::Capability;
use crate::sql::analyse::Planner;
use crate::sql::analyse::syntax::{
    argument_value, arguments, function_name, last_part, name_parts, parts_of,
};
use crate::sql::plan::ColumnLink;

/// What may stand before a built-in function, as in `main.lower(x)` and `SAFE.DATE_TRUNC(d, MONTH)`.
const BUILT_IN_QUALIFIERS: [&str; 4] = ["main", "system", "pg_catalog", "safe"];

/// What is known of one call before its parts are walked.
pub(super) struct Call {
    /// In lower case, and without its qualifier.
    pub name: String,
    /// `lib.date_diff(a, b, c)` is the user's own, so nothing is known of its arguments.
    pub may_be_built_in: bool,
    /// It is a method of a value, which is its first argument.
    pub has_receiver: bool,
    pub is_aggregate: bool,
    pub is_distinct: bool,
    pub argument_role: Role,
    pub condition_role: Role,
    pub order_role: Role,
}

impl Call {
    fn is_extreme(&self) -> bool {
        self.is_aggregate && matches!(self.name.as_str(), "min" | "max")
    }

    pub(super) fn counts_rows(&self) -> bool {
        self.is_aggregate && self.name.starts_with("count") && !self.is_distinct
    }
}

/// What stands before the name of a function.
#[derive(Clone, Copy)]
enum Prefix<'e> {
    /// A schema or a column: the `a.b` of `a.b.f(x)`. It may be empty.
    Name(&'e [&'e Ident]),
    /// A value that has been walked: the `f(x)` of `f(x).g()`.
    Value,
}

impl Planner<'_, '_> {
    pub(super) fn walk_function(&mut self, function: &Function, role: Role, links: &mut Vec<ColumnLink>) {
        let parts = parts_of(&function.name);
        self.walk_call(function, Prefix::Name(&parts[..parts.len().saturating_sub(1)]), role, links);
    }

    /// `lib.geo.lookup(ip).country`, in which the parser takes `lib` for a column. False if there is no call.
    pub(super) fn walk_access_to_call(
        &mut self,
        root: &Expr,
        chain: &[AccessExpr],
        role: Role,
        links: &mut Vec<ColumnLink>,
    ) -> bool {
        let Some(call_at) = chain.iter().position(|step| matches!(step, AccessExpr::Dot(Expr::Function(_))))
        else {
            return false;
        };
        let (before, steps) = chain.split_at(call_at);
        let qualifier = dotted_name(root, before);
        let mut prefix = qualifier.as_deref().map_or(Prefix::Value, Prefix::Name);
        let mut value = Vec::new();
        if qualifier.is_none() {
            self.walk_access(root, before, Role::Transformation, &mut value);
        }
        for step in steps {
            match step {
                AccessExpr::Dot(Expr::Function(function)) => {
                    // In `(a + b).sum()`, all that came before is aggregated.
                    if self.language.is_aggregate(&function_name(&function.name)) {
                        let operands = std::mem::take(&mut value);
                        self.add_links(operands, Role::Aggregation, &mut value);
                    }
                    self.walk_call(function, prefix, Role::Transformation, &mut value);
                }
                AccessExpr::Dot(_) => {}
                AccessExpr::Subscript(Subscript::Index { index }) => {
                    self.walk(index, Role::Transformation, &mut value)
                }
                AccessExpr::Subscript(Subscript::Slice { lower_bound, upper_bound, stride }) => {
                    self.walk_all(
                        [lower_bound, upper_bound, stride].into_iter().flatten(),
                        Role::Transformation,
                        &mut value,
                    );
                }
            }
            prefix = Prefix::Value;
        }
        self.add_links(value, role, links);
        true
    }

    fn walk_call(
        &mut self,
        function: &Function,
        prefix: Prefix<'_>,
        role: Role,
        links: &mut Vec<ColumnLink>,
    ) {
        let Function {
            name,
            parameters,
            args,
            within_group,
            filter,
            over,
            null_treatment: _,
            uses_odbc_syntax: _,
        } = function;
        let call = self.describe_call(function, prefix, role);
        if self.is_trailing_conversion(&call, arguments(function)) {
            return self.walk_name(&parts_of(name), role, links);
        }
        if let Prefix::Name(qualifier) = prefix
            && !(call.has_receiver || call.is_aggregate || over.is_some())
            && let Some(found) = self.defined_function_value(qualifier, &call.name, function)
        {
            self.plan.spend(found.len());
            return links.extend(found.into_iter().map(|link| link.passed_on(role)));
        }
        self.frame().has_aggregate |= call.is_aggregate && over.is_none();
        if call.may_be_built_in && self.language.is_unanalysed(&call.name) {
            self.unsupported(&format!("The function {}", Quoted(&call.name)));
        }
        if call.name == "columns" && self.language.has(Capability::ColumnsExpression) {
            self.unsupported("COLUMNS(…)");
        }
        if let Prefix::Name(receiver) = prefix
            && call.has_receiver
        {
            self.walk_name(receiver, call.argument_role, links);
        }
        // `quantile(0.9)(x)` has parameters before its arguments.
        if let FunctionArguments::List(list) = parameters {
            let values = list.args.iter().filter_map(|parameter| match argument_value(parameter) {
                FunctionArgExpr::Expr(value) => Some(value),
                _ => None,
            });
            self.walk_all(values, call.argument_role, links);
        }
        match args {
            FunctionArguments::None => {}
            FunctionArguments::Subquery(query) => self.walk_subquery(query, call.argument_role, links),
            FunctionArguments::List(FunctionArgumentList { args, clauses, duplicate_treatment: _ }) => {
                let first = links.len();
                self.walk_arguments(&call, args, links);
                if self.language.multiplies_rows(&call.name)
                    && let Some(written) = parts_of(name).first()
                {
                    self.add_resolved_condition(links[first..].to_vec(), Role::Join, written.span);
                }
                if call.is_extreme()
                    && over.is_none()
                    && self.language.has(Capability::BareColumnsFollowExtremes)
                {
                    self.frame().extremes.extend(&links[first..]);
                }
                for clause in clauses {
                    self.walk_clause(&call, clause, links);
                }
            }
        }
        // In `percentile_cont(0.5) WITHIN GROUP (ORDER BY x)`, the value comes from `x`.
        let gives_ordered_value =
            call.name.contains("percentile") || call.name.starts_with("quantile") || call.name == "mode";
        self.walk_order(
            within_group,
            if gives_ordered_value { call.argument_role } else { call.order_role },
            links,
        );
        self.walk_all(filter.as_deref(), call.condition_role, links);
        if let Some(window) = over {
            // `row_number() OVER w` has no other name at which to put its site.
            if let Some(first) = parts_of(name).first() {
                self.source.meet(first.span);
            }
            self.walk_window(window, Role::Window.then(role), links);
        }
    }

    fn describe_call(&mut self, function: &Function, prefix: Prefix<'_>, role: Role) -> Call {
        let name = function_name(&function.name);
        let (has_receiver, package) = match prefix {
            Prefix::Value => (true, None),
            Prefix::Name(qualifier) if self.is_receiver(qualifier, &name) => (true, None),
            Prefix::Name(qualifier) => (false, qualifier.last().filter(|last| !is_built_in_qualifier(last))),
        };
        // Some built-in functions have a package, as in `HLL_COUNT.MERGE(sketch)`.
        let full_name = package.map(|package| format!("{}.{name}", package.value.to_ascii_lowercase()));
        let full_name = full_name.as_deref().unwrap_or(&name);
        // SQLite's `max(a, b)` is the greater of two values.
        let compares_arguments = self.language.has(Capability::ScalarMinAndMax)
            && matches!(name.as_str(), "min" | "max")
            && arguments(function).len() > 1;
        let has_aggregates_name =
            self.language.is_aggregate(&name) || (package.is_some() && self.language.is_aggregate(full_name));
        let is_aggregate = (has_aggregates_name && !compares_arguments && !picks_row(function))
            || has_clause_of_aggregate(function);
        if self.scope.innermost().groups_by_all && !is_aggregate && !self.language.is_scalar(full_name) {
            self.frame().unknown_function = Some(full_name.to_owned());
        }
        Call {
            name,
            may_be_built_in: package.is_none(),
            has_receiver,
            is_aggregate,
            is_distinct: matches!(&function.args, FunctionArguments::List(list) if list.duplicate_treatment == Some(DuplicateTreatment::Distinct)),
            argument_role: if is_aggregate { Role::Aggregation.then(role) } else { role },
            condition_role: Role::Conditional.then(role),
            order_role: Role::Sort.then(role),
        }
    }

    fn walk_clause(&mut self, call: &Call, clause: &FunctionArgumentClause, links: &mut Vec<ColumnLink>) {
        match clause {
            FunctionArgumentClause::OrderBy(keys) => self.walk_order(keys, call.order_role, links),
            FunctionArgumentClause::Where(test)
            | FunctionArgumentClause::Having(HavingBound(_, test))
            | FunctionArgumentClause::Limit(test) => self.walk(test, call.condition_role, links),
            FunctionArgumentClause::OnOverflow(ListAggOnOverflow::Truncate { filler, with_count: _ }) => {
                self.walk_all(filler.as_deref(), call.argument_role, links);
            }
            FunctionArgumentClause::OnOverflow(ListAggOnOverflow::Error)
            | FunctionArgumentClause::IgnoreOrRespectNulls(_)
            | FunctionArgumentClause::Separator(_)
            | FunctionArgumentClause::JsonNullClause(_)
            | FunctionArgumentClause::JsonReturningClause(_) => {}
        }
    }

    /// Only the function's name and what is in scope tell `column.method()` from `schema.function()`.
    fn is_receiver(&mut self, qualifier: &[&Ident], function: &str) -> bool {
        let Some((&first, rest)) = qualifier.split_first() else { return false };
        let has_methods = self.language.has(Capability::TypeMethods);
        if !has_methods && !self.language.has(Capability::ChainedCalls) {
            return false;
        }
        if self.find_qualifier(qualifier, qualifier.len()).is_some() || self.is_known_column(first) {
            return true;
        }
        if has_methods {
            let is_schema = first.value.eq_ignore_ascii_case(self.language.usual_schema());
            return rest.is_empty() && self.language.is_method(function) && !is_schema;
        }
        if qualifier.iter().any(|part| is_built_in_qualifier(part)) {
            return false;
        }
        if self.language.is_aggregate(function)
            || self.language.is_scalar(function)
            || self.is_lambda_parameter(first)
            || self.is_earlier_item(first)
        {
            return true;
        }
        if self.has_unknown_columns() {
            let message =
                format!("The name {} may be a column or a schema; give a catalog.", Quoted(&first.value));
            self.plan.notes.add(DiagnosticCode::AmbiguousColumn, self.source.bytes_of(&[first]), message);
        }
        false
    }

    pub(in crate::sql::analyse) fn note_possible_aggregate(&mut self, function: &str) {
        let message = format!(
            "The function {} is not known, so GROUP BY ALL is taken to group by it; list the keys if it is an aggregate.",
            Quoted(function)
        );
        self.plan.notes.add(DiagnosticCode::Unsupported, None, message);
    }

    /// Whether this is the `VALUES(v)` of an upsert, which other dialects write as `excluded.v`.
    pub(super) fn is_proposed_value(&self, call: &Function) -> bool {
        self.language.has(Capability::ValuesFunction)
            && matches!(function_name(&call.name).as_str(), "values" | "value")
    }

    pub(super) fn walk_proposed_value(&mut self, call: &Function, role: Role, links: &mut Vec<ColumnLink>) {
        if let Some(FunctionArgExpr::Expr(value)) = arguments(call).first().map(argument_value)
            && let Some(name) = last_part(value)
        {
            self.walk_name(&[&Ident::new("excluded"), name], role, links);
        } else {
            self.unsupported("VALUES(…) of what is not a column");
        }
    }
}

/// In some dialects FIRST_VALUE is an aggregate too. With OVER it picks one row, as it does in all.
pub(super) fn picks_row(function: &Function) -> bool {
    function.over.is_some() && matches!(function_name(&function.name).as_str(), "first_value" | "last_value")
}

fn is_built_in_qualifier(part: &Ident) -> bool {
    BUILT_IN_QUALIFIERS.iter().any(|qualifier| part.value.eq_ignore_ascii_case(qualifier))
}

/// `f(DISTINCT x)` and `f(x ORDER BY y)` are aggregates, whatever `f` is.
fn has_clause_of_aggregate(function: &Function) -> bool {
    let within_brackets = matches!(&function.args, FunctionArguments::List(list)
        if list.duplicate_treatment.is_some()
            || list.clauses.iter().any(|clause| matches!(clause, FunctionArgumentClause::OrderBy(_))));
    within_brackets || function.filter.is_some() || !function.within_group.is_empty()
}

/// The parts of `root` and `steps`, if together they are a name.
fn dotted_name<'e>(root: &'e Expr, steps: &'e [AccessExpr]) -> Option<Vec<&'e Ident>> {
    let mut parts = name_parts(root)?;
    for step in steps {
        let AccessExpr::Dot(Expr::Identifier(part)) = step else { return None };
        parts.push(part);
    }
    Some(parts)
}
