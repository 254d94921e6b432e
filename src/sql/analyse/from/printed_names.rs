//! How DuckDB names the columns that PIVOT makes: it prints the value, and the aggregate if there are several.

use std::sync::Arc;

use foldhash::HashMap;
use sqlparser::ast::{DataType, Expr, ExprWithAlias, FunctionArgExpr, UnaryOperator, Value};

use super::pivot::items;
use crate::registry::Spelling;
use crate::sql::Name;
use crate::sql::analyse::Planner;
use crate::sql::analyse::syntax::{argument_value, arguments, function_name};
use crate::sql::plan::NodeId;

/// The last number that was put after each name, by its key.
pub(super) type Repeats = HashMap<Arc<str>, usize>;

/// `None` where it is not known how the database prints a part.
pub(super) fn printed_name(
    value: &ExprWithAlias,
    aggregate: &ExprWithAlias,
    aggregate_count: usize,
) -> Option<String> {
    let mut parts = match &value.alias {
        Some(alias) => vec![alias.value.clone()],
        None => items(&value.expr).iter().map(printed_value).collect::<Option<_>>()?,
    };
    match &aggregate.alias {
        Some(alias) => parts.push(alias.value.clone()),
        None if aggregate_count > 1 => parts.push(printed_call(&aggregate.expr)?),
        None => {}
    }
    Some(parts.join("_"))
}

fn printed_value(value: &Expr) -> Option<String> {
    match value {
        Expr::Identifier(name) => Some(name.value.clone()),
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => Some(format!("-{}", printed_value(expr)?)),
        Expr::TypedString(typed) if typed.data_type == DataType::Date => {
            typed.value.clone().into_string().filter(|day| day.len() == "2024-01-01".len())
        }
        Expr::Value(literal) => match &literal.value {
            Value::SingleQuotedString(text) if text.is_empty() => Some("''".to_owned()),
            Value::SingleQuotedString(text) => Some(text.clone()),
            Value::Number(digits, _) => printed_number(digits),
            Value::Boolean(_) | Value::Null => Some(literal.to_string()),
            _ => None,
        },
        _ => None,
    }
}

/// A whole number loses its leading zeros, and a plain decimal stays as it is.
fn printed_number(digits: &str) -> Option<String> {
    let printed_whole = |whole: &str| whole.parse::<u64>().ok().map(|number| number.to_string());
    let Some((whole, fraction)) = digits.split_once('.') else { return printed_whole(digits) };
    let is_plain =
        printed_whole(whole).is_some_and(|printed| printed == whole) && fraction.parse::<u64>().is_ok();
    is_plain.then(|| digits.to_owned())
}

/// Only for `count(*)`, and for a call that has one column and nothing else.
fn printed_call(aggregate: &Expr) -> Option<String> {
    let Expr::Function(call) = aggregate else { return None };
    let [only] = arguments(call) else { return None };
    let function = function_name(&call.name);
    let written = call.to_string();
    match argument_value(only) {
        FunctionArgExpr::Wildcard if written.eq_ignore_ascii_case("count(*)") => {
            Some("count_star()".to_owned())
        }
        // DuckDB puts quotes around a column that is one of its keywords.
        FunctionArgExpr::Expr(Expr::Identifier(column)) if !is_keyword(&column.value) => {
            Some(format!("{function}({})", column.value)).filter(|plain| plain.eq_ignore_ascii_case(&written))
        }
        _ => None,
    }
}

fn is_keyword(word: &str) -> bool {
    sqlparser::keywords::ALL_KEYWORDS.binary_search(&word.to_ascii_uppercase().as_str()).is_ok()
}

impl Planner<'_, '_> {
    /// `a`, or else the first of `a_1`, `a_2` and so on that the node lacks.
    pub(super) fn free_name(&mut self, text: &str, node: NodeId, repeats: &mut Repeats) -> Name {
        let dialect = self.language.dialect;
        let mut name = Name::column(dialect, Spelling::quoted(text));
        let number = repeats.entry(Arc::clone(&name.key)).or_default();
        while !self.plan.known_columns(node, &name).is_empty() {
            *number += 1;
            name = Name::column(dialect, Spelling::quoted(&format!("{text}_{number}")));
        }
        name
    }
}
