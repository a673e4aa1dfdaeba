//! Bit vectors, moved a word at a time: `bitvec` goes bit by bit when alignments differ.

use std::mem;

use bitvec::prelude::*;

use crate::kernels::load_padded;

/// Appends `count` bits, of which `word(i)` gives the 64 from `64 * i` on.
#[inline]
pub(crate) fn append(out: &mut BitVec<u64>, count: usize, mut word: impl FnMut(usize) -> u64) {
    out.force_align();
    let (len, shift) = (out.len() + count, out.len() % 64);
    let mut words = mem::take(out).into_vec();
    let mut carry = words.pop_if(|_| shift > 0).unwrap_or(0) & !(u64::MAX << shift);
    words.reserve(count.div_ceil(64) + 1);
    for word in (0..count.div_ceil(64)).map(&mut word) {
        words.push(carry | word << shift);
        carry = word >> 1 >> (63 - shift);
    }
    words.push(carry);
    words[len / 64] &= !(u64::MAX << (len % 64));
    *out = BitVec::from_vec(words);
    out.truncate(len);
}

pub(crate) fn extend(out: &mut BitVec<u64>, bits: &BitSlice<u64>) {
    let mut words = bits.chunks(64);
    append(out, bits.len(), |_| {
        words.next().map_or(0, |word| word.load_le())
    });
}

/// Appends the `count` bits that start `bit` bits into `bytes`.
pub(crate) fn extend_from_bytes(out: &mut BitVec<u64>, bytes: &[u8], bit: usize, count: usize) {
    append(out, count, |index| {
        let window = load_padded(bytes, bit / 8 + 8 * index);
        (u128::from_le_bytes(window) >> (bit % 8)) as u64
    });
}
