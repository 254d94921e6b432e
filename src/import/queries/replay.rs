//! Walks all sightings in the order of time. It gives the scripts that ran, and the sightings that show it.
//!
//! A replay of only those sightings gives the same scripts, so they are all that the next import needs.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::control::Control;
use super::history::{NO_SESSION, NO_TIME, Position, Query, Sighting};
use super::loops::TiedScript;
use super::readings::{DefaultsId, PlacedId, ReadingId, Readings};
use super::transactions::{Transactions, Undoing};
use crate::registry::WriteMode;
use crate::sql::{RoutineKey, TableKey};

/// An index into [`Replay::ties`].
type TieId = usize;

/// Queries that are analysed together.
pub(super) struct Script {
    pub steps: Vec<ReadingId>,
    /// The first and the last time, if the log has any.
    pub seen: Option<[i64; 2]>,
    pub has_expired: bool,
}

pub(super) struct Replayed {
    /// In the order in which they first ran.
    pub scripts: Vec<Script>,
    /// By position.
    pub is_needed: Vec<bool>,
}

/// The runs of one script.
struct Runs {
    /// The sightings of the first. One with a time wins over one without.
    first: Vec<Position>,
    last: Position,
}

/// Queries that are tied by temporary tables, some of which may still exist.
#[derive(Default)]
struct Tie {
    script: TiedScript,
    positions: Vec<Position>,
    live_tables: usize,
    /// The lasting tables that it has defined anew.
    changed: Vec<TableKey>,
    merged_into: Option<TieId>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Handle {
    /// By the session, and the last part of the name.
    Own(u64, Arc<str>),
    Shared(TableKey),
}

struct LiveTable {
    tie: TieId,
    name: TableKey,
    is_staging: bool,
    ends_with_transaction: bool,
}

/// What a session has set up.
#[derive(Default)]
struct Connection {
    defaults: Option<DefaultsId>,
    /// The defaults that come back when the transaction ends.
    outside_transaction: Option<Option<DefaultsId>>,
    tables: HashMap<Arc<str>, LiveTable>,
}

struct Replay<'r, 'a> {
    readings: &'r mut Readings<'a>,
    sightings: &'r [Sighting],
    expiry: Option<i64>,
    /// By query.
    controls: Vec<Option<Control>>,
    keeps_existing: Vec<bool>,
    drops_on_commit: Vec<bool>,
    connections: HashMap<u64, Connection>,
    shared_tables: HashMap<TableKey, LiveTable>,
    ties: Vec<Tie>,
    /// The scripts of one query, by its reading.
    lone: Vec<Option<Runs>>,
    /// By placed query, its reading as a script of its own, and the ledger's clock for as long as that holds.
    repeats: Vec<Option<(ReadingId, u64)>>,
    tied: HashMap<Vec<ReadingId>, Runs>,
    /// The reading that last defined each routine. It has the edges of all calls, so it does not expire.
    routines: HashMap<RoutineKey, ReadingId>,
    /// The sightings that changed a session.
    settings: Vec<Position>,
    /// The sightings that changed definitions, and whose.
    definitions: Vec<(Vec<Position>, Vec<TableKey>)>,
    is_needed: Vec<bool>,
}

pub(super) fn replay(
    readings: &mut Readings<'_>,
    queries: &[Query],
    sightings: &[Sighting],
    transactions: &Transactions,
    expiry: Option<i64>,
) -> Replayed {
    let have =
        |words: &str| queries.iter().map(|query| query.text.to_ascii_lowercase().contains(words)).collect();
    let mut replay = Replay {
        readings,
        sightings,
        expiry,
        controls: queries.iter().map(|query| Control::of(&query.text)).collect(),
        keeps_existing: have("if not exists"),
        drops_on_commit: have("on commit drop"),
        connections: HashMap::default(),
        shared_tables: HashMap::default(),
        ties: Vec::new(),
        lone: Vec::new(),
        repeats: Vec::new(),
        tied: HashMap::default(),
        routines: HashMap::default(),
        settings: Vec::new(),
        definitions: Vec::new(),
        is_needed: vec![false; sightings.len()],
    };
    for position in 0..sightings.len() {
        match transactions.undone.get(&position) {
            Some(Undoing::ToSavepoint) => {}
            undoing => replay.follow(position, undoing.is_some()),
        }
    }
    for &position in &transactions.needed {
        replay.is_needed[position] |= !replay.has_expired(position);
    }
    for tie in 0..replay.ties.len() {
        replay.close(tie);
    }
    replay.finish()
}

impl Runs {
    fn add(&mut self, positions: &[Position], sightings: &[Sighting]) {
        let order = |positions: &[Position]| positions.first().map(|&at| (sightings[at].time == NO_TIME, at));
        // A later start can win only over a run without a time.
        let may_win =
            positions.first() < self.first.first() || order(&self.first).is_some_and(|(untimed, _)| untimed);
        if may_win && order(positions) < order(&self.first) {
            self.first = positions.to_vec();
        }
        self.last = positions.last().map_or(self.last, |&last| last.max(self.last));
    }
}

impl Replay<'_, '_> {
    fn follow(&mut self, position: Position, is_undone: bool) {
        let Sighting { query, session, .. } = self.sightings[position];
        let connection = self.connections.get(&session);
        let has_tables = connection.is_some_and(|known| !known.tables.is_empty());
        let placed = self.readings.place(query, connection.and_then(|known| known.defaults));
        let clock = self.readings.ledger.clock();
        // Nearly every row is of a query that has run in just this way before.
        if let Some(&Some((reading, since))) = self.repeats.get(placed)
            && since == clock
            && !has_tables
            && !is_undone
            && let Some(runs) = &mut self.lone[reading]
        {
            runs.last = position;
            return;
        }
        // A setting that is rolled back holds as long as a local one.
        let control = if is_undone { Some(Control::SetLocal) } else { self.controls[query as usize] };
        if session != NO_SESSION && (control.is_some() || self.readings.effects(placed).defaults.is_some()) {
            self.change_session(position, placed, control);
        }
        let effects = self.readings.effects(placed);
        if is_undone || effects.is_idle || control.is_some_and(|control| control != Control::SetLocal) {
            return;
        }
        let may_be_tied = has_tables || !effects.made.is_empty() || !effects.unseen.is_empty();
        // A later run with a time must take the place of a first one without.
        let may_repeat = !may_be_tied
            && self.sightings[position].time != NO_TIME
            && control.is_none()
            && effects.defaults.is_none()
            && effects.questions.defined_routines().is_empty();
        let reading = self.readings.read(placed);
        if !(may_be_tied && self.follow_tied(position, reading)) {
            self.follow_lone(position, reading);
        }
        if may_repeat {
            self.repeats.resize(self.repeats.len().max(placed + 1), None);
            self.repeats[placed] = Some((reading, clock));
        }
    }

