//! Statements that make a view or a table from a query, and plain queries, which make a result.

use std::sync::Arc;

use foldhash::HashSet;
use sqlparser::ast::{CreateView, Ident, ObjectName, Query, SelectInto, ViewColumnDef};

use crate::registry::{Basis, EndpointKind, StatementKind, WriteMode};
use crate::sql::analyse::Planner;
use crate::sql::analyse::syntax::{first_select, name_parts, parts_of};
use crate::sql::catalog::{Definition, Referent};
use crate::sql::plan::{Certainty, ColumnLink, Doubt, NodeId, ScopeKind, TableMention, TableRef};
use crate::sql::{Capability, Name, TargetTable};

/// A column of a table that is being made, and what fills it.
pub(in crate::sql::analyse) struct NewColumn {
    pub name: Name,
    pub links: Vec<ColumnLink>,
}

impl NewColumn {
    pub(super) fn unfilled(name: Name) -> Self {
        Self { name, links: Vec::new() }
    }
}

impl Planner<'_, '_> {
    pub(super) fn create_view(&mut self, view: &CreateView) {
        let CreateView {
            name,
            columns,
            query,
            materialized,
            temporary,
            to,
            if_not_exists,
            // What else happens if the view exists.
            name_before_not_exists: _,
            or_alter: _,
            or_replace: _,
            // How it is stored and described, and who may read it.
            cluster_by: _,
            comment: _,
            copy_grants: _,
            options: _,
            params: _,
            secure: _,
            with_no_schema_binding: _,
        } = view;
        self.session.keeps_existing = *if_not_exists;
        let kind = if *temporary {
            EndpointKind::TempTable
        } else if *materialized {
            EndpointKind::MaterializedView
        } else {
            EndpointKind::View
        };
        self.note_computed_name(name);
        let mention = self.new_table(&parts_of(name), kind);
        self.is_in_view = true;
        let source = self.defining_query(query);
        let listed = columns.iter().map(|ViewColumnDef { name, data_type: _, options: _ }| self.name(name));
        let listed: Vec<Name> = listed.collect();
        if let Some(destination) = to {
            self.create_feeding_view(mention, source, destination);
        } else if columns.iter().any(|column| column.data_type.is_some()) {
            // ClickHouse's `CREATE VIEW v (b Int8, a Int8) AS SELECT a, b` pairs the columns by name.
            let columns = listed.into_iter().map(|name| self.column_named(source, name)).collect();
            self.create_with(mention, WriteMode::Create, source, columns);
        } else {
            self.create_renamed(mention, source, listed);
        }
    }

    /// `CREATE MATERIALIZED VIEW v TO t AS …` adds its rows to `t`, by name. The view only shows that table.
    fn create_feeding_view(&mut self, view: TableMention, source: NodeId, destination: &ObjectName) {
        let destination = self.named_table(destination);
        let write = self.plan.add_write(destination.clone(), WriteMode::Append, source);
        self.write_by_name(write, source, Doubt::None);

        let shown = self.plan.add_scan(destination, self.plan.nodes[source].scope);
        let names = self.columns_of_query(source).into_iter().map(|column| column.name);
        self.create_with(view, WriteMode::Create, shown, names.map(NewColumn::unfilled).collect());
    }

    fn column_named(&mut self, source: NodeId, name: Name) -> NewColumn {
        let found = self.plan.find_column(source, &name, Certainty::Certain);
        if found.is_none() {
            self.unsupported("A listed column that the query does not name");
        }
        NewColumn { name, links: found.map(|at| ColumnLink::to(source, at)).into_iter().collect() }
    }

    /// A query that is a statement. It fills the table of its INTO, or else `target`, or else a result.
    pub(super) fn plain_query(&mut self, query: &Query, target: Option<&TargetTable>) -> StatementKind {
        if let Some(into) = first_select(query).and_then(|select| select.into.as_ref()) {
            if let Some(mention) = self.table_of_into(into) {
                let source = self.defining_query(query);
                self.create_from(mention, WriteMode::Create, source);
                return StatementKind::Create;
            }
            self.unsupported("What a variable passes on");
        }
        self.plan.is_plain_query = first_select(query).is_none_or(|select| select.into.is_none());
        if let Some(target) = target.filter(|_| self.plan.is_plain_query) {
            self.create_target(target, query);
            return StatementKind::Create;
        }
        let (source, _) = self.query(query, None, ScopeKind::Query);
        self.create_result(source);
        StatementKind::Query
    }

