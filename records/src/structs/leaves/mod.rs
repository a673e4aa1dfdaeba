//! Types that are one value of one column.

use std::fmt::Debug;
use std::ops::Range;

use parqodec::schema::{Column, Field, LogicalType, PhysicalType, Shape, ShapeKind};
use parqodec::{Error, Result, Values};

use super::Kind;
use super::naming::{annotated_name, type_name};
use super::support::{Assembly, Binder, Binding, Declarer, Shredder, Slot};
use crate::parse::excerpt;
use crate::rows::Cursor;

/// Implements `ToParquet` for a [`Store`]. A blanket implementation would overlap that for `&T`.
macro_rules! stores {
    ([$($generics:tt)*] $leaf:ty $(, $($more:item)*)?) => {
        impl<$($generics)*> $crate::ToParquet for $leaf {
            const IS_LEAF: bool = true;

            fn declare(
                annotation: Option<parqodec::schema::LogicalType>,
                declarer: &mut $crate::__support::Declarer,
            ) -> parqodec::Result<parqodec::schema::Field> {
                $crate::structs::leaves::declare::<Self>(annotation, declarer)
            }

            #[inline]
            fn shred(
                &self,
                slot: $crate::__support::Slot<'_>,
                to: &mut $crate::__support::Shredder,
            ) -> parqodec::Result<()> {
                $crate::structs::leaves::shred(self, slot, to)
            }

            #[inline]
            fn shred_all<'a>(
                values: impl ExactSizeIterator<Item = Option<&'a Self>> + Clone,
                slot: $crate::__support::Slot<'_>,
                to: &mut $crate::__support::Shredder,
            ) -> parqodec::Result<()>
            where
                Self: 'a,
            {
                $crate::structs::leaves::shred_all(values, slot, to)
            }

            $($($more)*)?
        }
    };
}

/// Implements `FromParquet` for a [`Load`].
macro_rules! loads {
    ([$($generics:tt)*] $leaf:ty $(, $($more:item)*)?) => {
        impl<$($generics)*> $crate::FromParquet for $leaf {
            fn bind<'s>(
                shape: &'s parqodec::schema::Shape,
                annotation: Option<&parqodec::schema::LogicalType>,
                binder: &mut $crate::__support::Binder<'s>,
            ) -> parqodec::Result<$crate::__support::Binding> {
                $crate::structs::leaves::bind::<Self>(shape, annotation, binder, |column| {
                    <Self as $crate::structs::leaves::Load>::kind(column, annotation)
                })
            }

            #[inline]
            fn assemble(
                binding: &$crate::__support::Binding,
                from: &mut $crate::__support::Assembly<'_>,
                repetition: u8,
            ) -> parqodec::Result<Self> {
                $crate::structs::leaves::take_leaf(binding, from, repetition, |cursor, index| {
                    $crate::structs::leaves::Load::load(binding, cursor, index)
                })
            }

            #[inline]
            fn assemble_run<U>(
                binding: &$crate::__support::Binding,
                from: &mut $crate::__support::Assembly<'_>,
                repetition: u8,
                most: usize,
                wrap: impl Fn(Self) -> U + Copy,
                out: &mut Vec<U>,
            ) -> parqodec::Result<()> {
                $crate::structs::leaves::take_run(binding, from, repetition, most, wrap, out)
            }

            $($($more)*)?
        }
    };
}

mod bytes;
mod foreign;
mod logical;
mod numbers;

pub(super) use bytes::{Blob, bind_bytes};
pub use bytes::{Int96, assemble_name, bind_name};

/// A leaf that can be written.
trait Store: Debug {
    /// The types of its column, if an attribute's `annotation` suits it.
    fn column(annotation: Option<LogicalType>) -> Option<(PhysicalType, Option<LogicalType>)>;

    /// Appends it to the values of a column with this annotation, if it fits.
    fn store(&self, annotation: Option<&LogicalType>, values: &mut Values) -> Option<()>;

    /// The same for those of `all` that are not null.
    #[inline]
    fn store_all<'a>(
        all: impl ExactSizeIterator<Item = Option<&'a Self>> + Clone,
        shape: &Shape,
        values: &mut Values,
    ) -> Option<()>
    where
        Self: 'a,
    {
        (all.flatten()).try_for_each(|it| it.store(shape.logical_type.as_ref(), values))
    }
}

