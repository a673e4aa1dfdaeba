//! What one scale makes of some values.

use bytemuck::cast_slice_mut;

use crate::kernels::{self, Float, Frame, Scale, with_simd};

/// The values in a vector that we write, as the specification recommends.
pub(super) const VECTOR: usize = 1024;

/// `count` values, padded to groups of eight with NaN.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a, T> {
    pub(super) groups: &'a [[T; 8]],
    pub(super) count: usize,
}

impl<T: Float> Sample<'_, T> {
    /// Value `index` of a sequence that spreads evenly and, unlike a stride, follows no period.
    pub(super) fn pick(self, index: usize) -> T {
        let fraction = (index as u32).wrapping_mul(0x9e37_79b9);
        self.groups.as_flattened()[((u64::from(fraction) * self.count as u64) >> 32) as usize]
    }

    /// Whether at least half of the integers of `scale` seem to end in a zero.
    pub(super) fn has_spare_digit(self, scale: Scale) -> bool {
        let digits = usize::from(scale.exponent - scale.factor);
        // Doubling, truncating and halving upward rounds without a call.
        let doubled = |index| (self.pick(index) * T::POWERS[digits].0 * T::from(2_u8)).integer();
        let (mut nonzero, mut spare) = (0, 0);
        for integer in (0..16).map(|index| doubled(index).unsigned_abs().div_ceil(2)) {
            nonzero += u32::from(integer != 0);
            spare += u32::from(integer != 0 && integer.is_multiple_of(10));
        }
        digits > 0 && spare > 0 && 2 * spare >= nonzero
    }
}

/// A sample, encoded but for the packing.
pub(super) struct Trial<T> {
    pub(super) frame: Frame,
    pub(super) exceptions: usize,
    /// The size without the header.
    pub(super) bits: usize,
    /// Unless all values are exceptions: their integers, the least, and a bit for each that is none.
    pub(super) integers: Vec<T>,
    pub(super) min: T,
    pub(super) exact: [u64; VECTOR / 64],
}

impl<T: Float> Trial<T> {
    /// Has room for samples of `count` values.
    pub(super) fn new(count: usize) -> Self {
        Self {
            frame: Frame::default(),
            exceptions: 0,
            bits: 0,
            integers: vec![T::default(); count.next_multiple_of(8)],
            min: T::default(),
            exact: [0; _],
        }
    }

    pub(super) fn run(&mut self, sample: Sample<'_, T>, scale: Scale) {
        let exception_bits = 8 * size_of::<T>() + 16;
        self.frame = Frame {
            scale,
            ..Frame::default()
        };
        (self.exceptions, self.bits) = (sample.count, sample.count * exception_bits);

        let words = &mut self.exact[..sample.count.div_ceil(64)];
        words[words.len() - 1] = 0;
        let (integers, exact) = (self.integers.as_chunks_mut().0, cast_slice_mut(words));
        let range =
            with_simd!(simd => kernels::scale_floats(simd, sample.groups, scale, integers, exact));
        let Some((min, max)) = range else { return };
        let stored: u32 = words.iter().map(|word| word.count_ones()).sum();
        let (reference, exceptions) = (min.integer(), sample.count - stored as usize);
        let width = (u64::BITS - max.integer().abs_diff(reference).leading_zeros()) as u8;
        let bits = sample.count * usize::from(width) + exceptions * exception_bits;
        // If few values have an integer, they too are cheaper as exceptions.
        if bits < self.bits {
            self.frame = Frame {
                scale,
                reference,
                width,
            };
            (self.exceptions, self.bits, self.min) = (exceptions, bits, min);
        }
    }
}
