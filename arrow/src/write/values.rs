//! The values of an Arrow array as a column stores them.

use std::borrow::Cow;
use std::fmt::Debug;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray};
use arrow_buffer::{
    ArrowNativeType, Buffer, IntervalDayTime, IntervalMonthDayNano, NullBuffer, i256,
};
use arrow_data::ArrayData;
use arrow_schema::{DataType, IntervalUnit, TimeUnit};
use parqodec::encodings::FixedArraysRef;
use parqodec::encodings::bitvec::vec::BitVec;
use parqodec::nesting::compact;
use parqodec::schema::{Column, PhysicalType};
use parqodec::{Error, Result, Values, ValuesRef};

use super::byte_arrays::byte_arrays;
use crate::error::try_map;
use crate::schema::MILLIS_PER_DAY;

pub(super) enum Stored {
    Owned(Values),
    /// Values of a fixed size, perhaps still in the array's own buffer.
    Raw(PhysicalType, Buffer),
}

impl Stored {
    pub(super) fn as_ref(&self) -> Result<ValuesRef<'_>> {
        Ok(match self {
            Self::Owned(values) => values.as_ref(),
            Self::Raw(PhysicalType::Int64, raw) => raw.typed_data::<i64>().into(),
            Self::Raw(PhysicalType::Float, raw) => raw.typed_data::<f32>().into(),
            Self::Raw(PhysicalType::Double, raw) => raw.typed_data::<f64>().into(),
            Self::Raw(PhysicalType::FixedLenByteArray(width), raw) => {
                FixedArraysRef::new(*width, raw)?.into()
            }
            Self::Raw(_, raw) => raw.typed_data::<i32>().into(),
        })
    }

    pub(super) fn into_owned(self) -> Result<Values> {
        if let Self::Owned(values) = self {
            return Ok(values);
        }
        let mut values = Values::new(self.as_ref()?.value_type());
        values.extend(self.as_ref()?)?;
        Ok(values)
    }
}

/// The `slots` that are not null.
pub(super) fn present<'a, T: Copy>(slots: &'a [T], nulls: Option<&NullBuffer>) -> Cow<'a, [T]> {
    match nulls {
        Some(nulls) => compact(slots, nulls.inner().bit_chunks().iter_padded()).into(),
        None => slots.into(),
    }
}

/// The values of `array` in the slots that `nulls` has as valid.
pub(super) fn stored(
    column: &Column,
    array: &ArrayRef,
    nulls: Option<&NullBuffer>,
) -> Result<Stored> {
    let values = match column.physical_type() {
        _ if array.data_type().is_null() => Values::Int32(Vec::new()),
        PhysicalType::ByteArray => Values::ByteArray(byte_arrays(array, nulls)?),
        PhysicalType::Boolean => {
            let mut bits = array.as_boolean().values().clone();
            if let Some(nulls) = nulls {
                let [all, valid] =
                    [bits, nulls.inner().clone()].map(|it| BooleanArray::new(it, None));
                let kept =
                    arrow_select::filter::filter(&all, &valid).map_err(Error::invalid_input)?;
                bits = kept.as_boolean().values().clone();
            }
            let mut values = BitVec::from_vec(bits.bit_chunks().iter_padded().collect());
            values.truncate(bits.len());
            Values::Boolean(values)
        }
        physical => {
            let data = array.to_data();
            return Ok(Stored::Raw(
                physical,
                Fixed {
                    column,
                    data,
                    nulls,
                }
                .buffer()?,
            ));
        }
    };
    Ok(Stored::Owned(values))
}

/// An array whose values have a fixed size.
struct Fixed<'a> {
    column: &'a Column,
    data: ArrayData,
    nulls: Option<&'a NullBuffer>,
}

