//! Joins lists into one.

use rayon::prelude::*;

use super::chains::{SideBySide, is_recording};

/// The items of all `lists`. The workers share the copying, its fresh pages, and the freeing of the lists.
pub(crate) fn concat<T: Copy + Send + Sync>(lists: Vec<Vec<T>>) -> Vec<T> {
    const ITEMS_PER_TASK: usize = 4096;
    let mut starts = Vec::with_capacity(lists.len());
    let mut count = 0;
    for list in &lists {
        starts.push(count);
        count += list.len();
    }
    let mut all = Vec::with_capacity(count);
    if is_recording() || count <= ITEMS_PER_TASK {
        let mut side_by_side = SideBySide::default();
        for list in lists {
            side_by_side.task(|| all.extend(list));
        }
        return all;
    }
    // A task takes its items in order, so it searches for a list only when it has used one up.
    let items = (0..count).into_par_iter().with_min_len(ITEMS_PER_TASK / 2).with_max_len(ITEMS_PER_TASK);
    items
        .map_with(0, |list, at| {
            if at.wrapping_sub(starts[*list]) >= lists[*list].len() {
                *list = starts.partition_point(|&start| start <= at) - 1;
            }
            lists[*list][at - starts[*list]]
        })
        .collect_into_vec(&mut all);
    super::map(lists, drop);
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_short_and_empty_lists_are_joined_in_order() {
        let cuts = [0, 0, 1, 1, 1, 5000, 5001, 20_000, 20_000];
        let lists = cuts.array_windows().map(|&[start, end]| (start..end).collect()).collect();
        assert_eq!(concat::<u32>(lists), (0..20_000).collect::<Vec<_>>());
    }
}
