//! The SQL behind each edge, with each statement once. `page/evidence.js` has the same types.

use foldhash::HashMap;
use serde::Serialize;

use super::data::unit_number;
use super::{Pool, pooled};
use crate::graph::{Edge, UnitName};
use crate::parallel;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Sql<'g> {
    statements: Pool<Statement<'g>>,
    /// The statement, the line, and the start and end in bytes of the span within the statement.
    sites: Pool<(usize, Option<u64>, usize, usize)>,
    /// The sites of each edge.
    of_edges: Vec<Vec<usize>>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Statement<'g> {
    unit: usize,
    line: u64,
    text: Option<&'g str>,
}

impl<'g> Sql<'g> {
    pub(super) fn of(edges: &[Edge<'g>], units: &Pool<&UnitName>) -> Self {
        let mut sql = Self::default();
        // It spares hashing a statement's text for each of its edges.
        let mut numbers: HashMap<usize, usize> = HashMap::default();
        for of_edge in parallel::list_of(edges.len(), |at| edges[at].evidence()) {
            let mut sites = Vec::with_capacity(of_edge.len());
            for evidence in of_edge {
                let statement = *numbers.entry(evidence.statement_number()).or_insert_with(|| {
                    let unit = unit_number(units, evidence.unit());
                    let (line, text) = (evidence.statement_line(), evidence.statement_text());
                    pooled(&mut sql.statements, Statement { unit, line, text })
                });
                let span = evidence.span_in_statement().unwrap_or_default();
                sites.push(pooled(&mut sql.sites, (statement, evidence.line(), span.start, span.end)));
            }
            // One place may give an edge several roles.
            sites.dedup();
            sql.of_edges.push(sites);
        }
        sql
    }
}
