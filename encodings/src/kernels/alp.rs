//! ALP's conversions between floats and bit-packed integers.
//!
//! The encoder keeps its integers in floats until they are packed. It only rounds, multiplies and
//! compares them, and lets no NaN reach a minimum or a conversion, so all levels agree.

use bytemuck::Pod;
use fearless_simd::{Simd, SimdFloatElement, prelude::*};
use fearless_simd::{f32x8, f64x4, f64x8, i32x8, i64x4, u32x4, u32x8, u64x4};

use super::{STEP, Unpack, UnpackWords, load_padded, pack, pack_wide, prefetch, window};

/// A double from here to twice this is an integer, whose low bits are those of its fraction.
const MAGIC: f64 = (1_u64 << 52) as f64;

/// A float stands for `integer * 10^factor * 10^-exponent`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scale {
    pub(crate) exponent: u8,
    pub(crate) factor: u8,
}

/// How a vector's floats are stored: each integer as `width` bits above `reference`. FLOAT uses
/// only the low 32 bits of that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Frame {
    pub(crate) scale: Scale,
    pub(crate) reference: i64,
    pub(crate) width: u8,
}

/// What differs between FLOAT and DOUBLE.
pub(crate) trait Float: SimdFloatElement + Pod {
    /// Eight lanes, whose mask is a byte.
    type Vector<S: Simd>: SimdFloat<S, Element = Self>;

    /// Ten to the power of each exponent that is allowed, and of its negative.
    const POWERS: &[(Self, Self)];
    /// The magnitude of the lowest integer.
    const LIMIT: Self;
    const NAN: Self;

    fn integer(self) -> i64;

    /// Appends the `count` floats that are packed at the start of `data`.
    fn unpack<S: Simd>(simd: S, data: &[u8], frame: Frame, count: usize, out: &mut Vec<Self>);

    /// Packs how far `integers` are above `min`, and may scribble as [`pack`] does.
    fn pack<S: Simd>(simd: S, integers: &[Self; STEP], min: Self, width: u8, out: &mut [u8]);
}

impl Scale {
    /// The two multiplications that the specification prescribes.
    #[inline(always)]
    fn multipliers<T: Float>(self) -> [T; 2] {
        [
            T::POWERS[usize::from(self.factor)].0,
            T::POWERS[usize::from(self.exponent)].1,
        ]
    }
}

/// The integers nearest to `values * power`, and which of them decode to the very same bits.
#[inline(always)]
fn round<S: Simd, T: Float>(
    values: T::Vector<S>,
    power: T,
    [up, down]: [T; 2],
) -> (T::Vector<S>, <T::Vector<S> as SimdBase<S>>::Mask) {
    // Adding zero turns -0, which no integer is, into +0.
    let integers = (values * power).round_ties_even() + T::default();
    let same = (integers * up * down).to_bits().simd_eq(values.to_bits());
    (integers, same & integers.abs().simd_lt(T::LIMIT))
}

/// Turns `values` into `integers`, sets the bits of `exact` for those that decode to their value,
/// and returns their least and greatest. The first of them stands in for the others.
///
/// If there is none, it returns `None` and writes nothing.
#[inline(always)]
pub(crate) fn scale_floats<S: Simd, T: Float>(
    simd: S,
    values: &[[T; 8]],
    scale: Scale,
    integers: &mut [[T; 8]],
    exact: &mut [u8],
) -> Option<(T, T)> {
    let power = T::POWERS[usize::from(scale.exponent - scale.factor)].0;
    let (multipliers, mut rest) = (scale.multipliers(), values.iter());
    let first = loop {
        let values = T::Vector::<S>::from_slice(simd, rest.next()?);
        let (rounded, mask) = round::<S, T>(values, power, multipliers);
        if mask.any_true() {
            break T::Vector::<S>::splat(
                simd,
                rounded[mask.to_bitmask().trailing_zeros() as usize],
            );
        }
    };
    let (mut min, mut max) = (first, first);
    for ((values, integers), exact) in values.iter().zip(integers).zip(exact) {
        let values = T::Vector::<S>::from_slice(simd, values);
        let (rounded, mask) = round::<S, T>(values, power, multipliers);
        let kept = mask.select(rounded, first);
        kept.store_slice(integers);
        (min, max, *exact) = (min.min(kept), max.max(kept), mask.to_bitmask() as u8);
    }
    Some((min.reduce_min(), max.reduce_max()))
}

