//! Between dense values and a slot for each null, a word of the mask at a time.

use std::iter;

use crate::Result;
use crate::encodings::Word;
use crate::encodings::bitvec::field::BitField;
use crate::encodings::bitvec::prelude::{BitSlice, BitVec};
use crate::error::invalid;

/// With at most this many nulls in a word, copying the runs between them is quickest.
const FEW_NULLS: u32 = 3;

pub(super) const WORD: usize = Word::BITS as usize;

/// Each word of `bits`, with zeros after the last bit.
fn words(bits: &BitSlice<Word>) -> impl Iterator<Item = Word> {
    let aligned = match bits.domain().region() {
        Some((None, body, _)) => body,
        _ => &[],
    };
    let rest = bits[aligned.len() * WORD..].chunks(WORD);
    aligned.iter().copied().chain(rest.map(BitField::load_le))
}

/// The positions of the set bits.
#[inline(always)]
pub(super) fn ones(word: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut word = word.into();
    iter::from_fn(move || {
        let position = (word != 0).then(|| word.trailing_zeros() as usize % 64);
        word &= word.wrapping_sub(1);
        position
    })
}

fn check_count(values: usize, mask: &BitSlice<Word>) -> Result<()> {
    match words(mask).map(|word| word.count_ones() as usize).sum() {
        present if values == present => Ok(()),
        present => Err(invalid!(
            "there are {values} values, but the mask has {present}"
        )),
    }
}

/// Dense `values` spread over the slots of `mask`, with the default in each null slot.
pub fn spread<T: Copy + Default>(mut values: &[T], mask: &BitSlice<Word>) -> Result<Vec<T>> {
    check_count(values.len(), mask)?;
    let mut slots = Vec::with_capacity(mask.len().next_multiple_of(WORD));
    for word in words(mask) {
        let (start, mut present);
        (start, (present, values)) = (slots.len(), values.split_at(word.count_ones() as usize));
        if word.count_zeros() <= FEW_NULLS {
            for null in ones(!word) {
                let run;
                (run, present) = present.split_at(start + null - slots.len());
                slots.extend_from_slice(run);
                slots.push(T::default());
            }
            slots.extend_from_slice(present);
        } else {
            slots.resize(start + WORD, T::default());
            let block = &mut slots[start..][..WORD];
            (ones(word).zip(present)).for_each(|(slot, &value)| block[slot] = value);
        }
    }
    slots.truncate(mask.len());
    Ok(slots)
}

/// As [`spread`], for booleans.
pub fn spread_bits(values: &BitSlice<Word>, mask: &BitSlice<Word>) -> Result<BitVec<Word>> {
    check_count(values.len(), mask)?;
    let (values, mut at) = (Vec::from_iter(words(values).chain([0, 0])), 0);
    let spread = words(mask).map(|word| {
        let pair = u128::from(values[at / WORD]) | u128::from(values[at / WORD + 1]) << WORD;
        let dense = (pair >> (at % WORD)) as Word;
        at += word.count_ones() as usize;
        let open_gap = |bits: Word, null| bits.wrapping_add(bits & Word::MAX << null);
        ones(!word).fold(dense, open_gap)
    });
    let mut spread = BitVec::from_vec(spread.collect());
    spread.truncate(mask.len());
    Ok(spread)
}

/// The reverse of [`spread`]: the `slots` whose bits are set. Each word of `mask` covers 64 slots,
/// from its lowest bit on.
pub fn compact<T: Copy>(slots: &[T], mask: impl IntoIterator<Item = u64>) -> Vec<T> {
    let mut values = Vec::with_capacity(slots.len());
    for (block, word) in slots.chunks(64).zip(mask) {
        let word = word & u64::MAX >> (64 - block.len());
        if word.count_zeros() <= FEW_NULLS && block.len() == 64 {
            let mut start = 0;
            for null in ones(!word) {
                values.extend_from_slice(&block[start..null]);
                start = null + 1;
            }
            values.extend_from_slice(&block[start..]);
        } else {
            ones(word).for_each(|slot| values.push(block[slot]));
        }
    }
    values
}
