//! What the writer makes of each type, and what it refuses.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::*;
use arrow_schema::{
    DataType, Field, Fields, IntervalUnit, Schema, TimeUnit, UnionFields, UnionMode,
};
use parqodec::{Reader, WriteOptions};
use parqodec_arrow::{ArrowReadOptions, ArrowWriter, from_arrow_schema, to_arrow_schema};

use crate::samples::{LEN, around, leaves, picked};
use crate::{assert_fails, batch_of, batches, edited, json, peer_read, read, write, write_with};

/// Arrow's own equality tells a null key from a key to a null.
fn plain(array: &ArrayRef) -> ArrayRef {
    match array.as_any_dictionary_opt() {
        Some(keyed) => arrow_select::take::take(keyed.values(), keyed.keys(), None).unwrap(),
        None => array.clone(),
    }
}

fn write_in_slices(batch: &RecordBatch) -> parqodec::Bytes {
    let slices = [
        batch.slice(0, 3),
        batch.slice(3, 0),
        batch.slice(3, LEN - 3),
    ];
    write_with(
        &slices,
        &WriteOptions::new().row_group_rows(100).page_rows(30),
    )
    .unwrap()
}

#[test]
fn we_and_the_crate_read_every_type() {
    for array in leaves() {
        let file = write_in_slices(&batch_of(array.clone()));
        let ours = read(&file).unwrap().column(0).clone();
        assert_eq!(ours.data_type(), array.data_type());
        assert_eq!(&plain(&ours), &plain(&array));
        let expected: ArrayRef = match array.data_type() {
            // The crate does not read this type.
            DataType::Interval(IntervalUnit::MonthDayNano) => continue,
            // Parquet has no seconds, and the crate does not go back to them.
            DataType::Time32(TimeUnit::Second) => {
                let seconds = array.as_primitive::<Time32SecondType>();
                Arc::new(seconds.unary::<_, Time32MillisecondType>(|n| n * 1000))
            }
            DataType::Timestamp(TimeUnit::Second, zone) => {
                let seconds = array.as_primitive::<TimestampSecondType>();
                let millis = seconds.unary::<_, TimestampMillisecondType>(|n| n * 1000);
                Arc::new(millis.with_timezone_opt(zone.as_ref().map(|_| "UTC")))
            }
            _ => array,
        };
        let theirs = peer_read(&file).unwrap().column(0).clone();
        assert_eq!(theirs.data_type(), expected.data_type());
        assert_eq!(&plain(&theirs), &plain(&expected));
    }
}

#[test]
fn we_read_every_type_from_the_crate() {
    for array in leaves() {
        if array.data_type() == &DataType::Interval(IntervalUnit::MonthDayNano) {
            continue;
        }
        let batch = batch_of(array.clone());
        let mut writer =
            parquet::arrow::ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
        writer.write(&batch).unwrap();
        let ours = read(&writer.into_inner().unwrap().into()).unwrap();
        assert_eq!(ours.schema(), batch.schema());
        assert_eq!(&plain(ours.column(0)), &plain(&array));
    }
}

#[test]
fn every_nesting_has_the_levels_of_the_crate_and_comes_back() {
    let text = leaves()
        .into_iter()
        .find(|it| it.data_type() == &DataType::Utf8);
    let once = around(&text.unwrap());
    let every_leaf = leaves().into_iter().take(27).enumerate();
    let every_leaf = every_leaf.map(|(n, leaf)| around(&plain(&leaf)).swap_remove(n % 5));
    let unnamed = |field: Field| field.with_name("");
    for array in once
        .iter()
        .flat_map(around)
        .chain(once.clone())
        .chain(every_leaf)
    {
        let batch = batch_of(array);
        let (file, kind) = (write_in_slices(&batch), batch.column(0).data_type());
        let ours = read(&file).unwrap();
        assert_eq!(ours.schema(), batch.schema());
        assert_eq!(json(&write(&ours).unwrap()), json(&file), "{kind}");
        let name = kind.to_string();
        if name.contains("(s)") || name.contains("MonthDayNano") {
            continue;
        }
        // Arrow's equality of list views depends on their layout.
        let theirs = peer_read(&file).unwrap();
        assert_eq!(json(&write(&theirs).unwrap()), json(&file), "{kind}");
        if !name.contains("ListView") {
            assert_eq!(ours, batch, "{kind}");
            assert_eq!(
                &edited(&theirs, &unnamed),
                &edited(&batch, &unnamed),
                "{kind}"
            );
        }
    }
}

