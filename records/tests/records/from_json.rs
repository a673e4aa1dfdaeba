//! Rows from JSON, with a schema.

use parqodec::{Batch, ErrorKind, Reader, Result, Schema, Value, Values, WriteOptions};
use parqodec_records::flow::drain;
use parqodec_records::{BatchSource, JsonReadOptions, JsonReader, Selection, write_file};
use proptest::prelude::*;

use crate::{json, seeded};

/// A schema, unless it is to be inferred, and the options.
#[derive(Default)]
pub(crate) struct Reading(pub(crate) Option<Schema>, pub(crate) JsonReadOptions);

impl Reading {
    fn open<'r>(&self, text: &'r [u8]) -> Result<JsonReader<'r>> {
        match &self.0 {
            Some(schema) => JsonReader::with_schema(text, schema.clone(), &self.1),
            None => JsonReader::new(text, &self.1),
        }
    }
}

fn with(fields: &str) -> Reading {
    let schema = format!("message m {{ {fields} }}").parse().unwrap();
    Reading(Some(schema), JsonReadOptions::default())
}

pub(crate) fn convert(text: impl AsRef<[u8]>, options: &Reading) -> Result<Reader> {
    let mut rows = options.open(text.as_ref())?;
    Reader::from_bytes(write_file(&mut rows, Vec::new(), &WriteOptions::new())?)
}

/// The rows as they print, with spaces between them, or the error.
pub(crate) fn outcome(text: impl AsRef<[u8]>, options: &Reading) -> String {
    match convert(text, options) {
        Ok(file) => json(&file, &Selection::default()).join(" "),
        Err(error) => error.to_string(),
    }
}

/// Near the end of a text, values take a slower path.
pub(crate) fn padded(text: &str) -> String {
    text.to_owned() + &" ".repeat(64)
}

/// Each line is a text, ` => `, and its outcome.
#[track_caller]
fn check(options: &Reading, cases: &str) {
    for case in cases.lines().map(str::trim) {
        let (text, expected) = case.split_once(" => ").unwrap_or((case, case));
        assert_eq!(outcome(text, options), expected, "{text}");
        if !expected.ends_with(['`', 's']) {
            assert_eq!(outcome(padded(text), options), expected, "{text}");
        }
    }
}

fn batches(text: &str, options: &Reading) -> Vec<Batch> {
    let (text, mut batches) = (padded(text), Vec::new());
    let mut rows = options.open(text.as_bytes()).unwrap();
    rows.read(&mut batches).unwrap();
    batches
}

#[test]
fn the_documents_of_the_dremel_paper_have_its_levels() {
    let options = with(
        "required int64 DocId;
        optional group Links { repeated int64 Backward; repeated int64 Forward; }
        repeated group Name {
            repeated group Language { required binary Code (STRING); optional binary Country (STRING); }
            optional binary Url (STRING);
        }",
    );
    let text = r#"
        {"DocId": 10, "Links": {"Forward": [20, 40, 60]}, "Name": [
            {"Language": [{"Code": "en-us", "Country": "us"}, {"Code": "en"}], "Url": "http://A"},
            {"Url": "http://B"},
            {"Language": [{"Code": "en-gb", "Country": "gb"}]}]}
        {"DocId": 20, "Links": {"Backward": [10, 30], "Forward": [80]}, "Name": [{"Url": "http://C"}]}"#;
    let expected: [(&str, &[u8], &[u8]); 6] = [
        ("10 20", &[], &[]),
        ("10 30", &[0, 0, 1], &[1, 2, 2]),
        ("20 40 60 80", &[0, 1, 1, 0], &[2, 2, 2, 2]),
        ("en-us en en-gb", &[0, 2, 1, 1, 0], &[2, 2, 1, 2, 1]),
        ("us gb", &[0, 2, 1, 1, 0], &[3, 2, 1, 3, 1]),
        ("http://A http://B http://C", &[0, 1, 1, 0], &[2, 2, 1, 2]),
    ];
    let file = convert(text, &options).unwrap();
    for (column, expected) in expected.into_iter().enumerate() {
        let mut batch = Batch::new();
        file.column(column).unwrap().read(2, &mut batch).unwrap();
        let values = batch.values.iter().map(|value| match value {
            Value::Int64(number) => number.to_string(),
            text => String::from_utf8_lossy(text.as_bytes()).into(),
        });
        let values = Vec::from_iter(values).join(" ");
        let found = (&*values, &batch.repetition[..], &batch.definition[..]);
        assert_eq!(found, expected);
    }
}

