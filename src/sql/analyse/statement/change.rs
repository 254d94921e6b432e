//! What INSERT, UPDATE, DELETE and MERGE share: their frame, and pairing values with columns.

use foldhash::HashSet;
use sqlparser::ast::Statement;

use crate::diagnostic::DiagnosticCode;
use crate::registry::{Operator, StatementKind, WriteMode};
use crate::sql::Capability;
use crate::sql::analyse::Planner;
use crate::sql::analyse::scope::Frame;
use crate::sql::analyse::syntax::change_in;
use crate::sql::name::{Name, dotted};
use crate::sql::plan::{ColumnLink, Doubt, NodeId, ScopeId};

/// A column of the written table, and any fields within it.
pub(super) type ColumnPath = Vec<Name>;

/// Who gets the rows of RETURNING or OUTPUT.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ReturnedTo {
    Client,
    /// `WITH gone AS (DELETE … RETURNING id) …`
    OuterQuery,
}

impl Planner<'_, '_> {
    /// A change within a query. `None` if what it changes is not a table.
    pub(in crate::sql::analyse) fn change(
        &mut self,
        statement: &Statement,
        scope: ScopeId,
    ) -> Option<StatementKind> {
        self.change_returning_to(ReturnedTo::OuterQuery, statement, scope)
    }

    pub(super) fn change_returning_to(
        &mut self,
        reader: ReturnedTo,
        statement: &Statement,
        scope: ScopeId,
    ) -> Option<StatementKind> {
        if let Statement::Query(query) = statement {
            let inner = change_in(&query.body)?;
            if let Some(with) = &query.with {
                self.define_ctes(with, scope);
            }
            return self.nested(|this| this.change_returning_to(reader, inner, scope)).flatten();
        }
        // The frame's node gathers the conditions and subqueries. Each WRITE reads from it.
        let node = self.plan.add_node(Operator::Filter, scope);
        self.scope.frames.push(Frame::new(node, scope));
        let kind = match statement {
            Statement::Insert(insert) => self.insert(insert, reader),
            Statement::Update(update) => self.update(update, reader),
            Statement::Delete(delete) => self.delete(delete, reader),
            Statement::Merge(merge) => self.merge(merge, reader),
            _ => None,
        };
        self.scope.frames.pop();
        if kind.is_none() {
            self.unsupported("A change to what is not a table");
        }
        kind
    }

    /// Adds the WRITE of the frame's FROM item at `index`, if that is a table or stands for one.
    pub(super) fn write_to_entry(&mut self, index: usize, mode: WriteMode) -> Option<NodeId> {
        let scan = self.frame().entries.get(index)?.node;
        let Some(mention) = self.plan.nodes[scan].table.clone() else {
            return self.write_through(scan, None, mode);
        };
        self.detach_scan(scan);
        Some(self.plan.add_write(mention, mode, self.scope.innermost().node))
    }

    /// `UPDATE t SET x = 1` does not read `t`. The changed table counts as read only if one of its columns is.
    pub(super) fn detach_scan(&mut self, scan: NodeId) {
        let node = self.frame().node;
        self.plan.nodes[node].inputs.retain(|&input| input != scan);
    }

    /// Whether both nodes read or write a table, and the same one.
    pub(super) fn have_same_table(&self, one: NodeId, other: NodeId) -> bool {
        match (&self.plan.nodes[one].table, &self.plan.nodes[other].table) {
            (Some(one), Some(other)) => one.table.name == other.table.name,
            _ => false,
        }
    }

    /// The columns of the written table, if all are known.
    pub(super) fn target_columns(&self, write: NodeId) -> Option<Vec<Name>> {
        self.plan
            .definition(write)
            .filter(|definition| !definition.is_open)
            .map(|definition| definition.column_names())
    }

    /// The columns that the values of `source` fill when the statement lists none.
    pub(in crate::sql::analyse) fn unlisted_columns(
        &mut self,
        write: NodeId,
        source: NodeId,
    ) -> Option<Vec<ColumnPath>> {
        self.plan.rely_on_order(write);
        let mut columns = self.target_columns(write)?;
        let is_short = !self.plan.is_open(source) && self.plan.output_columns(source).len() < columns.len();
        if self.language.has(Capability::InsertSkipsAutomaticColumns)
            || (is_short && !self.language.has(Capability::ShortInsertFillsFirstColumns))
        {
            let automatic: HashSet<_> =
                self.plan.definition(write)?.automatic.iter().map(|name| &name.key).collect();
            columns.retain(|column| !automatic.contains(&column.key));
        }
        Some(columns.into_iter().map(|name| vec![name]).collect())
    }

    /// Writes the columns of `source` to `columns`, by position. Without them, its own names are a guess.
    pub(in crate::sql::analyse) fn write_by_position(
        &mut self,
        write: NodeId,
        source: NodeId,
        columns: Option<Vec<ColumnPath>>,
    ) {
        let values = self.plan.output_columns(source);
        // Literals have no lineage, so it is no gap if they cannot be paired with columns.
        let node = &self.plan.nodes[source];
        let has_lineage =
            values.iter().any(|&at| node.op == Operator::Scan || !node.columns[at].reads.links.is_empty());
        let Some(columns) = columns else {
            if has_lineage {
                self.note_unknown_target(write);
            }
            return self.write_by_name(write, source, Doubt::Guessed);
        };
        let is_count_known = !self.plan.is_open(source);
        let has_too_many = is_count_known && values.len() > columns.len();
        let has_too_few = is_count_known
            && has_lineage
            && values.len() < columns.len()
            && !self.language.has(Capability::ShortInsertFillsFirstColumns);
        let doubt = if has_too_few {
            Doubt::Guessed
        } else if has_lineage {
            self.plan.pair_by_position()
        } else {
            Doubt::None
        };
        if has_too_few || has_too_many {
            self.note_column_count(values.len(), columns.len());
        }
        for (path, at) in columns.into_iter().zip(values).take(self.plan.positioned_count(source)) {
            self.plan.write_column(write, path, [ColumnLink::to(source, at).doubted(doubt)].into());
        }
    }

    pub(in crate::sql::analyse) fn note_column_count(&mut self, values: usize, columns: usize) {
        let message = format!("{values} values are written to {columns} columns.");
        self.plan.notes.add(DiagnosticCode::ColumnCount, None, message);
    }

    fn note_unknown_target(&mut self, write: NodeId) {
        let Some(mention) = &self.plan.nodes[write].table else { return };
        let message = format!(
            "The columns of {} are not known, so they are guessed from the query's names; list them, or give a catalog.",
            dotted(&mention.table.name)
        );
        self.plan.notes.add(DiagnosticCode::UnknownTargetColumns, mention.bytes, message);
    }

    /// Writes each column of `source` to the column of its name.
    pub(super) fn write_by_name(&mut self, write: NodeId, source: NodeId, doubt: Doubt) {
        // `column1` and the other names of VALUES say nothing of the table.
        if self.plan.nodes[source].op == Operator::Values {
            return;
        }
        for at in self.plan.output_columns(source) {
            if let Some(name) = self.plan.nodes[source].columns[at].name.clone() {
                self.plan.write_column(write, vec![name], [ColumnLink::to(source, at).doubted(doubt)].into());
            } else if doubt == Doubt::None && !self.plan.nodes[source].columns[at].reads.links.is_empty() {
                self.unsupported("An expression that has no alias, and is written by name,");
            }
        }
    }
}
