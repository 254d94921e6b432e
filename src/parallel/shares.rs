//! Work on the items of a list, either whole on this thread or cut into shares for the pool.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use foldhash::{HashSet, HashSetExt};

/// How lists are cut. Code that is given this is written once, for small lists and for large ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shares {
    /// The pool is not used at all.
    Whole,
    /// Each share has this many items, which is at least one.
    Of(usize),
}

impl Shares {
    /// The shares for items that each take about `factor` times the usual work.
    pub(crate) fn finer(self, factor: usize) -> Self {
        match self {
            Self::Whole => Self::Whole,
            Self::Of(length) => Self::Of(length.div_ceil(factor)),
        }
    }

    /// Names a phase, unless it is too short to matter.
    #[inline]
    pub(crate) fn phase<T>(self, name: &'static str, step: impl FnOnce() -> T) -> T {
        if self == Self::Whole { step() } else { super::phase(name, step) }
    }

    /// What `work` gives for each share of `0..count`. It is `dyn` so that rayon is not compiled for each caller.
    pub(crate) fn map<R: Send>(self, count: usize, work: &(dyn Fn(Range<usize>) -> R + Sync)) -> Vec<R> {
        match self {
            Self::Whole => vec![work(0..count)],
            Self::Of(length) => super::map(super::ranges(count, length), work),
        }
    }

    /// Whether `test` holds for any share of `0..count`.
    #[inline]
    pub(crate) fn any(self, count: usize, test: impl Fn(Range<usize>) -> bool + Sync) -> bool {
        if self == Self::Whole { test(0..count) } else { self.map(count, &test).contains(&true) }
    }

    #[inline]
    pub(crate) fn any_item<T: Sync>(self, items: &[T], test: impl Fn(&T) -> bool + Sync) -> bool {
        self.any(items.len(), |share| items[share].iter().any(&test))
    }

    /// What `convert` makes of each item and its index.
    #[inline]
    pub(crate) fn list<T: Sync, R: Send>(
        self,
        items: &[T],
        convert: impl Fn(usize, &T) -> R + Sync,
    ) -> Vec<R> {
        match self {
            Self::Whole => items.iter().enumerate().map(|(at, item)| convert(at, item)).collect(),
            Self::Of(_) => super::list_of(items.len(), |at| convert(at, &items[at])),
        }
    }
}

const BUCKET_BITS: u32 = 7;
const BUCKETS: usize = 1 << BUCKET_BITS;

/// Rules out that any two of many keys are equal.
///
/// Each share sorts the hashes of its keys into buckets. Each bucket is then searched alone, in a table that
/// fits the cache.
#[derive(Default)]
pub(crate) struct RepeatSearch {
    hasher: foldhash::quality::RandomState,
    shares: Vec<Buckets>,
}

impl RepeatSearch {
    pub(crate) fn add<'t, T: Sync, K: Hash>(
        &mut self,
        shares: Shares,
        items: &'t [T],
        key: impl Fn(&'t T) -> Option<K> + Sync,
    ) {
        let buckets = shares.map(items.len(), &|share| {
            let mut hashes = Vec::with_capacity(share.len());
            hashes.extend(items[share].iter().filter_map(&key).map(|key| self.hasher.hash_one(key)));
            Buckets::new(&hashes)
        });
        self.shares.extend(buckets);
    }

    /// Whether two of the keys have the same hash. If not, they all differ.
    pub(crate) fn may_have_repeats(self) -> bool {
        let has_repeat = |bucket| {
            let parts = self.shares.iter().map(|share| share.get(bucket));
            let mut seen = HashSet::with_capacity(parts.clone().map(<[_]>::len).sum());
            parts.flatten().any(|&hash| !seen.insert(hash))
        };
        // A bucket alone would be too short a task.
        Shares::Of(4).any(BUCKETS, |mut buckets| buckets.any(has_repeat))
    }
}

/// Hashes in the order of their first bits.
struct Buckets {
    hashes: Vec<u64>,
    /// Where each bucket starts, and where the last one ends.
    starts: [u32; BUCKETS + 1],
}

impl Buckets {
    fn new(unsorted: &[u64]) -> Self {
        let bucket_of = |hash: u64| (hash >> (u64::BITS - BUCKET_BITS)) as usize;
        let mut starts = [0; BUCKETS + 1];
        for &hash in unsorted {
            starts[bucket_of(hash)] += 1;
        }
        // Each entry is first made the end of its bucket. Filling the bucket from the back moves it to the start.
        for bucket in 1..=BUCKETS {
            starts[bucket] += starts[bucket - 1];
        }
        let mut hashes = vec![0; unsorted.len()];
        for &hash in unsorted {
            let start = &mut starts[bucket_of(hash)];
            *start -= 1;
            hashes[*start as usize] = hash;
        }
        Self { hashes, starts }
    }

    fn get(&self, bucket: usize) -> &[u64] {
        &self.hashes[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeat_is_found_in_any_share_and_bucket() {
        let keys: Vec<u32> = (0..1000).collect();
        let may_have_repeats = |more: u32| {
            let mut search = RepeatSearch::default();
            search.add(Shares::Of(64), &keys, Some);
            search.add(Shares::Whole, &[more], Some);
            search.may_have_repeats()
        };
        assert!(keys.iter().all(|&key| may_have_repeats(key)));
        assert!(!may_have_repeats(1000));
    }
}
