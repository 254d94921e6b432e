//! A temporary table that a branch empties or makes again keeps its older rows, as the branch may not run.
//!
//! That is right for what follows the branch. What reads the table within the branch gets too much, and is told so.

use std::sync::Arc;

use foldhash::HashSet;

use super::Session;
use crate::sql::plan::TableRef;
use crate::sql::routine::RegionKind;

/// What is known of the rows of a temporary table.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::sql) enum Content {
    #[default]
    Empty,
    Loaded,
    /// It is taken to have rows that are surely gone here. The ordinal is that of the statement that erased them.
    Erased(usize),
    /// A statement that could not be analysed has loaded it.
    Unknown,
}

impl Session<'_> {
    pub(in crate::sql) fn content(&mut self, table: &TableRef) -> Content {
        self.temporary_mut(table).map(|temporary| temporary.content).unwrap_or_default()
    }

    /// The table has been given rows, which are `content` if it had none.
    pub(in crate::sql) fn note_load(&mut self, table: &TableRef, content: Content) {
        if let Some(temporary) = self.temporary_mut(table).filter(|own| own.content == Content::Empty) {
            temporary.content = content;
        }
    }

    /// The present statement could not be analysed, and loads the table.
    pub(in crate::sql) fn note_unknown_load(&mut self, table: &TableRef) {
        if let Some(temporary) = self.temporary_mut(table) {
            temporary.content = Content::Unknown;
        }
    }

    /// The present statement erases the table, but may not run.
    pub(in crate::sql) fn note_erasure(&mut self, table: &TableRef) {
        if let Some(last) = table.name.last().filter(|_| !table.is_lasting()) {
            self.erase(Arc::clone(&last.key));
        }
    }

    fn erase(&mut self, key: Arc<str>) {
        let loaded = self.temporary.get_mut(&key).filter(|own| own.content == Content::Loaded);
        let Some(temporary) = loaded else { return };
        temporary.content = Content::Erased(self.statement);
        let always_runs = |kind| matches!(kind, RegionKind::Block | RegionKind::Dynamic);
        if let Some(region) = self.regions.iter_mut().rfind(|region| !always_runs(region.kind)) {
            region.erased.get_or_insert_default().insert(key);
        }
    }

    /// A region has ended, in which these tables were erased.
    pub(super) fn end_erasures(&mut self, kind: RegionKind, erased: HashSet<Arc<str>>) {
        if kind == RegionKind::Choice {
            if self.variables.has_else() {
                for key in erased {
                    self.erase(key);
                }
            }
            return;
        }
        for key in &erased {
            if let Some(temporary) = self.temporary.get_mut(key) {
                temporary.content = Content::Loaded;
            }
        }
        let goes_on = kind == RegionKind::Arm && !self.variables.has_returned();
        if let Some(choice) = self.regions.last_mut().filter(|_| goes_on) {
            match &mut choice.erased {
                Some(common) => common.retain(|key| erased.contains(key)),
                None => choice.erased = Some(erased),
            }
        }
    }
}
