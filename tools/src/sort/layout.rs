//! The columns of a sort, and what their rows weigh.

use parqodec::encodings::{ValueType, View};
use parqodec::{BatchRef, Error, Result, Schema, Value, Values, ValuesRef};
use parqodec_records::flow::RowIndex;

use super::block::COLUMN_OVERHEAD;
use super::codes::Codes;
use super::keys::Keys;
use super::ranking::Entry;

/// What all blocks of a sort have in common.
#[derive(Debug)]
pub(super) struct Layout {
    pub(super) schema: Schema,
    pub(super) keys: Keys,
    pub(super) codes: Vec<Codes>,
}

impl Layout {
    pub(super) fn block_overhead(&self) -> usize {
        COLUMN_OVERHEAD * self.codes.len()
    }

    pub(super) fn codes_size(&self) -> usize {
        self.codes.iter().map(Codes::memory_size).sum()
    }

    /// Fails unless `batches` are the same rows of each column.
    fn index(&self, batches: &[BatchRef<'_>]) -> Result<Vec<RowIndex>> {
        let columns = self.schema.columns();
        let indexes = columns
            .iter()
            .zip(batches)
            .map(|(column, &batch)| RowIndex::new(column, batch));
        let indexes = indexes.collect::<Result<Vec<_>>>()?;
        if batches.len() != columns.len()
            || indexes
                .iter()
                .any(|index| index.rows() != indexes[0].rows())
        {
            return Err(Error::invalid_input(
                "the batches to sort are not the same rows of each column",
            ));
        }
        Ok(indexes)
    }

    /// For each row, at most the bytes that it takes in a batch or in a block, with its key.
    pub(super) fn weigh(&self, batches: &[BatchRef<'_>]) -> Result<Vec<u32>> {
        let indexes = self.index(batches)?;
        let mut weights = vec![0_u32; indexes[0].rows()];
        // The weight, the key's two offsets and its entry.
        let mut fixed = 12 + size_of::<Entry>();
        for ((column, batch), index) in self.schema.columns().iter().zip(batches).zip(&indexes) {
            // A key has a copy, in which zeros are escaped.
            let copies = if self.keys.columns().any(|key| key == column.index()) {
                3
            } else {
                1
            };
            let (values, slot) = (batch.values, batch.values.value_type().slot_size());
            let has_lengths = values.value_type() == ValueType::ByteArray;
            let is_repeated = column.max_repetition_level() > 0;
            fixed += copies * slot + 5 * usize::from(column.max_definition_level() > 0);
            if has_lengths {
                match values {
                    ValuesRef::ByteArray(values) => {
                        let views = values.views();
                        add(&mut weights, index, |at| copies * (4 + views[at].len()));
                    }
                    ValuesRef::Dictionary {
                        keys,
                        entries: Values::ByteArray(entries),
                    } => {
                        let views = entries.as_ref().views();
                        let length = |at: usize| views.get(keys[at] as usize).map_or(0, View::len);
                        add(&mut weights, index, |at| copies * (4 + length(at)));
                    }
                    _ => add(&mut weights, index, |at| match values.get(at) {
                        Some(Value::Bytes(bytes)) => copies * (4 + bytes.len()),
                        _ => 0,
                    }),
                }
            }
            if is_repeated {
                for (row, weight) in weights.iter_mut().enumerate() {
                    // Its levels, its values, and their places while they are gathered.
                    let size = index
                        .entries(row)
                        .map_or(0, |entries| entries.len() * (10 + slot));
                    *weight = weight.saturating_add(clamp(size));
                }
            }
        }
        let fixed = clamp(fixed);
        weights
            .iter_mut()
            .for_each(|weight| *weight = weight.saturating_add(fixed));
        Ok(weights)
    }
}

/// Adds the `size` of each of a row's values to its weight.
fn add(weights: &mut [u32], index: &RowIndex, size: impl Fn(usize) -> usize) {
    // An index is empty where each row is one value.
    let is_dense = index.memory_size() == 0;
    for (row, weight) in weights.iter_mut().enumerate() {
        let size = match is_dense {
            true => size(row),
            false => index.values(row).unwrap_or_default().map(&size).sum(),
        };
        *weight = weight.saturating_add(clamp(size));
    }
}

fn clamp(size: usize) -> u32 {
    size.try_into().unwrap_or(u32::MAX)
}
