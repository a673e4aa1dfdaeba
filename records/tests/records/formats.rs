use std::io::{self, Write};

use parqodec::{BatchRef, ByteArrays, Reader, WriteOptions};
use parqodec_records::{CsvWriteOptions, RowReader, Selection, write_csv, write_json_lines};

use crate::write;

fn rows(reader: &Reader) -> RowReader {
    RowReader::new(reader, &Selection::default()).unwrap()
}

fn csv(reader: &Reader, spreadsheet: bool, terminal: bool) -> String {
    let (mut out, mut options) = (Vec::new(), CsvWriteOptions::default());
    (options.spreadsheet, options.terminal) = (spreadsheet, terminal);
    write_csv(rows(reader), &mut out, options).unwrap();
    String::from_utf8(out).unwrap()
}

fn texts(declaration: &str, values: &[&str]) -> Reader {
    let values = ByteArrays::from_strs(values).unwrap();
    let schema = format!("message m {{ required binary {declaration}; }}");
    write(&schema, &WriteOptions::new(), &[BatchRef::new(&values)])
}

#[test]
fn a_lone_null_is_a_blank_line_only_where_quotes_would_be_a_value() {
    let words = ByteArrays::from_strs([""]).unwrap();
    let (number, word) = (BatchRef::new(&[7]), BatchRef::new(&words));
    for (field, batch, expected) in [
        ("optional int32 c;", number, "c\n7\n\"\"\n"),
        (
            "optional group c { required int32 n; }",
            number,
            "c\n\"{\"\"n\"\":7}\"\n\"\"\n",
        ),
        ("optional binary c (STRING);", word, "c\n\"\"\n\n"),
    ] {
        let (schema, batch) = (
            format!("message m {{ {field} }}"),
            batch.with_definition(&[1, 0]),
        );
        let reader = write(&schema, &WriteOptions::new(), &[batch]);
        assert_eq!(csv(&reader, false, false), expected);
    }
}

#[test]
fn csv_quotes_only_what_needs_it() {
    let reader = texts(
        "s (STRING)",
        &["=a", "", "a,b", "a\"b", "a\nb", "a\rb", "\x1b"],
    );
    let exact = "s\n=a\n\"\"\n\"a,b\"\n\"a\"\"b\"\n\"a\nb\"\n\"a\rb\"\n\x1b\n";
    assert_eq!(csv(&reader, false, false), exact);
    assert!(csv(&reader, false, true).ends_with("a\\nb\na\\rb\n\\u{1b}\n"));
    assert_eq!(csv(&texts("b", &["", "a"]), false, false), "b\n\"\"\n61\n");
}

#[test]
fn a_spreadsheet_gets_no_formula() {
    let formulas = ["=1+1", "+1", "-1", "@A1", "\t1", " =1", "＝1"];
    let guarded = formulas.map(|formula| format!("\"'{formula}\"\n")).concat();
    let reader = texts("\"=s\" (STRING)", &formulas);
    assert_eq!(csv(&reader, true, false), format!("\"'=s\"\n{guarded}"));

    let numbers = [BatchRef::new(&[-1.5, f64::NEG_INFINITY])];
    let reader = write(
        "message m { required double d; }",
        &WriteOptions::new(),
        &numbers,
    );
    assert_eq!(csv(&reader, true, false), "\"d\"\n-1.5\n'-Infinity\n");
}

/// One row: a list of `count` copies of `text`, and a number.
fn long_list(text: &str, count: usize) -> Reader {
    let values = ByteArrays::from_strs(&vec![text; count][..]).unwrap();
    let (mut repetition, definition) = (vec![1; count], vec![1; count]);
    repetition[0] = 0;
    let list = (BatchRef::new(&values).with_repetition(&repetition)).with_definition(&definition);
    let schema = "message m { repeated binary l (STRING); required int32 n; }";
    write(schema, &WriteOptions::new(), &[list, BatchRef::new(&[7])])
}

#[test]
fn a_nested_cell_in_several_pieces_is_one_cell() {
    let list = vec![r#"""é"""#; 50_000].join(",");
    assert!(csv(&long_list("é", 50_000), false, false) == format!("l,n\n\"[{list}]\",7\n"));
}

#[test]
fn a_huge_row_is_not_held_whole() {
    struct Sizes(Vec<usize>);
    impl Write for Sizes {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.push(bytes.len());
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let (reader, mut sizes) = (long_list(&"x".repeat(1 << 20), 18), Sizes(Vec::new()));
    write_json_lines(rows(&reader), &mut sizes).unwrap();
    let frame = r#"{"l":[],"n":7}"#.len();
    assert_eq!(sizes.0.iter().sum::<usize>(), 18 * ((1 << 20) + 3) + frame);
    assert!(sizes.0.iter().all(|&size| size < 17 << 20));
}
