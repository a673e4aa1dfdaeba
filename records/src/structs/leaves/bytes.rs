//! Text and bytes.

use std::hint::black_box;

use parqodec::schema::{Column, LogicalType, PhysicalType, Shape};
use parqodec::{Result, Values};

use super::{Load, Store, bind, take_leaf};
use crate::parse::push_bytes;
use crate::rows::Cursor;
use crate::structs::Kind;
use crate::structs::support::{Assembly, Binder, Binding};
use crate::value::stored::known;

macro_rules! texts {
    ($($text:ty),*) => {$(
        impl Store for $text {
            fn column(annotation: Option<LogicalType>) -> Option<(PhysicalType, Option<LogicalType>)> {
                use LogicalType as T;
                let annotation = annotation.unwrap_or(T::String);
                // Under any other, such as DECIMAL, the characters would pass for something else.
                matches!(known(Some(&annotation)), None | Some(T::String | T::Enum | T::Json | T::Null))
                    .then_some((PhysicalType::ByteArray, Some(annotation)))
            }

            #[inline(always)]
            fn store(&self, _: Option<&LogicalType>, values: &mut Values) -> Option<()> {
                let Values::ByteArray(values) = values else { return None };
                values.push_str(self).ok()
            }

            #[inline]
            fn store_all<'a>(
                all: impl ExactSizeIterator<Item = Option<&'a Self>> + Clone,
                _: &Shape,
                values: &mut Values,
            ) -> Option<()> {
                // The texts lie all over the heap. A loop that does little waits for many at once.
                let firsts = all.clone().flatten().filter_map(|text| text.bytes().next());
                black_box(firsts.fold(0, u8::wrapping_add));
                all.flatten().try_for_each(|text| text.store(None, values))
            }
        }
        stores!([] $text);
    )*};
}
texts!(str, String);

/// Old writers leave text without an annotation.
fn text_kind(column: &Column) -> Option<Kind> {
    let is_bare = known(column.logical_type()).is_none();
    (column.is_text() || is_bare && column.physical_type() == PhysicalType::ByteArray)
        .then_some(Kind::Leaf)
}

#[inline(always)]
fn to_string(bytes: &[u8]) -> Option<String> {
    simdutf8::basic::from_utf8(bytes).ok().map(String::from)
}

impl Load for String {
    fn kind(column: &Column, _: Option<&LogicalType>) -> Option<Kind> {
        text_kind(column)
    }

    #[inline]
    fn load(_: &Binding, cursor: &Cursor, index: usize) -> Option<Self> {
        to_string(cursor.bytes(index)?)
    }
}
loads!([] String);

/// Binds an enum.
pub fn bind_name<T>(shape: &Shape, binder: &mut Binder<'_>) -> Result<Binding> {
    bind::<T>(shape, None, binder, text_kind)
}

/// The variant of an enum that `find` knows by its name.
#[inline]
pub fn assemble_name<T>(
    binding: &Binding,
    from: &mut Assembly<'_>,
    repetition: u8,
    find: impl FnOnce(&[u8]) -> Option<T>,
) -> Result<T> {
    take_leaf(binding, from, repetition, |cursor, index| {
        find(cursor.bytes(index)?)
    })
}

/// A slice of `u8`, which as such is the same type as any list.
#[derive(Debug)]
pub(crate) struct Blob<'b>(pub(crate) &'b [u8]);

impl Store for Blob<'_> {
    fn column(annotation: Option<LogicalType>) -> Option<(PhysicalType, Option<LogicalType>)> {
        Some((PhysicalType::ByteArray, annotation))
    }

    #[inline]
    fn store(&self, _: Option<&LogicalType>, values: &mut Values) -> Option<()> {
        push_bytes(self.0, values)
    }
}
stores!([] Blob<'_>);

/// Bytes without an annotation are those of any column, as stored.
fn bytes_kind(
    column: &Column,
    annotation: Option<&LogicalType>,
    length: Option<usize>,
) -> Option<Kind> {
    use LogicalType::Decimal;
    let means_the_same = match (column.logical_type(), known(annotation)) {
        (Some(Decimal { scale: a, .. }), Some(Decimal { scale: b, .. })) => a == b,
        (own, wanted) => wanted.is_none() || own == wanted,
    };
    let fits = match column.physical_type() {
        PhysicalType::FixedLenByteArray(width) => length.is_none_or(|length| length == width),
        other => other == PhysicalType::ByteArray,
    };
    (means_the_same && fits).then_some(Kind::Leaf)
}

pub(crate) fn bind_bytes<T>(
    shape: &Shape,
    annotation: Option<&LogicalType>,
    binder: &mut Binder<'_>,
) -> Result<Binding> {
    bind::<T>(shape, annotation, binder, |column| {
        bytes_kind(column, annotation, None)
    })
}

impl<const N: usize> Store for [u8; N] {
    fn column(annotation: Option<LogicalType>) -> Option<(PhysicalType, Option<LogicalType>)> {
        Some((PhysicalType::FixedLenByteArray(N), annotation))
    }

    #[inline]
    fn store(&self, _: Option<&LogicalType>, values: &mut Values) -> Option<()> {
        push_bytes(self, values)
    }
}

impl<const N: usize> Load for [u8; N] {
    fn kind(column: &Column, annotation: Option<&LogicalType>) -> Option<Kind> {
        bytes_kind(column, annotation, Some(N))
    }

    #[inline]
    fn load(_: &Binding, cursor: &Cursor, index: usize) -> Option<Self> {
        cursor.bytes(index)?.try_into().ok()
    }
}
stores!([const N: usize] [u8; N]);
loads!([const N: usize] [u8; N]);

/// A value of an INT96 column, as it is stored. [`Timestamp::from_int96`](crate::Timestamp::from_int96)
/// gives its meaning, and such a column can also be read as any type of timestamp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Int96(pub [u8; 12]);

impl Store for Int96 {
    fn column(annotation: Option<LogicalType>) -> Option<(PhysicalType, Option<LogicalType>)> {
        Some((PhysicalType::Int96, annotation))
    }

    #[inline]
    fn store(&self, _: Option<&LogicalType>, values: &mut Values) -> Option<()> {
        let Values::Int96(values) = values else {
            return None;
        };
        values.push(self.0);
        Some(())
    }
}

impl Load for Int96 {
    fn kind(column: &Column, _: Option<&LogicalType>) -> Option<Kind> {
        (column.physical_type() == PhysicalType::Int96).then_some(Kind::Leaf)
    }

    #[inline]
    fn load(_: &Binding, cursor: &Cursor, index: usize) -> Option<Self> {
        match &cursor.batch.values {
            Values::Int96(values) => values.get(index).copied().map(Self),
            _ => None,
        }
    }
}
stores!([] Int96);
loads!([] Int96);
