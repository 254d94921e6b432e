//! Oracle's LOG ERRORS: the rows that a table refuses go to another, which has columns of the same names.

use sqlparser::ast::Ident;

use super::change::ReturnedTo;
use crate::registry::{Operator, Role, StatementKind, WriteMode};
use crate::sql::analyse::Planner;
use crate::sql::analyse::scope::Frame;
use crate::sql::grammar::loads::LoggedChange;
use crate::sql::plan::{NodeId, ScopeId, TableMention};

/// How much of the table's name is in that of its default log.
const NAME_LENGTH: usize = 25;

impl Planner<'_, '_> {
    pub(super) fn logged_change(&mut self, logged: &LoggedChange, scope: ScopeId) -> StatementKind {
        let kind = self.change_returning_to(ReturnedTo::Client, &logged.change, scope);
        let write = self.plan.nodes.iter().position(|node| node.op == Operator::Write);
        let Some((kind, write)) = kind.zip(write) else { return StatementKind::Other };
        let log = match &logged.log {
            Some(name) => self.named_table(name),
            None => self.default_log(write),
        };
        if kind != StatementKind::Insert {
            self.unsupported("What LOG ERRORS keeps of a row that was in the table");
        }
        let known = log.table.definition.clone().filter(|known| !known.is_open);
        let rows = self.plan.add_node(Operator::Project, scope);
        self.plan.nodes[rows].inputs = self.plan.nodes[write].inputs.clone();
        let logging = self.plan.add_write(log, WriteMode::Append, rows);
        // A log need not have every column.
        for column in self.plan.nodes[write].columns.clone() {
            if known.as_ref().zip(column.path.first()).is_none_or(|(log, name)| log.has_column(name)) {
                self.plan.write_column(logging, column.path, column.reads);
            }
        }
        if let Some(tag) = &logged.tag {
            self.scope.frames.push(Frame::new(rows, scope));
            let reads = self.reads(tag, Role::Identity);
            self.scope.frames.pop();
            if !reads.links.is_empty() {
                self.plan.write_column(logging, vec![self.implicit_name("ORA_ERR_TAG$")], reads);
            }
        }
        kind
    }

    /// `s.ERR$_t` for `s.t`.
    fn default_log(&mut self, write: NodeId) -> TableMention {
        let name = self.plan.nodes[write].table.iter().flat_map(|written| &written.table.name);
        let mut parts: Vec<Ident> = name
            .map(|part| Ident { quote_style: part.quoted.then_some('"'), ..Ident::new(&*part.text) })
            .collect();
        if let Some(last) = parts.last_mut() {
            last.value = format!("ERR$_{}", String::from_iter(last.value.chars().take(NAME_LENGTH)));
        }
        self.table(&Vec::from_iter(&parts))
    }
}
