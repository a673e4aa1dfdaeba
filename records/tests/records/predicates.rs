//! Predicates as text, and the rows that they select.

use parqodec::encodings::FixedArraysRef;
use parqodec::{BatchRef, ByteArrays, Reader, WriteOptions};
use parqodec_records::{Selection, f16, parse_predicate};

use crate::{json, only, write};

/// A file whose first column counts its rows.
fn numbered(fields: &str, batches: &[BatchRef<'_>]) -> Reader {
    let rows = Vec::from_iter(0..batches[0].rows() as i32);
    let batches = [&[BatchRef::new(&rows)], batches].concat();
    let options = WriteOptions::new().page_rows(2).row_group_rows(4);
    write(
        &format!("message m {{ required int32 row; {fields} }}"),
        &options,
        &batches,
    )
}

fn rows(file: &Reader, text: &str, mut selection: Selection) -> String {
    selection.predicate = Some(parse_predicate(text, file.schema()).expect(text));
    json(file, &selection)
        .concat()
        .replace(|c: char| !c.is_ascii_digit(), "")
}

/// Each case is a condition and the digits of the rows that match.
#[track_caller]
fn check(file: &Reader, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(rows(file, text, only(&[0])), *expected, "{text}");
    }
}

fn integers() -> Reader {
    let n = BatchRef::new(&[-3, 2, 3, i32::MAX]).with_definition(&[1, 1, 0, 1, 1]);
    numbered(
        "optional int32 n; required int64 u (UINT_64); repeated int32 r;",
        &[
            n,
            BatchRef::new(&[0, 1, 2, i64::MIN, -1]),
            BatchRef::new(&[0; 0])
                .with_repetition(&[0; 5])
                .with_definition(&[0; 5]),
        ],
    )
}

#[test]
fn logic_has_three_values_and_the_precedence_of_sql() {
    check(
        &integers(),
        &[
            ("n IS NULL", "2"),
            ("n is Not null", "0134"),
            ("NOT n = 2", "034"),
            ("not not n != 2", "034"),
            ("n IN (2, 3)", "13"),
            ("n NOT IN (2, 3)", "04"),
            ("NOT (n > 0 AND row <> 2)", "02"),
            ("row = 0 OR row >= 1 AND n = 3", "03"),
            ("(row=0 OR row>=1)AND n==3", "3"),
            ("n BETWEEN -3 AND 2 AND row > 0", "1"),
            ("n NOT BETWEEN 2 AND 3", "04"),
            ("#1 <= \t 2", "01"),
        ],
    );
}

