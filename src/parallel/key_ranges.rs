//! The first half of a sample sort: items are dealt into ranges of their keys, and each range is a task.

use super::{map, ranges};

const LEAST_ITEMS_PER_RANGE: usize = 512;
const MOST_RANGES: usize = 128;
const SAMPLES_PER_RANGE: usize = 8;

/// Runs `work` on the indexes of the items in each range of keys. The results are in the order of the keys.
///
/// Items with equal keys are in one range, and the indexes of a range ascend. So to sort each is to sort all.
pub(crate) fn map_key_ranges<K: Ord + Sync, R: Send>(
    count: usize,
    key: impl Fn(usize) -> K + Sync,
    work: impl Fn(Vec<usize>) -> R + Sync,
) -> Vec<R> {
    let range_count = (count / LEAST_ITEMS_PER_RANGE).min(MOST_RANGES);
    if range_count < 2 {
        return vec![work((0..count).collect())];
    }
    // Samples at even steps could all fall on one kind of item, if the kinds take turns.
    let mut random = fastrand::Rng::with_seed(0);
    let mut samples: Vec<K> =
        (0..range_count * SAMPLES_PER_RANGE).map(|_| key(random.usize(..count))).collect();
    samples.sort_unstable();
    let bounds: Vec<K> = samples.into_iter().step_by(SAMPLES_PER_RANGE).skip(1).collect();

    let block_length = count.div_ceil(range_count).min(usize::from(u16::MAX));
    let blocks = map(ranges(count, block_length), |block| {
        let range_of = |at| {
            let key = key(at);
            bounds.partition_point(|bound| *bound <= key) as u8
        };
        Dealt::new(range_count, &block.map(range_of).collect::<Vec<_>>())
    });
    map(0..range_count, |range| {
        let mut indexes = Vec::with_capacity(blocks.iter().map(|block| block.hand(range).len()).sum());
        for (number, block) in blocks.iter().enumerate() {
            indexes.extend(block.hand(range).iter().map(|&at| number * block_length + usize::from(at)));
        }
        work(indexes)
    })
}

/// A block of fewer than 65,536 items, dealt into hands for other tasks to pick up.
pub(crate) struct Dealt {
    /// Where each hand starts in `indexes`, and where the last one ends.
    starts: Vec<u16>,
    indexes: Vec<u16>,
}

impl Dealt {
    /// `hands` has the hand of each item, which is below `hand_count`.
    pub(crate) fn new(hand_count: usize, hands: &[u8]) -> Self {
        let mut starts = vec![0; hand_count + 1];
        for &hand in hands {
            starts[usize::from(hand) + 1] += 1;
        }
        for hand in 0..hand_count {
            starts[hand + 1] += starts[hand];
        }
        let mut next: Vec<u16> = starts.clone();
        let mut indexes = vec![0; hands.len()];
        for (at, &hand) in hands.iter().enumerate() {
            let slot = &mut next[usize::from(hand)];
            indexes[usize::from(*slot)] = at as u16;
            *slot += 1;
        }
        Self { starts, indexes }
    }

    /// The indexes of a hand's items, in ascending order.
    pub(crate) fn hand(&self, hand: usize) -> &[u16] {
        &self.indexes[usize::from(self.starts[hand])..usize::from(self.starts[hand + 1])]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorted_ranges_are_a_stable_sort_and_part_no_equal_keys() {
        let mut random = fastrand::Rng::with_seed(1);
        for (count, distinct) in [(0, 1), (1023, 50), (1024, 50), (5000, 1), (70_001, 3), (70_001, 40_000)] {
            let keys: Vec<u32> = (0..count).map(|_| random.u32(..distinct)).collect();
            let sorted = |mut indexes: Vec<usize>| {
                indexes.sort_by_key(|&at| keys[at]);
                indexes
            };
            let mut runs = map_key_ranges(count, |at| keys[at], sorted);
            assert_eq!(runs.concat(), sorted((0..count).collect()));
            runs.retain(|run| !run.is_empty());
            assert!(runs.windows(2).all(|pair| keys[*pair[0].last().unwrap()] < keys[pair[1][0]]));
            assert!(distinct < 1000 || runs.iter().all(|run| run.len() < count / 32));
        }
    }
}
