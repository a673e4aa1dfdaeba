//! Rows without a struct. The tests of the tools copy generated files through them.

use parqodec::schema::TimeUnit;
use parqodec::{Reader, Result, Schema, WriteOptions};
use parqodec_records::variant::Builder;
use parqodec_records::{Datum, RecordReader, RecordWriter, Row, Timestamp};

use crate::only;
use crate::structs::{from_json, json, read};

fn write(fields: &str, rows: &[Row]) -> Result<Reader> {
    let schema: Schema = format!("message m {{ {fields} }}").parse()?;
    let mut writer = RecordWriter::new(Vec::new(), schema, &WriteOptions::new())?;
    writer.write(rows)?;
    Reader::from_bytes(writer.finish()?)
}

fn stored(field: &str, value: impl Into<Datum>) -> String {
    match write(field, &[Row::from_iter([("a", value)])]) {
        Ok(file) => json(&file),
        Err(error) => error.to_string(),
    }
}

#[test]
fn a_value_goes_into_any_column_that_holds_it_exactly() {
    assert_eq!(stored("required double a;", 3), r#"{"a":3.0}"#);
    assert_eq!(
        stored("required int32 a;", Datum::Decimal(300, 2)),
        r#"{"a":3}"#
    );
    let wide = stored("required binary a (DECIMAL(50,45));", -2);
    assert_eq!(wide, format!(r#"{{"a":"-2.{}"}}"#, "0".repeat(45)));
    let instant = Timestamp::new(1_500_000, TimeUnit::Micros, true);
    let millis = stored("required int64 a (TIMESTAMP(MILLIS,true));", instant);
    assert_eq!(millis, r#"{"a":"1970-01-01T00:00:01.500Z"}"#);
}

#[test]
fn a_misfit_names_the_field_and_both_types() {
    let local = Timestamp::new(0, TimeUnit::Millis, false);
    for (field, value, expected) in [
        (
            "required int32 a (INTEGER(8,false));",
            256.into(),
            "(INT32, INTEGER(8,false)) cannot hold the integer 256",
        ),
        (
            "required int64 a;",
            u64::MAX.into(),
            "(INT64) cannot hold the integer 18446744073709551615",
        ),
        (
            "required float a;",
            0.1.into(),
            "(FLOAT) cannot hold the float 0.1",
        ),
        (
            "required int32 a;",
            "7".into(),
            "(INT32) cannot hold the text 7",
        ),
        (
            "required int32 a (DATE);",
            7.into(),
            "(INT32, DATE) cannot hold the integer 7",
        ),
        (
            "required int32 a;",
            Datum::Null,
            "(INT32) cannot hold a null, as it is required",
        ),
        (
            "required int32 a;",
            Datum::from_iter([7]),
            "(INT32) cannot hold a list",
        ),
        (
            "repeated int32 a;",
            7.into(),
            "(a list) cannot hold the integer 7",
        ),
        (
            "repeated int32 a;",
            Datum::Map(Vec::new()),
            "(a list) cannot hold a map",
        ),
        (
            "required fixed_len_byte_array(2) a;",
            vec![1_u8].into(),
            "(FIXED_LEN_BYTE_ARRAY(2)) cannot hold the bytes 01",
        ),
        (
            "required int64 a (TIMESTAMP(MILLIS,true));",
            local.into(),
            "(INT64, TIMESTAMP(MILLIS,true)) cannot hold the timestamp 1970-01-01T00:00:00.000",
        ),
    ] {
        assert_eq!(stored(field, value), format!("row 0: field a {expected}"));
    }
    let empty = Row::from_iter([("", 0); 0]);
    assert_eq!(
        stored("optional int32 b; optional group a {}", empty),
        "row 0: field a (a group) cannot hold a value, as it has no columns"
    );
    let unknown = stored("optional int32 b;", 1);
    assert_eq!(
        unknown,
        r#"row 0: the message cannot hold a field named "a""#
    );
    let twice = write("optional int32 a;", &[Row::from_iter([("a", 1), ("a", 2)])]);
    assert!(twice.unwrap_err().to_string().contains("two fields named"));
}

#[test]
fn a_selection_cuts_rows_down() {
    let fields = "required int32 n; required group a (MAP) {
        repeated group key_value { required int32 key; required int32 value; }
    }";
    let file = from_json(fields, r#"{"n":1,"a":[{"key":2,"value":3}]}"#);
    let first = |columns| {
        RecordReader::<Row>::new(&file, &only(columns))?
            .next()
            .unwrap()
    };
    assert_eq!(first(&[0]).unwrap(), Row::from_iter([("n", 1)]));
    let keys = Datum::from_iter([2]);
    assert_eq!(first(&[1]).unwrap(), Row::from_iter([("a", keys)]));
    let error = "field a.key (INT32) is needed, but is not selected";
    assert_eq!(first(&[2]).unwrap_err().to_string(), error);
}

#[test]
fn variants_are_shredded_and_rebuilt() {
    let fields = "optional group a (VARIANT(1)) {
        required binary metadata;
        optional binary value;
        optional group typed_value {
            required group id { optional binary value; optional int64 typed_value; }
        }
    }";
    let texts = [r#"{"id":7,"x":[1]}"#, r#"{"id":"7"}"#, "{}", "true"];
    let row = |text| Row::from_iter([("a", Builder::new().json(text).finish().unwrap())]);
    let file = write(fields, &texts.map(row)).unwrap();
    let expected = texts.map(|text| format!(r#"{{"a":{text}}}"#)).join("\n");
    assert_eq!(json(&file), expected);
    assert_eq!(
        crate::json(&file, &only(&[3]))[0],
        r#"{"a":{"typed_value":{"id":{"typed_value":7}}}}"#
    );
    assert_eq!(
        json(&write(fields, &read(&file).unwrap()).unwrap()),
        expected
    );
}

#[test]
fn the_deepest_schema_fits_the_stack() {
    let depth = parqodec::schema::MAX_DEPTH - 1;
    let fields = format!(
        "{} repeated int32 a; {}",
        "repeated group a {".repeat(depth),
        "}".repeat(depth)
    );
    let nest = |inner| Row::from_iter([("a", Datum::List(vec![inner]))]);
    let rows = [(0..depth).fold(nest(7.into()), |row, _| nest(row.into()))];
    assert!(read::<Row>(&write(&fields, &rows).unwrap()).unwrap() == rows);
}

#[test]
fn a_variant_is_written_with_its_fields_in_order() {
    // {"b": 1, "a": 2}, under names that are falsely marked as sorted.
    let given = Datum::Variant {
        metadata: b"\x11\x02\0\x01\x02ba"[..].into(),
        value: b"\x02\x02\0\x01\0\x02\x04\x0c\x01\x0c\x02"[..].into(),
    };
    let field = "required group a (VARIANT) { required binary metadata; required binary value; }";
    let file = write(field, &[Row::from_iter([("a", given)])]).unwrap();
    assert_eq!(json(&file), r#"{"a":{"a":2,"b":1}}"#);
    let mut rows = parqodec_records::RowReader::new(&file, &Default::default()).unwrap();
    assert!(
        rows.read(&mut |_: parqodec_records::Event<'_>| Ok(()))
            .unwrap()
    );
    assert_eq!(rows.take_variant_oddity(), None);
}
