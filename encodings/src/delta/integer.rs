//! What differs between INT32 and INT64 deltas. Both are handled as unsigned bits, and all
//! arithmetic wraps at the width of the type.

use std::fmt::Debug;

use fearless_simd::Simd;

use crate::kernels::{self, STEP, Unpack, UnpackWords};

pub(crate) trait Integer: Copy + Debug + Default + Into<u64> {
    type Signed: Copy + Ord + Into<i64>;

    fn truncate(value: u64) -> Self;
    fn signed(self) -> Self::Signed;
    fn minus(self, other: Self) -> Self;
    fn sum<S: Simd>(simd: S, deltas: &[u32; STEP], min: Self, last: Self, out: &mut [Self; STEP]);

    /// Decodes the step of deltas that starts at byte `at`.
    #[inline(always)]
    fn decode_step<S: Simd>(
        simd: S,
        (data, at): (&[u8], usize),
        width: u8,
        min_delta: Self,
        last: Self,
        out: &mut [Self; STEP],
    ) {
        if width <= 32 {
            let mut deltas = [0; STEP];
            UnpackWords::new(simd, width).step(data, at, &mut deltas);
            return Self::sum(simd, &deltas, min_delta, last, out);
        }
        // This serves INT32 too, for writers that computed its deltas in 64 bits.
        let mut last: u64 = last.into();
        for (index, out) in out.iter_mut().enumerate() {
            let delta = kernels::extract(data, 8 * at + index * usize::from(width), width);
            last = last.wrapping_add(delta.wrapping_add(min_delta.into()));
            *out = Self::truncate(last);
        }
    }
}

macro_rules! arithmetic {
    ($signed:ty) => {
        type Signed = $signed;

        #[inline(always)]
        fn truncate(value: u64) -> Self {
            value as _
        }

        #[inline(always)]
        fn signed(self) -> $signed {
            self.cast_signed()
        }

        #[inline(always)]
        fn minus(self, other: Self) -> Self {
            self.wrapping_sub(other)
        }
    };
}

impl Integer for u32 {
    arithmetic!(i32);

    #[inline(always)]
    fn sum<S: Simd>(simd: S, deltas: &[u32; STEP], min: u32, last: u32, out: &mut [u32; STEP]) {
        kernels::prefix_sum_32(simd, deltas, min, last, out);
    }
}

impl Integer for u64 {
    arithmetic!(i64);

    #[inline(always)]
    fn sum<S: Simd>(_: S, deltas: &[u32; STEP], min: u64, last: u64, out: &mut [u64; STEP]) {
        kernels::prefix_sum_64(deltas, min, last, out);
    }
}
