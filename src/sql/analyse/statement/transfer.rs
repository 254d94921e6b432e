//! The statements that load tables from files and unload them, and those that move rows with no query.

use sqlparser::ast::{Ident, ObjectName};

use super::change::ReturnedTo;
use super::external::folder_of;
use crate::registry::{Basis, EndpointKind, Operator, StatementKind, WriteMode};
use crate::sql::Name;
use crate::sql::analyse::Planner;
use crate::sql::analyse::scope::{Frame, FromEntry, Qualifier};
use crate::sql::analyse::syntax::parts_of;
use crate::sql::catalog::{Alteration, Definition, Referent};
use crate::sql::grammar::loads::{
    Branch, FieldMatching, Load, LoadedRows, Place, Transfer, Unload, UnloadedRows,
};
use crate::sql::plan::{Certainty, ColumnLink, Doubt, NodeId, PlanColumn, ScopeId, ScopeKind, TableMention};
use crate::sql::script::ByteRange;

impl Planner<'_, '_> {
    pub(in crate::sql::analyse) fn whole_transfer(
        &mut self,
        transfer: &Transfer,
        bytes: ByteRange,
    ) -> StatementKind {
        let kind = self.transfer(transfer, bytes);
        self.note_missed_query(bytes);
        self.follow_temporary_tables(None);
        self.follow_writes();
        kind
    }

    fn transfer(&mut self, transfer: &Transfer, bytes: ByteRange) -> StatementKind {
        let scope = self.plan.scopes.add(None, ScopeKind::Statement, Some(bytes));
        match transfer {
            Transfer::Load(load) => self.load(load, scope),
            Transfer::Unload(unload) => self.unload(unload, scope),
            Transfer::CopyFiles { from, to } => self.copy_files(from, to, scope),
            Transfer::Stage { name, url, is_temporary } => {
                self.define_stage(name, url.as_deref(), *is_temporary);
                return StatementKind::Other;
            }
            Transfer::StageStream { name, stage } => {
                self.define_stage_stream(name, stage);
                return StatementKind::Other;
            }
            Transfer::EvolvingMerge(merge) => {
                self.may_add_columns = true;
                self.change_returning_to(ReturnedTo::Client, merge, scope);
                return StatementKind::Merge;
            }
            Transfer::LoggedChange(logged) => return self.logged_change(logged, scope),
            Transfer::Stream { name, table } => {
                self.define_stream(name, table);
                return StatementKind::Other;
            }
            Transfer::ExternalTable(table) => {
                self.external_table(table, scope);
                return StatementKind::Create;
            }
            Transfer::MultiInsert(insert) => self.multi_insert(insert, scope),
            Transfer::Branches(branches) => {
                for branch in branches {
                    self.insert_branch(branch, scope);
                }
            }
            Transfer::MovePartitions { from, to, is_exchange } => {
                self.move_partitions(from, to, *is_exchange, scope);
                return StatementKind::Alter;
            }
            Transfer::PipelineTable(table) => {
                self.pipeline_table(table, scope);
                return StatementKind::Create;
            }
            Transfer::ApplyChanges(changes) => {
                self.apply_changes(changes, scope);
                return StatementKind::Merge;
            }
        }
        StatementKind::Insert
    }

    fn insert_branch(&mut self, branch: &Branch, parent: ScopeId) {
        let scope = self.plan.scopes.add(Some(parent), ScopeKind::Branch, None);
        match branch {
            Branch::Insert(insert) => _ = self.change_returning_to(ReturnedTo::Client, insert, scope),
            Branch::Directory(unload) => self.unload(unload, scope),
        }
    }

    pub(super) fn names(&self, columns: &[Ident]) -> Vec<Name> {
        columns.iter().map(|column| self.name(column)).collect()
    }

    /// Makes `source` the only FROM item of a new frame, and gives the frame's node.
    pub(super) fn enter_rows_of(&mut self, source: NodeId, op: Operator, scope: ScopeId) -> NodeId {
        let node = self.plan.add_node(op, scope);
        self.scope.frames.push(Frame::new(node, scope));
        self.add_entry(FromEntry::new(Qualifier::OwnName(Vec::new()), source));
        node
    }

