//! A table that all workers fill at once, cut into parts so that they seldom wait for each other.

use std::hash::{BuildHasher, Hash};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use foldhash::fast::RandomState;

use crate::parallel;

const SHARDS: usize = 256;

/// No two locks share a line of the processor's cache.
#[derive(Default)]
#[repr(align(64))]
struct Shard<T>(RwLock<T>);

/// Equal keys lead to the same part.
pub(super) struct Shards<T> {
    shards: Vec<Shard<T>>,
    hasher: RandomState,
}

impl<T: Default> Default for Shards<T> {
    fn default() -> Self {
        Self { shards: (0..SHARDS).map(|_| Shard::default()).collect(), hasher: RandomState::default() }
    }
}

impl<T: Send> Shards<T> {
    fn lock_of(&self, key: impl Hash) -> &RwLock<T> {
        &self.shards[self.hasher.hash_one(key) as usize % SHARDS].0
    }

    pub(super) fn read(&self, key: impl Hash) -> RwLockReadGuard<'_, T> {
        self.lock_of(key).read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn write(&self, key: impl Hash) -> RwLockWriteGuard<'_, T> {
        self.lock_of(key).write().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn each(&self) -> impl Iterator<Item = RwLockReadGuard<'_, T>> {
        self.shards.iter().map(|shard| shard.0.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// Runs `work` on the parts in parallel. Which keys share a part differs from run to run.
    pub(super) fn map<R: Send>(self, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        let open = |shard: Shard<T>| shard.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        parallel::map_in_batches(self.shards, |shard| work(open(shard)))
    }
}
