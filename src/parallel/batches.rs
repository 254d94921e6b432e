//! Work on items that each take too little time to be a task.

use super::{map, workers};

const MOST_PER_BATCH: usize = 256;

/// With this many batches for each worker, one that is slow holds up little.
const BATCHES_PER_WORKER: usize = 8;

/// Like [`map`], but a task has several items.
pub(crate) fn map_in_batches<T: Send, R: Send>(
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let mut items = items.into_iter();
    let count = items.len();
    let length = (count / (BATCHES_PER_WORKER * workers())).clamp(1, MOST_PER_BATCH);
    let batches = (0..count.div_ceil(length)).map(|_| items.by_ref().take(length).collect::<Vec<_>>());
    let mut results = Vec::with_capacity(count);
    for batch in map(batches, |batch| batch.into_iter().map(&work).collect::<Vec<_>>()) {
        results.extend(batch);
    }
    results
}

/// Frees items that own many allocations.
pub(crate) fn drop_all<T: Send>(items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) {
    map_in_batches(items, drop);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_gives_its_result_in_order() {
        for count in [0, 1, 17, 1000, 100_003] {
            assert_eq!(map_in_batches(0..count, |item| item + 1), (1..=count).collect::<Vec<usize>>());
        }
    }
}
