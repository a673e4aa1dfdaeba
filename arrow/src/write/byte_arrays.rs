//! Text and bytes, as views into the array's own buffers.

use arrow_array::cast::AsArray;
use arrow_array::types::{ByteArrayType, ByteViewType};
use arrow_array::{Array, ArrayRef, GenericByteArray, GenericByteViewArray};
use arrow_buffer::{ArrowNativeType, NullBuffer};
use arrow_schema::DataType;
use parqodec::encodings::View;
use parqodec::{ByteArrays, Bytes, Result};

use super::values::present;

/// The values of `array` in the slots that `nulls` has as valid.
pub(super) fn byte_arrays(array: &ArrayRef, nulls: Option<&NullBuffer>) -> Result<ByteArrays> {
    let mut values = match array.data_type() {
        DataType::Utf8 => from_offsets(array.as_string::<i32>(), nulls),
        DataType::LargeUtf8 => from_offsets(array.as_string::<i64>(), nulls),
        DataType::Binary => from_offsets(array.as_binary::<i32>(), nulls),
        DataType::LargeBinary => from_offsets(array.as_binary::<i64>(), nulls),
        DataType::Utf8View => from_views(array.as_string_view(), nulls),
        _ => from_views(array.as_binary_view(), nulls),
    }?;
    if array.data_type().is_string() {
        values.assume_utf8();
    }
    Ok(values)
}

fn from_views<T: ByteViewType>(
    array: &GenericByteViewArray<T>,
    nulls: Option<&NullBuffer>,
) -> Result<ByteArrays> {
    let views = match bytemuck::try_cast_slice::<u128, View>(array.views()) {
        Ok(views) => present(views, nulls).into_owned(),
        // Some targets align a `u128` less strictly.
        Err(_) => (present(array.views(), nulls)
            .iter()
            .map(|&it| bytemuck::cast(it)))
        .collect(),
    };
    let buffers = array.data_buffers().iter().cloned().map(Bytes::from);
    Ok(ByteArrays::from_parts(views, buffers.collect())?)
}

fn from_offsets<T: ByteArrayType>(
    array: &GenericByteArray<T>,
    nulls: Option<&NullBuffer>,
) -> Result<ByteArrays> {
    let (offsets, mut values) = (array.offsets(), ByteArrays::new());
    let first = offsets.first().as_usize();
    let size = offsets.last().as_usize() - first;
    if size > i32::MAX as usize {
        // The offset in a view cannot reach that far, so each value is a buffer of its own.
        let bytes = Bytes::from(array.values().clone());
        for slot in (0..array.len()).filter(|&slot| nulls.is_none_or(|it| it.is_valid(slot))) {
            let value = bytes.slice(offsets[slot].as_usize()..offsets[slot + 1].as_usize());
            values.push_shared(&value, 0, &[value.len().try_into().unwrap_or(u32::MAX)])?;
        }
        return Ok(values);
    }
    let bytes = Bytes::from(array.values().slice_with_length(first, size));
    let lengths = offsets
        .windows(2)
        .map(|it| (it[1] - it[0]).as_usize() as u32);
    let lengths = Vec::from_iter(lengths);
    let kept = present(&lengths, nulls);
    match nulls.filter(|_| kept.iter().sum::<u32>() as usize != size) {
        None => values.push_shared(&bytes, 0, &kept)?,
        // Some nulls have bytes, so the values are back to back only between them.
        Some(nulls) => nulls.valid_slices().try_for_each(|(start, end)| {
            values.push_shared(
                &bytes,
                offsets[start].as_usize() - first,
                &lengths[start..end],
            )
        })?,
    }
    Ok(values)
}
