//! Schemas as parquet-go's tags.

use parqodec::{ColumnOptions, Encoding, EncodingChoice, Schema, StatisticsLevel};
use parqodec_records::{Declaration, to_json_tags, to_tag_list};

#[track_caller]
fn parse(text: &str) -> Declaration {
    text.parse().unwrap()
}

fn message(fields: &str) -> Schema {
    format!("message parquet_go_root {{ {fields} }}")
        .parse()
        .unwrap()
}

#[track_caller]
fn refuses(text: &str, expected: &str) {
    let error = text.parse::<Declaration>().unwrap_err().to_string();
    assert!(error.starts_with(expected), "{text}\n{error}");
}

#[test]
fn every_key_has_its_meaning() {
    const TIME: &str = "logicaltype=TIME, logicaltype.unit=NANOS, logicaltype.isadjustedtoutc=1";
    for (tag, field) in [
        ("type=BOOLEAN, inname=Other", "required boolean a"),
        (
            " TYPE = int96 ,\tRepetitionType=optional",
            "optional int96 a",
        ),
        (
            "type=FLOAT, repetitiontype=REPEATED, fieldid=-4",
            "repeated float a = -4",
        ),
        (
            "type=DOUBLE, length=0, scale=0, precision=0, fieldid=0",
            "required double a = 0",
        ),
        (
            "type=FIXED_LEN_BYTE_ARRAY, length=3",
            "required fixed_len_byte_array(3) a",
        ),
        (
            "type=BYTE_ARRAY, convertedtype=UTF8, logicaltype=STRING",
            "required binary a (STRING)",
        ),
        (
            "type=INT32, convertedtype=UINT_16",
            "required int32 a (INTEGER(16,false))",
        ),
        (
            "type=INT32, logicaltype=INTEGER, logicaltype.bitwidth=8, logicaltype.issigned=true",
            "required int32 a (INTEGER(8,true))",
        ),
        (
            "type=INT64, convertedtype=DECIMAL, precision=12, scale=3",
            "required int64 a (DECIMAL(12,3))",
        ),
        (
            "type=INT32, convertedtype=DECIMAL, logicaltype=DECIMAL, logicaltype.precision=4, scale=1",
            "required int32 a (DECIMAL(4,1))",
        ),
        (
            &format!("type=INT64, {TIME}"),
            "required int64 a (TIME(NANOS,true))",
        ),
        (
            "type=INT64, convertedtype=TIMESTAMP_MICROS",
            "required int64 a (TIMESTAMP(MICROS,false))",
        ),
        (
            "type=INT32, convertedtype=TIME_MILLIS, isadjustedtoutc=true",
            "required int32 a (TIME(MILLIS,true))",
        ),
        (
            r#"logicaltype=GEOGRAPHY("a,\"b)",KARNEY), type=BYTE_ARRAY"#,
            r#"required binary a (GEOGRAPHY("a,\"b)",KARNEY))"#,
        ),
        // The spellings of version 1.5.
        ("type=UTF8", "required binary a (STRING)"),
        ("type=UINT_64", "required int64 a (UINT_64)"),
        (
            "type=TIMESTAMP_MILLIS",
            "required int64 a (TIMESTAMP(MILLIS,true))",
        ),
        (
            "type=INTERVAL, length=12",
            "required fixed_len_byte_array(12) a (INTERVAL)",
        ),
        (
            "type=DECIMAL, precision=30",
            "required binary a (DECIMAL(30,0))",
        ),
        (
            "type=DECIMAL, basetype=FIXED_LEN_BYTE_ARRAY, length=5, precision=9, scale=2",
            "required fixed_len_byte_array(5) a (DECIMAL(9,2))",
        ),
    ] {
        let expected = message(&format!("{field};"));
        assert_eq!(parse(&format!("name=a, {tag}")), expected.into(), "{tag}");
    }
}

