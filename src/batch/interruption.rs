//! The staging directories of this process, so that an interrupted run can end without leaving any.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use super::lock;

static TEMPORARY: RwLock<Vec<PathBuf>> = RwLock::new(Vec::new());

/// Removes the unfinished outputs of every job in this process, which is about to exit.
///
/// It is for a program that handles SIGINT or SIGTERM, and must be called from a thread, not from within
/// a signal handler. An output that is being put in place is finished first. Afterwards, any job that tries
/// to write waits for ever.
pub fn abandon_outputs() {
    let temporary = TEMPORARY.write().unwrap_or_else(PoisonError::into_inner);
    for path in temporary.iter() {
        _ = lock::remove(path);
    }
    // The lock is never given back, so nothing is staged or published after this.
    std::mem::forget(temporary);
}

/// Runs `create`, and on success has `path` removed on an interruption.
pub(super) fn register<T>(path: &Path, create: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let mut temporary = TEMPORARY.write().unwrap_or_else(PoisonError::into_inner);
    create().inspect(|_| temporary.push(path.to_owned()))
}

/// Runs `last_step`, after which `path` is no longer removed on an interruption.
pub(super) fn unregister<T>(path: &Path, last_step: impl FnOnce() -> T) -> T {
    let mut temporary = TEMPORARY.write().unwrap_or_else(PoisonError::into_inner);
    temporary.retain(|other| other != path);
    last_step()
}

/// Makes an interruption wait until `step` is done.
pub(super) fn uninterrupted<T>(step: impl FnOnce() -> T) -> T {
    let _held = TEMPORARY.read().unwrap_or_else(PoisonError::into_inner);
    step()
}
