//! The units that changed without a change in any edge. Their values may differ all the same.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::diff::{Comparison, Difference};
use super::parts::UnitName;
use super::store::Graph;
use super::vertex::Vertex;
use crate::model::Digest;

pub(crate) struct Edit<'g> {
    pub kind: EditKind,
    pub unit: &'g UnitName,
    /// The tables that it feeds in the later graph, by name.
    pub tables: Vec<Vertex<'g>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EditKind {
    Edited,
    Added,
    Removed,
}

/// By kind and then by name. A unit without a digest is never among them, as its text is not known.
pub(crate) fn edits<'g>(comparison: &'g Comparison, difference: &Difference<'g>) -> Vec<Edit<'g>> {
    let Comparison { old, new } = comparison;
    let with_changed_edges: HashSet<&UnitName> =
        difference.all_edges().flat_map(|edge| edge.units()).collect();
    let (before, after) = (digests(old), digests(new));
    let kind_of = |unit: &UnitName| match (before.get(unit), after.get(unit)) {
        _ if with_changed_edges.contains(unit) => None,
        (Some(before), Some(after)) => (before != after).then_some(EditKind::Edited),
        (None, _) => (!old.units.contains_key(unit)).then_some(EditKind::Added),
        (_, None) => (!new.units.contains_key(unit)).then_some(EditKind::Removed),
    };
    let units = before.keys().chain(after.keys());
    let changed: BTreeSet<_> = units.filter_map(|&unit| Some((kind_of(unit)?, unit))).collect();

    let mut tables_by_unit = vec![BTreeSet::new(); new.units.len()];
    for claim in &new.claims {
        tables_by_unit[claim.unit as usize].insert(new.node(claim.target).root);
    }
    let edit = |(kind, unit): (EditKind, &'g UnitName)| {
        let nodes = new.units.get_index_of(unit).into_iter().flat_map(|at| &tables_by_unit[at]);
        let mut tables: Vec<_> = nodes.map(|&node| new.vertex(node)).collect();
        tables.sort_by_cached_key(ToString::to_string);
        Edit { kind, unit, tables }
    };
    changed.into_iter().map(edit).collect()
}

fn digests(graph: &Graph) -> BTreeMap<&UnitName, HashSet<Digest>> {
    let mut digests: BTreeMap<_, HashSet<_>> = BTreeMap::new();
    for &(unit, digest) in &graph.unit_digests {
        digests.entry(graph.unit(unit)).or_default().insert(digest);
    }
    digests
}
