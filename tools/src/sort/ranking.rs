//! Puts encoded keys in order, eight bytes at a time.

use rayon::prelude::*;

use super::keys::KeyBytes;

/// Fewer entries than this are sorted before another thread is awake.
const FEW: usize = 1 << 14;
/// The most common bytes to look for at a time. One late exception would waste a longer search.
const LONGEST_SKIP: usize = 256;
/// After this many words, whole keys are compared, which bounds the stack.
const MOST_WORDS: usize = 16;

/// Eight bytes of a key, above the number of its list and its position there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry(u128);

impl Entry {
    pub(super) fn new(list: usize, position: usize) -> Self {
        Self((list as u128) << 32 | position as u128)
    }

    pub(super) fn list(self) -> usize {
        (self.0 >> 32) as u32 as usize
    }

    pub(super) fn position(self) -> usize {
        self.0 as u32 as usize
    }

    fn place(self) -> u64 {
        self.0 as u64
    }

    fn word(self) -> u64 {
        (self.0 >> 64) as u64
    }
}

/// Sorts `entries`, which start in the order of their places and keep it where keys are equal.
pub(super) fn rank(entries: &mut [Entry], lists: &[&KeyBytes]) {
    refine(entries, lists, 0, 0);
}

/// The keys of `entries` agree on their first `depth` bytes.
fn refine(entries: &mut [Entry], lists: &[&KeyBytes], depth: usize, words: usize) {
    let rest = |entry: &Entry| &lists[entry.list()].get(entry.position())[depth..];
    if entries.len() <= 2 || words == MOST_WORDS {
        return entries.sort_unstable_by_key(|entry| (rest(entry), entry.place()));
    }
    let first = rest(&entries[0]);
    let mut common = &first[..first.len().min(LONGEST_SKIP)];
    for key in entries.iter().map(rest) {
        if common.is_empty() {
            break;
        } else if !key.starts_with(common) {
            common = &common[..common.iter().zip(key).take_while(|(a, b)| a == b).count()];
        }
    }
    if common.len() == first.len() {
        return;
    }
    let depth = depth + common.len();
    let load = |entry: &mut Entry| {
        let word = lists[entry.list()].word(entry.position(), depth);
        entry.0 = u128::from(word) << 64 | u128::from(entry.place());
    };
    let is_tie = |a: &Entry, b: &Entry| a.word() == b.word();
    let settle = |tie: &mut [Entry]| {
        if tie.len() > 1 && lists[tie[0].list()].get(tie[0].position()).len() > depth + 8 {
            refine(tie, lists, depth + 8, words + 1);
        }
    };
    if entries.len() < FEW {
        entries.iter_mut().for_each(load);
        entries.sort_unstable();
        entries.chunk_by_mut(is_tie).for_each(settle);
    } else {
        entries.par_iter_mut().with_min_len(FEW).for_each(load);
        sort(entries, rayon::current_num_threads());
        entries.par_chunk_by_mut(is_tie).for_each(settle);
    }
}

/// The standard library's sort is faster than rayon's, so each thread runs it on a part.
fn sort(entries: &mut [Entry], threads: usize) {
    if threads < 2 || entries.len() < FEW || entries.is_sorted() {
        return entries.sort_unstable();
    }
    let half = threads / 2;
    let (low, _, high) = entries.select_nth_unstable(entries.len() / threads * half);
    rayon::join(|| sort(low, half), || sort(high, threads - half));
}
