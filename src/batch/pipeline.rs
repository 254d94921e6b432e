//! Works on batches in parallel and delivers their results in input order, while the run goes on.
//!
//! A feeder thread hands each batch to rayon and queues a slot for its result. The caller's thread
//! empties the slots in order. Both the number of batches and their bytes in flight are bounded.

use crossbeam_channel::{Receiver, bounded, unbounded};

use super::compression::Compression;
use super::pieces::{Origin, Piece};
use super::read::Mmap;
use crate::finding::Finding;

/// Small files travel together, so that handing work over costs little beside the work.
const BATCH_BYTES: u64 = 1 << 20;
const BATCH_PIECES: usize = 256;

/// How many bytes may be in memory for each worker. One batch may always run, whatever its size.
const BYTES_PER_WORKER: u64 = 16 << 20;

/// A guess at how much a compressed document grows.
const INFLATION: u64 = 8;

/// Runs `work` on each job, and `deliver` on the results in order. A job comes with its weight in bytes.
///
/// The first error of `deliver` ends the run.
pub(crate) fn in_order<J: Send, R: Send, E>(
    jobs: impl Iterator<Item = (J, u64)> + Send,
    work: impl Fn(J) -> R + Sync,
    mut deliver: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let workers = rayon::current_num_threads();
    let (queue, slots) = bounded::<(Receiver<R>, u64)>(2 * workers + 6);
    let (release, released) = unbounded::<u64>();
    let work = &work;
    std::thread::scope(|threads| {
        threads.spawn(move || {
            rayon::in_place_scope(|pool| {
                let mut in_flight = 0;
                for (job, weight) in jobs {
                    in_flight -= released.try_iter().sum::<u64>();
                    while in_flight > 0 && in_flight + weight > BYTES_PER_WORKER * workers.max(4) as u64 {
                        in_flight -= released.recv().ok()?;
                    }
                    in_flight += weight;
                    let (result, slot) = bounded(1);
                    queue.send((slot, weight)).ok()?;
                    pool.spawn(move |_| _ = result.send(work(job)));
                }
                drop(queue);
                Some(())
            })
        });
        // Both ends are dropped when this returns, which stops the feeder.
        let release = release;
        for (slot, weight) in slots {
            // A slot stays empty only if its worker panicked, and the scope passes that on.
            let Ok(result) = slot.recv() else { break };
            _ = release.send(weight);
            deliver(result)?;
        }
        Ok(())
    })
}

/// The results of one batch of documents.
pub(crate) struct Batch<R> {
    pub results: Vec<R>,
    pub input_bytes: u64,
    pub other_files: u64,
}

/// Runs `work` on every document of `pieces`.
pub(crate) fn over_documents<R: Send, E>(
    mut pieces: impl Iterator<Item = Piece> + Send,
    mmap: Mmap,
    work: impl Fn(Origin<'_>, Result<&[u8], Finding>) -> R + Sync,
    deliver: impl FnMut(Batch<R>) -> Result<(), E>,
) -> Result<(), E> {
    let next_batch = move || {
        let (mut batch, mut weight) = (Vec::new(), 0);
        for piece in pieces.by_ref() {
            let is_compressed =
                matches!(&piece, Piece::File { path, .. } if Compression::of_name(path).is_some());
            weight +=
                piece.size().saturating_mul(if is_compressed { INFLATION } else { 1 }).min(u64::MAX >> 16);
            // What a stream has given goes out at once, as its next piece may be long in coming.
            let is_from_stream = matches!(piece, Piece::Lines { .. } | Piece::Whole { .. });
            batch.push(piece);
            if is_from_stream || weight >= BATCH_BYTES || batch.len() == BATCH_PIECES {
                break;
            }
        }
        (!batch.is_empty()).then_some((batch, weight))
    };
    let process = |pieces: Vec<Piece>| {
        let other_files = pieces.iter().filter(|piece| matches!(piece, Piece::Other)).count() as u64;
        let mut batch = Batch {
            results: Vec::with_capacity(pieces.len()),
            input_bytes: pieces.iter().map(Piece::size).sum(),
            other_files,
        };
        for piece in pieces {
            piece.process(mmap, &work, &mut batch.results);
        }
        batch
    };
    in_order(std::iter::from_fn(next_batch), process, deliver)
}
