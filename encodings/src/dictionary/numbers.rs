use super::table::{EMPTY, Table};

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

    pub(super) fn insert(&mut self, numbers: &[i64], keys: &mut [u32]) {
        let mut done = 0;
        while done < numbers.len() {
            done += match self.direct.is_empty() {
                true => self.insert_hashed(&numbers[done..], &mut keys[done..]),
                false => self.insert_direct(&numbers[done..], &mut keys[done..]),
            };
        }
    }

    /// Stops where the index changes, and returns how many numbers it took.
    fn insert_direct(&mut self, numbers: &[i64], keys: &mut [u32]) -> usize {
        let (direct, base) = (self.direct.as_mut_slice(), self.base);
        for (done, (&number, key)) in numbers.iter().zip(keys).enumerate() {
            let offset = usize::try_from(number.wrapping_sub(base).cast_unsigned());
            let Some(slot) = offset.ok().and_then(|offset| direct.get_mut(offset)) else {
                if !self.try_direct(&numbers[done..]) {
                    self.direct.clear();
                    self.table.rebuild();
                }
                return done;
            };
            if *slot == EMPTY {
                *slot = self.table.words.len() as u32;
                self.table.words.push(number);
            }
            *key = *slot;
        }
        numbers.len()
    }

    fn insert_hashed(&mut self, numbers: &[i64], keys: &mut [u32]) -> usize {
        for (done, (&number, key)) in numbers.iter().zip(keys).enumerate() {
            *key = match self.table.find(number, |_| true) {
                Some(key) => key,
                None if self.table.is_full() && self.try_direct(&numbers[done..]) => return done,
                None => self.table.push(number),
            };
        }
        numbers.len()
    }

    /// Builds a direct index for the known and the `coming` numbers, if their range allows.
    #[cold]
    fn try_direct(&mut self, coming: &[i64]) -> bool {
        let known = &self.table.words;
        let extremes = [known, coming].map(crate::extremes::integers);
        let Some((min, max)) = extremes
            .into_iter()
            .flatten()
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        else {
            return false;
        };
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
