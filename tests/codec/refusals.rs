//! Input that contradicts the schema, and sinks that fail, never make a bad file.

use std::io::{self, Write};

use parqodec::format::SortingColumn;
use parqodec::{
    Batch, BatchRef, ByteArrays, ColumnOptions, Encoding, EncodingChoice, ErrorKind, FixedArrays,
    Reader, Result, Values, ValuesRef, WriteOptions, Writer,
};

use crate::generate::noise;
use crate::model::{open, read_all, schema, to_values, uncompressed};

fn writer(fields: &str) -> Writer<Vec<u8>> {
    Writer::new(Vec::new(), schema(fields), &WriteOptions::new()).unwrap()
}

#[track_caller]
fn assert_invalid<T: std::fmt::Debug>(result: Result<T>, message: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput, "{error}");
    assert!(error.to_string().contains(message), "{error}");
}

/// The batches are refused at once, and leave no trace.
#[track_caller]
fn assert_refused(fields: &str, batches: &[BatchRef<'_>], message: &str) {
    let mut tried = writer(fields);
    assert_invalid(tried.write(batches), message);
    assert_eq!(tried.finish().unwrap(), writer(fields).finish().unwrap());
}

fn levels<'a>(values: &'a [i32], repetition: &'a [u8], definition: &'a [u8]) -> BatchRef<'a> {
    BatchRef::new(values)
        .with_repetition(repetition)
        .with_definition(definition)
}

#[test]
fn wrong_types() {
    assert_refused(
        "required int64 n;",
        &[BatchRef::new(&[1])],
        "expected INT64 values, found INT32 (column n)",
    );
    assert_refused(
        "required float n;",
        &[BatchRef::new(&[1.0])],
        "found DOUBLE",
    );
    assert_refused(
        "required fixed_len_byte_array(2) n;",
        &[BatchRef::new(&FixedArrays::new(3))],
        "(3)",
    );
    assert_refused(
        "required fixed_len_byte_array(2) n;",
        &[BatchRef::new(&ByteArrays::new())],
        "found BYTE_ARRAY",
    );
}

#[test]
fn keys_without_entries() {
    let entries = &Values::Int32(vec![7, 8]);
    let keys = BatchRef::new(ValuesRef::Dictionary {
        keys: &[0, 2],
        entries,
    });
    assert_refused(
        "required int32 n;",
        &[keys],
        "key 2 is outside a dictionary of 2 entries",
    );
}

#[test]
fn wrong_levels() {
    for (field, batch, message) in [
        (
            "required int32 n;",
            levels(&[1], &[], &[0]),
            "no definition levels",
        ),
        (
            "optional int32 n;",
            levels(&[1], &[0], &[1]),
            "no repetition levels",
        ),
        (
            "optional int32 n;",
            levels(&[1], &[], &[1, 2]),
            "definition level 2 at position 1",
        ),
        (
            "optional int32 n;",
            levels(&[1], &[], &[]),
            "values is 1, but that of definition levels at the maximum of 1 is 0: the column is optional",
        ),
        (
            "optional int32 n;",
            levels(&[1], &[], &[1, 1]),
            "values is 1, but that of definition levels at the maximum of 1 is 2: a null takes",
        ),
        (
            "repeated int32 n;",
            levels(&[1], &[], &[1]),
            "0 repetition levels, but 1 definition",
        ),
        (
            "repeated int32 n;",
            levels(&[1, 2], &[0, 2], &[1, 1]),
            "repetition level 2 at position 1",
        ),
        (
            "repeated int32 n;",
            levels(&[1], &[1], &[1]),
            "must start a row",
        ),
        (
            "repeated int32 n;",
            levels(&[1], &[0, 1], &[1, 0]),
            "continues a list",
        ),
        (
            "repeated int32 n;",
            levels(&[1], &[0, 1], &[0, 1]),
            "continues a list",
        ),
        (
            "repeated group g { repeated int32 n; }",
            levels(&[1], &[0, 2], &[1, 2]),
            "continues a list",
        ),
    ] {
        assert_refused(field, &[batch], message);
    }
}

#[test]
fn wrong_counts() {
    let (fields, one) = ("required int32 a; required int32 b;", BatchRef::new(&[1]));
    assert_refused(fields, &[one], "2 columns, but 1 batches");
    assert_refused(fields, &[one; 3], "2 columns, but 3 batches");
    assert_refused(
        fields,
        &[one, BatchRef::new(&[1, 2])],
        "2 rows, but that of a has 1 (column b)",
    );
}

