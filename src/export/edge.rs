//! Edges as records, and as lines for people.

use std::fmt::{self, Display};

use super::evidence::{Place, places};
use crate::graph::{Edge, EdgeChange, Step};
use crate::registry::Role;

/// An edge, a step of a trace or a change. It serializes as an `edge` record, and displays as one line.
///
/// The record has `evidence` if the graph keeps that. The line never has.
#[derive(Clone, Debug, serde::Serialize)]
#[serde(tag = "type", rename = "edge", rename_all = "camelCase")]
pub struct EdgeRecord<'g> {
    pub(super) kind: &'static str,
    pub(super) roles: Vec<&'static str>,
    pub(super) proof: &'static str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) masking: bool,
    pub(super) source_id: String,
    pub(super) source_instance: &'g str,
    pub(super) source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) source_column: Option<String>,
    pub(super) target_id: String,
    pub(super) target_instance: &'g str,
    pub(super) target: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) target_column: Option<String>,
    pub(super) units: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    depth: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_roles: Option<Vec<&'static str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_proof: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) evidence: Option<Vec<Place<'g>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_evidence: Option<Vec<Place<'g>>>,
}

fn role_names(edge: &Edge<'_>) -> Vec<&'static str> {
    edge.roles().into_iter().map(Role::as_str).collect()
}

/// A few words on an edge, for people: its roles, or its kind if they say nothing, and whether it is masked.
pub fn role_label(edge: &Edge<'_>) -> String {
    let word = |role: Role| if role == Role::Unspecified { edge.kind().as_str() } else { role.as_str() };
    let mut words: Vec<_> = edge.roles().into_iter().map(word).collect();
    if edge.is_masking() {
        words.push("masked");
    }
    words.join(", ")
}

impl<'g> From<&Edge<'g>> for EdgeRecord<'g> {
    fn from(edge: &Edge<'g>) -> Self {
        Self { evidence: places(edge), ..Self::without_evidence(edge) }
    }
}

impl<'g> EdgeRecord<'g> {
    pub(super) fn without_evidence(edge: &Edge<'g>) -> Self {
        let source = edge.source();
        let target = edge.target();
        Self {
            kind: edge.kind().as_str(),
            roles: role_names(edge),
            proof: edge.proof().as_str(),
            masking: edge.is_masking(),
            source_id: source.id().to_string(),
            source_instance: source.instance(),
            source: source.table_name(),
            source_column: source.column_name(),
            target_id: target.id().to_string(),
            target_instance: target.instance(),
            target: target.table_name(),
            target_column: target.column_name(),
            units: edge.units().map(ToString::to_string).collect(),
            depth: None,
            change: None,
            old_roles: None,
            old_proof: None,
            evidence: None,
            old_evidence: None,
        }
    }
}

impl<'g> From<&Step<'g>> for EdgeRecord<'g> {
    fn from(step: &Step<'g>) -> Self {
        Self { depth: Some(step.depth()), ..step.edge().into() }
    }
}

impl<'g> From<EdgeChange<'g>> for EdgeRecord<'g> {
    fn from(change: EdgeChange<'g>) -> Self {
        let mut record = Self { change: Some(change.as_str()), ..change.edge().into() };
        if let EdgeChange::Changed { old, .. } = change {
            record.old_roles = Some(role_names(old));
            record.old_proof = Some(old.proof().as_str());
            record.old_evidence = places(old);
        }
        record
    }
}

/// Names are written as they are. Pass the line through [`printable`](super::printable) for a terminal.
impl Display for EdgeRecord<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |table: &str, column: &Option<String>| match column {
            Some(column) => format!("{table}.{column}"),
            None => table.to_owned(),
        };
        let source = name(&self.source, &self.source_column);
        let target = name(&self.target, &self.target_column);
        write!(out, "{source} -> {target}  {}", self.kind)?;
        for role in self.roles.iter().filter(|role| **role != Role::Unspecified.as_str()) {
            write!(out, " {role}")?;
        }
        write!(out, ", {}{}", self.proof, if self.masking { ", masked" } else { "" })?;
        if let (Some(roles), Some(proof)) = (&self.old_roles, self.old_proof) {
            write!(out, " (was {}, {proof})", roles.join(" "))?;
        }
        write!(out, "  [{}]", self.units.join(", "))
    }
}
