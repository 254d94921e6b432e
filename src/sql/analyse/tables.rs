//! Which table a name means, and what is doubtful about that.

use std::ops::ControlFlow;

use smallvec::SmallVec;
use sqlparser::ast::{Ident, ObjectName, Visit, visit_relations};

use super::Planner;
use super::syntax::{parts_of, spelling};
use crate::diagnostic::DiagnosticCode;
use crate::limits;
use crate::names::dotted::Part;
use crate::registry::{Basis, EndpointKind, Operator, SegmentRole, Spelling};
use crate::sql::Capability;
use crate::sql::catalog::{Definition, OrderProblem, Referent};
use crate::sql::name::{Name, dotted};
use crate::sql::plan::{
    NodeId, OpenStar, PlanColumn, Reads, ScopeId, ScopeItemSource, ScopeKind, TableMention, TableRef,
};

/// What a stream of Snowflake has after the columns of its table.
const STREAM_COLUMNS: [&str; 3] = ["METADATA$ACTION", "METADATA$ISUPDATE", "METADATA$ROW_ID"];

impl Planner<'_, '_> {
    /// The node that gives the rows of a table or CTE. A CTE hides a table of its name.
    pub(super) fn read_table(&mut self, parts: &[&Ident], scope: ScopeId) -> (NodeId, ScopeItemSource) {
        if let [only] = parts
            && let Some(cte) = self.scope.find_cte(&self.qualifier_name(spelling(only)))
        {
            return (cte.node, ScopeItemSource::Scope(cte.scope));
        }
        let (mention, is_stream) = self.table_or_stream(parts);
        if let Some(Referent::Url(folder)) =
            mention.table.definition.as_ref().and_then(|known| known.referent.as_ref())
            && self.language.has(Capability::Stages)
        {
            let (scan, listing) = self.list_files(folder, mention.bytes, scope);
            return (self.with_stream_columns(listing, scope), ScopeItemSource::Scan(scan));
        }
        if mention.table.definition.is_none() && self.is_dummy_table(parts) {
            let inner = self.plan.scopes.add(Some(scope), ScopeKind::Derived, None);
            return (self.plan.add_node(Operator::Values, inner), ScopeItemSource::Scope(inner));
        }
        if parts.len() == 1 {
            self.note_foreign_temporary(&mention);
        }
        let node = self.plan.add_scan(mention, scope);
        let rows = if is_stream { self.with_stream_columns(node, scope) } else { node };
        (rows, ScopeItemSource::Scan(node))
    }

    /// `*` gives these too. No column of the table is their source.
    fn with_stream_columns(&mut self, scan: NodeId, scope: ScopeId) -> NodeId {
        let node = self.plan.add_node(Operator::Project, scope);
        self.plan.nodes[node].inputs.push(scan);
        self.plan.nodes[node].shape.unnoted_input = Some(scan);
        self.plan.copy_columns(OpenStar { source: scan, excluded: Vec::new(), site: None }, node, Some);
        for name in STREAM_COLUMNS {
            self.plan.add_column(node, PlanColumn::new(Some(self.implicit_name(name)), Reads::default()));
        }
        node
    }

    fn is_dummy_table(&self, parts: &[&Ident]) -> bool {
        let words: SmallVec<[&str; 3]> = parts.iter().map(|part| part.value.as_str()).collect();
        parts.iter().all(|part| part.quote_style.is_none()) && self.language.is_dummy_table(&words)
    }

    /// Reads the tables anywhere in a construct that is not analysed.
    pub(super) fn read_tables_within(&mut self, construct: &impl Visit, scope: ScopeId) -> Vec<NodeId> {
        let mut nodes = Vec::new();
        _ = visit_relations(construct, |name| {
            let (node, _) = self.read_table(&parts_of(name), scope);
            nodes.push(node);
            ControlFlow::<()>::Continue(())
        });
        nodes
    }

    pub(super) fn named_table(&mut self, name: &ObjectName) -> TableMention {
        self.note_computed_name(name);
        self.table(&parts_of(name))
    }