/// Appends `count` floats, which `fill` makes a step at a time from the bytes at some offset.
#[inline(always)]
fn append_steps<T: Float>(
    width: u8,
    count: usize,
    out: &mut Vec<T>,
    fill: impl Fn(usize, &mut [T; STEP]),
) {
    out.reserve(count);
    for index in 0..count.div_ceil(STEP) {
        let mut step = [T::default(); STEP];
        fill(index * STEP / 8 * usize::from(width), &mut step);
        match count - index * STEP {
            STEP.. => out.extend_from_slice(&step),
            // The copy keeps whole steps in registers.
            left => out.extend_from_slice(&{ step }[..left]),
        }
    }
}

/// As [`append_steps`] for widths up to 32, where `convert` makes eight floats of their deltas.
#[inline(always)]
fn append_words<S: Simd, T: Float>(
    simd: S,
    data: &[u8],
    width: u8,
    count: usize,
    out: &mut Vec<T>,
    convert: impl Fn(u32x8<S>, &mut [T]),
) {
    let unpacker = UnpackWords::new(simd, width);
    append_steps(
        width,
        count,
        out,
        #[inline(always)]
        |at, step| {
            let mut deltas = [0; STEP];
            unpacker.step(data, at, &mut deltas);
            for at in [0, 8, 16, 24] {
                convert(
                    u32x8::from_slice(simd, &deltas[at..at + 8]),
                    &mut step[at..at + 8],
                );
            }
        },
    );
}

macro_rules! powers {
    ($($up:literal $down:literal)*) => { &[$(($up, $down)),*] };
}

impl Float for f32 {
    type Vector<S: Simd> = f32x8<S>;

    const POWERS: &[(f32, f32)] = powers!(
        1e0 1e-0 1e1 1e-1 1e2 1e-2 1e3 1e-3 1e4 1e-4 1e5 1e-5 1e6 1e-6 1e7 1e-7 1e8 1e-8 1e9 1e-9
        1e10 1e-10
    );
    const LIMIT: f32 = -(i32::MIN as f32);
    const NAN: f32 = f32::NAN;

    #[inline(always)]
    fn integer(self) -> i64 {
        self as i64
    }

    #[inline(always)]
    fn unpack<S: Simd>(simd: S, data: &[u8], frame: Frame, count: usize, out: &mut Vec<f32>) {
        let [up, down] = frame.scale.multipliers::<f32>();
        append_words(
            simd,
            data,
            frame.width,
            count,
            out,
            #[inline(always)]
            |deltas, out| {
                let integers = (deltas + frame.reference as u32).bitcast::<i32x8<S>>();
                (integers.to_float::<f32x8<S>>() * up * down).store_slice(out);
            },
        );
    }

    #[inline(always)]
    fn pack<S: Simd>(simd: S, integers: &[f32; STEP], min: f32, width: u8, out: &mut [u8]) {
        let mut deltas = [0; STEP];
        for at in [0, 8, 16, 24] {
            let integers: i32x8<S> = f32x8::from_slice(simd, &integers[at..at + 8]).to_int();
            ((integers - min as i32).bitcast::<u32x8<S>>()).store_slice(&mut deltas[at..at + 8]);
        }
        pack(simd, &deltas, width, out);
    }
}

impl Float for f64 {
    type Vector<S: Simd> = f64x8<S>;

    const POWERS: &[(f64, f64)] = powers!(
        1e0 1e-0 1e1 1e-1 1e2 1e-2 1e3 1e-3 1e4 1e-4 1e5 1e-5 1e6 1e-6 1e7 1e-7 1e8 1e-8 1e9 1e-9
        1e10 1e-10 1e11 1e-11 1e12 1e-12 1e13 1e-13 1e14 1e-14 1e15 1e-15 1e16 1e-16 1e17 1e-17
        1e18 1e-18
    );
    const LIMIT: f64 = -(i64::MIN as f64);
    const NAN: f64 = f64::NAN;

    #[inline(always)]
    fn integer(self) -> i64 {
        self as i64
    }