#[test]
fn list_views_may_overlap_and_go_backwards() {
    let item = Arc::new(Field::new("item", DataType::Int32, false));
    let (starts, sizes) = (vec![2, 0, 0, 1].into(), vec![2, 4, 3, 0].into());
    let (values, nulls) = (
        Int32Array::from(vec![1, 2, 3, 4]),
        [true, false, true, true],
    );
    let lists = ListViewArray::new(item, starts, sizes, Arc::new(values), Some((&nulls).into()));
    let rows = "{\"x\":[3,4]}\n{\"x\":null}\n{\"x\":[1,2,3]}\n{\"x\":[]}\n";
    assert_eq!(json(&write(&batch_of(lists)).unwrap()), rows);
}

#[test]
fn runs_and_dictionaries_of_anything_are_written_as_their_values() {
    let text = leaves()
        .into_iter()
        .find(|it| it.data_type() == &DataType::Utf8)
        .unwrap();
    for values in [
        around(&text).swap_remove(0),
        around(&text).swap_remove(1),
        text,
    ] {
        let ends = Int16Array::from_iter_values((1..=LEN as i16).map(|run| 3 * run));
        let runs = RunArray::try_new(&ends, &values).unwrap().slice(4, LEN);
        let expected = batch_of(picked(&values, (4..LEN + 4).map(|slot| slot / 3)));
        assert_eq!(read(&write_in_slices(&batch_of(runs))).unwrap(), expected);

        let keys = UInt8Array::from_iter_values((4..LEN as u8 + 4).map(|slot| slot / 3));
        let file = write_in_slices(&batch_of(DictionaryArray::new(keys, values)));
        assert_eq!(&plain(read(&file).unwrap().column(0)), expected.column(0));
    }
}

#[test]
fn categories_keep_their_order_in_every_row_group() {
    let sizes = |entries: &[&str], keys: &[i8]| {
        let entries = Arc::new(StringArray::from(entries.to_vec()));
        let array = DictionaryArray::new(Int8Array::from(keys.to_vec()), entries);
        let field = Field::new("x", array.data_type().clone(), false).with_dict_is_ordered(true);
        RecordBatch::try_new(Schema::new(vec![field]).into(), vec![Arc::new(array)]).unwrap()
    };
    let (three, five) = (["S", "M", "L"], ["XS", "S", "M", "L", "XL"]);
    let written = [
        sizes(&three, &[2, 0, 2]),
        sizes(&three, &[1, 1]),
        sizes(&five, &[4, 0]),
    ];
    let file = write_with(&written, &WriteOptions::new().row_group_rows(4)).unwrap();
    let read = batches(
        &Reader::from_bytes(file).unwrap(),
        &ArrowReadOptions::default(),
    )
    .unwrap();
    let expected = [
        sizes(&three, &[2, 0, 2, 1]),
        sizes(&three, &[1]),
        sizes(&five, &[4, 0]),
    ];
    assert_eq!(read, expected);
    for (read, expected) in read.iter().zip(&expected) {
        assert_eq!(read.schema().field(0).dict_is_ordered(), Some(true));
        let [read, expected] = [read, expected].map(|it| it.column(0).as_any_dictionary().values());
        assert_eq!(read, expected);
    }
}

