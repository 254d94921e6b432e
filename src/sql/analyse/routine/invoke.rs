//! Lays the flows of a routine's summary into the plan of the statement that calls it.

use std::sync::Arc;

use crate::diagnostic::DiagnosticCode;
use crate::json::Quoted;
use crate::registry::{Operator, Role, WriteMode};
use crate::sql::analyse::Planner;
use crate::sql::plan::{ColumnLink, Doubt, NodeId, ScopeId, TableMention};
use crate::sql::routine::{Destination, Origin, RoutineFlow, Summary};

/// One argument of a call.
pub(super) struct Passed {
    /// That of its parameter, in lower case, if the call gives it.
    pub name: Option<String>,
    pub links: Vec<ColumnLink>,
}

/// What comes back from a call.
pub(super) struct Returned {
    /// It has what decides the rows, and no columns yet.
    pub node: NodeId,
    pub value: Vec<ColumnLink>,
    pub columns: Vec<Vec<ColumnLink>>,
    /// For each argument that is assigned to: its index, the node with what decides it, and its value.
    pub outputs: Vec<(usize, NodeId, Vec<ColumnLink>)>,
    /// Whether anything takes the value and the columns.
    is_wanted: bool,
    /// What the routine only tests, prints or sends to the client, of its arguments.
    shown: Vec<ColumnLink>,
}

/// The index of the argument that fills the parameter at `position`.
fn argument_for(routine: &Summary, position: usize, arguments: &[Passed]) -> Option<usize> {
    let name = &routine.signature.parameters.get(position)?.name;
    let by_name = arguments.iter().position(|argument| argument.name.is_some() && argument.name == *name);
    by_name.or_else(|| arguments.get(position).filter(|argument| argument.name.is_none()).map(|_| position))
}

impl Planner<'_, '_> {
    /// `routines` are all that the call may mean. `wants_result` is false if nothing takes what they return.
    pub(super) fn invoke(
        &mut self,
        routines: &[Arc<Summary>],
        arguments: &[Passed],
        wants_result: bool,
        node: NodeId,
    ) -> Returned {
        let passes_data = self.reads_a_table();
        let mut returned = Returned {
            node,
            value: Vec::new(),
            columns: Vec::new(),
            outputs: Vec::new(),
            is_wanted: wants_result,
            shown: Vec::new(),
        };
        for routine in routines {
            self.note_lent_names(routine);
            let signature = &routine.signature;
            let outputs = (0..signature.parameters.len()).filter(|&at| signature.parameters[at].is_output);
            for index in outputs.filter_map(|at| argument_for(routine, at, arguments)) {
                if returned.outputs.iter().all(|&(other, ..)| other != index) {
                    let rows = self.plan.add_node(Operator::Project, self.plan.nodes[node].scope);
                    returned.outputs.push((index, rows, Vec::new()));
                }
            }
            let matters = passes_data || wants_result || !returned.outputs.is_empty();
            if !matters {
                continue;
            }
            let is_doubtful = routines.len() > 1;
            let has_spare_arguments = arguments.len() > signature.parameters.len();
            let name = signature.name.join(".");
            if is_doubtful {
                let message =
                    format!("The inputs define {} in several ways, and all are taken.", Quoted(&name));
                self.plan.notes.add(DiagnosticCode::Unsupported, None, message);
            }
            let doubt = if is_doubtful { Doubt::Ambiguous } else { Doubt::None };
            self.add_flows(routine, arguments, doubt, passes_data, &mut returned);
            if routine.has_gap || has_spare_arguments {
                let message = format!("Not all that {} takes and gives is known.", Quoted(&name));
                self.plan.notes.add(DiagnosticCode::Unsupported, None, message);
                let all = arguments.iter().flat_map(|argument| &argument.links);
                returned
                    .value
                    .extend(all.map(|link| link.then(Role::Transformation).doubted(Doubt::Guessed)));
            }
        }
        self.show_links(&returned.shown, self.plan.nodes[node].scope);
        returned
    }

