//! The arenas that a decoded document borrows from, reused from one document to the next.

use std::cell::Cell;

use bumpalo::Bump;

use crate::parallel;

/// An arena that has grown past this is freed, so that one large document does not stay in memory.
const KEPT_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct Arenas {
    pub main: Bump,
    /// One for each slice of a document that is decoded in parallel.
    pub slices: Vec<Bump>,
}

impl Arenas {
    pub(crate) fn with<T>(work: impl FnOnce(&mut Arenas) -> T) -> T {
        thread_local!(static SPARE: Cell<Bump> = Cell::default());
        // The arena is taken and not borrowed, as rayon may run other work on this thread meanwhile.
        let mut arenas = Self { main: SPARE.take(), slices: Vec::new() };
        let result = work(&mut arenas);
        if arenas.main.allocated_bytes() <= KEPT_BYTES {
            arenas.main.reset();
            SPARE.set(arenas.main);
        }
        if !arenas.slices.is_empty() {
            parallel::phase("free", || parallel::map(arenas.slices, drop));
        }
        result
    }
}
