//! What a variable gives when it is read: as a whole, by its fields, or as rows.

use sqlparser::ast::Ident;

use crate::diagnostic::DiagnosticCode;
use crate::json::Quoted;
use crate::registry::{Operator, Role};
use crate::sql::Name;
use crate::sql::analyse::Planner;
use crate::sql::plan::{
    Certainty, ColumnFields, ColumnLink, Doubt, NodeId, PlanColumn, ScopeId, TableMention, TableRef,
    UnknownColumns,
};
use crate::sql::routine::{Layout, VariableId, Version};

/// A version of a variable, and the node that reads its table.
pub(super) type Scanned = (Version, NodeId);

impl Planner<'_, '_> {
    /// Adds a SCAN for each value that the variable may hold.
    pub(super) fn scan_variable(&mut self, id: VariableId, scope: ScopeId) -> Vec<Scanned> {
        if let Some(version) = self.value_at_opening(id) {
            let node = self.scan_once(&version.table, scope);
            return vec![(version, node)];
        }
        let new_table = self.session.table_maker();
        let mut holding = if self.routine.only_shows {
            self.session.variables.look(id, &new_table)
        } else {
            self.session.variables.read(id, &new_table)
        };
        if self.session.variables.outlives_routine(id) {
            self.note_outer_variable(self.session.variables[id].name.clone());
        }
        let is_read_later = self.session.variables.is_read_later(id);
        let variable = &mut self.session.variables[id];
        if is_read_later && variable.row_of.is_empty() {
            let follower =
                variable.follower.get_or_insert_with(|| new_table(&format!("{} (later)", variable.name)));
            holding.versions.push(Version::new(follower.clone(), Layout::Whole));
        }
        if holding.is_incomplete {
            let message = format!("Not all sources of the variable {} are known.", Quoted(&variable.name));
            self.plan.notes.add(DiagnosticCode::Unsupported, None, message);
        }
        if self.session.variables[id].lacks_table {
            self.note_missing_trigger();
        }
        holding
            .versions
            .extend(self.tables_of_row(id).into_iter().map(|table| Version::new(table, Layout::Row)));
        let scan = |version: Version| {
            let node = self.scan_once(&version.table, scope);
            (version, node)
        };
        holding.versions.into_iter().map(scan).collect()
    }

    /// The tables that a trigger's row may be of.
    pub(super) fn tables_of_row(&self, id: VariableId) -> Vec<TableRef> {
        let tables = &self.session.variables[id].row_of;
        match self.routine.trigger_table {
            Some(only) => tables.get(only).cloned().into_iter().collect(),
            None => tables.clone(),
        }
    }

    pub(super) fn note_missing_trigger(&mut self) {
        let message =
            "No CREATE TRIGGER of the inputs names this function, so the table of NEW and OLD is not known.";
        self.plan.notes.add(DiagnosticCode::Unsupported, None, message.to_owned());
    }

    /// A statement may name a variable many times, and needs one SCAN of it.
    pub(super) fn scan_once(&mut self, table: &TableRef, scope: ScopeId) -> NodeId {
        self.plan.spend(self.routine.implied_scans.len() / 16);
        let is_same = |&node: &NodeId| {
            self.plan.nodes[node].table.as_ref().is_some_and(|mention| mention.table.is_same(table))
        };
        self.routine.implied_scans.iter().copied().find(is_same).unwrap_or_else(|| {
            let node = self.plan.add_scan(TableMention::implied(table.clone()), scope);
            self.routine.implied_scans.push(node);
            node
        })
    }

    /// The one column of a variable's table.
    pub(super) fn value_column(&self) -> Name {
        self.implicit_name("value")
    }

    fn stored_value(&mut self, scan: NodeId) -> ColumnLink {
        self.column_of_scan(scan, &self.value_column())
    }

    pub(super) fn column_of_scan(&mut self, scan: NodeId, name: &Name) -> ColumnLink {
        ColumnLink::to(scan, self.plan.infer_column(scan, name, Certainty::Certain))
    }

    pub(super) fn whole_value(&mut self, scanned: &[Scanned], scope: ScopeId) -> Vec<ColumnLink> {
        let has_fields = |(version, _): &Scanned| match &version.layout {
            Layout::Whole => false,
            Layout::Record(record) => !record.is_single(),
            Layout::Field(_) | Layout::Row => true,
        };
        if !scanned.iter().any(has_fields) {
            return scanned.iter().map(|&(_, scan)| self.stored_value(scan)).collect();
        }
        let rows = self.variable_rows(scanned, scope);
        let mut links = self.plan.whole_row(rows);
        for (version, scan) in scanned {
            match version.layout {
                Layout::Row => self.plan.use_all_columns(*scan, None),
                Layout::Whole => links.push(self.stored_value(*scan)),
                Layout::Record(_) | Layout::Field(_) => {}
            }
        }
        let holder = self.plan.add_node(Operator::Project, scope);
        self.plan.nodes[holder].inputs.push(rows);
        vec![self.plan.add_value(holder, links, ColumnFields::ColumnsOf(rows))]
    }

