//! Adds events up to runs, and runs with equal lineage up to one.

use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;
use smallvec::SmallVec;

use super::content::Content;
use super::reader::{Events, Progress};
use crate::document::Id;

struct Run {
    /// Each distinct content, with the latest time at which it came. Repeats are dropped now and then.
    contents: SmallVec<[(Timestamp, Arc<Content>); 1]>,
    progress: Progress,
    events: u64,
}

impl Run {
    fn drop_repeats(&mut self) {
        self.contents
            .sort_unstable_by_key(|(time, content)| (Arc::as_ptr(content), std::cmp::Reverse(*time)));
        self.contents.dedup_by_key(|(_, content)| Arc::as_ptr(content));
    }
}

#[derive(Default)]
pub(crate) struct Runs(HashMap<Id, Run>);

/// The newest of the runs that have the same contents in the same order.
pub(super) struct DistinctRun {
    /// From the earliest to the latest. Never empty.
    pub contents: Vec<Arc<Content>>,
    pub is_complete: bool,
    pub time: Timestamp,
    pub events: u64,
}

/// What became of the events that were not rejected.
#[derive(Default)]
pub(crate) struct Accounts {
    pub used: u64,
    pub superseded: u64,
    pub failed: u64,
    pub without_lineage: u64,
    pub expired: u64,
}

impl Runs {
    pub(crate) fn add(&mut self, events: Events) {
        for event in events.observations {
            let run = self.0.entry(event.run).or_insert(Run {
                contents: SmallVec::new(),
                progress: event.progress,
                events: 0,
            });
            (run.progress, run.events) = (run.progress.max(event.progress), run.events + 1);
            match run.contents.last_mut() {
                Some((time, content)) if Arc::ptr_eq(content, &event.content) => {
                    *time = event.time.max(*time)
                }
                _ => {
                    if run.contents.len() == run.contents.capacity() {
                        run.drop_repeats();
                        run.contents.reserve(run.contents.len());
                    }
                    run.contents.push((event.time, event.content));
                }
            }
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn into_distinct(
        self,
        expire_before: Option<Timestamp>,
        accounts: &mut Accounts,
    ) -> Vec<DistinctRun> {
        let mut distinct: HashMap<(bool, Vec<*const Content>), DistinctRun> = HashMap::default();
        for mut run in self.0.into_values() {
            run.drop_repeats();
            run.contents.sort_unstable();
            let time = run.contents.last().map_or(Timestamp::MIN, |last| last.0);
            let contents: Vec<_> = run.contents.into_iter().map(|(_, content)| content).collect();
            if run.progress == Progress::Failed {
                accounts.failed += run.events;
            } else if contents.iter().all(|content| content.inputs.is_empty() && content.outputs.is_empty()) {
                accounts.without_lineage += run.events;
            } else if expire_before.is_some_and(|limit| time < limit) {
                accounts.expired += run.events;
            } else {
                let is_complete =
                    run.progress == Progress::Complete || contents.iter().any(|content| content.is_streaming);
                let key = (is_complete, contents.iter().map(Arc::as_ptr).collect());
                let newest =
                    distinct.entry(key).or_insert(DistinctRun { contents, is_complete, time, events: 0 });
                if time > newest.time {
                    accounts.superseded += std::mem::take(&mut newest.events);
                    newest.time = time;
                }
                *if time == newest.time { &mut newest.events } else { &mut accounts.superseded } +=
                    run.events;
            }
        }
        distinct.into_values().collect()
    }
}
