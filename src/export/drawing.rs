//! Edges as Mermaid or Graphviz DOT. Names appear only in labels, and there only as text.

mod trace;

use std::fmt::Write;

use indexmap::IndexSet;

use super::edge::role_label;
use super::printable;
use crate::graph::{Difference, Edge, EdgeChange, Gap, Trace, Vertex};
use crate::model::Id;
use crate::registry::FactKind;

/// A picture of a trace or a difference. A DIRECT edge is a solid arrow, and any other a dashed one.
#[derive(Clone, Debug)]
pub struct Drawing {
    /// The key and the label of each box. Its position is its number.
    boxes: IndexSet<(Id, String)>,
    arrows: Vec<Arrow>,
}

#[derive(Clone, Debug)]
struct Arrow {
    from: usize,
    to: usize,
    label: String,
    is_solid: bool,
    color: Option<&'static str>,
}

impl From<&Trace<'_>> for Drawing {
    fn from(trace: &Trace<'_>) -> Self {
        let mut drawing = Self::empty();
        for &start in trace.starts() {
            drawing.box_of(start);
        }
        for step in trace.steps() {
            let arrow = drawing.arrow_of(step.edge());
            drawing.arrows.push(arrow);
        }
        drawing.add_gaps(trace, Gap::near);
        drawing
    }
}

impl From<&Difference<'_>> for Drawing {
    fn from(difference: &Difference<'_>) -> Self {
        let mut drawing = Self::empty();
        for change in difference.changes() {
            let mut arrow = drawing.arrow_of(change.edge());
            arrow.label = format!("{}: {}", change.as_str(), arrow.label);
            arrow.color = Some(match change {
                EdgeChange::Added(_) => "green",
                EdgeChange::Removed(_) => "red",
                EdgeChange::Changed { .. } => "orange",
            });
            drawing.arrows.push(arrow);
        }
        drawing
    }
}

impl Drawing {
    fn empty() -> Self {
        Self { boxes: IndexSet::new(), arrows: Vec::new() }
    }

    fn box_of(&mut self, vertex: Vertex<'_>) -> usize {
        let label = printable(&vertex.to_string()).to_string();
        self.boxes.insert_full((vertex.key(), label)).0
    }

    fn arrow_of(&mut self, edge: &Edge<'_>) -> Arrow {
        Arrow {
            from: self.box_of(edge.source()),
            to: self.box_of(edge.target()),
            label: role_label(edge),
            is_solid: edge.kind() == FactKind::Direct,
            color: None,
        }
    }

    /// How many arrows it has.
    pub fn edge_count(&self) -> usize {
        self.arrows.len()
    }

    /// As a Mermaid flowchart.
    pub fn mermaid(&self) -> String {
        let mut out = "flowchart LR\n".to_owned();
        for (number, (_, label)) in self.boxes.iter().enumerate() {
            _ = writeln!(out, "  n{number}[\"{}\"]", mermaid_text(label));
        }
        for (number, Arrow { from, to, label, is_solid, color }) in self.arrows.iter().enumerate() {
            let line = if *is_solid { "-->" } else { "-.->" };
            _ = writeln!(out, "  n{from} {line}|\"{}\"| n{to}", mermaid_text(label));
            if let Some(color) = color {
                _ = writeln!(out, "  linkStyle {number} stroke:{color}");
            }
        }
        out
    }

    /// In the DOT language of Graphviz.
    pub fn dot(&self) -> String {
        let mut out = "digraph lineage {\n  rankdir=LR;\n  node [shape=box];\n".to_owned();
        for (number, (_, label)) in self.boxes.iter().enumerate() {
            _ = writeln!(out, "  n{number} [label=\"{}\"];", dot_text(label));
        }
        for Arrow { from, to, label, is_solid, color } in &self.arrows {
            let style = if *is_solid { "solid" } else { "dashed" };
            let color = color.unwrap_or("black");
            _ = writeln!(
                out,
                "  n{from} -> n{to} [label=\"{}\", style={style}, color={color}];",
                dot_text(label)
            );
        }
        out + "}\n"
    }
}

/// Mermaid reads HTML, Markdown and its own directives in a label, but not in an entity.
fn mermaid_text(label: &str) -> String {
    let mut text = String::new();
    for character in label.chars() {
        // It takes any line with such words as `direction TB` for a setting, even within quotes.
        let ends_keyword = character == ' ' && text.ends_with("direction");
        if !ends_keyword && (character.is_alphanumeric() || " .,/-()".contains(character)) {
            text.push(character);
        } else {
            _ = write!(text, "#{};", u32::from(character));
        }
    }
    text
}

fn dot_text(label: &str) -> String {
    label.replace('&', "&amp;").replace('\\', "\\\\").replace('"', "\\\"")
}
