//! The arguments of a call: which are values, conditions, lambdas or keywords.

use sqlparser::ast::{
    ExcludeSelectItem, Expr, FunctionArg, FunctionArgExpr, FunctionArgOperator, Ident, ObjectName,
    WildcardAdditionalOptions,
};

use super::function::Call;
use crate::registry::Role;
use crate::sql::Capability;
use crate::sql::analyse::Planner;
use crate::sql::analyse::syntax::{argument_value, function_name, parts_of};
use crate::sql::language::ArgumentPosition;
use crate::sql::plan::ColumnLink;

impl Planner<'_, '_> {
    pub(super) fn walk_arguments(
        &mut self,
        call: &Call,
        arguments: &[FunctionArg],
        links: &mut Vec<ColumnLink>,
    ) {
        // In `items.filter(x -> x > 0)`, the first argument stands before the name.
        let before = usize::from(call.has_receiver);
        for (index, argument) in arguments.iter().enumerate() {
            let position = ArgumentPosition { index: before + index, count: before + arguments.len() };
            let is_condition = self.language.takes_condition(&call.name, position);
            let role = if is_condition { call.condition_role } else { call.argument_role };
            self.walk_argument_name(argument, role, links);
            match argument_value(argument) {
                FunctionArgExpr::Expr(value) if self.is_keyword(call, position, value) => {}
                FunctionArgExpr::Expr(value) if self.language.takes_lambda(&call.name, position) => {
                    self.walk_possible_lambda(value, role, links);
                }
                FunctionArgExpr::Expr(value) => self.walk(value, role, links),
                // `count(*)` reads no column.
                FunctionArgExpr::Wildcard if call.counts_rows() => {}
                FunctionArgExpr::QualifiedWildcard(_)
                    if call.counts_rows() && !self.language.has(Capability::CountOfTableTestsColumns) => {}
                FunctionArgExpr::Wildcard => self.walk_star(None, role, links),
                FunctionArgExpr::QualifiedWildcard(table) => self.walk_star(Some(table), role, links),
                FunctionArgExpr::WildcardWithOptions(options) => self.walk_star_with(options, role, links),
            }
        }
    }

    /// The parser finds a parameter's name in `f(kind = 'x')` and `JSON_OBJECT(kind VALUE 1)`. It is a column.
    fn walk_argument_name(&mut self, argument: &FunctionArg, role: Role, links: &mut Vec<ColumnLink>) {
        match argument {
            FunctionArg::Named { name, operator, arg: _ } => {
                if follows_value(operator) && !is_literal_word(name) {
                    self.walk_name(&[name], role, links);
                }
            }
            FunctionArg::ExprNamed { name, operator, arg: _ } => {
                if follows_value(operator) {
                    self.walk(name, role, links);
                }
            }
            FunctionArg::Unnamed(_) => {}
        }
    }

    fn is_keyword(&self, call: &Call, position: ArgumentPosition, value: &Expr) -> bool {
        let word = match value {
            Expr::Identifier(word) => word.value.as_str(),
            // `WEEK(MONDAY)`, `decimal(10, 2)` and the sequence `shop.order_ids`.
            Expr::Function(_) | Expr::CompoundIdentifier(_) => "",
            _ => return false,
        };
        call.may_be_built_in && self.language.takes_keyword(&call.name, position, word)
    }

    /// `*` or `t.*` as an argument.
    pub(super) fn walk_star(&mut self, table: Option<&ObjectName>, role: Role, links: &mut Vec<ColumnLink>) {
        let frame = self.scope.innermost();
        let nodes = match table.map(|table| self.find_entry(&parts_of(table))) {
            None => frame.nodes_of(frame.all_entries()),
            Some(Some(entry)) => vec![self.scope.entry(entry).node],
            Some(None) => return self.unsupported("`*` on what is not a table"),
        };
        for node in nodes {
            let found = self.plan.whole_row(node);
            self.add_links(found, role, links);
        }
    }

    /// `hash(* EXCLUDE (loaded_at))`
    fn walk_star_with(
        &mut self,
        options: &WildcardAdditionalOptions,
        role: Role,
        links: &mut Vec<ColumnLink>,
    ) {
        let WildcardAdditionalOptions {
            opt_exclude: Some(exclude),
            opt_ilike: None,
            opt_except: None,
            opt_replace: None,
            opt_rename: None,
            opt_alias: _,
            wildcard_token: _,
        } = options
        else {
            return self.unsupported("An argument `*` with options");
        };
        let names = match exclude {
            ExcludeSelectItem::Single(one) => std::slice::from_ref(one),
            ExcludeSelectItem::Multiple(several) => several,
        };
        let mut excluded = Vec::new();
        for name in names {
            self.walk_name(&parts_of(name), role, &mut excluded);
        }
        let mut all = Vec::new();
        self.walk_star(None, role, &mut all);
        self.plan.spend(all.len() * excluded.len() / 16);
        let is_kept =
            |link: &ColumnLink| excluded.iter().all(|out| (out.node, out.column) != (link.node, link.column));
        links.extend(all.into_iter().filter(is_kept));
    }

    /// Teradata's `price (INTEGER)` converts a column, but the parser takes it for a call.
    pub(super) fn is_trailing_conversion(&mut self, call: &Call, arguments: &[FunctionArg]) -> bool {
        if !self.language.has(Capability::TrailingConversions) {
            return false;
        }
        let word = match arguments.first().map(argument_value) {
            Some(FunctionArgExpr::Expr(Expr::Identifier(word))) if word.quote_style.is_none() => {
                word.value.clone()
            }
            Some(FunctionArgExpr::Expr(Expr::Function(sized))) => function_name(&sized.name),
            _ => return false,
        };
        if !self.language.is_type(&word) {
            return false;
        }
        if self.language.value_word(&word).is_none() {
            return true;
        }
        // DATE is a type in `sold (DATE)`, and today in `add_months(DATE, 1)`.
        if call.is_aggregate || self.language.is_scalar(&call.name) {
            return false;
        }
        let is_column = self.is_known_column(&Ident::new(&call.name));
        if !is_column && self.has_unknown_columns() {
            self.unsupported("What may be a call or a conversion");
        }
        is_column
    }
}

/// Whether what stands before this operator is a value, and not the name of a parameter.
fn follows_value(operator: &FunctionArgOperator) -> bool {
    match operator {
        FunctionArgOperator::Equals | FunctionArgOperator::Colon | FunctionArgOperator::Value => true,
        FunctionArgOperator::RightArrow | FunctionArgOperator::Assignment | FunctionArgOperator::Space => {
            false
        }
    }
}

fn is_literal_word(word: &Ident) -> bool {
    word.quote_style.is_none()
        && ["true", "false", "null"].iter().any(|literal| word.value.eq_ignore_ascii_case(literal))
}
