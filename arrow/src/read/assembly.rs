//! Structs, lists and maps around the arrays of their columns.
#![deny(clippy::indexing_slicing, clippy::arithmetic_side_effects)]

use std::sync::Arc;
use std::{iter, slice};

use arrow_array::cast::AsArray;
use arrow_array::{
    ArrayRef, FixedSizeListArray, GenericListArray, GenericListViewArray, MapArray,
    OffsetSizeTrait, StructArray, UInt32Array, new_null_array,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, FieldRef};
use parqodec::nesting::Nesting;
use parqodec::schema::Column;
use parqodec::{Batch, Error, Result, Values};

use super::leaf::{Leaf, slot_size};
use super::values::{Slots, null_buffer};
use crate::schema::{Kind, Node};
use crate::threads::map_each;

/// The batches of the columns under a top-level field, on their way into its array.
struct Assembly<'a> {
    /// The position of the first among all columns.
    first: usize,
    sources: Vec<Source<'a>>,
}

struct Source<'a> {
    column: &'a Column,
    nesting: Nesting<'a>,
    /// Whether any entry is a null or an empty list.
    has_gaps: bool,
    values: &'a mut Values,
    leaf: &'a mut Leaf,
}

/// An array of `rows` slots for each of the top-level `nodes`.
pub(super) fn assemble(
    nodes: &[Node],
    (mut columns, mut batches, mut leaves): Parts<'_>,
    rows: usize,
    is_shared: bool,
) -> Result<Vec<ArrayRef>> {
    let ends = (nodes.iter().skip(1).map(|next| next.column)).chain([columns.len()]);
    let fields = nodes.iter().zip(ends).map(|(node, end)| {
        let own = ..end.saturating_sub(node.column);
        let parts = (
            columns.split_off(own).unwrap_or_default(),
            batches.split_off_mut(own).unwrap_or_default(),
            leaves.split_off_mut(own).unwrap_or_default(),
        );
        (node, parts)
    });
    map_each(fields, is_shared, |(node, parts)| {
        Assembly::new(node.column, parts)?.array(node, rows, 0)
    })
}

type Parts<'a> = (&'a [Column], &'a mut [Batch], &'a mut [Leaf]);

impl<'a> Assembly<'a> {
    fn new(first: usize, (columns, batches, leaves): Parts<'a>) -> Result<Self> {
        let mut sources = Vec::with_capacity(columns.len());
        for ((column, batch), leaf) in columns.iter().zip(batches).zip(leaves) {
            let nesting = Nesting::new(column, &batch.repetition, &batch.definition);
            sources.push(Source {
                column,
                nesting: nesting
                    .map_err(|error| Error::corrupt(error.cause()).in_column(column))?,
                has_gaps: batch.definition.len() > batch.values.len(),
                values: &mut batch.values,
                leaf,
            });
        }
        Ok(Self { first, sources })
    }

    /// An array of `len` slots for each node. Entries are slots from definition level `floor` on.
    fn arrays(&mut self, nodes: &[Node], len: usize, floor: u8) -> Result<Vec<ArrayRef>> {
        (nodes.iter().map(|node| self.array(node, len, floor))).collect()
    }

    fn array(&mut self, node: &Node, len: usize, floor: u8) -> Result<ArrayRef> {
        let source = self.sources.get_mut(node.column.wrapping_sub(self.first));
        let source = source.ok_or_else(|| Error::corrupt("a field has no column"))?;
        let (column, nesting) = (source.column, source.nesting);
        let is_full = matches!(node.kind, Kind::Leaf) && source.values.len() == len;
        let mask =
            (source.has_gaps && node.level > floor && !is_full).then(|| nesting.mask(node.level));
        let array = match (&node.kind, node.field.data_type()) {
            (Kind::Struct(nodes), DataType::Struct(fields)) => {
                let (arrays, nulls) = (self.arrays(nodes, len, floor)?, mask.and_then(null_buffer));
                shared(StructArray::try_new_with_length(
                    fields.clone(),
                    arrays,
                    nulls,
                    len,
                ))
            }
            (Kind::List(element), _) => {
                self.list(node, element, nesting, mask.and_then(null_buffer))
            }
            _ => (source.leaf).array(column, source.values, Slots { len, mask }),
        };
        array.map_err(|error| error.in_column(column))
    }

