//! Ends an interrupted run without leaving temporary files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

/// The staging directories of this run.
static TEMPORARY: RwLock<Vec<PathBuf>> = RwLock::new(Vec::new());

/// From here on, SIGINT and SIGTERM clean up and exit with `status`.
pub(crate) fn handle(status: i32) -> io::Result<()> {
    // SIGXFSZ is caught only so that a write past the file size limit fails and does not kill.
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
    let wait = move || {
        let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) else { return };
        // The lock is never given back, so nothing is staged or published after this.
        let temporary = TEMPORARY.write().unwrap_or_else(PoisonError::into_inner);
        for path in temporary.iter() {
            _ = std::fs::remove_dir_all(path);
        }
        _ = writeln!(
            io::stderr(),
            "sqllr-batch: interrupted by {}",
            if signal == SIGINT { "SIGINT" } else { "SIGTERM" }
        );
        std::process::exit(status);
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}

/// Runs `create`, and on success has `path` removed on an interruption.
pub(super) fn register<T>(path: &Path, create: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let mut temporary = TEMPORARY.write().unwrap_or_else(PoisonError::into_inner);
    create().inspect(|_| temporary.push(path.to_owned()))
}

pub(super) fn remove(path: &Path) {
    let mut temporary = TEMPORARY.write().unwrap_or_else(PoisonError::into_inner);
    _ = std::fs::remove_dir_all(path);
    temporary.retain(|other| other != path);
}

/// Makes an interruption wait until `step` is done.
pub(super) fn uninterrupted<T>(step: impl FnOnce() -> T) -> T {
    let _held = TEMPORARY.read().unwrap_or_else(PoisonError::into_inner);
    step()
}
