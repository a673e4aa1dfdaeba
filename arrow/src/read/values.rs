//! Stored values as Arrow arrays, with a slot for each null.

use std::fmt::Debug;
use std::mem;
use std::sync::Arc;

use arrow_array::types::{
    BinaryType, BinaryViewType, LargeBinaryType, LargeUtf8Type, StringViewType, Utf8Type,
};
use arrow_array::{ArrayRef, NullArray, make_array};
use arrow_buffer::{
    ArrowNativeType, BooleanBuffer, Buffer, IntervalDayTime, IntervalMonthDayNano, NullBuffer,
};
use arrow_data::{ArrayData, ArrayDataBuilder};
use arrow_schema::{DataType, IntervalUnit, TimeUnit};
use parqodec::encodings::bitvec::vec::BitVec;
use parqodec::mapping::{int96_nanos, unsigned_int32};
use parqodec::nesting::{spread, spread_bits};
use parqodec::schema::{Column, LogicalType};
use parqodec::{Error, FixedArrays, Result, Values};

use super::{decimals, kernels};
use crate::error::try_map;
use crate::schema::MILLIS_PER_DAY;

/// The slots of an array, and which of them have a value, unless all do.
pub(super) struct Slots {
    pub(super) len: usize,
    pub(super) mask: Option<BitVec<u64>>,
}

impl Slots {
    /// Fails unless the column's levels give as many slots as those of the field above it.
    pub(super) fn check(&self, values: usize) -> Result<()> {
        match self.mask.as_ref().map_or(values, BitVec::len) {
            len if len == self.len => Ok(()),
            len => Err(Error::corrupt(format_args!(
                "the levels give {len} slots where others give {}",
                self.len
            ))),
        }
    }

    /// Adopts `dense` if there are no nulls.
    pub(super) fn fill<T: ArrowNativeType>(&self, dense: &mut Vec<T>) -> Result<Buffer> {
        Ok(Buffer::from_vec(match &self.mask {
            Some(mask) if dense.len() < self.len => spread(dense, mask)?,
            _ => mem::take(dense),
        }))
    }

    pub(super) fn nulls(self) -> Option<NullBuffer> {
        self.mask.and_then(null_buffer)
    }

    pub(super) fn data(self, data_type: &DataType, values: Buffer) -> ArrayDataBuilder {
        let data = ArrayData::builder(data_type.clone()).len(self.len);
        data.add_buffer(values).nulls(self.nulls())
    }
}

fn bit_buffer(mut bits: BitVec<u64>) -> Buffer {
    bits.force_align();
    Buffer::from_vec(bits.into_vec())
}

pub(super) fn null_buffer(mask: BitVec<u64>) -> Option<NullBuffer> {
    let len = mask.len();
    let nulls = NullBuffer::new(BooleanBuffer::new(bit_buffer(mask), 0, len));
    (nulls.null_count() > 0).then_some(nulls)
}

/// How the values of a column become `data_type`, which the schema has chosen to suit them.
pub(super) struct Conversion<'a> {
    pub(super) column: &'a Column,
    pub(super) data_type: &'a DataType,
    /// Whether INT96 timestamps may lose digits.
    pub(super) rounds: bool,
    /// The sum of the lengths of byte arrays.
    pub(super) bytes: usize,
}

