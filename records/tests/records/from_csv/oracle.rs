//! Cells against the `csv` crate, and numbers against the standard library.

use std::io::{self, Read};

use parqodec::{Result, Value, WriteOptions};
use parqodec_records::{BatchSource, CsvReadOptions, CsvReader, write_file};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::options;
use crate::seeded;

/// The columns of a text without a header, whose fields are all `field`.
fn columns<T>(
    text: &str,
    field: &str,
    count: usize,
    own: fn(Value<'_>) -> T,
) -> Result<Vec<Vec<T>>> {
    let fields = String::from_iter(
        (0..count).map(|n| format!("required {};", field.replace('_', &format!("c{n}")))),
    );
    let options = options(|it| {
        (it.delimiter, it.header, it.skip_lines) = (Some(b','), Some(false), Some(0));
        (it.trim, it.keep_empty_rows) = (Some(false), Some(true));
    });
    let schema = format!("message m {{ {fields} }}").parse()?;
    let mut rows = CsvReader::with_schema(text.as_bytes(), schema, &options)?;
    let (mut columns, mut batches) = (Vec::from_iter((0..count).map(|_| Vec::new())), Vec::new());
    while rows.read(&mut batches)? > 0 {
        for (column, batch) in columns.iter_mut().zip(&batches) {
            column.extend(batch.values.iter().map(own));
        }
    }
    Ok(columns)
}

fn assert_cells_of_oracle(text: &str) {
    let own = |value: Value<'_>| match value {
        Value::Bytes(bytes) => bytes.to_vec(),
        other => panic!("{other:?}"),
    };
    let mut expected = vec![Vec::new(); 3];
    let mut oracle = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(text.as_bytes());
    for record in oracle.byte_records() {
        for (column, cell) in expected.iter_mut().zip(&record.unwrap()) {
            column.push(cell.to_vec());
        }
    }
    assert!(columns(text, "binary _ (STRING)", 3, own).unwrap() == expected);
}

fn text() -> impl Strategy<Value = String> {
    let pieces = |all: &'static [&str]| vec(select(all), 0..6).prop_map(|pieces| pieces.concat());
    let cell = prop_oneof![
        Just(String::new()),
        pieces(&["a", "é", "\"", " ", "0123456789"]).prop_map(|rest| format!("x{rest}")),
        pieces(&["a", ",", "\n", "\r", "0123456789"]).prop_map(|it| format!("\"{it}\"")),
        pieces(&["a", ",", "\n", "\"\""]).prop_map(|it| format!("\"{it}\"")),
    ];
    let row = (vec(cell, 3), select(&["\n", "\r\n", "\r", "\n\n"]));
    vec(row.prop_map(|(cells, end)| cells.join(",") + end), 1..12).prop_map(|rows| rows.concat())
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn cells_are_those_of_the_csv_crate(text in text(), lead in 4000..4096_usize, ends in any::<bool>()) {
        // The first row moves the others across the edge of a stride.
        let text = format!("{},,\n{text}", "x".repeat(lead));
        assert_cells_of_oracle(if ends { &text } else { text.trim_end_matches(['\r', '\n']) });
    }

    #[test]
    fn numbers_are_those_of_the_standard_library(
        parts in vec((any::<i64>(), 0..64_u32, 0..20_usize), 20),
    ) {
        let integers = Vec::from_iter(parts.iter().map(|(bits, shift, _)| bits >> shift));
        let lines = String::from_iter(integers.iter().map(|n| format!("{n}\n")));
        let found = columns(&lines, "int64 _", 1, |value| format!("{value:?}")).unwrap();
        prop_assert_eq!(&found[0], &Vec::from_iter(integers.iter().map(|n| format!("Int64({n})"))));

        let texts = Vec::from_iter(integers.iter().zip(&parts).map(|(n, (.., point))| {
            let mut text = n.to_string();
            text.insert((point + 1).min(text.len()), '.');
            text + "\n"
        }));
        let found = columns(&texts.concat(), "double _", 1, |value| format!("{value:?}")).unwrap();
        let expected = texts.iter().map(|it| format!("{:?}", Value::Double(it.trim().parse().unwrap())));
        prop_assert_eq!(&found[0], &Vec::from_iter(expected));
    }

    #[test]
    fn no_text_causes_a_panic(
        pieces in vec(select(&[",", ";", "\t", "\"", "\n", "\r", " ", "1", ".", "-", "é", "a", "/2024", ":00", "#"]), 0..40),
    ) {
        let (message, _) = super::inferred(pieces.concat(), &CsvReadOptions::default());
        prop_assert!(message.is_empty() || message.starts_with('{') || message.starts_with("line "), "{}", message);
        prop_assert!(!message.contains("as in the rows above"), "{}", message);
    }
}

/// Yields an odd number of bytes at a time.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(7919).read(buffer)
    }
}

#[test]
fn blocks_end_with_rows_whatever_the_threads_and_the_reads() {
    let long = "0123456789,\r\n".repeat(150);
    let mut text = String::from_iter((0..1100).map(|n| format!("{n},5\" x,\"{long}\"\"\"\r\n")));
    text += &format!("1,\"{}\",z\r\n2,y,z", "long\n".repeat(250_000));
    assert_cells_of_oracle(&text);
    let convert = |threads, input: &mut (dyn Read + Send)| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let mut rows = CsvReader::new(input, &CsvReadOptions::default()).unwrap();
        let options = WriteOptions::new();
        (pool.unwrap()).install(|| write_file(&mut rows, Vec::new(), &options).unwrap())
    };
    assert!(convert(1, &mut text.as_bytes()) == convert(3, &mut Trickle(text.as_bytes())));
}