#[test]
fn keys_come_in_any_order_but_once() {
    let mut options = with("required int32 a; optional int32 b; repeated int32 r;");
    check(
        &options,
        r#"{"r":[1], "b" : 2, "\u0061":3} => {"a":3,"b":2,"r":[1]}
        {"a":1} {"a":2,"r":null} => {"a":1,"b":null,"r":[]} {"a":2,"b":null,"r":[]}
        {"b":1} => line 1, column a: it is required, but its key is missing
        {"a":null} => line 1, column a: it is required, but null
        {"a":1,"r":[1,null]} => line 1, column r[1]: it is required, but null
        {"a":1,"b":2,"r":[],"b":3} => line 1: the key "b" comes twice
        {"b":2,"a":1,"b":3} => line 1: the key "b" comes twice
        {"a":1,"c d":2} => line 1, column "c d": the schema has no such field; to leave it out, pass --ignore-unknown"#,
    );
    options.1.ignore_unknown = true;
    check(
        &options,
        r#"{"c":[{"a":NaN}],"a":1} => {"a":1,"b":null,"r":[]}"#,
    );
    check(
        &with("optional int32 v; optional int32 w; optional int32 v;"),
        r#"{"v":1,"w":2,"v":3}
        {"w":2,"v":1,"v":3} => {"v":1,"w":2,"v":3}
        {"v":1,"v":2,"v":3} => line 1: the key "v" comes twice"#,
    );
}

#[test]
fn values_must_fit_exactly() {
    check(
        &with("optional group g { repeated int32 n; }"),
        r#"{"g":{"n":[-0, 1.0, 1e3, "7"]}} => {"g":{"n":[0,1,1000,7]}}
        {"g":{"n":[1, 2147483648]}} => line 1, column g.n[1]: expected an integer from -2147483648 to 2147483647, not 2147483648
        {"g":{"n":1}} => line 1, column g.n: expected an array, not 1
        {"g":[true]} => line 1, column g: expected an object, not [true]"#,
    );
    check(
        &with("repeated binary s (STRING);"),
        r#"{"s":["é\n\ud83d\ude00!", 1.50, true]} => {"s":["é\n😀!","1.50","true"]}
        {"s":[{}]} => line 1, column s[0]: expected a string, not {}"#,
    );
    check(
        &with("repeated double x;"),
        r#"{"x":[NaN, -Infinity, "Infinity", -0, 1E2]} => {"x":["NaN","-Infinity","Infinity",-0.0,100.0]}"#,
    );
    check(
        &with("repeated int64 d (DECIMAL(18,2));"),
        r#"{"d":[1234567890123456.78, "0.1"]} => {"d":["1234567890123456.78","0.10"]}
        {"d":[-7, "-0.50", "1.500", "1e1", -0]} => {"d":["-7.00","-0.50","1.50","10.00","0.00"]}
        {"d":[10000000000000000]} => line 1, column d[0]: expected a number with at most 16 digits before the point and 2 after it, not 10000000000000000
        {"d":["1x"]} => line 1, column d[0]: expected a number with at most 16 digits before the point and 2 after it, not "1x""#,
    );
    check(
        &with("optional binary b;"),
        r#"{"b":12} => line 1, column b: expected a string of bytes in hexadecimal, not 12"#,
    );
}

#[test]
fn maps_are_objects_or_lists_of_entries() {
    let map = |entry| {
        with(&format!(
            "optional group m (MAP) {{ repeated group e {{ {entry} }} }}"
        ))
    };
    check(
        &map("required int32 k; optional int32 v;"),
        r#"{"m":{"1":2,"0":null}} {"m":{}} => {"m":[{"key":1,"value":2},{"key":0,"value":null}]} {"m":[]}
        {"m":[{"value":2,"key":1},{"key":1}]} => {"m":[{"key":1,"value":2},{"key":1,"value":null}]}
        {"m":{"1":2,"3":4,"1":5}} => line 1, column m: the key "1" comes twice
        {"m":{"x":2}} => line 1, column m.x: expected an integer from -2147483648 to 2147483647, not "x"
        {"m":[{"value":2}]} => line 1, column m[0].key: it is required, but its key is missing"#,
    );
    check(
        &map("required int32 k;"),
        r#"{"m":[{"key":1}]} {"m":{"2":null}} => {"m":[{"key":1,"value":null}]} {"m":[{"key":2,"value":null}]}
        {"m":{"1":2}} => line 1, column m.1: expected null, since the map has only keys, not 2"#,
    );
}