    fn change_session(&mut self, position: Position, placed: PlacedId, control: Option<Control>) {
        let session = self.sightings[position].session;
        let present = self.connections.get(&session).and_then(|known| known.defaults);
        let after = self.readings.defaults_after(placed, present);
        if after.is_none() && !self.connections.contains_key(&session) {
            return;
        }
        let connection = self.connections.entry(session).or_default();
        let before = (connection.defaults, connection.outside_transaction);
        match control {
            Some(Control::DiscardAll | Control::ResetDefaults) => connection.defaults = None,
            Some(Control::EndTransaction) => {
                connection.defaults = connection.outside_transaction.take().unwrap_or(connection.defaults);
            }
            Some(Control::SetLocal) if after.is_some() => {
                connection.outside_transaction.get_or_insert(connection.defaults);
                connection.defaults = after;
            }
            None => (connection.defaults, connection.outside_transaction) = (after, None),
            Some(Control::SetLocal | Control::DiscardTemporary) => {}
        }
        let has_changed = before != (connection.defaults, connection.outside_transaction);
        let is_discarded = |table: &LiveTable| match control {
            Some(Control::DiscardAll | Control::DiscardTemporary) => true,
            Some(Control::EndTransaction) => table.ends_with_transaction,
            _ => false,
        };
        let discarded: Vec<_> = connection.tables.extract_if(|_, table| is_discarded(table)).collect();
        if has_changed || !discarded.is_empty() {
            self.settings.push(position);
        }
        for (_, table) in discarded {
            self.release(table.tie);
        }
    }

