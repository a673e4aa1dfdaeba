//! Booleans, integers and floats.

use std::ops::Range;

use parqodec::Values;
use parqodec::schema::{Column, LogicalType, PhysicalType, Shape};

use super::logical::converts;
use super::{Load, Store};
use crate::LogicalValue;
use crate::rows::Cursor;
use crate::structs::Kind;
use crate::structs::support::Binding;
use crate::value::stored::{is_unsigned, known, to_f32, to_f64, to_integer};

impl Store for bool {
    fn column(annotation: Option<LogicalType>) -> Option<(PhysicalType, Option<LogicalType>)> {
        Some((PhysicalType::Boolean, annotation))
    }

    #[inline]
    fn store(&self, _: Option<&LogicalType>, values: &mut Values) -> Option<()> {
        let Values::Boolean(values) = values else {
            return None;
        };
        values.push(*self);
        Some(())
    }
}

impl Load for bool {
    fn kind(column: &Column, _: Option<&LogicalType>) -> Option<Kind> {
        (column.physical_type() == PhysicalType::Boolean).then_some(Kind::Leaf)
    }

    #[inline]
    fn load(_: &Binding, cursor: &Cursor, index: usize) -> Option<Self> {
        match cursor.get(index) {
            LogicalValue::Boolean(value) => Some(value),
            _ => None,
        }
    }
}
stores!([] bool);
loads!([] bool);

/// Appends those of `all` that are not null. No branch depends on which they are.
#[inline(always)]
fn extend<T: Copy + Default>(
    values: &mut Vec<T>,
    all: impl ExactSizeIterator<Item = Option<T>>,
    is_nullable: bool,
) {
    if !is_nullable {
        return values.extend(all.map(Option::unwrap_or_default));
    }
    let mut end = values.len();
    values.resize(end + all.len(), T::default());
    let room = values.as_mut_slice();
    for value in all {
        room[end] = value.unwrap_or_default();
        end += usize::from(value.is_some());
    }
    values.truncate(end);
}

macro_rules! floats {
    ($($float:ident in $variant:ident, $convert:ident;)*) => {$(
        impl Store for $float {
            fn column(annotation: Option<LogicalType>) -> Option<(PhysicalType, Option<LogicalType>)> {
                Some((PhysicalType::$variant, annotation))
            }

            #[inline(always)]
            fn store(&self, _: Option<&LogicalType>, values: &mut Values) -> Option<()> {
                let Values::$variant(values) = values else { return None };
                values.push(*self);
                Some(())
            }

            #[inline]
            fn store_all<'a>(
                all: impl ExactSizeIterator<Item = Option<&'a Self>> + Clone,
                shape: &Shape,
                values: &mut Values,
            ) -> Option<()> {
                let Values::$variant(values) = values else { return None };
                extend(values, all.map(|it| it.copied()), shape.nullable);
                Some(())
            }
        }

        impl Load for $float {
            fn kind(column: &Column, _: Option<&LogicalType>) -> Option<Kind> {
                converts(column, Some(&LogicalType::Float16)).then_some(Kind::Leaf)
            }

            #[inline(always)]
            fn load(_: &Binding, cursor: &Cursor, index: usize) -> Option<Self> {
                match &cursor.batch.values {
                    Values::$variant(values) => values.get(index).copied(),
                    _ => convert(cursor, index, $convert),
                }
            }

            #[inline]
            fn load_all<U>(
                _: &Binding,
                values: &Values,
                indices: Range<usize>,
                wrap: impl Fn(Self) -> U,
                out: &mut Vec<U>,
            ) -> Option<()> {
                let Values::$variant(values) = values else { return None };
                out.extend(values.get(indices)?.iter().copied().map(wrap));
                Some(())
            }
        }
        stores!([] $float);
        loads!([] $float);
    )*};
}
floats! {
    f32 in Float, to_f32;
    f64 in Double, to_f64;
}

