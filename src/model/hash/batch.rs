//! The ids of many short messages. Where that is quicker, they are hashed side by side.

use sha2::block_api::compress256;

use super::Id;
use super::lanes::{self, Block, INITIAL_STATE, LANES, Words};

const BLOCK_BYTES: usize = size_of::<Block>();

/// The padding is one set bit, then zeros, and at its end the length in bits.
const PADDING: [u8; BLOCK_BYTES + 8] = {
    let mut padding = [0; _];
    padding[0] = 0x80;
    padding
};

pub(crate) struct IdBatch {
    /// The padded messages that wait for their turn.
    waiting: Vec<u8>,
    count: usize,
    /// How many blocks each of those has.
    lengths: Words,
    ids: Vec<Id>,
    /// How many lanes must be busy for them to beat hashing one message after the other.
    least_lanes: Option<usize>,
}

impl IdBatch {
    pub(crate) fn with_capacity(messages: usize) -> Self {
        // Without optimisation the lanes are not vector code, and are far slower than the `sha2` crate.
        Self::new(messages, least_lanes().filter(|_| !cfg!(debug_assertions)))
    }

    fn new(messages: usize, least_lanes: Option<usize>) -> Self {
        Self {
            waiting: Vec::with_capacity(messages.min(LANES) * 3 * BLOCK_BYTES + PADDING.len()),
            count: 0,
            lengths: [0; LANES],
            ids: Vec::with_capacity(messages),
            least_lanes,
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, message: &[u8]) {
        let bits = (message.len() as u64 * 8).to_be_bytes();
        let blocks = (message.len() + 1 + bits.len()).div_ceil(BLOCK_BYTES);
        let end = self.waiting.len() + blocks * BLOCK_BYTES;
        self.waiting.extend_from_slice(message);
        // A copy of a fixed size needs no call.
        self.waiting.extend_from_slice(&PADDING);
        self.waiting.truncate(end - bits.len());
        self.waiting.extend_from_slice(&bits);
        self.lengths[self.count] = blocks as u32;
        self.count += 1;
        if self.count == LANES {
            self.hash_waiting();
        }
    }

    /// The id of each message since the last call, in order.
    pub(crate) fn take_ids(&mut self) -> std::vec::Drain<'_, Id> {
        self.hash_waiting();
        self.ids.drain(..)
    }

    fn hash_waiting(&mut self) {
        let count = std::mem::take(&mut self.count);
        let lengths = std::mem::take(&mut self.lengths);
        let blocks: &[Block] = self.waiting.as_chunks().0;
        let mut rest = blocks;
        let messages = lengths.map(|length| rest.split_off(..length as usize).unwrap_or_default());
        let longest = lengths.into_iter().max().unwrap_or(0) as usize;
        if self.least_lanes.is_some_and(|least| blocks.len() > least * longest) {
            let words = lanes::first_words(&messages, &lengths);
            self.ids.extend((0..count).map(|lane| id_of(&words.each_ref().map(|words| words[lane]))));
        } else {
            for message in &messages[..count] {
                let mut state = INITIAL_STATE;
                compress256(&mut state, message);
                self.ids.push(id_of(&state));
            }
        }
        self.waiting.clear();
    }
}

/// `words` are those of a hash, from the first.
fn id_of(words: &[u32]) -> Id {
    let mut id = Id::default();
    for (bytes, word) in id.0.as_chunks_mut().0.iter_mut().zip(words) {
        *bytes = word.to_be_bytes();
    }
    id
}

/// With all lanes busy, a block takes 17 ns with AVX-512 and 46 with AVX2, against 30 with SHA instructions.
#[cfg(target_arch = "x86_64")]
fn least_lanes() -> Option<usize> {
    match (is_x86_feature_detected!("avx512bw"), is_x86_feature_detected!("sha")) {
        (true, true) => Some(9),
        (false, true) => None,
        (_, false) => is_x86_feature_detected!("avx2").then_some(3),
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn least_lanes() -> Option<usize> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every length around the ends of five blocks, in batches of every size and with uneven neighbours.
    #[test]
    fn both_ways_agree_with_the_sha2_crate() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut messages: Vec<Vec<u8>> =
            (0..=5 * BLOCK_BYTES).map(|length| (0..length).map(|_| random.u8(..)).collect()).collect();
        random.shuffle(&mut messages);
        for least_lanes in [None, Some(0), Some(9)] {
            let mut batch = IdBatch::new(0, least_lanes);
            for size in [0, 1, 4, LANES - 1, LANES, LANES + 1, messages.len()] {
                for message in &messages[..size] {
                    batch.push(message);
                }
                let expected: Vec<_> = messages[..size].iter().map(|message| Id::of(message)).collect();
                assert_eq!(batch.take_ids().collect::<Vec<_>>(), expected);
            }
        }
    }
}
