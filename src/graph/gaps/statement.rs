//! The gaps of each statement of one document. Nodes and units have the document's indexes.
//!
//! Only what every release has stored is used: coverage, diagnostics, occurrences and the explain graph.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Cause, NO_COLUMN_LINEAGE, SOME_COLUMN_LINEAGE, StoredGap};
use crate::diagnostic::DiagnosticCode;
use crate::graph::parts::{Claim, NodeIndex};
use crate::model::groups::Groups;
use crate::model::{Context, Diagnostic, Endpoint, Home, Index, Node, Ref, Span, Statement, Unit};
use crate::registry::{Binding, Coverage, DiagnosticSeverity, EndpointKind, Operator, Proof, WriteMode};
use crate::{limits, parallel};

const STATEMENTS_PER_TASK: usize = 256;

/// A source and a target, either of which may be unknown.
type Ends = (Option<NodeIndex>, Option<NodeIndex>);

/// `claims` has one for each occurrence.
pub(in crate::graph) fn gaps_of(index: &Index<'_, '_>, claims: &[Claim]) -> Vec<StoredGap> {
    let statements = &index.document.statements;
    let needs_look = |statement: &Statement| {
        statement.coverage != Coverage::Complete || !is_from_our_analyser(statement, index)
    };
    if !statements.iter().any(needs_look) {
        return Vec::new();
    }
    let members = Members::of(index, claims);
    let gaps_in = |range: std::ops::Range<usize>| {
        let mut gaps = Vec::new();
        for at in range.filter(|&at| needs_look(&statements[at])) {
            StatementGaps { members: &members, at, statement: &statements[at], gaps: &mut gaps }.find();
        }
        gaps
    };
    let mut gaps = if statements.len() > STATEMENTS_PER_TASK {
        let ranges = parallel::ranges(statements.len(), STATEMENTS_PER_TASK);
        parallel::map(ranges, gaps_in).into_iter().flatten().collect()
    } else {
        gaps_in(0..statements.len())
    };
    add_temporaries_left_to_unanalysed(index, &mut gaps);
    gaps
}

/// If such a statement is COMPLETE, a table without column edges is one of which it reads no column.
fn is_from_our_analyser(statement: &Statement, index: &Index<'_, '_>) -> bool {
    let context = index.get::<Unit>(statement.unit).and_then(|unit| index.get::<Context>(unit.context));
    context.and_then(|context| context.analyzer).is_some_and(|name| name.starts_with("sqllr-batch sql "))
}

/// A temporary table is made to be read, so the next statement that was not analysed may well do that.
fn add_temporaries_left_to_unanalysed(index: &Index<'_, '_>, gaps: &mut Vec<StoredGap>) {
    let place = |gap: &StoredGap| (gap.unit, gap.cause.statement);
    let mut unanalysed: Vec<_> = gaps.iter().filter(|gap| gap.cause.is_unanalysed).cloned().collect();
    if unanalysed.is_empty() {
        return;
    }
    unanalysed.sort_by_key(place);
    let gap_of = |(node, endpoint): (usize, &Endpoint<'_>)| {
        let (EndpointKind::TempTable, Home::Statement(declaring)) = (endpoint.kind, endpoint.home) else {
            return None;
        };
        let declaring = index.get::<Statement>(declaring)?;
        let unit = index.find::<Unit>(declaring.unit)? as u32;
        let next = unanalysed.partition_point(|gap| place(gap) <= (unit, declaring.ordinal));
        let next = unanalysed.get(next).filter(|gap| gap.unit == unit)?;
        Some(StoredGap { source: Some(node as NodeIndex), ..next.clone() })
    };
    gaps.extend(index.document.endpoints.iter().enumerate().filter_map(gap_of));
}

/// The objects of a document, by statement.
struct Members<'m, 'd, 'a> {
    index: &'m Index<'d, 'a>,
    claims: &'m [Claim],
    occurrences: Groups,
    diagnostics: Groups,
    writes: Groups,
    scopes: Groups,
    nodes: Groups,
}

