//! The order of queries that a log gives the same time. It rests on what they do, and not on the order of rows.

use std::sync::Arc;

use foldhash::HashMap;

use super::history::Query;
use crate::registry::WriteMode;
use crate::sql::{Effects, TableKey};

/// How long a chain of tables is put in order. Queries may also feed each other in a circle.
const ROUNDS: usize = 8;

/// The indexes of the queries. A table is made, then filled, then read, and then renamed or dropped.
pub(super) fn likely_order(queries: &[Query], effects: &[Effects]) -> Vec<usize> {
    let mut depths = vec![0; queries.len()];
    for _ in 0..ROUNDS {
        let mut made: HashMap<&Arc<str>, usize> = HashMap::default();
        let mut filled: HashMap<&Arc<str>, usize> = HashMap::default();
        for (effects, &depth) in effects.iter().zip(&depths) {
            let temporary = effects.made.iter().map(|table| (&table.name, WriteMode::Create));
            for (name, mode) in effects.written.iter().map(|(name, mode)| (name, *mode)).chain(temporary) {
                let stage = if mode == WriteMode::Create { &mut made } else { &mut filled };
                if let Some(last) = name.last().filter(|_| mode != WriteMode::Drop) {
                    let deepest = stage.entry(last).or_default();
                    *deepest = (depth + 1).max(*deepest);
                }
            }
        }
        let depth_of = |effects: &Effects| {
            let is_only_read = |name: &&TableKey| effects.written.iter().all(|(written, _)| written != *name);
            let after_making = effects.named.iter().filter_map(|name| made.get(name.last()?));
            let after_filling =
                effects.read.iter().filter(is_only_read).filter_map(|name| filled.get(name.last()?));
            after_making.chain(after_filling).copied().max().unwrap_or(0)
        };
        let deeper: Vec<usize> = effects.iter().map(depth_of).collect();
        if std::mem::replace(&mut depths, deeper) == depths {
            break;
        }
    }
    let mut order: Vec<usize> = (0..queries.len()).collect();
    order.sort_by_cached_key(|&at| {
        let Effects { written, made, defaults, read, .. } = &effects[at];
        let ends_table = made.is_empty() && written.last().is_some_and(|(_, mode)| *mode == WriteMode::Drop);
        let empties_table = written.iter().any(|(_, mode)| *mode == WriteMode::Truncate);
        (
            defaults.is_none(),
            ends_table,
            ends_table && read.is_empty(),
            depths[at],
            !empties_table,
            &queries[at],
        )
    });
    order
}
