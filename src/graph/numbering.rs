//! Numbers ids in the order in which they are first mentioned, on all workers.
//!
//! The ids are dealt to shards, each of which tells where an id was first mentioned. An id's number is then the
//! count of first mentions before its own. No step needs a lock.

use foldhash::HashMap;

use crate::model::Id;
use crate::parallel::{self, Dealt};

const SHARDS: usize = 64;
const MENTIONS_PER_WORD: usize = u64::BITS as usize;
const MENTIONS_PER_BLOCK: usize = 32 * MENTIONS_PER_WORD;

pub(super) struct Numbering {
    /// The first mention of each id. Mentions are counted through all batches, and each batch starts a word.
    shards: Vec<HashMap<Id, usize>>,
    words: Vec<Word>,
    distinct: u32,
}

struct Word {
    /// A bit for each mention, which is set if it is the first of its id.
    firsts: u64,
    firsts_before: u32,
}

/// The numbers of one batch of mentions.
pub(super) struct Numbered<'n> {
    words: &'n [Word],
    /// For each block, the first mention of each of its ids.
    first_mentions: Vec<Vec<usize>>,
    /// Where in the batch the new ids are, in the order of their numbers.
    pub new: Vec<usize>,
}

impl Numbered<'_> {
    #[inline]
    pub(super) fn number(&self, at: usize) -> u32 {
        let first = self.first_mentions[at / MENTIONS_PER_BLOCK][at % MENTIONS_PER_BLOCK];
        let word = &self.words[first / MENTIONS_PER_WORD];
        let earlier_bits = (1 << (first % MENTIONS_PER_WORD)) - 1;
        word.firsts_before + (word.firsts & earlier_bits).count_ones()
    }
}

impl Default for Numbering {
    fn default() -> Self {
        Self { shards: vec![HashMap::default(); SHARDS], words: Vec::new(), distinct: 0 }
    }
}

impl Numbering {
    /// Takes a batch of `count` mentions.
    pub(super) fn add(&mut self, count: usize, id: impl Fn(usize) -> Id + Sync) -> Numbered<'_> {
        let start = self.words.len() * MENTIONS_PER_WORD;
        let blocks = parallel::map(parallel::ranges(count, MENTIONS_PER_BLOCK), |block| {
            let ids: Vec<Id> = block.map(&id).collect();
            let shards: Vec<u8> = ids.iter().map(|id| id.0[0] % SHARDS as u8).collect();
            (ids, Dealt::new(SHARDS, &shards))
        });
        let answers = parallel::map(self.shards.iter_mut().enumerate(), |(shard, known)| {
            let mut first_mentions = Vec::with_capacity(count / SHARDS * 9 / 8);
            let mut block_starts = Vec::with_capacity(blocks.len());
            for (block, (ids, dealt)) in blocks.iter().enumerate() {
                block_starts.push(first_mentions.len());
                first_mentions.extend(dealt.hand(shard).iter().map(|&at| {
                    let mention = start + block * MENTIONS_PER_BLOCK + usize::from(at);
                    *known.entry(ids[usize::from(at)]).or_insert(mention)
                }));
            }
            (first_mentions, block_starts)
        });
        let gathered = parallel::map(blocks.into_iter().enumerate(), |(block, (ids, dealt))| {
            let mut first_mentions = vec![0; ids.len()];
            for (shard, (answers, block_starts)) in answers.iter().enumerate() {
                for (&at, &first) in dealt.hand(shard).iter().zip(&answers[block_starts[block]..]) {
                    first_mentions[usize::from(at)] = first;
                }
            }
            let offset = block * MENTIONS_PER_BLOCK;
            let mut words = vec![0_u64; ids.len().div_ceil(MENTIONS_PER_WORD)];
            let mut new = Vec::with_capacity(ids.len());
            for at in (0..ids.len()).filter(|&at| first_mentions[at] == start + offset + at) {
                words[at / MENTIONS_PER_WORD] |= 1 << (at % MENTIONS_PER_WORD);
                new.push(offset + at);
            }
            (first_mentions, words, new)
        });
        drop(answers);
        let (first_mentions, words, new): (Vec<_>, Vec<_>, Vec<_>) = gathered.into_iter().collect();
        for firsts in words.into_iter().flatten() {
            self.words.push(Word { firsts, firsts_before: self.distinct });
            self.distinct += firsts.count_ones();
        }
        Numbered { words: &self.words, first_mentions, new: parallel::concat(new) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_have_the_numbers_that_one_table_gives_them() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut numbering = Numbering::default();
        let mut plain = indexmap::IndexSet::new();
        for count in [0, 1, 63, 64, 65, 2048, 10_001, 0, 5000] {
            let ids: Vec<Id> = (0..count).map(|_| Id::of(&random.u16(..9000).to_le_bytes())).collect();
            let numbered = numbering.add(count, |at| ids[at]);
            let mut new = Vec::new();
            for (at, id) in ids.iter().enumerate() {
                let (number, is_new) = plain.insert_full(*id);
                assert_eq!(numbered.number(at) as usize, number);
                new.extend(is_new.then_some(at));
            }
            assert_eq!(numbered.new, new);
        }
    }
}