impl<'m, 'd, 'a> Members<'m, 'd, 'a> {
    fn of(index: &'m Index<'d, 'a>, claims: &'m [Claim]) -> Self {
        let document = index.document;
        let count = document.statements.len();
        let statement = |reference| index.find::<Statement>(reference);
        Self {
            index,
            claims,
            occurrences: Groups::new(count, &document.occurrences, |each| statement(each.statement)),
            diagnostics: Groups::new(count, &document.diagnostics, |each| statement(each.subject?)),
            writes: Groups::new(count, &document.writes, |each| statement(each.statement)),
            scopes: Groups::new(count, &document.scopes, |each| statement(each.statement)),
            nodes: Groups::new(count, &document.nodes, |each| statement(each.statement)),
        }
    }

    fn node(&self, endpoint: Ref) -> Option<NodeIndex> {
        self.index.find::<Endpoint>(endpoint).map(|at| at as NodeIndex)
    }

    fn endpoint(&self, node: NodeIndex) -> &Endpoint<'a> {
        &self.index.document.endpoints[node as usize]
    }

    fn table(&self, node: NodeIndex) -> NodeIndex {
        let root = self.index.root(self.endpoint(node).reference);
        root.and_then(|root| self.node(root.reference)).unwrap_or(node)
    }
}

struct StatementGaps<'s, 'm, 'd, 'a> {
    members: &'s Members<'m, 'd, 'a>,
    at: usize,
    statement: &'s Statement,
    gaps: &'s mut Vec<StoredGap>,
}

impl<'s, 'a> StatementGaps<'s, '_, '_, 'a> {
    fn find(&mut self) {
        let document = self.members.index.document;
        let all: Vec<_> = self.own(&self.members.diagnostics, &document.diagnostics).collect();
        let mut warnings: Vec<_> =
            all.iter().copied().filter(|each| each.severity != DiagnosticSeverity::Info).collect();
        if warnings.is_empty() && !is_from_our_analyser(self.statement, self.members.index) {
            warnings.clone_from(&all);
        }
        match self.statement.coverage {
            Coverage::Complete => self.add_missing_column_lineage(),
            Coverage::Partial => self.add_partial(&warnings),
            Coverage::None => {
                let ends = self.unknown_reads();
                match warnings.first() {
                    Some(diagnostic) => self.add_for(diagnostic, ends),
                    None => self.add("NOT_ANALYSED", "The statement was not analysed.", ends),
                }
            }
        }
        for diagnostic in all {
            let code = DiagnosticCode::named(diagnostic.code);
            let is_about_inputs =
                matches!(code, Some(DiagnosticCode::NoLineageStated | DiagnosticCode::InputUnpaired));
            if is_about_inputs {
                // An event that only describes a dataset writes nothing, and so has no gap.
                self.add_for(
                    diagnostic,
                    self.written().into_iter().map(|table| (None, Some(table))).collect(),
                );
            }
        }
    }

    fn own<T>(&self, groups: &'s Groups, all: &'s [T]) -> impl Iterator<Item = &'s T> + use<'s, T> {
        groups.get(self.at).iter().map(move |&member| &all[member as usize])
    }

    fn claims(&self) -> impl Iterator<Item = &'s Claim> + use<'s> {
        self.own(&self.members.occurrences, self.members.claims)
    }

    /// Looks for edges between tables that no edges between their columns explain.
    fn add_missing_column_lineage(&mut self) {
        let members = self.members;
        let is_column = |node| members.endpoint(node).is_column();
        let is_explained = !members.nodes.get(self.at).is_empty()
            || self.claims().any(|claim| is_column(claim.source) && claim.proof == Proof::Proven);
        let is_doubted = |claim: &Claim| claim.proof != Proof::Proven || !is_explained;
        if !self.claims().any(is_doubted) {
            return;
        }
        let mut with_read_columns = BTreeSet::new();
        let mut with_fed_columns = BTreeSet::new();
        let mut flows = BTreeSet::new();
        for claim in self.claims() {
            let (source, target) = (members.table(claim.source), members.table(claim.target));
            if is_column(claim.source) {
                with_read_columns.insert((source, target));
            }
            if is_column(claim.target) {
                with_fed_columns.insert(target);
            }
            if is_doubted(claim) {
                flows.insert((source, target));
            }
        }
        let (some, none): (Vec<_>, Vec<_>) = flows
            .into_iter()
            .partition(|flow| with_read_columns.contains(flow) && with_fed_columns.contains(&flow.1));
        let known = |flows: Vec<_>| flows.into_iter().map(|(from, to)| (Some(from), Some(to))).collect();
        self.add(NO_COLUMN_LINEAGE, "It does not say which columns of this input it reads.", known(none));
        self.add(SOME_COLUMN_LINEAGE, "It names no source for some columns of its output.", known(some));
    }

