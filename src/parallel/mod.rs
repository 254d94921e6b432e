//! The ways in which work is spread over the current rayon pool.
//!
//! Results come in the order of their tasks. Work that goes through here, and not straight to rayon, also shows
//! in the `phases` benchmark, which counts anything else as serial.

mod batches;
pub(crate) mod chains;
mod concat;
mod key_ranges;
mod lists;
mod shares;

use std::ops::Range;

use rayon::prelude::*;

pub(crate) use batches::{drop_all, map_in_batches};
use chains::SideBySide;
pub(crate) use chains::phase;
pub(crate) use concat::concat;
pub(crate) use key_ranges::{Dealt, map_key_ranges};
pub(crate) use lists::{Joined, clear_each, filter_map};
pub(crate) use shares::{RepeatSearch, Shares};

/// How many workers there are to keep busy.
pub(crate) fn workers() -> usize {
    chains::assumed_workers().unwrap_or_else(rayon::current_num_threads)
}

/// Runs `work` on each task. A task should take tens of microseconds at least.
pub(crate) fn map<T: Send, R: Send>(
    tasks: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let tasks: Vec<T> = tasks.into_iter().collect();
    if chains::is_recording() {
        let mut side_by_side = SideBySide::default();
        return tasks.into_iter().map(|task| side_by_side.task(|| work(task))).collect();
    }
    if tasks.len() < 2 || workers() == 1 {
        return tasks.into_iter().map(work).collect();
    }
    tasks.into_par_iter().with_max_len(1).map(&work).collect()
}

pub(crate) fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if chains::is_recording() {
        let mut side_by_side = SideBySide::default();
        return (side_by_side.task(first), side_by_side.task(second));
    }
    if workers() == 1 { (first(), second()) } else { rayon::join(first, second) }
}

/// As [`join`], but `here` stays on this thread, so it need not be `Send`.
pub(crate) fn beside<A: Send, B>(anywhere: impl FnOnce() -> A + Send, here: impl FnOnce() -> B) -> (A, B) {
    if chains::is_recording() {
        let mut side_by_side = SideBySide::default();
        return (side_by_side.task(anywhere), side_by_side.task(here));
    }
    if workers() == 1 {
        return (anywhere(), here());
    }
    let mut first = None;
    let second = rayon::in_place_scope(|pool| {
        pool.spawn(|_| first = Some(anywhere()));
        here()
    });
    (first.expect("a scope waits for its tasks"), second)
}

/// A list of `count` items that are each quick to make. The workers also share the cost of its fresh pages.
pub(crate) fn list_of<R: Send>(count: usize, item: impl Fn(usize) -> R + Sync) -> Vec<R> {
    let mut list = Vec::with_capacity(count);
    extend(&mut list, count, item);
    list
}

/// As [`list_of`], at the end of `list`.
pub(crate) fn extend<R: Send>(list: &mut Vec<R>, count: usize, item: impl Fn(usize) -> R + Sync) {
    const ITEMS_PER_TASK: usize = 4096;
    if count <= ITEMS_PER_TASK || workers() == 1 {
        return list.extend((0..count).map(item));
    }
    if chains::is_recording() {
        let mut side_by_side = SideBySide::default();
        list.reserve(count);
        for range in ranges(count, ITEMS_PER_TASK) {
            side_by_side.task(|| list.extend(range.map(&item)));
        }
        return;
    }
    let items = (0..count).into_par_iter().with_min_len(ITEMS_PER_TASK / 2).with_max_len(ITEMS_PER_TASK);
    list.par_extend(items.map(&item));
}

/// Cuts `0..count` into ranges of `length`. The last may be shorter.
pub(crate) fn ranges(count: usize, length: usize) -> impl DoubleEndedIterator<Item = Range<usize>> {
    (0..count).step_by(length).map(move |start| start..count.min(start + length))
}