#[test]
fn ids_extensions_and_metadata_reach_both_schemas() {
    let extended = |name: &str, data_type, extension| {
        Field::new(name, data_type, true).with_metadata([("ARROW:extension:name", extension)])
    };
    let parts = ["metadata", "value"].map(|name| Field::new(name, DataType::Binary, false));
    let fields = vec![
        extended("u", DataType::FixedSizeBinary(16), "arrow.uuid"),
        extended("j", DataType::Utf8, "arrow.json"),
        extended(
            "v",
            DataType::Struct(parts.to_vec().into()),
            "arrow.parquet.variant",
        ),
        Field::new("n", DataType::Int64, false)
            .with_metadata([("PARQUET:field_id", "7"), ("unit", "m")]),
        Field::new("t", DataType::Time32(TimeUnit::Millisecond), false)
            .with_metadata([("adjusted_to_utc", "")]),
    ];
    let schema = Arc::new(Schema::new_with_metadata(fields, [("origin", "test")]));
    let expected: parqodec::Schema = "message schema {
        optional fixed_len_byte_array(16) u (UUID);
        optional binary j (JSON);
        optional group v (VARIANT(1)) { required binary metadata; required binary value; }
        required int64 n = 7;
        required int32 t (TIME(MILLIS,true));
    }"
    .parse()
    .unwrap();
    assert_eq!(from_arrow_schema(&schema).unwrap(), expected);
    assert_eq!(
        from_arrow_schema(&to_arrow_schema(&expected).unwrap()).unwrap(),
        expected
    );
    let file = write(&RecordBatch::new_empty(schema.clone())).unwrap();
    assert_eq!(read(&file).unwrap().schema(), schema);

    let mut options = ArrowReadOptions::default();
    options.selection.columns = Some(vec![2]);
    let part = crate::read_with(&file, &options).unwrap().schema();
    assert_eq!(part.field(0).extension_type_name(), None);
}

