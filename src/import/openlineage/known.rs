//! The lineage that has been met so far, so that meeting it again costs no memory and little time.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;

use super::content::Content;

/// Names and descriptions may differ in every run and still give one content. Memory must not follow them.
const KEYS_PER_CONTENT: u8 = 8;

/// Collects what `Hash` feeds it, which is equal exactly for equal values.
#[derive(Default)]
pub(super) struct Key(Vec<u8>);

impl Hasher for Key {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.len() as u64
    }
}

impl Key {
    pub(super) fn of(&mut self, value: impl Hash) -> &[u8] {
        self.0.clear();
        value.hash(self);
        &self.0
    }
}

#[derive(Default)]
struct Tables {
    /// Each with the number of its keys.
    contents: BTreeMap<Arc<Content>, u8>,
    by_key: HashMap<Box<[u8]>, Arc<Content>>,
}

#[derive(Default)]
pub(super) struct KnownContents(RwLock<Tables>);

impl KnownContents {
    pub(super) fn get(&self, key: &[u8]) -> Option<Arc<Content>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).by_key.get(key).cloned()
    }

    /// Gives the one shared copy of `content`.
    pub(super) fn add(&self, key: &[u8], content: Arc<Content>) -> Arc<Content> {
        let Tables { contents, by_key } = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
        let entry = contents.entry(content);
        let (shared, keys) = (Arc::clone(entry.key()), entry.or_default());
        if *keys < KEYS_PER_CONTENT && by_key.insert(key.into(), Arc::clone(&shared)).is_none() {
            *keys += 1;
        }
        shared
    }
}
