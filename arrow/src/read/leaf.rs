//! The array of one column: its size beforehand, and its dictionary.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

use std::sync::Arc;

use arrow_array::{ArrayRef, make_array};
use arrow_data::ArrayData;
use arrow_schema::{DataType, FieldRef};
use parqodec::encodings::dictionary::Builder;
use parqodec::schema::Column;
use parqodec::{Batch, Error, Result, Values, ValuesRef};

use super::values::{Conversion, Slots};

const MOST_OFFSET: usize = i32::MAX as usize;

#[derive(Debug)]
pub(super) struct Leaf {
    field: FieldRef,
    rounds: bool,
    /// The values of the latest batch, and the bytes of them or their entries that are to be copied.
    count: usize,
    bytes: usize,
    /// The latest dictionary, so that the batches of a chunk share one array of it.
    dictionary: Option<(Arc<Values>, ArrayData)>,
}

impl Leaf {
    pub(super) fn new(field: FieldRef, rounds: bool) -> Self {
        Self {
            field,
            rounds,
            count: 0,
            bytes: 0,
            dictionary: None,
        }
    }

    pub(super) fn is_dictionary(&self) -> bool {
        matches!(self.field.data_type(), DataType::Dictionary(..))
    }

    /// Replaces a vector that Arrow has adopted at once, where the decoders would grow it page by
    /// page. The column's reader then counts it against the budget.
    pub(super) fn make_room(&self, batch: &mut Batch) -> Result<()> {
        batch.clear();
        // The next lists may be a little longer.
        let spare = if batch.repetition.capacity() > 0 {
            self.count / 8
        } else {
            0
        };
        Ok(batch
            .values
            .reserve_within(self.count.saturating_add(spare), &mut |_| true)?)
    }

    /// The most memory that the arrays of `batch` take. Fails with `LimitExceeded` if their offsets
    /// or keys would overflow.
    pub(super) fn prepare(&mut self, column: &Column, batch: &mut Batch) -> Result<usize> {
        self.count = batch.values.len();
        let entries = self.count.max(batch.definition.len());
        if entries > MOST_OFFSET {
            return Err(Error::limit_exceeded(format_args!(
                "a row has {entries} elements, and an Arrow list at most {MOST_OFFSET}"
            )));
        }
        let data_type = self.field.data_type();
        let mut for_dictionary = 0;
        if let DataType::Dictionary(key_type, value_type) = data_type {
            let values = keyed(&mut batch.values, key_type)?;
            if !matches!(&self.dictionary, Some((known, _)) if Arc::ptr_eq(known, &values)) {
                self.dictionary = None;
                self.bytes = copied_bytes(&values, value_type)?;
            }
            for_dictionary = values.len().saturating_mul(slot_size(value_type));
        } else {
            self.bytes = copied_bytes(&batch.values, data_type)?;
        }
        // Each list has offsets and perhaps sizes, and a converted value is held twice when spread.
        let for_levels = usize::from(column.max_repetition_level()).saturating_mul(16);
        let for_masks = usize::from(column.max_definition_level() / 4).saturating_add(1);
        let slot = slot_size(data_type).saturating_mul(if entries > self.count { 2 } else { 1 });
        let size =
            entries.saturating_mul(slot.saturating_add(for_levels).saturating_add(for_masks));
        Ok(size
            .saturating_add(for_dictionary)
            .saturating_add(self.bytes))
    }

    /// Takes what it can adopt out of `values`, which have been prepared.
    pub(super) fn array(
        &mut self,
        column: &Column,
        values: &mut Values,
        slots: Slots,
    ) -> Result<ArrayRef> {
        slots.check(values.len())?;
        let conversion = |data_type| Conversion {
            column,
            data_type,
            rounds: self.rounds,
            bytes: self.bytes,
        };
        let (DataType::Dictionary(key_type, value_type), Values::Dictionary { keys, entries }) =
            (self.field.data_type(), &mut *values)
        else {
            return conversion(self.field.data_type()).array(values, slots);
        };
        let dictionary = match &self.dictionary {
            Some((_, array)) => array.clone(),
            None => {
                let (len, mut copy) = (entries.len(), Values::clone(entries));
                let array = conversion(value_type).array(&mut copy, Slots { len, mask: None })?;
                self.dictionary
                    .insert((entries.clone(), array.to_data()))
                    .1
                    .clone()
            }
        };
        let all = keys.iter().copied();
        let keys = match key_type.primitive_width() {
            Some(1) => slots.fill(&mut all.map(|key| key as u8).collect()),
            Some(2) => slots.fill(&mut all.map(|key| key as u16).collect()),
            Some(4) => slots.fill(keys),
            _ => slots.fill(&mut all.map(u64::from).collect()),
        };
        let data = slots
            .data(self.field.data_type(), keys?)
            .add_child_data(dictionary);
        Ok(make_array(data.build().map_err(Error::corrupt)?))
    }
}