    fn follow_lone(&mut self, position: Position, reading: ReadingId) {
        if reading >= self.lone.len() {
            self.lone.resize_with(reading + 1, || None);
        }
        match &mut self.lone[reading] {
            Some(runs) => runs.add(&[position], self.sightings),
            none => *none = Some(Runs { first: vec![position], last: position }),
        }
        let questions = &self.readings.effects_of(reading).questions;
        if questions.may_define() {
            self.routines.extend(questions.defined_routines().iter().map(|key| (key.clone(), reading)));
            let changed = self.readings.define(&[reading]);
            if !changed.is_empty() {
                self.definitions.push((vec![position], changed));
            }
        }
    }

    /// Whether the query uses or makes a table that ties it to others.
    fn follow_tied(&mut self, position: Position, reading: ReadingId) -> bool {
        let Sighting { query, session, .. } = self.sightings[position];
        let effects = self.readings.effects_of(reading);
        let kept =
            effects.made.iter().map(|table| &table.name).filter(|_| self.keeps_existing[query as usize]);
        let used: Vec<TieId> = effects
            .named
            .iter()
            .chain(kept)
            .filter_map(|name| Some(self.find(session, name)?.1.tie))
            .collect();
        // `DROP TABLE other.t` leaves a temporary `t` alone.
        let surely_find = |name: &TableKey| {
            self.find(session, name).filter(|(_, live)| live.name == *name || effects.unseen.contains(name))
        };
        let drops = effects.written.iter().filter(|(_, mode)| *mode == WriteMode::Drop);
        let dropped: Vec<Handle> = drops.filter_map(|(name, _)| Some(surely_find(name)?.0)).collect();
        let mut made = Vec::new();
        for table in &effects.made {
            if table.is_shared || (table.is_staging && session == NO_SESSION) {
                made.push((Handle::Shared(table.name.clone()), table.name.clone(), true));
            } else if let Some(last) = table.name.last().filter(|_| session != NO_SESSION) {
                made.push((Handle::Own(session, Arc::clone(last)), table.name.clone(), table.is_staging));
            }
        }
        for (from, to) in &effects.renamed {
            if let Some(last) =
                to.last().filter(|_| surely_find(from).is_some_and(|(_, live)| !live.is_staging))
            {
                made.push((Handle::Own(session, Arc::clone(last)), to.clone(), false));
            }
        }
        if used.is_empty() && made.is_empty() {
            return false;
        }

        let id = self.join(&used);
        let tie = &mut self.ties[id];
        tie.positions.push(position);
        tie.script.push(reading, position);
        for last in made.iter().filter_map(|(_, name, _)| name.last()) {
            if !tie.script.temporary.contains(last) {
                tie.script.temporary.push(Arc::clone(last));
            }
        }
        if self.readings.effects_of(reading).questions.may_define() {
            tie.changed.extend(self.readings.define(&tie.script.steps));
        }
        tie.script.fold_end(self.readings);
        tie.live_tables += made.len();

        let mut ended: Vec<_> = dropped.into_iter().filter_map(|handle| self.replace(handle, None)).collect();
        let ends_with_transaction = self.drops_on_commit[query as usize];
        for (handle, name, is_staging) in made {
            ended.extend(
                self.replace(handle, Some(LiveTable { tie: id, name, is_staging, ends_with_transaction })),
            );
        }
        for table in ended {
            self.release(table.tie);
        }
        true
    }

    /// The table that a name may mean. To tie too much does no harm, as the analyser has the last word.
    fn find(&self, session: u64, name: &TableKey) -> Option<(Handle, &LiveTable)> {
        let last = name.last()?;
        match self.connections.get(&session).and_then(|connection| connection.tables.get(last)) {
            Some(own) => Some((Handle::Own(session, Arc::clone(last)), own)),
            None => self.shared_tables.get(name).map(|shared| (Handle::Shared(name.clone()), shared)),
        }
    }

    fn replace(&mut self, handle: Handle, new: Option<LiveTable>) -> Option<LiveTable> {
        match (handle, new) {
            (Handle::Own(session, last), Some(new)) => {
                self.connections.entry(session).or_default().tables.insert(last, new)
            }
            (Handle::Own(session, last), None) => self.connections.get_mut(&session)?.tables.remove(&last),
            (Handle::Shared(name), Some(new)) => self.shared_tables.insert(name, new),
            (Handle::Shared(name), None) => self.shared_tables.remove(&name),
        }
    }

