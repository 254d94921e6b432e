//! Finds what is kept for a table by a name that may be shorter or longer than the table's own.

use std::sync::Arc;

use foldhash::HashMap;

use crate::sql::name::TableKey;

pub(in crate::sql) struct NameIndex<T> {
    entries: HashMap<TableKey, T>,
    /// For `b.c` and `c` of a table `a.b.c`: the one table whose name ends so, or `None` if several do.
    by_suffix: HashMap<TableKey, Option<TableKey>>,
}

impl<T> Default for NameIndex<T> {
    fn default() -> Self {
        Self { entries: HashMap::default(), by_suffix: HashMap::default() }
    }
}

impl<T> NameIndex<T> {
    pub(in crate::sql) fn insert(&mut self, key: TableKey, value: T) {
        for start in 1..key.len() {
            match self.by_suffix.get_mut(&key[start..]) {
                Some(only) => _ = only.take_if(|other| *other != key),
                None => _ = self.by_suffix.insert(key[start..].to_vec(), Some(key.clone())),
            }
        }
        self.entries.insert(key, value);
    }

    pub(in crate::sql) fn exact(&self, key: &[Arc<str>]) -> Option<&T> {
        self.entries.get(key)
    }

    pub(super) fn exact_mut(&mut self, key: &[Arc<str>]) -> Option<&mut T> {
        self.entries.get_mut(key)
    }

    /// The table of this name, or else the only one whose name ends in it, or else one whose name it ends
    /// in. The shorter of the two names must have at least `least_parts`.
    pub(in crate::sql) fn find(&self, key: &[Arc<str>], least_parts: usize) -> Option<&T> {
        if let Some(exact) = self.exact(key) {
            return Some(exact);
        }
        let spare_parts = key.len().checked_sub(least_parts)?;
        if let Some(Some(longer)) = self.by_suffix.get(key) {
            return self.exact(longer);
        }
        (1..=spare_parts).find_map(|start| self.exact(&key[start..]))
    }

    pub(super) fn remove(&mut self, key: &[Arc<str>]) {
        self.entries.remove(key);
    }

    pub(super) fn remove_if(&mut self, is_gone: impl Fn(&TableKey) -> bool) {
        self.entries.retain(|key, _| !is_gone(key));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// In no order.
    pub(super) fn entries(&self) -> impl Iterator<Item = (&TableKey, &T)> {
        self.entries.iter()
    }

    /// In no order.
    pub(super) fn into_entries(self) -> HashMap<TableKey, T> {
        self.entries
    }
}
