//! Which spellings of a row count as the same.

use parqodec::Schema;
use parqodec_tools::conform::compare_rows;
use parqodec_tools::generate::{Case, Datum, Kind, Node};

/// A case of one field `f0`, of this type, and one row with this value.
fn one(leaf: &str, stored: &[u8]) -> Case {
    let text = format!("message m {{ required {}; }}", leaf.replace('@', "f0"));
    let schema: Schema = text.parse().unwrap();
    let mut case = Case::from_seed(0);
    if let Kind::Leaf(leaf) = &mut case.fields[0].kind {
        leaf.physical = schema.columns()[0].physical_type();
        leaf.logical = schema.columns()[0].logical_type().cloned();
    }
    case.rows = vec![Datum::Group(vec![Datum::Value(stored.into())])];
    case
}

/// The spellings are separated by `|`, and `'` stands for `"`.
#[track_caller]
fn check(case: &Case, same: &str, different: &str) {
    for (spellings, is_same) in [(same, true), (different, false)] {
        for spelling in spellings.split('|') {
            let row = format!(" {{'f0': {spelling}}}\r\n\n").replace('\'', "\"");
            let difference = compare_rows(case, row.as_bytes()).unwrap();
            assert_eq!(difference.is_none(), is_same, "{spelling}: {difference:?}");
        }
    }
}

#[test]
fn numbers_are_compared_at_their_own_width() {
    let case = one("int64 @", &(1_i64 << 53 | 1).to_le_bytes());
    let same = "9007199254740993.0|'9007199254740993'|9.007199254740993e15";
    check(&case, same, "9007199254740992|-9007199254740993|null|[]|''");
    let case = one("int32 @ (DECIMAL(5,2))", &150_i32.to_le_bytes());
    let different = "150|'1.51'|1e9223372036854775807|'1.5x'";
    check(&case, "1.5|'1.500'|'15E-1'", different);
    check(&one("int32 @", &[0; 4]), "-0|0.0|0e9", "false|'.'");
    let case = one("float @", &0.1_f32.to_le_bytes());
    check(&case, "0.1|0.10000000149011612", "0.10000001");
    let case = one("double @", &0.1_f64.to_le_bytes());
    check(&case, "1e-1", "0.10000000149011612");
    let case = one("fixed_len_byte_array(2) @ (FLOAT16)", &[0x66, 0x2e]);
    check(&case, "0.1|0.0999755859375", "0.1001");
    check(&one("double @", &(-0.0_f64).to_le_bytes()), "-0", "0");
    let case = one("float @", &f32::NAN.to_le_bytes());
    check(&case, "'NaN'|'nan'", "null|'Infinity'");
    let case = one("float @", &f32::INFINITY.to_le_bytes());
    check(&case, "'inf'|'Infinity'", "'-inf'");
}

#[test]
fn times_may_have_any_number_of_digits() {
    let case = one(
        "int64 @ (TIMESTAMP(MILLIS,true))",
        &10_000_i64.to_le_bytes(),
    );
    let same = "'1970-01-01T00:00:10Z'|'1970-01-01 00:00:10.000000+00:00'";
    check(
        &case,
        same,
        "'1970-01-01T00:00:10'|'1970-01-01T00:00:1Z'|10000",
    );
    let case = one("int32 @ (TIME(MILLIS,true))", &500_i32.to_le_bytes());
    check(&case, "'00:00:00.5'|'00:00:00.500000Z'", "'00:00:00.05Z'");
}

#[test]
fn text_is_exact_but_hex_is_not() {
    check(
        &one("binary @ (STRING)", "é1".as_bytes()),
        "'\\u00e91'",
        "'É1'",
    );
    check(&one("binary @ (STRING)", b"1"), "'1'", "1|'1.0'");
    check(&one("binary @", &[0xab]), "'AB'", "'ab00'");
    check(&one("boolean @", &[1]), "true", "1|'true'");
}

#[test]
fn only_lists_have_an_order() {
    let mut case = one("int32 @", &[0; 4]);
    let field = |name: &str| Node {
        name: name.into(),
        ..case.fields[0].clone()
    };
    let (a, b) = (field("a"), field("b"));
    let [x, y] = [1, 2].map(|n| Datum::Value(vec![n, 0, 0, 0]));
    let pair = |a: &Datum, b: &Datum| Datum::Group(vec![a.clone(), b.clone()]);
    let mut with = |kind, datum| {
        (case.fields[0].kind, case.rows[0]) = (kind, Datum::Group(vec![datum]));
        case.clone()
    };
    let both = vec![a.clone(), b];
    let different = "{'a':2,'b':1}|{'a':1}|{'a':1,'b':2,'c':3}|[1,2]";
    check(
        &with(Kind::Struct(both.clone()), pair(&x, &y)),
        "{'b':2,'a':1}",
        different,
    );
    let map = with(
        Kind::Map(both),
        Datum::List(vec![pair(&x, &y), pair(&y, &y)]),
    );
    let same = "[{'value':2,'key':2},{'key':1,'value':2}]";
    check(&map, same, "[{'key':1,'value':2}]|[1,2]");
    let keys = Datum::List(vec![Datum::Group(vec![x.clone()])]);
    let keys = with(Kind::Map(vec![a.clone()]), keys);
    check(
        &keys,
        "[1]|[{'key':1}]|[{'key':1,'value':null}]",
        "[{'key':1,'value':1}]",
    );
    let list = with(Kind::List(a.into()), Datum::List(vec![x, y]));
    check(&list, "[1.0,2]", "[2,1]|[1]|[1,2,2]|null");
}

#[test]
fn the_first_difference_is_named() {
    let case = one("int32 @", &[7, 0, 0, 0]);
    let deep = format!("{{\"f0\":{}{}}}", "[".repeat(100_000), "]".repeat(100_000));
    for (printed, difference) in [
        (&b"{\"f0\":8}"[..], "row 0: f0: expected 7, got 8"),
        (b"{\"f1\":7}", r#"row 0: expected {"f0":7}, got {"f1":7}"#),
        (b"seven", r#"row 0: not JSON: expected {"f0":7}, got seven"#),
        (b"{\"f0\":7}\n{\"f0\":7}", "2 rows in place of 1"),
        (b"\xff", "the output is not UTF-8"),
        (deep.as_bytes(), "row 0: f0: expected 7, got [[["),
    ] {
        let found = compare_rows(&case, printed).unwrap().unwrap();
        assert!(
            found.starts_with(difference) && found.len() < 200,
            "{found}"
        );
    }
}
