//! Every form of expression, and what it reads.
//!
//! The match names every variant and field, so that one which a later parser adds cannot pass unseen. A field
//! that is bound to `_` holds no name of a column.

use sqlparser::ast::{
    Array, BinaryOperator, CaseWhen, DataType, DictionaryField, Expr, Ident, InTarget, Interval, JsonPath,
    JsonPathElem, Map, MapEntry, MemberOf, Value, ValueWithSpan,
};

use crate::registry::Role;
use crate::sql::Capability;
use crate::sql::analyse::Planner;
use crate::sql::analyse::syntax::{name_parts, parts_of};
use crate::sql::grammar::CURSOR_ROW;
use crate::sql::language::ValueWord;
use crate::sql::plan::ColumnLink;

impl Planner<'_, '_> {
    /// `own_role` is that of the whole expression.
    pub(super) fn walk_form(&mut self, expression: &Expr, own_role: Role, links: &mut Vec<ColumnLink>) {
        let role = Role::Transformation.then(own_role);
        match expression {
            Expr::Identifier(name) => self.walk_name(&[name], own_role, links),
            Expr::CompoundIdentifier(_) => {
                self.walk_name(&name_parts(expression).unwrap_or_default(), own_role, links);
            }
            Expr::Value(ValueWithSpan { value: Value::Placeholder(text), span: _ }) => {
                self.walk_placeholder(text, own_role, links);
            }
            // The only `*` that gets here is a subscript, as in `v:items[*]`.
            Expr::Value(_) | Expr::TypedString(_) | Expr::Wildcard(_) => {}
            Expr::Nested(inner) => self.walk(inner, own_role, links),
            Expr::CompoundFieldAccess { root, access_chain } => {
                if !self.walk_access_to_call(root, access_chain, role, links) {
                    self.walk_access(root, access_chain, own_role, links);
                }
            }
            Expr::JsonAccess { value, path } => self.walk_path(value, path, role, links),
            Expr::Function(call) if self.is_proposed_value(call) => {
                self.walk_proposed_value(call, own_role, links);
            }
            Expr::Function(call) => match self.element_of_variable(call) {
                Some(found) => self.add_links(found, own_role, links),
                None => self.walk_function(call, role, links),
            },
            Expr::Lambda(lambda) => self.walk_arrow(lambda, role, links),
            Expr::Subquery(query) => self.walk_subquery(query, own_role, links),
            Expr::Exists { subquery, negated: _ } => self.walk_exists(subquery),
            Expr::QualifiedWildcard(table, _) => self.walk_star(Some(table), role, links),
            Expr::BinaryOp { left, op: BinaryOperator::Assignment, right } => {
                let earlier = links.len();
                self.walk(right, role, links);
                // A counter such as `@n := @n + 1` passes no column on.
                if links.len() > earlier {
                    self.unsupported("What a variable passes on");
                    self.note_unknown_value(&left.to_string());
                }
            }
            Expr::BinaryOp { left: _, op: _, right: _ } => {
                self.note_self_comparisons(expression);
                self.walk_all(operands_of_chain(expression), role, links);
            }
            Expr::Case { operand, conditions, else_result, case_token: _, end_token: _ } => {
                let tests = conditions.iter().map(|CaseWhen { condition, result: _ }| condition);
                self.walk_all(
                    operand.as_deref().into_iter().chain(tests),
                    Role::Conditional.then(role),
                    links,
                );
                let results = conditions.iter().map(|when| &when.result);
                self.walk_all(results.chain(else_result.as_deref()), role, links);
            }
            Expr::In { expr, target, negated: _, global: _ } => {
                self.walk(expr, role, links);
                self.walk_in_target(target, role, links);
            }
            Expr::MatchAgainst { columns, match_value: _, opt_search_modifier: _ } => {
                for column in columns {
                    self.walk_name(&parts_of(column), role, links);
                }
            }
            Expr::Convert { expr, data_type, styles, target_before_value, is_try: _, charset: _ } => {
                // The parser takes the `x` of `CONVERT(int, x)` or `CONVERT(text, x)` for a type that it does not know.
                if !target_before_value && matches!(data_type, Some(DataType::Custom(..))) {
                    return self.unsupported("CONVERT to what is not a known type");
                }
                self.walk(expr, role, links);
                self.walk_all(styles, role, links);
            }

            Expr::IsFalse(only)
            | Expr::IsNotFalse(only)
            | Expr::IsTrue(only)
            | Expr::IsNotTrue(only)
            | Expr::IsNull(only)
            | Expr::IsNotNull(only)
            | Expr::IsUnknown(only)
            | Expr::IsNotUnknown(only)
            | Expr::OuterJoin(only)
            | Expr::Prior(only)
            | Expr::IsJson { expr: only, kind: _, unique_keys: _, negated: _ }
            | Expr::IsNormalized { expr: only, form: _, negated: _ }
            | Expr::UnaryOp { expr: only, op: _ }
            | Expr::Cast { expr: only, kind: _, data_type: _, format: _ }
            | Expr::Extract { expr: only, field: _, syntax: _ }
            | Expr::Ceil { expr: only, field: _ }
            | Expr::Floor { expr: only, field: _ }
            | Expr::Collate { expr: only, collation: _ }
            | Expr::Prefixed { value: only, prefix: _ }
            | Expr::Named { expr: only, name: _ }
            | Expr::Interval(Interval {
                value: only,
                leading_field: _,
                leading_precision: _,
                last_field: _,
                fractional_seconds_precision: _,
            }) => self.walk(only, role, links),

            Expr::IsDistinctFrom(left, right)
            | Expr::IsNotDistinctFrom(left, right)
            | Expr::RLike { expr: left, pattern: right, negated: _, regexp: _ }
            | Expr::AnyOp { left, right, compare_op: _, is_some: _ }
            | Expr::AllOp { left, right, compare_op: _ }
            | Expr::AtTimeZone { timestamp: left, time_zone: right }
            | Expr::Position { expr: left, r#in: right }
            | Expr::MemberOf(MemberOf { value: left, array: right }) => {
                self.walk_all([&**left, right], role, links);
            }

            Expr::Between { expr, low, high, negated: _ } => self.walk_all([&**expr, low, high], role, links),
            Expr::Like { expr, pattern, escape_char, negated: _, any: _ }
            | Expr::ILike { expr, pattern, escape_char, negated: _, any: _ }
            | Expr::SimilarTo { expr, pattern, escape_char, negated: _ } => {
                self.walk_all([&**expr, pattern].into_iter().chain(escape_char.as_deref()), role, links);
            }
            Expr::Substring { expr, substring_from, substring_for, special: _, shorthand: _ } => {
                self.walk(expr, role, links);
                self.walk_all(
                    substring_from.as_deref().into_iter().chain(substring_for.as_deref()),
                    role,
                    links,
                );
            }
            Expr::Trim { expr, trim_what, trim_characters, trim_where: _ } => {
                self.walk_all(trim_what.as_deref(), role, links);
                self.walk(expr, role, links);
                self.walk_all(trim_characters.iter().flatten(), role, links);
            }
            Expr::Overlay { expr, overlay_what, overlay_from, overlay_for } => {
                self.walk_all([&**expr, overlay_what, overlay_from], role, links);
                self.walk_all(overlay_for.as_deref(), role, links);
            }

            Expr::GroupingSets(sets) | Expr::Cube(sets) | Expr::Rollup(sets) => {
                self.walk_all(sets.iter().flatten(), role, links);
            }
            Expr::Tuple(values)
            | Expr::Struct { values, fields: _ }
            | Expr::Array(Array { elem: values, named: _ }) => {
                self.walk_all(values, role, links);
            }
            Expr::Dictionary(fields) => {
                self.walk_all(fields.iter().map(|DictionaryField { key: _, value }| &**value), role, links);
            }
            Expr::Map(Map { entries }) => {
                self.walk_all(
                    entries.iter().flat_map(|MapEntry { key, value }| [&**key, value]),
                    role,
                    links,
                );
            }
        }
    }

    fn walk_placeholder(&mut self, text: &str, role: Role, links: &mut Vec<ColumnLink>) {
        if text == CURSOR_ROW {
            self.unsupported("Which row a cursor is at");
        } else if self.language.value_word(text) == Some(ValueWord::StandIn) {
            self.walk_name(&[&Ident::new(text)], role, links);
        } else if self.language.has(Capability::DollarOrdinals)
            && let Some(Ok(ordinal)) = text.strip_prefix('$').map(str::parse)
        {
            let found = self.column_at(ordinal);
            self.add_links(found, role, links);
        } else if let Some(found) = self.variable_value(&[&Ident::new(text)]) {
            self.add_links(found, role, links);
        }
    }

    fn walk_in_target(&mut self, target: &InTarget, role: Role, links: &mut Vec<ColumnLink>) {
        match target {
            InTarget::List(values) => match &values[..] {
                [only] if self.may_name_table(only) => self.unsupported("IN with a table"),
                _ => self.walk_all(values, role, links),
            },
            InTarget::Subquery(query) => self.walk_subquery(query, role, links),
            InTarget::Unnest(array) => self.walk(array, role, links),
            InTarget::Table { name: _, args: _ } => self.unsupported("IN with a table"),
        }
    }

    /// The `allowed` of `id IN allowed`, which the parser takes for a list of one column.
    fn may_name_table(&mut self, value: &Expr) -> bool {
        self.language.has(Capability::InNamesTable)
            && name_parts(value)
                .and_then(|parts| parts.last().copied())
                .is_some_and(|last| !self.is_known_column(last))
    }

    /// `v:a.b[i]`
    fn walk_path(&mut self, value: &Expr, path: &JsonPath, role: Role, links: &mut Vec<ColumnLink>) {
        let JsonPath { path: steps } = path;
        // The parser finds a path in every dialect, and so takes the `v` of `JSON_OBJECT('k': v)` for a key.
        let starts_with_colon = !matches!(steps.first(), Some(JsonPathElem::Bracket { key: _ }));
        if starts_with_colon
            && (!self.language.has(Capability::ColonPaths)
                || matches!(value, Expr::Value(literal) if !literal.to_string().starts_with('$')))
        {
            self.unsupported("What follows a colon");
        }
        self.walk(value, role, links);
        for step in steps {
            match step {
                JsonPathElem::Dot { key: _, quoted: _ } => {}
                JsonPathElem::Bracket { key } | JsonPathElem::ColonBracket { key } => {
                    self.walk(key, role, links)
                }
            }
        }
    }
}

/// The operands of `a + b + c`, from the left. Such a chain may be too long to walk by recursion.
fn operands_of_chain(mut expression: &Expr) -> impl Iterator<Item = &Expr> {
    let mut later = Vec::new();
    while let Expr::BinaryOp { left, right, op: _ } = expression {
        later.push(&**right);
        expression = left;
    }
    std::iter::once(expression).chain(later.into_iter().rev())
}
