//! Bit vectors, moved a word at a time: `bitvec` goes bit by bit when alignments differ.

use bitvec::prelude::*;

/// Appends the first `count` bits of `words`.
pub(crate) fn append(out: &mut BitVec<u64>, count: usize, words: impl Iterator<Item = u64>) {
    if count == 0 {
        return;
    }
    out.force_align();
    let (first, shift) = (out.len() / 64, out.len() % 64);
    out.resize(out.len() + count, false);
    let raw = &mut out.as_raw_mut_slice()[first..];
    let mut carry = raw[0] & !(u64::MAX << shift);
    for (slot, word) in raw.iter_mut().zip(words.chain([0])) {
        *slot = carry | word << shift;
        carry = word >> 1 >> (63 - shift);
    }
    out.set_uninitialized(false);
}

/// The words of `bits`, the last one padded with zeros.
pub(crate) fn words(bits: &BitSlice<u64>) -> impl Iterator<Item = u64> {
    bits.chunks(64).map(|chunk| chunk.load_le())
}

/// The words that start `bit` bits into `bytes`, continued with zeros.
pub(crate) fn words_at(bytes: &[u8], bit: usize) -> impl Iterator<Item = u64> {
    (bit / 8..).step_by(8).map(move |at| {
        let window = crate::kernels::load_padded(bytes, at);
        (u128::from_le_bytes(window) >> (bit % 8)) as u64
    })
}
