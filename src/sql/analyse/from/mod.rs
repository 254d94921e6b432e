//! The items of FROM: tables, subqueries and table functions.

mod file_function;
mod join;
mod pivot;
mod printed_names;
mod table_function;

use sqlparser::ast::{
    Expr, Function, FunctionArg, FunctionArgExpr, FunctionArgumentList, FunctionArguments, Ident, ObjectName,
    Query, TableAlias, TableFactor, TableSampleKind, TableWithJoins, WildcardAdditionalOptions,
};

use self::pivot::{Pivot, Unpivot};
use self::table_function::{TableCall, json_columns};
use super::Planner;
use super::scope::{Frame, FromEntry, MergedColumn, Qualifier, StarPart};
use super::syntax::{argument_value, idents, name_parts, parts_of, spelling};
use crate::registry::{Join, Operator, Role};
use crate::sql::plan::{NodeId, ScopeId, ScopeItem, ScopeItemSource, ScopeKind, TableMention};
use crate::sql::{Capability, Name};

/// Where a FROM item stands.
#[derive(Clone, Copy)]
pub(super) struct ItemPosition {
    /// The scope that lists it.
    scope: ScopeId,
    /// How it is joined to the items before it.
    join: Join,
    /// It follows APPLY or ARRAY JOIN, and so sees the items before it.
    is_applied: bool,
}

impl ItemPosition {
    pub(super) fn new(scope: ScopeId, join: Join) -> Self {
        Self { scope, join, is_applied: false }
    }
}

/// A FROM item before its alias is applied.
struct Unaliased {
    node: NodeId,
    source: ScopeItemSource,
    /// What qualifies its columns if it has no alias.
    name: Vec<Name>,
}

/// `name(arguments)` as an expression.
fn call_of(name: &ObjectName, arguments: &[FunctionArg]) -> Expr {
    let list =
        FunctionArgumentList { duplicate_treatment: None, args: arguments.to_vec(), clauses: Vec::new() };
    Expr::Function(Function {
        name: name.clone(),
        uses_odbc_syntax: false,
        parameters: FunctionArguments::None,
        args: FunctionArguments::List(list),
        within_group: Vec::new(),
        filter: None,
        null_treatment: None,
        over: None,
    })
}

impl Planner<'_, '_> {
    /// Brings a FROM item into the innermost query.
    pub(super) fn add_entry(&mut self, entry: FromEntry) {
        let frame = self.scope.innermost_mut();
        self.plan.nodes[frame.node].inputs.push(entry.node);
        frame.star.push(StarPart::Entry(frame.entries.len()));
        frame.entries.push(entry);
    }