    pub(super) fn field_value(
        &mut self,
        scanned: &[Scanned],
        field: &Name,
        scope: ScopeId,
    ) -> Vec<ColumnLink> {
        let mut links = Vec::new();
        // A function that several triggers run may read a field that only some of their tables have.
        let has_field = |(version, _): &Scanned| {
            version.table.definition.as_ref().is_none_or(|known| known.is_open || known.has_column(field))
        };
        let is_anywhere = scanned.iter().any(has_field);
        for each @ (version, scan) in scanned.iter().filter(|(version, _)| !version.replaced.contains(field))
        {
            match &version.layout {
                Layout::Field(only) if only != field => {}
                Layout::Row if has_field(each) => links.push(self.column_of_scan(*scan, field)),
                Layout::Row if is_anywhere => {}
                Layout::Row => {
                    self.note_unknown_field(field);
                    links.push(self.column_of_scan(*scan, field).doubted(Doubt::Unresolved));
                }
                Layout::Record(record) if !record.fields.contains(field) && !record.is_single() => {
                    if let Some(rest) = &record.rest {
                        let table = self.scan_once(rest, scope);
                        let column = self.column_of_scan(table, field);
                        // The record's own table has what chose its rows.
                        let holder = self.plan.add_node(Operator::Project, scope);
                        self.plan.nodes[holder].inputs.push(*scan);
                        links.push(self.plan.add_value(holder, vec![column], ColumnFields::OfSources));
                    } else {
                        self.note_unknown_field(field);
                        links.push(
                            self.stored_value(*scan).then(Role::Transformation).doubted(Doubt::Unresolved),
                        );
                    }
                }
                Layout::Whole | Layout::Record(_) | Layout::Field(_) => {
                    let value = self.stored_value(*scan);
                    links.extend(self.plan.field(&[value], field));
                }
            }
        }
        links
    }

    fn note_unknown_field(&mut self, field: &Name) {
        let message = format!("The record is not known to have the field {}.", Quoted(&field.text));
        self.plan.notes.add(DiagnosticCode::UnresolvedColumn, None, message);
    }

    /// A node with a column for each field of a cursor, a record or a collection.
    pub(super) fn variable_rows(&mut self, scanned: &[Scanned], scope: ScopeId) -> NodeId {
        let node = self.plan.add_node(Operator::Project, scope);
        self.plan.nodes[node].inputs.extend(scanned.iter().map(|&(_, scan)| scan));
        let (mut fields, mut added): (Vec<Name>, Vec<Name>) = Default::default();
        let mut is_open = false;
        let mut unknown = Vec::new();
        for (version, scan) in scanned {
            let own = match &version.layout {
                Layout::Record(record) => {
                    is_open |= record.is_open;
                    unknown.extend(record.rest.as_ref().map(|rest| self.scan_once(rest, scope)));
                    record.fields.clone()
                }
                Layout::Row if self.plan.is_open(*scan) => {
                    is_open = true;
                    unknown.push(*scan);
                    continue;
                }
                Layout::Row => {
                    self.plan.definition(*scan).map(|known| known.column_names()).unwrap_or_default()
                }
                Layout::Field(only) => {
                    added.push(only.clone());
                    continue;
                }
                Layout::Whole => continue,
            };
            if fields.is_empty() {
                fields = own;
            } else if fields != own {
                added.extend(own);
            }
        }
        let has_layout = is_open || !fields.is_empty();
        for field in &fields {
            self.add_field_column(node, scanned, field);
        }
        added.retain(|field| !fields.contains(field));
        if is_open {
            self.plan.open_to(node, unknown);
        } else if !has_layout || !added.is_empty() {
            let wholes = scanned.iter().filter(|(version, _)| version.layout == Layout::Whole);
            let wholes = wholes.map(|&(_, scan)| self.stored_value(scan)).collect();
            self.plan.nodes[node].shape.unknown = UnknownColumns::FieldsOf(wholes);
        }
        // These stand after the unknown ones, as their position is not known.
        for field in &added {
            if self.plan.known_columns(node, field).is_empty() {
                self.add_field_column(node, scanned, field);
            }
        }
        node
    }

    fn add_field_column(&mut self, node: NodeId, scanned: &[Scanned], field: &Name) {
        let position = self.plan.nodes[node].shape.outputs.len();
        let scope = self.plan.nodes[node].scope;
        let mut links = Vec::new();
        for each in scanned {
            // A cursor may be opened for queries that name their columns differently.
            let own = match &each.0.layout {
                Layout::Record(record) if !record.is_open && !record.fields.contains(field) => {
                    record.fields.get(position).filter(|_| !self.plan.is_open(node))
                }
                _ => Some(field),
            };
            if let Some(own) = own {
                links.extend(self.field_value(std::slice::from_ref(each), own, scope));
            }
        }
        self.plan.add_column(node, PlanColumn::new(Some(field.clone()), links));
    }

    /// The rows of `FROM TABLE(collection)`, if the name is that of a variable.
    pub(super) fn rows_of_variable(&mut self, name: &Ident, scope: ScopeId) -> Option<NodeId> {
        let id = self.session.variables.find(&name.value)?;
        let scanned = self.scan_variable(id, scope);
        Some(self.variable_rows(&scanned, scope))
    }
}
