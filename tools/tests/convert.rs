//! What a file converts to does not depend on where a row stands in it.

use std::io::Cursor;

use parqodec::{Compression, Encoding, Reader, StatisticsLevel, WriteOptions};
use parqodec_records::{RowReader, Selection, write_file, write_json_lines};
use parqodec_tools::convert::{Conversion, ConvertOptions, TextInput};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// A column takes its cells from one line, whose members are easily taken for each other.
const CSV: &str = "1.1|1.10|1.25|7|
    1.1|1.10|0.5|1e-5|NA
    1e5|NaN|7|1.5|
    1.234|1,234|0,5|0.5|NA|x|
    1.234|1.234,5|1 234|192.168.100.200|0,5|7
    7|007|-0|9007199254740993|12345678901234567890|0.5|0.30000000000000004
    2024-01-01|2024-01-01 00:00|2024-01-01T00:00:00.000000|12345-01-01 00:00|2024-01-01 00:00Z|
    01/02/2024|13/02/2024|02/13/2024|13.02.2024|2024-01-01|13/02/1111
    03:45|03:45:00|1:05 PM|true|";

const JSON: &str = r#"null|"2024-01-01"|"03:45:00"|"x"|1
    null|{}|{"a":null}|{"a":"2024-01-01"}|{"a":{}}|{"a":{"b":1}}
    []|[null]|[{}]|[{"a":1}]|["2024-01-01"]|[[]]
    1|-0|1.10|1e5|1e999|9007199254740993|12345678901234567890|true
    "2024-01-01"|"2024-01-01T00:00"|"2024-01-01T00:00:00.000000"|"12345-01-01T00:00""#;

/// Four cells for each of two columns.
fn columns(families: &'static str) -> impl Strategy<Value = [[&'static str; 4]; 2]> {
    let column = select(Vec::from_iter(families.lines())).prop_flat_map(|family| {
        let cells = select(Vec::from_iter(family.trim().split('|')));
        (prop::array::uniform3(cells), any::<bool>())
            .prop_map(|([a, b, c], is_mixed)| [a, if is_mixed { b } else { a }, b, c])
    });
    prop::array::uniform2(column)
}

/// The schema and the rows but for the first column, after checking that `--print-schema` agrees.
fn convert(name: &str, text: String) -> (String, Vec<String>) {
    let size = text.len() as u64;
    let inputs = [TextInput::reopening(name, size, move || {
        Ok(Cursor::new(text.clone()))
    })];
    let mut options = ConvertOptions::default();
    (options.csv.header, options.csv.skip_lines) = (Some(true), Some(0));
    let cheap = (WriteOptions::new().compression(Compression::UNCOMPRESSED))
        .encoding(Encoding::Plain)
        .statistics(StatisticsLevel::None);
    let mut conversion = Conversion::new(&inputs, &options);
    let file = conversion.run(|rows| write_file(rows, Vec::new(), &cheap));
    let file = Reader::from_bytes(file.unwrap()).unwrap();
    if size < 1 << 20 {
        assert_eq!(*file.schema(), conversion.schema().unwrap());
    }
    let (mut selection, mut lines) = (Selection::default(), Vec::new());
    selection.columns = Some(Vec::from_iter(1..file.schema().columns().len()));
    write_json_lines(RowReader::new(&file, &selection).unwrap(), &mut lines).unwrap();
    let mut rows = Vec::from_iter(str::from_utf8(&lines).unwrap().lines().map(String::from));
    rows.sort();
    (file.schema().to_string(), rows)
}

/// Compares rows of which two lie past the sample with a short file of them in reverse.
fn check(name: &str, header: &str, row: impl Fn(&str, usize) -> String) {
    let padding = "x".repeat(530_000);
    let long = [("x", 0), (&padding, 1), (&padding, 2), ("x", 3)].map(|(pad, n)| row(pad, n));
    let short = [3, 2, 1, 0].map(|n| row("x", n));
    let [long, short] =
        [long, short].map(|rows| convert(name, format!("{header}{}", rows.concat())));
    assert_eq!(long, short);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn in_csv([a, b] in columns(CSV), by in select(&[",", ";", "\t"][..])) {
        let row = |pad: &str, n: usize| format!("{pad}{by}\"{}\"{by}\"{}\"\n", a[n], b[n]);
        check("rows.csv", &format!("pad{by}a{by}b\n"), row);
    }

    #[test]
    fn in_json([a, b] in columns(JSON)) {
        let row = |pad: &str, n: usize| format!("{{\"pad\":\"{pad}\",\"a\":{},\"b\":{}}}\n", a[n], b[n]);
        check("rows.json", "", row);
    }
}
