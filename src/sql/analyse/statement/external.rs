//! Tables whose rows are in files that others can name: external tables, and those with a LOCATION.

use sqlparser::ast::{CreateTable, CreateTableOptions, Expr, HiveIOFormat, Ident, SqlOption};

use crate::names::location::location_of;
use crate::registry::{Basis, EndpointKind, Operator, Role, WriteMode};
use crate::sql::Name;
use crate::sql::analyse::Planner;
use crate::sql::analyse::syntax::{function_name, parts_of, text_of};
use crate::sql::catalog::Definition;
use crate::sql::grammar::loads::{DeclaredColumn, ExternalTable, FieldMatching, Place};
use crate::sql::plan::{NodeId, PlanColumn, ScopeId, ScopeKind, TableMention};

/// The options of Spark and Trino that say where a table's files are.
const PATH_OPTIONS: [&str; 3] = ["path", "location", "external_location"];

fn option<'c>(create: &'c CreateTable, keys: &[&str]) -> Option<&'c Expr> {
    let (CreateTableOptions::With(options) | CreateTableOptions::Options(options)) = &create.table_options
    else {
        return None;
    };
    options.iter().find_map(|option| match option {
        SqlOption::KeyValue { key, value } if keys.contains(&function_name(key).as_str()) => Some(value),
        _ => None,
    })
}

/// The one folder that the places name.
pub(super) fn folder_of(places: &[Place]) -> Option<String> {
    if let [Place::Path(path)] = places { Some(location_of(&path.value)) } else { None }
}

pub(super) fn location(create: &CreateTable) -> Option<Place> {
    let clause =
        create.location.as_ref().or(create.hive_formats.as_ref().and_then(|format| format.location.as_ref()));
    let path = match clause {
        Some(path) => Some(path.as_str()),
        None => text_of(option(create, &PATH_OPTIONS)?),
    };
    Some(path.filter(|path| !path.is_empty()).map_or(Place::Unknown, |path| Place::Path(Ident::new(path))))
}

fn matching(create: &CreateTable) -> FieldMatching {
    let format = match create.hive_formats.as_ref().and_then(|format| format.storage.as_ref()) {
        Some(HiveIOFormat::Using { format }) => format.value.clone(),
        Some(HiveIOFormat::FileFormat { format }) => format.to_string(),
        Some(HiveIOFormat::IOF { input_format, output_format: _ }) => input_format.to_string(),
        None => option(create, &["format"]).and_then(text_of).unwrap_or_default().to_owned(),
    };
    FieldMatching::of_format(&format)
}

impl Planner<'_, '_> {
    /// Follows the analysis of a CREATE TABLE. `partitions` are in the names of folders, and not in the files.
    pub(super) fn link_location(&mut self, create: &CreateTable, partitions: &[Name]) {
        let Some(place) = location(create) else { return };
        let Some((table, columns)) = self.plan.definitions.last().cloned() else { return };
        let scope = self.plan.scopes.add(None, ScopeKind::Statement, None);
        let table = TableMention::implied(table);
        let mut partitions = partitions.to_vec();
        if let Some(Expr::Array(listed)) = option(create, &["partitioned_by"]) {
            // Iceberg's `day(ts)` is no column.
            let names = listed.elem.iter().filter_map(text_of).map(|name| self.implicit_name(name));
            partitions.extend(names.filter(|name| columns.contains(name)));
        }
        if create.query.is_some() || create.clone.is_some() {
            return self.store_in(table, &place, &partitions, scope);
        }
        let source = self.read_files(&[place], scope);
        let stored: Vec<Name> = columns.into_iter().filter(|column| !partitions.contains(column)).collect();
        // The write that has the file for its source takes the place of the bare one.
        self.plan.writes.retain(|(written, _)| !written.is_same(&table.table));
        if stored.is_empty() && partitions.is_empty() {
            self.plan.use_all_columns(source, None);
            return self.create_from(table, WriteMode::Create, source);
        }
        if table.table.definition.as_ref().is_some_and(|known| known.is_open) {
            self.note_unknown_columns(&table);
        }
        let write = self.show_file(table, source, &stored, matching(create));
        self.fill_from_file(write, source, &partitions, FieldMatching::ByName);
    }

    fn store_in(&mut self, table: TableMention, place: &Place, partitions: &[Name], scope: ScopeId) {
        if let Some(file) = self.file_of(place) {
            // Only formats that are read by name, such as Delta, have a partition column before any other.
            let are_last = table
                .table
                .definition
                .as_ref()
                .is_some_and(|known| known.column_names().ends_with(partitions));
            let rows = self.plan.add_scan(table, scope);
            self.write_files(
                file,
                WriteMode::Create,
                rows,
                if are_last { partitions.to_vec() } else { Vec::new() },
            );
        }
    }

    pub(super) fn external_table(&mut self, external: &ExternalTable, scope: ScopeId) {
        let ExternalTable { name, columns, partition_columns, places, matching, query, is_temporary } =
            external;
        self.note_computed_name(name);
        let kind = if *is_temporary { EndpointKind::TempTable } else { EndpointKind::ExternalTable };
        let mut table = self.new_table(&parts_of(name), kind);
        self.new_location = folder_of(places);
        let names =
            |columns: &[DeclaredColumn]| columns.iter().map(|column| self.name(&column.name)).collect();
        let listed: Vec<Name> = names(columns);
        let partitions: Vec<Name> = names(partition_columns);
        if let Some(query) = query {
            let (source, _) = self.query(query, Some(scope), ScopeKind::Query);
            self.create_renamed(table, source, listed);
            let Some((table, _)) = self.plan.definitions.last().cloned() else { return };
            return places.iter().for_each(|place| {
                self.store_in(TableMention::implied(table.clone()), place, &partitions, scope)
            });
        }
        let source = self.read_files(places, scope);
        if listed.is_empty() {
            self.plan.use_all_columns(source, None);
            return self.create_from(table, WriteMode::Create, source);
        }
        if columns.iter().any(|column| column.value.is_some()) {
            return self.compute_from_rows(table, source, columns, scope);
        }
        let all = listed.iter().chain(&partitions).cloned();
        let definition = Definition::new(table.table.name.clone(), all, Basis::Ddl);
        self.define(&mut table.table, definition);
        let write = self.show_file(table, source, &listed, *matching);
        self.fill_from_file(write, source, &partitions, FieldMatching::ByName);
    }

    /// Snowflake gives each row of a file as the column VALUE, and computes the others from that.
    fn compute_from_rows(
        &mut self,
        table: TableMention,
        source: NodeId,
        columns: &[DeclaredColumn],
        scope: ScopeId,
    ) {
        let node = self.enter_rows_of(source, Operator::Project, scope);
        let value = Ident::new("value");
        let whole_row = Expr::Identifier(value.clone());
        let computed = columns.iter().filter_map(|column| Some((&column.name, column.value.as_ref()?)));
        for (name, expression) in [(&value, &whole_row)].into_iter().chain(computed) {
            let reads = self.reads(expression, Role::Identity);
            self.plan.add_column(node, PlanColumn::new(Some(self.name(name)), reads));
        }
        self.scope.frames.pop();
        self.create_from(table, WriteMode::Create, node);
    }
}
