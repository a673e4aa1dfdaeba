use fearless_simd::Simd;

use super::{Lane, bit_width, check_width};
use crate::kernels::{self, PACK_SLACK, STEP, with_simd};
use crate::{Error, Result, varint};

/// No run may be longer than `i32::MAX`, and this keeps the worst-case reservation small too.
const LONGEST_RUN: usize = 1 << 20;

/// Appends `values` as hybrid runs of `width` bits, without a length prefix.
pub fn encode<T: Lane>(values: &[T], width: u8, out: &mut Vec<u8>) -> Result<()> {
    check_width(width, T::BITS)?;
    let max: u32 = with_simd!(_ => kernels::max(values)).into();
    if bit_width(max) > width {
        return Err(Error::too_large("a value", max.into(), (1 << width) - 1));
    }
    encode_fitting(values, width, out);
    Ok(())
}

/// As [`encode`], for values known to fit.
pub(crate) fn encode_fitting<T: Lane>(values: &[T], width: u8, out: &mut Vec<u8>) {
    let mut rest = values;
    while !rest.is_empty() {
        let piece = &rest[..rest.len().min(LONGEST_RUN)];
        let start = out.len();
        // An RLE run is used only where it and the next header are no larger than its values
        // packed. Long literal runs have longer headers, at most a byte more per 64 groups.
        let groups = piece.len().div_ceil(8);
        out.resize(
            start + groups * usize::from(width) + groups / 32 + 32 + PACK_SLACK,
            0,
        );
        let last = piece.len() == rest.len();
        let (done, size) =
            with_simd!(simd => write_runs(simd, piece, width, last, &mut out[start..]));
        out.truncate(start + size);
        rest = &rest[done..];
    }
}

/// Puts a four-byte length before whatever `write` appends.
pub(crate) fn with_length_prefix<R>(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>) -> R) -> R {
    let start = out.len();
    out.extend_from_slice(&[0; 4]);
    let result = write(out);
    let length = (out.len() - start - 4) as u32;
    out[start..start + 4].copy_from_slice(&length.to_le_bytes());
    result
}

/// Returns the values taken and the bytes written. Only the `last` piece may pad a group.
#[inline(always)]
fn write_runs<S: Simd, T: Lane>(
    simd: S,
    values: &[T],
    width: u8,
    last: bool,
    out: &mut [u8],
) -> (usize, usize) {
    let (mut done, mut at) = (0, 0);
    while done < values.len() {
        let rest = &values[done..];
        let (literals, repeats) = match next_repeat(simd, rest, width) {
            Some(found) => found,
            None if last => (rest.len(), 0),
            None if rest.len() < 8 => break,
            None => (rest.len() / 8 * 8, 0),
        };
        if literals > 0 {
            let groups = literals.div_ceil(8);
            at += varint::write((groups as u64) << 1 | 1, &mut out[at..]);
            // Packing up to a whole step too many is quicker than padding one.
            let padded = &rest[..literals.next_multiple_of(STEP).min(rest.len())];
            kernels::pack(simd, padded, width, &mut out[at..]);
            at += groups * usize::from(width);
        }
        if repeats > 0 {
            at += varint::write((repeats as u64) << 1, &mut out[at..]);
            out[at..at + 4].copy_from_slice(&u32::to_le_bytes(rest[literals].into()));
            at += usize::from(width).div_ceil(8);
        }
        done += literals + repeats;
    }
    (done, at)
}

/// The start and length of the first repetition that begins a group of eight and is worth a run.
#[inline(always)]
fn next_repeat<S: Simd, T: Lane>(simd: S, values: &[T], width: u8) -> Option<(usize, usize)> {
    let groups = match width {
        0 => return Some((0, values.len())),
        1 => 4,
        2 | 3 => 2,
        _ => 1,
    };
    const LOW: u64 = u64::from_le_bytes([0x7f; 8]);
    let (mut at, mut equal) = (0, u64::from(equals_next(simd, values, 0)));
    while at < values.len() {
        equal |= u64::from(equals_next(simd, values, at + STEP)) << STEP;
        // The top bit of each byte marks eight equal values, and then those that go on.
        let mut starts = ((equal & LOW) + LOW / 0x7f) & !LOW;
        let continued = starts & equal;
        for _ in 1..groups {
            starts = starts >> 8 & continued;
        }
        if starts as u32 != 0 {
            at += starts.trailing_zeros() as usize - 7;
            let mut length = 8 * groups;
            loop {
                let more = equals_next(simd, values, at + length - 1).trailing_ones() as usize;
                length += more;
                if more < STEP {
                    return Some((at, length));
                }
            }
        }
        (at, equal) = (at + STEP, equal >> STEP);
    }
    None
}

/// Bit `i` tells whether the value at `at + i` equals the one after it.
#[inline(always)]
fn equals_next<S: Simd, T: Lane>(simd: S, values: &[T], at: usize) -> u32 {
    if let Some(window) = values.get(at..at + STEP + 1)
        && let (Some(these), Some(next)) = (window.first_chunk(), window.last_chunk())
    {
        return T::equal(simd, these, next);
    }
    let rest = values.get(at..).unwrap_or_default();
    let pairs = rest.windows(2).enumerate();
    pairs.fold(0, |bits, (i, pair)| {
        bits | u32::from(pair[0] == pair[1]) << i
    })
}
