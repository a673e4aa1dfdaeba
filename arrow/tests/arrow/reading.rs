//! Selections, limits, and stored values that need care.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::*;
use arrow_schema::{DataType, Field, TimeUnit};
use parqodec::encodings::FixedArraysRef;
use parqodec::{BatchRef, Budget, ByteArrays, Bytes, ErrorKind, ReadOptions, Reader, RowSelection};
use parqodec_arrow::{ArrowReadOptions, ArrowReader};

use crate::{assert_fails, batch_of, batches, read, read_with, stored, write};

fn within(file: &Bytes, memory: usize) -> Reader {
    let mut options = ReadOptions::default();
    options.memory = Budget::new(memory);
    Reader::new(file.clone(), options).unwrap()
}

#[test]
fn threads_change_no_batch() {
    let leaves = crate::samples::leaves();
    let nested = [(27, 0), (23, 4), (1, 3), (11, 1)]
        .map(|(leaf, kind)| crate::samples::around(&leaves[leaf]).swap_remove(kind));
    let columns = (nested.iter().chain(&leaves).enumerate())
        .map(|(index, array)| (format!("c{index}"), array.clone()));
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let file = crate::write_with(&vec![batch; 120], &parqodec::WriteOptions::new()).unwrap();
    let file = Reader::from_bytes(file).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        (pool.unwrap())
            .install(|| batches(&file, &ArrowReadOptions::new().batch_rows(8000)).unwrap())
    });
    assert_eq!(
        Vec::from_iter(one.iter().map(RecordBatch::num_rows)),
        [8000, 8000, 2000]
    );
    assert!(one == three);
}

#[test]
fn rows_are_chosen_then_matched_then_skipped() {
    let file = write(&batch_of(Int32Array::from_iter_values(0..100))).unwrap();
    let file = Reader::from_bytes(file).unwrap();
    let mut options = ArrowReadOptions::default();
    options.selection.rows = Some(RowSelection::from_iter([5..12, 90..95]));
    options.selection.predicate = parqodec_records::parse_predicate("x > 8", file.schema()).ok();
    (options.selection.skip, options.selection.limit) = (1, Some(5));
    options.batch_rows = Some(3);
    let reader: Box<dyn RecordBatchReader + Send> =
        Box::new(ArrowReader::new(&file, &options).unwrap());
    let expected = [vec![10, 11, 90], vec![91, 92]].map(|rows| batch_of(Int32Array::from(rows)));
    assert_eq!(reader.collect::<Result<Vec<_>, _>>().unwrap(), expected);

    options.selection.columns = Some(Vec::new());
    let empty = batches(&file, &options).unwrap();
    assert!(empty.iter().map(RecordBatch::num_rows).eq([3, 2]));
}

#[test]
fn int96_never_wraps() {
    let mut year_9999 = [0; 12];
    year_9999[..8].copy_from_slice(&1_999_i64.to_le_bytes());
    year_9999[8..].copy_from_slice(&5_373_484_i32.to_le_bytes());
    let file = stored("required int96 x;", &[BatchRef::new(&[year_9999])], None);
    assert_fails(
        read(&file),
        &["253402214400000001999", "int96_unit", "column x"],
    );
    let mut options = ArrowReadOptions::default();
    options.int96_unit = Some(TimeUnit::Microsecond);
    let micros = read_with(&file, &options).unwrap();
    assert_eq!(
        micros
            .column(0)
            .as_primitive::<TimestampMicrosecondType>()
            .values(),
        &[253_402_214_400_000_001]
    );
}

#[test]
fn intervals_keep_their_months() {
    let parts = FixedArraysRef::new(12, &[1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0]).unwrap();
    let file = |hint| {
        stored(
            "required fixed_len_byte_array(12) x (INTERVAL);",
            &[BatchRef::new(parts)],
            hint,
        )
    };
    let expected =
        IntervalMonthDayNanoArray::from(vec![IntervalMonthDayNano::new(1, 2, 3_000_000)]);
    assert_eq!(
        read(&file(None)).unwrap().column(0).as_primitive(),
        &expected
    );
    assert_fails(
        read(&file(Some(IntervalDayTimeType::DATA_TYPE))),
        &["[1, 2, 3]"],
    );
}

