//! PIVOT, which makes columns of rows, and UNPIVOT, which makes rows of columns.

use foldhash::HashSet;
use sqlparser::ast::{
    Expr, ExprWithAlias, Ident, NullInclusion, PivotValueSource, TableAlias, TableFactor, Value,
};

use super::file_function::expression_of;
use super::printed_names::{Repeats, printed_name};
use super::{ItemPosition, Unaliased};
use crate::registry::{Join, Operator, Role, Spelling};
use crate::sql::Name;
use crate::sql::analyse::Planner;
use crate::sql::analyse::scope::{Frame, Qualifier};
use crate::sql::analyse::syntax::{arguments, function_name, last_part, spelling, text_of, unbracketed};
use crate::sql::grammar::loads::PIVOT_GROUPS;
use crate::sql::language::PivotNaming;
use crate::sql::plan::{
    ColumnLink, Doubt, NodeId, OpenStar, PlanColumn, Reads, ScopeItemSource, ScopeKind, UnknownColumns,
};

/// `PIVOT (aggregates FOR keys IN (values))`
pub(super) struct Pivot<'p> {
    pub aggregates: &'p [ExprWithAlias],
    pub keys: &'p [Expr],
    pub values: &'p PivotValueSource,
    /// Snowflake's DEFAULT ON NULL.
    pub default: Option<&'p Expr>,
}

/// `UNPIVOT (value FOR name IN (columns))`
pub(super) struct Unpivot<'p> {
    pub value: &'p Expr,
    pub name: &'p Ident,
    pub columns: &'p [ExprWithAlias],
    pub nulls: Option<&'p NullInclusion>,
}

/// The items of `(a, b)`, or the one of `a`.
pub(super) fn items(expression: &Expr) -> &[Expr] {
    match unbracketed(expression) {
        Expr::Tuple(items) => items,
        only => std::slice::from_ref(only),
    }
}

impl Planner<'_, '_> {
    /// Adds an item that is made from `table`. `fill` gets the new node and that of the table.
    pub(super) fn add_reshaped(
        &mut self,
        table: &TableFactor,
        alias: Option<&TableAlias>,
        position: ItemPosition,
        fill: impl FnOnce(&mut Self, NodeId, NodeId),
    ) {
        let scope = self.plan.scopes.add(Some(position.scope), ScopeKind::Derived, None);
        let node = self.plan.add_node(Operator::Project, scope);
        // As for a subquery, the items beside it are out of sight.
        let is_lateral = position.is_applied || !matches!(table, TableFactor::Derived { lateral: false, .. });
        let brackets = self.frame().brackets;
        let own_frame = if is_lateral { None } else { self.scope.frames.pop() };
        self.scope.frames.push(Frame { brackets, ..Frame::new(node, scope) });
        self.nested(|this| this.add_factor(table, ItemPosition::new(scope, Join::None)));
        let mut name = Vec::new();
        if let [only] = &self.scope.innermost().entries[..] {
            name = match &only.qualifier {
                Qualifier::Alias(alias) => vec![alias.clone()],
                Qualifier::OwnName(own) => own.clone(),
            };
            // Its clauses name only the columns of the table, and never those of an outer query.
            let input = only.node;
            let outer_count = self.scope.innermost_level();
            let outer: Vec<Frame> = self.scope.frames.drain(..outer_count).collect();
            fill(self, node, input);
            self.scope.frames.splice(..0, outer);
        } else {
            self.unsupported("PIVOT or UNPIVOT of a join");
            self.plan.nodes[node].shape.unknown = UnknownColumns::MadeFrom(Vec::new());
        }
        self.scope.frames.pop();
        self.scope.frames.extend(own_frame);
        if alias.is_some_and(|alias| !alias.columns.is_empty()) {
            self.plan.use_all_columns(node, None);
        }
        self.add_aliased(Unaliased { node, source: ScopeItemSource::Scope(scope), name }, alias, position);
    }