    /// The table that `SELECT … INTO` makes. `None` if it sets variables.
    fn table_of_into(&mut self, into: &SelectInto) -> Option<TableMention> {
        let SelectInto { targets, temporary, table: _, unlogged: _ } = into;
        let [only] = &targets[..] else { return None };
        let parts = name_parts(only)?;
        if self.language.has(Capability::IntoNamesVariables) || is_marked_as_variable(parts[0]) {
            return None;
        }
        let kind = if *temporary { EndpointKind::TempTable } else { EndpointKind::Table };
        Some(self.new_table(&parts, kind))
    }

    fn create_target(&mut self, target: &TargetTable, query: &Query) {
        let mention = TableMention::implied(TableRef::lasting(target.name.clone(), target.kind));
        let source = self.defining_query(query);
        let mut columns = self.columns_of_query(source);
        if let Some(snapshot) = &target.snapshot {
            columns = self.snapshot_columns(snapshot, source, columns, &target.columns);
        }
        self.create_with(mention, target.mode, source, columns);
    }

    /// Sends the rows of `source` to the client.
    pub(in crate::sql::analyse) fn create_result(&mut self, source: NodeId) {
        if self.keep_result(source) {
            return;
        }
        let result = self.session.next_result();
        self.offer_result(result.clone(), source);
        self.create_from(TableMention::implied(result), WriteMode::Unspecified, source);
    }

    /// The node that gives the rows of a table that is being made.
    pub(super) fn defining_query(&mut self, query: &Query) -> NodeId {
        self.query(query, None, ScopeKind::Query).0
    }

    /// `listed` renames the first columns of `source`.
    pub(super) fn create_renamed(&mut self, mention: TableMention, source: NodeId, listed: Vec<Name>) {
        if !listed.is_empty() {
            self.plan.rename(source, listed);
        }
        self.create_from(mention, WriteMode::Create, source);
    }

    /// Makes a table with the columns and rows of `original`.
    pub(super) fn copy_table(&mut self, original: &ObjectName, copy: TableMention, mode: WriteMode) {
        let scope = self.plan.scopes.add(None, ScopeKind::Statement, None);
        let (source, _) = self.read_table(&parts_of(original), scope);
        self.plan.use_all_columns(source, None);
        self.create_from(copy, mode, source);
    }

    pub(super) fn create_from(&mut self, mention: TableMention, mode: WriteMode, source: NodeId) {
        let columns = self.columns_of_query(source);
        self.create_with(mention, mode, source, columns);
    }

    /// Makes a table that has these columns, and the rows of `source`.
    pub(super) fn create_with(
        &mut self,
        mut mention: TableMention,
        mode: WriteMode,
        source: NodeId,
        columns: Vec<NewColumn>,
    ) {
        let names = columns.iter().map(|column| column.name.clone());
        let definition = Definition {
            is_open: self.plan.is_open(source),
            is_order_assumed: self.plan.unordered_table.is_some(),
            ..Definition::new(mention.table.name.clone(), names, Basis::Ddl)
        };
        self.define(&mut mention.table, definition);
        let write = self.plan.add_write(mention, mode, source);
        for NewColumn { name, links } in columns {
            self.plan.write_column(write, vec![name], links.into());
        }
    }

    pub(in crate::sql::analyse) fn columns_of_query(&mut self, source: NodeId) -> Vec<NewColumn> {
        let columns = self.plan.output_columns(source);
        let names = self.distinct_names(source, &columns);
        let column = |(name, at)| NewColumn { name, links: vec![ColumnLink::to(source, at)] };
        names.into_iter().zip(columns).map(column).collect()
    }

    /// `SELECT x, x + 1, x` gives `x`, `_c1` and `_c2`.
    fn distinct_names(&self, node: NodeId, columns: &[usize]) -> Vec<Name> {
        let mut taken = HashSet::default();
        let name = |(position, &at): (usize, &usize)| match &self.plan.nodes[node].columns[at].name {
            Some(own) if taken.insert(&own.key) => own.clone(),
            _ => self.implicit_name(&format!("_c{position}")),
        };
        columns.iter().enumerate().map(name).collect()
    }

    /// Records that the statement defines the table, for this document and for later statements.
    pub(super) fn define(&mut self, table: &mut TableRef, mut definition: Definition) {
        if let Some(folder) = self.new_location.take() {
            definition.referent = Some(Referent::Location(folder));
        }
        let columns = definition.column_names();
        table.definition = Some(Arc::new(definition.clone()));
        self.session.define(table, definition);
        self.plan.definitions.push((table.clone(), columns));
    }
}

/// `@total`
pub(super) fn is_marked_as_variable(name: &Ident) -> bool {
    name.quote_style.is_none() && name.value.starts_with('@')
}
