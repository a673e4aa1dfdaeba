//! Arrays of text and bytes, built without Arrow's validation.
//!
//! That would check each view and each character a second time, which takes longer than decoding
//! them. What is relied on instead holds for all [`ByteArrays`] that a column reader fills, and no
//! others come here: views are well formed and lie within their buffers, and `find_invalid_utf8`
//! looks at every value that no decoder has checked.
#![expect(
    unsafe_code,
    reason = "unchecked constructors, and copies into spare capacity"
)]

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::{iter, ptr};

use arrow_array::types::{ByteArrayType, ByteViewType};
use arrow_array::{ArrayRef, GenericByteArray, GenericByteViewArray, OffsetSizeTrait};
use arrow_buffer::{ArrowNativeType, Buffer, NullBuffer, OffsetBuffer};
use parqodec::encodings::{ByteArraysRef, View};
use parqodec::nesting::spread;
use parqodec::{ByteArrays, Bytes, Error, Result};

use super::values::Slots;

fn check_text(values: &ByteArrays) -> Result<()> {
    match values.as_ref().find_invalid_utf8() {
        None => Ok(()),
        Some(value) => Err(Error::corrupt(format_args!(
            "\"{}\" is not UTF-8, which Arrow requires of text",
            value[..value.len().min(32)].escape_ascii()
        ))),
    }
}

struct Views(Vec<View>);

impl AsRef<[u8]> for Views {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

/// An array that adopts the views of `values`, and the pages that they point into.
pub(super) fn viewed<T: ByteViewType>(values: ByteArrays, slots: Slots) -> Result<ArrayRef> {
    if T::IS_UTF8 {
        check_text(&values)?;
    }
    let (mut views, pages) = values.into_parts();
    if let Some(mask) = &slots.mask {
        views = spread(&views, mask)?;
    }
    let views = Buffer::from(Bytes::from_owner(Views(views))).into();
    let pages = pages.into_iter().map(Buffer::from).collect();
    // SAFETY: see the module. A null has the view of an empty value, and there is a view for each
    // bit of the mask.
    let array = unsafe { GenericByteViewArray::<T>::new_unchecked(views, pages, slots.nulls()) };
    Ok(Arc::new(array))
}

/// An array with a copy of `values`, whose lengths add up to `size`.
pub(super) fn joined<T: ByteArrayType>(
    values: &ByteArrays,
    size: usize,
    slots: Slots,
) -> Result<ArrayRef> {
    if T::DATA_TYPE.is_string() {
        check_text(values)?;
    }
    let (mut offsets, bytes) = match size / values.len().max(1) {
        ..=View::INLINE if is_inline(values.as_ref().views()) => {
            join_inline(values.as_ref().views(), size)
        }
        ..=8 => join::<16, T::Offset>(values.as_ref(), size),
        9..=20 => join::<32, _>(values.as_ref(), size),
        21..=44 => join::<64, _>(values.as_ref(), size),
        45..=80 => join::<128, _>(values.as_ref(), size),
        _ => join::<0, _>(values.as_ref(), size),
    };
    if T::Offset::from_usize(bytes.len()).is_none() {
        return Err(Error::limit_exceeded(format_args!(
            "{size} bytes overflow {}",
            T::DATA_TYPE
        )));
    }
    let nulls = slots.nulls();
    if let Some(nulls) = &nulls {
        offsets = spread_offsets(&offsets, nulls);
    }
    // SAFETY: the offsets rise from 0 within the length of `bytes`, which their type holds, and
    // there is one more of them than bits in the mask. They cut `bytes` into the values, of which
    // those that must be UTF-8 are.
    let array = unsafe {
        let offsets = OffsetBuffer::new_unchecked(offsets.into());
        GenericByteArray::<T>::new_unchecked(offsets, bytes.into(), nulls)
    };
    Ok(Arc::new(array))
}

/// The offsets of all slots from those of the values, which are as many as the valid slots.
fn spread_offsets<O: OffsetSizeTrait>(dense: &[O], nulls: &NullBuffer) -> Vec<O> {
    let (mut offsets, mut passed) = (vec![O::default(); nulls.len() + 1], 0);
    for (ends, mut word) in offsets[1..]
        .chunks_mut(64)
        .zip(nulls.inner().bit_chunks().iter_padded())
    {
        if word == 0 {
            ends.fill(dense[passed]);
            continue;
        }
        for end in ends {
            (passed, word) = (passed + (word & 1) as usize, word >> 1);
            *end = dense[passed];
        }
    }
    offsets
}

fn is_inline(views: &[View]) -> bool {
    // Only a length above the limit carries into the bits from 16 up.
    let raised = |view: &View| view.len() + 15 - View::INLINE;
    (views.chunks(256)).all(|block| block.iter().fold(0, |all, view| all | raised(view)) < 16)
}

/// As [`join`], for values that all lie in their views.
fn join_inline<O: OffsetSizeTrait>(views: &[View], size: usize) -> (Vec<O>, Vec<u8>) {
    let mut offsets = vec![O::default(); views.len() + 1];
    let mut bytes = Vec::with_capacity(size + View::INLINE);
    let (room, mut end) = (bytes.spare_capacity_mut(), 0);
    for (view, offset) in views.iter().zip(&mut offsets[1..]) {
        copy(
            &bytemuck::bytes_of(view)[4..],
            &mut room[end..end + View::INLINE],
        );
        end += view.len().min(View::INLINE);
        *offset = O::usize_as(end);
    }
    // SAFETY: the loop has written each value from the end of the one before.
    unsafe { bytes.set_len(end) };
    (offsets, bytes)
}

/// The values back to back, and their offsets. Most are moved as `N` bytes, some of them needless,
/// so that no branch depends on their lengths. An `N` of 0 leaves them to `memcpy`.
fn join<const N: usize, O: OffsetSizeTrait>(
    values: ByteArraysRef<'_>,
    size: usize,
) -> (Vec<O>, Vec<u8>) {
    let views = values.views();
    let sources = Vec::from_iter(iter::once(bytemuck::cast_slice(views)).chain(values.buffers()));
    let mut offsets = vec![O::default(); views.len() + 1];
    let mut bytes = Vec::with_capacity(size + N);
    let (room, mut end) = (bytes.spare_capacity_mut(), 0);
    for (index, (view, offset)) in views.iter().zip(&mut offsets[1..]).enumerate() {
        let [len, _, buffer, at] = bytemuck::cast_ref::<View, [u32; 4]>(view).map(|it| it as usize);
        let is_inline = len <= View::INLINE;
        let source: &[u8] = sources[select_unpredictable(is_inline, 0, buffer + 1)];
        let at = select_unpredictable(is_inline, size_of::<View>() * index + 4, at);
        match source.get(at..at + N) {
            Some(padded) if N > 0 && len <= N => copy(padded, &mut room[end..end + N]),
            _ => copy(&source[at..at + len], &mut room[end..end + len]),
        }
        end += len;
        *offset = O::usize_as(end);
    }
    // SAFETY: the loop has written each value from the end of the one before.
    unsafe { bytes.set_len(end) };
    (offsets, bytes)
}

#[inline(always)]
fn copy(from: &[u8], to: &mut [MaybeUninit<u8>]) {
    assert!(from.len() == to.len());
    // SAFETY: the lengths are equal, and a unique borrow overlaps no other.
    unsafe { ptr::copy_nonoverlapping(from.as_ptr(), to.as_mut_ptr().cast(), from.len()) }
}

#[cfg(test)]
mod tests {
    use arrow_array::types::{StringViewType, Utf8Type};
    use arrow_array::{Array, StringArray, StringViewArray};

