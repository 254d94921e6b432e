//! A change whose target is a CTE or a subquery, as in `WITH d AS (SELECT … FROM t) DELETE FROM d`.

use sqlparser::ast::ObjectName;

use super::change::ColumnPath;
use crate::registry::{Role, WriteMode};
use crate::sql::analyse::Planner;
use crate::sql::analyse::scope::ChangedQuery;
use crate::sql::analyse::syntax::{parts_of, spelling};
use crate::sql::plan::{Certainty, NodeId, ScopeItemSource};
use crate::sql::{Capability, Name};

impl Planner<'_, '_> {
    /// Adds the WRITE of the query's only table, or else of the one that has the assigned column.
    pub(super) fn write_through(
        &mut self,
        query: NodeId,
        assigned: Option<&ObjectName>,
        mode: WriteMode,
    ) -> Option<NodeId> {
        if !self.language.has(Capability::TargetMayBeQuery) {
            return None;
        }
        let scan = match self.only_table_of(query) {
            Some(scan) => scan,
            None => self.column_behind(query, &self.last_name(assigned?)?)?.0,
        };
        let table = self.plan.nodes[scan].table.clone()?;
        self.frame().changed_query = Some(ChangedQuery { node: query, scan });
        Some(self.plan.add_write(table, mode, self.scope.innermost().node))
    }

    fn only_table_of(&self, query: NodeId) -> Option<NodeId> {
        let scopes = self.plan.scopes.all();
        let mut scope = self.plan.nodes[query].scope;
        for _ in scopes {
            let [only] = &scopes.get(scope)?.items[..] else { return None };
            match only.source {
                ScopeItemSource::Scan(scan) => return Some(scan),
                ScopeItemSource::Scope(inner) => scope = inner,
            }
        }
        None
    }

    /// The SCAN and the path of the column that the query shows, as it is, under this name.
    fn column_behind(&mut self, query: NodeId, name: &Name) -> Option<(NodeId, ColumnPath)> {
        let mut node = query;
        let mut at = self.plan.find_column(query, name, Certainty::Certain)?;
        for _ in &self.plan.nodes {
            let column = &self.plan.nodes[node].columns[at];
            match column.reads.links[..] {
                _ if self.plan.nodes[node].table.is_some() => return Some((node, column.path.clone())),
                [link] if link.role == Role::Identity => (node, at) = (link.node, link.column),
                _ => break,
            }
        }
        None
    }

    /// The table's own path for one of the changed query. Empty if it has none.
    pub(super) fn path_through(&mut self, query: ChangedQuery, path: &[Name]) -> ColumnPath {
        let Some((name, fields)) = path.split_first() else { return Vec::new() };
        match self.column_behind(query.node, name) {
            Some((scan, own)) if scan == query.scan => [&own, fields].concat(),
            _ => {
                self.unsupported("A change to a column that a query computes, or takes from a second table,");
                Vec::new()
            }
        }
    }

    /// OUTPUT would read the rows as the query gave them, without their new values.
    pub(super) fn note_output_of_query(&mut self) {
        if self.frame().changed_query.is_some() {
            self.unsupported("What a change through a query returns");
        }
    }

    /// Whether a target of this name is a CTE. In most dialects it is a table, whichever CTEs there are.
    pub(super) fn is_changed_cte(&self, name: &ObjectName) -> bool {
        let [only] = parts_of(name)[..] else { return false };
        self.language.has(Capability::TargetMayBeQuery)
            && self.scope.find_cte(&self.qualifier_name(spelling(only))).is_some()
    }
}
