//! A map from identities that two halves of the reduce tree can unite.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::document::Id;

const SHARDS: usize = 32;

/// Associative, so that the shape of the tree does not matter. `later` comes from later inputs.
pub(super) trait Combine: Send + Sync {
    fn combine(&mut self, later: Self);
}

/// In shards, so that uniting runs in parallel and growing never holds two copies of the whole.
pub(super) struct Table<V>(Vec<HashMap<Id, V>>);

impl<V> Default for Table<V> {
    fn default() -> Self {
        Self((0..SHARDS).map(|_| HashMap::default()).collect())
    }
}

fn shard_of(id: Id) -> usize {
    usize::from(id.0[0]) % SHARDS
}

fn add<V: Combine>(shard: &mut HashMap<Id, V>, id: Id, value: V) {
    match shard.entry(id) {
        Entry::Occupied(mut known) => known.get_mut().combine(value),
        Entry::Vacant(slot) => _ = slot.insert(value),
    }
}

impl<V: Combine> Table<V> {
    pub(super) fn add(&mut self, id: Id, value: V) {
        add(&mut self.0[shard_of(id)], id, value);
    }

    pub(super) fn get(&self, id: Id) -> Option<&V> {
        self.0[shard_of(id)].get(&id)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Id, &V)> {
        self.0.iter().flatten().map(|(&id, value)| (id, value))
    }

    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.0.iter_mut().flat_map(HashMap::values_mut)
    }
}

impl<V: Combine> Combine for Table<V> {
    fn combine(&mut self, later: Self) {
        let unite = |(shard, later): (&mut HashMap<Id, V>, HashMap<Id, V>)| {
            later.into_iter().for_each(|(id, value)| add(shard, id, value));
        };
        if later.0[0].len() < 256 {
            self.0.iter_mut().zip(later.0).for_each(unite);
        } else {
            self.0.par_iter_mut().zip(later.0).for_each(unite);
        }
    }
}