/// Makes `values` keys of `key_type`, if they are not, and returns their entries.
fn keyed(values: &mut Values, key_type: &DataType) -> Result<Arc<Values>> {
    let most: usize = match key_type {
        DataType::Int8 => 1 << 7,
        DataType::UInt8 => 1 << 8,
        DataType::Int16 => 1 << 15,
        DataType::UInt16 => 1 << 16,
        _ => 1 << 31,
    };
    if let Values::Dictionary { entries, .. } = values
        && entries.len() <= most
    {
        return Ok(entries.clone());
    }
    let (mut builder, mut keys) = (Builder::new(values.value_type()), Vec::new());
    builder.insert(&*values, &mut keys)?;
    let count = builder.entries().len();
    if count > most {
        return Err(Error::limit_exceeded(format_args!(
            "a row has {count} distinct values, but ARROW:schema gives them keys of {key_type}; set \
             ArrowReadOptions::ignore_arrow_schema"
        )));
    }
    let entries = Arc::new(builder.entries().clone());
    *values = Values::Dictionary {
        keys,
        entries: entries.clone(),
    };
    Ok(entries)
}

/// The bytes that `values` take back to back, if `data_type` has them so.
fn copied_bytes(values: &Values, data_type: &DataType) -> Result<usize> {
    use DataType::{Binary, LargeBinary, LargeUtf8, Utf8};
    let (ValuesRef::ByteArray(values), Utf8 | Binary | LargeUtf8 | LargeBinary) =
        (values.as_ref(), data_type)
    else {
        return Ok(0);
    };
    let size: u64 = values.views().iter().map(|view| view.len() as u64).sum();
    if size > MOST_OFFSET as u64 && matches!(data_type, Utf8 | Binary) {
        return Err(Error::limit_exceeded(format_args!(
            "a row has {size} bytes, and a {data_type} array at most {MOST_OFFSET}; set \
             ArrowReadOptions::views"
        )));
    }
    Ok(usize::try_from(size).unwrap_or(usize::MAX))
}

/// The most bytes that a slot takes, without those that its offsets or its view point to.
pub(super) fn slot_size(data_type: &DataType) -> usize {
    match data_type {
        DataType::Null | DataType::Boolean => 1,
        DataType::FixedSizeBinary(width) => *width as usize,
        DataType::FixedSizeList(element, size) => (slot_size(element.data_type()))
            .saturating_mul(*size as usize)
            .saturating_add(1),
        DataType::Struct(fields) => (fields.iter())
            .map(|field| slot_size(field.data_type()))
            .fold(1, usize::saturating_add),
        other => other.primitive_width().unwrap_or(16),
    }
}

#[cfg(test)]
mod tests {
    use parqodec::{ByteArrays, Bytes, ErrorKind};

    use super::*;

    #[test]
    fn offsets_stop_at_two_gibibytes() {
        let (mebibyte, mut values) = (Bytes::from(vec![0; 1 << 20]), ByteArrays::new());
        (0..2048).for_each(|_| values.push_shared(&mebibyte, 0, &[1 << 20]).unwrap());
        let values = Values::ByteArray(values);
        let error = copied_bytes(&values, &DataType::Utf8).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::LimitExceeded);
        assert!(error.cause().contains("2147483648 bytes"), "{error}");
        assert_eq!(
            copied_bytes(&values, &DataType::LargeUtf8).unwrap(),
            1 << 31
        );
        assert_eq!(copied_bytes(&values, &DataType::Utf8View).unwrap(), 0);
    }
}
