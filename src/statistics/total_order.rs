//! IEEE 754 total order, which tells the zeros apart and has a place for each NaN.

use std::cmp::Ordering;

use super::Order;
use crate::ValuesRef;

/// Compares two floats of 2, 4 or 8 little-endian bytes in IEEE 754 total order.
pub fn total_cmp(a: &[u8], b: &[u8]) -> Ordering {
    rank(left_aligned(a)).cmp(&rank(left_aligned(b)))
}

fn left_aligned(stored: &[u8]) -> u64 {
    (stored.iter()).fold(0, |bits, &byte| bits >> 8 | u64::from(byte) << 56)
}

/// A number that orders as the float in the top bits does.
fn rank(bits: u64) -> i64 {
    flip(bits).cast_signed()
}

/// Reverses the order of the negative floats, or restores it.
fn flip(bits: u64) -> u64 {
    bits ^ (bits.cast_signed() >> 63).cast_unsigned() >> 1
}

/// The bounds of floats under `IEEE_754_TOTAL_ORDER`.
///
/// ```
/// use parqodec::statistics::TotalExtremes;
///
/// let mut extremes = TotalExtremes::default();
/// extremes.observe((&[0.0_f32, f32::NAN, 2.0]).into());
/// assert_eq!(extremes.get(), Some([0_f32, 2.0].map(|end| end.to_le_bytes().to_vec())));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct TotalExtremes {
    /// The least and the greatest rank of the numbers, and of the NaNs.
    numbers: Option<[i64; 2]>,
    nans: Option<[i64; 2]>,
    /// The bytes of a value.
    width: usize,
}

fn widen(range: &mut Option<[i64; 2]>, other: Option<[i64; 2]>) {
    if let Some([low, high]) = other {
        let [min, max] = range.get_or_insert([low, high]);
        (*min, *max) = (low.min(*min), high.max(*max));
    }
}

impl TotalExtremes {
    /// Takes in FLOAT, DOUBLE or FLOAT16 `values`, which must not be keys.
    pub fn observe(&mut self, values: ValuesRef<'_>) {
        match values {
            ValuesRef::Float(values) => {
                let bits = |float: &f32| u64::from(float.to_bits()) << 32;
                self.observe_bits(4, values.iter().map(|float| (bits(float), float.is_nan())));
            }
            ValuesRef::Double(values) => {
                let floats = values.iter().map(|float| (float.to_bits(), float.is_nan()));
                self.observe_bits(8, floats);
            }
            ValuesRef::Fixed(values) if values.width() == 2 => {
                let is_nan = |half| Order::Float16.compare(half, half).is_none();
                let halves = values.iter().map(|half| (left_aligned(half), is_nan(half)));
                self.observe_bits(2, halves);
            }
            _ => {}
        }
    }

    fn observe_bits(&mut self, width: usize, floats: impl Iterator<Item = (u64, bool)>) {
        let (mut min, mut max) = (i64::MAX, i64::MIN);
        for (bits, is_nan) in floats {
            match is_nan {
                true => widen(&mut self.nans, Some([rank(bits); 2])),
                false => (min, max) = (min.min(rank(bits)), max.max(rank(bits))),
            }
        }
        widen(&mut self.numbers, (min <= max).then_some([min, max]));
        self.width = width;
    }

    /// Takes in the extremes of other values.
    pub fn include(&mut self, other: &Self) {
        widen(&mut self.numbers, other.numbers);
        widen(&mut self.nans, other.nans);
        self.width = self.width.max(other.width);
    }

    /// The least and the greatest number as stored, or if there are only NaNs, those of the NaNs.
    pub fn get(&self) -> Option<[Vec<u8>; 2]> {
        let stored = |rank: i64| flip(rank.cast_unsigned()).to_le_bytes()[8 - self.width..].into();
        Some(self.numbers.or(self.nans)?.map(stored))
    }
}
