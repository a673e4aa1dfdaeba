//! The least and the greatest of many values, for statistics.
//!
//! ```
//! use parqodec_encodings::extremes;
//!
//! assert_eq!(extremes::integers(&[3_i32, -1, 2]), Some((-1, 3)));
//! assert_eq!(extremes::floats(&[0.5, f64::NAN, -2.0]), (Some((-2.0, 0.5)), 1));
//! ```

use fearless_simd::Simd;

use crate::kernels::{self, with_simd};
use crate::{ByteArraysRef, FixedArraysRef, View};

/// The extremes of integers, or of anything else that is cheap to compare.
pub fn integers<T: Copy + Ord>(values: &[T]) -> Option<(T, T)> {
    with_simd!(_ => by_key(values, |value| value))
}

/// The compiler vectorises this for the caller's level.
#[inline(always)]
fn by_key<T: Copy, K: Copy + Ord>(values: &[T], key: impl Fn(T) -> K) -> Option<(K, K)> {
    let mut min = key(*values.first()?);
    let mut max = min;
    for &value in values {
        min = min.min(key(value));
        max = max.max(key(value));
    }
    Some((min, max))
}

/// The extremes of the values that are not NaN, and the number of NaNs. The two zeros are equal.
pub fn floats<T: Copy + PartialOrd>(values: &[T]) -> (Option<(T, T)>, usize) {
    let Some(&first) = values.iter().find(|&&value| !is_nan(value)) else {
        return (None, values.len());
    };
    let (extremes, nans) = with_simd!(_ => floats_from(first, values));
    (Some(extremes), nans)
}

#[inline(always)]
fn is_nan<T: Copy + PartialOrd>(value: T) -> bool {
    value.partial_cmp(&value).is_none()
}

#[inline(always)]
fn floats_from<T: Copy + PartialOrd>(first: T, values: &[T]) -> ((T, T), usize) {
    // The compiler does not reorder float comparisons, so the lanes are spelt out.
    const LANES: usize = 16;
    let (mut mins, mut maxes) = ([first; LANES], [first; LANES]);
    let (vectors, tail) = values.as_chunks::<LANES>();
    let mut last = [first; LANES];
    last[..tail.len()].copy_from_slice(tail);
    for vectors in [vectors, &[last]] {
        for vector in vectors {
            for lane in 0..LANES {
                let value = vector[lane];
                mins[lane] = if value < mins[lane] {
                    value
                } else {
                    mins[lane]
                };
                maxes[lane] = if value > maxes[lane] {
                    value
                } else {
                    maxes[lane]
                };
            }
        }
    }
    let min = mins
        .into_iter()
        .fold(first, |min, lane| if lane < min { lane } else { min });
    let max = maxes
        .into_iter()
        .fold(first, |max, lane| if lane > max { lane } else { max });
    let mut nans = 0;
    for block in values.chunks(1 << 16) {
        let mut count = 0_u32;
        for &value in block {
            count += u32::from(is_nan(value));
        }
        nans += count as usize;
    }
    ((min, max), nans)
}

/// The extremes in unsigned byte-wise order.
pub fn byte_arrays(values: ByteArraysRef<'_>) -> Option<(&[u8], &[u8])> {
    with_simd!(simd => byte_arrays_with(simd, values))
}

#[inline(always)]
fn byte_arrays_with<S: Simd>(simd: S, values: ByteArraysRef<'_>) -> Option<(&[u8], &[u8])> {
    let views = values.views();
    let prefix = |view: View| u32::from_be_bytes(view.prefix());
    let (low, high) = by_key(views, prefix)?;
    if low == high {
        return alike_byte_arrays(simd, values);
    }
    // Only values with an extreme prefix need their bytes compared.
    let first_with = |wanted| views.iter().find(|&&view| prefix(view) == wanted);
    let (mut min, mut max) = (first_with(low)?, first_with(high)?);
    // The least of prefix 0 is usually the empty value, and then nothing can be less.
    let mut low = Some(low).filter(|_| !min.is_empty());
    for view in views {
        if prefix(*view) == high && is_less(simd, values, max, view) {
            max = view;
        } else if Some(prefix(*view)) == low && is_less(simd, values, view, min) {
            min = view;
            low = low.filter(|_| !min.is_empty());
        }
    }
    Some((values.bytes(min), values.bytes(max)))
}

