//! IEEE 754 total order, which tells the zeros apart and has a place for each NaN.

use parqodec::ValuesRef;
use parqodec::statistics::Order;

use super::sorting::with_stored;

/// A number that orders as the float of 2, 4 or 8 bytes does.
pub(super) fn rank(stored: &[u8]) -> i64 {
    let bits = (stored.iter()).fold(0, |bits: u64, &byte| bits >> 8 | u64::from(byte) << 56);
    (bits ^ (bits.cast_signed() >> 63).cast_unsigned() >> 1).cast_signed()
}

/// The least and the greatest rank of the numbers, and of the NaNs.
#[derive(Default)]
pub(super) struct TotalExtremes {
    numbers: Option<[i64; 2]>,
    nans: Option<[i64; 2]>,
}

fn widen(range: &mut Option<[i64; 2]>, [low, high]: [i64; 2]) {
    let [min, max] = range.get_or_insert([low, high]);
    (*min, *max) = (low.min(*min), high.max(*max));
}

impl TotalExtremes {
    pub(super) fn observe(&mut self, order: Order, values: ValuesRef<'_>) {
        let mut observe = |stored: &[u8], is_nan| {
            widen(
                if is_nan {
                    &mut self.nans
                } else {
                    &mut self.numbers
                },
                [rank(stored); 2],
            );
        };
        match values {
            ValuesRef::Float(values) => {
                (values.iter()).for_each(|n| observe(&n.to_le_bytes(), n.is_nan()))
            }
            ValuesRef::Double(values) => {
                (values.iter()).for_each(|n| observe(&n.to_le_bytes(), n.is_nan()))
            }
            _ => values.iter().for_each(|value| {
                with_stored(value, |stored| {
                    observe(stored, order.compare(stored, stored).is_none())
                });
            }),
        }
    }

    pub(super) fn include(&mut self, other: &Self) {
        other
            .numbers
            .into_iter()
            .for_each(|range| widen(&mut self.numbers, range));
        other
            .nans
            .into_iter()
            .for_each(|range| widen(&mut self.nans, range));
    }

    /// What the bounds must cover: the NaNs only if there is nothing else.
    pub(super) fn get(&self) -> Option<[i64; 2]> {
        self.numbers.or(self.nans)
    }
}
