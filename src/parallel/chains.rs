//! Records each phase's *work*, and its *longest chain*: the steps of which each must wait for the one before.
//!
//! While it records, all tasks run one after another on the recording thread, cut as for many workers. Of the
//! tasks that could have run side by side, all but the longest are then taken off the chain. Only the feature
//! `internals` can start a recording. Without it, all that is here costs nothing.

use std::cell::RefCell;
use std::time::Duration;

/// The CPU time that a stretch of a run took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// That of all its tasks.
    pub work: Duration,
    /// That of its longest chain, which no number of cores shortens.
    pub chain: Duration,
}

impl Cost {
    fn since(self, start: Self) -> Self {
        Self { work: self.work - start.work, chain: self.chain.saturating_sub(start.chain) }
    }

    fn add(&mut self, more: Self) {
        self.work += more.work;
        self.chain += more.chain;
    }
}

struct Recording {
    workers: usize,
    clock: Box<dyn Fn() -> Duration>,
    off_chain: Duration,
    is_in_phase: bool,
    phases: Vec<(&'static str, Cost)>,
}

thread_local!(static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) });

#[inline]
fn with_recording<T>(then: impl FnOnce(&mut Recording) -> T) -> Option<T> {
    if cfg!(feature = "internals") { RECORDING.with_borrow_mut(|each| each.as_mut().map(then)) } else { None }
}

#[inline]
pub(crate) fn is_recording() -> bool {
    assumed_workers().is_some()
}

#[inline]
pub(super) fn assumed_workers() -> Option<usize> {
    with_recording(|recording| recording.workers)
}

fn cost_of<T>(step: impl FnOnce() -> T) -> (T, Cost) {
    let so_far = |recording: &mut Recording| {
        let work = (recording.clock)();
        Cost { work, chain: work.saturating_sub(recording.off_chain) }
    };
    let start = with_recording(so_far).unwrap_or_default();
    let result = step();
    (result, with_recording(so_far).unwrap_or_default().since(start))
}

/// Names a step that ends before the next begins. A phase within another counts towards the outer one.
#[inline]
pub(crate) fn phase<T>(name: &'static str, step: impl FnOnce() -> T) -> T {
    let is_outermost = with_recording(|recording| !std::mem::replace(&mut recording.is_in_phase, true));
    let (result, cost) = cost_of(step);
    if is_outermost == Some(true) {
        with_recording(|recording| {
            recording.is_in_phase = false;
            match recording.phases.iter_mut().find(|(known, _)| *known == name) {
                Some((_, sum)) => sum.add(cost),
                None => recording.phases.push((name, cost)),
            }
        });
    }
    result
}

/// Tasks of which none waits for another.
#[derive(Default)]
pub(crate) struct SideBySide {
    longest: Duration,
}

impl SideBySide {
    pub(crate) fn task<T>(&mut self, task: impl FnOnce() -> T) -> T {
        self.part_of_task(&mut Duration::default(), task)
    }

    /// For a task that runs in parts, such as one end of a pipeline. `chain` sums them.
    pub(crate) fn part_of_task<T>(&mut self, chain: &mut Duration, part: impl FnOnce() -> T) -> T {
        let (result, cost) = cost_of(part);
        *chain += cost.chain;
        let growth = chain.saturating_sub(self.longest);
        self.longest += growth;
        with_recording(|recording| recording.off_chain += cost.chain - growth);
        result
    }
}

/// Runs `job` as if there were `workers`, and gives the cost of each phase. What is in none comes last.
///
/// `clock` gives the CPU time of the whole process, so that work on any other thread counts as serial.
#[cfg(feature = "internals")]
pub fn record_phases(
    workers: usize,
    clock: impl Fn() -> Duration + 'static,
    job: impl FnOnce(),
) -> Vec<(&'static str, Cost)> {
    let clock = Box::new(clock);
    let phases = Vec::new();
    RECORDING.set(Some(Recording { workers, clock, off_chain: Duration::ZERO, is_in_phase: false, phases }));
    let ((), whole) = cost_of(job);
    let mut phases = RECORDING.take().map(|recording| recording.phases).unwrap_or_default();
    let rest = phases.iter().fold(whole, |rest, (_, cost)| rest.since(*cost));
    phases.push(("the rest", rest));
    phases
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering};

    use super::*;
    use crate::parallel::{join, map};

    #[test]
    fn a_chain_is_the_serial_steps_and_the_longest_of_each_set_of_tasks() {
        static SECONDS: AtomicU64 = AtomicU64::new(0);
        let spend = |seconds| _ = SECONDS.fetch_add(seconds, Ordering::Relaxed);
        let clock = || Duration::from_secs(SECONDS.load(Ordering::Relaxed));
        let phases = record_phases(32, clock, || {
            spend(1);
            phase("flat", || map([2, 7, 3], spend));
            // The first side has more work, but the second has the longer chain.
            phase("nested", || join(|| phase("inner", || map([4, 4, 4], spend)), || spend(5)));
            phase("flat", || spend(10));
        });
        let seconds = |(name, cost): (_, Cost)| (name, cost.work.as_secs(), cost.chain.as_secs());
        let expected = [("flat", 22, 17), ("nested", 17, 5), ("the rest", 1, 1)];
        assert_eq!(phases.into_iter().map(seconds).collect::<Vec<_>>(), expected);
    }
}