impl Fixed<'_> {
    fn buffer(&self) -> Result<Buffer> {
        use DataType::*;
        let interval = |months: i32, days: i32, millis: i64| -> Option<[u32; 3]> {
            Some([
                months.try_into().ok()?,
                days.try_into().ok()?,
                millis.try_into().ok()?,
            ])
        };
        let intervals = |all: Vec<[u32; 3]>| Buffer::from_vec(all.into_flattened());
        Ok(match self.data.data_type() {
            Int8 => self.mapped(|n: i8| Some(i32::from(n)))?.into(),
            Int16 => self.mapped(|n: i16| Some(i32::from(n)))?.into(),
            UInt8 => self.mapped(|n: u8| Some(i32::from(n)))?.into(),
            UInt16 => self.mapped(|n: u16| Some(i32::from(n)))?.into(),
            Time32(TimeUnit::Second) => self.mapped(|n: i32| n.checked_mul(1000))?.into(),
            Timestamp(TimeUnit::Second, _) => self.mapped(|n: i64| n.checked_mul(1000))?.into(),
            Date64 => Buffer::from_vec(self.mapped(|millis: i64| {
                (i32::try_from(millis / MILLIS_PER_DAY).ok())
                    .filter(|_| millis % MILLIS_PER_DAY == 0)
            })?),
            Interval(IntervalUnit::YearMonth) => intervals(self.mapped(|n| interval(n, 0, 0))?),
            Interval(IntervalUnit::DayTime) => intervals(
                self.mapped(|it: IntervalDayTime| interval(0, it.days, it.milliseconds.into()))?,
            ),
            Interval(IntervalUnit::MonthDayNano) => {
                intervals(self.mapped(|it: IntervalMonthDayNano| {
                    interval(it.months, it.days, it.nanoseconds / 1_000_000)
                        .filter(|_| it.nanoseconds % 1_000_000 == 0)
                })?)
            }
            Decimal32(..=9, _) => self.same::<i32>(),
            Decimal64(10..=18, _) => self.same::<i64>(),
            Decimal32(..) => {
                self.decimals(|n: i32| Some(n.into()), |n| i256::from_i128(n.into()))?
            }
            Decimal64(..) => self.decimals(Some::<i64>, |n| i256::from_i128(n.into()))?,
            Decimal128(..) => self.decimals(|n: i128| n.try_into().ok(), i256::from_i128)?,
            Decimal256(..) => self.decimals(|n: i256| n.to_i128()?.try_into().ok(), |n| n)?,
            &FixedSizeBinary(width) => self.bytes(width as usize),
            other => match other.primitive_width() {
                Some(2) => self.same::<u16>(),
                Some(4) => self.same::<u32>(),
                _ => self.same::<u64>(),
            },
        })
    }

    fn slots<T: ArrowNativeType>(&self) -> &[T] {
        &self.data.buffer(0)[..self.data.len()]
    }

    fn same<T: ArrowNativeType>(&self) -> Buffer {
        match present(self.slots::<T>(), self.nulls) {
            Cow::Owned(values) => values.into(),
            Cow::Borrowed(_) => self.own_buffer(size_of::<T>()),
        }
    }

    fn own_buffer(&self, width: usize) -> Buffer {
        let (start, len) = (self.data.offset(), self.data.len());
        self.data.buffers()[0].slice_with_length(start * width, len * width)
    }

    fn bytes(&self, width: usize) -> Buffer {
        let all = self.own_buffer(width);
        let Some(nulls) = self.nulls else {
            return all;
        };
        let mut kept = Vec::with_capacity(all.len());
        for (start, end) in nulls.valid_slices() {
            kept.extend_from_slice(&all[start * width..end * width]);
        }
        kept.into()
    }

    fn mapped<S: ArrowNativeType, T: Default>(
        &self,
        convert: impl Fn(S) -> Option<T>,
    ) -> Result<Vec<T>> {
        let values = present(self.slots(), self.nulls);
        try_map(values.iter().copied(), convert).map_err(|value| self.misfit(value))
    }

    fn misfit(&self, value: impl Debug) -> parqodec::Error {
        let from = self.data.data_type();
        let to = match from {
            DataType::Date64 => "a DATE, which has whole days in 32 bits",
            DataType::Interval(_) => {
                "an INTERVAL, which has unsigned months, days and milliseconds"
            }
            DataType::Time32(_) | DataType::Timestamp(..) => "its type as milliseconds",
            _ => "its precision",
        };
        Error::invalid_input(format_args!("the {from} value {value:?} does not fit {to}"))
    }

    /// The writer checks the digits. Here, only what the physical type cannot hold is refused.
    fn decimals<S: ArrowNativeType>(
        &self,
        narrow: impl Fn(S) -> Option<i64>,
        wide: impl Fn(S) -> i256,
    ) -> Result<Buffer> {
        let width = match self.column.physical_type() {
            PhysicalType::FixedLenByteArray(width) => width,
            PhysicalType::Int64 => return Ok(self.mapped(narrow)?.into()),
            _ => return Ok(self.mapped(|n| i32::try_from(narrow(n)?).ok())?.into()),
        };
        let values = present(self.slots::<S>(), self.nulls);
        let (mut bytes, unused) = (
            vec![0_u8; values.len() * width + 32],
            (256 - 8 * width) as u8,
        );
        for (index, &value) in values.iter().enumerate() {
            // Each store of 32 bytes is cut short by the next.
            let shifted = wide(value) << unused;
            if shifted >> unused != wide(value) {
                return Err(self.misfit(value));
            }
            bytes[index * width..][..32].copy_from_slice(&shifted.to_be_bytes());
        }
        bytes.truncate(values.len() * width);
        Ok(bytes.into())
    }
}