    pub(super) fn add_factor(&mut self, factor: &TableFactor, position: ItemPosition) {
        match factor {
            _ if self.plan.is_too_large() => {}
            TableFactor::Table {
                name,
                args,
                alias,
                with_ordinality,
                json_path,
                sample,
                // These choose among the rows of the table, or the way to them, by nothing that is a column.
                with_hints: _,
                version: _,
                partitions: _,
                index_directives: _,
                inheritance: _,
            } => {
                if json_path.is_some() {
                    self.unsupported("A path after the name of a table");
                }
                let arguments =
                    args.as_ref().map(|call| &call.args[..]).filter(|all| !self.is_table_hint(all));
                if self.frame().has_array_join {
                    self.add_joined_array(name, arguments, alias.as_ref(), position);
                } else if let Some(table) = self.streamed_table(name, arguments, alias.as_ref()) {
                    self.add_table(&table, alias.as_ref().filter(|_| arguments.is_some()), position);
                } else if let Some(places) = arguments.and_then(|all| self.files_of_call(name, all)) {
                    self.add_files(&places, alias.as_ref(), position);
                } else if let Some(arguments) = arguments.filter(|_| !self.is_stage(&parts_of(name))) {
                    let counter = with_ordinality.then(TableCall::ordinality);
                    self.add_call(
                        &TableCall::of(name, arguments, alias.as_ref()).counted_by(counter),
                        position,
                    );
                } else {
                    self.add_table(name, alias.as_ref(), position);
                }
                self.add_sample(sample.as_ref());
            }
            TableFactor::Derived { lateral, subquery, alias, sample } => {
                let is_lateral =
                    *lateral || position.is_applied || self.language.has(Capability::ImplicitLateral);
                // Any other subquery sees the outer queries, but not the items beside it.
                let own_frame = if is_lateral { None } else { self.scope.frames.pop() };
                let item = self.derived_table(subquery, position.scope);
                self.scope.frames.extend(own_frame);
                self.add_aliased(item, alias.as_ref(), position);
                self.add_sample(sample.as_ref());
            }
            TableFactor::NestedJoin { table_with_joins, alias: None } => {
                let inner = self.plan.scopes.add(Some(position.scope), ScopeKind::Join, None);
                self.list_item(ScopeItemSource::Scope(inner), None, position);
                self.nested(|this| this.add_joined_tables(table_with_joins, inner));
            }
            TableFactor::NestedJoin { table_with_joins, alias: Some(alias) } => {
                let item = self.join_as_table(table_with_joins, position.scope);
                self.add_aliased(item, Some(alias), position);
            }
            TableFactor::UNNEST { alias, array_exprs, with_offset, with_offset_alias, with_ordinality } => {
                let counter = if *with_offset {
                    Some(with_offset_alias.clone().unwrap_or_else(|| Ident::new("offset")))
                } else {
                    with_ordinality.then(TableCall::ordinality)
                };
                self.add_call(
                    &TableCall::new("unnest", array_exprs, alias.as_ref()).counted_by(counter),
                    position,
                );
            }
            TableFactor::Function { name, args, with_ordinality, alias, lateral: _ } => {
                let counter = with_ordinality.then(TableCall::ordinality);
                self.add_call(&TableCall::of(name, args, alias.as_ref()).counted_by(counter), position);
            }
            TableFactor::TableFunction { expr, alias } => {
                self.add_call(&TableCall::within(expr, alias.as_ref()), position)
            }
            TableFactor::JsonTable { json_expr, columns, alias, json_path: _ } => {
                let call = TableCall::new("json_table", [json_expr], alias.as_ref());
                self.add_call(&call.listing(json_columns(columns)), position);
            }
            TableFactor::OpenJsonTable { json_expr, columns, alias, json_path: _ } => {
                let without_list = ["key", "value", "type"].map(Ident::new);
                let names = match &columns[..] {
                    [] => without_list.iter().collect(),
                    listed => listed.iter().map(|column| &column.name).collect(),
                };
                self.add_call(
                    &TableCall::new("json_table", [json_expr], alias.as_ref()).listing(names),
                    position,
                );
            }
            TableFactor::Pivot {
                table,
                aggregate_functions,
                value_column,
                value_source,
                default_on_null,
                alias,
            } => {
                let pivot = Pivot {
                    aggregates: aggregate_functions,
                    keys: value_column,
                    values: value_source,
                    default: default_on_null.as_ref(),
                };
                self.add_reshaped(table, alias.as_ref(), position, |this, node, input| {
                    this.pivot(&pivot, node, input)
                });
            }
            TableFactor::Unpivot { table, value, name, columns, null_inclusion, alias } => {
                let unpivot = Unpivot { value, name, columns, nulls: null_inclusion.as_ref() };
                self.add_reshaped(table, alias.as_ref(), position, |this, node, input| {
                    this.unpivot(&unpivot, node, input)
                });
            }
            TableFactor::MatchRecognize { alias, .. } => {
                self.unsupported("MATCH_RECOGNIZE");
                self.add_unanalysed(factor, alias.as_ref(), position);
            }
            TableFactor::XmlTable { alias, .. } | TableFactor::SemanticView { alias, .. } => {
                self.unsupported("XMLTABLE or SEMANTIC_VIEW");
                self.add_unanalysed(factor, alias.as_ref(), position);
            }
            // Redshift's `UNPIVOT o.tags AS value AT key` gives a row for each member of an object.
            TableFactor::UnpivotExpr { expression, value_alias, attribute_alias } => {
                let function = if attribute_alias.is_some() { "json_each" } else { "json_array_elements" };
                let names = attribute_alias.iter().chain([value_alias]).collect();
                self.add_call(&TableCall::new(function, [expression], None).listing(names), position);
            }
        }
    }

