//! What the start and the end of a branch, a loop, a handler or a routine do to the variables.

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::{Holding, RegionKind, VariableId, Variables};
use crate::sql::plan::TableRef;

/// What a region has done to one variable.
struct Change {
    before: Holding,
    /// Every value that it was given, also one that did not last.
    assigned: Option<Holding>,
}

impl Change {
    fn all_held(&self) -> Vec<Holding> {
        [&self.before].into_iter().chain(&self.assigned).cloned().collect()
    }
}

type ByVariable<T> = IndexMap<VariableId, T, foldhash::fast::RandomState>;

#[derive(Default)]
pub(super) struct Changes {
    all: ByVariable<Change>,
    /// The variables that have changed since the last handler or label. The others hold all their values already.
    recent: IndexSet<VariableId, foldhash::fast::RandomState>,
}

impl Changes {
    pub(super) fn note(&mut self, id: VariableId, before: impl FnOnce() -> Holding, value: Option<Holding>) {
        self.recent.insert(id);
        let change = self.all.entry(id).or_insert_with(|| Change { before: before(), assigned: None });
        match (&mut change.assigned, value) {
            (Some(earlier), Some(value)) => earlier.unite(value),
            (None, value) => change.assigned = value,
            (Some(_), None) => {}
        }
    }
}

pub(super) struct Region {
    pub kind: RegionKind,
    pub started_at: usize,
    pub changes: Changes,
    /// The names that it declares, with what they meant before.
    pub hidden: Vec<(String, Option<VariableId>)>,
    /// Of a choice.
    arms: Arms,
    /// Of an arm or a routine: it has reached a RETURN, so nothing after that gets its values.
    returns: bool,
    /// Of a handler: it is declared before the statements that it is for.
    runs_later: bool,
    /// Of a routine: it has such a handler, so any of its statements may be skipped or be the last.
    has_declared_handler: bool,
    /// Of a loop.
    pub carriers: HashMap<VariableId, TableRef>,
}

/// The arms of a choice after which the code goes on.
#[derive(Default)]
struct Arms {
    count: usize,
    has_else: bool,
    /// What they have left in each variable that they change.
    ends: ByVariable<Vec<Holding>>,
}

impl Variables {
    pub(in crate::sql) fn innermost(&self) -> Option<RegionKind> {
        self.regions.last().map(|region| region.kind)
    }

    pub(in crate::sql) fn is_in_loop(&self) -> bool {
        self.regions.iter().any(|region| region.kind == RegionKind::Loop)
    }

    pub(in crate::sql) fn enter(&mut self, kind: RegionKind) {
        let started_at = self.tick();
        self.regions.push(Region {
            kind,
            started_at,
            changes: Changes::default(),
            hidden: Vec::new(),
            arms: Arms::default(),
            returns: false,
            runs_later: false,
            has_declared_handler: false,
            carriers: HashMap::default(),
        });
    }

    /// The present choice has an ELSE, so one of its arms always runs.
    pub(in crate::sql) fn note_else(&mut self) {
        if let Some(choice) = self.regions.last_mut() {
            choice.arms.has_else = true;
        }
    }

    pub(in crate::sql) fn has_else(&self) -> bool {
        self.regions.last().is_some_and(|choice| choice.arms.has_else)
    }

    /// Whether no way leads to this point of the innermost region.
    pub(in crate::sql) fn has_returned(&self) -> bool {
        self.regions.last().is_some_and(|region| region.returns)
    }

    /// Whether the innermost arm or routine, if there is only BEGIN between it and this point, is sure to return.
    pub(in crate::sql) fn set_returns(&mut self, returns: bool) {
        if let Some(region) = self.regions.iter_mut().rfind(|region| region.kind != RegionKind::Block) {
            region.returns = returns && matches!(region.kind, RegionKind::Arm | RegionKind::Routine);
        }
    }