    fn load(&mut self, load: &Load, scope: ScopeId) {
        let mut table = if load.is_temporary {
            self.new_table(&parts_of(&load.table), EndpointKind::TempTable)
        } else {
            self.named_table(&load.table)
        };
        let listed = self.names(&load.columns);
        if load.is_temporary {
            let definition = Definition::new(table.table.name.clone(), listed.clone(), Basis::Ddl);
            self.define(&mut table.table, Definition { is_open: listed.is_empty(), ..definition });
        }
        if load.has_condition {
            self.unsupported("The WHERE of a COPY");
        }
        // `ALTER TABLE … SET LOCATION`, for no single partition.
        if let LoadedRows::Files(places) = &load.rows
            && load.mode == WriteMode::Alter
            && load.constant_columns.is_empty()
        {
            self.session.alter(&table.table, &[Alteration::Relocate(folder_of(places))]);
        }
        match &load.rows {
            LoadedRows::Files(places) if matches!(places[..], [Place::Client]) => {
                self.plan.writes.push((table.table, load.mode));
            }
            LoadedRows::Files(places) => {
                let source = self.read_files(places, scope);
                self.load_files(load, table, source, scope);
            }
            LoadedRows::Query(query) => {
                let (source, _) = self.query(query, Some(scope), ScopeKind::Query);
                let write = self.plan.add_write(table, load.mode, source);
                if load.matching == FieldMatching::ByName {
                    return self.write_by_name(write, source, Doubt::None);
                }
                let columns = match &listed[..] {
                    [] => self.unlisted_columns(write, source),
                    listed => Some(listed.iter().map(|name| vec![name.clone()]).collect()),
                };
                self.write_by_position(write, source, columns);
            }
        }
    }

    fn load_files(&mut self, load: &Load, table: TableMention, source: NodeId, scope: ScopeId) {
        let write = self.plan.add_write(table.clone(), load.mode, source);
        let mut columns = self.names(&load.columns);
        if columns.is_empty() {
            columns = match self.target_columns(write) {
                Some(known) => known,
                None if load.matching == FieldMatching::ByName && !self.plan.is_open(source) => {
                    return self.write_by_name(write, source, Doubt::None);
                }
                None => return self.note_unknown_columns(&table),
            };
            let constants = self.names(&load.constant_columns);
            columns.retain(|column| !constants.contains(column));
            if load.matching == FieldMatching::ByPosition && !self.plan.is_open(source) {
                self.plan.rely_on_order(write);
                self.plan.pair_by_position();
            }
        }
        if load.assignments.is_empty() && !columns.iter().any(|column| column.text.starts_with('@')) {
            return self.fill_from_file(write, source, &columns, load.matching);
        }
        self.load_through_variables(load, write, source, &columns, scope);
    }

    /// MySQL's `LOAD DATA … (id, @raw) SET name = trim(@raw)`.
    fn load_through_variables(
        &mut self,
        load: &Load,
        write: NodeId,
        source: NodeId,
        listed: &[Name],
        scope: ScopeId,
    ) {
        let plain = |this: &Self, name: &Name| this.implicit_name(name.text.trim_start_matches('@'));
        let fields = self.plan.output_columns(source);
        let row = self.plan.add_node(Operator::Project, scope);
        for (at, name) in listed.iter().enumerate() {
            let positioned = (!self.plan.is_open(source)).then(|| fields.get(at).copied());
            let link = self.field_for(source, &plain(self, name), positioned, load.matching);
            self.plan.add_column(row, PlanColumn::new(Some(name.clone()), link));
            if !name.text.starts_with('@') {
                self.plan.write_column(write, vec![name.clone()], link.into());
            }
        }
        let node = self.enter_rows_of(row, Operator::Project, scope);
        self.plan.nodes[write].inputs.push(node);
        self.assign(write, &load.assignments);
        self.scope.frames.pop();
    }

    fn unload(&mut self, unload: &Unload, scope: ScopeId) {
        let source = match &unload.rows {
            UnloadedRows::Query(query) => self.query(query, Some(scope), ScopeKind::Query).0,
            UnloadedRows::Table(name, listed) => self.columns_of_table(name, listed, scope),
        };
        match self.file_of(&unload.to) {
            Some(file) => self.write_files(file, unload.mode, source, self.names(&unload.partition_columns)),
            None => self.create_result(source),
        }
    }