    pub(super) fn pivot(&mut self, pivot: &Pivot<'_>, node: NodeId, input: NodeId) {
        self.plan.nodes[node].op = Operator::Aggregate;
        let mut keys: Vec<ColumnLink> =
            pivot.keys.iter().flat_map(|key| self.reads(key, Role::Conditional).links).collect();
        let (listed_groups, aggregates) = match pivot.aggregates {
            [ExprWithAlias { expr: Expr::Function(call), .. }, rest @ ..]
                if function_name(&call.name) == PIVOT_GROUPS =>
            {
                (Some(arguments(call)), rest)
            }
            all => (None, all),
        };
        let mut cells: Vec<Reads> =
            aggregates.iter().map(|each| self.reads(&each.expr, Role::Identity)).collect();
        if let Some(listed) = listed_groups {
            for group in listed.iter().filter_map(expression_of) {
                let column = PlanColumn::new(
                    last_part(group).map(|name| self.name(name)),
                    self.reads(group, Role::Identity),
                );
                self.plan.add_column(node, column);
            }
        } else {
            // It groups by every column that it does not use.
            let used = self.columns_in(input, cells.iter().flat_map(|cell| &cell.links).chain(&keys));
            self.plan.use_all_columns(input, None);
            self.pass_on_all_but(used, node, input);
        }
        let groups = self.plan.nodes[node].columns.iter().flat_map(|column| &column.reads.links);
        let groups: Vec<_> = groups.map(|link| link.then(Role::GroupBy)).collect();
        self.plan.nodes[node].rows.push(groups.into());

        if let PivotValueSource::Subquery(query) = pivot.values {
            let (values, _) = self.query(query, Some(self.plan.nodes[node].scope), ScopeKind::Subquery);
            self.plan.nodes[node].inputs.push(values);
            let columns = self.plan.output_columns(values).into_iter();
            keys.extend(columns.map(|column| ColumnLink::to(values, column).then(Role::Conditional)));
        }
        let default =
            pivot.default.map(|value| self.reads(value, Role::Transformation).links).unwrap_or_default();
        for cell in &mut cells {
            self.plan.spend(keys.len() + default.len());
            if !self.plan.is_too_large() {
                cell.links.extend(keys.iter().chain(&default));
            }
        }
        let PivotValueSource::List(values) = pivot.values else {
            // The data names the new columns, so any name that the input lacks is one of them.
            let doubt =
                if self.plan.is_open(input) || cells.len() > 1 { Doubt::Ambiguous } else { Doubt::None };
            let links = cells.iter().flat_map(|cell| &cell.links).map(|link| link.doubted(doubt));
            self.plan.nodes[node].shape.unknown = UnknownColumns::MadeFrom(links.collect());
            return self.unsupported("A PIVOT without a list of values");
        };
        let mut repeats = Repeats::default();
        for value in values {
            for (aggregate, cell) in aggregates.iter().zip(&cells) {
                if self.plan.is_too_large() {
                    return;
                }
                let name = if self.language.pivot_naming() == PivotNaming::Printed {
                    printed_name(value, aggregate, cells.len())
                        .map(|text| self.free_name(&text, node, &mut repeats))
                } else {
                    self.pivoted_name(value, aggregate.alias.as_ref(), cells.len())
                };
                if name.is_none() {
                    self.unsupported("The name of a column that PIVOT makes");
                }
                self.plan.add_column(node, PlanColumn::new(name, cell.clone()));
            }
        }
    }

