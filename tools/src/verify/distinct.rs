//! Counts distinct values, which is done only where a count is stated.

use parqodec::ValuesRef;
use parqodec::encodings::dictionary::Builder;
use parqodec::schema::Column;

/// The bytes of values beyond which counting stops.
const MOST_BYTES: usize = 16 << 20;

pub(super) struct Distinct {
    seen: Builder,
    keys: Vec<u32>,
    /// Whether counting has stopped, so that there may be more.
    pub(super) is_cut_short: bool,
}

impl Distinct {
    pub(super) fn new(column: &Column) -> Box<Self> {
        Box::new(Self {
            seen: Builder::new(parqodec::mapping::value_type(column)),
            keys: Vec::new(),
            is_cut_short: false,
        })
    }

    pub(super) fn observe(&mut self, values: ValuesRef<'_>) {
        self.keys.clear();
        self.is_cut_short = self.is_cut_short
            || self.seen.entries().memory_size() > MOST_BYTES
            || self.seen.insert(values, &mut self.keys).is_err();
    }

    /// Floats are distinct if their bits are.
    pub(super) fn count(&self) -> u64 {
        self.seen.entries().len() as u64
    }
}
