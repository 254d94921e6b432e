//! RETURNING and OUTPUT, which read the changed rows as a SELECT would.

use foldhash::HashMap;
use sqlparser::ast::{Expr, FunctionArgExpr, Ident, OutputClause, SelectInto, SelectItem};

use super::change::ReturnedTo;
use crate::registry::{Operator, Spelling, WriteMode};
use crate::sql::analyse::Planner;
use crate::sql::analyse::scope::{FromEntry, Qualifier};
use crate::sql::analyse::syntax::{argument_value, arguments, last_part, name_parts, parts_of};
use crate::sql::name::table_key;
use crate::sql::plan::{ColumnLink, NodeId, TableMention};

/// What T-SQL and PostgreSQL call the changed row before the change.
const OLD_ROW: [&str; 2] = ["deleted", "old"];

/// The same after it.
const NEW_ROW: [&str; 2] = ["inserted", "new"];

/// What a change gives besides its change.
pub(super) struct ReturnedItems<'s> {
    items: &'s [SelectItem],
    /// The table of `OUTPUT … INTO`. Without one, they go to the client.
    into: Option<&'s SelectInto>,
}

/// The parser takes the `t (a, b)` of OUTPUT INTO for a call.
fn table_and_columns(into: &SelectInto) -> Option<(Vec<&Ident>, Vec<&Ident>)> {
    let column = |argument| match argument_value(argument) {
        FunctionArgExpr::Expr(name) => last_part(name),
        _ => None,
    };
    match &into.targets[..] {
        [Expr::Function(call)] => {
            Some((parts_of(&call.name), arguments(call).iter().map(column).collect::<Option<_>>()?))
        }
        [table] => Some((name_parts(table)?, Vec::new())),
        _ => None,
    }
}

impl Planner<'_, '_> {
    /// The items that the statement sends to the client or to a table, if any.
    pub(super) fn returned_items<'s>(
        &mut self,
        reader: ReturnedTo,
        returning: Option<&'s [SelectItem]>,
        output: Option<&'s OutputClause>,
    ) -> Option<ReturnedItems<'s>> {
        let (items, into) = match output {
            Some(OutputClause::Output { select_items, into_table, output_token: _ }) => {
                (&select_items[..], into_table.as_ref())
            }
            Some(OutputClause::Returning { select_items, returning_token: _ }) => (&select_items[..], None),
            None => (returning?, None),
        };
        (into.is_some() || reader == ReturnedTo::Client).then_some(ReturnedItems { items, into })
    }

    /// Writes the rows. `changed` is the SCAN of the changed table. Nothing of the change may follow this.
    pub(super) fn return_rows(&mut self, ReturnedItems { items, into }: ReturnedItems<'_>, changed: NodeId) {
        let chosen_rows = self.frame().node;
        let node = self.plan.add_node(Operator::Project, self.scope.innermost().scope);
        self.plan.nodes[node].inputs.push(chosen_rows);
        self.frame().node = node;
        for (names, scan) in [(OLD_ROW, self.scan_of_old_rows(changed)), (NEW_ROW, changed)] {
            for name in names {
                let qualifier = Qualifier::OwnName(vec![self.qualifier_name(Spelling::bare(name))]);
                self.add_hidden_entry(FromEntry::new(qualifier, scan));
            }
        }
        for item in items {
            self.select_item(item, &[]);
        }
        self.add_written_values(node, changed);
        match into {
            Some(into) => self.output_into(into, node),
            None => self.create_result(node),
        }
    }

    /// A temporary table gets a second SCAN, to which no written value is added.
    fn scan_of_old_rows(&mut self, changed: NodeId) -> NodeId {
        let keeps_no_old_value = self.plan.writes.iter().all(|(_, mode)| *mode == WriteMode::Append);
        match self.plan.nodes[changed].table.clone() {
            Some(mention) if !mention.table.is_lasting() && !keeps_no_old_value => {
                self.plan.add_scan(TableMention::implied(mention.table), self.plan.nodes[changed].scope)
            }
            _ => changed,
        }
    }

    /// The SCAN of a temporary table shows it as it was before the statement, so the new values come separately.
    fn add_written_values(&mut self, returned: NodeId, changed: NodeId) {
        if self.plan.nodes[changed].table.as_ref().is_none_or(|mention| mention.table.is_lasting()) {
            return;
        }
        let mut inputs: Vec<NodeId> = Vec::new();
        let mut written: HashMap<_, Vec<ColumnLink>> = HashMap::default();
        for (at, node) in self.plan.nodes.iter().enumerate() {
            if node.op == Operator::Write && self.have_same_table(at, changed) {
                inputs.extend(&node.inputs);
                for column in &node.columns {
                    written.entry(table_key(&column.path)).or_default().extend(&column.reads.links);
                }
            }
        }
        self.plan.nodes[returned].inputs.append(&mut inputs);
        let all_are = |mode| self.plan.writes.iter().all(|(_, own)| *own == mode);
        let (only_adds, only_updates) = (all_are(WriteMode::Append), all_are(WriteMode::Update));
        for at in 0..self.plan.nodes[returned].columns.len() {
            let mut links = Vec::new();
            for link in std::mem::take(&mut self.plan.nodes[returned].columns[at].reads.links) {
                let path = &self.plan.nodes[link.node].columns[link.column].path;
                let values = written.get(&table_key(path)).filter(|_| link.node == changed);
                // An INSERT returns none of the rows that were there, and an UPDATE none of the values that it sets.
                let is_gone = (only_adds && link.node == changed) || (only_updates && values.is_some());
                if !is_gone {
                    links.push(link);
                }
                if let Some(values) = values {
                    self.plan.spend(values.len());
                    links.extend(values.iter().map(|value| value.then(link.role)));
                }
            }
            self.plan.nodes[returned].columns[at].reads.links = links;
        }
    }

    fn output_into(&mut self, into: &SelectInto, rows: NodeId) {
        let Some((table, listed)) = table_and_columns(into) else {
            return self.unsupported("OUTPUT INTO what is not a table");
        };
        let mention = self.table(&table);
        let write = self.plan.add_write(mention, WriteMode::Append, rows);
        let columns = match listed[..] {
            [] => self.unlisted_columns(write, rows),
            _ => Some(listed.iter().map(|column| vec![self.name(column)]).collect()),
        };
        self.write_by_position(write, rows, columns);
    }

    /// Adds a FROM item that only a qualified name reaches, and that is read only if one of its columns is.
    pub(super) fn add_hidden_entry(&mut self, entry: FromEntry) {
        self.frame().entries.push(FromEntry { is_hidden: true, ..entry });
    }
}