    /// `TABLESAMPLE (BUCKET 1 OUT OF 4 ON id)` filters by `id`.
    fn add_sample(&mut self, sample: Option<&TableSampleKind>) {
        if let Some(TableSampleKind::BeforeTableAlias(sample) | TableSampleKind::AfterTableAlias(sample)) =
            sample
            && let Some(key) = sample.bucket.as_ref().and_then(|bucket| bucket.on.as_ref())
        {
            self.add_condition(key, Role::Filter);
        }
    }

    /// The parser takes `STREAM t` for a table with an alias, and `STREAM(s.t)` for a call.
    fn streamed_table(
        &self,
        name: &ObjectName,
        arguments: Option<&[FunctionArg]>,
        alias: Option<&TableAlias>,
    ) -> Option<ObjectName> {
        if !self.language.has_stream_keyword() {
            return None;
        }
        let [word] = parts_of(name)[..] else { return None };
        if word.quote_style.is_some() || !word.value.eq_ignore_ascii_case("stream") {
            return None;
        }
        let parts = match arguments {
            None => vec![&alias.filter(|alias| !alias.explicit)?.name],
            Some([FunctionArg::Unnamed(FunctionArgExpr::Expr(table))]) => name_parts(table)?,
            Some(_) => return None,
        };
        Some(parts.into_iter().cloned().collect::<Vec<_>>().into())
    }

    /// The parser takes the `tags` of `ARRAY JOIN tags AS tag` for a table.
    fn add_joined_array(
        &mut self,
        name: &ObjectName,
        arguments: Option<&[FunctionArg]>,
        alias: Option<&TableAlias>,
        position: ItemPosition,
    ) {
        let parts: Vec<Ident> = idents(name).cloned().collect();
        let array = match arguments {
            Some(arguments) => call_of(name, arguments),
            None => Expr::CompoundIdentifier(parts.clone()),
        };
        let call = TableCall::new("unnest", [&array], alias);
        let Some(column) = parts.last().filter(|_| alias.is_none() && arguments.is_none()) else {
            self.add_call(&call, position);
            // `*` does not give an element that has a name of its own.
            self.frame().star.pop();
            return;
        };
        // Without an alias, the element takes the place of the array.
        let name = self.name(column);
        self.add_call(&call.or_named(column), position);
        let frame = self.scope.innermost_mut();
        let Some((added, earlier)) = frame.entries.split_last_mut() else { return };
        let links = added.element.take().map(|element| element.links).unwrap_or_default();
        added.qualifier = Qualifier::OwnName(Vec::new());
        added.merged.insert(name.key.clone(), None);
        for entry in earlier {
            entry.merged.insert(name.key.clone(), Some(frame.merged.len()));
        }
        frame.merged.push(MergedColumn { name, links, optional_left: 0..0 });
    }

    /// The parser takes `t (NOLOCK)` for a call.
    fn is_table_hint(&self, arguments: &[FunctionArg]) -> bool {
        let is_hint = |argument| match argument_value(argument) {
            FunctionArgExpr::Expr(Expr::Identifier(word)) => word.value.eq_ignore_ascii_case("nolock"),
            _ => false,
        };
        self.language.has(Capability::BareTableHints) && arguments.iter().any(is_hint)
    }

    /// Whether this is the `o.items` of `FROM orders AS o, o.items`.
    fn is_array_path(&self, parts: &[&Ident]) -> bool {
        if parts.len() < 2 || !self.language.has(Capability::ArrayPathsFromAlias) {
            return false;
        }
        self.find_entry(&parts[..1]).is_some_and(|entry| {
            self.scope.entry(entry).has_alias() || self.language.has(Capability::ArrayPathsFromTableName)
        })
    }

