//! A chunk's dictionary, and whether it is worth having.

use crate::encodings::{ValueType, dictionary, extremes, hybrid, levels};
use crate::statistics::{Extremes, Order};
use crate::{Result, Values, ValuesRef};

/// What other writers allow. Lookups in a larger dictionary miss the cache, so it has to earn that.
const USUAL_SIZE: usize = 1 << 20;

#[derive(Debug)]
pub(super) struct Dictionary {
    builder: dictionary::Builder,
    /// The keys of the page being filled.
    pub(super) keys: Vec<u32>,
    /// The PLAIN size of the entries.
    pub(super) size: usize,
    /// The values so far: their number, and their PLAIN size.
    values: usize,
    pub(super) plain_size: usize,
    /// What the latest values took with the dictionary, and would have taken PLAIN.
    recent: (usize, usize),
    /// A mark for each entry. All are clear between pages.
    marks: Vec<u8>,
}

impl Dictionary {
    pub(super) fn new(value_type: ValueType) -> Self {
        Self {
            builder: dictionary::Builder::new(value_type),
            keys: Vec::new(),
            size: 0,
            values: 0,
            plain_size: 0,
            recent: (0, 0),
            marks: Vec::new(),
        }
    }

    pub(super) fn entries(&self) -> &Values {
        self.builder.entries()
    }

    /// The values of the page being filled.
    pub(super) fn page(&self) -> ValuesRef<'_> {
        let (keys, entries) = (&self.keys, self.entries());
        ValuesRef::Dictionary { keys, entries }
    }

    /// Adds `values` to the page, and returns the entries that are new.
    pub(super) fn insert(
        &mut self,
        values: ValuesRef<'_>,
        plain_size: usize,
    ) -> Result<ValuesRef<'_>> {
        let known = self.entries().len();
        self.builder.insert(values, &mut self.keys)?;
        let key_size = self.size_of_keys(values.len());
        let entries = self.builder.entries().as_ref();
        let new = entries.slice(known..entries.len()).unwrap_or(entries);
        let added = new.plain_size();
        if self.recent.1 > USUAL_SIZE / 4 {
            self.recent = (self.recent.0 / 2, self.recent.1 / 2);
        }
        self.recent = (self.recent.0 + added + key_size, self.recent.1 + plain_size);
        self.size += added;
        self.values += values.len();
        self.plain_size += plain_size;
        Ok(new)
    }

    /// The size of `count` keys when bit-packed.
    pub(super) fn size_of_keys(&self, count: usize) -> usize {
        let width = hybrid::bit_width(self.entries().len().saturating_sub(1) as u32);
        (count * usize::from(width)).div_ceil(8)
    }

    /// Whether it is smaller than PLAIN values so far, with the header of its page.
    pub(super) fn pays(&self) -> bool {
        self.size + self.size_of_keys(self.values) + 24 < self.plain_size
    }

    pub(super) fn has_outgrown_its_use(&self) -> bool {
        let is_bytes = self.entries().value_type() == ValueType::ByteArray;
        self.size >= USUAL_SIZE && !(is_bytes && 5 * self.recent.0 < 4 * self.recent.1)
    }

    /// Judges from the first page whether the column has too many distinct values.
    pub(super) fn is_hopeless(&self) -> bool {
        let entry_size = self.size as f64 / self.entries().len().max(1) as f64;
        !self.pays()
            && self.size as f64 + unseen(self.occurrences()) * entry_size > 1.5 * USUAL_SIZE as f64
    }

    /// How many entries the first page has once, and how many twice.
    fn occurrences(&self) -> [f64; 2] {
        let mut counts = vec![0_u8; self.entries().len()];
        for &key in &self.keys {
            counts[key as usize] = counts[key as usize].saturating_add(1);
        }
        [1, 2].map(|times| levels::count(&counts, times) as f64)
    }

    /// The entries to expect after `pages` pages like the first.
    pub(super) fn forecast_entries(&self, pages: f64) -> f64 {
        let (known, [once, twice]) = (self.entries().len() as f64, self.occurrences());
        // Equally likely values would come more than twice about this often.
        let (frequent, by_chance) = (
            self.keys.len() as f64 - once - 2.0 * twice,
            2.0 * twice * twice / once.max(1.0),
        );
        let if_random = if frequent > 4.0 * by_chance + 10.0 {
            // Skewed values have a long tail, and grow as a power (Heaps' law).
            known * (pages.powf(once / known) - 1.0)
        } else {
            let unseen = unseen([once, twice]);
            unseen * (1.0 - (-(pages - 1.0) * once / unseen.max(1.0)).exp())
        };
        // Sorted and clustered values look used up to those estimates, but keep coming. Keys are
        // given in order, so the greatest in the first half counts the entries at that point.
        let first_half = &self.keys[..self.keys.len() / 2];
        let early = extremes::integers(first_half).map_or(1.0, |keys| f64::from(keys.1) + 1.0);
        let decay = ((known - early) / early).clamp(0.0, 0.999);
        let if_trending =
            (known - early) * decay * (1.0 - decay.powf(2.0 * (pages - 1.0))) / (1.0 - decay);
        known + if_random.max(if_trending)
    }

    /// Adds the page's values to `extremes`, looking at each entry once.
    pub(super) fn observe_page(&mut self, order: Order, extremes: &mut Extremes) -> Result<()> {
        let (keys, entries) = (&self.distinct_keys(), self.entries());
        if let ValuesRef::ByteArray(entries) = entries.as_ref() {
            extremes.observe(
                order,
                ValuesRef::ByteArray(entries.select(keys, &mut Vec::new())?),
            );
        } else {
            let mut values = Values::new(entries.value_type());
            values.extend(ValuesRef::Dictionary { keys, entries })?;
            extremes.observe(order, values.as_ref());
        }
        Ok(())
    }

    fn distinct_keys(&mut self) -> Vec<u32> {
        let entries = self.builder.entries().len();
        self.marks.resize(entries, 0);
        let (marks, mut found) = (self.marks.as_mut_slice(), 0);
        // Each candidate is written, and kept by moving on, so that no branch depends on the data.
        let mut distinct = vec![0; self.keys.len().min(entries) + 1];
        if entries <= self.keys.len() {
            for block in self.keys.chunks(entries.max(64).saturating_mul(16)) {
                block.iter().for_each(|&key| marks[key as usize] = 1);
                if !marks.contains(&0) {
                    break;
                }
            }
            for (key, mark) in (0..).zip(&mut *marks) {
                distinct[found] = key;
                found += usize::from(std::mem::take(mark));
            }
        } else {
            for &key in &self.keys {
                distinct[found] = key;
                found += usize::from(std::mem::replace(&mut marks[key as usize], 1) ^ 1);
            }
            distinct[..found]
                .iter()
                .for_each(|&key| marks[key as usize] = 0);
        }
        distinct.truncate(found);
        distinct
    }

    pub(super) fn clear(&mut self) {
        self.builder.clear();
        self.keys.clear();
        (self.size, self.values, self.plain_size, self.recent) = (0, 0, 0, (0, 0));
    }
}

/// At least about how many values a sample lacks, from those that it has once and twice (Chao's
/// estimator).
fn unseen([once, twice]: [f64; 2]) -> f64 {
    once * (once - 1.0) / (2.0 * (twice + 1.0))
}