#[test]
fn structs_lists_and_maps_can_be_null() {
    let fields = "optional group s { optional group t { optional int32 x; } repeated int32 r; }
        optional group l (LIST) { repeated group list { optional int32 element; } }
        optional group m (MAP) { repeated group key_value { required int32 key; } }
        required group q { optional int32 y; }";
    let levels = |values: &'static [i32], repetition: &'static [u8], definition: &'static [u8]| {
        let batch = BatchRef::new(values).with_definition(definition);
        batch.with_repetition(repetition)
    };
    let file = numbered(
        fields,
        &[
            levels(&[7], &[], &[3, 0, 1, 2, 0]),
            levels(&[1, 2], &[0, 1, 0, 0, 0, 0], &[2, 2, 0, 1, 1, 0]),
            levels(&[5, 6], &[0, 1, 1, 0, 0, 0, 0], &[3, 2, 3, 1, 0, 2, 0]),
            levels(&[8, 9], &[0, 0, 1, 0, 0, 0], &[0, 2, 2, 1, 1, 1]),
            levels(&[], &[], &[0; 5]),
        ],
    );
    check(
        &file,
        &[
            ("s IS NULL", "14"),
            ("s IS NOT NULL", "023"),
            ("s.t IS NULL", "124"),
            ("s IS NOT NULL AND s.t IS NOT NULL AND s.t.x IS NULL", "3"),
            ("s.r IS NULL", "14"),
            ("l IS NULL", "24"),
            ("row > 0 AND NOT l IS NULL", "13"),
            ("m IS NULL OR s.t.x = 8", "0"),
            ("q IS NULL", ""),
            ("q IS NOT NULL", "01234"),
        ],
    );
    for (text, cause) in [
        ("l.list IS NULL", "cannot look inside a list"),
        ("l.list.element IS NULL", "this column is repeated"),
        ("s = 1", "it is a group"),
        ("z IS NULL", "no column"),
    ] {
        let error = parse_predicate(text, file.schema()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn numbers_are_not_rounded_to_fit() {
    check(
        &integers(),
        &[
            ("n > 2.5", "34"),
            ("n >= 2.000000000000000000000000000000000000000001", "34"),
            ("n <= -2.5", "0"),
            ("n < -3.5", ""),
            ("n = 2.5", ""),
            ("n <> 2.5", "0134"),
            ("n NOT IN (2.5)", "0134"),
            ("n IN (20e-1, .3E1, 3.5)", "13"),
            ("n < 1e30 AND n > -1e99999999999999999999999", "0134"),
            ("n > 1e-99999999999999999999999 AND n <> 0e999", "134"),
            ("n = 4294967298", ""),
            ("u = 18446744073709551615", "4"),
            ("u > 9223372036854775807.5", "34"),
            ("u > -1", "01234"),
        ],
    );
    let bytes = [&[0xff_u8][..], &[0, 0, 150], &[1; 20]];
    let mut wide = ByteArrays::new();
    bytes.iter().for_each(|bytes| wide.push(bytes).unwrap());
    let fields = "required int32 d (DECIMAL(9,2)); required binary w (DECIMAL(60,2));";
    check(
        &numbered(
            fields,
            &[BatchRef::new(&[-1, 150, 151]), BatchRef::new(&wide)],
        ),
        &[
            ("d = 1.5 AND w = '1.50'", "1"),
            ("d > 1.505", "2"),
            ("d < -0.001 AND w < -0.001 AND w > -0.011", "0"),
            ("w > 1e40 AND w < 1e999999999", "2"),
        ],
    );
}

#[test]
fn floats_have_one_zero_and_nan_comes_last() {
    let values = [-0.0, 0.1, f32::INFINITY, f32::NAN, f32::NEG_INFINITY];
    check(
        &numbered("required float x;", &[BatchRef::new(&values)]),
        &[
            ("x = 0", "0"),
            ("x = 0.1", "1"),
            ("x = nan", "3"),
            ("x > Infinity", "3"),
            ("x = '-Infinity'", "4"),
            ("x = 1e300 OR x = 1e-300", ""),
            ("x >= 1e300", "23"),
            ("x <= -1e300", "4"),
            ("x >= 1e-999", "123"),
            ("x <= -1e-999", "4"),
        ],
    );
}

#[test]
fn a_float_is_found_by_what_it_prints_as_and_no_other_number_is_rounded() {
    let halves = [0.1, 2048.0, 2050.0, 65504.0].map(|x| f16::from_f64(x).to_le_bytes());
    let file = numbered(
        "required fixed_len_byte_array(2) h (FLOAT16); required float f; required double d;",
        &[
            BatchRef::new(FixedArraysRef::new(2, halves.as_flattened()).unwrap()),
            BatchRef::new(&[0.1, 16_777_216.0, 16_777_218.0, f32::MAX]),
            BatchRef::new(&[0.1, 2_f64.powi(53), 2_f64.powi(53) + 2.0, f64::MAX]),
        ],
    );
    for (column, between) in [("h", 2049_i64), ("f", (1 << 24) + 1), ("d", (1 << 53) + 1)] {
        for (comparison, expected) in [
            ("<", "01"),
            ("<=", "01"),
            ("=", ""),
            ("<>", "0123"),
            (">=", "23"),
            (">", "23"),
        ] {
            // The nearest float is the one below for the first, and the one above for the second.
            for fraction in ["", ".5"] {
                let text = format!("{column} {comparison} {between}{fraction}");
                check(&file, &[(&text, expected)]);
            }
        }
    }
    check(
        &file,
        &[
            (
                "h = 0.1 AND h <= 1e-1 AND h >= 0.10 AND h = 0.0999755859375",
                "0",
            ),
            ("h < 0.1 OR h = 0.10001", ""),
            ("h = 65500 AND h = 65504 AND h < 65505 AND h < 1e9", "3"),
            (
                "h > 2047.99999999999999999999 AND h < 2048.00000000000000000001",
                "1",
            ),
            (
                "f = 0.1 AND f = 0.10000000149011612 AND f > 0.100000001",
                "0",
            ),
            (
                "d = 0.1 AND d = 0.10000000000000001 AND d < 0.100000000000000006",
                "0",
            ),
            ("d = 1.7976931348623157e308 AND d < 1e999", "3"),
        ],
    );
}

#[test]
fn a_day_ends_at_24() {
    let file = numbered(
        "required int32 c (TIME(MILLIS,false));",
        &[BatchRef::new(&[0, 86_399_999, 86_400_000])],
    );
    check(&file, &[("c = '24:00:00.000'", "2"), ("c < '24:00'", "01")]);
    for beyond in ["c = '24:00:00.001'", "c = '24:01'", "c = '25:00'"] {
        assert!(parse_predicate(beyond, file.schema()).is_err(), "{beyond}");
    }
}

#[test]
fn dates_and_times_are_read_by_their_column() {
    let fields = "required int32 d (DATE); required int64 t (TIMESTAMP(MILLIS,true)); required int32 c (TIME(MILLIS,true));";
    let file = numbered(
        fields,
        &[
            BatchRef::new(&[-719_529, 0, 19_782]),
            BatchRef::new(&[-1_i64, 0, 1_709_211_909_250]),
            BatchRef::new(&[0, 47_109_250, 84_600_000]),
        ],
    );
    check(
        &file,
        &[
            ("d = '2024-02-29'", "2"),
            ("d = DATE '-0001-12-31'", "0"),
            ("d >= '1970-01-01 00:00:01'", "2"),
            ("d < '+5881580-07-12'", "012"),
            ("t = '2024-02-29T13:05:09.25Z'", "2"),
            ("t = timestamp '2024-02-29 14:35:09.250+01:30'", "2"),
            ("t = '2024-02-29 15:05:09.25+0200'", "2"),
            ("t = '2024-02-29 11:35:09.25 -0130'", "2"),
            ("t = '1970-01-01' AND t = '1969-12-31 24:00'", "1"),
            ("t > '1969-12-31 23:59:59.9990000000001'", "12"),
            ("t >= '1969-12-31 23:59:59.999'", "012"),
            ("c > TIME '13:05' AND c < '13:05:09.2501'", "1"),
            ("c = '00:30+01'", "2"),
        ],
    );
}

#[test]
fn names_and_text_can_be_quoted() {
    let text = ByteArrays::from_strs(["it's", "", "é"]).unwrap();
    let ids = Vec::from_iter(0..48);
    let fields = r#"required binary "a \"b" (STRING); required group g { required fixed_len_byte_array(16) not (UUID); }"#;
    let file = numbered(
        fields,
        &[
            BatchRef::new(&text),
            BatchRef::new(FixedArraysRef::new(16, &ids).unwrap()),
        ],
    );
    check(
        &file,
        &[
            (r#""a ""b" = 'it''s'"#, "0"),
            (r#""a \"b" IN ('', x'C3a9')"#, "12"),
            (r#""a ""b" > 'z'"#, "2"),
            ("g.not = '10111213-1415-1617-1819-1A1B1c1d1e1f'", "1"),
            (
                r#""g"."not" > UUID '101112131415161718191a1b1c1d1e1f'"#,
                "2",
            ),
        ],
    );
}

#[test]
fn skip_and_limit_count_matching_rows() {
    let mut selection = only(&[0]);
    (selection.skip, selection.limit) = (2, Some(5));
    assert_eq!(rows(&integers(), "n IS NOT NULL", selection.clone()), "34");
    (selection.skip, selection.limit) = (1, Some(2));
    assert_eq!(rows(&integers(), "n IS NOT NULL", selection), "13");
}

#[test]
fn errors_point_at_the_place() {
    let schema = "message m { required int32 n; repeated int32 r; required binary s (STRING);
        required int64 t (TIMESTAMP(MICROS,false)); }";
    let schema = schema.parse().unwrap();
    let deep = "(".repeat(100_000);
    for (text, expected) in [
        ("", "at the end: expected a column's name"),
        (
            "n = 1 n = 2",
            "at character 7 (`n = 2`): expected AND, OR or the end",
        ),
        (
            "s = 'é' AND m = 1",
            "at character 13 (`m = 1`): no column \"m\"",
        ),
        (
            "n = 1 OR r = 1",
            "at character 10 (`r = 1`): a predicate needs one value in each row",
        ),
        ("n = 1x", "at character 5 (`1x`): column n needs a number"),
        (
            "s = 5",
            "at character 5 (`5`): column s needs text in single quotes",
        ),
        (
            "s = \"x\"",
            "at character 5 (`\"x\"`): expected a value; text takes single quotes",
        ),
        (
            "s = 'x\u{1b}",
            "at character 5 (`'x\\u{1b}`): this quote is never closed",
        ),
        ("n IN (1, 2", "at the end: expected a comma or )"),
        ("n LIKE 1", "at character 3 (`LIKE 1`): expected =, <>"),
        (
            "t < '2023-02-29'",
            "at character 5 (`'2023-02-29'`): column t needs a date",
        ),
        ("t < '2023-02-28 10:00Z'", "needs a time without a zone"),
        (
            &deep,
            "at character 51 (`((((((((((((((((((((((((…`): more than 50 parentheses",
        ),
    ] {
        let error = parse_predicate(text, &schema).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn errors_say_what_to_write() {
    let schema = r#"message m { required int32 user; required int32 "user-id";
        required int32 "First Name"; required binary b; required int32 twin; required int32 twin;
        required int64 t (TIMESTAMP(MICROS,true)); required int32 c (TIME(MILLIS,true));
        optional group l (LIST) { repeated group list { optional int32 element; } }
        optional group m (MAP) { repeated group key_value { required int32 key; } }
        optional group v (VARIANT(1)) { required binary metadata; required binary value; } }"#;
    let schema = schema.parse().unwrap();
    for (text, expected) in [
        ("user = NULL", "use IS NULL"),
        ("user NOT IN (1, null)", "use IS NULL"),
        (
            "b = '0001'",
            "x'0001' for the bytes that print so, or x'30303031' for the text",
        ),
        ("b IN ('x', 'ab')", "ambiguous"),
        ("l = 1", "inside a list"),
        ("m.a = 1", "inside a map"),
        ("v.a = 1", "inside a Variant"),
        ("v.a IS NULL", "inside a Variant"),
        ("First Name = 1", r#"double quotes: "First Name""#),
        ("user = 1 OR user-id = 1", r#"double quotes: "user-id""#),
        ("year(t) = 2024", "no functions"),
        (
            "t > '2024-02-01 00:00 UTC'",
            "Z or an offset such as +01:00",
        ),
        ("c > '10:00 Europe/Zurich'", "Z or an offset such as +01:00"),
        ("twin = 1", "use a column's index, written #N"),
        ("usre = 1", "did you mean user?"),
    ] {
        let error = parse_predicate(text, &schema).unwrap_err().to_string();
        assert!(error.contains(expected), "{text}: {error}");
    }
    parse_predicate("b IN ('', 'abc', 'no', x'0001') AND v IS NULL", &schema).unwrap();
}