#[test]
fn lists_and_maps_come_from_fields_or_from_keys() {
    let expected = message(
        "optional group stops (LIST) = 1 { repeated group list { optional int32 element (DATE) = 2; } }
        required group fares (MAP) {
          repeated group key_value { required binary key (STRING); required int64 value; }
        }",
    );
    let tree = r#"{"tag": "name=parquet_go_root, repetitiontype=REQUIRED", "fields": [
      {"Tag": "name=stops, type=LIST, repetitiontype=OPTIONAL, fieldid=1", "Fields": [
        {"Tag": "name=element, type=INT32, convertedtype=DATE, repetitiontype=OPTIONAL, fieldid=2"}]},
      {"Fields": [
        {"Tag": "name=key, type=UTF8, encoding=PLAIN_DICTIONARY, compression=NONE", "Fields": null},
        {"Tag": "name=value, type=INT64, encoding=DELTA_BINARY_PACKED, omitstats=true"}
       ], "Tag": "name=fares, type=MAP"}]}"#;
    let tags = [
        "name=stops, type=MAP, convertedtype=LIST, repetitiontype=OPTIONAL, fieldid=1, \
         valuetype=INT32, valuelogicaltype=DATE, valuerepetitiontype=OPTIONAL, valuefieldid=2",
        "name=fares, type=MAP, convertedtype=MAP, keytype=BYTE_ARRAY, keyconvertedtype=UTF8, \
         keyencoding=RLE_DICTIONARY, keycompression=uncompressed, valuetype=INT64, \
         valueencoding=delta_binary_packed, valueomitstats=T",
    ];
    let key = ColumnOptions::new().encoding(EncodingChoice::Dictionary);
    let value = ColumnOptions::new().encoding(Encoding::DeltaBinaryPacked);
    let settings = [
        (1, key.compression("none".parse().unwrap())),
        (2, value.statistics(StatisticsLevel::None)),
    ];
    let lines = format!("\u{feff}// Trips\r\n\r\n{}\r\n", tags.join("\r\n"));
    for text in [tree, &lines, &format!("{tags:#?}").replace(",\n]", "]")] {
        let declaration = parse(text);
        assert_eq!(declaration.schema, expected);
        assert_eq!(declaration.columns, settings);
    }
}

#[test]
fn a_message_is_not_taken_for_tags() {
    let expected = message("required int32 a = 1;");
    let text = "// name=a\nmessage parquet_go_root{required int32 a=1;}";
    assert_eq!(parse(text), expected.into());
    refuses("", "line 1, column 1: expected `message`");
}

