use super::table::{EMPTY, Table, missing};
use crate::extremes;
use crate::kernels::with_simd;

/// The widest range that is indexed directly. Its slots take 1 MiB.
const MAX_RANGE: u64 = 1 << 18;

/// Gives keys to values of up to 64 bits: by a direct index while their range is narrow, and by
/// hashing otherwise.
#[derive(Clone, Debug, Default)]
pub(super) struct Numbers {
    table: Table<i64>,
    /// The key of `base + i`. While this is in use, the table's slots are stale.
    direct: Vec<u32>,
    base: i64,
    /// How often the direct index was built since the table last was.
    widenings: u32,
}

impl Numbers {
    /// Every distinct number, in the order of the keys.
    pub(super) fn distinct(&self) -> &[i64] {
        &self.table.words
    }

    pub(super) fn insert<T: Copy + Ord + Into<i64>>(&mut self, numbers: &[T], keys: &mut [u32]) {
        let mut done = 0;
        while done < numbers.len() {
            let (numbers, keys) = (&numbers[done..], &mut keys[done..]);
            done += match self.direct.is_empty() {
                true => self.insert_hashed(numbers, keys),
                false => self.insert_direct(numbers, keys),
            };
        }
    }

    /// Stops where the index changes, and returns how many numbers it took.
    fn insert_direct<T: Copy + Ord + Into<i64>>(
        &mut self,
        numbers: &[T],
        keys: &mut [u32],
    ) -> usize {
        let (direct, base, words) = (self.direct.as_mut_slice(), self.base, &mut self.table.words);
        let offset = |number: T| {
            usize::try_from(number.into().wrapping_sub(base).cast_unsigned()).unwrap_or(usize::MAX)
        };
        let mut done = 0;
        while done < numbers.len() {
            // Eight known numbers at a time, with one test for all of them.
            if let (Some(numbers), Some(keys)) = (
                numbers[done..].first_chunk::<8>(),
                keys[done..].first_chunk_mut::<8>(),
            ) {
                let mut all = 0;
                for (&number, key) in numbers.iter().zip(keys) {
                    *key = direct.get(offset(number)).copied().unwrap_or(EMPTY);
                    all |= *key;
                }
                if all != EMPTY {
                    done += 8;
                    continue;
                }
            }
            // New numbers come at random, so each is written down and kept only if it was new.
            let (mut new, mut found) = ([0; 64], 0);
            let end = numbers.len().min(done + new.len());
            for (&number, key) in numbers[done..end].iter().zip(&mut keys[done..end]) {
                let Some(slot) = direct.get_mut(offset(number)) else {
                    break;
                };
                let is_new = *slot == EMPTY;
                *key = (*slot).min((words.len() + found) as u32);
                *slot = *key;
                new[found % 64] = number.into();
                found += usize::from(is_new);
                done += 1;
            }
            words.extend_from_slice(&new[..found]);
            if done < end {
                if !self.try_direct(&numbers[done..]) {
                    self.direct.clear();
                    self.table.rebuild();
                }
                break;
            }
        }
        done
    }

    fn insert_hashed<T: Copy + Ord + Into<i64>>(
        &mut self,
        numbers: &[T],
        keys: &mut [u32],
    ) -> usize {
        for (start, keys) in (0..).step_by(64).zip(keys.chunks_mut(64)) {
            let rest = &numbers[start..];
            if !self
                .table
                .find_most(rest.iter().map(|&number| number.into()), keys)
            {
                continue;
            }
            for index in with_simd!(_ => missing(keys)) {
                let number = rest[index].into();
                keys[index] = match self.table.find(number, |_| true) {
                    Some(key) => key,
                    None if self.table.is_full() && self.try_direct(&rest[index..]) => {
                        return start + index;
                    }
                    None => self.table.push(number),
                };
            }
        }
        numbers.len()
    }

    /// Builds a direct index for the known and the `coming` numbers, if their range allows.
    #[cold]
    fn try_direct<T: Copy + Ord + Into<i64>>(&mut self, coming: &[T]) -> bool {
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
        true
    }

    pub(super) fn clear(&mut self) {
        self.table.clear();
        self.direct.clear();
        self.widenings = 0;
    }
}