/// `good` can be written. `bad` cannot, nor can the file be finished after it.
#[track_caller]
fn assert_domain<T: AsRef<[u8]>>(field: &str, good: &[T], bad: &[T]) {
    let schema = schema(&format!("required {field};"));
    for encoding in [Encoding::Plain.into(), EncodingChoice::Dictionary] {
        let options = WriteOptions::new()
            .encoding(encoding)
            .statistics(parqodec::StatisticsLevel::None);
        let good_values = to_values(&schema.columns()[0], good);
        for value in bad {
            let mut writer = Writer::new(Vec::new(), schema.clone(), &options).unwrap();
            writer.write(&[BatchRef::new(&good_values)]).unwrap();
            let values = to_values(&schema.columns()[0], good.iter().chain([value]));
            assert_invalid(
                writer.write(&[BatchRef::new(&values)]),
                "does not fit the type",
            );
            assert_invalid(
                writer.write(&[BatchRef::new(&good_values)]),
                "does not fit the type",
            );
            assert_invalid(writer.finish(), "(column v)");
        }
    }
}

#[test]
fn integers_out_of_range() {
    for (annotation, least, greatest) in [
        ("INTEGER(8,true)", -128, 127),
        ("INTEGER(8,false)", 0, 255),
        ("INTEGER(16,true)", -32_768, 32_767),
        ("INTEGER(16,false)", 0, 65_535),
        ("DECIMAL(3,1)", -999, 999),
    ] {
        let [good, bad] =
            [[least, greatest], [least - 1, greatest + 1]].map(|pair| pair.map(i32::to_le_bytes));
        assert_domain(&format!("int32 v ({annotation})"), &good, &bad);
    }
}

#[test]
fn decimals_with_too_many_digits() {
    let limit = 10_i64.pow(18);
    let (good, bad) = ([1 - limit, limit - 1], [-limit, limit, i64::MIN]);
    assert_domain(
        "int64 v (DECIMAL(18,0))",
        &good.map(i64::to_le_bytes),
        &bad.map(i64::to_le_bytes),
    );
    for field in [
        "binary v (DECIMAL(18,0))",
        "fixed_len_byte_array(8) v (DECIMAL(18,0))",
    ] {
        assert_domain(
            field,
            &good.map(i64::to_be_bytes),
            &bad.map(i64::to_be_bytes),
        );
    }
    assert_domain::<&[u8]>(
        "binary v (DECIMAL(2,0))",
        &[&[99], &[0xff; 40]],
        &[&[], &[100]],
    );
}

#[test]
fn text_that_is_not_utf8() {
    let bad: [&[u8]; 4] = [
        b"\xff",
        b"\xc3",
        b"\xed\xa0\x80",
        b"a value of over twelve bytes\xc3",
    ];
    for field in ["binary v (STRING)", "binary v (ENUM)", "binary v (JSON)"] {
        assert_domain(field, &["é".as_bytes(), b""], &bad);
    }
    // Together the two halves would be a character.
    let halves = to_values(
        &schema("required binary v;").columns()[0],
        [b"twelve bytes.\xc3", b"\xa9twelve bytes."],
    );
    assert_invalid(
        writer("required binary v (STRING);").write(&[BatchRef::new(&halves)]),
        "not UTF-8",
    );
}

#[test]
fn values_in_a_column_of_nulls() {
    let mut writer = writer("optional int32 v (UNKNOWN);");
    writer.write(&[levels(&[], &[], &[0])]).unwrap();
    assert_invalid(
        writer.write(&[levels(&[1], &[], &[1])]),
        "a value that is not null",
    );
    assert!(writer.finish().is_err());
}

