//! An array of each type, and each kind of nesting around any array.

use std::sync::Arc;

use arrow_array::types::*;
use arrow_array::*;
use arrow_buffer::{Buffer, NullBuffer, OffsetBuffer, i256};
use arrow_schema::{DataType, Field, FieldRef, TimeUnit};
use arrow_select::take::take;

pub(crate) const LEN: usize = 150;

pub(crate) fn nulls(period: usize) -> Option<NullBuffer> {
    Some((0..LEN).map(|slot| slot % period != 1).collect())
}

fn numbers<T: ArrowPrimitiveType>(make: impl Fn(i32) -> T::Native) -> PrimitiveArray<T> {
    PrimitiveArray::new((-70..LEN as i32 - 70).map(make).collect(), nulls(5))
}

fn typed<T: ArrowPrimitiveType>(data_type: DataType, make: impl Fn(i32) -> T::Native) -> ArrayRef {
    let data = numbers::<T>(make).into_data().into_builder();
    make_array(data.data_type(data_type).build().unwrap())
}

fn keyed<K: ArrowDictionaryKeyType>(values: &ArrayRef) -> ArrayRef {
    let key = |n: i32| arrow_buffer::ArrowNativeType::usize_as((n * n % 11) as usize);
    Arc::new(DictionaryArray::new(numbers::<K>(key), values.slice(3, 12)))
}

/// The nulls of all hold values, and those of dictionaries are among both keys and entries.
pub(crate) fn leaves() -> Vec<ArrayRef> {
    use DataType::*;
    use TimeUnit::*;
    let texts = || (0..LEN).map(|slot| "né ".repeat(slot % 9));
    let (offsets, bytes, _) = StringArray::from_iter_values(texts()).into_parts();
    let text: ArrayRef = Arc::new(StringArray::new(offsets, bytes, nulls(5)));
    let optional = || texts().enumerate().map(|(n, it)| (n % 4 > 0).then_some(it));
    let fixed = Buffer::from_iter((0..3 * LEN).map(|byte| byte as u8));
    let mut all: Vec<ArrayRef> = vec![
        Arc::new(NullArray::new(LEN)),
        Arc::new(BooleanArray::new(
            (0..LEN).map(|n| n % 3 == 0).collect(),
            nulls(5),
        )),
        typed::<Int8Type>(Int8, |n| n as i8),
        typed::<Int8Type>(UInt8, |n| n as i8),
        typed::<Int16Type>(Int16, |n| n as i16 * 400),
        typed::<Int16Type>(UInt16, |n| n as i16 * 400),
        typed::<Int16Type>(Float16, |n| n as i16 * 400),
        typed::<Float32Type>(Float32, |n| n as f32 / 3.0),
        typed::<Float64Type>(Float64, |n| f64::from(n) / 3.0),
        typed::<Int64Type>(Date64, |n| i64::from(n) * 86_400_000),
        typed::<Int32Type>(Time32(Millisecond), |n| n + 70),
        typed::<Int32Type>(Time32(Second), |n| n + 70),
        typed::<Int64Type>(Time64(Microsecond), |n| (n + 70).into()),
        typed::<Int64Type>(Time64(Nanosecond), |n| (n + 70).into()),
        Arc::new(numbers::<IntervalYearMonthType>(|n| n + 70)),
        Arc::new(numbers::<IntervalDayTimeType>(|n| {
            IntervalDayTime::new(n + 70, n * n)
        })),
        Arc::new(numbers::<IntervalMonthDayNanoType>(|n| {
            IntervalMonthDayNano::new(n + 70, 3, i64::from(n * n) * 1_000_000)
        })),
        Arc::new(FixedSizeBinaryArray::new(3, fixed, nulls(5))),
        Arc::new(LargeStringArray::from_iter(optional())),
        Arc::new(StringViewArray::from_iter(optional())),
        Arc::new(BinaryArray::from_iter(optional())),
        Arc::new(LargeBinaryArray::from_iter(optional())),
        Arc::new(BinaryViewArray::from_iter(optional())),
        keyed::<Int8Type>(&text),
        keyed::<UInt16Type>(&text),
        keyed::<Int32Type>(&typed::<Int64Type>(Int64, i64::from)),
        keyed::<UInt64Type>(&typed::<Float64Type>(Float64, f64::from)),
        text,
    ];
    let narrow = [Int32, UInt32, Date32, Decimal32(9, 2)];
    all.extend(narrow.map(|it| typed::<Int32Type>(it, |n| n * 1_000_003)));
    let mut wide = vec![Int64, UInt64, Decimal64(18, 0)];
    for unit in [Second, Millisecond, Microsecond, Nanosecond] {
        let zone = Some("+05:30".into());
        wide.extend([Duration(unit), Timestamp(unit, None), Timestamp(unit, zone)]);
    }
    all.extend(
        wide.into_iter()
            .map(|it| typed::<Int64Type>(it, |n| i64::from(n) << 40)),
    );
    all.push(typed::<Int64Type>(Decimal64(5, 1), i64::from));
    for digits in [2, 9, 10, 18, 19, 26, 38, 39, 76] {
        let most = i256::from_i128(10).wrapping_pow(digits.into()) - i256::ONE;
        let number = |n: i32| most / i256::from(n | 1);
        all.push(typed::<Decimal256Type>(Decimal256(digits, 2), number));
        if digits <= 38 {
            all.push(typed::<Decimal128Type>(Decimal128(digits, 2), |n| {
                number(n).as_i128()
            }));
        }
    }
    all
}

