//! The evidence of an edge, as a member of its record and as lines for people.

use crate::graph::{Edge, EdgeChange};

/// How many places of one edge are shown to people.
const SHOWN_PLACES: usize = 5;

/// How much of an expression is shown to people.
const SHOWN_CHARACTERS: usize = 100;

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub(super) struct Place<'g> {
    unit: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'g str>,
}

/// `None` if the edge's graph keeps no evidence.
pub(super) fn places<'g>(edge: &Edge<'g>) -> Option<Vec<Place<'g>>> {
    if !edge.has_evidence() {
        return None;
    }
    let evidence = edge.evidence().into_iter();
    let mut places: Vec<_> = evidence
        .map(|each| Place { unit: each.unit().to_string(), line: each.line(), text: each.text() })
        .collect();
    // One expression may use a column in two roles.
    places.dedup();
    Some(places)
}

impl Place<'_> {
    /// `unit:line`, and then the text on the same line.
    pub(super) fn in_one_line(&self, most_characters: usize) -> String {
        let mut line = self.line.map_or_else(|| self.unit.clone(), |line| format!("{}:{line}", self.unit));
        if let Some(text) = self.text {
            let words = text.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars()));
            let mut characters = words.skip(1);
            line.push_str("  ");
            line.extend(characters.by_ref().take(most_characters));
            line.extend(characters.next().map(|_| '…'));
        }
        line
    }
}

/// The first places that cause an edge, for people, each with its expression cut to one line.
///
/// There are none unless the graph keeps evidence. Pass each through [`printable`](super::printable) for a terminal.
pub fn evidence_lines(edge: &Edge<'_>) -> Vec<String> {
    let places = places(edge).unwrap_or_default();
    let mut lines: Vec<_> =
        places.iter().take(SHOWN_PLACES).map(|place| place.in_one_line(SHOWN_CHARACTERS)).collect();
    if places.len() > SHOWN_PLACES {
        lines.push(format!("{} more, which `--format ndjson` lists", places.len() - SHOWN_PLACES));
    }
    lines
}

/// The same for a change. Of a changed edge, the earlier places come first, each after "was".
pub fn evidence_lines_of_change(change: EdgeChange<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    if let EdgeChange::Changed { old, .. } = change {
        lines.extend(evidence_lines(old).iter().map(|line| format!("was {line}")));
    }
    lines.extend(evidence_lines(change.edge()));
    lines
}
