//! A trace as a tree for people. Unless more is asked for, it is folded until it fits a terminal.

use std::collections::HashMap;
use std::io;

use sqllr_batch::export::{GapRecord, evidence_lines, printable, role_label};
use sqllr_batch::graph::{Direction, Gap, ReachedTable, Step, Trace, Vertex};

use super::Printer;
use super::outline::{Line, print_outline};
use super::summary::counted;

/// How many lines a folded tree may have, before the notes on what is folded.
const FOLDED_LINES: usize = 30;

/// How many of those lines are kept for gaps, however many tables there are.
const GAP_LINES: usize = 4;

/// How many of a step's units are named.
const NAMED_UNITS: usize = 3;

/// How many of a table's columns are named.
const NAMED_COLUMNS: usize = 2;

/// How much of a trace is wanted.
#[derive(Clone, Copy)]
pub(in crate::cli) struct Detail {
    pub is_by_table: bool,
    /// Nothing is folded.
    pub is_expanded: bool,
}

pub(in crate::cli) fn print_tree(
    trace: &Trace<'_>,
    gaps: &[Gap<'_>],
    detail: Detail,
    printer: &mut Printer,
) -> io::Result<()> {
    let repeats = trace.steps().iter().filter(|step| step.is_repeat()).count();
    let lines = trace.starts().len() + trace.steps().len() - repeats + gaps.len();
    if detail.is_by_table || (lines > FOLDED_LINES && !detail.is_expanded) {
        return print_tables(trace, gaps, detail, printer);
    }
    print_outline(&lines_of_edges(trace, gaps, detail.is_expanded), printer)?;
    if repeats > 0 && !detail.is_expanded {
        let edges = counted(repeats as u64, "more edge");
        print_line(&format!("… and {edges} to the names above; --expand shows all."), printer)?;
    }
    Ok(())
}

/// A gap outside a tree, with both of its tables.
pub(in crate::cli) fn gap_line(gap: &Gap<'_>, direction: Direction) -> String {
    let record = GapRecord::from(gap);
    match gap.table() {
        Some(table) => format!("{} {} {}  {record}", table.name(), arrow(direction), other_side(gap)),
        None => format!("any table  {record}"),
    }
}

pub(in crate::cli) fn print_line(text: &str, printer: &mut Printer) -> io::Result<()> {
    printer.write(format!("{}\n", printable(text)).as_bytes())
}

fn arrow(direction: Direction) -> char {
    match direction {
        Direction::Upstream => '←',
        Direction::Downstream => '→',
    }
}

fn other_side(gap: &Gap<'_>) -> String {
    let tables = gap.other_table().zip(gap.table());
    tables.map_or_else(|| "unknown tables".to_owned(), |(other, table)| name_beside(other, table))
}

/// An instance is named only where it changes.
fn name_beside(vertex: Vertex<'_>, neighbour: Vertex<'_>) -> String {
    if vertex.instance() == neighbour.instance() { vertex.name() } else { vertex.to_string() }
}

fn lines_of_edges(trace: &Trace<'_>, gaps: &[Gap<'_>], shows_repeats: bool) -> Vec<Line> {
    let mark = arrow(trace.direction());
    let root = |start: &Vertex<'_>| Line { parent: None, mark, text: start.to_string(), notes: Vec::new() };
    let mut lines: Vec<Line> = trace.starts().iter().map(root).collect();
    let line_of_start: HashMap<_, _> = trace.starts().iter().map(|start| start.id()).zip(0..).collect();
    let mut line_of_step = Vec::with_capacity(trace.steps().len());
    let line_above = |parent: Option<usize>, origin: Vertex<'_>, line_of_step: &[usize]| {
        Some(parent.map_or_else(|| line_of_start[&origin.id()], |step| line_of_step[step]))
    };
    for step in trace.steps() {
        let parent = line_above(step.parent(), step.origin(), &line_of_step);
        // A repeat is no step's parent, so its line need not exist.
        line_of_step.push(lines.len());
        if shows_repeats || !step.is_repeat() {
            lines.push(Line {
                parent,
                mark,
                text: describe(trace, step),
                notes: evidence_lines(step.edge()),
            });
        }
    }
    for gap in gaps {
        let parent = line_above(gap.parent(), gap.near().unwrap_or(trace.start()), &line_of_step);
        lines.push(Line {
            parent,
            mark: '?',
            text: format!("{}  {}", other_side(gap), GapRecord::from(gap)),
            notes: Vec::new(),
        });
    }
    lines
}

