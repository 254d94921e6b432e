//! A graph's edges in the forms that other programs read: NDJSON, CSV, OpenLineage, Mermaid, DOT and HTML.
//!
//! Names come from users' files. In every form they stay text, and never become a formula, markup or an
//! escape sequence.
//!
//! ```
//! use sqllr_batch::export::{self, Format};
//! use sqllr_batch::{Document, graph::Graph};
//!
//! # let bytes = std::fs::read("conformance/bases/flow.json")?;
//! let graph = Graph::new([&Document::parse(bytes)?]);
//! let mut csv = Vec::new();
//! export::write(&graph, Format::Csv, &mut csv)?;
//! assert_eq!(String::from_utf8(csv)?.lines().count(), 1 + graph.edges().len());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod drawing;
mod edge;
mod escape;
mod evidence;
mod html;
mod lines;
mod markdown;
mod openlineage;
mod table;
mod trace;
mod unused;

use std::io::{self, Write};

pub use drawing::Drawing;
pub use edge::{EdgeRecord, role_label};
pub use escape::{json_line, printable};
pub use evidence::{evidence_lines, evidence_lines_of_change};
use lines::{LINES_PER_TASK, one_by_one, write_lines, write_rendered};
pub use markdown::markdown;
pub use trace::{GapRecord, TableRecord};
pub use unused::write_unused;

use crate::graph::{Claim, Difference, Edge, EdgeChange, Graph, Trace};
use crate::parallel;
use crate::time::Time;

/// A form in which a whole graph can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// One `edge` record a line.
    Ndjson,
    /// One edge a line, for people.
    Text,
    /// A header, and a row for each edge.
    Csv,
    /// The same for a terminal, with escapes in place of control characters.
    PrintableCsv,
    /// One OpenLineage event a line, for each unit. Each has the time given here, or else that of its last run
    /// in a query log, or else the `createdAt` of its document, or else the latest of any unit, or else the start of 1970.
    OpenLineage(Option<Time>),
    /// One page in which to browse the graph, which makes no request. It has SQL only if the graph
    /// [has evidence](Graph::has_evidence).
    Html,
}

/// Writes every edge of `graph`. The bytes do not depend on the order of its documents.
///
/// # Errors
///
/// `out` fails.
pub fn write(graph: &Graph, format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Ndjson => {
            let render = |edge: &Edge<'_>, line: &mut Vec<u8>| json_line(&EdgeRecord::from(edge), line);
            write_edges(graph, one_by_one(render), out)
        }
        Format::Text => {
            let render = |edge: &Edge<'_>, line: &mut Vec<u8>| {
                writeln!(line, "{}", printable(&EdgeRecord::without_evidence(edge).to_string()))?;
                evidence_lines(edge).iter().try_for_each(|place| writeln!(line, "    {}", printable(place)))
            };
            write_edges(graph, one_by_one(render), out)
        }
        Format::Csv => write_table(graph, |cell| cell, out),
        Format::PrintableCsv => write_table(graph, |cell| printable(&cell).to_string(), out),
        Format::OpenLineage(time) => write_events(graph, time.map(Time::timestamp), out),
        Format::Html => html::write(graph, out),
    }
}

/// Writes one `edge` record a line, each with its depth.
///
/// # Errors
///
/// `out` fails.
pub fn write_trace(trace: &Trace<'_>, out: &mut dyn Write) -> io::Result<()> {
    write_lines(trace.steps(), |step, line| json_line(&EdgeRecord::from(step), line), out)
}

/// Writes what `render` appends for each change, in the order of [`Difference::changes`].
///
/// The changes are rendered side by side on the current rayon pool. This writes them as `edge` records:
///
/// ```
/// use sqllr_batch::export::{EdgeRecord, json_line, write_changes};
/// use sqllr_batch::{Document, graph::Comparison};
///
/// # let bytes = std::fs::read("conformance/bases/flow.json")?;
/// let comparison = Comparison::new([], [&Document::parse(bytes)?]);
/// let difference = comparison.difference();
/// let mut records = Vec::new();
/// write_changes(&difference, |change, line| json_line(&EdgeRecord::from(change), line), &mut records)?;
/// assert_eq!(String::from_utf8(records)?.lines().count(), difference.added.len());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// `render` or `out` fails.
pub fn write_changes(
    difference: &Difference<'_>,
    render: impl Fn(EdgeChange<'_>, &mut Vec<u8>) -> io::Result<()> + Sync,
    out: &mut dyn Write,
) -> io::Result<()> {
    write_lines(&difference.removed, |edge, line| render(EdgeChange::Removed(edge), line), out)?;
    write_lines(&difference.changed, |(old, new), line| render(EdgeChange::Changed { old, new }, line), out)?;
    write_lines(&difference.added, |edge, line| render(EdgeChange::Added(edge), line), out)
}

fn write_edges<'g>(
    graph: &'g Graph,
    render: impl Fn(&[Edge<'g>], &mut Vec<u8>) -> io::Result<()> + Sync,
    out: &mut dyn Write,
) -> io::Result<()> {
    write_runs(graph.edges_in_runs(), LINES_PER_TASK, render, out)
}

/// `shown` gives each cell its last form.
fn write_table(
    graph: &Graph,
    shown: impl Fn(String) -> String + Sync,
    out: &mut dyn Write,
) -> io::Result<()> {
    table::write_header(graph.has_evidence(), out)?;
    write_edges(graph, |edges, rows| table::render_rows(edges, &shown, rows), out)?;
    out.flush()
}

fn write_events(graph: &Graph, time: Option<jiff::Timestamp>, out: &mut dyn Write) -> io::Result<()> {
    const EVENTS_PER_TASK: usize = 4;
    let runs = parallel::phase("group by unit", || openlineage::claims_by_unit(graph));
    let events = openlineage::Events::new(graph, time);
    let render = |claims: &Vec<Claim>, lines: &mut Vec<u8>| {
        events.of_unit(claims).iter().try_for_each(|event| json_line(event, lines))
    };
    write_runs(runs, EVENTS_PER_TASK, one_by_one(render), out)
}

fn write_runs<T: Send + Sync>(
    runs: Vec<Vec<T>>,
    items_per_task: usize,
    render: impl Fn(&[T], &mut Vec<u8>) -> io::Result<()> + Sync,
    out: &mut dyn Write,
) -> io::Result<()> {
    write_rendered(runs.iter().flat_map(|run| run.chunks(items_per_task)), render, out)?;
    parallel::phase("free", || parallel::map(runs, drop));
    Ok(())
}
