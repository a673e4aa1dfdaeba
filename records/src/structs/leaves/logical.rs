//! Types that stand for a logical value, however it is stored.

use std::fmt::Debug;
use std::mem::discriminant;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use half::f16;
use parqodec::Values;
use parqodec::schema::{Column, LogicalType, PhysicalType, TimeUnit};

use super::{Load, Store};
use crate::rows::Cursor;
use crate::structs::Kind;
use crate::structs::support::Binding;
use crate::value::stored::{self, decimal_type, known, to_f16, to_integer};
use crate::{Decimal, Interval, LogicalValue, Timestamp};

pub(super) trait Logical: Debug + Sized {
    /// An attribute can change its parameters.
    const ANNOTATION: LogicalType;

    fn to_value(&self, annotation: Option<&LogicalType>) -> Option<LogicalValue<'static>>;

    fn from_value(value: LogicalValue<'_>, annotation: Option<&LogicalType>) -> Option<Self>;
}

/// Implements [`Logical`] for types whose values mean the same under any annotation.
macro_rules! logical {
    ($($type:ty: $annotation:expr, |$this:ident| $to:expr, |$value:pat_param| $from:expr;)*) => {$(
        impl $crate::structs::leaves::logical::Logical for $type {
            const ANNOTATION: LogicalType = $annotation;

            #[inline]
            fn to_value(&self, _: Option<&LogicalType>) -> Option<LogicalValue<'static>> {
                let $this = *self;
                Some($to)
            }

            #[inline]
            fn from_value(value: LogicalValue<'_>, _: Option<&LogicalType>) -> Option<Self> {
                match Some(value) {
                    Some($value) => $from,
                    _ => None,
                }
            }
        }
        stores!([] $type);
        loads!([] $type);
    )*};
}
#[allow(unused_imports, reason = "only types behind features need it")]
pub(super) use logical;

impl<T: Logical> Store for T {
    fn column(annotation: Option<LogicalType>) -> Option<(PhysicalType, Option<LogicalType>)> {
        use PhysicalType::{FixedLenByteArray, Int32, Int64};
        let annotation = annotation.unwrap_or(T::ANNOTATION);
        let physical = match annotation {
            _ if discriminant(&annotation) != discriminant(&T::ANNOTATION) => return None,
            LogicalType::Decimal { precision, .. } => decimal_type(precision),
            LogicalType::Date
            | LogicalType::Time {
                unit: TimeUnit::Millis,
                ..
            } => Int32,
            LogicalType::Float16 => FixedLenByteArray(2),
            LogicalType::Interval => FixedLenByteArray(12),
            LogicalType::Uuid => FixedLenByteArray(16),
            _ => Int64,
        };
        Some((physical, Some(annotation)))
    }

    #[inline]
    fn store(&self, annotation: Option<&LogicalType>, values: &mut Values) -> Option<()> {
        stored::push(self.to_value(annotation)?, annotation, values)
    }
}

impl<T: Logical> Load for T {
    fn kind(column: &Column, annotation: Option<&LogicalType>) -> Option<Kind> {
        let (_, annotation) = T::column(annotation.cloned())?;
        converts(column, annotation.as_ref()).then_some(Kind::Leaf)
    }

    #[inline]
    fn load(binding: &Binding, cursor: &Cursor, index: usize) -> Option<Self> {
        T::from_value(cursor.get(index), binding.annotation.as_ref())
    }
}

/// Whether the values of `column` are of the kind that `wanted` annotates. Without one, that is
/// whole numbers. FLOAT16 stands for any float.
pub(super) fn converts(column: &Column, wanted: Option<&LogicalType>) -> bool {
    use {LogicalType as T, PhysicalType as P};
    let (own, physical) = (known(column.logical_type()), column.physical_type());
    let is_integer =
        matches!(own, None | Some(T::Integer { .. })) && matches!(physical, P::Int32 | P::Int64);
    match (own, known(wanted)) {
        (Some(T::Decimal { scale, .. }), None | Some(T::Integer { .. })) => *scale == 0,
        (Some(T::Decimal { .. }), Some(T::Decimal { .. })) => true,
        (_, None | Some(T::Integer { .. } | T::Decimal { .. })) => is_integer,
        (None | Some(T::Integer { .. }), Some(T::Float16)) => {
            is_integer || matches!(physical, P::Float | P::Double)
        }
        // Writers disagree on the flag of a time of day, which has no zone to convert from.
        (Some(T::Time { .. }), Some(T::Time { .. })) => true,
        (Some(T::Timestamp { utc: a, .. }), Some(T::Timestamp { utc: b, .. })) => a == b,
        (None, Some(T::Timestamp { .. })) => physical == P::Int96,
        (None, Some(T::Uuid)) => physical == P::FixedLenByteArray(16),
        (own, wanted) => own == wanted,
    }
}

pub(super) const fn timestamp_type(utc: bool) -> LogicalType {
    let unit = TimeUnit::Nanos;
    LogicalType::Timestamp { unit, utc }
}

/// The column's annotation decides the unit and the zone.
#[inline]
pub(super) fn timestamp(seconds: i64, nanos: u32) -> LogicalValue<'static> {
    LogicalValue::Timestamp(Timestamp {
        seconds,
        nanos,
        unit: TimeUnit::Nanos,
        utc: true,
    })
}

logical! {
    f16: LogicalType::Float16, |it| LogicalValue::Float16(it), |value| to_f16(value);
    Interval: LogicalType::Interval,
        |it| LogicalValue::Interval(it),
        |LogicalValue::Interval(it)| Some(it);
    SystemTime: timestamp_type(true),
        |it| {
            let nanos = match it.duration_since(UNIX_EPOCH) {
                Ok(after) => after.as_nanos().cast_signed(),
                Err(before) => -before.duration().as_nanos().cast_signed(),
            };
            let seconds = nanos.div_euclid(1_000_000_000).try_into().ok()?;
            timestamp(seconds, nanos.rem_euclid(1_000_000_000) as u32)
        },
        |LogicalValue::Timestamp(it)| {
            let seconds = Duration::from_secs(it.seconds.unsigned_abs());
            let whole = match it.seconds {
                ..0 => UNIX_EPOCH.checked_sub(seconds)?,
                _ => UNIX_EPOCH.checked_add(seconds)?,
            };
            // Some systems count in steps of 100 nanoseconds.
            let nanos = Duration::from_nanos(it.nanos.into());
            (whole.checked_add(nanos)).filter(|sum| sum.duration_since(whole).ok() == Some(nanos))
        };
}

/// Like the narrower ones, these integers are the stored value: a decimal without its point.
macro_rules! wide_integers {
    ($($integer:ty),*) => {$(
        impl Logical for $integer {
            const ANNOTATION: LogicalType = LogicalType::Decimal { precision: 38, scale: 0 };

            #[inline]
            fn to_value(&self, annotation: Option<&LogicalType>) -> Option<LogicalValue<'static>> {
                let Some(&LogicalType::Decimal { scale, .. }) = annotation else { return None };
                Some(LogicalValue::Decimal(Decimal::new((*self).try_into().ok()?, scale)))
            }

            #[inline]
            fn from_value(value: LogicalValue<'_>, annotation: Option<&LogicalType>) -> Option<Self> {
                to_integer(value, annotation)?.try_into().ok()
            }
        }
        stores!([] $integer);
        loads!([] $integer);
    )*};
}
wide_integers!(i128, u128);