    /// The handler that was just entered is `DECLARE … HANDLER`.
    pub(in crate::sql) fn note_declared_handler(&mut self) {
        if let Some(handler) = self.regions.last_mut() {
            handler.runs_later = true;
        }
        if let Some(routine) = self.regions.iter_mut().rfind(|region| region.kind == RegionKind::Routine) {
            routine.has_declared_handler = true;
        }
    }

    pub(super) fn has_declared_handler(&self) -> bool {
        let routine = self.regions.iter().rfind(|region| region.kind == RegionKind::Routine);
        routine.is_some_and(|routine| routine.has_declared_handler)
    }

    /// Whether the present statement may run after assignments to the variable that stand later in the text.
    pub(in crate::sql) fn is_read_later(&self, id: VariableId) -> bool {
        let settled_at = self.all[id].holding.settled_at;
        self.regions.iter().any(|region| region.runs_later && region.started_at > settled_at)
    }

    /// A handler, or what follows a label, may start after any statement of the present block.
    pub(in crate::sql) fn interrupt_block(&mut self) {
        self.set_returns(false);
        let changes =
            self.regions.last_mut().map_or(&mut self.outermost_changes, |region| &mut region.changes);
        let recent = std::mem::take(&mut changes.recent);
        let held: Vec<_> = recent.into_iter().map(|id| (id, changes.all[&id].all_held())).collect();
        for (id, holdings) in held {
            self.widen(id, holdings);
        }
    }

    /// The first of `holdings` is what the variable held before the others.
    fn widen(&mut self, id: VariableId, holdings: Vec<Holding>) {
        for (at, holding) in holdings.into_iter().enumerate() {
            let settled_at = if at == 0 { holding.settled_at } else { usize::MAX };
            self.all[id].holding.unite(Holding { settled_at, ..holding });
        }
    }

    /// What a variable held before the choice stays, unless every way through the choice changes it.
    fn join_arms(&mut self, Arms { count, has_else, ends }: Arms) {
        if has_else && count == 0 {
            self.set_returns(true);
        }
        for (id, mut ends) in ends {
            let holding = &mut self.all[id].holding;
            if has_else && ends.len() == count {
                *holding = ends.remove(0);
            }
            for end in ends {
                holding.unite(end);
            }
        }
    }

    pub(in crate::sql) fn leave(&mut self) {
        let Some(Region { kind, changes, hidden, arms, returns, .. }) = self.regions.pop() else { return };
        for (name, before) in hidden.into_iter().rev() {
            match before {
                Some(id) => self.by_name.insert(name, id),
                None => self.by_name.remove(&name),
            };
        }
        match kind {
            // A loop may run no time at all, or be left anywhere.
            RegionKind::Loop => {
                changes.all.iter().for_each(|(&id, change)| self.widen(id, change.all_held()))
            }
            RegionKind::Choice => self.join_arms(arms),
            RegionKind::Arm => {
                if let Some(choice) = self.regions.last_mut().filter(|_| !returns) {
                    choice.arms.count += 1;
                }
            }
            RegionKind::Routine | RegionKind::Block | RegionKind::Dynamic | RegionKind::Handler => {}
        }
        for (id, Change { before, assigned }) in changes.all {
            let holding = &mut self.all[id].holding;
            match (kind, self.regions.last_mut()) {
                // To define a routine is not to run it.
                (RegionKind::Routine, _) => {
                    *holding = before;
                    continue;
                }
                (RegionKind::Arm, Some(choice)) => {
                    let end = std::mem::replace(holding, before.clone());
                    if !returns {
                        choice.arms.ends.entry(id).or_default().push(end);
                    }
                }
                (RegionKind::Handler, _) => holding.unite(before.clone()),
                _ => {}
            }
            let outer =
                self.regions.last_mut().map_or(&mut self.outermost_changes, |outer| &mut outer.changes);
            outer.note(id, || before, assigned);
        }
    }
}