/// The slow way, kept out of the loops.
#[inline(never)]
fn convert<T>(
    cursor: &Cursor,
    index: usize,
    from_value: impl FnOnce(LogicalValue<'_>) -> Option<T>,
) -> Option<T> {
    from_value(cursor.get(index))
}

/// How an integer with `annotation` reads `column`.
fn integer_kind(column: &Column, annotation: Option<&LogicalType>) -> Option<Kind> {
    use LogicalType as T;
    let counts_the_same = match (known(column.logical_type()), known(annotation)) {
        (None | Some(T::Integer { .. }), None | Some(T::Integer { .. })) => true,
        (Some(T::Decimal { scale: a, .. }), Some(T::Decimal { scale: b, .. })) => a == b,
        (a, b) => a == b,
    };
    let kind = match is_unsigned(column.logical_type()) {
        _ if !counts_the_same => Kind::Leaf,
        true => Kind::Unsigned,
        false => Kind::Signed,
    };
    converts(column, annotation).then_some(kind)
}

/// Appends all of `stored` if all fit.
#[inline(always)]
fn extend_fitting<S, T: TryFrom<S> + Default, U>(
    stored: impl Iterator<Item = S> + Clone,
    wrap: impl Fn(T) -> U,
    out: &mut Vec<U>,
) -> Option<()> {
    let misfits = stored
        .clone()
        .filter_map(|it| T::try_from(it).err())
        .count();
    (misfits == 0).then(|| out.extend(stored.map(|it| wrap(it.try_into().unwrap_or_default()))))
}

macro_rules! integers {
    ($($integer:ident as $stored:ident in $variant:ident;)*) => {$(
        impl Store for $integer {
            fn column(annotation: Option<LogicalType>) -> Option<(PhysicalType, Option<LogicalType>)> {
                let bits = if $stored::BITS == 64 { 64 } else { Self::BITS as u8 };
                let signed = Self::MIN != 0;
                let own = (bits < 32 || !signed).then_some(LogicalType::Integer { bits, signed });
                Some((PhysicalType::$variant, annotation.or(own)))
            }

            #[inline(always)]
            fn store(&self, annotation: Option<&LogicalType>, values: &mut Values) -> Option<()> {
                let Values::$variant(values) = values else { return None };
                let stored = *self as $stored;
                values.push(stored);
                // The top bit must mean the same on both sides. The writer checks narrower ranges.
                (is_unsigned(annotation) == (Self::MIN == 0) || stored >= 0).then_some(())
            }

            #[inline]
            fn store_all<'a>(
                all: impl ExactSizeIterator<Item = Option<&'a Self>> + Clone,
                shape: &Shape,
                values: &mut Values,
            ) -> Option<()> {
                let Values::$variant(values) = values else { return None };
                let start = values.len();
                extend(values, all.map(|it| it.map(|&it| it as $stored)), shape.nullable);
                let agrees = is_unsigned(shape.logical_type.as_ref()) == (Self::MIN == 0);
                (agrees || values[start..].iter().all(|&stored| stored >= 0)).then_some(())
            }
        }

        impl Load for $integer {
            fn kind(column: &Column, annotation: Option<&LogicalType>) -> Option<Kind> {
                integer_kind(column, annotation)
            }

            #[inline(always)]
            fn load(binding: &Binding, cursor: &Cursor, index: usize) -> Option<Self> {
                // A stored value that is not negative means the same whether signed or not.
                let stored = match (&binding.kind, &cursor.batch.values) {
                    (Kind::Leaf, _) => None,
                    (_, Values::Int64(values)) => values.get(index).copied(),
                    (_, Values::Int32(values)) => values.get(index).map(|&it| it.into()),
                    _ => None,
                };
                match stored {
                    Some(stored) if matches!(binding.kind, Kind::Signed) || stored >= 0 => {
                        Self::try_from(stored).ok()
                    }
                    _ => convert(cursor, index, |value| {
                        to_integer(value, binding.annotation.as_ref())?.try_into().ok()
                    }),
                }
            }

            #[inline]
            fn load_all<U>(
                binding: &Binding,
                values: &Values,
                indices: Range<usize>,
                wrap: impl Fn(Self) -> U,
                out: &mut Vec<U>,
            ) -> Option<()> {
                match (&binding.kind, values) {
                    (Kind::Signed, Values::Int64(all)) => {
                        extend_fitting(all.get(indices)?.iter().copied(), wrap, out)
                    }
                    (Kind::Signed, Values::Int32(all)) => {
                        extend_fitting(all.get(indices)?.iter().copied(), wrap, out)
                    }
                    // Some writers extend the sign of narrow unsigned values.
                    (Kind::Unsigned, Values::$variant(all)) if Self::MIN == 0 => {
                        let all = all.get(indices)?;
                        let is_plain = $stored::BITS == 64 || all.iter().all(|&it| it >= 0);
                        let unsigned = all.iter().map(|it| it.cast_unsigned());
                        is_plain.then(|| extend_fitting(unsigned, wrap, out))?
                    }
                    _ => None,
                }
            }
        }
    )*};
}
integers! {
    i8 as i32 in Int32;
    i16 as i32 in Int32;
    i32 as i32 in Int32;
    i64 as i64 in Int64;
    isize as i64 in Int64;
    u8 as i32 in Int32;
    u16 as i32 in Int32;
    u32 as i32 in Int32;
    u64 as i64 in Int64;
    usize as i64 in Int64;
}

macro_rules! leaves {
    ($($leaf:ty),*) => {$(
        stores!([] $leaf);
        loads!([] $leaf);
    )*};
}
leaves!(i8, i16, i32, i64, isize, u16, u32, u64, usize);

stores!([] u8,
    #[inline]
    fn as_bytes(bytes: &[Self]) -> Option<&[u8]> {
        Some(bytes)
    }
);
loads!([] u8,
    #[inline]
    fn from_bytes(bytes: &[u8]) -> Option<Vec<Self>> {
        Some(bytes.to_vec())
    }
);
