//! What belongs to the whole process, and so is not a library's to decide: signals, the global pool and the allocator.

use std::io::{self, Write};
use std::num::NonZeroUsize;

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use sqllr_batch::jobs;

/// How many workers run, however many are asked for.
const MOST_WORKERS: usize = 256;

const WORKER_STACK_BYTES: usize = 8 << 20;

pub(super) fn start_workers(wanted: Option<NonZeroUsize>) -> Result<()> {
    let workers = wanted.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(workers.min(MOST_WORKERS));
    pool.stack_size(WORKER_STACK_BYTES)
        .build_global()
        .with_context(|| format!("cannot start {workers} workers"))
}

#[allow(unsafe_code)]
pub(super) fn allow_memory_maps() {
    // SAFETY: Only the user can promise that no input is rewritten during a run. The manual and the help of
    // `--mmap` ask for that, and `--mmap never` is for those who cannot.
    unsafe { jobs::allow_memory_maps() }
}

/// Makes the C library give large blocks back when they are freed. Left to itself it keeps them for the thread
/// that took them, so memory that is used one part at a time would pile up in every worker.
#[allow(unsafe_code)]
pub(super) fn free_large_blocks_at_once() {
    // SAFETY: This only sets a number, under the allocator's own lock. It is the allocator's first value, and
    // setting it keeps it from rising.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
    }
}

/// From here on, SIGINT and SIGTERM remove unfinished outputs and end the process with `exit_code`.
pub(super) fn exit_on_interruption(exit_code: u8) -> io::Result<()> {
    // SIGXFSZ is caught only so that a write past the file size limit fails and does not kill.
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
    let wait = move || {
        let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) else { return };
        jobs::abandon_outputs();
        let name = if signal == SIGINT { "SIGINT" } else { "SIGTERM" };
        _ = writeln!(io::stderr(), "sqllr-batch: interrupted by {name}");
        std::process::exit(exit_code.into());
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}
