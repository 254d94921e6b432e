//! From the plans of one script to its document.

use std::num::NonZeroU64;

use foldhash::HashMap;

use super::Engine;
use super::name::{Name, dotted};
use super::plan::{
    AnalysedStatement, ColumnLink, Doubt, FlowEnd, NodeId, Plan, PlanFlow, ScopeItem, ScopeItemSource,
    TableHome, TableRef,
};
use super::script::ByteRange;
use crate::model::builder::{Builder, Evidence};
use crate::model::{FromItem, Link, Node, NodeColumn, Ref, Scope, Span, propagate_rows};
use crate::names::namespace::{Namespace, normalise_file};
use crate::registry::{
    Basis, Binding, Coverage, DiagnosticSeverity, Dialect, EndpointKind, Operator, Proof, Rows, Spelling,
};

/// The ref of each table and column of a plan's SCAN and WRITE nodes.
type EndpointRefs = HashMap<FlowEnd, Ref>;

pub(super) struct Emitter<'e, 'a> {
    builder: Builder<'a>,
    engine: &'e Engine,
    /// `None` if offsets in the text are not offsets in the file.
    line_feeds: Option<Vec<usize>>,
    /// The ref of each statement so far.
    statements: Vec<Ref>,
    /// Of the last statement.
    statement_bytes: Option<ByteRange>,
    states_kinds: bool,
}

impl<'e, 'a> Emitter<'e, 'a> {
    pub(super) fn new(builder: Builder<'a>, engine: &'e Engine, exact_text: Option<&str>) -> Self {
        let line_feeds = exact_text.map(|text| memchr::memchr_iter(b'\n', text.as_bytes()).collect());
        Self {
            builder,
            engine,
            line_feeds,
            statements: Vec::new(),
            statement_bytes: None,
            states_kinds: true,
        }
    }

    /// Makes each lasting table a RELATION, so that one which becomes a view cannot make a merge fail.
    pub(super) fn without_kinds(self) -> Self {
        Self { states_kinds: false, ..self }
    }

    /// `table` is one that a statement so far has used.
    pub(super) fn annotate(&mut self, table: &TableRef, key: &'a str, value: crate::json::Value<'_>) {
        let relation = self.used_relation(table);
        self.builder.annotation(relation, key, value);
    }

    pub(super) fn finish(self) -> Vec<u8> {
        self.builder.finish(None)
    }

    pub(super) fn statement(&mut self, analysed: &AnalysedStatement) {
        let AnalysedStatement { kind, bytes, coverage, plan, flows } = analysed;
        self.statement_bytes = *bytes;
        let statement = self.builder.statement(*kind, *coverage, self.span(*bytes));
        self.statements.push(statement);
        for note in plan.notes.all() {
            let severity = match coverage {
                Coverage::None => DiagnosticSeverity::Error,
                _ if note.is_gap() => DiagnosticSeverity::Warning,
                _ => DiagnosticSeverity::Info,
            };
            self.builder.diagnostic(
                statement,
                severity,
                note.code.as_str(),
                &note.message,
                self.span(note.bytes),
            );
        }
        for (table, columns) in &plan.definitions {
            let relation = self.relation(table, Basis::Ddl);
            for column in columns {
                self.builder.column(relation, column.spelling(), Basis::Ddl);
            }
        }
        for (table, mode) in &plan.writes {
            let target = self.used_relation(table);
            self.builder.write(statement, target, *mode);
        }
        let endpoints = self.endpoints(plan);
        let scopes = self.scopes(statement, plan, &endpoints);
        self.nodes(statement, plan, &endpoints, &scopes);
        for flow in flows {
            self.occurrence(statement, flow, &endpoints, &scopes);
        }
    }

    /// A span is cut to its statement, as a phrase may run on into the next where there is no semicolon.
    fn span(&self, bytes: Option<ByteRange>) -> Option<Span> {
        let ByteRange { start, end } = bytes?.clamp_to(self.statement_bytes?);
        let lines_before = self.line_feeds.as_ref()?.partition_point(|&feed| feed < start);
        Some(Span {
            start: start as u64,
            end: end as u64,
            line: NonZeroU64::MIN.saturating_add(lines_before as u64),
        })
    }

    fn relation(&mut self, table: &TableRef, basis: Basis) -> Ref {
        let parts: Vec<_> = table.name.iter().map(Name::spelling).collect();
        match table.home {
            // A file gets the name that events give it, whichever database reads it.
            TableHome::Lasting(EndpointKind::File) => {
                // The format lets a name that is only mentioned have no kind of its own.
                let kind = if basis == Basis::Usage { EndpointKind::Relation } else { EndpointKind::File };
                let (store, path) = normalise_file(Namespace::parse("file"), dotted(&table.name));
                // A stage without a URL is kept by the database.
                let instance = if path.starts_with('@') { &self.engine.instance } else { &store.instance };
                self.builder.relation((Dialect::generic(), instance), &[Spelling::bare(&path)], kind, basis)
            }
            TableHome::Lasting(kind) => self.builder.relation(
                (self.engine.language.dialect, &self.engine.instance),
                &parts,
                if self.states_kinds { kind } else { EndpointKind::Relation },
                basis,
            ),
            TableHome::Scoped { declared_by, kind } => {
                self.builder.scoped_relation(self.statements[declared_by], &parts, kind, basis)
            }
        }
    }

