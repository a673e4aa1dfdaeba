//! Sorted rows that own their memory: the unit that is held, spilled and merged.

use std::ops::Range;

use parqodec::encodings::{ValueType, View};
use parqodec::schema::Column;
use parqodec::{Batch, BatchRef, Result, Schema, Value, Values, ValuesRef};
use parqodec_records::{RowIndex, gather};
use rayon::prelude::*;

use super::codes::Codes;
use super::keys::{KeyBytes, Keys};
use super::options::invalid;
use super::ranking::{Entry, rank};

/// What a block takes for each column, however few its rows.
const COLUMN_OVERHEAD: usize = 512;
/// More rows than this would not be sorted and gathered in cache.
pub(super) const MOST_ROWS: usize = 1 << 16;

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
    pub(super) fn index(&self, batches: &[BatchRef<'_>]) -> Result<Vec<RowIndex>> {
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
            return Err(invalid(
                "the batches to sort are not the same rows of each column",
            ));
        }
        Ok(indexes)
    }

    /// For each row, at most the bytes that it takes in a block, with its key.
    pub(super) fn weigh(&self, batches: &[BatchRef<'_>], indexes: &[RowIndex]) -> Vec<u32> {
        let mut weights = vec![0_u32; indexes[0].rows()];
        // The weight, the key's two offsets and its entry.
        let mut fixed = 12 + size_of::<Entry>();
        for ((column, batch), index) in self.schema.columns().iter().zip(batches).zip(indexes) {
            // A key has a copy, in which zeros are escaped.
            let copies = if self.keys.contains(column.index()) {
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
        weights
    }
}

/// Adds the `size` of each of a row's values to its weight.
fn add(weights: &mut [u32], index: &RowIndex, size: impl Fn(usize) -> usize) {
    for (row, weight) in weights.iter_mut().enumerate() {
        let size = index.values(row).unwrap_or_default().map(&size).sum();
        *weight = weight.saturating_add(clamp(size));
    }
}

fn clamp(size: usize) -> u32 {
    size.try_into().unwrap_or(u32::MAX)
}

/// Makes `batch` empty, for codes or for the values of `column`. It keeps its memory if it can.
pub(super) fn reset(batch: &mut Batch, column: &Column, is_coded: bool) {
    let empty = match is_coded {
        true => Batch::new().values,
        false => Batch::for_column(column).values,
    };
    batch.clear();
    if batch.values != empty {
        batch.values = empty;
    }
}

#[derive(Debug)]
pub(super) struct Block {
    pub(super) columns: Vec<Batch>,
    pub(super) indexes: Vec<RowIndex>,
    /// The distinct keys. Merging these instead of rows is quick where many rows share one.
    pub(super) keys: KeyBytes,
    /// The first row of each key, and the end.
    pub(super) starts: Vec<u32>,
    pub(super) weights: Vec<u32>,
}

/// A source's batches, ready to be cut into blocks.
pub(super) struct Unsorted<'a> {
    pub(super) batches: &'a [BatchRef<'a>],
    pub(super) indexes: Vec<RowIndex>,
    /// What stands for the values of some columns.
    pub(super) codes: Vec<Option<Vec<u32>>>,
    pub(super) weights: Vec<u32>,
}

impl Block {
    /// Copies `rows`, so that no page of the source stays alive. Sorting them on the way costs
    /// little, as they are in cache, and lets a merge read each block from front to back.
    pub(super) fn sort(layout: &Layout, input: &Unsorted<'_>, rows: Range<usize>) -> Result<Self> {
        let keys = layout
            .keys
            .encode(input.batches, &input.indexes, rows.clone())?;
        let mut entries = Vec::from_iter((0..rows.len()).map(|row| Entry::new(0, row)));
        rank(&mut entries, &[&keys]);
        let picks = Vec::from_iter(
            entries
                .iter()
                .map(|entry| (0, (rows.start + entry.position()) as u32)),
        );
        let copy = |column: &Column| {
            let (at, mut out) = (column.index(), Batch::new());
            let mut batch = input.batches[at];
            if let Some(codes) = &input.codes[at] {
                batch.values = ValuesRef::Int32(bytemuck::cast_slice(codes));
            }
            reset(&mut out, column, input.codes[at].is_some());
            gather(&[(batch, &input.indexes[at])], &picks, &mut out)?;
            // These grow by doubling, and a copy has no spare capacity.
            if column.max_repetition_level() > 0
                || matches!(out.values, Values::ByteArray(_) | Values::Fixed(_))
            {
                out = out.clone();
            }
            Ok((RowIndex::new(column, out.as_ref())?, out))
        };
        let (copies, (keys, starts)) = rayon::join(
            || {
                layout
                    .schema
                    .columns()
                    .par_iter()
                    .map(copy)
                    .collect::<Result<Vec<_>>>()
            },
            || keys.distinct(entries.iter().map(|entry| entry.position())),
        );
        let (indexes, columns) = copies?.into_iter().unzip();
        Ok(Self {
            columns,
            indexes,
            keys,
            starts,
            weights: Vec::from_iter(picks.iter().map(|pick| input.weights[pick.1 as usize])),
        })
    }

    /// For rows that are in order already.
    pub(super) fn from_sorted(layout: &Layout, columns: Vec<Batch>) -> Result<Self> {
        let views = Vec::from_iter(
            layout
                .codes
                .iter()
                .zip(&columns)
                .map(|(codes, batch)| codes.view(batch)),
        );
        let indexes = layout.index(&views)?;
        let weights = layout.weigh(&views, &indexes);
        let keys = layout.keys.encode(&views, &indexes, 0..weights.len())?;
        let (keys, starts) = keys.distinct(0..weights.len());
        Ok(Self {
            columns,
            indexes,
            keys,
            starts,
            weights,
        })
    }

    /// With the entries that will rank its keys.
    pub(super) fn memory_size(&self) -> usize {
        let column = |(batch, index): (&Batch, &RowIndex)| {
            let levels = batch.definition.len() + batch.repetition.len();
            COLUMN_OVERHEAD + batch.values.allocated() + levels + index.memory_size()
        };
        let columns: usize = self.columns.iter().zip(&self.indexes).map(column).sum();
        let keys = self.keys.memory_size() + self.starts.len() * (4 + size_of::<Entry>());
        columns + keys + size_of_val(self.weights.as_slice())
    }
}