#[test]
fn the_value_of_an_unshredded_variant_is_required() {
    let bytes = |bytes: &[u8]| Arc::new(arrow_array::BinaryArray::from_iter_values([bytes])) as _;
    let parts = arrow_array::StructArray::from(vec![
        (
            Arc::new(Field::new("metadata", DataType::Binary, false)),
            bytes(b"\x01\0\0"),
        ),
        (
            Arc::new(Field::new("value", DataType::Binary, true)),
            bytes(b"\x04"),
        ),
    ]);
    let field = Field::new("v", DataType::Struct(parts.fields().clone()), false)
        .with_metadata([("ARROW:extension:name", "arrow.parquet.variant")]);
    let batch = RecordBatch::try_new(Arc::new(Schema::new(vec![field])), vec![Arc::new(parts)]);
    let file = write(&batch.unwrap()).unwrap();
    assert_eq!(crate::json(&file).trim_end(), r#"{"v":true}"#);
    let reader = parqodec::Reader::from_bytes(file.clone()).unwrap();
    assert_eq!(reader.schema().columns()[1].max_definition_level(), 0);
    assert_eq!(read(&file).unwrap().num_rows(), 1);
}

#[test]
fn types_that_parquet_lacks_are_refused_by_name() {
    let keyed = DataType::Dictionary(DataType::Utf8.into(), DataType::Utf8.into());
    for (data_type, cause) in [
        (
            DataType::Union(UnionFields::empty(), UnionMode::Dense),
            "Union",
        ),
        (DataType::Struct(Fields::empty()), "a struct without fields"),
        (DataType::Decimal128(5, -2), "Decimal128(5, -2)"),
        (DataType::FixedSizeBinary(0), "FixedSizeBinary(0)"),
        (DataType::Time32(TimeUnit::Nanosecond), "Time32"),
        (keyed, "no type for keys"),
    ] {
        let outer = Field::new_struct("a", vec![Field::new("b", data_type, true)], true);
        assert_fails(
            from_arrow_schema(&Schema::new(vec![outer])),
            &[r#"field "a"."b""#, cause],
        );
    }
}

#[test]
fn values_that_would_change_are_refused() {
    let decimals = |n, digits| {
        Decimal128Array::from(vec![n])
            .with_precision_and_scale(digits, 0)
            .unwrap()
    };
    let nanos = IntervalMonthDayNanoArray::from(vec![IntervalMonthDayNano::new(0, 0, 1)]);
    for (batch, cause) in [
        (
            batch_of(TimestampSecondArray::from(vec![i64::MAX / 999])),
            "as milliseconds",
        ),
        (batch_of(Date64Array::from(vec![1])), "whole days"),
        (batch_of(IntervalYearMonthArray::from(vec![-1])), "unsigned"),
        (batch_of(nanos), "milliseconds"),
        (batch_of(decimals(1 << 32, 9)), "4294967296"),
        (batch_of(decimals(1 << 80, 20)), "its precision"),
        (batch_of(decimals(100, 2)), "DECIMAL(2,0)"),
    ] {
        let mut writer =
            ArrowWriter::new(Vec::new(), batch.schema(), &WriteOptions::new()).unwrap();
        assert_fails(writer.write(&batch), &[cause, "column x"]);
        assert_fails(writer.finish(), &[cause]);
    }
}

#[test]
fn batches_must_suit_the_schema() {
    let schema = Arc::new(Schema::new(vec![Field::new("x", DataType::Int32, false)]));
    let mut writer = ArrowWriter::new(Vec::new(), schema, &WriteOptions::new()).unwrap();
    assert_fails(
        writer.write(&batch_of(Date32Array::from(vec![1]))),
        &[r#""x": Int32"#, r#""x": Date32"#],
    );
    writer.write(&batch_of(Int32Array::from(vec![1]))).unwrap();
    assert_fails(
        writer.write(&batch_of(Int32Array::from(vec![None]))),
        &[r#""x" is not nullable"#],
    );
}

#[test]
fn bytes_do_not_depend_on_the_threads() {
    let column =
        |step: i64| Arc::new(Int64Array::from_iter_values((0..66_000).map(|n| n / step))) as _;
    let batch = RecordBatch::try_from_iter([("a", column(1000)), ("b", column(77))]).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap().install(|| write(&batch).unwrap())
    });
    assert_eq!(one, three);
    assert_eq!(read(&one).unwrap(), batch);
}

#[test]
fn only_entries_that_rows_use_must_fit() {
    let entries: ArrayRef = Arc::new(Date64Array::from(vec![0, 1, 86_400_000]));
    let keyed = |key: i8| {
        batch_of(
            DictionaryArray::new(vec![Some(key), None].into(), entries.clone())
                as Int8DictionaryArray,
        )
    };
    let file = write_with(&[keyed(2), keyed(0)], &WriteOptions::new()).unwrap();
    let expected = Date64Array::from(vec![Some(86_400_000), None, Some(0), None]);
    assert_eq!(
        plain(read(&file).unwrap().column(0)).as_primitive(),
        &expected
    );
    assert_fails(
        write_with(&[keyed(0), keyed(1)], &WriteOptions::new()),
        &["whole days"],
    );
}

#[test]
fn the_deepest_field_comes_back_and_deeper_ones_are_refused() {
    let nested = |depth| {
        let leaf: ArrayRef = Arc::new(DurationSecondArray::from(vec![Some(7), None]));
        let nest = |inner: ArrayRef, _| -> ArrayRef {
            let field = Field::new("x", inner.data_type().clone(), true);
            Arc::new(StructArray::new(vec![field].into(), vec![inner], None))
        };
        RecordBatch::try_from_iter([("x", (1..depth).fold(leaf, nest))]).unwrap()
    };
    assert!(read(&write(&nested(64)).unwrap()).unwrap() == nested(64));
    assert_fails(write(&nested(65)), &["at most 64"]);

    let (open, close) = ("optional group x { ".repeat(250), "} ".repeat(250));
    let schema = format!("message m {{ {open} optional int32 x; {close} }}");
    let writer = parqodec::Writer::new(Vec::new(), schema.parse().unwrap(), &WriteOptions::new());
    let file = writer.unwrap().finish().unwrap().into();
    assert_fails(read(&file), &["251 fields", "at most 64"]);
}

#[test]
fn the_writer_tells_its_schema_and_its_size() {
    let batch = batch_of(Int64Array::from_iter_values(0..1000));
    let options = WriteOptions::new().compression("none".parse().unwrap());
    let options = options.encoding(parqodec::Encoding::Plain);
    let mut writer = ArrowWriter::new(Vec::new(), batch.schema(), &options).unwrap();
    assert_eq!(writer.schema(), batch.schema());
    writer.write(&batch).unwrap();
    assert!((8000..9100).contains(&writer.size()), "{}", writer.size());
}
