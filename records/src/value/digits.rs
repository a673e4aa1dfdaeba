//! Digits, eight at a time in a machine word whose lowest byte is the first.

use super::TextSink;

/// Turns a word of digits into their characters.
pub(super) const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);
/// The first number that does not fit a word.
const WORD_END: u64 = 100_000_000;

/// All powers of ten that fit.
pub(crate) const POWERS: [u64; 20] = {
    let (mut table, mut exponent) = ([1; 20], 1);
    while exponent < table.len() {
        table[exponent] = 10 * table[exponent - 1];
        exponent += 1;
    }
    table
};

/// The three digits of each number. Those from 1000 on only spare a check of the index.
static TRIPLES: [u32; 1024] = {
    let (mut table, mut n) = ([0; 1024], 0);
    while n < 1000 {
        table[n as usize] = (n / 100) | ((n / 10 % 10) << 8) | ((n % 10) << 16);
        n += 1;
    }
    table
};

#[inline(always)]
fn triple(number: u32) -> u64 {
    TRIPLES[number as usize % TRIPLES.len()].into()
}

/// The first of the nine digits of a number below a billion, and the other eight.
#[inline(always)]
pub(super) fn nine_digits(number: u32) -> (u64, u64) {
    let (millions, thousands) = (number / 1_000_000, number / 1000);
    let high = triple(millions);
    let (middle, low) = (
        triple(thousands - millions * 1000),
        triple(number - thousands * 1000),
    );
    (high & 0xff, (high >> 8) | (middle << 16) | (low << 40))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn write_unsigned(number: u64, out: &mut impl TextSink) {
    if number >= WORD_END {
        return write_long(number, 9, out);
    }
    let (_, digits) = nine_digits(number as u32);
    let zeros = (digits | (1 << 56)).trailing_zeros() as usize / 8;
    out.append_first(&((digits | ZEROS) >> (8 * zeros)).to_le_bytes(), 8 - zeros);
}

/// Writes at least `width` digits, with zeros in front. `width` is from 1 to 19.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn write_padded(number: u64, width: usize, out: &mut impl TextSink) {
    if width > 8 || number >= POWERS[width] {
        return write_long(number, width, out);
    }
    let (_, digits) = nine_digits(number as u32);
    out.append_first(&((digits | ZEROS) >> (64 - 8 * width)).to_le_bytes(), width);
}

/// The same for a number or a width that may take several words.
#[inline(never)]
fn write_long(number: u64, width: usize, out: &mut impl TextSink) {
    match (number / WORD_END, width.saturating_sub(8)) {
        (0, 0) => return write_unsigned(number, out),
        (high, 0 | 1) => write_unsigned(high, out),
        (high, width) => write_padded(high, width, out),
    }
    write_padded(number % WORD_END, 8, out);
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn write_signed(number: i64, out: &mut impl TextSink) {
    out.append_if(number < 0, b'-');
    write_unsigned(number.unsigned_abs(), out);
}

/// Writes two numbers below 100, each after a `separator`.
#[inline(always)]
pub(super) fn write_pairs(separator: u8, first: u32, second: u32, out: &mut impl TextSink) {
    let frame = u64::from_le_bytes([separator, b'0', b'0', separator, b'0', b'0', 0, 0]);
    out.append_first(
        &(frame | triple(first) | (triple(second) << 24)).to_le_bytes(),
        6,
    );
}

#[inline]
pub(super) fn write_hex(bytes: &[u8], out: &mut impl TextSink) {
    let digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'a' - 10 };
    for chunk in bytes.chunks(16) {
        let mut pairs = [[0; 2]; 16];
        for (pair, byte) in pairs.iter_mut().zip(chunk) {
            *pair = [digit(byte >> 4), digit(byte & 15)];
        }
        out.append(&pairs.as_flattened()[..2 * chunk.len()]);
    }
}

pub(super) fn write_uuid(bytes: &[u8; 16], out: &mut impl TextSink) {
    write_hex(&bytes[..4], out);
    for group in [4..6, 6..8, 8..10, 10..16] {
        out.append(b"-");
        write_hex(&bytes[group], out);
    }
}
