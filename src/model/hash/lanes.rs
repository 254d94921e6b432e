//! SHA-256 (FIPS 180-4) on sixteen messages at once, one in each lane of a vector.
//!
//! The code is plain loops over arrays, which the compiler turns into vector instructions.

use std::array::from_fn;

use multiversion::multiversion;

pub(super) const LANES: usize = 16;

pub(super) type Block = [u8; 64];

/// One word of each message.
pub(super) type Words = [u32; LANES];

pub(super) const INITIAL_STATE: [u32; 8] =
    [0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19];

const ROUND_CONSTANTS: [u32; 64] = [
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
];

/// The first four words of the hash of each message, which is padded already and has `lengths` blocks.
///
/// Each loop here goes through memory in order. A loop across the lanes would compile to gathers, which are slow.
#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
pub(super) fn first_words(messages: &[&[Block]; LANES], lengths: &Words) -> [Words; 4] {
    let mut finals = [[0; LANES]; 4];
    let mut state = INITIAL_STATE.map(|word| [word; LANES]);
    let mut blocks = [[0; 64]; LANES];
    let mut block_words = [[0; LANES]; 16];
    for step in 0..lengths.iter().copied().max().unwrap_or(0) {
        // A message that has ended goes on with zeros, and nothing reads the result.
        for (block, message) in blocks.iter_mut().zip(messages) {
            *block = *message.get(step as usize).unwrap_or(&[0; 64]);
        }
        for (word, bytes) in
            block_words.as_flattened_mut().iter_mut().zip(blocks.as_flattened().as_chunks().0)
        {
            *word = u32::from_be_bytes(*bytes);
        }
        transpose(&mut block_words);
        compress(&mut state, &block_words);
        for (finals, state) in finals.iter_mut().zip(&state) {
            *finals = from_fn(|lane| if step < lengths[lane] { state[lane] } else { finals[lane] });
        }
    }
    finals
}

/// Four perfect shuffles of 16 by 16 words swap their rows and columns.
#[inline(always)]
fn transpose(rows: &mut [Words; 16]) {
    let mut shuffled = [[0; LANES]; 16];
    for _ in 0..2 {
        shuffle(rows, &mut shuffled);
        shuffle(&shuffled, rows);
    }
}

/// Takes one word from each half in turn.
#[inline(always)]
fn shuffle(from: &[Words; 16], to: &mut [Words; 16]) {
    let (first, second) = from.as_flattened().split_at(8 * LANES);
    for ((pair, first), second) in to.as_flattened_mut().as_chunks_mut().0.iter_mut().zip(first).zip(second) {
        *pair = [*first, *second];
    }
}

/// Takes one block of each message into `state`. The names `a` to `h` are those of the standard.
#[inline(always)]
fn compress(state: &mut [Words; 8], block_words: &[Words; 16]) {
    for lane in 0..LANES {
        let mut window: [u32; 16] = from_fn(|at| block_words[at][lane]);
        let mut working: [u32; 8] = from_fn(|at| state[at][lane]);
        macro_rules! rounds {
            ($($first:literal)*) => {$(
                round($first, &mut working, &mut window);
                round($first + 1, &mut working, &mut window);
                round($first + 2, &mut working, &mut window);
                round($first + 3, &mut working, &mut window);
            )*};
        }
        // Only an innermost loop becomes vector code, so the rounds are written out.
        rounds!(0 4 8 12 16 20 24 28 32 36 40 44 48 52 56 60);
        for (words, word) in state.iter_mut().zip(working) {
            words[lane] = words[lane].wrapping_add(word);
        }
    }
}

#[inline(always)]
fn round(number: usize, working: &mut [u32; 8], window: &mut [u32; 16]) {
    if number >= 16 {
        let early = window[(number + 1) % 16];
        let late = window[(number + 14) % 16];
        window[number % 16] = window[number % 16]
            .wrapping_add(early.rotate_right(7) ^ early.rotate_right(18) ^ (early >> 3))
            .wrapping_add(window[(number + 9) % 16])
            .wrapping_add(late.rotate_right(17) ^ late.rotate_right(19) ^ (late >> 10));
    }
    let [a, b, c, d, e, f, g, h] = *working;
    let first = h
        .wrapping_add(e.rotate_right(6) ^ e.rotate_right(11) ^ e.rotate_right(25))
        .wrapping_add((e & f) ^ (!e & g))
        .wrapping_add(ROUND_CONSTANTS[number])
        .wrapping_add(window[number % 16]);
    let second = (a.rotate_right(2) ^ a.rotate_right(13) ^ a.rotate_right(22))
        .wrapping_add((a & b) ^ (a & c) ^ (b & c));
    *working = [first.wrapping_add(second), a, b, c, d.wrapping_add(first), e, f, g];
}