    fn add_partial(&mut self, warnings: &[&Diagnostic<'a>]) {
        let flows = self.table_flows();
        for diagnostic in warnings {
            let ends = match DiagnosticCode::named(diagnostic.code) {
                Some(DiagnosticCode::UnknownColumns) => self.through_star(diagnostic.message, &flows),
                Some(DiagnosticCode::AmbiguousColumn) => self.guessed(Binding::Ambiguous, &flows),
                Some(DiagnosticCode::UnresolvedColumn) => self.guessed(Binding::Unresolved, &flows),
                Some(
                    DiagnosticCode::UnknownTargetColumns
                    | DiagnosticCode::ColumnCount
                    | DiagnosticCode::OrderAssumed,
                ) => self.paired_by_guess(&flows),
                Some(
                    DiagnosticCode::DeclaredOnly
                    | DiagnosticCode::CircularDefinition
                    | DiagnosticCode::AmbiguousTable,
                ) if !flows.is_empty() => flows.clone(),
                Some(DiagnosticCode::RunUnfinished) => {
                    let to_other_outputs = flows.iter().map(|&(source, _)| (source, None));
                    flows.iter().copied().chain(to_other_outputs).chain(self.unknown_reads()).collect()
                }
                _ => &flows | &self.unknown_reads(),
            };
            self.add_for(diagnostic, ends);
        }
        // At the limit, the importer has left out diagnostics.
        if warnings.is_empty() || warnings.len() >= limits::SQL_NOTES {
            self.add(
                "PARTIAL",
                "Some of the statement's lineage is missing.",
                &flows | &self.unknown_reads(),
            );
        }
    }

    fn written(&self) -> BTreeSet<NodeIndex> {
        let writes = self.own(&self.members.writes, &self.members.index.document.writes);
        let filling = writes.filter(|write| write.mode != WriteMode::Drop);
        filling.filter_map(|write| self.members.node(write.target)).collect()
    }

    fn unknown_reads(&self) -> BTreeSet<Ends> {
        let mut targets = self.written();
        targets.extend(self.claims().map(|claim| self.members.table(claim.target)));
        if targets.is_empty() {
            return [(None, None)].into();
        }
        targets.into_iter().map(|target| (None, Some(target))).collect()
    }

    /// Each table that it reads, with those that it feeds from there.
    fn table_flows(&self) -> BTreeSet<Ends> {
        let members = self.members;
        let document = members.index.document;
        let tables = |claim: &Claim| (Some(members.table(claim.source)), Some(members.table(claim.target)));
        let mut flows: BTreeSet<Ends> = self.claims().map(tables).collect();
        let feeding: BTreeSet<_> = flows.iter().map(|&(source, _)| source).collect();

        let scopes = self.own(&members.scopes, &document.scopes);
        let in_from = scopes.flat_map(|scope| scope.from_items).map(|item| item.source);
        let scans = self.own(&members.nodes, &document.nodes).filter(|node| node.op == Operator::Scan);
        let read =
            in_from.chain(scans.filter_map(|scan| scan.relation)).filter_map(|each| members.node(each));
        let written = self.written();
        let only_target = written.first().copied().filter(|_| written.len() == 1);
        flows.extend(
            read.filter(|&table| !feeding.contains(&Some(table))).map(|table| (Some(table), only_target)),
        );
        flows
    }

    /// The columns that its explain graph takes from tables.
    fn read_columns(&self) -> BTreeSet<NodeIndex> {
        let members = self.members;
        let mut columns = BTreeSet::new();
        for node in self.own(&members.nodes, &members.index.document.nodes) {
            let links = node.columns.iter().flat_map(|column| column.from).chain(node.rows);
            columns.extend(links.filter_map(|link| {
                let input = members.index.get::<Node>(*node.inputs.get(link.input as usize)?)?;
                members.node(input.columns.get(link.column as usize)?.endpoint?)
            }));
        }
        columns
    }

    /// Puts `columns` in place of their tables. A table that has none of them is left out.
    fn narrowed(&self, flows: &BTreeSet<Ends>, columns: &BTreeSet<NodeIndex>) -> BTreeSet<Ends> {
        let ends_of = |&column: &NodeIndex| {
            let table = Some(self.members.table(column));
            let of_table = flows.range((table, None)..=(table, Some(NodeIndex::MAX)));
            of_table.map(move |&(_, target)| (Some(column), target))
        };
        columns.iter().flat_map(ends_of).collect()
    }

    /// Only the message tells which table's columns are unknown. If it names none, it may be any.
    fn through_star(&self, message: &str, flows: &BTreeSet<Ends>) -> BTreeSet<Ends> {
        let named =
            message.strip_prefix("The columns of ").and_then(|rest| rest.split_once(" are not known"));
        let Some((name, _)) = named.filter(|_| !self.members.nodes.get(self.at).is_empty()) else {
            return flows.clone();
        };
        let name = format!(".{}", name.to_lowercase());
        let is_named = |table: NodeIndex| {
            let last = self.members.endpoint(table).name.last();
            last.is_some_and(|segment| name.ends_with(&format!(".{}", segment.key.to_lowercase())))
        };
        let starred: BTreeSet<Ends> =
            flows.iter().copied().filter(|ends| ends.0.is_some_and(is_named)).collect();
        if starred.is_empty() {
            return flows.clone();
        }
        // A column of another table is lost too if its position counts, as after the `*` or in a UNION.
        let mut lost = self.read_columns();
        for claim in self.claims() {
            lost.remove(&claim.source);
        }
        &starred | &self.narrowed(flows, &lost)
    }

    /// Every candidate has an edge, so the doubt is about those edges alone.
    fn guessed(&self, binding: Binding, flows: &BTreeSet<Ends>) -> BTreeSet<Ends> {
        let occurrences = self.own(&self.members.occurrences, &self.members.index.document.occurrences);
        let doubted = occurrences.zip(self.claims()).filter(|(occurrence, _)| occurrence.binding == binding);
        let ends: BTreeSet<Ends> =
            doubted.map(|(_, claim)| (Some(claim.source), Some(claim.target))).collect();
        if ends.is_empty() { flows.clone() } else { ends }
    }

    /// The columns that it reads are known, but not which column each of them fills.
    fn paired_by_guess(&self, flows: &BTreeSet<Ends>) -> BTreeSet<Ends> {
        let columns = self.read_columns();
        let tables: BTreeSet<_> = columns.iter().map(|&column| Some(self.members.table(column))).collect();
        let mut ends = self.narrowed(flows, &columns);
        ends.extend(flows.iter().filter(|(source, _)| !tables.contains(source)));
        ends
    }

    fn add_for(&mut self, diagnostic: &Diagnostic<'_>, ends: BTreeSet<Ends>) {
        let (reason, message) = (diagnostic.code.to_owned(), diagnostic.message.to_owned());
        self.push(reason.into(), message.into(), diagnostic.span, ends);
    }

    fn add(&mut self, reason: &'static str, message: &'static str, ends: BTreeSet<Ends>) {
        self.push(reason.into(), message.into(), None, ends);
    }

    fn push(
        &mut self,
        reason: Cow<'static, str>,
        message: Cow<'static, str>,
        span: Option<Span>,
        ends: BTreeSet<Ends>,
    ) {
        let Some(unit) = self.members.index.find::<Unit>(self.statement.unit) else { return };
        if ends.is_empty() {
            return;
        }
        let cause = Arc::new(Cause {
            reason,
            message,
            line: span.or(self.statement.span).map(Span::line),
            statement: self.statement.ordinal,
            is_unanalysed: self.statement.coverage == Coverage::None,
        });
        let gap =
            |(source, target)| StoredGap { source, target, unit: unit as u32, cause: Arc::clone(&cause) };
        self.gaps.extend(ends.into_iter().map(gap));
    }
}
