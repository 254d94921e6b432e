//! Works on tasks in parallel and delivers their results in input order, while the run goes on.
//!
//! A feeder thread hands each task to the caller's rayon pool and queues a slot for its result. The caller's
//! thread empties the slots in order. Both the number of tasks and their bytes in flight are bounded.

use std::time::Duration;

use crossbeam_channel::{Receiver, RecvError, bounded, unbounded};

use super::pieces::Piece;
use crate::parallel::chains::{self, SideBySide};
use crate::parallel::workers;

/// Small files travel together, so that handing work over costs little beside the work.
const BATCH_BYTES: u64 = 1 << 20;
const BATCH_PIECES: usize = 256;

/// How many bytes may be in memory for each worker. One task may always run, whatever its size.
const BYTES_PER_WORKER: u64 = 16 << 20;

/// Runs `work` on each task, and `deliver` on the results in order. A task comes with its weight in bytes.
///
/// The first error of `deliver` ends the run.
pub(crate) fn in_order<T: Send, R: Send, E>(
    tasks: impl Iterator<Item = (T, u64)> + Send,
    work: impl Fn(T) -> R + Sync,
    mut deliver: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    if chains::is_recording() {
        return one_by_one(tasks, work, deliver);
    }
    let workers = workers();
    let most_bytes = BYTES_PER_WORKER * workers.max(4) as u64;
    let (queue, slots) = bounded::<(Receiver<R>, u64)>(2 * workers + 5);
    let (release, released) = unbounded::<u64>();
    let work = &work;
    // The scope is opened on this thread, as the feeder belongs to no pool and would get the global one.
    rayon::in_place_scope(|pool| {
        let feed = move || {
            let mut in_flight = 0;
            for (task, weight) in tasks {
                in_flight -= released.try_iter().sum::<u64>();
                while in_flight > 0 && in_flight + weight > most_bytes {
                    let Ok(delivered) = released.recv() else { return };
                    in_flight -= delivered;
                }
                in_flight += weight;
                let (result, slot) = bounded(1);
                pool.spawn(move |_| _ = result.send(work(task)));
                if queue.send((slot, weight)).is_err() {
                    return;
                }
            }
        };
        // Both channels are moved in and dropped when this returns, which stops the feeder.
        let drain = move || {
            for (slot, weight) in slots {
                // A slot stays empty only if its worker panicked, and the scope passes that on.
                let Ok(result) = wait_for(&slot) else { break };
                _ = release.send(weight);
                deliver(result)?;
            }
            Ok(())
        };
        std::thread::scope(|threads| {
            threads.spawn(feed);
            drain()
        })
    })
}

/// The same on one thread, for a recording: the feeder, each task and the delivery count as side by side.
fn one_by_one<T, R, E>(
    mut tasks: impl Iterator<Item = (T, u64)>,
    work: impl Fn(T) -> R,
    mut deliver: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let mut side_by_side = SideBySide::default();
    let (mut feeding, mut delivering) = (Duration::ZERO, Duration::ZERO);
    while let Some((task, _)) = side_by_side.part_of_task(&mut feeding, || tasks.next()) {
        let result = side_by_side.task(|| work(task));
        side_by_side.part_of_task(&mut delivering, || deliver(result))?;
    }
    Ok(())
}

/// A caller that is itself a worker of the pool works while it waits, as it may be the only one.
///
/// A task is spawned before its slot is queued. So when there is nothing left to take, another worker has it.
fn wait_for<R>(slot: &Receiver<R>) -> Result<R, RecvError> {
    while slot.is_empty() && rayon::yield_now() == Some(rayon::Yield::Executed) {}
    slot.recv()
}

/// The results of one batch of pieces.
pub(crate) struct Batch<R> {
    pub results: Vec<R>,
    pub input_bytes: u64,
    pub other_files: u64,
}

/// Runs `work` on every piece, in batches. It adds its results, if any, to the list that it is given.
pub(crate) fn over_pieces<R: Send, E>(
    mut pieces: impl Iterator<Item = Piece> + Send,
    work: impl Fn(Piece, &mut Vec<R>) + Sync,
    deliver: impl FnMut(Batch<R>) -> Result<(), E>,
) -> Result<(), E> {
    let workers = workers();
    let mut pieces_so_far = 0;
    let next_batch = move || {
        // Batches start small, so that even a few files on slow storage are read by all workers at once.
        let most_pieces = (pieces_so_far / (4 * workers)).clamp(1, BATCH_PIECES);
        let mut batch = Vec::new();
        let mut weight = 0;
        for piece in pieces.by_ref() {
            weight += piece.weight();
            // What a stream has given goes out at once, as its next piece may be long in coming.
            let is_from_stream = matches!(piece, Piece::Lines { .. } | Piece::Whole { .. });
            batch.push(piece);
            if is_from_stream || weight >= BATCH_BYTES || batch.len() == most_pieces {
                break;
            }
        }
        pieces_so_far += batch.len();
        (!batch.is_empty()).then_some((batch, weight))
    };
    let process = |pieces: Vec<Piece>| {
        let mut batch = Batch {
            results: Vec::with_capacity(pieces.len()),
            input_bytes: pieces.iter().map(Piece::size).sum(),
            other_files: pieces.iter().filter(|piece| matches!(piece, Piece::Other)).count() as u64,
        };
        for piece in pieces {
            work(piece, &mut batch.results);
        }
        batch
    };
    in_order(std::iter::from_fn(next_batch), process, deliver)
}