#[test]
fn a_hint_that_contradicts_the_type_has_no_effect() {
    use DataType::*;
    let stamp = |unit| Timestamp(unit, None);
    let zoned = |zone: &str| Timestamp(TimeUnit::Nanosecond, Some(zone.into()));
    for (annotation, hint, expected) in [
        ("(DECIMAL(12,2))", Decimal64(12, 3), Decimal128(12, 2)),
        ("(DECIMAL(12,2))", Decimal32(12, 2), Decimal128(12, 2)),
        (
            "(TIMESTAMP(NANOS,false))",
            stamp(TimeUnit::Second),
            stamp(TimeUnit::Nanosecond),
        ),
        (
            "(TIMESTAMP(NANOS,false))",
            zoned("Asia/Tokyo"),
            stamp(TimeUnit::Nanosecond),
        ),
        ("(TIMESTAMP(NANOS,true))", zoned(""), zoned("UTC")),
        ("(INTEGER(64,false))", Date64, UInt64),
        ("", Float64, Int64),
        ("", Dictionary(Int8.into(), Utf8.into()), Int64),
        ("", DataType::new_list(Int64, true), Int64),
    ] {
        let file = stored(
            &format!("required int64 x {annotation};"),
            &[BatchRef::new(&[1_i64])],
            Some(hint),
        );
        let array = read(&file).unwrap().column(0).to_data();
        assert_eq!((array.data_type(), array.buffers()[0][0]), (&expected, 1));
    }
}

#[test]
fn a_hint_that_the_values_contradict_is_an_error() {
    let seconds = Some(DataType::Timestamp(TimeUnit::Second, None));
    let stamps = stored(
        "required int64 x (TIMESTAMP(MILLIS,false));",
        &[BatchRef::new(&[1500_i64])],
        seconds,
    );
    let triples = Some(DataType::new_fixed_size_list(DataType::Int32, 3, false));
    let pair = BatchRef::new(&[1, 2])
        .with_repetition(&[0, 1])
        .with_definition(&[1, 1]);
    let mut options = ArrowReadOptions::default();
    options.ignore_arrow_schema = true;
    for (file, cause) in [
        (stamps, "1500"),
        (stored("repeated int32 x;", &[pair], triples), "2 elements"),
    ] {
        assert_fails(read(&file), &[cause, "ignore_arrow_schema"]);
        assert_eq!(read_with(&file, &options).unwrap().num_rows(), 1);
    }
}

#[test]
fn text_is_checked_whatever_the_options_say() {
    let mut bytes = ByteArrays::new();
    bytes.push(b"\xff is no character").unwrap();
    let hinted = stored(
        "required binary x;",
        &[BatchRef::new(&bytes)],
        Some(DataType::Utf8),
    );
    bytes.assume_utf8();
    let annotated = stored(
        "required binary x (STRING);",
        &[BatchRef::new(&bytes)],
        None,
    );
    for (file, views) in [
        (&hinted, false),
        (&hinted, true),
        (&annotated, false),
        (&annotated, true),
    ] {
        let (mut unchecked, mut options) = (ReadOptions::default(), ArrowReadOptions::default());
        (unchecked.check_utf8, options.views) = (false, views);
        let mut reader =
            ArrowReader::new(&Reader::new(file.clone(), unchecked).unwrap(), &options).unwrap();
        assert!(reader.next().unwrap().is_err() && reader.next().is_none());
        assert_fails(reader.read(), &["not UTF-8", "row group 0, column x"]);
    }
}

