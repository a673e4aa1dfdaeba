use std::ops::Range;

use parqodec::Result;
use parqodec::schema::{Field, LogicalType, Shape};

use super::declarer::declare;
use super::support::{Assembly, Binder, Binding, Declarer, Shredder, Slot};
use super::support::{assemble_each, shred_each};
use crate::Declaration;

/// A struct whose fields make the schema of a file. `#[derive(Record)]` implements it.
pub trait Record: ToParquet {
    /// The schema, and the settings that attributes give its columns.
    ///
    /// Fails if a `logical_type` cannot be parsed or does not suit its field, or if this build
    /// lacks a codec or its level.
    fn declaration() -> Result<Declaration> {
        declare::<Self>()
    }
}

/// A type that can be written. `#[derive(Record)]` is the one way to implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be written to Parquet",
    note = "derive `Record` for it, give a newtype of it `#[parquet(via = ..)]`, or leave the field out with `#[parquet(skip)]`",
    note = "the types of chrono, jiff, time, uuid and rust_decimal need that feature of parqodec-records"
)]
pub trait ToParquet {
    /// Computed from those of its parts, so that a type that contains itself does not compile.
    #[doc(hidden)]
    const RECURSIVE_TYPES_HAVE_NO_SCHEMA: () = ();

    /// Whether it takes any schema, and has none of its own.
    #[doc(hidden)]
    const IS_DYNAMIC: bool = false;

    /// Whether it has one column and no list.
    #[doc(hidden)]
    const IS_LEAF: bool = false;

    /// Its field, which the caller names.
    #[doc(hidden)]
    fn declare(annotation: Option<LogicalType>, declarer: &mut Declarer) -> Result<Field>;

    #[doc(hidden)]
    fn shred(&self, slot: Slot<'_>, to: &mut Shredder) -> Result<()>;

    /// Shreds values that share a slot, column by column where it can. Only a leaf is given
    /// nulls. Its errors need not name the value.
    #[doc(hidden)]
    #[inline]
    fn shred_all<'a>(
        values: impl ExactSizeIterator<Item = Option<&'a Self>> + Clone,
        slot: Slot<'_>,
        to: &mut Shredder,
    ) -> Result<()>
    where
        Self: 'a,
    {
        shred_each(values, slot, to)
    }

    /// A slice of `u8` is not a list.
    #[doc(hidden)]
    #[inline]
    fn as_bytes(_: &[Self]) -> Option<&[u8]>
    where
        Self: Sized,
    {
        None
    }
}

/// A type that can be read. `#[derive(Record)]` is the one way to implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read from Parquet",
    note = "derive `Record` for it; a type with a reference in it can only be written"
)]
pub trait FromParquet: Sized {
    /// Checks that `shape` holds this type, and chooses the columns to read.
    #[doc(hidden)]
    fn bind<'s>(
        shape: &'s Shape,
        annotation: Option<&LogicalType>,
        binder: &mut Binder<'s>,
    ) -> Result<Binding>;

    /// What a null reads as.
    #[doc(hidden)]
    #[inline]
    fn null() -> Option<Self> {
        None
    }

    /// The next value, which is not null.
    #[doc(hidden)]
    fn assemble(binding: &Binding, from: &mut Assembly<'_>, repetition: u8) -> Result<Self>;

    /// If this is a leaf, appends up to `most` values that come before the next null.
    #[doc(hidden)]
    #[inline]
    fn assemble_run<U>(
        _: &Binding,
        _: &mut Assembly<'_>,
        _repetition: u8,
        _most: usize,
        _wrap: impl Fn(Self) -> U + Copy,
        _: &mut Vec<U>,
    ) -> Result<()> {
        Ok(())
    }

    /// Puts the values of the next rows at `places` in `out`, which reaches at least to their start,
    /// column by column where it can. No group around them can be null or repeat.
    #[doc(hidden)]
    #[inline]
    fn assemble_rows(
        binding: &Binding,
        from: &mut Assembly<'_>,
        places: Range<usize>,
        out: &mut Vec<Self>,
    ) -> Result<()> {
        assemble_each(binding, from, places, out)
    }

    /// A vector of `u8` is not a list.
    #[doc(hidden)]
    #[inline]
    fn from_bytes(_: &[u8]) -> Option<Vec<Self>> {
        None
    }
}
