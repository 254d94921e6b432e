//! `sqllr-batch unused`.

use std::io::{self, Write};
use std::mem::ManuallyDrop;

use anyhow::Result;
use indexmap::IndexSet;
use sqllr_batch::export::{printable, write_unused};
use sqllr_batch::graph::{BlindSpots, Graph, PossibleRead, Unused};
use sqllr_batch::jobs::{LoadGraph, Loaded, Status, Totals};

use super::options::{Global, InputArguments};

/// How many of the statements that may read anything are named for people.
const NAMED_BLIND_SPOTS: usize = 10;

/// List the tables and columns that nothing reads
#[derive(clap::Args)]
#[command(after_help = "\
Import with --catalog, so that columns which no SQL mentions are known too.

Example:
  sqllr-batch unused lineage")]
pub(super) struct Arguments {
    #[command(flatten)]
    inputs: InputArguments,
}

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct UnusedSummary {
    #[serde(flatten)]
    totals: Totals,
    unused_tables: usize,
    unused_columns: usize,
    may_be_read: usize,
    unanalysed_statements: usize,
    statements_with_unknown_reads: usize,
}

pub(super) fn run(arguments: Arguments, global: &Global) -> Result<Status> {
    let job = LoadGraph::new(arguments.inputs.into_inputs()?);
    let mut printer = global.sink()?;
    let Loaded { totals, value, .. } = job.run(&mut printer)?;
    let Some(graph) = value else {
        printer.finish(&totals)?;
        return Ok(totals.status);
    };
    // The process ends after one answer, and freeing a large graph piece by piece would only delay that.
    let graph = ManuallyDrop::new(graph);
    let unused = graph.unused();
    let blind_spots = graph.blind_spots();
    if printer.style.is_human {
        printer.answer(|out| {
            print_tables(&unused, out)?;
            print_blind_spots(&graph, blind_spots, out)
        })?;
    } else {
        printer.answer(|out| write_unused(&unused, out))?;
    }
    let unused_tables = unused.iter().filter(|each| is_table(each)).count();
    printer.finish(&UnusedSummary {
        totals,
        unused_tables,
        unused_columns: unused.len() - unused_tables,
        may_be_read: unused.iter().filter(|each| each.possible_read().is_some()).count(),
        unanalysed_statements: blind_spots.unanalysed,
        statements_with_unknown_reads: blind_spots.with_unknown_reads,
    })?;
    Ok(totals.status)
}

fn is_table(unused: &Unused<'_>) -> bool {
    unused.vertex() == unused.vertex().table()
}

/// First the unused tables, each in one line, and then the unused columns of the other tables.
fn print_tables(unused: &[Unused<'_>], out: &mut dyn Write) -> io::Result<()> {
    let tables: Vec<_> = unused.iter().filter(|each| is_table(each)).collect();
    if !tables.is_empty() {
        writeln!(out, "Tables that nothing reads:")?;
        for table in tables {
            writeln!(out, "  {}", printable(&marked(table.vertex().to_string(), table)))?;
        }
        writeln!(out)?;
    }
    let columns: Vec<_> = unused.iter().filter(|each| each.is_table_read()).collect();
    if !columns.is_empty() {
        writeln!(out, "Columns that nothing reads, in tables that are read:")?;
        for of_table in columns.chunk_by(|one, other| one.vertex().table() == other.vertex().table()) {
            writeln!(out, "  {}", printable(&of_table[0].vertex().table().to_string()))?;
            for column in of_table {
                let name = column.vertex().column_name().unwrap_or_default();
                writeln!(out, "    {}", printable(&marked(name, column)))?;
            }
        }
        writeln!(out)?;
    }
    if unused.is_empty() {
        writeln!(out, "Every known table and column is read.\n")?;
    }
    Ok(())
}

pub(super) fn marked(name: String, unused: &Unused<'_>) -> String {
    match unused.possible_read() {
        None => name,
        Some(PossibleRead { similar_table: Some(table), .. }) => format!("{name}  ? may be read as {table}"),
        Some(PossibleRead { reason, unit, line, .. }) => {
            let unit = unit.map(ToString::to_string).unwrap_or_default();
            format!("{name}  ? may be read by {} ({reason})", place(unit, line))
        }
    }
}

fn place(unit: String, line: Option<u64>) -> String {
    line.into_iter().fold(unit, |unit, line| format!("{unit}:{line}"))
}

fn print_blind_spots(graph: &Graph, blind_spots: BlindSpots, out: &mut dyn Write) -> io::Result<()> {
    if blind_spots == BlindSpots::default() {
        return Ok(());
    }
    writeln!(out, "These statements may read ANY table or column. Check them before you drop one:")?;
    let mut gaps = graph.gaps();
    gaps.retain(|gap| gap.source().is_none());
    gaps.sort_by_key(|gap| !gap.is_unanalysed());
    let places: IndexSet<_> = gaps.iter().map(|gap| (gap.unit(), gap.line(), gap.is_unanalysed())).collect();
    for &(unit, line, is_unanalysed) in places.iter().take(NAMED_BLIND_SPOTS) {
        let why = if is_unanalysed { "was not analysed at all" } else { "may read more than it names" };
        writeln!(out, "  {} {why}", printable(&place(unit.to_string(), line)))?;
    }
    if places.len() > NAMED_BLIND_SPOTS {
        writeln!(out, "  and {} more places", places.len() - NAMED_BLIND_SPOTS)?;
    }
    writeln!(out)
}