    fn list(
        &mut self,
        node: &Node,
        element: &Node,
        nesting: Nesting<'_>,
        nulls: Option<NullBuffer>,
    ) -> Result<ArrayRef> {
        let (level, field) = (node.level.saturating_add(1), element.field.clone());
        match node.field.data_type() {
            DataType::LargeList(_) => {
                let (offsets, values) = self.elements::<i64>(element, nesting, level)?;
                shared(GenericListArray::try_new(field, offsets, values, nulls))
            }
            DataType::LargeListView(_) => {
                list_view(field, self.elements::<i64>(element, nesting, level)?, nulls)
            }
            narrow => {
                let (offsets, values) = self.elements::<i32>(element, nesting, level)?;
                match (narrow, values.as_struct_opt()) {
                    (DataType::ListView(_), _) => list_view(field, (offsets, values), nulls),
                    (&DataType::FixedSizeList(_, size), _) => {
                        let values = Self::padded(values, &offsets, size, nulls.as_ref())?;
                        let len = offsets.lengths().len();
                        shared(FixedSizeListArray::try_new_with_length(
                            field, size, values, nulls, len,
                        ))
                    }
                    (&DataType::Map(_, is_sorted), Some(entries)) => shared(MapArray::try_new(
                        field,
                        offsets,
                        entries.clone(),
                        nulls,
                        is_sorted,
                    )),
                    _ => shared(GenericListArray::try_new(field, offsets, values, nulls)),
                }
            }
        }
    }

    /// [`Leaf::prepare`] has made sure that the offsets fit.
    fn elements<O: OffsetSizeTrait>(
        &mut self,
        element: &Node,
        nesting: Nesting<'_>,
        level: u8,
    ) -> Result<(OffsetBuffer<O>, ArrayRef)> {
        let offsets = OffsetBuffer::new(nesting.offsets(level, O::usize_as).into());
        let values = self.array(element, offsets.last().as_usize(), level)?;
        Ok((offsets, values))
    }

    /// The elements of fixed-size lists. A null list stores none, but has slots for them in Arrow.
    fn padded(
        values: ArrayRef,
        offsets: &OffsetBuffer<i32>,
        size: i32,
        nulls: Option<&NullBuffer>,
    ) -> Result<ArrayRef> {
        let size = size as usize;
        let is_null = |list| nulls.is_some_and(|nulls| list < nulls.len() && nulls.is_null(list));
        let mut lengths = offsets.lengths().enumerate();
        if let Some((_, length)) = lengths.find(|&(list, length)| length != size && !is_null(list))
        {
            return Err(Error::corrupt(format_args!(
                "a list has {length} elements, but ARROW:schema gives each {size}; set \
                 ArrowReadOptions::ignore_arrow_schema"
            )));
        }
        if nulls.is_none() {
            return Ok(values);
        }
        let slots = offsets.lengths().len().saturating_mul(size);
        if values.is_empty() {
            return Ok(new_null_array(values.data_type(), slots));
        }
        let mut next = 0..;
        let is_present = offsets
            .lengths()
            .flat_map(|length| iter::repeat_n(length > 0, size));
        let indices =
            UInt32Array::from_iter(is_present.map(|is| is.then(|| next.next()).flatten()));
        arrow_select::take::take(&values, &indices, None).map_err(Error::corrupt)
    }
}

/// The most memory that the arrays of `nodes` take, given that of each column without padding.
/// Entries are slots from definition level `floor` on.
pub(super) fn padded_size(nodes: &[Node], batches: &[Batch], sizes: &[usize], floor: u8) -> usize {
    let size = |node: &Node| match &node.kind {
        Kind::Leaf => sizes.get(node.column).copied().unwrap_or(0),
        Kind::Struct(fields) => padded_size(fields, batches, sizes, floor),
        Kind::List(element) => {
            let level = node.level.saturating_add(1);
            let stored = padded_size(slice::from_ref(element), batches, sizes, level);
            let (&DataType::FixedSizeList(_, length), Some(batch)) =
                (node.field.data_type(), batches.get(node.column))
            else {
                return stored;
            };
            let is_null = |level: &&u8| (floor..node.level).contains(*level);
            let nulls = batch.definition.iter().filter(is_null).count();
            if nulls == 0 {
                return stored;
            }
            // The elements are copied, with an index for each of them and of the padding.
            let slot = slot_size(element.field.data_type()).saturating_add(8);
            (nulls.saturating_mul(length as usize).saturating_mul(slot))
                .saturating_add(batch.definition.len().saturating_mul(8))
                .saturating_add(stored.saturating_mul(2))
        }
    };
    nodes.iter().map(size).fold(0, usize::saturating_add)
}

fn list_view<O: OffsetSizeTrait>(
    field: FieldRef,
    (offsets, values): (OffsetBuffer<O>, ArrayRef),
    nulls: Option<NullBuffer>,
) -> Result<ArrayRef> {
    let sizes = Vec::from_iter(offsets.lengths().map(O::usize_as));
    let starts = offsets.inner().slice(0, sizes.len());
    shared(GenericListViewArray::try_new(
        field,
        starts,
        sizes.into(),
        values,
        nulls,
    ))
}

fn shared(array: Result<impl arrow_array::Array + 'static, ArrowError>) -> Result<ArrayRef> {
    Ok(Arc::new(array.map_err(Error::corrupt)?))
}