    pub(super) fn note_computed_name(&mut self, name: &ObjectName) {
        if name.0.iter().any(|part| part.as_ident().is_none()) {
            self.unsupported("A name that is computed");
        }
    }

    /// A table that is there already.
    pub(super) fn table(&mut self, parts: &[&Ident]) -> TableMention {
        self.table_or_stream(parts).0
    }

    /// Also says whether the name is that of a stream on the table.
    fn table_or_stream(&mut self, parts: &[&Ident]) -> (TableMention, bool) {
        // A table whose name is computed must not join any other, even one that is also shown as `?`.
        if parts.is_empty() {
            let name = Name::table(self.language.dialect, &self.spellings(parts, None));
            let home = self.session.scoped_home(EndpointKind::TempTable);
            let table = TableRef { name, home, definition: None, is_completed: false };
            return (TableMention::implied(table), false);
        }
        if let Some(changed) = self.changed_table(parts) {
            return (changed, false);
        }
        if let Some(file) = self.file(parts) {
            return (file, false);
        }
        let omitted_schema = self.omitted_schema(parts);
        let mut spellings = self.spellings(parts, omitted_schema.as_ref());
        let whole_table = self.whole_table_name(&spellings);
        if let Some((last, whole)) = spellings.last_mut().zip(whole_table.as_ref()) {
            last.text = whole;
        }
        let mut table = self.session.table(&spellings);
        // A catalog's `t` answers to `live.t` too, and proves no such schema.
        if self.is_in_view && table.definition.as_ref().is_none_or(|known| known.name.len() == 1) {
            table = self.table_of_pipeline(parts).unwrap_or(table);
        }
        let referent = table.definition.as_ref().and_then(|known| known.referent.clone());
        let is_stream = matches!(referent, Some(Referent::Table(_)));
        if let Some(Referent::Table(streamed)) = referent {
            let definition = self.session.catalog.definition(&streamed).or(table.definition);
            table = TableRef { definition, ..TableRef::lasting(streamed, EndpointKind::Relation) };
        }
        // A table variable must not join a table of any other script.
        let is_variable = parts.first().is_some_and(|name| name.value.starts_with('@'))
            && self.language.has(Capability::TableVariables);
        if table.is_lasting() && is_variable {
            table.home = self.session.scoped_home(EndpointKind::TempTable);
            self.session.define(&table, Definition::open(table.name.clone(), Basis::Usage));
        }
        self.note_unseen_temporary(&mut table, &spellings);
        let bytes = self.source.bytes_of(parts);
        if let Some(problem) = self.session.catalog.take_problem() {
            let message = format!("{} {}.", dotted(&table.name), explain(problem));
            self.plan.notes.add(DiagnosticCode::CircularDefinition, bytes, message);
        }
        if table.is_completed {
            let message = format!(
                "The catalog has one table with this name, {}, so that is taken.",
                dotted(&table.name)
            );
            self.plan.notes.add(DiagnosticCode::NameCompleted, bytes, message);
        }
        if table.definition.is_none()
            && table.is_lasting()
            && let Some(reason) = self.why_ambiguous(&table, parts)
        {
            self.plan.notes.add(
                DiagnosticCode::AmbiguousTable,
                bytes,
                format!("{} {reason}.", dotted(&table.name)),
            );
        }
        (TableMention { table, bytes }, is_stream)
    }

    /// A view does not show whether it is in a pipeline, where `LIVE.t` is `t`. So that holds only if `t` is known.
    fn table_of_pipeline(&mut self, parts: &[&Ident]) -> Option<TableRef> {
        let [schema, name] = parts else { return None };
        if !self.language.has(Capability::Pipelines) || !schema.value.eq_ignore_ascii_case("live") {
            return None;
        }
        let table = self.session.table(&[spelling(name)]);
        if table.definition.is_some() {
            return Some(table);
        }
        let message = format!(
            "LIVE.{0} is {0} in a pipeline, but is taken for a table of the schema live; give a catalog.",
            name.value
        );
        self.plan.notes.add(DiagnosticCode::AmbiguousTable, self.source.bytes_of(parts), message);
        None
    }

