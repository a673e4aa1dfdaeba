use parqodec::{BatchRef, WriteOptions};
use parqodec_records::{
    CsvReadOptions, CsvReader, CsvWriteOptions, DecimalMark, RowReader, Selection, write_csv,
};

use super::{assert_mentions, file, options, outcome};

const FIELDS: &str = "required int32 n; optional binary s (STRING);";

fn read(fields: &str, text: &str, options: &CsvReadOptions) -> (String, String) {
    let schema = format!("message m {{ {fields} }}").parse().unwrap();
    outcome(CsvReader::with_schema(text.as_bytes(), schema, options))
}

fn plain(fields: &str, text: &str) -> String {
    read(fields, text, &CsvReadOptions::default()).0
}

#[test]
fn columns_are_matched_by_name_or_else_by_position() {
    for text in [
        "n,s\n7,x\n",
        "s\tn\nx\t07\n",
        " S ; N ;\nx;7;\n;;\n",
        "Title\nn,s\n7,x",
        "7,x\n",
    ] {
        assert_eq!(plain(FIELDS, text), r#"{"n":7,"s":"x"}"#, "{text:?}");
    }
    let (rows, notices) = read(FIELDS, "n\n7\n", &CsvReadOptions::default());
    assert_eq!(rows, r#"{"n":7,"s":null}"#);
    assert_mentions(&notices, &["no column \"s\""]);
    let lenient = options(|it| it.ignore_unknown = true);
    assert_eq!(
        read(FIELDS, "z,n,s\n1,7,x\n", &lenient).0,
        r#"{"n":7,"s":"x"}"#
    );
}

#[test]
fn misfits_name_the_line_and_the_column() {
    for (text, parts) in [
        (
            "n,s,z\n7,x,1\n",
            &["line 1", "\"z\"", "--ignore-unknown"][..],
        ),
        ("n,s,\n7,x,1\n", &["line 2, column 3", "--ignore-unknown"]),
        ("a,b\n7,x\n", &["line 1", "--no-header"]),
        ("s\nx\n", &["line 1", "\"n\"", "required"]),
        ("n,s\n7,x\n,y\n", &["line 3, column \"n\"", "required"]),
        (
            "n,s\n7,a long enough text\n2147483648,x\n",
            &["line 3, column \"n\"", "to 2147483647"],
        ),
        (
            "n;s\n1.000;x\n",
            &["line 2, column \"n\"", "--decimal-mark"],
        ),
        (
            "n,s\n\"1,000\",x\n",
            &["line 2, column \"n\"", "--decimal-mark"],
        ),
    ] {
        assert_mentions(&plain(FIELDS, text), parts);
    }
    let date = "optional int32 d (DATE);";
    assert_mentions(&plain(date, "d\n01/02/2024\n"), &["line 2", "--date-order"]);
    assert_mentions(&plain(date, "d\nNA\n"), &["line 2", "--null 'NA'"]);
}

#[test]
fn decimals_are_scaled_under_either_mark() {
    let fields = "required int64 a (DECIMAL(12,2)); required float b;";
    let rows = r#"{"a":"1234.50","b":0.1} {"a":"-3.00","b":1234.0}"#;
    assert_eq!(plain(fields, "a,b\n1234.5,0.1000000000\n-3,1234\n"), rows);
    assert_eq!(plain(fields, "a;b\n1234,5;0,1000000000\n-3;1234\n"), rows);
    let comma = options(|it| it.decimal_mark = Some(DecimalMark::Comma));
    assert_eq!(
        read(fields, "a\tb\n1.234,5\t0,1\n-3\t1.234\n", &comma).0,
        rows
    );
}

#[test]
fn the_lines_above_the_rows_are_handed_over() {
    let options = options(|it| (it.skip_lines, it.header) = (Some(2), Some(false)));
    let schema = format!("message m {{ {FIELDS} }}").parse().unwrap();
    let rows = CsvReader::with_schema(&b"\"run 1\r\n\r\n7\tx\r\nz\ty\r\n"[..], schema, &options);
    assert_eq!(
        rows.as_ref().unwrap().dialect().skipped_lines,
        ["\"run 1", ""]
    );
    assert_mentions(&outcome(rows).0, &["line 4, column \"n\""]);
}

#[test]
fn nested_fields_are_cells_of_json() {
    let fields = "repeated int32 l; optional group g { optional double x; }";
    assert_eq!(
        plain(fields, "g,l\n\"{\"\"x\"\":1}\",\"[1,2]\"\n,[]\n"),
        r#"{"l":[1,2],"g":{"x":1.0}} {"l":[],"g":null}"#
    );
    assert_mentions(&plain(fields, "g,l\n,[true]\n"), &["line 2, column \"l\""]);
}

#[test]
fn what_is_printed_is_read_back_with_its_nulls() {
    let texts = ["", " ", "a;b", "c;d", "s", "#"];
    let texts = parqodec::encodings::ByteArrays::from_strs(&texts).unwrap();
    let levels = [0, 1, 1, 0, 1, 1, 1, 1, 0];
    let text = BatchRef::new(&texts).with_definition(&levels);
    let number = BatchRef::new(&[1, 2, 3, 4, 5, 6]).with_definition(&levels);
    for (fields, batches) in [
        ("optional binary s (STRING);", &[text][..]),
        ("optional binary s;", &[text]),
        ("optional int32 \"1\";", &[number]),
        (
            "optional binary \" s\" (STRING); optional int32 n;",
            &[text, number],
        ),
    ] {
        let schema = format!("message m {{ {fields} }}");
        let original = crate::write(&schema, &WriteOptions::new(), batches);
        let (all, mut csv) = (Selection::default(), Vec::new());
        let rows = RowReader::new(&original, &all).unwrap();
        write_csv(rows, &mut csv, CsvWriteOptions::default()).unwrap();
        let (schema, options) = (schema.parse().unwrap(), CsvReadOptions::default());
        let copy = file(&mut CsvReader::with_schema(&csv[..], schema, &options).unwrap());
        assert_eq!(
            crate::json(&copy.unwrap(), &all),
            crate::json(&original, &all)
        );
    }
}

#[test]
fn a_point_that_may_separate_thousands_needs_proof() {
    let fields = "optional int64 n; optional double x;";
    for text in [
        "n\tx\n1.000\t0.5\n",
        "n,x\n1.000,0.5\n",
        "n\tx\n1\t1.234\n2\t750\n",
    ] {
        assert_mentions(&plain(fields, text), &["line 2", "--decimal-mark"]);
    }
    assert_eq!(
        plain(fields, "n\tx\n100\t1.234\n2.0\t0.5\n"),
        r#"{"n":100,"x":1.234} {"n":2,"x":0.5}"#
    );
    assert_eq!(
        plain(fields, "n;x\n1.000;1.234,5\n"),
        r#"{"n":1000,"x":1234.5}"#
    );
    let versioned = plain(
        "optional binary v (STRING); optional double x;",
        "v;x\n0.9;1.000\n",
    );
    assert_mentions(&versioned, &["--decimal-mark"]);
    assert!(!plain(fields, "n,x\n1,1e400\n").contains("--null"));
    assert_mentions(&plain("optional binary b;", "b\nBob\n"), &["(STRING)"]);
}
