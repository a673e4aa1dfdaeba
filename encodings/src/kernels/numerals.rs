//! Short decimal numbers in a text, parsed without a branch on their form.

use fearless_simd::{Simd, prelude::*, u8x16, u8x64, u16x32, u32x16, u64x8};

use super::{append_with, load_padded};
use crate::marks::Numeral;

const WIDTH: usize = 16;
/// The numbers that go through each pass together.
const GROUP: usize = 32;

/// For each length and each position of the mark, which is the length if there is none: the
/// shuffle that moves the digits together and to the end. Zeros fill the rest.
static SHUFFLES: [[[u8; WIDTH]; WIDTH + 1]; WIDTH + 1] = {
    let mut shuffles = [[[0x80; WIDTH]; WIDTH + 1]; WIDTH + 1];
    let mut form = 0;
    while form < (WIDTH + 1) * (WIDTH + 1) {
        let (length, mark) = (form / (WIDTH + 1), form % (WIDTH + 1));
        let (mut from, mut to) = (length, WIDTH);
        while from > 0 {
            from -= 1;
            if from != mark {
                to -= 1;
                shuffles[length][mark][to] = from as u8;
            }
        }
        form += 1;
    }
    shuffles
};

/// In one pass, the chain from a number's bytes to its value would be too long for the processor to
/// work on several at once.
#[inline(always)]
pub(crate) fn numerals<S: Simd>(
    simd: S,
    text: &[u8],
    spans: &[[u32; 2]],
    mark: u8,
    out: &mut Vec<Numeral>,
) {
    let mut allowed = [mark; WIDTH];
    allowed[0] = b'-';
    let allowed = u8x16::from_slice(simd, &allowed);
    let (mut digits, mut scales, mut signs) = ([[0; WIDTH]; GROUP], [0; GROUP], [0; GROUP]);
    let mut halves = [[0; 2]; GROUP];
    for spans in spans.chunks(GROUP) {
        for (index, &span) in (0..GROUP).zip(spans) {
            (digits[index], scales[index], signs[index]) = align(text, span, allowed);
        }
        let (fours, _) = digits.as_flattened().as_chunks::<64>();
        let (joined, _) = halves.as_flattened_mut().as_chunks_mut::<8>();
        for (digits, halves) in fours.iter().zip(joined).take(spans.len().div_ceil(4)) {
            *halves = join(u8x64::from_slice(simd, digits));
        }
        append_with(
            out,
            spans.len(),
            #[inline(always)]
            |index| {
                let ([high, low], sign) = (halves[index % GROUP], signs[index % GROUP]);
                let magnitude = (high * 100_000_000 + low) as i64;
                let is_negative_zero = magnitude < i64::from(sign);
                Numeral {
                    unscaled: (magnitude ^ -i64::from(sign)) + i64::from(sign),
                    scale: scales[index % GROUP] | u8::from(is_negative_zero).wrapping_neg(),
                }
            },
        );
    }
}

/// The values of a number's digits at the end of sixteen, its scale or all ones, and its sign bit.
#[inline(always)]
fn align<S: Simd>(
    text: &[u8],
    [start, length]: [u32; 2],
    allowed: u8x16<S>,
) -> ([u8; WIDTH], u8, u8) {
    let simd = allowed.simd;
    let bytes = u8x16::from_slice(simd, &load_padded::<WIDTH>(text, start as usize));
    let (values, kept) = (bytes - b'0', (length as usize).min(WIDTH));
    let (is_other, end) = (values.simd_gt(9), 1_u64 << kept);
    let others = is_other.to_bitmask() & (end - 1);
    let (sign, marks) = (others & 1, others & !1);
    let first = sign + 1;
    let faults = others & !bytes.simd_eq(allowed).to_bitmask()
        | marks & (marks.wrapping_sub(1) | first)
        | others & end >> 1
        | values.simd_eq(0).to_bitmask() & first & (others ^ (end - 1)) >> 1
        | u64::from(length.wrapping_sub(1) / WIDTH as u32);
    let whole = ((marks | end).trailing_zeros() as usize).min(WIDTH);
    let digits = is_other.select(u8x16::splat(simd, 0), values);
    let shuffle = u8x16::from_slice(simd, &SHUFFLES[kept][whole]);
    let scale = kept.saturating_sub(whole + 1) as u8 | u8::from(faults != 0).wrapping_neg();
    (
        digits.swizzle_dyn_precise(shuffle).to_array(),
        scale,
        sign as u8,
    )
}

/// The number that each eight digits make. Each step joins neighbours into lanes twice as wide.
#[inline(always)]
fn join<S: Simd>(digits: u8x64<S>) -> [u64; 8] {
    let pairs: u16x32<S> = (digits.bitcast::<u16x32<S>>() * (10 << 8 | 1)) >> 8;
    let fours: u32x16<S> = (pairs.bitcast::<u32x16<S>>() * (100 << 16 | 1)) >> 16;
    let high: u64x8<S> = (fours * 10_000).bitcast();
    let eights: u64x8<S> = (high & 0xffff_ffff) + (fours.bitcast::<u64x8<S>>() >> 32);
    eights.to_array()
}