    #[inline(always)]
    fn unpack<S: Simd>(simd: S, data: &[u8], frame: Frame, count: usize, out: &mut Vec<f64>) {
        let [up, down] = frame.scale.multipliers::<f64>();
        if frame.width <= 32 && frame.reference.unsigned_abs() < 1 << 52 {
            // Few instruction sets convert 64-bit integers. A delta under the top half of `MAGIC`
            // needs no conversion, and these sums are exact.
            let top = u32x4::splat(simd, (MAGIC.to_bits() >> 32) as u32);
            let base = frame.reference as f64 - MAGIC;
            return append_words(
                simd,
                data,
                frame.width,
                count,
                out,
                #[inline(always)]
                |deltas, out| {
                    let (low, high) = deltas.split();
                    for (at, deltas) in [(0, low), (4, high)] {
                        let biased: f64x4<S> =
                            deltas.zip_low(top).combine(deltas.zip_high(top)).bitcast();
                        ((biased + base) * up * down).store_slice(&mut out[at..at + 4]);
                    }
                },
            );
        }
        let unpacker = UnpackLongs::new(simd, frame.width);
        let end = count / 8 * unpacker.width;
        append_steps(
            frame.width,
            count,
            out,
            #[inline(always)]
            |at, step| {
                for group in 0..STEP / 8 {
                    let at = at + group * unpacker.width;
                    // Wide integers tend to be followed by many exceptions.
                    prefetch(data, end + at);
                    let deltas = unpacker.eight(data, at);
                    for half in [0, 1] {
                        let integers = deltas[half].bitcast::<i64x4<S>>() + frame.reference;
                        let floats = integers.to_float::<f64x4<S>>() * up * down;
                        floats.store_slice(&mut step[8 * group + 4 * half..][..4]);
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn pack<S: Simd>(simd: S, integers: &[f64; STEP], min: f64, width: u8, out: &mut [u8]) {
        if width > 32 {
            let mut deltas = [0; STEP];
            for (integers, deltas) in integers.chunks_exact(4).zip(deltas.chunks_exact_mut(4)) {
                let integers: i64x4<S> = f64x4::from_slice(simd, integers).to_int();
                ((integers - min as i64).bitcast::<u64x4<S>>()).store_slice(deltas);
            }
            return pack_wide(&deltas, width, out);
        }
        let mut deltas = [0; STEP];
        for at in [0, 8, 16, 24] {
            let low = f64x4::from_slice(simd, &integers[at..at + 4]) - min + MAGIC;
            let high = f64x4::from_slice(simd, &integers[at + 4..at + 8]) - min + MAGIC;
            (low.to_bits().narrow(high.to_bits())).store_slice(&mut deltas[at..at + 8]);
        }
        pack(simd, &deltas, width, out);
    }
}

/// Unpacks widths up to 64. Each lane is loaded from the byte in which its value starts.
struct UnpackLongs<S: Simd> {
    shifts: [u64x4<S>; 2],
    mask: u64x4<S>,
    width: usize,
}

impl<S: Simd> UnpackLongs<S> {
    #[inline(always)]
    fn new(simd: S, width: u8) -> Self {
        let bits = u64x4::simd_from(simd, [0, 1, 2, 3].map(|lane| lane * u64::from(width)));
        Self {
            shifts: [bits & 7, (bits + 4 * u64::from(width)) & 7],
            mask: u64x4::splat(simd, u64::MAX.unbounded_shr(64 - u32::from(width))),
            width: width.into(),
        }
    }

    /// The values that start at byte `at`. Bytes past the end of `data` read as zeros.
    #[inline(always)]
    fn eight(&self, data: &[u8], at: usize) -> [u64x4<S>; 2] {
        let padded: [u8; 72];
        let bytes = match window(data, at) {
            Some(bytes) => bytes,
            None => {
                padded = load_padded(data, at);
                &padded
            }
        };
        let mut halves = [self.mask; 2];
        for half in [0, 1] {
            let mut values = self.load(bytes, 4 * half, 0) >> self.shifts[half];
            if self.width > 57 {
                // A value can now straddle nine bytes.
                let rest = u64x4::splat(self.mask.simd, 8) - self.shifts[half];
                values |= self.load(bytes, 4 * half, 1) << rest;
            }
            halves[half] &= values;
        }
        halves
    }

    /// Eight bytes for each of four values from `first` on, starting `late` bytes into the value.
    #[inline(always)]
    fn load(&self, bytes: &[u8; 72], first: usize, late: usize) -> u64x4<S> {
        let mut lanes = [0; 4];
        for (index, lane) in lanes.iter_mut().enumerate() {
            let at = (first + index) * self.width.min(64) / 8 + late;
            *lane = bytemuck::pod_read_unaligned(&bytes[at..at + 8]);
        }
        lanes.simd_into(self.mask.simd)
    }
}
