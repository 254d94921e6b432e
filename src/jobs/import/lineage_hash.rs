//! Tells whether two versions of a document have the same lineage.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;

use crate::limits;
use crate::model::{Endpoint, Fact, Index, Ref};

/// A hash of the edges, the writes and the coverage of a valid document. It is never stored.
///
/// Times, source text and places in it are left out, and so are the order and the repeats of statements.
pub(super) fn lineage_hash(index: &Index<'_, '_>) -> u64 {
    let document = index.document;
    let endpoints: Vec<u64> = document.endpoints.iter().map(|each| endpoint_hash(index, each)).collect();
    let end = |reference: Ref| index.find::<Endpoint<'_>>(reference).map(|at| endpoints[at]);

    let mut items = Vec::with_capacity(document.occurrences.len() + 2);
    for occurrence in &document.occurrences {
        let edge =
            index.get::<Fact>(occurrence.fact).map(|fact| (fact.kind, end(fact.source), end(fact.target)));
        items.push(hash_of((edge, occurrence.role, occurrence.proof, occurrence.masking)));
    }
    items.extend(document.writes.iter().map(|write| hash_of(("write", end(write.target), write.mode))));
    items.extend(document.statements.iter().map(|statement| hash_of(("coverage", statement.coverage))));
    items.sort_unstable();
    items.dedup();
    hash_of(items)
}

/// The id of a result or a temporary table changes with any edit of its file, so its name stands in.
fn endpoint_hash(index: &Index<'_, '_>, endpoint: &Endpoint<'_>) -> u64 {
    if index.declaring_unit(endpoint.reference).flatten().is_none() {
        return hash_of(endpoint.id);
    }
    let mut hasher = FixedState::default().build_hasher();
    let mut next = Some(endpoint);
    for _ in 0..=limits::NESTING {
        let Some(current) = next else { break };
        for segment in current.name {
            segment.key.hash(&mut hasher);
        }
        next = current.owner().and_then(|owner| index.get::<Endpoint<'_>>(owner));
    }
    hasher.finish()
}

fn hash_of(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}