#[test]
fn siblings_that_disagree_on_their_group() {
    let optional = "optional group g { optional int32 a; optional int32 b; }";
    let repeated = "repeated group g { required int32 a; repeated int32 b; }";
    let apart = "optional group g { required int32 a; optional group h { required int32 b; required int32 c; } }";
    let cases: [(&str, &[BatchRef<'_>]); 4] = [
        (
            optional,
            &[levels(&[], &[], &[0, 1]), levels(&[], &[], &[1, 0])],
        ),
        (
            repeated,
            &[
                levels(&[1, 2], &[0, 1], &[1, 1]),
                levels(&[1, 2], &[0, 2], &[2, 2]),
            ],
        ),
        (
            repeated,
            &[
                levels(&[1, 2, 3], &[0, 1, 0], &[1; 3]),
                levels(&[], &[0, 0, 1], &[1; 3]),
            ],
        ),
        (
            apart,
            &[
                levels(&[1], &[], &[1]),
                levels(&[1], &[], &[2]),
                levels(&[], &[], &[1]),
            ],
        ),
    ];
    for (fields, batches) in cases {
        let mut writer = writer(fields);
        let written = writer
            .write(batches)
            .and_then(|()| writer.finish_row_group());
        assert_invalid(written, "the levels disagree");
        assert_invalid(writer.finish(), "the levels disagree");
    }
}

#[test]
fn chunks_that_do_not_fit() {
    const FIELDS: &str = "required int32 a; required int32 b;";
    let chunk = |fields, column: usize, values: &[i32]| {
        let mut column = writer(fields).column_writers().open(column).unwrap();
        column.write(BatchRef::new(values)).unwrap();
        column.finish().unwrap()
    };
    for (second, message) in [
        (Some(chunk(FIELDS, 0, &[1])), "must be of column 1"),
        (
            Some(chunk("required int32 b (DATE);", 0, &[1])),
            "as the schema has it",
        ),
        (Some(chunk(FIELDS, 1, &[1, 2])), "2 rows, but a has 1"),
        (Some(chunk(FIELDS, 1, &[])), "0 rows, but a has 1"),
        (None, "only 1 of its 2 chunks"),
    ] {
        let mut writer = writer(FIELDS);
        writer.append(chunk(FIELDS, 0, &[1])).unwrap();
        match second {
            Some(second) => assert_invalid(writer.append(second), message),
            None => assert_invalid(writer.write(&[BatchRef::new(&[1]); 2]), message),
        }
        assert_invalid(writer.finish(), message);
    }
}

#[test]
fn options_that_do_not_fit() {
    let new =
        |options: WriteOptions| Writer::new(Vec::new(), schema("required double x;"), &options);
    let delta = ColumnOptions::new().encoding(Encoding::DeltaBinaryPacked);
    assert_invalid(
        new(WriteOptions::new().column("x", delta)),
        "DELTA_BINARY_PACKED cannot encode DOUBLE",
    );
    assert_invalid(
        new(WriteOptions::new().column("typo", ColumnOptions::new())),
        "typo",
    );
    assert_invalid(
        new(WriteOptions::new().column(17, ColumnOptions::new())),
        "17",
    );
    for column_idx in [-1, 1] {
        let sorting = [SortingColumn {
            column_idx,
            ..SortingColumn::default()
        }];
        assert_invalid(
            writer("required double x;").set_sorting_columns(&sorting),
            "cannot sort by column",
        );
    }
}

/// Fails once, when it has taken `room` bytes or is flushed, and then works again.
#[derive(Debug)]
struct Flaky {
    bytes: Vec<u8>,
    room: Option<usize>,
}

impl Write for Flaky {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = self.room.map_or(usize::MAX, |room| room - self.bytes.len());
        match room {
            0 => self.flush().map(|()| 0),
            _ => self.bytes.write(&bytes[..bytes.len().min(room)]),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.room
            .take()
            .map_or(Ok(()), |_| Err(io::ErrorKind::StorageFull.into()))
    }
}

#[test]
fn a_sink_that_fails_once_fails_the_file() {
    let schema = schema("required binary b;");
    let values = to_values(&schema.columns()[0], noise(200_000).chunks(10_000));
    let batch = Batch {
        values,
        ..Batch::new()
    };
    let run = |sink: &mut Flaky| {
        let mut writer = Writer::new(sink, schema.clone(), &uncompressed().row_group_rows(7))?;
        // A caller who ignores this error still hears of it.
        drop(writer.write(&[batch.as_ref()]));
        writer.finish().map(drop)
    };
    let mut whole = Flaky {
        bytes: Vec::new(),
        room: None,
    };
    run(&mut whole).unwrap();
    let size = whole.bytes.len();
    assert_eq!(
        read_all(&open(&whole.bytes.clone().into())).unwrap()[0].len(),
        20
    );
    for room in (0..size).step_by(9973).chain([size - 1, size]) {
        let mut sink = Flaky {
            bytes: Vec::new(),
            room: Some(room),
        };
        let error = run(&mut sink).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Io);
        assert_eq!(error.io_error().unwrap().kind(), io::ErrorKind::StorageFull);
        assert!(
            sink.bytes == whole.bytes || Reader::from_bytes(sink.bytes).is_err(),
            "{room}"
        );
    }
}
