//! Where a trace starts, and what to say if its name is not found.

use std::collections::HashSet;

use sqllr_batch::graph::{Direction, Gap, Graph, LookupError, Trace, Vertex};

use super::Question;
use crate::cli::WithList;
use crate::cli::report::gap_line;

/// How many candidates for a name, or gaps, an error lists.
const LISTED: usize = 30;

/// A name that gives no start.
pub(super) struct Miss<'g> {
    pub error: WithList,
    /// Those through which a column of that name may flow, although no document names it.
    pub gaps: Vec<Gap<'g>>,
}

pub(super) fn trace_of<'g>(graph: &'g Graph, question: &Question) -> Result<Trace<'g>, Miss<'g>> {
    if question.is_pattern
        && let Some(trace) = graph.trace_all(&graph.find_all(&question.name), question.options)
    {
        return Ok(trace);
    }
    let start = graph.find(&question.name).map_err(|error| miss(graph, question, &error))?;
    Ok(start.trace(question.options))
}

/// How many tables may have a column that fits the pattern, although no document names it.
pub(super) fn count_hiding_tables(graph: &Graph, question: &Question) -> usize {
    let gaps = gaps_of_unnamed_column(graph, question);
    let hides =
        |gap: &&Gap<'_>| matches!(gap.reason(), "UNKNOWN_COLUMNS" | "NO_COLUMN_LINEAGE" | "DECLARED_ONLY");
    gaps.iter().filter(hides).filter_map(Gap::table).map(Vertex::id).collect::<HashSet<_>>().len()
}

/// Takes the name for that of a column, and gives the gaps of the tables that it may belong to.
fn gaps_of_unnamed_column<'g>(graph: &'g Graph, question: &Question) -> Vec<Gap<'g>> {
    let name = question.name.trim();
    let tables_named = |name: &str| {
        let mut found = match graph.find(name) {
            Ok(only) if only == only.table() => vec![only],
            Err(LookupError::Unknown { .. }) => Vec::new(),
            _ => graph.find_all(name),
        };
        found.retain(|&vertex| vertex == vertex.table());
        found
    };
    let tables = if question.is_pattern {
        let table_pattern = name.rsplit_once('.').map_or("*", |(table, _)| table);
        let mut found = graph.find_all(table_pattern);
        found.retain(|&vertex| vertex == vertex.table());
        found
    } else {
        // The column may be a field of a struct, so the table's name may end at any dot.
        let mut by_dot = name.rmatch_indices('.').map(|(dot, _)| tables_named(&name[..dot]));
        by_dot.find(|tables| !tables.is_empty()).unwrap_or_default()
    };
    graph.gaps_of_unnamed_columns(&tables, question.direction)
}

fn miss<'g>(graph: &'g Graph, question: &Question, error: &LookupError) -> Miss<'g> {
    let is_unknown = matches!(error, LookupError::Unknown { .. });
    let gaps = if is_unknown { gaps_of_unnamed_column(graph, question) } else { Vec::new() };
    if !gaps.is_empty() {
        let doubt = match question.direction {
            Direction::Downstream => "may flow on",
            Direction::Upstream => "may be fed",
        };
        let message =
            format!("{error}, but not all columns are known, and it {doubt} unseen through these gaps:");
        let items = listed(gaps.iter().map(|gap| gap_line(gap, question.direction)));
        return Miss { error: WithList { message, items }, gaps };
    }
    let (advice, candidates) = match error {
        LookupError::Ambiguous { fitting, .. } => {
            ("pass --all, or give one of them, or its id:", &fitting[..])
        }
        _ if !question.is_pattern && question.name.contains(['*', '?']) => ("a pattern needs --all", &[][..]),
        LookupError::Unknown { similar, .. } if !similar.is_empty() => ("the nearest are:", &similar[..]),
        _ => ("`export edges` lists them", &[][..]),
    };
    let caveat = match graph.blind_spots().unanalysed {
        count if count > 0 && is_unknown => format!(" (statements not analysed: {count})"),
        _ => String::new(),
    };
    let items = listed(candidates.iter().map(|candidate| format!("{}  {}", candidate.name, candidate.id)));
    Miss { error: WithList { message: format!("{error}{caveat}; {advice}"), items }, gaps }
}

fn listed(lines: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = (lines.len() > LISTED).then(|| "…".to_owned());
    lines.take(LISTED).chain(more).collect()
}
