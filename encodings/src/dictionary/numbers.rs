use super::table::{EMPTY, Table};
use crate::extremes;
use crate::kernels::prefetch;

/// The widest range that is indexed directly. Its slots take 1 MiB.
const MAX_RANGE: u64 = 1 << 18;
const BLOCK: usize = 64;

/// Gives keys to values of up to 64 bits, by the cheapest index that they allow.
#[derive(Clone, Debug, Default)]
pub(super) struct Numbers {
    index: Index,
    /// Its words are always current, its slots only while it is the index.
    table: Table,
    /// The key of `base + i`.
    direct: Vec<u32>,
    base: i64,
    /// How often the direct index was built.
    widenings: u32,
}

#[derive(Clone, Copy, Debug, Default)]
enum Index {
    /// No number has been below the one before, so each is the last entry or a new one.
    #[default]
    Ascending,
    /// The range is narrow.
    Direct,
    Hashed,
}

/// What is indexed.
pub(super) trait Number: Copy + Ord + Into<i64> {}
impl Number for i32 {}
impl Number for i64 {}

impl Numbers {
    /// Every distinct number, in the order of the keys.
    pub(super) fn distinct(&self) -> &[i64] {
        &self.table.words
    }

    pub(super) fn insert<T: Number>(&mut self, numbers: &[T], keys: &mut [u32]) {
        let mut done = 0;
        while done < numbers.len() {
            let (numbers, keys) = (&numbers[done..], &mut keys[done..]);
            done += match self.index {
                Index::Ascending => self.insert_ascending(numbers, keys),
                Index::Direct => self.insert_direct(numbers, keys),
                Index::Hashed => self.insert_hashed(numbers, keys),
            };
        }
    }

    // Each of the three stops where the index changes, and returns how many numbers it took.
    // New numbers come at random, so the first two write each down and keep it only if it is new.

    fn insert_ascending<T: Number>(&mut self, numbers: &[T], keys: &mut [u32]) -> usize {
        let words = &mut self.table.words;
        if words.is_empty() {
            words.push(numbers[0].into());
        }
        for (start, keys) in (0..).step_by(BLOCK).zip(keys.chunks_mut(BLOCK)) {
            let (mut new, mut found, mut descends) = ([0; BLOCK], 0, false);
            let (last_key, mut last) = (words.len() - 1, words[words.len() - 1]);
            for (&number, key) in numbers[start..].iter().zip(keys) {
                let number = number.into();
                new[found % BLOCK] = number;
                found += usize::from(number != last);
                descends |= number < last;
                (*key, last) = ((last_key + found) as u32, number);
            }
            if descends {
                self.choose_index(&numbers[start..]);
                return start;
            }
            words.extend_from_slice(&new[..found]);
        }
        numbers.len()
    }

    fn insert_direct<T: Number>(&mut self, numbers: &[T], keys: &mut [u32]) -> usize {
        let (direct, base, words) = (self.direct.as_mut_slice(), self.base, &mut self.table.words);
        let mut done = 0;
        while done < numbers.len() {
            done += find_direct(direct, base, &numbers[done..], &mut keys[done..]);
            let (mut new, mut found) = ([0; BLOCK], 0);
            let end = numbers.len().min(done + new.len());
            for (&number, key) in numbers[done..end].iter().zip(&mut keys[done..end]) {
                let Some(slot) = direct.get_mut(offset(number, base)) else {
                    break;
                };
                let is_new = *slot == EMPTY;
                *key = (*slot).min((words.len() + found) as u32);
                *slot = *key;
                new[found % BLOCK] = number.into();
                found += usize::from(is_new);
                done += 1;
            }
            words.extend_from_slice(&new[..found]);
            if done < end {
                self.choose_index(&numbers[done..]);
                break;
            }
        }
        done
    }

    fn insert_hashed<T: Number>(&mut self, numbers: &[T], keys: &mut [u32]) -> usize {
        for (start, keys) in (0..).step_by(BLOCK).zip(keys.chunks_mut(BLOCK)) {
            let block = numbers[start..start + keys.len()]
                .iter()
                .map(|&number| number.into());
            if self.table.outgrows_cache() {
                block
                    .clone()
                    .for_each(|number| self.table.prefetch_slot(number));
                block
                    .clone()
                    .for_each(|number| self.table.prefetch_word(number));
            }
            for (at, (number, key)) in (start..).zip(block.zip(keys)) {
                *key = match self.table.find(number) {
                    Some(key) => key,
                    None if self.table.is_full() && self.try_direct(&numbers[at..]) => return at,
                    None => self.table.push(number),
                };
            }
        }
        numbers.len()
    }

    #[cold]
    fn choose_index<T: Number>(&mut self, coming: &[T]) {
        if !self.try_direct(coming) {
            self.index = Index::Hashed;
            self.table.rebuild();
        }
    }

    /// Builds a direct index for the known and the `coming` numbers, if their range allows.
    #[cold]
    fn try_direct<T: Number>(&mut self, coming: &[T]) -> bool {
        let known = &self.table.words;
        let Some((min, max)) = extremes::integers(coming) else {
            return false;
        };
        let (low, high) = extremes::integers(known).unwrap_or((min.into(), max.into()));
        let (min, max) = (low.min(min.into()), high.max(max.into()));
        // Clearing the slots must not cost more than hashing would.
        let affordable = 128 * (known.len() + coming.len()) as u64;
        let range = max.abs_diff(min);
        if range >= MAX_RANGE.min(affordable) {
            return false;
        }
        // Room on both sides, more each time, so that drifting values rebuild it only a few times.
        self.widenings = (self.widenings + 1).min(4);
        let margin = (range >> (4 - self.widenings)).min(MAX_RANGE / 2) + 16;
        self.base = min.wrapping_sub_unsigned(margin);
        self.direct.clear();
        self.direct.resize((range + 2 * margin) as usize, EMPTY);
        for (key, number) in known.iter().enumerate() {
            self.direct[number.wrapping_sub(self.base) as usize] = key as u32;
        }
        self.index = Index::Direct;
        true
    }

    pub(super) fn clear(&mut self) {
        self.table.clear();
        (self.index, self.widenings) = (Index::Ascending, 0);
    }
}

#[inline(always)]
fn offset(number: impl Number, base: i64) -> usize {
    usize::try_from(number.into().wrapping_sub(base).cast_unsigned()).unwrap_or(usize::MAX)
}

/// Looks up sixteen numbers at a time until some are new, and returns how many were not.
#[inline(never)]
fn find_direct<T: Number>(direct: &[u32], base: i64, numbers: &[T], keys: &mut [u32]) -> usize {
    let mut done = 0;
    for (numbers, keys) in numbers
        .as_chunks::<16>()
        .0
        .iter()
        .zip(keys.as_chunks_mut::<16>().0)
    {
        prefetch(numbers, 512);
        prefetch(numbers, 512 + 8);
        let mut all = 0;
        for (&number, key) in numbers.iter().zip(keys) {
            let Some(&found) = direct.get(offset(number, base)) else {
                return done;
            };
            (*key, all) = (found, all | found);
        }
        if all == EMPTY {
            break;
        }
        done += 16;
    }
    done
}
