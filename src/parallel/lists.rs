//! Long lists that are picked, joined and freed by all workers.

use super::{concat, map, ranges};

/// The positions of several lists, as if one followed the other.
pub(crate) struct Joined {
    /// Where each list starts, and where the last one ends.
    starts: Vec<usize>,
    /// The list that holds every `STRIDE`th position, which spares a binary search.
    hints: Vec<usize>,
}

impl Joined {
    const STRIDE: usize = 32;

    pub(crate) fn new(lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut joined = Self { starts: vec![0], hints: Vec::new() };
        for (list, length) in lengths.into_iter().enumerate() {
            let end = joined.len() + length;
            joined.starts.push(end);
            joined.hints.resize(end.div_ceil(Self::STRIDE), list);
        }
        joined
    }

    pub(crate) fn len(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }

    pub(crate) fn start(&self, list: usize) -> usize {
        self.starts[list]
    }

    /// The list that holds `position`, and the index within it.
    #[inline]
    pub(crate) fn locate(&self, position: usize) -> (usize, usize) {
        let mut list = self.hints[position / Self::STRIDE];
        while self.starts[list + 1] <= position {
            list += 1;
        }
        (list, position - self.starts[list])
    }
}

/// What `pick` gives for the numbers below `count`, in order.
pub(crate) fn filter_map<T: Copy + Send + Sync>(
    count: usize,
    pick: impl Fn(usize) -> Option<T> + Sync,
) -> Vec<T> {
    const ITEMS_PER_TASK: usize = 4096;
    concat(map(ranges(count, ITEMS_PER_TASK), |range| range.filter_map(&pick).collect()))
}

/// Frees what the items own, and leaves each empty.
pub(crate) fn clear_each<T: Default + Send>(items: &mut [T]) {
    const ITEMS_PER_TASK: usize = 128;
    map(items.chunks_mut(ITEMS_PER_TASK), |items| items.fill_with(T::default));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_run_through_lists_of_any_length() {
        let lengths = [0, 1, 31, 0, 0, 32, 33, 9000, 0, 5, 0];
        let joined = Joined::new(lengths);
        let expected = (0..lengths.len()).flat_map(|list| (0..lengths[list]).map(move |at| (list, at)));
        assert!((0..joined.len()).map(|position| joined.locate(position)).eq(expected));
    }

    #[test]
    fn what_is_picked_keeps_its_order() {
        let thirds: Vec<_> = (0..20_000).step_by(3).collect();
        assert_eq!(filter_map(20_000, |number| (number % 3 == 0).then_some(number)), thirds);
    }
}