#[test]
fn faults_name_the_line_the_field_and_the_key() {
    for (tag, cause) in [
        (
            "typ=INT32",
            r#"unknown key "typ"; the keys are name, inname, type,"#,
        ),
        (
            "type=INT32, optional",
            r#"expected key=value, found "optional""#,
        ),
        (
            "type=INT32, type=INT64",
            r#"type is both "INT32" and "INT64""#,
        ),
        ("fieldid=1", "the key type is missing"),
        ("type=TEXT", "type=TEXT: expected LIST, MAP, BOOLEAN,"),
        (
            "type=INT32, convertedtype=DAY",
            "convertedtype=DAY: expected an annotation",
        ),
        ("type=FIXED_LEN_BYTE_ARRAY", "the key length is missing"),
        (
            "type=BYTE_ARRAY, length=4",
            "length=4 contradicts type=BYTE_ARRAY",
        ),
        (
            "type=INT32, scale=2",
            "scale=2: expected it only with DECIMAL",
        ),
        (
            "type=INT32, convertedtype=DECIMAL",
            "the key precision is missing",
        ),
        (
            "type=INT64, logicaltype=TIMESTAMP",
            "the key logicaltype.unit is missing",
        ),
        (
            "type=INT64, isadjustedtoutc=true",
            "isadjustedtoutc does not apply to INT64",
        ),
        (
            "type=UTF8, logicaltype=JSON",
            "type=UTF8 contradicts logicaltype=JSON",
        ),
        (
            "type=DECIMAL, precision=4, logicaltype.precision=5",
            "precision=4 contradicts logicaltype.precision=5",
        ),
        (
            "type=INT64, convertedtype=DATE",
            "DATE annotates INT32, not INT64 (type=INT64, convertedtype=DATE)",
        ),
        (
            "type=FLOAT, encoding=RLE",
            "encoding=RLE contradicts type=FLOAT",
        ),
        (
            "type=FLOAT, omitstats=yes",
            "omitstats=yes: expected true or false",
        ),
        (
            "type=INT32, valuetype=INT32",
            "valuetype does not apply to INT32",
        ),
        ("type=LIST", "the key valuetype is missing"),
        (
            "type=LIST, valuetype=INT32, encoding=PLAIN",
            "encoding does not apply to LIST",
        ),
        (
            "type=LIST, convertedtype=MAP",
            "type=LIST contradicts convertedtype=MAP",
        ),
        (
            "type=LIST, valuetype=INT32, repetitiontype=REPEATED",
            "a LIST or MAP may be repeated only",
        ),
        (
            "type=LIST, valuetype=INT64, valueconvertedtype=DATE",
            "DATE annotates INT32, not INT64 (valuetype=",
        ),
        (
            "type=MAP, keytype=INT32, keyrepetitiontype=OPTIONAL",
            "keyrepetitiontype=OPTIONAL: expected REQUIRED",
        ),
    ] {
        let expected = format!(r#"line 3: field "b": {cause}"#);
        refuses(&format!("name=a, type=INT32\n\n{tag}, name=b"), &expected);
        let tree =
            format!("{{\"Tag\": \"name=m\",\n\"Fields\": [\n{{\"Tag\": \"name=b, {tag}\"}}\n]}}");
        refuses(&tree, &expected);
    }
}

#[test]
fn a_tree_must_be_well_formed() {
    let root = |fields| format!("{{\"Tag\": \"name=m\", \"Fields\": [\n{fields}]}}");
    let leaf = r#"{"Tag": "name=a, type=INT32"}"#;
    for (fields, cause) in [
        (
            r#"{"Tag": "type=INT32"}"#.to_owned(),
            "the key name is missing",
        ),
        (r#"{"Fields": []}"#.to_owned(), r#"the object has no "Tag""#),
        (r#"{"type": "int"}"#.to_owned(), r#"unexpected key "type""#),
        (format!("{leaf},"), "trailing comma"),
        (
            format!(r#"{{"Tag": "name=b, type=INT32", "Fields": [{leaf}]}}"#),
            r#"field "b": type=INT32: expected LIST"#,
        ),
        (
            format!(r#"{{"Tag": "name=b, type=MAP", "Fields": [{leaf}]}}"#),
            r#"field "b": type=MAP needs a key and a value"#,
        ),
        (
            r#"{"Tag": "name=g", "Fields": ["#.repeat(100_000),
            "fields nest deeper than",
        ),
    ] {
        refuses(&root(fields), &format!("line 2: {cause}"));
    }
    refuses("[]", "the list has no tags");
    refuses("[1]", "line 1: expected string");
    refuses(
        &(root(leaf.to_owned()) + "é"),
        "line 2: trailing characters",
    );
}

#[test]
fn what_tags_cannot_hold_is_refused() {
    for name in ["a,b", "a\\tb", " a", "a\u{a0}"] {
        let schema = message(&format!(r#"required int32 "{name}";"#));
        let error = to_json_tags(&schema).unwrap_err().to_string();
        assert!(error.starts_with("a tag cannot hold the name"), "{error}");
        assert!(to_tag_list(&schema).is_err());
    }
    for fields in [
        "",
        "repeated int32 a;",
        "required group a {}",
        r#"required int32 "a\nb";"#,
    ] {
        let schema = message(fields);
        assert!(to_tag_list(&schema).is_err(), "{fields}");
        assert_eq!(parse(&to_json_tags(&schema).unwrap()).schema, schema);
    }
    let odd = message(r#"required int32 "a=\"(é"; required int32 ""; required int32 "";"#);
    assert_eq!(parse(&to_tag_list(&odd).unwrap()).schema, odd);
}
