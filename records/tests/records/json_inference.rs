//! Schemas inferred from JSON.

use parqodec::schema::{Shape, ShapeKind};
use parqodec::{ErrorKind, Schema};
use parqodec_records::flow::drain;
use parqodec_records::{BatchSource, JsonReadOptions, JsonReader};

use crate::from_json::{Reading, convert, outcome, padded};

/// Such as `{a: [INT64]}`.
fn describe(shape: &Shape, schema: &Schema) -> String {
    match &shape.kind {
        ShapeKind::Leaf(column) => match &shape.logical_type {
            Some(logical) => logical.to_string(),
            None => schema.columns()[*column].physical_type().to_string(),
        },
        ShapeKind::Struct(fields) => {
            let field = |it: &Shape| format!("{}: {}", it.name, describe(it, schema));
            format!(
                "{{{}}}",
                Vec::from_iter(fields.iter().map(field)).join(", ")
            )
        }
        ShapeKind::List { element, .. } => format!("[{}]", describe(element, schema)),
        ShapeKind::Map { value, .. } => format!("<{}>", describe(value.as_ref().unwrap(), schema)),
    }
}

fn rows_of<'a>(values: impl IntoIterator<Item = &'a str>) -> String {
    padded(&String::from_iter(
        values.into_iter().map(|it| format!("{{\"x\":{it}}}\n")),
    ))
}

/// By the schema that all rows call for.
fn inferred(text: &str, mut options: JsonReadOptions) -> Reading {
    let inference = JsonReader::infer(text.as_bytes(), &options).unwrap();
    options.inline_json = true;
    Reading(Some(inference.schema().clone()), options)
}

/// The type of the first field, after both kinds of inference have given the same rows.
fn type_of(text: &str) -> String {
    let options = inferred(text, JsonReadOptions::default());
    let schema = convert(text, &Reading::default()).unwrap().schema().clone();
    assert_eq!(options.0.as_ref(), Some(&schema));
    assert_eq!(outcome(text, &options), outcome(text, &Reading::default()));
    describe(&schema.shape().fields()[0], &schema)
}

#[test]
fn inference_loses_nothing() {
    // Values, their type, and what they print as if that differs.
    let cases = r#"1 null -9223372036854775808 | INT64
        18446744073709551616 1 | DECIMAL(38,0) | "18446744073709551616" "1"
        1 2.5 1e300 | DOUBLE | 1.0 2.5 1e+300
        9007199254740993 0.5 | DECIMAL(38,1) | "9007199254740993.0" "0.5"
        1e999 1 | JSON | "1e999" "1"
        "01234" "15" "true" "NaN" | STRING
        "2024-02-29" "1815-12-10" | DATE
        "2024-02-29" "01/02/2024" | STRING
        "03:45" | STRING
        "2024-02-29T01:00:00+01:00" | TIMESTAMP(MILLIS,true) | "2024-02-29T00:00:00.000Z"
        true false | BOOLEAN
        null | STRING
        [] [null] | [STRING]
        {} | JSON | "{}"
        1 "1" [1] null | JSON | "1" "\"1\"" "[1]" null
        [[1],[]] [null] | [[INT64]]
        [1,"a"] | [JSON] | ["1","\"a\""]
        {"b":1} {} {"a":[],"b":null} | {b: INT64, a: [STRING]} | {"b":1,"a":null} {"b":null,"a":null} {"b":null,"a":[]}"#;
    for case in cases.lines() {
        let parts = Vec::from_iter(case.trim().split(" | "));
        let (text, printed) = (
            rows_of(parts[0].split(' ')),
            parts.get(2).unwrap_or(&parts[0]),
        );
        assert_eq!(type_of(&text), parts[1], "{case}");
        let expected = rows_of(printed.split(' ')).trim().replace('\n', " ");
        assert_eq!(outcome(&text, &Reading::default()), expected);
    }
}

#[test]
fn endless_keys_make_a_map_and_great_depth_stays_json() {
    let objects = |count| Vec::from_iter((0..count).map(|n| format!(r#"{{"k{n}":{{"n":{n}}}}}"#)));
    let of = |values: &[String]| type_of(&rows_of(values.iter().map(String::as_str)));
    assert!(of(&objects(500)).starts_with("{k0: {n: INT64}, k1: "));
    assert_eq!(of(&objects(501)), "<{n: INT64}>");
    let grid = (0..6000).map(|n| format!(r#"{{"a{}":{{"b{}":true}}}}"#, n / 100, n % 100));
    assert!(of(&Vec::from_iter(grid)).starts_with("<{b0: BOOLEAN, "));
    let deep = of(&["[".repeat(100) + &"]".repeat(100)]);
    assert_eq!(deep, "[".repeat(31) + "JSON" + &"]".repeat(31));

    for (keys, rows, cause) in [
        (20_001, 20_001, "over 20000 columns"),
        (3000, 6000, "100 nulls"),
    ] {
        let text = String::from_iter((0..rows).map(|n| format!("{{\"{}\":0}}", n % keys)));
        let error = JsonReader::new(text.as_bytes(), &JsonReadOptions::default()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::LimitExceeded);
        assert!(error.to_string().contains(cause), "{error}");
    }
    for empty in ["", "[]", "{}"] {
        assert!(outcome(empty, &Reading::default()).contains("no columns to infer"));
    }
}

#[test]
fn a_late_row_that_does_not_fit_is_recognised() {
    // The first block is long enough for a sample, and ends before the second row.
    let spaces = " ".repeat(530_000);
    for (early, late, widened) in [
        ("1", "1.5", "DOUBLE"),
        ("0.5", "9007199254740993", "DECIMAL(38,1)"),
        ("\"a\"", "1", "JSON"),
        ("null", "true", "BOOLEAN"),
        ("null", "\"2024-02-29\"", "DATE"),
        ("[]", "[\"03:45:00\"]", "[TIME(MILLIS,false)]"),
        ("{}", "{\"a\":1}", "{a: INT64}"),
        (
            "\"2024-02-29T00:00:00Z\"",
            "\"2024-02-29T00:00:00\"",
            "STRING",
        ),
        ("{\"a\":1}", "{\"b\":1}", "{a: INT64, b: INT64}"),
    ] {
        let text = padded(&format!("{{\"x\":{early}}}{spaces}\n\n{{\"x\":{late}}}"));
        let mut options = JsonReadOptions::default();
        (options.max_row_size, options.can_restart) = (spaces.len() + 64, true);
        let mut rows = JsonReader::new(text.as_bytes(), &options).unwrap();
        let error = drain(&mut rows, |_| Ok(())).unwrap_err().to_string();
        assert!(error.starts_with("line 3, column x"), "{error}");
        assert!(rows.outgrew_schema());
        assert_eq!(rows.read(&mut Vec::new()).unwrap_err().to_string(), error);

        let file = convert(&text, &inferred(&text, options)).unwrap();
        let schema = file.schema();
        assert_eq!(describe(&schema.shape().fields()[0], schema), widened);
    }
    let text = r#"{"x":1,"x":2}"#;
    let mut rows = JsonReader::new(text.as_bytes(), &JsonReadOptions::default()).unwrap();
    assert!(rows.read(&mut Vec::new()).is_err() && !rows.outgrew_schema());
}