fn field(name: &str, array: &dyn Array) -> FieldRef {
    Field::new(name, array.data_type().clone(), true).into()
}

pub(crate) fn picked(array: &ArrayRef, indices: impl Iterator<Item = usize>) -> ArrayRef {
    let indices = UInt64Array::from_iter_values(indices.map(|index| (index % LEN) as u64));
    take(array, &indices, None).unwrap()
}

/// Their nulls have elements, and list views overlap and go backwards.
pub(crate) fn around(inner: &ArrayRef) -> Vec<ArrayRef> {
    let lengths = || (0..LEN).map(|slot| [0, 3, 1, 0, 1][slot % 5]);
    let starts = || (0..LEN).map(|slot| (LEN - 3) - slot * 7 % (LEN - 3));
    let item = || field("item", inner);
    let required = picked(
        &(Arc::new(Int32Array::from_iter_values(0..LEN as i32)) as _),
        0..LEN,
    );
    let key = Arc::new(Field::new("keys", DataType::Int32, false));
    let pair = vec![key, field("values", inner)];
    let columns = || vec![required.clone(), inner.clone()];
    let entries = StructArray::new(pair.clone().into(), columns(), None);
    let entry = Field::new("entries", entries.data_type().clone(), false).into();
    let (narrow, wide) = (|n| n as i32, |n| n as i64);
    vec![
        Arc::new(StructArray::new(pair.into(), columns(), nulls(7))),
        Arc::new(ListArray::new(
            item(),
            OffsetBuffer::from_lengths(lengths()),
            inner.clone(),
            nulls(7),
        )),
        Arc::new(LargeListArray::new(
            item(),
            OffsetBuffer::from_lengths(lengths()),
            inner.clone(),
            None,
        )),
        Arc::new(MapArray::new(
            entry,
            OffsetBuffer::from_lengths(lengths()),
            entries,
            nulls(3),
            false,
        )),
        Arc::new(FixedSizeListArray::new(
            item(),
            2,
            picked(inner, 0..2 * LEN),
            nulls(4),
        )),
        Arc::new(ListViewArray::new(
            item(),
            starts().map(narrow).collect(),
            lengths().map(narrow).collect(),
            inner.clone(),
            nulls(7),
        )),
        Arc::new(LargeListViewArray::new(
            item(),
            starts().map(wide).collect(),
            lengths().map(wide).collect(),
            inner.clone(),
            None,
        )),
    ]
}