    fn add_flows(
        &mut self,
        routine: &Summary,
        arguments: &[Passed],
        doubt: Doubt,
        passes_data: bool,
        returned: &mut Returned,
    ) {
        let scope = self.plan.nodes[returned.node].scope;
        let is_formula = routine.signature.columns.is_empty() && routine.is_pure();
        let mut writes: Vec<NodeId> = Vec::new();
        for flow in &routine.flows {
            self.plan.spend(1 + writes.len() / 16);
            if self.plan.is_too_large() {
                return;
            }
            let (links, scan) = self.origin_links(routine, flow, arguments, scope);
            let in_role = |role| links.iter().map(move |link| link.then(role).doubted(flow.doubt.max(doubt)));
            let rows = match &flow.destination {
                Destination::Condition => {
                    returned.shown.extend(in_role(Role::Identity));
                    continue;
                }
                Destination::Value | Destination::Column(_) | Destination::Rows
                    if !returned.is_wanted && scan.is_none() =>
                {
                    returned.shown.extend(in_role(Role::Identity));
                    continue;
                }
                Destination::Value => {
                    returned.value.extend(in_role(flow.role));
                    continue;
                }
                // The rows within `(SELECT count(*) FROM UNNEST(list))` are not those of the caller.
                Destination::Rows if is_formula => {
                    returned.value.extend(in_role(Role::Transformation));
                    continue;
                }
                &Destination::Column(position) => {
                    returned.columns.resize(returned.columns.len().max(position + 1), Vec::new());
                    returned.columns[position].extend(in_role(flow.role));
                    continue;
                }
                Destination::Rows => returned.node,
                &Destination::Argument(position) | &Destination::ArgumentRows(position) => {
                    let index = argument_for(routine, position, arguments);
                    let output = returned.outputs.iter_mut().find(|(other, ..)| Some(*other) == index);
                    let Some((_, rows, value)) = output else { continue };
                    if flow.destination == Destination::Argument(position) {
                        value.extend(in_role(flow.role));
                        continue;
                    }
                    *rows
                }
                Destination::Stored(_) if links.is_empty() || !passes_data => continue,
                Destination::Stored(stored) => {
                    let table = stored.table();
                    let is_same = |&write: &NodeId| {
                        self.plan.nodes[write].table.as_ref().is_some_and(|known| known.table.is_same(&table))
                    };
                    let write = writes.iter().copied().find(is_same).unwrap_or_else(|| {
                        let rows = self.plan.add_node(Operator::Filter, scope);
                        writes.push(self.plan.add_write(
                            TableMention::implied(table),
                            WriteMode::Unspecified,
                            rows,
                        ));
                        writes[writes.len() - 1]
                    });
                    if !stored.path.is_empty() {
                        self.plan.write_column(write, stored.path.clone(), in_role(flow.role).into());
                        continue;
                    }
                    self.plan.nodes[write].inputs[0]
                }
            };
            self.plan.nodes[rows].inputs.extend(scan);
            if flow.role.is_indirect() {
                self.plan.nodes[rows].rows.push(in_role(flow.role).into());
            }
        }
    }

    /// What the flow reads, and the SCAN if it starts at a table.
    fn origin_links(
        &mut self,
        routine: &Summary,
        flow: &RoutineFlow,
        arguments: &[Passed],
        scope: ScopeId,
    ) -> (Vec<ColumnLink>, Option<NodeId>) {
        let (mut links, fields, scan) = match &flow.origin {
            Origin::Argument(position, fields) => {
                let index = argument_for(routine, *position, arguments);
                (index.map(|index| arguments[index].links.clone()).unwrap_or_default(), &fields[..], None)
            }
            Origin::Stored(stored) => {
                let scan = self.scan_once(&stored.table(), scope);
                let Some((column, fields)) = stored.path.split_first() else {
                    return (Vec::new(), Some(scan));
                };
                (vec![self.column_of_scan(scan, column)], fields, Some(scan))
            }
        };
        for field in fields {
            links = self.plan.field(&links, field);
        }
        self.plan.spend(links.len());
        (links, scan)
    }
}
