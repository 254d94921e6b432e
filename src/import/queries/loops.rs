//! Keeps a script from growing with each round of a loop.

use std::sync::Arc;

use super::readings::{ReadingId, Readings};
use crate::registry::WriteMode;
use crate::sql::Effects;

/// The most queries in one round.
const LONGEST_ROUND: usize = 128;

/// The queries that temporary tables tie together.
#[derive(Default)]
pub(super) struct TiedScript {
    pub steps: Vec<ReadingId>,
    /// For each step, the index of its sighting.
    positions: Vec<usize>,
    /// The last parts of the names of its temporary tables.
    pub temporary: Vec<Arc<str>>,
}

impl TiedScript {
    pub(super) fn push(&mut self, step: ReadingId, position: usize) {
        self.steps.push(step);
        self.positions.push(position);
    }

    pub(super) fn absorb(&mut self, other: Self) {
        let own = self.positions.drain(..).zip(self.steps.drain(..));
        let mut both: Vec<_> = own.chain(other.positions.into_iter().zip(other.steps)).collect();
        both.sort_unstable();
        (self.positions, self.steps) = both.into_iter().unzip();
        self.temporary.extend(other.temporary);
    }

    /// Takes the last steps back if they only repeat what earlier ones have shown.
    pub(super) fn fold_end(&mut self, readings: &Readings<'_>) {
        let spare =
            if self.last_adds_nothing(readings) { 1 } else { self.spare_round(readings).unwrap_or(0) };
        self.steps.truncate(self.steps.len() - spare);
        self.positions.truncate(self.steps.len());
    }

    /// It has run before, and no table has since changed in a way that could give it other edges.
    fn last_adds_nothing(&self, readings: &Readings<'_>) -> bool {
        let Some((&last, earlier)) = self.steps.split_last() else { return false };
        let Some(distance) = earlier.iter().rev().take(LONGEST_ROUND).position(|&step| step == last) else {
            return false;
        };
        let own = readings.effects_of(last);
        let since = self.steps[earlier.len() - distance..].iter().map(|&step| readings.effects_of(step));
        let mut writes = since.flat_map(|effects| self.writes(effects));
        writes.all(|(name, mode)| {
            let is_own_target = self.writes(own).any(|(target, _)| target == name);
            !reads(own, name) && (mode == WriteMode::Append || !is_own_target)
        })
    }

    /// The length of the last round, if enough rounds like it stand before it.
    fn spare_round(&self, readings: &Readings<'_>) -> Option<usize> {
        (1..=LONGEST_ROUND.min(self.steps.len() / 2)).find(|&length| {
            let mut rounds = self.steps.rchunks_exact(length);
            let Some(last) = rounds.next() else { return false };
            let repeats = rounds.take_while(|round| *round == last).count();
            repeats > 0 && repeats > self.carrying_steps(last, readings)
        })
    }

    /// How many steps read what the round before has left. Data may need one more round for each.
    fn carrying_steps(&self, round: &[ReadingId], readings: &Readings<'_>) -> usize {
        let writes = |steps: &[ReadingId]| -> Vec<_> {
            steps.iter().flat_map(|&step| self.writes(readings.effects_of(step))).collect()
        };
        let carries = |&at: &usize| {
            let earlier = writes(&round[..at]);
            let is_emptied = |name| {
                [WriteMode::Create, WriteMode::Truncate].iter().any(|&mode| earlier.contains(&(name, mode)))
            };
            let own = readings.effects_of(round[at]);
            writes(&round[at..]).into_iter().any(|(name, _)| reads(own, name) && !is_emptied(name))
        };
        (0..round.len()).filter(carries).count()
    }

    /// Those to its temporary tables.
    fn writes<'e>(&'e self, effects: &'e Effects) -> impl Iterator<Item = (&'e Arc<str>, WriteMode)> {
        let made = effects.made.iter().map(|table| (&table.name, WriteMode::Create));
        let all = effects.written.iter().map(|(name, mode)| (name, *mode)).chain(made);
        all.filter_map(|(name, mode)| Some((name.last()?, mode)))
            .filter(|(name, _)| self.temporary.contains(name))
    }
}

fn reads(effects: &Effects, last_part: &Arc<str>) -> bool {
    effects.read.iter().any(|name| name.last() == Some(last_part))
}
