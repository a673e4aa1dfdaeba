//! Structs, lists and maps taken apart into the arrays of their columns.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, GenericListViewArray, OffsetSizeTrait, UInt64Array};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::DataType;
use arrow_select::take::take;
use parqodec::nesting::LevelBuilder;
use parqodec::schema::{Quoted, Shape, ShapeKind};
use parqodec::{Error, Result};

use super::leaf::{Leaf, Shredded, indexed};

/// The columns under a top-level field.
pub(super) fn shred(shape: &Shape, array: &ArrayRef, leaves: &mut [Leaf]) -> Result<Vec<Shredded>> {
    let mut walk = Walk {
        done: Vec::with_capacity(leaves.len()),
        leaves,
    };
    match walk.field(shape, array, None, LevelBuilder::new(array.len())) {
        Ok(()) => Ok(walk.done),
        Err(error) => Err(error.in_column(&walk.leaves[walk.done.len()].column)),
    }
}

struct Walk<'a> {
    leaves: &'a mut [Leaf],
    done: Vec<Shredded>,
}

impl Walk<'_> {
    /// `hidden` has the slots in which a struct above is null, and whose content means nothing.
    fn field(
        &mut self,
        shape: &Shape,
        array: &ArrayRef,
        hidden: Option<&NullBuffer>,
        mut levels: LevelBuilder,
    ) -> Result<()> {
        let own = array.logical_nulls().filter(|it| it.null_count() > 0);
        match &own {
            Some(own) if shape.nullable => {
                levels.optional(own.inner().bit_chunks().iter_padded())?
            }
            None if shape.nullable => levels.optional([])?,
            Some(own) if !hidden.is_some_and(|hidden| hidden.contains(own)) => {
                let name = Quoted(&shape.name);
                return Err(Error::invalid_input(format_args!(
                    "{name} is not nullable, but has a null"
                )));
            }
            _ => {}
        }
        let nulls = NullBuffer::union(hidden, own.as_ref());
        let (nulls, mut array) = (nulls.as_ref(), array.clone());

        // A leaf keeps its innermost keys.
        let is_leaf = matches!(shape.kind, ShapeKind::Leaf(_));
        while let Some((keys, values)) = indexed(&array) {
            if is_leaf && crate::schema::encoded_values(values.data_type()).is_none() {
                let leaf = &mut self.leaves[self.done.len()];
                self.done.push(leaf.keyed(&keys, &values, nulls, levels)?);
                return Ok(());
            }
            let keys = keys.into_iter().map(u64::from).collect();
            array = take(&values, &UInt64Array::new(keys, nulls.cloned()), None)
                .map_err(Error::invalid_input)?;
        }

        let parts: Vec<&Shape> = match &shape.kind {
            ShapeKind::Leaf(_) => {
                let leaf = &self.leaves[self.done.len()];
                self.done.push(leaf.plain(&array, nulls, levels)?);
                return Ok(());
            }
            ShapeKind::Struct(fields) => return self.fields(fields, &array, nulls, &levels),
            ShapeKind::List { element, .. } => vec![element],
            ShapeKind::Map { key, value, .. } => {
                [key].into_iter().chain(value).map(Box::as_ref).collect()
            }
        };
        let (lengths, elements) = elements(&array, nulls)?;
        levels.repeated(lengths.into_iter())?;
        match parts[..] {
            [element] => self.field(element, &elements, None, levels),
            _ => self.fields(parts, &elements, None, &levels),
        }
    }

    fn fields<'s>(
        &mut self,
        shapes: impl IntoIterator<Item = &'s Shape>,
        array: &ArrayRef,
        nulls: Option<&NullBuffer>,
        levels: &LevelBuilder,
    ) -> Result<()> {
        (shapes.into_iter().zip(array.as_struct().columns()))
            .try_for_each(|(shape, array)| self.field(shape, array, nulls, levels.clone()))
    }
}

/// The length of each list, and their elements back to back. A null list has none, whatever its
/// offsets say.
fn elements(array: &ArrayRef, nulls: Option<&NullBuffer>) -> Result<(Vec<usize>, ArrayRef)> {
    fn list<O: OffsetSizeTrait>(
        offsets: &OffsetBuffer<O>,
        values: &ArrayRef,
        nulls: Option<&NullBuffer>,
    ) -> Result<(Vec<usize>, ArrayRef)> {
        let starts = offsets.iter().map(|start| start.as_usize());
        gather(starts, offsets.lengths().collect(), values, nulls)
    }
    fn view<O: OffsetSizeTrait>(
        array: &GenericListViewArray<O>,
        nulls: Option<&NullBuffer>,
    ) -> Result<(Vec<usize>, ArrayRef)> {
        let starts = array.offsets().iter().map(|start| start.as_usize());
        let lengths = array.sizes().iter().map(|size| size.as_usize());
        gather(starts, lengths.collect(), array.values(), nulls)
    }
    match array.data_type() {
        DataType::List(_) => {
            let array = array.as_list::<i32>();
            list(array.offsets(), array.values(), nulls)
        }
        DataType::LargeList(_) => {
            let array = array.as_list::<i64>();
            list(array.offsets(), array.values(), nulls)
        }
        DataType::ListView(_) => view(array.as_list_view::<i32>(), nulls),
        DataType::LargeListView(_) => view(array.as_list_view::<i64>(), nulls),
        &DataType::FixedSizeList(_, size) => {
            let (size, values) = (size as usize, array.as_fixed_size_list().values());
            let starts = (0..array.len()).map(|list| list * size);
            gather(starts, vec![size; array.len()], values, nulls)
        }
        _ => {
            let entries: ArrayRef = Arc::new(array.as_map().entries().clone());
            list(array.as_map().offsets(), &entries, nulls)
        }
    }
}

fn gather(
    starts: impl Iterator<Item = usize> + Clone,
    mut lengths: Vec<usize>,
    values: &ArrayRef,
    nulls: Option<&NullBuffer>,
) -> Result<(Vec<usize>, ArrayRef)> {
    if let Some(nulls) = nulls {
        (!nulls.inner())
            .set_indices()
            .for_each(|null| lengths[null] = 0);
    }
    let lists = starts.zip(lengths.iter().copied());
    let first = lists
        .clone()
        .find(|list| list.1 > 0)
        .map_or(0, |list| list.0);
    let (end, is_adjacent) =
        (lists.clone()).fold((first, true), |(end, is_adjacent), (start, length)| {
            (end + length, is_adjacent & ((start == end) | (length == 0)))
        });
    let elements = match is_adjacent {
        true => values.slice(first, end - first),
        false => {
            let indices = lists.flat_map(|(start, length)| start as u64..(start + length) as u64);
            take(values, &UInt64Array::from_iter_values(indices), None)
                .map_err(Error::invalid_input)?
        }
    };
    Ok((lengths, elements))
}
