//! Runs the next tasks of a walk ahead of its reader, so that the waits for the file system overlap.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::vec;

use crossbeam_channel::{Receiver, bounded};
use rayon::ThreadPool;
use rayon::slice::ParallelSliceMut;

use super::walk::{Step, Task, names_per_task};
use super::{Accept, Found};
use crate::batch::stamp::Watch;
use crate::parallel::chains::{self, SideBySide};
use crate::parallel::workers;

/// A walk with fewer tasks waiting than this is over before threads would pay.
const HELPED_FROM_TASKS: usize = 8;

const SORTED_IN_PARALLEL_FROM_NAMES: usize = 10_000;

/// The threads of one walk, as many as there are workers.
///
/// They are not the workers themselves, as those have a queue of documents that a walk must stay ahead of.
pub(super) struct Helpers {
    pub workers: usize,
    pub watch: Watch,
    /// They may be what a shell has made of a glob.
    pub has_several_arguments: bool,
    pool: OnceLock<Option<ThreadPool>>,
}

impl Helpers {
    /// Starts them if need be. Where they cannot be started, the walk is only slower.
    fn pool(&self) -> Option<&ThreadPool> {
        let start = || rayon::ThreadPoolBuilder::new().num_threads(self.workers).build().ok();
        if self.workers == 1 || chains::is_recording() { None } else { self.pool.get_or_init(start).as_ref() }
    }

    pub(super) fn sort(&self, names: &mut [Box<OsStr>]) {
        if names.len() >= SORTED_IN_PARALLEL_FROM_NAMES
            && let Some(pool) = self.pool()
        {
            pool.install(|| names.par_sort_unstable());
        } else {
            names.sort_unstable();
        }
    }
}

enum Slot {
    Step(Step),
    Running(Receiver<Vec<Step>>),
}

pub(super) struct Discovery {
    accept: Accept,
    helpers: Arc<Helpers>,
    /// What is still to come, last first.
    slots: Vec<Slot>,
    ready: vec::IntoIter<Found>,
    /// Whether the present argument has given a file or a problem.
    has_found: bool,
    /// Tasks that ran on this thread only because phases are being recorded.
    helped: SideBySide,
}

impl Discovery {
    pub(super) fn new(arguments: &[PathBuf], accept: Accept, watch: Watch) -> Self {
        let workers = workers();
        let runs = arguments.chunks(names_per_task(arguments.len(), workers));
        Self {
            accept,
            helpers: Arc::new(Helpers {
                workers,
                watch,
                has_several_arguments: arguments.len() > 1,
                pool: OnceLock::new(),
            }),
            slots: runs.rev().map(|run| Slot::Step(Step::Later(Task::Arguments(run.to_vec())))).collect(),
            ready: Vec::new().into_iter(),
            has_found: false,
            helped: SideBySide::default(),
        }
    }

    fn put_first(&mut self, steps: Vec<Step>) {
        self.slots.extend(steps.into_iter().rev().map(Slot::Step));
    }

    /// Starts the nearest tasks, and those that follow from the ones that have ended.
    fn look_ahead(&mut self) {
        let helpers = Arc::clone(&self.helpers);
        if self.slots.len() < HELPED_FROM_TASKS && helpers.pool.get().is_none() {
            return;
        }
        let Some(pool) = helpers.pool() else { return };
        let mut nearest = Vec::new();
        while nearest.len() < 4 * helpers.workers
            && let Some(slot) = self.slots.pop()
        {
            match slot {
                Slot::Step(Step::Later(task)) => {
                    let (result, running) = bounded(1);
                    let (accept, helpers) = (self.accept, Arc::clone(&helpers));
                    pool.spawn_fifo(move || _ = result.send(task.run(accept, &helpers)));
                    nearest.push(Slot::Running(running));
                }
                Slot::Running(running) if let Ok(steps) = running.try_recv() => self.put_first(steps),
                other => nearest.push(other),
            }
        }
        self.slots.extend(nearest.into_iter().rev());
    }
}

impl Iterator for Discovery {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        loop {
            if let Some(found) = self.ready.next() {
                self.has_found |= !matches!(found, Found::Other);
                return Some(found);
            }
            self.look_ahead();
            match self.slots.pop()? {
                Slot::Running(running) => self.put_first(running.recv().expect("a helper always answers")),
                Slot::Step(Step::Later(task)) => {
                    let steps = self.helped.task(|| task.run(self.accept, &self.helpers));
                    self.put_first(steps);
                }
                Slot::Step(Step::Found(run)) => self.ready = run.into_iter(),
                Slot::Step(Step::Start) => self.has_found = false,
                Slot::Step(Step::End(problem)) if !self.has_found => return Some(*problem),
                Slot::Step(Step::End(_)) => {}
            }
        }
    }
}