fn print_tables(
    trace: &Trace<'_>,
    gaps: &[Gap<'_>],
    detail: Detail,
    printer: &mut Printer,
) -> io::Result<()> {
    let tables = trace.tables();
    let room = FOLDED_LINES - gaps.len().min(GAP_LINES);
    let shown_tables = if detail.is_by_table { tables.len() } else { tables.len().min(room) };
    let room = FOLDED_LINES.saturating_sub(shown_tables).max(GAP_LINES);
    let shown_gaps = if detail.is_expanded { gaps.len() } else { gaps.len().min(room) };

    let mut gap_counts: HashMap<_, u64> = HashMap::new();
    for table in gaps.iter().filter_map(Gap::table) {
        *gap_counts.entry(table.id()).or_default() += 1;
    }
    let line = |reached: &ReachedTable<'_>| {
        let table = reached.table();
        let above = reached.parent().map(|parent| tables[parent].table());
        let name = above.map_or_else(|| table.to_string(), |above| name_beside(table, above));
        let mut parts = reached_parts(reached);
        parts.extend(gap_counts.get(&table.id()).map(|&count| counted(count, "gap")));
        let text = format!("{name}  {}", parts.join(", "));
        Line { parent: reached.parent(), mark: arrow(trace.direction()), text, notes: Vec::new() }
    };
    print_outline(&tables[..shown_tables].iter().map(line).collect::<Vec<_>>(), printer)?;
    if shown_tables < tables.len() {
        let more = counted((tables.len() - shown_tables) as u64, "more table");
        print_line(&format!("… and {more}; --tables shows all."), printer)?;
    }
    for gap in &gaps[..shown_gaps] {
        print_line(&format!("? {}", gap_line(gap, trace.direction())), printer)?;
    }
    if shown_gaps < gaps.len() {
        let more = counted((gaps.len() - shown_gaps) as u64, "more gap");
        print_line(&format!("… and {more}; --tables --expand shows all."), printer)?;
    }
    if !detail.is_by_table && !trace.steps().is_empty() {
        let edges = counted(trace.steps().len() as u64, "edge");
        print_line(&format!("Folded to one line a table; --expand shows all {edges}."), printer)?;
    }
    Ok(())
}

fn reached_parts(reached: &ReachedTable<'_>) -> Vec<String> {
    let mut parts = Vec::from_iter(reached.is_whole().then(|| "whole table".to_owned()));
    match reached.columns() {
        many if many.len() > NAMED_COLUMNS => parts.push(counted(many.len() as u64, "column")),
        few => parts.extend(few.iter().filter_map(|column| column.column_name())),
    }
    parts
}

fn describe(trace: &Trace<'_>, step: &Step<'_>) -> String {
    let near = step.near();
    let name = name_beside(step.far(), near);

    // The line above may name a table or a struct, while the edge is one of a column within it.
    let above = step.parent().map_or(step.origin(), |parent| trace.steps()[parent].far());
    let through = match (near.column_name(), trace.direction()) {
        _ if near == above => String::new(),
        (None, _) => " on the table's rows".to_owned(),
        (Some(column), Direction::Upstream) => format!(" into {column}"),
        (Some(column), Direction::Downstream) => format!(" of {column}"),
    };

    let all_units = step.edge().units().len();
    let mut units: Vec<_> = step.edge().units().take(NAMED_UNITS).map(ToString::to_string).collect();
    if all_units > NAMED_UNITS {
        units.push(format!("{} more", all_units - NAMED_UNITS));
    }
    let repeat = if step.is_repeat() { " ↺" } else { "" };
    format!("{name}  {}{through}  [{}]{repeat}", role_label(step.edge()), units.join(", "))
}