    /// The last part of the name, if BigQuery's `t$20240101` or `events_2024*` names only a part of a table.
    fn whole_table_name(&self, spellings: &[Spelling<'_>]) -> Option<String> {
        let last = spellings.last().filter(|_| self.language.has(Capability::ShardedTables))?;
        self.language.whole_table_of(last.text)
    }

    /// An unknown table may be one that has another name here, and its lineage would then break in two.
    fn why_ambiguous(&mut self, table: &TableRef, written: &[&Ident]) -> Option<String> {
        let usual_schema = Spelling::bare(self.language.usual_schema());
        let usual_schema = Name::new(self.language.dialect, SegmentRole::Schema, usual_schema);
        if let Some(other) = self.session.catalog.namesake(&table.name, usual_schema) {
            Some(format!(
                "is kept apart from {}, which the inputs define; if they are one table, give --default-schema",
                dotted(&other)
            ))
        } else if written.len() == 1 && !self.session.defaults.later_schemas.is_empty() {
            Some("may be in another schema of the search path; qualify it, or give a catalog".to_owned())
        } else {
            None
        }
    }

    /// A table that the statement makes. One of the kind `TempTable` belongs to the script, as does `#t`.
    pub(super) fn new_table(&mut self, parts: &[&Ident], kind: EndpointKind) -> TableMention {
        if let Some(file) = self.file(parts) {
            return file;
        }
        let omitted_schema = self.omitted_schema(parts);
        let spellings = self.spellings(parts, omitted_schema.as_ref());
        let name = self.session.defaults.complete(self.language.dialect, &spellings);
        let mut table = TableRef::lasting(name, kind);
        let is_variable = table.has_prefix("@") && self.language.has(Capability::TableVariables);
        if is_variable {
            table.home = self.session.scoped_home(EndpointKind::TempTable);
        } else if kind == EndpointKind::TempTable || (table.has_prefix("#") && !table.has_prefix("##")) {
            table.home = self.session.temporary_home(&table.name);
        }
        self.note_logged_table(&mut table, &spellings);
        TableMention { table, bytes: self.source.bytes_of(parts) }
    }

    /// The schema that `db..t` leaves out, if the name has such a gap.
    fn omitted_schema(&self, parts: &[&Ident]) -> Option<Part> {
        if parts.iter().all(|part| !part.value.is_empty()) {
            return None;
        }
        Some(match &self.session.defaults.schema {
            Some(default) if self.language.has(Capability::EmptySchemaIsDefault) => default.clone(),
            _ => Part::bare(self.language.usual_schema()),
        })
    }

    /// A name that is wholly computed has no parts, and is shown as `?`.
    fn spellings<'n>(&self, parts: &[&'n Ident], omitted_schema: Option<&'n Part>) -> Vec<Spelling<'n>> {
        if parts.is_empty() {
            return vec![Spelling::bare("?")];
        }
        let mut spellings = Vec::with_capacity(parts.len());
        for &part in parts {
            match omitted_schema {
                Some(schema) if part.value.is_empty() => spellings.push(schema.spelling()),
                _ if part.quote_style == Some('`')
                    && self.language.splits_backticked_names()
                    && !part.value.split('.').any(str::is_empty) =>
                {
                    spellings.extend(part.value.split('.').map(Spelling::quoted));
                }
                _ => spellings.push(spelling(part)),
            }
        }
        spellings
    }
}

/// Follows the name of the table in a sentence.
fn explain(problem: OrderProblem) -> String {
    match problem {
        OrderProblem::Cycle => {
            "takes its columns from itself by way of other files, so not all of them are known".to_owned()
        }
        OrderProblem::TooManyRounds => format!(
            "is defined by a file that waits for other files more than the limit of {} times, so its columns are not known",
            limits::SQL_ROUNDS
        ),
    }
}
