//! A map from identities, filled by the leaves of the reduce tree and united at its root.
//!
//! The root is cut by identity hash into shares, so that it is no serial step. Nothing is copied there: an
//! entry stays in the first leaf that has its identity, and the later leaves point to it.

use std::collections::hash_map;

use foldhash::{HashMap, HashMapExt};
use indexmap::IndexMap;
use indexmap::map::Entry;

use crate::model::Id;
use crate::parallel;

/// The table of a share of this size stays in the processor's cache.
const ENTRIES_PER_SHARE: usize = if cfg!(debug_assertions) { 16 } else { 8192 };
const MOST_SHARES: usize = 256;

/// Associative, so that the cuts between the leaves do not matter. `later` comes from later inputs.
pub(super) trait Combine: Send + Sync {
    fn combine(&mut self, later: Self);
}

#[derive(Clone, Copy)]
struct Place {
    leaf: u32,
    at: u32,
}

enum Slot<V> {
    Here(V),
    Earlier(Place),
}

impl<V> Slot<V> {
    fn value(&self) -> Option<&V> {
        if let Self::Here(value) = self { Some(value) } else { None }
    }

    fn value_mut(&mut self) -> Option<&mut V> {
        if let Self::Here(value) = self { Some(value) } else { None }
    }
}

/// Its entries are in the order in which they first appear, which is the order of the result. The second
/// pass looks most of them up in that order too, so they come from the processor's cache.
pub(super) struct LeafTable<V>(IndexMap<Id, Slot<V>, foldhash::fast::RandomState>);

impl<V> Default for LeafTable<V> {
    fn default() -> Self {
        Self(IndexMap::default())
    }
}

/// One entry of a leaf, on loan to its share of the root.
struct Member<'t, V> {
    id: Id,
    place: Place,
    slot: &'t mut Slot<V>,
}

impl<V: Combine> LeafTable<V> {
    pub(super) fn add(&mut self, id: Id, value: V) {
        match self.0.entry(id) {
            Entry::Occupied(known) => {
                if let Some(sum) = known.into_mut().value_mut() {
                    sum.combine(value);
                }
            }
            Entry::Vacant(slot) => _ = slot.insert(Slot::Here(value)),
        }
    }

    /// The entries whose identity no earlier leaf has.
    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.0.values_mut().filter_map(Slot::value_mut)
    }

    /// Deals the entries to `count` shares. An identity is a hash, so they come out even.
    fn deal(&mut self, leaf: u32, count: usize) -> Vec<Vec<Member<'_, V>>> {
        let expected = self.0.len() / count;
        let mut shares: Vec<_> = (0..count).map(|_| Vec::with_capacity(expected + expected / 4)).collect();
        for ((&id, slot), at) in self.0.iter_mut().zip(0..) {
            let share = (usize::from(u16::from_le_bytes([id.0[0], id.0[1]])) * count) >> u16::BITS;
            shares[share].push(Member { id, place: Place { leaf, at }, slot });
        }
        shares
    }
}

/// The tables of all leaves. A lookup names the leaf of an input that has the identity.
pub(super) struct IdTable<V: Combine>(Vec<LeafTable<V>>);

impl<V: Combine> IdTable<V> {
    /// `leaves` are in the order of their inputs.
    pub(super) fn unite(mut leaves: Vec<LeafTable<V>>) -> Self {
        let entries: usize = leaves.iter().map(|leaf| leaf.0.len()).sum();
        if leaves.len() > 1 && entries > 1 {
            let count = entries.div_ceil(ENTRIES_PER_SHARE).min(MOST_SHARES);
            let mut shares: Vec<_> = (0..count).map(|_| Vec::with_capacity(leaves.len())).collect();
            for dealt in parallel::map(leaves.iter_mut().zip(0..), |(table, leaf)| table.deal(leaf, count)) {
                for (share, members) in shares.iter_mut().zip(dealt) {
                    share.push(members);
                }
            }
            parallel::map(shares, unite_share);
        }
        Self(leaves)
    }

    pub(super) fn get(&self, leaf: usize, id: Id) -> Option<&V> {
        self.follow(self.0[leaf].0.get(&id)?)
    }

    /// Like `get`, for a caller that asks mostly in the order of the table. The entry at `cursor` is tried
    /// before any hashing, and `cursor` then moves past the entry that was found.
    #[inline]
    pub(super) fn get_near(&self, leaf: usize, id: Id, cursor: &mut usize) -> Option<&V> {
        let table = &self.0[leaf].0;
        let next = table.get_index(*cursor).filter(|(key, _)| **key == id).map(|(_, slot)| (*cursor, slot));
        let (at, slot) = next.or_else(|| table.get_full(&id).map(|(at, _, slot)| (at, slot)))?;
        *cursor = (*cursor).max(at + 1);
        self.follow(slot)
    }

    #[inline]
    fn follow<'t>(&'t self, slot: &'t Slot<V>) -> Option<&'t V> {
        match slot {
            Slot::Here(value) => Some(value),
            Slot::Earlier(Place { leaf, at }) => self.0[*leaf as usize].0[*at as usize].value(),
        }
    }

    /// Each identity once, in the order in which they first appear.
    pub(super) fn iter(&self) -> impl Iterator<Item = (Id, &V)> {
        self.0.iter().flat_map(|leaf| &leaf.0).filter_map(|(&id, slot)| Some((id, slot.value()?)))
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &V> {
        self.iter().map(|(_, value)| value)
    }

    pub(super) fn any(&self, holds: impl Fn(&V) -> bool + Sync) -> bool {
        parallel::map(&self.0, |leaf| leaf.0.values().filter_map(Slot::value).any(&holds)).contains(&true)
    }

    pub(super) fn leaves_mut(&mut self) -> &mut [LeafTable<V>] {
        &mut self.0
    }
}

impl<V: Combine> Drop for IdTable<V> {
    fn drop(&mut self) {
        parallel::map(self.0.drain(..).filter(|leaf| !leaf.0.is_empty()), drop);
    }
}

/// Combines the entries of each identity in the first of them. `by_leaf` is in the order of the leaves.
fn unite_share<V: Combine>(by_leaf: Vec<Vec<Member<'_, V>>>) {
    let mut firsts = HashMap::with_capacity(by_leaf.iter().map(Vec::len).sum());
    for Member { id, place, slot } in by_leaf.into_iter().flatten() {
        match firsts.entry(id) {
            hash_map::Entry::Vacant(first) => _ = first.insert((place, slot)),
            hash_map::Entry::Occupied(first) => {
                let (first_place, first_slot) = first.into_mut();
                if let Slot::Here(later) = std::mem::replace(slot, Slot::Earlier(*first_place))
                    && let Some(sum) = first_slot.value_mut()
                {
                    sum.combine(later);
                }
            }
        }
    }
}
