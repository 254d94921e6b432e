//! Edges as CSV.

use std::io::{self, Write};

use super::edge::EdgeRecord;
use super::evidence::Place;
use crate::graph::Edge;

const HEADER: [&str; 13] = [
    "kind",
    "roles",
    "proof",
    "sourceId",
    "sourceInstance",
    "source",
    "sourceColumn",
    "targetId",
    "targetInstance",
    "target",
    "targetColumn",
    "masking",
    "units",
];

pub(super) fn write_header(has_evidence: bool, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}{}", HEADER.join(","), if has_evidence { ",evidence" } else { "" })
}

/// `shown` gives each cell its last form.
pub(super) fn render_rows(
    edges: &[Edge<'_>],
    shown: impl Fn(String) -> String,
    rows: &mut Vec<u8>,
) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(rows);
    for edge in edges {
        let mut record = EdgeRecord::from(edge);
        let evidence = record.evidence.take().map(|places| evidence_cell(&places));
        csv.write_record(cells(record).into_iter().chain(evidence).map(never_a_formula).map(&shown))?;
    }
    csv.flush()
}

/// A line for each place.
fn evidence_cell(places: &[Place<'_>]) -> String {
    places.iter().map(|place| place.in_one_line(usize::MAX)).collect::<Vec<_>>().join("\n")
}

fn cells(record: EdgeRecord<'_>) -> [String; HEADER.len()] {
    [
        record.kind.to_owned(),
        record.roles.join(" "),
        record.proof.to_owned(),
        record.source_id,
        record.source_instance.to_owned(),
        record.source,
        record.source_column.unwrap_or_default(),
        record.target_id,
        record.target_instance.to_owned(),
        record.target,
        record.target_column.unwrap_or_default(),
        record.masking.to_string(),
        record.units.join("\n"),
    ]
}

/// A spreadsheet runs a cell such as `=1+1` as a formula, but not after an apostrophe.
///
/// Some also cut a line at `;` or a tab whatever the quotes, so what follows those is guarded too.
fn never_a_formula(cell: String) -> String {
    let mut guarded = String::with_capacity(cell.len());
    for piece in cell.split_inclusive([';', '\t', '\r', '\n']) {
        let start = piece.trim_start_matches(|each: char| each.is_whitespace() || each == '"');
        if start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
            guarded.push('\'');
        }
        guarded.push_str(piece);
    }
    guarded
}