/// A leaf that can be read.
trait Load: Sized {
    /// How it reads `column`, if it can.
    fn kind(column: &Column, annotation: Option<&LogicalType>) -> Option<Kind>;

    /// The value at `index`, if it fits.
    fn load(binding: &Binding, cursor: &Cursor, index: usize) -> Option<Self>;

    /// Appends all values at `indices` if there is a quick way, and otherwise none.
    #[inline]
    fn load_all<U>(
        _: &Binding,
        _: &Values,
        _indices: Range<usize>,
        _wrap: impl Fn(Self) -> U,
        _: &mut Vec<U>,
    ) -> Option<()> {
        None
    }
}

fn declare<T: Store + ?Sized>(
    annotation: Option<LogicalType>,
    declarer: &mut Declarer,
) -> Result<Field> {
    match T::column(annotation.clone()) {
        Some((physical, annotation)) => Ok(declarer.leaf(physical, annotation)),
        None => {
            let name = annotated_name::<T>(annotation.as_ref());
            Err(declarer.error(format_args!("no column holds {name}")))
        }
    }
}

#[inline(always)]
fn shred<T: Store + ?Sized>(value: &T, slot: Slot<'_>, to: &mut Shredder) -> Result<()> {
    #[cold]
    fn misfit<T: Store + ?Sized>(value: &T, slot: Slot<'_>, to: &Shredder) -> Error {
        let (name, value) = (type_name::<T>(), excerpt(&format!("{value:?}")));
        to.misfit(slot, format_args!("the {name} {value}"))
    }
    let stored = value.store(slot.shape.logical_type.as_ref(), to.value(slot));
    stored.ok_or_else(|| misfit(value, slot, to))
}

#[inline]
fn shred_all<'a, T: Store + ?Sized + 'a>(
    all: impl ExactSizeIterator<Item = Option<&'a T>> + Clone,
    slot: Slot<'_>,
    to: &mut Shredder,
) -> Result<()> {
    let values = to.values(slot, all.clone().map(|value| value.is_some()));
    T::store_all(all, slot.shape, values).ok_or_else(|| to.misfit(slot, "a value"))
}

fn bind<T>(
    shape: &Shape,
    annotation: Option<&LogicalType>,
    binder: &mut Binder<'_>,
    kind: impl FnOnce(&Column) -> Option<Kind>,
) -> Result<Binding> {
    let kind = match shape.kind {
        // It holds only nulls, of any type.
        ShapeKind::Leaf(_) if shape.logical_type == Some(LogicalType::Null) => Some(Kind::Leaf),
        ShapeKind::Leaf(column) => kind(binder.schema().find(column)?),
        _ => None,
    };
    let kind = kind.ok_or_else(|| binder.mismatch::<T>(shape, annotation))?;
    let mut binding = binder.leaf(shape, kind)?;
    binding.annotation = annotation.cloned();
    Ok(binding)
}

/// Passes a leaf that is not null, which `load` converts.
#[inline(always)]
pub(super) fn take_leaf<T>(
    binding: &Binding,
    from: &mut Assembly<'_>,
    repetition: u8,
    load: impl FnOnce(&Cursor, usize) -> Option<T>,
) -> Result<T> {
    let row = from.row;
    let (cursor, index) = from.take(binding.cursors.start, repetition)?;
    load(cursor, index).ok_or_else(|| misfit::<T>(binding, row, cursor, index))
}

#[inline(always)]
fn take_run<T: Load, U>(
    binding: &Binding,
    from: &mut Assembly<'_>,
    repetition: u8,
    most: usize,
    wrap: impl Fn(T) -> U + Copy,
    out: &mut Vec<U>,
) -> Result<()> {
    let row = from.row;
    let (cursor, indices) = from.take_run(binding.cursors.start, repetition, most)?;
    let values = &cursor.batch.values;
    if !indices.is_empty() && T::load_all(binding, values, indices.clone(), wrap, out).is_none() {
        for index in indices {
            let value = T::load(binding, cursor, index);
            out.push(wrap(
                value.ok_or_else(|| misfit::<T>(binding, row, cursor, index))?,
            ));
        }
    }
    Ok(())
}

#[cold]
fn misfit<T>(binding: &Binding, row: u64, cursor: &Cursor, index: usize) -> Error {
    let name = annotated_name::<T>(binding.annotation.as_ref());
    let value = excerpt(&cursor.get(index).to_string());
    binding.error(row, format_args!("is {value}, which {name} cannot hold"))
}
