//! Bit vectors, moved a word at a time: `bitvec` goes bit by bit when alignments differ.

use std::mem;

use bitvec::prelude::*;

use crate::kernels::load_padded;

/// What bit vectors are made of: `u64`, or `u32` on a 32-bit target, where `bitvec` has no other.
#[cfg(target_pointer_width = "64")]
pub type Word = u64;
/// What bit vectors are made of: `u32` on a 32-bit target, where `bitvec` has no `u64`.
#[cfg(not(target_pointer_width = "64"))]
pub type Word = u32;

pub(crate) const WORD: usize = Word::BITS as usize;

/// Appends `count` bits, of which `word(i)` gives those from `WORD * i` on.
#[inline]
pub(crate) fn append(out: &mut BitVec<Word>, count: usize, mut word: impl FnMut(usize) -> Word) {
    out.force_align();
    let (len, shift) = (out.len() + count, out.len() % WORD);
    let mut words = mem::take(out).into_vec();
    let mut carry = words.pop_if(|_| shift > 0).unwrap_or(0) & !(Word::MAX << shift);
    words.reserve(count.div_ceil(WORD) + 1);
    for word in (0..count.div_ceil(WORD)).map(&mut word) {
        words.push(carry | word << shift);
        carry = word >> 1 >> (WORD - 1 - shift);
    }
    words.push(carry);
    words[len / WORD] &= !(Word::MAX << (len % WORD));
    *out = BitVec::from_vec(words);
    out.truncate(len);
}

pub(crate) fn extend(out: &mut BitVec<Word>, bits: &BitSlice<Word>) {
    let mut words = bits.chunks(WORD);
    append(out, bits.len(), |_| {
        words.next().map_or(0, |word| word.load_le())
    });
}

/// Appends the `count` bits that start `bit` bits into `bytes`.
pub(crate) fn extend_from_bytes(out: &mut BitVec<Word>, bytes: &[u8], bit: usize, count: usize) {
    append(out, count, |index| {
        let window = load_padded(bytes, bit / 8 + size_of::<Word>() * index);
        (u128::from_le_bytes(window) >> (bit % 8)) as Word
    });
}