    fn used_relation(&mut self, table: &TableRef) -> Ref {
        self.relation(table, table.definition.as_ref().map_or(Basis::Usage, |definition| definition.basis))
    }

    fn endpoints(&mut self, plan: &Plan) -> EndpointRefs {
        let mut endpoints = EndpointRefs::default();
        for (at, node) in plan.nodes.iter().enumerate() {
            let Some(mention) = &node.table else { continue };
            let relation = self.used_relation(&mention.table);
            endpoints.insert(FlowEnd::table(at), relation);
            for (position, column) in node.columns.iter().enumerate() {
                let endpoint = self.column(relation, &mention.table, &column.path);
                endpoints.insert(FlowEnd::column(at, position), endpoint);
            }
        }
        endpoints
    }

    /// A definition vouches only for a column. The fields within it are known from their use.
    fn column(&mut self, relation: Ref, table: &TableRef, path: &[Name]) -> Ref {
        let Some((column, fields)) = path.split_first() else { return relation };
        let basis = match &table.definition {
            Some(definition) if definition.has_column(column) => definition.basis,
            _ => Basis::Usage,
        };
        let column = self.builder.column(relation, column.spelling(), basis);
        fields.iter().fold(column, |owner, field| self.builder.column(owner, field.spelling(), Basis::Usage))
    }

    /// Gives the ref of each scope.
    fn scopes(&mut self, statement: Ref, plan: &Plan, endpoints: &EndpointRefs) -> Vec<Ref> {
        let arena = self.builder.arena();
        let refs: Vec<Ref> = (self.builder.next_ref()..).take(plan.scopes.all().len()).collect();
        let from_item = |item: &ScopeItem| FromItem {
            source: match item.source {
                ScopeItemSource::Scan(node) => endpoints[&FlowEnd::table(node)],
                ScopeItemSource::Scope(scope) => refs[scope],
            },
            alias: item.alias.as_deref().map(|alias| &*arena.alloc_str(alias)),
            join: item.join,
            rows: Rows::Required,
        };
        for (scope, extent) in plan.scopes.all().iter().zip(plan.scopes.extents()) {
            let from_items = arena.alloc_slice_fill_iter(scope.items.iter().map(from_item));
            propagate_rows(from_items);
            self.builder.add(Scope {
                reference: 0,
                statement,
                parent: scope.parent.map(|parent| refs[parent]),
                path: arena.alloc_str(&scope.path),
                span: self.span(extent),
                from_items,
            });
        }
        refs
    }

    fn nodes(&mut self, statement: Ref, plan: &Plan, endpoints: &EndpointRefs, scopes: &[Ref]) {
        let arena = self.builder.arena();
        let first = self.builder.next_ref();
        for (at, node) in plan.nodes.iter().enumerate() {
            let inputs = node.all_inputs();
            let link = |link: &ColumnLink| Link {
                input: inputs.get_index_of(&link.node).unwrap_or(0) as u64,
                column: link.column as u64,
                role: link.role,
            };
            let columns = node.columns.iter().enumerate().map(|(position, column)| {
                let endpoint = endpoints.get(&FlowEnd::column(at, position)).copied();
                let name = match endpoint {
                    Some(_) => None,
                    None => column.name.as_ref().map(|name| &*arena.alloc_str(&name.text)),
                };
                let from = self.builder.link_set(column.reads.links.iter().map(link).collect());
                NodeColumn { name, endpoint, from }
            });
            let columns = arena.alloc_slice_fill_iter(columns);
            // A SET_OP promises inputs of its own width, which unknown columns or matching by name can break.
            let is_uneven = |&input: &NodeId| plan.nodes[input].columns.len() != columns.len();
            let op = match node.op {
                Operator::SetOp if inputs.iter().any(is_uneven) => Operator::Project,
                op => op,
            };
            let rows = node.rows.iter().flat_map(|reads| &reads.links).map(link).collect();
            self.builder.add(Node {
                reference: 0,
                statement,
                ordinal: at as u64,
                scope: scopes.get(node.scope).copied(),
                op,
                inputs: arena.alloc_slice_fill_iter(inputs.iter().map(|&input| first + input as Ref)),
                rows: self.builder.link_set(rows),
                relation: endpoints.get(&FlowEnd::table(at)).copied(),
                columns,
            });
        }
    }

    fn occurrence(&mut self, statement: Ref, flow: &PlanFlow, endpoints: &EndpointRefs, scopes: &[Ref]) {
        let proof = if flow.doubt == Doubt::None { Proof::Proven } else { Proof::Inferred };
        let evidence = Evidence {
            binding: match flow.doubt {
                Doubt::None | Doubt::Guessed => Binding::Bound,
                Doubt::Ambiguous => Binding::Ambiguous,
                Doubt::Unresolved => Binding::Unresolved,
            },
            scope: flow.site.map(|site| scopes[site.scope]),
            span: self.span(flow.site.map(|site| site.bytes)),
            ..Evidence::new(flow.role, proof)
        };
        let fact = (flow.role.fact_kind(), endpoints[&flow.source], endpoints[&flow.target]);
        self.builder.occurrence(statement, fact, evidence);
    }
}