/// For values that all start alike, as URLs and paths do. Sixteen bytes rule out most of them.
#[inline(always)]
fn alike_byte_arrays<S: Simd>(simd: S, values: ByteArraysRef<'_>) -> Option<(&[u8], &[u8])> {
    let head = |view: &View| match view.is_inline() {
        true => (view.to_bits() >> 32).swap_bytes(),
        false => {
            let bytes = u128::from_be_bytes(kernels::load_padded(values.padded(view), 0));
            bytes & u128::MAX << (8 * 16_usize.saturating_sub(view.len()))
        }
    };
    let (first, rest) = values.views().split_first()?;
    let (mut min, mut max) = ((head(first), first), (head(first), first));
    for view in rest {
        let head = head(view);
        if head > max.0 || head == max.0 && is_less(simd, values, max.1, view) {
            max = (head, view);
        } else if head < min.0 || head == min.0 && is_less(simd, values, view, min.1) {
            min = (head, view);
        }
    }
    Some((values.bytes(min.1), values.bytes(max.1)))
}

#[inline(always)]
fn is_less<'a, S: Simd>(simd: S, values: ByteArraysRef<'a>, a: &'a View, b: &'a View) -> bool {
    if a.is_inline() && b.is_inline() {
        // The padded bytes first, and then the length.
        let key = |view: &View| (view.to_bits() >> 32).swap_bytes() | view.len() as u128;
        return key(a) < key(b);
    }
    if a == b {
        return false;
    }
    let (a_bytes, b_bytes) = (values.padded(a), values.padded(b));
    let shorter = a.len().min(b.len());
    match kernels::common_prefix(simd, a_bytes, b_bytes, shorter) {
        shared if shared == shorter => a.len() < b.len(),
        shared => a_bytes[shared] < b_bytes[shared],
    }
}

/// The extremes in byte-wise order: as big-endian two's complement if `signed`, else unsigned.
pub fn fixed_arrays(values: FixedArraysRef<'_>, signed: bool) -> Option<(&[u8], &[u8])> {
    let width = values.width();
    // Flipping the top bit puts the negative numbers last, as the unsigned order does.
    let (min, max) = match (width, if signed { 0 } else { 0x80 }) {
        (..=8, flip) => positions(values, |bytes| {
            (i64::from_be_bytes(bytes) ^ i64::from(flip) << 56) >> (64 - 8 * width)
        }),
        (9..=16, flip) => {
            let kept = u128::MAX << (128 - 8 * width);
            positions(values, |bytes| {
                ((u128::from_be_bytes(bytes) ^ u128::from(flip) << 120) & kept).cast_signed()
            })
        }
        (_, flip) => {
            let key = |value: &&[u8]| (value[0] ^ flip).cast_signed();
            let order = |a: &&[u8], b: &&[u8]| key(a).cmp(&key(b)).then_with(|| a.cmp(b));
            return values.iter().min_by(order).zip(values.iter().max_by(order));
        }
    }?;
    values.get(min).zip(values.get(max))
}

/// Where the extremes are, by a key made of the `N` bytes from each value's start.
#[inline(always)]
fn positions<const N: usize, K: Copy + Ord>(
    values: FixedArraysRef<'_>,
    key: impl Fn([u8; N]) -> K,
) -> Option<(usize, usize)> {
    let key = |index| key(kernels::load_padded(values.padded, index * values.width()));
    let first = (!values.is_empty()).then(|| (0, key(0)))?;
    let (mut min, mut max) = (first, first);
    for (index, key) in (1..values.len()).map(|index| (index, key(index))) {
        if key < min.1 || key > max.1 {
            *(if key < min.1 { &mut min } else { &mut max }) = (index, key);
        }
    }
    Some((min.0, max.0))
}