    fn add_table(&mut self, name: &ObjectName, alias: Option<&TableAlias>, position: ItemPosition) {
        let parts = parts_of(name);
        if self.is_array_path(&parts) {
            let array = Expr::CompoundIdentifier(parts.iter().copied().cloned().collect());
            let call = TableCall::new("unnest", [&array], alias).or_named(parts[parts.len() - 1]);
            return self.add_call(&call, position);
        }
        self.note_computed_name(name);
        let (mut node, source) = self.read_table(&parts, position.scope);
        // `t AS x (a, b)` renames a copy, as a CTE may have other readers and a table keeps its columns.
        if alias.is_some_and(|alias| !alias.columns.is_empty()) {
            if self.language.may_ignore_table_column_list() {
                self.unsupported("A list of columns after the alias of a table");
            }
            self.plan.use_all_columns(node, None);
            node = self.plan.add_copy(Operator::Project, node, position.scope);
        }
        let name = match &self.plan.nodes[node].table {
            _ if alias.is_some() => Vec::new(),
            // A stream is known by its own name, and not by that of its table. So is a trigger's `inserted`.
            Some(mention)
                if !self.is_changed_table(&parts)
                    && (!self.language.has(Capability::Stages) || self.is_written_as(mention, &parts)) =>
            {
                mention.table.name.iter().map(|part| self.qualifier_name(part.spelling())).collect()
            }
            _ => idents(name).map(|part| self.qualifier_name(spelling(part))).collect(),
        };
        self.add_aliased(Unaliased { node, source, name }, alias, position);
    }

    fn is_written_as(&self, mention: &TableMention, parts: &[&Ident]) -> bool {
        let last_parts = mention.table.name.last().zip(parts.last());
        last_parts.is_none_or(|(name, written)| *name.text == *written.value)
    }

    fn derived_table(&mut self, query: &Query, parent: ScopeId) -> Unaliased {
        let (node, scope) = self.query(query, Some(parent), ScopeKind::Derived);
        Unaliased { node, source: ScopeItemSource::Scope(scope), name: Vec::new() }
    }

    /// `(a JOIN b ON …) AS j` is like `(SELECT * FROM a JOIN b ON …) AS j`.
    fn join_as_table(&mut self, tables: &TableWithJoins, parent: ScopeId) -> Unaliased {
        let scope = self.plan.scopes.add(Some(parent), ScopeKind::Join, None);
        let node = self.plan.add_node(Operator::Join, scope);
        let brackets = self.frame().brackets;
        self.scope.frames.push(Frame { brackets, ..Frame::new(node, scope) });
        self.nested(|this| this.add_joined_tables(tables, scope));
        self.star(None, &WildcardAdditionalOptions::default(), &[]);
        self.scope.frames.pop();
        Unaliased { node, source: ScopeItemSource::Scope(scope), name: Vec::new() }
    }

    /// Keeps the tables that the item reads, without their columns.
    fn add_unanalysed(&mut self, factor: &TableFactor, alias: Option<&TableAlias>, position: ItemPosition) {
        let scope = self.plan.scopes.add(Some(position.scope), ScopeKind::Derived, None);
        let scans = self.read_tables_within(factor, scope);
        let node = self.plan.add_opaque(scans, scope);
        self.add_aliased(
            Unaliased { node, source: ScopeItemSource::Scope(scope), name: Vec::new() },
            alias,
            position,
        );
    }

    fn add_aliased(&mut self, item: Unaliased, alias: Option<&TableAlias>, position: ItemPosition) {
        let qualifier = match alias {
            Some(alias) => {
                self.rename_columns(item.node, alias);
                Qualifier::Alias(self.qualifier_name(spelling(&alias.name)))
            }
            None => Qualifier::OwnName(item.name),
        };
        self.list_item(item.source, alias.map(|alias| &alias.name), position);
        self.add_entry(FromEntry::new(qualifier, item.node));
    }

    /// Records the item in the scope that the document shows.
    fn list_item(&mut self, source: ScopeItemSource, alias: Option<&Ident>, position: ItemPosition) {
        let alias = alias.map(|alias| alias.value.as_str().into());
        self.plan.scopes.add_item(position.scope, ScopeItem { source, alias, join: position.join });
    }
}