    fn root(&self, mut tie: TieId) -> TieId {
        while let Some(other) = self.ties[tie].merged_into {
            tie = other;
        }
        tie
    }

    /// Makes one tie of these, or a new one if there are none.
    fn join(&mut self, ties: &[TieId]) -> TieId {
        let Some(oldest) = ties.iter().map(|&tie| self.root(tie)).min() else {
            self.ties.push(Tie::default());
            return self.ties.len() - 1;
        };
        for &tie in ties {
            let root = self.root(tie);
            if root != oldest {
                let other = std::mem::replace(
                    &mut self.ties[root],
                    Tie { merged_into: Some(oldest), ..Tie::default() },
                );
                let joined = &mut self.ties[oldest];
                joined.script.absorb(other.script);
                joined.positions.extend(other.positions);
                joined.live_tables += other.live_tables;
                joined.changed.extend(other.changed);
            }
        }
        oldest
    }

    /// One of its tables is gone.
    fn release(&mut self, tie: TieId) {
        let root = self.root(tie);
        self.ties[root].live_tables -= 1;
        if self.ties[root].live_tables == 0 {
            self.close(root);
        }
    }

    fn close(&mut self, tie: TieId) {
        let Tie { script, mut positions, changed, .. } = std::mem::take(&mut self.ties[tie]);
        positions.sort_unstable();
        let Some(&last) = positions.last() else { return };
        // An overlapping export may bring a part of them again, which alone would be read otherwise.
        if !self.has_expired(last) {
            self.need(&positions);
        }
        let runs = self.tied.entry(script.steps).or_insert_with(|| Runs { first: positions.clone(), last });
        runs.add(&positions, self.sightings);
        if !changed.is_empty() {
            self.definitions.push((positions, changed));
        }
    }

    fn has_expired(&self, position: Position) -> bool {
        Sighting::has_expired(self.sightings[position].time, self.expiry)
    }

    fn need(&mut self, positions: &[Position]) {
        for &position in positions {
            self.is_needed[position] = true;
        }
    }

    fn finish(mut self) -> Replayed {
        let lone = std::mem::take(&mut self.lone).into_iter().enumerate();
        let mut all: Vec<_> = lone.filter_map(|(reading, runs)| Some((vec![reading], runs?))).collect();
        all.extend(std::mem::take(&mut self.tied));
        all.sort_unstable_by_key(|(_, runs)| runs.first[0]);
        let lasting: HashSet<ReadingId> = self.routines.values().copied().collect();
        let mut scripts = Vec::new();
        for (steps, Runs { first, last }) in all {
            let has_expired =
                self.has_expired(last) && !matches!(steps[..], [only] if lasting.contains(&only));
            if !has_expired {
                self.need(&first);
                self.need(&[last]);
            }
            let seen = Some([first[0], last].map(|at| self.sightings[at].time))
                .filter(|seen| !seen.contains(&NO_TIME));
            scripts.push(Script { steps, seen, has_expired });
        }
        self.need_definitions();
        self.need_settings();
        Replayed { scripts, is_needed: self.is_needed }
    }

    /// A table keeps its columns however old its definition is, until its DROP has expired.
    fn need_definitions(&mut self) {
        let definitions = std::mem::take(&mut self.definitions);
        let recent = definitions
            .iter()
            .filter(|(positions, _)| positions.last().is_some_and(|&at| !self.has_expired(at)));
        let recent: HashSet<&TableKey> = recent.flat_map(|(_, changed)| changed).collect();
        for (positions, changed) in &definitions {
            if changed.iter().any(|name| recent.contains(name) || self.readings.ledger.has(name)) {
                self.need(positions);
            }
        }
    }

    fn need_settings(&mut self) {
        let needed = self.sightings.iter().zip(&self.is_needed).filter(|(_, is_needed)| **is_needed);
        let mut sessions: HashSet<u64> = needed.map(|(sighting, _)| sighting.session).collect();
        let recent = self.settings.iter().filter(|&&at| !self.has_expired(at));
        sessions.extend(recent.map(|&at| self.sightings[at].session));
        for &position in &self.settings {
            self.is_needed[position] |= sessions.contains(&self.sightings[position].session);
        }
    }
}