impl Conversion<'_> {
    /// Takes what it can adopt out of `values`.
    pub(super) fn array(&self, values: &mut Values, slots: Slots) -> Result<ArrayRef> {
        use DataType::*;
        let buffer = match (values, self.data_type) {
            (_, Null) => return Ok(Arc::new(NullArray::new(slots.len))),
            (Values::Int32(values), Decimal32(..)) => slots.fill(values),
            (Values::Int64(values), Decimal64(..)) => slots.fill(values),
            (values, Decimal32(..) | Decimal64(..) | Decimal128(..) | Decimal256(..)) => {
                decimals::buffer(self, values.as_ref(), &slots)
            }
            (Values::Boolean(bits), _) => Ok(bit_buffer(match &slots.mask {
                Some(mask) => spread_bits(bits, mask)?,
                None => mem::take(bits),
            })),
            (Values::Int32(values), _) => self.int32(values, &slots),
            (Values::Int64(values), Timestamp(TimeUnit::Second, _)) if self.is_temporal() => {
                self.mapped(values, &slots, |n| (n % 1000 == 0).then_some(n / 1000))
            }
            (Values::Int64(values), _) => slots.fill(values),
            (Values::Int96(values), _) => self.int96(values, &slots),
            (Values::Float(values), _) => slots.fill(values),
            (Values::Double(values), _) => slots.fill(values),
            (Values::Fixed(values), _) => self.fixed(values, &slots),
            (Values::ByteArray(values), data_type) => {
                return match data_type {
                    Utf8 => kernels::joined::<Utf8Type>(values, self.bytes, slots),
                    LargeUtf8 => kernels::joined::<LargeUtf8Type>(values, self.bytes, slots),
                    LargeBinary => kernels::joined::<LargeBinaryType>(values, self.bytes, slots),
                    Utf8View => kernels::viewed::<StringViewType>(mem::take(values), slots),
                    BinaryView => kernels::viewed::<BinaryViewType>(mem::take(values), slots),
                    _ => kernels::joined::<BinaryType>(values, self.bytes, slots),
                };
            }
            (keys @ Values::Dictionary { .. }, _) => {
                keys.expand()?;
                return self.array(keys, slots);
            }
        };
        let data = slots.data(self.data_type, buffer?).build();
        Ok(make_array(data.map_err(Error::corrupt)?))
    }

    /// Whether the column has a unit of its own, and not that of `ARROW:schema`.
    fn is_temporal(&self) -> bool {
        use LogicalType::{Time, Timestamp};
        matches!(
            self.column.logical_type(),
            Some(Time { .. } | Timestamp { .. })
        )
    }

    pub(super) fn misfit(&self, value: impl Debug, advice: &str) -> Error {
        let cause = format!(
            "the stored value {value:?} does not fit {}{advice}",
            self.data_type
        );
        Error::unsupported(cause)
    }

    pub(super) fn mapped<S: Copy + Debug, T: ArrowNativeType>(
        &self,
        values: &[S],
        slots: &Slots,
        convert: impl Fn(S) -> Option<T>,
    ) -> Result<Buffer> {
        use DataType::{Interval, Time32, Timestamp};
        let advice = match self.data_type {
            Interval(IntervalUnit::MonthDayNano) => "",
            Time32(_) | Timestamp(..) | Interval(_) => {
                "; set ArrowReadOptions::ignore_arrow_schema"
            }
            _ => "",
        };
        let converted = try_map(values.iter().copied(), convert);
        slots.fill(&mut converted.map_err(|value| self.misfit(value, advice))?)
    }

    fn int32(&self, values: &mut Vec<i32>, slots: &Slots) -> Result<Buffer> {
        use DataType::*;
        match self.data_type {
            Int8 => self.mapped(values, slots, |n| i8::try_from(n).ok()),
            Int16 => self.mapped(values, slots, |n| i16::try_from(n).ok()),
            UInt8 => self.mapped(values, slots, |n| u8::try_from(unsigned_int32(n, 8)).ok()),
            UInt16 => self.mapped(values, slots, |n| u16::try_from(unsigned_int32(n, 16)).ok()),
            Date64 => self.mapped(values, slots, |n| Some(i64::from(n) * MILLIS_PER_DAY)),
            Time32(TimeUnit::Second) if self.is_temporal() => {
                self.mapped(values, slots, |n| (n % 1000 == 0).then_some(n / 1000))
            }
            _ => slots.fill(values),
        }
    }

    fn int96(&self, values: &[[u8; 12]], slots: &Slots) -> Result<Buffer> {
        let unit: i128 = match self.data_type {
            DataType::Timestamp(TimeUnit::Second, _) => 1_000_000_000,
            DataType::Timestamp(TimeUnit::Millisecond, _) => 1_000_000,
            DataType::Timestamp(TimeUnit::Microsecond, _) => 1_000,
            _ => 1,
        };
        let convert = |nanos: i128| {
            let count = if unit == 1 {
                nanos
            } else {
                nanos.div_euclid(unit)
            };
            (i64::try_from(count).ok()).filter(|_| self.rounds || count * unit == nanos)
        };
        let advice = "; that is nanoseconds in an INT96, so set ArrowReadOptions::int96_unit";
        let converted = try_map(values.iter().copied().map(int96_nanos), convert);
        slots.fill(&mut converted.map_err(|nanos| self.misfit(nanos, advice))?)
    }

    fn fixed(&self, values: &mut FixedArrays, slots: &Slots) -> Result<Buffer> {
        let (width, bytes) = (values.width(), values.as_ref().as_bytes());
        match (self.data_type, &slots.mask) {
            (DataType::Float16, _) => self.mapped(bytes.as_chunks().0, slots, |bits| {
                Some(u16::from_le_bytes(bits))
            }),
            (DataType::Interval(unit), _) => self.intervals(bytes, *unit, slots),
            (_, Some(mask)) => {
                let mut spread = vec![0_u8; slots.len * width];
                for (slot, value) in mask.iter_ones().zip(values.iter()) {
                    spread[slot * width..][..width].copy_from_slice(value);
                }
                Ok(Buffer::from_vec(spread))
            }
            _ => Ok(mem::replace(values, FixedArrays::new(width))
                .into_bytes()
                .into()),
        }
    }

    /// The parts are unsigned. Only `ARROW:schema` gives the two narrow types, and the `parquet`
    /// crate stores negative values of those in two's complement.
    fn intervals(&self, bytes: &[u8], unit: IntervalUnit, slots: &Slots) -> Result<Buffer> {
        let parts = bytes
            .as_chunks::<12>()
            .0
            .iter()
            .copied()
            .map(bytemuck::cast);
        let parts: &[[u32; 3]] = &Vec::from_iter(parts);
        match unit {
            IntervalUnit::YearMonth => self.mapped(parts, slots, |[months, days, millis]| {
                (days | millis == 0).then_some(months)
            }),
            IntervalUnit::DayTime => self.mapped(parts, slots, |[months, days, millis]| {
                (months == 0).then(|| IntervalDayTime::new(days as i32, millis as i32))
            }),
            IntervalUnit::MonthDayNano => self.mapped(parts, slots, |[months, days, millis]| {
                let (months, days) = (months.try_into().ok()?, days.try_into().ok()?);
                Some(IntervalMonthDayNano::new(
                    months,
                    days,
                    i64::from(millis) * 1_000_000,
                ))
            }),
        }
    }
}
