//! `sqllr-batch trace`.

mod names;

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;

use anyhow::Result;
use sqllr_batch::export::{self, Drawing, GapRecord, TableRecord, json_line};
use sqllr_batch::graph::{Direction, Gap, Graph, Trace, TraceOptions};
use sqllr_batch::jobs::{LoadGraph, Loaded, Status, Totals};

use super::evidence::EvidenceArguments;
use super::options::{Format, Global, InputArguments};
use super::report::{Detail, Printer, gap_line, print_line, print_tree};

/// Show what a table or column feeds, or what feeds it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sqllr-batch trace customers.email warehouse.json
  sqllr-batch trace '*.email' lineage --all --tables
  sqllr-batch trace mart.revenue lineage --upstream --depth 2 --format mermaid")]
pub(super) struct Arguments {
    /// A table or column: the end of its name in any case, INSTANCE/NAME, or its id
    name: String,
    #[command(flatten)]
    inputs: InputArguments,
    /// Show what feeds it
    #[arg(long, conflicts_with = "downstream")]
    upstream: bool,
    /// Show what it feeds (the default)
    #[arg(long)]
    downstream: bool,
    /// Stop after N steps
    #[arg(long, value_name = "N")]
    depth: Option<NonZeroUsize>,
    /// Follow only DIRECT edges, which hides uses in filters, joins and CASE conditions
    #[arg(long)]
    direct_only: bool,
    /// Start from everything that fits NAME, in which * and ? are wildcards
    #[arg(long)]
    all: bool,
    /// Give one line, record or box for each table, in place of the edges
    #[arg(long)]
    tables: bool,
    /// Fold nothing, and list the statements that may read any table
    #[arg(long)]
    expand: bool,
    #[command(flatten)]
    evidence: EvidenceArguments,
}

#[derive(serde::Serialize)]
struct TraceSummary {
    #[serde(flatten)]
    totals: Totals,
    #[serde(flatten)]
    answer: Option<Counts>,
}

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct Counts {
    #[serde(skip_serializing_if = "Option::is_none")]
    matches: Option<usize>,
    edges: usize,
    tables: usize,
    gaps: usize,
    unanalysed_statements: usize,
    statements_with_unknown_reads: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    tables_with_unknown_columns: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    read_without_edge: bool,
}

/// What is asked of the graph.
struct Question {
    name: String,
    is_pattern: bool,
    direction: Direction,
    options: TraceOptions,
    detail: Detail,
}

impl Arguments {
    fn question(&self) -> Question {
        let options = if self.upstream { TraceOptions::upstream() } else { TraceOptions::downstream() };
        let options = options.max_depth(self.depth.map_or(usize::MAX, NonZeroUsize::get));
        Question {
            name: self.name.clone(),
            is_pattern: self.all,
            direction: if self.upstream { Direction::Upstream } else { Direction::Downstream },
            options: if self.direct_only { options.direct_only() } else { options },
            detail: Detail { is_by_table: self.tables, is_expanded: self.expand },
        }
    }
}

pub(super) fn run(arguments: Arguments, global: &Global) -> Result<Status> {
    let question = arguments.question();
    let job = LoadGraph::new(arguments.inputs.into_inputs()?);
    let job = arguments.evidence.apply(job, LoadGraph::evidence)?;
    let mut printer = global.sink_beside(&Format::DRAWINGS)?;
    let Loaded { totals, value, .. } = job.run(&mut printer)?;
    let mut summary = TraceSummary { totals, answer: None };
    // The process ends after one answer, and freeing a large graph piece by piece would only delay that.
    if let Some(graph) = &*ManuallyDrop::new(value) {
        summary.answer = Some(answer(graph, &question, global, &mut printer)?);
    }
    printer.finish(&summary)?;
    Ok(totals.status)
}

fn answer(graph: &Graph, question: &Question, global: &Global, printer: &mut Printer) -> Result<Counts> {
    let draw = global.format.and_then(Format::drawing);
    let trace = match names::trace_of(graph, question) {
        Ok(trace) => trace,
        Err(miss) => {
            if draw.is_none() && !printer.style.is_human {
                printer.answer(|out| write_gaps(&miss.gaps, out))?;
            }
            return Err(miss.error.into());
        }
    };
    let Detail { is_by_table, is_expanded } = question.detail;
    let gaps = trace.gaps();
    let blind_gaps = if is_expanded { blind_gaps(graph, question.direction) } else { Vec::new() };
    let blind = trace.blind_spots();
    let ends_at_once =
        question.direction == Direction::Downstream && !question.is_pattern && trace.steps().is_empty();
    let counts = Counts {
        matches: question.is_pattern.then_some(trace.starts().len()),
        edges: trace.steps().len(),
        tables: trace.tables().len(),
        gaps: gaps.len(),
        unanalysed_statements: blind.unanalysed,
        statements_with_unknown_reads: blind.with_unknown_reads,
        tables_with_unknown_columns: question.is_pattern.then(|| names::count_hiding_tables(graph, question)),
        read_without_edge: ends_at_once && trace.start().is_read(),
    };
    let unused = if ends_at_once { trace.start().unused() } else { None };
    if let Some(draw) = draw {
        let drawing = if is_by_table { Drawing::of_tables(&trace) } else { Drawing::from(&trace) };
        printer.answer(|out| out.write_all(draw(&drawing).as_bytes()))?;
        global.check_size(&drawing, "make it smaller with --tables or --depth, or use --format dot");
    } else if printer.style.is_human {
        // A folded tree has no edges to show the evidence of.
        let detail = Detail { is_expanded: is_expanded || graph.has_evidence(), is_by_table };
        print_tree(&trace, &gaps, detail, printer)?;
        if let Some(unused) = &unused {
            print_line(
                &super::unused::marked("It is unused: nothing is known to read it.".to_owned(), unused),
                printer,
            )?;
        }
        if counts.read_without_edge {
            print_line(
                "A statement reads it, although no edge shows that. Dropping it may break the SQL.",
                printer,
            )?;
        }
        for gap in &blind_gaps {
            print_line(&format!("? {}", gap_line(gap, Direction::Upstream)), printer)?;
        }
        if !is_expanded && blind.unanalysed + blind.with_unknown_reads > 0 {
            print_line("? Some statements may use any table; --expand lists them.", printer)?;
        }
    } else {
        printer.answer(|out| {
            if is_by_table { write_tables(&trace, out) } else { export::write_trace(&trace, out) }?;
            export::write_unused(unused.as_slice(), out)?;
            write_gaps(&gaps, out)?;
            write_gaps(&blind_gaps, out)
        })?;
    }
    Ok(counts)
}

/// The gaps of the statements that [`Trace::blind_spots`] counts.
fn blind_gaps(graph: &Graph, direction: Direction) -> Vec<Gap<'_>> {
    let mut gaps = graph.gaps();
    gaps.retain(|gap| gap.source().is_none() && (gap.is_unanalysed() || direction == Direction::Downstream));
    gaps
}

fn write_tables(trace: &Trace<'_>, out: &mut dyn Write) -> io::Result<()> {
    write_records(trace.tables().iter().map(TableRecord::from), out)
}

fn write_gaps(gaps: &[Gap<'_>], out: &mut dyn Write) -> io::Result<()> {
    write_records(gaps.iter().map(GapRecord::from), out)
}

fn write_records(records: impl Iterator<Item: serde::Serialize>, out: &mut dyn Write) -> io::Result<()> {
    let mut lines = Vec::new();
    for record in records {
        json_line(&record, &mut lines)?;
    }
    out.write_all(&lines)
}