    use super::*;

    #[test]
    fn arrays_are_those_of_the_validating_constructors() {
        for (longest, period) in [
            (1, 9),
            (12, 500),
            (16, 500),
            (30, 2),
            (70, 500),
            (130, 3),
            (300, 7),
            (9, 1),
        ] {
            let text = |slot: usize| "é".repeat(slot * 7 % longest / 2) + &"x".repeat(slot % 2);
            let slots =
                Vec::from_iter((1..200).map(|slot| (slot % period > 0).then(|| text(slot))));
            let mut values = ByteArrays::new();
            for (index, value) in slots.iter().flatten().enumerate() {
                match index % 20 {
                    0 => values.push_shared(&value.clone().into(), 0, &[value.len() as u32]),
                    _ => values.push(value),
                }
                .unwrap();
            }
            let mask = || Slots {
                len: slots.len(),
                mask: (period < 200).then(|| slots.iter().map(Option::is_some).collect()),
            };
            let size = values.as_ref().total_length();
            let joined = joined::<Utf8Type>(&values, size, mask()).unwrap().to_data();
            let viewed = viewed::<StringViewType>(values, mask()).unwrap().to_data();
            joined.validate_full().and(viewed.validate_full()).unwrap();
            assert_eq!(joined, StringArray::from(slots.clone()).to_data());
            assert_eq!(viewed, StringViewArray::from(slots).to_data());
        }
    }
}
