//! The least and the greatest of many values, for statistics.
//!
//! ```
//! use parqodec_encodings::extremes;
//!
//! assert_eq!(extremes::integers(&[3_i32, -1, 2]), Some((-1, 3)));
//! assert_eq!(extremes::floats(&[0.5, f64::NAN, -2.0]), (Some((-2.0, 0.5)), 1));
//! ```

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
    let views = values.views();
    let prefix = |view: View| u32::from_be_bytes(view.prefix());
    let (low, high) = with_simd!(_ => by_key(views, prefix))?;
    // Only values with an extreme prefix need their bytes compared.
    let first_with = |wanted| views.iter().find(|&&view| prefix(view) == wanted);
    let (mut min, mut max) = (first_with(low)?, first_with(high)?);
    // The least of prefix 0 is usually the empty value, and then nothing can be less.
    let mut low = Some(low).filter(|_| !min.is_empty());
    for view in views {
        if Some(prefix(*view)) == low && is_less(values, view, min) {
            min = view;
            low = low.filter(|_| !min.is_empty());
        }
        if prefix(*view) == high && is_less(values, max, view) {
            max = view;
        }
    }
    Some((values.bytes(min), values.bytes(max)))
}

#[inline(always)]
fn is_less<'a>(values: ByteArraysRef<'a>, a: &'a View, b: &'a View) -> bool {
    if a == b {
        return false;
    }
    let (a_bytes, b_bytes) = (values.padded(a), values.padded(b));
    let shorter = a.len().min(b.len());
    match kernels::common_prefix(a_bytes, b_bytes, shorter) {
        shared if shared == shorter => a.len() < b.len(),
        shared => a_bytes[shared] < b_bytes[shared],
    }
}

/// The extremes in byte-wise order: as big-endian two's complement if `signed`, else unsigned.
pub fn fixed_arrays(values: FixedArraysRef<'_>, signed: bool) -> Option<(&[u8], &[u8])> {
    // Flipping the top bit puts the negative numbers last, as the unsigned order does.
    let flip = if signed { 0 } else { i64::MIN };
    let rest = |index| &values.get(index).unwrap_or_default()[values.width().min(8)..];
    let (mut min, mut max) = ((0, i64::MAX), (0, i64::MIN));
    let wide = values.width() > 8;
    values.for_each_number(|index, number| {
        let key = number ^ flip;
        if min.1 < key && key < max.1 {
            return;
        }
        if key < min.1 || wide && key == min.1 && rest(index) < rest(min.0) {
            min = (index, key);
        }
        if key > max.1 || wide && key == max.1 && rest(index) > rest(max.0) {
            max = (index, key);
        }
    });
    values.get(min.0).zip(values.get(max.0))
}
