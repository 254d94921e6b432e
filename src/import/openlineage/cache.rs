//! The lineage that has been extracted so far, so that meeting it again costs no memory and little time.
//!
//! Equal lineage is held once, so later steps compare it by its address.
//!
//! A key is about as large as its event, and many events never come again. So only the digest of a key is kept at
//! first. If the key does come again it is kept whole, as comparing is far quicker than digesting.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};

use super::lineage::EventLineage;
use super::shards::Shards;
use crate::model::Digest;

/// A job's events can differ in every run and still give one lineage, as when a rule removes a date from a
/// name. Only this many of their keys are kept, so that memory does not grow with the number of runs.
const KEYS_PER_LINEAGE: usize = 8;

/// Turns a value into bytes that are equal exactly for equal values.
///
/// It keeps what `Hash` feeds it, as the hashes of tables may collide.
#[derive(Default)]
pub(super) struct KeyBuffer(Vec<u8>);

impl Hasher for KeyBuffer {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    /// The trait requires it, and nothing calls it.
    fn finish(&self) -> u64 {
        self.0.len() as u64
    }
}

impl KeyBuffer {
    pub(super) fn key_of(&mut self, value: impl Hash) -> &[u8] {
        self.0.clear();
        value.hash(self);
        &self.0
    }
}

/// A key that the cache does not have.
pub(super) struct NewKey(Digest);

struct RepeatedKey {
    key: Box<[u8]>,
    lineage: Arc<EventLineage>,
}

#[derive(Default)]
pub(super) struct LineageCache {
    /// Each distinct lineage, with the number of its keys in `by_digest`. The hash of its subject comes first,
    /// so that a search seldom has to read another lineage.
    key_counts: Shards<BTreeMap<(u64, Arc<EventLineage>), usize>>,
    by_digest: Shards<HashMap<Digest, Arc<EventLineage>>>,
    /// By the hash of the key. Of two keys with one hash, the other is found by its digest.
    repeated: Shards<HashMap<u64, RepeatedKey>>,
    /// The hashes of the names that [`Self::meet`] was given.
    met: Shards<HashSet<u64>>,
    hasher: RandomState,
}

impl LineageCache {
    pub(super) fn get(&self, key: &[u8]) -> Result<Arc<EventLineage>, NewKey> {
        let hash = self.hasher.hash_one(key);
        if let Some(repeated) = self.repeated.read(hash).get(&hash)
            && *repeated.key == *key
        {
            return Ok(Arc::clone(&repeated.lineage));
        }
        let digest = Digest::of(key);
        let lineage = self.by_digest.read(digest).get(&digest).cloned().ok_or(NewKey(digest))?;
        let repeated = RepeatedKey { key: key.into(), lineage: Arc::clone(&lineage) };
        self.repeated.write(hash).insert(hash, repeated);
        Ok(lineage)
    }

    /// Whether this name comes for the first time. A false "no" is possible.
    pub(super) fn meet(&self, name: impl Hash) -> bool {
        let hash = self.hasher.hash_one(name);
        self.met.write(hash).insert(hash)
    }

    /// Gives the one shared copy of `lineage`.
    pub(super) fn add(
        &self,
        keys: impl IntoIterator<Item = NewKey>,
        lineage: Arc<EventLineage>,
    ) -> Arc<EventLineage> {
        let subject = self.hasher.hash_one(lineage.subject());
        let mut key_counts = self.key_counts.write(subject);
        let entry = key_counts.entry((subject, lineage));
        let shared = Arc::clone(&entry.key().1);
        let key_count = entry.or_default();
        for NewKey(digest) in keys.into_iter().take(KEYS_PER_LINEAGE - *key_count) {
            if self.by_digest.write(digest).insert(digest, Arc::clone(&shared)).is_none() {
                *key_count += 1;
            }
        }
        shared
    }

    /// Frees the tables on all workers.
    pub(super) fn clear(self) {
        self.repeated.map(drop);
        self.by_digest.map(drop);
        self.key_counts.map(drop);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_lineage_is_shared_and_keeps_a_bounded_number_of_keys() {
        let cache = LineageCache::default();
        let keys: Vec<_> = (0..2 * KEYS_PER_LINEAGE).map(usize::to_le_bytes).collect();
        let added: Vec<_> = keys.iter().map(|key| cache.add(cache.get(key).err(), Arc::default())).collect();
        assert!(added.iter().all(|lineage| Arc::ptr_eq(lineage, &added[0])));
        // The first round finds a key by its digest, and the second by its bytes.
        for _ in 0..2 {
            let found = keys.iter().filter_map(|key| cache.get(key).ok());
            assert_eq!(found.filter(|lineage| Arc::ptr_eq(lineage, &added[0])).count(), KEYS_PER_LINEAGE);
        }
    }
}