#[test]
fn a_string_in_a_json_column_is_its_text_unless_that_is_inline() {
    let mut options = with("repeated binary j (JSON);");
    check(
        &options,
        r#"{"j":["[1]", [1,  2], "1"]} => {"j":["[1]","[1,  2]","1"]}
        {"j":["a"]} => line 1, column j[0]: expected a string that holds JSON (--inline-json takes any string), not "a""#,
    );
    options.1.inline_json = true;
    check(&options, r#"{"j":["1", 1]} => {"j":["\"1\"","1"]}"#);
}

#[test]
fn variants_take_any_value_and_are_shredded() {
    let variant = |fields| {
        with(&format!(
            "required group v (VARIANT(1)) {{ required binary metadata; {fields} }}"
        ))
    };
    let any = r#"{"v":null} {"v":1.5} {"v":{"a":[1,"x",null,{"b":2}],"d":"2024-02-29","z":{}}} {"v":{"d":7}} {"v":{"a":[]}} {"v":{}}"#;
    check(&variant("required binary value;"), any);
    let shredded = variant(
        "optional binary value; optional group typed_value {
            required group d { optional binary value; optional int32 typed_value (DATE); }
            required group a { optional binary value; optional group typed_value (LIST) {
                repeated group list {
                    required group element { optional binary value; optional int64 typed_value; } } } } }",
    );
    check(&shredded, any);
    let batches = batches(any, &shredded);
    assert_eq!(batches[1].definition, [1, 1, 1, 0, 0, 0]);
    assert_eq!(batches[3].values, Values::Int32(vec![19_782]));
    assert_eq!(batches[6].values, Values::Int64(vec![1]));
    check(
        &variant(
            "optional binary value; optional group typed_value (LIST) { repeated group list {
                required group element { optional int32 typed_value (DECIMAL(9,2)); } } }",
        ),
        r#"{"v":[1.5]} {"v":["2.50"]} => {"v":["1.50"]} {"v":["2.50"]}
        {"v":["1.5"]} => line 1, column v[0]: the shredded VARIANT has no place for "1.5""#,
    );
}

