//! The batch of one column, from a plain array or from keys.

use std::iter;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int16Type, Int32Type, Int64Type, RunEndIndexType};
use arrow_array::{Array, ArrayRef, RunArray};
use arrow_buffer::{ArrowNativeType, NullBuffer};
use arrow_schema::{DataType, Field};
use parqodec::nesting::LevelBuilder;
use parqodec::schema::{Column, PhysicalType};
use parqodec::{BatchRef, Error, Result, Values};

use super::values::{Stored, present, stored};

/// A column, and what it remembers from batch to batch.
#[derive(Debug)]
pub(super) struct Leaf {
    pub(super) column: Column,
    /// Whether its chunks keep the dictionaries of its arrays, with their order and unused entries.
    pub(super) is_categorical: bool,
    is_ordered: bool,
    dictionary: Option<Dictionary>,
}

#[derive(Debug)]
struct Dictionary {
    array: ArrayRef,
    /// Whether it has the unused entries too, and so serves later batches.
    is_whole: bool,
    entries: Arc<Values>,
    /// If the array has nulls, which take no entry: for each of its slots, the entries before it.
    ranks: Option<Vec<u32>>,
}

pub(super) struct Shredded {
    values: Stored,
    levels: (Vec<u8>, Vec<u8>),
    /// Whether an ordered dictionary is not that of the batch before. A chunk has only one order.
    pub(super) changes_order: bool,
}

impl Shredded {
    pub(super) fn as_ref(&self) -> Result<BatchRef<'_>> {
        let batch = BatchRef::new(self.values.as_ref()?);
        Ok((batch.with_repetition(&self.levels.0)).with_definition(&self.levels.1))
    }
}

impl Leaf {
    pub(super) fn new(field: &Field, column: &Column) -> Self {
        // Many readers refuse a dictionary of booleans.
        let is_categorical = matches!(field.data_type(), DataType::Dictionary(_, it) if !it.is_null())
            && column.physical_type() != PhysicalType::Boolean;
        Self {
            column: column.clone(),
            is_categorical,
            is_ordered: is_categorical && field.dict_is_ordered() == Some(true),
            dictionary: None,
        }
    }

    pub(super) fn plain(
        &self,
        array: &ArrayRef,
        nulls: Option<&NullBuffer>,
        levels: LevelBuilder,
    ) -> Result<Shredded> {
        Ok(Shredded {
            values: stored(&self.column, array, nulls)?,
            levels: levels.finish(),
            changes_order: false,
        })
    }

    pub(super) fn keyed(
        &mut self,
        keys: &[u32],
        array: &ArrayRef,
        nulls: Option<&NullBuffer>,
        levels: LevelBuilder,
    ) -> Result<Shredded> {
        let mut keys = present(keys, nulls).into_owned();
        let (dictionary, changes_order) = match self.dictionary.take() {
            Some(known) if known.is_whole && known.array.to_data().ptr_eq(&array.to_data()) => {
                (known, false)
            }
            known => {
                // An entry that the column cannot hold only matters if a row has it.
                let new = Dictionary::new(&self.column, array, None)
                    .or_else(|_| Dictionary::new(&self.column, array, Some(&keys)))?;
                let changes = self.is_ordered && known.is_some_and(|it| it.entries != new.entries);
                (new, changes)
            }
        };
        let Dictionary { entries, ranks, .. } = self.dictionary.insert(dictionary);
        if let Some(ranks) = ranks {
            keys.iter_mut().for_each(|key| *key = ranks[*key as usize]);
        }
        let entries = entries.clone();
        Ok(Shredded {
            values: Stored::Owned(Values::Dictionary { keys, entries }),
            levels: levels.finish(),
            changes_order,
        })
    }
}

impl Dictionary {
    /// With `keys`, it has only their entries.
    fn new(column: &Column, array: &ArrayRef, keys: Option<&[u32]>) -> Result<Self> {
        if u32::try_from(array.len()).is_err() {
            let cause = format!("a dictionary of {} entries is too large", array.len());
            return Err(Error::invalid_input(cause));
        }
        let used = keys.map(|keys| {
            let mut used = vec![false; array.len()];
            keys.iter().for_each(|&key| used[key as usize] = true);
            NullBuffer::from(used)
        });
        let nulls = used.or_else(|| array.logical_nulls());
        let nulls = nulls.filter(|it| it.null_count() > 0);
        let entries = stored(column, array, nulls.as_ref())?.into_owned()?;
        let rank = |before: &mut u32, is_valid| {
            *before += u32::from(is_valid);
            Some(*before - u32::from(is_valid))
        };
        Ok(Self {
            array: array.clone(),
            is_whole: keys.is_none(),
            entries: entries.into(),
            ranks: nulls.map(|nulls| nulls.iter().scan(0, rank).collect()),
        })
    }
}

/// For a dictionary or for runs: the position of each slot's value, and the values. That of a null
/// means nothing.
pub(super) fn indexed(array: &ArrayRef) -> Option<(Vec<u32>, ArrayRef)> {
    fn runs<R: RunEndIndexType>(array: &RunArray<R>) -> (Vec<u32>, ArrayRef) {
        let mut keys = Vec::with_capacity(array.len());
        for (run, end) in (0..).zip(array.run_ends().sliced_values()) {
            keys.extend(iter::repeat_n(run, end.as_usize() - keys.len()));
        }
        (keys, array.values_slice())
    }
    if let Some(array) = array.as_any_dictionary_opt() {
        let keys = match array.values().len() {
            0 => vec![0; array.len()],
            _ => Vec::from_iter(array.normalized_keys().into_iter().map(|key| key as u32)),
        };
        return Some((keys, array.values().clone()));
    }
    (array.as_run_opt::<Int16Type>().map(runs))
        .or_else(|| array.as_run_opt::<Int32Type>().map(runs))
        .or_else(|| array.as_run_opt::<Int64Type>().map(runs))
}