    /// `None` where the dialect's rule is not known.
    fn pivoted_name(
        &self,
        value: &ExprWithAlias,
        aggregate: Option<&Ident>,
        aggregate_count: usize,
    ) -> Option<Name> {
        let naming = self.language.pivot_naming();
        let label = |value: &Expr| match (value, text_of(value)) {
            (Expr::Identifier(name), _) => Some((name.value.clone(), name.quote_style.is_some())),
            (_, Some(text)) if naming == PivotNaming::Literal => Some((format!("'{text}'"), true)),
            (_, Some(text)) => Some((text.to_owned(), true)),
            (Expr::Value(literal), None) => match &literal.value {
                Value::Number(digits, _) if naming == PivotNaming::AggregateFirst => {
                    Some((if aggregate.is_some() { digits.clone() } else { format!("_{digits}") }, true))
                }
                Value::Number(digits, _) => Some((digits.clone(), true)),
                _ => None,
            },
            _ => None,
        };
        let (label, quoted) = match (&value.alias, items(&value.expr)) {
            (Some(alias), _) => (alias.value.clone(), alias.quote_style.is_some()),
            (None, [only]) => label(only)?,
            (None, _) => return None,
        };
        let column = |text: &str, quoted| Name::column(self.language.dialect, Spelling { text, quoted });
        let aggregate = match aggregate {
            _ if aggregate_count == 1 && naming == PivotNaming::AggregateIfSeveral => None,
            None if aggregate_count > 1 => return None,
            other => other,
        };
        let Some(aggregate) = aggregate else { return Some(column(&label, quoted)) };
        if naming == PivotNaming::AggregateFirst {
            return Some(column(&format!("{}_{label}", aggregate.value), false));
        }
        if !quoted && aggregate.quote_style.is_none() {
            return Some(column(&format!("{label}_{}", aggregate.value), false));
        }
        // Each half folds its case by its own quotes.
        let aggregate = Name::column(self.language.dialect, spelling(aggregate));
        Some(column(&format!("{}_{}", column(&label, quoted).key, aggregate.key), true))
    }

    pub(super) fn unpivot(&mut self, unpivot: &Unpivot<'_>, node: NodeId, input: NodeId) {
        let names = items(unpivot.value);
        let mut values = vec![Reads::default(); names.len()];
        for group in unpivot.columns {
            if items(&group.expr).len() != names.len() {
                self.note_column_count(items(&group.expr).len(), names.len());
            }
            for (value, column) in values.iter_mut().zip(items(&group.expr)) {
                let reads = self.reads(column, Role::Identity);
                value.site = value.site.or(reads.site);
                value.links.extend(reads.links);
            }
        }
        let links = || values.iter().flat_map(|value| &value.links);
        let used = self.columns_in(input, links());
        self.pass_on_all_but(used, node, input);
        self.plan.nodes[node].shape.unnoted_input = Some(input);
        if unpivot.nulls != Some(&NullInclusion::IncludeNulls) {
            self.plan.nodes[node].rows.push(links().map(|link| link.then(Role::Filter)).into());
        }

        // This one holds the names of columns, which are no data.
        let label = PlanColumn::new(Some(self.name(unpivot.name)), Reads::default());
        let named = |(name, reads)| PlanColumn::new(last_part(name).map(|name| self.name(name)), reads);
        let mut columns: Vec<_> = names.iter().zip(values).map(named).collect();
        columns.insert(if self.language.unpivots_value_first() { columns.len() } else { 0 }, label);
        for column in columns {
            self.plan.add_column(node, column);
        }
    }

    /// The columns of `input` that the links read.
    fn columns_in<'l>(&self, input: NodeId, links: impl Iterator<Item = &'l ColumnLink>) -> Vec<Name> {
        let columns =
            links.filter(|link| link.node == input).map(|link| &self.plan.nodes[input].columns[link.column]);
        columns.filter_map(|column| column.path.first().or(column.name.as_ref())).cloned().collect()
    }

    fn pass_on_all_but(&mut self, excluded: Vec<Name>, node: NodeId, input: NodeId) {
        let keys: HashSet<_> = excluded.iter().map(|name| name.key.clone()).collect();
        self.plan.copy_columns(OpenStar { source: input, excluded, site: None }, node, |column| {
            column.name.as_ref().is_none_or(|name| !keys.contains(&name.key)).then_some(column)
        });
    }
}