#[test]
fn batches_shrink_until_their_keys_fit() {
    let (numbers, hint) = (
        Vec::from_iter(0..500),
        DataType::Dictionary(DataType::Int8.into(), DataType::Int32.into()),
    );
    let file = stored("required int32 x;", &[BatchRef::new(&numbers)], Some(hint));
    let read = batches(
        &Reader::from_bytes(file).unwrap(),
        &ArrowReadOptions::default(),
    )
    .unwrap();
    assert!(read.iter().map(RecordBatch::num_rows).eq([125; 4]));
    let keyed = read
        .iter()
        .map(|batch| batch.column(0).as_dictionary::<Int8Type>());
    let values = keyed.flat_map(|keyed| keyed.downcast_dict::<Int32Array>().unwrap());
    assert!(values.flatten().eq(numbers));
}

#[test]
fn batches_shrink_until_they_fit_the_budget() {
    let mut lists = builder::ListBuilder::new(builder::StringBuilder::new());
    for row in 0..900 {
        lists.append_option((row % 7 > 0).then(|| vec![Some("x".repeat(2000 + row % 2)); row % 3]));
    }
    let batch = batch_of(lists.finish());
    let (file, mut options) = (
        within(&write(&batch).unwrap(), 500_000),
        ArrowReadOptions::default(),
    );
    options.batch_rows = Some(1000);
    let read = batches(&file, &options).unwrap();
    assert!(read.len() >= 4 && read.iter().all(|it| it.get_array_memory_size() < 500_000));
    assert_eq!(
        arrow_select::concat::concat_batches(&batch.schema(), &read).unwrap(),
        batch
    );
}

#[test]
fn nulls_that_would_fill_memory_are_refused() {
    let (none, item) = (
        parqodec::FixedArrays::new(1 << 30),
        Arc::new(Field::new("item", DataType::Int32, true)),
    );
    let wide = BatchRef::new(&none).with_definition(&[0; 9]);
    let null = BatchRef::new(&[0; 0])
        .with_repetition(&[0])
        .with_definition(&[0]);
    let hint = Some(DataType::FixedSizeList(item, i32::MAX));
    for file in [
        stored(
            "optional fixed_len_byte_array(1073741824) x;",
            &[wide],
            None,
        ),
        stored(
            "optional group x (LIST) { repeated int32 array; }",
            &[null],
            hint,
        ),
    ] {
        let error = batches(&within(&file, 1 << 24), &ArrowReadOptions::default()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::LimitExceeded, "{error}");
    }
}

#[test]
fn null_fixed_size_lists_come_in_pieces() {
    let list = |row| (row % 100 == 7).then(|| (0..1000).map(move |n| Some(row + n)));
    let lists =
        FixedSizeListArray::from_iter_primitive::<Int32Type, _, _>((0..200).map(list), 1000);
    let batch = batch_of(lists);
    let file = within(&write(&batch).unwrap(), 1 << 20);
    let read = batches(&file, &ArrowReadOptions::default()).unwrap();
    assert!(read.len() > 2);
    assert_eq!(
        arrow_select::concat::concat_batches(&batch.schema(), &read).unwrap(),
        batch
    );
}

#[test]
fn hints_outlive_a_change_of_the_other_columns() {
    let (seconds, batch) = (
        DataType::Duration(TimeUnit::Second),
        BatchRef::new(&[5_i64]),
    );
    let file = stored(
        "required int64 new; required int64 x;",
        &[batch; 2],
        Some(seconds.clone()),
    );
    let read = read(&file).unwrap();
    assert!(
        read.columns()
            .iter()
            .map(|it| it.data_type())
            .eq([&DataType::Int64, &seconds])
    );
}

#[test]
fn another_unit_keeps_the_zone_of_int96_keys() {
    let tokyo = |unit| DataType::Timestamp(unit, Some("Asia/Tokyo".into()));
    let hint = DataType::Dictionary(DataType::Int8.into(), tokyo(TimeUnit::Nanosecond).into());
    let file = stored(
        "required int96 x;",
        &[BatchRef::new(&[[0_u8; 12]])],
        Some(hint),
    );
    let mut options = ArrowReadOptions::default();
    options.int96_unit = Some(TimeUnit::Second);
    let read = read_with(&file, &options).unwrap();
    assert_eq!(read.column(0).data_type(), &tokyo(TimeUnit::Second));
}