#[test]
fn broken_json_is_named() {
    check(
        &with("optional int32 a;"),
        r#"[] [] => line 1: expected nothing after the array at `[]`
        [ => line 1: the array is never closed
        [{}, => line 1: the array is never closed
        [{} => line 1: expected a comma or ] where the text ends
        [{},] => line 1: expected a row, which is an object, at `]`
        {},{} => line 1: expected a row, which is an object, at `,{}`
        {"a":1,} => line 1: expected a key in double quotes at `}`
        {"a" 1} => line 1: expected a colon at `1}`
        {"a":nul} => line 1, column a: expected a value at `nul}`
        {"a":01} => line 1, column a: invalid number at `1}`
        {"a":1.} => line 1, column a: invalid number at `}`
        {"a":"1 => line 1, column a: EOF while parsing a string where the text ends"#,
    );
    let options = with("optional binary s (STRING);");
    let utf16 = |unit| {
        "\u{feff}{}\n{\"s\":\""
            .encode_utf16()
            .chain([unit, 0x22, 0x7d])
    };
    let utf16 = |unit| Vec::from_iter(utf16(unit).flat_map(u16::to_le_bytes));
    assert_eq!(
        outcome(utf16(0xfffd), &options),
        "{\"s\":null} {\"s\":\"\u{fffd}\"}"
    );
    for text in [
        b"{}\n{\"s\":\"\xff\"}".to_vec(),
        utf16(0xd800),
        [utf16(0x61), vec![0x20]].concat(),
    ] {
        assert!(outcome(text, &options).starts_with("line 2: the text is not UTF-8"));
    }
    let deep = format!("{{\"s\":{}", "[".repeat(100_000));
    for options in [options, Reading::default()] {
        assert!(outcome(&deep, &options).contains("nested more than 200 deep"));
    }
}

#[test]
fn the_deepest_schema_is_read() {
    let fields = "optional group g {".repeat(253) + "optional int32 n;" + &"}".repeat(253);
    let text = r#"{"g":"#.repeat(253) + r#"{"n":1"# + &"}".repeat(254);
    let sparse = text.replace('{', r#"{"x":0,"#);
    let mut options = with(&fields);
    options.1.ignore_unknown = true;
    for text in [text, sparse] {
        assert_eq!(batches(&text, &options)[0].definition, [254]);
    }
}

#[test]
fn every_layout_gives_the_same_rows_wherever_it_is_cut() {
    let row = |n| format!(r#"{{"n":{n},"l":[{{"s":"é}}\"{{[\\"}},{{"s":null}}]}}"#);
    let rows = Vec::from_iter((0..300).map(row));
    let spread = |text: String| text.replace(r#"{"s"#, "\n{\"s").replace(':', ":\r\n");
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let mut options = with("required int32 n; repeated group l { optional binary s (STRING); }");
    for max_row_size in [100, 101, 333, 1 << 20] {
        options.1.max_row_size = max_row_size;
        for text in [
            rows.join("\n").into_bytes(),
            rows.concat().into(),
            format!("\u{feff}\n{}\r\n", rows.join("\r\n\r\n  ")).into(),
            spread(rows.join("\n")).into(),
            format!("[{}]", rows.join(",")).into(),
            spread(format!(" [\n{}\n]\n", rows.join(" ,\n"))).into(),
            utf16(&format!("\u{feff}{}", rows.join("\n"))),
        ] {
            assert_eq!(outcome(text, &options), rows.join(" "));
        }
        let array = format!("[{},", rows.join(",\n"));
        assert_eq!(
            outcome(&array, &options),
            "line 300: the array is never closed"
        );
        let bad = format!("[{},{{\"n\":0.5}},{}]", rows.join(","), rows.join(","));
        let place = format!("line 1 (byte {}), column n:", bad.find("0.5").unwrap());
        assert!(outcome(&bad, &options).starts_with(&place));
        let broken = format!(
            "{}\n{{\"n\":1,\"l\":[\n{}",
            rows.join("\n"),
            rows.join("\n")
        );
        assert!(outcome(&broken, &options).starts_with("line 302, column l[0].n:"));
    }
    assert_eq!(outcome(" \n", &options), "");
    assert_eq!(outcome("[ ]", &options), "");
    options.1.max_row_size = 5000;
    let long = format!(
        "{{\"n\":1}}\n{{\"l\":[{{\"s\":\"{}\"}}]}}",
        "x".repeat(9000)
    );
    let error = convert(long, &options).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
    assert_eq!(error.to_string(), "line 2: a row has more than 5000 bytes");
}

#[test]
fn sparse_rows_come_in_batches_of_bounded_size() {
    let group = String::from_iter((0..2000).map(|n| format!("optional int32 c{n};")));
    let options = with(&format!(
        "required int32 n; repeated group g {{ optional group h {{ {group} }} }}"
    ));
    let rows = Vec::from_iter((0..2500).map(|n| format!("{{\"n\":{n}}}")));
    for text in [rows.join("\n"), format!("[{}]", rows.join(",\n"))] {
        let mut numbers = Vec::new();
        drain(&mut options.open(text.as_bytes()).unwrap(), |batches| {
            assert!(batches[0].rows() < 2100);
            numbers.extend(batches[0].values.iter().map(|it| format!("{it:?}")));
            Ok(())
        })
        .unwrap();
        assert_eq!(
            numbers,
            Vec::from_iter((0..2500).map(|n| format!("{:?}", Value::Int32(n))))
        );
    }
    let failure = |text: String| {
        drain(&mut options.open(text.as_bytes()).unwrap(), |_| Ok(()))
            .unwrap_err()
            .to_string()
    };
    assert!(failure(rows.join("\n") + "\n{}").starts_with("line 2501, column n"));
    assert!(failure(format!("{{\"g\":[{}{{}}]}}", "{},".repeat(9000))).contains("need a MAP"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn numbers_agree_with_the_standard_library(
        text in r"-?(0|[1-9][0-9]{0,3}|[1-9][0-9]{0,25})(\.[0-9]{1,9}|\.[0-9]{1,25})?([eE][-+]?[0-9])?",
    ) {
        let integer = outcome(padded(&format!(r#"{{"n":{text}}}"#)), &with("required int64 n;"));
        if let Ok(number) = text.parse::<i64>() {
            prop_assert_eq!(integer, format!(r#"{{"n":{number}}}"#));
        }
        let options = with("required double d; required float f;");
        let found = batches(&format!(r#"{{"d":{text},"f":{text}}}"#), &options);
        prop_assert_eq!(&found[0].values, &Values::Double(vec![text.parse().unwrap()]));
        prop_assert_eq!(&found[1].values, &Values::Float(vec![text.parse().unwrap()]));
    }

    #[test]
    fn only_json_is_accepted(at in 0..80_usize, removed in 0..2_usize, added in r#"[]\[{}",:\\ 0.e\x01é#-]?"#) {
        let mut text = r#"{"a":[1.5,-20,0],"s":"a long text\n","o":{"s":"plain text","t":true},"z":null}  "#.to_owned();
        text.replace_range(at..at + removed, &added);
        let expected = serde_json::from_str::<serde_json::Value>(&text).is_ok();
        prop_assert_eq!(convert(padded(&text), &Reading::default()).is_ok(), expected, "{}", text);
    }
}

#[test]
fn a_float_is_not_rounded_twice() {
    // The nearest double lies just between two floats.
    let text = "1.00000661611557";
    let single: f32 = text.parse().unwrap();
    assert_ne!(text.parse::<f64>().unwrap() as f32, single);
    let found = batches(&format!(r#"{{"f":{text}}}"#), &with("required float f;"));
    assert_eq!(found[0].values, Values::Float(vec![single]));
}
