//! VARIANT groups in rows: how they print, and what is refused.

use parqodec::format::{FileMetaData, LogicalType, Thrift, VariantType};
use parqodec::{
    BatchRef, Budget, ByteArrays, Bytes, Check, ErrorKind, ReadOptions, Reader, WriteOptions,
    Writer,
};
use parqodec_records::{CsvWriteOptions, RowReader, Selection, write_csv};

use crate::{Parts, json_lines, variants};

const EMPTY: &[u8] = b"\x01\x00\x00";
const PAIR: &str = "required binary metadata; required binary value;";

fn bytes(values: &[&[u8]]) -> ByteArrays {
    let mut arrays = ByteArrays::new();
    values.iter().for_each(|value| arrays.push(value).unwrap());
    arrays
}

fn file(fields: &str, batches: &[BatchRef<'_>]) -> Vec<u8> {
    let schema = format!("message m {{ {fields} }}").parse().unwrap();
    let mut writer = Writer::new(Vec::new(), schema, &WriteOptions::new()).unwrap();
    if !batches.is_empty() {
        writer.write(batches).unwrap();
    }
    writer.finish().unwrap()
}

fn write(fields: &str, batches: &[BatchRef<'_>]) -> Reader {
    Reader::from_bytes(file(fields, batches)).unwrap()
}

fn group(fields: &str) -> String {
    format!("required group v (VARIANT(1)) {{ {fields} }}")
}

fn csv(reader: &Reader) -> String {
    let (rows, mut out) = (RowReader::new(reader, &Selection::default()), Vec::new());
    write_csv(rows.unwrap(), &mut out, CsvWriteOptions::default()).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn a_whole_group_is_its_value_and_a_part_is_raw() {
    let (metadata, values) = (bytes(&[EMPTY; 2]), bytes(&[b"\x05a", b"\x00"]));
    let batches = [&metadata, &values].map(|v| BatchRef::new(v).with_definition(&[1, 1, 0]));
    let reader = write(
        &format!("optional group v (VARIANT(1)) {{ {PAIR} }}"),
        &batches,
    );
    let mut selection = Selection::default();
    let whole = json_lines(&reader, &selection).unwrap();
    assert_eq!(whole, "{\"v\":\"a\"}\n{\"v\":null}\n{\"v\":null}\n");
    assert_eq!(csv(&reader), "v\n\"\"\"a\"\"\"\n\"null\"\n\"\"\n");

    (selection.columns, selection.limit) = (Some(vec![1]), Some(1));
    assert_eq!(
        json_lines(&reader, &selection).unwrap(),
        "{\"v\":{\"value\":\"0561\"}}\n"
    );
}

#[test]
fn groups_can_be_repeated_and_follow_other_columns() {
    let (metadata, values) = (bytes(&[EMPTY; 2]), bytes(&[b"\x04"]));
    let level = |batch: BatchRef<'static>| batch.with_repetition(&[0, 1, 0]);
    let reader = write(
        "required int32 id; repeated group v (VARIANT(1)) {
            optional int32 typed_value (DATE); required binary metadata; optional binary value; }",
        &[
            BatchRef::new(&[1, 2]),
            level(BatchRef::new(&[365]).with_definition(&[2, 1, 0])),
            BatchRef::new(&metadata)
                .with_repetition(&[0, 1, 0])
                .with_definition(&[1, 1, 0]),
            BatchRef::new(&values)
                .with_repetition(&[0, 1, 0])
                .with_definition(&[1, 2, 0]),
        ],
    );
    assert_eq!(
        json_lines(&reader, &Selection::default()).unwrap(),
        "{\"id\":1,\"v\":[\"1971-01-01\",true]}\n{\"id\":2,\"v\":[]}\n"
    );
}

#[test]
fn a_large_cell_is_whole() {
    let text = format!("[{}]", vec!["12345"; 30_000].join(","));
    let Parts(metadata, value) = Parts::from_json(&text);
    let columns = [bytes(&[&metadata]), bytes(&[&value])];
    let reader = write(&group(PAIR), &columns.each_ref().map(BatchRef::new));
    assert_eq!(csv(&reader), format!("v\n\"{text}\"\n"));
}

/// A file whose group gets its annotation behind the back of the schema's checks.
fn forged(fields: &str, batches: &[BatchRef<'_>]) -> Reader {
    let mut file = file(&format!("required group v {{ {fields} }}"), batches);
    let start = file.len()
        - 8
        - Reader::from_bytes(file.clone())
            .unwrap()
            .footer()
            .bytes()
            .len();
    let mut footer = FileMetaData::decode(&file.split_off(start)).unwrap().0;
    footer.schema[1].logical_type = Some(LogicalType::Variant(VariantType {
        specification_version: None,
    }));
    footer.encode(&mut file);
    file.extend(((file.len() - start) as u32).to_le_bytes());
    Reader::from_bytes([&file[..], b"PAR1"].concat()).unwrap()
}

#[test]
fn a_null_group_is_a_missing_field_or_a_null_element() {
    let metadata = bytes(&[&b"\x01\x01\0\x01a"[..]; 3]);
    let member = "{ optional int32 typed_value; }";
    let leaf = BatchRef::new(&[7]);
    for (typed, leaf, expected) in [
        (
            format!("{{ optional group a {member} }}"),
            leaf.with_definition(&[3, 2, 1]),
            [r#"{"a":7}"#, "{}", "{}"],
        ),
        (
            format!("(LIST) {{ repeated group list {{ optional group element {member} }} }}"),
            leaf.with_repetition(&[0, 1, 1, 0, 0])
                .with_definition(&[2, 4, 3, 1, 2]),
            ["[null,7,null]", "[]", "[null]"],
        ),
    ] {
        let fields = format!("required binary metadata; optional group typed_value {typed}");
        let rows = variants(&forged(&fields, &[BatchRef::new(&metadata), leaf])).unwrap();
        let found = rows.iter().flatten().map(|row| row.view().to_string());
        assert_eq!(Vec::from_iter(found), expected);
    }
}

#[test]
fn an_empty_typed_value_leaves_its_objects_in_value() {
    let columns = [bytes(&[EMPTY]), bytes(&[b"\x02\0\0"])];
    let fields = format!("{PAIR} optional group typed_value {{ }}");
    let reader = forged(&fields, &columns.each_ref().map(BatchRef::new));
    assert_eq!(csv(&reader), "v\n\"{}\"\n");
}

#[test]
fn rows_come_with_their_fields_in_order_and_their_unknown_values_whole() {
    // {"c": {"c": true, "a": false}, "a": a value of type 21}, beside the shredded "b".
    let metadata = bytes(&[b"\x11\x03\0\x01\x02\x03cab"]);
    let values = bytes(&[b"\x02\x02\0\x01\0\x09\x0c\x02\x02\0\x01\0\x01\x02\x04\x08\x54xy"]);
    let reader = forged(
        &format!(
            "{PAIR} required group typed_value {{ required group b {{ required int32 typed_value (INT_8); }} }}"
        ),
        &[
            BatchRef::new(&metadata),
            BatchRef::new(&values),
            BatchRef::new(&[7]),
        ],
    );
    let header = b"\x02\x03\x01\x02\0\x09\x0c\0\x0e";
    let data = b"\x02\x02\x01\0\x01\0\x02\x04\x08\x54xy\x0c\x07";
    let expected = Parts(
        b"\x01\x03\0\x01\x02\x03cab".to_vec(),
        [&header[..], data].concat(),
    );
    assert_eq!(
        expected.view().to_string(),
        r#"{"a":"<unknown Variant type>","b":7,"c":{"a":false,"c":true}}"#
    );
    assert_eq!(variants(&reader).unwrap(), [Some(expected)]);
}

#[test]
fn bad_layouts_are_plain_groups_or_refused_with_their_column() {
    let plain = forged("required int32 a;", &[BatchRef::new(&[1])]);
    assert_eq!(
        json_lines(&plain, &Selection::default()).unwrap(),
        "{\"v\":{\"a\":1}}\n"
    );
    let unfit = forged("required binary metadata; optional int96 typed_value;", &[]);
    assert_eq!(
        variants(&unfit).unwrap_err().to_string(),
        r#"the VARIANT's field "typed_value" cannot be shredded as INT96 (column v.metadata)"#
    );
    let newer = write(&format!("required group v (VARIANT(2)) {{ {PAIR} }}"), &[]);
    assert_eq!(variants(&newer).unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn bad_values_are_refused_with_their_row_and_column() {
    let columns = [bytes(&[EMPTY; 2]), bytes(&[b"\x00", b"\x09a\xff"])];
    let reader = write(&group(PAIR), &columns.each_ref().map(BatchRef::new));
    assert_eq!(
        variants(&reader).unwrap_err().to_string(),
        "row 1: a string is not UTF-8, at byte 2 of the Variant value (row group 0, column v.value)"
    );

    // One row, with a `value` or none, and one shredded leaf.
    let refusal = |typed: &str, value: &[&[u8]], leaf: BatchRef<'_>| {
        let fields = group(&format!(
            "required binary metadata; optional binary value; {typed}"
        ));
        let (metadata, values, level) = (bytes(&[EMPTY]), bytes(value), [value.len() as u8]);
        let value = BatchRef::new(&values).with_definition(&level);
        let reader = write(&fields, &[BatchRef::new(&metadata), value, leaf]);
        variants(&reader).unwrap_err().to_string()
    };
    let object = "optional group typed_value { required group a { optional int32 typed_value; } }";
    let array = "optional group typed_value (LIST) {
        repeated group list { required group element { optional int32 typed_value; } } }";
    let null = BatchRef::new(&[0_i32; 0]).with_definition(&[0]);
    assert_eq!(
        refusal(object, &[], BatchRef::new(&[1]).with_definition(&[2])),
        "row 0: the Variant metadata lacks the name \"a\" \
         (row group 0, column v.typed_value.a.typed_value)"
    );
    assert!(refusal(object, &[b"\x02\0\0"], null).contains("object is in `value`"));
    let message = refusal(array, &[b"\x03\0\0"], null.with_repetition(&[0]));
    assert!(message.contains("array is in `value`"));
}

#[test]
fn shredded_levels_count_toward_the_depth() {
    let fields = "required binary metadata; optional group typed_value (LIST) {
        repeated group list { required group element { optional binary value; } } }";
    let deepest = Parts::from_json(&("[".repeat(256) + &"]".repeat(256)));
    let (metadata, values) = (bytes(&[EMPTY]), bytes(&[&deepest.1]));
    let element = BatchRef::new(&values)
        .with_repetition(&[0])
        .with_definition(&[3]);
    let error = variants(&forged(fields, &[BatchRef::new(&metadata), element])).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
}

#[test]
fn a_rebuilt_value_counts_against_the_budget() {
    let fields = group(
        "required binary metadata; optional binary value; optional group typed_value (LIST) {
            repeated group list { required group element { optional binary typed_value; } } }",
    );
    let (metadata, values) = (bytes(&[EMPTY]), bytes(&[&[7; 4000][..]; 2000]));
    let repetition = Vec::from_iter((0..2000).map(|index| u8::from(index > 0)));
    let elements = BatchRef::new(&values)
        .with_repetition(&repetition)
        .with_definition(&[3; 2000]);
    let none = ByteArrays::new();
    let null = BatchRef::new(&none).with_definition(&[0]);
    let file = Bytes::from(file(&fields, &[BatchRef::new(&metadata), null, elements]));
    let mut options = ReadOptions::default();
    options.memory = Budget::new(4 << 20);
    let error = variants(&Reader::new(file, options).unwrap()).unwrap_err();
    assert!(
        error.to_string().starts_with("a rebuilt Variant needs"),
        "{error}"
    );
    assert_eq!(error.failed_check(), Some(Check::Memory));
}
