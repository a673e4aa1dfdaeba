//! Puts encoded keys in order, eight bytes at a time.

use rayon::prelude::*;

use super::keys::KeyBytes;

/// Fewer entries than this are sorted before another thread is awake.
const FEW: usize = 1 << 14;
/// Fewer entries than this do not repay counting their bytes.
const FEW_TO_COUNT: usize = 512;
/// The bytes of a word that are sorted by counting. They leave few ties.
const COUNTED_BYTES: usize = 4;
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
    let mut differing = load(entries, lists, depth);
    let mut common = differing.leading_zeros() as usize / 8;
    if differing == 0 {
        let first = rest(&entries[0]);
        let mut start = &first[..first.len().min(LONGEST_SKIP)];
        for key in entries.iter().map(rest) {
            if !key.starts_with(start) {
                start = &start[..start.iter().zip(key).take_while(|(a, b)| a == b).count()];
            }
        }
        if start.len() == first.len() {
            return;
        }
        common = start.len();
    }
    let depth = depth + common;
    if common > 0 {
        differing = load(entries, lists, depth);
    }
    sort(entries, differing);
    let is_tie = |a: &Entry, b: &Entry| a.word() == b.word();
    let settle = |tie: &mut [Entry]| {
        if tie.len() > 1 && lists[tie[0].list()].get(tie[0].position()).len() > depth + 8 {
            refine(tie, lists, depth + 8, words + 1);
        }
    };
    match entries.len() < FEW {
        true => entries.chunk_by_mut(is_tie).for_each(settle),
        false => entries.par_chunk_by_mut(is_tie).for_each(settle),
    }
}

/// Gives each entry the word at `depth` of its key, and returns the bits in which those differ.
fn load(entries: &mut [Entry], lists: &[&KeyBytes], depth: usize) -> u64 {
    let (mut any, mut all) = (0, u64::MAX);
    for entry in entries {
        let word = lists[entry.list()].word(entry.position(), depth);
        entry.0 = u128::from(word) << 64 | u128::from(entry.place());
        (any, all) = (any | word, all & word);
    }
    any ^ all
}

/// A radix sort by the highest bytes that have `differing` bits, which is stable.
fn sort(entries: &mut [Entry], differing: u64) {
    if entries.len() < FEW_TO_COUNT || entries.is_sorted() {
        return entries.sort_unstable();
    }
    let shifts = Vec::from_iter(
        (0..64)
            .step_by(8)
            .filter(|shift| (differing >> shift) as u8 != 0),
    );
    let (left, counted) = shifts.split_at(shifts.len().saturating_sub(COUNTED_BYTES));
    let mut spare = vec![Entry(0); entries.len()];
    let (mut from, mut to) = (&mut *entries, &mut spare[..]);
    for shift in counted {
        let byte = |entry: &Entry| usize::from((entry.word() >> shift) as u8);
        let (mut places, mut start) = ([0_u32; 256], 0);
        from.iter().for_each(|entry| places[byte(entry)] += 1);
        for place in &mut places {
            (*place, start) = (start, start + *place);
        }
        for entry in &*from {
            let place = &mut places[byte(entry)];
            to[*place as usize] = *entry;
            *place += 1;
        }
        (from, to) = (to, from);
    }
    if counted.len() % 2 == 1 {
        to.copy_from_slice(from);
    }
    if !left.is_empty() {
        let ties = entries.chunk_by_mut(|a, b| (a.word() ^ b.word()) >> counted[0] == 0);
        ties.for_each(<[Entry]>::sort_unstable);
    }
}
