//! The lists of a document that is done with, kept for this thread's next one.
//!
//! A small document would otherwise spend much of its time on growing and freeing them.

use std::cell::Cell;

use crate::model::{Document, Header};

/// A list with more room than this is freed.
const KEPT_BYTES: usize = 64 << 10;

thread_local!(static SPARE: Cell<Option<Document<'static>>> = const { Cell::new(None) });

/// A document without objects, whose lists may have room already.
pub(super) fn take() -> Option<Document<'static>> {
    SPARE.take()
}

pub(crate) fn recycle(document: Document<'_>) {
    SPARE.set(Some(Document {
        contexts: emptied(document.contexts),
        units: emptied(document.units),
        statements: emptied(document.statements),
        scopes: emptied(document.scopes),
        endpoints: emptied(document.endpoints),
        facts: emptied(document.facts),
        occurrences: emptied(document.occurrences),
        writes: emptied(document.writes),
        diagnostics: emptied(document.diagnostics),
        nodes: emptied(document.nodes),
        annotations: emptied(document.annotations),
        ..Document::empty(Header::ours(None))
    }));
}

/// `New` is `Old` with another lifetime. Collecting into a type of the same layout keeps the allocation.
fn emptied<Old, New>(mut list: Vec<Old>) -> Vec<New> {
    if list.capacity() * size_of::<Old>() > KEPT_BYTES {
        return Vec::new();
    }
    list.clear();
    list.into_iter().filter_map(|_| None).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_short_list_keeps_its_room() {
        let room = |length| emptied::<&str, &str>(vec![""; length]).capacity();
        assert_eq!((room(100), room(KEPT_BYTES)), (100, 0));
    }
}
