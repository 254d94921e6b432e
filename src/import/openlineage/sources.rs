//! Joins the sources that column lineage names to the inputs that they stand for.
//!
//! Producers often take the inputs from a catalog and the column lineage from the text of a query, so one
//! dataset comes under two names in one event.

use std::sync::Arc;

use foldhash::HashMap;

use super::dataset::Dataset;
use super::lineage::{EventLineage, ListedDataset};
use crate::finding::Finding;
use crate::model::Id;
use crate::registry::EndpointKind;
use crate::registry::codes::Code;

/// Renames each source that can mean one input only, and notes those that are left.
pub(super) fn join_sources_to_inputs(event: &mut EventLineage) {
    // Another event of the run may have the inputs.
    if event.inputs.is_empty() || event.outputs.iter().all(|output| output.column_lineage.edges.is_empty()) {
        return;
    }
    // `None` for a source that keeps its name.
    let mut joined: HashMap<Id, Option<Arc<Dataset>>> = HashMap::default();
    joined.extend(event.inputs.iter().map(|input| (input.dataset.id, None)));
    joined.extend(event.outputs.iter().flat_map(ListedDataset::names).map(|name| (name.id, None)));
    for edge in event.outputs.iter_mut().flat_map(|output| &mut output.column_lineage.edges) {
        let input = joined.entry(edge.source.id).or_insert_with(|| {
            let input = meant_input(&edge.source, event.inputs.iter()).cloned();
            if input.is_none() {
                event.unlisted_sources.push(Arc::clone(&edge.source));
            }
            input
        });
        if let Some(input) = input {
            edge.source = Arc::clone(input);
        }
    }
}

/// The best name of the one input that `source` can mean.
pub(super) fn meant_input<'i>(
    source: &Dataset,
    inputs: impl Iterator<Item = &'i ListedDataset> + Clone,
) -> Option<&'i Arc<Dataset>> {
    let is_same = |name: &Dataset| name.id == source.id;
    let is_listed = inputs.clone().any(|input| input.names().any(|name| is_same(name)));
    let can_mean = |name: &Arc<Dataset>| {
        if is_listed { is_same(name) } else { is_short_for(source, name) || is_partition_of(source, name) }
    };
    let mut candidates = inputs.filter(|input| input.names().any(can_mean)).map(ListedDataset::best_name);
    let first = candidates.next()?;
    candidates.all(|other| other.id == first.id).then_some(first)
}

/// As `public.visits` is for `shop.public.visits`.
fn is_short_for(short: &Dataset, full: &Dataset) -> bool {
    let are_tables = short.kind == EndpointKind::Relation && full.kind == EndpointKind::Relation;
    if !are_tables || short.instance != full.instance || short.dialect.name != full.dialect.name {
        return false;
    }
    if full.dialect.is_generic() {
        full.parts[0].text.strip_suffix(&short.parts[0].text).is_some_and(|start| start.ends_with('.'))
    } else {
        full.keys().ends_with(&short.keys())
    }
}

/// As `trips/year=2026` and `trips/part-0.csv` are of `trips`. Any other path below may be another dataset.
fn is_partition_of(part: &Dataset, whole: &Dataset) -> bool {
    if part.kind != EndpointKind::File || whole.kind != EndpointKind::File || part.instance != whole.instance
    {
        return false;
    }
    let below = part.parts[0].text.strip_prefix(&whole.parts[0].text).and_then(|rest| rest.strip_prefix('/'));
    let Some(below) = below else { return false };
    match below.split_once('/') {
        Some((folder, _)) => folder.contains('='),
        None => below.contains('=') || below.starts_with("part-") || below.starts_with('*'),
    }
}

/// The warning for a source that could not be joined.
pub(super) fn unlisted_source(source: &Dataset) -> Finding {
    let name = if source.dialect.is_generic() { source.parts[0].text.clone() } else { source.name() };
    let message = format_args!(
        "column lineage names a dataset that is not among the event's inputs. If it is one of them, join \
         them with a [[dataset]] rule that has namespace = {:?}, name = {name:?} and that input's to-namespace \
         and to-name",
        source.instance
    );
    Finding::new(Code::ImportSourceUnlisted, message)
}