    /// A reader finds the partition columns after all others, and only by their names.
    pub(super) fn write_files(
        &mut self,
        folder: TableMention,
        mode: WriteMode,
        source: NodeId,
        partitioned_by: Vec<Name>,
    ) {
        let mut columns = self.columns_of_query(source);
        let mut partitions = Vec::new();
        for name in partitioned_by {
            self.plan.spend(columns.len());
            if !self.plan.is_too_large()
                && let Some(at) = columns.iter().position(|column| column.name == name)
            {
                columns[at..].rotate_left(1);
                partitions.push(Alteration::MakeAutomatic(name));
            }
        }
        let table = folder.table.clone();
        self.create_with(folder, mode, source, columns);
        if !partitions.is_empty() {
            self.session.alter(&table, &partitions);
        }
    }

    fn columns_of_table(&mut self, name: &ObjectName, listed: &[Ident], scope: ScopeId) -> NodeId {
        let table = self.named_table(name);
        let scan = self.plan.add_scan(table, scope);
        if listed.is_empty() {
            self.plan.use_all_columns(scan, None);
            return scan;
        }
        let node = self.enter_rows_of(scan, Operator::Project, scope);
        for column in listed {
            let links = self.column(&[column]);
            self.plan.add_column(node, PlanColumn::new(Some(self.name(column)), links));
        }
        self.scope.frames.pop();
        node
    }

    /// The files are not opened, so there is no column to follow unless the inputs have written them.
    fn copy_files(&mut self, from: &Place, to: &Place, scope: ScopeId) {
        let source = self.read_files(std::slice::from_ref(from), scope);
        if let Some(copy) = self.file_of(to) {
            self.create_from(copy, WriteMode::Create, source);
        }
    }

    /// A stream holds no rows. Who reads it reads its table.
    fn define_stream(&mut self, name: &ObjectName, table: &ObjectName) {
        self.note_computed_name(name);
        let stream = self.new_table(&parts_of(name), EndpointKind::Stream).table;
        let table = self.named_table(table).table;
        if !table.is_lasting() {
            return self.unsupported("A stream on a temporary table");
        }
        let columns = table.definition.as_deref().cloned();
        let definition = Definition {
            name: stream.name.clone(),
            referent: Some(Referent::Table(table.name)),
            ..columns.unwrap_or_else(|| Definition::open(Vec::new(), Basis::Usage))
        };
        self.session.define(&stream, definition);
    }

    fn define_stage_stream(&mut self, name: &ObjectName, stage: &ObjectName) {
        self.note_computed_name(name);
        self.note_computed_name(stage);
        let stream = self.new_table(&parts_of(name), EndpointKind::Stream).table;
        let referent = Some(Referent::Url(self.path_in_stage(&parts_of(stage), "")));
        self.session
            .define(&stream, Definition { referent, ..Definition::open(stream.name.clone(), Basis::Ddl) });
    }

    fn move_partitions(&mut self, from: &ObjectName, to: &ObjectName, is_exchange: bool, scope: ScopeId) {
        let from = self.named_table(from);
        let to = self.named_table(to);
        if is_exchange {
            self.move_rows(to.clone(), from.clone(), scope);
        }
        self.move_rows(from, to, scope);
    }

    /// Both tables have the same layout, so it is enough to know one. Oracle lets their names differ.
    fn move_rows(&mut self, from: TableMention, to: TableMention, scope: ScopeId) {
        let scan = self.plan.add_scan(from, scope);
        let write = self.plan.add_write(to.clone(), WriteMode::Append, scan);
        let (old, new) = match (self.target_columns(scan), self.target_columns(write)) {
            (Some(old), Some(new))
                if old.len() == new.len() && old.iter().any(|name| !new.contains(name)) =>
            {
                self.plan.rely_on_order(scan);
                self.plan.rely_on_order(write);
                self.plan.pair_by_position();
                (old, new)
            }
            (_, Some(known)) | (Some(known), None) => (known.clone(), known),
            (None, None) => return self.note_unknown_columns(&to),
        };
        for (old, new) in old.iter().zip(new) {
            let found = self.plan.find_column(scan, old, Certainty::Certain);
            self.plan.write_column(write, vec![new], found.map(|at| ColumnLink::to(scan, at)).into());
        }
    }
}
