//! What only the drawing of a trace has: gaps, and tables in place of columns.

use indexmap::IndexMap;

use super::{Arrow, Drawing};
use crate::graph::{Direction, Gap, Trace, Vertex};
use crate::model::Id;
use crate::registry::FactKind;

impl Drawing {
    /// A trace with one box for each table, and one arrow for all the edges between two tables.
    pub fn of_tables(trace: &Trace<'_>) -> Self {
        let mut drawing = Self::empty();
        for start in trace.starts() {
            drawing.box_of(start.table());
        }
        let mut bundles: IndexMap<(usize, usize), (usize, bool)> = IndexMap::new();
        for edge in trace.steps().iter().map(|step| step.edge()) {
            let ends = (drawing.box_of(edge.source().table()), drawing.box_of(edge.target().table()));
            let (count, has_direct) = bundles.entry(ends).or_default();
            *count += 1;
            *has_direct |= edge.kind() == FactKind::Direct;
        }
        for ((from, to), (count, is_solid)) in bundles {
            let label = format!("{count} edge{}", if count == 1 { "" } else { "s" });
            drawing.arrows.push(Arrow { from, to, label, is_solid, color: None });
        }
        drawing.add_gaps(trace, Gap::table);
        drawing
    }

    /// `near` gives the vertex to which a gap's arrow is tied.
    pub(super) fn add_gaps<'g>(&mut self, trace: &Trace<'g>, near: impl Fn(&Gap<'g>) -> Option<Vertex<'g>>) {
        for gap in trace.gaps() {
            let Some(near) = near(&gap).map(|vertex| self.box_of(vertex)) else { continue };
            let far = match gap.other_table() {
                Some(table) => self.box_of(table),
                None => self.note("unknown tables".to_owned()),
            };
            let (from, to) =
                if trace.direction() == Direction::Downstream { (near, far) } else { (far, near) };
            let label = format!("gap - {}", gap.reason().to_lowercase().replace('_', " "));
            self.arrows.push(Arrow { from, to, label, is_solid: false, color: Some("red") });
        }
        // A drawing has no summary to count these.
        let blind = trace.blind_spots();
        let counts = [("not analysed", blind.unanalysed), ("with unknown reads", blind.with_unknown_reads)];
        for (words, count) in counts.into_iter().filter(|&(_, count)| count > 0) {
            self.note(format!("statements {words} - {count}"));
        }
    }

    fn note(&mut self, text: String) -> usize {
        self.boxes.insert_full((Id::of(text.as_bytes()), text)).0
    }
}
